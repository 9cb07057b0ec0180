//! `[[patch]]`: applies each operator to the drafts that a patch selects, and to their descendants.

mod ban;
mod select;

use std::collections::HashSet;

use indexmap::IndexMap;
use quarrel_rules::{Kind, Name, slip_for};

pub use self::ban::ban;
use self::select::{Selection, select};
use crate::Sources;
use crate::diagnostics::report::{Span, suggest_or_list};
use crate::merge::draft::{Draft, Drafts, Subject, normalise};
use crate::merge::edit::{EditError, Path, append, put, remove, scale, split_path};
use crate::merge::inherit::merge;
use crate::syntax::spelling::{removals, undotted};
use crate::syntax::tree::{History, Node, Op, is_free_form};
use crate::typed::hints::misplaced;
use crate::typed::read::Reader;
use crate::typed::scope::Scope;

const OPERATORS: [Op; 5] = [Op::Set, Op::Add, Op::Mul, Op::Append, Op::Remove];
const SELECTORS: [&str; 4] = ["target", "tag", "when", "if_set"];

/// What an edit counts toward `pack_bytes`, besides the value that it writes.
const EDIT_BYTES: u64 = 256;

/// One field that a patch changes.
struct Edit {
    op: Op,
    path: Path,
    operand: Node,
}

pub fn apply(patch: &Node, drafts: &mut Drafts, sources: &Sources, scope: &Scope) {
    let report = &scope.report;
    let mut operations = Vec::new();
    for (key, node) in patch.entries().filter(|(key, _)| !SELECTORS.contains(&&***key)) {
        match OPERATORS.into_iter().find(|op| op.name() == &**key) {
            Some(op) => {
                let operands = if op == Op::Remove { vec![removals(node)] } else { undotted(node) };
                let sound =
                    operands.into_iter().filter(|operand| is_well_formed(op, operand, scope));
                operations.extend(sound.map(|operand| (op, operand)));
            }
            None => {
                let known = SELECTORS.into_iter().chain(OPERATORS.map(Op::name));
                let help = misplaced(key, &[], None).or_else(|| suggest_or_list(key, known));
                report.error(node.key, format!("unknown key `{key}`"), help);
            }
        }
    }
    if patch.table().is_some() && patch.steps().all(|key| SELECTORS.contains(&key)) {
        let help = "give it `set`, `add`, `mul`, `append` or `remove`";
        report.error(patch.span, "this patch changes nothing", Some(help.into()));
    }
    let if_set = patch.get("if_set").and_then(|node| Reader::without_names(report).read(node));
    let Some(selection) = select(patch, drafts, sources, scope) else { return };
    let selected = selection.drafts.iter().copied().collect();
    let mut patcher = Patcher { drafts, scope, selected, if_set: if_set == Some(true) };
    for (op, mut operand) in operations {
        normalise(selection.subject, &mut operand, scope);
        patcher.apply_operator(op, &operand, &selection);
    }
}

fn is_well_formed(op: Op, operand: &Node, scope: &Scope) -> bool {
    let name = op.name();
    let problem = match op {
        Op::Remove if Reader::new(scope).read::<Vec<String>>(operand).is_none() => return false,
        Op::Remove => None,
        _ => operand.table().is_none().then(|| format!("`{name}` must be a table of fields")),
    };
    let is_empty = operand.steps().next().is_none();
    let problem = problem.or_else(|| is_empty.then(|| format!("this `{name}` changes nothing")));
    problem.map(|message| scope.report.error(operand.span, message, None)).is_none()
}

/// Splits the table of an operator into the fields of `target` that it changes.
fn flatten(op: Op, operand: &Node, target: Option<&Node>, path: &mut Path, edits: &mut Vec<Edit>) {
    for (key, node) in operand.entries() {
        path.steps.push(key.clone());
        path.spans.push(node.key);
        let old = target.and_then(|target| target.child(key));
        let free = path.steps.iter().any(|step| is_free_form(step));
        let is_whole = match old {
            _ if node.entries().next().is_none() => true,
            _ if op != Op::Set => false,
            Some(old) if old.list().is_some() => false,
            Some(old) => node.replaces(old, free),
            None => !free && (node.variant().is_some() || node.is_computed()),
        };
        if is_whole {
            let path = Path { steps: path.steps.clone(), spans: path.spans.clone() };
            edits.push(Edit { op, path, operand: node.with_op(op) });
        } else {
            flatten(op, node, old, path, edits);
        }
        path.steps.pop();
        path.spans.pop();
    }
}

fn edits(op: Op, operand: &Node, target: &Node) -> Vec<Edit> {
    let mut edits = Vec::new();
    flatten(op, operand, Some(target), &mut Path { steps: vec![], spans: vec![] }, &mut edits);
    for entry in operand.list().unwrap_or_default() {
        let steps = split_path(entry.text().map_or("", |text| text), target);
        edits.push(Edit { op, path: Path { steps, spans: Vec::new() }, operand: entry.clone() });
    }
    edits
}

/// Whether `child` sets or removes the field at `path`, so that it does not follow `parent`.
fn overrides(child: &Draft, parent: &Draft, path: &[Name]) -> bool {
    child.removed.iter().any(|removal| path.starts_with(&removal.path))
        || covers(&child.own, parent, path)
}

/// Whether a tree that is written over that of `parent` decides the field at `path`.
fn covers(tree: &Node, parent: &Draft, path: &[Name]) -> bool {
    let (mut own, mut above, mut free) = (tree, Some(&parent.tree), false);
    for step in path {
        let Some(inner) = own.get(step) else { return false };
        (own, above, free) =
            (inner, above.and_then(|node| node.get(step)), free || is_free_form(step));
        if own.table().is_none() || above.is_some_and(|above| own.replaces(above, free)) {
            return true;
        }
    }
    true
}

struct Patcher<'a> {
    drafts: &'a mut Drafts,
    scope: &'a Scope,
    selected: HashSet<usize>,
    if_set: bool,
}

impl Patcher<'_> {
    fn apply_operator(&mut self, op: Op, operand: &Node, selection: &Selection) {
        // For each field, the first edit that was skipped, until one is made.
        let mut skipped: IndexMap<Span, Option<(usize, Edit)>> = IndexMap::new();
        for &index in &selection.drafts {
            if !self.try_spend(operand) {
                return;
            }
            for edit in edits(op, operand, &self.drafts.all[index].tree) {
                if matches!(op, Op::Add | Op::Mul) && edit.operand.number().is_none() {
                    Reader::new(self.scope).read::<quarrel_rules::Fixed>(&edit.operand);
                    continue;
                }
                let draft = &self.drafts.all[index];
                let may_lack = self.if_set || (selection.has_wildcard && draft.is_abstract);
                let is_unset = self.if_set && draft.tree.find(&edit.path.steps).is_none();
                match if is_unset { Err(EditError::Unset) } else { self.edit(index, &edit) } {
                    Ok(()) => {
                        skipped.insert(edit.operand.key, None);
                        self.mark_as_own(index, &edit);
                        self.apply_to_descendants(index, &edit);
                    }
                    Err(_) if self.drafts.all[index].lacks_parent => {}
                    Err(EditError::Unset) if may_lack => {
                        skipped.entry(edit.operand.key).or_insert(Some((index, edit)));
                    }
                    Err(miss) => self.report(&miss, index, &edit),
                }
            }
        }
        for (index, edit) in skipped.into_values().flatten() {
            self.report(&EditError::Unset, index, &edit);
        }
    }

    /// Counts writing `operand` to one more draft toward the limit on size. False once that is passed.
    fn try_spend(&self, operand: &Node) -> bool {
        let bytes = EDIT_BYTES + operand.weight();
        self.scope.report.try_spend(bytes, self.scope.pack_bytes, operand.span)
    }

    fn report(&self, miss: &EditError, index: usize, edit: &Edit) {
        miss.report(&self.drafts.all[index], &edit.path.steps, edit.op, &edit.operand, self.scope);
    }

    /// Makes a field that was set the draft's own. One that was scaled or appended to still follows
    /// its parent.
    fn mark_as_own(&mut self, index: usize, edit: &Edit) {
        let draft = &mut self.drafts.all[index];
        if edit.op == Op::Set && draft.extends.is_some() {
            // This fails only within a list, and a list that it wrote is its own already.
            put(&mut draft.own, &edit.path, &edit.operand, &mut History::default()).ok();
        }
    }

    /// Repeats an edit on the descendants that inherit the field. Selected ones get their own turn.
    fn apply_to_descendants(&mut self, ancestor: usize, edit: &Edit) {
        let (mut parents, mut edited) = (vec![ancestor], HashSet::new());
        while let Some(parent) = parents.pop() {
            for child in self.drafts.all[parent].children.clone() {
                let all = &self.drafts.all;
                let mut later =
                    all[child].parents.iter().rev().take_while(|&&other| other != parent);
                let is_outdone =
                    later.any(|&other| covers(&all[other].tree, &all[parent], &edit.path.steps));
                if self.selected.contains(&child) || is_outdone || !edited.insert(child) {
                    continue;
                } else if !self.try_spend(&edit.operand) {
                    return;
                }
                if !overrides(&all[child], &all[parent], &edit.path.steps) {
                    if self.edit(child, edit).is_ok() {
                        parents.push(child);
                    }
                } else if edit.op == Op::Remove {
                    self.remove_inherited(child, edit);
                }
            }
        }
    }

    /// The parent has lost a table that `child` added to: the child keeps only what it wrote. One with
    /// a `type` would make no sense in part, so it stays whole.
    fn remove_inherited(&mut self, child: usize, edit: &Edit) {
        let (draft, steps) = (&self.drafts.all[child], &edit.path.steps);
        let (Some(own), Some(whole)) = (draft.own.find(steps), draft.tree.find(steps)) else {
            return;
        };
        if whole.variant().is_some() || whole.is_computed() {
            return;
        }
        let inherited = whole.entries().filter(|(key, _)| own.get(key).is_none());
        for key in inherited.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            let path = Path { steps: [steps, &[key][..]].concat(), spans: Vec::new() };
            let edit = Edit { op: Op::Remove, path, operand: edit.operand.clone() };
            if self.edit(child, &edit).is_ok() {
                self.apply_to_descendants(child, &edit);
            }
        }
    }

    fn edit(&mut self, index: usize, edit: &Edit) -> Result<(), EditError> {
        let Edit { op, path, operand } = edit;
        let start =
            matches!(op, Op::Add | Op::Mul).then(|| self.default_stat(index, path)).flatten();
        if *op == Op::Set {
            self.warn_of_conflicting_set(index, edit);
            self.warn_of_misspellings(index, edit);
        }
        let Drafts { all, history, .. } = &mut *self.drafts;
        let draft = &mut all[index];
        match op {
            Op::Add | Op::Mul => {
                if let Some(start) = start {
                    put(&mut draft.tree, path, &start, history)?;
                }
                scale(
                    draft.tree.find_mut(&path.steps).ok_or(EditError::Unset)?,
                    *op,
                    operand,
                    history,
                )
            }
            Op::Append => append(&mut draft.tree, path, operand, history),
            Op::Remove => remove(draft, &path.steps, operand, history),
            _ => match draft.tree.find_mut(&path.steps) {
                Some(old)
                    if old.table().is_some() && operand.table().is_some_and(|t| t.is_empty()) =>
                {
                    merge(old, operand, *op, false, history);
                    Ok(())
                }
                _ => put(&mut draft.tree, path, operand, history),
            },
        }
    }

    /// What a unit's stat starts from, if `path` is one that the unit does not give.
    fn default_stat(&self, index: usize, path: &Path) -> Option<Node> {
        let draft = &self.drafts.all[index];
        let [table, stat] = &path.steps[..] else { return None };
        let is_stat = draft.subject == Subject::Definition(Kind::Unit) && &**table == "stats";
        if !is_stat || draft.tree.find(&path.steps).is_some() {
            return None;
        }
        let stat =
            self.drafts.get(Kind::Stat, self.scope.resolve(Kind::Stat, stat, path.spans[1])?);
        let zero = Node::new(crate::syntax::tree::Value::Whole(0), stat.heading());
        Some(Node { key: path.spans[1], ..stat.tree.get("default").cloned().unwrap_or(zero) })
    }

    /// No type guards free data, so a setting that adds a key to it or changes a type is suspect.
    /// So is a patch that adds nearly a key that is there.
    fn warn_of_misspellings(&self, index: usize, Edit { path, operand, .. }: &Edit) {
        let (report, draft) = (&self.scope.report, &self.drafts.all[index]);
        let Some((last, leading)) = path.steps.split_last() else { return };
        let is_setting =
            &*report.files.get(operand.key.file).pack_name == crate::merge::settings::ORIGIN;
        // The first keys are the definition's own. Comparing with all that other patches have added
        // would be quadratic in their number.
        const MOST_COMPARED: usize = 100;
        let keys = || draft.tree.find(leading).into_iter().flat_map(Node::steps);
        let known = || keys().take(if is_setting { usize::MAX } else { MOST_COMPARED });
        if !leading.iter().any(|step| is_free_form(step))
            || !(is_setting || slip_for(last, known()).is_some())
        {
            return;
        }
        let (title, field) = (draft.title(), path.steps.join("."));
        match draft.tree.find(&path.steps) {
            None => {
                let message = format!("`{title}` had no `{field}`, so its scripts may not read it");
                report.warn(operand.key, message, suggest_or_list(last, known()));
            }
            Some(old) if old.text().is_none() && operand.text().is_some() => {
                let message =
                    format!("`{field}` of `{title}` was {}, and not text", old.describe());
                report.warn(operand.span, message, None);
            }
            Some(_) => {}
        }
    }

    /// Warns if the field was last set by a pack that this one does not build on.
    fn warn_of_conflicting_set(&self, index: usize, edit: &Edit) {
        let (scope, draft) = (self.scope, &self.drafts.all[index]);
        let Some(old) = draft.tree.find(&edit.path.steps) else { return };
        let mut past =
            std::iter::once(old).chain(self.drafts.history.of(old).map(|past| &past.node));
        let Some(rival) = past.find(|node| node.op == Op::Set) else { return };
        let (first, second) = (scope.pack_at(rival.span), scope.pack_at(edit.operand.span));
        if !scope.names.sees(Some(second), first) {
            let (first, second) = (scope.pack_name(first), scope.pack_name(second));
            let (field, title) = (edit.path.steps.join("."), draft.title());
            let message = format!("`{first}` and `{second}` both set `{field}` of `{title}`");
            let place = scope.report.files.place(rival.span);
            let help = format!("this one loads later, and wins over {place}");
            scope.report.warn(edit.operand.key, message, Some(help));
        }
    }
}
