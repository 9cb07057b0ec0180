//! Finding ways, and previewing pushes. Unseen units are never in a brain's way.

use mlua::Result;
use quarrel_rules::{Ability, Fixed, Id};
use quarrel_sim::space::Cover;
use quarrel_sim::space::Fares;
use quarrel_sim::space::paths::{self, Goal, Pathfinder};
use quarrel_sim::space::{Slide, Toward};
use quarrel_sim::{Target, UnitId};
use quarrel_space::Point;

use crate::api::Env;
use crate::api::declare::{Topic, methods, options, record};
use crate::api::input::{Length, Place};

/// What expanding one cell of a search costs.
const CELL_STEPS: u64 = 2;

options! {
    /// How to look for a path.
    struct PathOptions {
        /// Only terrain is in the way.
        through_units: bool,
        /// Any cell at most this far from the goal will do.
        within: Fixed,
        /// The ability that it walks with, if not its first that steps.
        walk: Id<Ability>,
    }
}

options! {
    /// How far to look for cells in reach.
    struct ReachOptions {
        /// Only the cells that cost at most this much. Without it, a walk that costs no pool gets everywhere.
        within: Fixed,
        /// The ability that it walks with, if not its first that steps.
        walk: Id<Ability>,
    }
}

record! {
    /// A cell that a unit can walk to. It also serves as a position.
    struct ReachableCell {
        /// Its column.
        x: i32,
        /// Its row.
        y: i32,
        /// What the cheapest way there costs.
        cost: Fixed,
    }
}

record! {
    /// How a push would end.
    struct Push {
        /// Where the unit would stop.
        at: Point,
        /// `done`, or what would stop it: `wall` or `unit`. For a box, `failed`.
        outcome: &'static str,
        /// The unit in the way.
        other: Option<UnitId>,
        /// The cells or metres that it would travel.
        amount: Fixed,
    }
}

pub const TOPIC: Topic = Topic {
    title: "Paths",
    classes: &[PathOptions::CLASS, ReachOptions::CLASS, ReachableCell::CLASS, Push::CLASS],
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
                return search(env, (unit, options.walk), |fares, budget| Pathfinder::new(fares, avoid).to_cell(goal, budget));
            };
            let (own, other) = (Cover::of(env.world, unit), super::footprints::cover(env, to)?.unwrap_or(goal.into()));
            let accepts = |cell| own.moved_to(cell).distance(&env.world.space, env.rules().game.metric, other) <= range;
            let goal = Goal { near: goal, slack: range + own.span() + other.span(), accepts };
            search(env, (unit, options.walk), |fares, budget| Pathfinder::new(fares, avoid).to_goal(goal, budget))
        }

        /// Like `path_to`, to the nearest cell from which a target is in an ability's reach.
        Anyone fn path_into_reach(
            env, unit: UnitId, ability: Id<Ability>, target: Place,
        ) -> Option<Vec<Point>> {
            if !env.may_check(unit, ability, target.into(), None)? {
                return Ok(None);
            }
            let goal = paths::into_reach(env.world, (unit, ability), target.into(), env.asker(unit));
            search(env, (unit, env.rules()[ability].approach), |fares, budget| {
                Pathfinder::new(fares, |other| known(env, other)).to_goal(goal?, budget)
            })
        }

        /// Each cell that a unit can afford to walk to now, cheapest first, starting with its own. Whose
        /// turn it is does not count. Nil for a unit that the brain does not see, or whose pool it may not read.
        Anyone fn reachable(env, unit: UnitId, options: ReachOptions) -> Option<Vec<ReachableCell>> {
            if !env.sees(unit)? {
                return Ok(None);
            }
            let cells = search(env, (unit, options.walk), |fares, budget| fares.reachable(options.within, budget))?;
            let cell = |(Point { x, y }, cost)| ReachableCell { x, y, cost };
            Ok(cells.map(|cells| cells.into_iter().map(cell).collect()))
        }

        /// Whether a unit could step to a neighbouring cell, or in a direction: terrain, units and hooks
        /// allow it, and it can pay. Cadence and whose turn it is do not count.
        Anyone fn can_step(env, unit: UnitId, to: Target) -> bool {
            let cell = match to {
                Target::Point(cell) => Some(cell),
                Target::Dir(dir) => env.world.space.step(env.world[unit].at, dir),
                Target::Unit(other) => env.if_seen(Some(other))?.map(|it| env.world[it].at),
                Target::None => None,
            };
            let (true, Some(cell)) = (env.sees(unit)?, cell) else { return Ok(false) };
            env.charge(4)?;
            search(env, (unit, None), |fares, _| fares.can_step(cell))
        }

        /// Where a push would leave a unit, if no hook changed it.
        Anyone fn preview_push(env, unit: UnitId, dir: Toward, distance: Length) -> Option<Push> {
            env.if_seen(Some(unit))?.map(|unit| push(env, unit, dir, distance)).transpose()
        }
    },
};

/// An error here is a spent budget, which the search's own charge raises again.
fn known(env: Env, unit: UnitId) -> bool {
    env.sees(unit).unwrap_or(true)
}

/// Runs a search that gives up just after the script's budget would.
pub(super) fn search<T>(
    env: Env,
    walker: (UnitId, Option<Id<Ability>>),
    run: impl FnOnce(Fares<'_>, &mut u64) -> T,
) -> Result<T> {
    let left = env.limits().script_steps.saturating_sub(env.runtime.sandbox.steps_used());
    let allowed = left / CELL_STEPS + 1;
    let mut budget = allowed;
    let found = env.with_checks(|hooks| {
        run(Fares::new(env.world, walker, env.asker(walker.0), hooks), &mut budget)
    })?;
    env.charge(((allowed - budget) * CELL_STEPS) as usize)?;
    Ok(found)
}

fn push(env: Env, unit: UnitId, dir: Toward, distance: Length) -> Result<Push> {
    let (space, body) = (&env.world.space, env.world.units.body(unit));
    let Slide { to, report } = space.slide_on(
        env.chart(),
        &body,
        super::movement::way(env, unit, dir, distance.0),
        |it| known(env, it),
    );
    let amount = report.amount;
    env.charge(amount.count() as usize)?;
    Ok(Push { at: to, outcome: report.outcome.name(), other: report.other, amount })
}
