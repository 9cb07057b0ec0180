//! Who is asking, and whether a page of another site is asking for them.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::hub::Hub;
use crate::tokens::Role;
use crate::{Config, ErrorCode, Problem};

/// Keeps out other sites' pages, and those that point their own name at this machine.
pub async fn same_site(
    State(hub): State<Arc<Hub>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    check_site(&hub.config, request.headers())?;
    Ok(next.run(request).await)
}

/// Lets probes ask by whatever name they know the service by. A page is still checked.
pub async fn any_name(
    state: State<Arc<Hub>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if request.headers().contains_key(header::ORIGIN) {
        return same_site(state, request, next).await;
    }
    Ok(next.run(request).await)
}

/// Without a `port`, as when a proxy has left it out, the name is enough.
fn is_listed(config: &Config, name: &str, port: Option<u16>) -> bool {
    let mut named = config.hosts.iter().filter(|host| host.name.eq_ignore_ascii_case(name));
    named.any(|host| host.port.zip(port).is_none_or(|(listed, port)| listed == port))
}

fn check_site(config: &Config, headers: &HeaderMap) -> Result<(), Problem> {
    let listed = |host: &Authority| is_listed(config, host.host(), host.port_u16());
    let host = headers.get(header::HOST).and_then(|it| Authority::try_from(it.as_bytes()).ok());
    // An address cannot be pointed elsewhere, and probes ask by it.
    let by_address = |host: &Authority| address(host).is_some() && !config.is_local();
    let host = host.filter(|host| is_loopback(host) || listed(host) || by_address(host));
    let host = host.ok_or_else(|| Problem::forbidden("that Host is not listed in `hosts`"))?;
    let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
    let origin = Uri::try_from(origin.as_bytes()).ok().filter(|uri| uri.scheme().is_some());
    let is_secure = origin.as_ref().is_some_and(|uri| uri.scheme_str() == Some("https"));
    let is_own = |origin: &Authority| {
        let port = origin.port_u16().unwrap_or(if is_secure { 443 } else { 80 });
        let alias = is_loopback(origin) && is_loopback(&host) && origin.port() == host.port();
        *origin == host || alias || is_listed(config, origin.host(), Some(port))
    };
    match origin.as_ref().and_then(Uri::authority).is_some_and(is_own) {
        true => Ok(()),
        false => Err(Problem::forbidden("that Origin is foreign")),
    }
}

fn address(authority: &Authority) -> Option<IpAddr> {
    authority.host().trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(authority: &Authority) -> bool {
    authority.host().eq_ignore_ascii_case("localhost")
        || address(authority).is_some_and(|address| address.is_loopback())
}

pub fn role(hub: &Hub, token: Option<&str>) -> Result<Role, Problem> {
    let role = match token {
        Some(token) => hub.tokens.role(token),
        None => hub.config.is_local().then_some(Role::Guest),
    };
    role.ok_or_else(|| Problem::new(ErrorCode::TokenNeeded, "the token is missing or wrong"))
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let value = headers.get(header::AUTHORIZATION)?;
    let parts = value.to_str().ok().and_then(|value| value.split_once(' '));
    let token = parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    Some(token.map_or("", |(_, token)| token.trim_start()))
}

impl FromRequestParts<Arc<Hub>> for Role {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, hub: &Arc<Hub>) -> Result<Self, Problem> {
        role(hub, bearer(&parts.headers))
    }
}

/// Refuses anyone else, before a body is read.
pub struct Admin;

impl FromRequestParts<Arc<Hub>> for Admin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, hub: &Arc<Hub>) -> Result<Self, Problem> {
        let role = role(hub, bearer(&parts.headers).or(Some("")))?;
        role.at_least(Role::Admin).map(|()| Self)
    }
}
