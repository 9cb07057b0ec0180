//! From sources to linked rules: the steps, in order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_rules::{
    Definitions, Function, Game, Id, Kind, Limits, Name, Names, Pack, Rules, STD, Scenario,
};

use crate::art::{self, Art, ArtFiles};
use crate::diagnostics::report::{File, Span, locate};
use crate::maps::{self, MapReader};
use crate::merge::collect::{Collected, collect};
use crate::merge::draft::{Drafts, Subject};
use crate::merge::explain::Provenance;
use crate::merge::inherit::inherit;
use crate::merge::patch;
use crate::source::FORMAT;
use crate::source::folder::lua_stem;
use crate::source::manifest::Manifest;
use crate::source::order::Visibility;
use crate::syntax::tree::{Node, Table, Value};
use crate::typed::programs;
use crate::typed::read::Reader;
use crate::typed::renamed::read_renamed;
use crate::typed::scenario::ScenarioParts;
use crate::typed::schedule::schedule;
use crate::typed::scope::{SCENARIO, Scope};
use crate::validate::checks;
use crate::validate::lints::References;
use crate::{Diagnostic, Diagnostics, Explanation, Renamed, Sources};

/// Content that has loaded without errors.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub rules: Arc<Rules>,
    pub scenario: Option<Arc<Scenario>>,
    /// Every Lua module, in pack order.
    pub scripts: Vec<Script>,
    /// The modules of each program, by the id that its brain holds.
    pub programs: BTreeMap<Name, Vec<Script>>,
    /// Where content first named each of [`Names::functions`].
    pub function_sites: Vec<Site>,
    pub renamed: Renamed,
    pub art: Arc<Art>,
    /// The map has heights, footprints, shapes or teams that rows of symbols could not keep.
    pub map_needs_tiled: bool,
    /// The other scenarios that patches wait for, each as `pack/name`.
    pub patched_scenarios: BTreeSet<String>,
    /// Those of gathering too.
    pub warnings: Vec<Diagnostic>,
    pub(crate) record: Arc<Provenance>,
}

/// A Lua module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    pub pack: Id<Pack>,
    /// `ai.paths` for `scripts/ai/paths.lua`. Those of `std` have no prefix here.
    pub module: Name,
    /// Its path as shown to the user.
    pub file: Name,
    pub text: Arc<str>,
}

/// The Lua of some content, as far as it could be read. It is known even if the TOML has errors.
#[derive(Clone, Debug, Default)]
pub struct Scripting {
    pub packs: Vec<Pack>,
    pub scripts: Vec<Script>,
    /// The functions that content names, and where it first names each.
    pub functions: Vec<Function>,
    pub sites: Vec<Site>,
}

/// A place in content.
#[derive(Clone, Debug)]
pub struct Site {
    file: Arc<File>,
    offset: u32,
}

impl Site {
    /// An error at this place.
    pub fn error(&self, message: impl Into<String>, help: Option<String>) -> Diagnostic {
        locate(&self.file, self.offset, message.into(), help)
    }
}

impl Loaded {
    /// The scenario as content, after patches.
    pub fn scenario_effective(&self) -> Option<serde_json::Value> {
        let drafts = &self.record.drafts;
        drafts.scenario.map(|index| drafts.all[index].tree.to_json())
    }

    /// The options that its packs declare.
    pub fn options(&self) -> Vec<crate::PackOption> {
        self.record.options.describe(&self.rules.names.packs)
    }

    /// The name of the pack that defines `[rules]`.
    pub fn game_pack(&self) -> Option<&Name> {
        let drafts = &self.record.drafts;
        drafts.rules.map(|index| &self.rules.names.packs[drafts.all[index].pack.index()].name)
    }

    /// Where `rules`, or a definition such as `ability.shoot`, is written.
    pub fn origin(&self, subject: &str) -> Option<quarrel_rules::Origin> {
        self.record.origin(subject).or_else(|| {
            // A brain that is only a function has no draft.
            let full = subject.strip_prefix("brain.")?;
            let brains = self.rules.names.labels(Kind::Brain);
            Some(brains.iter().find(|label| &*label.full == full)?.origin.clone())
        })
    }

    /// The steps that led to a field of a subject, or to its absence.
    pub fn history(&self, subject: &str, keys: &[String]) -> Vec<crate::Step> {
        self.record.steps_to(subject, keys)
    }

    /// The patches that a later pack has discarded.
    pub fn overwrites(&self) -> Vec<crate::Overwrite> {
        self.record.overwrites(&self.rules.names)
    }

    /// The history of the value at a path such as `ability.shoot.cadence.cooldown` or `rules.ticks`.
    pub fn explain(&self, path: &str) -> Result<Explanation, Diagnostics> {
        self.record.explain(path).map_err(|error| (*error).into())
    }
}

/// Builds rules, and the scenario if there is one. It depends on nothing but its arguments.
pub fn load(sources: &Sources, limits: &Limits) -> Result<Loaded, Diagnostics> {
    load_noting(sources, limits, &mut Scripting::default())
}

/// Like [`load`], but notes the Lua that it meets, so that the caller can report those errors too.
pub fn load_noting(
    sources: &Sources,
    limits: &Limits,
    lua: &mut Scripting,
) -> Result<Loaded, Diagnostics> {
    let mut scope = open(sources, limits)?;
    let scripts = scripts(sources);
    for script in &scripts {
        scope.modules.entry(script.module.clone()).or_default().push(script.pack);
    }
    let map_files = maps::register(sources, &mut scope);
    let Collected { mut drafts, patches, bans, settings, options, renamed, choices, translations } =
        collect(sources, &mut scope, limits);
    let scope = scope;
    if drafts.of(Kind::Stat).next().is_none_or(|first| &*first.name != "hp") {
        return Err(damaged());
    }
    inherit(&mut drafts, &scope, limits);
    patches.iter().for_each(|node| patch::apply(node, &mut drafts, sources, &scope));
    bans.iter().for_each(|node| patch::ban(node, &mut drafts, sources, &scope));
    settings.iter().for_each(|node| patch::apply(node, &mut drafts, sources, &scope));
    // Reading what has been refused as too large would take the memory all the same.
    if !scope.report.try_spend(0, limits.pack_bytes, Span::default()) {
        return Err(scope.report.finish());
    }

    let mut references: References = vec![Vec::new(); drafts.all.len()];
    let game = drafts.rules.and_then(|index| {
        let tree = &drafts.all[index].tree;
        let game = scope.recording_references(&mut references[index], || {
            Reader::new(&scope).read::<Game>(tree)
        });
        Some((game?, tree.to_json()))
    });
    let definitions = read_definitions(&drafts, &scope, &mut references);
    let renamed = read_renamed(&renamed, &scope);
    scope.renamed.replace(renamed.clone());
    let symbols = maps::symbols(&drafts, &scope);
    let art_files = ArtFiles::new(sources, &scope);
    let maps = MapReader {
        art: &art_files,
        tiles: Default::default(),
        scope: &scope,
        limits,
        symbols: &symbols,
        files: &map_files,
        rules: drafts.rules(),
        footprints: definitions
            .iter()
            .flat_map(|all| &all.units)
            .map(|unit| unit.footprint.unwrap_or((1, 1)))
            .collect(),
        heights: definitions.iter().flat_map(|all| &all.terrains).map(|it| it.height).collect(),
        additions: Default::default(),
        variants: Default::default(),
    };
    let parts = drafts.scenario.map(|index| {
        let tree = &drafts.all[index].tree;
        scope.recording_references(&mut references[index], || ScenarioParts::read(tree, &maps))
    });
    let mut art = art::read(&drafts, &translations, maps.tiles.take(), &art_files);
    let schedule = schedule(&drafts, &scope);
    checks::definitions(&drafts, &scope, schedule.as_deref(), &scripts);

    let players = programs::read_choices(&choices, &scope);
    let programs = game.as_ref().map(|(game, _)| {
        let found = programs::modules(sources, &game.programs, &scope);
        let brains = drafts.of(Kind::Brain).map(|draft| &draft.tree);
        programs::check(drafts.rules(), brains, &found, &scope);
        found
    });

    let rules = game.zip(definitions).and_then(|(game, mut definitions)| {
        let mut names = finish_names(&drafts, &scope, &mut definitions)?;
        maps.define_variants(&mut names, &mut definitions, &mut art)?;
        Some(Rules::link(game, names, definitions, schedule?))
    });
    if let Some(parts) = &parts {
        checks::scenario(parts, rules.as_ref(), &scope, limits);
    }
    let scenario = parts.and_then(|parts| parts.finish(&scope));
    let scenario = scenario.map(|scenario| Scenario { players, ..scenario });
    scenario.iter().for_each(|scenario| programs::check_sides(&choices, scenario, &scope));
    let site =
        |span: &Span| Site { file: scope.report.files.get(span.file).clone(), offset: span.start };
    *lua = Scripting {
        packs: scope.names.packs.clone(),
        scripts: scripts.clone(),
        functions: functions(&scope),
        sites: scope.functions.borrow().values().map(site).collect(),
    };
    let (Some(rules), false) = (rules, scope.report.has_errors()) else {
        return Err(scope.report.finish());
    };
    tracing::debug!(packs = sources.packs.len(), definitions = drafts.all.len(), "loaded");
    let (warnings, map_needs_tiled) = (scope.report.finish().0, maps.is_more_than_rows());
    drop(art_files);
    let Scope { report, written, patched_scenarios, .. } = scope;
    Ok(Loaded {
        rules: Arc::new(rules),
        scenario: scenario.map(Arc::new),
        scripts,
        programs: programs.unwrap_or_default(),
        function_sites: lua.sites.clone(),
        renamed,
        art: Arc::new(art),
        map_needs_tiled,
        patched_scenarios: patched_scenarios.into_inner(),
        warnings,
        record: Arc::new(Provenance { drafts, options, files: report.files, written, references }),
    })
}

fn damaged() -> Diagnostics {
    Diagnostic::error("these sources are damaged: a pack lacks its pack.toml or `std`", None).into()
}

/// A scope that knows the packs.
fn open(sources: &Sources, limits: &Limits) -> Result<Scope, Diagnostics> {
    if sources.format != FORMAT {
        let message =
            format!("these sources have format {}, and this engine reads {FORMAT}", sources.format);
        return Err(Diagnostic::error(message, None).into());
    }
    let Some((_, others)) = sources.packs.split_first().filter(|(first, _)| first.name == STD)
    else {
        return Err(damaged());
    };
    let mut scope = Scope { pack_bytes: limits.pack_bytes, ..Scope::default() };
    sources.warnings.iter().for_each(|warning| scope.report.push(warning.clone().into_warning()));
    let version = Name::from(env!("CARGO_PKG_VERSION"));
    let mut visibility = Visibility::default();
    visibility.add(Pack { name: STD.into(), version, root: STD.into(), sees: Vec::new() }, []);
    for source in others {
        let Some(manifest) = Manifest::read(source, limits, &mut scope.report) else {
            return Err(if scope.report.has_errors() { scope.report.finish() } else { damaged() });
        };
        let (fields, version) = (&manifest.fields, manifest.fields.version.to_string().into());
        let [name, root] = [&source.name, &source.root].map(|text| text.as_str().into());
        let dependencies = fields.depends.keys().chain(fields.optional.keys());
        visibility.add(Pack { name, version, root, sees: Vec::new() }, dependencies);
    }
    let mut packs = visibility.packs;
    if let Some(scenario) = &sources.scenario {
        let home = sources.packs.iter().position(|pack| Some(&pack.name) == scenario.pack.as_ref());
        scope.scenario = Some((Id::new(packs.len()), home.map(Id::new)));
    }
    if sources.scenario.is_some() || !sources.settings.is_empty() {
        let sees = (1..packs.len()).map(Id::new).collect();
        packs.push(Pack {
            name: SCENARIO.into(),
            version: "0.0.0".into(),
            root: SCENARIO.into(),
            sees,
        });
    }
    scope.written.packs = packs.clone();
    scope.names.packs = packs;
    Ok(scope)
}

fn scripts(sources: &Sources) -> Vec<Script> {
    let mut scripts = Vec::new();
    for (index, pack) in sources.packs.iter().enumerate() {
        for (path, text) in &pack.files {
            if let Some(module) = path.strip_prefix("scripts/").and_then(lua_stem) {
                let (module, file) = (module.replace('/', ".").into(), pack.shown(path).into());
                scripts.push(Script { pack: Id::new(index), module, file, text: text.clone() });
            }
        }
    }
    scripts
}

/// `None` if any definition has an error. Abstract ones are read only for their errors.
fn read_definitions(
    drafts: &Drafts,
    scope: &Scope,
    references: &mut References,
) -> Option<Definitions> {
    let (mut definitions, mut unused) = (Definitions::default(), Definitions::default());
    let mut sound = true;
    for (draft, named) in drafts.all.iter().zip(references) {
        let Subject::Definition(kind) = draft.subject else { continue };
        let into = if draft.is_abstract { &mut unused } else { &mut definitions };
        let reader = Reader::new(scope).partial(draft.is_partial());
        let read = scope.recording_references(named, || {
            reader.read_with(&draft.tree, |it| into.read(kind, it))
        });
        sound &= draft.is_abstract || (read.is_some() && !draft.lacks_parent);
    }
    sound.then_some(definitions)
}

fn functions(scope: &Scope) -> Vec<Function> {
    let met = scope.functions.borrow();
    met.keys().cloned().map(|(pack, module, name)| Function { pack, module, name }).collect()
}

/// Adds what reading has met to the names: tags, functions, and the brains that are only a function.
fn finish_names(drafts: &Drafts, scope: &Scope, definitions: &mut Definitions) -> Option<Names> {
    let mut names = scope.names.clone();
    for &kind in Kind::ALL {
        for (index, draft) in drafts.of(kind).enumerate() {
            names.set_effective(kind, index, draft.tree.to_json());
        }
    }
    names.tags = scope.tags.borrow().iter().cloned().collect();
    names.functions = functions(scope);
    for (function, node) in scope.brains.take() {
        let Function { pack, module, name } = names.functions[function].clone();
        let prefix = if pack.index() == 0 { "std." } else { "" };
        let origin = scope.report.files.origin(node.span);
        let index = names.declare(Kind::Brain, pack, &format!("{prefix}{module}.{name}"), origin);
        let span = node.span;
        let tree = Node::new(Value::Table(Table::from([("lua".into(), node)]).into()), span);
        names.set_effective(Kind::Brain, index, tree.to_json());
        Reader::new(scope).read_with(&tree, |source| definitions.read(Kind::Brain, source))?;
    }
    Some(names)
}
