//! Problems as HTTP responses and as WebSocket close frames.

use axum::Json;
use axum::body::to_bytes;
use axum::extract::ws::{CloseFrame, close_code};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::protocol::ServerMessage;
use crate::{ErrorCode, Problem};

/// The close code of a connection whose seat a newer one has taken. From 4000, they are ours to give.
const REPLACED: u16 = 4000;
/// No rejection has more to say than this.
const LONGEST_REJECTION: usize = 64 << 10;

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = match self.code {
            ErrorCode::TokenNeeded => StatusCode::UNAUTHORIZED,
            ErrorCode::Forbidden => StatusCode::FORBIDDEN,
            ErrorCode::Unknown | ErrorCode::Closed => StatusCode::NOT_FOUND,
            ErrorCode::BadMessage => StatusCode::BAD_REQUEST,
            ErrorCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorCode::Protocol => StatusCode::UPGRADE_REQUIRED,
            ErrorCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        let mut response = (status, Json(ServerMessage::Error(&self))).into_response();
        if status == StatusCode::UNAUTHORIZED {
            let scheme = HeaderValue::from_static("Bearer");
            response.headers_mut().insert(header::WWW_AUTHENTICATE, scheme);
        }
        response
    }
}

/// Gives the errors that axum makes by itself the same form as ours.
pub async fn as_json(response: Response) -> Response {
    let status = response.status();
    let is_json =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it == "application/json");
    if status.as_u16() < 400 || is_json {
        return response;
    }
    let (parts, body) = response.into_parts();
    let said = to_bytes(body, LONGEST_REJECTION).await.unwrap_or_default();
    let said = String::from_utf8_lossy(&said);
    let problem = match status {
        StatusCode::METHOD_NOT_ALLOWED => Problem::bad_message("that route has no such method"),
        StatusCode::PAYLOAD_TOO_LARGE => {
            Problem::new(ErrorCode::TooLarge, "the body is over the server's `upload_bytes`")
        }
        _ if status.is_client_error() => Problem::bad_message(said),
        _ => Problem::new(ErrorCode::Unavailable, said),
    };
    let mut response = (status, problem).into_response();
    if let Some(methods) = parts.headers.get(header::ALLOW) {
        response.headers_mut().insert(header::ALLOW, methods.clone());
    }
    response
}

/// Its reason is the error's code. Without an error, the client has asked to leave.
pub fn close_frame(error: Option<ErrorCode>) -> CloseFrame {
    let code = match error {
        None => close_code::NORMAL,
        Some(ErrorCode::Closed) => close_code::AWAY,
        Some(ErrorCode::Protocol) => close_code::PROTOCOL,
        Some(ErrorCode::Malformed) => close_code::INVALID,
        Some(ErrorCode::TooLarge) => close_code::SIZE,
        Some(ErrorCode::Unavailable) => close_code::AGAIN,
        Some(ErrorCode::Replaced) => REPLACED,
        Some(_) => close_code::POLICY,
    };
    CloseFrame { code, reason: error.map_or("", ErrorCode::name).into() }
}
