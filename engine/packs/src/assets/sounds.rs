//! Whether a sound is whole, and how long. No sample is decoded.

use std::io::Cursor;

use super::{CUT_SHORT, Facts, Format};

/// A viewer holds each sound decoded.
const MOST_SECONDS: u64 = 60;

/// An Ogg or a WAV, by what it holds and not by its name.
pub fn probe(bytes: &[u8]) -> Result<Facts, String> {
    let (format, (length, per_second)) = match (bytes.get(..4), bytes.get(8..12)) {
        (Some(b"OggS"), _) => (Format::Ogg, ogg(bytes)?),
        (Some(b"RIFF"), Some(b"WAVE")) => (Format::Wav, wav(&bytes[12..])?),
        _ => return Err("is damaged, or is not an Ogg or a WAV sound".into()),
    };
    if length == 0 || per_second == 0 {
        return Err("is damaged: it holds no sound".into());
    }
    match length.div_ceil(per_second.into()) {
        0..=MOST_SECONDS => Ok(Facts::Sound { format }),
        seconds => Err(format!("lasts {seconds} seconds, and the limit is {MOST_SECONDS}")),
    }
}

fn number_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// Its samples, and how many make a second.
fn ogg(bytes: &[u8]) -> Result<(u64, u32), String> {
    const OPUS_RATE: u32 = 48_000;
    let mut reader = ogg::PacketReader::new(Cursor::new(bytes));
    let mut next = || match reader.read_packet() {
        Ok(Some(packet)) => Ok(packet),
        Ok(None) | Err(ogg::OggReadError::ReadError(_)) => Err(CUT_SHORT.to_owned()),
        Err(error) => Err(format!("is damaged: {error}")),
    };
    let mut packet = next()?;
    let rate = match &packet.data {
        head if head.starts_with(b"\x01vorbis") => number_at(head, 12).unwrap_or(0),
        head if head.starts_with(b"OpusHead") => OPUS_RATE,
        _ => return Err("holds neither Vorbis nor Opus".into()),
    };
    while !packet.last_in_stream() {
        packet = next()?;
    }
    Ok((packet.absgp_page(), rate))
}

/// Its bytes of sound, and how many make a second.
fn wav(mut chunks: &[u8]) -> Result<(u64, u32), &'static str> {
    /// The length that a program gives when it writes to a pipe.
    const UNKNOWN: usize = u32::MAX as usize;
    let mut rate = 0;
    loop {
        let length = number_at(chunks, 4).ok_or(CUT_SHORT)? as usize;
        let (name, rest) = (&chunks[..4], &chunks[8..]);
        let body = if length == UNKNOWN { rest } else { rest.get(..length).ok_or(CUT_SHORT)? };
        match name {
            b"fmt " => rate = number_at(body, 8).unwrap_or(0),
            b"data" => return Ok((body.len() as u64, rate)),
            _ => {}
        }
        chunks = rest.get(body.len().next_multiple_of(2)..).ok_or(CUT_SHORT)?;
    }
}
