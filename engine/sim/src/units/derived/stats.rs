//! A unit's stats after modifiers.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use quarrel_rules::{Fixed, Id, Round, Rules, Stat, Term, UnitType, modify};

use super::Rank;
use crate::units::UnitExtras;

/// With more modifiers than this that do not simply add, a stat is worked out only when it is read.
const FEW_TERMS: usize = 8;

/// Stands in the table for a stat that is worked out when it is read.
const ON_DEMAND: Fixed = Fixed::from_millionths(i64::MIN);

/// A stat before modifiers, for a unit of a type.
pub(crate) fn base_stat(
    rules: &Rules,
    kind: Id<UnitType>,
    extras: &UnitExtras,
    stat: Id<Stat>,
) -> Fixed {
    let change = extras.changes.get(&stat).copied().unwrap_or_default();
    let of_type = || rules[kind].stats.get(&stat).copied();
    change.set.or_else(of_type).unwrap_or(rules[stat].default) + change.add
}

/// A value after a stat's own rounding and bounds.
pub(crate) fn bounded(stat: &Stat, value: Fixed) -> Fixed {
    Bounds::of(stat).apply(value)
}

#[derive(Clone, Copy, Debug, Default)]
struct Bounds {
    round: Option<Round>,
    min: Option<Fixed>,
    max: Option<Fixed>,
}

impl Bounds {
    fn of(stat: &Stat) -> Self {
        Self { round: stat.round, min: stat.min, max: stat.max }
    }

    fn apply(self, value: Fixed) -> Fixed {
        let value = value.rounded(self.round);
        let value = self.max.map_or(value, |max| value.min(max));
        self.min.map_or(value, |min| value.max(min))
    }
}

/// The value of every stat, and the modifiers of those that have any.
#[derive(Clone, Debug, Default)]
pub(super) struct StatValues {
    values: Vec<Fixed>,
    modified: BTreeMap<Id<Stat>, Modifiers>,
}

/// The modifiers of one stat.
#[derive(Clone, Debug, Default)]
struct Modifiers {
    /// Those that only add, and their sum in millionths.
    adds: BTreeMap<Rank, Fixed>,
    sum: i128,
    others: BTreeMap<Rank, Term>,
    base: Fixed,
    bounds: Bounds,
    value: OnceLock<Fixed>,
}

impl Modifiers {
    fn work_out(&self) -> Fixed {
        let add = Fixed::from_millionths(self.sum.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        let sum = Term { set: None, add, mul: Fixed::ONE, round: None, group: None };
        self.bounds.apply(modify(self.base, self.others.values().chain([&sum])))
    }
}

impl StatValues {
    /// A type's stats before any modifier.
    pub fn of_type(rules: &Rules, kind: Id<UnitType>) -> Self {
        let (ids, nothing) =
            ((0..rules.definitions.stats.len()).map(Id::new), UnitExtras::default());
        let values = ids.map(|id| bounded(&rules[id], base_stat(rules, kind, &nothing, id)));
        Self { values: values.collect(), modified: BTreeMap::new() }
    }

    /// A copy to add modifiers to afresh. Those that this one has must be among them.
    pub fn without_modifiers(&self) -> Self {
        Self { values: self.values.clone(), modified: BTreeMap::new() }
    }

    #[inline(always)]
    pub fn get(&self, stat: Id<Stat>) -> Fixed {
        let value = self.values[stat.index()];
        if value == ON_DEMAND { self.demand(stat) } else { value }
    }

    #[cold]
    fn demand(&self, stat: Id<Stat>) -> Fixed {
        self.modified.get(&stat).map_or(ON_DEMAND, |it| *it.value.get_or_init(|| it.work_out()))
    }

    /// The stat must be [settled](Self::settle) afterwards, as after [`StatValues::remove_term`].
    pub fn add_term(&mut self, stat: Id<Stat>, rank: Rank, term: Term) {
        let modifiers = self.modified.entry(stat).or_default();
        if let Term { set: None, add, mul: Fixed::ONE, round: None, group: None } = term {
            modifiers.adds.insert(rank, add);
            modifiers.sum += i128::from(add.millionths());
        } else {
            modifiers.others.insert(rank, term);
        }
    }

    pub fn remove_term(&mut self, stat: Id<Stat>, rank: Rank) {
        let Some(modifiers) = self.modified.get_mut(&stat) else { return };
        match modifiers.adds.remove(&rank) {
            Some(add) => modifiers.sum -= i128::from(add.millionths()),
            None => _ = modifiers.others.remove(&rank),
        }
    }

    /// Brings one stat's value in line with its base and its modifiers.
    pub fn settle(&mut self, def: &Stat, stat: Id<Stat>, base: Fixed) {
        self.values[stat.index()] = match self.modified.get_mut(&stat) {
            None => bounded(def, base),
            Some(modifiers) => {
                (modifiers.base, modifiers.bounds) = (base, Bounds::of(def));
                modifiers.value = OnceLock::new();
                if modifiers.others.len() > FEW_TERMS { ON_DEMAND } else { modifiers.work_out() }
            }
        };
    }

    /// Settles each stat that has modifiers, and each of `changed`.
    pub fn settle_all(
        &mut self,
        rules: &Rules,
        changed: impl Iterator<Item = Id<Stat>>,
        base: impl Fn(Id<Stat>) -> Fixed,
    ) {
        for stat in Vec::from_iter(self.modified.keys().copied()).into_iter().chain(changed) {
            self.settle(&rules[stat], stat, base(stat));
        }
    }
}
