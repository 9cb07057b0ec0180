//! Finding the packs and the scenario that a request names.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};
use std::sync::{Mutex, PoisonError};

use quarrel_rules::{Id, Limits};

use super::finder::{PackFinder, is_pack};
use crate::bundle::is_bundle;
use crate::diagnostics::report::suggest_or_list;
use crate::source::folder::{portable, read_file, shown};
use crate::source::misnamed::case_help;
use crate::source::{FORMAT, MANIFEST};
use crate::syntax::parse::parse;
use crate::{Diagnostic, Diagnostics, Library, ScenarioSource, Sources};

/// What to load.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// A file, or `PACK/name` for that pack's `scenarios/name.toml`, or `PACK/path.toml` for any
    /// file within it.
    pub scenario: Option<String>,
    /// Each a folder, a bundle, or the name of an installed or shipped pack.
    pub packs: Vec<String>,
    /// Packs named likewise, which are loaded only if another needs them.
    pub available: Vec<String>,
}

impl Request {
    /// These packs, with a file as the scenario: `path` within the one whose name is `pack`.
    pub fn inside(&self, pack: &str, path: &str) -> Self {
        Self { scenario: Some(format!("{pack}/{path}")), ..self.clone() }
    }

    /// These packs, with a scenario of any pack that they were `gathered` with, as `pack/name`.
    pub fn playing(&self, scenario: &str, gathered: &Sources) -> Self {
        let places = gathered.packs.iter().filter_map(|pack| pack.folder.as_ref());
        let available = places.map(|place| place.display().to_string()).collect();
        Self { scenario: Some(scenario.into()), packs: self.packs.clone(), available }
    }
}

/// Reads what `request` names, and all that it depends on.
///
/// A pack's name means the first of: a pack already listed, one that a bundle carries, one beside
/// the pack that needs it, an installed pack, a shipped pack. Passing over another pack of that name
/// is a warning. Where dependencies leave the order open, the scenario's own pack comes first, then
/// its `packs`, then the request's.
pub fn gather(
    request: &Request,
    library: &Library,
    limits: &Limits,
) -> Result<Sources, Diagnostics> {
    gather_from(PackFinder::new(library, limits), request)
}

/// Gathers many requests that have the same packs available and request no others, and reads those
/// packs only once. It does not see later changes to them, so it suits one pass, such as a check of
/// every scenario.
pub struct Gatherer<'a> {
    available: Vec<String>,
    /// It has read the available packs. The lock lets threads share it.
    finder: Mutex<PackFinder<'a>>,
}

impl<'a> Gatherer<'a> {
    /// `available` is as in a [`Request`].
    pub fn new(available: &[String], library: &'a Library, limits: &'a Limits) -> Self {
        let mut finder = PackFinder::new(library, limits);
        available.iter().for_each(|pack| _ = finder.find_listed(pack));
        Self { available: available.into(), finder: finder.into() }
    }

    /// Like [`gather`], with these available packs before the request's own.
    pub fn gather(&self, request: &Request) -> Result<Sources, Diagnostics> {
        let finder = self.finder.lock().unwrap_or_else(PoisonError::into_inner).clone();
        // Of two packs with one name, the requested one must win, so it has to be listed first.
        if finder.has_namesakes && !request.packs.is_empty() {
            let available = [&self.available[..], &request.available].concat();
            return gather(
                &Request { available, ..request.clone() },
                finder.library,
                finder.limits,
            );
        }
        gather_from(finder, request)
    }
}

fn gather_from(mut finder: PackFinder, request: &Request) -> Result<Sources, Diagnostics> {
    let requested: Vec<_> =
        request.packs.iter().filter_map(|pack| finder.find_listed(pack)).collect();
    request.available.iter().for_each(|pack| _ = finder.find_listed(pack));
    let mut listed = Vec::new();
    let scenario = request.scenario.as_deref().and_then(|name| find_scenario(name, &mut finder));
    if let Some((scenario, home)) = &scenario {
        listed.extend(home);
        listed.extend(packs_of(scenario, *home, &mut finder));
    }
    listed.extend(&requested);
    let std = finder.library.std(&finder.report);
    let (packs, report) = finder.complete(&listed, &requested);
    if report.has_errors() {
        return Err(report.finish());
    }
    Ok(Sources {
        format: FORMAT,
        packs: std::iter::once(std).chain(packs).collect(),
        scenario: scenario.map(|(scenario, _)| scenario),
        players: Vec::new(),
        settings: Vec::new(),
        warnings: report.finish().0,
    })
}

/// The scenario, and the pack that it lies in.
fn find_scenario(name: &str, finder: &mut PackFinder) -> Option<(ScenarioSource, Option<usize>)> {
    let within = |finder: &PackFinder, pack: usize, rest: &str| {
        let (source, rest) = (&finder.packs[pack].source, rest.replace(MAIN_SEPARATOR, "/"));
        let paths = [format!("scenarios/{rest}.toml"), format!("scenarios/{rest}"), rest];
        let mut paths = paths.iter().filter(|path| path.ends_with(".toml"));
        paths.find_map(|path| source.scenario(path)).map(|scenario| (scenario, Some(pack)))
    };
    let loaded = name
        .split_once(is_separator)
        .and_then(|(pack, rest)| Some((finder.find_in_memory(pack)?, rest)));
    if let Some(found) = loaded.and_then(|(pack, rest)| within(finder, pack, rest)) {
        return Some(found);
    }
    if let Some(path) = Path::new(name).canonicalize().ok().filter(|path| path.is_file()) {
        if is_bundle(&path) {
            let pack = finder.open(&path)?;
            let own = finder.packs[pack].source.scenario_names().next();
            let help = own.map_or(format!("play a scenario with `--pack {name}`"), |own| {
                format!("name one within it, as in `{name}/{own}`")
            });
            let message = format!("`{name}` is a bundle, and not a scenario");
            finder.report.push(Diagnostic::error(message, Some(help)));
            return None;
        }
        return scenario_file(&path, finder);
    }
    let mut splits =
        name.rmatch_indices(is_separator).map(|(at, _)| (&name[..at], &name[at + 1..]));
    let (pack, rest) = match (loaded, splits.find(|(pack, _)| finder.can_list(pack))) {
        (Some(loaded), _) => loaded,
        (None, Some((pack, rest))) => (finder.find_listed(pack)?, rest),
        (None, None) => {
            let shipped = finder.library.scenario_names();
            let help = case_help(Path::new(name))
                .or(suggest_or_list(name, shipped.iter().map(String::as_str)));
            let message = format!("no scenario or file is named `{name}`");
            finder.report.push(Diagnostic::error(message, help));
            return None;
        }
    };
    within(finder, pack, rest).or_else(|| {
        let source = &finder.packs[pack].source;
        let message = format!("the pack `{}` has no scenario `{rest}`", source.name);
        finder
            .report
            .push(Diagnostic::error(message, suggest_or_list(rest, source.scenario_names())));
        None
    })
}

fn scenario_file(path: &Path, finder: &mut PackFinder) -> Option<(ScenarioSource, Option<usize>)> {
    let folder = path.parent()?;
    let root = folder.ancestors().find(|folder| folder.join(MANIFEST).is_file());
    let home = match root {
        Some(root) => Some(finder.open(root)?),
        None => None,
    };
    let text = read_file(path, finder.limits).map_err(|error| finder.report.push(*error)).ok()?;
    let scenario = ScenarioSource {
        pack: home.map(|home| finder.packs[home].source.name.clone()),
        path: portable(path.strip_prefix(root.unwrap_or(folder)).ok()?),
        file: shown(path),
        folder: root.is_none().then(|| folder.into()),
        text,
    };
    Some((scenario, home))
}

/// The packs that a scenario lists. What else is wrong with it is left for loading to report.
fn packs_of(scenario: &ScenarioSource, home: Option<usize>, finder: &mut PackFinder) -> Vec<usize> {
    let mut scratch = crate::diagnostics::report::Report::default();
    scratch.files.add(Id::default(), "", &scenario.file, &scenario.text);
    let Some(tree) = parse(0, &scratch, finder.limits) else {
        // Without its list there may be no packs at all, and loading would have nothing to add.
        if scenario.text.contains("packs") {
            scratch.finish().0.into_iter().for_each(|error| finder.report.push(error));
        }
        return Vec::new();
    };
    let file = finder.report.files.add(Id::default(), "", &scenario.file, &scenario.text);
    let root = home.and_then(|home| finder.packs[home].source.folder.clone());
    let folder: Option<PathBuf> = match &root {
        // No path leads out of a bundle.
        Some(root) if root.is_file() => None,
        Some(root) => root.join(&scenario.path).parent().map(Path::to_path_buf),
        None => scenario.folder.clone(),
    };
    let mut packs = Vec::new();
    for (entry, span) in tree.words_at("packs") {
        let span = crate::diagnostics::report::Span { file, ..span };
        // As it may have been written on Windows.
        let entry = &entry.replace('\\', "/");
        let path = folder.as_ref().map(|folder| folder.join(entry));
        packs.extend(match path.filter(|path| is_pack(path)) {
            Some(path) => finder.open(&path),
            None => {
                // Bundles and shipped packs have no folders, so `../../other` can only mean a name.
                let name = if folder.is_none() { entry.rsplit('/').next() } else { None };
                let beside = root.as_deref().and_then(Path::parent).or(folder.as_deref());
                finder.find_dependency(name.unwrap_or(entry), beside, span)
            }
        });
    }
    packs
}
