//! Statuses: giving them, their intervals, and their end.

use quarrel_rules::{Fixed, Id, Stacking, Status, Tags, Tick, UnitHook};

use crate::event::fields;
use crate::play::Play;
use crate::play::hooks::News;
use crate::play::usage::ticks;
use crate::world::{Borne, Holder, Wake};
use crate::{Cause, EventKind, Report, Scope, UnitId};

/// A status with no `max_stacks` still has this many at most, since each costs time at every change.
const MOST_STACKS: u32 = 1000;

impl Play<'_> {
    /// Gives a status, for a duration or for as long as the unit is inside an area.
    pub(in crate::play) fn give_status(
        &mut self,
        id: UnitId,
        status: Id<Status>,
        (duration, area): (Option<Fixed>, Option<u64>),
        cause: &Cause,
    ) -> Report {
        self.try_status(id, status, (duration, area), cause).map_or(Report::FAILED, Report::done)
    }

    fn try_status(
        &mut self,
        id: UnitId,
        status: Id<Status>,
        (duration, area): (Option<Fixed>, Option<u64>),
        cause: &Cause,
    ) -> Option<Fixed> {
        let def = &self.rules[status];
        if def.grants.about.disabled
            || self.world[id].profile.immune.has_any(&def.grants.about.tags)
            || (def.ends_with_giver && cause.source.is_some_and(|giver| !self.world[giver].alive))
        {
            return None;
        }
        let (now, serial) = (self.world.tick(), self.world.next_serial());
        let from = now.saturating_add(def.next_tick.into());
        let mut borne = Borne {
            serial,
            status,
            cause: *cause,
            active: false,
            from,
            until: None,
            pulse: None,
            area,
        };
        let scope = self.scope_of(id, &borne);
        let duration = match (duration, &def.duration) {
            (None, Some(own)) if area.is_none() => self.value(own, &scope)?,
            _ => duration.unwrap_or(Fixed::MAX),
        };
        let fields = [("status", self.rules.name(status).into())];
        let news = News { fields: &fields, ..News::to(id, cause, Some(duration)) };
        let length = ticks(self.amend(id, UnitHook::BeforeStatus, news)?);
        borne.until = from.checked_add(length.checked_sub(1)?).filter(|_| length < Tick::MAX);
        if let Some(interval) = &def.interval {
            borne.pulse =
                Some(from.saturating_add(ticks(self.value(interval, &scope)?).max(1) - 1));
        }
        self.world[id].alive.then_some(())?;
        let until = borne.until;
        let kin = |other: &Borne| other.status == status && other.area.is_none() && area.is_none();
        let statuses = &mut self.world[id].detail_mut().statuses;
        let held = statuses
            .iter_mut()
            .find(|other| kin(other))
            .filter(|_| def.stacking != Stacking::Stack);
        let (renewed, until) = match held {
            Some(_) if def.stacking == Stacking::Ignore => return None,
            Some(held) => {
                held.cause = *cause;
                held.until = held.until.zip(until).and_then(|(old, new)| match def.stacking {
                    Stacking::Extend => old.checked_add(length),
                    _ => Some(old.max(new)),
                });
                (true, held.until)
            }
            None => {
                self.world.wakes.extend(borne.pulse.map(|tick| (Wake::Interval, tick, id)));
                self.world[id].detail_mut().statuses.push(borne);
                (false, until)
            }
        };
        self.world.wakes.extend(until.map(|tick| (Wake::End, tick, id)));
        self.emit(EventKind::StatusAdded, Some(id), |world| {
            let name = world.rules.name(status);
            fields![
                "unit" = id,
                "status" = name,
                "source" = cause.source,
                "until" = until,
                "renewed" = renewed
            ]
        });
        let stacks = || self.world[id].detail().statuses.iter().filter(|other| kin(other));
        if stacks().count() > def.max_stacks.unwrap_or(MOST_STACKS).clamp(1, MOST_STACKS) as usize {
            let oldest = stacks().next().map(|oldest| oldest.serial);
            self.end_statuses(id, "replaced", |other| Some(other.serial) == oldest);
        }
        if renewed {
            // Its giver may have changed, and with that the team that it converts to.
            self.refresh(id, cause);
        } else if def.next_tick {
            self.world.wakes.insert((Wake::Start, from, id));
        } else {
            self.activate(id, serial);
        }
        Some(length.into())
    }

    fn activate(&mut self, id: UnitId, serial: u64) {
        let Some(borne) = self.world[id].borne_mut(serial) else { return };
        borne.active = true;
        let (holder, cause) = (Holder::Status(borne.status, serial), borne.cause);
        self.refresh(id, &cause);
        self.own_hook((id, holder), UnitHook::Added, &cause, &[]);
    }

    pub(super) fn cleanse(
        &mut self,
        id: UnitId,
        status: Option<Id<Status>>,
        tags: &Tags,
    ) -> Report {
        let rules = self.rules;
        let ended = self.end_statuses(id, "cleansed", |borne| {
            status.is_none_or(|only| only == borne.status)
                && rules[borne.status].grants.about.tags.has_all(tags)
        });
        if ended == 0 { Report::FAILED } else { Report::done(ended.into()) }
    }

    /// Ends the statuses that last only as long as a giver who has now gone.
    #[cold]
    pub(super) fn break_bonds(&mut self, giver: UnitId) {
        let rules = self.rules;
        let bound = |it: &Borne| it.cause.source == Some(giver) && rules[it.status].ends_with_giver;
        let bears = |id: &UnitId| self.world[*id].detail().statuses.iter().any(bound);
        for id in Vec::from_iter(self.world.living.iter().copied().filter(bears)) {
            // The end of one may kill its bearer, who may be a giver too.
            self.nested(&Cause::default(), |play| play.end_statuses(id, "giver_gone", bound));
        }
    }

    /// Ends the statuses that `ends` picks, and returns how many.
    pub(in crate::play) fn end_statuses(
        &mut self,
        id: UnitId,
        reason: &str,
        ends: impl Fn(&Borne) -> bool,
    ) -> u32 {
        let Some(detail) = &mut self.world[id].detail else { return 0 };
        let ended: Vec<_> = detail.statuses.extract_if(.., |borne| ends(borne)).collect();
        if !ended.is_empty() {
            self.refresh(id, &Cause::default());
        }
        for borne in &ended {
            self.emit(EventKind::StatusEnded, Some(id), |world| {
                fields!["unit" = id, "status" = world.rules.name(borne.status), "reason" = reason]
            });
            if borne.active {
                let (holder, cause) =
                    (Holder::Status(borne.status, borne.serial), Cause { depth: 0, ..borne.cause });
                self.own_hook((id, holder), UnitHook::Ended, &cause, &[("reason", reason.into())]);
            }
        }
        ended.len() as u32
    }

    /// Starts, pulses or ends the statuses that are due.
    #[inline]
    pub(in crate::play) fn wake_statuses(&mut self, why: Wake) {
        if !self.world.wakes.is_empty() {
            self.wake_due(why);
        }
    }

    fn wake_due(&mut self, why: Wake) {
        let (now, first) = (self.world.tick(), UnitId::new(0));
        let due = (why, 0, first)..(why, now.saturating_add(1), first);
        let mut units: Vec<_> =
            self.world.wakes.extract_if(due, |_| true).map(|(.., id)| id).collect();
        // A restored world has no stale entries, so only the set of units may count.
        units.sort_unstable();
        units.dedup();
        for id in units {
            let serials = |due: &dyn Fn(&Borne) -> bool| -> Vec<_> {
                let statuses = self.world[id].detail().statuses.iter();
                statuses.filter(|borne| due(borne)).map(|borne| borne.serial).collect()
            };
            match why {
                Wake::Start => serials(&|b| !b.active && b.from <= now)
                    .into_iter()
                    .for_each(|s| self.activate(id, s)),
                Wake::Interval => serials(&|b| b.pulse.is_some_and(|t| t <= now))
                    .into_iter()
                    .for_each(|s| self.pulse(id, s)),
                Wake::End => {
                    self.end_statuses(id, "expired", |b| b.until.is_some_and(|t| t <= now));
                }
            }
            self.settle();
        }
    }

    fn pulse(&mut self, id: UnitId, serial: u64) {
        let Some(borne) = self.world[id].borne(serial) else { return };
        let (status, mut scope) = (borne.status, self.scope_of(id, borne));
        let def = &self.rules[status];
        scope.cause.depth = 0;
        let wait = def.interval.as_ref().and_then(|interval| self.value(interval, &scope));
        let next = wait.map(|wait| self.world.tick().saturating_add(ticks(wait).max(1)));
        let Some(borne) = self.world[id].borne_mut(serial) else { return };
        borne.pulse = next;
        self.world.wakes.extend(next.map(|tick| (Wake::Interval, tick, id)));
        if !def.grants.about.disabled {
            self.run_effects(&def.effects, &scope);
            self.own_hook(
                (id, Holder::Status(status, serial)),
                UnitHook::Interval,
                &scope.cause,
                &[],
            );
        }
    }

    /// The giver of a status, acting on its bearer.
    fn scope_of(&self, id: UnitId, borne: &Borne) -> Scope {
        let aim = self.world[id].at;
        let from = borne.cause.source.map_or(aim, |giver| self.world[giver].at);
        let status = Some((borne.status, borne.serial));
        Scope { cause: borne.cause, target: Some(id), from, aim, status, ..Scope::default() }
    }
}
