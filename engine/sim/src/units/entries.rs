//! Each unit's place in the order of entry, which stays the same when the dead are forgotten.

use serde::{Deserialize, Serialize};

use super::{UnitId, Units};

/// Turns ids into entry numbers. The two are the same until a unit is forgotten.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Entries {
    /// How many units have been forgotten.
    forgotten: u32,
    /// The ids below this are entry numbers.
    unmoved: u32,
    /// The entry numbers of the ids from there on, for the units that the last sweep kept.
    moved: Vec<u32>,
    /// How many of those were dead.
    pub remembered: u32,
    /// The size of the store at which the next sweep is due, or 0 before the first.
    pub sweep_at: u32,
}

impl Units {
    /// How many units entered the match before this one.
    #[inline]
    pub fn entry(&self, id: UnitId) -> u32 {
        let (Entries { forgotten, unmoved, moved, .. }, index) = (&self.entries, id.index() as u32);
        match index.checked_sub(*unmoved) {
            Some(place) if *forgotten > 0 => {
                moved.get(place as usize).copied().unwrap_or(index.saturating_add(*forgotten))
            }
            _ => index,
        }
    }

    /// The unit that has an entry number, unless it has been forgotten.
    pub fn of_entry(&self, entry: u32) -> Option<UnitId> {
        let Entries { forgotten, unmoved, moved, .. } = &self.entries;
        let swept = *unmoved as usize + moved.len();
        let index = match entry.checked_sub(*forgotten) {
            _ if entry < *unmoved => entry as usize,
            Some(index) if index as usize >= swept => index as usize,
            _ => *unmoved as usize + moved.binary_search(&entry).ok()?,
        };
        (index < self.list.len()).then(|| UnitId::new(index))
    }

    /// How many units have been forgotten. When it changes, so do the ids of spawned units.
    #[inline]
    pub fn forgotten(&self) -> u32 {
        self.entries.forgotten
    }

    /// How many units have ever entered.
    #[inline]
    pub fn entered(&self) -> u64 {
        self.list.len() as u64 + u64::from(self.entries.forgotten)
    }

    #[inline]
    pub(crate) fn entries(&self) -> &Entries {
        &self.entries
    }

    /// The entries of a store that holds only some of these units, by id.
    pub(crate) fn entries_keeping(&self, kept: &[bool]) -> Entries {
        let numbers = self.everyone().filter(|id| kept[id.index()]).map(|id| self.entry(id));
        let numbers = Vec::from_iter(numbers);
        let unmoved = numbers.iter().zip(0..).take_while(|(entry, index)| *entry == index).count();
        Entries {
            forgotten: self.forgotten().saturating_add((kept.len() - numbers.len()) as u32),
            unmoved: unmoved as u32,
            moved: numbers[unmoved..].to_vec(),
            ..Entries::default()
        }
    }

    pub(crate) fn put_off_sweep(&mut self, until: u32) {
        self.entries.sweep_at = until;
    }
}
