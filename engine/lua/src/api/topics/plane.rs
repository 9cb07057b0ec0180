//! Bearings, rays and beams on the plane. A brain's rays and beams find only the units that it sees.

use mlua::Result;
use quarrel_rules::Fixed;
use quarrel_sim::UnitId;
use quarrel_sim::space::Beam;
use quarrel_space::{Blocks, Point};

use crate::api::declare::{Topic, methods, options, record};
use crate::api::{Env, fail};

/// What one ray or beam costs, besides the units that it looks at.
const RAY_STEPS: usize = 10;

options! {
    /// What a ray meets.
    struct RayOptions {
        /// Solid units stop it too.
        units: bool,
        /// A unit that it passes through, such as the one that it starts in.
        ignore: UnitId,
        /// It meets what blocks shots, rather than sight.
        shot: bool,
    }
}

record! {
    /// What a ray has met.
    struct Echo {
        /// How far away it is.
        distance: Fixed,
        /// Where the ray met it.
        at: Point,
        /// The unit, or nil for terrain or smoke.
        unit: Option<UnitId>,
    }
}

pub const TOPIC: Topic = Topic {
    title: "The plane",
    classes: &[RayOptions::CLASS, Echo::CLASS],
    methods: methods! {
        /// The compass bearing from one place to another: 0 is up, and 90 is right. It works on grids too.
        Anyone fn bearing(env, from: Point, to: Point) -> Fixed {
            Ok(env.world.space.bearing(from, to).or_else(|| env.world.space.bearing_between(from, to)).unwrap_or_default())
        }

        /// The first thing along a bearing that blocks sight: terrain, higher ground, a door or smoke. Nil if there is none in range.
        Anyone fn ray(
            env, from: Point, bearing: Fixed, range: Fixed, options: RayOptions,
        ) -> Option<Echo> {
            require_bearings(env)?;
            env.charge(RAY_STEPS)?;
            let blocks = if options.shot == Some(true) { Blocks::Shots } else { Blocks::Sight };
            let counts = |unit| options.units == Some(true) && env.sees(unit).unwrap_or(false);
            let beam = Beam { from, bearing, range };
            Ok(beam.first_hit(env.chart(), blocks, options.ignore, counts).map(|echo| {
                let distance = Fixed::from_f64(echo.distance).unwrap_or_default();
                Echo { distance, at: echo.at, unit: echo.unit }
            }))
        }

        /// The units whose centres are in range, in sight, and within half of `width` degrees of
        /// a bearing, nearest first. One that stands at `from` is among them.
        Anyone fn beam(
            env, from: Point, bearing: Fixed, range: Fixed, width: Fixed,
        ) -> Vec<UnitId> {
            require_bearings(env)?;
            env.charge(RAY_STEPS)?;
            env.charge_scans(1)?;
            let found = Beam { from, bearing, range }.units(env.world, width, |_| true).into_iter();
            found.filter_map(|unit| env.if_seen(Some(unit)).transpose()).collect()
        }
    },
};

fn require_bearings(env: Env) -> Result<()> {
    if env.world.space.has_bearings() { Ok(()) } else { fail("this needs `space = \"plane\"`") }
}
