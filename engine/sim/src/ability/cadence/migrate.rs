//! Fitting a unit's cooldowns and charges to reloaded rules. Each keeps its fraction.

use quarrel_rules::{Adjusted, Fixed};

use super::clocks::{Charge, Clock, ClockKey, Cooldown};
use super::retune_charges;
use crate::world::{Fitter, number_of};
use crate::{UnitId, UseContext, World};

pub(crate) fn fit(fitter: &mut Fitter<'_>, new: &mut World, id: UnitId) {
    let (old, now) = (fitter.old, fitter.old.tick());
    let (old_turn, new_turn) = (old.rules.game.ticks_per_turn, new.rules.game.ticks_per_turn);
    let old_clocks = &old[id].extras().clocks.0;
    // Each charge is settled by the old turn, before the new rates are read.
    for (index, (_, clock)) in old_clocks.iter().enumerate() {
        if let Clock::Charge(charge) = clock {
            let settled = Charge { held: charge.at(now, old_turn), since: now, ..*charge };
            new.units.clocks_mut(id).0[index].1 = Clock::Charge(settled);
        }
    }
    retune_charges(new, id);
    for (index, (_, before)) in old_clocks.iter().enumerate() {
        let key = || format!("unit {} clock {index}", old.units.entry(id));
        let (owner, clock) = new[id].extras().clocks.0[index].clone();
        let still_charges =
            matches!(owner, ClockKey::Ability(it) if new.rules[it].cadence.per_turn.is_some());
        new.units.clocks_mut(id).0[index].1 = match (*before, clock) {
            (Clock::Charge(_), _) if !still_charges => Clock::Cooldown(Cooldown::default()),
            (Clock::Charge(was), Clock::Charge(charge)) => {
                let periods = was.period(old_turn).zip(charge.period(new_turn));
                let periods = periods.map(|(before, after)| (before.into(), after.into()));
                let held =
                    fitter.scale(key, charge.held.into(), 0, periods, |it| it.count().into());
                Clock::Charge(Charge { held: held.count(), ..charge })
            }
            (Clock::Cooldown(was), Clock::Cooldown(cooldown)) => {
                let lengths = length(old, id, was).zip(length(new, id, cooldown));
                let mut fit =
                    |part: &str, at| fitter.scale(|| key() + part, at, now, lengths, |it| it);
                let ready_at = fit(" ready", cooldown.ready_at);
                let full_at = fit(" full", cooldown.full_at);
                Clock::Cooldown(Cooldown { ready_at, full_at, ..cooldown })
            }
            (_, clock) => clock,
        };
    }
}

/// How long a cooldown would be if it started now.
fn length(world: &World, id: UnitId, cooldown: Cooldown) -> Option<Fixed> {
    let context = UseContext::new(world, id, cooldown.started_by?, None);
    number_of(world, &context, Some(Adjusted::Cooldown), |ability| {
        match &ability.cadence.magazine {
            Some(magazine) if cooldown.spent == 0 => Some(&magazine.reload),
            _ => ability.cadence.cooldown.as_ref(),
        }
    })
}

/// Puts back each charge whose rate is the same, so that a reload leaves no trace on it.
pub(crate) fn keep_unchanged_charges(old: &World, new: &mut World, id: UnitId) {
    let before = &old[id].extras().clocks;
    if before.is_empty() || old.rules.game.ticks_per_turn != new.rules.game.ticks_per_turn {
        return;
    }
    for ((_, before), (_, after)) in before.0.iter().zip(&mut new.units.clocks_mut(id).0) {
        if let (Clock::Charge(was), Clock::Charge(now)) = (before, &*after)
            && was.per_turn == now.per_turn
        {
            *after = *before;
        }
    }
}
