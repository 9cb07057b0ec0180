//! A match's pictures and sounds, by hash.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::Problem;
use crate::hub::Hub;
use crate::tokens::Role;

/// An SVG that is opened as a page runs no script, fetches nothing, and has an origin of its own.
const POLICY: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

pub async fn download(
    role: Role,
    State(hub): State<Arc<Hub>>,
    Path((name, hash)): Path<(String, String)>,
) -> Result<Response, Problem> {
    if matches!(&role, Role::Player { room, .. } if *room != name) {
        return Err(Problem::forbidden("that token is for another match"));
    }
    let file = hub.find(Some(&name))?.ask(move |room| room.asset(&hash)).await?;
    let file = file.ok_or_else(|| Problem::unknown("this server has no such asset"))?;
    let headers = [
        (header::CONTENT_TYPE, file.media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    Ok((headers, Bytes::from_owner(file.bytes)).into_response())
}
