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
use super::state::State;
use super::{Renames, World};
use crate::Unit;
use crate::teams::Team;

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
    /// A snapshot of the world before its `result` hooks follows the state.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    has_earlier: bool,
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

pub(super) fn write(out: &mut impl std::io::Write, value: &impl Serialize) {
    rmp_serde::encode::write_named(out, value).expect("the world is plain data, written to memory");
}

impl World {
    /// The whole match between two ticks, script state included.
    pub fn snapshot(&self) -> Vec<u8> {
        let names = names(&self.rules).into_iter().map(|(marker, ids)| (marker[1..].into(), ids));
        let (units, teams) = (self.units.count(), self.teams.slots());
        let mut bytes = Vec::new();
        write(&mut bytes, &SNAPSHOT_VERSION);
        let has_earlier = self.before_result.is_some();
        write(&mut bytes, &Header { names: names.collect(), units, teams, has_earlier });
        write(&mut bytes, &State::of(self));
        bytes.extend(self.before_result.iter().flat_map(|before| before.snapshot()));
        bytes
    }

    /// A hash of every byte of the state that a snapshot holds.
    pub fn hash(&self) -> String {
        let mut hasher = std::io::BufWriter::new(blake3::Hasher::new());
        write(&mut hasher, &State::of(self));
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
        restore(bytes, rules, scenario, limits, &Renames::new())
    }
}

/// Like [`World::restore`], where some definitions have new names.
pub(super) fn restore(
    bytes: &[u8],
    rules: Arc<Rules>,
    scenario: Arc<Scenario>,
    limits: Limits,
    renames: &Renames,
) -> Result<World, RestoreError> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(deepest(&limits));
    let mut next = || {
        let mut world = World::empty(rules.clone(), scenario.clone(), limits.clone());
        let (header, state) = read(&mut reader, &rules, renames)?;
        state.fill(&mut world).map(|()| (header, world))
    };
    let (header, mut world) = next()?;
    if header.has_earlier {
        world.before_result = Some(next()?.1.into());
    }
    Ok(world)
}

fn read(
    reader: &mut rmp_serde::Deserializer<rmp_serde::decode::ReadRefReader<'_, [u8]>>,
    rules: &Rules,
    renames: &Renames,
) -> Result<(Header, State<'static>), RestoreError> {
    let failed = |error| match error {
        rmp_serde::decode::Error::Syntax(message) => RestoreError(message),
        other => RestoreError(format!("the snapshot cannot be read: {other}")),
    };
    let version = u32::deserialize(&mut *reader).map_err(failed)?;
    if version != SNAPSHOT_VERSION {
        let message = format!(
            "the snapshot has version {version}, and this Quarrel reads {SNAPSHOT_VERSION}"
        );
        return Err(RestoreError(message));
    }
    let header = Header::deserialize(&mut *reader).map_err(failed)?;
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
    let state = translation.apply(|| State::deserialize(reader)).map_err(failed)?;
    if (state.units.len(), state.teams.len()) != (header.units, header.teams) || header.teams == 0 {
        return Err(RestoreError("the snapshot's counts of units and teams are wrong".into()));
    }
    Ok((header, state))
}

/// A world like `old` that holds `state`, whose units have the ids that `units` gives them.
pub(super) fn renumbered(
    old: &World,
    state: &State<'_>,
    units: Vec<Result<usize, String>>,
) -> Result<World, RestoreError> {
    let (mut bytes, mut translation) = (Vec::new(), Translation::default());
    write(&mut bytes, state);
    translation.keep::<Team>(old.teams.slots());
    translation.renumber(Unit::MARKER, units);
    for (marker, ids) in names(&old.rules) {
        translation.renumber(marker, (0..ids.len()).map(Ok).collect());
    }
    let mut reader = rmp_serde::Deserializer::from_read_ref(&bytes);
    reader.set_max_depth(deepest(&old.limits));
    let state = translation.apply(|| State::deserialize(&mut reader));
    let mut world = World::empty(old.rules.clone(), old.scenario.clone(), old.limits.clone());
    state.map_err(|error| RestoreError(error.to_string()))?.fill(&mut world)?;
    (world.provenance, world.takes_shortcuts) = (old.provenance.clone(), old.takes_shortcuts);
    Ok(world)
}

/// Each level of a script's table takes four of MessagePack's.
fn deepest(limits: &Limits) -> usize {
    4 * limits.nesting as usize + 32
}
