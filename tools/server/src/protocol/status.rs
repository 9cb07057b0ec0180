//! What anyone may know of a match, and the answers of the HTTP API.

use indexmap::IndexMap;
use quarrel_host::internal::{SeatInfo, SeatKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Mode;

#[derive(Clone, Default, PartialEq, Serialize, JsonSchema)]
pub struct Status {
    #[serde(rename = "match")]
    pub name: String,
    pub scenario: String,
    pub description: Option<String>,
    pub state: State,
    /// The seats that the next tick waits for.
    pub waiting_for: Vec<String>,
    pub mode: Mode,
    pub speed: f64,
    pub tick: u32,
    pub first_tick: u32,
    pub last_tick: u32,
    pub round: u32,
    pub winner: Option<String>,
    pub replay: bool,
    /// It is a replay that stops before its match had ended.
    pub unfinished: bool,
    pub seats: Vec<SeatStatus>,
    /// Its players may ask for another match.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub offers_rematch: bool,
    /// The seconds until another match takes its place, if one is about to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_match_in: Option<u32>,
    pub content_hash: String,
    pub bundles: Vec<BundleStatus>,
    /// Only those who may see everything are told of other teams' units.
    #[serde(skip)]
    pub hides_roster: bool,
    #[serde(skip)]
    pub is_open_to_guests: bool,
}

impl Status {
    /// As the player of a team may know it, or else someone with no seat who may not watch.
    pub fn for_player(mut self, team: Option<&str>) -> Self {
        let is_hidden = |it: &SeatStatus| {
            self.hides_roster && it.seat.kind == SeatKind::Unit && Some(&*it.seat.team) != team
        };
        for hidden in self.seats.extract_if(.., |it| is_hidden(it)) {
            let awaited = self.waiting_for.iter_mut().filter(|name| **name == hidden.seat.name);
            awaited.for_each(|name| name.clone_from(&hidden.seat.team));
        }
        self.waiting_for.dedup();
        self
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Playing,
    Paused,
    #[default]
    Waiting,
    Ended,
}

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Seat")]
pub struct SeatStatus {
    #[serde(flatten)]
    pub seat: SeatInfo,
    pub connected: bool,
    /// An admin has taken it with `sit`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_admin: bool,
    /// Its player has asked for another match.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wants_rematch: bool,
}

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct BundleStatus {
    pub name: String,
    pub version: String,
}

/// A match, as the HTTP API gives it.
#[derive(Serialize)]
#[serde(tag = "type", rename = "status")]
pub struct MatchListing {
    #[serde(flatten)]
    status: Status,
    /// By seat. Only an admin gets them.
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<IndexMap<String, String>>,
}

impl MatchListing {
    pub fn new(status: Status, tokens: Option<IndexMap<String, String>>) -> Self {
        Self { status, tokens }
    }
}

#[derive(Serialize)]
pub struct ScenarioListing {
    pub name: String,
    pub description: Option<String>,
}
