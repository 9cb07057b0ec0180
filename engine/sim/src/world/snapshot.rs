//! Snapshots and hashes.
//!
//! An index means something only beside its rules, so a snapshot lists the names that its indices
//! stand for, and restoring looks each one up again.

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_rules::{
    Effect, EffectEntry, Kind, Limits, Name, Named, Pack, Rules, Scenario, Translation,
};
use serde::{Deserialize, Serialize};

use super::migrate::successor;
use super::{Renames, State, Team, Unit, Wake, World};

/// The version of the snapshot format.
pub const SNAPSHOT_VERSION: u32 = 1;

/// Why a snapshot cannot be restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RestoreError(pub String);

/// Comes after the version and before the [`State`]. All three are MessagePack, with named fields.
#[derive(Serialize, Deserialize)]
struct Header {
    /// For each sort of index, the full ids in order.
    names: BTreeMap<String, Vec<Name>>,
    units: usize,
    teams: usize,
}

/// The full ids behind each sort of index.
fn names(rules: &Rules) -> Vec<(&'static str, Vec<Name>)> {
    let full = |kind| rules.names.labels(kind).iter().map(|label| label.full.clone()).collect();
    let mut all: Vec<_> = Kind::ALL.iter().map(|&kind| (kind.marker(), full(kind))).collect();
    all.push((Pack::MARKER, rules.names.packs.iter().map(|pack| pack.name.clone()).collect()));
    all.push((Effect::MARKER, effect_names(rules)));
    all
}

/// Such as `ability.pack:shove.effects.push`.
pub(super) fn effect_names(rules: &Rules) -> Vec<Name> {
    let name = |entry: &EffectEntry| {
        let (kind, index) = entry.holder;
        format!("{}.{}.{}", kind.key(), rules.names.labels(kind)[index].full, entry.path).into()
    };
    rules.effects.iter().map(name).collect()
}

/// An effect's name, once the definition that holds it has been renamed.
pub(super) fn renamed_effect(rules: &Rules, renames: &Renames, name: &Name) -> Name {
    let renamed = || {
        let (kind, rest) = name.split_once('.')?;
        let (holder, path) = rest.split_once(".effects.")?;
        let holder = successor(rules, renames, Kind::from_key(kind)?, &holder.into())?;
        Some(format!("{kind}.{holder}.effects.{path}").into())
    };
    if renames.is_empty() { name.clone() } else { renamed().unwrap_or_else(|| name.clone()) }
}

fn write(out: &mut impl std::io::Write, value: &impl Serialize) {
    rmp_serde::encode::write_named(out, value).expect("the world is plain data, written to memory");
}

impl World {
    /// The whole match between two ticks, script state included.
    pub fn snapshot(&self) -> Vec<u8> {
        let names = names(&self.rules).into_iter().map(|(marker, ids)| (marker[1..].into(), ids));
        let (units, teams) = (self.state.units.len(), self.state.teams.len());
        let mut bytes = Vec::new();
        write(&mut bytes, &SNAPSHOT_VERSION);
        write(&mut bytes, &Header { names: names.collect(), units, teams });
        write(&mut bytes, &self.state);
        bytes
    }

    /// A hash of every byte of the state that a snapshot holds.
    pub fn hash(&self) -> String {
        let mut hasher = std::io::BufWriter::new(blake3::Hasher::new());
        write(&mut hasher, &self.state);
        let (mut hasher, buffered) = hasher.into_parts();
        hasher.update(&buffered.unwrap_or_default()).finalize().to_hex()[..32].into()
    }

    /// The match that a snapshot holds, under the rules and scenario that it was taken with.
    pub fn restore(
        bytes: &[u8],
        rules: Arc<Rules>,
        scenario: Arc<Scenario>,
        limits: Limits,
    ) -> Result<Self, RestoreError> {
        Self::restore_renamed(bytes, rules, scenario, limits, &Renames::new())
    }

    pub(super) fn restore_renamed(
        bytes: &[u8],
        rules: Arc<Rules>,
        scenario: Arc<Scenario>,
        limits: Limits,
        renames: &Renames,
    ) -> Result<Self, RestoreError> {
        let state = read(bytes, &rules, &limits, renames)?;
        let mut world = Self::around(state, rules, scenario, limits);
        for id in world.everyone() {
            world.rebuild_profile(id);
            let unit = &world[id];
            if unit.alive && !world.has_room(id, unit.at) {
                let (name, [x, y]) = (world.name_of(id), world.coordinates(unit.at));
                return Err(RestoreError(format!("{name} would have no room at [{x}, {y}]")));
            }
            world.enrol(id);
        }
        world.rebuild_wakes();
        Ok(world)
    }

    pub(super) fn rebuild_wakes(&mut self) {
        self.wakes.clear();
        for &id in &self.living {
            for borne in &self.state.units[id.index()].detail().statuses {
                let start = (!borne.active).then_some(borne.from);
                let wakes =
                    [(Wake::Start, start), (Wake::Interval, borne.pulse), (Wake::End, borne.until)];
                self.wakes
                    .extend(wakes.into_iter().filter_map(|(why, tick)| Some((why, tick?, id))));
            }
        }
    }
}

fn read(
    bytes: &[u8],
    rules: &Rules,
    limits: &Limits,
    renames: &Renames,
) -> Result<State, RestoreError> {
    let failed = |error| match error {
        rmp_serde::decode::Error::Syntax(message) => RestoreError(message),
        other => RestoreError(format!("the snapshot cannot be read: {other}")),
    };
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    // Each level of a script's table takes four of MessagePack's.
    reader.set_max_depth(4 * limits.nesting as usize + 32);
    let version = u32::deserialize(&mut reader).map_err(failed)?;
    if version != SNAPSHOT_VERSION {
        let message = format!(
            "the snapshot has version {version}, and this Quarrel reads {SNAPSHOT_VERSION}"
        );
        return Err(RestoreError(message));
    }
    let header = Header::deserialize(&mut reader).map_err(failed)?;
    let mut translation = Translation::default();
    translation.keep::<Unit>(header.units);
    translation.keep::<Team>(header.teams);
    for (marker, now) in names(rules) {
        let (sort, now): (_, BTreeMap<_, _>) = (&marker[1..], now.into_iter().zip(0..).collect());
        let find = |id: &Name| {
            let renamed = || match Kind::from_key(sort) {
                Some(kind) => now.get(&successor(rules, renames, kind, id)?),
                None => now.get(&renamed_effect(rules, renames, id)),
            };
            now.get(id).or_else(renamed).copied().ok_or_else(|| {
                format!("the {sort} `{id}` is in use, but no pack defines it; keep it with `disabled = true`, or list its new name under [renamed]")
            })
        };
        translation
            .renumber(marker, header.names.get(sort).into_iter().flatten().map(find).collect());
    }
    let state = translation.apply(|| State::deserialize(&mut reader)).map_err(failed)?;
    if (state.units.len(), state.teams.len()) != (header.units, header.teams) || header.teams == 0 {
        return Err(RestoreError("the snapshot's counts of units and teams are wrong".into()));
    }
    Ok(state)
}
