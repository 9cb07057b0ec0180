//! What an order would do, before it is given.

use std::collections::BTreeMap;

use quarrel_sim::delivery::odds::{self, Question};
use quarrel_sim::{World, perception};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::game::order::{point, unit_named};
use crate::{Error, Match, Order};

/// What an order would do to one unit, as things stand.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Forecast {
    /// That a shot hits it, from 0 to 1.
    pub chance: f64,
    /// The least damage of a shot that hits. It may be more than the hp that is left.
    pub least: f64,
    /// The most.
    pub most: f64,
    /// The mean damage of a shot, with a miss counted as none.
    pub expected: f64,
    /// How many shots a burst has.
    pub shots: u32,
    /// False if a part of the use could not be followed, such as a `script` effect.
    pub exact: bool,
    /// What else the ability's `forecast` hooks have returned.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub more: BTreeMap<String, Value>,
}

impl Match {
    /// What an order would do to the unit that it is aimed at, or to `victim`, as far as the ordered unit's team can
    /// tell. With `from`, that unit is supposed to stand there. It changes nothing, and cadence and cost do not count.
    ///
    /// `None` if the target is out of reach, if a formula fails, or if the answer depends on what the team may not know.
    pub fn forecast(
        &mut self,
        order: &Order,
        from: Option<[f64; 2]>,
        victim: Option<&str>,
    ) -> Result<Option<Forecast>, Error> {
        let world = self.world();
        let team = world[unit_named(world, order.unit())?].team;
        // A unit that the team does not see gets the same answer as one that does not exist.
        let seen =
            |name| world.unit_named(name).filter(|&id| perception::sees_unit(world, team, id));
        if let Some(name) =
            order.target_unit().into_iter().chain(victim).find(|name| seen(name).is_none())
        {
            return Err(Error::Unknown(format!("no unit named `{name}` is in sight")));
        }
        let quarrel_sim::Order { unit: user, ability, target, args, .. } = order.resolve(world)?;
        let from = from.map(|from| point(world, &from)).transpose()?;
        let question = Question {
            user,
            ability,
            target,
            args,
            from,
            victim: victim.and_then(seen),
            side: Some(team),
            premise: None,
        };
        let (found, _) =
            self.simulation.inquire(|world, hooks| odds::forecast(world, &question, hooks));
        Ok(found.map(|found| Forecast::of(self.world(), found)))
    }
}

impl Forecast {
    fn of(world: &World, odds::Forecast { odds, shots, is_exact, more }: odds::Forecast) -> Self {
        let [chance, least, most, expected] =
            [odds.chance, odds.least, odds.most, odds.expected].map(|it| it.to_f64());
        let more = more.into_iter().map(|(key, value)| (key.to_string(), value.to_json(world)));
        Self { chance, least, most, expected, shots, exact: is_exact, more: more.collect() }
    }
}
