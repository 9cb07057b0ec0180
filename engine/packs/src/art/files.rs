//! Which file a path means, once mods have replaced some.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;
use quarrel_rules::{Id, NameError};
use unicode_normalization::UnicodeNormalization;

use super::aseprite::Sheet;
use super::{ArtFile, Cel};
use crate::assets::{Asset, Facts, REPLACES, Sort, beside};
use crate::diagnostics::report::{Span, did_you_mean, suggest};
use crate::source::MANIFEST;
use crate::syntax::tree::Node;
use crate::typed::scope::{Scope, bare};
use crate::{Diagnostic, PackSource, Sources};

/// An asset, and where it is.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub pack: usize,
    pub path: &'a str,
    pub asset: &'a Asset,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Picture,
    PictureOrSheet,
    Sound,
}

/// A message, and how to mend it.
pub type Problem = (String, Option<String>);

/// A pack, and a path in it.
type Place<'a> = (usize, &'a str);

pub struct ArtFiles<'a> {
    pub scope: &'a Scope,
    packs: &'a [PackSource],
    /// By the pack, the path without its ending, and the sort of what each replaces.
    replacements: BTreeMap<(usize, &'a str, Option<Sort>), File<'a>>,
    /// Those in use, by hash.
    used: RefCell<IndexMap<&'a str, &'a Asset>>,
    /// The faulty ones that have been reported where they are named.
    reported: RefCell<HashSet<Place<'a>>>,
    sheets: RefCell<HashMap<Place<'a>, Option<Rc<Sheet>>>>,
}

fn key(pack: usize, path: &str) -> (usize, &str, Option<Sort>) {
    (pack, path.rsplit_once('.').map_or(path, |(stem, _)| stem), Sort::of(path))
}

impl<'a> ArtFiles<'a> {
    pub fn new(sources: &'a Sources, scope: &'a Scope) -> Self {
        let (replacements, used, reported, sheets) = Default::default();
        let mut files = Self { scope, packs: &sources.packs, replacements, used, reported, sheets };
        let originals: HashSet<_> = files.all().map(|it| key(it.pack, it.path)).collect();
        for file in files.all().filter(|file| file.path.starts_with(REPLACES)) {
            let (name, path) = file.path[REPLACES.len()..].split_once('/').unwrap_or_default();
            let manifest = sources.packs[file.pack].files.get(MANIFEST);
            match sources.packs.iter().position(|pack| pack.name == name) {
                Some(pack) if originals.contains(&key(pack, path)) => {
                    files.replacements.insert(key(pack, path), file);
                }
                // A pack that it names may be an optional one.
                None if !name.is_empty() && manifest.is_some_and(|text| text.contains(name)) => {}
                _ => {
                    let help =
                        "its path must be `replaces/PACK/`, then that of a file in that pack";
                    files.warn(file, "this file replaces nothing".into(), Some(help.into()));
                }
            }
        }
        files
    }

    fn all(&self) -> impl Iterator<Item = File<'a>> + use<'a> {
        self.packs.iter().enumerate().flat_map(|(pack, source)| {
            source.assets.iter().map(move |(path, asset)| File { pack, path, asset })
        })
    }

    fn shown(&self, file: File) -> String {
        self.packs[file.pack].shown(file.path)
    }

    fn warn(&self, file: File, message: String, help: Option<String>) {
        let found = Diagnostic::error(message, help).in_file(&self.shown(file));
        self.scope.report.push(found.into_warning());
    }

    /// The file that `node` names, or `None` once that is reported. A path is one in the pack that
    /// wrote it, or else in one that this depends on. `PACK:path` says which.
    pub fn named(&self, node: &Node, wanted: Wanted) -> Option<File<'a>> {
        let name = node.text().filter(|_| !self.scope.report.would_drop_error(node.span))?;
        let path: String = bare(name).trim_start_matches("./").nfc().collect();
        let holders = (0..self.packs.len()).filter(|&it| self.packs[it].assets.contains_key(&path));
        let pack = match self.scope.choose(name, &Vec::from_iter(holders.map(Id::new)), node.span) {
            Ok(pack) => pack,
            Err(NameError::Unknown { .. }) => self.scope.pack_at(node.span),
            Err(error) => {
                self.scope.refuse("file", name, &error, node.span);
                return None;
            }
        };
        let is_elsewhere =
            name.split_once(':').is_some_and(|(it, _)| it != &**self.scope.pack_name(pack));
        let found = self.find(pack.index(), if is_elsewhere { name } else { &path }, wanted);
        found.map_err(|(message, help)| self.scope.report.error(node.span, message, help)).ok()
    }

    /// The picture that a sheet or a tileset at `from` names.
    pub fn picture_beside(
        &self,
        pack: usize,
        from: &str,
        relative: &str,
    ) -> Result<File<'a>, Problem> {
        let relative: String = relative.nfc().collect();
        let path =
            beside(from, &relative).filter(|_| !relative.contains(':')).ok_or_else(|| {
                (format!("`{relative}` is outside this pack"), Some("move it into the pack".into()))
            })?;
        self.find(pack, &path, Wanted::Picture).map_err(|(message, help)| {
            let own = || format!("its path starts at the folder that holds `{from}`");
            (message, help.map(|_| self.nearest(&path).unwrap_or_else(own)))
        })
    }

    fn find(&self, pack: usize, path: &str, wanted: Wanted) -> Result<File<'a>, Problem> {
        let (fits, what) = match (wanted, Sort::of(path)) {
            (Wanted::Sound, sort) => (sort == Some(Sort::Sound), "an Ogg or a WAV sound"),
            (Wanted::PictureOrSheet, Some(Sort::Sheet)) => (true, ""),
            (_, sort) => (sort == Some(Sort::Picture), "a PNG, WebP or SVG picture"),
        };
        let held = self.packs.get(pack).and_then(|source| source.assets.get_key_value(path));
        if !fits {
            let help = held.is_none().then(|| self.nearest(path)).flatten();
            return Err((format!("`{path}` is not {what}"), help));
        }
        let Some((path, asset)) = held else {
            let help = self.nearest(path).unwrap_or_else(|| match Sort::of(path) {
                Some(Sort::Sheet) => "a sheet's JSON has `frames`, and lies outside `maps`".into(),
                _ => "a path starts at the folder that holds pack.toml".into(),
            });
            return Err((format!("there is no file `{path}`"), Some(help)));
        };
        let file = self.replacements.get(&key(pack, path)).copied();
        let file = file.unwrap_or(File { pack, path, asset });
        if let Facts::Faulty { reason } = &file.asset.facts {
            self.reported.borrow_mut().insert((file.pack, file.path));
            return Err((format!("`{}` {reason}", self.shown(file)), None));
        }
        Ok(file)
    }

    /// The same file in another folder or with another ending, or else one that is spelt nearly so.
    fn nearest(&self, path: &str) -> Option<String> {
        let stem = |path: &str| {
            let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
            name.split('.').next().unwrap_or(name).to_lowercase()
        };
        let (wanted, sort) = (stem(path), Sort::of(path));
        let paths =
            || self.all().map(|it| it.path).filter(|it| sort.is_none() || Sort::of(it) == sort);
        let namesake = paths().find(|other| stem(other) == wanted && *other != path);
        namesake.map(|meant| did_you_mean(path, meant)).or_else(|| suggest(path, paths()))
    }

    /// A whole picture as one frame.
    pub fn cel(&self, file: File<'a>) -> Cel {
        Cel::new(self.number(file.asset), [0, 0], file.asset.size().unwrap_or_default())
    }

    /// A sheet's JSON, which is read and reported once however many name it.
    pub fn sheet(&self, file: File<'a>, text: &str) -> Option<Rc<Sheet>> {
        let read = || {
            let picture = |name: &str| {
                // Aseprite writes the whole path that the picture had when it was exported.
                let last = name.rsplit(['/', '\\']).next().unwrap_or(name);
                let find = |name| self.picture_beside(file.pack, file.path, name);
                find(name).or_else(|_| find(last)).map(|picture| self.cel(picture))
            };
            let report = |(line, (message, help)): (u32, Problem)| {
                let found = Diagnostic::at_line(&self.shown(file), text, line, message, help);
                self.scope.report.push(found);
            };
            Sheet::read(text, picture).map_err(report).ok().map(Rc::new)
        };
        self.sheets.borrow_mut().entry((file.pack, file.path)).or_insert_with(read).clone()
    }

    /// Its place among the files that are in use.
    pub fn number(&self, asset: &'a Asset) -> usize {
        self.used.borrow_mut().insert_full(&asset.hash, asset).0
    }

    /// Counts frames against the limit on a load, since many definitions may inherit a long sheet.
    pub fn spend(&self, cels: usize, span: Span) -> Option<()> {
        const CEL_BYTES: u64 = 128;
        self.scope
            .report
            .try_spend(cels as u64 * CEL_BYTES, self.scope.pack_bytes, span)
            .then_some(())
    }

    /// The files in use. A faulty file that nothing names is only a warning.
    pub fn finish(&self) -> Vec<ArtFile> {
        const MOST_WARNINGS: usize = 20;
        let reported = self.reported.borrow();
        let unnamed = self.all().filter(|file| !reported.contains(&(file.pack, file.path)));
        let faulty = unnamed.filter_map(|file| match &file.asset.facts {
            Facts::Faulty { reason } => Some((file, format!("this file {reason}"))),
            _ => None,
        });
        faulty.take(MOST_WARNINGS).for_each(|(file, message)| self.warn(file, message, None));
        let used = self.used.borrow();
        used.values().map(|it| ArtFile { hash: it.hash.clone(), size: it.size() }).collect()
    }
}
