//! Loading content again whenever its files are saved.

mod burst;
mod detector;
mod packs;
mod paths;
mod poll;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use self::detector::SaveDetector;
pub use self::packs::on_each_save;
use self::paths::WatchedPaths;
use self::worker::Worker;
use crate::{Content, Error, Loader};

/// Watches the files of some content, and loads them on a thread of its own when they change.
///
/// One save gives one result, however many files it touches, and a save that changes no text gives
/// none. Dropping the watcher ends its thread.
///
/// ```no_run
/// use quarrel_host::{Loader, Match, Options, Watcher};
///
/// let (loader, scenario) = (Loader::default(), "spar/scenarios/bout.toml");
/// let mut game = Match::new(&loader.load(scenario)?, Options::default())?;
/// let watcher = Watcher::new(&loader, scenario, game.content())?;
/// while !game.is_over() {
///     match watcher.poll() {
///         // A refusal is reported as an event too.
///         Some(Ok(content)) => _ = game.reload(&content),
///         Some(Err(error)) => game.reload_failed(&error),
///         None => {}
///     }
///     game.step().iter().for_each(|event| println!("{event}"));
/// }
/// # Ok::<(), quarrel_host::Error>(())
/// ```
pub struct Watcher {
    latest: Arc<LatestResult>,
    signals: Sender<Signal>,
}

/// What wakes the watcher's thread.
enum Signal {
    Disk(notify::Event),
    Stop,
}

/// Holds only the newest result, so that a host that seldom asks wastes no memory.
#[derive(Default)]
struct LatestResult {
    newest: Mutex<Option<Result<Content, Error>>>,
    filled: Condvar,
}

impl Watcher {
    /// Starts watching the files of `running`, which is what `loader` loaded for `scenario`.
    ///
    /// It is an [`Error::Watch`] if the content has no files, as when all of it comes from the
    /// [`Library`](crate::Library). Where the system cannot report saves, the files are polled, and
    /// a warning of `tracing` says so.
    pub fn new(loader: &Loader, scenario: &str, running: &Content) -> Result<Self, Error> {
        Self::start(loader, Some(scenario), running)
    }

    /// As [`new`](Self::new), for a resumed match: it loads as [`Loader::load_again`] does.
    pub fn resumed(loader: &Loader, running: &Content) -> Result<Self, Error> {
        Self::start(loader, None, running)
    }

    fn start(loader: &Loader, scenario: Option<&str>, running: &Content) -> Result<Self, Error> {
        let mut places = WatchedPaths::named_by(loader, scenario);
        places.add(running.sources());
        if places.is_empty() {
            let scenario = scenario.map_or("the scenario".into(), |name| format!("`{name}`"));
            return Err(built_in(&scenario));
        }
        let (detector, latest) =
            (SaveDetector::new(places, running.hash()), Arc::<LatestResult>::default());
        let (signals, results) = (detector.signals.clone(), latest.clone());
        let worker = Worker::new(loader, scenario, running);
        std::thread::Builder::new()
            .name("quarrel-watch".into())
            .spawn(move || {
                if catch_unwind(AssertUnwindSafe(|| worker.run(detector, &results))).is_err() {
                    let message = "files are no longer watched, because of a bug in Quarrel";
                    results.put(Err(Error::Watch(message.into())));
                }
            })
            .map_err(|error| Error::Watch(format!("cannot watch files: {error}")))?;
        Ok(Self { latest, signals })
    }

    /// What came of the latest save, unless that has been taken already. It does not wait.
    pub fn poll(&self) -> Option<Result<Content, Error>> {
        self.latest.lock().take()
    }

    /// As [`poll`](Self::poll), but it waits up to `timeout` for a result.
    pub fn wait(&self, timeout: Duration) -> Option<Result<Content, Error>> {
        let latest = &self.latest;
        let woken = latest.filled.wait_timeout_while(latest.lock(), timeout, |new| new.is_none());
        woken.unwrap_or_else(PoisonError::into_inner).0.take()
    }
}

fn built_in(what: &str) -> Error {
    Error::Watch(format!("{what} is built in, so it has no files to watch"))
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.signals.send(Signal::Stop);
    }
}

impl LatestResult {
    fn lock(&self) -> MutexGuard<'_, Option<Result<Content, Error>>> {
        self.newest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn put(&self, result: Result<Content, Error>) {
        // Freed once the lock is released, so that `poll` never waits for it.
        let _untaken = self.lock().replace(result);
        self.filled.notify_all();
    }
}
