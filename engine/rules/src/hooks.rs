//! The moments at which content can call Lua.

use std::hash::Hash;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Either, Function, Id, Name, Names, Table};

/// Lua functions by the moment that they run at. Each is one function's name, or a table of named
/// entries, so that a mod can add its own without displacing the game's.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(from = "Table<H, Entries>")]
#[schemars(with = "crate::Keyed<H, Entries>", bound = "H: JsonSchema", inline)]
pub struct Hooks<H: Eq + Hash + Clone>(Vec<(H, Hook)>);

type Entries = Either<Id<Function>, Table<Name, Either<Id<Function>, Hook>>>;

/// One function of a hook.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    /// The function, as `module.function`.
    pub lua: Id<Function>,
    /// Higher runs first. Ties run in pack order.
    #[serde(default)]
    pub priority: i32,
}

impl Hook {
    /// Sorts hooks into the order in which they run.
    pub fn rank(&self, names: &Names) -> impl Ord + use<> {
        (std::cmp::Reverse(self.priority), names.functions[self.lua.index()].pack)
    }
}

impl<H: Eq + Hash + Clone> From<Table<H, Entries>> for Hooks<H> {
    fn from(written: Table<H, Entries>) -> Self {
        let hook = |entry| match entry {
            Either::Short(lua) => Hook { lua, priority: 0 },
            Either::Long(hook) => hook,
        };
        let mut hooks = Vec::new();
        for (moment, entries) in written {
            match entries {
                Either::Short(lua) => hooks.push((moment, hook(Either::Short(lua)))),
                Either::Long(named) => {
                    hooks.extend(named.into_values().map(|entry| (moment.clone(), hook(entry))));
                }
            }
        }
        Self(hooks)
    }
}

impl<H: Eq + Hash + Clone> Default for Hooks<H> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<H: Eq + Hash + Clone> Hooks<H> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn all(&self) -> &[(H, Hook)] {
        &self.0
    }

    /// The functions to run at `moment`, in order.
    #[inline]
    pub fn at(&self, moment: H) -> impl Iterator<Item = Id<Function>> + '_ {
        self.0.iter().filter(move |(when, _)| *when == moment).map(|(_, hook)| hook.lua)
    }

    pub(crate) fn sort(&mut self, names: &Names) {
        self.0.sort_by_key(|(_, hook)| hook.rank(names));
    }
}

/// A moment in the use of an ability. `ctx.source` is the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AbilityHook {
    /// Last of the checks. Return `false` or a reason to refuse the order. What it queues is dropped.
    Check,
    /// The cost is paid and the cadence has started.
    Used,
    /// Chance and amounts are rolled: `ctx.hit`, and the first effect's `ctx.amount`.
    Launched,
    /// The effects have landed on `ctx.target`, which lost `ctx.amount` hp.
    Hit,
    /// It missed `ctx.target`, for `ctx.reason`.
    Missed,
    /// Somebody wants a forecast, and the engine has worked out `ctx.odds`. Return a table with other values for any
    /// of its keys, and further keys of your own. What it queues is dropped.
    Forecast,
}

/// A moment in the life of a projectile or an area, which is at `ctx.at`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryHook {
    /// Every tick, before it flies or strikes. It may call `ctx:steer` or `ctx:finish`.
    Tick,
    /// `ctx.target` has come into the area.
    Entered,
    /// `ctx.target` has left the area.
    Left,
    /// A projectile of `ctx.other`, with `ctx.tags`, is about to enter the area at `ctx.from`, and
    /// would deal `ctx.amount`. Return `false` to stop it, or a unit or a position to send it that
    /// way as a shot of the area's user. Rays and homing shots do not count.
    BeforeShot,
    /// It is over, for `ctx.reason`.
    Ended,
}

/// A moment in the life of a unit. Its type, items, style and statuses can each have these hooks, and
/// the *bearer* is the unit that has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnitHook {
    /// This unit, status, item or style has just taken effect.
    Added,
    /// Each `interval` of this status.
    Interval,
    /// This status, item or style has stopped.
    Ended,
    /// The bearer, `ctx.target`, lost `ctx.amount` hp to `ctx.source`. Lethal hits count.
    Damaged,
    /// The bearer, `ctx.source`, took `ctx.amount` hp from `ctx.target`.
    Dealt,
    /// The bearer, `ctx.source`, killed `ctx.target`.
    Killed,
    /// The bearer, `ctx.target`, was killed by `ctx.source`.
    Died,
    /// The bearer, `ctx.target`, has moved from `ctx.from` to `ctx.to`. `ctx.amount` is the distance,
    /// and `ctx.reason` says how it moved.
    Moved,
    /// `ctx.target` stepped or was pushed into the cell of the bearer, `ctx.source`.
    Touched,
    /// The bearer's pool `ctx.stat` has reached 0. For `hp`, that is before it dies.
    Emptied,
    /// The bearer is about to take `ctx.amount`. Return another amount, or `false` to cancel.
    BeforeDamage,
    /// The bearer is about to be healed by `ctx.amount`. Return another amount, or `false`.
    BeforeHeal,
    /// The bearer is about to get `ctx.status` for `ctx.amount` ticks. Return a duration, or `false`.
    BeforeStatus,
    /// The bearer is about to be pushed `ctx.amount` cells. Return another distance, or `false`.
    BeforePush,
    /// The bearer is about to die. Return `false` to leave it 1 hp, or a number for that much.
    BeforeDeath,
    /// The bearer's turn has started, and its pools are refilled.
    TurnStarted,
    /// The bearer's turn is over. It also runs for a status that ends with this turn.
    TurnEnded,
    /// A step of the bearer from `ctx.from` to `ctx.to` would cost `ctx.amount`, and `ctx.left` is what
    /// it would have to pay with. Return another cost, or `false` to forbid the step. Paths and
    /// previews call it too, so it cannot change anything, and sees only what the asking team does.
    StepCost,
}

/// A moment in a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SystemHook {
    /// On the first tick, before anything else.
    MatchStart,
    /// On the first tick of each turn, before brains think.
    TurnStart,
    /// A turn of `ctx.team`, or of `ctx.unit`, has started, and its units' own hooks have run.
    TurnStarted,
    /// A turn of `ctx.team`, or of `ctx.unit`, is over.
    TurnEnded,
    /// The match is ending, for `ctx.reason`, and `ctx.winner` would win. Return a table to add to
    /// the `ended` event; its `winner` is a team, or `false` for a draw.
    Result,
    /// The rules were reloaded. Mend `ctx.state` here if its shape has changed.
    Migrate,
}
