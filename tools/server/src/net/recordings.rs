//! `/api/matches/NAME/replay` and `/events`: a match's recording, whole or searched.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use quarrel_host::Search;
use serde::Deserialize;
use serde_json::json;

use crate::Problem;
use crate::hub::Hub;
use crate::recording::Recording;
use crate::tokens::Role;

/// A download is read from the disk in pieces of this size, as the client takes them.
const PIECE_BYTES: u64 = 128 << 10;
const USUAL_EVENTS: usize = 1000;
const MOST_EVENTS: usize = 10_000;
/// An answer ends with the event that takes it past this size.
const MOST_ANSWER_BYTES: usize = 4 << 20;
/// Each kind and each unit of a search is looked for in every event.
const MOST_NAMES: usize = 64;

pub async fn download(
    role: Role,
    State(hub): State<Arc<Hub>>,
    Path(name): Path<String>,
) -> Result<impl IntoResponse, Problem> {
    let recording = hub.find(Some(&name))?.ask(move |room| room.recording(&role)).await??;
    let file = Arc::new(recording.read(Recording::whole).await?);
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.replay\"")),
        // With this, a client can tell a download that a failing disk has broken off.
        (header::CONTENT_LENGTH, file.length.to_string()),
    ];
    let pieces = futures_util::stream::try_unfold(0, move |offset| {
        let file = file.clone();
        async move {
            let piece =
                tokio::task::spawn_blocking(move || file.piece(offset, PIECE_BYTES)).await??;
            let next = offset + piece.len() as u64;
            std::io::Result::Ok((next > offset).then_some((piece, next)))
        }
    });
    Ok((headers, Body::from_stream(pieces)))
}

/// The query of `/events`.
#[derive(Default)]
struct Wanted {
    kinds: Vec<String>,
    units: Vec<String>,
    from: u32,
    to: Option<u32>,
    /// How many of the first finds to leave out.
    skip: usize,
    limit: Option<usize>,
}

/// Its parameters may be repeated, which a struct could not take.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Parameters(Vec<(String, String)>);

impl Wanted {
    fn of(Parameters(parameters): Parameters) -> Result<Self, Problem> {
        let mut wanted = Self::default();
        for (key, value) in parameters {
            let wrong = |_| Problem::bad_message(format!("`{key}` must be a whole number"));
            match &*key {
                "event" => wanted.kinds.push(value),
                "unit" => wanted.units.push(value),
                "from" => wanted.from = value.parse().map_err(wrong)?,
                "to" => wanted.to = Some(value.parse().map_err(wrong)?),
                "skip" => wanted.skip = value.parse().map_err(wrong)?,
                "limit" => wanted.limit = Some(value.parse().map_err(wrong)?),
                "token" => {}
                _ => {
                    let known = "`event`, `unit`, `from`, `to`, `skip` and `limit`";
                    return Err(Problem::bad_message(format!(
                        "`{key}` is unknown; there are {known}"
                    )));
                }
            }
        }
        if wanted.limit.is_some_and(|limit| !(1..=MOST_EVENTS).contains(&limit)) {
            return Err(Problem::bad_message(format!("`limit` must be from 1 to {MOST_EVENTS}")));
        } else if wanted.kinds.len().max(wanted.units.len()) > MOST_NAMES {
            return Err(Problem::bad_message(format!("at most {MOST_NAMES} kinds and units fit")));
        }
        Ok(wanted)
    }

    /// The answer's JSON. It is written as it is found, so that no more than that is held.
    fn answer(self, recording: &Recording) -> Result<String, Problem> {
        let to = self.to.unwrap_or(u32::MAX);
        // What happened just after a tick is recorded with the next.
        let replay = recording.through(to.saturating_add(1)).or_else(|_| recording.through(to))?;
        let search = Search::default().with_kinds(self.kinds).with_units(self.units);
        let (mut events, mut bytes, mut next) = (Vec::new(), 0, None);
        // The tick of the last find, and how many it has had before that.
        let (mut tick, mut earlier) = (self.from, 0);
        for (number, event) in replay.search(search.with_ticks(self.from..=to)).enumerate() {
            let event = event?;
            if event.tick() != tick {
                (tick, earlier) = (event.tick(), 0);
            }
            if events.len() >= self.limit.unwrap_or(USUAL_EVENTS) || bytes > MOST_ANSWER_BYTES {
                next = Some(json!({ "from": tick, "skip": earlier }));
                break;
            }
            earlier += 1;
            if number >= self.skip {
                events.push(event.to_string());
                bytes += events.last().map_or(0, String::len);
            }
        }
        Ok(format!(r#"{{"events":[{}],"next":{}}}"#, events.join(","), json!(next)))
    }
}

pub async fn events(
    role: Role,
    State(hub): State<Arc<Hub>>,
    Path(name): Path<String>,
    Query(parameters): Query<Parameters>,
) -> Result<impl IntoResponse, Problem> {
    let (handle, wanted) = (hub.find(Some(&name))?, Wanted::of(parameters)?);
    let recording = handle.ask(move |room| room.recording_to_search(&role)).await??;
    let answer = recording.read(move |recording| wanted.answer(recording)).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], answer))
}
