//! What a use would do to a unit.

use quarrel_rules::{Ability, Fixed, Id};
use quarrel_sim::delivery::odds::{self, Odds, Question};
use quarrel_sim::{ScriptValue, Target, UnitId};
use quarrel_space::Point;

use crate::api::Env;
use crate::api::declare::{Topic, methods, options, record};
use crate::api::input::Arguments;
use crate::api::output::{Output, Pushed};

options! {
    /// More about the use to forecast.
    struct ForecastOptions {
        /// The unit that the answer is about, if not the one aimed at: say, one beside a blast.
        victim: UnitId,
        /// The arguments of the order.
        args: Arguments,
    }
}

record! {
    /// What a use would do to one unit, as things stand.
    struct Forecast {
        /// That a shot hits it, from 0 to 1.
        chance: Fixed,
        /// The least damage of a shot that hits. It may be more than the hp that is left.
        least: Fixed,
        /// The most.
        most: Fixed,
        /// The mean damage of a shot, with a miss counted as none.
        expected: Fixed,
        /// How many shots a burst has.
        shots: u32,
        /// False if a part of the use could not be followed, such as a `script` effect.
        exact: bool,
        /// What else the ability's `forecast` hooks have returned, if anything.
        more: Option<More>,
    }
}

pub struct More(ScriptValue);

impl Output for More {
    fn lua_type() -> String {
        "table<string, any>".into()
    }

    fn write(self, env: Env) -> mlua::Result<Pushed> {
        env.thaw(&self.0)
    }
}

pub const TOPIC: Topic = Topic {
    title: "Forecasts",
    classes: &[ForecastOptions::CLASS, Forecast::CLASS],
    methods: methods! {
        /// The [chance to hit and the damage](combat.md#forecasts), from where the unit stands or from
        /// elsewhere. It draws no chance, and cadence and cost do not count. Nil if the target is out
        /// of reach, if a formula fails, or if the answer depends on what the brain may not know.
        Anyone fn forecast(
            env,
            unit: UnitId,
            ability: Id<Ability>,
            target: Option<Target>,
            from: Option<Point>,
            options: ForecastOptions,
        ) -> Option<Forecast> {
            let (target, ForecastOptions { victim, args }) = (target.unwrap_or_default(), options);
            if !env.may_check(unit, ability, target, from)? {
                return Ok(None);
            }
            let (side, premise) = (env.frame.side, env.frame.premise);
            let question = Question { user: unit, ability, target, args, from, victim, side, premise };
            let (found, work) = env.with_checks(|hooks| odds::forecast(env.world, &question, hooks))?;
            env.charge(work as usize)?;
            Ok(found.map(Forecast::from))
        }
    },
};

impl From<odds::Forecast> for Forecast {
    fn from(odds::Forecast { odds, shots, is_exact, more }: odds::Forecast) -> Self {
        let Odds { chance, least, most, expected } = odds;
        let more = (!more.is_empty()).then(|| More(ScriptValue::record(more)));
        Self { chance, least, most, expected, shots, exact: is_exact, more }
    }
}
