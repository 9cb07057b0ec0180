//! The built-in brain that picks at random, among choices that are listed once for each type.

use std::sync::Arc;

use quarrel_rules::{Brain, Fixed, Id, Phase, Slot, UnitType};
use quarrel_space::{Point, Topology};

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
                fetch_unit(&state.units, living.get(next + AHEAD));
                if self.world[first].alive && is_occupied(&self.world[first]) {
                    occupied.push(first);
                }
                next += 1;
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
        let mut kept = 0;
        let world = &*self.world;
        for index in 0..orders.len() {
            if let Some(&Pending { unit, target: Target::Point(at), .. }) =
                orders.get(index + AHEAD)
            {
                world.fetch_cell(at);
                fetch_unit(&world.state.units, Some(&unit));
            }
            if let Some(&Pending { target: Target::Point(at), .. }) = orders.get(index + AHEAD / 2)
            {
                world.fetch_occupant(at);
            }
            if let Some(aimed) = self.find_target(orders[index]) {
                orders[kept] = aimed;
                kept += 1;
            }
        }
        orders.truncate(kept);
    }

    #[inline(always)]
    fn find_target(&self, pending: Pending) -> Option<Pending> {
        let (world, ability) = (&*self.world, &self.rules[pending.ability]);
        let (Origin::Random, Target::Point(cell), true) =
            (pending.origin, pending.target, ability.plan.needs_unit)
        else {
            return Some(pending);
        };
        let occupant = world.occupant(cell)?;
        let sort = ability.reach.as_ref().and_then(|reach| reach.target.as_ref());
        let fits = sort.is_none_or(|sort| {
            world.fits(sort, &world.cause(pending.unit, pending.ability), occupant)
        });
        fits.then_some(Pending { target: Target::Unit(occupant), ..pending })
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
