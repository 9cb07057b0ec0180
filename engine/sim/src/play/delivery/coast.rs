//! Flying shots in place, through ticks on which there is nothing to tell of them.

use quarrel_rules::{Ability, Delivery, Filter};
use quarrel_space::{Blocks, Point};

use crate::play::Play;
use crate::world::{Course, Flight, Leg, Projectile};
use crate::{EventKind, Scope, UnitId, World};

impl<'a> Play<'a> {
    /// Flies the shots from `index` on, and leaves it at the first that needs more. If that one
    /// needs only to strike a unit and end, returns its ability, the unit and the cell.
    #[inline(never)]
    pub(super) fn coast_from(&mut self, index: &mut usize) -> Option<(&'a Ability, UnitId, Point)> {
        let mut shots = std::mem::take(&mut self.world.state.projectiles);
        let (world, rules, end_is_heard) =
            (&*self.world, self.rules, self.wanted.has(EventKind::Spent));
        let (grid, solid, crowded) =
            (&*world.grid, &world.board.solid[..], world.has_loose_units());
        let (mut known, mut place) = (None, *index);
        let hit = loop {
            let Some(shot) = shots.get_mut(place) else { break None };
            let Projectile { scope, flight, struck, spent, pierce, .. } = &mut **shot;
            let Some(ability) = scope.cause.ability else { break None };
            let hits = match known {
                Some((last, hits)) if last == ability => hits,
                _ => match &rules[ability].delivery {
                    Delivery::Projectile(def) if def.hooks.is_empty() => {
                        known.insert((ability, &def.hits)).1
                    }
                    _ => break None,
                },
            };
            let (origin, goal) = (flight.ray.origin(), flight.goal());
            let ends = flight.range == Some(goal);
            let open = |cell| match grid.index(cell) {
                Some(index) if !grid.blocks(cell, Blocks::Shots) => match solid[index] as usize {
                    0 => true,
                    entry => !world.is_mark((scope, origin, struck), hits, UnitId::new(entry - 1)),
                },
                _ => false,
            };
            let ran = match &mut flight.ray {
                Course::Grid(ray) if !(crowded || ends & end_is_heard) => {
                    ray.run(goal.millionths(), open)
                }
                _ => None,
            };
            match ran {
                Some(Ok(())) => (flight.travelled, *spent) = (goal, ends),
                Some(Err(cell)) => {
                    let stops = *pierce == 0 && !end_is_heard && !grid.blocks(cell, Blocks::Shots);
                    let victim = world.occupant(cell).filter(|_| stops);
                    break victim.map(|victim| (&rules[ability], victim, cell));
                }
                None => match coast(world, *flight, (scope, struck), hits) {
                    Some((flown, Leg::Rest)) => *flight = flown,
                    Some((flown, Leg::End(_))) if !end_is_heard => {
                        (*flight, *spent) = (flown, true)
                    }
                    _ => break None,
                },
            }
            place += 1;
        };
        self.world.state.projectiles = shots;
        *index = place;
        hit
    }
}

/// A flight after a whole tick and how that ends, unless it would hit a unit.
#[inline(never)]
fn coast(
    world: &World,
    flight: Flight,
    (scope, struck): (&Scope, &[UnitId]),
    hits: &Filter,
) -> Option<(Flight, Leg)> {
    let is_mark = |id| world.is_mark((scope, flight.ray.origin(), struck), hits, id);
    flight.coast(world, |stretch| world.meets_any(stretch, is_mark))
}
