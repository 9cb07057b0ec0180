//! Writing down what each tick changes for a viewer. Only the units that it touched are looked at.

use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::{Definition, Id, Name};
use quarrel_sim::events::packing::{GlossaryWriter, Told};
use quarrel_sim::units::pose::{Pose, PosedStatus};
use quarrel_sim::{ScriptValue, TeamId, UnitId, World};

use super::bare::BareChanges;
use super::change::{Change, Implied, StoredStatus, UnitChange, implied};
use super::poses::{Poses, Tracked};
use super::scenery::{Area, Published, Scenery, Shot};
use crate::Event;
use crate::replay::stored::{Bytes, Frame};

/// The match as a reader of the file would have it, so far. It holds for as long as units keep their
/// ids, which is for as long as the world can tell which were touched.
pub struct Tracker {
    poses: Poses,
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
        let mut poses = Poses::default();
        for id in world.units.in_match() {
            track(&mut poses, world, id, Tracked::of(world, id));
        }
        Self {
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

    /// Notes the units that a tick has touched, and what its events say of them.
    pub fn take_in(
        &mut self,
        world: &World,
        touched: &[UnitId],
        announced: &[Event],
        told: &[(UnitId, Told)],
    ) {
        touched.iter().for_each(|&id| self.poses.mark(id));
        let own = told.iter().filter_map(|(id, told)| Some((*id, Implied::of(told)?)));
        for (id, change) in announced.iter().filter_map(|event| implied(world, event)).chain(own) {
            self.poses.apply(id, change);
        }
    }

    /// Gives a frame the changes of the tick that has led to `world`.
    pub fn write_changes(
        &mut self,
        world: &World,
        glossary: &mut GlossaryWriter,
        frame: &mut Frame,
    ) {
        let new_teams = world.teams.ids().skip(self.teams).filter_map(|id| team_name(world, id));
        let mut changes = Vec::from_iter(new_teams.map(Change::Team));
        self.teams = world.teams.ids().len();
        let mut bare = BareChanges::new(glossary);
        self.add_terrain(world, &mut changes);
        self.add_units(world, &mut changes, &mut bare);
        self.sides.add_changes(world, &mut changes);
        self.add_shots(world, &mut changes);
        self.add_areas(world, &mut changes);
        self.add_published(world, &mut changes);
        let changes = rmp_serde::to_vec(&changes).expect("plain data, written to memory");
        (frame.changes, frame.bare) = (Some(Bytes(changes)), bare.into_run().map(Bytes));
    }

    fn add_units(&mut self, world: &World, changes: &mut Vec<Change>, bare: &mut BareChanges<'_>) {
        let units = self.poses.take_marked();
        // All of them first, since one may be another's owner or giver.
        for &id in &units[units.partition_point(|id| id.index() < self.units)..] {
            changes.push(Change::Entered(world.name_of(id), name(world, world[id].kind)));
            self.poses.set(id, Some(Tracked::Full(Pose::blank(world[id].kind).into())));
        }
        self.units = world.units.count();
        for id in units {
            let Some(old) = self.poses.get_mut(id) else { continue };
            if let Tracked::Bare(old) = old
                && bare.add(world, id, old)
            {
                continue;
            }
            let new = Pose::of(world, id);
            let own = differences(world, &old.to_pose(), &new);
            if !own.is_empty() {
                changes.push(Change::Unit(world.name_of(id), own));
            }
            match new.is_in_match() {
                true => track(
                    &mut self.poses,
                    world,
                    id,
                    Tracked::bare(world, id).unwrap_or_else(|| Tracked::Full(new.into())),
                ),
                false => self.poses.set(id, None),
            }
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
        scenery.fly_shots_on();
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

/// A charge does not count down as a cooldown does, so its unit is looked at on the next tick too.
fn track(poses: &mut Poses, world: &World, id: UnitId, pose: Tracked) {
    let charges = |&(ability, _): &(Id<_>, _)| {
        let ability: &quarrel_rules::Ability = &world.rules[ability];
        ability.cadence.per_turn.is_some()
    };
    if matches!(&pose, Tracked::Full(pose) if pose.ready_at.iter().any(charges)) {
        poses.mark(id);
    }
    poses.set(id, Some(pose));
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
