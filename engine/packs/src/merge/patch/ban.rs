//! `ban`: disables definitions after every pack's patches have been applied.

use super::select::select;
use crate::Sources;
use crate::diagnostics::report::suggest_or_list;
use crate::merge::draft::{Drafts, Subject};
use crate::merge::edit::{Path, put};
use crate::syntax::tree::{Node, Op, Table, Value};
use crate::typed::scope::Scope;

const KEYS: [&str; 3] = ["target", "tag", "when"];

/// A ban reaches only what it names, where a patch would reach the descendants too. Naming an abstract
/// definition means its descendants, since nothing else could be meant.
pub fn ban(entry: &Node, drafts: &mut Drafts, sources: &Sources, scope: &Scope) {
    let mut entry = entry.clone();
    if entry.text().is_some() {
        entry.value = Value::Table(Table::from([("target".into(), entry.clone())]).into());
    }
    for (key, node) in entry.entries().filter(|(key, _)| !KEYS.contains(&&***key)) {
        scope.report.error(node.key, format!("unknown key `{key}`"), suggest_or_list(key, KEYS));
    }
    let Some(target) = entry.get("target") else {
        let help = "write \"KIND.NAME\", or a table with a `target`".to_string();
        return scope.report.error(entry.span, "this ban names nothing", Some(help));
    };
    let kind = target.text().and_then(|text| text.split('.').next());
    if matches!(kind, Some("rules" | "scenario")) {
        return scope.report.error(target.span, "only definitions can be banned", None);
    }
    let Some(selection) = select(&entry, drafts, sources, scope) else { return };
    debug_assert!(matches!(selection.subject, Subject::Definition(_)));
    let mut banned = selection.drafts;
    let reaches_descendants =
        !selection.has_wildcard && banned.iter().any(|&i| drafts.all[i].is_abstract);
    let path = Path { steps: vec!["disabled".into()], spans: vec![target.span] };
    let flag = Node { op: Op::Set, ..Node::new(Value::Bool(true), target.span) };
    let mut seen = std::collections::HashSet::new();
    while let Some(index) = banned.pop() {
        if !seen.insert(index) {
            continue;
        }
        let draft = &mut drafts.all[index];
        banned.extend(draft.children.iter().filter(|_| reaches_descendants));
        // The flag also goes among the keys that it wrote itself, so that a later setting on its parent does not lift the ban.
        put(&mut draft.own, &path, &flag, &mut Default::default()).ok();
        put(&mut draft.tree, &path, &flag, &mut drafts.history).ok();
    }
}
