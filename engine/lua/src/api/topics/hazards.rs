//! Projectiles and areas, and where they will hit.

use mlua::Result;
use quarrel_rules::{Ability, Fixed, Id};
use quarrel_sim::delivery;
use quarrel_sim::delivery::forecast;
use quarrel_sim::perception;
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
        /// Where its present line began. For a brain that does not see that place, where it is now.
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
        /// The projectiles in flight. A brain gets those that its team sees.
        Anyone fn projectiles(env) -> Vec<Projectile> {
            known_shots(env)?.map(|shot| projectile(env, shot)).collect()
        }

        /// On the plane: the first shot of another team that will pass `within` so many metres of
        /// a unit's centre in so many `seconds`, if both keep their course and no obstacle stops it.
        Anyone fn incoming(env, unit: UnitId, within: Fixed, seconds: Fixed) -> Option<Incoming> {
            let seen = env.sees(unit)?;
            Ok(first_incoming(env, known_shots(env)?.filter(|_| seen), unit, (within, seconds)))
        }

        /// The areas on the ground. A brain gets those that its team has placed, or sees part of.
        Anyone fn areas(env) -> Vec<Area> {
            known_areas(env)?.map(|known| area(env, known)).collect()
        }

        /// Each cell that a projectile or an area will hit, and when, bounces included and units
        /// ignored. A brain gets those of other teams that it sees.
        Anyone fn danger(env) -> Vec<Danger> {
            charge_forecasts(env)?;
            let danger = |forecast::Danger { at, tick, ability, source, damage, .. }| {
                Ok(Danger { at, tick, ability, source: env.if_seen(source)?, damage })
            };
            forecast::danger(env.world, env.frame.side).into_iter().map(danger).collect()
        }
    },
};

/// Of some shots, the one of another team that will come near a unit first.
pub fn first_incoming<'a>(
    env: Env,
    shots: impl Iterator<Item = &'a delivery::Projectile>,
    unit: UnitId,
    (within, seconds): (Fixed, Fixed),
) -> Option<Incoming> {
    let world = env.world;
    let coming =
        shots.filter(|shot| shot.context.cause.team != world[unit].team).filter_map(|shot| {
            Some((
                Fixed::from_f64(forecast::arrival(
                    world,
                    shot,
                    unit,
                    within,
                    seconds,
                    env.frame.side,
                )?)?,
                &shot.flight.course,
            ))
        });
    let (seconds, course) = coming.min_by_key(|(seconds, _)| *seconds)?;
    let bearing = world.space.bearing(course.origin(), course.through());
    Some(Incoming { at: course.at(), bearing, seconds })
}

fn known_shots(env: Env<'_>) -> Result<impl Iterator<Item = &delivery::Projectile>> {
    let (all, side) = (&env.world.projectiles, env.frame.side);
    env.charge(all.count())?;
    env.charge_looks(all.count())?;
    Ok(all
        .iter()
        .filter(move |shot| side.is_none_or(|it| perception::sees_projectile(env.world, it, shot))))
}

fn known_areas(env: Env<'_>) -> Result<impl Iterator<Item = &delivery::Area>> {
    let (all, side) = (&env.world.areas, env.frame.side);
    for area in all.iter() {
        let cells = env.world.space.most_listed_within(area.radius);
        env.charge(cells)?;
        env.charge_looks(cells)?;
    }
    Ok(all
        .iter()
        .filter(move |area| side.is_none_or(|it| perception::sees_area(env.world, it, area))))
}

/// Pays for the whole answer piece by piece, since it may be too large to make at all.
fn charge_forecasts(env: Env) -> Result<()> {
    let foreign = |team| env.frame.side != Some(team);
    for shot in known_shots(env)?.filter(|shot| foreign(shot.context.cause.team)) {
        env.charge(shot.flight.forecast(env.chart(), env.world.projectiles.next_flight()).len())?;
    }
    for area in known_areas(env)?.filter(|area| foreign(area.context.cause.team)) {
        let strikes = area.strikes().count();
        env.charge(strikes.saturating_mul(env.world.space.most_listed_within(area.radius)))?;
    }
    Ok(())
}

fn projectile(env: Env, shot: &delivery::Projectile) -> Result<Projectile> {
    let (cause, flight) = (shot.context.cause, &shot.flight);
    let whole = (flight.course.origin(), flight.course.through());
    let (from, toward) =
        env.frame.side.map_or(whole, |side| perception::known_line(env.world, side, shot));
    Ok(Projectile {
        id: env.number_of(shot.serial),
        ability: cause.ability,
        source: env.if_seen(cause.source)?,
        team: Some(cause.team),
        at: flight.course.at(),
        exact: Vec2 { x: flight.position().0, y: flight.position().1 },
        from,
        toward,
        bearing: env.world.space.bearing(flight.course.origin(), flight.course.through()),
        speed: flight.speed,
        bounces: flight.bounces,
        damage: forecast::threat(env.world, &shot.context),
    })
}

fn area(env: Env, area: &delivery::Area) -> Result<Area> {
    let cause = area.context.cause;
    Ok(Area {
        id: env.number_of(area.serial),
        ability: cause.ability,
        source: env.if_seen(cause.source)?,
        team: Some(cause.team),
        at: area.context.aim,
        radius: area.radius,
        cells: area.cells_for_scripts(env.world, env.frame.side).unwrap_or_default(),
        strikes_on: area.strikes().next(),
        last_tick: area.until,
        damage: forecast::threat(env.world, &area.context),
    })
}
