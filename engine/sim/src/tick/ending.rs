//! How a match ends.

use quarrel_rules::{Ending, SystemHook};

use super::{MatchResult, Tick};
use crate::events::{self, EndReason, EventData};
use crate::scripts::{hooks, invoke};
use crate::{Call, Callee, Cause, ScriptValue, TeamId, World, turns};

/// Ends the match, if this tick was its last.
pub(super) fn conclude(tick: &mut Tick<'_>) {
    let is_spent = tick.budget.resources.is_spent.then_some((EndReason::Limit, None));
    let Some((reason, mut winner)) = is_spent.or_else(|| ending(tick.world)) else { return };
    let mut more = Vec::new();
    let has_hooks = tick.rules.match_hooks.iter().any(|it| it.0 == SystemHook::Result);
    let before = (has_hooks && reason == EndReason::Time).then(|| tick.world.clone());
    for &(moment, system, hook) in &tick.rules.match_hooks {
        if moment != SystemHook::Result {
            continue;
        }
        let name = winner.and_then(|team| tick.world.teams.alliance(team));
        let fields = [("reason", reason.name().into()), ("winner", name.into())];
        let returned = hooks::of_system(tick, system, hook.lua, &fields);
        tick.settle();
        let Some(ScriptValue::Table(table)) = returned else { continue };
        for (key, value) in table.named() {
            if &**key != "winner" {
                more.push((key.clone(), value.clone()));
                continue;
            }
            match value {
                ScriptValue::Bool(false) => winner = None,
                ScriptValue::Text(name) if tick.world.teams.team_or_alliance(name).is_some() => {
                    winner = tick.world.teams.team_or_alliance(name);
                }
                _ => {
                    let call = Call::new(Callee::Linked(hook.lua), Cause::default());
                    let message = "`winner` must name a team or an alliance, or false for a draw";
                    invoke::misbehaved(tick, &call, message.into());
                }
            }
        }
    }
    if let Some(mut before) = before.filter(|before| before.hash() != tick.world.hash()) {
        super::come_to_rest(&mut before);
        tick.world.before_result = Some(before.into());
    }
    tick.world.progress.end(MatchResult { winner, timed_out: reason == EndReason::Time });
    let winner = winner.and_then(|team| tick.world.teams.alliance(team)).cloned();
    events::report(tick, None, None, EventData::Ended { winner, reason }, more);
}

/// Why the match is over, and who has won it before any `result` hook has had its say.
fn ending(world: &mut World) -> Option<(EndReason, Option<TeamId>)> {
    if let Some(verdict) = world.progress.take_verdict() {
        return Some((EndReason::Script, verdict.winner));
    }
    if world.teams.is_contested() && world.rules.game.ends == Ending::LastTeam {
        let mut left = world.teams.ids().filter(|&team| world.teams[team].is_in());
        let last = left.next();
        if last.is_none_or(|last| left.all(|other| world.teams.are_allied(last, other))) {
            return Some((EndReason::LastTeam, last));
        }
    }
    let is_late = world.tick() >= world.progress.length()
        || world.rules.game.rounds.is_some_and(|last| turns::has_finished_round(world, last));
    is_late.then_some((EndReason::Time, None))
}
