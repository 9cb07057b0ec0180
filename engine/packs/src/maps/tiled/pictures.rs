//! What a Tiled map looks like: its visible tile layers, and the part of a picture that each tile is.
//!
//! Whatever is wrong with a picture is only a warning, since the map plays the same without it.

use std::collections::HashMap;

use quarrel_rules::Name;

use super::chunks::Chunk;
use super::element::Word;
use super::ground::Frame;
use super::layout::{add, subtract};
use super::survey::{Stroke, Survey};
use super::tilesets::{TILE_ID, Tileset};
use crate::art::{Cel, Tile, TileLayer, TileMap};
use crate::diagnostics::report::Span;

/// In all its visible layers. Each is sent to every viewer.
const MOST_CELLS: usize = 1 << 22;

struct Painter<'s, 'a, 'b> {
    survey: &'s Survey<'a, 'b>,
    /// The place from 1 in the picture's tiles of each number met so far, or 0 if it has no picture.
    known: HashMap<u32, u32>,
    /// By the file that names each, and what it calls it.
    images: HashMap<(u32, Name), Option<Cel>>,
    picture: TileMap,
}

/// `None` if no tile has a picture. `span` is the map's.
pub fn read(survey: &Survey, frame: &Frame, span: Span) -> Option<TileMap> {
    let (layout, count) = (survey.layout, frame.size[0] * frame.size[1]);
    let (known, images) = Default::default();
    let mut painter = Painter { survey, known, images, picture: layout.blank_picture() };
    for stroke in &survey.strokes {
        let Stroke::Tiles(layer) = stroke else { continue };
        let (step, mut cells) = (layout.whole_cells(layer.own.offset), Vec::new());
        for (tile, number) in
            layer.chunks.iter().filter(|_| layer.own.opacity > 0.0).flat_map(Chunk::tiles)
        {
            let index = frame.index(layout.cell_at(add(layout.tile_centre(tile), step)));
            let (Some(index), place @ 1..) = (index, painter.place_of(number & TILE_ID)) else {
                continue;
            };
            if (painter.picture.layers.len() + 1) * count > MOST_CELLS {
                let message = format!(
                    "this map is drawn without its tilesets: its layers have more than the limit of {MOST_CELLS} cells"
                );
                let help =
                    "hide some layers, or give the map a bool property `tilesets` that is off";
                survey.maps.scope.report.warn(span, message, Some(help.into()));
                return None;
            }
            cells.resize(count, 0);
            cells[index] = (place << 4) | (number >> 28);
        }
        if !cells.is_empty() {
            let (opacity, offset) = (layer.own.opacity, subtract(layer.own.offset, step));
            painter.picture.layers.push(TileLayer { opacity, offset, cells });
        }
    }
    Some(painter.picture).filter(|picture| !picture.layers.is_empty())
}

impl Painter<'_, '_, '_> {
    fn place_of(&mut self, number: u32) -> u32 {
        if let Some(&place) = self.known.get(&number) {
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
        let tile = self.survey.tilesets.tile(number)?;
        let own = tile.element().and_then(|it| Some((it, it.child("image")?.word("source")?)));
        let name = own.map(|(_, name)| name).or(tile.set.image.as_ref())?;
        let whole = self.image(&tile.set, name)?;
        let cel = match own {
            Some((element, _)) => {
                let part = |key, usual| element.whole(key).ok().flatten().unwrap_or(usual);
                let size = [part("width", whole.size[0]), part("height", whole.size[1])];
                Cel::new(whole.file, [part("x", 0), part("y", 0)], size)
            }
            None => cut(&tile.set, tile.id, whole),
        };
        if !cel.fits(whole.size) {
            let [width, height] = whole.size;
            let message = format!("tile {} is off its sheet, which is {width} x {height}", tile.id);
            self.survey.maps.scope.report.warn(name.span, message, None);
            return None;
        }
        let drawn = tile.placement(cel.size.map(f64::from), self.survey.layout.cell);
        Some(Tile { cel, offset: drawn.offset, size: drawn.size })
    }

    /// The whole of a picture that a tileset names.
    fn image(&mut self, set: &Tileset, name: &Word) -> Option<Cel> {
        let maps = self.survey.maps;
        let find = || {
            let pack = maps.scope.pack_at(name.span).index();
            let found =
                maps.art.picture_beside(pack, &set.path, &name.text).map_err(|(message, help)| {
                    maps.scope.report.warn(
                        name.span,
                        format!("{message}, so its tiles are not drawn"),
                        help,
                    );
                });
            found.ok().map(|picture| maps.art.cel(picture))
        };
        *self.images.entry((name.span.file, name.text.clone())).or_insert_with(find)
    }
}

fn cut(set: &Tileset, id: u32, whole: Cel) -> Cel {
    let step = set.size.map(|side| side.saturating_add(set.spacing).max(1));
    let room = whole.size[0].saturating_sub(set.margin).saturating_add(set.spacing);
    let columns = set.columns.unwrap_or(room / step[0]).max(1);
    let place = [id % columns, id / columns];
    let at = [0, 1].map(|axis| place[axis].saturating_mul(step[axis]).saturating_add(set.margin));
    Cel::new(whole.file, at, set.size)
}
