//! A match and its clients without sockets or a clock, for fuzzing what clients send.

use futures_util::FutureExt;
use quarrel_host::Loader;
use tokio::runtime::Runtime;

use crate::hub::Hub;
use crate::net::link;
use crate::tokens::Role;
use crate::{BuiltIns, Config, Problem, Spec};

/// Hosts a paused match for an admin, a spectator and the players of two `seats`, of whom the second
/// speaks any dialect. Each message comes from the client with that index, modulo four. Returns all
/// that they were sent.
pub fn exchange<'a>(
    runtime: &Runtime,
    loader: &Loader,
    scenario: &str,
    seats: [&str; 2],
    messages: impl Iterator<Item = (usize, &'a [u8])>,
) -> Result<Vec<String>, Problem> {
    let built_ins = BuiltIns { loader: loader.clone(), scenarios: Vec::new(), viewer: |_| None };
    let hub = Hub::new(Config::default(), built_ins, None, runtime.handle().clone())?;
    let spec = Spec { scenario: Some(scenario.into()), paused: true, ..Spec::default() };
    let handle = hub.host(spec, loader.clone())?;
    let [first, second] =
        seats.map(|it| Role::Player { room: handle.name.clone(), seat: it.into() });
    let roles = [(Role::Admin, true), (Role::Spectator, true), (first, true), (second, false)];
    let mut clients = roles
        .map(|(role, native)| link::join(&hub, handle.clone(), role, native, Default::default()));
    for (from, bytes) in messages {
        let (incoming, _) = &mut clients[from % clients.len()];
        incoming.deliver(bytes).unwrap_or_else(|problem| incoming.cut_off(problem));
        runtime.block_on(handle.ask(|_| ()))?;
    }
    hub.close()?;
    let sent = clients.iter_mut().flat_map(|(_, outgoing)| {
        std::iter::from_fn(|| Some(outgoing.next().now_or_never()??.to_string()))
    });
    Ok(sent.collect())
}
