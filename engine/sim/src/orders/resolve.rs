//! Resolving the orders of one phase.

use crate::tick::resources::{self, Work};
use std::mem::take;

use quarrel_rules::{Ability, Id, Phase, Sequence};

use super::line::Turn;
use super::ongoing::resting;
use super::refusals::refuse;
use super::{Pending, Source, ongoing::agenda, ongoing::approach, ongoing::standing, shortcuts};
use crate::ability::{self, CheckOptions, Obstacle, Wait, cadence, channel, reach, usage, windup};
use crate::effects::movement;
use crate::events::emit;
use crate::tick::toss::Toss;
use crate::units::AHEAD;
use crate::{EventKind, Refusal, Target, Tick, UnitId, UseContext, World, delivery};

#[inline]
pub(crate) fn run(tick: &mut Tick<'_>, id: Id<Phase>) {
    let queue = &tick.world.orders.queues[id.index()];
    if !queue.orders.is_empty() || !queue.held.is_empty() {
        resolve_queue(tick, id);
    }
}

#[inline(never)]
fn resolve_queue(tick: &mut Tick<'_>, id: Id<Phase>) {
    let (phase, queue) = (&tick.rules[id], &mut tick.world.orders.queues[id.index()]);
    let (mut orders, mut held) = (take(&mut queue.orders), take(&mut queue.held));
    let may_sift = queue.may_need_occupants && !phase.check_first;
    if take(&mut queue.is_mixed) {
        orders.retain(|pending| takes_part(tick.world, pending));
        if tick.world.orders.has_woken {
            resting::drop_repeats(&mut orders);
        }
        orders.sort_by_key(|pending| (pending.unit, pending.source));
    }
    if phase.check_first {
        orders.retain(|pending| is_eligible(tick, pending, phase));
    }
    let toss = Toss::new(tick.world, id.index() as u64);
    let is_listed = match phase.order {
        Sequence::CoinToss => false,
        Sequence::Listed => true,
        Sequence::Together => phase.land_as_listed,
    };
    let toss = (!is_listed).then_some(toss);
    let rank = |user: UnitId| (toss.map(|toss| toss.of_unit(tick.world.units.lot(user))), user);
    held.sort_by_key(|context| context.cause.source.map(rank));
    if phase.order == Sequence::Together {
        orders.sort_by_cached_key(|pending| rank(pending.unit));
        together(tick, id, &orders, held);
    } else {
        deliver_held(tick, held);
        let sifts =
            may_sift && tick.world.takes_shortcuts && !tick.events.wants(EventKind::Refused);
        in_turn(tick, id, &orders, toss, sifts);
    }
    orders.clear();
    tick.world.orders.queues[id.index()].orders = orders;
}

/// Whether an order's slot applies, and it is not simply waiting for its cadence.
#[inline(always)]
fn takes_part(world: &World, pending: &Pending) -> bool {
    let ability = &world.rules[pending.ability];
    pending.moved.is_none_or(|wanted| wanted == (world[pending.unit].moved_on == world.tick()))
        && match pending.source {
            Source::Windup | Source::Once => true,
            Source::Approach => approach::order_of(world, pending).is_some(),
            Source::Single => agenda::has_single(world, pending),
            Source::Standing | Source::Auto => {
                ability.plan.can_rest || !waits_in_silence(world, pending, ability)
            }
        }
}

#[inline(never)]
fn waits_in_silence(world: &World, pending: &Pending, ability: &Ability) -> bool {
    let not_ready = Refusal::NotReady(Wait::NoPhase).name();
    ability.route.is_empty()
        && ability.stop_on.iter().all(|reason| **reason != *not_ready)
        && !cadence::is_ready(world, pending.unit, pending.ability)
}

/// For `check_first`: whether an order could be carried out before anyone has acted.
fn is_eligible(tick: &mut Tick<'_>, pending: &Pending, phase: &Phase) -> bool {
    if pending.source == Source::Windup || tick.budget.resources.is_spent {
        return true;
    }
    let (id, mut context) = begin_check(tick.world, pending);
    let target = target_of(tick.world, pending, &tick.rules[id], &context);
    let verdict = judge(tick.world, pending, &mut context, target, phase);
    charge_hunt(tick, &context);
    verdict.inspect_err(|&refusal| refuse(tick, pending, &context, refusal.into())).is_ok()
}

fn deliver_held(tick: &mut Tick<'_>, held: Vec<UseContext>) {
    for context in held {
        if let Some(mut context) = usage::take_up(tick.world, context) {
            delivery::deliver(tick, &mut context);
        }
        tick.settle();
    }
}

/// Resolves orders one after another. With `sifts`, those that can find nobody are left out.
#[inline(never)]
fn in_turn(
    tick: &mut Tick<'_>,
    phase: Id<Phase>,
    orders: &[Pending],
    toss: Option<Toss>,
    sifts: bool,
) {
    let (mut line, mut done) = (take(&mut tick.world.orders.line), None);
    if sifts && tick.is_settled() {
        let (world, arrangement) = (&*tick.world, tick.world.units.rearrangements());
        line.form(orders, toss, &world.units, |turns| shortcuts::sift(world, orders, turns));
        done = take_turns(tick, phase, orders, line.turns(), Some(arrangement));
        if done.is_none() {
            tick.world.orders.line = line;
            return;
        }
    }
    // If units were rearranged, those that were left out may find somebody after all.
    line.form(orders, toss, &tick.world.units, |turns| {
        turns.extend((0..orders.len()).map(Turn::at))
    });
    let first = line.turns().partition_point(|&turn| Some(turn) <= done);
    take_turns(tick, phase, orders, &line.turns()[first..], None);
    tick.world.orders.line = line;
}

/// Resolves turns for as long as the units are arranged as `while_arranged` says, if it says.
/// If it stops for that, returns the last turn that it took.
#[inline(never)]
fn take_turns(
    tick: &mut Tick<'_>,
    phase: Id<Phase>,
    orders: &[Pending],
    mut turns: &[Turn],
    while_arranged: Option<u64>,
) -> Option<Turn> {
    let may_move_barely = tick.world.takes_shortcuts && while_arranged.is_none();
    while let [turn, later @ ..] = turns {
        let pending = &orders[turn.place()];
        if may_move_barely
            && tick.rules[pending.ability].plan.bare_move.is_some()
            && tick.world.orders.recalled.is_empty()
        {
            let made = shortcuts::make_bare_moves(tick, &tick.rules[phase], orders, turns);
            if made > 0 {
                turns = &turns[made..];
                continue;
            }
        }
        if tick.world.units.outgrow_cache() {
            fetch_for(tick.world, |ahead| Some(&orders[turns.get(ahead)?.place()]));
        }
        if matches!(pending.source, Source::Auto | Source::Standing)
            && tick.world.takes_shortcuts
            && tick.is_settled()
            && shortcuts::is_in_vain(tick.world, pending)
        {
            tick.budget.next_order();
            turns = later;
            continue;
        }
        resolve_and_deliver(tick, pending, phase);
        if while_arranged
            .is_some_and(|arrangement| arrangement != tick.world.units.rearrangements())
        {
            return Some(*turn);
        }
        turns = later;
    }
    None
}

/// Starts to fetch from memory what later orders will need. `later` gives the one so many turns ahead.
#[inline(always)]
fn fetch_for<'a>(world: &World, later: impl Fn(usize) -> Option<&'a Pending>) {
    if let Some(pending) = later(2 * AHEAD) {
        quarrel_space::prefetch(pending);
    }
    // Most automatic abilities find nobody, and that takes only the unit itself.
    let needs_more = |ahead: usize, it: &Pending| ahead == AHEAD || it.source != Source::Auto;
    world
        .units
        .fetch_with_orders(|ahead| Some(later(ahead).filter(|it| needs_more(ahead, it))?.unit));
    if let Some(Target::Point(at)) = later(AHEAD / 2).map(|pending| pending.target(world)) {
        world.space.occupants().fetch(at);
    }
    let struck = later(AHEAD / 4).and_then(|pending| match pending.target(world) {
        Target::Unit(id) => Some(id),
        Target::Point(at) => world.space.occupant(at),
        Target::None | Target::Dir(_) => None,
    });
    struck.into_iter().for_each(|id| world.units.fetch(id));
}

#[inline(never)]
#[expect(clippy::redundant_closure, reason = "a function passed by name is not inlined")]
fn resolve_and_deliver(tick: &mut Tick<'_>, pending: &Pending, phase: Id<Phase>) {
    resolve(
        tick,
        pending,
        phase,
        #[inline(always)]
        |tick, context| delivery::deliver(tick, context),
    );
    tick.settle();
}

/// Checks and aims all against the same state, and only then lands them.
#[inline(never)]
fn together(tick: &mut Tick<'_>, phase: Id<Phase>, orders: &[Pending], held: Vec<UseContext>) {
    movement::with_simultaneous_steps(tick, |tick| {
        let mut uses =
            Vec::from_iter(held.into_iter().filter_map(|it| usage::take_up(tick.world, it)));
        for pending in orders {
            resolve(tick, pending, phase, |_, context| uses.push(take(context)));
            tick.budget.next_order();
        }
        let landings = Vec::from_iter(uses.iter_mut().filter_map(|it| delivery::launch(tick, it)));
        for landing in landings {
            tick.budget.next_order();
            delivery::land(tick, landing);
        }
    });
    tick.settle();
}

/// Tries one order. If it has something to deliver now, that goes to `deliver`.
#[inline(always)]
fn resolve(
    tick: &mut Tick<'_>,
    pending: &Pending,
    phase: Id<Phase>,
    deliver: impl FnOnce(&mut Tick<'_>, &mut UseContext),
) {
    if tick.budget.resources.is_spent {
        return;
    } else if pending.source == Source::Windup {
        if let Some(mut context) = windup::take_due(tick, pending.unit) {
            deliver(tick, &mut context);
        }
        return;
    }
    let (id, mut context) = begin_check(tick.world, pending);
    let (ability, def) = (&tick.rules[id], &tick.rules[phase]);
    let target = target_of(tick.world, pending, ability, &context);
    if ability.channel.is_some() && channel::is_kept_up(tick.world, pending.unit, id, target) {
        return;
    }
    let verdict = judge(tick.world, pending, &mut context, target, def);
    if ability.auto.is_some() && !charge_hunt(tick, &context) {
        return;
    }
    if let Err(refusal) = verdict {
        // The cell was free when the phase began, so whoever is in it now has won it.
        if let Refusal::Blocked(Obstacle::NoRoom { at, unit: Some(winner), .. }) = refusal
            && def.check_first
            && def.order == Sequence::CoinToss
        {
            emit!(tick, Some(winner), CoinToss { winner, loser: pending.unit, at });
        }
        return refuse(tick, pending, &context, refusal.into());
    }
    if let Err(grounds) =
        ability::check_hooks(tick, tick.rules, &mut context, target, options(pending, def))
    {
        return refuse(tick, pending, &context, grounds);
    }
    if pending.source == Source::Once {
        // Only now, since a refused order changes nothing.
        standing::end_replaced(tick.world, pending.unit, pending.ability);
    }
    let number = if pending.source == Source::Single {
        agenda::finish_single(tick.world, pending)
    } else {
        0
    };
    if ability.turret.is_some() {
        ability::turret::turn(tick, pending.unit, &context);
    }
    let is_due = usage::begin(tick, id, &mut context, phase);
    if number > 0 {
        agenda::note_begun(tick.world, pending.unit, number, &context);
    }
    if is_due {
        deliver(tick, &mut context);
    }
}

/// Counts the units that an ability has weighed as targets, and returns whether the tick may go on.
#[inline(always)]
fn charge_hunt(tick: &mut Tick<'_>, context: &UseContext) -> bool {
    let weighed = tick.world.weighed.take();
    weighed == 0 || resources::work(tick, Work::Look(weighed), &context.cause)
}

/// The ability that an order is routed to, and the start of its use.
#[inline(always)]
fn begin_check(world: &World, pending: &Pending) -> (Id<Ability>, UseContext) {
    let id = ability::route(world, pending.unit, pending.ability);
    (id, UseContext::new(world, pending.unit, id, world.orders.args_of(pending)))
}

/// What an order is aimed at now. An order for one tick was given when its target stood where the
/// tick found it.
#[inline(always)]
fn target_of(world: &World, pending: &Pending, ability: &Ability, context: &UseContext) -> Target {
    let target = pending.target(world);
    if !world.has_fog() || pending.source != Source::Once {
        return target;
    }
    reach::or_last_seen(world, ability, context, target, |id| world[id].at_start_of(world.tick()))
}

#[inline(always)]
fn options(pending: &Pending, phase: &Phase) -> CheckOptions {
    CheckOptions { together: phase.order == Sequence::Together, arrivals: pending.arrivals }
}

/// Runs the engine's own checks, and aims `context`.
#[inline(always)]
fn judge(
    world: &World,
    pending: &Pending,
    context: &mut UseContext,
    target: Target,
    phase: &Phase,
) -> Result<(), Refusal> {
    Refusal::ChangedSides
        .unless(!world.orders.recalled.contains(&pending.unit) || pending.source == Source::Auto)?;
    ability::check_order(
        world,
        (pending.unit, pending.ability),
        context,
        target,
        options(pending, phase),
    )
}
