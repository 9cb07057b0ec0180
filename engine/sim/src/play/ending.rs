//! How a match ends.

use std::borrow::Cow;

use quarrel_rules::{Ending, SystemHook};

use super::Play;
use crate::event::fields;
use crate::world::MatchResult;
use crate::{Call, Callee, Cause, EventKind, Fields, Plain, TeamId};

impl Play<'_> {
    /// Ends the match, if this tick was its last.
    pub(super) fn conclude(&mut self) {
        let Some((reason, mut winner)) = self.ending() else { return };
        let mut extra = Fields::new();
        for &(_, system, hook) in
            self.rules.match_hooks.iter().filter(|(when, ..)| *when == SystemHook::Result)
        {
            let name = winner.and_then(|team| self.world.team_name(team));
            let fields = [("reason", reason.into()), ("winner", name.into())];
            let returned = self.call_system(system, hook.lua, &fields);
            self.settle();
            let Some(Plain::Table(table)) = returned else { continue };
            for (key, value) in table.named() {
                match (&**key, value) {
                    ("winner", Plain::Bool(false)) => winner = None,
                    ("winner", Plain::Text(name)) if self.world.team_named(name).is_some() => {
                        winner = self.world.team_named(name);
                    }
                    ("winner", _) => {
                        let call = Call::new(Callee::Linked(hook.lua), Cause::default());
                        self.misbehaved(
                            &call,
                            "`winner` must be a team's name, or false for a draw".into(),
                        );
                    }
                    _ => extra.push((Cow::Owned(key.to_string()), value.clone())),
                }
            }
        }
        self.world.state.result = Some(MatchResult { winner, timed_out: reason == "time" });
        self.emit(EventKind::Ended, None, |world| {
            let mut all = fields![
                "winner" = winner.and_then(|team| world.team_name(team)),
                "reason" = reason
            ];
            all.extend(extra);
            all
        });
    }

    /// Why the match is over, and who has won it by the engine's own rules.
    fn ending(&self) -> Option<(&'static str, Option<TeamId>)> {
        let state = &self.world.state;
        let mut left = self.world.teams().filter(|team| state.teams[team.index()].is_in());
        let (first, second) = (left.next(), left.next());
        if let Some(verdict) = self.verdict {
            Some(("script", verdict.winner))
        } else if state.contested && second.is_none() && self.rules.game.ends == Ending::LastTeam {
            Some(("last_team", first))
        } else {
            (state.tick >= state.length).then_some(("time", None))
        }
    }
}
