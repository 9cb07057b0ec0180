//! Making a world from a scenario, and putting units into it.

use super::{Field, Motion, compass};
use quarrel_rules::Position;
use quarrel_space::Topology;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_rules::{Brain, Fixed, HP, Id, Limits, Name, Outfit, Rules, Scenario, Tick, UnitType};
use quarrel_space::Point;

use super::{Board, Change, Detail, NO_TEAM, Profile, State, Team, TeamId, Unit, UnitId, World};
use crate::{Rng, Subscription};

impl World {
    /// A match before its first tick. The loader has checked that the scenario's units fit.
    pub fn new(
        rules: Arc<Rules>,
        scenario: Arc<Scenario>,
        limits: Limits,
        seed: u64,
        length: Tick,
    ) -> Self {
        let has_programs = rules.definitions.brains.iter().any(|brain| brain.program.is_some());
        let state = State {
            tick: 0,
            length,
            charged: 0,
            flown: 0,
            rng: Rng::new(seed),
            stream_seed: if has_programs { seed } else { 0 },
            streams: BTreeMap::new(),
            serial: 0,
            contested: false,
            teams: vec![Team::default()],
            units: Vec::new(),
            dying: Vec::new(),
            orders: Vec::new(),
            projectiles: Vec::new(),
            homing: BTreeMap::new(),
            areas: Vec::new(),
            timers: BTreeMap::new(),
            tables: BTreeMap::new(),
            published: BTreeMap::new(),
            revealed: BTreeMap::new(),
            rescaled: BTreeMap::new(),
            held: Default::default(),
            result: None,
        };
        let mut world = Self::around(state, rules, scenario.clone(), limits);
        let in_blocks = scenario.blocks.iter().map(|b| b.size.0 as usize * b.size.1 as usize);
        world.state.units.reserve_exact(scenario.units.len() + in_blocks.sum::<usize>());
        let mut teams = BTreeMap::new();
        for unit in &scenario.units {
            let team = unit.team.as_ref().map_or(NO_TEAM, |name| world.join(&mut teams, name));
            world.place(&unit.outfit, Some(unit.name.clone()), team, unit.at);
        }
        for block in &scenario.blocks {
            for (at, team) in block.places() {
                let team = world.join(&mut teams, team);
                world.place(&block.outfit, None, team, at);
            }
        }
        world.state.contested = teams.len() > 1;
        scenario.teams.iter().for_each(|name| _ = world.join(&mut teams, name));
        world
    }

    /// A world around `state`, with empty indexes.
    pub(super) fn around(
        state: State,
        rules: Arc<Rules>,
        scenario: Arc<Scenario>,
        limits: Limits,
    ) -> Self {
        let grid = scenario.ground.grid(&rules);
        let mut script: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, order) in scenario.orders.iter().enumerate() {
            script.entry(order.tick).or_default().push(index);
        }
        let plane = (rules.game.space == Topology::Plane)
            .then(|| scenario.ground.plane(&scenario.obstacles, &rules));
        Self {
            field: plane.map(|plane| Field::new(plane, &rules)),
            channellers: BTreeSet::new(),
            claims: BTreeMap::new(),
            board: Board::new(&grid),
            grid: Arc::new(grid),
            living: Vec::new(),
            departed: Vec::new(),
            by_name: BTreeMap::new(),
            type_profiles: vec![None; rules.definitions.units.len()],
            wakes: BTreeSet::new(),
            script: Arc::new(script),
            hooked: Subscription::to(rules.event_hooks.iter().map(|(name, ..)| &**name)),
            scratch: Default::default(),
            state,
            rules,
            scenario,
            limits,
        }
    }

    fn join(&mut self, known: &mut BTreeMap<Name, TeamId>, name: &Name) -> TeamId {
        *known.entry(name.clone()).or_insert_with(|| {
            self.state.teams.push(Team { name: name.clone(), ..Team::default() });
            Id::new(self.state.teams.len() - 1)
        })
    }

    fn place(&mut self, outfit: &Outfit, name: Option<Name>, team: TeamId, at: Position) {
        let at = at.point(self.rules.game.space).unwrap_or_default();
        let set = |value: &Fixed| Change { set: Some(*value), add: Fixed::ZERO };
        let mut detail = Detail {
            name,
            changes: outfit.stats.iter().map(|(&stat, value)| (stat, set(value))).collect(),
            style: outfit.style.clone(),
            ..Detail::default()
        };
        detail.items.extend(&self.rules[outfit.kind].carry);
        outfit.equip.iter().for_each(|&item| _ = detail.items.entry(item).or_insert(1));
        detail.items.extend(outfit.carry.iter().map(|(&item, &count)| (item, count)));
        detail.items.retain(|_, count| *count > 0);
        let carried = outfit.equip.iter().filter(|item| detail.items.contains_key(item));
        detail.equipped.extend(carried.filter_map(|&i| Some((self.rules[i].slot.clone()?, i))));
        let bare = detail.name.is_none()
            && detail.changes.is_empty()
            && detail.items.is_empty()
            && detail.style.is_none();
        let id = self.add_unit(
            outfit.kind,
            (team, at, outfit.heading),
            outfit.brain,
            (!bare).then(|| detail.into()),
        );
        for (&pool, &value) in &outfit.pools {
            self[id].set_pool(pool, value);
        }
        if self[id].hp == Fixed::ZERO {
            self.state.dying.push((id, Default::default()));
        }
    }

    /// Adds a unit with its pools as they start. There must be room for it.
    pub(crate) fn add_unit(
        &mut self,
        kind: Id<UnitType>,
        (team, at, heading): (TeamId, Point, Fixed),
        brain: Option<Id<Brain>>,
        detail: Option<Box<Detail>>,
    ) -> UnitId {
        let name = detail.as_ref().and_then(|detail| detail.name.as_ref());
        let brain = self.chosen_brain(name, team).or(brain);
        let (id, brain) = (Id::new(self.state.units.len()), brain.or(self.rules[kind].brain));
        let brains = &mut self.state.teams[team.index()].brains;
        brains.extend(brain.filter(|&brain| self.rules[brain].team && !brains.contains(&brain)));
        self.state.units.push(Unit {
            kind,
            team,
            alive: true,
            at,
            hp: Fixed::ZERO,
            moved_on: 0,
            came_from: Point::default(),
            brain,
            detail,
            profile: Profile::placeholder(),
        });
        if self.field.is_some() {
            let (mounts, heading) = (&self.rules[kind].body.mounts, compass(heading));
            let detail = self.state.units[id.index()].detail_mut();
            for mount in mounts.values() {
                detail
                    .changes
                    .entry(mount.aim)
                    .or_insert(Change { set: Some(heading), add: Fixed::ZERO });
            }
            let mounts = mounts.keys().map(|name| (name.clone(), heading)).collect();
            detail.motion = Some(Motion { heading, mounts, ..Motion::default() });
        }
        self.refresh(id);
        let unit = &mut self.state.units[id.index()];
        for &pool in self.rules.pools.iter().chain(&[HP]) {
            let start = self.rules[pool].start.as_ref().map(|start| start.of_unit(|s| unit.max(s)));
            unit.set_pool(pool, start.unwrap_or(unit.max(pool)));
        }
        self.enrol(id);
        id
    }

    /// The brain that a player has chosen for a unit, or else for its team.
    fn chosen_brain(&self, name: Option<&Name>, team: TeamId) -> Option<Id<Brain>> {
        let chosen = |side: &Name| self.scenario.players.iter().rfind(|(own, _)| own == side);
        let found = name.and_then(chosen).or_else(|| chosen(&self.state.teams[team.index()].name));
        found.map(|&(_, brain)| brain)
    }

    /// Enters a unit in the indexes.
    pub(super) fn enrol(&mut self, id: UnitId) {
        self.by_name.extend(self[id].detail().name.clone().map(|name| (name, id)));
        if self[id].alive {
            let (vital, team) = (self.rules[self[id].kind].vital, self[id].home_team());
            let team = &mut self.state.teams[team.index()];
            team.alive += 1;
            team.vital += u32::from(vital);
            team.had_vital |= vital;
            self.living.push(id);
            self.note_channel(id);
            self.set_down(id);
        }
    }

    /// Drops the departed from the list of the living, without fetching every unit from memory.
    pub(crate) fn forget_departed(&mut self) {
        if !self.departed.is_empty() {
            self.departed.sort_unstable();
            // Each run of survivors is moved up as a whole.
            let (living, mut kept, mut next) = (&mut self.living, 0, 0);
            for id in self.departed.drain(..) {
                if let Ok(run) = living[next..].binary_search(&id) {
                    living.copy_within(next..next + run, kept);
                    (kept, next) = (kept + run, next + run + 1);
                }
            }
            living.drain(kept..next);
        }
    }

    /// Takes a living unit out of the match.
    pub(crate) fn retire(&mut self, id: UnitId) {
        self.lift(id);
        self[id].alive = false;
        self.departed.push(id);
        let (vital, team) = (self.rules[self[id].kind].vital, self[id].home_team());
        let team = &mut self.state.teams[team.index()];
        team.alive -= 1;
        team.vital -= u32::from(vital);
    }
}
