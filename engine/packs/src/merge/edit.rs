//! One operator of a patch, on one field of one draft.

use std::sync::Arc;

use quarrel_rules::{Fixed, Name};

use crate::diagnostics::report::{Span, suggest};
use crate::merge::draft::{Draft, Removal};
use crate::syntax::tree::{History, Node, Op, Value};
use crate::typed::scope::{Scope, bare};

/// Why an edit could not be made.
pub enum EditError {
    /// The field is not there.
    Unset,
    /// It holds something, described here, that the operator cannot work on.
    Unfit(String),
}

impl EditError {
    /// Reports it at `operand`, the part of the patch that asked for the edit.
    pub fn report(&self, draft: &Draft, path: &[Name], op: Op, operand: &Node, scope: &Scope) {
        if scope.report.would_drop_error(operand.key) {
            return;
        }
        let (title, field, name) = (draft.title(), path.join("."), op.name());
        let (message, help) = match self {
            Self::Unfit(found) => {
                (format!("`{name}` cannot change `{field}` of `{title}`, which is {found}"), None)
            }
            Self::Unset => {
                let depth = (0..path.len()).rfind(|&n| draft.tree.find(&path[..n]).is_some());
                let depth = depth.unwrap_or(0);
                let holder = draft.tree.find(&path[..depth]);
                let near = holder.and_then(|holder| suggest(&path[depth], holder.steps()));
                let otherwise = matches!(op, Op::Add | Op::Mul)
                    .then(|| "give it a value with `set`, or skip it with `if_set = true`".into());
                (format!("`{title}` has no `{field}` for `{name}` to change"), near.or(otherwise))
            }
        };
        scope.report.error(operand.key, message, help);
    }
}

/// The steps of a dotted path into `tree`. A step may itself hold dots, if `tree` has such a one.
pub fn split_path(path: &str, tree: &Node) -> Vec<Name> {
    let mut steps = Vec::new();
    let (mut rest, mut node) = (path, Some(tree));
    while let Some((step, after)) = rest.split_once('.') {
        let Some(holder) = node.filter(|node| node.child(rest).is_none()) else { break };
        steps.push(step.into());
        (rest, node) = (after, holder.child(step));
    }
    // A stat's key may be spelt with its pack or without.
    let key = node.filter(|node| node.get(bare(rest)).is_some() && node.get(rest).is_none());
    steps.push(if key.is_some() { bare(rest) } else { rest }.into());
    steps
}

/// The way to a field: each step, with where the patch wrote it.
pub struct Path {
    pub steps: Vec<Name>,
    pub spans: Vec<Span>,
}

/// Puts `new` at `path`, making the tables that lead there.
pub fn put(
    tree: &mut Node,
    path: &Path,
    new: &Node,
    history: &mut History,
) -> Result<(), EditError> {
    let mut node = tree;
    for (depth, (step, &span)) in path.steps.iter().zip(&path.spans).enumerate() {
        if node.child(step).is_none() {
            if node.list().is_some() {
                return Err(EditError::Unset);
            }
            if node.table().is_none() {
                history.replace(node, &Node { key: node.key, ..Node::empty(span) }, new.op);
            }
            let is_last = depth + 1 == path.steps.len();
            let added = if is_last { new.clone() } else { Node::empty(span) };
            node.table_mut().ok_or(EditError::Unset)?.insert(step.clone(), added);
            if is_last {
                return Ok(());
            }
        }
        node = node.child_mut(step).ok_or(EditError::Unset)?;
    }
    let key = node.key;
    history.replace(node, &Node { key, ..new.clone() }, new.op);
    Ok(())
}

/// `add` or `mul`, by the number in `operand`.
pub fn scale(
    node: &mut Node,
    op: Op,
    operand: &Node,
    history: &mut History,
) -> Result<(), EditError> {
    let by = operand.number().unwrap_or_default();
    let apply = |number: Fixed| if op == Op::Add { number + by } else { number * by };
    let mut new = Node { span: operand.span, ..node.clone() };
    if let (Value::Whole(a), Value::Whole(b)) = (&node.value, &operand.value) {
        // A seed can be larger than a `Fixed`.
        new.value =
            Value::Whole(if op == Op::Add { a.saturating_add(*b) } else { a.saturating_mul(*b) });
    } else if let Some(number) = node.number() {
        new.value = apply(number).into();
    } else if node.is_computed() {
        // (x * m + a) * k is x * (m * k) + a * k.
        let keys = [("mul", Fixed::ONE, op == Op::Mul), ("add", Fixed::ZERO, true)];
        for (key, neutral, _) in keys.into_iter().filter(|(_, _, changes)| *changes) {
            let old = node.get(key);
            let number = old.map_or(Some(neutral), Node::number);
            let number = apply(number.ok_or_else(|| EditError::Unfit("not a valid value".into()))?);
            if old.is_some() || number != neutral {
                let before = old.and_then(|old| history.keep(old.clone(), None));
                let entry = Node { op, before, ..Node::new(number.into(), operand.span) };
                new.table_mut().ok_or(EditError::Unset)?.insert(key.into(), entry);
            }
        }
    } else {
        return Err(EditError::Unfit(node.describe()));
    }
    history.replace(node, &new, op);
    Ok(())
}

/// Adds the entries of `operand`, or the one value that it is, to a list.
pub fn append(
    tree: &mut Node,
    path: &Path,
    operand: &Node,
    history: &mut History,
) -> Result<(), EditError> {
    let added = operand.list().unwrap_or(std::slice::from_ref(operand));
    let Some(node) = tree.find_mut(&path.steps) else {
        let holder = (1..path.steps.len()).rev().find_map(|n| tree.find(&path.steps[..n]));
        if let Some(plain) = holder.filter(|node| node.table().is_none() && node.list().is_none()) {
            return Err(EditError::Unfit(format!("within {}", plain.describe())));
        }
        let value = Value::List(Arc::new(added.to_vec()));
        return put(tree, path, &Node { value, op: Op::Append, ..operand.clone() }, history);
    };
    let Value::List(list) = &mut node.value else { return Err(EditError::Unfit(node.describe())) };
    let length = list.len();
    Arc::make_mut(list).extend_from_slice(added);
    let past = Node { op: node.op, before: node.before, ..Node::empty(node.span) };
    (node.op, node.span, node.before) =
        (Op::Append, operand.span, history.keep(past, Some(length)));
    Ok(())
}

/// Drops a key, or the entries of a list that answer to the last step.
pub fn remove(
    draft: &mut Draft,
    path: &[Name],
    operand: &Node,
    history: &mut History,
) -> Result<(), EditError> {
    let (last, leading) = path.split_last().ok_or(EditError::Unset)?;
    draft.tree.find(path).ok_or(EditError::Unset)?;
    let holder = draft.tree.find_mut(leading).ok_or(EditError::Unset)?;
    let before = match holder.list() {
        Some(list) => {
            let exact = list.iter().any(|item| item.label() == Some(last));
            let goes = |item: &Node| {
                if exact { item.label() == Some(last) } else { item.matches_step(last) }
            };
            let value = Value::List(Arc::new(list.iter().filter(|i| !goes(i)).cloned().collect()));
            history.replace(
                holder,
                &Node { value, key: holder.key, ..operand.clone() },
                Op::Remove,
            );
            None
        }
        None => holder.take(last).and_then(|old| history.keep(old, None)),
    };
    let mark = Node { op: Op::Remove, before, ..Node::empty(operand.span) };
    draft.removed.push(Removal { path: path.to_vec(), mark });
    Ok(())
}
