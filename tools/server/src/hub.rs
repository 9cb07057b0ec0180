//! What every match and connection shares.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use quarrel_host::Loader;
use tokio::runtime::Handle;
use tokio::sync::Notify;

use crate::characters::Store;
use crate::metrics::Metrics;
use crate::room::{self, Door, Opening};
use crate::tokens::Tokens;
use crate::{Config, Problem, Spec};

/// What the binary has built in.
pub struct Shelf {
    /// Loads the scenarios that admins ask for.
    pub loader: Loader,
    /// The names of those on offer, with their descriptions.
    pub scenarios: Vec<(String, Option<String>)>,
    /// The viewer's files, by path.
    pub viewer: fn(&str) -> Option<&'static [u8]>,
}

pub struct Hub {
    pub config: Config,
    pub shelf: Shelf,
    pub tokens: Tokens,
    pub metrics: Metrics,
    pub characters: Option<Store>,
    pub runtime: Handle,
    /// Told when a match that is played once has ended.
    pub done: Notify,
    result: OnceLock<Result<String, Problem>>,
    rooms: Mutex<Rooms>,
}

#[derive(Default)]
struct Rooms {
    /// Oldest first.
    open: Vec<Arc<Door>>,
    threads: Vec<std::thread::JoinHandle<()>>,
    /// How many have been opened. It numbers those that have no name.
    opened: u64,
    closing: bool,
}

impl Hub {
    pub fn new(
        config: Config,
        shelf: Shelf,
        admin_token: Option<String>,
        runtime: Handle,
    ) -> Result<Arc<Self>, Problem> {
        if let Some(folder) = &config.record {
            std::fs::create_dir_all(folder).map_err(|error| {
                Problem::refused(format!("cannot record to {}: {error}", folder.display()))
            })?;
        }
        Ok(Arc::new(Self {
            tokens: Tokens::new(admin_token)?,
            metrics: Metrics::new(),
            characters: config.characters.as_deref().map(Store::open).transpose()?,
            config,
            shelf,
            runtime,
            done: Notify::new(),
            result: OnceLock::new(),
            rooms: Mutex::default(),
        }))
    }

    /// Loads a match and starts it. Every entry of a rotation must load.
    pub fn host(self: &Arc<Self>, spec: Spec, loader: Loader) -> Result<Arc<Door>, Problem> {
        self.open(Opening::new(spec, loader)?)
    }

    pub fn open(self: &Arc<Self>, opening: Opening) -> Result<Arc<Door>, Problem> {
        let mut rooms = self.rooms();
        let most = self.config.limits.matches;
        if rooms.closing || rooms.open.len() >= most {
            return Err(Problem::refused(format!("the server hosts no more than {most} matches")));
        }
        let name = opening.spec.name.clone().unwrap_or_else(|| match rooms.opened {
            0 => "main".into(),
            count => format!("match-{}", count + 1),
        });
        rooms.opened += 1;
        if rooms.open.iter().any(|door| door.name == name) {
            return Err(Problem::refused(format!("a match is already named `{name}`")));
        }
        let (door, thread) = room::spawn(self.clone(), name, opening)?;
        rooms.open.push(door.clone());
        rooms.threads.retain(|thread| !thread.is_finished());
        rooms.threads.push(thread);
        self.metrics.matches.set(rooms.open.len() as i64);
        Ok(door)
    }

    pub fn all(&self) -> Vec<Arc<Door>> {
        self.rooms().open.clone()
    }

    /// Without a name, the first.
    pub fn find(&self, name: Option<&str>) -> Result<Arc<Door>, Problem> {
        let rooms = self.rooms();
        let found = rooms.open.iter().find(|door| name.is_none_or(|name| door.name == name));
        found.cloned().ok_or_else(|| Problem::unknown("there is no such match"))
    }

    pub fn forget(&self, door: &Arc<Door>) {
        let mut rooms = self.rooms();
        rooms.open.retain(|other| !Arc::ptr_eq(other, door));
        self.metrics.matches.set(rooms.open.len() as i64);
    }

    /// Stops the server, which has played the one match that it was for.
    pub fn conclude(&self, result: Result<String, Problem>) {
        _ = self.result.set(result);
        self.done.notify_one();
    }

    pub fn result(&self) -> Result<Option<String>, Problem> {
        self.result.get().cloned().transpose()
    }

    /// Ends every match, and waits until its replay and characters are on disk.
    pub fn close(&self) {
        let (open, threads) = {
            let mut rooms = self.rooms();
            rooms.closing = true;
            (rooms.open.clone(), std::mem::take(&mut rooms.threads))
        };
        open.iter().for_each(|door| door.close());
        threads.into_iter().for_each(|thread| _ = thread.join());
        self.characters.iter().for_each(Store::finish);
    }

    /// Gives clients a moment to take their last messages.
    pub async fn drained(&self) {
        for _ in 0..100 {
            if self.metrics.clients.get() > 0 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        }
    }

    fn rooms(&self) -> MutexGuard<'_, Rooms> {
        self.rooms.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
