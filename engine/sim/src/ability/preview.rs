//! What would come of an order on the coming tick, asked between two ticks.
//!
//! A wait and a refusal are found apart, so that an order which is only early can be told from one that
//! could never be carried out. Both go by what the unit's team perceives, and change nothing.

use quarrel_rules::{Ability, Id};

use super::check::{CheckOptions, check_aim, check_hooks, route};
use super::{Busy, CheckHooks, Disabled, Grounds, Obstacle, Wait, cadence, conditions, cost};
use crate::orders::ongoing::journey;
use crate::{Order, Refusal, Target, UnitId, UseContext, World, turns};

/// A longer path is checked only this far.
const MOST_CELLS: usize = 512;

/// What an order must wait for, if the coming tick is too early for it.
pub fn wait(world: &World, user: UnitId, ordered: Id<Ability>) -> Option<Refusal> {
    let id = route(world, user, ordered);
    let ability = &world.rules[id];
    match cadence::check_ready(world, user, id) {
        Ok(()) | Err(Refusal::NotReady(Wait::Ticks(1))) => {}
        Err(refusal) => return Some(refusal),
    }
    if let Some(other) = world[user].extras().winding_up()
        && conditions::clashes_with_windup(world, ability, other)
    {
        return Some(Refusal::Busy(Busy::WindingUp(other)));
    }
    let starts_turn =
        turns::are_taken(world) || world.tick().is_multiple_of(world.rules.game.ticks_per_turn);
    let runs =
        world.rules[ordered].plan.slots.iter().map(|slot| &world.rules[slot.name]).any(|it| {
            it.every.is_none_or(|every| world.tick().saturating_add(1).is_multiple_of(every.get()))
                && (!it.between_turns || starts_turn)
        });
    Refusal::NotReady(Wait::NoPhase).unless(runs).err()
}

/// Whether an order would be carried out once it had waited. Each cell of a path is tried in turn, and a
/// unit that `is_leaving` is not in its way.
pub fn check(
    world: &World,
    order: &Order,
    hooks: &dyn CheckHooks,
    is_leaving: impl Fn(UnitId) -> bool,
) -> Result<(), Grounds> {
    let (user, id) = (order.unit, route(world, order.unit, order.ability));
    let (unit, ability) = (&world[user], &world.rules[id]);
    let start = || UseContext::new(world, user, id, order.args.clone());
    Refusal::unless_on_map(world, user)?;
    Refusal::UnknownAbility.unless(unit.derived.has_ability(&world.rules, order.ability))?;
    Refusal::NotYourTurn.unless(turns::may_act(world, user))?;
    Refusal::Disabled(Disabled::Ability).unless(!ability.about.disabled)?;
    Refusal::InvalidState.unless(!unit.derived.blocks().has_any(&ability.about.tags))?;
    conditions::check_arguments(world, ability, &start())?;
    conditions::check_requirement(world, unit, ability)?;
    let try_aim = |mut context: UseContext, target| -> Result<(), Grounds> {
        let aimed = check_aim(world, user, ability, &mut context, target, CheckOptions::USUAL);
        if let Err(refusal) = aimed {
            // Walking into reach would be no use to a unit that cannot pay.
            cost::bill(world, user, ability, &context)?;
            return Err(refusal.into());
        }
        check_hooks(&mut (world, hooks), &world.rules, &mut context, target, CheckOptions::USUAL)
    };
    if order.path.is_empty() {
        let is_aimed_later = order.target == Target::None
            && (ability.auto.is_some() || order.repeat)
            || ability.goes_far()
            || journey::destination(world, (user, order.ability), order.target).is_some();
        return if is_aimed_later { Ok(()) } else { try_aim(start(), order.target) };
    }
    let mut from = unit.at;
    for &to in order.path.iter().skip_while(|&&cell| cell == unit.at).take(MOST_CELLS) {
        match try_aim(UseContext { from, ..start() }, Target::Point(to)) {
            Err(Grounds::Check(Refusal::Blocked(Obstacle::NoRoom {
                unit: Some(other), ..
            }))) if other == user || is_leaving(other) => {}
            // It goes as far as it can pay for.
            Err(Grounds::Check(Refusal::CannotPay(_))) if from != unit.at => return Ok(()),
            verdict => verdict?,
        }
        from = to;
    }
    Ok(())
}
