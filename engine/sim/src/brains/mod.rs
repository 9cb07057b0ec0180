//! Brains: what plays a unit or a team. Each knows only what its team does, and only gives orders.

mod programs;
pub(crate) mod random;
pub mod tactics;

use crate::tick::resources::Work;
use crate::turns;
use std::collections::BTreeSet;

use quarrel_rules::{Brain, Id};

use self::tactics::{Memories, Surveys};
use crate::orders::Batch;
use crate::scripts::{commands, invoke};
use crate::teams::{Seat, seats};
use crate::{
    Call, Callee, Cause, Command, Owner, StateKey, TeamId, Tick, Transaction, UnitId, World,
};

/// What the built-in brains keep.
#[derive(Clone, Debug, Default)]
pub(crate) struct Brains {
    pub memories: Memories,
    surveys: Surveys,
    choices: random::ChoiceLists,
}

impl Brains {
    pub fn drop_caches(&mut self) {
        self.surveys.clear();
    }
}

/// Whether any unit or team has a scripted brain, which may ask who is near.
pub(crate) fn look_around(world: &World) -> bool {
    scripted(world).next().is_some()
}

fn scripted(world: &World) -> impl Iterator<Item = &Brain> {
    // Units of no team can have a team's brain too.
    let teams = (0..world.teams.slots()).map(TeamId::new);
    let of_teams = teams.flat_map(|team| world.teams[team].brains()).copied();
    world.units.brains().chain(of_teams).map(|id| &world.rules[id]).filter(|brain| !brain.random)
}

#[inline]
fn thinks_now(world: &World, brain: &Brain) -> bool {
    !brain.about.disabled && turns::is_time_for(world, brain)
}

/// Calls the scripted brains that are due, and adds their orders to `orders`. They all see the same
/// world, since orders wait.
pub(crate) fn think(tick: &mut Tick<'_>, orders: &mut Batch) {
    if !scripted(tick.world).any(|brain| thinks_now(tick.world, brain)) {
        return;
    }
    let (mut thought, given) = (Transaction::default(), orders.len());
    for team in (0..tick.world.teams.slots()).map(TeamId::new) {
        let side = &tick.world.teams[team];
        if side.is_in()
            && turns::team_may_act(tick.world, team)
            && !Seat::Team(team).is_held(tick.world)
        {
            for brain in side.brains().to_vec() {
                call(tick, brain, (team, None), &mut thought, orders);
            }
        }
    }
    for index in 0..tick.world.units.listed_living().len() {
        let id = tick.world.units.listed_living()[index];
        let unit = &tick.world[id];
        if let Some(brain) = unit.brain.filter(|&brain| unit.alive && !tick.rules[brain].team)
            && turns::may_act(tick.world, id)
            && !seats::is_held(tick.world, id)
        {
            call(tick, brain, (unit.team, Some(id)), &mut thought, orders);
        }
    }
    if orders.len() == given && only_std_brains_play(tick.world) {
        turns::end_if_idle(tick.world);
    }
}

/// Whether the side whose turn it is has brains, and all are `std` ones that have just thought. Each minds
/// its own unit, so none of them can tell that the turn is done.
fn only_std_brains_play(world: &World) -> bool {
    let Some(turn) = world.turns.latest() else { return false };
    let own = turn.units(world).into_iter().filter_map(|id| world[id].brain);
    let mut brains = own.chain(world.teams[turn.team].brains().iter().copied()).peekable();
    let is_std = |brain: &Brain| {
        brain.lua.is_some_and(|it| world.rules.names.functions[it.index()].pack == Id::default())
    };
    brains.peek().is_some()
        && brains.all(|id| is_std(&world.rules[id]) && thinks_now(world, &world.rules[id]))
}

/// Calls a brain for a team or for one of its units. `thought` is only lent for its memory.
#[inline]
fn call(
    tick: &mut Tick<'_>,
    id: Id<Brain>,
    (team, unit): (TeamId, Option<UnitId>),
    thought: &mut Transaction,
    orders: &mut Batch,
) {
    let brain = &tick.rules[id];
    if !thinks_now(tick.world, brain) {
        return;
    } else if let (Some(unit), Some(_)) = (unit, &brain.program) {
        return programs::update(tick, id, unit, orders);
    }
    let Some(function) = brain.lua else { return };
    let cause = Cause { source: unit, team, ..Cause::default() };
    let call = Call {
        state: Some(StateKey::Brain(team, unit, id)),
        side: Some(team),
        ..Call::new(Callee::Linked(function), cause).of(Some(Owner::Brain(id)), tick.rules)
    };
    thought.restart();
    if invoke::attempt(tick, &call, thought).is_some() && invoke::commit(tick, &call, thought) {
        obey(tick, &call, &mut thought.commands, orders);
    }
    tick.settle();
}

/// Takes the orders that a brain gave to units which nobody outside holds, and carries out the rest.
#[inline]
fn obey(tick: &mut Tick<'_>, call: &Call<'_>, commands: &mut Vec<Command>, orders: &mut Batch) {
    for command in commands.drain(..) {
        if let Command::Order(order) = &command
            && !invoke::charge(tick, call, Work::Report(1 + order.size() as u64 / 16))
        {
            return;
        }
        match command {
            Command::Order(order) if order.others.is_some() => {
                orders
                    .extend(order.for_units(|id| (!seats::is_held(tick.world, id)).then_some(id)));
            }
            Command::Order(order) if seats::is_held(tick.world, order.unit) => {}
            Command::Order(order) => orders.push_order(order),
            other => drop(commands::obey(tick, other, call, &call.cause)),
        }
    }
}

/// After a reload, gives each unit that had its type's brain the brain that its type has now.
pub(crate) fn follow_types(old: &World, new: &mut World) {
    let rules = new.rules.clone();
    let (mut dropped, mut taken) = (BTreeSet::new(), BTreeSet::new());
    for id in old.units.in_match() {
        let (was, before, of_type) = (&old[id], new[id].brain, rules[new[id].kind].brain);
        if was.brain == old.rules[was.kind].brain && before != of_type {
            new.units.set_brain(id, of_type);
            dropped.extend(before.map(|brain| (was.home_team(), brain)));
        }
        taken.extend(new[id].brain.filter(|&it| rules[it].team).map(|it| (was.home_team(), it)));
    }
    new.teams.retain_brains(|team, brain| {
        rules[brain].team && (!dropped.contains(&(team, brain)) || taken.contains(&(team, brain)))
    });
    for (team, brain) in taken {
        new.teams.add_brain(team, brain);
    }
}
