//! The container: a signature, then checksummed and compressed chunks.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

use crate::Error;

const MAGIC: &[u8; 8] = b"QUARREL\x1a";
const FORMAT_VERSION: u32 = 2;
pub const SIGNATURE_BYTES: usize = MAGIC.len() + 4;
/// A chunk's kind and five numbers.
pub const HEAD_BYTES: usize = 21;
/// The most bytes in one chunk, unpacked.
const MOST_BYTES: usize = 1 << 30;
/// LZ4 cannot pack more tightly than this, so a larger claim is false.
const BEST_COMPRESSION: u64 = 255;
/// A file may unpack to this many bytes, and to [`BYTES_PER_BYTE`] more for each of its own.
const FREE_BYTES: u64 = 256 << 20;
const BYTES_PER_BYTE: u64 = 64;
/// Likewise one chunk, which is all in memory at once.
const FREE_CHUNK_BYTES: u64 = 128 << 20;
const CHUNK_BYTES_PER_BYTE: u64 = 16;

pub const HEADER: u8 = b'H';
pub const SOURCES: u8 = b'C';
pub const SNAPSHOT: u8 = b'S';
pub const TICKS: u8 = b'T';
pub const END: u8 = b'E';
/// The kinds of event in the chunk of ticks that comes next.
pub const KINDS: u8 = b'k';

/// What comes before a chunk's body.
#[derive(Clone, Copy)]
pub struct Head {
    pub kind: u8,
    /// The last tick played when it was written.
    pub tick: u32,
    /// Where it starts in the file.
    pub offset: u64,
    /// The bytes of its body, packed and unpacked.
    pub length: u32,
    pub size: u32,
    pub checksum: u32,
}

impl Head {
    /// `None` if its checksum is wrong.
    pub fn parse(bytes: &[u8; HEAD_BYTES], offset: u64) -> Option<Self> {
        let [tick, length, size, checksum, own] = [1, 5, 9, 13, 17].map(|at| number_at(bytes, at));
        let is_sound = crc32fast::hash(&bytes[..HEAD_BYTES - 4]) == own;
        is_sound.then_some(Self { kind: bytes[0], tick, offset, length, size, checksum })
    }

    pub fn body_offset(&self) -> u64 {
        self.offset + HEAD_BYTES as u64
    }

    /// Where the next chunk starts.
    pub fn end(&self) -> u64 {
        self.body_offset() + u64::from(self.length)
    }

    pub fn check_size(&self) -> Result<(), Error> {
        let (length, size) = (u64::from(self.length), u64::from(self.size));
        // LZ4 adds at most a byte for every 255, and a few more.
        if size > (MOST_BYTES as u64).min(length * BEST_COMPRESSION) || length > 2 * size + 64 {
            return Err(self.damaged("its size is impossible"));
        }
        Ok(())
    }

    pub fn damaged(&self, why: impl Display) -> Error {
        damaged(self.offset, why)
    }

    pub fn past_limit(&self, what: impl Display) -> Error {
        Error::Stored(format!(
            "the chunk at byte {} unpacks to {what}, which is past the limit for a file of this \
             size; only a file that is opened as trusted may",
            self.offset
        ))
    }
}

pub fn damaged(offset: u64, why: impl Display) -> Error {
    Error::Stored(format!("the chunk at byte {offset} is damaged: {why}"))
}

pub fn check_signature(start: &[u8]) -> Result<(), Error> {
    if start.len() < SIGNATURE_BYTES || !start.starts_with(MAGIC) {
        return Err(Error::Stored("this is not a Quarrel replay or save".into()));
    }
    let version = number_at(start, MAGIC.len());
    if !(1..=FORMAT_VERSION).contains(&version) {
        let help = if version > FORMAT_VERSION { "; open it with a newer Quarrel" } else { "" };
        return Err(Error::Stored(format!(
            "the file has format version {version}, and this Quarrel reads 1 to {FORMAT_VERSION}{help}"
        )));
    }
    Ok(())
}

fn number_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

/// Counts what a file unpacks to, so that a small one cannot take long or take much memory.
#[derive(Clone, Copy, Default)]
pub struct Expansion {
    packed: u64,
    unpacked: u64,
}

impl Expansion {
    /// The count after one more chunk, or the bytes that are past the limit.
    pub fn with(self, kind: u8, length: u64, size: u64) -> Result<Self, u64> {
        if size > FREE_CHUNK_BYTES + length * CHUNK_BYTES_PER_BYTE {
            return Err(size);
        } else if kind == SNAPSHOT {
            // A seek unpacks only one snapshot, so they do not add up.
            return Ok(self);
        }
        let after = Self { packed: self.packed + length, unpacked: self.unpacked + size };
        let fits = after.unpacked <= FREE_BYTES + after.packed * BYTES_PER_BYTE;
        if fits { Ok(after) } else { Err(after.unpacked) }
    }
}

/// Appends a value to a chunk's body.
pub fn encode(body: &mut Vec<u8>, value: &impl Serialize) {
    rmp_serde::encode::write_named(body, value).expect("plain data, written to memory");
}

/// Writes a file. Each chunk reaches `out` in one call.
pub struct Writer {
    out: Box<dyn Write + Send>,
    expansion: Expansion,
}

impl Writer {
    pub fn new(mut out: Box<dyn Write + Send>) -> io::Result<Self> {
        out.write_all(&[&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat())?;
        Ok(Self { out, expansion: Expansion::default() })
    }

    pub fn write(&mut self, kind: u8, tick: u32, body: &[u8]) -> io::Result<()> {
        let too_large =
            || io::Error::other(format!("a chunk is past the limit of {MOST_BYTES} bytes"));
        if body.len() > MOST_BYTES {
            return Err(too_large());
        }
        let counted =
            |packed: &[u8]| self.expansion.with(kind, packed.len() as u64, body.len() as u64);
        let mut packed = lz4_flex::block::compress(body);
        // A reader would refuse a file that packs too well.
        if counted(&packed).is_err() {
            packed = literal_block(body);
        }
        self.expansion = counted(&packed).map_err(|_| too_large())?;
        let mut bytes = vec![kind];
        for number in [tick, packed.len() as u32, body.len() as u32, crc32fast::hash(&packed)] {
            bytes.extend(number.to_le_bytes());
        }
        // Without a checksum of its own, a damaged length would pass for a file that was cut short.
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes.extend(packed);
        self.out.write_all(&bytes)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// An LZ4 block that holds `body` as it is: a length, in a nibble and then in bytes that add up.
fn literal_block(body: &[u8]) -> Vec<u8> {
    let mut block = vec![(body.len().min(15) as u8) << 4];
    if let Some(rest) = body.len().checked_sub(15) {
        block.resize(1 + rest / 255, u8::MAX);
        block.push((rest % 255) as u8);
    }
    block.extend(body);
    block
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_block_unpacks_to_its_body() {
        for length in [0, 1, 14, 15, 16, 269, 270, 271, 1000] {
            let body = Vec::from_iter((0..length).map(|at| at as u8));
            assert_eq!(lz4_flex::block::decompress(&literal_block(&body), length).unwrap(), body);
        }
    }

    #[test]
    fn each_chunk_has_a_limit_and_only_snapshots_do_not_add_up() {
        let most = (128 << 20) + 16 * 1000;
        for kind in [TICKS, SNAPSHOT] {
            assert!(Expansion::default().with(kind, 1000, most).is_ok());
            assert!(Expansion::default().with(kind, 1000, most + 1).is_err());
        }
        let half = |before: Expansion| before.with(TICKS, 0, 128 << 20).unwrap();
        let full = half(half(Expansion::default()));
        assert!(full.with(TICKS, 1, 64).is_ok() && full.with(TICKS, 1, 65).is_err());
        assert!(full.with(SNAPSHOT, 1000, most).unwrap().with(SNAPSHOT, 1000, most).is_ok());
    }
}
