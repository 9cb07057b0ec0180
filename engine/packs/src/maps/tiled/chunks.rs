//! The numbers of a tile layer's tiles, in any of Tiled's layer formats.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::element::{Element, Problem, Result, whole};
use super::files::Files;
use super::tilesets::TILE_ID;
use crate::diagnostics::report::Span;

/// A rectangle of a layer. That of a finite map has one.
pub struct Chunk {
    /// Tiled's column and row of its top left tile.
    start: [i64; 2],
    width: u32,
    /// Row by row, with their flags.
    numbers: Vec<u32>,
}

impl Chunk {
    /// The column, the row and the number of each tile that is there.
    pub fn tiles(&self) -> impl Iterator<Item = ([i64; 2], u32)> {
        let rows = (self.start[1]..).zip(self.numbers.chunks(self.width.max(1) as usize));
        let all =
            rows.flat_map(|(y, row)| (self.start[0]..).zip(row).map(move |(x, it)| ([x, y], *it)));
        all.filter(|(_, number)| number & TILE_ID != 0)
    }
}

pub fn of(layer: &Element, files: &Files) -> Result<Vec<Chunk>> {
    let place = |owner: &Element, [x, y]: [&str; 2]| -> Result<[i64; 2]> {
        Ok([owner.whole::<i32>(x)?, owner.whole::<i32>(y)?].map(|it| it.unwrap_or(0).into()))
    };
    let (origin, mut chunks) = (place(layer, ["x", "y"])?, Vec::new());
    for data in layer.all("data") {
        let mut read = |sized: &Element, start: [i64; 2], holder: &Element| -> Result<()> {
            let (width, height): (u32, u32) = (sized.required("width")?, sized.required("height")?);
            let count = u64::from(width) * u64::from(height);
            files.spend(count.saturating_mul(4), holder.span)?;
            let numbers = unpack(data, &holder.text, count, holder.span)?;
            chunks.push(Chunk {
                start: [origin[0] + start[0], origin[1] + start[1]],
                width,
                numbers,
            });
            Ok(())
        };
        if !data.text.trim().is_empty() {
            read(layer, place(layer, ["startx", "starty"])?, data)?;
        }
        for chunk in data.all("chunk") {
            read(chunk, place(chunk, ["x", "y"])?, chunk)?;
        }
    }
    Ok(chunks)
}

/// Exactly `count` numbers.
fn unpack(data: &Element, text: &str, count: u64, span: Span) -> Result<Vec<u32>> {
    let damaged = |error: &dyn std::fmt::Display| {
        Problem::new(span, format!("this layer is damaged: {error}"))
    };
    let (mut numbers, mut is_ragged) = (Vec::new(), false);
    match data.get("encoding") {
        "" | "csv" => {
            for written in text.trim().split_terminator(',') {
                let shown = || written.trim().chars().take(20).collect::<String>();
                let wrong =
                    || damaged(&format!("`{}` is not a tile's number", shown().escape_debug()));
                numbers.push(whole(written).ok_or_else(wrong)?);
            }
        }
        "base64" => {
            let letters: Vec<_> = text.bytes().filter(|it| !it.is_ascii_whitespace()).collect();
            let packed = BASE64_STANDARD.decode(letters).map_err(|error| damaged(&error))?;
            let source: Box<dyn Read> = match data.get("compression") {
                "" => Box::new(&*packed),
                "zlib" => Box::new(flate2::read::ZlibDecoder::new(&*packed)),
                "gzip" => Box::new(flate2::read::GzDecoder::new(&*packed)),
                "zstd" => Box::new(zstd::Decoder::new(&*packed).map_err(|error| damaged(&error))?),
                other => return Err(damaged(&format!("the compression `{other}` is unknown"))),
            };
            let mut bytes = Vec::new();
            let read =
                source.take(count.saturating_mul(4).saturating_add(1)).read_to_end(&mut bytes);
            is_ragged = read.map_err(|error| damaged(&error))? % 4 != 0;
            numbers.extend(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        }
        other => return Err(damaged(&format!("the encoding `{other}` is unknown"))),
    }
    if is_ragged || numbers.len() as u64 != count {
        return Err(Problem::new(
            span,
            format!("this layer does not hold the {count} tiles of its size"),
        ));
    }
    Ok(numbers)
}
