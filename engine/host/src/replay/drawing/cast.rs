//! The units of a drawing.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{replace, take};

use quarrel_rules::{Fixed, Id, Name, UnitType};
use quarrel_sim::teams::NO_TEAM;
use quarrel_sim::units::pose::{self, Pose};
use quarrel_sim::world::RestoreError;
use quarrel_sim::{TeamId, UnitId, World};

/// A snapshot's world, and how each unit that has changed since then stands.
pub struct Cast {
    /// Only its rules, teams and units may be read. Its indexes are out of date.
    world: World,
    poses: BTreeMap<UnitId, Pose>,
    /// Those whose poses the world does not have yet.
    changed: BTreeSet<UnitId>,
    has_posed_charges: bool,
}

impl Cast {
    pub fn new(world: World) -> Self {
        Self { world, poses: BTreeMap::new(), changed: BTreeSet::new(), has_posed_charges: false }
    }

    /// Its units are as of the last [`refresh`](Self::refresh).
    pub fn world(&self) -> &World {
        &self.world
    }

    /// For all but its units.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Before a tick that lists its changes. Those take each wait to count down by one a tick. A charge
    /// in the world need not, so it cannot be left there until its unit first changes.
    pub fn pose_charges(&mut self) {
        if !replace(&mut self.has_posed_charges, true) {
            for id in pose::charging(&self.world) {
                self.poses.entry(id).or_insert_with(|| Pose::of(&self.world, id));
            }
        }
    }

    pub fn begin_tick(&mut self, tick: u32) {
        pose::set_tick(&mut self.world, tick);
    }

    /// It enters the match if it is new.
    pub fn team(&mut self, name: Option<&Name>) -> TeamId {
        name.map_or(NO_TEAM, |name| pose::team(&mut self.world, name))
    }

    /// Adds a unit, which has yet to be given its place. `None` if the name is taken, or there
    /// are too many.
    pub fn enter(&mut self, name: &Name, kind: Id<UnitType>) -> Option<UnitId> {
        // A match forgets its dead long before there are so many, and then takes a snapshot.
        const MOST_DEAD: usize = 1 << 20;
        let is_full = self.world.units.count() >= self.world.limits.units as usize + MOST_DEAD;
        if is_full || self.world.unit_named(name).is_some() {
            return None;
        }
        let (id, pose) = (pose::enter(&mut self.world, name, kind), Pose::blank(kind));
        pose::set(&mut self.world, id, &pose);
        self.poses.insert(id, pose);
        Some(id)
    }

    /// Gives a unit that has entered what its type starts with.
    pub fn outfit(&mut self, id: UnitId, heading: Fixed) {
        self.poses.insert(id, pose::as_spawned(&mut self.world, id, heading));
    }

    pub fn pose_mut(&mut self, id: UnitId) -> &mut Pose {
        self.pose_and_world(id).0
    }

    pub fn pose_and_world(&mut self, id: UnitId) -> (&mut Pose, &World) {
        self.changed.insert(id);
        (self.poses.entry(id).or_insert_with(|| Pose::of(&self.world, id)), &self.world)
    }

    /// Works out what the changed units add up to, and keeps their hp within that.
    pub fn refresh(&mut self) {
        for id in take(&mut self.changed) {
            let Some(pose) = self.poses.get_mut(&id) else { continue };
            pose::set(&mut self.world, id, pose);
            pose.hp = self.world[id].hp;
        }
    }

    /// A world that any question can be asked of.
    pub fn settled_world(&mut self) -> Result<World, RestoreError> {
        // Even an unchanged pose is set again, since a charge does not grow on every tick.
        self.changed.extend(self.poses.keys());
        self.refresh();
        let mut world = pose::settle(&self.world)?;
        pose::forget_orders(&mut world);
        Ok(world)
    }
}
