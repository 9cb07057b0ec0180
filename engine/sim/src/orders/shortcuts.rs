//! Ways to resolve orders without the whole pipeline. Each is chosen by what the ability is and
//! what is listening, and leaves the match just as the pipeline would have.

use std::hint::select_unpredictable;
use std::sync::Arc;

use quarrel_rules::{Ability, BareMove, Id, Phase, Relation, ShortHops, Ticks};
use quarrel_space::{Point, prefetch};
use smallvec::SmallVec;

use super::line::Turn;
use super::{Aim, Pending, Source};
use crate::ability::{self, LastUse};
use crate::events::{Extra, MoveReason, emit};
use crate::units::{AHEAD, DerivedStats, Movers, UnitExtras, touched};
use crate::{EventKind, Target, Tick, Unit, UnitId, World, teams};

/// Orders are taken so many at a time, in one short loop after another. Each loop starts to fetch
/// from memory what the next one reads.
const CHUNK: usize = 32;
/// Bare moves are reported so many at a time.
const MOST_UNTOLD: usize = 128;
const MOVE_EVENTS: [EventKind; 3] = [EventKind::Used, EventKind::Moved, EventKind::Refused];

/// Whether a standing order or an automatic ability is sure to be refused, and to tell nobody.
#[inline(always)]
pub(super) fn is_in_vain(world: &World, pending: &Pending) -> bool {
    let unit = &world[pending.unit];
    match (pending.source, pending.aim) {
        (Source::Auto, _) => ability::finds_nobody(world, pending.unit, pending.ability),
        (Source::Standing, Aim::Point(to)) if world.rules[pending.ability].plan.queues_up => {
            let ahead = world.space.occupant(to).filter(|&it| world[it].team == unit.team);
            let chart = || world.chart(Some(unit.team));
            ahead.is_some() && chart().is_open_step(unit.derived.build(), unit.at, to)
        }
        _ => false,
    }
}

/// Adds to `turns` each of `orders`, but for those for one tick that are aimed where they find no unit
/// that they could be used on. Those would be refused, for as long as no unit moves, enters or
/// changes sides.
#[inline(never)]
pub(super) fn sift(world: &World, orders: &[Pending], turns: &mut Vec<Turn>) {
    let (units, abilities) = (world.units.stored(), &world.rules.definitions.abilities[..]);
    let (occupants, now, shift) = (world.space.occupants(), world.tick(), world.space.shifter());
    let (mut aims, mut found) = ([None; CHUNK], [None; CHUNK]);
    for (first, chunk) in (0..).step_by(CHUNK).zip(orders.chunks(CHUNK)) {
        for (pending, aim) in chunk.iter().zip(&mut aims) {
            // The orders are sorted by unit.
            prefetch(units.as_ptr().wrapping_add(pending.unit.index() + 4 * CHUNK));
            let (user, needs) = (
                &units[pending.unit.index()],
                abilities[pending.ability.index()].plan.needs_occupant,
            );
            *aim = needs.filter(|_| pending.source == Source::Once).and_then(|relation| {
                let at = match pending.aim {
                    Aim::Offset(by) => shift(user.at_start_of(now), by),
                    _ => place_aimed_at(world, pending)?,
                };
                occupants.fetch(at);
                Some((at, user.team, relation == Relation::Enemy))
            });
        }
        for (aim, found) in aims[..chunk.len()].iter().zip(&mut found) {
            *found = aim.and_then(|(at, ..)| occupants.at(at));
            prefetch(units.as_ptr().wrapping_add(found.map_or(0, UnitId::index)));
        }
        let (mut kept, mut count) = ([Turn::default(); CHUNK], 0);
        for (place, (aim, found)) in (first..).zip(aims[..chunk.len()].iter().zip(found)) {
            // Whether a unit stands there is as good as random, so no branch depends on it.
            let other = units[select_unpredictable(found.is_some(), found, Some(UnitId::new(0)))
                .map_or(0, UnitId::index)]
            .team;
            let may_find = |(_, team, needs_enemy): (_, _, bool)| {
                found.is_some() & (!needs_enemy | teams::may_be_enemies(team, other))
            };
            kept[count % CHUNK] = Turn::at(place);
            count += usize::from(aim.is_none_or(may_find));
        }
        turns.extend_from_slice(&kept[..count]);
    }
}

#[inline(never)]
fn place_aimed_at(world: &World, pending: &Pending) -> Option<Point> {
    match pending.target(world) {
        Target::Point(at) => Some(at),
        Target::Dir(dir) => world.space.step(world[pending.unit].at, dir),
        Target::None | Target::Unit(_) => None,
    }
}

/// Resolves the leading turns that are bare moves and need only a test for room, and reports them.
/// Returns how many there were.
#[inline(never)]
pub(super) fn make_bare_moves(
    tick: &mut Tick<'_>,
    phase: &Phase,
    orders: &[Pending],
    turns: &[Turn],
) -> usize {
    if !tick.is_settled() {
        return 0;
    }
    let turns = &turns[..tick.budget.simple_orders_left().min(turns.len() as u64) as usize];
    let [wants_uses, wants_moves, wants_refusals] = MOVE_EVENTS.map(|it| tick.events.wants(it));
    // Events come after the moves, so they must be of a sort that reads nothing of the world.
    let tells = (wants_uses | wants_moves | wants_refusals)
        && !tick.world.has_fog()
        && tick.world.provenance.is_none()
        && !MOVE_EVENTS.iter().any(|&kind| tick.world.hooked.has(kind));
    if !tells && (wants_uses || wants_moves) {
        return 0;
    }
    let turns = if tells { &turns[..turns.len().min(MOST_UNTOLD)] } else { turns };
    let mut untold = SmallVec::<[Attempt; MOST_UNTOLD]>::new();
    // In fog, a move that finds no room is not always refused.
    let judges_refusals = phase.check_first || tick.world.has_fog();
    let (rules, now, fetches) = (tick.rules, tick.world.tick(), tick.world.units.outgrow_cache());
    let Some(mut movers) = Movers::new(tick.world) else { return 0 };
    let (mut rest, mut uses) = (turns, 0);
    // Orders tend to come in long runs, for one ability and for units that share their stats.
    while let Some(first) = rest.first().map(|turn| &orders[turn.place()]) {
        let (id, source, derived) = (first.ability, first.source, &movers.unit(first.unit).derived);
        let (ability, shared, layer) = (&rules[id], Arc::as_ptr(derived), derived.build().layer);
        let (Some(how), Some(used)) = (ability.plan.bare_move, LastUse::new(now, id)) else {
            break;
        };
        let is_able = derived.moves_freely() && derived.has_ability(rules, id);
        if matches!(source, Source::Windup | Source::Single)
            || !is_able
            || !movers.cells.set_layer(layer)
        {
            break;
        }
        let refusal_matters = judges_refusals
            || source == Source::Standing
            || wants_refusals && !(tells && source == Source::Once);
        let run = Run { orders, id, ability, source, shared, used, now, refusal_matters, fetches };
        let before = rest.len();
        if tells {
            uses += run.go(&mut movers, how, &mut rest, |attempt| untold.push(attempt));
        } else {
            if let BareMove::Jump { short, .. } = how
                && !refusal_matters
            {
                uses += run.hop(&mut movers, short, &mut rest);
            }
            uses += run.go(&mut movers, how, &mut rest, drop);
        }
        if rest.len() == before {
            break;
        }
    }
    match tells {
        true => tell_all(tick, &untold),
        false => tick.world.serials.skip(uses),
    }
    tick.budget.spend_simple_orders(uses);
    turns.len() - rest.len()
}

/// A bare move that has been made or refused.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    order: &'a Pending,
    from: Point,
    to: Point,
    had_room: bool,
}

#[inline(never)]
fn tell_all(tick: &mut Tick<'_>, attempts: &[Attempt<'_>]) {
    for attempt in attempts {
        tell(tick, attempt);
    }
}

/// Numbers a use, and reports what the pipeline would have.
#[inline(always)]
fn tell(tick: &mut Tick<'_>, &Attempt { order, from, to, had_room }: &Attempt<'_>) {
    let (unit, name) = (order.unit, tick.rules.reported_name(order.ability));
    if !had_room {
        if !order.is_silent {
            emit!(tick, Some(unit), often at: Some(from), Refused {
                unit,
                ability: name.clone(),
                reason: "blocked".into(),
                item: Extra::Absent,
                unseen: Extra::Absent,
            });
        }
        return;
    }
    touched::note(tick.world, unit);
    let serial = tick.world.serials.take();
    emit!(tick, Some(unit), often at: Some(from), Used {
        unit,
        ability: name.clone(),
        target: (from == to).then_some(unit),
        at: to,
        r#use: serial,
        args: Extra::Absent,
    });
    if from != to {
        let is_step = tick.rules[order.ability].plan.bare_move == Some(BareMove::Step);
        let reason = if is_step { MoveReason::Step } else { MoveReason::Teleport };
        emit!(tick, Some(unit), often at: Some(to), Moved { unit, from, to, reason });
    }
}

/// What a run of bare moves has in common. Its methods take turns off the front of a list for as long
/// as they belong to it, and return how many of those were not refused.
struct Run<'a> {
    orders: &'a [Pending],
    id: Id<Ability>,
    ability: &'a Ability,
    source: Source,
    shared: *const DerivedStats,
    used: LastUse,
    now: Ticks,
    refusal_matters: bool,
    fetches: bool,
}

impl<'a> Run<'a> {
    /// Whether an order belongs to it, unless its unit's extras say otherwise.
    #[inline(always)]
    fn includes(&self, pending: &Pending, unit: &Unit) -> bool {
        (pending.ability, pending.source, pending.args, pending.arrivals)
            == (self.id, self.source, 0, true)
            && Arc::as_ptr(&unit.derived) == self.shared
            && unit.alive
            && unit.moved_on != self.now
            && unit.last_use.is_free_on(self.now)
    }

    #[inline(never)]
    fn go(
        &self,
        movers: &mut Movers<'_>,
        how: BareMove,
        turns: &mut &[Turn],
        mut note: impl FnMut(Attempt<'a>),
    ) -> u64 {
        // An order for one tick may replace a standing one, and an earlier step may have been slow.
        let is_unbound = |extras: &UnitExtras| {
            (self.source != Source::Once || extras.standing.is_empty())
                && extras.clocks.has_cooled(self.id, self.ability, self.now)
        };
        let mut uses = 0;
        while let [turn, later @ ..] = turns {
            if self.fetches
                && let Some(later) = later.get(AHEAD)
            {
                movers.fetch(self.orders[later.place()].unit.index());
            }
            let pending = &self.orders[turn.place()];
            let unit = movers.unit(pending.unit);
            if !self.includes(pending, unit) || !unit.own_extras().is_none_or(is_unbound) {
                break;
            }
            let Some(to) = movers.cells.destination(how, unit.at, pending.aim) else { break };
            if self.refusal_matters && unit.at != to && !movers.cells.is_free(to) {
                break;
            }
            let from = unit.at;
            let had_room = movers.move_if_room(pending.unit, to, self.used);
            note(Attempt { order: pending, from, to, had_room });
            uses += u64::from(had_room);
            *turns = later;
        }
        uses
    }

    /// [`Run::go`] for short jumps on squares by units with no extras, in half the instructions.
    #[inline(never)]
    fn hop(&self, movers: &mut Movers<'_>, allowed: ShortHops, turns: &mut &[Turn]) -> u64 {
        let Some(mut movers) = movers.on_plain_squares() else { return 0 };
        let (mut hops, mut uses) = ([(UnitId::new(0), Point::default()); CHUNK], 0);
        loop {
            let mut count = 0;
            for (turn, hop) in turns.iter().zip(&mut hops) {
                let pending = &self.orders[turn.place()];
                // Turns mostly come in the order of their units.
                movers.fetch(pending.unit.index() + 2 * CHUNK);
                let unit = movers.unit(pending.unit);
                if !self.includes(pending, unit) || unit.own_extras().is_some() {
                    break;
                }
                let Some(to) = movers.cells.short_hop(allowed, unit.at, pending.aim) else { break };
                movers.cells.fetch(unit.at, to);
                (*hop, count) = ((pending.unit, to), count + 1);
            }
            let mut made = 0;
            // A unit may have two orders among them.
            for &(id, to) in &hops[..count] {
                if !movers.unit(id).last_use.is_free_on(self.now) {
                    break;
                }
                (uses, made) = (uses + u64::from(movers.move_if_room(id, to, self.used)), made + 1);
            }
            *turns = &turns[made..];
            if made < CHUNK {
                return uses;
            }
        }
    }
}
