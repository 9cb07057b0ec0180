//! What the server sends over a socket.

use axum::extract::ws::Utf8Bytes;
use quarrel_host::internal::{Crowd, Description, Finding, Inspected, NamedEvent, PendingOrder};
use quarrel_host::{Event, Forecast, Match, ReachableCell, View};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Notices, Status};
use crate::Problem;

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage<'a> {
    Hello(Hello<'a>),
    Status(&'a Status),
    Frame(Frame<'a>),
    Marks {
        marks: Vec<&'a Mark>,
    },
    Notices(&'a Notices),
    /// The match has gone on, while the client looks at its past.
    Played {
        tick: u32,
    },
    Path {
        unit: &'a str,
        to: [f64; 2],
        path: Option<Vec<[f64; 2]>>,
    },
    Reachable {
        unit: &'a str,
        tick: u32,
        cells: Vec<ReachableCell>,
    },
    Forecast {
        id: Option<u32>,
        tick: u32,
        forecast: Option<Forecast>,
        /// What is wrong with the order, if anything is.
        problem: Option<Problem>,
    },
    Verdict {
        id: Option<u32>,
        findings: Vec<Finding>,
    },
    Pending {
        orders: Vec<PendingOrder>,
    },
    Commanded {
        unit: Option<Box<Inspected>>,
    },
    Why {
        tick: u32,
        #[schemars(with = "Vec<NamedEvent>")]
        events: &'a [Event],
    },
    Ended {
        tick: u32,
        winner: Option<&'a str>,
    },
    Saved {
        characters: &'a [String],
    },
    Error(&'a Problem),
    /// It writes its own `type`, after its other fields.
    #[serde(untagged)]
    Content(Box<Content<'a>>),
}

impl<'a> ServerMessage<'a> {
    pub fn content(game: &'a Match) -> Self {
        Self::Content(Box::new(Content { description: Description::of(game), kind: "content" }))
    }

    pub fn to_text(&self) -> Utf8Bytes {
        serde_json::to_string(self).expect("a message has only text for keys").into()
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Content<'a> {
    #[serde(flatten)]
    description: Description<'a>,
    #[serde(rename = "type")]
    #[schemars(extend("const" = "content"))]
    kind: &'static str,
}

/// The first message of a connection.
#[derive(Serialize, JsonSchema)]
pub struct Hello<'a> {
    pub protocol: u32,
    #[serde(rename = "match")]
    pub name: &'a str,
    pub role: RoleName,
    pub seat: Option<&'a str>,
    pub team: Option<String>,
    pub tick: u32,
    pub content_hash: String,
    #[serde(flatten)]
    #[schemars(skip)]
    pub from_dialect: ExtraFields,
}

/// What a dialect adds to `hello`. It cannot replace the server's own fields.
#[derive(Serialize)]
pub struct ExtraFields(Map<String, Value>);

impl From<Map<String, Value>> for ExtraFields {
    fn from(mut fields: Map<String, Value>) -> Self {
        let own = ["type", "protocol", "match", "role", "seat", "team", "tick", "content_hash"];
        fields.retain(|key, _| !own.contains(&key.as_str()));
        Self(fields)
    }
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RoleName {
    Admin,
    Spectator,
    Player,
    Guest,
}

/// What one client is shown of a tick.
#[derive(Serialize, JsonSchema)]
pub struct Frame<'a> {
    pub tick: u32,
    pub view: View,
    #[schemars(with = "Vec<NamedEvent>")]
    pub events: &'a [Event],
    /// Only if a `viewport` has cut the view and the events down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crowd: Option<Box<Crowd>>,
    /// A row of `1` (seen) and `0` for each row of a grid, or of a lattice that covers the plane.
    pub fog: Option<Vec<String>>,
    pub inspected: Option<Box<Inspected>>,
    /// It answers `seek`.
    pub past: bool,
}

/// Something that a timeline shows.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Mark {
    pub tick: u32,
    pub event: MarkKind,
    pub message: Option<String>,
    /// Of a reload.
    pub changes: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MarkKind {
    Reloaded,
    ReloadFailed,
    Fault,
    Admin,
}
