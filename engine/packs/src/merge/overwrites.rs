//! Where one pack's patch discards the work of another's.

use quarrel_rules::{Id, Name, Names};
use serde::Serialize;
use serde_json::Value as Json;

use crate::Step;
use crate::merge::draft::Subject;
use crate::merge::explain::Provenance;
use crate::syntax::tree::{Node, Op};

/// A patch whose effect on a field is lost to a later pack.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overwrite {
    pub path: String,
    pub lost: Step,
    pub kept: Step,
    /// The later pack depends on the earlier one, so it presumably means to.
    pub depends: bool,
}

struct Search<'a> {
    record: &'a Provenance,
    names: &'a Names,
    found: Vec<Overwrite>,
}

impl Provenance {
    pub fn overwrites(&self, names: &Names) -> Vec<Overwrite> {
        let mut search = Search { record: self, names, found: Vec::new() };
        for option in &self.options.all {
            let name = self.options.shown(option, &names.packs);
            search.field(&format!("option.{name}"), &option.value);
        }
        for draft in self.drafts.all.iter().filter(|draft| !draft.is_abstract) {
            let full = format!("{}:{}", names.packs[draft.pack.index()].name, draft.name);
            let title = match draft.subject {
                Subject::Definition(kind) => names
                    .resolve_index(kind, &full, None)
                    .map_or(full, |at| format!("{}.{}", kind.key(), names.labels(kind)[at].shown)),
                _ => draft.title(),
            };
            search.tree(&title, &draft.tree);
            for removal in &draft.removed {
                search.field(&format!("{title}.{}", removal.path.join(".")), &removal.mark);
            }
        }
        search.found
    }
}

impl<'a> Search<'a> {
    /// The loader's limit on nesting bounds the recursion.
    fn tree(&mut self, path: &str, node: &'a Node) {
        if node.before.is_some() {
            self.field(path, node);
        }
        inner(node).for_each(|(key, node)| self.tree(&format!("{path}.{key}"), node));
    }

    /// Goes through what a field has been, earliest first.
    fn field(&mut self, path: &str, node: &'a Node) {
        let mut standing: Vec<(String, &Node, Json)> = Vec::new();
        let mut previous: Option<(&Node, Json)> = None;
        for (node, value) in self.record.past(node) {
            let is_gone = node.op == Op::Remove && node.list().is_none();
            let value = if is_gone { Json::Null } else { value };
            match previous {
                Some((old, was)) if was != value && (is_gone || node.op == Op::Set) => {
                    inner(old).for_each(|(key, it)| self.patches(path, key, it, &mut standing));
                    standing.drain(..).for_each(|lost| self.note(lost, node, &value));
                }
                // Taking entries from a list discards only the patches that put them there.
                Some((old, _)) if node.op == Op::Remove => {
                    let left = value.as_array().map_or(&[][..], Vec::as_slice);
                    let entries = old.list().unwrap_or_default().iter();
                    let taken: Vec<_> =
                        entries.filter(|it| !left.contains(&it.to_json())).collect();
                    let holds = |by: &Node, it: &Node| {
                        by.span.file == it.span.file
                            && (by.span.start..by.span.end).contains(&it.span.start)
                    };
                    let added =
                        |(_, by, _): &mut (_, &Node, _)| taken.iter().any(|it| holds(by, it));
                    standing.extract_if(.., added).for_each(|lost| self.note(lost, node, &value));
                }
                _ => {}
            }
            standing.extend(is_patch(node).then(|| (path.into(), node, value.clone())));
            previous = Some((node, value));
        }
    }

    /// The patches within a table that is replaced whole.
    fn patches(
        &self,
        path: &str,
        key: &str,
        node: &'a Node,
        into: &mut Vec<(String, &'a Node, Json)>,
    ) {
        let path = format!("{path}.{key}");
        inner(node).for_each(|(key, node)| self.patches(&path, key, node, into));
        if is_patch(node) && node.table().is_none() {
            into.push((path, node, node.to_json()));
        }
    }

    fn note(&mut self, (path, lost, was): (String, &Node, Json), kept: &Node, value: &Json) {
        let pack = |node: &Node| -> Id<_> { self.record.files.get(node.span.file).pack };
        if pack(lost) != pack(kept) {
            let depends = self.names.sees(Some(pack(kept)), pack(lost));
            let [lost, kept] = [(lost, &was), (kept, value)]
                .map(|(node, value)| self.record.step(node, value.clone(), None));
            self.found.push(Overwrite { path, lost, kept, depends });
        }
    }
}

fn is_patch(node: &Node) -> bool {
    !matches!(node.op, Op::Define | Op::Extends)
}

/// A table's entries, and a list's named rows.
fn inner(node: &Node) -> impl Iterator<Item = (&Name, &Node)> {
    let rows = node.list().unwrap_or_default().iter();
    node.entries().chain(rows.filter_map(|row| Some((row.get("name")?.text()?, row))))
}
