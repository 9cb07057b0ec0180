//! Commands that move units, and bring them into and out of the match.

use quarrel_rules::{Fixed, Id, UnitType};
use quarrel_sim::units::cargo::Unload;
use quarrel_sim::{Action, Callee, Command, Move, Spawn, TeamId, UnitId};
use quarrel_space::{Dir, Point};

use super::effects::NextOptions;
use crate::api::declare::{Topic, methods, options};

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
        /// Walks a unit in a direction until something is in the way: one cell, unless more are
        /// given.
        NotBrains fn step(env, unit: UnitId, dir: Dir, distance: Option<u32>) -> () {
            env.act(unit, Action::Move(Move::Step(env.world.space.way(dir, distance.unwrap_or(1)))))
        }

        /// Forces a unit along until something is in the way.
        NotBrains fn push(env, unit: UnitId, dir: Dir, distance: u32, options: NextOptions) -> () {
            let action = Action::Move(Move::Push(env.world.space.way(dir, distance)));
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
