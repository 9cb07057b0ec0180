//! Draws from the match's generator.

use quarrel_rules::Fixed;

use crate::api::declare::{Topic, methods};
use crate::api::fail;

pub const TOPIC: Topic = Topic {
    title: "Chance",
    classes: &[],
    methods: methods! {
        /// A whole number from `low` to `high`, both included.
        Anyone fn random(env, low: i64, high: i64) -> i64 {
            if low > high {
                return fail(format!("there is no number from {low} to {high}"));
            }
            Ok(env.draw_between(low, high))
        }

        /// True with a probability from 0 to 1.
        Anyone fn chance(env, probability: Fixed) -> bool {
            Ok(match env.frame.premise {
                None => env.rng().chance(probability),
                Some(premise) => premise.dice.chance(probability),
            })
        }
    },
};
