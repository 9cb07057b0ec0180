//! The files that one map draws on, and the limit on what they come to.

use std::cell::Cell;
use std::collections::BTreeMap;

use quarrel_rules::Limits;
use unicode_normalization::UnicodeNormalization;

use super::element::{Element, Problem, Result, Word};
use super::{json, xml};
use crate::assets::beside;
use crate::diagnostics::report::{Report, Span, suggest};
use crate::maps::MapReader;
use crate::source::folder::is_json_map;

/// A file of the map's own pack.
#[derive(Clone, Copy)]
pub struct File<'a> {
    /// Within the pack.
    pub path: &'a str,
    /// Its place in the report.
    pub number: u32,
}

pub struct Files<'a> {
    report: &'a Report,
    limits: &'a Limits,
    own: BTreeMap<&'a str, u32>,
    /// What is left of the limit on a pack's size, for this map once it is unpacked.
    room: Cell<u64>,
}

impl<'a> Files<'a> {
    pub fn new(maps: &MapReader<'a, '_>, map: File) -> Self {
        let (report, limits) = (&maps.scope.report, maps.limits);
        let pack = |file| report.files.get(file).pack;
        let own = maps.files.iter().filter(|(_, file)| pack(*file) == pack(map.number));
        let own = own.map(|(path, file)| (path.as_str(), *file)).collect();
        Self { report, limits, own, room: Cell::new(limits.pack_bytes) }
    }

    pub fn all(&self) -> impl Iterator<Item = File<'a>> {
        self.own.iter().map(|(&path, &number)| File { path, number })
    }

    /// The tileset or the template that `from` names.
    pub fn named(&self, from: File, source: &Word) -> Result<File<'a>> {
        let relative: String = source.text.nfc().collect();
        let path = beside(from.path, &relative).filter(|_| !relative.contains(':'));
        if let Some((&path, &number)) = path.as_deref().and_then(|it| self.own.get_key_value(it)) {
            return Ok(File { path, number });
        }
        let path = path.unwrap_or(relative);
        let help = suggest(&path, self.own.keys().copied().filter(|it| *it != from.path))
            .unwrap_or_else(|| "keep tilesets and templates in the pack's `maps` folder".into());
        Err(Problem::new(source.span, format!("this pack has no file `{path}`")).with_help(help))
    }

    pub fn parse(&self, file: File) -> Result<Element> {
        let text = &self.report.files.get(file.number).text;
        self.spend(text.len() as u64, Span::new(file.number, 0..0))?;
        if is_json_map(file.path) || file.path.ends_with(".tiled-project") {
            json::parse(text, file.number, self)
        } else {
            xml::parse(text, file.number, self)
        }
    }

    /// A file that must hold a `map`, a `tileset` or a `template`.
    pub fn parse_as(&self, file: File, wanted: &str) -> Result<Element> {
        let root = self.parse(file)?;
        if &*root.name != wanted {
            return Err(Problem::new(root.span, format!("this file is not a {wanted} from Tiled")));
        }
        Ok(root)
    }

    /// Counts memory or work. A little text can stand for a great deal of either.
    pub fn spend(&self, bytes: u64, span: Span) -> Result<()> {
        let limit = self.limits.pack_bytes;
        let past = || format!("this map unpacks to more than the limit of {limit} bytes");
        self.room
            .set(self.room.get().checked_sub(bytes).ok_or_else(|| Problem::new(span, past()))?);
        Ok(())
    }

    pub fn check_depth(&self, depth: usize, span: Span) -> Result<()> {
        let limit = self.limits.nesting;
        if depth > limit as usize {
            let message = format!("this is nested deeper than the limit of {limit}");
            return Err(Problem::new(span, message));
        }
        Ok(())
    }
}

/// Where `part`, which is a slice of a file's `text`, begins.
pub fn span_within(file: u32, text: &str, part: &[u8]) -> Span {
    let start = part.as_ptr().addr().saturating_sub(text.as_ptr().addr()).min(text.len());
    Span::new(file, start..start + 1)
}

pub fn damaged(span: Span, error: impl std::fmt::Display) -> Problem {
    Problem::new(span, format!("this file is damaged: {error}"))
}
