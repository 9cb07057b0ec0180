//! Things that wait for a later tick, and the sweeping up of state that has lost its owner.

use std::collections::BTreeSet;

use quarrel_rules::Tick;

use super::Play;
use crate::world::{Task, Timer};
use crate::{Call, Cause, Scope, StateKey};

/// Ticks between sweeps. A sweep looks at every live thing, so it is not done on every tick.
const SWEEP_INTERVAL: Tick = 16;

impl Play<'_> {
    pub(super) fn start_timer(&mut self, ticks: Tick, mut scope: Scope, task: Task) {
        if self.has_capacity("waiting timers", self.world.state.timers.len(), &scope.cause) {
            // A new tick starts a new chain, so that a timer may renew itself for ever.
            scope.cause.depth = 0;
            let key = (self.world.tick().saturating_add(ticks.max(1)), self.world.next_serial());
            self.world.state.timers.insert(key, Timer { scope, task });
        }
    }

    pub(super) fn run_timers(&mut self) {
        let now = self.world.tick();
        while let Some(entry) = self.world.state.timers.first_entry().filter(|e| e.key().0 <= now) {
            let Timer { scope, task } = entry.remove();
            if self.budget.ran_away(&scope.cause, task.function()) {
                continue;
            }
            let chain = self.resume(&scope.cause, task.function());
            match task {
                Task::Effect(effect) => self.run_effect(self.rules.effect(effect), &scope),
                Task::Script { function, payload, state, source, owner } => {
                    let fields = [("payload", payload)];
                    let call =
                        Call { state, source, fields: &fields, ..Call::in_scope(function, &scope) };
                    self.invoke(&call.of(owner, self.rules), scope.cause);
                }
            }
            self.suspend(chain);
        }
        if self.budget.has_runaways() {
            // Those that it has set for later ticks would only run away again.
            let budget = &self.budget;
            self.world
                .state
                .timers
                .retain(|_, timer| !budget.ran_away(&timer.scope.cause, timer.task.function()));
        }
    }

    /// Drops the `state` of uses, statuses, projectiles and areas that nothing refers to any more.
    pub(super) fn sweep(&mut self) {
        let (now, state) = (self.world.tick(), &mut self.world.state);
        if !state.revealed.is_empty() {
            state.revealed.retain(|_, until| *until >= now);
        }
        if !now.is_multiple_of(SWEEP_INTERVAL)
            || state.tables.range(StateKey::Serial(0)..).next().is_none()
        {
            return;
        }
        let details = || self.world.living.iter().map(|id| state.units[id.index()].detail());
        let statuses = || details().flat_map(|detail| &detail.statuses);
        let scopes = (state.projectiles.iter().map(|shot| &shot.scope))
            .chain(state.homing.values().map(|shot| &shot.scope))
            .chain(state.areas.iter().map(|area| &area.scope))
            .chain(state.timers.values().map(|timer| &timer.scope))
            .chain(details().filter_map(|detail| Some(&detail.channel.as_ref()?.scope)))
            .chain(details().filter_map(|detail| Some(&detail.windup.as_ref()?.scope)));
        let use_of = |cause: &Cause| cause.use_id;
        let timed = state.timers.values().filter_map(|timer| match timer.task {
            Task::Script { state: Some(StateKey::Serial(serial)), .. } => Some(serial),
            _ => timer.scope.status.map(|(_, serial)| serial),
        });
        let live: BTreeSet<u64> = (scopes.map(|scope| use_of(&scope.cause)))
            .chain(statuses().flat_map(|borne| [borne.serial, use_of(&borne.cause)]))
            .chain(state.projectiles.iter().map(|shot| shot.serial))
            .chain(state.areas.iter().map(|area| area.serial))
            .chain(timed)
            .collect();
        state
            .tables
            .retain(|key, _| !matches!(key, StateKey::Serial(serial) if !live.contains(serial)));
    }
}
