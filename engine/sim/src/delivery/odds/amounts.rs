//! What a use would do to a unit that it has reached.

use crate::units::Circumstances;
use quarrel_rules::{
    Ability, Adjusted, Effect, EffectKind, Effects, Fixed, Id, Input, Measure, Outcome, Stat, Tags,
    UnitHook, Value, Who,
};

use super::flights::Moments;
use super::tally::Spread;
use super::{Odds, Seer};
use crate::ability::{self, numbers, reach};
use crate::delivery::accuracy;
use crate::effects::damage;
use crate::scripts::hooks::{self, News};
use crate::{Call, Cause, ScriptValue, Target, UnitId, UseContext, perception};

/// A script is called at most this often, for the ways that its draws can fall.
const MOST_WAYS: usize = 16;
/// Abilities may use one another in a loop.
const DEEPEST: u16 = 8;

impl Seer<'_> {
    /// The roll to hit, which is made for `rolled`, and the effects.
    pub(super) fn strike(
        &self,
        ability: &Ability,
        rolled: &UseContext,
        moments: Moments<'_>,
        victim: UnitId,
    ) -> Option<Odds> {
        let chance = match &ability.accuracy {
            Some(accuracy) => {
                let base = self.number(accuracy, rolled, None)?;
                let side = self.side_attacked(rolled.cause.source, rolled.target);
                let adjusted = self.adjust(
                    rolled.cause.source,
                    Adjusted::Accuracy,
                    Circumstances { tags: &ability.about.tags, side },
                    base,
                )?;
                adjusted.map(accuracy::bounded).mean
            }
            None => Fixed::ONE,
        };
        let mut odds = self.effects(&ability.effects, moments, None, victim)?;
        // Unless it only hands on to other abilities, to be reached is to be hit.
        if ability.effects.values().any(|effect| !matches!(effect.kind, EffectKind::Use { .. })) {
            odds = odds.and(Odds::surely(Spread::default()));
        }
        Some(odds.by_chance(chance))
    }

    /// `outcome` is the amount of the effect that these follow.
    pub(super) fn effects(
        &self,
        effects: &Effects,
        moments: Moments<'_>,
        outcome: Option<Spread>,
        victim: UnitId,
    ) -> Option<Odds> {
        let (mut sum, mut may_have_changed) = (Odds::default(), false);
        for effect in effects.values() {
            let odds = self.effect(effect, moments, outcome, victim)?;
            self.note_inexact(may_have_changed && odds.most > Fixed::ZERO);
            may_have_changed |= matches!(
                effect.kind,
                EffectKind::Status { .. }
                    | EffectKind::Cleanse { .. }
                    | EffectKind::SetStat { .. }
                    | EffectKind::Transform { .. }
            );
            sum = sum.and(odds);
        }
        Some(sum)
    }

    fn effect(
        &self,
        effect: &Effect,
        moments: Moments<'_>,
        outcome: Option<Spread>,
        victim: UnitId,
    ) -> Option<Odds> {
        self.spend(1)?;
        let (world, context) = (self.world, moments.impact);
        let unit = match effect.who() {
            Who::Target => context.target,
            Who::Source => context.cause.source,
            Who::Owner => context.cause.source.map(|id| world.units.owner_of(id)),
            Who::Other => None,
        };
        if effect
            .only
            .as_ref()
            .is_some_and(|only| !unit.is_some_and(|id| self.fits(only, &context.cause, id)))
        {
            return Some(Odds::default());
        }
        let chance = match &effect.chance {
            Some(chance) => self.number(chance, context, outcome)?.map(accuracy::bounded).mean,
            None => Fixed::ONE,
        };
        let follow = |wanted: Outcome, amount: Option<Spread>| match effect.on.get(&wanted) {
            Some(effects) => self.effects(effects, Moments::at(context), amount, victim),
            None => Some(Odds::default()),
        };
        let odds = match &effect.kind {
            _ if chance == Fixed::ZERO => Odds::default(),
            EffectKind::Damage { amount, tags } if unit == Some(victim) => {
                match self.damage(amount, tags, moments, outcome, victim)? {
                    Some(lost) => Odds::surely(lost).and(follow(Outcome::Done, Some(lost))?),
                    None => follow(Outcome::Failed, None)?,
                }
            }
            &EffectKind::Use { ability, checked } => {
                self.note_inexact(checked);
                self.handed_on(ability, unit, context, victim)?.and(follow(Outcome::Done, None)?)
            }
            other => {
                // How it turns out is not followed, so what comes of that counts only toward the most.
                let mut most = Fixed::ZERO;
                for &wanted in effect.on.keys() {
                    most += follow(wanted, None)?.most;
                }
                self.note_inexact(most > Fixed::ZERO || matches!(other, EffectKind::Script { .. }));
                if most > Fixed::ZERO {
                    Odds::surely(Spread { most, ..Spread::default() })
                } else {
                    Odds::default()
                }
            }
        };
        Some(odds.by_chance(chance))
    }

    /// A `use` effect.
    fn handed_on(
        &self,
        ordered: Id<Ability>,
        unit: Option<UnitId>,
        outer: &UseContext,
        victim: UnitId,
    ) -> Option<Odds> {
        let (world, user) = (self.world, outer.cause.source?);
        (outer.cause.depth < DEEPEST).then_some(())?;
        let id = ability::route(world, user, ordered);
        let (ability, mut context) =
            (&world.rules[id], UseContext::new(world, user, id, outer.args.clone()));
        (context.from, context.cause.depth) = (self.unit(user).at, outer.cause.depth + 1);
        let target = unit.map_or(Target::Point(outer.aim), Target::Unit);
        if ability.about.disabled || reach::point_at(world, ability, &mut context, target).is_err()
        {
            return Some(Odds::default());
        }
        context.target = unit.or(context.target).filter(|&id| self.sees(id));
        self.note_inexact(ability.channel.is_some());
        self.delivery(ability, &context, victim)
    }

    /// What a `damage` effect would deal. The inner `None` is for a unit that is immune.
    fn damage(
        &self,
        amount: &Value,
        own: &Tags,
        moments: Moments<'_>,
        outcome: Option<Spread>,
        victim: UnitId,
    ) -> Option<Option<Spread>> {
        let (rules, cause) = (&*self.world.rules, &moments.impact.cause);
        let tags = damage::tags_of(rules, cause, own);
        if self.unit(victim).derived.immune().has_any(&tags) {
            return Some(None);
        }
        let written = self.number(amount, moments.for_amount(amount), outcome)?;
        let dealt = self.adjust(cause.source, Adjusted::DamageDealt, (&tags).into(), written)?;
        let dealt =
            moments.impact.share_of(amount).map_or(dealt, |share| dealt.map(|it| it * share));
        let not_negative = |amount: Fixed| amount.max(Fixed::ZERO);
        let taken = self
            .adjust(
                Some(victim),
                Adjusted::DamageTaken,
                Circumstances { tags: &tags, side: self.side_attacked(cause.source, Some(victim)) },
                dealt,
            )?
            .map(not_negative);
        Some(Some(self.after_hooks(victim, cause, &tags, taken)?.map(not_negative)))
    }

    /// Damage after a unit's `before_damage` hooks.
    fn after_hooks(
        &self,
        victim: UnitId,
        cause: &Cause,
        tags: &Tags,
        mut amount: Spread,
    ) -> Option<Spread> {
        let world = self.world;
        for (function, grantor) in self.unit(victim).derived.listeners(UnitHook::BeforeDamage) {
            let fields = [("tags", damage::tag_set(&world.rules, tags))];
            let answer_to = |amount: Fixed| {
                let news = News { fields: &fields, ..News::to(victim, cause, Some(amount)) };
                let call =
                    hooks::grantor_call(world, &world.rules, victim, grantor, function, news);
                let call = Call {
                    at: Some(self.unit(victim).at),
                    from: cause.source.map(|id| self.unit(id).at),
                    ..call
                };
                self.each_way(&call, |answer| match answer {
                    ScriptValue::Bool(false) => Some(Fixed::ZERO),
                    ScriptValue::Number(number) => Fixed::from_f64(number),
                    _ => Some(amount),
                })
            };
            let low = answer_to(amount.least)?;
            amount = if amount.is_certain() {
                low
            } else {
                amount.between(low, answer_to(amount.most)?)
            };
        }
        Some(amount)
    }

    /// After the adjustments of a unit.
    fn adjust(
        &self,
        id: Option<UnitId>,
        what: Adjusted,
        tags: Circumstances<'_>,
        base: Spread,
    ) -> Option<Spread> {
        let Some(id) = id.filter(|&id| self.unit(id).derived.adjusts(what)) else {
            return Some(base);
        };
        let (rules, derived) = (&*self.world.rules, &self.unit(id).derived);
        for (grantor, name, _) in derived.adjustments(rules, what, tags) {
            let modifier = &grantor.grants(rules).adjust[name].modifier;
            let is_known = |side| {
                [&modifier.set, &modifier.add, &modifier.mul]
                    .iter()
                    .all(|it| perception::knows_number(self.world, side, id, it.as_ref()))
            };
            self.side.is_none_or(is_known).then_some(())?;
        }
        Some(base.map(|number| derived.adjust(rules, what, tags, number)))
    }

    /// One of an ability's numbers, after its user's adjustments.
    pub(super) fn adjusted(
        &self,
        what: Adjusted,
        ability: &Ability,
        context: &UseContext,
        base: Fixed,
    ) -> Option<Fixed> {
        Some(
            self.adjust(
                context.cause.source,
                what,
                (&ability.about.tags).into(),
                Spread::exactly(base),
            )?
            .mean,
        )
    }

    /// The mean of a value that the rest of the forecast takes as certain.
    pub(super) fn usual(&self, value: &Value, context: &UseContext) -> Option<Fixed> {
        let spread = self.number(value, context, None)?;
        self.note_inexact(!spread.is_certain());
        Some(spread.mean)
    }

    fn number(
        &self,
        value: &Value,
        context: &UseContext,
        outcome: Option<Spread>,
    ) -> Option<Spread> {
        let computed = match value {
            Value::Literal(number) => return Some(Spread::exactly(*number)),
            Value::Computed(computed) => computed,
        };
        let input = match &computed.input {
            &Input::Stat(stat) => self.stat(context.cause.source, stat)?,
            &Input::TargetStat(stat) => self.stat(context.target, stat)?,
            Input::Context(Measure::Amount) => outcome.unwrap_or_default(),
            Input::Turns(count) => self.number(count, context, outcome)?,
            Input::Roll(low, high) => {
                let low = self.number(low, context, outcome)?.map(|it| Fixed::whole(it.ceil()));
                let high = self.number(high, context, outcome)?.map(|it| Fixed::whole(it.floor()));
                let mean = (low.mean + high.mean.max(low.mean)) * Fixed::from_millionths(500_000);
                Spread { least: low.least, most: high.most.max(low.most), mean }
            }
            &Input::Lua(function) => {
                let answer_to = |amount| {
                    let call =
                        Call { amount, ..Call::for_use(&self.world.rules, function, context) };
                    self.each_way(&call, |answer| match answer {
                        ScriptValue::Number(number) => Fixed::from_f64(number),
                        _ => None,
                    })
                };
                match outcome.filter(|it| !it.is_certain()) {
                    Some(outcome) => outcome
                        .between(answer_to(Some(outcome.least))?, answer_to(Some(outcome.most))?),
                    None => answer_to(outcome.map(|it| it.least))?,
                }
            }
            input => Spread::exactly(numbers::peek_input(self.world, input, context)?),
        };
        Some(input.map(|it| computed.scale(it)))
    }

    fn stat(&self, id: Option<UnitId>, stat: Id<Stat>) -> Option<Spread> {
        let Some(id) = id else { return Some(Spread::default()) };
        let is_known = |side| {
            self.world[id].team == side || perception::knows_stat(self.world, side, id, stat)
        };
        self.side
            .is_none_or(is_known)
            .then(|| Spread::exactly(self.world.stat(self.unit(id), stat)))
    }

    /// What a script answers, over the ways that its draws can fall.
    fn each_way(
        &self,
        call: &Call<'_>,
        read: impl Fn(ScriptValue) -> Option<Fixed>,
    ) -> Option<Spread> {
        let dice = &self.premise.dice;
        let (mut all, mut total) =
            (Spread { least: Fixed::MAX, most: -Fixed::MAX, mean: Fixed::ZERO }, Fixed::ZERO);
        dice.reset();
        for way in 1..=MOST_WAYS {
            let number = read(self.ask(call.clone())?)?;
            all = Spread {
                least: all.least.min(number),
                most: all.most.max(number),
                mean: all.mean + number * dice.weight(),
            };
            total += dice.weight();
            if !dice.next_way() {
                break;
            }
            self.note_inexact(way == MOST_WAYS);
        }
        Some(Spread {
            mean: all
                .mean
                .scaled(Fixed::ONE, total)
                .unwrap_or(all.least)
                .clamp(all.least, all.most),
            ..all
        })
    }
}
