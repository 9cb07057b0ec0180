//! Loading packs and a scenario.

use std::sync::Arc;

use quarrel_lua::{Compiled, ScriptError, Source, Vm};
pub use quarrel_packs::Library;
use quarrel_packs::{Loaded, Request, ScenarioRef, Sources};
use quarrel_rules::{Kind, Rules, Scenario};
use serde_json::Value;

use crate::{Diagnostic, Error, Limits, Severity};

/// Finds and loads packs. A pack is named by its folder, or by its name in the [`Library`].
///
/// A dependency is looked for among the packs listed, then beside the pack that needs it, then in
/// the library.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    library: Arc<Library>,
    packs: Vec<String>,
    limits: Limits,
}

/// Linked rules, compiled scripts and a scenario. A clone shares them, across threads too.
#[derive(Clone)]
pub struct Content(Arc<Parts>);

struct Parts {
    sources: Sources,
    loaded: Loaded,
    scenario: Arc<Scenario>,
    compiled: Compiled,
    limits: Limits,
    warnings: Vec<Diagnostic>,
}

impl Loader {
    /// A loader that knows the packs of `library` by name.
    pub fn new(library: Library) -> Self {
        Self { library: library.into(), ..Self::default() }
    }

    /// Loads these packs as well as those that a scenario names.
    pub fn with_packs(mut self, packs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.packs.extend(packs.into_iter().map(|pack| pack.as_ref().to_owned()));
        self
    }

    /// Replaces the default limits.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Loads a scenario, given as a file or as `pack/name`.
    pub fn load(&self, scenario: &str) -> Result<Content, Error> {
        let scenario = Some(ScenarioRef::Named(scenario.into()));
        self.content(&Request { scenario, packs: self.packs.clone(), available: Vec::new() })
    }

    /// Loads its packs together, then each of their scenarios and tests, and returns every error
    /// and warning.
    pub fn check(&self) -> Vec<Diagnostic> {
        let request = Request { packs: self.packs.clone(), ..Request::default() };
        let (gathered, mut found) = quarrel_packs::gather(&request, &self.library, &self.limits);
        let Some((sources, names)) = gathered else { return found };
        link(&sources, &self.limits, &mut found);
        for (pack, source) in self.packs.iter().zip(names).filter_map(|(pack, name)| Some((pack, sources.packs.iter().find(|p| p.name == name)?))) {
            for path in source.toml_under("scenarios").chain(source.toml_under("tests")) {
                let more = match self.content(&self.inside(pack, path)) {
                    Ok(content) => content.warnings().to_vec(),
                    Err(Error::Content(more)) => more,
                    Err(other) => vec![Diagnostic::error(other.to_string())],
                };
                more.into_iter().for_each(|new| found.extend((!found.contains(&new)).then_some(new)));
            }
        }
        found
    }

    /// Each of a pack's `tests/*.toml`: its file, and its content. The loader's own packs are loaded
    /// only where a test depends on them. It is an error if the pack itself does not load.
    pub fn tests<'a>(&'a self, pack: &'a str) -> Result<impl Iterator<Item = (String, Result<Content, Error>)> + 'a, Error> {
        let request = Request { scenario: None, packs: vec![pack.into()], available: self.packs.clone() };
        let (gathered, mut found) = quarrel_packs::gather(&request, &self.library, &self.limits);
        let linked = gathered.filter(|(sources, _)| link(sources, &self.limits, &mut found).is_some());
        let (sources, names) = linked.ok_or(Error::Content(found))?;
        let own = sources.packs.iter().filter(|source| names.contains(&source.name));
        let files: Vec<_> = own.flat_map(|own| own.toml_under("tests").map(|path| (own.display(path), path.to_owned()))).collect();
        Ok(files.into_iter().map(move |(file, path)| (file, self.content(&self.inside(pack, &path)))))
    }

    fn inside(&self, pack: &str, path: &str) -> Request {
        let scenario = Some(ScenarioRef::InPack { pack: pack.into(), path: path.into() });
        Request { scenario, packs: Vec::new(), available: self.packs.clone() }
    }

    fn content(&self, request: &Request) -> Result<Content, Error> {
        match quarrel_packs::gather(request, &self.library, &self.limits) {
            (Some((sources, _)), found) => Content::from_sources(sources, self.limits.clone(), found),
            (None, found) => Err(Error::Content(found)),
        }
    }
}

/// Loads sources, compiles their scripts and checks that every function named exists. `None` if
/// any of that found an error.
fn link(sources: &Sources, limits: &Limits, found: &mut Vec<Diagnostic>) -> Option<(Loaded, Compiled)> {
    let (loaded, diagnostics) = quarrel_packs::load(sources, limits);
    found.extend(diagnostics);
    let loaded = loaded?;
    let scripts = loaded.scripts.iter().map(|script| {
        let quarrel_packs::Script { pack, module, file, text } = script;
        Source { pack: pack.clone(), module: module.clone(), file: file.clone(), text: text.clone() }
    });
    let made = Compiled::new(&loaded.rules, scripts.collect()).and_then(|compiled| Ok((Vm::new(&compiled, limits)?, compiled)));
    let (vm, compiled) = made.map_err(|errors| found.extend(script_errors(errors, &loaded))).ok()?;
    for (id, nearest) in vm.missing() {
        let function = &loaded.rules.names.functions[id.index()];
        let Some(mut missing) = loaded.function_sites[id.index()].clone() else { continue };
        missing.message = format!("the script `{}` has no function `{}`", function.module, function.name);
        found.push(missing.help(nearest.map(|nearest| format!("did you mean `{nearest}`?"))));
    }
    found.iter().all(|found| found.severity != Severity::Error).then_some((loaded, compiled))
}

fn script_errors(errors: Vec<ScriptError>, loaded: &Loaded) -> Vec<Diagnostic> {
    let place = |error: ScriptError| match loaded.scripts.iter().find(|script| script.file == error.file) {
        Some(script) => Diagnostic::error(error.message).on_line(&script.file, &script.text, error.line.unwrap_or(1)),
        None => Diagnostic::error(error.message),
    };
    errors.into_iter().map(place).collect()
}

impl Content {
    /// `found` is what was found while the sources were gathered.
    pub(crate) fn from_sources(sources: Sources, limits: Limits, mut found: Vec<Diagnostic>) -> Result<Self, Error> {
        let linked = link(&sources, &limits, &mut found);
        let Some((scenario, (loaded, compiled))) = linked.and_then(|linked| Some((linked.0.scenario.clone()?, linked))) else {
            return Err(Error::Content(found));
        };
        Ok(Self(Arc::new(Parts { sources, loaded, scenario, compiled, limits, warnings: found })))
    }

    /// What loaded, but is likely not what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// A hash of the packs and the scenario, wherever they lie on disk.
    pub fn hash(&self) -> String {
        self.0.sources.content_hash()
    }

    /// A definition after inheritance and patches, such as `definition("unit", "archer")`. Keys that
    /// were left to their defaults are absent.
    pub fn definition(&self, kind: &str, name: &str) -> Option<&Value> {
        let (kind, names) = (Kind::from_key(kind)?, &self.rules().names);
        Some(&names.labels(kind)[names.resolve_index(kind, name, None).ok()?].effective)
    }

    /// The pace of the match in real time.
    pub fn ticks_per_second(&self) -> f64 {
        self.rules().game.ticks_per_second.to_f64()
    }

    /// The length of a turn.
    pub fn ticks_per_turn(&self) -> u32 {
        self.rules().game.ticks_per_turn
    }

    pub(crate) fn rules(&self) -> &Arc<Rules> {
        &self.0.loaded.rules
    }

    pub(crate) fn scenario(&self) -> &Arc<Scenario> {
        &self.0.scenario
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// A fresh VM.
    pub(crate) fn vm(&self) -> Result<Vm, Error> {
        Vm::new(&self.0.compiled, self.limits()).map_err(|errors| Error::Content(script_errors(errors, &self.0.loaded)))
    }
}
