//! What anyone may know of a match.

use std::time::Duration;

use quarrel_host::serving::{self, SeatInfo};
use serde::Serialize;

use super::Room;
use crate::Mode;

/// In lockstep, a shorter wait is only the time between two ticks.
const NOTICEABLE: Duration = Duration::from_millis(250);

#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(tag = "type", rename = "status")]
pub struct Status {
    #[serde(rename = "match")]
    name: String,
    scenario: String,
    description: Option<String>,
    state: &'static str,
    waiting_for: Vec<String>,
    mode: Option<Mode>,
    speed: f64,
    pub tick: u32,
    first_tick: u32,
    last_tick: u32,
    round: u32,
    winner: Option<String>,
    replay: bool,
    seats: Vec<SeatStatus>,
    content_hash: String,
    bundles: Vec<BundleStatus>,
}

#[derive(Clone, PartialEq, Serialize)]
struct SeatStatus {
    #[serde(flatten)]
    seat: SeatInfo,
    connected: bool,
}

#[derive(Clone, PartialEq, Serialize)]
struct BundleStatus {
    name: String,
    version: String,
}

impl Room {
    pub(super) fn status(&self) -> Status {
        let (content, round) = (self.game.content(), &self.round);
        let is_brief = self.mode() == Mode::Lockstep && self.clock.waited() < NOTICEABLE;
        let mut waiting_for: Vec<_> = self.absent().cloned().collect();
        if waiting_for.is_empty() && !is_brief && !self.is_over() {
            waiting_for.extend(self.undecided().cloned());
        }
        let state = match () {
            () if self.is_over() => "ended",
            () if self.clock.paused => "paused",
            () if !waiting_for.is_empty() => "waiting",
            () => "playing",
        };
        let seat = |seat: &SeatInfo| {
            let taken = self.taken.get(&seat.name);
            let connected = taken.is_some_and(|taken| taken.client.is_some());
            SeatStatus { seat: SeatInfo { held: taken.is_some(), ..seat.clone() }, connected }
        };
        let bundles = self.recipe.bundles().iter();
        Status {
            name: self.door.name.clone(),
            scenario: self.recipe.scenario().map_or_else(|| serving::title(content), Into::into),
            description: serving::description(content),
            state,
            waiting_for,
            mode: Some(self.mode()),
            speed: self.clock.speed.unwrap_or(1.0),
            tick: self.game.tick(),
            first_tick: round.first_tick,
            last_tick: serving::last_tick(&self.game),
            round: round.number,
            winner: self.game.winner().map(Into::into),
            replay: round.is_replay,
            seats: round.seats.iter().map(seat).collect(),
            content_hash: content.hash(),
            bundles: bundles
                .map(|it| BundleStatus { name: it.name().into(), version: it.version().into() })
                .collect(),
        }
    }

    pub(super) fn post_status(&mut self) {
        let status = self.status();
        if self.door.post(&status) {
            let text = super::frames::text(&status);
            self.viewers().for_each(|client| client.outbox.send_text(text.clone()));
        }
    }
}
