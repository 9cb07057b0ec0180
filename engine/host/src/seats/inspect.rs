//! One unit in full, for the panels of a viewer.

use indexmap::IndexMap;
use quarrel_rules::{Ability, Delivery, EffectKind, Either, Fixed, Id, Name, Stat};
use quarrel_sim::turns;
use quarrel_sim::{UnitId, World, ability, perception};
use schemars::JsonSchema;
use serde::Serialize;

use super::{RefusalDetail, Seat};
use crate::{Match, Order};

/// Everything about a unit.
#[derive(Serialize, JsonSchema)]
pub struct Inspected {
    name: Name,
    #[serde(rename = "type")]
    kind: Name,
    team: Option<Name>,
    alive: bool,
    stats: Vec<InspectedStat>,
    statuses: Vec<InspectedStatus>,
    abilities: Vec<OfferedAbility>,
    slots: Vec<Name>,
    /// The item in each filled slot.
    equipped: IndexMap<Name, Name>,
    items: IndexMap<Name, u32>,
    styles: Vec<OfferedStyle>,
    style: Option<Name>,
    /// The selected ability.
    selected: Option<Name>,
    standing: Vec<Order>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Stat")]
struct InspectedStat {
    name: Name,
    value: Fixed,
    /// Only a pool has one.
    max: Option<Fixed>,
    base: Fixed,
    modifiers: Vec<Modifier>,
}

#[derive(Serialize, JsonSchema)]
struct Modifier {
    /// The definition that it comes from.
    from: Name,
    /// The kind of that definition.
    #[schemars(extend("enum" = ["unit", "item", "style", "status", "terrain"]))]
    kind: &'static str,
    set: Option<Fixed>,
    add: Option<Fixed>,
    mul: Option<Fixed>,
}

#[derive(Serialize, JsonSchema)]
struct InspectedStatus {
    name: Name,
    until: Option<u32>,
    /// The turns that it has left, if it counts those.
    turns: Option<u32>,
    giver: Option<Name>,
}

#[derive(Serialize, JsonSchema)]
struct OfferedStyle {
    name: Name,
    style: Name,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Offered")]
struct OfferedAbility {
    name: Name,
    aim: Aiming,
    range: Option<Fixed>,
    ready_in: Option<u32>,
    /// The turns that it has to wait, if it counts those.
    ready_in_turns: Option<u32>,
    /// Why the unit cannot use it now, whatever the target.
    refusal: Option<String>,
    /// The evidence for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    refusal_detail: Option<RefusalDetail>,
    /// The other ability that an order for it would be routed to now.
    #[serde(skip_serializing_if = "Option::is_none")]
    routed_to: Option<Name>,
    selected_by: Option<SelectedBy>,
}

/// What an order for an ability is aimed at.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Aiming {
    None,
    Unit,
    Place,
    Step,
}

/// The order that selects an ability: its `use`, and the argument that names the ability.
#[derive(Serialize, JsonSchema)]
struct SelectedBy {
    #[serde(rename = "use")]
    ability: Name,
    param: Name,
}

impl Inspected {
    /// `None` if there is no such unit. A `player` may inspect only its own, and learns of no other
    /// unit that it does not see.
    pub fn of(game: &Match, name: &str, player: Option<Seat>) -> Option<Self> {
        let (world, rules) = (game.world(), &game.world().rules);
        let id = world
            .unit_named(name)
            .filter(|&id| player.is_none_or(|seat| seat.0.plays(world, id)))?;
        let is_seen = |&other: &UnitId| {
            player.is_none_or(|seat| perception::sees_unit(world, seat.0.team(world), other))
        };
        let (unit, detail) = (&world[id], world[id].extras());
        let statuses = detail.statuses.iter().filter(|it| it.active).map(|it| InspectedStatus {
            name: rules.name(it.status).clone(),
            until: it.until.and_then(turns::as_tick),
            turns: it.until.and_then(turns::turns_left),
            giver: it.cause.source.filter(is_seen).map(|giver| world.name_of(giver)),
        });
        let stats = (0..rules.definitions.stats.len()).map(|index| stat(world, id, Id::new(index)));
        let styles = unit.derived.styles().iter().map(|(name, style)| OfferedStyle {
            name: name.clone(),
            style: rules.name(*style).clone(),
        });
        let equipped = detail.equipped.iter();
        let items = detail.items.iter().map(|(&item, &count)| (rules.name(item).clone(), count));
        Some(Self {
            name: name.into(),
            kind: rules.name(unit.kind).clone(),
            team: world.teams.name(unit.team).cloned(),
            alive: unit.alive,
            stats: stats.collect(),
            statuses: statuses.collect(),
            abilities: abilities(world, id).map(|it| ability(world, id, it)).collect(),
            slots: rules[unit.kind].slots.clone(),
            equipped: equipped.map(|(slot, &it)| (slot.clone(), rules.name(it).clone())).collect(),
            items: items.collect(),
            styles: styles.collect(),
            style: detail.style.clone(),
            selected: detail.selection.as_ref().map(|it| rules.name(it.ability).clone()),
            standing: detail.standing.iter().map(|order| Order::of(world, order)).collect(),
        })
    }
}

fn stat(world: &World, id: UnitId, stat: Id<Stat>) -> InspectedStat {
    let modifiers =
        world[id].modifiers(&world.rules, stat).into_iter().map(|(grantor, term)| Modifier {
            from: grantor.label(&world.rules).1.clone(),
            kind: grantor.label(&world.rules).0.key(),
            set: term.set,
            add: (term.add != Fixed::ZERO).then_some(term.add),
            mul: (term.mul != Fixed::ONE).then_some(term.mul),
        });
    InspectedStat {
        name: world.rules.name(stat).clone(),
        value: world.stat(&world[id], stat),
        max: world.max(&world[id], stat).filter(|_| world.rules[stat].pool),
        base: world[id].base(&world.rules, stat),
        modifiers: modifiers.collect(),
    }
}

fn ability(world: &World, id: UnitId, ordered: Id<Ability>) -> OfferedAbility {
    let (rules, routed) = (&world.rules, ability::route(world, id, ordered));
    let hindrance = ability::hindrance(world, id, ordered).err();
    OfferedAbility {
        name: rules.name(ordered).clone(),
        aim: aiming(&rules[routed]),
        range: ability::range_of(world, id, ordered),
        ready_in: ability::shown_wait(world, id, routed),
        ready_in_turns: ability::ready_in_turns(world, id, routed),
        refusal: hindrance.map(|refusal| refusal.name().to_string()),
        refusal_detail: hindrance.map(|it| RefusalDetail::of(world, (id, ordered), &it.into())),
        routed_to: (routed != ordered).then(|| rules.name(routed).clone()),
        selected_by: selector(world, id, ordered).map(|by| SelectedBy {
            ability: rules.name(by.ability).clone(),
            param: by.param.clone(),
        }),
    }
}

fn aiming(ability: &Ability) -> Aiming {
    let jumps = ability.effects.values().any(|effect| matches!(effect.kind, EffectKind::Teleport));
    if ability.plan.steps {
        Aiming::Step
    } else if ability.plan.needs_unit || matches!(ability.delivery, Delivery::Homing(_)) {
        Aiming::Unit
    } else if ability.delivery.mount().is_some() {
        Aiming::None
    } else if ability.reach.is_some() || ability.delivery.needs_direction() || jumps {
        Aiming::Place
    } else {
        Aiming::None
    }
}

/// Innate ones last.
fn abilities(world: &World, id: UnitId) -> impl Iterator<Item = Id<Ability>> {
    let own = &world[id].derived.abilities();
    own.iter().chain(world.rules.innate.iter().filter(|it| !own.contains(it))).copied()
}

/// An ability whose order selects another.
pub(super) struct Selector<'a> {
    ability: Id<Ability>,
    param: &'a Name,
    pub needs_slots: &'a [Name],
}

/// How a unit would select `wanted`.
pub(super) fn selector(world: &World, id: UnitId, wanted: Id<Ability>) -> Option<Selector<'_>> {
    let rules = &world.rules;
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
