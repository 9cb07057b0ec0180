//! A walk through a map's layers, from the bottom up, that finds what each tile and object means.

use std::collections::HashMap;
use std::rc::Rc;

use quarrel_rules::{Id, Kind, Name, NameError, Terrain, slip_for};

use super::chunks::{self, Chunk};
use super::element::{Element, Problem, Result, Word, whole};
use super::files::{File, Files};
use super::layout::{Layout, Pixels, add};
use super::objects::{Drawing, Object};
use super::properties::Types;
use super::tilesets::{Loaded, TILE_ID, Tilesets};
use super::units::Unit;
use crate::diagnostics::report::{Span, did_you_mean};
use crate::maps::MapReader;
use crate::syntax::tree::{Node, Table, Value};

/// As for a terrain's own `height`.
const HIGHEST: i32 = 1000;

/// What a tile, a shape or a layer says of the ground.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Paint {
    pub terrain: Option<Id<Terrain>>,
    pub height: Option<i16>,
}

impl Paint {
    pub fn or(self, other: Self) -> Self {
        Self { terrain: self.terrain.or(other.terrain), height: self.height.or(other.height) }
    }

    pub fn is_blank(self) -> bool {
        self == Self::default()
    }
}

/// What a layer has from itself and the groups around it.
#[derive(Clone)]
pub struct Inherited {
    pub paint: Paint,
    pub team: Option<Node>,
    pub offset: Pixels,
    /// 0 if it is hidden.
    pub opacity: f64,
}

pub struct TileLayer {
    pub span: Span,
    pub chunks: Vec<Chunk>,
    pub own: Inherited,
}

pub enum Stroke {
    Tiles(TileLayer),
    Shape(Drawing, Paint, Span),
}

/// What one tile says, wherever it is put.
#[derive(Clone, Copy, Default)]
pub struct TileMeaning {
    pub paint: Paint,
    /// From the cell in which it is put to the one over which its tileset's offset draws it.
    pub shift: Pixels,
}

struct Template {
    element: Element,
    object: Object,
}

pub struct Survey<'a, 'b> {
    pub maps: &'a MapReader<'a, 'b>,
    pub files: &'a Files<'a>,
    pub layout: Layout,
    pub tilesets: Tilesets,
    pub types: Types<'a>,
    /// From the bottom up.
    pub strokes: Vec<Stroke>,
    pub units: Vec<Unit>,
    /// By number, for each tile that is used.
    pub tiles: HashMap<u32, TileMeaning>,
    file: File<'a>,
    loaded: Loaded,
    templates: HashMap<u32, Rc<Template>>,
    /// Failing to find a name is slow, since it looks for the nearest.
    classes: HashMap<(Kind, Name), std::result::Result<usize, NameError>>,
}

impl<'a, 'b> Survey<'a, 'b> {
    pub fn new(
        maps: &'a MapReader<'a, 'b>,
        files: &'a Files<'a>,
        file: File<'a>,
        map: &mut Element,
    ) -> Result<Self> {
        let space = maps.rules.and_then(|rules| rules.get("space")?.text());
        let layout = Layout::of(map, space.map_or("square", |space| space))?;
        let mut loaded = Loaded::new();
        let tilesets = Tilesets::take(map, file, files, &mut loaded)?;
        let types = Types::of(file, files)?;
        let (strokes, units, tiles, templates, classes) = Default::default();
        Ok(Self {
            maps,
            files,
            layout,
            tilesets,
            types,
            strokes,
            units,
            tiles,
            file,
            loaded,
            templates,
            classes,
        })
    }

    /// The layers of a map or a group.
    pub fn layers(&mut self, parent: &Element, outer: &Inherited) -> Result<()> {
        for layer in &parent.children {
            if !matches!(&*layer.name, "layer" | "objectgroup" | "group") {
                continue;
            }
            let properties = self.types.properties(layer.class(), "layer", &[layer])?;
            // The class of a layer of objects is as often a note, such as `enemies`.
            let is_quiet = &*layer.name == "objectgroup";
            let opacity = layer.number("opacity")?.unwrap_or(1.0).clamp(0.0, 1.0);
            let own = Inherited {
                paint: self.paint(&properties, layer.class(), is_quiet).or(outer.paint),
                team: team(&properties).or(outer.team.clone()),
                offset: add(outer.offset, layer.pair(["offsetx", "offsety"])?),
                opacity: if layer.flag("visible") == Some(false) {
                    0.0
                } else {
                    outer.opacity * opacity
                },
            };
            match &*layer.name {
                "group" => self.layers(layer, &own)?,
                "objectgroup" => layer.all("object").try_for_each(|it| self.object(it, &own))?,
                _ => {
                    let chunks = chunks::of(layer, self.files)?;
                    let mut last = 0;
                    for (_, number) in chunks.iter().flat_map(Chunk::tiles) {
                        if std::mem::replace(&mut last, number) != number {
                            self.meet(number & TILE_ID, layer.span)?;
                        }
                    }
                    self.strokes.push(Stroke::Tiles(TileLayer { span: layer.span, chunks, own }));
                }
            }
        }
        Ok(())
    }

    fn meet(&mut self, number: u32, span: Span) -> Result<()> {
        const TILE_BYTES: u64 = 64;
        if self.tiles.contains_key(&number) {
            return Ok(());
        }
        self.files.spend(TILE_BYTES, span)?;
        let mut meaning = TileMeaning::default();
        if let Some(tile) = self.tilesets.tile(number) {
            let properties =
                self.types.properties(tile.class(), "tile", tile.element().as_slice())?;
            meaning.paint = self.paint(&properties, tile.class(), false);
            // An offset mostly lines a large picture up with its cell. It moves the terrain only if
            // the picture no longer lies over the middle of that.
            let cell = self.layout.cell;
            let drawn = tile.placement(tile.size()?, cell);
            let [x, y] = drawn.offset;
            let corner = [x - cell[0] / 2.0, y + cell[1] / 2.0 - drawn.size[1]];
            meaning.shift = [0, 1].map(|axis| {
                let (low, high) = (corner[axis], corner[axis] + drawn.size[axis]);
                let inset = cell[axis].min(drawn.size[axis]) / 2.0;
                match () {
                    _ if tile.set.offset[axis] == 0.0 => 0.0,
                    _ if low > 0.0 => low + inset,
                    _ if high < 0.0 => high - inset,
                    _ => 0.0,
                }
            });
        }
        self.tiles.insert(number, meaning);
        Ok(())
    }

    fn object(&mut self, element: &Element, layer: &Inherited) -> Result<()> {
        if self.maps.scope.report.is_full() {
            return Ok(());
        }
        let template = element.word("template").map(|it| self.template(it)).transpose()?;
        let mut object = Object::read(element, &self.tilesets)?;
        if let Some(template) = &template {
            object = object.over(&template.object);
        }
        let tile = object.tile.as_ref();
        let class = object.class.as_ref().or(tile.and_then(|tile| tile.class()));
        let owners = [
            tile.and_then(|it| it.element()),
            template.as_ref().map(|it| &it.element),
            Some(element),
        ];
        let owners = Vec::from_iter(owners.into_iter().flatten());
        let mut properties = self.types.properties(class, "object", &owners)?;
        if let Some(tile) = tile.filter(|_| object.class.is_none()) {
            for (key, value) in self.types.properties(tile.class(), "tile", &[])? {
                properties.entry(key).or_insert(value);
            }
        }
        let named = properties.shift_remove("type");
        let kind = match (&named, class) {
            (Some(node), _) => node.text().filter(|it| !it.is_empty()).map(|_| node.clone()),
            (None, Some(class)) => match self.look_up(Kind::Unit, class) {
                Err(NameError::Unknown { .. }) => None,
                _ => Some(Node::new(Value::Text(class.text.clone()), class.span)),
            },
            (None, None) => None,
        };
        let (at, span) = (element.pair(["x", "y"])?, element.span);
        let drawing = |survey: &Self| -> Result<Drawing> {
            const CORNER_BYTES: u64 = 32;
            let drawing = object.drawing(at, layer.offset, survey.layout)?;
            survey.files.spend(drawing.corners.len() as u64 * CORNER_BYTES, span)?;
            Ok(drawing)
        };
        if let Some(kind) = kind {
            if let Some(team) = team(&properties).or(layer.team.clone()) {
                properties.insert("team".into(), team);
            }
            let unit =
                Unit::new(self, element, object.name.clone(), kind, properties, &drawing(self)?)?;
            self.units.push(unit);
            return Ok(());
        }
        let class = class.filter(|_| named.is_none());
        if let Some(class) = class.filter(|_| !properties.contains_key("terrain")) {
            self.warn_of_stray(class, &[Kind::Unit, Kind::Terrain], "type");
        }
        let mut paint = self.paint(&properties, class, true);
        if !object.is_mark() {
            paint = paint.or(layer.paint);
        }
        if !paint.is_blank() {
            let drawing = drawing(self)?;
            self.strokes.push(Stroke::Shape(drawing, paint, span));
        }
        Ok(())
    }

    fn template(&mut self, source: &Word) -> Result<Rc<Template>> {
        let file = self.files.named(self.file, source)?;
        if let Some(known) = self.templates.get(&file.number) {
            return Ok(known.clone());
        }
        let mut root = self.files.parse_as(file, "template")?;
        let tilesets = Tilesets::take(&mut root, file, self.files, &mut self.loaded)?;
        let element = root.children.into_iter().find(|it| &*it.name == "object");
        let element =
            element.ok_or_else(|| Problem::new(root.span, "this template has no object"))?;
        if let Some(inner) = element.word("template") {
            return Err(Problem::new(inner.span, "only a map's own objects can have a template"));
        }
        let template = Rc::new(Template { object: Object::read(&element, &tilesets)?, element });
        self.templates.insert(file.number, template.clone());
        Ok(template)
    }

    /// What the properties `terrain` and `height` say. Without the first, a class may name a terrain.
    pub fn paint(&mut self, properties: &Table, class: Option<&Word>, is_quiet: bool) -> Paint {
        let scope = self.maps.scope;
        for (key, node) in properties {
            let spelt = ["terrain", "height", "team"]
                .into_iter()
                .find(|it| key.trim().eq_ignore_ascii_case(it));
            let meant = spelt.or_else(|| slip_for(key, ["terrain"]));
            if let Some(meant) = meant.filter(|meant| !properties.contains_key(*meant)) {
                let message = format!("the property `{key}` is ignored");
                scope.report.warn(node.key, message, Some(did_you_mean(key, meant)));
            }
        }
        let terrain = match (properties.get("terrain"), class) {
            (Some(node), _) => match node.text() {
                Some(name) if name.is_empty() => None,
                Some(name) => scope.resolve(Kind::Terrain, name, node.span),
                None => {
                    let message = "the property `terrain` must be a string: a terrain's name";
                    scope.report.error(node.span, message, None);
                    None
                }
            },
            (None, Some(class)) => match self.look_up(Kind::Terrain, class) {
                Err(NameError::Unknown { nearest }) => {
                    if !is_quiet || nearest.is_some() {
                        self.warn_of_stray(class, &[Kind::Terrain], "terrain");
                    }
                    None
                }
                _ => scope.resolve(Kind::Terrain, &class.text, class.span),
            },
            (None, None) => None,
        };
        let height = properties.get("height").and_then(|node| {
            let height = match &node.value {
                Value::Text(text) if text.is_empty() => return None,
                Value::Text(text) => whole(text),
                Value::Whole(height) => i16::try_from(*height).ok(),
                _ => None,
            };
            let height = height.filter(|&it| i32::from(it).abs() <= HIGHEST);
            if height.is_none() {
                let message = format!("a `height` is a whole number from -{HIGHEST} to {HIGHEST}");
                scope.report.error(node.span, message, None);
            }
            height
        });
        Paint { terrain: terrain.map(Id::new), height }
    }

    fn look_up(&mut self, kind: Kind, class: &Word) -> std::result::Result<usize, NameError> {
        let scope = self.maps.scope;
        let find = || scope.names.resolve_index(kind, &class.text, Some(scope.pack_at(class.span)));
        self.classes.entry((kind, class.text.clone())).or_insert_with(find).clone()
    }

    /// Games give classes other uses too, so one that names none of these `kinds` is only a
    /// warning, which an empty `property` silences.
    fn warn_of_stray(&mut self, class: &Word, kinds: &[Kind], property: &str) {
        let mut meant = None;
        for &kind in kinds {
            let Err(NameError::Unknown { nearest }) = self.look_up(kind, class) else { return };
            meant = meant.or(nearest.map(|name| (kind, did_you_mean(&class.text, &name))));
        }
        let silence =
            || (kinds[0], format!("if that is meant, give it an empty property `{property}`"));
        let (kind, help) = meant.unwrap_or_else(silence);
        let message =
            format!("no {} is named `{}`, so this class is ignored", kind.key(), class.text);
        self.maps.scope.report.warn(class.span, message, Some(help));
    }
}

/// The property `team`, if it names one. A number is a name too.
pub fn team(properties: &Table) -> Option<Node> {
    let node = properties.get("team")?;
    match &node.value {
        Value::Text(name) if name.is_empty() => None,
        Value::Whole(number) => {
            Some(Node { value: Value::Text(number.to_string().into()), ..node.clone() })
        }
        _ => Some(node.clone()),
    }
}
