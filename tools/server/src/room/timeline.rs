//! Looking into the past. It is read from the recording on another thread, so the match is not held up.

use axum::extract::ws::Utf8Bytes;
use quarrel_host::Match;
use quarrel_host::internal::{NamedData, named};

use super::frames::Viewpoint;
use super::round::Round;
use crate::Problem;
use crate::net::link::Outbox;
use crate::protocol::ServerMessage;
use crate::recording::Recording;

/// One client's requests. A newer one replaces one of its kind that has not begun.
#[derive(Default)]
pub struct Timeline {
    /// The tick that it has turned back to.
    at: Option<u32>,
    seek_due: bool,
    why_due: Option<u32>,
    /// The hash of the content that it was last sent, unless that is the live match's.
    content: Option<String>,
    /// A visit is under way.
    is_busy: bool,
}

/// One request, with all that another thread needs to answer it.
pub struct Visit {
    round: u32,
    recording: Recording,
    tick: u32,
    question: Question,
}

enum Question {
    /// `known` is the hash of the content that the client has.
    Frame {
        viewpoint: Viewpoint,
        known: String,
    },
    Why,
}

/// What comes back from a [`Visit`].
pub struct Visited {
    round: u32,
    answer: Result<Answer, Problem>,
}

enum Answer {
    Frame { frame: Utf8Bytes, hash: String, content: Option<Utf8Bytes> },
    Why(Utf8Bytes),
}

impl Timeline {
    pub fn at(&self) -> Option<u32> {
        self.at
    }

    pub fn is_in_past(&self) -> bool {
        self.at.is_some()
    }

    pub fn reset(&mut self) {
        *self = Self { is_busy: self.is_busy, ..Self::default() };
    }

    pub fn seek(&mut self, tick: Option<u32>) {
        (self.at, self.seek_due) = (tick, tick.is_some());
    }

    pub fn ask_why(&mut self, tick: u32) {
        self.why_due = Some(tick);
    }

    /// Notes that the live match has left the content with this hash, and the client was not told.
    pub fn miss_content(&mut self, old_hash: &str) {
        self.content.get_or_insert_with(|| old_hash.into());
    }

    /// Returns whether the client must be sent the live match's content again.
    pub fn forget_content(&mut self) -> bool {
        self.content.take().is_some()
    }

    /// The next request to answer, unless one is under way.
    pub fn next_visit(
        &mut self,
        viewpoint: Viewpoint,
        round: &Round,
        game: &Match,
    ) -> Option<Visit> {
        if self.is_busy {
            return None;
        }
        let (tick, question) = if let Some(tick) = self.why_due.take() {
            (tick, Question::Why)
        } else if let Some(tick) = self.at
            && std::mem::take(&mut self.seek_due)
        {
            let known = self.content.clone().unwrap_or_else(|| game.content().hash());
            (tick.max(round.first_tick()), Question::Frame { viewpoint, known })
        } else {
            return None;
        };
        self.is_busy = true;
        Some(Visit { round: round.number(), recording: round.recording().clone(), tick, question })
    }

    /// Sends the answer, unless a new round has begun meanwhile.
    pub fn finish(&mut self, visited: Visited, round: u32, outbox: &Outbox) {
        self.is_busy = false;
        if visited.round != round {
            return;
        }
        match visited.answer {
            Ok(Answer::Frame { .. }) if self.at.is_none() => {}
            Ok(Answer::Frame { frame, hash, content }) => {
                if let Some(content) = content {
                    outbox.send_text(content);
                }
                outbox.send_text(frame);
                self.content = Some(hash);
            }
            Ok(Answer::Why(text)) => outbox.send_text(text),
            Err(problem) => outbox.send_problem(&problem),
        }
    }
}

impl Visit {
    pub async fn run(self) -> Visited {
        let Self { round, recording, tick, question } = self;
        let answer = recording.read(move |recording| match question {
            Question::Frame { viewpoint, known } => show(recording, tick, &viewpoint, &known),
            Question::Why => explain(recording, tick),
        });
        Visited { round, answer: answer.await }
    }
}

fn show(
    recording: &Recording,
    tick: u32,
    viewpoint: &Viewpoint,
    known: &str,
) -> Result<Answer, Problem> {
    let replay = recording.through(tick)?;
    recording.with_playhead(tick, |playhead| {
        let (game, events) = playhead.show(&replay, tick)?;
        let hash = game.content().hash();
        let content = (hash != known).then(|| ServerMessage::content(game).to_text());
        Ok(Answer::Frame { frame: viewpoint.frame(game, Some(&events), true)?, hash, content })
    })
}

fn explain(recording: &Recording, tick: u32) -> Result<Answer, Problem> {
    let replay = recording.through(tick)?;
    let mut events = recording.with_playhead(tick, |playhead| playhead.explain(&replay, tick))?;
    events.retain(|event| {
        matches!(
            named(event).data,
            NamedData::Damage { .. } | NamedData::Missed { .. } | NamedData::Refused { .. }
        )
    });
    Ok(Answer::Why(ServerMessage::Why { tick, events: &events }.to_text()))
}
