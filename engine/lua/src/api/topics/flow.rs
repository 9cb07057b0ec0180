//! Commands about time: timers, the life of a projectile or an area, and the end of the match.

use quarrel_sim::{Callee, Command, Plain, TeamId};
use quarrel_space::Point;

use crate::api::declare::{Topic, methods};

pub const TOPIC: Topic = Topic {
    title: "Timers and endings",
    classes: &[],
    methods: methods! {
        /// Calls a `module.function` later, with the same source, target, state and `data`, and
        /// with a copy of the payload as `ctx.payload`.
        NotBrains fn after(env, ticks: u32, name: Callee, payload: Plain) -> () {
            env.queue(Command::After { ticks, function: name, payload })
        }

        /// In the `tick` hook of a projectile, turns it toward a place. In an area's, moves it
        /// there.
        NotBrains fn steer(env, place: Point) -> () {
            env.queue(Command::Steer(place))
        }

        /// In the `tick` hook of a projectile or an area, ends it.
        NotBrains fn finish(env) -> () {
            env.queue(Command::Finish)
        }

        /// Ends the match after this tick. Without a winner, it is a draw.
        NotBrains fn end_match(env, winner: Option<TeamId>) -> () {
            env.queue(Command::End { winner })
        }
    },
};
