//! Statuses that units have for being near another. The work follows the units that have an aura, and those near them.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::{Fixed, HP, Id, Stage, Status};
use serde::{Deserialize, Serialize};

use super::statuses::{self, Span};
use crate::ability::reach;
use crate::space::{Circle, Cover, Sides, nearby};
use crate::tick::lineup;
use crate::tick::resources::{self, Work};
use crate::{Cause, Tick, UnitId, World, teams};

/// A unit, and a status that it spreads.
type Key = (UnitId, Id<Status>);

/// The auras that have anybody inside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Auras(BTreeMap<Key, Aura>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Aura {
    /// The number that its statuses are tied to.
    serial: u64,
    inside: BTreeSet<UnitId>,
}

/// Keeps auras up to date through one tick. To skip a survey is a shortcut, which must change nothing.
#[derive(Default)]
pub(crate) struct Watch {
    /// How far units had changed at the last survey, unless that depended on more than this tells.
    as_of: Option<(u64, u64, usize)>,
    /// The work that it took for each bearer.
    prices: Vec<(UnitId, u64)>,
}

impl Watch {
    /// Gives and ends statuses, if anything has happened that could bring a unit into an aura or out of one.
    #[inline(always)]
    pub fn update(&mut self, tick: &mut Tick<'_>) {
        if !tick.world.units.radiant.is_empty() || !tick.world.auras.0.is_empty() {
            self.look(tick);
        }
    }

    #[inline(never)]
    fn look(&mut self, tick: &mut Tick<'_>) {
        let units = &tick.world.units;
        let now = (units.rearrangements(), units.refreshes, units.departed.len());
        if self.as_of.replace(now) == Some(now) && tick.world.takes_shortcuts {
            self.prices.iter().all(|&(bearer, price)| pay(tick, bearer, price));
        } else if let Some(found) = survey(tick, self) {
            update(tick, found);
        }
    }
}

fn pay(tick: &mut Tick<'_>, bearer: UnitId, price: u64) -> bool {
    let cause = cause_of(tick.world, bearer);
    resources::work(tick, Work::Search(price), &cause)
}

fn cause_of(world: &World, bearer: UnitId) -> Cause {
    Cause::default().taken_over_by(world, bearer)
}

fn update(tick: &mut Tick<'_>, mut found: BTreeMap<Key, BTreeSet<UnitId>>) {
    for &key in tick.world.auras.0.keys() {
        found.entry(key).or_default();
    }
    found.retain(|key, inside| {
        tick.world.auras.0.get(key).is_none_or(|aura| aura.inside != *inside)
    });
    let mut changed = Vec::from_iter(found);
    lineup::sort(tick.world, Stage::Areas, &mut changed, |((bearer, _), _)| *bearer);
    // All are given before any ends, so that a unit which passes from one aura into another is never without.
    let mut departures = Vec::new();
    for ((bearer, status), inside) in changed {
        let world = &mut *tick.world;
        let before = world.auras.0.remove(&(bearer, status));
        let Aura { serial, inside: before } = before
            .unwrap_or_else(|| Aura { serial: world.serials.take(), inside: BTreeSet::new() });
        departures.extend(before.difference(&inside).map(|&unit| (unit, serial)));
        let entered = lineup::of_units(world, Stage::Areas, inside.difference(&before).copied());
        if !inside.is_empty() {
            world.auras.0.insert((bearer, status), Aura { serial, inside });
        }
        for unit in entered {
            // What the last one set off may have ended the aura.
            if tick.world[unit].alive && tick.world.auras.0.contains_key(&(bearer, status)) {
                let cause = cause_of(tick.world, bearer);
                tick.nested(&cause, |tick| {
                    statuses::give(tick, unit, status, Span::TiedTo(serial), &cause)
                });
                tick.settle();
            }
        }
    }
    lineup::sort(tick.world, Stage::Areas, &mut departures, |&(unit, _)| unit);
    for (unit, serial) in departures {
        statuses::end_tied_to(tick, unit, serial);
        tick.settle();
    }
}

/// Who is in each aura now. `None` if the tick cannot afford to find out.
fn survey(tick: &mut Tick<'_>, watch: &mut Watch) -> Option<BTreeMap<Key, BTreeSet<UnitId>>> {
    let (rules, units) = (tick.rules, &mut tick.world.units);
    units
        .radiant
        .retain(|id| units.list[id.index()].alive && units.list[id.index()].derived.has_aura());
    let mut found: BTreeMap<Key, BTreeSet<UnitId>> = BTreeMap::new();
    watch.prices.clear();
    for bearer in tick.world.units.radiant.clone() {
        let (world, cause, mut looked_at) = (&*tick.world, cause_of(tick.world, bearer), 0);
        for def in world[bearer].derived.grantors().filter_map(|it| it.grants(rules).aura.as_ref())
        {
            // Pools, shared stats and headings change with no note of it.
            let is_unsteady = Cell::new(def.hits.side.is_some());
            let radius = def.radius.of_unit(|stat| {
                is_unsteady
                    .update(|it| it || stat == HP || rules[stat].pool || rules[stat].is_shared());
                world.stat(&world[bearer], stat)
            });
            let radius = radius.max(Fixed::ZERO);
            watch.as_of.take_if(|_| is_unsteady.get());
            let circle =
                Circle { centre: world[bearer].at, range: Some(radius), metric: rules.game.metric };
            // Those already inside stay so, or a status that makes its bearer untouchable would end itself.
            let was_inside = |id| {
                world.auras.0.get(&(bearer, def.status)).is_some_and(|it| it.inside.contains(&id))
            };
            let own = Cover::of(world, bearer);
            let is_near =
                |id| own.distance(&world.space, circle.metric, Cover::of(world, id)) <= radius;
            let counts = |id| {
                is_near(id)
                    && teams::fits(world, &def.hits, &cause, id)
                    && (reach::is_touchable(world, id, &cause) || was_inside(id))
            };
            let inside = nearby::units_within(
                world,
                circle.widened(own),
                Sides::of(world, def.hits.relation, &cause),
                counts,
            );
            looked_at += 1
                + inside.len()
                + world.space.most_cells_within(radius).min(world.teams.population());
            if !inside.is_empty() {
                found.entry((bearer, def.status)).or_default().extend(inside);
            }
        }
        watch.prices.push((bearer, looked_at as u64));
        pay(tick, bearer, looked_at as u64).then_some(())?;
    }
    Some(found)
}

/// Ends the auras of a unit that has left the map.
#[inline]
pub(super) fn end_all_of(tick: &mut Tick<'_>, bearer: UnitId) {
    if tick.world.auras.0.is_empty() {
        return;
    }
    let own = (bearer, Id::new(0))..=(bearer, Id::LAST);
    for (_, aura) in Vec::from_iter(tick.world.auras.0.extract_if(own, |_, _| true)) {
        for unit in lineup::of_units(tick.world, Stage::Areas, aura.inside) {
            tick.nested(&Cause::default(), |tick| statuses::end_tied_to(tick, unit, aura.serial));
        }
    }
}
