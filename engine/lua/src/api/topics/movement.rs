//! Commands that move units, and bring them into and out of the match.

use quarrel_rules::{Fixed, Id, UnitType};
use quarrel_sim::space::{Toward, Way};
use quarrel_sim::tick::toss;
use quarrel_sim::units::cargo::Unload;
use quarrel_sim::{Action, Callee, Command, Move, Spawn, TeamId, UnitId};
use quarrel_space::{Metric, Point};

use super::effects::NextOptions;
use crate::api::Env;
use crate::api::declare::{Topic, methods, options};
use crate::api::input::Length;

options! {
    /// More about a new unit.
    struct SpawnOptions {
        /// Its team, if not `ctx.team`.
        team: TeamId,
        /// How far to look for a free cell. Without it, only the cell itself will do.
        within: Fixed,
        /// A `module.function` to call with the `ctx.outcome`, and the new unit as `ctx.other`.
        next: Callee,
    }
}

options! {
    /// More about setting passengers down.
    struct UnloadOptions {
        /// Only this one. Without it, all.
        passenger: UnitId,
        /// How far to look for room. Without it, just beside the place.
        within: Fixed,
        /// A `module.function` to call with the `ctx.outcome`, and how many came out as `ctx.amount`.
        next: Callee,
    }
}

pub const TOPIC: Topic = Topic {
    title: "Moving and spawning",
    classes: &[SpawnOptions::CLASS, UnloadOptions::CLASS],
    methods: methods! {
        /// Walks a unit until something is in the way: one cell or metre, unless a distance is given. It goes
        /// in a direction, along a bearing, or toward a place and no further. A grid has only its directions,
        /// and takes the nearest.
        NotBrains fn step(env, unit: UnitId, dir: Toward, distance: Option<Length>) -> () {
            let mut distance = distance.map_or(Fixed::ONE, |it| it.0);
            if let Toward::Place(to) = dir {
                distance = distance.min(env.world.space.distance(Metric::Chebyshev, env.world[unit].at, to));
            }
            env.act(unit, Action::Move(Move::Step(way(env, unit, dir, distance))))
        }

        /// Forces a unit along until something is in the way. The direction is given as for `ctx:step`,
        /// but a push toward a place does not stop there.
        NotBrains fn push(env, unit: UnitId, dir: Toward, distance: Length, options: NextOptions) -> () {
            let action = Action::Move(Move::Push(way(env, unit, dir, distance.0)));
            env.queue(Command::Act { unit, action, then: options.next })
        }

        /// Puts a unit in a cell, if there is room.
        NotBrains fn teleport(env, unit: UnitId, to: Point, options: NextOptions) -> () {
            let action = Action::Move(Move::Teleport(to));
            env.queue(Command::Act { unit, action, then: options.next })
        }

        /// Brings a new unit of a type into the match.
        NotBrains fn spawn(env, r#type: Id<UnitType>, at: Point, options: SpawnOptions) -> () {
            let team = options.team.or(env.team()).unwrap_or(env.frame.cause.team);
            let within = options.within.unwrap_or_default();
            let spawn = Spawn { kind: r#type, at, team, within };
            env.queue(Command::Spawn { spawn, then: options.next })
        }

        /// Makes a unit another type. It keeps its name, statuses, items, orders and the fraction of
        /// each pool.
        NotBrains fn transform(env, unit: UnitId, r#type: Id<UnitType>, options: NextOptions) -> () {
            let action = Action::Transform { kind: r#type };
            env.queue(Command::Act { unit, action, then: options.next })
        }

        /// Takes a unit off the map as a passenger, however far away it is, if the carrier has a place.
        NotBrains fn load(env, carrier: UnitId, passenger: UnitId, options: NextOptions) -> () {
            let action = Action::Board { carrier };
            env.queue(Command::Act { unit: passenger, action, then: options.next })
        }

        /// Sets passengers down at a place, or around their carrier.
        NotBrains fn unload(env, carrier: UnitId, at: Option<Point>, options: UnloadOptions) -> () {
            let UnloadOptions { passenger, within, next } = options;
            let at = at.unwrap_or(env.world[carrier].at);
            let action = Action::Unload(Unload { at, within, most: u32::MAX, only: passenger });
            env.queue(Command::Act { unit: carrier, action, then: next })
        }

        /// Takes a unit out of the match without a death, and its passengers with it.
        NotBrains fn remove(env, unit: UnitId) -> () {
            env.act(unit, Action::Remove)
        }
    },
};

/// From where a unit stands now.
pub(super) fn way(env: Env, unit: UnitId, toward: Toward, distance: Fixed) -> Way {
    env.world.space.way(
        env.world[unit].at,
        toward,
        distance,
        toss::way_for_call(env.world, env.frame),
    )
}
