//! Checks that a definition's type cannot make.
//!
//! They read trees, which know their lines, and so they also run on a definition that has other
//! errors. A value of the wrong type is passed over here, since reading reports it.

mod ability;
mod expectations;
mod never_given;
mod numbers;
mod orders;
mod placement;
mod plane;
mod terrain;
mod turns;
mod walking;

use std::collections::BTreeSet;

use quarrel_rules::{Game, Id, Kind, Limits, Name, Phase, Rules};

use crate::Script;
use crate::diagnostics::report::{Span, suggest_or_list};
use crate::merge::draft::{Draft, Drafts};
use crate::syntax::tree::{Node, Value, is_free_form};
use crate::typed::scenario::ScenarioParts;
use crate::typed::scope::Scope;

/// A terrain blocks layers by the bits of a `u32`.
const MOST_LAYERS: usize = 32;

/// The events of the engine's that outside programs rely on, and that content must not forge.
const ENGINE_EVENTS: [&str; 12] = [
    "used",
    "refused",
    "moved",
    "damage",
    "missed",
    "status_added",
    "status_ended",
    "died",
    "fault",
    "reloaded",
    "reload_failed",
    "ended",
];

struct Checker<'a> {
    drafts: &'a Drafts,
    scope: &'a Scope,
    /// Unknown if there are no rules.
    layers: Option<BTreeSet<Name>>,
    /// The slots that any unit has.
    slots: BTreeSet<Name>,
}

pub fn definitions(
    drafts: &Drafts,
    scope: &Scope,
    schedule: Option<&[Id<Phase>]>,
    scripts: &[Script],
) {
    let layers = drafts.rules().map(|rules| match rules.get("layers") {
        Some(_) => rules.words_at("layers").map(|(layer, _)| layer.clone()).collect(),
        None => Game::default().layers.into_iter().collect(),
    });
    let slots = drafts.all.iter().flat_map(|draft| draft.tree.words_at("slots"));
    let checker = Checker { drafts, scope, layers, slots: slots.map(|(s, _)| s.clone()).collect() };
    if let Some(rules) = drafts.rules() {
        checker.rules(rules);
    }
    for &kind in Kind::ALL {
        drafts
            .of(kind)
            .filter(|draft| !draft.lacks_parent)
            .for_each(|d| checker.definition(kind, d));
    }
    ability::routes(&checker);
    if let Some(schedule) = schedule {
        ability::phases(&checker, schedule);
    }
    never_given::warn(drafts, scope, scripts);
}

/// Without `rules`, which errors elsewhere can withhold, it checks what needs none.
pub fn scenario(parts: &ScenarioParts, rules: Option<&Rules>, scope: &Scope, limits: &Limits) {
    placement::check(parts, rules, &scope.report, limits);
    orders::check(parts, rules, &scope.report);
    turns::teams(parts, rules, &scope.report);
    expectations::check(&parts.tree, &scope.report);
    expectations::warn_of_unknown_units(parts, &scope.report);
}

/// A definition's effects, and all that follow from them.
pub fn all_effects(tree: &Node) -> Vec<&Node> {
    let tables = ["effects", "channel.effects", "channel.finally", "delivery.on_end"].into_iter();
    let mut all: Vec<_> = tables.flat_map(|path| tree.entries_at(path)).map(|(_, it)| it).collect();
    let mut next = 0;
    while let Some(&effect) = all.get(next) {
        all.extend(effect.entries_at("on").flat_map(|(_, more)| more.entries()).map(|(_, e)| e));
        next += 1;
    }
    all
}

impl Checker<'_> {
    fn error(&self, span: Span, message: impl Into<String>) {
        self.scope.report.error(span, message, None);
    }

    fn rules(&self, rules: &Node) {
        numbers::check(rules, numbers::RULES, &self.scope.report);
        self.arguments(rules, None);
        self.times(None, rules);
        self.plane_only(rules.get("measure"));
        let Some(node) = rules.get("layers") else { return };
        if node.list().is_some_and(|layers| !(1..=MOST_LAYERS).contains(&layers.len())) {
            self.error(node.span, format!("there must be from 1 to {MOST_LAYERS} layers"));
        }
        self.distinct("layer", rules.words_at("layers"));
    }

    fn distinct<'a>(&self, what: &str, words: impl Iterator<Item = (&'a Name, Span)>) {
        let mut seen = BTreeSet::new();
        for (word, span) in words.filter(|(word, _)| !seen.insert(*word)) {
            self.error(span, format!("the {what} `{word}` is listed twice"));
        }
    }

    fn definition(&self, kind: Kind, draft: &Draft) {
        let tree = &draft.tree;
        let word = |key| tree.get(key).and_then(|node| Some((node.text()?, node.span)));
        numbers::check(tree, numbers::of(kind), &self.scope.report);
        self.arguments(tree, (kind == Kind::Ability).then_some(tree));
        all_effects(tree).into_iter().for_each(|effect| self.effect(effect));
        self.times(Some(kind), tree);
        self.own_stats(tree);
        self.walking(kind, tree);
        self.senses(tree);
        if kind == Kind::Terrain {
            self.terrain(tree);
        }
        numbers::check(tree, numbers::GRANTS, &self.scope.report);
        match kind {
            Kind::Ability => ability::check(self, tree),
            Kind::Stat => self.stat(draft),
            Kind::Terrain => self.layers(tree.words_at("blocks_movement")),
            Kind::Unit => {
                self.layers(word("layer"));
                self.plane_only(tree.get("body"));
                tree.get("body").into_iter().for_each(|body| self.building(body));
            }
            Kind::Item => self.slots(word("slot").into_iter().chain(tree.words_at("excludes"))),
            Kind::Status if tree.entries_at("effects").next().is_some() => {
                self.needs(tree, "effects", "interval");
            }
            Kind::Status if !Self::has(tree, "interval") => {
                let message = "this hook never runs, since the status has no `interval`";
                tree.at("hooks.interval")
                    .inspect(|it| self.scope.report.warn(it.key, message, None));
            }
            Kind::Brain => self.brain(tree),
            _ => {}
        }
    }

    /// Whether `table` has `key`, or a misspelling of it, which is an error already.
    fn has(table: &Node, key: &str) -> bool {
        table.get(key).is_some() || quarrel_rules::nearest(key, table.steps()).is_some()
    }

    fn needs(&self, table: &Node, key: &str, other: &str) {
        if let Some(node) = table.get(key).filter(|_| !Self::has(table, other)) {
            self.error(node.key, format!("`{key}` needs `{other}`"));
        }
    }

    fn excludes(&self, table: &Node, key: &str, other: &str) {
        if let (Some(node), Some(_)) = (table.get(key), table.get(other)) {
            self.error(node.key, format!("`{key}` cannot be used with `{other}`"));
        }
    }

    /// A key that is `false` counts as left out.
    fn exactly_one(&self, what: &str, table: &Node, keys: [&str; 2]) {
        let given =
            |key: &&&str| table.get(key).is_some_and(|n| !matches!(n.value, Value::Bool(false)));
        let slip = |key: &&str| table.get(key).is_none() && Self::has(table, key);
        let count = keys.iter().filter(given).count();
        if table.table().is_some() && (count == 2 || (count == 0 && !keys.iter().any(slip))) {
            self.error(
                table.key,
                format!("{what} needs exactly one of `{}` and `{}`", keys[0], keys[1]),
            );
        }
    }

    fn known(&self, what: &str, known: &BTreeSet<Name>, name: &str, span: Span) {
        let report = &self.scope.report;
        if !known.contains(name)
            && !self.scope.may_be_in_unparsed_file(name)
            && !report.would_drop_error(span)
        {
            let help = suggest_or_list(name, known.iter().map(|name| &**name));
            report.error(span, format!("{what} named `{name}`"), help);
        }
    }

    fn layers<'a>(&self, words: impl IntoIterator<Item = (&'a Name, Span)>) {
        let Some(layers) = &self.layers else { return };
        words
            .into_iter()
            .for_each(|(name, span)| self.known("`rules.layers` has no layer", layers, name, span));
    }

    fn slots<'a>(&self, words: impl IntoIterator<Item = (&'a Name, Span)>) {
        words
            .into_iter()
            .for_each(|(name, span)| self.known("no unit has a slot", &self.slots, name, span));
    }

    /// Warns of a key that does nothing on a grid. A pack may be meant for either space.
    fn plane_only(&self, node: Option<&Node>) {
        let space = self.drafts.rules().map(|rules| rules.get("space").and_then(Node::text));
        if let (Some(node), true) =
            (node, space.is_some_and(|space| space.is_none_or(|s| &**s != "plane")))
        {
            let help = "set `space = \"plane\"` in `[rules]`".to_string();
            self.scope.report.warn(node.key, "this does nothing on a grid", Some(help));
        }
    }

    fn mount(&self, node: &Node) {
        let mounts = self.drafts.all.iter().flat_map(|draft| draft.tree.entries_at("body.mounts"));
        let mounts = mounts.map(|(name, _)| name.clone()).collect();
        node.text()
            .into_iter()
            .for_each(|name| self.known("no unit has a mount", &mounts, name, node.span));
        self.plane_only(Some(node));
    }

    fn pool(&self, name: &str, span: Span) {
        let Some(stat) = self.scope.resolve(Kind::Stat, name, span) else { return };
        if !self.drafts.get(Kind::Stat, stat).tree.flag("pool") {
            let help = "give the stat `pool = true`".to_string();
            self.scope.report.error(span, format!("the stat `{name}` is not a pool"), Some(help));
        }
    }

    /// Each `{ arg = "name" }` within `node` must be one of the `params` of `ability`.
    fn arguments(&self, node: &Node, ability: Option<&Node>) {
        if let Some((name, span)) = node.get("arg").and_then(|arg| Some((arg.text()?, arg.span))) {
            let params = ability.and_then(|ability| ability.get("params"));
            if ability.is_none() {
                self.error(span, "only an ability has arguments");
            } else if params.and_then(|params| params.get(name)).is_none() {
                let help = suggest_or_list(name, params.into_iter().flat_map(Node::steps));
                let message = format!("the ability's `params` has no `{name}`");
                self.scope.report.error(span, message, help);
            }
        }
        let inner = node.entries().filter(|(key, _)| !is_free_form(key)).map(|(_, inner)| inner);
        inner
            .chain(node.list().unwrap_or_default())
            .for_each(|inner| self.arguments(inner, ability));
    }

    fn stat(&self, draft: &Draft) {
        let tree = &draft.tree;
        numbers::ordered(tree, "min", "max", &self.scope.report);
        self.shared_stat(tree, draft.pack.index() == 0);
        tree.entries_at("upkeep").for_each(|(name, node)| self.pool(name, node.key));
        if tree.flag("pool") {
            return;
        }
        if draft.pack.index() == 0 {
            self.error(tree.get("pool").unwrap_or(tree).span, "`hp` must be a pool");
        }
        for key in ["start", "regen", "refill"] {
            if let Some(node) = tree.get(key) {
                self.error(node.key, format!("`{key}` needs `pool = true`"));
            }
        }
    }

    fn brain(&self, tree: &Node) {
        match tree.get("program") {
            Some(program)
                if ["lua", "random", "team"].iter().any(|key| tree.get(key).is_some()) =>
            {
                self.error(program.key, "a program's brain cannot have `lua`, `random` or `team`");
            }
            Some(_) => {}
            None => self.exactly_one("a brain", tree, ["lua", "random"]),
        }
        let Some(every) = tree.get("every") else { return };
        if !matches!(every.value, Value::Whole(1..))
            && every.text().is_none_or(|word| &**word != "turn")
        {
            self.error(
                every.span,
                "`every` must be a whole number of ticks, at least 1, or \"turn\"",
            );
        }
    }

    fn effect(&self, effect: &Node) {
        let variant = effect.variant().unwrap_or_default();
        numbers::check(effect, numbers::EFFECT, &self.scope.report);
        let word = |key| effect.get(key).and_then(|node| Some((node.text()?, node.span)));
        match variant {
            "give" | "take" => {
                self.exactly_one(&format!("`{variant}`"), effect, ["pool", "item"]);
                word("pool").into_iter().for_each(|(name, span)| self.pool(name, span));
            }
            "set_stat" if !Self::has(effect, "set") && !Self::has(effect, "add") => {
                self.error(effect.key, "`set_stat` needs `set` or `add`");
            }
            "emit" => {
                if let Some((name, span)) =
                    word("event").filter(|(e, _)| ENGINE_EVENTS.contains(&&***e))
                {
                    let message = format!("`{name}` is one of the engine's own events");
                    self.scope.report.error(span, message, Some("choose another name".into()));
                }
            }
            "step" => numbers::check(effect, numbers::STEP, &self.scope.report),
            "scan" => self.plane_only(Some(effect)),
            "select" => self.slots(effect.words_at("needs_slots")),
            _ => {}
        }
    }
}
