//! Shots that follow their target.

use quarrel_rules::Homing;

use crate::event::fields;
use crate::play::Play;
use crate::play::usage::ticks;
use crate::{EventKind, Refusal, Scope, world};

impl Play<'_> {
    pub(super) fn launch_homing(&mut self, def: &Homing, scope: Scope) -> Option<()> {
        let delay = ticks(self.value(&def.delay, &scope)?);
        self.has_capacity("homing shots", self.world.state.homing.len(), &scope.cause)
            .then_some(())?;
        let (launched, serial, cause) = (self.world.tick(), self.world.next_serial(), &scope.cause);
        let lands = launched.saturating_add(delay);
        self.emit(EventKind::Launched, cause.source, |world| {
            fields![
                "source" = cause.source,
                "ability" = world.cause_name(cause),
                "target" = scope.target,
                "from" = scope.from,
                "to" = scope.aim,
                "lands" = lands,
                "id" = serial,
                "use" = cause.use_id,
            ]
        });
        self.world.state.homing.insert((lands, serial), world::Homing { scope, launched });
        Some(())
    }

    pub(in crate::play) fn land_homing(&mut self) {
        let now = self.world.tick();
        while let Some(entry) = self.world.state.homing.first_entry().filter(|e| e.key().0 <= now) {
            let mut scope = entry.remove().scope;
            let (Some(target), Some(ability)) = (scope.target, scope.cause.ability) else {
                continue;
            };
            let (ability, chain) = (&self.rules[ability], self.resume(&scope.cause, None));
            scope.aim = self.world[target].at;
            if !self.world[target].alive {
                self.miss(ability, &scope, Refusal::Dead.name());
            } else if !self.world.touchable(target, &scope.cause) {
                self.miss(ability, &scope, Refusal::BadTarget.name());
            } else {
                self.strike(ability, &scope);
            }
            self.suspend(chain);
        }
        if self.budget.has_runaways() {
            self.world
                .state
                .homing
                .retain(|_, shot| !self.budget.ran_away(&shot.scope.cause, None));
        }
    }
}
