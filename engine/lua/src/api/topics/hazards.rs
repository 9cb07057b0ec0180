//! Projectiles and areas, and where they will hit.

use mlua::Result;
use quarrel_rules::{Ability, Fixed, Id};
use quarrel_sim::world;
use quarrel_sim::{TeamId, UnitId};
use quarrel_space::{Point, Vec2};

use crate::api::Env;
use crate::api::declare::{Topic, methods, record};

record! {
    /// A shot in flight.
    struct Projectile {
        /// A number that it keeps for life.
        id: u64,
        /// The ability that fired it.
        ability: Option<Id<Ability>>,
        /// Who fired it. Nil for a brain that does not see that unit.
        source: Option<UnitId>,
        /// The team that fired it.
        team: Option<TeamId>,
        /// The cell that it is in.
        at: Point,
        /// Its exact place, with fractions of a cell.
        exact: Vec2,
        /// Where its present line began.
        from: Point,
        /// A cell that its present line passes through.
        toward: Point,
        /// On the plane, the bearing that it flies along.
        bearing: Option<Fixed>,
        /// Cells or metres in a tick.
        speed: Fixed,
        /// How many more times it may bounce.
        bounces: u32,
        /// What it would deal as things stand.
        damage: Fixed,
    }
}

record! {
    /// An area that lingers.
    struct Area {
        /// A number that it keeps for life.
        id: u64,
        /// The ability that made it.
        ability: Option<Id<Ability>>,
        /// Who made it. Nil for a brain that does not see that unit.
        source: Option<UnitId>,
        /// The team that made it.
        team: Option<TeamId>,
        /// Its centre.
        at: Point,
        /// How far it reaches.
        radius: Fixed,
        /// The cells that it covers.
        cells: Vec<Point>,
        /// The tick of its next strike.
        strikes_on: Option<u32>,
        /// The last tick that it is there.
        last_tick: u32,
        /// What a strike would deal as things stand.
        damage: Fixed,
    }
}

record! {
    /// A cell that a shot or an area will hit.
    struct Danger {
        /// The cell.
        at: Point,
        /// When it is hit.
        tick: u32,
        /// The ability behind it.
        ability: Option<Id<Ability>>,
        /// The unit behind it. Nil for a brain that does not see that unit.
        source: Option<UnitId>,
        /// What it would deal as things stand.
        damage: Fixed,
    }
}

record! {
    /// A shot that will hit a body, or nearly.
    struct Incoming {
        /// Where it is.
        at: Point,
        /// The bearing that it flies along.
        bearing: Option<Fixed>,
        /// How soon it will be nearest.
        seconds: Fixed,
    }
}

pub const TOPIC: Topic = Topic {
    title: "Projectiles and areas",
    classes: &[Projectile::CLASS, Area::CLASS, Danger::CLASS, Incoming::CLASS],
    methods: methods! {
        /// The projectiles in flight. A brain gets its team's own, and those that it sees.
        Anyone fn projectiles(env) -> Vec<Projectile> {
            known_shots(env)?.map(|shot| projectile(env, shot)).collect()
        }

        /// On the plane: the first shot of another team that will pass `within` so many metres of
        /// a unit's centre in so many `seconds`, if both keep their course and no obstacle stops it.
        Anyone fn incoming(env, unit: UnitId, within: Fixed, seconds: Fixed) -> Option<Incoming> {
            let seen = env.sees(unit)?;
            Ok(first_incoming(env, known_shots(env)?.filter(|_| seen), unit, (within, seconds)))
        }

        /// The areas on the ground. A brain gets its team's own, and those that it sees part of.
        Anyone fn areas(env) -> Vec<Area> {
            known_areas(env)?.map(|known| area(env, known)).collect()
        }

        /// Each cell that a projectile or an area will hit, and when, bounces included and units
        /// ignored. A brain gets those of other teams that it sees.
        Anyone fn danger(env) -> Vec<Danger> {
            charge_forecasts(env)?;
            let danger = |world::Danger { at, tick, ability, source, damage }| {
                Ok(Danger { at, tick, ability, source: env.if_seen(source)?, damage })
            };
            env.world.danger(env.frame.side).into_iter().map(danger).collect()
        }
    },
};

/// Of some shots, the one of another team that will come near a unit first.
pub fn first_incoming<'a>(
    env: Env,
    shots: impl Iterator<Item = &'a world::Projectile>,
    unit: UnitId,
    (within, seconds): (Fixed, Fixed),
) -> Option<Incoming> {
    let (world, bounds) = (env.world, (within.to_f64(), seconds.to_f64()));
    let coming =
        shots.filter(|shot| shot.scope.cause.team != world[unit].team).filter_map(|shot| {
            Some((Fixed::from_f64(world.arrival(shot, unit, bounds)?)?, &shot.flight.ray))
        });
    let (seconds, course) = coming.min_by_key(|(seconds, _)| *seconds)?;
    let bearing = world.bearing(course.origin(), course.through());
    Some(Incoming { at: course.cell(), bearing, seconds })
}

fn known_shots(env: Env<'_>) -> Result<impl Iterator<Item = &world::Projectile>> {
    let (all, side) = (&env.world.state().projectiles, env.frame.side);
    env.charge(all.len())?;
    env.charge_looks(all.len())?;
    Ok(all.iter().map(Box::as_ref).filter(move |shot| {
        !shot.spent && side.is_none_or(|it| env.world.sees_projectile(it, shot))
    }))
}

fn known_areas(env: Env<'_>) -> Result<impl Iterator<Item = &world::Area>> {
    let (all, side) = (&env.world.state().areas, env.frame.side);
    for area in all {
        let cells = env.cells_in_square(area.radius);
        env.charge(cells)?;
        env.charge_looks(cells)?;
    }
    Ok(all
        .iter()
        .filter(move |area| !area.spent && side.is_none_or(|it| env.world.sees_area(it, area))))
}

/// Pays for the whole answer piece by piece, since it may be too large to make at all.
fn charge_forecasts(env: Env) -> Result<()> {
    let foreign = |team| env.frame.side != Some(team);
    for shot in known_shots(env)?.filter(|shot| foreign(shot.scope.cause.team)) {
        env.charge(shot.flight.forecast(env.world, env.world.next_flight()).len())?;
    }
    for area in known_areas(env)?.filter(|area| foreign(area.scope.cause.team)) {
        let strikes = area.strikes().count();
        env.charge(strikes.saturating_mul(env.cells_in_square(area.radius)))?;
    }
    Ok(())
}

fn projectile(env: Env, shot: &world::Projectile) -> Result<Projectile> {
    let (cause, flight) = (shot.scope.cause, &shot.flight);
    Ok(Projectile {
        id: shot.serial,
        ability: cause.ability,
        source: env.if_seen(cause.source)?,
        team: Some(cause.team),
        at: flight.ray.cell(),
        exact: Vec2 { x: flight.position().0, y: flight.position().1 },
        from: flight.ray.origin(),
        toward: flight.ray.through(),
        bearing: env.world.bearing(flight.ray.origin(), flight.ray.through()),
        speed: flight.speed,
        bounces: flight.bounces,
        damage: env.world.threat(&shot.scope),
    })
}

fn area(env: Env, area: &world::Area) -> Result<Area> {
    let cause = area.scope.cause;
    Ok(Area {
        id: area.serial,
        ability: cause.ability,
        source: env.if_seen(cause.source)?,
        team: Some(cause.team),
        at: area.scope.aim,
        radius: area.radius,
        cells: env.world.cells_of(area),
        strikes_on: area.strikes().next(),
        last_tick: area.until,
        damage: env.world.threat(&area.scope),
    })
}
