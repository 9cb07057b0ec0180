//! One connection to a room.

use std::time::{Duration, SystemTime};

use quarrel_host::Match;
use quarrel_host::internal::{DialectError, Interpreter, MessageStyle, Seat, Viewport};
use serde_json::Value;

use super::planning::Briefing;
use crate::net::link::Outbox;
use crate::protocol::ServerMessage;
use crate::room::frames::Viewpoint;
use crate::room::timeline::{Timeline, Visited};
use crate::tokens::Role;
use crate::{ErrorCode, Problem};

/// How old a message's `timestamp` may be.
const OLDEST: Duration = Duration::from_secs(5);
/// A dialect's notes for one observation.
const MOST_NOTES: usize = 16;

pub struct Client {
    role: Role,
    outbox: Outbox,
    /// It has asked not to be sent a dialect's messages.
    native: bool,
    seat: Option<String>,
    /// The team whose knowledge a spectator has asked for.
    watching: Option<String>,
    inspecting: Option<String>,
    viewport: Viewport,
    needs_frame: bool,
    /// It is a guest, and has been told that it is shown nothing.
    shut_out: bool,
    last_timestamp: Option<f64>,
    /// From the dialect, for its next observation.
    notes: Vec<Value>,
    timeline: Timeline,
    /// Only once it has sent `command`.
    briefing: Option<Briefing>,
}

impl Client {
    pub fn new(role: Role, native: bool, seat: Option<String>, outbox: Outbox) -> Self {
        Self {
            role,
            outbox,
            native,
            seat,
            watching: None,
            inspecting: None,
            viewport: Viewport::default(),
            needs_frame: true,
            shut_out: false,
            last_timestamp: None,
            notes: Vec::new(),
            timeline: Timeline::default(),
            briefing: None,
        }
    }

    pub fn role(&self) -> &Role {
        &self.role
    }

    pub fn outbox(&self) -> &Outbox {
        &self.outbox
    }

    pub fn seat(&self) -> Option<&str> {
        self.seat.as_deref()
    }

    /// Returns the seat that it had.
    pub fn set_seat(&mut self, seat: Option<String>) -> Option<String> {
        std::mem::replace(&mut self.seat, seat)
    }

    pub fn watch(&mut self, team: Option<String>) {
        self.watching = team;
    }

    pub fn inspect(&mut self, unit: Option<String>) {
        self.inspecting = unit;
    }

    pub fn look_through(&mut self, viewport: Viewport) {
        self.viewport = viewport;
    }

    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint {
            seat: self.seat.clone().or_else(|| self.watching.clone()),
            inspecting: self.inspecting.clone(),
            is_player: self.is_player(),
            viewport: self.viewport,
        }
    }

    /// Which messages it is sent of this match.
    pub fn style(&self, game: &Match) -> MessageStyle {
        if self.is_player() && !self.native {
            MessageStyle::of(game.content())
        } else {
            MessageStyle::Native
        }
    }

    /// Whether it is sent the server's own frames, statuses and marks.
    pub fn is_viewer(&self, game: &Match) -> bool {
        self.style(game) != MessageStyle::Dialect
    }

    /// Forgets what it has been shown, so that it can be told everything from the start.
    pub fn reset(&mut self) {
        (self.needs_frame, self.shut_out) = (true, false);
        self.timeline.reset();
        self.briefing = None;
    }

    /// Drops what does not carry over to a new match.
    pub fn enter(&mut self, game: &Match) {
        self.watching.take_if(|team| Seat::named(game, team).is_err());
        self.notes.clear();
    }

    pub fn briefing(&mut self) -> &mut Option<Briefing> {
        &mut self.briefing
    }

    pub fn owe_frame(&mut self) {
        self.briefing.iter_mut().for_each(Briefing::outdate);
        self.needs_frame = true;
    }

    /// Whether to send it a live frame now. If so, it is no longer owed one. A guest is told once
    /// when a match stops being open to guests.
    pub fn claim_frame(&mut self, game: &Match, open_to_guests: bool) -> bool {
        let shut_out = self.role == Role::Guest && !open_to_guests;
        if shut_out && !self.shut_out {
            self.outbox.send_problem(&token_needed());
        }
        self.shut_out = shut_out;
        self.needs_frame |= shut_out;
        let is_live = !self.timeline.is_in_past() && self.is_viewer(game);
        is_live && !shut_out && !self.outbox.is_behind() && std::mem::take(&mut self.needs_frame)
    }

    pub fn timeline(&mut self) -> &mut Timeline {
        &mut self.timeline
    }

    /// Asks for the frame of the tick that it is looking at. Back in the present, it is first sent
    /// the live content, if it was last sent another.
    pub fn request_frame(&mut self, game: &Match) {
        let tick = self.timeline.at();
        self.needs_frame = true;
        self.timeline.seek(tick);
        if tick.is_none() && self.timeline.forget_content() {
            self.outbox.send(&ServerMessage::content(game));
        }
    }

    /// Sends it the answer to a look into the past, if that is still of use in this `round`.
    pub fn finish_visit(&mut self, visited: Visited, round: u32) {
        self.timeline.finish(visited, round, &self.outbox);
    }

    pub fn check_timestamp(&mut self, timestamp: f64) -> Result<(), Problem> {
        let oldest = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(OLDEST);
        let refusal = |why| Err(Problem::new(ErrorCode::BadTimestamp, why));
        if timestamp < oldest.as_millis() as f64 {
            return refusal("`timestamp` is over 5 seconds old");
        } else if self.last_timestamp.is_some_and(|last| timestamp <= last) {
            return refusal("`timestamp` is not above the last one");
        }
        self.last_timestamp = Some(timestamp);
        Ok(())
    }

    pub fn add_note(&mut self, note: Value) {
        if self.notes.len() < MOST_NOTES {
            self.notes.push(note);
        }
    }

    /// Sends it the dialect's messages for its seat.
    pub fn observe(&mut self, interpreter: &mut Interpreter<'_>, seat: Seat, with_events: bool) {
        match interpreter.observe(seat, with_events, &std::mem::take(&mut self.notes)) {
            Ok(messages) => {
                for message in messages {
                    self.outbox.send_text(message.into());
                }
            }
            Err(error) => self.outbox.send_problem(&dialect_failed(error)),
        }
    }

    fn is_player(&self) -> bool {
        matches!(self.role, Role::Player { .. })
    }
}

pub fn token_needed() -> Problem {
    Problem::new(ErrorCode::TokenNeeded, "this match has players, so it is watched with a token")
}

/// Logs the error, and makes it into a refusal.
pub fn dialect_failed(error: DialectError) -> Problem {
    tracing::warn!("the dialect failed: {error}");
    Problem::refused(format!("the dialect failed: {error}"))
}
