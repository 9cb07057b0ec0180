//! Commands that make a unit use an ability.

use quarrel_rules::{Ability, Id};
use quarrel_sim::effects::Use;
use quarrel_sim::orders::listing;
use quarrel_sim::{Action, Command, Order, Target, UnitId};
use quarrel_space::{Dir, Point};

use crate::api::declare::{Topic, methods, options, record};
use crate::api::input::{Arguments, inputs};
use crate::api::{Env, Value, fail};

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
        /// It waits until the unit's earlier orders are over, and then until it can be carried out.
        queue: bool,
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

record! {
    /// An order that is under way, or waits in a unit's queue.
    struct ListedOrder {
        /// Its ability.
        ability: Id<Ability>,
        /// The unit that it is aimed at.
        target: Option<UnitId>,
        /// The place that it is aimed at.
        at: Option<Point>,
        /// What `cancel` takes as its argument `order`, if it was queued.
        id: Option<u32>,
    }
}

/// A unit's orders: first what is under way, and then what waits.
pub fn listed(env: Env, id: UnitId) -> mlua::Result<Vec<ListedOrder>> {
    let orders = listing::of(env.world, id);
    env.charge(orders.len() * 4)?;
    let record = |order: listing::ListedOrder| {
        let (target, at) = match order.target {
            Target::Unit(unit) => (Some(unit), None),
            Target::Point(at) => (None, Some(at)),
            Target::None | Target::Dir(_) => (None, None),
        };
        ListedOrder { ability: order.ability, target, at, id: order.number }
    };
    Ok(orders.into_iter().map(record).collect())
}

/// Whom an order is for.
enum Recipients {
    One(UnitId),
    Group(Vec<UnitId>),
}

inputs! {
    Recipients as "Unit|Unit[]" = |env, value| match value {
        Value::Table(_) => Vec::read(env, value).map(Recipients::Group),
        _ => UnitId::read(env, value).map(Recipients::One),
    };
}

pub const TOPIC: Topic = Topic {
    title: "Orders",
    classes: &[OrderOptions::CLASS, UseOptions::CLASS, ListedOrder::CLASS],
    methods: methods! {
        /// Gives an order, as a player would. A brain's is for this tick, and only for its own
        /// team's units. Any other script's is for the next time that orders are taken. An empty
        /// `path` orders nothing. A list of units is a [group](orders.md#groups).
        Anyone fn order(env, unit: Recipients, ability: Id<Ability>, options: OrderOptions) -> () {
            let (unit, group) = match unit {
                Recipients::One(unit) => (unit, Vec::new()),
                Recipients::Group(units) if units.is_empty() => return Ok(()),
                Recipients::Group(units) => (units[0], units),
            };
            group.iter().chain([&unit]).try_for_each(|&unit| env.require_control(unit))?;
            let OrderOptions { target, dir, path, args, standing, queue } = options;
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
            let queue = queue.unwrap_or(false);
            let order = Order { path, args, repeat, queue, ..Order::new(unit, ability, target) };
            let order = if group.is_empty() { Some(order) } else { order.for_group(group) };
            order.map_or(Ok(()), |order| env.queue(Command::Order(order)))
        }

        /// Makes a unit deliver an ability straight away.
        NotBrains fn r#use(
            env, unit: UnitId, ability: Id<Ability>, target: Option<Target>, options: UseOptions,
        ) -> () {
            let UseOptions { checked, from, args } = options;
            let (target, checked) = (target.unwrap_or_default(), checked.unwrap_or(false));
            env.act(unit, Action::Use(Use { ability, target, from, args, checked }))
        }

        /// Ends a unit's standing and queued orders and its wind-up, or only the queued order with an `id`.
        NotBrains fn cancel(env, unit: UnitId, id: Option<u32>) -> () {
            env.act(unit, Action::Cancel { order: id })
        }
    },
};
