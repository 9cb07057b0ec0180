//! The packs found so far, and the search for one more.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quarrel_rules::{Limits, STD};

use crate::bundle::{Bundle, is_bundle, peek_name};
use crate::diagnostics::report::{Report, Span, suggest, suggest_or_list};
use crate::source::MANIFEST;
use crate::source::folder::{read_pack, shown};
use crate::source::manifest::{Manifest, name_in};
use crate::source::misnamed::pack_case_help;
use crate::source::nearby::{Listing, Listings, named};
use crate::source::order::order;
use crate::{Diagnostic, Library, PackSource};

pub struct FoundPack {
    pub source: PackSource,
    manifest: Manifest,
}

/// Finds and reads packs. A clone shares the packs that have been read.
#[derive(Clone)]
pub struct PackFinder<'a> {
    pub library: &'a Library,
    pub limits: &'a Limits,
    pub report: Report,
    /// One for each name.
    pub packs: Vec<Arc<FoundPack>>,
    /// Two packs of one name have been found, so the order of finding them has mattered.
    pub has_namesakes: bool,
    /// Indices into `packs`.
    by_name: HashMap<Arc<str>, usize>,
    /// The packs that bundles bring, in case they are needed, by name.
    carried: HashMap<String, Vec<Arc<PackSource>>>,
    installed: Arc<Listing>,
    listings: Listings,
    /// For each path that has been opened, the index of its pack, unless that had errors.
    opened: HashMap<Arc<Path>, Option<usize>>,
    /// The names of packs whose errors are reported, and which are not also missing.
    unreadable: HashSet<String>,
}

impl<'a> PackFinder<'a> {
    pub fn new(library: &'a Library, limits: &'a Limits) -> Self {
        let listings = Listings::default();
        let mut finder = Self {
            library,
            limits,
            report: Report::default(),
            packs: Vec::new(),
            has_namesakes: false,
            by_name: HashMap::new(),
            carried: HashMap::new(),
            installed: listings.of(library.installed.as_deref(), limits),
            listings,
            opened: HashMap::new(),
            unreadable: HashSet::new(),
        };
        library.errors.iter().for_each(|error| finder.report.push(error.clone()));
        finder.carry(library.replacements.values().flat_map(|bundle| bundle.carried()).cloned());
        finder
    }

    fn carry(&mut self, packs: impl Iterator<Item = PackSource>) {
        for pack in packs {
            let namesakes = self.carried.entry(pack.name.clone()).or_default();
            // Many bundles may carry copies of one game.
            self.has_namesakes |= namesakes.first().is_some_and(|first| !first.is_copy_of(&pack));
            namesakes.push(pack.into());
        }
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The pack of this name that is listed, or that a bundle brings.
    pub fn find_in_memory(&mut self, name: &str) -> Option<usize> {
        self.named(name).or_else(|| {
            let replacement = self.library.replacements.get(name).map(|bundle| bundle.source());
            let source = replacement.or(self.carried.get(name).map(|packs| &*packs[0]));
            self.add(source?.clone())
        })
    }

    /// The names that need no path.
    fn known(&self) -> Vec<String> {
        let mut names = self.library.pack_names();
        names.extend(self.installed.all(self.limits).map(|(name, _)| name.clone()));
        names.extend(self.carried.keys().cloned());
        names.sort();
        names.dedup();
        names
    }

    /// Whether [`PackFinder::known`] has this name.
    fn is_known(&self, name: &str) -> bool {
        self.library.has_pack(name)
            || self.carried.contains_key(name)
            || !self.installed.all_named(name, self.limits).is_empty()
    }

    pub fn can_list(&self, pack: &str) -> bool {
        is_pack(Path::new(pack)) || self.is_known(pack)
    }

    /// A pack as a request names it: a folder or a bundle, or else by its name.
    pub fn find_listed(&mut self, pack: &str) -> Option<usize> {
        let (path, is_replaced) = (Path::new(pack), self.library.replacements.contains_key(pack));
        if is_pack(path) && !is_replaced {
            return self.open(path);
        }
        if is_replaced || self.can_list(pack) {
            return self.find_in_memory(pack).or_else(|| self.open_from_library(pack));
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
                    .or_else(|| unread_bundle_help(self.installed.all(self.limits)))
                    .or(suggest_or_list(pack, self.known().iter().map(String::as_str))),
            ),
        };
        self.report.push(Diagnostic::error(message, help));
        None
    }

    /// The pack in a folder or a bundle, or the one of its name that was found first.
    pub fn open(&mut self, path: &Path) -> Option<usize> {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Some(&known) = self.opened.get(&*path) {
            return known;
        }
        let mut packs = read(&path, self.limits, &self.report).into_iter();
        let index = packs.next().and_then(|own| self.add(own));
        if index.is_none() && path.is_file() {
            self.unreadable.extend(peek_name(&path, self.limits));
        }
        // A bundle that was passed over brings nothing.
        if index.is_some_and(|index| self.packs[index].source.folder.as_ref() == Some(&path)) {
            self.carry(packs);
        }
        self.opened.insert(path.into(), index);
        index
    }

    /// An installed pack, or else a shipped one.
    fn open_from_library(&mut self, name: &str) -> Option<usize> {
        match self.installed.clone().all_named(name, self.limits).first() {
            Some(path) => self.open(path),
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
            self.has_namesakes = true;
            self.warn_of_duplicate(first, &place(&source));
            return Some(first);
        }
        self.by_name.insert(source.name.as_str().into(), self.packs.len());
        self.packs.push(Arc::new(FoundPack { source, manifest }));
        Some(self.packs.len() - 1)
    }

    /// Warns of the carried, installed and shipped packs that differ from the one in use. A copy,
    /// such as the folder that a shipped pack was made from, is no second pack.
    fn warn_of_shadowed(&self, winner: usize) {
        let (source, quiet) = (&self.packs[winner].source, Report::default());
        let installed = self.installed.all_named(&source.name, self.limits).into_iter();
        let installed = installed
            .filter(|path| !self.opened.contains_key(path.as_path()))
            .filter_map(|path| read(path, self.limits, &quiet).into_iter().next());
        let carried = self.carried.get(&source.name).into_iter().flatten();
        let carried = carried.filter(|it| !it.is_copy_of(source)).map(|it| PackSource::clone(it));
        let shipped = self.library.open(&source.name, self.limits, &quiet);
        for other in carried.chain(installed).chain(shipped).filter(|it| !it.is_copy_of(source)) {
            self.warn_of_duplicate(winner, &place(&other));
        }
    }

    fn warn_of_duplicate(&self, winner: usize, loser: &str) {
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
    pub fn find_dependency(
        &mut self,
        name: &str,
        beside: Option<&Path>,
        span: Span,
    ) -> Option<usize> {
        let in_memory = self.find_in_memory(name);
        let neighbours = self.listings.of(beside, self.limits);
        let mut nearby: Vec<_> = named(&neighbours.folders, name).collect();
        // A bundle often lies beside the folder that it was made from, and is then no rival.
        if in_memory.is_none() && nearby.is_empty() {
            nearby.extend(named(neighbours.bundles(self.limits), name));
        }
        let found = match (in_memory, nearby.first()) {
            (Some(listed), _) => Some(listed),
            _ if self.unreadable.contains(name) => return None,
            (None, Some(path)) => Some(self.open(path)?),
            (None, None) if self.is_known(name) => Some(self.open_from_library(name)?),
            (None, None) => None,
        };
        let Some(found) = found else {
            if self.report.would_drop_error(span) {
                return None;
            }
            let mut known = self.known();
            known.extend(self.packs.iter().map(|pack| pack.source.name.clone()));
            known.extend(neighbours.all(self.limits).map(|(name, _)| name.clone()));
            let help = unread_bundle_help(
                neighbours.all(self.limits).chain(self.installed.all(self.limits)),
            )
            .or_else(|| {
                suggest(name, known.iter().map(String::as_str).filter(|known| *known != name))
            })
            .unwrap_or_else(|| "list it too, put it beside this one, or install it".into());
            self.report.error(span, format!("cannot find the pack `{name}`"), Some(help));
            return None;
        };
        for path in nearby {
            if self.opened.insert(path.as_path().into(), Some(found)).is_some() {
                continue;
            }
            let used = &self.packs[found].source;
            let is_copy = used.is_carried()
                && read_pack(path, self.limits, &Report::default()).is_copy_of(used);
            if !is_copy {
                self.warn_of_duplicate(found, &format!("`{}`", shown(path)));
            }
        }
        Some(found)
    }

    /// Adds what the `listed` packs depend on, and returns them all in load order. `requested` are
    /// those of them that the request named.
    pub fn complete(mut self, listed: &[usize], requested: &[usize]) -> (Vec<PackSource>, Report) {
        // A dependency that nobody listed takes the place of the first pack that needs it.
        let mut ranks: HashMap<usize, usize> = HashMap::new();
        let is_listed: HashSet<_> = listed.iter().collect();
        for (rank, &pack) in listed.iter().enumerate() {
            let mut waiting = vec![pack];
            while let Some(pack) = waiting.pop() {
                if ranks.contains_key(&pack) {
                    continue;
                }
                ranks.insert(pack, rank);
                let FoundPack { source, manifest } = &*self.packs[pack];
                let beside = source.folder.as_deref().and_then(Path::parent).map(Path::to_path_buf);
                let names = manifest.fields.depends.keys().filter(|name| *name != STD);
                let needs: Vec<_> =
                    names.map(|name| (name.clone(), manifest.mention("depends", name))).collect();
                for (name, span) in needs {
                    let found = self.find_dependency(&name, beside.as_deref(), span);
                    waiting.extend(found.filter(|found| !is_listed.contains(found)));
                }
            }
        }
        (0..self.packs.len()).for_each(|pack| self.warn_of_shadowed(pack));
        let mut ranked: Vec<_> = ranks.into_iter().collect();
        ranked.sort_unstable();
        let (needed, ranks): (Vec<_>, Vec<_>) = ranked.into_iter().unzip();
        let manifests: Vec<_> = needed.iter().map(|&pack| &self.packs[pack].manifest).collect();
        let requested: HashSet<_> = requested.iter().collect();
        let source = |pack: usize| PackSource {
            requested: requested.contains(&pack),
            ..self.packs[pack].source.clone()
        };
        let order = order(&manifests, &ranks, &self.report);
        (order.into_iter().map(|place| source(needed[place])).collect(), self.report)
    }
}

/// A build that cannot read bundles cannot tell whether one of them holds a missing pack.
fn unread_bundle_help<'a>(
    packs: impl IntoIterator<Item = &'a (String, PathBuf)>,
) -> Option<String> {
    if cfg!(feature = "bundles") {
        return None;
    }
    let (_, path) = packs.into_iter().find(|(_, path)| path.is_file())?;
    Some(format!(
        "it may be in a bundle such as `{}`, but this program was built without the Cargo feature \
         `bundles`",
        shown(path)
    ))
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
        Ok(bundle) => {
            bundle.warnings().iter().for_each(|warning| report.push(warning.clone()));
            std::iter::once(bundle.source()).chain(bundle.carried()).cloned().collect()
        }
        Err(found) => {
            found.0.into_iter().for_each(|error| report.push(error));
            Vec::new()
        }
    }
}
