//! Channels: uses that are checked again on every tick, for as long as they last.

use quarrel_rules::{Ability, Channel, Fixed};

use super::Play;
use super::usage::ticks;
use super::why::Grounds;
use crate::event::fields;
use crate::world::Channelling;
use crate::{EventKind, Refusal, Scope, Target, UnitId};

impl<'a> Play<'a> {
    pub(super) fn start_channel(&mut self, channel: &Channel, scope: Scope) -> Option<()> {
        let (user, now) = (scope.cause.source?, self.world.tick());
        let length = channel
            .duration
            .as_ref()
            .map_or(Some(None), |value| self.value(value, &scope).map(Some))?;
        // A wind-up or a `together` phase may lie between the check and now.
        let claim = scope.target.filter(|_| channel.claims);
        let is_taken = |play: &Self| claim.is_some_and(|target| play.world.is_taken(target, user));
        if !is_taken(self) {
            self.end_channel(user, Some("replaced"));
        }
        // What that set off may have claimed the target, or begun another channel.
        while !is_taken(self) && self.close_channel(user, Some("replaced")).is_some() {}
        if is_taken(self) {
            let (ability, taken) = (scope.cause.ability?, Grounds::Check(Refusal::Taken));
            self.report_refusal(user, [ability; 2], (Target::None, None), taken);
            return None;
        }
        self.world[user].alive.then_some(())?;
        let (serial, cause) = (self.world.next_serial(), scope.cause);
        let until = length.map(|length| now.saturating_add(ticks(length).max(1) - 1));
        self.world[user].detail_mut().channel =
            Some(Channelling { serial, scope, from: now, until, claim }.into());
        self.world.note_channel(user);
        if let Some(status) = channel.status {
            self.give_status(user, status, (None, Some(serial)), &cause);
        }
        Some(())
    }

    pub(super) fn run_channels(&mut self) {
        if self.world.channellers.is_empty() {
            return;
        }
        for user in Vec::from_iter(self.world.channellers.iter().copied()) {
            let Some(running) = self.world[user].detail().channel.as_deref().cloned() else {
                continue;
            };
            let Some(ability) = running.scope.cause.ability.map(|id| &self.rules[id]) else {
                continue;
            };
            match &ability.channel {
                Some(channel) => self.keep_up(user, (ability, channel), running),
                None => self.end_channel(user, Some(Refusal::Disabled.name())),
            }
            self.settle();
        }
    }

    fn keep_up(
        &mut self,
        user: UnitId,
        (ability, channel): (&'a Ability, &'a Channel),
        running: Channelling,
    ) {
        let Channelling { serial, mut scope, from, until, .. } = running;
        if let Err(refusal) = self.still_holds(user, (ability, channel), &mut scope) {
            return self.end_channel(user, Some(refusal.name()));
        }
        for (&pool, amount) in &channel.upkeep {
            self.change_pool(
                user,
                pool,
                -self.world.steady(amount, &scope).max(Fixed::ZERO),
                &scope.cause,
            );
        }
        let interval =
            channel.interval.as_ref().map_or(1, |n| ticks(self.world.steady(n, &scope)).max(1));
        let now = self.world.tick();
        if now.saturating_sub(from).saturating_add(1).is_multiple_of(interval) {
            self.run_effects(&channel.effects, &scope);
        }
        let unbroken =
            self.world[user].detail().channel.as_ref().is_some_and(|own| own.serial == serial);
        if unbroken && until.is_some_and(|last| last <= now) {
            self.end_channel(user, None);
        }
    }

    fn still_holds(
        &self,
        user: UnitId,
        (ability, channel): (&Ability, &Channel),
        scope: &mut Scope,
    ) -> Result<(), Refusal> {
        let (world, unit) = (&*self.world, &self.world[user]);
        let hindered = unit.profile.blocks.has_any(&ability.about.tags)
            || unit.profile.tags.has_any(&ability.broken_by);
        Refusal::Disabled.unless(!ability.about.disabled)?;
        Refusal::InvalidState.unless(!hindered)?;
        Refusal::Requirement.unless(
            ability.requires.as_ref().is_none_or(|condition| world.meets(user, condition)),
        )?;
        Refusal::Moving.unless(world.is_still_enough(user, channel))?;
        let target =
            scope.target.filter(|_| !scope.exact).map_or(Target::Point(scope.aim), Target::Unit);
        scope.from = unit.at;
        world.reach(ability, scope, target)?;
        Refusal::CannotPay.unless(world.can_keep_up(user, channel, scope))
    }

    /// Ends a unit's channel, if it has one: broken for a reason, or else finished.
    pub(super) fn end_channel(&mut self, user: UnitId, broken: Option<&str>) {
        let Some((ability, scope)) = self.close_channel(user, broken) else { return };
        if broken.is_none()
            && let Some(landing) = self.send(&mut scope.clone())
        {
            self.land(landing);
        }
        ability.channel.iter().for_each(|channel| self.run_effects(&channel.finally, &scope));
    }

    /// Ends a channel, but neither delivers it nor runs its `finally`.
    fn close_channel(
        &mut self,
        user: UnitId,
        broken: Option<&str>,
    ) -> Option<(&'a Ability, Scope)> {
        let Channelling { serial, mut scope, .. } = self.world.take_channel(user)?;
        let ability = &self.rules[scope.cause.ability?];
        self.end_statuses(user, "left", |borne| borne.area == Some(serial));
        scope.from = self.world[user].at;
        scope.aim =
            scope.target.filter(|_| !scope.exact).map_or(scope.aim, |target| self.world[target].at);
        self.emit(EventKind::ChannelEnded, Some(user), |world| {
            let (name, reason) = (world.cause_name(&scope.cause), broken.unwrap_or("finished"));
            fields!["unit" = user, "ability" = name, "target" = scope.target, "reason" = reason]
        });
        Some((ability, scope))
    }
}
