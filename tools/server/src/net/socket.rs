//! `/ws`.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::response::Response;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use quarrel_host::internal::Viewport;
use serde::Deserialize;
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};
use tungstenite::error::ProtocolError;

use super::link::{self, Incoming, Outgoing, SEND_TIMEOUT};
use super::{errors, guard};
use crate::hub::Hub;
use crate::protocol::PROTOCOL;
use crate::tokens::Role;
use crate::{ErrorCode, Problem};

/// A client is pinged this many times before its silence has it dropped.
const PINGS: u32 = 4;
/// Closing a socket with unread input resets it, which can lose the reason that it was closed for.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
pub struct ConnectQuery {
    protocol: Option<String>,
    token: Option<String>,
    #[serde(rename = "match")]
    room: Option<String>,
    dialect: Option<String>,
    /// As in a `viewport` message, which would come too late for the first frame.
    most_units: Option<usize>,
}

pub async fn connect(
    State(hub): State<Arc<Hub>>,
    Query(query): Query<ConnectQuery>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Problem> {
    if query.protocol != Some(PROTOCOL.to_string()) {
        return Err(Problem::new(
            ErrorCode::Protocol,
            format!("this server speaks protocol={PROTOCOL}"),
        ));
    }
    let token = query.token.as_deref().filter(|token| !token.is_empty());
    let role = guard::role(&hub, token.or(guard::bearer(&headers)))?;
    let handle = match (&role, query.room.as_deref()) {
        (Role::Player { room, .. }, Some(other)) if room != other => {
            return Err(Problem::forbidden("that token is for another match"));
        }
        (Role::Player { room, .. }, _) => hub.find(Some(room))?,
        (_, name) => hub.find(name)?,
    };
    let limits = hub.config.limits;
    if hub.metrics.clients.get() as usize >= limits.clients && role != Role::Admin {
        return Err(Problem::new(
            ErrorCode::Unavailable,
            format!("the limit is {} clients", limits.clients),
        ));
    }
    let native = query.dialect.as_deref() == Some("native");
    let viewport = Viewport { area: None, most_units: query.most_units };
    let upgrade = upgrade.map_err(Problem::bad_message)?.read_buffer_size(4096);
    let upgrade =
        upgrade.max_message_size(limits.message_bytes).max_frame_size(limits.message_bytes);
    Ok(upgrade
        .on_upgrade(move |socket| carry(socket, link::join(&hub, handle, role, native, viewport))))
}

async fn carry(socket: WebSocket, (mut incoming, mut outgoing): (Incoming, Outgoing)) {
    let ((mut sink, mut stream), patience) = (socket.split(), incoming.patience());
    let reading = async {
        if let Some(problem) = read(&mut stream, &mut incoming).await {
            incoming.cut_off(problem);
            // The writer ends once the room has said why.
            std::future::pending::<()>().await;
        }
    };
    let writing = write(&mut sink, &mut outgoing, patience / PINGS);
    let problem = tokio::select! { problem = writing => problem, () = reading => None };
    if let Some(problem) = problem {
        let frame = errors::close_frame(Some(problem.code));
        incoming.cut_off(problem);
        _ = timeout(LINGER, sink.send(Message::Close(Some(frame)))).await;
    }
    _ = timeout(LINGER, sink.close()).await;
}

/// Sends until the room lets the client go. Pings go out however busy the connection is, since
/// the system takes in messages for a client that has hung or gone.
async fn write(
    sink: &mut SplitSink<WebSocket, Message>,
    outgoing: &mut Outgoing,
    between_pings: Duration,
) -> Option<Problem> {
    let mut pings = interval_at(Instant::now() + between_pings, between_pings);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let message = tokio::select! {
            text = outgoing.next() => match text {
                Some(text) => Message::Text(text),
                None => break,
            },
            _ = pings.tick() => Message::Ping(Default::default()),
        };
        match timeout(SEND_TIMEOUT, sink.send(message)).await {
            Ok(Ok(())) => {}
            // The client has gone, but what it sent before that may still be waiting to be read.
            Ok(Err(_)) => {
                tokio::time::sleep(SEND_TIMEOUT).await;
                return None;
            }
            Err(_) => return Some(link::too_slow()),
        }
    }
    let frame = errors::close_frame(outgoing.parting_error());
    _ = timeout(LINGER, sink.send(Message::Close(Some(frame)))).await;
    tokio::time::sleep(LINGER).await;
    None
}

/// Hands on what the client sends, until it goes or is to be cut off.
async fn read(stream: &mut SplitStream<WebSocket>, incoming: &mut Incoming) -> Option<Problem> {
    loop {
        let Ok(message) = timeout(incoming.patience(), stream.next()).await else {
            return Some(Problem::new(ErrorCode::TooSlow, "it has stopped answering pings"));
        };
        let handled = match message? {
            Ok(Message::Close(_)) => return None,
            Ok(Message::Ping(_) | Message::Pong(_)) => incoming.count(),
            Ok(message) => incoming.deliver(&message.into_data()),
            Err(error) => Err(match *error.into_inner().downcast().ok()? {
                tungstenite::Error::Capacity(_) => incoming.too_large(),
                tungstenite::Error::Utf8(why) => Problem::new(ErrorCode::Malformed, why),
                tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => {
                    return None;
                }
                tungstenite::Error::Protocol(why) => Problem::new(ErrorCode::Protocol, why),
                _ => return None,
            }),
        };
        if let Err(problem) = handled {
            return Some(problem);
        }
    }
}
