//! Modifiers, and the one formula that combines them.

use schemars::JsonSchema;
use serde::Deserialize;
use smallvec::SmallVec;

use crate::{Fixed, Id, Name, Round, Stat, Steady, Tags};

/// Changes a number. The result is the base (or the highest `set`), plus every `add`, times every
/// `mul`, in whatever order they were given. A base of 10 with `add = 2` and `mul = 1.5` is 18.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Modifier {
    /// Replaces the base.
    pub set: Option<Steady>,
    /// Is added to the base.
    pub add: Option<Steady>,
    /// Multiplies the sum.
    pub mul: Option<Steady>,
    /// Of the modifiers in one group, only the one that changes the base most counts.
    pub group: Option<Name>,
    /// Makes the result whole while this modifier counts.
    pub round: Option<Round>,
}

/// A modifier on the numbers of abilities, or on damage and healing.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Adjustment {
    /// The number that it changes.
    pub of: Adjusted,
    /// It applies only to abilities or damage with all of these tags.
    #[serde(default)]
    pub tags: Tags,
    /// For `damage_taken` and `accuracy`: it applies only if the attacker stands on this side of its target.
    pub side: Option<crate::Side>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub modifier: Modifier,
}

/// A number that an adjustment can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Adjusted {
    /// `cadence.cooldown`.
    Cooldown,
    /// `cadence.per_turn`.
    PerTurn,
    /// `reach.range`.
    Range,
    /// `windup`.
    Windup,
    /// `accuracy`.
    Accuracy,
    /// A projectile's `speed`.
    Speed,
    /// An area's `radius`.
    Radius,
    /// Each amount in `cost.pools`.
    Cost,
    /// Damage that the unit deals.
    DamageDealt,
    /// Damage that the unit takes.
    DamageTaken,
    /// Healing that the unit takes.
    HealingTaken,
}

/// A modifier with its numbers read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub set: Option<Fixed>,
    pub add: Fixed,
    pub mul: Fixed,
    pub round: Option<Round>,
    pub group: Option<Name>,
}

impl Modifier {
    /// Reads its numbers, given the stats of the unit that bears it.
    pub fn term(&self, stat: impl Fn(Id<Stat>) -> Fixed) -> Term {
        let read = |value: &Option<Steady>| value.as_ref().map(|value| value.of_unit(&stat));
        Term {
            set: read(&self.set),
            add: read(&self.add).unwrap_or_default(),
            mul: read(&self.mul).unwrap_or(Fixed::ONE),
            round: self.round,
            group: self.group.clone(),
        }
    }
}

impl Term {
    fn strength(&self, base: Fixed) -> Fixed {
        ((self.set.unwrap_or(base) + self.add) * self.mul - base).abs()
    }
}

/// One step in working out a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// A stronger modifier of the same group counts instead.
    Outdone,
    Set,
    Add(Fixed),
    Mul(Fixed),
    Round(Round),
}

/// Applies `terms` to `base`.
pub fn modify<'a>(base: Fixed, terms: impl IntoIterator<Item = &'a Term>) -> Fixed {
    modify_traced(base, terms, |_, _, _| {})
}

/// Applies `terms` to `base`, and tells of each step: whose it is, and the number after it.
#[inline]
pub fn modify_traced<'a>(
    base: Fixed,
    terms: impl IntoIterator<Item = &'a Term>,
    mut tell: impl FnMut(&'a Term, Operation, Fixed),
) -> Fixed {
    let mut terms: SmallVec<[&Term; 8]> = terms.into_iter().collect();
    // Products round and sums saturate, so only one fixed order gives one result.
    terms.sort_unstable_by_key(|&term| (&term.group, std::cmp::Reverse(term.strength(base)), term));
    terms.dedup_by(|weaker, strongest| {
        let outdone = weaker.group.is_some() && weaker.group == strongest.group;
        if outdone {
            tell(weaker, Operation::Outdone, base);
        }
        outdone
    });
    let mut value = base;
    if let Some((set, term)) = terms.iter().filter_map(|&term| Some((term.set?, term))).max() {
        value = set;
        tell(term, Operation::Set, value);
    }
    for &term in &terms {
        value += term.add;
        tell(term, Operation::Add(term.add), value);
    }
    for &term in &terms {
        value = value * term.mul;
        tell(term, Operation::Mul(term.mul), value);
    }
    if let Some((round, term)) = terms.iter().filter_map(|&term| Some((term.round?, term))).min() {
        value = value.rounded(Some(round));
        tell(term, Operation::Round(round), value);
    }
    value
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn term(set: Option<i64>, add: i64, mul_percent: i64, group: Option<&str>) -> Term {
        Term {
            set: set.map(Fixed::whole),
            add: Fixed::whole(add),
            mul: Fixed::from_millionths(mul_percent * 10_000),
            round: None,
            group: group.map(Name::from),
        }
    }

    #[test]
    fn highest_set_then_adds_then_muls() {
        let terms =
            [term(Some(4), 0, 200, None), term(Some(7), 1, 100, None), term(None, 2, 150, None)];
        assert_eq!(modify(Fixed::whole(100), &terms), Fixed::whole((7 + 1 + 2) * 3));
    }

    #[test]
    fn only_the_strongest_of_a_group_counts() {
        let terms = [
            term(None, 2, 100, Some("a")),
            term(None, -3, 100, Some("a")),
            term(None, 1, 100, Some("b")),
            term(None, 1, 100, None),
            term(None, 1, 100, None),
        ];
        assert_eq!(modify(Fixed::whole(10), &terms), Fixed::whole(10 - 3 + 1 + 1 + 1));
    }

    fn terms() -> impl Strategy<Value = Vec<Term>> {
        let group = prop::sample::select(vec![None, None, Some("a"), Some("b")]);
        let one = (prop::option::of(-9..9i64), -9..9i64, -50..333i64, group);
        prop::collection::vec(one.prop_map(|(s, a, m, g)| term(s, a, m, g)), 0..9)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn arrival_order_never_matters(
            base in any::<i32>(),
            (listed, shuffled) in terms().prop_flat_map(|t| (Just(t.clone()), Just(t).prop_shuffle())),
        ) {
            let base = Fixed::from_millionths(base.into());
            prop_assert_eq!(modify(base, &listed), modify(base, &shuffled));
        }
    }
}
