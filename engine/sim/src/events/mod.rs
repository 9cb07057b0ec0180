//! Events. Only the kinds that somebody wants are built, and that never changes the match.

mod declare;
mod field;
mod kinds;
mod log;
mod named;
mod named_field;
pub mod packing;
#[cfg(test)]
mod page;
mod schema;

use quarrel_rules::{Audience, Name, Ticks};
use quarrel_space::Point;

pub use self::field::Extra;
pub use self::kinds::*;
pub use self::log::would_hear;
pub(crate) use self::log::{EventLog, emit, emit_custom, report, report_in_place};
pub use self::named::{NamedEvent, final_teams};
pub(crate) use self::named_field::json_number;
pub use self::named_field::{Coordinates, FinalUnit, WhyStep};
use crate::perception::Cast;
use crate::{ScriptValue, Step, UnitId};

impl EventKind {
    /// Whether content is kept from giving its name to an event. A name that the engine has gained since
    /// its first release is never taken from a pack.
    pub fn is_reserved(self) -> bool {
        self as u32 <= Self::Ended as u32
    }
}

/// A set of event kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subscription(u64);

impl Subscription {
    pub const ALL: Self = Self(u64::MAX);
    pub const NONE: Self = Self(0);

    /// The kinds that have these names. Any name of content's own brings all of content's.
    pub fn to<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let kinds = |name| {
            let kind = EventKind::of(name);
            1 << kind as u32 | u64::from(!kind.is_reserved()) << EventKind::Custom as u32
        };
        Self(names.into_iter().fold(0, |set, name| set | kinds(name)))
    }

    #[inline(always)]
    pub fn has(self, kind: EventKind) -> bool {
        self.0 >> kind as u32 & 1 == 1
    }

    fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Something that happened.
#[derive(Clone, Debug)]
pub struct Event {
    pub tick: Ticks,
    pub data: EventData,
    /// The fields that content has given it.
    pub more: Vec<(Name, ScriptValue)>,
    pub audience: Audience,
    /// The unit that it is chiefly about, which its audience is counted from.
    pub about: Option<UnitId>,
    /// Where it happened.
    pub at: Option<Point>,
    /// In fog, the units that it names.
    pub(crate) cast: Cast,
    /// For an area that strikes, its cells on the map as its own team knows that.
    pub(crate) expected_cells: Option<Vec<Point>>,
    /// The steps behind it, while explanations are on. They are not among its fields, so that no
    /// script hears them and no recording holds them.
    pub why: Vec<Step>,
}

impl Event {
    /// One that is about no unit and no place.
    fn new(
        tick: Ticks,
        data: EventData,
        more: Vec<(Name, ScriptValue)>,
        audience: Audience,
    ) -> Self {
        let (about, at, cast, expected_cells, why) = Default::default();
        Self { tick, data, more, audience, about, at, cast, expected_cells, why }
    }

    /// Its fields as scripts get them, without `tick` and `event`.
    pub fn fields(&self) -> Vec<(Name, ScriptValue)> {
        let mut fields = Vec::new();
        self.data.each_field(|name, value| fields.push((name.into(), value)));
        fields.extend(self.more.iter().cloned());
        fields
    }

    /// Whether it names only units that the scenario placed, whose ids never change.
    pub fn names_only_placed(&self, world: &crate::World) -> bool {
        let (placed, mut only) = (world.scenario.placed(), true);
        self.each_unit(|id| only &= id.index() < placed);
        only
    }

    /// Gives each unit that it names or is about to `visit`, perhaps more than once.
    pub(crate) fn each_unit(&self, mut visit: impl FnMut(UnitId)) {
        self.about.into_iter().for_each(&mut visit);
        self.data.each_unit(&mut visit);
        self.more.iter().for_each(|(_, value)| field::Field::each_unit(value, &mut visit));
    }
}
