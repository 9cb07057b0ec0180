//! Sums over matches. Their size depends on the content, and never on how many matches they hold.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// How many seeds are kept as examples of one thing.
const EXAMPLES: usize = 3;

/// What can be added up, with the same result in any order and any grouping.
pub trait Sum: Default {
    fn add(&mut self, other: Self);
}

impl Sum for u64 {
    fn add(&mut self, other: Self) {
        *self = self.saturating_add(other);
    }
}

impl Sum for u128 {
    fn add(&mut self, other: Self) {
        *self = self.saturating_add(other);
    }
}

impl<K: Ord, V: Sum> Sum for BTreeMap<K, V> {
    fn add(&mut self, other: Self) {
        other.into_iter().for_each(|(key, value)| self.entry(key).or_default().add(value));
    }
}

impl<V: Sum> Sum for Vec<V> {
    fn add(&mut self, other: Self) {
        self.resize_with(self.len().max(other.len()), V::default);
        self.iter_mut().zip(other).for_each(|(own, other)| own.add(other));
    }
}

/// Declares structs that add up field by field.
macro_rules! sums {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$note:meta])* $field:ident: $ty:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Default, Serialize, Deserialize)]
        pub struct $name {
            $($(#[$note])* pub $field: $ty,)*
        }

        impl Sum for $name {
            fn add(&mut self, other: Self) {
                $(self.$field.add(other.$field);)*
            }
        }
    )*};
}

sums! {
    /// Some matches of one variant.
    struct Tally {
        /// Every alliance that took part.
        teams: BTreeMap<String, Team>,
        draws: Matches,
        /// Those in which a script failed.
        faults: Matches,
        /// Those that ran out of time.
        timeouts: u64,
        /// The matches of each length. Every time here is in ticks, or in rounds where sides take turns.
        lengths: BTreeMap<u32, Matches>,
        /// By the victim's type: how many died each number of ticks after their first wound.
        kills: BTreeMap<String, BTreeMap<u32, u64>>,
        /// By team and then by ability. An empty name stands for none.
        abilities: BTreeMap<String, BTreeMap<String, Usage>>,
    }

    /// The matches that have something in common.
    struct Matches {
        count: u64,
        seeds: Examples,
    }

    struct Team {
        wins: Matches,
        /// The seeds that it won here but not in the base.
        gained: u64,
        /// The other way round.
        lost: u64,
    }

    /// What came of one ability.
    struct Usage {
        uses: u64,
        hits: u64,
        /// In millionths of a hit point.
        damage: u128,
        /// The ticks that its users lived.
        ticks: u64,
    }
}

/// The lowest few of some seeds.
#[derive(Default, Serialize, Deserialize)]
pub struct Examples(pub BTreeSet<u64>);

impl Sum for Examples {
    fn add(&mut self, other: Self) {
        self.0.extend(other.0);
        while self.0.len() > EXAMPLES {
            self.0.pop_last();
        }
    }
}

impl Matches {
    pub fn one(seed: u64) -> Self {
        Self { count: 1, seeds: Examples([seed].into()) }
    }
}

impl Tally {
    pub fn matches(&self) -> u64 {
        self.lengths.values().fold(0, |sum, matches| sum.saturating_add(matches.count))
    }

    /// Of a single match.
    pub fn winner(&self) -> Option<String> {
        self.teams.iter().find(|(_, team)| team.wins.count > 0).map(|(name, _)| name.clone())
    }

    /// Notes how a single match differs from the base's match of the same seed.
    pub fn compare(&mut self, base_winner: Option<&str>) {
        let winner = self.winner();
        if winner.as_deref() == base_winner {
            return;
        }
        if let Some(team) = winner {
            self.teams.entry(team).or_default().gained = 1;
        }
        if let Some(team) = base_winner {
            self.teams.entry(team.into()).or_default().lost = 1;
        }
    }
}
