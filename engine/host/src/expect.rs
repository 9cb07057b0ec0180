//! Pack tests: playing a scenario against its `[[expect]]` entries.

use std::fmt;

use quarrel_rules::Data;
use serde_json::Value;

use crate::{Content, Error, Event, Match, Options};

/// How many near misses a failure shows.
const NEAREST: usize = 3;

/// An `[[expect]]` entry that the match did not meet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unmet {
    /// The file that holds it.
    pub file: String,
    /// Its line.
    pub line: u32,
    /// What was expected, and how many events matched.
    pub message: String,
    /// The events that came closest, and any faults.
    pub nearest: Vec<Event>,
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)?;
        self.nearest.iter().try_for_each(|event| write!(f, "\n    {event}"))
    }
}

/// One expectation, as the events go by.
struct Tally<'a> {
    wanted: &'a Data,
    matched: u64,
    /// The best few events, with how many of the wanted fields each has.
    nearest: Vec<(usize, Event)>,
}

impl Content {
    /// Plays the scenario, and returns the expectations that it did not meet.
    pub fn test(&self) -> Result<Vec<Unmet>, Error> {
        self.test_while(|| true).map(Option::unwrap_or_default)
    }

    /// `None` if it is told not to go on before the match is over.
    pub(crate) fn test_while(&self, go_on: impl Fn() -> bool) -> Result<Option<Vec<Unmet>>, Error> {
        let scenario = self.scenario();
        let tally = |wanted| Tally { wanted, matched: 0, nearest: Vec::new() };
        let mut tallies: Vec<_> = scenario.expectations.iter().map(tally).collect();
        let (mut game, mut faults) = (Match::new(self, Options::default())?, Vec::new());
        while !game.is_over() {
            if !go_on() {
                return Ok(None);
            }
            for event in game.step() {
                tallies.iter_mut().for_each(|tally| tally.count(&event));
                if event.name() == "fault" && faults.len() < NEAREST {
                    faults.push(event);
                }
            }
        }
        let unmet =
            tallies.into_iter().zip(&scenario.expectation_origins).filter_map(|(tally, origin)| {
                let message = tally.complaint()?;
                let near = tally
                    .nearest
                    .into_iter()
                    .map(|(_, event)| event)
                    .filter(|e| !faults.contains(e));
                let nearest = near.chain(faults.iter().cloned()).collect();
                Some(Unmet { file: origin.file.to_string(), line: origin.line, message, nearest })
            });
        Ok(Some(unmet.collect()))
    }
}

impl Tally<'_> {
    fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.wanted.iter().filter(|(key, _)| *key != "count")
    }

    fn count(&mut self, event: &Event) {
        if self.wanted.get("event").is_some_and(|name| *name != event["event"]) {
            return;
        }
        let has = |(key, wanted): &(&String, &Value)| {
            event.0.get(*key).is_some_and(|v| matches(wanted, v))
        };
        let score = self.fields().filter(has).count();
        self.matched += u64::from(score == self.fields().count());
        let place = self.nearest.partition_point(|(better, _)| *better >= score);
        if place < NEAREST {
            self.nearest.insert(place, (score, event.clone()));
            self.nearest.truncate(NEAREST);
        }
    }

    fn complaint(&self) -> Option<String> {
        let fields = Value::Object(self.fields().map(|(k, v)| (k.clone(), v.clone())).collect());
        match (self.wanted.get("count").and_then(Value::as_f64), self.matched) {
            (None, 0) => Some(format!("no event has {fields}")),
            (Some(count), matched) if count != matched as f64 => {
                Some(format!("events with {fields}: {matched}, where {count} were expected"))
            }
            _ => None,
        }
    }
}

/// A table need only be part of what is there. TOML has no null, so `false` stands for it.
fn matches(wanted: &Value, found: &Value) -> bool {
    match (wanted, found) {
        (Value::Number(wanted), Value::Number(found)) => wanted.as_f64() == found.as_f64(),
        (Value::Array(wanted), Value::Array(found)) => {
            wanted.len() == found.len() && wanted.iter().zip(found).all(|(a, b)| matches(a, b))
        }
        (Value::Object(wanted), Value::Object(found)) => wanted
            .iter()
            .all(|(key, wanted)| matches(wanted, found.get(key).unwrap_or(&Value::Null))),
        (Value::Bool(false), Value::Null) => true,
        _ => wanted == found,
    }
}
