//! What content says about walking on grids.

use crate::{Delivery, EffectEntry, Game};
use quarrel_space::{Footprint, Topology};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Ability, BareMove, Definitions, Filter, Id, Input, Measure, Stat, Steady, Tags};

/// A step that ends next to certain units takes all that is left of the pool that it is paid from.
/// Only units that the walker's team sees count.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ZoneOfControl {
    /// The units that have such a zone. Enemies by default.
    #[serde(default = "Filter::enemies")]
    pub of: Filter,
    /// A walker with any of these tags ignores it.
    #[serde(default)]
    pub unless: Tags,
}

/// Where something is, as a unit faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// Within 45 degrees of its heading, that included.
    Front,
    /// Neither in front nor behind.
    Side,
    /// Within 45 degrees of straight behind it, that included.
    Rear,
}

impl Side {
    /// As content spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Front => "front",
            Self::Side => "side",
            Self::Rear => "rear",
        }
    }
}

/// The most columns or rows that a unit may cover.
pub const LARGEST_FOOTPRINT: u32 = 8;

impl Steady {
    /// Whether it is `{ from = "terrain" }`.
    #[inline]
    pub fn is_from_terrain(&self) -> bool {
        matches!(self.value().input(), Some(Input::Context(Measure::Terrain)))
    }
}

impl Ability {
    /// The pool that its steps are paid from: the first that reads the terrain, or else the first.
    pub fn step_pool(&self) -> Option<(Id<Stat>, &Steady)> {
        let pools = &self.cost.pools;
        let found = pools.iter().find(|(_, amount)| amount.is_from_terrain()).or(pools.first());
        found.map(|(&pool, amount)| (pool, amount))
    }
}

/// Keeps orders that may need a way found from going straight into the queue of their phase.
pub(crate) fn link_journeys(abilities: &mut [Ability]) {
    if abilities.iter().any(|ability| ability.plan.finds_way) {
        for ability in abilities.iter_mut().filter(|it| it.plan.finds_way || !it.route.is_empty()) {
            ability.plan.only_phase = None;
        }
    }
}

/// Where the ground has heights, gives each unit its climb, and lets no step skip the check of that.
pub(crate) fn link_heights(all: &mut Definitions) {
    if all.terrains.iter().all(|terrain| terrain.height == 0) {
        return;
    }
    for unit in &mut all.units {
        unit.climb_limit = Some(unit.climb.unwrap_or(1).try_into().unwrap_or(u16::MAX));
    }
    for ability in &mut all.abilities {
        ability.plan.bare_move.take_if(|how| *how == BareMove::Step);
    }
}

/// Gives each unit the cells that it covers. Returns whether any covers several.
pub(crate) fn link_footprints(game: &Game, all: &mut Definitions) -> bool {
    for unit in all.units.iter_mut().filter(|_| game.space != Topology::Plane) {
        let (columns, rows) = unit.footprint.unwrap_or((1, 1));
        unit.cells = Footprint([columns, rows].map(|it| it.clamp(1, LARGEST_FOOTPRINT) as u8));
    }
    all.units.iter().any(|unit| unit.cells.is_large())
}

/// Whether the filter of any ability or effect asks for a side.
pub(crate) fn filters_ask_for_sides(all: &Definitions, effects: &[EffectEntry]) -> bool {
    let of_abilities = all.abilities.iter().flat_map(|ability| {
        let hits = match &ability.delivery {
            Delivery::Projectile(shot) => Some(&shot.hits),
            Delivery::Ray(ray) => Some(&ray.hits),
            Delivery::Area(area) => Some(&area.hits),
            Delivery::Instant | Delivery::Homing(_) => None,
        };
        let target = ability.reach.as_ref().and_then(|reach| reach.target.as_ref());
        [hits, target, ability.zone_of_control.as_ref().map(|zone| &zone.of)]
    });
    let of_effects = effects.iter().map(|entry| entry.effect.only.as_ref());
    of_abilities.chain(of_effects).flatten().any(|filter| filter.side.is_some())
}
