//! Units entering and leaving the match.

use quarrel_rules::{Fixed, HP, UnitHook};

use crate::event::fields;
use crate::play::Play;
use crate::play::hooks::News;
use crate::world::Detail;
use crate::{Cause, EventKind, Report, Spawn, UnitId};

impl Play<'_> {
    pub(in crate::play) fn spawn(&mut self, spawn: &Spawn, cause: &Cause) -> Report {
        let Spawn { kind, at, team, within } = *spawn;
        let most = self.world.limits.units;
        if self.world.state.units.len() >= most as usize {
            self.limit_reached(cause, format!("the match has had more than {most} units"));
            return Report::FAILED;
        }
        let place = self.world.room_near(kind, at, within);
        let Some(at) = place.filter(|_| !self.rules[kind].grants.about.disabled) else {
            return Report::FAILED;
        };
        let owner = cause.source.map(|source| self.world.owner_of(source));
        let carried = self.rules[kind].carry.iter().filter(|(_, count)| **count > 0);
        let detail = Detail {
            owner,
            items: carried.map(|(&item, &count)| (item, count)).collect(),
            ..Detail::default()
        };
        let detail = (owner.is_some() || !detail.items.is_empty()).then(|| Box::new(detail));
        let heading = cause.source.map_or(Fixed::ZERO, |source| self.world.mount(source, ""));
        let id = self.world.add_unit(kind, (team, at, heading), None, detail);
        self.emit(EventKind::Spawned, Some(id), |world| {
            let (kind, team) = (world.rules.name(kind), world.team_name(team));
            fields!["unit" = id, "type" = kind, "team" = team, "at" = at, "source" = cause.source]
        });
        self.greet(id);
        self.check_life(id, cause);
        Report { other: Some(id), ..Report::DONE }
    }

    pub(super) fn remove(&mut self, id: UnitId) -> Report {
        self.world.retire(id);
        self.emit(EventKind::Removed, Some(id), |_| fields!["unit" = id]);
        self.clear_out(id);
        Report::DONE
    }

    /// Sees to a unit that may have lost its last hp.
    #[inline]
    pub(in crate::play) fn check_life(&mut self, id: UnitId, cause: &Cause) {
        if self.world[id].hp > Fixed::ZERO || !self.world[id].alive {
            return;
        }
        match self.dies_at_once() {
            true => self.die(id, cause),
            false => self.world.state.dying.push((id, *cause)),
        }
    }

    /// Those who were left with no hp leave, unless they have regained some.
    pub(in crate::play) fn reap(&mut self) {
        while !self.world.state.dying.is_empty() {
            for (id, cause) in std::mem::take(&mut self.world.state.dying) {
                if self.world[id].alive && self.world[id].hp == Fixed::ZERO {
                    self.die(id, &cause);
                }
            }
        }
    }

    fn die(&mut self, id: UnitId, cause: &Cause) {
        if self.world[id].profile.listens(UnitHook::BeforeDeath) {
            let left =
                self.amend(id, UnitHook::BeforeDeath, News::to(id, cause, Some(Fixed::ZERO)));
            let unit = &mut self.world[id];
            if !unit.alive {
                return;
            }
            unit.set_pool(HP, unit.hp.max(left.unwrap_or(Fixed::ONE)));
            if unit.hp > Fixed::ZERO {
                return;
            }
        }
        self.world.retire(id);
        self.emit(EventKind::Died, Some(id), |world| {
            fields!["unit" = id, "source" = cause.source, "ability" = world.cause_name(cause)]
        });
        self.notify(id, UnitHook::Died, News::to(id, cause, None));
        if let Some(killer) = cause.source {
            self.notify(killer, UnitHook::Killed, News::to(id, cause, None));
        }
        self.clear_out(id);
    }

    /// Drops what only a living unit needs. Its name, stats and items stay readable.
    fn clear_out(&mut self, id: UnitId) {
        self.end_channel(id, Some(crate::Refusal::Dead.name()));
        if let Some(detail) = &mut self.world[id].detail {
            (detail.standing, detail.clocks, detail.windup) = Default::default();
            if !std::mem::take(&mut detail.statuses).is_empty() {
                self.world.refresh(id);
            }
        }
        if self.rules.has_bonds {
            self.break_bonds(id);
        }
    }
}
