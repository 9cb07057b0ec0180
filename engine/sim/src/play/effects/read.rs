//! Reading the numbers of an effect, which makes it an [`Action`].

use quarrel_rules::{Effect, EffectKind, Fixed, Goods, Value};

use crate::play::Play;
use crate::{Action, Scope, UnitId};

impl Play<'_> {
    /// The outer `None` is a formula that failed.
    pub(super) fn optional(
        &mut self,
        value: &Option<Value>,
        scope: &Scope,
    ) -> Option<Option<Fixed>> {
        value.as_ref().map_or(Some(None), |value| self.value(value, scope).map(Some))
    }

    /// The outer `None` is a formula that failed, and the inner an effect that cannot take place.
    pub(super) fn read_action(
        &mut self,
        effect: &Effect,
        id: UnitId,
        scope: &Scope,
    ) -> Option<Option<Action>> {
        Some(match &effect.kind {
            EffectKind::Heal { amount } => Some(Action::Heal {
                amount: rolled(effect, scope).unwrap_or_else(|| self.value(amount, scope))?,
            }),
            EffectKind::Give(goods) => moving(goods, self.value(&goods.amount, scope)?, 1),
            EffectKind::Take(goods) => moving(goods, self.value(&goods.amount, scope)?, -1),
            EffectKind::SetStat { stat, set, add } => {
                let (set, add) = (self.optional(set, scope)?, self.optional(add, scope)?);
                Some(Action::SetStat { stat: *stat, set, add: add.unwrap_or_default() })
            }
            EffectKind::Status { status, duration } => {
                Some(Action::Status { status: *status, duration: self.optional(duration, scope)? })
            }
            EffectKind::Cleanse { status, tags } => {
                Some(Action::Cleanse { status: *status, tags: tags.clone() })
            }
            EffectKind::Cooldown { ability, ticks } => {
                Some(Action::Cooldown { ability: *ability, ticks: self.value(ticks, scope)? })
            }
            EffectKind::Step { distance } if self.world.plane().is_some() => {
                let most = self.value(distance, scope)?;
                self.world.stride(scope, most).ok().map(|by| Action::Shove { by, push: false })
            }
            EffectKind::Step { distance } => {
                let most = self.value(distance, scope)?.count();
                self.world
                    .heading(scope, most)
                    .ok()
                    .map(|(dir, distance)| Action::Step { dir, distance })
            }
            EffectKind::Push { distance } => {
                let distance = self.value(distance, scope)?;
                let struck = if scope.target == Some(id) { scope.aim } else { self.world[id].at };
                let (from, to) = if distance < Fixed::ZERO {
                    (struck, scope.from)
                } else {
                    (scope.from, struck)
                };
                if self.world.plane().is_some() {
                    let way = (quarrel_space::Vec2::from(to) - from.into()).unit();
                    return Some(way.map(|way| Action::Shove {
                        by: way * distance.abs().to_f64(),
                        push: true,
                    }));
                }
                let dir = self.world.grid.topology().direction(from, to);
                dir.map(|dir| Action::Push { dir, distance: distance.abs().count() })
            }
            EffectKind::Remove => Some(Action::Remove),
            EffectKind::Cancel => Some(Action::Cancel),
            EffectKind::Equip { item } => {
                self.world.pick(item, scope).ok().flatten().map(|item| Action::Equip { item })
            }
            EffectKind::Unequip { item } => {
                self.world.pick(item, scope).ok().flatten().map(|item| Action::Unequip { item })
            }
            EffectKind::Style { style } => {
                self.world.style_named(style, scope).ok().map(|style| Action::Style { style })
            }
            EffectKind::Select { ability, needs_slots, .. } => {
                let ability = self.world.pick(ability, scope).ok();
                ability.map(|ability| Action::Select { ability, needs_slots: needs_slots.clone() })
            }
            EffectKind::Damage { .. }
            | EffectKind::Teleport
            | EffectKind::Spawn { .. }
            | EffectKind::Use { .. }
            | EffectKind::Emit { .. }
            | EffectKind::Scan(_)
            | EffectKind::Script { .. } => unreachable!("these are performed without an action"),
        })
    }
}

/// The amount that was read for an effect at launch, if one was.
#[inline]
pub(in crate::play) fn rolled(effect: &Effect, scope: &Scope) -> Option<Option<Fixed>> {
    scope.rolled.iter().find(|(id, _)| *id == effect.id).map(|(_, amount)| *amount)
}

fn moving(goods: &Goods, amount: Fixed, sign: i64) -> Option<Action> {
    let amount = amount.max(Fixed::ZERO);
    let pool = goods.pool.map(|stat| Action::Pool { stat, change: amount * Fixed::whole(sign) });
    pool.or(goods.item.map(|item| Action::Items { item, change: amount.floor() * sign }))
}
