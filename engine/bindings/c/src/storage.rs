//! Keeping a match: snapshots in memory, and saves and recordings in files.

use std::ffi::c_char;

use quarrel_host::Match;
use quarrel_host::internal::{Draft, Output, REPLAY, content_files};

use crate::content::{QuarrelContent, content_of};
use crate::game::QuarrelMatch;
use crate::handles::{make, with_deep};
use crate::pointers::{Buffer, array, text};
use crate::status::{Failure, Outcome, QuarrelStatus, call};
use crate::thread::deep;

/// The file that a match is being recorded to.
#[derive(Default)]
pub struct Recording {
    draft: Option<Draft>,
    /// Why it failed, until the caller is told.
    failure: Option<Failure>,
}

impl Recording {
    fn start(&mut self, game: &mut Match, path: &str) -> Outcome {
        let output = Output::claim(path.as_ref(), &REPLAY, content_files(game.content()))?;
        self.stop(game)?;
        let draft = output.lasting_draft()?;
        game.record(draft.file().try_clone().map_err(|error| output.error(error))?);
        game.take_recording_error().map_or(Ok(()), Err)?;
        self.draft = Some(draft);
        Ok(())
    }

    /// Puts the file in its place, unless a write has failed.
    pub fn finish(&mut self, game: &mut Match) {
        let Some(draft) = self.draft.take() else { return };
        game.stop_recording();
        self.failure = match game.take_recording_error() {
            Some(error) => Some(error.into()),
            None => draft.commit().err().map(Failure::from),
        };
    }

    pub fn stop(&mut self, game: &mut Match) -> Outcome {
        self.finish(game);
        self.failure.take().map_or(Ok(()), Err)
    }
}

/// The whole match as of its last tick, without its content or the orders given since.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_snapshot(
    r#match: *const QuarrelMatch,
    buffer: *mut u8,
    capacity: usize,
    count: Option<&mut usize>,
) -> QuarrelStatus {
    call(|| {
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.fill(&with_deep(r#match, |it| Ok(it.game.snapshot()))?)
    })
}

/// A new match from a snapshot, given the content that it was playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_restore(
    content: *const QuarrelContent,
    snapshot: *const u8,
    count: usize,
    out: Option<&mut *mut QuarrelMatch>,
) -> QuarrelStatus {
    make(out, || {
        let snapshot = unsafe { array(snapshot, count, "snapshot") }?;
        let content = content_of(content)?;
        deep(|| Ok(Match::restore(&content, snapshot)?.into()))
    })
}

/// Writes the match with its packs, for quarrel_replay_open. It replaces no file but a save, and that
/// only once the new one is whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_save(
    r#match: *const QuarrelMatch,
    path: *const c_char,
) -> QuarrelStatus {
    call(|| {
        let path = unsafe { text(path, "path") }?;
        with_deep(r#match, |it| Ok(it.game.save(path)?))
    })
}

/// Records the match from here to its end, in place of any recording in progress. It replaces no file
/// but a replay, and that only once the new one has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_record(
    r#match: *mut QuarrelMatch,
    path: *const c_char,
) -> QuarrelStatus {
    call(|| {
        let path = unsafe { text(path, "path") }?;
        with_deep(r#match, |it| it.recording.start(&mut it.game, path))
    })
}

/// Ends any recording. A write that failed never stops the match, and is reported here.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_match_stop_recording(r#match: *mut QuarrelMatch) -> QuarrelStatus {
    call(|| with_deep(r#match, |it| it.recording.stop(&mut it.game)))
}
