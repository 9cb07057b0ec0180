//! A match's recording: one file on disk, and one index of it for all who look into its past.

mod disk;
mod playheads;

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use quarrel_host::Replay;
use quarrel_host::internal::{Playhead, own_recording, shared_replay};
use tokio::sync::Semaphore;

use self::disk::Disk;
pub use self::disk::{Destination, Written};
use self::playheads::Playheads;
use crate::{ErrorCode, Problem};

/// So many questions about one recording are worked on at once. The others wait, and take no memory.
const READERS: usize = 2;

/// A clone shares it.
#[derive(Clone)]
pub struct Recording(Arc<Shared>);

struct Shared {
    disk: Arc<Disk>,
    /// As far as anyone has needed it.
    replay: Mutex<Option<Arc<Replay>>>,
    playheads: Playheads,
    readers: Arc<Semaphore>,
}

impl Default for Recording {
    fn default() -> Self {
        Self::of(Disk::default(), None)
    }
}

impl Recording {
    fn of(disk: Disk, replay: Option<Replay>) -> Self {
        Self(Arc::new(Shared {
            disk: disk.into(),
            replay: replay.map(Arc::new).into(),
            playheads: Playheads::default(),
            readers: Semaphore::new(READERS).into(),
        }))
    }

    /// A replay that someone has sent.
    pub fn of_upload(bytes: &[u8]) -> Result<Self, Problem> {
        let mut file = disk::temporary_file().map_err(cannot_keep)?.into_file();
        file.write_all(bytes).map_err(cannot_keep)?;
        let (file, length) = (Arc::new(Mutex::new(file)), bytes.len() as u64);
        let replay = shared_replay(file.clone(), length)?;
        Ok(Self::of(Disk::holding(file, length), Some(replay)))
    }

    /// What a match records to. The thread ends once the writer is dropped and the file is whole.
    pub fn writer(
        &self,
        destination: Option<Destination>,
    ) -> io::Result<(impl Write + Send + use<>, JoinHandle<()>)> {
        disk::start(&self.0.disk, destination)
    }

    /// Does slow work with it, on another thread, when its turn comes.
    pub async fn read<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let turn = self.0.readers.clone().acquire_owned().await.map_err(Problem::refused)?;
        let done = tokio::task::spawn_blocking(move || (work(&self), turn).0);
        done.await.map_err(Problem::refused)?
    }

    /// The replay as far as `tick`, or as far as the match has come. It is an error if the recording
    /// stopped before that.
    pub fn through(&self, tick: u32) -> Result<Arc<Replay>, Problem> {
        let mut known = self.0.replay.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(replay) = known.as_ref().filter(|replay| tick <= *replay.ticks().end()) {
            return Ok(replay.clone());
        }
        let Written { file, length, is_final, failure } = self.0.disk.written()?;
        let replay = match known.as_ref() {
            Some(upload) if self.0.disk.is_upload() => return Ok(upload.clone()),
            earlier => own_recording(file, length, earlier.map(|replay| &**replay)),
        };
        let replay = match (replay, &failure) {
            (Err(_), Some(failure)) => return Err(cannot_keep(failure)),
            (replay, _) => known.insert(Arc::new(replay?)).clone(),
        };
        let last = *replay.ticks().end();
        if tick > last && (failure.is_some() || is_final && replay.is_cut_short()) {
            let cause = failure.map(|cause| format!(": {cause}")).unwrap_or_default();
            let message = format!("the recording stopped after tick {last}{cause}");
            return Err(Problem::new(ErrorCode::Unavailable, message));
        }
        Ok(replay)
    }

    /// The file so far, with every byte of it checked.
    pub fn whole(&self) -> Result<Written, Problem> {
        let last = *self.through(u32::MAX)?.ticks().end();
        let written = self.0.disk.written()?;
        if *shared_replay(written.file.clone(), written.length)?.ticks().end() < last {
            return Err(cannot_keep("its end has gone from the disk"));
        }
        Ok(written)
    }

    /// Lends out the playhead that is nearest to `tick`.
    pub fn with_playhead<T>(&self, tick: u32, work: impl FnOnce(&mut Playhead) -> T) -> T {
        let mut playhead = self.0.playheads.take_near(tick);
        let result = work(&mut playhead);
        self.0.playheads.put_back(playhead);
        result
    }
}

fn cannot_keep(cause: impl std::fmt::Display) -> Problem {
    Problem::new(ErrorCode::Unavailable, format!("the recording cannot be kept: {cause}"))
}
