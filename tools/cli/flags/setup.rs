//! The flags that choose a match.

use clap::Args;
use quarrel_host::{Error, Loader, Match, Options};

use super::loading::Loading;
use crate::outcome::say;

/// Which match to play.
#[derive(Args, Clone)]
pub struct Setup {
    /// `pack/name`, or a scenario file
    pub scenario: String,
    /// Decides all chance, in place of the scenario's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// End after this tick, in place of the scenario's length
    #[arg(long, value_name = "N")]
    pub ticks: Option<u32>,
    /// Load another pack as well; repeatable
    #[arg(long = "pack", value_name = "PACK")]
    pub packs: Vec<String>,
    /// Play a team or a unit with a program (a file or a folder) or a named brain; repeatable
    #[arg(long = "brain", value_name = "TEAM=PATH", value_parser = side_and_brain)]
    brains: Vec<(String, String)>,
    #[command(flatten)]
    pub loading: Loading,
}

fn side_and_brain(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(side, brain)| !side.is_empty() && !brain.is_empty());
    parts.map(|(side, brain)| (side.into(), brain.into())).ok_or("write it as in `red=mine.lua`")
}

impl Setup {
    pub fn loader(&self) -> Loader {
        let loader = self.loading.loader().with_packs(&self.packs);
        self.brains.iter().fold(loader, |loader, (side, brain)| loader.with_brain(side, brain))
    }

    /// A loader without what is particular to this match.
    pub fn base_loader(&self) -> Loader {
        self.loading.locking.loader()
    }

    /// The arguments with which `run` plays this match, but for its seed.
    pub fn arguments(&self) -> Vec<String> {
        let ticks = self.ticks.iter().map(|ticks| ["--ticks".into(), ticks.to_string()]);
        let packs = self.packs.iter().map(|pack| ["--pack".into(), pack.clone()]);
        let brains =
            self.brains.iter().map(|(side, it)| ["--brain".into(), format!("{side}={it}")]);
        let flags = ticks.chain(packs).chain(brains).chain(self.loading.arguments()).flatten();
        [self.scenario.clone()].into_iter().chain(flags).collect()
    }

    pub fn load(&self) -> Result<quarrel_host::Content, Error> {
        let content = self.loader().load(&self.scenario)?;
        content.warnings().iter().for_each(say);
        Ok(content)
    }

    pub fn start(&self) -> Result<Match, Error> {
        Match::new(&self.load()?, Options::default().with_seed(self.seed).with_ticks(self.ticks))
    }
}
