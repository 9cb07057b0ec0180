//! `quarrel balance` and `quarrel merge`.
//!
//! A match is measured into a [`Tally`](tally::Tally) of whole numbers. Tallies add up the same in
//! any order, so no result depends on threads or shards. Fractions appear only in the report.

mod chart;
mod flags;
mod html;
mod measure;
mod output;
mod report;
mod sheet;
mod statistics;
mod study;
mod tables;
mod tally;

use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use quarrel_host::Content;

use self::flags::{Shard, Sweep};
use self::output::Output;
use self::study::{Study, Variant};
use crate::outcome::{Failure, Outcome, misused, say};
use crate::run::Setup;

/// Play many seeds of a match, and report win rates, time to kill and damage per second
#[derive(Args)]
#[command(mut_arg("seed", |seed| seed.hide(true)))]
pub struct Balance {
    #[command(flatten)]
    setup: Setup,
    /// The seeds to play, with B left out
    #[arg(long, value_name = "A..B", default_value = "0..100", value_parser = flags::seeds)]
    seeds: Range<u64>,
    /// How many matches to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Play the same seeds again for each value: `A..B` with both ends, `A..B:STEP`, or `A,B,C`
    #[arg(long, value_name = "PATH=A..B", value_parser = flags::sweep, conflicts_with = "against")]
    vary: Option<Sweep>,
    /// Play the same seeds again with this pack added; repeatable
    #[arg(long, value_name = "PACK")]
    against: Vec<String>,
    /// Play only one of N shares of the seeds, and print JSON for `quarrel merge`
    #[arg(long, value_name = "I/N", value_parser = flags::shard, conflicts_with_all = ["csv", "html"])]
    shard: Option<Shard>,
    #[command(flatten)]
    output: Output,
}

impl Balance {
    pub fn execute(mut self) -> Outcome {
        if self.setup.seed.is_some() {
            misused("`balance` plays many seeds: give them as `--seeds A..B`");
        }
        let (variants, contents): (Vec<_>, Vec<_>) = self.load()?.into_iter().unzip();
        self.output.prepare()?;
        let swept = self.vary.map(|sweep| sweep.path);
        let mut study = Study::new(&self.setup, self.seeds, swept, variants, self.shard);
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        study.play(&contents, self.threads.map_or(cores, usize::from))?;
        self.output.write(&study)
    }

    /// The match as it is, and then each variant of it.
    fn load(&mut self) -> Result<Vec<(Variant, Content)>, Failure> {
        self.setup.packs.retain(|pack| !self.against.contains(pack));
        let load = |label: String, value, setup: &Setup| -> Result<_, Failure> {
            let content = setup.loader().load(&setup.scenario)?;
            Ok((Variant::new(label, value, setup, &content), content))
        };
        let mut all = vec![load("base".into(), None, &self.setup)?];
        all[0].1.warnings().iter().for_each(say);
        for pack in &self.against {
            let mut setup = self.setup.clone();
            setup.packs.push(pack.clone());
            let (variant, content) = load(format!("with {pack}"), None, &setup)?;
            if content.hash() == all[0].1.hash() {
                say(format_args!(
                    "error: the match loads `{pack}` anyway, so it cannot be played without"
                ));
                return Err(Failure::Reported);
            }
            content.warnings().iter().filter(|it| !all[0].1.warnings().contains(it)).for_each(say);
            all.push((variant, content));
        }
        if let Some(Sweep { path, values }) = &self.vary {
            for value in values {
                let mut setup = self.setup.clone();
                setup.choices.set(path, value);
                all.push(load(value.clone(), flags::number(value).ok(), &setup)?);
            }
        }
        Ok(all)
    }
}

/// Join the results of `balance --shard` into the one report that a single run would give
#[derive(Args)]
pub struct Merge {
    /// What each shard printed
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Merge {
    pub fn execute(self) -> Outcome {
        self.output.write(&Study::merge(&self.files).map_err(std::io::Error::other)?)
    }
}
