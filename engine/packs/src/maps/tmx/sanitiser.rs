//! Hands the `tiled` crate a pack's files, and nothing that it cannot take.
//!
//! That crate trusts its input: it unpacks layers without a bound, makes room for as many tiles as a
//! tileset claims, follows templates round a circle and indexes past short layers. It also needs a
//! `tilecount`, which older maps lack, and mistakes the flag of a turned hex for part of its id.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Component, Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::events::{BytesStart, BytesText, Event};

use super::{find, json};
use crate::diagnostics::report::Span;
use crate::maps::MapReader;
use crate::source::folder::{is_json_map, portable};

/// The bits of a tile's number that do not flip or turn it.
pub const TILE_ID: u32 = 0x0fff_ffff;

type Problem = Box<dyn std::error::Error>;

pub struct Sanitiser<'a, 'b> {
    maps: &'a MapReader<'a, 'b>,
    file: u32,
    /// What is left of the limit on a pack's size, for this map once it is unpacked.
    room: Cell<u64>,
    /// Where each object starts, by its id.
    objects: RefCell<HashMap<u32, usize>>,
    /// How many objects have a template, each of which gets a copy of it.
    copies: Cell<u64>,
    /// The file that was opened last, where an error most likely lies.
    latest: Cell<Option<u32>>,
    reported: Cell<bool>,
}

impl<'a, 'b> Sanitiser<'a, 'b> {
    pub fn new(maps: &'a MapReader<'a, 'b>, file: u32) -> Self {
        let (objects, copies, latest, reported) = Default::default();
        Self {
            maps,
            file,
            room: Cell::new(maps.limits.pack_bytes),
            objects,
            copies,
            latest,
            reported,
        }
    }

    /// `None` once the error is reported.
    pub fn load(&self, path: &str) -> Option<tiled::Map> {
        let mut loader = tiled::Loader::with_reader(|path: &Path| self.open(path));
        let loaded = loader.load_tmx_map(Path::new("maps").join(path));
        if let (Err(error), false) = (&loaded, self.reported.get()) {
            let message = format!("cannot read this map, or a tileset or template of it: {error}");
            self.maps.scope.report.error(find(self.maps.scope, self.file, "<map"), message, None);
        }
        loaded.ok()
    }

    pub fn object(&self, id: u32) -> Span {
        let start = self.objects.borrow().get(&id).copied().unwrap_or(0);
        Span::new(self.file, start..start)
    }

    /// The file of the map's own pack at a path that may have `..` in it.
    pub fn file_at(&self, path: &Path) -> Option<u32> {
        let mut plain = PathBuf::new();
        for part in path.components() {
            match part {
                Component::Normal(name) => plain.push(name),
                Component::CurDir => {}
                Component::ParentDir if plain.pop() => {}
                _ => return None,
            }
        }
        let wanted = portable(plain.strip_prefix("maps").ok()?);
        let pack = |file| self.maps.scope.report.files.get(file).pack;
        let mut named = self.maps.files.iter().filter(|(path, _)| *path == wanted);
        named.find_map(|(_, file)| (pack(*file) == pack(self.file)).then_some(*file))
    }

    fn open(&self, path: &Path) -> io::Result<Cursor<Vec<u8>>> {
        let (scope, mut at) = (self.maps.scope, 0);
        let (span, message, help) = match self.file_at(path) {
            Some(file) => match self.rewrite(file, &mut at) {
                Ok(xml) => return Ok(Cursor::new(xml)),
                Err(problem) => (Span::new(file, at..at), problem.to_string(), None),
            },
            None => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let mentions = |file: &u32| scope.report.files.get(*file).text.contains(&*name);
                let file = self.latest.get().filter(mentions).unwrap_or(self.file);
                let help = "keep tilesets and templates in the pack's `maps` folder";
                let message = format!("this pack has no file `{}`", portable(path));
                (find(scope, file, &name), message, Some(help.into()))
            }
        };
        scope.report.error(span, message, help);
        self.reported.set(true);
        Err(io::ErrorKind::InvalidData.into())
    }

    pub fn spend(&self, bytes: u64) -> Result<(), Problem> {
        let limit = self.maps.limits.pack_bytes;
        let left = self.room.get().checked_sub(bytes);
        self.room
            .set(left.ok_or(format!("this map unpacks to more than the limit of {limit} bytes"))?);
        Ok(())
    }

    /// A file as the crate should see it. `at` follows the element that is being read.
    fn rewrite(&self, file: u32, at: &mut usize) -> Result<Vec<u8>, Problem> {
        let is_map = self.latest.replace(Some(file)).is_none();
        let source = self.maps.scope.report.files.get(file);
        let text = &*json::as_xml(source).map_err(|error| {
            *at = source
                .text
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum();
            format!("this file is damaged: {error}")
        })?;
        self.spend(text.len() as u64)?;
        let (mut reader, mut out) =
            (quick_xml::Reader::from_str(text), quick_xml::Writer::new(Vec::new()));
        reader.expand_empty_elements(true);
        let (mut depth, mut size) = (0, (0, 0));
        loop {
            // A place in the XML that was made of some JSON means nothing in that.
            *at = if is_json_map(&source.path) { 0 } else { reader.buffer_position() };
            let mut tag = match reader.read_event()? {
                Event::Start(tag) => tag,
                Event::Eof if depth > 0 => return Err("this file ends too soon".into()),
                Event::Eof => return Ok(out.into_inner()),
                other => {
                    depth -= u32::from(matches!(other, Event::End(_))).min(depth);
                    out.write_event(other)?;
                    continue;
                }
            };
            tag.attributes().try_for_each(|attribute| attribute.map(drop))?;
            let number = |key| -> Result<u32, Problem> {
                let number = attribute(&tag, key).and_then(|value| value.parse().ok());
                Ok(number.ok_or(format!("`{key}` must be a whole number here"))?)
            };
            match tag.local_name().as_ref() {
                b"map" if attribute(&tag, "infinite").is_some_and(|flag| flag == "1") => {
                    return Err(
                        "this map is infinite: turn that off in Tiled's Map Properties".into()
                    );
                }
                b"map" if depth == 0 => size = (number("width")?, number("height")?),
                b"layer" if (number("width")?, number("height")?) != size => {
                    return Err("this layer is not the size of its map".into());
                }
                b"template" => self.spend(self.copies.get() * text.len() as u64)?,
                b"object" if is_map => {
                    self.objects.borrow_mut().insert(number("id").unwrap_or(0), *at);
                    self.copies.update(|n| n + u64::from(attribute(&tag, "template").is_some()));
                }
                b"object" if attribute(&tag, "template").is_some() => {
                    return Err("only a map's own objects can have a template".into());
                }
                b"tileset" if attribute(&tag, "source").is_none() => {
                    tag = without_tile_count(&tag)?
                }
                // The crate would take the end tag of a reference for the end of the whole map.
                b"tileset" => {
                    reader.read_to_end(tag.name())?;
                    out.write_event(Event::Empty(with_only(&tag, &["firstgid", "source"])?))?;
                    continue;
                }
                // Images are read apart, and one that is embedded has a `data` of its own.
                b"image" => {
                    reader.read_to_end(tag.name())?;
                    continue;
                }
                b"data" => {
                    let cells = u64::from(size.0) * u64::from(size.1);
                    self.spend(cells.saturating_mul(4))?;
                    let mut tiles = unpack(&tag, &reader.read_text(tag.name())?, cells)?;
                    for tile in tiles.as_chunks_mut().0 {
                        *tile = (u32::from_le_bytes(*tile) & TILE_ID).to_le_bytes();
                    }
                    let data = out.create_element("data").with_attribute(("encoding", "base64"));
                    data.write_text_content(BytesText::from_escaped(
                        BASE64_STANDARD.encode(tiles),
                    ))?;
                    continue;
                }
                _ => {}
            }
            depth += 1;
            if depth > self.maps.limits.nesting {
                return Err(format!("this is nested deeper than the limit of {}", depth - 1).into());
            }
            out.write_event(Event::Start(tag))?;
        }
    }
}

pub fn attribute(tag: &BytesStart, key: &str) -> Option<String> {
    Some(tag.try_get_attribute(key).ok()??.unescape_value().ok()?.into())
}

/// A tileset that claims no tiles, and so holds only those with a class or properties.
fn without_tile_count(tileset: &BytesStart) -> Result<BytesStart<'static>, Problem> {
    let tag = with_only(tileset, &["firstgid", "tilewidth", "tileheight", "objectalignment"])?;
    Ok(tag.with_attributes([("tilecount", "0"), ("columns", "0")]))
}

fn with_only(tileset: &BytesStart, keys: &[&str]) -> Result<BytesStart<'static>, Problem> {
    let mut tag = BytesStart::new("tileset");
    for key in keys {
        tag.extend_attributes(tileset.try_get_attribute(key)?);
    }
    Ok(tag)
}

/// Exactly `cells` tile numbers, of four bytes each.
pub fn unpack(data: &BytesStart, text: &str, cells: u64) -> Result<Vec<u8>, Problem> {
    let damaged = |error: &dyn std::fmt::Display| format!("this layer is damaged: {error}");
    let mut bytes = Vec::new();
    match attribute(data, "encoding").as_deref() {
        Some("csv") => {
            for number in text.split(',') {
                bytes.extend(number.trim().parse::<u32>().map_err(|e| damaged(&e))?.to_le_bytes());
            }
        }
        Some("base64") => {
            let packed = BASE64_STANDARD.decode(text.trim()).map_err(|error| damaged(&error))?;
            let source: Box<dyn Read> = match attribute(data, "compression").as_deref() {
                None | Some("") => Box::new(&*packed),
                Some("zlib") => Box::new(flate2::read::ZlibDecoder::new(&*packed)),
                Some("gzip") => Box::new(flate2::read::GzDecoder::new(&*packed)),
                Some("zstd") => Box::new(zstd::Decoder::new(&*packed)?),
                Some(other) => return Err(format!("the compression `{other}` is unknown").into()),
            };
            source.take(cells * 4 + 1).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
        }
        _ => return Err("set this map's Tile Layer Format to CSV or Base64 in Tiled".into()),
    }
    if bytes.len() as u64 != cells * 4 {
        return Err(format!("this layer does not hold the {cells} tiles of its size").into());
    }
    Ok(bytes)
}
