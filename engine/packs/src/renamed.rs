//! `[renamed]`: the old ids that snapshots and live matches may still hold.

use std::collections::BTreeMap;

use quarrel_rules::{Kind, Name};

use crate::read::Reader;
use crate::report::suggest_or_list;
use crate::scope::Scope;
use crate::tree::Node;

/// For a kind and an old full id, the new full id.
pub type Renamed = BTreeMap<(Kind, Name), Name>;

pub fn read_renamed(tables: &[Node], scope: &Scope) -> Renamed {
    let mut renamed = Renamed::new();
    let report = &scope.report;
    for table in tables {
        Reader::new(scope).read::<BTreeMap<String, BTreeMap<String, String>>>(table);
        for (key, entries) in table.entries() {
            let Some(kind) = Kind::from_key(key) else {
                let help = suggest_or_list(key, Kind::ALL.iter().map(|kind| kind.key()));
                report.error(entries.key, format!("no kind of definition is named `{key}`"), help);
                continue;
            };
            for (old, node) in entries.entries() {
                let Some(new) = scope.resolve_node(kind, node) else { continue };
                let new = &scope.names.labels(kind)[new].full;
                let old: Name = match old.contains(':') {
                    true => old.clone(),
                    false => format!("{}:{old}", scope.pack_name(scope.pack_at(node.key))).into(),
                };
                if renamed
                    .insert((kind, old.clone()), new.clone())
                    .is_some_and(|other| other != *new)
                {
                    report.error(node.key, format!("the {key} `{old}` is renamed twice"), None);
                }
            }
        }
    }
    renamed
}
