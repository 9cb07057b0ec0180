//! `/ws`.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::time::timeout;

use super::guard;
use super::link::{self, Incoming, Outgoing, PATIENCE};
use crate::Problem;
use crate::hub::Hub;
use crate::room::PROTOCOL;
use crate::tokens::Role;

/// An idle connection is pinged, so that proxies keep it and a dead peer is noticed.
const PING_EVERY: Duration = Duration::from_secs(20);
/// Closing a socket with unread input resets it, which can lose the reason that it was closed for.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
pub struct Wish {
    protocol: Option<String>,
    token: Option<String>,
    #[serde(rename = "match")]
    room: Option<String>,
    dialect: Option<String>,
}

pub async fn connect(
    State(hub): State<Arc<Hub>>,
    Query(wish): Query<Wish>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Problem> {
    if wish.protocol != Some(PROTOCOL.to_string()) {
        return Err(Problem::new("protocol", format!("this server speaks protocol={PROTOCOL}")));
    }
    let token = wish.token.as_deref().filter(|token| !token.is_empty());
    let role = guard::role(&hub, token.or(guard::bearer(&headers)))?;
    let door = match (&role, wish.room.as_deref()) {
        (Role::Player { room, .. }, Some(other)) if room != other => {
            return Err(Problem::forbidden("that token is for another match"));
        }
        (Role::Player { room, .. }, _) => hub.find(Some(room))?,
        (_, name) => hub.find(name)?,
    };
    let limits = hub.config.limits;
    if hub.metrics.clients.get() as usize >= limits.clients && role != Role::Admin {
        return Err(Problem::new(
            "unavailable",
            format!("the limit is {} clients", limits.clients),
        ));
    }
    let native = wish.dialect.as_deref() == Some("native");
    let upgrade = upgrade.map_err(Problem::bad_message)?.read_buffer_size(4096);
    let upgrade =
        upgrade.max_message_size(limits.message_bytes).max_frame_size(limits.message_bytes);
    Ok(upgrade.on_upgrade(move |socket| carry(socket, link::join(&hub, door, role, native))))
}

async fn carry(socket: WebSocket, (mut incoming, mut outgoing): (Incoming, Outgoing)) {
    let (mut sink, mut stream) = socket.split();
    let writing = async {
        loop {
            let message = match timeout(PING_EVERY, outgoing.next()).await {
                Ok(Some(text)) => Message::Text(text),
                Ok(None) => break,
                Err(_) => Message::Ping(Default::default()),
            };
            match timeout(PATIENCE, sink.send(message)).await {
                Ok(Ok(())) => {}
                Ok(Err(_)) => return None,
                Err(_) => return Some(link::too_slow()),
            }
        }
        _ = timeout(LINGER, sink.send(Message::Close(None))).await;
        tokio::time::sleep(LINGER).await;
        None
    };
    let reading = async {
        while let Some(message) = stream.next().await {
            let handled = match message {
                Ok(Message::Close(_)) => break,
                Ok(Message::Ping(_) | Message::Pong(_)) => incoming.count(),
                Ok(message) => incoming.deliver(&message.into_data()),
                Err(error) => match error.into_inner().downcast().map(|error| *error) {
                    Ok(tungstenite::Error::Capacity(_)) => Err(incoming.too_large()),
                    Ok(tungstenite::Error::Utf8(why)) => Err(Problem::new("malformed", why)),
                    _ => break,
                },
            };
            if let Err(problem) = handled {
                incoming.cut_off(problem);
                // The writer ends once the room has said why.
                std::future::pending::<()>().await;
            }
        }
    };
    let problem = tokio::select! { problem = writing => problem, () = reading => None };
    problem.into_iter().for_each(|problem| incoming.cut_off(problem));
    _ = timeout(LINGER, sink.close()).await;
}
