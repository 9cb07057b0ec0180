//! Events. Only the kinds that somebody wants are built, and that never changes the match.

use std::borrow::Cow;

use quarrel_rules::{Audience, Id, Name, Tick};
use quarrel_space::Point;
use serde_json::{Map, Value as Json, json};

use crate::{Plain, UnitId, World};

macro_rules! event_kinds {
    ($($variant:ident $name:literal,)*) => {
        /// The engine's own events, and `Custom` for those that content emits.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum EventKind {
            $($variant,)*
            Custom,
        }

        impl EventKind {
            pub const NAMES: &[&str] = &[$($name,)*];

            pub fn of(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    _ => Self::Custom,
                }
            }

            pub(crate) const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Custom => "custom",
                }
            }
        }
    };
}

event_kinds! {
    Used "used",
    Refused "refused",
    Interrupted "interrupted",
    ChannelEnded "channel_ended",
    Moved "moved",
    Stopped "stopped",
    CoinToss "coin_toss",
    Damage "damage",
    Healed "healed",
    Missed "missed",
    Launched "launched",
    Bounced "bounced",
    Spent "spent",
    AreaAdded "area_added",
    AreaStruck "area_struck",
    AreaEnded "area_ended",
    StatusAdded "status_added",
    StatusEnded "status_ended",
    StatChanged "stat_changed",
    ItemsChanged "items_changed",
    Equipped "equipped",
    Unequipped "unequipped",
    Selected "selected",
    Spawned "spawned",
    Died "died",
    Removed "removed",
    Log "log",
    Fault "fault",
    Reloaded "reloaded",
    ReloadFailed "reload_failed",
    Ended "ended",
}

/// A set of event kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subscription(u64);

impl Subscription {
    pub const ALL: Self = Self(u64::MAX);
    pub const NONE: Self = Self(0);

    /// The kinds that have these names. Any name of content's own brings all of content's.
    pub fn to<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().fold(0, |set, name| set | 1 << EventKind::of(name) as u32))
    }

    #[inline]
    pub fn has(self, kind: EventKind) -> bool {
        self.0 >> kind as u32 & 1 == 1
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The fields of an event, in order.
pub type Fields = Vec<(Cow<'static, str>, Plain)>;

/// Something that happened.
#[derive(Clone, Debug)]
pub struct Event {
    pub tick: Tick,
    pub name: Name,
    pub fields: Fields,
    pub audience: Audience,
    /// The unit that it is chiefly about, which its audience is counted from.
    pub about: Option<UnitId>,
    /// Where it happened.
    pub at: Option<Point>,
    /// The steps behind it, while explanations are on. They are not among its fields, so that no
    /// script hears them and no recording holds them.
    pub why: Vec<crate::Step>,
}

impl Event {
    /// The object that outside programs see.
    pub fn to_json(&self, world: &World) -> Map<String, Json> {
        let mut object = Map::new();
        object.insert("tick".into(), self.tick.into());
        object.insert("event".into(), (*self.name).into());
        for (key, value) in &self.fields {
            object.entry(&**key).or_insert_with(|| value.to_json(world));
        }
        if *self.name == *EventKind::Ended.name() {
            // These are large, and the world stays as it is once it has ended.
            object.insert("hash".into(), world.hash().into());
            object.insert("units".into(), world.everyone().map(|id| summary(world, id)).collect());
        }
        object
    }
}

/// A unit's entry in the `ended` event.
fn summary(world: &World, id: UnitId) -> (String, Json) {
    let (rules, unit) = (world.rules(), &world[id]);
    let stats = (0..rules.definitions.stats.len()).map(Id::new);
    let stats: Map<_, _> =
        stats.map(|id| (rules.name(id).to_string(), json!(unit.stat(id)))).collect();
    let items = unit.detail().items.iter();
    let items: Map<_, _> =
        items.map(|(&id, count)| (rules.name(id).to_string(), json!(count))).collect();
    let entry = json!({
        "alive": unit.alive,
        "type": rules.name(unit.kind),
        "team": world.team_name(unit.team),
        "at": Plain::from(unit.at).to_json(world),
        "stats": stats,
        "items": items,
    });
    (world.name_of(id).to_string(), entry)
}

/// Builds [`Fields`] from `name = value` pairs.
macro_rules! fields {
    ($($key:literal = $value:expr),* $(,)?) => {
        vec![$((std::borrow::Cow::Borrowed($key), $crate::Plain::from($value))),*]
    };
}
pub(crate) use fields;
