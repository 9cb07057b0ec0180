//! Maps from the Tiled editor. Tiles give the terrain and objects give units, by their classes and
//! properties.

mod json;
mod layout;
mod pictures;
mod sanitiser;
mod spawns;

use std::collections::HashMap;

use indexmap::IndexSet;
use quarrel_rules::{Ground, Id, Kind, NameError, Terrain};
use tiled::{Layer, LayerTile, LayerType, Properties, PropertyValue};

use self::layout::Layout;
use self::sanitiser::Sanitiser;
use super::{MapReader, PALETTE};
use crate::diagnostics::report::{Span, did_you_mean};
use crate::syntax::tree::Node;
use crate::typed::scope::Scope;

/// The map at `path` within `maps/`. Its units go to [`MapReader::spawns`].
pub fn read(maps: &MapReader, path: &str, file: u32) -> Option<Ground> {
    let (scope, sanitiser) = (maps.scope, Sanitiser::new(maps, file));
    let map = sanitiser.load(path)?;
    let head = find(scope, file, "<map");
    let space = maps.rules.and_then(|rules| rules.get("space")?.text()).map_or("square", |s| s);
    let layout = Layout::of(&map, space)
        .map_err(|(message, help)| scope.report.error(head, message, Some(help.into())))
        .ok()?;
    let (width, height) = layout.size();
    maps.check_size(width as usize, height as usize, head)?;

    let mut reading = TiledReader {
        scope,
        sanitiser: &sanitiser,
        file,
        layout,
        footprints: &maps.footprints,
        palette: IndexSet::new(),
        tiles: vec![0; width as usize * height as usize],
        known: HashMap::new(),
        spawns: Vec::new(),
        is_spent: false,
    };
    let terrain_of = |symbol| maps.symbols.get(&symbol).copied().unwrap_or_default();
    if layout.is_padded() {
        reading.palette.insert(terrain_of('#'));
    }
    let base = reading.terrain(&map.properties, "", file).unwrap_or(terrain_of('.'));
    let base = reading.palette.insert_full(base).0 as u8;
    reading.tiles[if layout.is_padded() { width as usize } else { 0 }..].fill(base);
    map.layers().for_each(|layer| reading.layer(layer, Inherited::default()));

    let TiledReader { palette, tiles, spawns, .. } = reading;
    _ = maps.spawns.set(spawns);
    if map.properties.get("tilesets") != Some(&PropertyValue::BoolValue(false)) {
        maps.tiles.set(pictures::read(maps, &sanitiser, path, file, layout));
    }
    if palette.len() > PALETTE {
        scope.report.error(head, format!("a map can use at most {PALETTE} terrains"), None);
        return None;
    }
    Some(Ground { width, height, palette: palette.into_iter().collect(), tiles })
}

/// The first place in a file with this text. The `tiled` crate keeps no positions.
fn find(scope: &Scope, file: u32, text: &str) -> Span {
    // Each layer and tile may ask, so a search of all of a huge file would be quadratic.
    const SEARCHED: usize = 1 << 18;
    let all = &scope.report.files.get(file).text;
    let start = all[..all.floor_char_boundary(SEARCHED)].find(text).unwrap_or(0);
    Span::new(file, start..start + text.len())
}

struct TiledReader<'a, 'b> {
    scope: &'a Scope,
    sanitiser: &'a Sanitiser<'a, 'b>,
    file: u32,
    layout: Layout,
    footprints: &'a [(u32, u32)],
    palette: IndexSet<Id<Terrain>>,
    tiles: Vec<u8>,
    /// The terrain of each tile met so far, by tileset and id.
    known: HashMap<(usize, u32), Option<Id<Terrain>>>,
    spawns: Vec<Node>,
    /// The units have passed the limit on the map's size.
    is_spent: bool,
}

/// What a layer has from itself and the groups around it.
#[derive(Clone, Copy, Default)]
struct Inherited<'a> {
    terrain: Option<Id<Terrain>>,
    team: Option<&'a PropertyValue>,
    offset: [f64; 2],
}

impl TiledReader<'_, '_> {
    /// Layers come from the bottom up, so the top one that names a terrain has the last word.
    fn layer(&mut self, layer: Layer, outer: Inherited) {
        let is_objects = matches!(layer.layer_type(), LayerType::Objects(_) | LayerType::Image(_));
        let class = if is_objects { "" } else { &layer.user_type };
        let [x, y] = outer.offset;
        let own = Inherited {
            terrain: self.terrain(&layer.properties, class, self.file).or(outer.terrain),
            team: layer.properties.get("team").or(outer.team),
            offset: [x + f64::from(layer.offset_x), y + f64::from(layer.offset_y)],
        };
        match layer.layer_type() {
            LayerType::Tiles(tiles) if tiles.width() == Some(0) => {}
            LayerType::Tiles(tiles) => {
                for (x, y, cell) in self.layout.cells() {
                    let Some(tile) = tiles.get_tile(x as i32, y as i32) else { continue };
                    if let Some(terrain) = self.tile(&tile).or(own.terrain) {
                        self.tiles[cell] = self.palette.insert_full(terrain).0 as u8;
                    }
                }
            }
            LayerType::Objects(objects) => objects.objects().for_each(|one| self.spawn(&one, own)),
            LayerType::Group(group) => group.layers().for_each(|inner| self.layer(inner, own)),
            LayerType::Image(_) => {}
        }
    }

    fn tile(&mut self, tile: &LayerTile) -> Option<Id<Terrain>> {
        let (key, data) = ((tile.tileset_index(), tile.id()), tile.get_tile()?);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let file = self.sanitiser.file_at(&tile.get_tileset().source).unwrap_or(self.file);
        let terrain = self.terrain(&data.properties, &data.user_type, file);
        self.known.insert(key, terrain);
        terrain
    }

    /// What the property `terrain` names, or else the class.
    fn terrain(&self, properties: &Properties, class: &str, file: u32) -> Option<Id<Terrain>> {
        let place = |name: &str| find(self.scope, file, &format!("\"{name}\""));
        match properties.get("terrain") {
            Some(PropertyValue::StringValue(name)) if name.is_empty() => None,
            Some(PropertyValue::StringValue(name)) => {
                self.scope.resolve(Kind::Terrain, name, place(name)).map(Id::new)
            }
            Some(_) => {
                let message = "the property `terrain` must be a string: a terrain's name";
                self.scope.report.error(place("terrain"), message, None);
                None
            }
            None if class.is_empty() => None,
            None => self.class(Kind::Terrain, class, place(class), "terrain").map(Id::new),
        }
    }

    /// The definition that a class names. Games give classes other uses too, so one that names
    /// nothing is only a warning, which an empty `property` silences.
    fn class(&self, kind: Kind, class: &str, span: Span, property: &str) -> Option<usize> {
        let scope = self.scope;
        let found = scope.names.resolve_index(kind, class, Some(scope.pack_at(span)));
        let Err(NameError::Unknown { nearest }) = found else {
            return scope.resolve(kind, class, span);
        };
        let message = format!("no {} is named `{class}`, so this class is ignored", kind.key());
        let silence = || format!("if that is meant, give it an empty property `{property}`");
        let help = nearest.map_or_else(silence, |meant| did_you_mean(class, &meant));
        scope.report.warn(span, message, Some(help));
        None
    }
}
