//! The built-in brain that picks at random, among choices that are listed once for each type.

use std::hint::select_unpredictable;
use std::sync::Arc;

use quarrel_rules::{Ability, Brain, Filter, Fixed, Id, Phase, Slot, UnitType};
use quarrel_space::{Point, Topology, prefetch};

use super::Play;
use super::intake::{Origin, Pending};
use crate::world::{AHEAD, Detail, Unit, fetch_unit};
use crate::{Target, UnitId, World};

/// The random brain aims no further than this.
const FARTHEST: Fixed = Fixed::whole(32);

/// One thing that the random brain can order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    /// It lacks its unit, and a place is as seen from `[0, 0]`.
    order: Pending,
    phase: Id<Phase>,
    /// The ability needs a unit there.
    seeks: bool,
}

/// Whether a unit does anything without a new order.
#[inline(always)]
fn is_occupied(unit: &Unit) -> bool {
    let busy = |detail: &Detail| detail.windup.is_some() || !detail.standing.is_empty();
    !unit.profile.automatic.is_empty() || unit.detail.as_deref().is_some_and(busy)
}

impl Play<'_> {
    /// The one pass over every unit before a tick's phases. It gives the random brain's orders, and
    /// lists the units that may have orders of their own to continue.
    #[inline(never)]
    pub(super) fn roll_call(&mut self, occupied: &mut Vec<UnitId>) {
        let mut next = 0;
        // Units tend to come in long runs of one type and brain, which share their choices.
        while let Some(&first) = self.world.living.get(next) {
            let sort = (self.world[first].kind, self.world[first].brain);
            let Some(choices) = self.choices(sort).filter(|choices| !choices.is_empty()) else {
                let World { state, living, .. } = &*self.world;
                let alike = |unit: &&Unit| (unit.kind, unit.brain) == sort;
                while let Some(unit) =
                    living.get(next).map(|id| &state.units[id.index()]).filter(alike)
                {
                    fetch_unit(&state.units, living.get(next + AHEAD));
                    if unit.alive && is_occupied(unit) {
                        occupied.push(living[next]);
                    }
                    next += 1;
                }
                continue;
            };
            let (choices, topology) = (&choices[..], self.world.grid.topology());
            for choice in choices.iter().filter(|choice| choice.seeks) {
                self.scratch.queues[choice.phase.index()].seeking = true;
            }
            // Each arm is compiled for its own topology.
            next = match topology {
                Topology::Hex => self.call_run(next, choices, occupied, |at, to| {
                    Topology::Hex.translate(at, Point::default(), to)
                }),
                _ => self.call_run(next, choices, occupied, |at, to| {
                    Point::new(at.x.wrapping_add(to.x), at.y.wrapping_add(to.y))
                }),
            };
        }
    }

    /// Calls the units from a place in the list of the living for as long as they are alike, and
    /// returns the place after them.
    #[inline(never)]
    fn call_run(
        &mut self,
        start: usize,
        choices: &[Choice],
        occupied: &mut Vec<UnitId>,
        moved: impl Fn(Point, Point) -> Point,
    ) -> usize {
        let World { state, living, .. } = &mut *self.world;
        let (units, queues) = (&state.units[..], &mut self.scratch.queues[..]);
        let (first, mut rng) = (&units[living[start].index()], state.rng.clone());
        let (sort, mut rest) = ((first.kind, first.brain), &living[start..]);
        while let [id, later @ ..] = rest {
            fetch_unit(units, later.get(AHEAD));
            let unit = &units[id.index()];
            if (unit.kind, unit.brain) != sort {
                break;
            }
            rest = later;
            if !unit.alive {
                continue;
            } else if is_occupied(unit) {
                std::hint::cold_path();
                occupied.push(*id);
            }
            let choice = &choices[rng.below(choices.len() as u32) as usize];
            // Copied whole and then mended, since building it would go byte by byte.
            let orders = &mut queues[choice.phase.index()].orders;
            orders.extend_from_slice(std::slice::from_ref(&choice.order));
            let order = orders.last_mut().expect("one was just added");
            order.unit = *id;
            if let Target::Point(to) = choice.order.target {
                order.target = Target::Point(moved(unit.at, to));
            }
        }
        state.rng = rng;
        living.len() - rest.len()
    }

    /// Aims each order that needs a unit at whoever stands in its cell as the phase begins. One that
    /// can affect nobody is dropped before it costs a place in the shuffle.
    #[inline(never)]
    pub(super) fn find_targets(&self, orders: &mut Vec<Pending>) {
        let (world, list) = (&*self.world, &mut orders[..]);
        let (grid, solid, units) = (&*world.grid, &world.board.solid[..], &world.state.units[..]);
        let (mut kept, large) = (0, world.outgrows_cache());
        let Some(mut need) = list.first().map(|first| self.need_of(first.ability)) else { return };
        for index in 0..list.len() {
            if large && let Some(later) = list.get(index + AHEAD) {
                fetch_unit(units, Some(&later.unit));
                if let Target::Point(at) = later.target {
                    prefetch(solid.as_ptr().wrapping_add(grid.rough_index(at)));
                }
                if let Target::Point(at) = list[index + AHEAD / 2].target
                    && let Some(&entry) = solid.get(grid.rough_index(at))
                {
                    prefetch(units.as_ptr().wrapping_add(entry as usize).wrapping_sub(1));
                }
            }
            let Pending { unit, ability, target, origin, .. } = list[index];
            list.copy_within(index..index + 1, kept);
            if need.0 != ability {
                need = self.need_of(ability);
            }
            let (_, seeks, sort) = need;
            // On the plane, the random brain aims by direction.
            let (Origin::Random, Target::Point(cell), true) = (origin, target, seeks) else {
                kept += 1;
                continue;
            };
            // Whether it finds a foe is a coin toss, so no branch depends on it.
            let entry = grid.index(cell).map_or(0, |cell| solid[cell]);
            let found =
                select_unpredictable(entry == 0, unit, Id::new(entry.wrapping_sub(1) as usize));
            let fits = sort.is_none_or(|sort: &Filter| {
                world.is_related(sort.relation, &world.cause(unit, ability), found)
                    & (sort.tags.is_empty() && sort.without.is_empty()
                        || world.has_tags_of(sort, found))
            });
            list[kept].target = Target::Unit(found);
            kept += usize::from(fits & (entry != 0));
        }
        orders.truncate(kept);
    }

    /// Whether an ability needs a unit as its target, and of what sort.
    fn need_of(&self, id: Id<Ability>) -> (Id<Ability>, bool, Option<&Filter>) {
        let ability = &self.rules[id];
        (id, ability.plan.needs_unit, ability.reach.as_ref().and_then(|it| it.target.as_ref()))
    }

    /// `None` unless the brain is the random one, and thinks on this tick.
    #[inline]
    fn choices(
        &mut self,
        (kind, brain): (Id<UnitType>, Option<Id<Brain>>),
    ) -> Option<Arc<[Choice]>> {
        brain
            .map(|brain| &self.rules[brain])
            .filter(|brain| brain.random && self.thinks_now(brain))?;
        if self.scratch.choices[kind.index()].is_none() {
            self.scratch.choices[kind.index()] = Some(self.list_choices(kind));
        }
        self.scratch.choices[kind.index()].clone()
    }

    /// What units of a type can order, by the type's own numbers.
    #[cold]
    fn list_choices(&mut self, kind: Id<UnitType>) -> Arc<[Choice]> {
        let (rules, topology) = (self.rules, self.world.grid.topology());
        let profile = self.world.type_profile(kind);
        let read =
            |value: &quarrel_rules::Steady| value.of_unit(|stat| profile.stats[stat.index()]);
        let mut choices = Vec::new();
        for &ability in &profile.abilities {
            let def = &rules[ability];
            let usual = |slot: &&Slot| {
                !rules[slot.name].between_turns
                    && rules[slot.name].every.is_none()
                    && !rules[slot.name].about.disabled
            };
            let Some(slot) = def.plan.slots.iter().find(usual) else { continue };
            let mut add = |target| {
                let (unit, origin) = (UnitId::default(), Origin::Random);
                let order =
                    Pending { unit, ability, target, args: 0, origin, moved: None, arrivals: true };
                choices.push(Choice { order, phase: slot.name, seeks: def.plan.needs_unit })
            };
            match &def.reach {
                Some(_) if topology == Topology::Plane => {
                    topology.dirs().iter().for_each(|&dir| add(Target::Dir(dir)));
                }
                Some(reach) if !def.plan.steps => {
                    let (metric, origin) = (self.world.metric_of(reach), Point::default());
                    let range = reach.range.as_ref().map_or(Fixed::ONE, read).min(FARTHEST);
                    let least = reach.min_range.as_ref().map_or(Fixed::ZERO, read);
                    topology
                        .disc(metric, origin, range.millionths())
                        .filter(|&to| self.world.distance(metric, origin, to) >= least)
                        .filter(|&to| reach.own_position || to != origin)
                        .for_each(|to| add(Target::Point(to)));
                }
                _ if def.plan.steps || def.delivery.is_straight() => {
                    topology.dirs().iter().for_each(|&dir| add(Target::Dir(dir)));
                }
                _ => add(Target::None),
            }
        }
        choices.into()
    }
}
