//! Sorts the top-level keys of files into drafts, patches and renamings, and declares their names.

use std::collections::HashMap;

use quarrel_rules::{Id, Kind, Limits, Name, Pack};

use crate::art::TRANSLATION;
use crate::diagnostics::report::{suggest, suggest_or_list};
use crate::merge::draft::{Draft, Drafts, Subject, normalise};
use crate::merge::inherit::merge;
use crate::merge::options::{OPTION, Options};
use crate::merge::settings::{Effect, ORIGIN};
use crate::source::MANIFEST;
use crate::syntax::parse::parse;
use crate::syntax::tree::{Node, Op};
use crate::typed::programs;
use crate::typed::read::Reader;
use crate::typed::scope::{SCENARIO, Scope, bare, words};
use crate::{Diagnostic, ScenarioSource, Sources};

/// The top-level keys of a file, other than the kinds of definition.
pub const SECTIONS: [&str; 6] = ["rules", "patch", "ban", OPTION, "renamed", TRANSLATION];

/// What the files hold, each part in load order.
#[derive(Default)]
pub struct Collected {
    pub drafts: Drafts,
    pub patches: Vec<Node>,
    pub bans: Vec<Node>,
    /// The settings, as patches.
    pub settings: Vec<Node>,
    pub options: Options,
    pub renamed: Vec<Node>,
    /// The brain that each player has chosen.
    pub choices: Vec<Node>,
    pub translations: Vec<Node>,
}

struct Collector<'a> {
    scope: &'a mut Scope,
    limits: &'a Limits,
    found: Collected,
    defined: HashMap<(Kind, Id<Pack>, Name), Node>,
    /// The entries of the `option` tables.
    options: Vec<(Name, Node)>,
    /// The drafts of `std`.
    built_in: HashMap<(Kind, Name), usize>,
    /// Definitions of `std` that stand only if no pack takes their name.
    fallbacks: Vec<(Kind, Name, Node)>,
}

/// What `std` has gained since packs could first use these names for their own.
const FALLBACKS: [(Kind, &str); 1] = [(Kind::Ability, "end_turn")];

pub fn collect(sources: &Sources, scope: &mut Scope, limits: &Limits) -> Collected {
    let (found, defined, options, built_in, fallbacks) = Default::default();
    let mut collector = Collector { scope, limits, found, defined, options, built_in, fallbacks };
    for (index, pack) in sources.packs.iter().enumerate() {
        if let Some(text) = pack.files.get(MANIFEST).filter(|text| text.contains("renamed")) {
            let file = collector.scope.report.files.add(
                Id::new(index),
                &pack.name,
                &pack.shown(MANIFEST),
                text,
            );
            let renamed = collector.parse(file).and_then(|tree| tree.get("renamed").cloned());
            collector.found.renamed.extend(renamed);
        }
        for (path, text) in pack.definitions() {
            let files = &mut collector.scope.report.files;
            let file = files.add(Id::new(index), &pack.name, &pack.shown(path), text);
            if let Some(tree) = collector.parse(file) {
                collector.file(&tree, &SECTIONS);
            }
        }
    }
    if let Some(scenario) = &sources.scenario {
        collector.scenario(scenario, sources);
    }
    for (kind, name, tree) in std::mem::take(&mut collector.fallbacks) {
        if !collector.scope.holders.contains_key(&(kind, name.clone())) {
            collector.definition(kind, &name, &tree);
        }
    }
    collector.programs(sources);
    collector.settings(sources);
    let Collector { scope, mut found, options, .. } = collector;
    let options = Options::read(&options, scope, &mut found.drafts.history);
    if found.drafts.rules.is_none() && !scope.may_be_in_unparsed_file("rules") {
        let help = "add a [rules] table, or depend on a pack that has one";
        let mut error = Diagnostic::error("no loaded pack defines [rules]", Some(help.into()));
        error.file = sources.packs[1..].last().map(|pack| pack.shown(MANIFEST));
        error.file = error.file.or(sources.scenario.as_ref().map(|scenario| scenario.file.clone()));
        error.line = error.file.as_ref().map(|_| 1);
        scope.report.push(error);
    }
    found.patches.retain_mut(|patch| options.take_condition(patch, scope));
    found.bans.retain_mut(|ban| options.take_condition(ban, scope));
    found.patches.iter_mut().for_each(|patch| options.fill(patch, scope));
    for draft in &mut found.drafts.all {
        options.fill(&mut draft.tree, scope);
        normalise(draft.subject, &mut draft.tree, scope);
        draft.own = draft.tree.clone();
    }
    Collected { options, ..found }
}

impl Collector<'_> {
    fn parse(&mut self, file: u32) -> Option<Node> {
        let Scope { report, unparsed, .. } = &mut *self.scope;
        // The limit on nesting is for content, and must not refuse the engine's own.
        let built_in = report.files.get(file).pack.index() == 0;
        let limits = if built_in { Limits::default() } else { self.limits.clone() };
        let tree = parse(file, report, &limits);
        if tree.is_none() {
            let text = &report.files.get(file).text;
            unparsed.get_or_insert_default().extend(words(text).map(String::from));
        }
        tree
    }

    /// Whether `node` is a table, as `example` shows it should be.
    fn is_table(&self, node: &Node, example: &str) -> bool {
        if node.table().is_none() {
            let message = format!("expected a table, found {}", node.describe());
            self.scope.report.error(node.key, message, Some(format!("write {example}")));
        }
        node.table().is_some()
    }

    /// Takes the definitions in `tree`, which may also have the `other` keys.
    fn file(&mut self, tree: &Node, other: &[&str]) {
        for (key, node) in tree.entries() {
            match (Kind::from_key(key), other.contains(&&**key).then_some(&**key)) {
                (Some(kind), _) => {
                    if self.is_table(node, &format!("[{key}.NAME]")) {
                        for (name, tree) in node.entries() {
                            let is_built_in = self.scope.pack_at(tree.key).index() == 0;
                            match is_built_in && FALLBACKS.contains(&(kind, name)) {
                                true => self.fallbacks.push((kind, name.clone(), tree.clone())),
                                false => self.definition(kind, name, tree),
                            }
                        }
                    }
                }
                (_, Some("rules")) => self.rules(node),
                (_, Some("patch")) => self.patches(node),
                (_, Some("ban")) => self.bans(node),
                (_, Some(OPTION)) => self.options(node),
                (_, Some(TRANSLATION)) => self.found.translations.push(node.clone()),
                (_, Some(_)) => self.found.renamed.push(node.clone()),
                (None, None) => {
                    let known =
                        Kind::ALL.iter().map(|kind| kind.key()).chain(other.iter().copied());
                    let message = format!("no kind of definition is named `{key}`");
                    self.scope.report.error(node.key, message, suggest_or_list(key, known));
                    // What it meant to define is missing for that reason alone.
                    let meant = suggest(key, ["rules"]).map(|_| "rules");
                    let lost = node.steps().chain(meant).flat_map(words).map(String::from);
                    self.scope.unparsed.get_or_insert_default().extend(lost);
                }
            }
        }
    }

    /// Makes each program a brain, and takes the players' choices, as if they were written in TOML.
    fn programs(&mut self, sources: &Sources) {
        for listing in programs::listings(sources) {
            let (pack, text) = (Id::new(listing.pack), listing.definition().into());
            let file = self.scope.report.files.add(pack, listing.pack_name, &listing.root, &text);
            self.parse(file).into_iter().for_each(|tree| self.file(&tree, &[]));
        }
        for (index, player) in sources.scenario.iter().flat_map(|_| &sources.players).enumerate() {
            let (pack, text) =
                (Id::new(sources.packs.len()), programs::choice(index, player).into());
            let file = self.scope.report.files.add(pack, SCENARIO, "--brain", &text);
            let choice = self.parse(file);
            self.found.choices.extend(choice);
        }
    }

    fn patches(&mut self, node: &Node) {
        match node.list() {
            Some(patches) => self.found.patches.extend_from_slice(patches),
            None => {
                let help = "write [[patch]], with two brackets".to_string();
                self.scope.report.error(node.key, "`patch` must be a list of tables", Some(help));
            }
        }
    }

    fn bans(&mut self, node: &Node) {
        self.found.bans.extend_from_slice(node.list().unwrap_or(std::slice::from_ref(node)));
    }

    fn options(&mut self, node: &Node) {
        if self.is_table(node, "[option.NAME] to declare one, or `option.NAME = VALUE` to set one")
        {
            self.options.extend(node.entries().map(|(name, node)| (name.clone(), node.clone())));
        }
    }

    fn settings(&mut self, sources: &Sources) {
        for setting in &sources.settings {
            let pack = Id::new(sources.packs.len());
            let file = self.scope.report.files.add(pack, ORIGIN, ORIGIN, &setting.text());
            match self.parse(file).and_then(|tree| setting.effect(&tree, self.scope)) {
                Some(Effect::Option(name, value)) => self.options.push((name, value)),
                Some(Effect::Patch(patch)) => self.found.settings.push(patch),
                None => {}
            }
        }
    }

    fn rules(&mut self, tree: &Node) {
        let (drafts, report) = (&mut self.found.drafts, &self.scope.report);
        if let Some(first) = drafts.rules() {
            let first = report.files.place(first.key);
            let message = format!("[rules] is defined twice: here, and at {first}");
            let help = "change it with a [[patch]] whose target is \"rules\"";
            report.error(tree.key, message, Some(help.into()));
        } else {
            let pack = self.scope.pack_at(tree.key);
            let draft = Draft::new(Subject::Rules, pack, "rules".into(), tree.clone());
            drafts.rules = Some(drafts.push(draft));
        }
    }

    fn definition(&mut self, kind: Kind, name: &Name, tree: &Node) {
        let (pack, key) = (self.scope.pack_at(tree.key), kind.key());
        let report = &self.scope.report;
        if name.is_empty() || name.contains([':', '.', '*']) {
            let help = name.contains(':').then(|| "change another pack's with a [[patch]]".into());
            return report.error(tree.key, "a name cannot be empty or hold `:`, `.` or `*`", help);
        }
        if !self.is_table(tree, &format!("[{key}.{name}], and its keys below that")) {
            return;
        }
        if let Some(first) = self.defined.insert((kind, pack, name.clone()), tree.clone()) {
            let first = report.files.place(first.key);
            let message = format!("the {key} `{name}` is defined twice: here, and at {first}");
            return report.error(tree.key, message, None);
        }
        let mut tree = tree.clone();
        let (extends, remove, flag) =
            (tree.take("extends"), tree.take("remove"), tree.take("abstract"));
        let drafts = &mut self.found.drafts;
        if let Some(&index) = self.built_in.get(&(kind, name.clone())) {
            for node in [extends, remove, flag].into_iter().flatten() {
                let message = format!("the {key} `{name}` is built in, so it can only be changed");
                report.error(node.key, message, Some("give this one another name".into()));
            }
            return merge(
                &mut drafts.all[index].tree,
                &tree,
                Op::Define,
                false,
                &mut drafts.history,
            );
        }
        let is_abstract =
            flag.and_then(|flag| Reader::without_names(report).read(&flag)) == Some(true);
        let origin = report.files.origin(tree.key);
        let draft = Draft::new(Subject::Definition(kind), pack, name.clone(), tree);
        let index = drafts.push(Draft { extends, remove, is_abstract, ..draft });
        if pack.index() == 0 && !matches!(kind, Kind::Ability | Kind::Brain) {
            self.built_in.insert((kind, name.clone()), index);
        }
        if !is_abstract {
            self.scope.names.declare(kind, pack, name, origin.clone());
            drafts.usable[kind as usize].push(index);
        }
        self.scope.written.declare(kind, pack, name, origin);
        self.scope.holders.entry((kind, name.clone())).or_default().push(pack);
        drafts.by_pack.entry((kind, pack)).or_default().push(index);
        drafts.written[kind as usize].push(index);
    }

    fn scenario(&mut self, source: &ScenarioSource, sources: &Sources) {
        let pack = Id::new(sources.packs.len());
        let file = self.scope.report.files.add(pack, SCENARIO, &source.file, &source.text);
        let Some(mut tree) = self.parse(file) else { return };
        if let Some(packs) = tree.take("packs") {
            // Gathering has already acted on it.
            Reader::without_names(&self.scope.report).read::<Vec<String>>(&packs);
        }
        if let Some(define) = tree.take("define").filter(|n| self.is_table(n, "[define.KIND.NAME]"))
        {
            self.file(&define, &["rules"]);
        }
        if let Some(patches) = tree.take("patch") {
            self.patches(&patches);
        }
        tree.take("ban").inspect(|bans| self.bans(bans));
        tree.take(OPTION).inspect(|options| self.options(options));
        let drafts = &mut self.found.drafts;
        let draft = Draft::new(Subject::Scenario, pack, bare(source.name()).into(), tree);
        drafts.scenario = Some(drafts.push(draft));
    }
}
