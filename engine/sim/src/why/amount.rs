//! The steps of a number. The formulas in `quarrel-rules` tell each as they take it.

use quarrel_rules::{
    Adjusted, Effect, Fixed, Function, Id, Input, Measure, Operation, Round, Stat, Term, Value,
    modify_traced,
};

use super::{ContentKey, Explanation};
use crate::effects::damage;
use crate::units::{Grantor, bounded};
use crate::{Callee, ScriptValue, Tick, UnitId, UseContext, World};

impl Explanation {
    /// The amount of a `damage` effect, whose input has come to `input`.
    pub fn written_damage(
        &mut self,
        tick: &Tick<'_>,
        written: damage::Written<'_>,
        context: &UseContext,
        input: Fixed,
    ) {
        let key = ContentKey::of_effect(tick.rules, written.effect, "amount");
        let (subject, first) =
            (format!("the damage of {}", key.title(tick.rules)), self.steps.len());
        self.value(tick.world, &subject, written.amount, &key, context, input);
        if let Some(Input::Lua(function)) = written.amount.input() {
            self.steps[first].origin = Some(tick.scripts.locate(&Callee::Linked(*function)));
        }
    }

    /// The chance that a use had to hit. `input` is what its accuracy was computed from, unless a formula failed.
    pub fn accuracy(
        &mut self,
        tick: &Tick<'_>,
        context: &UseContext,
        input: Option<Fixed>,
        chance: Fixed,
    ) {
        let Some(id) = context.cause.ability else { return };
        let (ability, key) = (&tick.rules[id], ContentKey::of(id, "accuracy"));
        let subject = format!("the accuracy of {}", key.title(tick.rules));
        let base = match ability.accuracy.as_ref().zip(input) {
            Some((written, input)) => {
                self.value(tick.world, &subject, written, &key, context, input)
            }
            None => {
                self.add_at(format!("{subject} is 0, since its formula failed"), Fixed::ZERO, &key);
                Fixed::ZERO
            }
        };
        if let Some(Input::Lua(function)) = ability.accuracy.as_ref().and_then(Value::input) {
            self.steps[0].origin = Some(tick.scripts.locate(&Callee::Linked(*function)));
        }
        if let Some(user) = context.cause.source {
            let case = crate::ability::numbers::circumstances(
                tick.world,
                Adjusted::Accuracy,
                ability,
                context,
            );
            self.adjustments(tick.world, user, Adjusted::Accuracy, case, base);
        }
        self.add(format!("the roll against a chance of {chance} fails"), chance, None);
    }

    /// An area's `falloff` has left a share of a hit.
    pub fn falloff(&mut self, context: &UseContext, share: Fixed, amount: Fixed) {
        if let Some(id) = context.cause.ability {
            self.add_at(
                format!("this far from the centre, falloff leaves {share} of it"),
                amount,
                &ContentKey::of(id, "delivery.falloff"),
            );
        }
    }

    /// The steps that a use kept when it read an effect's amount at launch.
    pub fn read_at_launch(&mut self, context: &UseContext, effect: Id<Effect>, amount: Fixed) {
        if let Some((_, steps)) =
            context.why.iter().flat_map(|all| all.iter()).find(|it| it.0 == effect)
        {
            self.steps.extend(steps.iter().cloned());
        }
        // The shot may be older than the explanations.
        let key = ContentKey::of_effect(&self.rules, effect, "amount");
        self.add_if_changed(format!("the amount read at launch is {amount}"), amount, Some(&key));
    }

    /// The damage that the running script has asked for.
    pub fn script_deals(&mut self, tick: &Tick<'_>, amount: Fixed) {
        if let Some(function) = tick.budget.running_script() {
            let text = format!("the script `{}` deals {amount}", function.name(tick.rules));
            self.add(text, amount, Some(tick.scripts.locate(function)));
        }
    }

    /// What a `before_damage` hook has answered, which has left the hit at `amount`.
    pub fn hook(
        &mut self,
        tick: &Tick<'_>,
        bearer: UnitId,
        grantor: Grantor,
        function: Id<Function>,
        answer: Option<&ScriptValue>,
        amount: Fixed,
    ) {
        let does = match answer {
            Some(ScriptValue::Number(_)) => format!("makes it {amount}"),
            Some(_) => "leaves it as it is".into(),
            None => "fails, and leaves it as it is".into(),
        };
        let (function, bearer) = (Callee::Linked(function), tick.world.name_of(bearer));
        let grantor = ContentKey::of_grantor(tick.rules, grantor, "").title(tick.rules);
        let text =
            format!("the hook `{}` of {bearer}'s {grantor} {does}", function.name(tick.rules));
        self.add(text, amount, Some(tick.scripts.locate(&function)));
    }

    /// The last step of a hit, if the target had less hp than it would have taken.
    pub fn hp_lost(&mut self, world: &World, target: UnitId, lost: Fixed) {
        let text = format!("the hp that {} has left is {lost}", world.name_of(target));
        self.add_if_changed(text, lost, None);
    }

    /// A value whose input, if it has one, has come to `input`. Returns the value.
    pub(super) fn value(
        &mut self,
        world: &World,
        subject: &str,
        value: &Value,
        key: &ContentKey,
        context: &UseContext,
        input: Fixed,
    ) -> Fixed {
        let computed = match value {
            Value::Computed(computed) => computed,
            Value::Literal(number) => {
                self.add_written(subject, *number, key);
                return *number;
            }
        };
        let mut stat_of = |unit: Option<UnitId>, stat| {
            if let Some(unit) = unit {
                self.stat(world, unit, stat);
            }
            format!("the stat `{}`", world.rules.name(stat))
        };
        let read = match &computed.input {
            Input::Stat(stat) => stat_of(context.cause.source, *stat),
            Input::TargetStat(stat) => stat_of(context.target, *stat),
            Input::Arg(name) => format!("the argument `{name}`"),
            Input::Context(Measure::Amount) => "the outcome that it follows".into(),
            Input::Context(Measure::Distance) => "the distance".into(),
            Input::Context(Measure::Terrain) => "what the terrain costs".into(),
            Input::Roll(..) => "a roll".into(),
            Input::Turns(_) => "a number of turns".into(),
            Input::Lua(id) => {
                let function = &world.rules.names.functions[id.index()];
                format!("the formula `{}.{}`", function.module, function.name)
            }
        };
        self.add_at(format!("{subject} takes {read}, which is {input}"), input, key);
        computed.scale_traced(input, |made, value| self.made("it", made, value, key))
    }

    /// What a unit's stat is now.
    fn stat(&mut self, world: &World, id: UnitId, stat: Id<Stat>) {
        let (rules, unit, name) = (&*world.rules, &world[id], world.name_of(id));
        let subject = format!("{name}'s `{}`", rules.name(stat));
        if rules[stat].pool || rules[stat].is_shared() {
            let value = world.stat(unit, stat);
            return self.add(format!("{subject} is {value}"), value, None);
        }
        let key = &rules.names.label(stat).bare;
        match rules[unit.kind].stats.get(&stat) {
            Some(&own) => {
                self.add_written(&subject, own, &ContentKey::of(unit.kind, format!("stats.{key}")))
            }
            None => {
                self.add_written(&subject, rules[stat].default, &ContentKey::of(stat, "default"))
            }
        }
        let base = unit.base(rules, stat);
        self.add_if_changed(format!("the scenario or play has made it {base}"), base, None);
        let terms = unit.modifiers(rules, stat).into_iter().map(|(grantor, term)| {
            (term, ContentKey::of_grantor(&world.rules, grantor, format!("modifiers.{key}")))
        });
        let value = self.modify(&name, base, &Vec::from_iter(terms));
        let value = bounded(&rules[stat], value);
        let text = format!("the stat's own rounding and bounds make it {value}");
        self.add_if_changed(text, value, Some(&ContentKey::of(stat, "")));
    }

    /// Each of a unit's adjustments that applies to a number.
    pub fn adjustments<'a>(
        &mut self,
        world: &World,
        id: UnitId,
        what: Adjusted,
        tags: impl Into<crate::units::Circumstances<'a>>,
        base: Fixed,
    ) {
        let fitting = world[id].derived.adjustments(&world.rules, what, tags.into());
        let terms = fitting.map(|(grantor, name, term)| {
            (term, ContentKey::of_grantor(&world.rules, grantor, format!("adjust.{name}")))
        });
        self.modify(&world.name_of(id), base, &Vec::from_iter(terms));
    }

    fn modify(&mut self, bearer: &str, base: Fixed, terms: &[(Term, ContentKey)]) -> Fixed {
        modify_traced(base, terms.iter().map(|(term, _)| term), |term, made, value| {
            if let Some((_, key)) = terms.iter().find(|(own, _)| std::ptr::eq(own, term)) {
                self.made(&format!("{bearer}'s {}", key.title(&self.rules)), made, value, key);
            }
        })
    }

    fn made(&mut self, who: &str, made: Operation, value: Fixed, key: &ContentKey) {
        let (field, does) = match made {
            Operation::Outdone => ("group", "gives way to a stronger one of its group".into()),
            Operation::Set => ("set", format!("makes it {value}")),
            Operation::Add(Fixed::ZERO) | Operation::Mul(Fixed::ONE) => return,
            Operation::Add(number) => ("add", format!("adds {number}")),
            Operation::Mul(number) => ("mul", format!("multiplies by {number}")),
            Operation::Round(Round::Down) => ("round", "rounds down".into()),
            Operation::Round(Round::Up) => ("round", "rounds up".into()),
            Operation::Round(Round::Nearest) => ("round", "rounds to the nearest".into()),
        };
        self.add_at(format!("{who} {does}"), value, &key.with(field));
    }
}
