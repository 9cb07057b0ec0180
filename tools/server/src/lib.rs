//! Quarrel's match server. It is internal to the `quarrel` command: its public surface is the
//! protocol and the configuration file.
//!
//! Each match is a `room` with a thread of its own, which alone touches the match and never waits
//! for a socket or a disk. `net` carries messages to and from it.

mod characters;
mod config;
mod hub;
mod metrics;
mod net;
mod past;
mod problem;
mod recipe;
mod rehearsal;
mod room;
mod tape;
mod tokens;

use std::net::SocketAddr;
use std::sync::Arc;

use quarrel_host::Loader;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

pub use self::config::{Config, Entry, Mode, Spec};
use self::hub::Hub;
pub use self::hub::Shelf;
pub use self::problem::Problem;
#[doc(hidden)]
pub use self::rehearsal::rehearse;

/// The environment variable that fixes the tokens.
pub const ADMIN_TOKEN: &str = "QUARREL_ADMIN_TOKEN";

/// A server that is listening, and has yet to answer.
pub struct Server {
    hub: Arc<Hub>,
    listener: TcpListener,
    stop: net::Stop,
    runtime: Runtime,
}

impl Server {
    /// Opens the port and the database. Without an `admin_token`, it makes one up.
    pub fn bind(
        config: Config,
        shelf: Shelf,
        admin_token: Option<String>,
    ) -> Result<Self, Problem> {
        let runtime = Runtime::new()?;
        let listener = runtime.block_on(TcpListener::bind(config.listen)).map_err(|error| {
            let help = "choose another port with --port";
            Problem::refused(format!("cannot listen on {}: {error}; {help}", config.listen))
        })?;
        let stop = runtime.block_on(async { net::Stop::listen() })?;
        let hub = Hub::new(config, shelf, admin_token, runtime.handle().clone())?;
        Ok(Self { hub, listener, stop, runtime })
    }

    /// Starts a match, whose scenarios `loader` loads, and returns its name.
    pub fn host(&self, spec: Spec, loader: Loader) -> Result<String, Problem> {
        Ok(self.hub.host(Spec { stays: true, ..spec }, loader)?.name.clone())
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    pub fn admin_token(&self) -> &str {
        self.hub.tokens.admin()
    }

    pub fn spectator_token(&self) -> String {
        self.hub.tokens.spectator()
    }

    pub fn seat_token(&self, name: &str, seat: &str) -> String {
        self.hub.tokens.seat(name, seat)
    }

    /// Serves until a signal comes or a match that is played `once` ends, and returns that match's
    /// `ended` event. By then every replay and character is on disk.
    pub fn run(self) -> Result<Option<String>, Problem> {
        let Self { hub, listener, stop, runtime } = self;
        let served = runtime.block_on(net::serve(hub.clone(), listener, stop));
        tracing::info!("stopping");
        hub.close();
        runtime.block_on(hub.drained());
        runtime.shutdown_background();
        served?;
        hub.result()
    }
}
