//! Carrying out what a script has asked for.

use std::borrow::Cow;

use quarrel_rules::Name;

use super::Play;
use super::delivery::Steering;
use crate::event::fields;
use crate::world::{MatchResult, Published, Task};
use crate::{Call, Callee, Cause, Command, EventKind, PlainTable, Report, Scope, UnitId};

impl Play<'_> {
    pub(super) fn obey(&mut self, command: Command, call: &Call<'_>, acting: &Cause) {
        let (cause, tick) = (acting.deeper(), self.world.tick());
        self.nested(acting, |play| match command {
            Command::Act { unit, action, then } => {
                let report = play.act(unit, action, &cause);
                play.call_back(then, call, (Some(unit), report), cause);
            }
            Command::Spawn { spawn, then } => {
                let report = play.spawn(&spawn, &cause);
                play.call_back(then, call, (call.target, report), cause);
            }
            Command::Order(order) => {
                if play.has_capacity("waiting orders", play.world.state.orders.len(), &cause) {
                    play.world.state.orders.push(order);
                }
            }
            Command::After { ticks, function, payload } => {
                let (from, aim) = (call.from.unwrap_or_default(), call.at.unwrap_or_default());
                let Call { target, other, state, source, owner, .. } = *call;
                let scope = Scope {
                    cause,
                    target,
                    other,
                    from,
                    aim,
                    args: call.args.clone(),
                    ..Scope::default()
                };
                play.start_timer(
                    ticks,
                    scope,
                    Task::Script { function, payload, state, source, owner },
                );
            }
            Command::Emit { name, fields } => play.emit_custom(name, call.actor, &fields),
            Command::Log(message) => {
                let unit = call.actor;
                play.emit(EventKind::Log, unit, |_| fields!["unit" = unit, "message" = &message]);
            }
            Command::Publish { name, value: crate::Plain::Nil, .. } => {
                play.world.state.published.remove(&name);
            }
            Command::Publish { name, value, audience, about } => {
                if play.has_capacity("published values", play.world.state.published.len(), &cause) {
                    play.world.state.published.insert(name, Published { value, audience, about });
                }
            }
            Command::Reveal { unit, to, ticks } => {
                let until = play.world.state.revealed.entry((unit, to)).or_default();
                *until = (*until).max(tick.saturating_add(ticks).saturating_sub(1));
            }
            Command::Steer(to) => play.steering = Some(Steering::Toward(to)),
            Command::Finish => play.steering = Some(Steering::Finish),
            Command::End { winner } => {
                play.verdict = Some(MatchResult { winner, timed_out: false })
            }
        });
    }

    /// Tells a script how something that it asked for turned out.
    fn call_back(
        &mut self,
        then: Option<Callee>,
        call: &Call<'_>,
        (target, report): (Option<UnitId>, Report),
        cause: Cause,
    ) {
        let Some(function) = then else { return };
        let fields = [("outcome", report.outcome.name().into())];
        let (amount, other) = (Some(report.amount), report.other);
        self.invoke(
            &Call {
                function,
                cause,
                target,
                amount,
                other,
                fields: &fields,
                formula: false,
                ..*call
            },
            cause,
        );
    }

    pub(super) fn emit_custom(&mut self, name: Name, about: Option<UnitId>, fields: &PlainTable) {
        if self.wanted.has(EventKind::Custom) {
            let fields =
                fields.named().map(|(key, value)| (Cow::Owned(key.to_string()), value.clone()));
            let at = about.map(|id| self.world[id].at);
            self.report(EventKind::Custom, name, (about, at), fields.collect());
        }
    }
}
