//! The steps of a number. The formulas in `quarrel-rules` tell each as they take it.

use quarrel_rules::{
    Adjusted, Fixed, Id, Input, Measure, Move, Round, Stat, Tags, Term, Value, modify_aloud,
};

use super::{Key, Trail};
use crate::world::bounded;
use crate::{Scope, UnitId, World};

impl Trail {
    /// A value that needs neither chance nor a script.
    pub fn steady(&mut self, world: &World, subject: &str, at: (&Value, &Key), scope: &Scope) {
        let drawn = at.0.input().and_then(|input| world.input(input, scope));
        self.value(world, subject, at, (scope, drawn.unwrap_or_default()));
    }

    /// A value whose input, if it has one, has come to `input`. Returns the value.
    pub fn value(
        &mut self,
        world: &World,
        subject: &str,
        (value, key): (&Value, &Key),
        (scope, input): (&Scope, Fixed),
    ) -> Fixed {
        let computed = match value {
            Value::Computed(computed) => computed,
            Value::Literal(number) => {
                self.add_written(subject, *number, key);
                return *number;
            }
        };
        let mut stat_of = |unit: Option<UnitId>, stat| {
            unit.inspect(|&unit| self.stat(world, unit, stat));
            format!("the stat `{}`", world.rules.name(stat))
        };
        let read = match &computed.input {
            Input::Stat(stat) => stat_of(scope.cause.source, *stat),
            Input::TargetStat(stat) => stat_of(scope.target, *stat),
            Input::Arg(name) => format!("the argument `{name}`"),
            Input::Context(Measure::Amount) => "the outcome that it follows".into(),
            Input::Context(Measure::Distance) => "the distance".into(),
            Input::Roll(..) => "a roll".into(),
            Input::Lua(id) => {
                let function = &world.rules.names.functions[id.index()];
                format!("the formula `{}.{}`", function.module, function.name)
            }
        };
        self.add_at(format!("{subject} takes {read}, which is {input}"), input, key);
        computed.scale_aloud(input, |made, value| self.made("it", made, value, key))
    }

    /// What a unit's stat is now.
    fn stat(&mut self, world: &World, id: UnitId, stat: Id<Stat>) {
        let (rules, unit, name) = (&*world.rules, &world[id], world.name_of(id));
        let subject = format!("{name}'s `{}`", rules.name(stat));
        if rules[stat].pool {
            return self.add(format!("{subject} is {}", unit.stat(stat)), unit.stat(stat), None);
        }
        let key = &rules.names.label(stat).bare;
        match rules[unit.kind].stats.get(&stat) {
            Some(&own) => {
                self.add_written(&subject, own, &Key::of(unit.kind, format!("stats.{key}")))
            }
            None => self.add_written(&subject, rules[stat].default, &Key::of(stat, "default")),
        }
        let base = |stat| world.base_stat(id, stat);
        let changed = format!("the scenario or play has made it {}", base(stat));
        self.add_if_changed(changed, base(stat), None);
        let terms = unit.profile.holders.iter().filter_map(|&holder| {
            let term = holder.grants(rules).modifiers.get(&stat)?.term(base);
            Some((term, Key::of_holder(holder, format!("modifiers.{key}"))))
        });
        let value = self.modify(&name, base(stat), &Vec::from_iter(terms));
        let value = bounded(&rules[stat], value);
        let text = format!("the stat's own rounding and bounds make it {value}");
        self.add_if_changed(text, value, Some(&Key::of(stat, "")));
    }

    /// Applies a unit's adjustments, as [`Profile::adjust`](crate::world::Profile) does.
    pub fn adjust(
        &mut self,
        world: &World,
        id: UnitId,
        (what, tags): (Adjusted, &Tags),
        base: Fixed,
    ) -> Fixed {
        let profile = &world[id].profile;
        // The profile lists them in this order.
        let keys = profile.holders.iter().flat_map(|&holder| {
            let names = holder.grants(&world.rules).adjust.keys();
            names.map(move |name| Key::of_holder(holder, format!("adjust.{name}")))
        });
        let fitting = (profile.adjustments.iter().zip(keys))
            .filter(|((of, needs, _), _)| *of == what && tags.has_all(needs))
            .map(|((.., term), key)| (term.clone(), key));
        self.modify(&world.name_of(id), base, &Vec::from_iter(fitting))
    }

    fn modify(&mut self, bearer: &str, base: Fixed, terms: &[(Term, Key)]) -> Fixed {
        modify_aloud(base, terms.iter().map(|(term, _)| term), |term, made, value| {
            if let Some((_, key)) = terms.iter().find(|(own, _)| std::ptr::eq(own, term)) {
                self.made(&format!("{bearer}'s {}", key.title(&self.rules)), made, value, key);
            }
        })
    }

    fn made(&mut self, who: &str, made: Move, value: Fixed, key: &Key) {
        let (field, does) = match made {
            Move::Outdone => ("group", "gives way to a stronger one of its group".into()),
            Move::Set => ("set", format!("makes it {value}")),
            Move::Add(Fixed::ZERO) | Move::Mul(Fixed::ONE) => return,
            Move::Add(number) => ("add", format!("adds {number}")),
            Move::Mul(number) => ("mul", format!("multiplies by {number}")),
            Move::Round(Round::Down) => ("round", "rounds down".into()),
            Move::Round(Round::Up) => ("round", "rounds up".into()),
            Move::Round(Round::Nearest) => ("round", "rounds to the nearest".into()),
        };
        self.add_at(format!("{who} {does}"), value, &key.with(field));
    }
}
