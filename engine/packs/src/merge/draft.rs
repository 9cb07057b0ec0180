//! Definitions while they are still trees.

use std::collections::HashMap;

use quarrel_rules::{Id, Kind, Name, Pack};

use crate::diagnostics::report::Span;
use crate::syntax::tree::{History, Node, Table, Value};
use crate::typed::scope::Scope;

/// What a tree describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Definition(Kind),
    Rules,
    Scenario,
}

#[derive(Debug)]
pub struct Draft {
    pub subject: Subject,
    pub pack: Id<Pack>,
    pub name: Name,
    /// Its content, with what it inherits once that is resolved.
    pub tree: Node,
    /// What it wrote itself, or a patch set on it directly. Patches on its parent leave this alone.
    pub own: Node,
    pub extends: Option<Node>,
    /// Its `remove` list.
    pub remove: Option<Node>,
    /// What it lost to that list or to patches.
    pub removed: Vec<Removal>,
    /// What it extends. The later wins.
    pub parents: Vec<usize>,
    pub children: Vec<usize>,
    pub is_abstract: bool,
    /// Its parent could not be found, so what it lacks is no further error.
    pub lacks_parent: bool,
}

#[derive(Debug)]
pub struct Removal {
    pub path: Vec<Name>,
    /// Holds where it was removed, and leads to the history of the value.
    pub mark: Node,
}

impl Draft {
    pub fn new(subject: Subject, pack: Id<Pack>, name: Name, tree: Node) -> Self {
        Self {
            subject,
            pack,
            name,
            own: tree.clone(),
            tree,
            extends: None,
            remove: None,
            removed: Vec::new(),
            parents: Vec::new(),
            children: Vec::new(),
            is_abstract: false,
            lacks_parent: false,
        }
    }

    /// Where it was defined.
    pub fn heading(&self) -> Span {
        self.own.key
    }

    /// Whether keys may be missing from it with good reason.
    pub fn is_partial(&self) -> bool {
        self.is_abstract || self.lacks_parent
    }

    /// As a patch's `target` would name it.
    pub fn title(&self) -> String {
        match self.subject {
            Subject::Definition(kind) => format!("{}.{}", kind.key(), self.name),
            Subject::Rules => "rules".into(),
            Subject::Scenario => format!("scenario.{}", self.name),
        }
    }
}

#[derive(Debug, Default)]
pub struct Drafts {
    pub all: Vec<Draft>,
    /// Indices into `all` for each kind, in the order of [`Scope::written`].
    pub written: [Vec<usize>; Kind::ALL.len()],
    /// Likewise, in the order of [`Scope::names`].
    pub usable: [Vec<usize>; Kind::ALL.len()],
    /// Those of `written` that each pack defines.
    pub by_pack: HashMap<(Kind, Id<Pack>), Vec<usize>>,
    pub rules: Option<usize>,
    pub scenario: Option<usize>,
    pub history: History,
}

impl Drafts {
    pub fn push(&mut self, draft: Draft) -> usize {
        self.all.push(draft);
        self.all.len() - 1
    }

    /// The definitions of a kind that a match can use.
    pub fn of(&self, kind: Kind) -> impl Iterator<Item = &Draft> {
        self.usable[kind as usize].iter().map(|&index| &self.all[index])
    }

    /// The definition with this index in [`Scope::names`].
    pub fn get(&self, kind: Kind, index: usize) -> &Draft {
        &self.all[self.usable[kind as usize][index]]
    }

    /// What a draft extends, each once: the nearest first, and of those the one that wins.
    pub fn ancestors(&self, draft: &Draft) -> impl Iterator<Item = &Draft> {
        let (mut found, mut next) =
            (indexmap::IndexSet::<usize>::from_iter(draft.parents.iter().rev().copied()), 0);
        while let Some(&index) = found.get_index(next) {
            found.extend(self.all[index].parents.iter().rev());
            next += 1;
        }
        found.into_iter().map(|index| &self.all[index])
    }

    pub fn rules(&self) -> Option<&Node> {
        self.rules.map(|index| &self.all[index].tree)
    }
}

/// Gives one spelling to what can be written in two, so that trees merge key by key.
pub fn normalise(subject: Subject, tree: &mut Node, scope: &Scope) {
    let Subject::Definition(kind) = subject else { return };
    normalise_hooks(tree, &["hooks"]);
    match kind {
        Kind::Ability => normalise_hooks(tree, &["delivery", "hooks"]),
        Kind::System => normalise_hooks(tree, &["on"]),
        Kind::Unit | Kind::Item | Kind::Style | Kind::Status => {
            ["stats", "modifiers"]
                .into_iter()
                .for_each(|key| normalise_stat_keys(tree, key, scope));
        }
        _ => {}
    }
}

/// A hook that is one function's name is the entry `main`.
fn normalise_hooks(tree: &mut Node, path: &[&str]) {
    let hooks = path.iter().try_fold(tree, |node, key| node.child_mut(key));
    for hook in hooks.and_then(Node::table_mut).into_iter().flat_map(Table::values_mut) {
        if hook.text().is_some() {
            hook.value = Value::Table(Table::from([("main".into(), hook.clone())]).into());
        }
    }
}

/// Spells each key as output does, so that `power` and `duel:power` are one key.
fn normalise_stat_keys(tree: &mut Node, key: &str, scope: &Scope) {
    let Some(table) = tree.child_mut(key).and_then(Node::table_mut) else { return };
    for (name, node) in std::mem::take(table) {
        let stat = scope.resolve(Kind::Stat, &name, node.key);
        let name = stat.map_or(name, |stat| scope.names.labels(Kind::Stat)[stat].shown.clone());
        let span = node.key;
        if table.insert(name.clone(), node).is_some() {
            scope.report.error(span, format!("the stat `{name}` is given twice"), None);
        }
    }
}
