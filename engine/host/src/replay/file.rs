//! Reading the chunks of a file one at a time, from any thread.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::body::Body;
use super::chunk::{self, HEAD_BYTES, Head, SIGNATURE_BYTES};
use crate::Error;

/// A stream that is longer than this is kept in a temporary file.
const MOST_IN_MEMORY: usize = 4 << 20;
/// How much is read at a time, where a body is only checked.
const PIECE_BYTES: usize = 64 << 10;

pub trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

/// The first `length` bytes of a file. A clone shares it.
#[derive(Clone)]
pub struct ChunkFile {
    source: Arc<Mutex<dyn Source>>,
    length: u64,
    /// The limits on unpacking do not apply.
    pub is_trusted: bool,
}

fn cannot_read(error: io::Error) -> Error {
    Error::Stored(format!("cannot read it: {error}"))
}

impl ChunkFile {
    pub fn new(source: Arc<Mutex<dyn Source>>, length: u64) -> Result<Self, Error> {
        let file = Self { source, length, is_trusted: false };
        let mut start = vec![0; length.min(SIGNATURE_BYTES as u64) as usize];
        file.read_at(0, &mut start)?;
        chunk::check_signature(&start).map(|()| file)
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(cannot_read)?;
        match file.metadata().map_err(cannot_read)? {
            found if found.is_file() => Self::new(Arc::new(Mutex::new(file)), found.len()),
            _ => Self::copy_of(file),
        }
    }

    /// For what can be read only once, such as a pipe.
    pub fn copy_of(mut stream: impl Read) -> Result<Self, Error> {
        let mut start = Vec::new();
        let mut signature = stream.by_ref().take(SIGNATURE_BYTES as u64);
        signature.read_to_end(&mut start).map_err(cannot_read)?;
        chunk::check_signature(&start)?;
        let mut copy = tempfile::spooled_tempfile(MOST_IN_MEMORY);
        copy.write_all(&start).map_err(cannot_read)?;
        let rest = io::copy(&mut stream, &mut copy).map_err(cannot_read)?;
        Self::new(Arc::new(Mutex::new(copy)), start.len() as u64 + rest)
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// The head at `offset`. `None` if the file ends before its chunk does, or the head is damaged
    /// in the way of a file that was [cut short](Self::is_zero_from).
    pub fn head(&self, offset: u64) -> Result<Option<Head>, Error> {
        let mut bytes = [0; HEAD_BYTES];
        let end = offset + HEAD_BYTES as u64;
        if end > self.length {
            return Ok(None);
        }
        self.read_at(offset, &mut bytes)?;
        match Head::parse(&bytes, offset) {
            Some(head) => head.check_size().map(|()| (head.end() <= self.length).then_some(head)),
            None if self.is_zero_from(end - 1)? => Ok(None),
            None => Err(chunk::damaged(offset, "its checksum is wrong")),
        }
    }

    /// The head of a chunk that was there when the file was opened.
    pub fn known_head(&self, offset: u64) -> Result<Head, Error> {
        self.head(offset)?.ok_or_else(|| chunk::damaged(offset, "it has gone from the file"))
    }

    /// Checks a body without keeping it. It is false if the file was cut short within it.
    pub fn is_whole(&self, head: &Head) -> Result<bool, Error> {
        let mut checksum = crc32fast::Hasher::new();
        self.all_pieces(head.body_offset(), head.end(), |piece| {
            checksum.update(piece);
            true
        })?;
        if checksum.finalize() == head.checksum {
            Ok(true)
        } else if self.is_zero_from(head.end() - 1)? {
            Ok(false)
        } else {
            Err(head.damaged("its checksum is wrong"))
        }
    }

    /// It is checked again, since a disk may fail at any time.
    pub fn body(&self, head: &Head) -> Result<Body, Error> {
        let mut packed = vec![0; head.length as usize];
        self.read_at(head.body_offset(), &mut packed)?;
        if crc32fast::hash(&packed) != head.checksum {
            return Err(head.damaged("its checksum is wrong"));
        }
        let bytes = lz4_flex::block::decompress(&packed, head.size as usize);
        Ok(Body::new(*head, bytes.map_err(|error| head.damaged(error))?, self.is_trusted))
    }

    /// After a power cut, a file can have its new length and zeros in place of its last writes.
    fn is_zero_from(&self, offset: u64) -> Result<bool, Error> {
        self.all_pieces(offset, self.length, |piece| piece.iter().all(|&byte| byte == 0))
    }

    fn all_pieces(
        &self,
        start: u64,
        end: u64,
        mut holds: impl FnMut(&[u8]) -> bool,
    ) -> Result<bool, Error> {
        let mut piece = Vec::new();
        for offset in (start..end).step_by(PIECE_BYTES) {
            piece.resize((end - offset).min(PIECE_BYTES as u64) as usize, 0);
            self.read_at(offset, &mut piece)?;
            if !holds(&piece) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> Result<(), Error> {
        let mut source = self.source.lock().unwrap_or_else(PoisonError::into_inner);
        source.seek(SeekFrom::Start(offset)).map_err(cannot_read)?;
        source.read_exact(into).map_err(cannot_read)
    }
}
