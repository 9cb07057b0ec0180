//! Quarrel's match server. It is internal to the `quarrel` command: its public surface is the
//! protocol and the configuration file.
//!
//! Each match is a `room` that takes turns on the threads of the `pool`, and never waits for a
//! socket or a write. `net` carries messages to and from it, and `protocol` has their types.

mod characters;
mod config;
mod content_source;
mod disk;
mod fuzz_harness;
mod hub;
mod metrics;
mod net;
mod pool;
mod problem;
mod protocol;
mod recording;
mod room;
mod shelf;
mod tokens;
mod workbench;

use std::net::SocketAddr;
use std::sync::Arc;

use quarrel_host::Loader;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

pub use self::characters::Backup;
pub use self::config::{Config, Entry, Mode, Spec};
#[doc(hidden)]
pub use self::fuzz_harness::exchange;
pub use self::hub::BuiltIns;
use self::hub::Hub;
pub use self::problem::{ErrorCode, Problem};

/// The environment variable that fixes the tokens.
pub const ADMIN_TOKEN: &str = "QUARREL_ADMIN_TOKEN";
/// For each thread that loads or plays content. Running out of stack would end the whole process,
/// so they get what a main thread has, on which `quarrel test` has tried that content.
const STACK_BYTES: usize = 8 << 20;
const OPEN_FILES: u64 = 65_536;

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
        built_ins: BuiltIns,
        admin_token: Option<String>,
    ) -> Result<Self, Problem> {
        // Each match and each client takes a file, and a shell usually allows only 1,024.
        if let Err(error) = rlimit::increase_nofile_limit(OPEN_FILES) {
            tracing::warn!(%error, "cannot raise the limit on open files");
        }
        let runtime =
            Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind(config.listen)).map_err(|error| {
            let help = "choose another port with --port";
            Problem::refused(format!("cannot listen on {}: {error}; {help}", config.listen))
        })?;
        let stop = runtime.block_on(async { net::Stop::listen() })?;
        let hub = Hub::new(config, built_ins, admin_token, runtime.handle().clone())?;
        Ok(Self { hub, listener, stop, runtime })
    }

    /// Starts a match, whose scenarios `loader` loads, and returns its name.
    pub fn host(&self, spec: Spec, loader: Loader) -> Result<String, Problem> {
        self.hub.host_lasting(spec, loader)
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
    /// `ended` event. By then every replay and character is on disk, or it is an error.
    pub fn run(self) -> Result<Option<String>, Problem> {
        let Self { hub, listener, stop, runtime } = self;
        let served = runtime.block_on(net::serve(hub.clone(), listener, stop));
        tracing::info!("stopping");
        let closed = hub.close();
        runtime.block_on(hub.drained());
        runtime.shutdown_background();
        closed?;
        served?;
        hub.result()
    }
}
