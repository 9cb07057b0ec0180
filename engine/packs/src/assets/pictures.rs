//! Whether a picture is whole, and how large. No pixel is decoded.

use imagesize::ImageType;
use quick_xml::events::{BytesStart, Event};

use super::{CUT_SHORT, Facts, Format};

const LONGEST_SIDE: usize = 8192;
/// A viewer needs four bytes for each.
const MOST_PIXELS: usize = 4096 * 4096;

/// A PNG or a WebP, by what it holds and not by its name.
pub fn raster(bytes: &[u8]) -> Result<Facts, String> {
    let format = match imagesize::image_type(bytes) {
        Ok(ImageType::Png) => Format::Png,
        Ok(ImageType::Webp) => Format::Webp,
        _ if bytes.starts_with(b"\xff\xd8\xff") => {
            return Err("is a JPEG under another name: export it as PNG or WebP".into());
        }
        _ => return Err("is damaged, or is not a PNG or a WebP picture".into()),
    };
    let size = imagesize::blob_size(bytes).map_err(|_| "is damaged: it gives no size")?;
    let facts = picture(format, size.width, size.height)?;
    match format {
        Format::Png => check_chunks(bytes),
        _ => check_length(bytes),
    }?;
    Ok(facts)
}

fn picture(format: Format, width: usize, height: usize) -> Result<Facts, String> {
    if width == 0 || height == 0 {
        return Err("is damaged: it has no width or no height".into());
    }
    if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
        return Err(format!(
            "is {width} x {height}, and the limits are {LONGEST_SIDE} a side and {MOST_PIXELS} pixels"
        ));
    }
    Ok(Facts::Picture { format, width: width as u32, height: height as u32 })
}

/// Each chunk of a PNG is its length, its name and data, and their checksum.
fn check_chunks(png: &[u8]) -> Result<(), &'static str> {
    let (mut rest, mut has_pixels) = (png.get(8..).ok_or(CUT_SHORT)?, false);
    loop {
        let (length, after) = rest.split_first_chunk().ok_or(CUT_SHORT)?;
        let length = (u32::from_be_bytes(*length) as usize).saturating_add(4);
        let (chunk, after) = after.split_at_checked(length).ok_or(CUT_SHORT)?;
        let (sum, after) = after.split_first_chunk().ok_or(CUT_SHORT)?;
        // A decoder passes over a bad chunk whose name starts in lower case.
        if chunk[0].is_ascii_uppercase() && crc32fast::hash(chunk) != u32::from_be_bytes(*sum) {
            return Err("is damaged: a checksum in it is wrong");
        }
        has_pixels |= chunk.starts_with(b"IDAT");
        if chunk.starts_with(b"IEND") {
            return if has_pixels { Ok(()) } else { Err("is damaged: it has no pixels") };
        }
        rest = after;
    }
}

fn check_length(webp: &[u8]) -> Result<(), &'static str> {
    let (length, rest) = webp.get(4..).and_then(<[u8]>::split_first_chunk).ok_or(CUT_SHORT)?;
    if u32::from_le_bytes(*length) as usize > rest.len() { Err(CUT_SHORT) } else { Ok(()) }
}

pub fn svg(text: &str) -> Result<Facts, String> {
    let (mut reader, mut depth, mut facts) = (quick_xml::Reader::from_str(text), 0u32, None);
    loop {
        let event = reader.read_event();
        let damaged = |error: &dyn std::fmt::Display| {
            let before = text.bytes().take(reader.buffer_position());
            let line = 1 + before.filter(|&byte| byte == b'\n').count();
            format!("is damaged on its line {line}: {error}")
        };
        match &event.map_err(|error| damaged(&error))? {
            event @ (Event::Start(tag) | Event::Empty(tag)) => {
                tag.attributes().try_for_each(|it| it.map(drop)).map_err(|it| damaged(&it))?;
                if facts.is_none() {
                    facts = Some(svg_root(tag)?);
                }
                depth += u32::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => return Err(CUT_SHORT.into()),
            Event::Eof => return facts.ok_or_else(|| NOT_SVG.into()),
            _ => {}
        }
    }
}

const NOT_SVG: &str = "is not an SVG picture";

fn svg_root(tag: &BytesStart) -> Result<Facts, String> {
    let attribute = |key: &str| {
        let found = tag.try_get_attribute(key).ok()??;
        Some(String::from_utf8_lossy(&found.value).into_owned())
    };
    if tag.local_name().as_ref() != b"svg" {
        return Err(NOT_SVG.into());
    }
    if tag.name().prefix().is_none() && attribute("xmlns").is_none() {
        return Err("lacks `xmlns=\"http://www.w3.org/2000/svg\"`, so no browser draws it".into());
    }
    let view = attribute("viewBox").unwrap_or_default();
    let view: Vec<f64> = view.split([' ', ',', '\t', '\n']).flat_map(str::parse).collect();
    let [width, height] = ["width", "height"].map(|key| pixels(&attribute(key)?));
    let (width, height) = match (width, height, &view[..]) {
        (Some(width), Some(height), _) => (width, height),
        (Some(width), None, [_, _, across, down]) => (width, width * down / across),
        (None, Some(height), [_, _, across, down]) => (height * across / down, height),
        (None, None, [_, _, across, down]) => (*across, *down),
        _ => return Err("has no size: give it a `viewBox`, or a `width` and a `height`".into()),
    };
    picture(Format::Svg, width.round() as usize, height.round() as usize)
}

/// A length in CSS pixels. One that is relative to something else has none.
fn pixels(length: &str) -> Option<f64> {
    const INCH: f64 = 96.0;
    let number = length.trim().trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = match &length.trim()[number.len()..] {
        "" | "px" => 1.0,
        "in" => INCH,
        "cm" => INCH / 2.54,
        "mm" => INCH / 25.4,
        "pt" => INCH / 72.0,
        "pc" => INCH / 6.0,
        _ => return None,
    };
    Some(number.parse::<f64>().ok()? * unit)
}
