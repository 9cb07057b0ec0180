//! The container: a signature, then checksummed and compressed chunks.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

const MAGIC: &[u8; 8] = b"QUARREL\x1a";
const FORMAT_VERSION: u32 = 1;
/// A chunk's kind and five numbers.
const HEAD: usize = 21;
/// The most bytes in one chunk, unpacked.
const LARGEST: usize = 1 << 30;
/// LZ4 cannot pack more tightly than this, so a larger claim is false.
const TIGHTEST: usize = 255;
/// Far deeper than the default `nesting` allows an event to be.
const DEEPEST: usize = 256;

pub const HEADER: u8 = b'H';
pub const SOURCES: u8 = b'C';
pub const SNAPSHOT: u8 = b'S';
pub const TICKS: u8 = b'T';
pub const END: u8 = b'E';

/// A chunk whose checksums hold, still packed.
pub struct Chunk {
    pub kind: u8,
    /// The last tick played when it was written.
    pub tick: u32,
    /// Where it starts in the file.
    pub offset: u64,
    size: usize,
    packed: Vec<u8>,
}

/// Appends a value to a chunk's body.
pub fn encode(body: &mut Vec<u8>, value: &impl Serialize) {
    rmp_serde::encode::write_named(body, value).expect("plain data, written to memory");
}

pub fn write_signature(out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&[&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat())
}

pub fn write(out: &mut dyn Write, kind: u8, tick: u32, body: &[u8]) -> io::Result<()> {
    if body.len() > LARGEST {
        return Err(io::Error::other(format!("a chunk is past the limit of {LARGEST} bytes")));
    }
    let packed = lz4_flex::block::compress(body);
    let mut bytes = vec![kind];
    for number in [tick, packed.len() as u32, body.len() as u32, crc32fast::hash(&packed)] {
        bytes.extend(number.to_le_bytes());
    }
    // Without a checksum of its own, a damaged length would pass for a file that was cut short.
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes.extend(packed);
    out.write_all(&bytes)
}

/// Every whole chunk of a file.
pub fn read_all(mut file: impl Read) -> Result<Vec<Chunk>, Error> {
    // The buffer grows with what is really there, whatever length the file claims.
    let mut next = |length: usize| {
        let mut bytes = Vec::new();
        match file.by_ref().take(length as u64).read_to_end(&mut bytes) {
            Ok(read) => Ok((read == length).then_some(bytes)),
            Err(error) => Err(Error::Stored(format!("cannot read it: {error}"))),
        }
    };
    let signature = next(MAGIC.len() + 4)?.filter(|bytes| bytes.starts_with(MAGIC));
    let signature =
        signature.ok_or_else(|| Error::Stored("this is not a Quarrel replay or save".into()))?;
    let version = number_at(&signature, MAGIC.len());
    if version != FORMAT_VERSION {
        let help = if version > FORMAT_VERSION { "; open it with a newer Quarrel" } else { "" };
        return Err(Error::Stored(format!(
            "the file has format version {version}, and this Quarrel reads {FORMAT_VERSION}{help}"
        )));
    }
    let (mut chunks, mut offset) = (Vec::new(), signature.len() as u64);
    while let Some(head) = next(HEAD)? {
        let [tick, length, size, sum, head_sum] = [1, 5, 9, 13, 17].map(|at| number_at(&head, at));
        let (length, size) = (length as usize, size as usize);
        if crc32fast::hash(&head[..HEAD - 4]) != head_sum {
            return Err(damaged(offset, "its checksum is wrong"));
        }
        if size > LARGEST.min(length.saturating_mul(TIGHTEST)) {
            return Err(damaged(offset, "its size is impossible"));
        }
        let Some(packed) = next(length)? else { break };
        if crc32fast::hash(&packed) != sum {
            return Err(damaged(offset, "its checksum is wrong"));
        }
        chunks.push(Chunk { kind: head[0], tick, offset, size, packed });
        offset += (HEAD + length) as u64;
    }
    Ok(chunks)
}

fn number_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

fn damaged(offset: u64, why: impl std::fmt::Display) -> Error {
    Error::Stored(format!("the chunk at byte {offset} is damaged: {why}"))
}

impl Chunk {
    pub fn damaged(&self, why: impl std::fmt::Display) -> Error {
        damaged(self.offset, why)
    }

    pub fn unpack(&self) -> Result<Vec<u8>, Error> {
        lz4_flex::block::decompress(&self.packed, self.size).map_err(|error| self.damaged(error))
    }

    /// Takes one value from the front of this chunk's unpacked body.
    pub fn decode<T: DeserializeOwned>(&self, body: &mut &[u8]) -> Result<T, Error> {
        let mut reader = rmp_serde::Deserializer::new(body);
        reader.set_max_depth(DEEPEST);
        T::deserialize(&mut reader).map_err(|error| self.damaged(error))
    }

    /// The value of a chunk that holds only one.
    pub fn value<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.decode(&mut &self.unpack()?[..])
    }
}
