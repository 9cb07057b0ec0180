//! The statuses on one unit.

use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::{Id, Status, Ticks};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Cause;
use crate::world::Survivors;

/// A status on a unit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ActiveStatus {
    pub serial: u64,
    pub status: Id<Status>,
    /// Who gave it.
    pub cause: Cause,
    /// False until its first tick.
    pub active: bool,
    /// The first and last ticks that it covers.
    pub from: Ticks,
    pub until: Option<Ticks>,
    /// The next tick of its interval.
    pub pulse: Option<Ticks>,
    /// The serial number of the area that it lasts inside, or the channel that it lasts along with.
    #[serde(rename = "area")]
    pub tied_to: Option<u64>,
}

/// A unit's statuses, oldest first. It is stored as a list.
#[derive(Clone, Debug, Default)]
pub struct Statuses {
    by_serial: BTreeMap<u64, ActiveStatus>,
    index: BTreeSet<(Lookup, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Lookup {
    Definition(Id<Status>),
    TiedTo(u64),
}

impl Statuses {
    pub fn is_empty(&self) -> bool {
        self.by_serial.is_empty()
    }

    pub fn len(&self) -> usize {
        self.by_serial.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &ActiveStatus> {
        self.by_serial.values()
    }

    pub(crate) fn get(&self, serial: u64) -> Option<&ActiveStatus> {
        self.by_serial.get(&serial)
    }

    /// Each copy of one status.
    pub(crate) fn copies(&self, status: Id<Status>) -> impl Iterator<Item = &ActiveStatus> {
        self.look_up(Lookup::Definition(status))
    }

    /// Those that last as long as an area or a channel does.
    pub(super) fn tied_to(&self, serial: u64) -> impl Iterator<Item = &ActiveStatus> {
        self.look_up(Lookup::TiedTo(serial))
    }

    fn look_up(&self, key: Lookup) -> impl Iterator<Item = &ActiveStatus> {
        self.index.range((key, 0)..=(key, u64::MAX)).filter_map(|(_, serial)| self.get(*serial))
    }

    /// Its `serial`, `status` and `tied_to` must stay as they are.
    pub(super) fn get_mut(&mut self, serial: u64) -> Option<&mut ActiveStatus> {
        self.by_serial.get_mut(&serial)
    }

    pub(super) fn insert(&mut self, status: ActiveStatus) {
        self.remove(status.serial);
        self.index.extend(lookups(&status));
        self.by_serial.insert(status.serial, status);
    }

    pub(super) fn remove(&mut self, serial: u64) -> Option<ActiveStatus> {
        let status = self.by_serial.remove(&serial)?;
        for entry in lookups(&status) {
            self.index.remove(&entry);
        }
        Some(status)
    }

    pub(in crate::units) fn prune(&mut self, survivors: &Survivors<'_>) {
        for status in self.by_serial.values_mut() {
            survivors.prune_cause(&mut status.cause);
        }
    }
}

fn lookups(status: &ActiveStatus) -> impl Iterator<Item = (Lookup, u64)> + use<> {
    let serial = status.serial;
    let keys = [Some(Lookup::Definition(status.status)), status.tied_to.map(Lookup::TiedTo)];
    keys.into_iter().flatten().map(move |key| (key, serial))
}

impl FromIterator<ActiveStatus> for Statuses {
    fn from_iter<I: IntoIterator<Item = ActiveStatus>>(all: I) -> Self {
        let mut statuses = Self::default();
        all.into_iter().for_each(|status| statuses.insert(status));
        statuses
    }
}

impl Serialize for Statuses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.by_serial.values())
    }
}

impl<'de> Deserialize<'de> for Statuses {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}
