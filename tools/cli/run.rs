//! `quarrel run`.

use std::io::{self, BufWriter, Write};

use clap::Args;
use quarrel_host::{Error, Event, Loader, Match, Options, Watcher};

use crate::account::Account;
use crate::choices::Choices;
use crate::keep::Keep;
use crate::outcome::{Outcome, say};
use crate::watch::{Live, Pace};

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
    pub choices: Choices,
}

fn side_and_brain(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(side, brain)| !side.is_empty() && !brain.is_empty());
    parts.map(|(side, brain)| (side.into(), brain.into())).ok_or("write it as in `red=mine.lua`")
}

impl Setup {
    pub fn loader(&self) -> Loader {
        let loader = self.choices.loader().with_packs(&self.packs);
        self.brains.iter().fold(loader, |loader, (side, brain)| loader.with_brain(side, brain))
    }

    /// A loader without what is particular to this match.
    pub fn shelf(&self) -> Loader {
        self.choices.locking.loader()
    }

    /// The arguments with which `run` plays this match, but for its seed.
    pub fn arguments(&self) -> Vec<String> {
        let ticks = self.ticks.iter().map(|ticks| ["--ticks".into(), ticks.to_string()]);
        let packs = self.packs.iter().map(|pack| ["--pack".into(), pack.clone()]);
        let brains =
            self.brains.iter().map(|(side, it)| ["--brain".into(), format!("{side}={it}")]);
        let flags = ticks.chain(packs).chain(brains).chain(self.choices.arguments()).flatten();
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

/// Play a match
#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    play: Play,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let (game, scenario) = (self.setup.start()?, &self.setup.scenario);
        let watcher = || Watcher::new(&self.setup.loader(), scenario, game.content());
        let live = self.pace.start(scenario, self.play.json, watcher);
        self.play.finish(game, scenario, live)
    }
}

/// How to play a match, however it began.
#[derive(Args)]
pub struct Play {
    /// Print each event as a line of JSON
    #[arg(long)]
    pub json: bool,
    /// Play every tick again from a snapshot, in a fresh Lua VM, and fail if the two differ
    #[arg(long)]
    sync_test: bool,
    #[command(flatten)]
    pub keep: Keep,
}

impl Play {
    pub fn finish(mut self, mut game: Match, title: &str, live: Option<Live>) -> Outcome {
        self.keep.start(&mut game)?;
        let is_live = live.is_some();
        match self.show(&mut game, title, live) {
            // The reader has left, as `head` does, but files and verdicts are of the whole match.
            Err(failure) if failure.is_closed_pipe() => {
                let is_needed = !is_live && (self.sync_test || self.keep.is_wanted());
                while is_needed && !game.is_over() {
                    self.step(&mut game)?;
                }
            }
            shown => shown?,
        }
        self.keep.finish(&mut game)
    }

    fn show(&mut self, game: &mut Match, title: &str, mut live: Option<Live>) -> Outcome {
        let mut out = BufWriter::new(io::stdout().lock());
        let mut account = (!self.json).then(|| Account::new(game));
        if let Some(account) = &mut account {
            account.open(&mut out, title, game)?;
        }
        out.flush()?;
        while !game.is_over() && live.as_mut().map_or(Ok(true), |live| live.wait(game))? {
            let events = self.step(game)?;
            if live.as_mut().map_or(Ok(false), |live| live.show(&events, game))? {
                continue;
            }
            match &mut account {
                Some(account) => account.tell(&mut out, &events, game)?,
                None => events.iter().try_for_each(|event| writeln!(out, "{event}"))?,
            }
            if live.is_some() {
                out.flush()?;
            }
        }
        Ok(out.flush()?)
    }

    fn step(&mut self, game: &mut Match) -> Result<Vec<Event>, Error> {
        let events = if self.sync_test { game.step_checked()? } else { game.step() };
        self.keep.after_tick(game);
        Ok(events)
    }
}
