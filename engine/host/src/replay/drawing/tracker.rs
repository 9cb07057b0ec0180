//! Writing down what each tick changes for a viewer. Only the units that it touched are looked at.

use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::{Definition, Id, Name};
use quarrel_sim::units::pose::{Pose, PosedStatus};
use quarrel_sim::{ScriptValue, TeamId, UnitId, World};
use rustc_hash::FxHashMap;

use super::change::{Change, StoredStatus, UnitChange, implied};
use super::scenery::{Area, Published, Scenery, Shot};
use crate::Event;

/// The match as a reader of the file would have it, so far. It holds for as long as units keep their
/// ids, which is for as long as the world can tell which were touched.
pub struct Tracker {
    /// Of the living.
    poses: FxHashMap<UnitId, Pose>,
    /// Those with a charge that is growing. It does not count down as a cooldown does.
    charging: Vec<UnitId>,
    /// How many there have been.
    units: usize,
    teams: usize,
    sides: super::sides::Sides,
    /// With the revision that it was at.
    terrain: (u64, quarrel_sim::terrain::Ledger),
    scenery: Scenery,
    /// As the world holds them, which is quick to compare.
    published: BTreeMap<Name, quarrel_sim::scripts::Published>,
}

impl Tracker {
    pub fn new(world: &World) -> Self {
        let poses =
            FxHashMap::from_iter(world.units.in_match().map(|id| (id, Pose::of(world, id))));
        let charging = world.units.in_match().filter(|id| is_charging(world, *id, &poses[id]));
        Self {
            charging: charging.collect(),
            poses,
            units: world.units.count(),
            teams: world.teams.ids().len(),
            sides: super::sides::Sides::of(world),
            terrain: (world.terrain.revision(), world.terrain.ledger().clone()),
            scenery: Scenery::of(world),
            published: world.memory.published().clone(),
        }
    }

    /// Notes that a reader may start from here, and know only what a snapshot holds.
    pub fn note_snapshot(&mut self) {
        self.scenery.halt();
    }

    /// The changes of the tick that has led to `world`, as they are stored.
    pub fn changes(&mut self, world: &World, touched: &[UnitId], events: &[Event]) -> Vec<u8> {
        let new_teams = world.teams.ids().skip(self.teams).filter_map(|id| team_name(world, id));
        let mut changes = Vec::from_iter(new_teams.map(Change::Team));
        self.teams = world.teams.ids().len();
        let mut units = [touched, &self.charging].concat();
        for (id, change) in events.iter().filter_map(|event| implied(world, event)) {
            if let Some(pose) = self.poses.get_mut(&id) {
                change.apply(pose);
                units.push(id);
            }
        }
        units.sort_unstable();
        units.dedup();
        self.add_terrain(world, &mut changes);
        self.add_units(world, &units, &mut changes);
        self.sides.add_changes(world, &mut changes);
        self.add_shots(world, &mut changes);
        self.add_areas(world, &mut changes);
        self.add_published(world, &mut changes);
        rmp_serde::to_vec(&changes).expect("plain data, written to memory")
    }

    fn add_units(&mut self, world: &World, units: &[UnitId], changes: &mut Vec<Change>) {
        // All of them first, since one may be another's owner or giver.
        for &id in units.iter().filter(|id| id.index() >= self.units) {
            changes.push(Change::Entered(world.name_of(id), name(world, world[id].kind)));
            self.poses.insert(id, Pose::blank(world[id].kind));
        }
        self.units = world.units.count();
        self.charging.clear();
        for &id in units {
            let Some(old) = self.poses.get_mut(&id) else { continue };
            let new = Pose::of(world, id);
            let own = differences(world, old, &new);
            if !own.is_empty() {
                changes.push(Change::Unit(world.name_of(id), own));
            }
            if !new.is_in_match() {
                self.poses.remove(&id);
                continue;
            }
            self.charging.extend(is_charging(world, id, &new).then_some(id));
            *old = new;
        }
    }

    fn add_terrain(&mut self, world: &World, changes: &mut Vec<Change>) {
        let (revision, old) = &mut self.terrain;
        if std::mem::replace(revision, world.terrain.revision()) == world.terrain.revision() {
            return;
        }
        let (new, none) = (world.terrain.ledger(), BTreeMap::new());
        for &team in BTreeSet::from_iter(old.keys().chain(new.keys())) {
            let [old, new] = [&*old, new].map(|ledger| ledger.get(&team).unwrap_or(&none));
            changes.extend(map_differences(old, new, PartialEq::eq).map(|(&at, terrain)| {
                Change::Terrain(team_name(world, team), at, terrain.map(|&id| name(world, id)))
            }));
        }
        old.clone_from(new);
    }

    fn add_shots(&mut self, world: &World, changes: &mut Vec<Change>) {
        let scenery = &mut self.scenery;
        scenery.coast();
        let mut flying = Vec::new();
        for (id, shot) in Shot::all_of(world) {
            flying.push(id);
            match scenery.shot(id) {
                Some(old) if *old == shot => {}
                Some(old) if *old == Shot { at: old.at, ..shot.clone() } => {
                    scenery.correct_shot(id, shot.at);
                    changes.push(Change::Flew(id, shot.at[0], shot.at[1]));
                }
                _ => {
                    scenery.set_shot(id, Some(shot.clone()));
                    changes.push(Change::Shot(id, Some(shot)));
                }
            }
        }
        flying.sort_unstable();
        let ended = scenery.shot_ids().filter(|id| flying.binary_search(id).is_err());
        for id in Vec::from_iter(ended) {
            scenery.set_shot(id, None);
            changes.push(Change::Shot(id, None));
        }
    }

    fn add_areas(&mut self, world: &World, changes: &mut Vec<Change>) {
        let areas = BTreeMap::from_iter(Area::all_of(world));
        let changed = map_differences(&self.scenery.areas, &areas, PartialEq::eq);
        changes.extend(changed.map(|(&id, area)| Change::Area(id, area.cloned())));
        self.scenery.areas = areas;
    }

    fn add_published(&mut self, world: &World, changes: &mut Vec<Change>) {
        let (now, before) = (world.memory.published(), changes.len());
        let changed = map_differences(&self.published, now, |old, new| {
            (old.audience, old.about) == (new.audience, new.about)
                && is_same(&old.value, &new.value)
        });
        changes.extend(changed.map(|(name, entry)| {
            Change::Published(name.clone(), entry.map(|entry| Published::of(world, entry)))
        }));
        if changes.len() > before {
            self.published.clone_from(now);
        }
    }
}

/// A table that has not been published again is not gone through.
fn is_same(old: &ScriptValue, new: &ScriptValue) -> bool {
    match (old, new) {
        (ScriptValue::Table(old), ScriptValue::Table(new)) if std::sync::Arc::ptr_eq(old, new) => {
            true
        }
        _ => old == new,
    }
}

fn is_charging(world: &World, id: UnitId, pose: &Pose) -> bool {
    let charges = |&(ability, _): &(Id<_>, _)| {
        let ability: &quarrel_rules::Ability = &world.rules[ability];
        ability.cadence.per_turn.is_some()
    };
    world[id].is_in_match() && pose.ready_at.iter().any(charges)
}

fn differences(world: &World, old: &Pose, new: &Pose) -> Vec<UnitChange> {
    let mut changes = Vec::new();
    let mut note = |differs: bool, change: &dyn Fn() -> UnitChange| {
        changes.extend(differs.then(change));
    };
    note(old.team != new.team, &|| UnitChange::Team(team_name(world, new.team)));
    note(old.owner != new.owner, &|| UnitChange::Owner(new.owner.map(|id| world.name_of(id))));
    note(old.kind != new.kind, &|| UnitChange::Type(name(world, new.kind)));
    note(old.carrier != new.carrier, &|| {
        UnitChange::Carrier(new.carrier.map(|id| world.name_of(id)))
    });
    note(old.at != new.at, &|| match old.at == Default::default() {
        true => UnitChange::At(new.at),
        false => UnitChange::By(new.at.x - old.at.x, new.at.y - old.at.y),
    });
    note(old.hp != new.hp, &|| UnitChange::Hp(new.hp));
    note(old.style != new.style, &|| UnitChange::Style(new.style.clone()));
    let selected = || UnitChange::Selected(new.selected.map(|ability| name(world, ability)));
    note(old.selected != new.selected, &selected);
    note(old.heading != new.heading, &|| UnitChange::Heading(new.heading));
    for (&stat, value) in map_differences(&old.pools, &new.pools, PartialEq::eq) {
        changes.push(UnitChange::Pool(name(world, stat), value.copied()));
    }
    for (&stat, value) in map_differences(&old.bases, &new.bases, PartialEq::eq) {
        changes.push(UnitChange::Base(name(world, stat), value.copied()));
    }
    for (&item, count) in map_differences(&old.items, &new.items, PartialEq::eq) {
        changes.push(UnitChange::Item(name(world, item), count.copied()));
    }
    for (slot, item) in map_differences(&old.equipped, &new.equipped, PartialEq::eq) {
        changes.push(UnitChange::Slot(slot.clone(), item.map(|&item| name(world, item))));
    }
    for (mount, bearing) in map_differences(&old.mounts, &new.mounts, PartialEq::eq) {
        changes.push(UnitChange::Mount(mount.clone(), bearing.copied()));
    }
    if !new.is_in_match() {
        changes.push(UnitChange::Gone);
        return changes;
    }
    for (&serial, status) in map_differences(&old.statuses, &new.statuses, PartialEq::eq) {
        changes.push(UnitChange::Status(serial, status.map(|it| stored_status(world, it))));
    }
    changes.extend((old.rally != new.rally).then_some(UnitChange::Rally(new.rally)));
    changes.extend(super::orders::difference(world, &old.orders, &new.orders));
    let now = world.tick();
    let abilities = old.ready_at.iter().chain(&new.ready_at).map(|&(ability, _)| ability);
    let changed = abilities.filter(|&ability| old.wait(ability, now) != new.wait(ability, now));
    for ability in BTreeSet::from_iter(changed) {
        changes.push(UnitChange::Wait(name(world, ability), new.wait(ability, now)));
    }
    changes
}

/// The keys whose values are new, changed or gone, each with the value that it has now.
fn map_differences<'a, K: Ord, V>(
    old: &'a BTreeMap<K, V>,
    new: &'a BTreeMap<K, V>,
    is_same: impl Fn(&V, &V) -> bool,
) -> impl Iterator<Item = (&'a K, Option<&'a V>)> {
    let gone = old.keys().filter(|key| !new.contains_key(key)).map(|key| (key, None));
    let set =
        new.iter().filter(move |(key, now)| !old.get(key).is_some_and(|was| is_same(was, now)));
    gone.chain(set.map(|(key, value)| (key, Some(value))))
}

fn stored_status(world: &World, posed: &PosedStatus) -> StoredStatus {
    let &PosedStatus { status, active, until, giver, team } = posed;
    let (status, team) = (name(world, status), team_name(world, team));
    let giver = giver.map(|id| world.name_of(id));
    StoredStatus { status, active, until, giver, team }
}

fn name<T: Definition>(world: &World, id: Id<T>) -> Name {
    world.rules.name(id).clone()
}

fn team_name(world: &World, team: TeamId) -> Option<Name> {
    world.teams.name(team).cloned()
}
