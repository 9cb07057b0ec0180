//! A match's recording: in memory for the timeline, and on disk by way of a thread of its own.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;

/// The timeline of a longer recording ends there. The file goes on.
const KEPT_BYTES: usize = 64 << 20;

/// The bytes so far. A clone shares them.
#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<Vec<u8>>>);

impl Tape {
    pub fn of(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Mutex::new(bytes)))
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// What a match records to. The thread ends once the writer is dropped and the file is whole.
    pub fn writer(&self, file: Option<PathBuf>) -> io::Result<(Writer, Option<JoinHandle<()>>)> {
        let Some(path) = file else { return Ok((Writer { tape: self.clone(), disk: None }, None)) };
        let (disk, pieces) = mpsc::channel::<Vec<u8>>();
        let scribe =
            std::thread::Builder::new().name("quarrel-record".into()).spawn(move || {
                let written = File::create_new(&path).and_then(|mut file| {
                    pieces.iter().try_for_each(|piece| file.write_all(&piece))?;
                    file.sync_all()
                });
                match written {
                    Ok(()) => tracing::info!(file = %path.display(), "recorded"),
                    Err(error) => tracing::error!(file = %path.display(), %error, "cannot record"),
                }
            })?;
        Ok((Writer { tape: self.clone(), disk: Some(disk) }, Some(scribe)))
    }
}

pub struct Writer {
    tape: Tape,
    disk: Option<mpsc::Sender<Vec<u8>>>,
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.tape.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() < KEPT_BYTES {
            kept.extend_from_slice(bytes);
        }
        self.disk.take_if(|disk| disk.send(bytes.to_vec()).is_err());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
