//! Making a world from a scenario.

use crate::teams::{Pact, shared};
use std::sync::Arc;

use quarrel_rules::{Limits, Name, Outfit, Position, Rules, Scenario, Ticks};

use super::World;
use crate::orders::Orders;
use crate::scripts::ScriptMemory;
use crate::space::Space;
use crate::teams::NO_TEAM;
use crate::tick::Progress;
use crate::tick::chance::Chance;
use crate::units::{self, Units};
use crate::{Rng, Subscription, TeamId};

impl World {
    /// A match before its first tick. The loader has checked that the scenario's units fit.
    pub fn new(
        rules: Arc<Rules>,
        scenario: Arc<Scenario>,
        limits: Limits,
        seed: u64,
        length: Ticks,
    ) -> Self {
        let has_programs = rules.definitions.brains.iter().any(|brain| brain.program.is_some());
        let mut world = Self {
            progress: Progress::new(length),
            chance: Chance::new(Rng::new(seed), 0, 0),
            memory: ScriptMemory::new(if has_programs { seed } else { 0 }),
            ..Self::empty(rules, scenario.clone(), limits)
        };
        world.units.reserve(scenario.placed());
        // The teams come first, since their stats may bear on their units.
        let of_blocks = scenario
            .blocks
            .iter()
            .flat_map(|it| it.places().take(2 * it.teams.len() * it.size.0 as usize));
        for name in scenario
            .units
            .iter()
            .filter_map(|it| it.team.as_ref())
            .chain(of_blocks.map(|(_, team)| team))
        {
            world.teams.join(name);
        }
        set_up_teams(&mut world);
        world.teams.close_entries();
        for name in scenario.teams.iter().chain(scenario.team_setups.keys()) {
            world.teams.join(name);
        }
        set_up_teams(&mut world);
        for unit in &scenario.units {
            let team = unit.team.as_ref().map_or(NO_TEAM, |name| world.teams.join(name));
            place(&mut world, &unit.outfit, Some(unit.name.clone()), team, unit.at);
        }
        for block in &scenario.blocks {
            for (at, team) in block.places() {
                let team = world.teams.join(team);
                place(&mut world, &block.outfit, None, team, at);
            }
        }
        world
    }

    /// The scenario's map, with nothing on it.
    pub(super) fn empty(rules: Arc<Rules>, scenario: Arc<Scenario>, limits: Limits) -> Self {
        Self {
            progress: Progress::new(0),
            chance: Chance::new(Rng::new(0), 0, 0),
            serials: Default::default(),
            space: Space::new(&rules, &scenario),
            terrain: Default::default(),
            travel: Default::default(),
            units: Units::default(),
            teams: Default::default(),
            perception: Default::default(),
            orders: Orders::new(&rules, &scenario),
            brains: Default::default(),
            channels: Default::default(),
            auras: Default::default(),
            statuses: Default::default(),
            steps: Default::default(),
            projectiles: Default::default(),
            homing: Default::default(),
            areas: Default::default(),
            timers: Default::default(),
            memory: ScriptMemory::new(0),
            roundings: Default::default(),
            hooked: Subscription::to(rules.event_hooks.iter().map(|(name, ..)| &**name)),
            weighed: Default::default(),
            turns: Default::default(),
            provenance: None,
            before_result: None,
            takes_shortcuts: true,
            rules,
            scenario,
            limits,
        }
    }
}

fn place(world: &mut World, outfit: &Outfit, name: Option<Name>, team: TeamId, at: Position) {
    let at = world.space.point(at).unwrap_or_default();
    units::life::place_outfit(world, outfit, name, team, at);
}

/// Gives each team that has entered what the scenario says of it.
fn set_up_teams(world: &mut World) {
    let (scenario, mut pacts) = (world.scenario.clone(), Vec::new());
    for (name, setup) in &scenario.team_setups {
        let Some(team) = world.teams.named(name) else { continue };
        pacts.push((
            team,
            Pact { alliance: setup.alliance.clone(), keeps_sight: !setup.shares_sight },
        ));
        setup
            .stats
            .iter()
            .for_each(|(&stat, &amount)| shared::start_with(world, team, stat, amount));
    }
    world.teams.set_pacts(pacts);
}
