//! `[renamed]`: the old ids that snapshots, live matches and stored scenarios may still hold.

use std::collections::BTreeMap;

use quarrel_rules::{Kind, Name};

use crate::diagnostics::report::suggest_or_list;
use crate::syntax::tree::Node;
use crate::typed::scope::Scope;

/// For a kind and an old full id, the new full id.
pub type Renamed = BTreeMap<(Kind, Name), Name>;

const FORM: &str = "a rename is written `kind.old = \"new\"`, such as `ability.shot = \"volley\"`";

pub fn read_renamed(tables: &[Node], scope: &Scope) -> Renamed {
    let mut renamed = Renamed::new();
    for table in tables {
        if table.table().is_none() {
            scope.report.error(table.span, "`renamed` must be a table", Some(FORM.into()));
        }
        for (key, node) in table.entries() {
            let pairs: Vec<_> = match key.split_once('.') {
                Some((kind, old)) => vec![(Some(kind), old, node)],
                None if node.table().is_none() => vec![(None, &**key, node)],
                None => node.entries().map(|(old, new)| (Some(&**key), &**old, new)).collect(),
            };
            for (kind, old, new) in pairs {
                rename(&mut renamed, (kind, node), old, new, scope);
            }
        }
    }
    renamed
}

/// Without a kind, it is that of the one definition with the new name.
fn rename(
    renamed: &mut Renamed,
    (kind, entry): (Option<&str>, &Node),
    old: &str,
    node: &Node,
    scope: &Scope,
) -> Option<()> {
    let (report, pack) = (&scope.report, scope.pack_at(node.key));
    let Some(new) = node.text() else {
        report.error(node.span, "the new name must be text", Some(FORM.into()));
        return None;
    };
    let (kind, new) =
        new.split_once('.').map_or((kind, &**new), |(own, new)| (kind.or(Some(own)), new));
    let mut holders =
        Kind::ALL.iter().filter(|&&kind| scope.names.resolve_index(kind, new, Some(pack)).is_ok());
    let Some(key) =
        kind.or_else(|| holders.next().filter(|_| holders.next().is_none()).map(|kind| kind.key()))
    else {
        report.error(
            node.key,
            format!("there is no one definition named `{new}`"),
            Some(FORM.into()),
        );
        return None;
    };
    let Some(kind) = Kind::from_key(key) else {
        let help = suggest_or_list(key, Kind::ALL.iter().map(|kind| kind.key()));
        report.error(entry.key, format!("no kind of definition is named `{key}`"), help);
        return None;
    };
    let new = &scope.names.labels(kind)[scope.resolve(kind, new, node.span)?].full;
    let old: Name = if old.contains(':') {
        old.into()
    } else {
        format!("{}:{old}", scope.pack_name(pack)).into()
    };
    if renamed.insert((kind, old.clone()), new.clone()).is_some_and(|other| other != *new) {
        report.error(node.key, format!("the {key} `{old}` is renamed twice"), None);
    }
    Some(())
}
