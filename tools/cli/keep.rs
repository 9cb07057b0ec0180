//! The recording and the save of a match that a command plays.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use quarrel_host::Match;

use crate::outcome::{Failure, Outcome, report, say};

/// What to keep of a match.
#[derive(Args)]
pub struct Keep {
    /// Write a replay, which holds all that is needed to show the match or play it again
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write a save after the last tick, for `quarrel resume`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write the save after this tick instead
    #[arg(long, value_name = "TICK", requires = "save")]
    save_at: Option<u32>,
    #[arg(skip)]
    failed: bool,
}

impl Keep {
    pub fn is_wanted(&self) -> bool {
        self.record.is_some() || self.save.is_some()
    }

    /// Whether recording would overwrite this file.
    pub fn records_over(&self, file: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        self.record.as_deref().and_then(real).is_some_and(|record| Some(record) == real(file))
    }

    /// Call it before the first tick.
    pub fn start(&mut self, game: &mut Match) -> Outcome {
        if let Some(path) = &self.record {
            let named = |e| io::Error::other(format!("cannot record to {}: {e}", path.display()));
            game.record(File::create(path).map_err(named)?);
        }
        self.after_tick(game);
        Ok(())
    }

    /// No failure to write stops the match.
    pub fn after_tick(&mut self, game: &mut Match) {
        if let Some((error, path)) = game.take_recording_error().zip(self.record.as_ref()) {
            say(format_args!("warning: {}: {error}", path.display()));
        }
        if self.save_at == Some(game.tick()) {
            self.write_save(game);
        }
    }

    /// Call it after the last tick, whether or not the match is over.
    pub fn finish(&mut self, game: &mut Match) -> Outcome {
        game.stop_recording();
        self.after_tick(game);
        if let Some(tick) = self.save_at.filter(|_| self.save.is_some()) {
            let last = game.tick();
            say(format_args!(
                "error: nothing was saved: tick {tick} was not played, and the last was {last}"
            ));
            return Err(Failure::Reported);
        }
        self.write_save(game);
        if self.failed { Err(Failure::Reported) } else { Ok(()) }
    }

    fn write_save(&mut self, game: &Match) {
        if let Some(Err(error)) = self.save.take().map(|path| game.save(path)) {
            report(&error);
            self.failed = true;
        }
    }
}
