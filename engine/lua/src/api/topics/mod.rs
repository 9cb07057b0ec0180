//! The declarations of the API, a file for each topic.

mod abilities;
mod chance;
mod content;
pub mod context;
mod effects;
mod flow;
mod footprints;
mod forecasts;
pub mod hazards;
mod messages;
mod movement;
mod orders;
mod paths;
mod plane;
mod space;
mod state;
mod teams;
pub mod unit;
mod units;

use rustc_hash::FxHashMap;

use super::declare::{Member, Method, Topic};

/// In the order of the reference.
pub static TOPICS: &[Topic] = &[
    context::TOPIC,
    unit::TOPIC,
    state::TOPIC,
    chance::TOPIC,
    units::TOPIC,
    teams::TOPIC,
    space::TOPIC,
    plane::TOPIC,
    abilities::TOPIC,
    forecasts::TOPIC,
    paths::TOPIC,
    footprints::TOPIC,
    hazards::TOPIC,
    content::TOPIC,
    effects::TOPIC,
    movement::TOPIC,
    orders::TOPIC,
    flow::TOPIC,
    messages::TOPIC,
    messages::LOGGING,
];

pub fn methods() -> impl Iterator<Item = &'static Method> {
    TOPICS.iter().flat_map(|topic| topic.methods)
}

type ByName<Of> = FxHashMap<&'static [u8], &'static Member<Of>>;

fn by_name<Of>(members: &'static [Member<Of>]) -> ByName<Of> {
    members.iter().map(|member| (member.field.name.as_bytes(), member)).collect()
}
