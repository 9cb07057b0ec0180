//! How a unit stands for a viewer. Recordings keep this, so that they can be shown without being
//! played. Nothing here follows a rule of play or calls a script.

use crate::teams::{Pact, shared::SharedStats};
use std::collections::BTreeMap;

use quarrel_rules::{Ability, Fixed, HP, Id, Item, Name, Stage, Stat, Status, Ticks, UnitType};
use quarrel_space::Point;
use smallvec::SmallVec;

use super::touched::regains_hp;
use super::{
    ActiveStatus, Motion, Selection, StatChange, Unit, UnitId, life, motion, pools, refresh,
};
use crate::ability::{self, cadence, numbers, whole_ticks};
use crate::orders::listing::{self, ListedOrder};
use crate::orders::ongoing::agenda;
use crate::teams::NO_TEAM;
use crate::tick::{self, Progress};
use crate::world::RestoreError;
use crate::{Cause, TeamId, UseContext, World};

/// All of a unit that a viewer is shown, less what the rules work out from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    pub kind: Id<UnitType>,
    /// Its own, whoever has converted it.
    pub team: TeamId,
    pub owner: Option<UnitId>,
    /// It is on the map.
    pub alive: bool,
    pub carrier: Option<UnitId>,
    pub at: Point,
    pub hp: Fixed,
    pub pools: BTreeMap<Id<Stat>, Fixed>,
    /// The base stats that are not its type's.
    pub bases: BTreeMap<Id<Stat>, Fixed>,
    pub items: BTreeMap<Id<Item>, u32>,
    pub equipped: BTreeMap<Name, Id<Item>>,
    pub style: Option<Name>,
    pub selected: Option<Id<Ability>>,
    /// Oldest first.
    pub statuses: BTreeMap<u64, PosedStatus>,
    pub heading: Option<Fixed>,
    pub mounts: BTreeMap<Name, Fixed>,
    /// The tick after which each ability is ready, for those that are not.
    pub ready_at: SmallVec<[(Id<Ability>, u64); 2]>,
    pub orders: Vec<ListedOrder>,
    pub rally: Option<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PosedStatus {
    pub status: Id<Status>,
    pub active: bool,
    pub until: Option<Ticks>,
    pub giver: Option<UnitId>,
    /// The giver's, when it was given.
    pub team: TeamId,
}

impl Pose {
    pub fn of(world: &World, id: UnitId) -> Self {
        let (unit, extras) = (&world[id], world[id].extras());
        let status = |it: &ActiveStatus| {
            let &ActiveStatus { serial, status, active, until, cause, .. } = it;
            (serial, PosedStatus { status, active, until, giver: cause.source, team: cause.team })
        };
        let waits = abilities(world, id).filter_map(|ability| {
            let wait = ability::ready_in(world, id, ability).filter(|&wait| wait > 0)?;
            Some((ability, end_of_wait(world.tick(), wait)))
        });
        Self {
            kind: unit.kind,
            team: unit.home_team(),
            owner: extras.owner,
            alive: unit.alive,
            carrier: extras.carrier,
            at: unit.at,
            hp: unit.hp,
            pools: extras.pools.clone(),
            bases: extras.changes.keys().map(|&it| (it, unit.base(&world.rules, it))).collect(),
            items: extras.items.clone(),
            equipped: extras.equipped.clone(),
            style: extras.style.clone(),
            selected: extras.selection.as_ref().map(|selection| selection.ability),
            statuses: extras.statuses.iter().map(status).collect(),
            heading: motion::heading(unit),
            mounts: extras.motion.as_ref().map(|it| it.mounts.clone()).unwrap_or_default(),
            ready_at: waits.collect(),
            orders: listing::of(world, id),
            rally: agenda::rally_point(unit),
        }
    }

    /// A living unit that has nothing. Recordings store a new unit as it differs from this.
    pub fn blank(kind: Id<UnitType>) -> Self {
        Self {
            kind,
            team: NO_TEAM,
            owner: None,
            alive: true,
            carrier: None,
            at: Point::default(),
            hp: Fixed::ZERO,
            pools: BTreeMap::new(),
            bases: BTreeMap::new(),
            items: BTreeMap::new(),
            equipped: BTreeMap::new(),
            style: None,
            selected: None,
            statuses: BTreeMap::new(),
            heading: None,
            mounts: BTreeMap::new(),
            ready_at: SmallVec::new(),
            orders: Vec::new(),
            rally: None,
        }
    }

    /// The same pose in a world whose units have other ids.
    pub fn with_ids(mut self, translate: impl Fn(UnitId) -> UnitId) -> Self {
        self.owner = self.owner.map(&translate);
        self.carrier = self.carrier.map(&translate);
        self.statuses.values_mut().for_each(|it| it.giver = it.giver.map(&translate));
        for order in &mut self.orders {
            if let crate::Target::Unit(id) = &mut order.target {
                *id = translate(*id);
            }
        }
        self
    }

    /// Adds to a pool, within the bounds that `unit` has for it.
    pub fn add_to_pool(&mut self, unit: &Unit, pool: Id<Stat>, change: Fixed) {
        let most = unit.max(pool);
        let own = if pool == HP { &mut self.hp } else { self.pools.entry(pool).or_insert(most) };
        *own = (*own + change).min(most).max(Fixed::ZERO);
    }

    pub fn is_in_match(&self) -> bool {
        self.alive || self.carrier.is_some()
    }

    pub fn leave(&mut self) {
        (self.alive, self.carrier) = (false, None);
        self.statuses.clear();
        self.ready_at.clear();
        (self.orders, self.rally) = Default::default();
    }

    /// The ticks after `now` until an ability is ready.
    pub fn wait(&self, ability: Id<Ability>, now: Ticks) -> Ticks {
        let found = self.ready_at.iter().find(|(own, _)| *own == ability);
        found
            .map_or(0, |(_, tick)| tick.saturating_sub(now.into()).try_into().unwrap_or(Ticks::MAX))
    }

    pub fn set_wait(&mut self, ability: Id<Ability>, now: Ticks, wait: Ticks) {
        self.ready_at.retain(|(own, _)| *own != ability);
        self.ready_at.push((ability, end_of_wait(now, wait)));
    }
}

/// The pose of a living unit that has nothing of its own but these.
#[derive(Clone, Copy, PartialEq)]
pub struct BarePose {
    pub kind: Id<UnitType>,
    pub team: TeamId,
    pub at: Point,
    pub hp: Fixed,
}

impl BarePose {
    /// With the ability that the unit has used on this tick, which is ready again on the next.
    #[inline]
    pub fn of(world: &World, id: UnitId) -> Option<(Self, Option<Id<Ability>>)> {
        let unit @ &Unit { kind, team, at, hp, .. } = &world[id];
        let (used_on, ability): (Ticks, _) = unit.last_use.into();
        let used = (used_on == world.tick() && used_on != 0).then_some(ability);
        (unit.alive && unit.own_extras().is_none()).then_some((Self { kind, team, at, hp }, used))
    }

    pub fn to_pose(self) -> Pose {
        Pose { team: self.team, at: self.at, hp: self.hp, ..Pose::blank(self.kind) }
    }
}

/// The longest wait stands for any that is longer, so it does not count down.
fn end_of_wait(now: Ticks, wait: Ticks) -> u64 {
    if wait == Ticks::MAX { u64::MAX } else { u64::from(now) + u64::from(wait) }
}

/// Those whose clocks a viewer is shown.
fn abilities(world: &World, id: UnitId) -> impl Iterator<Item = Id<Ability>> {
    let offered = world[id].derived.abilities().iter().chain(&world.rules.innate);
    offered.map(move |&ability| ability::route(world, id, ability))
}

/// Moves a world's clock to just after a tick, with the match still going on.
pub fn set_tick(world: &mut World, tick: Ticks) {
    world.progress = Progress::restore(tick, world.progress.length(), tick, None);
}

/// The team of this name, which enters the match if it is new.
pub fn team(world: &mut World, name: &Name) -> TeamId {
    world.teams.join(name)
}

/// Puts a team as a recording has it.
pub fn set_team(world: &mut World, team: TeamId, pact: Pact, stats: SharedStats) {
    *world.teams.stats_mut(team) = stats;
    if *world.teams.pact(team) != pact {
        world.set_pact(team, pact);
    }
}

/// Adds a unit by a name that none has. It is dead and has nothing until it is [set].
pub fn enter(world: &mut World, name: &Name, kind: Id<UnitType>) -> UnitId {
    let id = UnitId::new(world.units.count());
    life::add_placeholder(world, kind);
    if world.name_of(id) != *name {
        super::names::rename(world, id, name);
    }
    id
}

/// Puts a unit as a pose has it. The world's indexes are left as they were, so it must be
/// [settled](settle) before anything but its units is read.
pub fn set(world: &mut World, id: UnitId, pose: &Pose) {
    if pose.alive
        && let Err(place) = world.units.living.binary_search(&id)
    {
        world.units.living.insert(place, id);
    }
    let (rules, statuses) = (world.rules.clone(), statuses(world, id, pose));
    let unit = world.units.get_mut(id);
    unit.set_kind(&rules, pose.kind);
    (unit.team, unit.alive) = (pose.team, pose.alive);
    (unit.at, unit.hp) = (pose.at, pose.hp);
    let is_changed = |&(&stat, &base): &(&Id<Stat>, &Fixed)| unit.base(&rules, stat) != base;
    let changes = Vec::from_iter(pose.bases.iter().filter(is_changed));
    let extras = unit.extras_mut();
    extras.changes.retain(|stat, _| pose.bases.contains_key(stat));
    extras.changes.extend(changes.into_iter().map(|(&stat, &base)| (stat, StatChange::to(base))));
    (extras.owner, extras.home_team, extras.carrier) = (pose.owner, None, pose.carrier);
    extras.statuses = statuses.into_iter().collect();
    extras.pools.clone_from(&pose.pools);
    extras.items.clone_from(&pose.items);
    extras.equipped.clone_from(&pose.equipped);
    extras.style.clone_from(&pose.style);
    if extras.selection.as_ref().map(|selection| selection.ability) != pose.selected {
        extras.selection =
            pose.selected.map(|ability| Selection { ability, needs_slots: Vec::new() });
    }
    if let Some(heading) = pose.heading {
        let motion = extras.motion.get_or_insert_default();
        (motion.heading, motion.mounts) = (heading, pose.mounts.clone());
    }
    if !pose.is_in_match() {
        (extras.standing, extras.clocks, extras.windup, extras.channel) = Default::default();
    }
    refresh::off_the_map(world, id);
    listing::draw(world, id, &pose.orders, pose.rally);
    if pose.is_in_match() {
        set_waits(world, id, pose);
    }
}

/// A copy that the unit has already keeps what a pose does not say, such as when it next pulses.
fn statuses(world: &mut World, id: UnitId, pose: &Pose) -> Vec<ActiveStatus> {
    let mut held: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for copy in world[id].extras().statuses.iter().rev() {
        held.entry(copy.status).or_default().push(copy.clone());
    }
    let mut last_serial = 0;
    let posed =
        pose.statuses.values().map(|&PosedStatus { status, active, until, giver, team }| {
            let own = held.get_mut(&status).and_then(Vec::pop);
            let mut copy = own.unwrap_or_else(|| new_status(world, id, status));
            // Their order is that of their serial numbers.
            if copy.serial <= last_serial {
                copy.serial = world.serials.take();
            }
            last_serial = copy.serial;
            ActiveStatus {
                active,
                until,
                cause: Cause { source: giver, team, ..copy.cause },
                ..copy
            }
        });
    posed.collect()
}

fn new_status(world: &World, id: UnitId, status: Id<Status>) -> ActiveStatus {
    let (now, context) = (world.tick(), UseContext { target: Some(id), ..UseContext::default() });
    let interval = world.rules[status].interval.as_ref();
    let interval = interval.and_then(|it| numbers::peek(world, it, &context)).map(whole_ticks);
    ActiveStatus {
        serial: 0,
        status,
        cause: Cause::default(),
        active: false,
        from: now,
        until: None,
        pulse: interval.map(|ticks| now.saturating_add(ticks.max(1))),
        tied_to: None,
    }
}

fn set_waits(world: &mut World, id: UnitId, pose: &Pose) {
    let now = world.tick();
    let mut waits = Vec::from_iter(abilities(world, id).map(|it| (pose.wait(it, now), it)));
    // Where abilities share a clock, the longest wait is the last to be set.
    waits.sort_unstable();
    for (wait, ability) in waits {
        if ability::ready_in(world, id, ability).is_some_and(|own| own != wait) {
            cadence::set_wait(world, id, ability, wait.into());
        }
    }
}

/// The living units that have an ability with `per_turn`.
pub fn charging(world: &World) -> impl Iterator<Item = UnitId> {
    world.units.living().filter(|&id| !world[id].derived.charging().is_empty())
}

/// A copy of a world whose units have been [set], with its indexes built again.
pub fn settle(world: &World) -> Result<World, RestoreError> {
    let mut world = world.clone();
    // Terrain and a team's stats can change the rate of a charge, and leave the unit's pose as it was.
    for id in Vec::from_iter(world.units.living()) {
        if !world[id].derived.charging().is_empty() || refresh::is_on_new_ground(&world, id) {
            let pose = Pose::of(&world, id);
            set(&mut world, id, &pose);
        }
    }
    let spent = world.units.living().filter(|&id| world[id].hp == Fixed::ZERO);
    world.units.dying = spent.map(|id| (id, Cause::default())).collect();
    World::restore(&world.snapshot(), world.rules, world.scenario, world.limits)
}

/// Drops the standing orders, of which a pose holds only a list.
pub fn forget_orders(world: &mut World) {
    for id in Vec::from_iter(world.units.living()) {
        let (orders, rally) = (listing::of(world, id), agenda::rally_point(&world[id]));
        listing::draw(world, id, &orders, rally);
        world.units.retain_standing(id, |_| false);
        crate::travel::halt(world, id);
    }
}

/// Gives a [blank](Pose::blank) unit what its type starts with, and returns its pose.
pub fn as_spawned(world: &mut World, id: UnitId, heading: Fixed) -> Pose {
    let (rules, has_bearings) = (world.rules.clone(), world.space.has_bearings());
    let unit = world.units.get_mut(id);
    let (kind, extras) = (&rules[unit.kind], unit.extras_mut());
    extras.items.extend(kind.carry.iter().filter(|(_, count)| **count > 0));
    if has_bearings {
        motion::start(extras, kind, heading);
    }
    refresh::off_the_map(world, id);
    life::fill_pools(world, id);
    Pose::of(world, id)
}

/// The units that [`drift`] may change on this tick.
pub fn drifting(world: &World) -> impl Iterator<Item = UnitId> {
    let has_upkeep = !world.rules.upkeeps.is_empty();
    let regenerates = (world.units.ever.regenerated || has_upkeep)
        && tick::stage_runs(world, Stage::Regeneration);
    let turns = world.space.has_bearings() && tick::stage_runs(world, Stage::Physics);
    let units = (regenerates || turns).then(|| world.units.living()).into_iter().flatten();
    units.filter(move |&id| {
        let body = &world.rules[world[id].kind].body;
        let has_other_gains = !world[id].derived.regeneration().1.is_empty();
        regenerates && (has_upkeep || has_other_gains || regains_hp(&world[id]))
            || turns && (body.turn.is_some() || !body.mounts.is_empty())
    })
}

/// Adds what a unit's stats do in a tick that no event reports: it pays its upkeep, regenerates
/// and turns.
pub fn drift(world: &World, id: UnitId, pose: &mut Pose) {
    let unit = &world[id];
    if tick::stage_runs(world, Stage::Regeneration) {
        for &(stat, pool, each) in &world.rules.upkeeps {
            pose.add_to_pool(unit, pool, -(pools::level(&world.rules, unit, stat).abs() * each));
        }
        for (pool, gain) in pools::gains_of(unit).into_iter().filter(|_| unit.hp != Fixed::ZERO) {
            pose.add_to_pool(unit, pool, gain);
        }
    }
    if let Some(heading) = pose
        .heading
        .filter(|_| world.space.has_bearings() && tick::stage_runs(world, Stage::Physics))
    {
        let mut motion = Motion { heading, mounts: pose.mounts.clone(), ..Motion::default() };
        motion::steer(
            &mut motion,
            unit,
            &world.rules[unit.kind],
            world.rules.game.ticks_per_second,
        );
        (pose.heading, pose.mounts) = (Some(motion.heading), motion.mounts);
    }
}
