//! Where shots and areas will hit, by the code that flies them.

use quarrel_rules::{Ability, Delivery, EffectKind, Fixed, Id, Ticks, Value};
use quarrel_space::{Point, Vec2};

use super::Projectile;
use super::projectile::{FlightNumbers, aim_flight};
use crate::ability::{self, LaunchAmount, numbers, reach};
use crate::effects::damage;
use crate::space::HORIZON;
use crate::{Target, TeamId, UnitId, UseContext, World, perception};

/// A cell that a shot or an area will hit.
#[derive(Clone, Debug, PartialEq)]
pub struct Danger {
    pub at: Point,
    /// Where a shot was before that. For an area, the same place.
    pub from: Point,
    pub tick: Ticks,
    pub ability: Option<Id<Ability>>,
    pub source: Option<UnitId>,
    /// What its first effects would deal as things stand, leaving out rolls and formulas not yet read.
    pub damage: Fixed,
}

/// The cells that a projectile would cross if it were fired now, from its user's place or from
/// another. `None` if the ability fires none, or its speed is a roll or a formula.
pub fn preview_shot(
    world: &World,
    user: UnitId,
    ordered: Id<Ability>,
    target: Target,
    from: Option<Point>,
    asker: Option<TeamId>,
) -> Option<Vec<(Point, Ticks)>> {
    let id = ability::route(world, user, ordered);
    let (ability, mut context) = (&world.rules[id], UseContext::new(world, user, id, None));
    let Delivery::Projectile(def) = &ability.delivery else { return None };
    context.from = from.unwrap_or(context.from);
    reach::point_at(world, ability, &mut context, target).ok()?;
    let peek = |value: Option<&Value>| numbers::peek(world, value?, &context);
    let numbers = FlightNumbers {
        speed: peek(Some(&def.speed))?,
        range: peek(def.range.as_ref()),
        bounces: peek(def.bounces.as_ref()),
    };
    let flight = aim_flight(world, ability, &context, numbers)?;
    Some(flight.forecast(world.chart(asker), world.projectiles.next_flight()))
}

/// Every cell that a shot or an area will hit, units ignored. For a team, only those of others
/// that it sees. On the plane, an area is listed by its square metres.
pub fn danger(world: &World, team: Option<TeamId>) -> Vec<Danger> {
    let mut all = Vec::new();
    let mut add = |context: &UseContext,
                   mut last: Option<Point>,
                   cells: &mut dyn Iterator<Item = (Point, Ticks)>| {
        let (ability, source, damage) =
            (context.cause.ability, context.cause.source, threat(world, context));
        all.extend(cells.map(|(at, tick)| {
            let from = last.as_mut().map_or(at, |last| std::mem::replace(last, at));
            Danger { at, from, tick, ability, source, damage }
        }));
    };
    let is_foreign = |context: &UseContext| team != Some(context.cause.team);
    for shot in world.projectiles.iter().filter(|shot| is_foreign(&shot.context)) {
        if team.is_none_or(|team| perception::sees_projectile(world, team, shot)) {
            let cells = shot.flight.forecast(world.chart(team), world.projectiles.next_flight());
            if let Some(&(at, tick)) = cells.last() {
                for (blast, cells) in bursts(world, shot, at, team) {
                    add(&blast, None, &mut cells.into_iter().map(|cell| (cell, tick)));
                }
            }
            add(&shot.context, Some(shot.flight.course.at()), &mut cells.into_iter());
        }
    }
    for area in world.areas.iter().filter(|area| is_foreign(&area.context)) {
        if team.is_none_or(|team| perception::sees_area(world, team, area)) {
            let shape = super::area::shape_of(world, area);
            let cells = shape.and_then(|shape| shape.cells_for_scripts(world.chart(team)));
            let cells = cells.unwrap_or_else(|| vec![area.context.aim]);
            let strikes = area.strikes().take(1 + 100 * HORIZON as usize / cells.len().max(1));
            add(
                &area.context,
                None,
                &mut strikes.flat_map(|tick| cells.iter().map(move |&at| (at, tick))),
            );
        }
    }
    all
}

/// The blasts that a shot makes at once if it ends at a place, and their cells. Large ones are left out.
fn bursts<'a>(
    world: &'a World,
    shot: &'a Projectile,
    at: Point,
    team: Option<crate::TeamId>,
) -> impl Iterator<Item = (UseContext, Vec<Point>)> + 'a {
    const WIDEST: Fixed = Fixed::whole(8);
    let effects =
        shot.context.cause.ability.into_iter().flat_map(|id| world.rules[id].delivery.on_end());
    effects.filter_map(move |effect| {
        let EffectKind::Use { ability, .. } = effect.kind else { return None };
        let Delivery::Area(def) = &world.rules[ability].delivery else { return None };
        let cause = crate::Cause { ability: Some(ability), ..shot.context.cause };
        let mut blast =
            UseContext { cause, from: shot.context.from, aim: at, ..UseContext::default() };
        let radius = numbers::peek(world, &def.radius, &blast)
            .filter(|&it| it <= WIDEST && def.fuse.is_none())?;
        super::area::centre_cone(def, &mut blast);
        let shape = super::area::shape(world, def, &blast, radius.max(Fixed::ZERO));
        let cells = shape.cells_for_scripts(world.chart(team))?;
        Some((blast, cells))
    })
}

/// The damage that a use would deal to one unit with no defences.
pub fn threat(world: &World, context: &UseContext) -> Fixed {
    let Some(ability) = context.cause.ability else { return Fixed::ZERO };
    let amounts = world.rules[ability].effects.values().filter_map(|effect| {
        let EffectKind::Damage { amount, tags } = &effect.kind else { return None };
        match context.read_at_launch(effect.id) {
            LaunchAmount::Read(amount) => Some(amount),
            LaunchAmount::Failed => None,
            LaunchAmount::Unread => {
                let base = numbers::peek(world, amount, context)?;
                Some(damage::dealt(world, &context.cause, tags, base, &mut ()))
            }
        }
    });
    amounts.fold(Fixed::ZERO, |sum, amount| sum + amount)
}

/// Seconds until a shot is nearest to a body, if that is `within` so many metres and `seconds` with
/// both keeping their course, and no obstacle stops the shot first.
pub fn arrival(
    world: &World,
    shot: &Projectile,
    id: UnitId,
    within: Fixed,
    seconds: Fixed,
    asker: Option<TeamId>,
) -> Option<f64> {
    let (motion, rate) = (world[id].extras().motion.as_ref()?, world.rules.game.ticks_per_second);
    let (body, velocity) =
        (world.units.body(id), Vec2::along(motion.heading.to_f64()) * motion.speed.to_f64());
    let (time, gap) = shot.flight.closest_approach(&body, velocity, rate)?;
    let metres = shot.flight.speed.to_f64() * rate.to_f64() * time - body.build.radius;
    let is_near = time <= seconds.to_f64() && gap <= within.to_f64();
    (is_near && shot.flight.is_clear_for(world.chart(asker), metres)).then_some(time)
}
