//! What begins afresh with each match of a room: its number, its recording and its end.

use std::io;
use std::path::Path;
use std::thread::JoinHandle;
use std::time::Instant;

use quarrel_host::{Match, internal};

use crate::recording::{Destination, Recording};

/// A replay file, which a room shows as a match that has ended.
pub struct OpenedReplay {
    pub recording: Recording,
    pub first_tick: u32,
}

pub struct Round {
    /// From 1.
    number: u32,
    recording: Recording,
    first_tick: u32,
    is_replay: bool,
    ended: Option<Instant>,
}

impl Round {
    pub fn new(number: u32, game: &Match) -> Self {
        let recording = Recording::default();
        Self { number, recording, first_tick: game.tick(), is_replay: false, ended: None }
    }

    pub fn of_replay(OpenedReplay { recording, first_tick }: OpenedReplay) -> Self {
        Self { number: 1, recording, first_tick, is_replay: true, ended: Some(Instant::now()) }
    }

    /// Starts recording the match, in `folder` or else in a temporary file. It returns the thread
    /// that writes the file.
    pub fn record(
        &self,
        game: &mut Match,
        name: &str,
        folder: Option<&Path>,
    ) -> io::Result<JoinHandle<()>> {
        let to = |folder: &Path| Destination {
            folder: folder.into(),
            name: name.into(),
            round: self.number,
        };
        let (writer, thread) = self.recording.writer(folder.map(to))?;
        game.record(writer);
        if folder.is_none() {
            // A nameless file is read only through the room, which flushes it first.
            internal::flush_only_on_demand(game);
        }
        Ok(thread)
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    pub fn first_tick(&self) -> u32 {
        self.first_tick
    }

    pub fn is_replay(&self) -> bool {
        self.is_replay
    }

    pub fn ended(&self) -> Option<Instant> {
        self.ended
    }

    /// A rotation's intermission is counted from this time.
    pub fn end_at(&mut self, time: Instant) {
        self.ended = Some(time);
    }
}
