//! The recording and the save of a match that a command plays.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use quarrel_host::Match;
use quarrel_host::internal::{Draft, Output, REPLAY, SAVE, content_files, save_to};

use crate::files::printer;
use crate::outcome::{Failure, Outcome, say};

/// What to keep of a match.
#[derive(Args)]
pub struct Recording {
    /// Write a replay, which holds all that is needed to show the match or play it again
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write a save after the last tick, for `quarrel resume`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write the save after this tick instead
    #[arg(long, value_name = "TICK", requires = "save")]
    save_at: Option<u32>,
}

impl Recording {
    /// Claims the files. `inputs` are those that the command reads besides the match's content.
    pub fn claim(&self, game: &Match, inputs: &[PathBuf]) -> Result<MatchFiles, Failure> {
        let claim = |path: &Option<PathBuf>, sort| {
            let inputs = inputs.iter().cloned().chain(content_files(game.content()));
            path.as_ref().map(|path| Output::claim(path, sort, inputs)).transpose()
        };
        let (replay, save) = (claim(&self.record, &REPLAY)?, claim(&self.save, &SAVE)?);
        if let (Some(replay), Some(save)) = (&replay, &save) {
            save.apart_from(replay)?;
        }
        let save_at = self.save_at;
        Ok(MatchFiles {
            replay,
            draft: None,
            recording_stopped: false,
            save,
            save_at,
            save_failed: false,
        })
    }
}

/// The files that a match is being kept in.
pub struct MatchFiles {
    replay: Option<Output>,
    /// The replay, from the start of the match until it is committed.
    draft: Option<Draft>,
    recording_stopped: bool,
    /// Until it is written.
    save: Option<Output>,
    save_at: Option<u32>,
    save_failed: bool,
}

impl MatchFiles {
    pub fn is_empty(&self) -> bool {
        self.replay.is_none() && self.save.is_none()
    }

    /// Where the match is to be told.
    pub fn printer(&self) -> Box<dyn Write> {
        printer(self.replay.iter().chain(&self.save))
    }

    /// Call it before the first tick.
    pub fn start(&mut self, game: &mut Match) -> Outcome {
        if let Some(replay) = &self.replay {
            let draft = replay.lasting_draft()?;
            game.record(draft.file().try_clone().map_err(|error| replay.error(error))?);
            self.draft = Some(draft);
        }
        self.after_tick(game);
        Ok(())
    }

    /// No failure to write stops the match.
    pub fn after_tick(&mut self, game: &mut Match) {
        if let Some((error, replay)) = game.take_recording_error().zip(self.replay.as_ref()) {
            say(format_args!("error: {}: {error}", replay.path().display()));
            self.recording_stopped = true;
        }
        if self.save_at == Some(game.tick()) {
            self.write_save(game);
        }
    }

    /// Call it after the last tick, whether or not the match is over.
    pub fn finish(mut self, game: &mut Match) -> Outcome {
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
        if self.save_failed || self.recording_stopped {
            return Err(Failure::Reported);
        }
        match self.draft.take() {
            Some(draft) => Ok(draft.commit()?),
            None => Ok(()),
        }
    }

    fn write_save(&mut self, game: &Match) {
        if let Some(Err(error)) = self.save.take().map(|save| save_to(game, &save)) {
            say(format_args!("error: {error}"));
            self.save_failed = true;
        }
    }
}

/// A run that has failed leaves the old replay, and says where its own is.
impl Drop for MatchFiles {
    fn drop(&mut self) {
        let partial = self.draft.as_ref().and_then(Draft::partial_path);
        if let Some((replay, partial)) = self.replay.as_ref().zip(partial) {
            let (old, new) = (replay.path().display(), quarrel_host::internal::path_text(partial));
            say(format_args!("note: {old} is as it was, and this run's recording is {new}"));
        }
    }
}
