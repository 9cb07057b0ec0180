//! HTTP, WebSockets and pipes: everything between a client and a room.

mod api;
mod assets;
pub mod bot;
mod errors;
mod guard;
pub mod link;
mod recordings;
mod socket;
mod stop;

use std::io;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use tokio::net::TcpListener;

pub use self::api::{off_the_runtime, parse};
pub use self::guard::Admin;
pub use self::stop::Stop;
use crate::Problem;
use crate::characters::Store;
use crate::hub::Hub;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'";

pub async fn serve(hub: Arc<Hub>, listener: TcpListener, stop: Stop) -> io::Result<()> {
    let metrics = async |State(hub): State<Arc<Hub>>| {
        ([(header::CONTENT_TYPE, OPEN_METRICS)], hub.metrics.text())
    };
    let probes = Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .route_layer(middleware::from_fn_with_state(hub.clone(), guard::any_name));
    let router = Router::new()
        .route("/ws", get(socket::connect))
        .nest("/api", api::routes())
        .fallback(viewer)
        .layer(DefaultBodyLimit::max(hub.config.limits.upload_bytes))
        .layer(middleware::from_fn_with_state(hub.clone(), guard::same_site))
        .merge(probes)
        .layer(middleware::map_response(errors::as_json))
        .with_state(hub.clone());
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    tokio::select! {
        served = axum::serve(listener, router).into_future() => served,
        () = stop.wait() => Ok(()),
        () = hub.done.notified() => Ok(()),
    }
}

async fn health(State(hub): State<Arc<Hub>>) -> Result<&'static str, Problem> {
    hub.characters.as_ref().map_or(Ok(()), Store::health).map(|()| "ok")
}

async fn viewer(
    State(hub): State<Arc<Hub>>,
    method: Method,
    uri: Uri,
) -> Result<Response, Problem> {
    let path = uri.path().trim_start_matches('/');
    let path = if path.is_empty() { "index.html" } else { path };
    let file =
        (hub.built_ins.viewer)(path).ok_or_else(|| Problem::unknown("there is no such page"))?;
    if method != Method::GET && method != Method::HEAD {
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET,HEAD")]).into_response());
    }
    let headers = [
        (header::CONTENT_TYPE, mime_guess::from_path(path).first_raw().unwrap_or("text/plain")),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Ok((headers, file).into_response())
}
