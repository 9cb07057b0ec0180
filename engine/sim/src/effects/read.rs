//! Reading the numbers of an effect, which makes it an [`Action`].

use crate::turns::Time;
use crate::units::cargo;
use quarrel_rules::{Effect, EffectKind, Fixed, Goods, Value};

use crate::ability::numbers::{self, FormulaFailed};
use crate::ability::{LaunchAmount, conditions};
use crate::tick::toss;
use crate::{Action, Move, Refusal, Tick, UnitId, UseContext};

/// Why an effect comes to no action.
pub(super) enum NoAction {
    /// It cannot take place, so its outcome is `failed`.
    Impossible,
    /// It has no outcome at all.
    FormulaFailed,
}

impl From<FormulaFailed> for NoAction {
    fn from(FormulaFailed: FormulaFailed) -> Self {
        Self::FormulaFailed
    }
}

impl From<Refusal> for NoAction {
    fn from(_: Refusal) -> Self {
        Self::Impossible
    }
}

/// What an effect does to the unit `id`.
pub(super) fn action(
    tick: &mut Tick<'_>,
    effect: &Effect,
    id: UnitId,
    context: &UseContext,
) -> Result<Action, NoAction> {
    let read = |tick: &mut Tick<'_>, value: &Value| {
        numbers::read(tick, value, context).ok_or(FormulaFailed)
    };
    let weakened = |written: &Value, amount: Fixed| {
        context.share_of(written).map_or(amount, |share| amount * share)
    };
    Ok(match &effect.kind {
        EffectKind::Heal { amount: written } => match context.read_at_launch(effect.id) {
            LaunchAmount::Read(amount) => Action::Heal { amount: weakened(written, amount) },
            LaunchAmount::Unread => {
                Action::Heal { amount: weakened(written, read(tick, written)?) }
            }
            LaunchAmount::Failed => return Err(NoAction::FormulaFailed),
        },
        EffectKind::Give(goods) => {
            moving(goods, weakened(&goods.amount, read(tick, &goods.amount)?), 1)?
        }
        EffectKind::Take(goods) => {
            moving(goods, weakened(&goods.amount, read(tick, &goods.amount)?), -1)?
        }
        EffectKind::SetStat { stat, set, add } => Action::SetStat {
            stat: *stat,
            set: numbers::try_optional(tick, set, context)?,
            add: numbers::try_optional(tick, add, context)?.unwrap_or_default(),
        },
        EffectKind::Status { status, duration } => Action::Status {
            status: *status,
            duration: numbers::try_time(tick, duration, context)?,
        },
        EffectKind::Cleanse { status, tags } => {
            Action::Cleanse { status: *status, tags: tags.clone() }
        }
        EffectKind::Cooldown { ability, ticks } => {
            Action::Cooldown { ability: *ability, wait: Time::of(ticks, read(tick, ticks)?) }
        }
        EffectKind::Teleport => Action::Move(Move::Teleport(context.aim)),
        EffectKind::Step { distance } => {
            let most = read(tick, distance)?;
            Action::Move(Move::Step(tick.world.space.way_of_step(context, most, tick.world)?))
        }
        EffectKind::Push { distance } => {
            let distance = read(tick, distance)?;
            let struck = if context.target == Some(id) { context.aim } else { tick.world[id].at };
            let pulls = distance < Fixed::ZERO;
            let (from, to) = if pulls { (struck, context.from) } else { (context.from, struck) };
            let way = tick.world.space.way_along(
                from,
                to,
                distance.abs(),
                toss::way_of(tick.world, Some(id)),
            );
            Action::Move(Move::Push(way.ok_or(NoAction::Impossible)?))
        }
        EffectKind::Remove => Action::Remove,
        EffectKind::Transform { unit } => {
            Action::Transform { kind: conditions::pick_required(tick.world, unit, context)? }
        }
        EffectKind::Load => {
            Action::Board { carrier: cargo::carrier_for(id, context).ok_or(NoAction::Impossible)? }
        }
        EffectKind::Unload { count, within } => {
            let steady = |value: &Option<_>| {
                value.as_ref().map(|it| numbers::steady(tick.world, it, context))
            };
            let most = steady(count).map_or(u32::MAX, Fixed::count);
            Action::Unload(cargo::Unload {
                at: context.aim,
                within: steady(within),
                most,
                only: None,
            })
        }
        EffectKind::Cancel { order } => {
            let given =
                order.as_ref().and_then(|it| conditions::argument(tick.world, context, &it.arg));
            match given {
                Some(quarrel_rules::Arg::Number(number)) => {
                    Action::Cancel { order: Some(number.count()) }
                }
                Some(_) => return Err(NoAction::Impossible),
                None => Action::Cancel { order: None },
            }
        }
        EffectKind::Hold => Action::Hold,
        &EffectKind::Rally { ability } => Action::Rally { ability, at: context.aim },
        EffectKind::EndTurn => Action::EndTurn,
        EffectKind::Equip { item } => {
            Action::Equip { item: conditions::pick_required(tick.world, item, context)? }
        }
        EffectKind::Unequip { item } => {
            Action::Unequip { item: conditions::pick_required(tick.world, item, context)? }
        }
        EffectKind::Style { style } => {
            Action::Style { style: conditions::pick_style(tick.world, style, context)? }
        }
        EffectKind::Select { ability, needs_slots, .. } => Action::Select {
            ability: conditions::pick(tick.world, ability, context)?,
            needs_slots: needs_slots.clone(),
        },
        EffectKind::Damage { .. }
        | EffectKind::Spawn { .. }
        | EffectKind::Use { .. }
        | EffectKind::Emit { .. }
        | EffectKind::SetTerrain { .. }
        | EffectKind::Scan(_)
        | EffectKind::Travel { .. }
        | EffectKind::Script { .. } => unreachable!("these are performed without an action"),
    })
}

fn moving(goods: &Goods, amount: Fixed, sign: i64) -> Result<Action, NoAction> {
    let amount = amount.max(Fixed::ZERO);
    match (goods.pool, goods.item) {
        (Some(stat), _) => Ok(Action::Pool { stat, change: amount * Fixed::whole(sign) }),
        (None, Some(item)) => Ok(Action::Items { item, change: amount.floor() * sign }),
        (None, None) => Err(NoAction::Impossible),
    }
}
