//! `extends` and `remove`.

use quarrel_rules::{Id, Kind, Limits, NameError};

use crate::draft::{Drafts, Subject};
use crate::edit::{remove, split_path};
use crate::read::Reader;
use crate::scope::Scope;
use crate::tree::{History, Node, Op, is_free};

/// Writes the table `new` over `old`. Tables merge deeply, and anything else replaces.
pub fn merge(old: &mut Node, new: &Node, op: Op, free: bool, history: &mut History) {
    (old.span, old.key) = (new.span, new.key);
    let Some(table) = old.table_mut() else { return };
    for (key, node) in new.entries() {
        let free = free || is_free(key);
        match table.get_mut(key) {
            Some(old) if node.replaces(old, free) => history.replace(old, node, op),
            Some(old) => merge(old, node, op, free, history),
            None => drop(table.insert(key.clone(), node.clone())),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    /// It is on the chain that is being followed.
    Open,
    /// It has this many ancestors.
    Done(u32),
}

/// Gives each draft what it inherits.
pub fn inherit(drafts: &mut Drafts, scope: &Scope, limits: &Limits) {
    let mut parents: Vec<_> = (0..drafts.all.len()).map(|i| parent_of(i, drafts, scope)).collect();
    let mut states = vec![State::Waiting; parents.len()];
    let mut weights: Vec<_> = drafts.all.iter().map(|draft| draft.own.weight()).collect();
    let mut inherited = 0u64;
    for start in 0..parents.len() {
        let mut chain = Vec::new();
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| states[index] == State::Waiting) {
            states[index] = State::Open;
            chain.push(index);
            next = parents[index];
        }
        for &index in chain.iter().rev() {
            let mut depth = 0;
            if let Some(parent) = parents[index] {
                let before = inherited;
                inherited = inherited.saturating_add(weights[parent]);
                let problem = match states[parent] {
                    State::Done(above) if above >= limits.nesting => {
                        Some(format!("inheritance is deeper than the limit of {}", limits.nesting))
                    }
                    State::Done(_) if inherited > limits.pack_bytes => Some(format!(
                        "what definitions inherit comes to more than the limit of {} bytes",
                        limits.pack_bytes
                    )),
                    State::Done(above) => {
                        depth = above + 1;
                        None
                    }
                    _ => Some(cycle(drafts, &chain, parent)),
                };
                if let Some(message) = problem {
                    let reported = drafts.all[parent].is_orphan || before > limits.pack_bytes;
                    if let Some(extends) = drafts.all[index].extends.as_ref().filter(|_| !reported)
                    {
                        scope.report.error(extends.span, message, None);
                    }
                    parents[index] = None;
                } else {
                    weights[index] += weights[parent];
                }
            }
            states[index] = State::Done(depth);
            adopt(index, parents[index], drafts, scope);
        }
    }
}

fn cycle(drafts: &Drafts, chain: &[usize], first: usize) -> String {
    let members = chain.iter().skip_while(|&&index| index != first).chain([&first]);
    let names: Vec<&str> = members.map(|&index| &*drafts.all[index].name).collect();
    format!("`extends` goes round in a cycle: `{}`", names.join("` extends `"))
}

fn parent_of(index: usize, drafts: &Drafts, scope: &Scope) -> Option<usize> {
    let draft = &drafts.all[index];
    let (Subject::Definition(kind), Some(node)) = (draft.subject, &draft.extends) else {
        return None;
    };
    let name: String = Reader::without_names(&scope.report).read(node)?;
    if name == *draft.name {
        match namesake(kind, &name, draft.pack, node, scope) {
            Ok(id) => {
                return scope
                    .resolve_written(kind, &id, node.span)
                    .map(|i| drafts.written[kind as usize][i]);
            }
            Err(NameError::Unknown { .. }) => {}
            Err(error) => {
                scope.refuse(kind.key(), &name, &error, node.span);
                return None;
            }
        }
    }
    scope
        .resolve_written(kind, &name, node.span)
        .map(|parent| drafts.written[kind as usize][parent])
}

/// The full id of another pack's definition of this name: all that extending one's own can mean.
fn namesake(
    kind: Kind,
    name: &str,
    own: Id<quarrel_rules::Pack>,
    node: &Node,
    scope: &Scope,
) -> Result<String, NameError> {
    let ids = match scope.written.resolve_index(kind, name, None) {
        Err(NameError::Ambiguous(ids)) => ids,
        _ => Vec::new(),
    };
    let packs = ids.iter().filter_map(|id| scope.names.pack(id.split_once(':')?.0));
    let others: Vec<_> = packs.filter(|&pack| pack != own).collect();
    scope.choose(name, &others, node.span).map(|pack| format!("{}:{name}", scope.pack_name(pack)))
}

/// Builds a draft's tree on its parent's. `remove` acts on what is inherited, so a key that is both
/// removed and written starts afresh.
fn adopt(index: usize, parent: Option<usize>, drafts: &mut Drafts, scope: &Scope) {
    let Some(parent) = parent else {
        let draft = &mut drafts.all[index];
        draft.is_orphan = draft.extends.is_some();
        if let (Some(list), None) = (&draft.remove, &draft.extends) {
            let message = "`remove` drops inherited keys, but nothing is extended";
            scope.report.error(list.key, message, None);
        }
        return;
    };
    drafts.all[parent].children.push(index);
    drafts.all[index].parent = Some(parent);
    let (tree, is_orphan) = (drafts.all[parent].tree.clone(), drafts.all[parent].is_orphan);
    let Drafts { all, history, .. } = drafts;
    let draft = &mut all[index];
    (draft.tree, draft.is_orphan) = (tree, is_orphan);
    if let Some(list) = draft.remove.take().as_ref().map(crate::spelling::removals) {
        Reader::without_names(&scope.report).read::<Vec<String>>(&list);
        for entry in list.list().unwrap_or_default() {
            let Some(path) = entry.text() else { continue };
            let path = split_path(path, &draft.tree);
            if let (Err(miss), false) = (remove(draft, &path, entry, history), is_orphan) {
                miss.report(draft, &path, Op::Remove, entry, scope);
            }
        }
    }
    merge(&mut draft.tree, &draft.own, Op::Extends, false, history);
}
