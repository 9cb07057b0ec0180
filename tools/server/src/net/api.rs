//! `/api`: starting, listing and changing matches.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::guard::Admin;
use super::{assets, recordings};
use crate::content_source::Change;
use crate::hub::Hub;
use crate::protocol::{MatchListing, ScenarioListing};
use crate::room::{Opening, RoomHandle};
use crate::tokens::Role;
use crate::{Problem, Spec};

type Shared = State<Arc<Hub>>;
type Answer = Result<Json<MatchListing>, Problem>;

pub fn routes() -> Router<Arc<Hub>> {
    Router::new()
        .route("/scenarios", get(scenarios))
        .route("/matches", get(list).post(start))
        .route("/matches/{name}", delete(end))
        .route("/matches/{name}/replay", get(recordings::download))
        .route("/matches/{name}/events", get(recordings::events))
        .route("/matches/{name}/assets/{hash}", get(assets::download))
        .route("/matches/{name}/branch", post(branch))
        .route("/matches/{name}/bundle", post(deploy))
        .route("/matches/{name}/rollback", post(roll_back))
        .route("/replays", post(open_replay))
        .merge(crate::workbench::routes())
}

async fn scenarios(_: Admin, State(hub): Shared) -> Json<Vec<ScenarioListing>> {
    let all = hub.built_ins.scenarios.iter().cloned();
    Json(all.map(|(name, description)| ScenarioListing { name, description }).collect())
}

async fn list(role: Role, State(hub): Shared) -> Json<Vec<MatchListing>> {
    Json(hub.all().iter().map(|handle| status(&hub, handle, &role)).collect())
}

async fn start(_: Admin, State(hub): Shared, body: Bytes) -> Answer {
    let spec: Spec = parse(&body)?;
    if !spec.bots.is_empty() {
        return Err(Problem::forbidden("only the server's own command or file can start `bots`"));
    }
    open(hub, |hub| hub.host(spec, hub.built_ins.loader.clone())).await
}

async fn end(_: Admin, State(hub): Shared, Path(name): Path<String>) -> Answer {
    let handle = hub.find(Some(&name))?;
    handle.close();
    hub.forget(&handle);
    Ok(Json(MatchListing::new(handle.status(), None)))
}

async fn branch(_: Admin, State(hub): Shared, Path(name): Path<String>, body: Bytes) -> Answer {
    #[derive(Deserialize)]
    struct At {
        tick: u32,
        #[serde(default)]
        paused: bool,
    }
    let At { tick, paused } = parse(&body)?;
    let handle = hub.find(Some(&name))?;
    let branch = handle.ask(move |room| room.branch(tick, paused)).await??;
    open(hub, move |hub| hub.open(Opening::branch(branch)?)).await
}

async fn open_replay(_: Admin, State(hub): Shared, body: Bytes) -> Answer {
    open(hub, move |hub| hub.open(Opening::replay(&body, hub)?)).await
}

#[derive(Deserialize)]
struct When {
    #[serde(default)]
    apply: Apply,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Apply {
    Now,
    #[default]
    Next,
}

async fn deploy(
    _: Admin,
    State(hub): Shared,
    Path(name): Path<String>,
    Query(when): Query<When>,
    body: Bytes,
) -> Answer {
    change(&hub, &name, Change::Deploy { bundle: body[..].into(), now: when.apply == Apply::Now })
        .await
}

async fn roll_back(
    _: Admin,
    State(hub): Shared,
    Path(name): Path<String>,
    Query(when): Query<When>,
) -> Answer {
    change(&hub, &name, Change::RollBack { now: when.apply == Apply::Now }).await
}

async fn change(hub: &Hub, name: &str, change: Change) -> Answer {
    let (handle, (reply, outcome)) = (hub.find(Some(name))?, tokio::sync::oneshot::channel());
    handle.send(|room| room.change(change, |_, result| _ = reply.send(result)));
    outcome.await.map_err(|_| RoomHandle::closed())??;
    Ok(Json(status(hub, &handle, &Role::Admin)))
}

async fn open(
    hub: Arc<Hub>,
    work: impl FnOnce(&Arc<Hub>) -> Result<Arc<RoomHandle>, Problem> + Send + 'static,
) -> Answer {
    off_the_runtime(move || work(&hub).map(|handle| status(&hub, &handle, &Role::Admin)))
        .await
        .map(Json)
}

pub async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work).await.map_err(Problem::refused)?
}

fn status(hub: &Hub, handle: &RoomHandle, role: &Role) -> MatchListing {
    let status = handle.status();
    let token = |seat: &String| (seat.clone(), hub.tokens.seat(&handle.name, seat));
    let tokens = (*role == Role::Admin)
        .then(|| status.seats.iter().map(|it| token(&it.seat.name)).collect());
    let may_see_all = *role > Role::Guest || *role == Role::Guest && status.is_open_to_guests;
    MatchListing::new(if may_see_all { status } else { status.for_player(None) }, tokens)
}

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(body).map_err(Problem::bad_message)
}
