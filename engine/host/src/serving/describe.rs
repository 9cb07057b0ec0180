//! A match's content, and one unit in full, for the panels of a viewer.

use quarrel_rules::{Ability, Delivery, EffectKind, Either, Fixed, Id, Kind, Name, Stat};
use quarrel_sim::{UnitId, World};
use serde_json::{Map, Value, json};

use crate::{Match, Order};

const DRAWN: [Kind; 7] =
    [Kind::Unit, Kind::Ability, Kind::Item, Kind::Style, Kind::Status, Kind::Stat, Kind::Terrain];

/// What stays the same until a reload.
pub fn describe(game: &Match) -> Value {
    let (content, rules) = (&game.content, game.world.rules());
    let of_kind = |kind: Kind| {
        let labels = rules.names.labels(kind).iter();
        let all = labels.map(|label| (label.shown.to_string(), label.effective.clone()));
        (kind.key().to_owned(), all.collect::<Value>())
    };
    json!({
        "hash": content.hash(),
        "map": game.map(),
        "rules": rules.game_effective,
        "ticks_per_second": content.ticks_per_second(),
        "ticks_per_turn": content.ticks_per_turn(),
        "teams": game.teams(),
        "definitions": Map::from_iter(DRAWN.map(of_kind)),
    })
}

/// Everything about a unit. `None` if there is no such unit.
pub fn inspect(game: &Match, name: &str) -> Option<Value> {
    let (world, rules) = (&game.world, game.world.rules());
    let id = world.unit_named(name)?;
    let (unit, detail) = (&world[id], world[id].detail());
    let statuses = detail.statuses.iter().filter(|borne| borne.active).map(|borne| {
        let giver = borne.cause.source.map(|giver| world.name_of(giver));
        json!({ "name": rules.name(borne.status), "until": borne.until, "giver": giver })
    });
    let stats = (0..rules.definitions.stats.len()).map(|index| stat(world, id, Id::new(index)));
    let styles = unit.profile.styles.iter();
    let styles = styles.map(|(name, style)| json!({ "name": name, "style": rules.name(*style) }));
    let equipped = detail.equipped.iter();
    let items = detail.items.iter().map(|(&item, &count)| (rules.name(item).to_string(), count));
    Some(json!({
        "name": name,
        "type": rules.name(unit.kind),
        "team": world.team_name(unit.team),
        "alive": unit.alive,
        "stats": Value::from_iter(stats),
        "statuses": Value::from_iter(statuses),
        "abilities": Value::from_iter(abilities(world, id).map(|it| ability(world, id, it))),
        "slots": rules[unit.kind].slots,
        "equipped": Value::from_iter(equipped.map(|(slot, &it)| (&**slot, &**rules.name(it)))),
        "items": Value::from_iter(items),
        "styles": Value::from_iter(styles),
        "style": detail.style,
        "selected": detail.selection.as_ref().map(|selection| rules.name(selection.ability)),
        "standing": Vec::from_iter(detail.standing.iter().map(|order| Order::of(world, order))),
    }))
}

fn stat(world: &World, id: UnitId, stat: Id<Stat>) -> Value {
    let modifiers = world.modifiers_of(id, stat).into_iter().map(|(kind, from, term)| {
        json!({
            "from": from,
            "kind": kind.key(),
            "set": term.set,
            "add": Some(term.add).filter(|&add| add != Fixed::ZERO),
            "mul": Some(term.mul).filter(|&mul| mul != Fixed::ONE),
        })
    });
    json!({
        "name": world.rules().name(stat),
        "value": world[id].stat(stat),
        "max": world.rules()[stat].pool.then(|| world[id].max(stat)),
        "base": world.base_stat(id, stat),
        "modifiers": Value::from_iter(modifiers),
    })
}

fn ability(world: &World, id: UnitId, ordered: Id<Ability>) -> Value {
    let (rules, routed) = (world.rules(), world.route(id, ordered));
    let def = &rules[routed];
    let jumps = def.effects.values().any(|effect| matches!(effect.kind, EffectKind::Teleport));
    let aim = match () {
        () if def.plan.steps => "step",
        () if def.plan.needs_unit || matches!(def.delivery, Delivery::Homing(_)) => "unit",
        () if def.delivery.mount().is_some() => "none",
        () if def.reach.is_some() || def.delivery.is_straight() || jumps => "place",
        () => "none",
    };
    let selected_by = selector(world, id, ordered)
        .map(|by| json!({ "use": rules.name(by.ability), "param": by.param }));
    json!({
        "name": rules.name(ordered),
        "aim": aim,
        "range": world.range_of(id, ordered),
        "ready_in": world.ready_in(id, routed),
        "refusal": world.hindrance(id, ordered).err().map(|refusal| refusal.name()),
        "selected_by": selected_by,
    })
}

/// Innate ones last.
fn abilities(world: &World, id: UnitId) -> impl Iterator<Item = Id<Ability>> {
    let own = &world[id].profile.abilities;
    own.iter().chain(world.rules().innate.iter().filter(|it| !own.contains(it))).copied()
}

/// An ability whose order selects another.
pub(super) struct Selector<'a> {
    ability: Id<Ability>,
    param: &'a Name,
    pub needs_slots: &'a [Name],
}

/// How a unit would select `wanted`.
pub(super) fn selector(world: &World, id: UnitId, wanted: Id<Ability>) -> Option<Selector<'_>> {
    let rules = world.rules();
    abilities(world, id).filter(|&ability| ability != wanted).find_map(|ability| {
        rules[ability].effects.values().find_map(|effect| match &effect.kind {
            EffectKind::Select { ability: Either::Long(from), tags, needs_slots }
                if rules[wanted].about.tags.has_all(tags) =>
            {
                Some(Selector { ability, param: &from.arg, needs_slots })
            }
            _ => None,
        })
    })
}
