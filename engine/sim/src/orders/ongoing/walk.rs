//! `travel` where there are cells: a standing order that takes a step whenever it can.
//!
//! The order's target is where it is going, and its path is the way that it has found so far.

use std::collections::BTreeSet;

use quarrel_rules::{Ability, Fixed, Id};
use quarrel_space::{Blocks, Metric, Point};
use rustc_hash::FxHashSet;

use super::approach::MOST_CELLS;
use super::convoy::{self, Convoy};
use crate::ability::{self, Unseen, cadence};
use crate::events::emit;
use crate::orders::{Pursuit, ongoing::agenda, ongoing::journey, refusals};
use crate::scripts::inquiry::inquire;
use crate::space::paths::{Goal, Pathfinder};
use crate::space::{Cover, Fares};
use crate::tick::resources::{self, Work};
use crate::tick::toss::{Toss, occasion};
use crate::{Cause, Order, Refusal, Target, Tick, UnitId, UseContext, World, perception};

/// A walker gives up when it has waited this often behind others that are getting nowhere either.
const PATIENCE: u8 = 16;
const RETHINK_EVERY: u8 = 4;
/// To pass another walker, it rejoins its way within so many cells, by a search of so many.
const REJOIN_WITHIN: usize = 6;
const DETOUR_CELLS: u64 = 40;

/// What a walker does on one tick.
enum Next {
    Step,
    /// With how often it has now waited.
    Wait(u8),
    /// Its own group stands between it and its place, so it stays at the edge of that.
    Settle,
    GiveUp,
}

/// Makes an order that is aimed at a place or a unit, or that lists its cells, stand until it arrives.
pub(in crate::orders) fn prepare(world: &World, order: &mut Order) -> Result<(), Refusal> {
    let goal = match (order.target, order.path.back()) {
        (Target::Point(goal), _) | (_, Some(&goal)) => goal,
        (Target::Unit(other), _) => {
            let team = world[order.unit].team;
            Refusal::NotVisible(Unseen::Target)
                .unless(perception::sees_unit(world, team, other))?;
            order.party = Some(world[other].at);
            world[other].at
        }
        (Target::None | Target::Dir(_), None) => return Ok(()),
    };
    (order.target, order.repeat) = (Target::Point(goal), true);
    Ok(())
}

/// The cell that the standing order at a place in a unit's list steps into on this tick, if any.
#[inline(never)]
pub(in crate::orders) fn next_cell(tick: &mut Tick<'_>, id: UnitId, place: usize) -> Option<Point> {
    let world = &*tick.world;
    let order = &world[id].extras().standing[place];
    let (ordered, walk) = (order.ability, ability::route(world, id, order.ability));
    let Target::Point(goal) = order.target else { return None };
    if world[id].at == goal {
        arrive(tick, id, ordered);
        return None;
    }
    let (mut order, halts_for) = (order.clone(), tick.rules[walk].plan.halts_for);
    if !cadence::is_ready(world, id, walk)
        || halts_for.is_some_and(|weapon| ability::has_target(tick, id, weapon))
    {
        return None;
    }
    let cause = Cause { source: Some(id), ability: Some(ordered), ..Cause::default() };
    let (mut searched, convoy) = (0, Convoy::of(tick.world, &order));
    let next = inquire(tick, &cause, |world, hooks| {
        let fares = || Fares::new(world, (id, Some(walk)), world[id].team, hooks);
        match decide(world, &mut order, goal, &fares, &mut searched) {
            Next::GiveUp
                if order.party.is_some() && is_crowded_out(world, id, goal, &mut searched) =>
            {
                Next::Settle
            }
            next => next,
        }
    });
    if let Some(convoy) = convoy {
        convoy.offer(tick.world, &order.path, searched);
    }
    resources::work(tick, Work::Search(searched), &cause);
    let cell = order.path.front().copied().filter(|_| matches!(next, Next::Step));
    match next {
        Next::GiveUp => give_up(tick, id, ordered),
        Next::Settle => arrive(tick, id, ordered),
        Next::Step => {}
        Next::Wait(waits) => order.set_pursuit(Pursuit { waits, ..order.pursuit() }),
    }
    if let Some(kept) =
        tick.world.units.standing_mut(id).iter_mut().find(|it| it.ability == ordered)
    {
        *kept = order;
    }
    cell
}

fn decide<'a>(
    world: &'a World,
    order: &mut Order,
    goal: Point,
    fares: &dyn Fn() -> Fares<'a>,
    searched: &mut u64,
) -> Next {
    let (id, unit) = (order.unit, &world[order.unit]);
    let (build, chart) = (unit.derived.build(), world.chart(Some(unit.team)));
    let is_known = |it| it != id && perception::sees_unit_with(world, unit.team, Some(id), it);
    // A team knows only its own units' orders.
    let stays = |it| is_known(it) && !(world[it].team == unit.team && agenda::is_going(world, it));
    let leads_on = |&next: &Point| {
        journey::is_beside(world, id, next)
            && chart.passable(build, next)
            && !chart.needs_detour(build, unit.at, next)
            && world.space.in_the_way(build, next, stays).is_none()
    };
    if !order.path.front().is_some_and(leads_on) {
        let shared = convoy::join(world, order, &Pathfinder::new(fares(), stays), goal, searched);
        order.path =
            shared.unwrap_or_else(|| way_toward(world, id, (fares, &stays), goal, searched)).into();
    }
    let Some(&next) = order.path.front() else { return Next::GiveUp };
    let waits = order.pursuit().waits;
    let toss = Toss::new(world, occasion::WAIT).by(world.units.lot(id));
    let Some(other) = world.space.in_the_way(build, next, is_known) else {
        if order.pursuit().left == Some(unit.at) && gives_way(world, id, next) {
            return Next::Wait(0);
        }
        order.set_pursuit(Pursuit { left: Some(unit.at), waits: 0, ..order.pursuit() });
        return Next::Step;
    };
    if waits > 0 && waits.is_multiple_of(RETHINK_EVERY) {
        // Ways that have been patched can lock walkers together, so it finds a whole new one.
        let mut left = MOST_CELLS;
        order.path =
            Pathfinder::new(fares(), is_known).to_cell(goal, &mut left).unwrap_or_default().into();
        *searched += MOST_CELLS - left;
        if !order.path.is_empty() {
            return Next::Step;
        }
    } else if waits > 0 && toss.below(2) == 0 {
        let is_free = |&cell: &Point| world.space.in_the_way(build, cell, is_known).is_none();
        let mut left = DETOUR_CELLS;
        let rejoined = order.path.iter().take(REJOIN_WITHIN).position(is_free);
        let detour = rejoined
            .and_then(|at| Pathfinder::new(fares(), is_known).to_cell(order.path[at], &mut left));
        *searched += DETOUR_CELLS - left;
        if let (Some(rejoined), Some(detour)) = (rejoined, detour) {
            order.path = detour.into_iter().chain(order.path.drain(rejoined + 1..)).collect();
            return Next::Step;
        }
    }
    // The head of a queue that is moving has not waited at all.
    let ahead = world[other].extras().standing.iter().map(|it| it.pursuit().waits).max();
    match waits.min(ahead.unwrap_or(0)) + 1 {
        PATIENCE.. => Next::GiveUp,
        waits => Next::Wait(waits),
    }
}

/// Those that step at once may want one cell for ever. So after a step that has failed, only one of a
/// team tries, and that one waits on a third of its tries in case the other is of another team.
fn gives_way(world: &World, id: UnitId, cell: Point) -> bool {
    let toss = Toss::new(world, occasion::WAIT);
    let rank = |id: UnitId| toss.of_unit(world.units.lot(id));
    let goes_first = |other: UnitId| {
        world[other].team == world[id].team
            && rank(other) < rank(id)
            && world[other].extras().standing.iter().any(|it| it.path.front() == Some(&cell))
    };
    world.space.neighbours(cell).filter_map(|it| world.space.occupant(it)).any(goes_first)
        || toss.by(world.units.lot(id)).below(3) == 0
}

/// The cheapest way to a cell, round the units that `stays` accepts. If those bar every way, it ends as far
/// along the way through them as it can, or nearer still on the same side of walls. If terrain does,
/// it ends as near to the cell as it can.
fn way_toward<'a>(
    world: &'a World,
    id: UnitId,
    (fares, stays): (&dyn Fn() -> Fares<'a>, &dyn Fn(UnitId) -> bool),
    goal: Point,
    searched: &mut u64,
) -> Vec<Point> {
    let mut search = |find: &mut dyn FnMut(&mut u64) -> Option<Vec<Point>>| {
        let mut left = MOST_CELLS;
        let way = find(&mut left);
        *searched += MOST_CELLS - left;
        way
    };
    let gap = |cell| world.space.distance(Metric::Euclidean, cell, goal);
    let (finder, here) = (Pathfinder::new(fares(), stays), world[id].at);
    let (mut reached, mut nearest, mut in_view) = (FxHashSet::default(), here, here);
    let chart = world.chart(Some(world[id].team));
    let whole = search(&mut |left| {
        let accepts = |cell| {
            reached.insert(cell);
            if gap(cell) < gap(nearest) {
                nearest = cell;
            }
            if gap(cell) < gap(in_view) && chart.clear_of_terrain(cell, goal, Blocks::Shots) {
                in_view = cell;
            }
            cell == goal
        };
        finder.to_goal(Goal { near: goal, slack: Fixed::ZERO, accepts }, left)
    });
    if let Some(way) = whole {
        return way;
    }
    let end = match search(&mut |left| Pathfinder::new(fares(), |_| false).to_cell(goal, left)) {
        Some(way) => {
            let furthest = way.into_iter().rfind(|cell| reached.contains(cell)).unwrap_or(here);
            if in_view != here && gap(in_view) < gap(furthest) { in_view } else { furthest }
        }
        None => nearest,
    };
    search(&mut |left| finder.to_cell(end, left)).unwrap_or_default()
}

/// Whether a unit is next to its goal, or touches a crowd of its own team that stands round that.
fn is_crowded_out(world: &World, id: UnitId, goal: Point, searched: &mut u64) -> bool {
    let unit = &world[id];
    if !world.chart(Some(unit.team)).passable(unit.derived.build(), goal) {
        return false;
    }
    let (mut next, mut crowd) = (vec![goal], BTreeSet::new());
    while let Some(cell) = next.pop() {
        *searched += 8;
        for other in world.space.neighbours(cell).filter_map(|it| world.space.occupant(it)) {
            if other == id {
                return true;
            } else if world[other].team == unit.team
                && !agenda::is_going(world, other)
                && crowd.insert(other)
            {
                next.extend(Cover::of(world, other).cells(&world.space));
            }
        }
    }
    false
}

fn give_up(tick: &mut Tick<'_>, id: UnitId, ordered: Id<Ability>) {
    let context = UseContext::new(tick.world, id, ability::route(tick.world, id, ordered), None);
    tick.world.units.retain_standing(id, |it| it.ability != ordered);
    refusals::report(tick, ordered, &context, Refusal::NoPath.into());
}

/// Ends a unit's walk if the step that it has just taken was the last.
#[inline(never)]
pub(crate) fn note_step(tick: &mut Tick<'_>, id: UnitId) {
    let (world, here) = (&*tick.world, Target::Point(tick.world[id].at));
    let is_over = |order: &&Order| order.target == here && agenda::routed(world, order).plan.walks;
    if let Some(order) = world[id].extras().standing.iter().find(is_over) {
        arrive(tick, id, order.ability);
    }
}

fn arrive(tick: &mut Tick<'_>, id: UnitId, ordered: Id<Ability>) {
    tick.world.units.retain_standing(id, |order| order.ability != ordered);
    let (at, walk) = (tick.world[id].at, ability::route(tick.world, id, ordered));
    emit!(
        tick,
        Some(id),
        Arrived { unit: id, ability: tick.rules.reported_name(walk).clone(), at }
    );
}
