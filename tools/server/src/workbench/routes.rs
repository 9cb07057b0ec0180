//! `/api/matches/NAME/workbench`. Every route is an admin's.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use quarrel_host::internal::editing::{self, Number};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Edit;
use super::report::Report;
use super::trial::Trial;
use crate::Problem;
use crate::hub::Hub;
use crate::net::{Admin, off_the_runtime, parse};
use crate::room::RoomHandle;

const LONGEST_BODY: usize = 1 << 20;

type Shared = State<Arc<Hub>>;
type Answer = Result<Json<Report>, Problem>;

pub fn routes() -> Router<Arc<Hub>> {
    Router::new()
        .route("/matches/{name}/workbench", get(show))
        .route("/matches/{name}/workbench/numbers/{subject}", get(numbers))
        .route("/matches/{name}/workbench/trial", post(start_trial).delete(cancel_trial))
        .route("/matches/{name}/workbench/{action}", post(edit))
        .layer(DefaultBodyLimit::max(LONGEST_BODY))
}

async fn show(_: Admin, State(hub): Shared, Path(name): Path<String>) -> Answer {
    let handle = hub.find(Some(&name))?;
    report(hub, &handle, None).await
}

async fn numbers(
    _: Admin,
    State(hub): Shared,
    Path((name, subject)): Path<(String, String)>,
) -> Result<Json<Vec<Number>>, Problem> {
    let content = hub.find(Some(&name))?.ask(|room| room.overview()).await?.content;
    off_the_runtime(move || Ok(Json(editing::numbers(&content, &subject)?))).await
}

async fn edit(
    _: Admin,
    State(hub): Shared,
    Path((name, action)): Path<(String, String)>,
    body: Bytes,
) -> Answer {
    let fields: Value = if body.is_empty() { json!({}) } else { parse(&body)? };
    let edit = Edit::deserialize(json!({ action: fields })).map_err(Problem::bad_message)?;
    let (handle, (reply, outcome)) = (hub.find(Some(&name))?, tokio::sync::oneshot::channel());
    handle.send(|room| room.edit(edit, |_, result| _ = reply.send(result)));
    let done = outcome.await.map_err(|_| RoomHandle::closed())??;
    report(hub, &handle, Some(done)).await
}

async fn start_trial(
    _: Admin,
    State(hub): Shared,
    Path(name): Path<String>,
    body: Bytes,
) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Wanted {
        path: String,
        seeds: Option<u64>,
    }
    let (Wanted { path, seeds }, handle) = (parse(&body)?, hub.find(Some(&name))?);
    let started = handle.ask(move |room| {
        let overview = room.overview();
        let trial = Trial::new(&overview, &path, seeds)?;
        room.workbench().add_trial(trial.clone());
        Ok::<_, Problem>((trial, overview))
    });
    let (trial, overview) = started.await??;
    trial.start(&hub, overview);
    report(hub, &handle, None).await
}

async fn cancel_trial(_: Admin, State(hub): Shared, Path(name): Path<String>) -> Answer {
    let handle = hub.find(Some(&name))?;
    handle.ask(|room| room.workbench().cancel_trials()).await?;
    report(hub, &handle, None).await
}

async fn report(hub: Arc<Hub>, handle: &RoomHandle, done: Option<String>) -> Answer {
    let overview = handle.ask(|room| room.overview()).await?;
    off_the_runtime(move || Ok(Json(overview.report(&hub, done)))).await
}
