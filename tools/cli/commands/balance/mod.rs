//! `quarrel balance` and `quarrel merge`.

mod flags;
mod output;

use std::io;
use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use quarrel_analysis::balance::{Plan, PlayError, Ruleset, Shard, Study, merge, shard_files};
use quarrel_host::internal::{Output, content_files};

use self::flags::Sweep;
use self::output::Forms;
use crate::files::SHARD;
use crate::flags::setup::Setup;
use crate::outcome::{Failure, Outcome, say, usage_error};

const PROGRESS: &str = "{bar:40} {pos} of {len} seeds, {eta} left";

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
    /// Write the shard to this file, in place of printing it
    #[arg(long, value_name = "FILE", requires = "shard")]
    out: Option<PathBuf>,
    #[command(flatten)]
    output: Forms,
}

impl Balance {
    pub fn execute(mut self) -> Outcome {
        if self.setup.seed.is_some() {
            usage_error("`balance` plays many seeds: give them as `--seeds A..B`");
        }
        self.setup.packs.retain(|pack| !self.against.contains(pack));
        let base = load("base".into(), None, &self.setup)?;
        base.content.warnings().iter().for_each(say);
        let variants = self.load_variants(&base)?;
        let inputs = variants.iter().chain([&base]).flat_map(|it| content_files(&it.content));
        let inputs = Vec::from_iter(inputs);
        let out = self.out.map(|path| Output::claim(&path, &SHARD, inputs.clone())).transpose()?;
        let page = self.output.claim(inputs)?;
        let plan = Plan {
            scenario: self.setup.scenario,
            seeds: self.seeds,
            ticks: self.setup.ticks,
            swept: self.vary.map(|sweep| sweep.path),
            shard: self.shard,
            threads: self.threads.and_then(|threads| NonZero::new(threads.into())),
        };
        let study = play(&plan, &base, &variants)?;
        match out {
            Some(out) => output::write_shard(&study, &out),
            None => self.output.write(&study, page),
        }
    }

    fn load_variants(&self, base: &Ruleset) -> Result<Vec<Ruleset>, Failure> {
        let mut variants = Vec::new();
        for pack in &self.against {
            let mut setup = self.setup.clone();
            setup.packs.push(pack.clone());
            let variant = load(format!("with {pack}"), None, &setup)?;
            if variant.content.hash() == base.content.hash() {
                say(format_args!(
                    "error: the match loads `{pack}` anyway, so it cannot be played without"
                ));
                return Err(Failure::Reported);
            }
            let warnings = variant.content.warnings().iter();
            warnings.filter(|it| !base.content.warnings().contains(it)).for_each(say);
            variants.push(variant);
        }
        if let Some(Sweep { path, values }) = &self.vary {
            for value in values {
                let mut setup = self.setup.clone();
                setup.loading.set(path, value);
                variants.push(load(value.clone(), flags::number(value).ok(), &setup)?);
            }
        }
        Ok(variants)
    }
}

fn load(label: String, value: Option<f64>, setup: &Setup) -> Result<Ruleset, Failure> {
    let content = setup.loader().load(&setup.scenario)?;
    Ok(Ruleset { label, value, arguments: setup.arguments(), content })
}

/// Shows a progress bar meanwhile, if stderr is a terminal.
fn play(plan: &Plan, base: &Ruleset, variants: &[Ruleset]) -> Result<Study, Failure> {
    let style = ProgressStyle::with_template(PROGRESS).expect("the template is valid");
    let bar = ProgressBar::new(plan.size()).with_style(style).with_finish(ProgressFinish::AndClear);
    Study::play(plan, base, variants, || bar.inc(1)).map_err(|error| match error {
        PlayError::Match(error) => error.into(),
        PlayError::Threads(error) => io::Error::other(error).into(),
    })
}

/// Join the results of `balance --shard` into the one report that a single run would give
#[derive(Args)]
pub struct Merge {
    /// Each shard's file, a folder of them, or a pattern such as `shard-*.json`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Forms,
}

impl Merge {
    pub fn execute(self) -> Outcome {
        let files = shard_files(&self.files).map_err(io::Error::other)?;
        let page = self.output.claim(files.iter().cloned())?;
        self.output.write(&merge(&files).map_err(io::Error::other)?, page)
    }
}
