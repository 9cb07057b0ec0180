//! A fixed list of orders for each type of unit, with which a player that only picks numbers can play any game.
//!
//! It begins with the type's [actions](super::actions), less those that could never be carried out.

use std::sync::Arc;

use quarrel_rules::{
    Ability, Arg, EffectKind, Fixed, Id, Name, Param, ParamInput, ParamKind, Relation, Role,
    UnitType,
};

use super::actions::{FARTHEST, Span};
use super::{Act, Aim, Args, Order, Target};
use crate::units::DerivedStats;
use crate::{UnitId, World};

/// An ability that is aimed at units is offered for so many of the nearest.
pub const NEAREST: usize = 4;
/// On the plane, how many metres away the places lie that a unit is sent to.
const STRIDE: f64 = 8.0;
/// Parameters that would give one ability more sets of arguments are left to their defaults.
const MOST_ARGUMENTS: usize = 64;

/// Some of the units that a team sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Among {
    All,
    Enemies,
    /// Friends, and units with no team.
    Others,
}

/// What a choice is aimed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Fixed(Aim),
    /// A unit by its rank in distance, from 0.
    Nearest(Among, usize),
}

/// One order of the list.
#[derive(Clone, Debug)]
pub struct Choice {
    pub ability: Id<Ability>,
    pub mark: Mark,
    pub args: Args,
}

impl Choice {
    /// Its form in a batch, if that holds all of it.
    pub fn act(&self) -> Option<Act> {
        match self.mark {
            Mark::Fixed(aim) if self.args.is_none() => Some(Act::new(self.ability, aim)),
            _ => None,
        }
    }

    /// The order that it is for a unit on the coming tick, unless `nearest` finds nobody. One whose unit
    /// walks into reach of its target stands.
    pub fn order(
        &self,
        world: &World,
        unit: UnitId,
        nearest: impl FnOnce(Among, usize) -> Option<UnitId>,
    ) -> Option<Order> {
        let target = match self.mark {
            Mark::Fixed(aim) => aim.target(world, unit, world.tick().saturating_add(1)),
            Mark::Nearest(among, rank) => Target::Unit(nearest(among, rank)?),
        };
        let repeat =
            matches!(target, Target::Unit(_)) && world.rules[self.ability].approach.is_some();
        Some(Order { args: self.args.clone(), repeat, ..Order::new(unit, self.ability, target) })
    }
}

/// The list for a type: its own abilities, and then those that every unit has or that any may gain.
pub fn of_type(world: &World, kind: Id<UnitType>) -> Vec<Choice> {
    let derived = DerivedStats::of_type(&world.rules, kind);
    let own = derived.abilities();
    let all = (0..world.rules.definitions.abilities.len()).map(Id::new);
    let others = all.filter(|id| !own.contains(id) && is_offered(&world.rules[*id]));
    let (mut first, mut later) = (Vec::new(), Vec::new());
    for id in own.iter().copied().chain(others) {
        let (ability, is_own) = (&world.rules[id], own.contains(&id));
        let places = places(world, &derived, id, is_own);
        let marks =
            Vec::from_iter(places.into_iter().map(Mark::Fixed).chain(units(world, ability)));
        for args in arguments(ability) {
            for &mark in &marks {
                let choice = Choice { ability: id, mark, args: args.clone() };
                if is_own && choice.act().is_some() { &mut first } else { &mut later }.push(choice);
            }
        }
    }
    first.append(&mut later);
    first
}

/// Whether an ability is listed for the types that lack it.
fn is_offered(ability: &Ability) -> bool {
    let is_automatic = ability.auto.as_ref().is_some_and(|auto| !auto.when_ordered);
    let takes_any_word = |it: &Param| it.kind == ParamKind::Text && it.choices.is_none();
    (ability.innate || ability.plan.can_be_gained)
        && !ability.about.disabled
        && !is_automatic
        && !matches!(ability.role(), Some((Role::Stop, _)))
        && !ability.params.values().any(takes_any_word)
}

/// The cells, places or directions that an ability is offered for.
fn places(world: &World, derived: &DerivedStats, id: Id<Ability>, is_own: bool) -> Vec<Aim> {
    let ability = &world.rules[id];
    let listed = || Span::of(world, derived, id).actions(world).map(|(_, aim)| aim).collect();
    let chooses = || Vec::from_iter(ability.auto.as_ref().map(|_| Aim::None));
    if world.space.has_whole_coordinates() {
        return match ability.plan.needs_unit && !is_own && reaches_far(ability) {
            true => chooses(),
            false => listed(),
        };
    }
    let is_rally = ability.effects.values().any(|it| matches!(it.kind, EffectKind::Rally { .. }));
    if ability.delivery.mount().is_some() {
        vec![Aim::None]
    } else if ability.plan.needs_unit {
        chooses()
    } else if let Some(reach) = &ability.reach {
        let [least, most] = [&reach.min_range, &reach.range]
            .map(|limit| limit.as_ref().map(|it| it.of_unit(|stat| derived.stat(stat)).to_f64()));
        let least = least.unwrap_or(0.0);
        ring(world, most.map_or(least + STRIDE, |most| (least + most) / 2.0))
    } else if ability.goes_far() || is_rally {
        ring(world, STRIDE)
    } else {
        listed()
    }
}

/// The places on the plane at a distance in each direction.
fn ring(world: &World, metres: f64) -> Vec<Aim> {
    let metres = metres.min(FARTHEST.to_f64());
    let place = |&dir| {
        let one_metre = world.space.coordinates(world.space.step(Default::default(), dir)?);
        world.space.nearest_point(one_metre.map(|along| along * metres)).map(Aim::Offset)
    };
    world.space.dirs().iter().filter_map(place).collect()
}

/// The nearest units, for an ability that may reach more of them than its places do.
fn units(world: &World, ability: &Ability) -> impl Iterator<Item = Mark> + use<> {
    let sort = ability.reach.as_ref().and_then(|reach| reach.target.as_ref());
    let is_hostile = ability.plan.attacks || sort.is_some_and(|it| it.relation == Relation::Enemy);
    let is_aimed =
        ability.reach.is_some() && ability.delivery.mount().is_none() || !ability.route.is_empty();
    let is_wanted = is_aimed
        && (is_hostile || ability.plan.needs_unit)
        && (reaches_far(ability) || !world.space.has_whole_coordinates());
    let among = if is_hostile { Among::Enemies } else { Among::Others };
    (0..if is_wanted { NEAREST } else { 0 }).map(move |rank| Mark::Nearest(among, rank))
}

/// Whether any unit could use it beyond the next cell.
fn reaches_far(ability: &Ability) -> bool {
    let range = ability.reach.as_ref().and_then(|reach| reach.range.as_ref());
    ability.approach.is_some() || range.is_none_or(|it| it.of_unit(|_| FARTHEST) > Fixed::ONE)
}

/// Each set of arguments that an ability is offered with. There is none if it needs one that cannot be listed.
fn arguments(ability: &Ability) -> Vec<Args> {
    let is_needed = |param: &Param| !param.optional && param.default.is_none();
    let mut sets: Vec<Vec<(Name, Arg)>> = vec![Vec::new()];
    for (name, param) in &ability.params {
        let values = values(param);
        if values.is_empty() || sets.len() * values.len() > MOST_ARGUMENTS && !is_needed(param) {
            if is_needed(param) {
                return Vec::new();
            }
            continue;
        }
        let with_each = |set: &Vec<_>| {
            let with = |value: &Arg| [&set[..], &[(name.clone(), value.clone())]].concat();
            Vec::from_iter(values.iter().map(with))
        };
        sets = sets.iter().flat_map(with_each).take(MOST_ARGUMENTS.max(values.len())).collect();
    }
    let bare = (!ability.params.values().any(is_needed)).then_some(None);
    let given = sets.into_iter().filter(|set| !set.is_empty()).map(|set| Some(Arc::new(set)));
    bare.into_iter().chain(given).collect()
}

/// Each word that a parameter allows, eight bearings, or the ends and the middle of its bounds.
fn values(param: &Param) -> Vec<Arg> {
    let numbers = match (param.kind, param.min.zip(param.max)) {
        (ParamKind::Text, _) => {
            return param.choices.iter().flatten().cloned().map(Arg::Text).collect();
        }
        _ if param.input == Some(ParamInput::Bearing) => {
            Vec::from_iter((0..8).map(|eighth| Fixed::whole(eighth * 45)))
        }
        (_, Some((min, max))) => {
            vec![min, Fixed::from_millionths(min.millionths().midpoint(max.millionths())), max]
        }
        (_, None) => Vec::new(),
    };
    numbers.into_iter().map(Arg::Number).collect()
}
