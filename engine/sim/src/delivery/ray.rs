//! Shots that cross their whole range at once.

use crate::tick::lineup::Lineup;
use crate::tick::resources::{self, Work};
use quarrel_rules::Stage;
use quarrel_rules::{Ability, Fixed, Ray};
use quarrel_space::Metric;

use super::Landing;
use super::projectile::{FlightNumbers, aim_flight};
use crate::ability::{numbers, reach};
use crate::events::{Extra, emit};
use crate::space::{FlightStep, Sides, Stretch};
use crate::{Tick, UseContext, teams};

/// Flies it as a projectile of endless speed would fly, and fixes whom it hits.
pub(super) fn launch(
    tick: &mut Tick<'_>,
    ability: &Ability,
    def: &Ray,
    context: UseContext,
) -> Option<Landing> {
    let range = numbers::read_optional(tick, &def.range, &context);
    let pierce = numbers::read_optional(tick, &def.pierce, &context);
    let (world, cause) = (&*tick.world, context.cause);
    let numbers = FlightNumbers { speed: Fixed::ZERO, range, bounces: None };
    let mut flight = aim_flight(world, ability, &context, numbers)?;
    flight.speed = Fixed::MAX;
    let most = pierce.map_or(0, Fixed::count).saturating_add(1);
    let sides = Sides::of(world, def.hits.relation, &cause);
    let hits = |id| {
        cause.source != Some(id)
            && teams::fits(world, &def.hits, &cause, id)
            && reach::is_touchable(world, id, &cause)
    };
    let ties = |id| Lineup::of(world, Stage::Projectiles).rank(&world.units, id);
    let (mut victims, mut end) = (Vec::new(), context.from);
    let mut step = flight.advance(&world.space);
    while let FlightStep::To(to) = step {
        // A large unit is met in each of its cells.
        let is_new = |id| {
            !crate::space::Cover::of(world, id).is_large()
                || victims.iter().all(|&(hit, _)| hit != id)
        };
        let met = Stretch { from: end, to }
            .units_met(&world.space, ties, sides, most, |id| hits(id) && is_new(id));
        victims.extend(met);
        end = to;
        if let Some(&(_, at)) = victims.get(most as usize - 1) {
            victims.truncate(most as usize);
            end = at;
            break;
        }
        step = flight.advance(&world.space);
    }
    let mut ground = Vec::new();
    if step == FlightStep::End(crate::events::ShotEnd::Wall) {
        let door = flight.course.screen_struck(&world.space).filter(|&id| hits(id));
        victims.extend(door.map(|id| (id, world[id].at)));
        if world.rules.landscape.has_breakable_terrain {
            ground.extend(flight.course.terrain_struck(&world.space));
        }
    }
    let crossed = world.space.distance(Metric::Chebyshev, context.from, end).count();
    resources::work(tick, Work::Flight(crossed.into()), &cause).then_some(())?;
    emit!(
        tick,
        cause.source,
        Launched {
            source: cause.source,
            ability: cause.ability_name(tick.rules),
            target: Extra::Absent,
            from: context.from,
            to: Some(end),
            bearing: Extra::Absent,
            lands: Extra::Absent,
            id: Extra::Absent,
            r#use: cause.use_id,
        }
    );
    // Its hits come from the user, as an area's come from its centre.
    Some(Landing {
        context: UseContext { aim: context.from, ..context },
        victims: Some(victims),
        ground,
        falloff: None,
    })
}
