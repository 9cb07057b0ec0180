//! Pack tests: playing a scenario against its `[[expect]]` entries.

use std::collections::BTreeSet;
use std::fmt;

use quarrel_rules::{Data, Origin, slip_for};
use quarrel_sim::events::NamedData;
use serde_json::Value;

use super::impossible;
use super::pattern::{describe, differences, matches};
use crate::{Content, Error, Event, Match, Options};

/// How many near misses a failure shows, and how many faults.
const NEAREST: usize = 3;
/// How many kinds of event a failure lists, when none is the kind that it wants.
const KINDS: usize = 40;

/// An `[[expect]]` entry that was not met.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unmet {
    /// The file that holds it.
    pub file: String,
    /// Its line.
    pub line: u32,
    /// What was expected, and how many events or matches agreed.
    pub message: String,
    /// The seed of a match that shows it.
    pub seed: u64,
    /// The events of that match that came closest, and any faults.
    pub nearest: Vec<Event>,
    /// Those events as lines, each followed by how it falls short.
    report: Vec<String>,
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)?;
        self.report.iter().try_for_each(|line| write!(f, "\n    {line}"))
    }
}

/// One `[[expect]]` entry, with its results so far.
struct Expectation<'a> {
    origin: &'a Origin,
    fields: Data,
    count: Option<&'a Value>,
    /// The share of matches that must meet it, unless all must.
    rate: Option<&'a Value>,
    met: u32,
    /// Why no event could ever be like it, if none could.
    impossible: Option<String>,
    /// The first match that failed it, and the first that met it.
    examples: [Option<Unmet>; 2],
}

/// What one match has given for one entry.
#[derive(Clone, Default)]
struct Tally {
    matched: u64,
    /// The best few events, with how many of the wanted fields each has.
    nearest: Vec<(usize, Event)>,
    /// Whether an event of its kind has had all of the fields, whatever their values.
    fields_exist: bool,
}

/// What else happened in one match, to show beside a failure.
#[derive(Default)]
struct Played {
    seed: u64,
    faults: Vec<Event>,
    kinds: BTreeSet<String>,
}

/// Plays the scenario on each of its seeds, and returns the expectations that it did not meet.
/// Returns `None` if `go_on` says false before the last match is over.
pub fn run_while(content: &Content, go_on: impl Fn() -> bool) -> Result<Option<Vec<Unmet>>, Error> {
    let scenario = content.scenario();
    let entries = scenario.expectations.iter().zip(&scenario.expectation_origins);
    let mut all: Vec<_> =
        entries.map(|(wanted, origin)| Expectation::new(wanted, origin, content)).collect();
    let seeds = scenario.seeds.unwrap_or(1);
    let expects_faults =
        all.iter().any(|it| it.fields.get("event").is_some_and(|it| it == "fault"));
    let mut crash = None;
    for seed in (scenario.seed..).take(seeds as usize) {
        let mut game = Match::new(content, Options::default().with_seed(seed))?;
        let mut played = Played { seed, ..Played::default() };
        let mut tallies = vec![Tally::default(); all.len()];
        while !game.is_over() {
            if !go_on() {
                return Ok(None);
            }
            for event in game.step() {
                all.iter().zip(&mut tallies).for_each(|(it, tally)| it.count(&event, tally));
                played.note(event);
            }
        }
        all.iter_mut().zip(tallies).for_each(|(it, tally)| it.judge(tally, &played));
        crash = crash.or_else(|| played.crash(content).filter(|_| !expects_faults));
    }
    let unmet = Vec::from_iter(all.into_iter().filter_map(|it| it.verdict(scenario.seeds)));
    // An entry that is not met shows the faults already.
    Ok(Some(if unmet.is_empty() { crash.into_iter().collect() } else { unmet }))
}

impl Played {
    /// The failure of a test in which a script has failed.
    fn crash(&self, content: &Content) -> Option<Unmet> {
        let source = content.sources().scenario.as_ref().filter(|_| !self.faults.is_empty())?;
        Some(Unmet {
            file: source.file.clone(),
            line: 1,
            message: "the match had a fault, and no entry has `event = \"fault\"`".into(),
            seed: self.seed,
            nearest: self.faults.clone(),
            report: self.faults.iter().map(ToString::to_string).collect(),
        })
    }

    fn note(&mut self, event: Event) {
        if self.kinds.len() < KINDS && !self.kinds.contains(event.name()) {
            self.kinds.insert(event.name().into());
        }
        if matches!(event.named().data, NamedData::Fault { .. }) && self.faults.len() < NEAREST {
            self.faults.push(event);
        }
    }
}

impl<'a> Expectation<'a> {
    /// Without `seeds`, `rate` is a field like any other.
    fn new(wanted: &'a Data, origin: &'a Origin, content: &Content) -> Self {
        let has_seeds = content.scenario().seeds.is_some();
        let (count, rate) = (wanted.get("count"), wanted.get("rate").filter(|_| has_seeds));
        let is_field = |key: &str| key != "count" && (key != "rate" || rate.is_none());
        let fields = wanted.clone().into_iter().filter(|(key, _)| is_field(key)).collect();
        let impossible = impossible::reason(&fields, content);
        Self { origin, fields, count, rate, met: 0, impossible, examples: [None, None] }
    }

    fn count(&self, event: &Event, tally: &mut Tally) {
        if self.fields.get("event").is_some_and(|name| name != event.name()) {
            return;
        }
        let has = |(key, wanted): &(&String, &Value)| {
            event.fields().get(*key).is_some_and(|found| matches(wanted, found))
        };
        let score = self.fields.iter().filter(has).count();
        tally.matched += u64::from(score == self.fields.len());
        tally.fields_exist |= self.fields.keys().all(|key| event.fields().contains_key(key));
        let place = tally.nearest.partition_point(|(better, _)| *better >= score);
        if place < NEAREST {
            tally.nearest.insert(place, (score, event.clone()));
            tally.nearest.truncate(NEAREST);
        }
    }

    fn judge(&mut self, tally: Tally, played: &Played) {
        let matched = tally.matched;
        let is_met = self.count.map_or(matched > 0, |count| matches(count, &matched.into()))
            && self.mistake(&tally).is_none();
        self.met += u32::from(is_met);
        if self.examples[usize::from(is_met)].is_none() && (!is_met || self.rate.is_some()) {
            self.examples[usize::from(is_met)] = Some(self.example(tally, played));
        }
    }

    /// What would let `count = 0` be met whatever happened.
    fn mistake(&self, tally: &Tally) -> Option<String> {
        self.misspelt_field(tally).or(self.impossible.clone().filter(|_| tally.matched == 0))
    }

    fn misspelt_field(&self, tally: &Tally) -> Option<String> {
        let is_suspect = !tally.fields_exist && self.fields.contains_key("event");
        let (_, event) = tally.nearest.first().filter(|_| is_suspect)?;
        self.fields.keys().find_map(|key| {
            let meant = slip_for(key, event.fields().keys().map(String::as_str))?;
            Some(format!(
                "no `{}` event has a field `{key}`; did you mean `{meant}`?",
                event.name()
            ))
        })
    }

    fn example(&self, tally: Tally, played: &Played) -> Unmet {
        let fields: Value = self.fields.clone().into_iter().collect();
        let message = match (self.count.map(describe), tally.matched) {
            _ if let Some(mistake) = self.mistake(&tally) => mistake,
            (None, 0) => format!("no event has {fields}"),
            (None, matched) => format!("events with {fields}: {matched}"),
            (Some(count), n) => format!("events with {fields}: {n}, where {count} were expected"),
        };
        let mut nearest: Vec<_> = tally.nearest.into_iter().map(|(_, event)| event).collect();
        let mut report: Vec<_> = nearest.iter().flat_map(|event| self.compare(event)).collect();
        if nearest.is_empty() {
            report.push(format!(
                "the match had only: {}",
                Vec::from_iter(played.kinds.clone()).join(", ")
            ));
        }
        let faults: Vec<_> = played.faults.iter().filter(|it| !nearest.contains(it)).collect();
        report.extend(faults.iter().map(ToString::to_string));
        nearest.extend(faults.into_iter().cloned());
        let Origin { file, line, .. } = self.origin;
        Unmet { file: file.to_string(), line: *line, message, seed: played.seed, nearest, report }
    }

    /// The event as a line, and then a line for each way in which it falls short.
    fn compare(&self, event: &Event) -> Vec<String> {
        let mut lines = Vec::new();
        self.fields
            .iter()
            .for_each(|(key, it)| differences(key, it, event.fields().get(key), &mut lines));
        let mut shown = event.fields().clone();
        // The final state of every unit would bury what matters.
        shown.retain(|key, _| event.name() != "ended" || !["units", "hash"].contains(&&**key));
        let shown = Event::from_fields(shown);
        [shown.to_string()].into_iter().chain(lines.iter().map(|it| format!("  {it}"))).collect()
    }

    fn verdict(self, seeds: Option<u32>) -> Option<Unmet> {
        let (met, [failing, meeting]) = (self.met, self.examples);
        let Some(seeds) = seeds else { return failing };
        // To six places, as content writes it.
        let share = (f64::from(met) / f64::from(seeds) * 1e6).round() / 1e6;
        let (example, wanted) = match self.rate {
            None => (failing, "all".into()),
            Some(rate) if matches(rate, &share.into()) => return None,
            Some(rate) => {
                let is_high = rate.get("max").unwrap_or(rate).as_f64().is_some_and(|it| share > it);
                (if is_high { meeting } else { failing }, describe(rate))
            }
        };
        example.map(|it| Unmet {
            message: format!(
                "met in {met} of {seeds} matches ({share}), where {wanted} was expected. On seed {}, {}",
                it.seed, it.message
            ),
            ..it
        })
    }
}
