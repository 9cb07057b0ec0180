//! `extends` and `remove`.

use crate::diagnostics::report::Span;
use quarrel_rules::{Id, Kind, Limits, NameError};

use crate::merge::draft::{Draft, Drafts, Subject};
use crate::merge::edit::{remove, split_path};
use crate::syntax::tree::{History, Node, Op, is_free_form};
use crate::typed::read::Reader;
use crate::typed::scope::Scope;

/// Writes the table `new` over `old`. Tables merge deeply, and anything else replaces.
pub fn merge(old: &mut Node, new: &Node, op: Op, free: bool, history: &mut History) {
    (old.span, old.key) = (new.span, new.key);
    let Some(table) = old.table_mut() else { return };
    for (key, node) in new.entries() {
        let free = free || is_free_form(key);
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

/// A draft that another extends, and where that is written.
type Parent = (usize, Span);

/// Gives each draft what it inherits.
pub fn inherit(drafts: &mut Drafts, scope: &Scope, limits: &Limits) {
    let parents: Vec<_> = (0..drafts.all.len()).map(|i| parents_of(i, drafts, scope)).collect();
    let mut states = vec![State::Waiting; parents.len()];
    let mut weights: Vec<_> = drafts.all.iter().map(|draft| draft.own.weight()).collect();
    // For each draft, how many of its parents have been looked at.
    let mut visited = vec![0; parents.len()];
    let mut inherited = 0u64;
    for start in 0..parents.len() {
        let mut chain = Vec::from_iter((states[start] == State::Waiting).then_some(start));
        while let Some(&index) = chain.last() {
            states[index] = State::Open;
            if let Some(&(parent, _)) = parents[index].iter().flatten().nth(visited[index]) {
                visited[index] += 1;
                chain.extend((states[parent] == State::Waiting).then_some(parent));
                continue;
            }
            let (mut depth, mut is_sound) = (0, parents[index].is_some());
            for &(parent, span) in parents[index].iter().flatten() {
                let before = inherited;
                inherited = inherited.saturating_add(weights[parent]);
                let message = match states[parent] {
                    State::Done(above) if above >= limits.nesting => {
                        format!("inheritance is deeper than the limit of {}", limits.nesting)
                    }
                    State::Done(_) if inherited > limits.pack_bytes => format!(
                        "what definitions inherit comes to more than the limit of {} bytes",
                        limits.pack_bytes
                    ),
                    State::Done(above) => {
                        depth = depth.max(above + 1);
                        weights[index] += weights[parent];
                        continue;
                    }
                    _ => cycle(drafts, &chain, parent),
                };
                if !drafts.all[parent].lacks_parent && before <= limits.pack_bytes {
                    scope.report.error(span, message, None);
                }
                (depth, is_sound) = (0, false);
                break;
            }
            states[index] = State::Done(depth);
            let sound = parents[index].iter().flatten().filter(|_| is_sound).map(|it| it.0);
            inherit_from(index, sound.collect(), drafts, scope);
            chain.pop();
        }
    }
}

fn cycle(drafts: &Drafts, chain: &[usize], first: usize) -> String {
    let members = chain.iter().skip_while(|&&index| index != first).chain([&first]);
    let names: Vec<&str> = members.map(|&index| &*drafts.all[index].name).collect();
    format!("`extends` goes round in a cycle: `{}`", names.join("` extends `"))
}

/// `None` if any of them cannot be found, which has been reported.
fn parents_of(index: usize, drafts: &Drafts, scope: &Scope) -> Option<Vec<Parent>> {
    const MOST: usize = 64;
    let draft = &drafts.all[index];
    let (Subject::Definition(kind), Some(node)) = (draft.subject, &draft.extends) else {
        return Some(Vec::new());
    };
    let names = node.list().unwrap_or(std::slice::from_ref(node));
    if !(1..=MOST).contains(&names.len()) {
        scope.report.error(
            node.span,
            format!("`extends` lists from 1 to {MOST} definitions"),
            None,
        );
        return None;
    }
    let mut found: Vec<Parent> = Vec::new();
    for name in names {
        match parent_named(name, kind, draft, drafts, scope) {
            Some(parent) if found.iter().any(|it| it.0 == parent) => {
                scope.report.error(
                    name.span,
                    format!("`{}` is listed twice", drafts.all[parent].name),
                    None,
                );
            }
            parent => found.extend(parent.map(|parent| (parent, name.span))),
        }
    }
    (found.len() == names.len()).then_some(found)
}

fn parent_named(
    node: &Node,
    kind: Kind,
    draft: &Draft,
    drafts: &Drafts,
    scope: &Scope,
) -> Option<usize> {
    let name: String = Reader::without_names(&scope.report).read(node)?;
    if name == *draft.name {
        match same_name_elsewhere(kind, &name, draft.pack, node, scope) {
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

/// The full id of another pack's definition of this name. A definition that extends its own name
/// can only mean that one.
fn same_name_elsewhere(
    kind: Kind,
    name: &str,
    own: Id<quarrel_rules::Pack>,
    node: &Node,
    scope: &Scope,
) -> Result<String, NameError> {
    let holders = scope.holders.get(&(kind, name.into())).into_iter().flatten();
    let others: Vec<_> = holders.copied().filter(|&pack| pack != own).collect();
    scope.choose(name, &others, node.span).map(|pack| format!("{}:{name}", scope.pack_name(pack)))
}

/// Builds a draft's tree on its parents'. `remove` acts on what is inherited, so a key that is both
/// removed and written starts afresh.
fn inherit_from(index: usize, parents: Vec<usize>, drafts: &mut Drafts, scope: &Scope) {
    let Some((&first, later)) = parents.split_first() else {
        let draft = &mut drafts.all[index];
        draft.lacks_parent = draft.extends.is_some();
        if let (Some(list), None) = (&draft.remove, &draft.extends) {
            let message = "`remove` drops inherited keys, but nothing is extended";
            scope.report.error(list.key, message, None);
        }
        return;
    };
    let Drafts { all, history, .. } = drafts;
    let mut tree = all[first].tree.clone();
    for &parent in later {
        merge(&mut tree, &all[parent].tree, Op::Extends, false, history);
    }
    parents.iter().for_each(|&parent| all[parent].children.push(index));
    let lacks_parent = parents.iter().any(|&parent| all[parent].lacks_parent);
    let draft = &mut all[index];
    (draft.tree, draft.lacks_parent, draft.parents) = (tree, lacks_parent, parents);
    if let Some(list) = draft.remove.take().as_ref().map(crate::syntax::spelling::removals) {
        Reader::without_names(&scope.report).read::<Vec<String>>(&list);
        for entry in list.list().unwrap_or_default() {
            let Some(path) = entry.text() else { continue };
            let path = split_path(path, &draft.tree);
            if let (Err(miss), false) = (remove(draft, &path, entry, history), lacks_parent) {
                miss.report(draft, &path, Op::Remove, entry, scope);
            }
        }
    }
    merge(&mut draft.tree, &draft.own, Op::Extends, false, history);
}
