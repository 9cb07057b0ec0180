//! Linked rules, and what linking works out ahead of a match.

use crate::{Turns, UnitHook};
use quarrel_space::Costs;
use std::ops::Index;
use std::sync::Arc;

use crate::{
    Ability, Arg, Definition, Definitions, Delivery, Effect, Effects, Either, Game, Hook, Id, Kind,
    Literal, Name, Names, Phase, Plan, Stat, System, SystemHook, Terrain,
};

/// Everything that the loaded packs define. Index it with an [`Id`].
#[derive(Debug)]
pub struct Rules {
    pub game: Game,
    /// The `[rules]` table as content, after patches.
    pub game_effective: serde_json::Value,
    pub names: Names,
    pub definitions: Definitions,
    /// The phases of a tick, in order.
    pub schedule: Vec<Id<Phase>>,
    /// Every effect, wherever it was written.
    pub effects: Vec<EffectEntry>,
    /// The pools that each unit has, apart from [`HP`].
    pub pools: Vec<Id<Stat>>,
    /// The stats of teams and of the match.
    pub shared: Vec<Id<Stat>>,
    /// Whether any pool is refilled by turns, or any unit has a hook for them.
    pub units_follow_turns: bool,
    /// Each stat that has an upkeep, the pool that pays it, and how much.
    pub upkeeps: Vec<(Id<Stat>, Id<Stat>, crate::Fixed)>,
    /// By stat: whether anything that is worked out for a unit ahead of time depends on it.
    pub feeds_others: Vec<bool>,
    pub landscape: crate::Landscape,
    /// Whether any unit covers several cells, or has edges.
    pub has_footprints: bool,
    /// Some ability has `auto.chase`.
    pub has_chasers: bool,
    /// Whether distances to any unit on the plane count from its edge.
    pub has_edges: bool,
    /// Whether every unit has a heading.
    pub has_headings: bool,
    /// The abilities that every unit has.
    pub innate: Vec<Id<Ability>>,
    /// The hooks of all enabled systems, in the order in which they run.
    pub match_hooks: Vec<(SystemHook, Id<System>, Hook)>,
    /// Their event hooks, likewise.
    pub event_hooks: Vec<(Name, Id<System>, Hook)>,
}

/// The built-in pool `hp`, which is the first stat that the built-in pack declares.
pub const HP: Id<Stat> = Id::new(0);

/// The built-in ability that every unit has where sides take turns.
const END_TURN: &str = "std:end_turn";

/// An effect, and a name for it that survives a reload.
#[derive(Debug)]
pub struct EffectEntry {
    pub effect: Arc<Effect>,
    /// The kind and index of the definition that holds it.
    pub holder: (Kind, usize),
    /// The keys from the holder to the effect, such as `effects.shove.on.wall.slam`.
    pub path: String,
}

impl Rules {
    /// Links definitions whose references all resolve. `definitions` follow the order of `names`,
    /// which must hold the built-in pack.
    pub fn link(
        (game, game_effective): (Game, serde_json::Value),
        names: Names,
        mut definitions: Definitions,
        schedule: Vec<Id<Phase>>,
    ) -> Self {
        let default_phase = names.resolve("std:attack", None).unwrap_or_default();
        let mut effects = Vec::new();
        for (index, ability) in definitions.abilities.iter_mut().enumerate() {
            let travel = crate::abilities::role::travel_as_step(ability, &game);
            number(&mut ability.effects, (Kind::Ability, index), "effects", &mut effects);
            if let Some(channel) = &mut ability.channel {
                number(
                    &mut channel.effects,
                    (Kind::Ability, index),
                    "effects.(channel)",
                    &mut effects,
                );
                number(
                    &mut channel.finally,
                    (Kind::Ability, index),
                    "effects.(finally)",
                    &mut effects,
                );
            }
            if let Delivery::Projectile(projectile) = &mut ability.delivery {
                number(
                    &mut projectile.on_end,
                    (Kind::Ability, index),
                    "effects.(on_end)",
                    &mut effects,
                );
            }
            ability.plan = Plan::of(ability, &game, default_phase);
            if let Some(travel) = travel {
                crate::abilities::role::plan_walk(ability, &travel);
            }
            ability.hooks.sort(&names);
            match &mut ability.delivery {
                Delivery::Projectile(projectile) => projectile.hooks.sort(&names),
                Delivery::Area(area) => area.hooks.sort(&names),
                Delivery::Instant | Delivery::Homing(_) | Delivery::Ray(_) => {}
            }
        }
        if let (Turns::Together, Ok(id)) = (game.turns, names.resolve::<Ability>(END_TURN, None))
            && let Some(ability) = definitions.abilities.get_mut(id.index())
        {
            ability.innate = false;
        }
        crate::abilities::plan::mark_attacks(&mut definitions.abilities);
        let grants = (definitions.items.iter().map(|item| &item.grants))
            .chain(definitions.styles.iter().map(|style| &style.grants))
            .chain(definitions.statuses.iter().map(|status| &status.grants))
            .chain(definitions.terrains.iter().flat_map(Terrain::all_grants));
        for given in grants.flat_map(|grants| &grants.abilities) {
            if let Some(ability) = definitions.abilities.get_mut(given.index()) {
                ability.plan.can_be_gained = true;
            }
        }
        for (index, status) in definitions.statuses.iter_mut().enumerate() {
            number(&mut status.effects, (Kind::Status, index), "effects", &mut effects);
        }
        for unit in &mut definitions.units {
            let layer = game.layers.iter().position(|layer| Some(layer) == unit.layer.as_ref());
            unit.layer_index = layer.unwrap_or(0).min(31) as u8;
        }
        crate::walking::link_journeys(&mut definitions.abilities);
        crate::abilities::role::link_commands(&mut definitions.abilities);
        crate::walking::link_heights(&mut definitions);
        let has_edges = crate::plane::link_hulls(&game, &mut definitions);
        let has_footprints = crate::walking::link_footprints(&game, &mut definitions) || has_edges;
        let has_headings = game.headings
            || game.space == quarrel_space::Topology::Plane
            || crate::walking::filters_ask_for_sides(&definitions, &effects)
            || all_grants(&definitions)
                .flat_map(|it| it.adjust.values())
                .any(|it| it.side.is_some());
        for brain in &mut definitions.brains {
            brain.period = match &brain.every {
                None if brain.program.is_some() => game.programs.every.get(),
                None => 1,
                Some(Literal(Arg::Number(ticks))) => ticks.count().max(1),
                Some(Literal(Arg::Text(_))) => game.ticks_per_turn,
            };
        }
        let pools = ids(&definitions.stats, |stat| stat.pool && !stat.is_shared())
            .filter(|&id| id != HP)
            .collect();
        let hears_turns = |grants: &crate::Grants| {
            let mut moments = grants.hooks.all().iter().map(|(moment, _)| moment);
            moments.any(|moment| matches!(moment, UnitHook::TurnStarted | UnitHook::TurnEnded))
        };
        let has_refills = definitions.stats.iter().any(|stat| stat.refill.is_some());
        Self {
            upkeeps: (definitions.stats.iter().enumerate())
                .flat_map(|(index, stat)| {
                    stat.upkeep.iter().map(move |(&pool, &each)| (Id::new(index), pool, each))
                })
                .collect(),
            landscape: crate::Landscape::of(&game, &definitions),
            feeds_others: feeds_others(&game, &definitions),
            has_chasers: (definitions.abilities.iter())
                .any(|it| it.auto.as_ref().is_some_and(|auto| auto.chase.is_some())),
            has_footprints,
            has_edges,
            has_headings,
            innate: ids(&definitions.abilities, |ability| ability.innate).collect(),
            match_hooks: system_hooks(&definitions, &names, |system| system.hooks.all()),
            event_hooks: system_hooks(&definitions, &names, |system| system.on.all()),
            pools,
            shared: ids(&definitions.stats, Stat::is_shared).collect(),
            units_follow_turns: has_refills || all_grants(&definitions).any(hears_turns),
            game,
            game_effective,
            names,
            definitions,
            schedule,
            effects,
        }
    }

    /// What output calls a definition.
    pub fn name<T: Definition>(&self, id: Id<T>) -> &Name {
        &self.names.label(id).shown
    }

    /// What events call an ability.
    pub fn reported_name(&self, ability: Id<Ability>) -> &Name {
        self.name(self[ability].report_as.unwrap_or(ability))
    }

    pub fn effect(&self, id: Id<Effect>) -> &Effect {
        &self.effects[id.index()].effect
    }

    /// A terrain as the grid knows it.
    pub fn geometry(&self, id: Id<Terrain>) -> quarrel_space::Terrain {
        let terrain = &self[id];
        let blocks_layers = match &terrain.blocks_movement {
            None | Some(Either::Short(false)) => 0,
            Some(Either::Short(true)) => u32::MAX,
            Some(Either::Long(blocked)) => (self.game.layers.iter().zip(0..32))
                .filter(|(layer, _)| blocked.contains(layer))
                .fold(0, |mask, (_, bit)| mask | 1 << bit),
        };
        let Terrain { blocks_shots, blocks_sight, height, .. } = *terrain;
        let cost = match &terrain.cost {
            None => Costs::even(1),
            Some(Either::Short(cost)) => Costs::even(*cost),
            Some(Either::Long(costs)) => {
                let cost_on = |layer| costs.get(layer).copied().unwrap_or(1);
                Costs::by_layer(&Vec::from_iter(self.game.layers.iter().map(cost_on)))
            }
        };
        quarrel_space::Terrain { blocks_layers, blocks_shots, blocks_sight, cost, height }
    }
}

impl<T: Definition> Index<Id<T>> for Rules {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &T::all(&self.definitions)[id.index()]
    }
}

fn ids<T>(all: &[T], keep: impl Fn(&T) -> bool) -> impl Iterator<Item = Id<T>> {
    (0..all.len()).filter(move |&index| keep(&all[index])).map(Id::new)
}

pub(crate) fn all_grants(all: &Definitions) -> impl Iterator<Item = &crate::Grants> {
    (all.units.iter().map(|unit| &unit.grants))
        .chain(all.items.iter().map(|item| &item.grants))
        .chain(all.styles.iter().map(|style| &style.grants))
        .chain(all.statuses.iter().map(|status| &status.grants))
        .chain(all.terrains.iter().flat_map(Terrain::all_grants))
}

fn feeds_others(game: &Game, all: &Definitions) -> Vec<bool> {
    let grants = all_grants(all);
    let modifiers = grants.flat_map(|grants| {
        grants.modifiers.values().chain(grants.adjust.values().map(|a| &a.modifier))
    });
    let values = (modifiers.flat_map(|modifier| [&modifier.set, &modifier.add, &modifier.mul]))
        .chain(all.stats.iter().map(|stat| &stat.regen))
        .chain(all.abilities.iter().map(|ability| &ability.cadence.per_turn))
        .chain([&game.sight]);
    let radii = all_grants(all).filter_map(|grants| Some(&grants.aura.as_ref()?.radius));
    let mut feeds: Vec<_> = all.stats.iter().map(|stat| stat.pool && !stat.is_shared()).collect();
    for value in values.flatten().chain(radii) {
        if let Some(crate::Input::Stat(stat)) = value.value().input()
            && let Some(feeds) = feeds.get_mut(stat.index())
        {
            *feeds = true;
        }
    }
    feeds
}

fn system_hooks<H: Clone>(
    definitions: &Definitions,
    names: &Names,
    hooks_of: impl Fn(&System) -> &[(H, Hook)],
) -> Vec<(H, Id<System>, Hook)> {
    let mut all = Vec::new();
    for id in ids(&definitions.systems, |system| !system.about.disabled) {
        let hooks = hooks_of(&definitions.systems[id.index()]);
        all.extend(hooks.iter().map(|(moment, hook)| (moment.clone(), id, *hook)));
    }
    all.sort_by_key(|(_, _, hook)| hook.rank(names));
    all
}

/// Gives each effect in a tree its id.
fn number(effects: &mut Effects, holder: (Kind, usize), prefix: &str, all: &mut Vec<EffectEntry>) {
    for (name, shared) in effects {
        let path = format!("{prefix}.{name}");
        let effect = Arc::make_mut(shared);
        for (outcome, following) in &mut effect.on {
            let outcome = outcome.name();
            number(following, holder, &format!("{path}.on.{outcome}"), all);
        }
        effect.id = Id::new(all.len());
        all.push(EffectEntry { effect: shared.clone(), holder, path });
    }
}
