//! Playing a match to its end, and printing it.

use std::io::{BufWriter, Write};

use clap::Args;
use quarrel_host::{Error, Event, Match};

use super::real_time::RealTime;
use super::recording::{MatchFiles, Recording};
use crate::outcome::Outcome;
use crate::render::narration::Narrator;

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
    pub recording: Recording,
}

impl Play {
    pub fn finish(
        self,
        mut game: Match,
        mut files: MatchFiles,
        title: &str,
        live: Option<RealTime>,
    ) -> Outcome {
        let (out, is_live) = (BufWriter::new(files.printer()), live.is_some());
        files.start(&mut game)?;
        match self.show(out, &mut game, &mut files, title, live) {
            // The reader has left, as `head` does, but files and verdicts are of the whole match.
            Err(failure) if failure.is_closed_pipe() => {
                let is_needed = !is_live && (self.sync_test || !files.is_empty());
                while is_needed && !game.is_over() {
                    self.step(&mut game, &mut files)?;
                }
            }
            shown => shown?,
        }
        files.finish(&mut game)
    }

    fn show(
        &self,
        mut out: impl Write,
        game: &mut Match,
        files: &mut MatchFiles,
        title: &str,
        mut live: Option<RealTime>,
    ) -> Outcome {
        let mut narrator = (!self.json).then(|| Narrator::new(game));
        if let Some(narrator) = &mut narrator {
            narrator.open(&mut out, title, game)?;
        }
        out.flush()?;
        while !game.is_over() {
            if let Some(live) = &mut live
                && !live.wait(game)?
            {
                break;
            }
            let events = self.step(game, files)?;
            if let Some(live) = &mut live
                && live.show(&events, game)?
            {
                continue;
            }
            match &mut narrator {
                Some(narrator) => narrator.tell(&mut out, &events, game)?,
                None => events.iter().try_for_each(|event| writeln!(out, "{event}"))?,
            }
            if live.is_some() {
                out.flush()?;
            }
        }
        Ok(out.flush()?)
    }

    fn step(&self, game: &mut Match, files: &mut MatchFiles) -> Result<Vec<Event>, Error> {
        let events = if self.sync_test { game.step_checked()? } else { game.step() };
        files.after_tick(game);
        Ok(events)
    }
}
