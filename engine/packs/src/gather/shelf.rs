//! The packs found so far, and the search for one more.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use quarrel_rules::{Limits, STD};

use crate::folder::{is_hidden, read_file, read_pack, shown};
use crate::manifest::{Manifest, name_in};
use crate::order::order;
use crate::report::{Report, Span, suggest, suggest_or_list};
use crate::sources::MANIFEST;
use crate::{Diagnostic, Library, PackSource};

pub struct Found {
    pub source: PackSource,
    manifest: Manifest,
}

pub struct Shelf<'a> {
    pub library: &'a Library,
    pub limits: &'a Limits,
    pub report: Report,
    /// One for each name.
    pub packs: Vec<Found>,
    /// What came of each folder that has been opened.
    opened: HashMap<PathBuf, Option<usize>>,
    /// The names of packs whose errors are reported, and which are not also missing.
    unreadable: Vec<String>,
}

impl<'a> Shelf<'a> {
    pub fn new(library: &'a Library, limits: &'a Limits) -> Self {
        let (report, opened) = Default::default();
        Self { library, limits, report, packs: Vec::new(), opened, unreadable: Vec::new() }
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.packs.iter().position(|pack| pack.source.name == name)
    }

    pub fn can_list(&self, pack: &str) -> bool {
        Path::new(pack).join(MANIFEST).is_file()
            || self.library.pack_names().iter().any(|n| n == pack)
    }

    /// A pack as a request names it: a folder, or else a shipped pack.
    pub fn listed(&mut self, pack: &str) -> Option<usize> {
        let path = Path::new(pack);
        if path.join(MANIFEST).is_file() {
            return self.folder(path);
        }
        if self.can_list(pack) {
            return self.named(pack).or_else(|| self.shipped(pack));
        }
        let shipped = self.library.pack_names();
        self.report.push(match path.is_dir() {
            true => Diagnostic::error(format!("the folder `{pack}` has no {MANIFEST}"), None),
            false => Diagnostic::error(
                format!("no pack or folder is named `{pack}`"),
                suggest_or_list(pack, shipped.iter().map(String::as_str)),
            ),
        });
        None
    }

    /// The pack in a folder, or the one of its name that was found first.
    pub fn folder(&mut self, path: &Path) -> Option<usize> {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Some(&known) = self.opened.get(&path) {
            return known;
        }
        let index = self.add(read_pack(&path, self.limits, &self.report));
        self.opened.insert(path, index);
        index
    }

    fn shipped(&mut self, name: &str) -> Option<usize> {
        self.add(self.library.open(name, self.limits, &self.report)?)
    }

    fn add(&mut self, mut source: PackSource) -> Option<usize> {
        let Some(manifest) = Manifest::read(&source, self.limits, &mut self.report) else {
            self.unreadable.extend(source.files.get(MANIFEST).and_then(|text| name_in(text)));
            return None;
        };
        source.name = manifest.fields.name.clone();
        if let Some(first) = self.named(&source.name) {
            self.passed_over(first, &place(&source));
            return Some(first);
        }
        let shipped = self.library.open(&source.name, self.limits, &Report::default());
        // The folder that a shipped pack was made from is no second pack.
        let shadowed = shipped.filter(|shipped| shipped.files != source.files);
        self.packs.push(Found { source, manifest });
        if let Some(shipped) = shadowed {
            self.passed_over(self.packs.len() - 1, &place(&shipped));
        }
        Some(self.packs.len() - 1)
    }

    fn passed_over(&self, winner: usize, loser: &str) {
        let source = &self.packs[winner].source;
        let (name, used) = (&source.name, place(source));
        let message = format!("the pack `{name}` is in two places: using {used}, and not {loser}");
        let help =
            "listed packs win, then those beside the pack that needs them, then shipped ones";
        self.report.push(Diagnostic::error(message, Some(help.into())).into_warning());
    }

    /// The pack called `name`, which the text at `span` needs.
    pub fn needed(&mut self, name: &str, beside: Option<&Path>, span: Span) -> Option<usize> {
        let neighbours = beside.map(|folder| packs_in(folder, self.limits)).unwrap_or_default();
        let mut nearby: Vec<_> = neighbours.iter().filter(|(found, _)| found == name).collect();
        nearby.sort_by_key(|(_, path)| !path.ends_with(name));
        let found = match (self.named(name), nearby.first()) {
            (Some(listed), _) => Some(listed),
            _ if self.unreadable.iter().any(|broken| broken == name) => return None,
            (None, Some((_, path))) => Some(self.folder(path)?),
            (None, None) => self.shipped(name),
        };
        let Some(found) = found else {
            let mut known = self.library.pack_names();
            known.extend(self.packs.iter().map(|pack| pack.source.name.clone()));
            known.extend(neighbours.iter().map(|(name, _)| name.clone()));
            let help =
                suggest(name, known.iter().map(String::as_str).filter(|known| *known != name))
                    .unwrap_or_else(|| "list its folder too, or put that beside this one".into());
            self.report.error(span, format!("cannot find the pack `{name}`"), Some(help));
            return None;
        };
        for (_, path) in nearby {
            if self.opened.insert(path.clone(), Some(found)).is_none() {
                self.passed_over(found, &format!("`{}`", shown(path)));
            }
        }
        Some(found)
    }

    /// Adds what the `listed` packs depend on, and returns them all in load order.
    pub fn complete(mut self, listed: &[usize]) -> (Vec<PackSource>, Report) {
        // A dependency that nobody listed takes the place of the first pack that needs it.
        let mut ranks: HashMap<usize, usize> = HashMap::new();
        for (rank, &pack) in listed.iter().enumerate() {
            let mut waiting = vec![pack];
            while let Some(pack) = waiting.pop() {
                if ranks.contains_key(&pack) {
                    continue;
                }
                ranks.insert(pack, rank);
                let Found { source, manifest } = &self.packs[pack];
                let beside = source.folder.as_deref().and_then(Path::parent).map(Path::to_path_buf);
                let names = manifest.fields.depends.keys().filter(|name| *name != STD);
                let needs: Vec<_> =
                    names.map(|name| (name.clone(), manifest.mention("depends", name))).collect();
                for (name, span) in needs {
                    let found = self.needed(&name, beside.as_deref(), span);
                    waiting.extend(found.filter(|found| !listed.contains(found)));
                }
            }
        }
        let ranked = |pack| Some((&self.packs[pack], *ranks.get(&pack)?));
        let (needed, ranks): (Vec<_>, Vec<_>) = (0..self.packs.len()).filter_map(ranked).unzip();
        let manifests: Vec<_> = needed.iter().map(|pack| &pack.manifest).collect();
        let order = order(&manifests, &ranks, &self.report);
        (order.into_iter().map(|pack| needed[pack].source.clone()).collect(), self.report)
    }
}

fn place(pack: &PackSource) -> String {
    match (&pack.folder, &*pack.root) {
        (None, name) => format!("the shipped `{name}`"),
        (Some(_), "") => "`.`".into(),
        (Some(_), root) => format!("`{root}`"),
    }
}

/// The names and canonical paths of the packs that lie directly in `folder`.
fn packs_in(folder: &Path, limits: &Limits) -> Vec<(String, PathBuf)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut packs: Vec<_> = entries
        .filter(|entry| !is_hidden(&entry.file_name().to_string_lossy()))
        .filter_map(|entry| {
            let manifest = Some(entry.path().join(MANIFEST)).filter(|path| path.is_file())?;
            let name = read_file(&manifest, limits).ok().and_then(|text| name_in(&text));
            // One that gives no name is opened under its folder's, so that its error is shown.
            let name = name.unwrap_or_else(|| entry.file_name().to_string_lossy().into());
            Some((name, entry.path().canonicalize().ok()?))
        })
        .collect();
    packs.sort();
    packs
}
