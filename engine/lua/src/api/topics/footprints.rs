//! The cells that units cover, and the ways that they face.

use quarrel_rules::Fixed;
use quarrel_sim::space::{Cover, facing};
use quarrel_sim::{Target, UnitId};
use quarrel_space::{Metric, Point};

use crate::api::Env;
use crate::api::declare::{Topic, methods};
use crate::api::input::Place;
use mlua::Result;

pub const TOPIC: Topic = Topic {
    title: "Footprints and sides",
    classes: &[],
    methods: methods! {
        /// The cells that a unit covers, row by row, where it stands or at another place.
        Anyone fn cells_of(env, unit: UnitId, at: Option<Point>) -> Option<Vec<Point>> {
            let own = env.if_seen(Some(unit))?.map(|unit| Cover::of(env.world, unit));
            Ok(own.map(|own| own.moved_to(at.unwrap_or(own.at)).cells(&env.world.space).collect()))
        }

        /// How far apart two units or places are, as range is measured: between their nearest cells, or from
        /// the edges that count on the plane. Nil for an unseen unit.
        Anyone fn gap_between(env, a: Place, b: Place, metric: Option<Metric>) -> Option<Fixed> {
            let (Some(a), Some(b)) = (cover(env, a)?, cover(env, b)?) else { return Ok(None) };
            env.charge((a.footprint.span() * b.footprint.span()) as usize)?;
            Ok(Some(a.distance(&env.world.space, metric.unwrap_or(env.rules().game.metric), b)))
        }

        /// The side of a unit that another or a place is on: `front`, `side` or `rear`. Nil for an unseen
        /// unit, and for one with no heading.
        Anyone fn side_of(env, unit: UnitId, other: Place) -> Option<&'static str> {
            let has_heading = |&unit: &UnitId| env.world[unit].extras().motion.is_some();
            let both = env.if_seen(Some(unit))?.filter(has_heading).zip(cover(env, other)?);
            Ok(both.map(|(unit, other)| facing::side_of(env.world, unit, other).name()))
        }
    },
};

/// The cells of a unit or a place, unless it is unseen.
pub(super) fn cover(env: Env, place: Place) -> Result<Option<Cover>> {
    Ok(env.locate(place)?.map(|at| match Target::from(place) {
        Target::Unit(unit) => Cover::of(env.world, unit),
        _ => at.into(),
    }))
}
