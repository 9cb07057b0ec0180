//! What every match and connection shares.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use quarrel_host::Loader;
use quarrel_host::internal::ContentInUse;
use tokio::runtime::Handle;
use tokio::sync::Notify;

use crate::characters::Store;
use crate::metrics::Metrics;
use crate::pool::Pool;
use crate::room::{self, Opening, RoomHandle};
use crate::shelf::Shelf;
use crate::tokens::Tokens;
use crate::{Config, Problem, Spec};

/// What the binary has built in.
pub struct BuiltIns {
    /// Loads the scenarios that admins ask for.
    pub loader: Loader,
    /// The names of those on offer, with their descriptions.
    pub scenarios: Vec<(String, Option<String>)>,
    /// The viewer's files, by path.
    pub viewer: fn(&str) -> Option<&'static [u8]>,
}

pub struct Hub {
    pub config: Config,
    pub built_ins: BuiltIns,
    pub tokens: Tokens,
    pub metrics: Metrics,
    pub characters: Option<Store>,
    pub runtime: Handle,
    pub pool: Arc<Pool>,
    pub contents: ContentInUse,
    /// Notified when a match that is played once has ended.
    pub done: Notify,
    /// Held while a trial plays, so that all of them together take one core.
    pub trial_turn: Arc<tokio::sync::Mutex<()>>,
    result: OnceLock<Result<String, Problem>>,
    rooms: Mutex<Rooms>,
}

#[derive(Default)]
struct Rooms {
    /// Oldest first.
    open: Vec<Arc<RoomHandle>>,
    /// How many have been opened. It numbers those that have no name.
    opened: u64,
    closing: bool,
}

impl Rooms {
    fn next_name(&self) -> String {
        match self.opened {
            0 => "main".into(),
            count => format!("match-{}", count + 1),
        }
    }
}

impl Hub {
    pub fn new(
        config: Config,
        built_ins: BuiltIns,
        admin_token: Option<String>,
        runtime: Handle,
    ) -> Result<Arc<Self>, Problem> {
        if let Some(folder) = &config.record {
            std::fs::create_dir_all(folder).map_err(|error| {
                Problem::refused(format!("cannot record to {}: {error}", folder.display()))
            })?;
        }
        let (tokens, metrics) = (Tokens::new(admin_token)?, Metrics::new());
        let open = |path| Store::open(path, metrics.save_failures.clone());
        Ok(Arc::new(Self {
            characters: config.characters.as_deref().map(open).transpose()?,
            tokens,
            metrics,
            config,
            built_ins,
            runtime,
            pool: Pool::new(),
            contents: ContentInUse::default(),
            done: Notify::new(),
            trial_turn: Arc::default(),
            result: OnceLock::new(),
            rooms: Mutex::default(),
        }))
    }

    /// Loads a match and starts it. Every entry of a rotation must load.
    pub fn host(self: &Arc<Self>, spec: Spec, loader: Loader) -> Result<Arc<RoomHandle>, Problem> {
        self.open(Opening::new(self, spec, loader, None)?)
    }

    /// Likewise for one of the server's own, which each start hosts again with its live bundles.
    pub fn host_lasting(self: &Arc<Self>, spec: Spec, loader: Loader) -> Result<String, Problem> {
        let name = spec.name.clone().unwrap_or_else(|| self.rooms().next_name());
        let open = |folder: &PathBuf| Shelf::open(folder.join(&name), &self.config.trusted_keys);
        let shelf = self.config.bundles.as_ref().map(open).transpose()?;
        let spec = Spec { name: Some(name.clone()), stays: true, ..spec };
        self.open(Opening::new(self, spec, loader, shelf)?).map(|_| name)
    }

    pub fn open(self: &Arc<Self>, opening: Opening) -> Result<Arc<RoomHandle>, Problem> {
        let mut rooms = self.rooms();
        let most = self.config.limits.matches;
        if rooms.closing || rooms.open.len() >= most {
            return Err(Problem::refused(format!("the server hosts no more than {most} matches")));
        }
        let name = opening.spec.name.clone().unwrap_or_else(|| rooms.next_name());
        rooms.opened += 1;
        // Each has a folder of its name, and other systems ignore the case of that.
        let is_same = if cfg!(target_os = "linux") { str::eq } else { str::eq_ignore_ascii_case };
        if rooms.open.iter().any(|handle| is_same(&handle.name, &name)) {
            return Err(Problem::refused(format!("a match is already named `{name}`")));
        }
        let handle = room::spawn(self.clone(), name, opening)?;
        rooms.open.push(handle.clone());
        self.metrics.matches.set(rooms.open.len() as i64);
        Ok(handle)
    }

    pub fn all(&self) -> Vec<Arc<RoomHandle>> {
        self.rooms().open.clone()
    }

    /// Without a name, the first.
    pub fn find(&self, name: Option<&str>) -> Result<Arc<RoomHandle>, Problem> {
        let rooms = self.rooms();
        let found = rooms.open.iter().find(|handle| name.is_none_or(|name| handle.name == name));
        found.cloned().ok_or_else(|| Problem::unknown("there is no such match"))
    }

    pub fn forget(&self, handle: &Arc<RoomHandle>) {
        let mut rooms = self.rooms();
        rooms.open.retain(|other| !Arc::ptr_eq(other, handle));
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

    /// Ends every match, and waits until its replay and characters are on disk. It is an error
    /// if a character is not.
    pub fn close(&self) -> Result<(), Problem> {
        let open = {
            let mut rooms = self.rooms();
            rooms.closing = true;
            rooms.open.clone()
        };
        open.iter().for_each(|handle| handle.close());
        self.pool.wait_until_empty();
        self.characters.as_ref().map_or(Ok(()), Store::close)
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
