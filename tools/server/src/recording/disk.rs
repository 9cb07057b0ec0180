//! Getting a recording to the disk by way of a thread of its own, so that no tick waits for it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use quarrel_host::internal::{Draft, Obstacle, Output, Sort};
use tempfile::NamedTempFile;

use super::cannot_keep;
use crate::Problem;

/// A match that is this far ahead of the disk waits for it, in place of filling the memory.
const MOST_UNWRITTEN_BYTES: u64 = 32 << 20;
/// A disk that takes longer than this has failed.
const PATIENCE: Duration = Duration::from_secs(20);

static NEW_REPLAY: Sort = Sort::never_replacing("replay").with_verb("record to").making_folders();

/// Where an admin wants a match's replay.
pub struct Destination {
    pub folder: PathBuf,
    pub name: String,
    pub round: u32,
}

/// What the match, the writing thread and the readers share.
#[derive(Default)]
pub struct Disk {
    progress: Mutex<Progress>,
    changed: Condvar,
    is_upload: bool,
}

#[derive(Default)]
struct Progress {
    /// For reading.
    file: Option<Arc<Mutex<File>>>,
    /// The bytes that the match has handed over, and those of them that are in the file.
    sent: u64,
    written: u64,
    /// The match will hand over no more.
    is_final: bool,
    failure: Option<String>,
}

/// The start of a file, up to the end of a chunk.
pub struct Written {
    pub(super) file: Arc<Mutex<File>>,
    pub length: u64,
    pub(super) is_final: bool,
    pub(super) failure: Option<String>,
}

impl Written {
    /// At most `most` bytes from `offset` on.
    pub fn piece(&self, offset: u64, most: u64) -> io::Result<Vec<u8>> {
        let mut piece = vec![0; self.length.saturating_sub(offset).min(most) as usize];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut piece).map(|()| piece)
    }
}

impl Disk {
    pub fn holding(file: Arc<Mutex<File>>, length: u64) -> Self {
        let progress = Progress {
            file: Some(file),
            sent: length,
            written: length,
            is_final: true,
            failure: None,
        };
        Self { progress: progress.into(), changed: Condvar::new(), is_upload: true }
    }

    pub fn is_upload(&self) -> bool {
        self.is_upload
    }

    /// Waits until the file has all that the match has handed over so far.
    pub fn written(&self) -> Result<Written, Problem> {
        let (sent, is_final) = self.update(|progress| (progress.sent, progress.is_final));
        let progress = self.wait_until(|progress| progress.written >= sent).map_err(cannot_keep)?;
        let failure = progress.failure.clone();
        let no_file = || cannot_keep(failure.as_deref().unwrap_or("it has not begun"));
        let file = progress.file.clone().ok_or_else(no_file)?;
        Ok(Written { file, length: progress.written, is_final, failure })
    }

    /// A failure ends the wait too.
    fn wait_until(
        &self,
        holds: impl Fn(&Progress) -> bool,
    ) -> io::Result<MutexGuard<'_, Progress>> {
        let progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        let waits = |progress: &mut Progress| progress.failure.is_none() && !holds(progress);
        let waited = self.changed.wait_timeout_while(progress, PATIENCE, waits);
        let (progress, wait) = waited.unwrap_or_else(PoisonError::into_inner);
        match wait.timed_out() {
            true => Err(io::Error::new(io::ErrorKind::TimedOut, "the disk does not keep up")),
            false => Ok(progress),
        }
    }

    fn update<T>(&self, change: impl FnOnce(&mut Progress) -> T) -> T {
        let result = change(&mut self.progress.lock().unwrap_or_else(PoisonError::into_inner));
        self.changed.notify_all();
        result
    }
}

pub fn start(disk: &Arc<Disk>, to: Option<Destination>) -> io::Result<(Writer, JoinHandle<()>)> {
    let ((chunks, received), own) = (mpsc::channel(), disk.clone());
    let thread = std::thread::Builder::new().name("quarrel-record".into()).spawn(move || {
        if let Err(error) = write_file(&own, to, &received) {
            tracing::error!(%error, "cannot record");
            own.update(|progress| progress.failure = Some(error.to_string()));
        }
    })?;
    Ok((Writer { disk: disk.clone(), chunks }, thread))
}

fn write_file(
    disk: &Disk,
    to: Option<Destination>,
    chunks: &mpsc::Receiver<Vec<u8>>,
) -> io::Result<()> {
    // If the admin's folder fails, the timeline need not.
    let kept =
        to.map(|to| create(&to).inspect_err(|error| tracing::error!(%error, "cannot record")));
    let kept = kept.and_then(Result::ok);
    let (mut writing, reading) = match &kept {
        Some((path, draft)) => (draft.file().try_clone()?, File::open(path)?),
        None => {
            // Its name goes at once, so that nothing is left however the server ends.
            let temporary = temporary_file()?;
            let reading = temporary.reopen()?;
            (temporary.into_file(), reading)
        }
    };
    disk.update(|progress| progress.file = Some(Arc::new(Mutex::new(reading))));
    for chunk in chunks {
        writing.write_all(&chunk)?;
        disk.update(|progress| progress.written += chunk.len() as u64);
    }
    if let Some((path, draft)) = kept {
        draft.commit()?;
        tracing::info!(file = %path.display(), "recorded");
    }
    Ok(())
}

/// `/tmp` is often kept in memory, so it is the last choice.
pub fn temporary_file() -> io::Result<NamedTempFile> {
    if cfg!(unix) && std::env::var_os("TMPDIR").is_none() {
        return NamedTempFile::new_in("/var/tmp").or_else(|_| NamedTempFile::new());
    }
    NamedTempFile::new()
}

/// `NAME-TIME-ROUND.replay`. After a quick restart, the time is the next second that is free.
fn create(Destination { folder, name, round }: &Destination) -> io::Result<(PathBuf, Draft)> {
    let mut since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    loop {
        let path = folder.join(format!("{name}-{since_1970}-{round}.replay"));
        match Output::claim(&path, &NEW_REPLAY, []).and_then(|output| output.lasting_draft()) {
            Err(error) if matches!(error.cause, Obstacle::Exists(_)) => since_1970 += 1,
            draft => return Ok((path, draft?)),
        }
    }
}

/// Takes one whole chunk with each write.
pub struct Writer {
    disk: Arc<Disk>,
    chunks: mpsc::Sender<Vec<u8>>,
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let has_room =
            |progress: &Progress| progress.sent - progress.written < MOST_UNWRITTEN_BYTES;
        let mut progress = self.disk.wait_until(has_room)?;
        if let Some(failure) = &progress.failure {
            return Err(io::Error::other(failure.clone()));
        }
        progress.sent += bytes.len() as u64;
        self.chunks.send(bytes.to_vec()).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.disk.update(|progress| progress.is_final = true);
    }
}
