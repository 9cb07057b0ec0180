//! Commands that change a unit's numbers, items and statuses.

use quarrel_rules::{Ability, Fixed, HP, Id, Item, Stat, Status, Tags};
use quarrel_sim::turns::Time;
use quarrel_sim::{Action, Callee, Command, UnitId};

use crate::api::declare::{Topic, methods, options};
use crate::api::fail;

options! {
    /// More about some damage.
    struct DamageOptions {
        /// Tags that it has besides its ability's. Some definition must mention each.
        tags: Tags,
        /// Who deals it and gets the credit, if not the unit that this function acts for.
        source: UnitId,
        /// A `module.function` to call with the `ctx.outcome` and `ctx.amount`.
        next: Callee,
    }
}

options! {
    /// What follows a command.
    struct NextOptions {
        /// A `module.function` to call with the `ctx.outcome`, `ctx.amount` and `ctx.other`.
        next: Callee,
    }
}

pub const TOPIC: Topic = Topic {
    title: "Changing units",
    classes: &[DamageOptions::CLASS, NextOptions::CLASS],
    methods: methods! {
        /// Takes hp from a unit. It does nothing for nil, so a hook can strike back at `ctx.source`
        /// without checking that there is one.
        NotBrains fn damage(
            env, unit: Option<UnitId>, amount: Fixed, options: DamageOptions,
        ) -> () {
            let (tags, source) = (options.tags.unwrap_or_default(), options.source);
            let action = Action::Damage { amount, tags, source };
            unit.map_or(Ok(()), |unit| env.queue(Command::Act { unit, action, then: options.next }))
        }

        /// Restores hp, up to the maximum. Does nothing for nil.
        NotBrains fn heal(env, unit: Option<UnitId>, amount: Fixed, options: NextOptions) -> () {
            let action = Action::Heal { amount };
            unit.map_or(Ok(()), |unit| env.queue(Command::Act { unit, action, then: options.next }))
        }

        /// Gives a unit items: one, unless a count is given.
        NotBrains fn give(env, unit: UnitId, item: Id<Item>, count: Option<u32>) -> () {
            env.act(unit, Action::Items { item, change: count.unwrap_or(1).into() })
        }

        /// Takes items from a unit: one, unless a count is given.
        NotBrains fn take(env, unit: UnitId, item: Id<Item>, count: Option<u32>) -> () {
            env.act(unit, Action::Items { item, change: -i64::from(count.unwrap_or(1)) })
        }

        /// Equips an item that the unit carries.
        NotBrains fn equip(env, unit: UnitId, item: Id<Item>) -> () {
            env.act(unit, Action::Equip { item })
        }

        /// Takes an item out of its slot. The unit still carries it.
        NotBrains fn unequip(env, unit: UnitId, item: Id<Item>) -> () {
            env.act(unit, Action::Unequip { item })
        }

        /// Adds to the current value of a pool, or takes from it.
        NotBrains fn add_pool(env, unit: UnitId, pool: Id<Stat>, change: Fixed) -> () {
            if pool != HP && !env.rules()[pool].pool {
                let name = env.rules().name(pool);
                return fail(format!("`{name}` is not a pool; `ctx:add_stat` changes other stats"));
            }
            env.act(unit, Action::Pool { stat: pool, change })
        }

        /// Sets the base value of a stat. For a pool, that is its maximum.
        NotBrains fn set_stat(env, unit: UnitId, stat: Id<Stat>, value: Fixed) -> () {
            env.act(unit, Action::SetStat { stat, set: Some(value), add: Fixed::ZERO })
        }

        /// Adds to the base value of a stat. For a pool, that is its maximum.
        NotBrains fn add_stat(env, unit: UnitId, stat: Id<Stat>, change: Fixed) -> () {
            env.act(unit, Action::SetStat { stat, set: None, add: change })
        }

        /// Gives a status, for its own duration unless another is given.
        NotBrains fn add_status(
            env, unit: UnitId, status: Id<Status>, duration: Option<Time>,
        ) -> () {
            env.act(unit, Action::Status { status, duration })
        }

        /// Ends one of a unit's statuses, or all of them.
        NotBrains fn cleanse(env, unit: UnitId, status: Option<Id<Status>>) -> () {
            env.act(unit, Action::Cleanse { status, tags: Tags::default() })
        }

        /// Makes an ability ready in this many ticks, or `{ turns = 2 }`.
        NotBrains fn cooldown(env, unit: UnitId, ability: Id<Ability>, wait: Time) -> () {
            env.act(unit, Action::Cooldown { ability, wait })
        }
    },
};
