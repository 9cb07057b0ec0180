//! The MessagePack values in a chunk. Each is measured before it is decoded, since one byte can
//! stand for a value that takes a hundred in memory.

use std::ops::Range;

use rmp::Marker;
use serde::de::DeserializeOwned;

use super::chunk::Head;
use super::file::ChunkFile;
use crate::Error;

/// Far deeper than the default `nesting` allows an event to be.
const MOST_NESTING: usize = 256;
/// One value may hold this many others, and [`VALUES_PER_BYTE`] more for each packed byte.
const FREE_VALUES: u64 = 2 << 20;
const VALUES_PER_BYTE: u64 = 8;
/// Likewise for the items of a snapshot's lists. Its named fields take no memory of their own.
const FREE_SNAPSHOT_ITEMS: u64 = 8 << 20;

/// A chunk, unpacked.
pub struct Body {
    pub head: Head,
    bytes: Vec<u8>,
    is_trusted: bool,
}

impl Body {
    pub fn new(head: Head, bytes: Vec<u8>, is_trusted: bool) -> Self {
        Self { head, bytes, is_trusted }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The value of a chunk that holds only one.
    pub fn value<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.decode(self.value_at(0)?)
    }

    /// Where the value that starts at `start` lies, if it is within the limit.
    pub fn value_at(&self, start: usize) -> Result<Range<usize>, Error> {
        Ok(start..self.measure(start, FREE_VALUES, true)?.end)
    }

    /// How many others the value that starts at `start` holds.
    pub fn count_at(&self, start: usize) -> Result<u64, Error> {
        Ok(self.measure(start, FREE_VALUES, true)?.values)
    }

    /// Where the first item of the list at `start` begins.
    pub fn first_item(&self, start: usize) -> Result<usize, Error> {
        let mut rest = &self.bytes[start..];
        rmp::decode::read_array_len(&mut rest)
            .map_err(|_| self.head.damaged("a list is missing"))?;
        Ok(self.bytes.len() - rest.len())
    }

    /// What the value at `range` holds, if it is a string of bytes.
    pub fn bytes_in(&self, range: Range<usize>) -> Option<&[u8]> {
        let mut rest = &self.bytes[range];
        rmp::decode::read_bin_len(&mut rest).ok().map(|_| rest)
    }

    /// Checks the length of a tick's runs, in which any byte may be a value.
    pub fn check_runs(&self, bytes: usize) -> Result<(), Error> {
        let most = FREE_VALUES + VALUES_PER_BYTE * u64::from(self.head.length);
        match bytes as u64 > most && !self.is_trusted {
            true => Err(self.head.past_limit(format_args!("over {most} values"))),
            false => Ok(()),
        }
    }

    /// Bytes that lay within this chunk, and hold values themselves.
    pub fn inner(&self, bytes: Vec<u8>) -> Self {
        Self { bytes, ..*self }
    }

    /// A value that [`value_at`](Self::value_at) has found.
    pub fn decode<T: DeserializeOwned>(&self, range: Range<usize>) -> Result<T, Error> {
        let mut reader = rmp_serde::Deserializer::from_read_ref(&self.bytes[range]);
        reader.set_max_depth(MOST_NESTING);
        T::deserialize(&mut reader).map_err(|error| self.head.damaged(error))
    }

    /// The bytes of a snapshot, if its values are within the limit.
    pub fn into_snapshot(self) -> Result<Vec<u8>, Error> {
        // The version, the header and the state of one world, or of two.
        let mut start = 0;
        for _ in 0..6 {
            if start < self.bytes.len() {
                start = self.measure(start, FREE_SNAPSHOT_ITEMS, false)?.end;
            }
        }
        Ok(self.bytes)
    }

    fn measure(&self, start: usize, free: u64, counts_fields: bool) -> Result<Extent, Error> {
        let most = free + VALUES_PER_BYTE * u64::from(self.head.length);
        let (mut rest, mut unread, mut counted) = (&self.bytes[start..], 1, 0);
        while unread > 0 {
            let (items, fields) =
                pass_over(&mut rest).ok_or_else(|| self.head.damaged("a value is not whole"))?;
            unread += items + 2 * fields;
            unread -= 1;
            counted += items + if counts_fields { fields } else { 0 };
            if counted > most && !self.is_trusted {
                return Err(self.head.past_limit(format_args!("over {most} values")));
            }
            if unread > rest.len() as u64 {
                return Err(self.head.damaged("a value is not whole"));
            }
        }
        Ok(Extent { end: self.bytes.len() - rest.len(), values: counted })
    }
}

/// Where a value ends, and how many others it holds.
struct Extent {
    end: usize,
    values: u64,
}

/// Counts the values that a resumed match keeps from the rest of its file.
pub struct ValueCount {
    /// `None` for a trusted file.
    left: Option<u64>,
}

impl ValueCount {
    pub fn from(file: &ChunkFile) -> Self {
        Self { left: (!file.is_trusted).then(|| FREE_VALUES + VALUES_PER_BYTE * file.length()) }
    }

    pub fn add(&mut self, values: u64, from: &Head) -> Result<(), Error> {
        if let Some(left) = &mut self.left {
            let too_many = || from.past_limit("too many orders and reloads, with those before it");
            *left = left.checked_sub(values).ok_or_else(too_many)?;
        }
        Ok(())
    }
}

/// Passes over a plain value, or the start of a list or a map. Returns its items and its fields.
fn pass_over(rest: &mut &[u8]) -> Option<(u64, u64)> {
    let marker = Marker::from_u8(*rest.split_off_first()?);
    let mut number = |bytes: usize| {
        Some(rest.split_off(..bytes)?.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
    };
    let payload = match marker {
        Marker::FixArray(items) => return Some((items.into(), 0)),
        Marker::Array16 => return Some((number(2)?, 0)),
        Marker::Array32 => return Some((number(4)?, 0)),
        Marker::FixMap(fields) => return Some((0, fields.into())),
        Marker::Map16 => return Some((0, number(2)?)),
        Marker::Map32 => return Some((0, number(4)?)),
        Marker::FixPos(_) | Marker::FixNeg(_) | Marker::Null | Marker::True | Marker::False => 0,
        Marker::U8 | Marker::I8 => 1,
        Marker::U16 | Marker::I16 => 2,
        Marker::U32 | Marker::I32 | Marker::F32 => 4,
        Marker::U64 | Marker::I64 | Marker::F64 => 8,
        Marker::FixStr(length) => length.into(),
        Marker::Str8 | Marker::Bin8 => number(1)?,
        Marker::Str16 | Marker::Bin16 => number(2)?,
        Marker::Str32 | Marker::Bin32 => number(4)?,
        // No format has extension types.
        _ => return None,
    };
    rest.split_off(..usize::try_from(payload).ok()?).map(|_| (0, 0))
}
