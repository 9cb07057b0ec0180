//! A scenario's `map`: rows of symbols, a file of them, a map from Tiled, or a size.

#[cfg(feature = "tiled")]
mod tiled;
mod variants;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use indexmap::IndexSet;
use quarrel_rules::{BlankMap, Ground, Id, Kind, Limits, NameError, Terrain, UnitType, nearest};
use unicode_normalization::UnicodeNormalization;

use self::variants::Variants;
use crate::Sources;
use crate::art::{ArtFiles, TileMap};
use crate::diagnostics::report::Span;
use crate::merge::draft::Drafts;
use crate::source::folder::{is_json_map, is_tiled_project};
use crate::syntax::tree::Node;
use crate::typed::scope::{Scope, bare};

/// The most kinds of terrain that one map can hold.
const PALETTE: usize = 256;

pub type Symbols = HashMap<char, Id<Terrain>>;

/// The terrain that each symbol stands for. A pack's own wins over that of `std`.
pub fn symbols(drafts: &Drafts, scope: &Scope) -> Symbols {
    let mut symbols = Symbols::new();
    for (index, terrain) in drafts.of(Kind::Terrain).enumerate() {
        let Some(node) = terrain.tree.get("symbol").filter(|_| !terrain.tree.flag("disabled"))
        else {
            continue;
        };
        let Some(symbol) = node.text().and_then(|text| text.parse::<char>().ok()) else { continue };
        if symbol.is_whitespace() {
            scope.report.error(node.span, "a symbol cannot be a space, which maps drop", None);
        }
        let Some(other) = symbols.insert(symbol, Id::new(index)) else { continue };
        let other = drafts.get(Kind::Terrain, other.index());
        if other.pack.index() > 0 || terrain.pack.index() == 0 {
            let (first, second) = (&other.name, &terrain.name);
            let message =
                format!("the terrains `{first}` and `{second}` both have the symbol `{symbol}`");
            let help = format!("`{first}` is at {}", scope.report.files.place(other.heading()));
            let span =
                if terrain.own.get("symbol").is_some() { node.span } else { terrain.heading() };
            scope.report.error(span, message, Some(help));
        }
    }
    symbols
}

/// Adds the packs' map files to the report's, and returns each with its path in its pack.
pub fn register(sources: &Sources, scope: &mut Scope) -> Vec<(String, u32)> {
    let mut maps = Vec::new();
    for (index, pack) in sources.packs.iter().enumerate() {
        for (path, text) in &pack.files {
            if path.starts_with("maps/") || is_tiled_project(path) {
                let file =
                    scope.report.files.add(Id::new(index), &pack.name, &pack.shown(path), text);
                maps.push((path.clone(), file));
            }
        }
    }
    maps
}

pub struct MapReader<'a, 'b> {
    #[cfg_attr(not(feature = "tiled"), expect(dead_code))]
    pub art: &'a ArtFiles<'b>,
    /// The picture of a map from Tiled.
    pub tiles: Cell<Option<TileMap>>,
    pub scope: &'a Scope,
    pub limits: &'a Limits,
    pub symbols: &'a Symbols,
    pub files: &'a [(String, u32)],
    /// The `[rules]` table.
    pub rules: Option<&'a Node>,
    /// The columns and rows that each type of unit covers.
    #[cfg_attr(not(feature = "tiled"), expect(dead_code))]
    pub footprints: Vec<(u32, u32)>,
    /// The `height` of each terrain.
    #[cfg_attr(not(feature = "tiled"), allow(dead_code))]
    pub heights: Vec<i32>,
    pub additions: OnceCell<Additions>,
    pub variants: RefCell<Variants>,
}

/// What a map adds to its scenario.
pub struct Additions {
    /// Each `[[unit]]`, and the type that it has in place of the one named there.
    pub units: Vec<(Node, Option<Id<UnitType>>)>,
    /// Each `[[obstacle]]`, and its terrain.
    pub obstacles: Vec<(Node, Id<Terrain>)>,
    /// The `[team]` table.
    pub teams: Option<Node>,
}

/// What a scenario calls the map at `path`. A tileset or a template is no map.
fn map_name(path: &str) -> Option<&str> {
    let path = path.strip_prefix("maps/")?;
    [".txt", ".tmx", ".tmj", ".json"].into_iter().find_map(|end| path.strip_suffix(end))
}

impl MapReader<'_, '_> {
    pub fn blank(&self, map: &BlankMap, node: &Node) -> Option<Ground> {
        let (width, height) = map.size;
        self.check_size(width as usize, height as usize, node.get("size")?.span)?;
        let floor = self.symbols.get(&'.').copied().unwrap_or_default();
        let edge = |x, y| x == 0 || y == 0 || x == width - 1 || y == height - 1;
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let tiles = cells.map(|(x, y)| u8::from(map.border.is_some() && edge(x, y))).collect();
        Some(Ground {
            width,
            height,
            palette: [floor].into_iter().chain(map.border).collect(),
            tiles,
        })
    }

    /// The map that `text`, the value of `node`, draws or names.
    pub fn written(&self, text: &str, node: &Node) -> Option<Ground> {
        let (scope, files) = (self.scope, &self.scope.report.files);
        // Files' names have their accents composed.
        let name: String = bare(text).nfc().collect();
        let wanted = Some(&*name);
        let named = || {
            self.files.iter().filter(|(path, _)| {
                map_name(path).is_some()
                    && [map_name(path), path.strip_prefix("maps/")].contains(&wanted)
            })
        };
        let mut holders: Vec<_> = named().map(|(_, file)| files.get(*file).pack).collect();
        holders.dedup();
        let could_be_name = text.starts_with(char::is_alphabetic)
            && !text.contains('\n')
            && !text.chars().all(|symbol| self.symbols.contains_key(&symbol));
        match scope.choose(text, &holders, node.span) {
            Ok(pack) => {
                let own = named().filter(|(_, file)| files.get(*file).pack == pack);
                // JSON beside another map of its name is an export of that.
                let (exports, originals): (Vec<_>, Vec<_>) =
                    own.partition(|(path, _)| is_json_map(path));
                let mut own = if originals.is_empty() { exports } else { originals }.into_iter();
                let (path, file) = own.next().map(|(path, file)| (path, *file))?;
                if let Some((other, _)) = own.next() {
                    let [path, other] = [path, other].map(|it| it.trim_start_matches("maps/"));
                    let message = format!("`{text}` could be `{path}` or `{other}`");
                    scope.report.error(node.span, message, Some("write its ending too".into()));
                    return None;
                }
                if !path.ends_with(".txt") {
                    return self.tiled(path, file, node);
                }
                let text = &files.get(file).text;
                self.rows(text, Span::new(file, 0..text.len()))
            }
            Err(NameError::Unknown { .. }) if !could_be_name => {
                self.rows(text, self.inside(node.span))
            }
            Err(NameError::Unknown { .. }) => {
                let nearest =
                    nearest(text, self.files.iter().filter_map(|(path, _)| map_name(path)));
                let error = NameError::Unknown { nearest: nearest.map(Into::into) };
                scope.refuse("map", text, &error, node.span);
                None
            }
            Err(error) => {
                scope.refuse("map", text, &error, node.span);
                None
            }
        }
    }

    /// The Tiled map at `path` within its pack.
    #[cfg(feature = "tiled")]
    fn tiled(&self, path: &str, file: u32, _: &Node) -> Option<Ground> {
        tiled::read(self, path, file)
    }

    #[cfg(not(feature = "tiled"))]
    fn tiled(&self, path: &str, _: u32, mention: &Node) -> Option<Ground> {
        let message = format!(
            "`{path}` is a Tiled map, and this program was built without the Cargo feature `tiled`"
        );
        let help = "turn that feature of `quarrel-host` on, or write the map as rows of symbols";
        self.scope.report.error(mention.span, message, Some(help.into()));
        None
    }

    /// The part of a TOML string that follows its opening quotes.
    fn inside(&self, string: Span) -> Span {
        let text = &self.scope.report.files.get(string.file).text;
        let raw = text.get(string.start as usize..).unwrap_or_default();
        let openings = ["\"\"\"\n", "'''\n", "\"\"\"", "'''"];
        let opening = openings.into_iter().find(|opening| raw.starts_with(opening));
        Span { start: string.start + opening.map_or(1, str::len) as u32, ..string }
    }

    /// Where a byte of a row was written. Escapes in a string may shift it, but not out of `within`.
    fn locate(&self, within: Span, row: usize, byte: usize) -> Span {
        let text = &self.scope.report.files.get(within.file).text;
        let raw = text.get(within.start as usize..within.end as usize).unwrap_or_default();
        let skipped: usize = raw.split_inclusive('\n').take(row).map(str::len).sum();
        let start = within.start as usize + (skipped + byte).min(raw.len().saturating_sub(1));
        Span::new(within.file, start..start)
    }

    fn check_size(&self, width: usize, height: usize, span: Span) -> Option<()> {
        // The default is all that a grid can hold, so a host can only lower it.
        let most = self.limits.map_side.min(Limits::default().map_side) as usize;
        let message = match (width.min(height), width.max(height)) {
            (0, _) => "this map is empty".into(),
            (_, side) if side > most => {
                format!("this map is {width} x {height}, and the limit is {most} x {most}")
            }
            _ => return Some(()),
        };
        self.scope.report.error(span, message, None);
        None
    }

    fn rows(&self, text: &str, within: Span) -> Option<Ground> {
        let report = &self.scope.report;
        let first = text.lines().take_while(|line| line.trim().is_empty()).count();
        let rows = || text.trim_end().lines().map(str::trim_end).enumerate().skip(first);
        let indent_of = |row: &str| row.len() - row.trim_start_matches([' ', '\t']).len();
        let filled = rows().filter(|(_, row)| !row.is_empty());
        let indent = filled.map(|(_, row)| indent_of(row)).min().unwrap_or(0);
        let rows = || rows().map(|(line, row)| (line, row.get(indent..).unwrap_or_default()));
        let (width, height) =
            (rows().next().map_or(0, |(_, row)| row.chars().count()), rows().count());
        self.check_size(width, height, self.locate(within, first, indent))?;
        let mut palette = IndexSet::new();
        let mut tiles = Vec::with_capacity(width * height);
        let mut unknown = IndexSet::new();
        // Runs of one symbol are the rule, and spare two look-ups a cell.
        let mut last = None;
        for (line, row) in rows().take_while(|_| !report.is_full()) {
            let length = row.chars().count();
            if length != width {
                let message =
                    format!("this row of the map has {length} cells, and the first has {width}");
                report.error(self.locate(within, line, indent), message, None);
                return None;
            }
            for (byte, symbol) in row.char_indices() {
                if last.is_none_or(|(before, _)| before != symbol) {
                    let terrain = self.symbols.get(&symbol);
                    last = terrain.map(|&terrain| (symbol, palette.insert_full(terrain).0 as u8));
                }
                match last {
                    Some((_, tile)) => tiles.push(tile),
                    None if unknown.insert(symbol) && !report.is_full() => {
                        self.refuse_symbol(symbol, self.locate(within, line, indent + byte));
                    }
                    None => {}
                }
            }
        }
        if palette.len() > PALETTE {
            report.error(within, format!("a map can use at most {PALETTE} terrains"), None);
        }
        (tiles.len() == width * height && palette.len() <= PALETTE).then(|| Ground {
            width: width as u32,
            height: height as u32,
            palette: palette.into_iter().collect(),
            tiles,
        })
    }

    fn refuse_symbol(&self, symbol: char, span: Span) {
        if !self.scope.may_be_in_unparsed_file("terrain") {
            let mut known: Vec<_> = self.symbols.keys().map(char::to_string).collect();
            known.sort();
            let help = format!("the symbols are `{}`", known.join("`, `"));
            self.scope.report.error(
                span,
                format!("no terrain has the symbol `{symbol}`"),
                Some(help),
            );
        }
    }
}
