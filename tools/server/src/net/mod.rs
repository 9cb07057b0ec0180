//! HTTP, WebSockets and pipes: everything between a client and a room.

mod api;
pub mod bot;
mod guard;
pub mod link;
mod socket;

use std::io;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use tokio::net::TcpListener;

use crate::Problem;
use crate::hub::Hub;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'";

/// The signals that stop the server. They are caught from before it says that it is listening.
pub struct Stop {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
}

impl Stop {
    #[cfg(unix)]
    pub fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self { signals: [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?] })
    }

    #[cfg(unix)]
    async fn wait(mut self) {
        let [terminate, interrupt] = &mut self.signals;
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    }

    #[cfg(not(unix))]
    pub fn listen() -> io::Result<Self> {
        Ok(Self {})
    }

    #[cfg(not(unix))]
    async fn wait(self) {
        _ = tokio::signal::ctrl_c().await;
    }
}

pub async fn serve(hub: Arc<Hub>, listener: TcpListener, stop: Stop) -> io::Result<()> {
    let metrics = async |State(hub): State<Arc<Hub>>| {
        ([(header::CONTENT_TYPE, OPEN_METRICS)], hub.metrics.text())
    };
    let router = Router::new()
        .route("/healthz", get("ok"))
        .route("/metrics", get(metrics))
        .route("/ws", get(socket::connect))
        .nest("/api", api::routes())
        .fallback(get(viewer))
        .layer(DefaultBodyLimit::max(hub.config.limits.upload_bytes))
        .layer(middleware::from_fn_with_state(hub.clone(), guard::same_site))
        .with_state(hub.clone());
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    tokio::select! {
        served = axum::serve(listener, router).into_future() => served,
        () = stop.wait() => Ok(()),
        () = hub.done.notified() => Ok(()),
    }
}

async fn viewer(State(hub): State<Arc<Hub>>, uri: Uri) -> Result<impl IntoResponse, Problem> {
    let path = uri.path().trim_start_matches('/');
    let path = if path.is_empty() { "index.html" } else { path };
    let file = (hub.shelf.viewer)(path).ok_or_else(|| Problem::unknown("there is no such page"))?;
    let headers = [
        (header::CONTENT_TYPE, mime_guess::from_path(path).first_raw().unwrap_or("text/plain")),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Ok((headers, file))
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = match self.code {
            "token_needed" => StatusCode::UNAUTHORIZED,
            "forbidden" => StatusCode::FORBIDDEN,
            "unknown" | "closed" => StatusCode::NOT_FOUND,
            "bad_message" => StatusCode::BAD_REQUEST,
            "protocol" => StatusCode::UPGRADE_REQUIRED,
            "unavailable" => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        (status, Json(self.to_json())).into_response()
    }
}
