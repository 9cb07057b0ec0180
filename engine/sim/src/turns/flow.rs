//! Starting and ending turns, and all that happens as they do.

use quarrel_rules::{HP, Refill, Stage, SystemHook, Turns as Mode, UnitHook};

use super::{Boundary, Turn, are_taken, as_tick, starts_now};
use crate::ability::{cadence, channel, windup};
use crate::delivery::{area, homing};
use crate::effects::timers;
use crate::events::emit;
use crate::scripts::hooks::{self, News};
use crate::teams::{NO_TEAM, shared};
use crate::tick::lineup;
use crate::tick::toss::{Toss, occasion};
use crate::units::{pools, statuses};
use crate::{Cause, TeamId, Tick, UnitId, World};

/// Starts a turn, if this tick is the first of one.
#[inline]
pub(crate) fn begin(tick: &mut Tick<'_>) {
    if !are_taken(tick.world) {
        if starts_now(tick.world) {
            cross(tick, Boundary { is_start: true, turn: None, starts_round: true });
        }
    } else if tick.world.turns.running().is_none() {
        start_next(tick);
    }
}

/// Ends the turn, if this tick was its last.
#[inline]
pub(crate) fn finish(tick: &mut Tick<'_>) {
    let (now, most) = (tick.world.tick(), tick.rules.game.ticks_per_turn);
    if !are_taken(tick.world) {
        if now.is_multiple_of(most) {
            cross(tick, Boundary { is_start: false, turn: None, starts_round: false });
        }
        return;
    }
    let world = &mut *tick.world;
    let Some(mut turn) = world.turns.running().copied() else { return };
    if !turn.unit.map_or(world.teams[turn.team].is_in(), |id| world[id].alive) {
        turn.ending_since.get_or_insert(now);
    }
    let has_lasted = |since: u32| now.saturating_sub(since) >= most.saturating_sub(1);
    turn.is_over = turn.ending_since.is_some_and(|since| has_lasted(since) || !is_busy(world))
        || has_lasted(turn.started_on) && !turn.is_held(world);
    world.turns.latest = Some(turn);
    if turn.is_over {
        cross(tick, Boundary { is_start: false, turn: Some(turn), starts_round: false });
    }
}

/// Has the present turn end once its side's paths, wind-ups and shots are done. Returns whether there is one.
pub fn request_end(world: &mut World) -> bool {
    let now = world.tick();
    let turn = world.turns.latest.as_mut().filter(|turn| !turn.is_over);
    turn.map(|turn| turn.ending_since.get_or_insert(now)).is_some()
}

/// Ends the turn of brains that cannot end it themselves and have given no order, unless waiting could
/// give them something to do.
pub(crate) fn end_if_idle(world: &mut World) {
    let Some(turn) = world.turns.running().copied().filter(|turn| !turn.is_held(world)) else {
        return;
    };
    let last = turn.started_on.saturating_add(world.rules.game.ticks_per_turn);
    let is_waiting = |id: UnitId| {
        let routed =
            world[id].derived.abilities().iter().map(|&it| crate::ability::route(world, id, it));
        let mut waits = routed.filter_map(|ability| cadence::ready_in(world, id, ability));
        waits.any(|wait| wait > 0 && world.tick().saturating_add(wait) < last)
    };
    if !is_busy(world) && !turn.units(world).into_iter().any(is_waiting) {
        request_end(world);
    }
}

/// Whether the side whose turn it is has a path or a wind-up under way, or any shot is in flight.
pub fn is_busy(world: &World) -> bool {
    let Some(turn) = world.turns.running() else { return false };
    let is_soon = |due| {
        as_tick(due)
            .is_some_and(|due| due - world.tick().min(due) <= world.rules.game.ticks_per_turn)
    };
    let is_under_way = |id: UnitId| {
        let (unit, extras) = (&world[id], world[id].extras());
        let mut walks = extras.standing.iter().filter_map(|order| match order.path.back() {
            Some(&last) => (order.path.len() > 1 || last != unit.at).then_some(order.ability),
            None => world.rules[order.ability].approach,
        });
        let is_resting = |walk| {
            cadence::ready_in(world, id, walk)
                .is_some_and(|it| it > 0 && is_soon(world.tick().saturating_add(it)))
        };
        extras.windup.as_ref().is_some_and(|windup| is_soon(windup.due()))
            || crate::travel::is_under_way(unit)
            || unit.moved_on == world.tick()
                && extras.agenda.as_ref().is_some_and(|it| it.has_work())
            || walks.any(|walk| unit.moved_on == world.tick() || is_resting(walk))
    };
    world.projectiles.count() > 0
        || world.homing.iter().next().is_some_and(|shot| is_soon(shot.lands))
        || turn.units(world).into_iter().any(is_under_way)
}

fn start_next(tick: &mut Tick<'_>) {
    let world = &mut *tick.world;
    let last = world.turns.latest;
    let in_this_round = last.and_then(|last| next_side(world, last.team));
    let Some((team, unit)) = in_this_round.or_else(|| start_round(world)) else { return };
    let starts_round = in_this_round.is_none();
    let (round, number) = last.map_or((0, 0), |last| (last.round, last.number));
    let turn = Turn {
        team,
        unit,
        round: round.saturating_add(starts_round.into()),
        number: number.saturating_add(1),
        started_on: world.tick(),
        ending_since: None,
        is_over: false,
    };
    world.turns.latest = Some(turn);
    cross(tick, Boundary { is_start: true, turn: Some(turn), starts_round });
}

/// Whether this round, or a later one, has had its last turn.
pub(crate) fn has_finished_round(world: &World, round: u32) -> bool {
    if !are_taken(world) {
        return world.tick() / world.rules.game.ticks_per_turn.max(1) >= round;
    }
    let Some(turn) = world.turns.latest else { return false };
    let has_more = || match turn.unit {
        Some(_) => world.turns.to_come.iter().any(|&id| takes_turns(world, id)),
        None => world.teams.ids().skip(turn.team.index()).any(|team| world.teams[team].is_in()),
    };
    turn.round > round || turn.round == round && turn.is_over && !has_more()
}

/// Who is next in this round, after a turn of a team's.
fn next_side(world: &mut World, last: TeamId) -> Option<(TeamId, Option<UnitId>)> {
    if world.rules.game.turns == Mode::Teams {
        let mut later = world.teams.ids().skip(last.index());
        return later.find(|&team| world.teams[team].is_in()).map(|team| (team, None));
    }
    while let Some(id) = world.turns.to_come.pop() {
        if takes_turns(world, id) {
            return Some((world[id].team, Some(id)));
        }
    }
    None
}

fn takes_turns(world: &World, id: UnitId) -> bool {
    world[id].alive && world[id].team != NO_TEAM && world.teams[world[id].team].is_in()
}

fn start_round(world: &mut World) -> Option<(TeamId, Option<UnitId>)> {
    if let Mode::Initiative(stat) = world.rules.game.turns {
        let mut units = Vec::from_iter(world.units.living().filter(|&id| takes_turns(world, id)));
        let toss = Toss::new(world, occasion::INITIATIVE);
        units.sort_by_cached_key(|&id| {
            (world.stat(&world[id], stat), toss.of_unit(world.units.lot(id)))
        });
        world.turns.to_come = units;
    }
    next_side(world, NO_TEAM)
}

/// Everything that happens as a turn starts or ends.
#[inline(never)]
fn cross(tick: &mut Tick<'_>, boundary: Boundary) {
    let Boundary { is_start, turn, starts_round } = boundary;
    let (team, unit) =
        (turn.and_then(|it| tick.world.teams.name(it.team)).cloned(), turn.and_then(|it| it.unit));
    match turn {
        Some(Turn { round, .. }) if is_start => {
            emit!(tick, None, TurnStarted { team: team.clone(), unit, round })
        }
        Some(Turn { round, .. }) => {
            emit!(tick, None, TurnEnded { team: team.clone(), unit, round })
        }
        None => {}
    }
    if is_start {
        shared::refill(tick, turn.map(|turn| turn.team), starts_round);
    }
    if tick.world.turns.is_counting {
        timers::count_turn(tick.world, boundary);
        homing::count_turn(tick.world, boundary);
        area::count_turn(tick, boundary);
    }
    if tick.world.turns.is_counting || tick.rules.units_follow_turns {
        cross_for_units(tick, boundary);
    }
    tick.settle();
    let fields = [("team", team.as_ref().into()), ("unit", unit.into())];
    hooks::of_systems_with(
        tick,
        if is_start { SystemHook::TurnStarted } else { SystemHook::TurnEnded },
        &fields,
    );
    if is_start {
        hooks::of_systems(tick, SystemHook::TurnStart);
    }
}

/// Those that take no turns start one with each round, which ends as the next begins.
fn cross_for_units(tick: &mut Tick<'_>, Boundary { is_start, turn, starts_round }: Boundary) {
    let world = &*tick.world;
    let own = turn.map_or_else(|| world.units.living().collect(), |turn| turn.units(world));
    let own = lineup::of_units(world, Stage::Timers, own);
    if let Some(turn) = turn.filter(|_| starts_round) {
        let idle =
            world.units.living().filter(|&id| !takes_turns(world, id) && !turn.includes(world, id));
        let idle = lineup::of_units(world, Stage::Timers, idle);
        if turn.round > 1 {
            end_for(tick, &idle);
        }
        start_for(tick, &idle);
    }
    if is_start { start_for(tick, &own) } else { end_for(tick, &own) }
}

/// All are ready before any hook runs, so that none undoes what another's has done.
fn start_for(tick: &mut Tick<'_>, units: &[UnitId]) {
    let rules = tick.rules;
    for &id in units {
        cadence::count_turn(tick.world, id);
        windup::count_turn(tick.world, id);
        channel::count_turn(tick.world, id, true);
        for &pool in
            rules.pools.iter().chain(&[HP]).filter(|&&it| rules[it].refill == Some(Refill::Turn))
        {
            if tick.world[id].hp > quarrel_rules::Fixed::ZERO {
                pools::change(tick, id, pool, tick.world[id].max(pool), &Cause::default());
            }
        }
    }
    for &id in units {
        statuses::start_turn(tick, id);
        tell(tick, id, UnitHook::TurnStarted);
    }
}

/// What a hook gives as the turn ends does not count that turn.
fn end_for(tick: &mut Tick<'_>, units: &[UnitId]) {
    let spent = Vec::from_iter(units.iter().map(|&id| statuses::count_turn(tick.world, id)));
    for &id in units {
        channel::count_turn(tick.world, id, false);
        if are_taken(tick.world) {
            crate::orders::ongoing::journey::end_with_turn(tick.world, id);
        }
        tell(tick, id, UnitHook::TurnEnded);
    }
    for (&id, serials) in units.iter().zip(spent) {
        statuses::end_turn(tick, id, serials);
        tick.settle();
    }
}

fn tell(tick: &mut Tick<'_>, id: UnitId, moment: UnitHook) {
    if tick.world[id].alive {
        let cause = Cause::default().taken_over_by(tick.world, id);
        hooks::notify(tick, id, moment, News::to(id, &cause, None));
    }
    tick.settle();
}
