//! A unit's cooldowns and charges. Both hold deadlines, so an idle one costs nothing each tick.

use crate::World;
use crate::turns::{Time, turns_left};
use quarrel_rules::{Ability, Fixed, Id, Name, Ticks};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::is_default;
use crate::world::Survivors;

/// What a clock belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ClockKey {
    Ability(Id<Ability>),
    Shared(Name),
    Group(Name),
}

impl ClockKey {
    #[inline]
    pub fn of(id: Id<Ability>, ability: &Ability) -> Self {
        ability.cadence.timer.clone().map_or(Self::Ability(id), Self::Shared)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Clock {
    Cooldown(Cooldown),
    Charge(Charge),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Cooldown {
    pub ready_at: Fixed,
    /// When every stored use will be back.
    pub full_at: Fixed,
    /// The ability that started it.
    pub started_by: Option<Id<Ability>>,
    /// Uses since the magazine was filled.
    #[serde(skip_serializing_if = "is_default")]
    pub spent: u32,
}

impl Cooldown {
    /// Starts a wait of `length`, for an ability that stores `charges` uses.
    pub fn start(&mut self, now: Ticks, length: Fixed, charges: u32) {
        let now = Fixed::from(now);
        // A use on the first tick possible keeps the fraction. A later one banks nothing.
        let from = if now - self.full_at < Fixed::ONE { self.full_at } else { now };
        self.full_at = from + length;
        let stored = length * Fixed::from(charges.saturating_sub(1));
        self.ready_at = (self.full_at - stored).max(now + Fixed::from_millionths(1));
    }
}

impl Cooldown {
    /// Like [`Cooldown::start`], for a wait of so many turns.
    pub fn start_in_turns(&mut self, world: &mut World, length: u32, charges: u32) {
        let owed = turns_left(self.full_at.count()).unwrap_or(0).saturating_add(length);
        let wait = owed.saturating_sub(length.saturating_mul(charges.saturating_sub(1)));
        [self.full_at, self.ready_at] =
            [owed, wait].map(|turns| Time::Turns(turns.into()).after(world, 1).into());
    }
}

/// Charge that grows by one a tick. It is worked out when asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Charge {
    /// What it held after tick `since`.
    pub held: Ticks,
    pub since: Ticks,
    /// Uses in a turn, at most one for each tick of it.
    pub per_turn: Ticks,
}

impl Charge {
    /// The charge that one use takes, where a turn has `turn` ticks.
    pub fn period(self, turn: Ticks) -> Option<Ticks> {
        turn.checked_div(self.per_turn.min(turn))
    }

    /// What it holds once tick `now` has charged it.
    pub fn at(self, now: Ticks, turn: Ticks) -> Ticks {
        let Some(period) = self.period(turn) else { return self.held };
        // The ticks left over at the end of a turn add nothing.
        let growing = self.per_turn.min(turn) * period;
        let total = |tick: Ticks| tick / turn * growing + (tick % turn).min(growing);
        let grown = total(now).saturating_sub(total(self.since));
        self.held.saturating_add(grown).min(period).max(self.held)
    }
}

/// One unit's clocks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Clocks(pub(super) SmallVec<[(ClockKey, Clock); 2]>);

impl Clocks {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether no ability of a group has been used on this tick.
    pub fn is_group_free(&self, group: &Name, now: Ticks) -> bool {
        self.cooldown(&ClockKey::Group(group.clone())).ready_at <= now.into()
    }

    /// Whether no cooldown keeps an ability that does not charge from being used.
    #[inline]
    pub fn has_cooled(&self, id: Id<Ability>, ability: &Ability, now: Ticks) -> bool {
        match self.of_ability(id, ability) {
            None => true,
            Some(Clock::Cooldown(cooldown)) => cooldown.ready_at <= now.into(),
            Some(Clock::Charge(_)) => false,
        }
    }

    /// The clock that an ability goes by. This spares making its key.
    #[inline(always)]
    pub(super) fn of_ability(&self, id: Id<Ability>, ability: &Ability) -> Option<&Clock> {
        let is_own = |key: &ClockKey| match (key, &ability.cadence.timer) {
            (ClockKey::Ability(own), None) => *own == id,
            (ClockKey::Shared(own), Some(timer)) => own == timer,
            _ => false,
        };
        self.0.iter().find(|(key, _)| is_own(key)).map(|(_, clock)| clock)
    }

    #[inline]
    pub(super) fn get(&self, key: &ClockKey) -> Option<Clock> {
        self.0.iter().find(|(own, _)| own == key).map(|(_, clock)| *clock)
    }

    #[inline]
    pub(super) fn cooldown(&self, key: &ClockKey) -> Cooldown {
        match self.get(key) {
            Some(Clock::Cooldown(cooldown)) => cooldown,
            _ => Cooldown::default(),
        }
    }

    pub(super) fn set(&mut self, key: ClockKey, clock: Clock) {
        match self.0.iter_mut().find(|(own, _)| *own == key) {
            Some((_, old)) => *old = clock,
            None => self.0.push((key, clock)),
        }
    }

    /// Drops the clocks of removed abilities, unless they will still be running on the next tick.
    pub fn prune(&mut self, survivors: &Survivors<'_>, next_tick: Ticks) {
        self.0.retain_mut(|(key, clock)| {
            let is_running = match clock {
                Clock::Cooldown(cooldown) => {
                    cooldown.started_by.take_if(|id| !survivors.has(*id));
                    cooldown.full_at > next_tick.into()
                }
                Clock::Charge(charge) => charge.per_turn > 0,
            };
            is_running || !matches!(key, ClockKey::Ability(id) if !survivors.has(*id))
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_charge_equals_one_counted_tick_by_tick(
            turn in 1..120u32, per_turn in 1..130u32, since in 0..300u32, wait in 0..300u32,
        ) {
            let uses = per_turn.min(turn);
            let period = turn / uses;
            let growing = (since + 1..=since + wait).filter(|tick| (tick - 1) % turn < uses * period);
            let counted = (growing.count() as u32).min(period);
            prop_assert_eq!(Charge { held: 0, since, per_turn }.at(since + wait, turn), counted);
        }
    }
}
