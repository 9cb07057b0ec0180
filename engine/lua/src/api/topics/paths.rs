//! Finding ways, and previewing pushes. Unseen units are never in a brain's way.

use mlua::Result;
use quarrel_rules::{Ability, Fixed, Id};
use quarrel_sim::{Target, UnitId};
use quarrel_space::{Dir, Point};

use crate::api::Env;
use crate::api::declare::{Topic, methods, options, record};
use crate::api::input::Place;

/// What expanding one cell of a search costs.
const CELL_STEPS: u64 = 2;

options! {
    /// How to look for a path.
    struct PathOptions {
        /// Only terrain is in the way.
        through_units: bool,
        /// Any cell at most this far from the goal will do.
        within: Fixed,
    }
}

record! {
    /// How a push would end.
    struct Push {
        /// Where the unit would stop.
        at: Point,
        /// `done`, or what would stop it: `wall` or `unit`.
        outcome: &'static str,
        /// The unit in the way.
        other: Option<UnitId>,
        /// The cells that it would travel.
        amount: u32,
    }
}

pub const TOPIC: Topic = Topic {
    title: "Paths",
    classes: &[PathOptions::CLASS, Push::CLASS],
    methods: methods! {
        /// The cells to enter on the cheapest way to a place, around other units. It is empty if
        /// the unit is there already, and nil if there is no way. A way to a unit ends in its cell.
        Anyone fn path_to(
            env, unit: UnitId, to: Place, options: PathOptions,
        ) -> Option<Vec<Point>> {
            let (true, Some(goal)) = (env.sees(unit)?, env.locate(to)?) else { return Ok(None) };
            let avoid = |other| options.through_units != Some(true) && known(env, other);
            let Some(range) = options.within else {
                let avoid = |other| Target::from(to) != Target::Unit(other) && avoid(other);
                return search(env, |budget| env.world.path_to(unit, goal, avoid, budget));
            };
            let near = |cell| env.world.within(env.rules().game.metric, cell, goal, range);
            search(env, |budget| env.world.path_to_any(unit, (goal, range), near, avoid, budget))
        }

        /// Like `path_to`, to the nearest cell from which a target is in an ability's reach.
        Anyone fn path_into_reach(
            env, unit: UnitId, ability: Id<Ability>, target: Place,
        ) -> Option<Vec<Point>> {
            if !env.may_check(unit, ability, target.into(), None)? {
                return Ok(None);
            }
            let (aim, avoid) = ((ability, target.into()), |other| known(env, other));
            search(env, |budget| env.world.path_into_reach(unit, aim, avoid, budget))
        }

        /// Where a push would leave a unit, if no hook changed it.
        Anyone fn preview_push(env, unit: UnitId, dir: Dir, distance: u32) -> Option<Push> {
            env.if_seen(Some(unit))?.map(|unit| push(env, unit, dir, distance)).transpose()
        }
    },
};

/// An error here is a spent budget, which the search's own charge raises again.
fn known(env: Env, unit: UnitId) -> bool {
    env.sees(unit).unwrap_or(true)
}

/// Runs a search that gives up just after the script's budget would.
fn search<T>(env: Env, run: impl FnOnce(&mut u64) -> T) -> Result<T> {
    let left = env.limits().script_steps.saturating_sub(env.runtime.sandbox.steps_used());
    let allowed = left / CELL_STEPS + 1;
    let mut budget = allowed;
    let found = run(&mut budget);
    env.charge(((allowed - budget) * CELL_STEPS) as usize)?;
    Ok(found)
}

fn push(env: Env, unit: UnitId, dir: Dir, distance: u32) -> Result<Push> {
    let (at, report) = match env.world.plane() {
        Some(_) => {
            env.world.shove(unit, env.world.metres(dir, distance), |other| known(env, other))
        }
        None => env.world.slide(unit, dir, distance),
    };
    let (outcome, other, amount) = (report.outcome.name(), report.other, report.amount.count());
    env.charge(amount as usize)?;
    if env.if_seen(other)? == other {
        return Ok(Push { at, outcome, other, amount });
    }
    // It goes on through the unit that the brain does not know of.
    let (grid, layer) = (env.world.grid(), env.world[unit].profile.layer());
    let mut push = Push { at, outcome: "done", other: None, amount };
    while push.amount < distance {
        env.charge(1)?;
        let next = grid.topology().step(push.at, dir);
        let Some(next) = next.filter(|&next| grid.can_step(push.at, next, layer)) else {
            return Ok(Push { outcome: "wall", ..push });
        };
        if let other @ Some(_) = env.obstacle(unit, next)? {
            return Ok(Push { outcome: "unit", other, ..push });
        }
        (push.at, push.amount) = (next, push.amount + 1);
    }
    Ok(push)
}
