//! Units with no orders going after enemies near them, and back again.

use quarrel_rules::{Ability, Fixed, Id, Ticks};
use quarrel_space::Point;

use crate::ability::{self, Obstacle, RangeProblem};
use crate::orders::{intake, ongoing::agenda};
use crate::space::{Circle, Cover, Sides, nearby};
use crate::tick::resources::{self, Work};
use crate::tick::toss::{Toss, occasion};
use crate::{Cause, Order, Refusal, Target, Tick, UnitId, World, perception, travel};

/// Idle units look around once in so many ticks.
const EVERY: Ticks = 5;

/// Starts, keeps up or ends the chase of a unit that has an ability with `auto.chase`.
#[inline(never)]
pub(in crate::orders) fn carry_on(tick: &mut Tick<'_>, id: UnitId) {
    let world = &*tick.world;
    let (unit, agenda) = (&world[id], agenda::of(&world[id]));
    let post = agenda.and_then(|it| it.post);
    let is_idle = || {
        world.tick().is_multiple_of(EVERY)
            && agenda.is_none_or(|it| it.queued.is_empty() && it.holds.is_none())
            && agenda::is_free(world, id)
    };
    if post.is_none() && !is_idle() {
        return;
    }
    let chases_with = |&ability: &Id<Ability>| {
        let def = &tick.rules[ability];
        let walk = def.approach.filter(|&walk| unit.derived.has_ability(tick.rules, walk))?;
        Some((ability, walk, def.auto.as_ref()?.chase.as_ref()?))
    };
    let Some((ability, walk, leash)) = unit.derived.automatic().iter().find_map(chases_with) else {
        if post.is_some() {
            give_up(tick.world, id);
        }
        return;
    };
    let leash = leash.of_unit(|stat| world.stat(unit, stat));
    let around = Circle {
        centre: post.unwrap_or(unit.at),
        range: Some(leash),
        metric: tick.rules.game.metric,
    };
    let is_fair_game = |other: UnitId| {
        world[other].alive
            && world.teams.are_enemies(unit.team, world[other].team)
            && around.reaches(world, other)
            && perception::sees_unit_with(world, unit.team, Some(id), other)
    };
    let is_kept = |order: &Order| {
        order.ability == ability && matches!(order.target, Target::Unit(it) if is_fair_game(it))
    };
    if unit.extras().standing.iter().any(is_kept) {
        return;
    }
    // What only others see may be behind a wall.
    let is_in_view = |other| is_fair_game(other) && perception::unit_perceives(world, id, other);
    let near = nearby::units_within(world, around, Sides::Against(unit.team), is_in_view);
    let quarry = choose(world, id, ability, &near);
    let cause = Cause { source: Some(id), ability: Some(ability), ..Cause::default() };
    resources::work(tick, Work::Look(near.len() as u64), &cause);
    match (quarry, post) {
        (Some((_, true)) | None, None) => {}
        (Some((quarry, _)), _) => {
            tick.world.units.agenda_mut(id).post = Some(around.centre);
            let order = Order::new(id, ability, Target::Unit(quarry));
            intake::start_queued(tick, Order { repeat: true, queue: true, ..order });
        }
        (None, Some(post)) => go_back(tick, id, walk, post),
    }
}

/// The nearest that the unit can reach or could walk to reach, and whether it is in reach now.
fn choose(
    world: &World,
    id: UnitId,
    ability: Id<Ability>,
    near: &[UnitId],
) -> Option<(UnitId, bool)> {
    let toss = Toss::new(world, occasion::TARGET + ability.index() as u64).by(world.units.lot(id));
    let rank = |&other: &UnitId| -> Option<(bool, Fixed, u32, UnitId)> {
        let is_far = match ability::can_reach(world, id, ability, Target::Unit(other)) {
            Ok(()) => false,
            Err(
                Refusal::OutOfRange(RangeProblem::TooFar { .. }) | Refusal::Blocked(Obstacle::Line),
            ) => true,
            Err(_) => return None,
        };
        let (own, metric) = (Cover::of(world, id), world.rules.game.metric);
        let distance = own.distance(&world.space, metric, Cover::of(world, other));
        Some((is_far, distance, toss.of_unit(world.units.lot(other)), other))
    };
    near.iter().filter_map(rank).min().map(|(is_far, .., other)| (other, !is_far))
}

fn go_back(tick: &mut Tick<'_>, id: UnitId, walk: Id<Ability>, post: Point) {
    give_up(tick.world, id);
    let def = &tick.rules[walk];
    if (def.goes_far() || def.plan.finds_way) && tick.world[id].at != post {
        let order = Order::new(id, walk, Target::Point(post));
        intake::start_queued(tick, Order { queue: true, party: Some(post), ..order });
    }
}

/// Ends a chase where the unit stands.
pub(in crate::orders) fn give_up(world: &mut World, id: UnitId) {
    world.units.agenda_mut(id).post = None;
    world.units.retain_standing(id, |order| !order.queue);
    travel::halt(world, id);
}
