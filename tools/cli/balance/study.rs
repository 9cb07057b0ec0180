//! What is to be played, the playing of it on many threads, and the joining of shards.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use quarrel_host::{Content, Error, SIMULATION_VERSION};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::flags::Shard;
use super::measure::measure;
use super::tally::{Sum, Tally};
use crate::outcome::Outcome;
use crate::run::Setup;

/// The version of the JSON report, and of the shard within it.
pub const FORMAT: u32 = 1;
/// As much as the main thread has, on which `run` plays.
const STACK_BYTES: usize = 8 << 20;
const BAR: &str = "{bar:40} {pos} of {len} seeds, {eta} left";

/// The same seeds, played under one or more variants. A shard's file stores it.
#[derive(Serialize, Deserialize)]
pub struct Study {
    simulation: u32,
    pub scenario: String,
    pub seeds: Range<u64>,
    ticks: Option<u32>,
    /// The path that a sweep varies.
    pub swept: Option<String>,
    /// The first is the base.
    pub variants: Vec<Variant>,
    /// `None` if it holds every seed.
    pub share: Option<Shard>,
    /// One for each variant.
    pub tallies: Vec<Tally>,
}

/// One set of rules to play under.
#[derive(Serialize, Deserialize)]
pub struct Variant {
    pub label: String,
    /// Where it stands in a sweep.
    pub value: Option<f64>,
    pub content_hash: String,
    pub ticks_per_second: f64,
    /// Those of `quarrel run`, but for the seed.
    pub arguments: Vec<String>,
}

impl Variant {
    pub fn new(label: String, value: Option<f64>, setup: &Setup, content: &Content) -> Self {
        let (content_hash, ticks_per_second) = (content.hash(), content.ticks_per_second());
        Self { label, value, content_hash, ticks_per_second, arguments: setup.arguments() }
    }
}

impl Study {
    pub fn new(
        setup: &Setup,
        seeds: Range<u64>,
        swept: Option<String>,
        variants: Vec<Variant>,
        share: Option<Shard>,
    ) -> Self {
        let tallies = variants.iter().map(|_| Tally::default()).collect();
        let (scenario, ticks) = (setup.scenario.clone(), setup.ticks);
        Self {
            simulation: SIMULATION_VERSION,
            scenario,
            seeds,
            ticks,
            swept,
            variants,
            share,
            tallies,
        }
    }

    /// Plays its seeds, given the content of each variant.
    pub fn play(&mut self, contents: &[Content], threads: usize) -> Outcome {
        let share = self.share.unwrap_or(Shard::WHOLE);
        let (size, next) = (share.size(&self.seeds), AtomicU64::new(0));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let style = ProgressStyle::with_template(BAR).expect("the template is sound");
        let bar = ProgressBar::new(size).with_style(style).with_finish(ProgressFinish::AndClear);
        // Each thread takes the next seed when it is free, so none is left with a long share.
        let work = || {
            let mut sum = Vec::new();
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for number in taken.take_while(|&number| number < size) {
                let played = self.play_seed(contents, share.seed(&self.seeds, number));
                sum.add(played.inspect_err(|_| next.store(size, Relaxed))?);
                bar.inc(1);
            }
            Ok::<_, Error>(sum)
        };
        for sum in pool.build().map_err(io::Error::other)?.broadcast(|_| work()) {
            self.tallies.add(sum?);
        }
        Ok(())
    }

    fn play_seed(&self, contents: &[Content], seed: u64) -> Result<Vec<Tally>, Error> {
        let played = contents.iter().map(|content| measure(content, seed, self.ticks));
        let mut tallies = played.collect::<Result<Vec<_>, _>>()?;
        let winner = tallies[0].winner();
        tallies[1..].iter_mut().for_each(|tally| tally.compare(winner.as_deref()));
        Ok(tallies)
    }

    /// Joins shards, which must be all of one study, each given once.
    pub fn merge(files: &[PathBuf]) -> Result<Self, String> {
        let mut given = BTreeMap::new();
        let mut whole: Option<(Self, Shard)> = None;
        for file in files {
            let (mut part, share) =
                read(file).map_err(|why| format!("{}: {why}", file.display()))?;
            if let Some((sum, first)) = whole.take() {
                if let Some(what) = sum.difference(&part, first.count != share.count) {
                    return Err(format!(
                        "{} and {} differ in their {what}",
                        files[0].display(),
                        file.display()
                    ));
                }
                // Paths may be spelt differently on each machine. The lowest shard's are kept.
                let (mut kept, other) =
                    if share.index < first.index { (part, sum) } else { (sum, part) };
                kept.tallies.add(other.tallies);
                part = kept;
            }
            if let Some(twin) = given.insert(share.index, file) {
                let (twin, file) = (twin.display(), file.display());
                return Err(format!(
                    "{twin} and {file} are both shard {}/{}",
                    share.index, share.count
                ));
            }
            whole = part.share.map(|lowest| (part, lowest));
        }
        let (study, Shard { count, .. }) = whole.ok_or("there are no shards")?;
        let missing = (1..=count).filter(|index| !given.contains_key(index)).take(20);
        let missing: Vec<_> = missing.map(|index| format!("{index}/{count}")).collect();
        match count as usize - given.len() {
            0 => Ok(Self { share: None, ..study }),
            lacking => Err(format!("{lacking} of {count} shards missing: {}", missing.join(", "))),
        }
    }

    fn difference(&self, other: &Self, in_count: bool) -> Option<&'static str> {
        let hashes =
            |it: &Self| Vec::from_iter(it.variants.iter().map(|it| it.content_hash.clone()));
        let checks = [
            (self.simulation != other.simulation, "version of the simulation"),
            (in_count, "number of shards"),
            (self.seeds != other.seeds, "seeds"),
            (self.ticks != other.ticks, "`--ticks`"),
            (hashes(self) != hashes(other), "packs, scenario or settings"),
        ];
        checks.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}

/// The study in a shard's file.
fn read(file: &Path) -> Result<(Study, Shard), String> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    #[derive(Deserialize)]
    struct Body {
        shard: Study,
    }
    fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("it is not the whole output of `balance --shard`: {error}"))
    }
    let text = std::fs::read_to_string(file).map_err(|error| error.to_string())?;
    let Head { version } = parse(&text)?;
    if version != FORMAT {
        return Err(format!("it has version {version}, and this program reads {FORMAT}"));
    }
    let Body { shard: study } = parse(&text)?;
    let is_sound = |share: &Shard| {
        (1..=share.count).contains(&share.index)
            && !study.variants.is_empty()
            && study.tallies.len() == study.variants.len()
            && study.tallies.iter().all(|tally| tally.matches() == share.size(&study.seeds))
    };
    let share = study.share.filter(is_sound).ok_or("it is damaged: its numbers do not agree")?;
    Ok((study, share))
}
