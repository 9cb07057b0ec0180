//! `/api`: starting, listing and changing matches.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::guard::Admin;
use crate::hub::Hub;
use crate::recipe::Change;
use crate::room::{Door, Opening};
use crate::tokens::Role;
use crate::{Problem, Spec};

type Shared = State<Arc<Hub>>;
type Answer = Result<Json<Value>, Problem>;

pub fn routes() -> Router<Arc<Hub>> {
    Router::new()
        .route("/scenarios", get(scenarios))
        .route("/matches", get(list).post(start))
        .route("/matches/{name}", delete(end))
        .route("/matches/{name}/replay", get(download))
        .route("/matches/{name}/branch", post(branch))
        .route("/matches/{name}/bundle", post(deploy))
        .route("/matches/{name}/rollback", post(roll_back))
        .route("/replays", post(open_replay))
}

async fn scenarios(_: Admin, State(hub): Shared) -> Json<Value> {
    let entry = |(name, description): &(_, _)| json!({ "name": name, "description": description });
    Json(hub.shelf.scenarios.iter().map(entry).collect())
}

async fn list(role: Role, State(hub): Shared) -> Json<Value> {
    Json(hub.all().iter().map(|door| status(&hub, door, &role)).collect())
}

async fn start(_: Admin, State(hub): Shared, body: Bytes) -> Answer {
    let spec: Spec = parse(&body)?;
    if !spec.bots.is_empty() {
        return Err(Problem::forbidden("only the server's own command or file can start `bots`"));
    }
    open(hub, |hub| hub.host(spec, hub.shelf.loader.clone())).await
}

async fn end(_: Admin, State(hub): Shared, Path(name): Path<String>) -> Answer {
    let door = hub.find(Some(&name))?;
    door.close();
    hub.forget(&door);
    Ok(Json(door.status()))
}

async fn download(
    role: Role,
    State(hub): Shared,
    Path(name): Path<String>,
) -> Result<impl IntoResponse, Problem> {
    let tape = hub.find(Some(&name))?.ask(move |room| room.recording(&role)).await??;
    let disposition = format!("attachment; filename=\"{name}.replay\"");
    Ok(([(header::CONTENT_DISPOSITION, disposition)], tape.bytes()))
}

async fn branch(_: Admin, State(hub): Shared, Path(name): Path<String>, body: Bytes) -> Answer {
    #[derive(Deserialize)]
    struct At {
        tick: u32,
        #[serde(default)]
        paused: bool,
    }
    let At { tick, paused } = parse(&body)?;
    let door = hub.find(Some(&name))?;
    let (tape, recipe) = door.ask(|room| (room.recording(&Role::Admin), room.recipe())).await?;
    open(hub, move |hub| hub.open(Opening::branch(&tape?, tick, recipe, paused)?)).await
}

async fn open_replay(_: Admin, State(hub): Shared, body: Bytes) -> Answer {
    open(hub, |hub| hub.open(Opening::replay(body.into(), hub)?)).await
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
    change(&hub, &name, Change::Deploy { bundle: body.into(), now: when.apply == Apply::Now }).await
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
    let (door, (reply, outcome)) = (hub.find(Some(name))?, tokio::sync::oneshot::channel());
    door.send(|room| room.change(change, |_, result| _ = reply.send(result)));
    outcome.await.map_err(|_| Door::closed())??;
    Ok(Json(status(hub, &door, &Role::Admin)))
}

async fn open(
    hub: Arc<Hub>,
    work: impl FnOnce(&Arc<Hub>) -> Result<Arc<Door>, Problem> + Send + 'static,
) -> Answer {
    aside(move || work(&hub).map(|door| status(&hub, &door, &Role::Admin))).await.map(Json)
}

async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work).await.map_err(Problem::refused)?
}

fn status(hub: &Hub, door: &Door, role: &Role) -> Value {
    let mut status = door.status();
    if *role == Role::Admin {
        let seats = status["seats"].as_array().into_iter().flatten();
        let names = seats.filter_map(|seat| seat["name"].as_str());
        status["tokens"] = names.map(|seat| (seat, hub.tokens.seat(&door.name, seat))).collect();
    }
    status
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(body).map_err(Problem::bad_message)
}
