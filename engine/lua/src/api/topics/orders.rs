//! Commands that make a unit use an ability.

use quarrel_rules::{Ability, Id};
use quarrel_sim::effects::Use;
use quarrel_sim::{Action, Command, Order, Target, UnitId};
use quarrel_space::{Dir, Point};

use crate::api::declare::{Topic, methods, options};
use crate::api::fail;
use crate::api::input::Arguments;

options! {
    /// More about an order. It takes at most one of `target`, `dir` and `path`.
    struct OrderOptions {
        /// What to aim at.
        target: Target,
        /// Which way to aim.
        dir: Dir,
        /// Each cell to enter. The order stands until they are walked.
        path: Vec<Point>,
        /// Values for the ability's `params`.
        args: Arguments,
        /// The order stands until it is replaced.
        standing: bool,
    }
}

options! {
    /// More about a use.
    struct UseOptions {
        /// The ability's cadence, reach and cost apply.
        checked: bool,
        /// Where it comes from, if not where the unit stands.
        from: Point,
        /// Values for the ability's `params`.
        args: Arguments,
    }
}

pub const TOPIC: Topic = Topic {
    title: "Orders",
    classes: &[OrderOptions::CLASS, UseOptions::CLASS],
    methods: methods! {
        /// Gives an order, as a player would. A brain's is for this tick, and only for its own
        /// team's units. Any other script's is for the next time that orders are taken. An empty
        /// `path` orders nothing.
        Anyone fn order(env, unit: UnitId, ability: Id<Ability>, options: OrderOptions) -> () {
            env.require_control(unit)?;
            let OrderOptions { target, dir, path, args, standing } = options;
            let (target, path) = match (target, dir, path) {
                (target, None, None) => (target.unwrap_or_default(), Vec::new()),
                (None, Some(dir), None) => (Target::Dir(dir), Vec::new()),
                (None, None, Some(path)) if path.is_empty() => return Ok(()),
                (None, None, Some(path)) => (Target::None, path),
                _ => return fail("give only one of `target`, `dir` and `path`"),
            };
            if !env.may_aim_at(target)? {
                return fail("`target`: that unit is `not_visible`");
            }
            let (path, repeat) = (path.into(), standing.unwrap_or(false));
            env.queue(Command::Order(Order { unit, ability, target, path, args, repeat, pursuit: None }))
        }

        /// Makes a unit deliver an ability straight away.
        NotBrains fn r#use(
            env, unit: UnitId, ability: Id<Ability>, target: Option<Target>, options: UseOptions,
        ) -> () {
            let UseOptions { checked, from, args } = options;
            let (target, checked) = (target.unwrap_or_default(), checked.unwrap_or(false));
            env.act(unit, Action::Use(Use { ability, target, from, args, checked }))
        }

        /// Ends a unit's standing orders and its wind-up.
        NotBrains fn cancel(env, unit: UnitId) -> () {
            env.act(unit, Action::Cancel)
        }
    },
};
