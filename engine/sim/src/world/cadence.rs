//! Cooldowns and per-turn charges. Both hold deadlines, so an idle one costs nothing each tick.

use quarrel_rules::{Ability, Adjusted, Fixed, Id, Name, Tick};
use serde::{Deserialize, Serialize};

use super::{Unit, UnitId, World};
use crate::is_default;

/// What a clock belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClockKey {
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
pub(crate) enum Clock {
    Cooldown(Cooldown),
    Charge(Charge),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Cooldown {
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
    pub fn start(&mut self, now: Tick, length: Fixed, charges: u32) {
        let now = Fixed::from(now);
        // A use on the first tick possible keeps the fraction. A later one banks nothing.
        let from = if now - self.full_at < Fixed::ONE { self.full_at } else { now };
        self.full_at = from + length;
        let stored = length * Fixed::from(charges.saturating_sub(1));
        self.ready_at = (self.full_at - stored).max(now + Fixed::from_millionths(1));
    }
}

/// Charge that grows by one a tick. It is worked out when asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Charge {
    /// What it held after tick `since`.
    pub held: Tick,
    pub since: Tick,
    /// Uses in a turn, at most one for each tick of it.
    pub per_turn: Tick,
}

impl Charge {
    /// The charge that one use takes.
    pub fn period(self, turn: Tick) -> Option<Tick> {
        turn.checked_div(self.per_turn.min(turn))
    }

    /// What it holds once tick `now` has charged it.
    pub fn at(self, now: Tick, turn: Tick) -> Tick {
        let Some(period) = self.period(turn) else { return self.held };
        // The ticks left over at the end of a turn add nothing.
        let growing = self.per_turn.min(turn) * period;
        let total = |tick: Tick| tick / turn * growing + (tick % turn).min(growing);
        let grown = total(now).saturating_sub(total(self.since));
        self.held.saturating_add(grown).min(period).max(self.held)
    }
}

impl Unit {
    #[inline]
    pub(crate) fn clock(&self, key: &ClockKey) -> Option<Clock> {
        self.detail.as_ref()?.clocks.iter().find(|(own, _)| own == key).map(|(_, clock)| *clock)
    }

    #[inline]
    pub(crate) fn cooldown(&self, key: &ClockKey) -> Cooldown {
        match self.clock(key) {
            Some(Clock::Cooldown(cooldown)) => cooldown,
            _ => Cooldown::default(),
        }
    }

    pub(crate) fn set_clock(&mut self, key: ClockKey, clock: Clock) {
        let clocks = &mut self.detail_mut().clocks;
        match clocks.iter_mut().find(|(own, _)| *own == key) {
            Some((_, old)) => *old = clock,
            None => clocks.push((key, clock)),
        }
    }
}

impl World {
    /// Ticks of cooling or charging that an ability still needs, or `None` if it does not charge.
    pub fn ready_in(&self, id: UnitId, ability: Id<Ability>) -> Option<Tick> {
        let (def, turn) = (&self.rules[ability], self.rules.game.ticks_per_turn);
        match self[id].clock(&ClockKey::of(ability, def)) {
            Some(Clock::Charge(charge)) => {
                Some(charge.period(turn)?.saturating_sub(charge.at(self.tick(), turn)))
            }
            Some(Clock::Cooldown(cooldown)) => {
                Some(Fixed::whole((cooldown.ready_at - self.tick().into()).ceil()).count())
            }
            None => def.cadence.per_turn.is_none().then_some(0),
        }
    }

    /// Whether [`World::ready_in`] is 0.
    #[inline]
    pub(crate) fn is_ready(&self, id: UnitId, ability: Id<Ability>) -> bool {
        let def = &self.rules[ability];
        let is_own = |key: &ClockKey| match (key, &def.cadence.timer) {
            (ClockKey::Ability(own), None) => *own == ability,
            (ClockKey::Shared(own), Some(timer)) => own == timer,
            _ => false,
        };
        match self[id].detail.as_ref().and_then(|it| it.clocks.iter().find(|it| is_own(&it.0))) {
            Some((_, Clock::Cooldown(cooldown))) => cooldown.ready_at <= self.tick().into(),
            Some((_, Clock::Charge(_))) => self.ready_in(id, ability) == Some(0),
            None => def.cadence.per_turn.is_none(),
        }
    }

    /// Settles a unit's charges at their old rates, and goes on at those of its present profile.
    pub(crate) fn retune_charges(&mut self, id: UnitId) {
        let (rules, unit) = (&self.rules, &mut self.state.units[id.index()]);
        let (charged, turn) = (self.state.charged, rules.game.ticks_per_turn);
        for (_, clock) in unit.detail.iter_mut().flat_map(|detail| &mut detail.clocks) {
            if let Clock::Charge(charge) = clock {
                let (held, since) = (charge.at(charged, turn), charge.since.max(charged));
                *charge = Charge { held, since, per_turn: 0 };
            }
        }
        let profile = unit.profile.clone();
        let own = profile.abilities.iter().chain(&rules.innate).copied();
        let routed =
            own.clone().flat_map(|id| rules[id].route.values().filter_map(|route| route.to));
        for ability in own.chain(routed) {
            let Some(per_turn) = &rules[ability].cadence.per_turn else { continue };
            let per_turn = per_turn.of_unit(|stat| profile.stats[stat.index()]);
            let per_turn = profile.adjust(Adjusted::PerTurn, &rules[ability].about.tags, per_turn);
            let (key, per_turn) = (ClockKey::Ability(ability), per_turn.count().min(turn));
            let charge = match unit.clock(&key) {
                Some(Clock::Charge(charge)) => Charge { per_turn, ..charge },
                _ => Charge { held: 0, since: charged, per_turn },
            };
            unit.set_clock(key, Clock::Charge(charge));
        }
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
