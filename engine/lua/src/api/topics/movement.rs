//! Commands that move units, and bring them into and out of the match.

use quarrel_rules::{Fixed, Id, UnitType};
use quarrel_sim::{Action, Callee, Command, Spawn, TeamId, UnitId};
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

pub const TOPIC: Topic = Topic {
    title: "Moving and spawning",
    classes: &[SpawnOptions::CLASS],
    methods: methods! {
        /// Walks a unit in a direction until something is in the way: one cell, unless more are
        /// given.
        NotBrains fn step(env, unit: UnitId, dir: Dir, distance: Option<u32>) -> () {
            env.act(unit, Action::Step { dir, distance: distance.unwrap_or(1) })
        }

        /// Forces a unit along until something is in the way.
        NotBrains fn push(env, unit: UnitId, dir: Dir, distance: u32, options: NextOptions) -> () {
            let action = Action::Push { dir, distance };
            env.queue(Command::Act { unit, action, then: options.next })
        }

        /// Puts a unit in a cell, if there is room.
        NotBrains fn teleport(env, unit: UnitId, to: Point, options: NextOptions) -> () {
            env.queue(Command::Act { unit, action: Action::Teleport { to }, then: options.next })
        }

        /// Brings a new unit of a type into the match.
        NotBrains fn spawn(env, r#type: Id<UnitType>, at: Point, options: SpawnOptions) -> () {
            let team = options.team.or(env.team()).unwrap_or(env.frame.cause.team);
            let within = options.within.unwrap_or_default();
            let spawn = Spawn { kind: r#type, at, team, within };
            env.queue(Command::Spawn { spawn, then: options.next })
        }

        /// Takes a unit out of the match without a death.
        NotBrains fn remove(env, unit: UnitId) -> () {
            env.act(unit, Action::Remove)
        }
    },
};
