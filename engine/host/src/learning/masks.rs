//! Which of a unit's actions would be carried out. `ability` decides, of the world as the coming tick will find it.

use quarrel_sim::ability::{self, CheckHooks, Grounds, Wait, preview};
use quarrel_sim::{Order, Refusal, World, tick, turns};

use super::Squad;
use super::menus::Menus;
use super::neighbours::Targets;
use crate::game::simulation::Simulation;
use crate::seats::is_about_reach;

pub(super) fn fill(
    simulation: &mut Simulation,
    menus: &Menus,
    squad: &Squad,
    width: usize,
    out: &mut [bool],
) {
    out.fill(false);
    let is_between_turns = |world: &World| turns::are_taken(world) && world.turns.open().is_none();
    if width == 0 || simulation.is_over() || is_between_turns(simulation.world()) {
        return;
    }
    let (coming, mut targets) = (tick::foresee(simulation.world()), Targets::default());
    for (&id, mut row) in squad.units.iter().zip(out.chunks_exact_mut(width)) {
        let choices = menus.of_type(simulation.world()[id].kind);
        for run in choices.chunk_by(|one, next| one.ability == next.ability) {
            let answers = row.split_off_mut(..run.len()).expect("the row holds every action");
            let ordered = run[0].ability;
            if !coming[id].derived.has_ability(&coming.rules, ordered)
                || preview::wait(simulation.world(), id, ordered).is_some()
            {
                continue;
            }
            // Each ability has a budget of its own, so that no hook starves another.
            simulation.inquire(|world, hooks| {
                for (choice, answer) in run.iter().zip(answers) {
                    let order = targets.order(world, id, choice);
                    *answer = order.is_some_and(|order| is_legal(&coming, &order, hooks));
                }
            });
        }
    }
}

fn is_legal(coming: &World, order: &Order, hooks: &dyn CheckHooks) -> bool {
    match ability::can_use(coming, (order.unit, order.ability), order.target, &order.args, hooks) {
        // The order is what turns the turret.
        Ok(()) | Err(Grounds::Check(Refusal::NotReady(Wait::Turning { .. }))) => true,
        // Only an order that walks into reach stands, which is no use to a unit that cannot pay.
        Err(grounds) => {
            order.repeat
                && is_about_reach(&grounds)
                && ability::hindrance(coming, order.unit, order.ability).is_ok()
        }
    }
}
