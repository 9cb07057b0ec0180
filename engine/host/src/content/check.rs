//! Checking packs: all of their errors, and the lints that a plain load does not look for.

use std::collections::{BTreeMap, HashMap, HashSet};

use quarrel_lua::{Compiled, Vm};
use quarrel_packs::{Loaded, Mentions, Request, Sources};
use quarrel_rules::{STD, did_you_mean};
use quarrel_sim::EventKind;

use super::batch::LoadBatch;
use super::link::{Linked, link};
use crate::{Content, Diagnostic, Loader, Severity};

/// A comment that holds these words silences the warnings on its line.
const ALLOW: &str = "check: allow";
/// The most unknown globals that are looked into.
const MOST_GLOBALS: usize = 100;

/// See [`Loader::check`].
pub fn check(loader: &Loader) -> Vec<Diagnostic> {
    let request = loader.own_request();
    let sources = match loader.gather(&request) {
        Ok(sources) => sources,
        Err(error) => return error.into_diagnostics(),
    };
    let mut findings = Findings::new(&sources);
    let mut patched = Vec::new();
    match link(&sources, loader.limits()) {
        Ok(Linked { loaded, compiled, vm }) => {
            findings.lint(&loaded, &compiled, &vm);
            patched.extend(loaded.patched_scenarios.iter().map(|it| request.playing(it, &sources)));
        }
        Err(error) => findings.add(error.into_diagnostics()),
    }
    let own = sources.requested().into_iter().flat_map(|pack| {
        let paths = sources.scenarios(pack).into_iter().chain(sources.tests(pack));
        paths.map(move |path| Request::default().inside(pack, path))
    });
    let batch = LoadBatch::new(loader);
    let own = own.map(|request| batch.content(&request));
    for content in own.chain(patched.iter().map(|request| loader.content(request))) {
        match content {
            Ok(content) => findings.scenario(&content),
            Err(error) => findings.add(error.into_diagnostics()),
        }
    }
    // A definition is not unused if its own pack uses it, even where a mod has removed that use.
    for pack in loader.packs().iter().filter(|_| loader.packs().len() > 1) {
        if !findings.still_unused.is_empty()
            && let Ok(Linked { loaded, compiled, .. }) =
                batch.alone(pack).and_then(|(_, alone)| link(&alone, loader.limits()))
        {
            findings.drop_used(&loaded, &compiled);
        }
    }
    findings.finish()
}

struct Findings<'a> {
    /// The files of the packs under check, as they are shown, each with its pack and its text.
    own: BTreeMap<String, (&'a str, &'a str)>,
    found: Vec<Diagnostic>,
    /// The warnings for what the packs do not use when they are loaded together.
    unused: Vec<Diagnostic>,
    /// For each pack, the indices in `unused` of those that no other load has used so far either.
    still_unused: HashMap<&'a str, Vec<usize>>,
}

fn place(found: &Diagnostic) -> (Option<&str>, Option<u32>, Option<u32>) {
    (found.file.as_deref(), found.line, found.column)
}

fn mentions<'a>(loaded: &'a Loaded, compiled: &'a Compiled) -> Mentions<'a> {
    let scripts = compiled.strings().filter(|(source, _)| source.pack != STD);
    loaded.mentions(scripts.flat_map(|(_, strings)| strings).map(String::as_str))
}

/// The warnings for definitions and scripts that one load has no use for.
fn unused(loaded: &Loaded, compiled: &Compiled) -> Vec<Diagnostic> {
    let named = &loaded.rules.names.functions;
    let named: HashSet<_> = named.iter().map(|it| (it.pack, &*it.module)).collect();
    let mentions = mentions(loaded, compiled);
    // A path such as `./util` names only the file, and `lib/init.lua` goes by its folder.
    let is_required = |module: &str| {
        module.trim_end_matches(".init").rsplit('.').next().is_some_and(|file| mentions.has(file))
    };
    let scripts = loaded.scripts.iter();
    let scripts = scripts
        .filter(|it| !named.contains(&(it.pack, &*it.module)) && !is_required(&it.module))
        .map(|it| {
            let message = format!("the script `{}` is never used", it.module);
            let help = "no hook, effect or brain names it, and no script requires it".into();
            Diagnostic::at_line(&it.file, &it.text, 1, message, Some(help)).into_warning()
        });
    loaded.unused(&mentions).into_iter().chain(scripts).collect()
}

impl<'a> Findings<'a> {
    fn new(sources: &'a Sources) -> Self {
        let own = sources.packs.iter().filter(|pack| pack.requested).flat_map(|pack| {
            pack.files.iter().map(move |(path, text)| (pack.shown(path), (&*pack.name, &**text)))
        });
        Self {
            own: own.collect(),
            found: Vec::new(),
            unused: Vec::new(),
            still_unused: HashMap::new(),
        }
    }

    fn add(&mut self, found: impl IntoIterator<Item = Diagnostic>) {
        for new in found {
            if !self.found.contains(&new) {
                self.found.push(new);
            }
        }
    }

    /// The pack and the text of the file that something was found in, if that is under check.
    fn own_file(&self, found: &Diagnostic) -> Option<(&'a str, &'a str)> {
        self.own.get(found.file.as_ref()?).copied()
    }

    fn lint(&mut self, loaded: &Loaded, compiled: &Compiled, vm: &Vm) {
        let unknown = vm.unknown_globals().filter(|it| self.own.contains_key(&it.source.file));
        let globals = unknown.take(MOST_GLOBALS).map(|it| {
            let (name, source) = (&it.name, it.source);
            let help = match (it.advice, &it.nearest) {
                (Some(advice), _) => advice.into(),
                (_, Some(nearest)) => did_you_mean(name, nearest),
                _ if name.contains('.') => "the sandbox does not have it".into(),
                _ => "the sandbox does not have it, and no `local` above declares it".into(),
            };
            let message = format!("`{name}` is an unknown global, and is always nil");
            Diagnostic::at_line(&source.file, &source.text, it.line, message, Some(help))
        });
        let mut found = loaded.warnings.clone();
        found.extend(globals.map(Diagnostic::into_warning));
        found.extend(loaded.rounding(|file| self.own.contains_key(file)));
        found.extend(loaded.unknown_looks(|file| self.own.contains_key(file)));
        found.extend(loaded.short_ranges(|file| self.own.contains_key(file)));
        found.extend(loaded.stranded_travellers(|file| self.own.contains_key(file)));
        let mentions = mentions(loaded, compiled);
        let misspellings =
            [loaded.misspelt_tags(&mentions), loaded.unheard_events(EventKind::NAMES, &mentions)];
        found.extend(misspellings.into_iter().flatten().filter(|it| self.own_file(it).is_some()));
        self.add(found);
        for warning in unused(loaded, compiled) {
            if let Some((pack, _)) = self.own_file(&warning) {
                self.still_unused.entry(pack).or_default().push(self.unused.len());
                self.unused.push(warning);
            }
        }
    }

    fn scenario(&mut self, content: &Content) {
        self.add(content.warnings().to_vec());
        self.add(test_warnings(content));
        self.drop_used(content.loaded(), content.compiled());
    }

    /// Drops the warnings for whatever this load uses.
    fn drop_used(&mut self, loaded: &Loaded, compiled: &Compiled) {
        if self.still_unused.is_empty() {
            return;
        }
        let here = unused(loaded, compiled);
        let here: HashSet<_> = here.iter().map(place).collect();
        for pack in &loaded.rules.names.packs {
            if let Some(indices) = self.still_unused.get_mut(&*pack.name) {
                indices.retain(|&index| here.contains(&place(&self.unused[index])));
                if indices.is_empty() {
                    self.still_unused.remove(&*pack.name);
                }
            }
        }
    }

    fn finish(mut self) -> Vec<Diagnostic> {
        let mut found = std::mem::take(&mut self.found);
        let mut indices: Vec<_> = self.still_unused.into_values().flatten().collect();
        indices.sort_unstable();
        let mut unused: Vec<_> = indices.into_iter().map(|it| self.unused[it].clone()).collect();
        // The file that uses a thing may be the one that did not load.
        let is_sound = found.iter().all(|it| it.severity != Severity::Error);
        let taken: HashSet<_> = found.iter().map(place).collect();
        unused.retain(|it| is_sound && !taken.contains(&place(it)));
        found.extend(unused);
        let allowing = self.own.iter().flat_map(|(file, (_, text))| {
            let lines = (1..).zip(text.lines()).filter(|(_, line)| line.contains(ALLOW));
            lines.map(|(number, _)| (Some(file.as_str()), Some(number)))
        });
        let allowing: HashSet<_> = allowing.collect();
        let is_allowed = |it: &Diagnostic| allowing.contains(&(it.file.as_deref(), it.line));
        found.into_iter().filter(|it| it.severity == Severity::Error || !is_allowed(it)).collect()
    }
}

/// The warnings about a test's own file, which mostly mean that it tests less than it seems to.
pub fn test_warnings(content: &Content) -> Vec<Diagnostic> {
    let Some(source) = &content.sources().scenario else { return Vec::new() };
    let own = content.warnings().iter().filter(|it| it.file.as_ref() == Some(&source.file));
    let is_empty = source.path.starts_with("tests/") && content.scenario().expectations.is_empty();
    let empty = is_empty.then(|| {
        let (message, help) = ("this test expects nothing", "add an [[expect]]".into());
        Diagnostic::at_line(&source.file, &source.text, 1, message, Some(help)).into_warning()
    });
    own.cloned().chain(empty).chain(unknown_events(content)).collect()
}

/// An expectation of an event that nothing gives either fails or, with `count = 0`, tests nothing.
fn unknown_events(content: &Content) -> Vec<Diagnostic> {
    let (scenario, loaded) = (content.scenario(), content.loaded());
    let mentions = std::cell::LazyCell::new(|| mentions(loaded, content.compiled()));
    let text = content.sources().scenario.as_ref().map_or("", |source| &source.text);
    let entries = scenario.expectations.iter().zip(&scenario.expectation_origins);
    let warnings = entries.filter_map(|(wanted, origin)| {
        let name = wanted.get("event")?.as_str()?;
        if EventKind::of(name) != EventKind::Custom || loaded.emits(name) || mentions.has(name) {
            return None;
        }
        let nearest = quarrel_rules::nearest(name, EventKind::NAMES.iter().copied());
        let (message, help) =
            (format!("nothing gives an event `{name}`"), nearest.map(|it| did_you_mean(name, it)));
        Some(Diagnostic::at_line(&origin.file, text, origin.line, message, help).into_warning())
    });
    warnings.collect()
}
