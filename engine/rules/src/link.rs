//! Linked rules, and what linking works out ahead of a match.

use std::ops::Index;
use std::sync::Arc;

use crate::{
    Ability, Arg, Definition, Definitions, Delivery, Effect, EffectKind, Effects, Either, Fixed,
    Game, Hook, Id, Kind, Literal, Name, Names, Phase, Plan, Reach, Slot, Stat, Steady, System,
    SystemHook, Terrain,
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
    /// The stats that are pools, apart from [`HP`].
    pub pools: Vec<Id<Stat>>,
    /// Each stat that has an upkeep, the pool that pays it, and how much.
    pub upkeeps: Vec<(Id<Stat>, Id<Stat>, crate::Fixed)>,
    /// By stat: whether anything that is worked out for a unit ahead of time depends on it.
    pub feeds_others: Vec<bool>,
    /// Whether anything has a `touched` hook.
    pub has_touch_hooks: bool,
    /// Whether any status `ends_with_giver`.
    pub has_bonds: bool,
    /// The abilities that every unit has.
    pub innate: Vec<Id<Ability>>,
    /// The hooks of all enabled systems, in the order in which they run.
    pub match_hooks: Vec<(SystemHook, Id<System>, Hook)>,
    /// Their event hooks, likewise.
    pub event_hooks: Vec<(Name, Id<System>, Hook)>,
}

/// The built-in pool `hp`, which is the first stat that the built-in pack declares.
pub const HP: Id<Stat> = Id::new(0);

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
            ability.plan = plan(ability, default_phase);
            ability.hooks.sort(&names);
            match &mut ability.delivery {
                Delivery::Projectile(projectile) => projectile.hooks.sort(&names),
                Delivery::Area(area) => area.hooks.sort(&names),
                Delivery::Instant | Delivery::Homing(_) | Delivery::Ray(_) => {}
            }
        }
        for (index, status) in definitions.statuses.iter_mut().enumerate() {
            number(&mut status.effects, (Kind::Status, index), "effects", &mut effects);
        }
        for unit in &mut definitions.units {
            let layer = game.layers.iter().position(|layer| Some(layer) == unit.layer.as_ref());
            unit.layer_index = layer.unwrap_or(0).min(31) as u8;
        }
        for brain in &mut definitions.brains {
            brain.period = match &brain.every {
                None if brain.program.is_some() => game.programs.every.get(),
                None => 1,
                Some(Literal(Arg::Number(ticks))) => ticks.count().max(1),
                Some(Literal(Arg::Text(_))) => game.ticks_per_turn,
            };
        }
        let touched =
            |grants: &crate::Grants| grants.hooks.at(crate::UnitHook::Touched).next().is_some();
        let has_touch_hooks = all_grants(&definitions).any(touched);
        let pools = ids(&definitions.stats, |stat| stat.pool).filter(|&id| id != HP).collect();
        Self {
            has_touch_hooks,
            has_bonds: definitions.statuses.iter().any(|status| status.ends_with_giver),
            upkeeps: (definitions.stats.iter().enumerate())
                .flat_map(|(index, stat)| {
                    stat.upkeep.iter().map(move |(&pool, &each)| (Id::new(index), pool, each))
                })
                .collect(),
            feeds_others: feeds_others(&game, &definitions),
            innate: ids(&definitions.abilities, |ability| ability.innate).collect(),
            match_hooks: system_hooks(&definitions, &names, |system| system.hooks.all()),
            event_hooks: system_hooks(&definitions, &names, |system| system.on.all()),
            pools,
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
        let Terrain { blocks_shots, blocks_sight, cost, .. } = *terrain;
        let cost = cost.unwrap_or(1).clamp(1, 1000);
        quarrel_space::Terrain { blocks_layers, blocks_shots, blocks_sight, cost }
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

fn all_grants(all: &Definitions) -> impl Iterator<Item = &crate::Grants> {
    (all.units.iter().map(|unit| &unit.grants))
        .chain(all.items.iter().map(|item| &item.grants))
        .chain(all.styles.iter().map(|style| &style.grants))
        .chain(all.statuses.iter().map(|status| &status.grants))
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
    let mut feeds: Vec<_> = all.stats.iter().map(|stat| stat.pool).collect();
    for value in values.flatten() {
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

fn plan(ability: &Ability, default_phase: Id<Phase>) -> Plan {
    let always = |name| vec![Slot { name, moved: None, arrivals: true }];
    let instant = matches!(ability.delivery, Delivery::Instant);
    let waits = ability.windup.is_some()
        || ability.cadence.burst.is_some()
        || ability.deliver_in.is_some()
        || ability.channel.is_some();
    let effects = || ability.effects.values();
    let plan = Plan {
        bare_move: false,
        slots: match &ability.phase {
            None => always(default_phase),
            Some(Either::Short(phase)) => always(*phase),
            Some(Either::Long(slots)) => slots.clone(),
        },
        conditional: waits
            || ability.about.disabled
            || ability.cadence.is_timed()
            || ability.cadence.timer.is_some()
            || ability.group.is_some()
            || ability.requires.is_some()
            || !ability.params.is_empty()
            || !ability.cost.is_free(),
        immediate: instant
            && !waits
            && ability.accuracy.is_none()
            && ability.hooks.is_empty()
            && effects().len() == 1
            && effects().all(|effect| effect.delay.is_none()),
        gated: instant && effects().any(|effect| effect.gates()),
        steps: instant && effects().any(|e| e.gates() && matches!(e.kind, EffectKind::Step { .. })),
        needs_unit: ability.reach.as_ref().is_some_and(|reach| {
            reach.target.is_some() || matches!(ability.delivery, Delivery::Homing(_))
        }),
    };
    let bare_move = plan.immediate && !plan.conditional && !plan.needs_unit && only_moves(ability);
    Plan { bare_move, ..plan }
}

fn only_moves(ability: &Ability) -> bool {
    let effect = &ability.effects[0];
    let written_out =
        |limit: &Option<Steady>| limit.as_ref().is_none_or(|n| n.value().literal().is_some());
    let by_range_alone = |reach: &Reach| {
        let looks = reach.sight || reach.clear_shot || reach.seen || reach.open;
        !looks && written_out(&reach.range) && written_out(&reach.min_range)
    };
    let moves = match &effect.kind {
        EffectKind::Teleport => ability.reach.as_ref().is_some_and(by_range_alone),
        EffectKind::Step { distance } => {
            ability.reach.is_none() && distance.literal() == Some(Fixed::ONE)
        }
        _ => false,
    };
    let plain = effect.to.is_none()
        && effect.only.is_none()
        && effect.chance.is_none()
        && effect.on.is_empty();
    moves && plain && ability.route.is_empty() && ability.auto.is_none()
}
