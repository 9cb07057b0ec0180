//! The roll to hit, and scatter.

use std::sync::Arc;

use quarrel_rules::{Ability, Adjusted, Delivery, Effect, Fixed, Id, Rules, Value};
use quarrel_space::Point;

use crate::ability::numbers;
use crate::tick::chance;
use crate::why::{Explanation, Step, Trace};
use crate::{Tick, UseContext};

/// A roll to hit that has failed.
pub(super) struct Miss {
    pub chance: Fixed,
    /// While explanations are on, what led to that chance.
    pub steps: Vec<Step>,
}

/// An accuracy as a chance.
pub(super) fn bounded(accuracy: Fixed) -> Fixed {
    accuracy.clamp(Fixed::ZERO, Fixed::ONE)
}

/// Rolls for an ability that may miss, and returns the miss if it does.
fn roll(
    tick: &mut Tick<'_>,
    ability: &Ability,
    accuracy: &Value,
    context: &UseContext,
) -> Option<Miss> {
    let (input, base) = match accuracy {
        Value::Literal(number) => (Some(*number), *number),
        Value::Computed(computed) => {
            let input = numbers::read_input(tick, &computed.input, context);
            (input, input.map_or(Fixed::ZERO, |input| computed.scale(input)))
        }
    };
    let odds = bounded(numbers::adjusted(tick.world, Adjusted::Accuracy, ability, context, base));
    if chance::roll(tick.world, context).chance(odds) {
        return None;
    }
    let mut why = Explanation::begin(tick.world);
    why.note(|why| why.accuracy(tick, context, input, odds));
    Some(Miss { chance: odds, steps: why.map_or_else(Vec::new, |mut why| why.finish()) })
}

/// What the steps of a miss are kept under, among those of a use's effects.
fn key_of_steps(rules: &Rules) -> Id<Effect> {
    Id::new(rules.effects.len())
}

/// Rolls as a use leaves, and keeps the result with it.
#[inline(always)]
pub(super) fn roll_ahead(tick: &mut Tick<'_>, ability: &Ability, context: &mut UseContext) {
    let Some(accuracy) = &ability.accuracy else { return };
    let miss = roll(tick, ability, accuracy, context);
    context.hits = Some(miss.is_none());
    if let Some(Miss { chance, steps }) = miss {
        context.missed_chance = chance.millionths() as u32;
        if !steps.is_empty() {
            Arc::make_mut(context.why.get_or_insert_default())
                .push((key_of_steps(tick.rules), steps));
        }
    }
}

/// The miss of a use that has reached its target, if it is one.
#[inline(always)]
pub(super) fn at_impact(
    tick: &mut Tick<'_>,
    ability: &Ability,
    context: &UseContext,
) -> Option<Miss> {
    match context.hits {
        None => roll(tick, ability, ability.accuracy.as_ref()?, context),
        Some(true) => None,
        Some(false) => {
            let mut kept = context.why.iter().flat_map(|all| all.iter());
            let steps = kept.find(|it| it.0 == key_of_steps(tick.rules)).map(|it| it.1.clone());
            Some(Miss {
                chance: Fixed::from_millionths(context.missed_chance.into()),
                steps: steps.unwrap_or_default(),
            })
        }
    }
}

/// Whether a use may scatter to a place. A shot or a cone cannot go to where it comes from.
pub(super) fn may_scatter_to(delivery: &Delivery, context: &UseContext, place: Point) -> bool {
    place != context.from || !delivery.needs_direction()
}

/// Aims a use afresh, near where it was aimed.
#[inline(never)]
pub(super) fn scatter(
    tick: &mut Tick<'_>,
    ability: &Ability,
    range: &Value,
    context: &mut UseContext,
) {
    let Some(range) = numbers::read(tick, range, context).filter(|&it| it > Fixed::ZERO) else {
        return;
    };
    let (mut rng, world) = (chance::roll(tick.world, context), &*tick.world);
    let map =
        (world.rules.game.metric, [world.scenario.ground.width, world.scenario.ground.height]);
    let will_do = |place| may_scatter_to(&ability.delivery, context, place);
    context.aim = world.space.scatter(map, context.aim, range, &mut rng, will_do);
}
