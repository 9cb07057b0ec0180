//! What shots and blasts do to the ground.

use crate::delivery::area::Falloff;
use quarrel_rules::{Ability, Delivery, Effect, EffectKind, Fixed, Id, Input, Rules, Terrain};
use quarrel_space::Point;

use crate::ability::{LaunchAmount, numbers};
use crate::effects::{self, Report, damage};
use crate::space::AreaShape;
use crate::tick::resources::{self, Work};
use crate::tick::{Tick, chance};
use crate::{UnitId, UseContext};

/// The terrain that an effect lays, if that is on the ground and not under a unit that it picks.
fn laid_by(effect: &Effect) -> Option<Id<Terrain>> {
    match effect.kind {
        EffectKind::SetTerrain { terrain } if effect.to.is_none() && effect.only.is_none() => {
            Some(terrain)
        }
        _ => None,
    }
}

/// Performs a `set_terrain` effect. That of an area is for its cells, and not for each unit in it.
pub(crate) fn by_effect(
    tick: &mut Tick<'_>,
    effect: &Effect,
    terrain: Id<Terrain>,
    unit: Option<UnitId>,
    context: &UseContext,
) -> Option<Report> {
    let is_of_area = |ability: &Ability| {
        matches!(ability.delivery, Delivery::Area(_))
            && ability.effects.values().any(|own| own.id == effect.id)
    };
    let ability = context.cause.ability.map(|id| &tick.rules[id]);
    if unit.is_some() && laid_by(effect).is_some() && ability.is_some_and(is_of_area) {
        return None;
    }
    let at = match effect.to {
        Some(_) => unit.map(|id| tick.world[id].at),
        None => Some(context.aim),
    };
    Some(at.map_or(Report::FAILED, |at| super::set(tick, at, terrain, &context.cause)))
}

/// The cells that an area strikes, if it can do anything to them.
#[inline]
pub(crate) fn ground_of(tick: &mut Tick<'_>, shape: AreaShape, context: &UseContext) -> Vec<Point> {
    let Some(ability) = context.cause.ability.map(|id| &tick.rules[id]) else { return Vec::new() };
    let matters = |effect: &Effect| laid_by(effect).is_some() || may_break(tick.rules, effect);
    let cells = tick.world.space.most_listed_within(shape.radius + shape.origin().span()) as u64;
    match ability.effects.values().any(|it| matters(it))
        && resources::work(tick, Work::Strike(cells), &context.cause)
    {
        true => shape.ground(&tick.world.space),
        false => Vec::new(),
    }
}

fn may_break(rules: &Rules, effect: &Effect) -> bool {
    rules.landscape.has_breakable_terrain
        && matches!(effect.kind, EffectKind::Damage { .. })
        && effect.to.is_none()
        && effect.only.is_none()
        && effect.delay.is_none()
}

/// A shot or a blast strikes some cells. Those that it hits hard enough break, and then an area lays
/// its terrain.
#[inline(never)]
pub(crate) fn strike(
    tick: &mut Tick<'_>,
    ability: &Ability,
    context: &UseContext,
    cells: &[Point],
    falloff: Option<Falloff>,
) {
    let (rules, context) = (tick.rules, UseContext { target: None, ..context.clone() });
    let mut dealt = None;
    for &cell in cells.iter().filter(|_| rules.landscape.has_breakable_terrain) {
        let terrain = tick.world.chart(None).terrain_at(cell);
        let lost = falloff.map_or(0, |it| it.loss_at(&tick.world.space, cell));
        let share = Fixed::ONE - Fixed::from_millionths(lost.into());
        if let Some(breaks) = terrain.and_then(|it| rules[it].breaks.as_ref())
            && *dealt.get_or_insert_with(|| damage_to_ground(tick, ability, &context)) * share
                >= breaks.at
        {
            super::set(tick, cell, breaks.into, &context.cause);
        }
    }
    for effect in ability.effects.values().filter(|_| matches!(ability.delivery, Delivery::Area(_)))
    {
        let Some(terrain) = laid_by(effect) else { continue };
        let is_plain = effect.chance.is_none() && effect.delay.is_none() && effect.on.is_empty();
        for &cell in cells {
            if is_plain {
                super::set(tick, cell, terrain, &context.cause);
            } else {
                effects::start(
                    tick,
                    effect,
                    &UseContext { from: context.aim, aim: cell, ..context.clone() },
                );
            }
        }
    }
}

/// What a use deals with no unit to strike. An amount that needs one counts as nothing.
fn damage_to_ground(tick: &mut Tick<'_>, ability: &Ability, context: &UseContext) -> Fixed {
    let (rules, mut sum) = (tick.rules, Fixed::ZERO);
    for effect in ability.effects.values().filter(|effect| may_break(rules, effect)) {
        let EffectKind::Damage { amount, tags } = &effect.kind else { continue };
        let happens = effect.chance.as_ref().is_none_or(|odds| {
            numbers::read(tick, odds, context)
                .is_some_and(|odds| chance::roll(tick.world, context).chance(odds))
        });
        let needs_unit = matches!(amount.input(), Some(Input::TargetStat(_) | Input::Lua(_)));
        let read = match context.read_at_launch(effect.id) {
            LaunchAmount::Read(amount) => Some(amount),
            LaunchAmount::Unread if !needs_unit => numbers::read(tick, amount, context)
                .map(|base| damage::dealt(tick.world, &context.cause, tags, base, &mut ())),
            _ => None,
        };
        sum += read.filter(|_| happens).unwrap_or_default().max(Fixed::ZERO);
    }
    sum
}
