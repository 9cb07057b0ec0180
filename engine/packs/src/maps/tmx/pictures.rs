//! What a Tiled map looks like: its visible tile layers, and the part of a picture that each tile is.
//!
//! The map has been loaded by now, so its files are sound. Whatever is wrong with a picture is only a
//! warning, since the map plays the same without it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::str::FromStr;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::layout::Layout;
use super::sanitiser::{Sanitiser, TILE_ID, attribute, unpack};
use super::{find, json};
use crate::art::{Cel, Tile, TileLayer, TileMap};
use crate::assets::beside;
use crate::maps::MapReader;

/// In all its visible layers. Each is sent to every viewer.
const MOST_CELLS: usize = 1 << 22;

#[derive(Default)]
struct Tileset {
    /// Its file, and the path of that in the pack.
    source: (u32, String),
    size: [u32; 2],
    margin: u32,
    spacing: u32,
    columns: Option<u32>,
    offset: [f64; 2],
    /// The picture of all its tiles.
    image: Option<String>,
    /// Those of single tiles, by id, each with the part of it that is used.
    images: HashMap<u32, (String, [Option<u32>; 4])>,
}

/// How a layer or a group is shown, with the groups around it.
#[derive(Clone, Copy)]
struct Showing {
    opacity: f64,
    offset: [f64; 2],
}

struct Painter<'a, 'b> {
    maps: &'a MapReader<'a, 'b>,
    sanitiser: &'a Sanitiser<'a, 'b>,
    layout: Layout,
    /// By the number of its first tile.
    tilesets: BTreeMap<u32, Tileset>,
    /// The place from 1 in the picture's tiles of each number met so far, or 0 if it has no picture.
    known: HashMap<u32, u32>,
    /// By the file that names each, and what it calls it.
    images: HashMap<(u32, String), Option<Cel>>,
    picture: TileMap,
}

/// `None` if no tile of the map at `path` within `maps/` has a picture.
pub fn read<'a, 'b>(
    maps: &'a MapReader<'a, 'b>,
    sanitiser: &'a Sanitiser<'a, 'b>,
    path: &str,
    file: u32,
    layout: Layout,
) -> Option<TileMap> {
    let (tilesets, known, images) = Default::default();
    let picture = layout.blank_picture();
    let mut painter = Painter { maps, sanitiser, layout, tilesets, known, images, picture };
    painter.map(file, &format!("maps/{path}"))?;
    Some(painter.picture).filter(|picture| !picture.layers.is_empty())
}

fn number<T: FromStr>(tag: &BytesStart, key: &str) -> Option<T> {
    attribute(tag, key)?.parse().ok()
}

fn reader(xml: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(xml);
    reader.expand_empty_elements(true);
    reader
}

fn pair(tag: &BytesStart, keys: [&str; 2]) -> [f64; 2] {
    keys.map(|key| number(tag, key).filter(|it: &f64| it.is_finite()).unwrap_or(0.0))
}

impl Painter<'_, '_> {
    fn map(&mut self, file: u32, path: &str) -> Option<()> {
        let xml = json::as_xml(self.maps.scope.report.files.get(file)).ok()?;
        let (mut reader, mut around) =
            (reader(&xml), vec![Showing { opacity: 1.0, offset: [0.0; 2] }]);
        loop {
            let tag = match reader.read_event().ok()? {
                Event::Start(tag) => tag,
                Event::End(tag) if matches!(tag.name().as_ref(), b"group" | b"layer") => {
                    around.pop();
                    continue;
                }
                Event::Eof => return Some(()),
                _ => continue,
            };
            let outer = *around.last()?;
            match tag.name().as_ref() {
                b"tileset" => {
                    let tileset = match attribute(&tag, "source") {
                        Some(source) => self.external(&beside(path, &source)?)?,
                        None => Tileset::read(&tag, &mut reader, (file, path.into()))?,
                    };
                    self.tilesets.insert(number(&tag, "firstgid")?, tileset);
                }
                b"group" | b"layer" => {
                    let opacity = number(&tag, "opacity").filter(|it| (0.0..=1.0).contains(it));
                    let is_hidden = number(&tag, "visible") == Some(0);
                    let [x, y] = pair(&tag, ["offsetx", "offsety"]);
                    around.push(Showing {
                        opacity: if is_hidden {
                            0.0
                        } else {
                            outer.opacity * opacity.unwrap_or(1.0)
                        },
                        offset: [outer.offset[0] + x, outer.offset[1] + y],
                    });
                }
                b"imagelayer" | b"objectgroup" => _ = reader.read_to_end(tag.name()).ok()?,
                b"data"
                    if outer.opacity > 0.0 && self.tilesets.values().any(Tileset::has_images) =>
                {
                    self.layer(&tag, &reader.read_text(tag.name()).ok()?, outer, file)?;
                }
                _ => {}
            }
        }
    }

    fn external(&self, path: &str) -> Option<Tileset> {
        let file = self.sanitiser.file_at(Path::new(path))?;
        let xml = json::as_xml(self.maps.scope.report.files.get(file)).ok()?;
        let mut reader = reader(&xml);
        loop {
            match reader.read_event().ok()? {
                Event::Start(tag) => return Tileset::read(&tag, &mut reader, (file, path.into())),
                Event::Eof => return None,
                _ => {}
            }
        }
    }

    fn layer(&mut self, data: &BytesStart, text: &str, showing: Showing, file: u32) -> Option<()> {
        let (scope, (width, height)) = (self.maps.scope, self.layout.size());
        let count = width as usize * height as usize;
        if (self.picture.layers.len() + 1) * count > MOST_CELLS {
            let message = format!(
                "this map is drawn without its tilesets: its layers have more than the limit of {MOST_CELLS} cells"
            );
            let help = "hide some layers, or give the map a bool property `tilesets` that is off";
            scope.report.warn(find(scope, file, "<map"), message, Some(help.into()));
            return None;
        }
        let numbers = unpack(data, text, self.layout.cells().count() as u64).ok()?;
        let mut cells = vec![0; count];
        for ((_, _, cell), bytes) in self.layout.cells().zip(numbers.as_chunks().0) {
            let number = u32::from_le_bytes(*bytes);
            if let place @ 1.. = self.place_of(number & TILE_ID) {
                cells[cell] = (place << 4) | (number >> 28);
            }
        }
        if cells.iter().any(|&cell| cell != 0) {
            let Showing { opacity, offset } = showing;
            self.picture.layers.push(TileLayer { opacity, offset, cells });
        }
        Some(())
    }

    fn place_of(&mut self, number: u32) -> u32 {
        if number == 0 {
            return 0;
        } else if let Some(&place) = self.known.get(&number) {
            return place;
        }
        let place = self.tile(number).map_or(0, |tile| {
            self.picture.tiles.push(tile);
            self.picture.tiles.len() as u32
        });
        self.known.insert(number, place);
        place
    }

    fn tile(&mut self, number: u32) -> Option<Tile> {
        let (first, tileset) = self.tilesets.range(..=number).next_back()?;
        let (id, (file, path), maps) = (number - first, &tileset.source, self.maps);
        let own = tileset.images.get(&id);
        let name = own.map(|(name, _)| name).or(tileset.image.as_ref())?;
        let warn = |message, help| {
            let last = name.rsplit(['/', '\\']).next().unwrap_or(name);
            maps.scope.report.warn(find(maps.scope, *file, last), message, help);
        };
        let whole = (*self.images.entry((*file, name.clone())).or_insert_with(|| {
            let pack = maps.scope.report.files.get(*file).pack.index();
            let found = maps.art.picture_beside(pack, path, name).map_err(|(message, help)| {
                warn(format!("{message}, so its tiles are not drawn"), help);
            });
            found.ok().map(|picture| maps.art.cel(picture))
        }))?;
        let cel = match own {
            Some((_, [x, y, width, height])) => {
                let size = [width.unwrap_or(whole.size[0]), height.unwrap_or(whole.size[1])];
                Cel::new(whole.file, [x.unwrap_or(0), y.unwrap_or(0)], size)
            }
            None => tileset.cut(id, whole),
        };
        if !cel.fits(whole.size) {
            let [width, height] = whole.size;
            // One warning is enough for a sheet that does not fit its tileset.
            warn(format!("tile {id} is off its sheet, which is {width} x {height}"), None);
            self.images.insert((*file, name.clone()), None);
            return None;
        }
        Some(Tile { cel, offset: tileset.offset })
    }
}

impl Tileset {
    /// Reads on to the end of the element that `head` begins.
    fn read(head: &BytesStart, reader: &mut Reader<&[u8]>, source: (u32, String)) -> Option<Self> {
        let mut tileset = Self {
            source,
            size: [number(head, "tilewidth")?, number(head, "tileheight")?],
            margin: number(head, "margin").unwrap_or(0),
            spacing: number(head, "spacing").unwrap_or(0),
            columns: number(head, "columns").filter(|&columns| columns > 0),
            ..Self::default()
        };
        let mut tile = None;
        loop {
            match reader.read_event().ok()? {
                Event::Start(tag) => match (tag.name().as_ref(), attribute(&tag, "source"), tile) {
                    (b"tileoffset", ..) => tileset.offset = pair(&tag, ["x", "y"]),
                    (b"tile", ..) => {
                        let part = ["x", "y", "width", "height"].map(|key| number(&tag, key));
                        tile = Some((number(&tag, "id")?, part));
                    }
                    (b"image", Some(name), Some((id, part))) => {
                        tileset.images.insert(id, (name, part));
                    }
                    (b"image", name, None) => tileset.image = name,
                    _ => {}
                },
                Event::End(tag) if tag.name().as_ref() == b"tile" => tile = None,
                Event::End(tag) if tag.name() == head.name() => return Some(tileset),
                Event::Eof => return None,
                _ => {}
            }
        }
    }

    fn has_images(&self) -> bool {
        self.image.is_some() || !self.images.is_empty()
    }

    fn cut(&self, id: u32, whole: Cel) -> Cel {
        let step = self.size.map(|side| side.saturating_add(self.spacing).max(1));
        let room = whole.size[0].saturating_sub(self.margin).saturating_add(self.spacing);
        let columns = self.columns.unwrap_or(room / step[0]).max(1);
        let place = [id % columns, id / columns];
        let at =
            [0, 1].map(|axis| place[axis].saturating_mul(step[axis]).saturating_add(self.margin));
        Cel::new(whole.file, at, self.size)
    }
}
