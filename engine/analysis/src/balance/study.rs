//! What is to be played, and the playing of it on many threads.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use quarrel_host::{Content, Error, SIMULATION_VERSION};
use serde::{Deserialize, Serialize};

use super::Shard;
use super::measure::measure;
use super::tally::{Sum, Tally};

/// The version of the JSON report, and of the shard within it.
pub const FORMAT: u32 = 1;
/// As much as the main thread has, on which `run` plays.
const STACK_BYTES: usize = 8 << 20;

/// What a report counts time in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeUnit {
    #[default]
    Seconds,
    /// Where sides take turns.
    Rounds,
}

impl TimeUnit {
    fn of(content: &Content) -> Self {
        if quarrel_host::internal::takes_turns(content) { Self::Rounds } else { Self::Seconds }
    }

    /// In the singular.
    pub fn name(self) -> &'static str {
        match self {
            Self::Seconds => "second",
            Self::Rounds => "round",
        }
    }
}

/// Which matches to play under each set of rules.
pub struct Plan {
    /// What the report calls the scenario.
    pub scenario: String,
    pub seeds: Range<u64>,
    /// In place of the scenario's length.
    pub ticks: Option<u32>,
    /// The path that a sweep varies.
    pub swept: Option<String>,
    /// `None` plays every seed.
    pub shard: Option<Shard>,
    /// `None` is one for each core.
    pub threads: Option<NonZero<usize>>,
}

impl Plan {
    /// How many seeds it plays.
    pub fn size(&self) -> u64 {
        self.shard.unwrap_or(Shard::WHOLE).size(&self.seeds)
    }
}

/// One set of rules to play under.
pub struct Ruleset {
    pub label: String,
    /// Where it stands in a sweep.
    pub value: Option<f64>,
    /// The arguments with which `quarrel run` plays it, but for the seed.
    pub arguments: Vec<String>,
    pub content: Content,
}

/// Why a study was not played.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    #[error(transparent)]
    Match(#[from] Error),
    #[error(transparent)]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// The same seeds, played under one or more variants. A shard's file stores it.
#[derive(Serialize, Deserialize)]
pub struct Study {
    pub(super) simulation: u32,
    pub(super) scenario: String,
    pub(super) seeds: Range<u64>,
    pub(super) ticks: Option<u32>,
    /// The path that a sweep varies.
    pub(super) swept: Option<String>,
    /// That of the base. Version 1 shards lack it.
    #[serde(default)]
    pub(super) time_unit: TimeUnit,
    /// The first is the base.
    pub(super) variants: Vec<Variant>,
    /// `None` if it holds every seed.
    pub(super) share: Option<Shard>,
    /// One for each variant.
    pub(super) tallies: Vec<Tally>,
}

/// What a study stores of a [`Ruleset`].
#[derive(Serialize, Deserialize)]
pub(super) struct Variant {
    pub label: String,
    /// Where it stands in a sweep.
    pub value: Option<f64>,
    pub content_hash: String,
    pub ticks_per_second: f64,
    /// Those of `quarrel run`, but for the seed.
    pub arguments: Vec<String>,
}

impl Variant {
    fn of(ruleset: &Ruleset) -> Self {
        Self {
            label: ruleset.label.clone(),
            value: ruleset.value,
            content_hash: ruleset.content.hash(),
            ticks_per_second: ruleset.content.ticks_per_second(),
            arguments: ruleset.arguments.clone(),
        }
    }
}

impl Study {
    /// Plays each seed under `base`, and again under each of `variants`. `on_seed` is called as each
    /// seed is finished, on the thread that played it.
    pub fn play(
        plan: &Plan,
        base: &Ruleset,
        variants: &[Ruleset],
        on_seed: impl Fn() + Sync,
    ) -> Result<Self, PlayError> {
        Self::play_while(plan, base, variants, on_seed, || true)
    }

    /// Likewise, until `go_on` says false, which it is asked before each tick. The study then holds
    /// only the seeds that were finished.
    pub fn play_while(
        plan: &Plan,
        base: &Ruleset,
        variants: &[Ruleset],
        on_seed: impl Fn() + Sync,
        go_on: impl Fn() -> bool + Sync,
    ) -> Result<Self, PlayError> {
        let shard = plan.shard.unwrap_or(Shard::WHOLE);
        let (size, next) = (plan.size(), AtomicU64::new(0));
        // Each thread takes the next seed when it is free, so none is left with a long share.
        let work = || {
            let mut sum = Vec::new();
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for number in taken.take_while(|&number| number < size) {
                let seed = shard.seed(&plan.seeds, number);
                let played = play_seed(base, variants, seed, plan.ticks, &go_on);
                // After an error, no seed is left for the other threads.
                let Some(played) = played.inspect_err(|_| next.store(size, Relaxed))? else {
                    break;
                };
                sum.add(played);
                on_seed();
            }
            Ok::<_, Error>(sum)
        };
        let threads = plan.threads.or(std::thread::available_parallelism().ok());
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.map_or(1, NonZero::get))
            .stack_size(STACK_BYTES);
        let all = || std::iter::once(base).chain(variants);
        let mut tallies: Vec<_> = all().map(|_| Tally::default()).collect();
        for sum in pool.build()?.broadcast(|_| work()) {
            tallies.add(sum?);
        }
        Ok(Self {
            simulation: SIMULATION_VERSION,
            scenario: plan.scenario.clone(),
            seeds: plan.seeds.clone(),
            ticks: plan.ticks,
            swept: plan.swept.clone(),
            time_unit: TimeUnit::of(&base.content),
            variants: all().map(Variant::of).collect(),
            share: plan.shard,
            tallies,
        })
    }

    /// Whether it holds only a share of the seeds. The JSON of its report can then be merged.
    pub fn is_shard(&self) -> bool {
        self.share.is_some()
    }
}

/// A tally of one match for the base, and then for each variant.
fn play_seed(
    base: &Ruleset,
    variants: &[Ruleset],
    seed: u64,
    ticks: Option<u32>,
    go_on: &impl Fn() -> bool,
) -> Result<Option<Vec<Tally>>, Error> {
    let unit = TimeUnit::of(&base.content);
    let Some(first) = measure(&base.content, seed, ticks, unit, go_on)? else { return Ok(None) };
    let mut tallies = vec![first];
    let winner = tallies[0].winner();
    for variant in variants {
        let Some(mut tally) = measure(&variant.content, seed, ticks, unit, go_on)? else {
            return Ok(None);
        };
        tally.compare(winner.as_deref());
        tallies.push(tally);
    }
    Ok(Some(tallies))
}
