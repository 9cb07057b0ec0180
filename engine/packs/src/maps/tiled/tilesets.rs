//! Tilesets, and which tile a number means.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::element::{Element, Result, Word};
use super::files::{File, Files};
use super::layout::Pixels;

/// The bits of a tile's number that do not flip or turn it.
pub const TILE_ID: u32 = 0x0fff_ffff;

pub struct Tileset {
    /// The path of its file in the pack.
    pub path: String,
    pub size: [u32; 2],
    pub margin: u32,
    pub spacing: u32,
    pub columns: Option<u32>,
    pub offset: Pixels,
    /// The part of an object's width and height that lies left of and above its position.
    pub alignment: Option<[f64; 2]>,
    scaling: Scaling,
    /// The picture of all its tiles.
    pub image: Option<Word>,
    /// Those that have a class, properties or a picture of their own, by id.
    tiles: HashMap<u32, Element>,
}

/// How large a tile is drawn on a tile layer.
#[derive(Clone, Copy)]
enum Scaling {
    OwnSize,
    FillsCell,
    FitsCell,
}

#[derive(Clone)]
pub struct Tile {
    pub set: Rc<Tileset>,
    pub id: u32,
}

/// The tilesets of a map or a template, by the number of each one's first tile.
pub struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

/// The tilesets that have been read, by their files.
pub type Loaded = HashMap<u32, Rc<Tileset>>;

impl Tilesets {
    /// Takes them out of `owner`, which is the root of `file`.
    pub fn take(
        owner: &mut Element,
        file: File,
        files: &Files,
        loaded: &mut Loaded,
    ) -> Result<Self> {
        let mut all = BTreeMap::new();
        for element in owner.children.extract_if(.., |it| &*it.name == "tileset") {
            let first = element.required("firstgid")?;
            let Some(source) = element.word("source") else {
                all.insert(first, Tileset::read(element, file)?.into());
                continue;
            };
            let own = files.named(file, source)?;
            let tileset = match loaded.entry(own.number) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(Tileset::read(files.parse_as(own, "tileset")?, own)?.into())
                }
            };
            all.insert(first, tileset.clone());
        }
        Ok(Self(all))
    }

    pub fn tile(&self, number: u32) -> Option<Tile> {
        let number = Some(number & TILE_ID).filter(|&number| number > 0)?;
        let (first, set) = self.0.range(..=number).next_back()?;
        Some(Tile { set: set.clone(), id: number - first })
    }
}

impl Tileset {
    fn read(mut root: Element, file: File) -> Result<Self> {
        let mut tiles = HashMap::<u32, Element>::new();
        for mut tile in root.children.extract_if(.., |it| &*it.name == "tile") {
            // Only these are ever looked at, and a tile is looked at for each of its objects.
            tile.children.retain(|it| matches!(&*it.name, "property" | "image"));
            match tiles.entry(tile.required("id")?) {
                Entry::Vacant(new) => _ = new.insert(tile),
                Entry::Occupied(mut old) => {
                    if tile.class().is_some() {
                        std::mem::swap(old.get_mut(), &mut tile);
                    }
                    old.get_mut().children.append(&mut tile.children);
                }
            }
        }
        let whole = |key| root.whole::<u32>(key).map(Option::unwrap_or_default);
        Ok(Self {
            path: file.path.into(),
            size: [whole("tilewidth")?, whole("tileheight")?],
            margin: whole("margin")?,
            spacing: whole("spacing")?,
            columns: Some(whole("columns")?).filter(|&columns| columns > 0),
            offset: root.child("tileoffset").map_or(Ok([0.0; 2]), |it| it.pair(["x", "y"]))?,
            alignment: alignment(root.get("objectalignment")),
            scaling: match (root.get("tilerendersize"), root.get("fillmode")) {
                ("grid", "preserve-aspect-fit") => Scaling::FitsCell,
                ("grid", _) => Scaling::FillsCell,
                _ => Scaling::OwnSize,
            },
            image: root.child("image").and_then(|image| image.word("source")).cloned(),
            tiles,
        })
    }
}

fn alignment(name: &str) -> Option<[f64; 2]> {
    Some(match name {
        "topleft" => [0.0, 0.0],
        "top" => [0.5, 0.0],
        "topright" => [1.0, 0.0],
        "left" => [0.0, 0.5],
        "center" => [0.5, 0.5],
        "right" => [1.0, 0.5],
        "bottomleft" => [0.0, 1.0],
        "bottom" => [0.5, 1.0],
        "bottomright" => [1.0, 1.0],
        _ => return None,
    })
}

/// A tile's picture on a tile layer.
pub struct Placement {
    /// From the bottom left of its cell to its own.
    pub offset: Pixels,
    pub size: Pixels,
}

impl Tile {
    pub fn element(&self) -> Option<&Element> {
        self.set.tiles.get(&self.id)
    }

    pub fn class(&self) -> Option<&Word> {
        self.element()?.class()
    }

    /// Its own picture's, or else that of all its tileset's tiles.
    pub fn size(&self) -> Result<Pixels> {
        let mut size = self.set.size.map(f64::from);
        let own = self.element().and_then(|tile| Some([tile.child("image")?, tile]));
        for owner in own.into_iter().flatten() {
            size = [
                owner.number("width")?.unwrap_or(size[0]),
                owner.number("height")?.unwrap_or(size[1]),
            ];
        }
        Ok(size)
    }

    /// Where it is drawn, if its picture has this `size`, on a map whose cells have that of `cell`.
    pub fn placement(&self, size: Pixels, cell: Pixels) -> Placement {
        let fill = [0, 1].map(|axis| cell[axis] / size[axis].max(1.0));
        let (scale, room) = match self.set.scaling {
            Scaling::OwnSize => ([1.0; 2], size),
            Scaling::FillsCell => (fill, cell),
            Scaling::FitsCell => ([fill[0].min(fill[1]); 2], cell),
        };
        let size = [size[0] * scale[0], size[1] * scale[1]];
        let centred = [(room[0] - size[0]) / 2.0, (size[1] - room[1]) / 2.0];
        Placement { offset: [0, 1].map(|it| self.set.offset[it] * scale[it] + centred[it]), size }
    }
}
