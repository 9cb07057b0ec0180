//! Fitting a unit's cooldowns and charges.

use quarrel_rules::Adjusted;

use super::scale::{Fitter, number};
use crate::world::{Charge, Clock, ClockKey, Cooldown, UnitId, World};

impl Fitter<'_> {
    pub(super) fn clocks(&mut self, new: &mut World, id: UnitId) {
        let (old, now) = (self.old, self.old.tick());
        let turns = (old.rules.game.ticks_per_turn, new.rules.game.ticks_per_turn);
        // Settle each charge by the old clock, before the new rates are read.
        for (index, (_, clock)) in old[id].detail().clocks.iter().enumerate() {
            if let Clock::Charge(charge) = clock {
                let settled = Charge { held: charge.at(now, turns.0), since: now, ..*charge };
                new[id].detail_mut().clocks[index].1 = Clock::Charge(settled);
            }
        }
        new.retune_charges(id);
        for (index, (_, before)) in old[id].detail().clocks.iter().enumerate() {
            let key = || format!("unit {} clock {index}", id.index());
            let (owner, clock) = new[id].detail().clocks[index].clone();
            let charges =
                matches!(owner, ClockKey::Ability(a) if new.rules[a].cadence.per_turn.is_some());
            new[id].detail_mut().clocks[index].1 = match (*before, clock) {
                (Clock::Charge(_), _) if !charges => Clock::Cooldown(Cooldown::default()),
                (Clock::Charge(was), Clock::Charge(charge)) => {
                    let periods = was
                        .period(turns.0)
                        .zip(charge.period(turns.1))
                        .map(|(a, b)| (a.into(), b.into()));
                    let held = self
                        .scale(key, (charge.held.into(), 0), periods, |held| held.count().into());
                    Clock::Charge(Charge { held: held.count(), ..charge })
                }
                (Clock::Cooldown(was), Clock::Cooldown(cooldown)) => {
                    let length = |world: &World, cooldown: Cooldown| {
                        let scope = world.scope(id, cooldown.started_by?, None);
                        number(world, &scope, Some(Adjusted::Cooldown), |ability| {
                            match &ability.cadence.magazine {
                                Some(magazine) if cooldown.spent == 0 => Some(&magazine.reload),
                                _ => ability.cadence.cooldown.as_ref(),
                            }
                        })
                    };
                    let lengths = length(old, was).zip(length(new, cooldown));
                    let mut fit = |part: &str, at| {
                        self.scale(|| key() + part, (at, now), lengths, |left| left)
                    };
                    let (ready_at, full_at) =
                        (fit(" ready", cooldown.ready_at), fit(" full", cooldown.full_at));
                    Clock::Cooldown(Cooldown { ready_at, full_at, ..cooldown })
                }
                (_, clock) => clock,
            };
        }
    }

    /// Puts back each charge whose rate is the same, so that a reload leaves no trace on it.
    pub(super) fn keep_charges(&self, new: &mut World, id: UnitId) {
        if self.old.rules.game.ticks_per_turn != new.rules.game.ticks_per_turn {
            return;
        }
        let clocks = new[id].detail.iter_mut().flat_map(|detail| &mut detail.clocks);
        for ((_, before), (_, after)) in self.old[id].detail().clocks.iter().zip(clocks) {
            if matches!((before, &*after), (Clock::Charge(a), Clock::Charge(b)) if a.per_turn == b.per_turn)
            {
                *after = *before;
            }
        }
    }
}
