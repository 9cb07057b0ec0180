//! The packs found so far, and the search for one more.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use quarrel_rules::{Limits, STD};

use crate::bundle::{is_bundle, peek};
use crate::folder::{read_pack, shown};
use crate::manifest::{Manifest, name_in};
use crate::misnamed::pack_case_help;
use crate::nearby::{Nearby, all_in, bundles_in, packs_in};
use crate::order::order;
use crate::report::{Report, Span, suggest, suggest_or_list};
use crate::sources::MANIFEST;
use crate::{Bundle, Diagnostic, Library, PackSource};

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
    /// The packs that bundles bring, in case they are needed.
    carried: Vec<PackSource>,
    installed: Nearby,
    /// What came of each path that has been opened.
    opened: HashMap<PathBuf, Option<usize>>,
    /// The names of packs whose errors are reported, and which are not also missing.
    unreadable: Vec<String>,
}

impl<'a> Shelf<'a> {
    pub fn new(library: &'a Library, limits: &'a Limits) -> Self {
        let (report, packs, opened, unreadable) = Default::default();
        let carried = library.replacements.values().flat_map(|it| it.carried()).cloned().collect();
        let installed = library.installed.iter().flat_map(|it| all_in(it, limits)).collect();
        Self { library, limits, report, packs, carried, installed, opened, unreadable }
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.packs.iter().position(|pack| pack.source.name == name)
    }

    /// The pack of this name that is listed, or that a bundle brings.
    pub fn at_hand(&mut self, name: &str) -> Option<usize> {
        self.named(name).or_else(|| {
            let replacement = self.library.replacements.get(name).map(|bundle| bundle.source());
            let source = replacement.or(self.carried.iter().find(|pack| pack.name == name));
            self.add(source?.clone())
        })
    }

    /// The names that need no path.
    fn known(&self) -> Vec<String> {
        let mut names = self.library.pack_names();
        names.extend(self.installed.iter().map(|(name, _)| name.clone()));
        names.extend(self.carried.iter().map(|pack| pack.name.clone()));
        names.sort();
        names.dedup();
        names
    }

    pub fn can_list(&self, pack: &str) -> bool {
        is_pack(Path::new(pack)) || self.known().iter().any(|name| name == pack)
    }

    /// A pack as a request names it: a folder or a bundle, or else by its name.
    pub fn listed(&mut self, pack: &str) -> Option<usize> {
        let (path, is_replaced) = (Path::new(pack), self.library.replacements.contains_key(pack));
        if is_pack(path) && !is_replaced {
            return self.open(path);
        }
        if is_replaced || self.can_list(pack) {
            return self.at_hand(pack).or_else(|| self.stocked(pack));
        }
        let (message, help) = match () {
            _ if path.is_dir() => {
                (format!("the folder `{pack}` has no {MANIFEST}"), pack_case_help(path))
            }
            _ if path.is_file() => (
                format!("the file `{pack}` is no bundle"),
                Some("a pack is a folder, or a zip file from `quarrel bundle`".into()),
            ),
            _ => (
                format!("no pack or folder is named `{pack}`"),
                pack_case_help(path)
                    .or(suggest_or_list(pack, self.known().iter().map(String::as_str))),
            ),
        };
        self.report.push(Diagnostic::error(message, help));
        None
    }

    /// The pack in a folder or a bundle, or the one of its name that was found first.
    pub fn open(&mut self, path: &Path) -> Option<usize> {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Some(&known) = self.opened.get(&path) {
            return known;
        }
        let mut packs = read(&path, self.limits, &self.report).into_iter();
        let index = packs.next().and_then(|own| self.add(own));
        if index.is_none() && path.is_file() {
            self.unreadable.extend(peek(&path, self.limits));
        }
        // A bundle that was passed over brings nothing.
        if index.is_some_and(|index| self.packs[index].source.folder.as_ref() == Some(&path)) {
            self.carried.extend(packs);
        }
        self.opened.insert(path, index);
        index
    }

    /// An installed pack, or else a shipped one.
    fn stocked(&mut self, name: &str) -> Option<usize> {
        match self.installed.iter().find(|(found, _)| found == name).cloned() {
            Some((_, path)) => self.open(&path),
            None => self.add(self.library.open(name, self.limits, &self.report)?),
        }
    }

    fn add(&mut self, mut source: PackSource) -> Option<usize> {
        let written = source.files.get(MANIFEST).and_then(|text| name_in(text));
        let replacement = written.as_ref().and_then(|name| self.library.replacements.get(name));
        replacement.inspect(|bundle| source = bundle.source().clone());
        let Some(manifest) = Manifest::read(&source, self.limits, &mut self.report) else {
            self.unreadable.extend(written);
            return None;
        };
        source.name = manifest.fields.name.clone();
        if let Some(first) = self.named(&source.name) {
            self.passed_over(first, &place(&source));
            return Some(first);
        }
        self.packs.push(Found { source, manifest });
        Some(self.packs.len() - 1)
    }

    /// Warns of the carried, installed and shipped packs that differ from the one in use. A copy,
    /// such as the folder that a shipped pack was made from, is no second pack.
    fn warn_of_shadowed(&self, winner: usize) {
        let (source, quiet) = (&self.packs[winner].source, Report::default());
        let installed = self
            .installed
            .iter()
            .filter(|(name, path)| *name == source.name && !self.opened.contains_key(path));
        let installed =
            installed.filter_map(|(_, path)| read(path, self.limits, &quiet).into_iter().next());
        let carried = self.carried.iter().filter(|pack| pack.name == source.name).cloned();
        let shipped = self.library.open(&source.name, self.limits, &quiet);
        for other in carried.chain(installed).chain(shipped).filter(|it| it.files != source.files) {
            self.passed_over(winner, &place(&other));
        }
    }

    fn passed_over(&self, winner: usize, loser: &str) {
        let source = &self.packs[winner].source;
        let (name, used) = (&source.name, place(source));
        if self.library.replacements.contains_key(name) {
            return;
        }
        let message = format!("the pack `{name}` is in two places: using {used}, and not {loser}");
        let help = "listed packs win, then those in a bundle, those beside the pack that needs \
                    them, installed ones, and shipped ones";
        self.report.push(Diagnostic::error(message, Some(help.into())).into_warning());
    }

    /// The pack called `name`, which the text at `span` needs.
    pub fn needed(&mut self, name: &str, beside: Option<&Path>, span: Span) -> Option<usize> {
        let at_hand = self.at_hand(name);
        let mut neighbours = beside.map(|folder| packs_in(folder, self.limits)).unwrap_or_default();
        // A bundle often lies beside the folder that it was made from, and is then no rival.
        if at_hand.is_none() && neighbours.iter().all(|(found, _)| found != name) {
            neighbours.extend(beside.into_iter().flat_map(|it| bundles_in(it, self.limits)));
        }
        let nearby: Vec<_> = neighbours.iter().filter(|(found, _)| found == name).collect();
        let found = match (at_hand, nearby.first()) {
            (Some(listed), _) => Some(listed),
            _ if self.unreadable.iter().any(|broken| broken == name) => return None,
            (None, Some((_, path))) => Some(self.open(path)?),
            (None, None) if self.known().iter().any(|it| it == name) => Some(self.stocked(name)?),
            (None, None) => None,
        };
        let Some(found) = found else {
            let mut known = self.known();
            known.extend(self.packs.iter().map(|pack| pack.source.name.clone()));
            known.extend(neighbours.iter().map(|(name, _)| name.clone()));
            let help =
                suggest(name, known.iter().map(String::as_str).filter(|known| *known != name))
                    .unwrap_or_else(|| "list it too, put it beside this one, or install it".into());
            self.report.error(span, format!("cannot find the pack `{name}`"), Some(help));
            return None;
        };
        let is_carried = self.packs[found].source.is_carried();
        for (_, path) in nearby {
            let is_copy = is_carried
                && read_pack(path, self.limits, &Report::default()).files
                    == self.packs[found].source.files;
            if self.opened.insert(path.clone(), Some(found)).is_none() && !is_copy {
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
        (0..self.packs.len()).for_each(|pack| self.warn_of_shadowed(pack));
        let ranked = |pack| Some((&self.packs[pack], *ranks.get(&pack)?));
        let (needed, ranks): (Vec<_>, Vec<_>) = (0..self.packs.len()).filter_map(ranked).unzip();
        let manifests: Vec<_> = needed.iter().map(|pack| &pack.manifest).collect();
        let order = order(&manifests, &ranks, &self.report);
        (order.into_iter().map(|pack| needed[pack].source.clone()).collect(), self.report)
    }
}

fn place(pack: &PackSource) -> String {
    match (&pack.folder, &*pack.root) {
        (None, name) if !pack.is_carried() => format!("the shipped `{name}`"),
        (_, "") => "`.`".into(),
        (_, root) => format!("`{root}`"),
    }
}

pub fn is_pack(path: &Path) -> bool {
    path.join(MANIFEST).is_file() || is_bundle(path)
}

/// The pack at a canonical path, then any that it carries. A refused bundle gives none.
fn read(path: &Path, limits: &Limits, report: &Report) -> Vec<PackSource> {
    if !path.is_file() {
        return vec![read_pack(path, limits, report)];
    }
    match Bundle::read(path, limits) {
        Ok(bundle) => std::iter::once(bundle.source()).chain(bundle.carried()).cloned().collect(),
        Err(found) => {
            found.0.into_iter().for_each(|error| report.push(error));
            Vec::new()
        }
    }
}
