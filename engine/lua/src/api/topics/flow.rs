//! Commands about time: timers, the life of a projectile or an area, and the end of the match.

use crate::api::{fail, unknown};
use quarrel_rules::{Fixed, Name};
use quarrel_sim::turns::Time;
use quarrel_sim::{Callee, Command, ScriptValue};
use quarrel_space::Point;

use crate::api::declare::{Topic, methods};

pub const TOPIC: Topic = Topic {
    title: "Timers and endings",
    classes: &[],
    methods: methods! {
        /// Calls a `module.function` later, with the same source, target, state and `data`, and
        /// with a copy of the payload as `ctx.payload`.
        NotBrains fn after(env, wait: Time, name: Callee, payload: ScriptValue) -> () {
            if let Time::Ticks(ticks) = wait && (!ticks.is_whole() || ticks < Fixed::ZERO) {
                return fail(format!("`ticks`: expected a whole number from 0 up, got {ticks}"));
            }
            env.queue(Command::After { wait, function: name, payload })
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

        /// Ends the turn, once its side's paths, wind-ups and shots are done. A brain orders `end_turn`.
        NotBrains fn end_turn(env) -> () {
            env.queue(Command::EndTurn)
        }

        /// Ends the match after this tick, for a team or an alliance. Without a winner, it is a draw.
        NotBrains fn end_match(env, winner: Option<Name>) -> () {
            let teams = &env.world.teams;
            let find = |name: Name| teams.team_or_alliance(&name).map_or_else(|| {
                let known = teams.ids().flat_map(|it| [teams.name(it), teams.alliance(it)]).flatten();
                unknown("`winner`: this match has no team or alliance", &name, known.map(|it| &**it))
            }, Ok);
            env.queue(Command::End { winner: winner.map(find).transpose()? })
        }
    },
};
