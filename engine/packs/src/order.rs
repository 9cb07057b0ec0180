//! The order in which packs load, and which see which.

use std::collections::{BTreeSet, HashMap};

use quarrel_rules::{Id, Pack};

use crate::graph;
use crate::manifest::Manifest;
use crate::report::Report;

/// Checks versions and conflicts, and returns the load order. Ties go to the lowest rank.
pub fn order(packs: &[&Manifest], ranks: &[usize], report: &Report) -> Vec<usize> {
    let index: HashMap<&str, usize> =
        packs.iter().enumerate().map(|(i, pack)| (&*pack.fields.name, i)).collect();
    let mut edges = Vec::new();
    let mut spans = Vec::new();
    for (this, pack) in packs.iter().enumerate() {
        let name = &pack.fields.name;
        for (key, ranges) in
            [("depends", &pack.fields.depends), ("optional", &pack.fields.optional)]
        {
            for (other, range) in ranges {
                let Some(&found) = index.get(&**other) else { continue };
                let version = &packs[found].fields.version;
                if !range.matches(version) {
                    let message = format!("`{name}` needs `{other}` {range}, but it is {version}");
                    report.error(pack.mention(key, other), message, None);
                }
                edges.push((found, this));
                spans.push(pack.mention(key, other));
            }
        }
        for other in &pack.fields.after {
            if let Some(&found) = index.get(&**other) {
                edges.push((found, this));
                spans.push(pack.mention("after", other));
            }
        }
        for other in pack.fields.conflicts.iter().filter(|other| index.contains_key(&***other)) {
            let message = format!("`{name}` conflicts with `{other}`");
            report.error(pack.mention("conflicts", other), message, Some("load only one".into()));
        }
    }
    graph::sort(ranks, &edges).unwrap_or_else(|cycle| {
        let names: BTreeSet<&str> = cycle.iter().map(|&i| &*packs[i].fields.name).collect();
        let message = format!(
            "packs wait for each other in a cycle: `{}`",
            Vec::from_iter(names).join("`, `")
        );
        let within = edges.iter().position(|(from, to)| cycle.contains(from) && cycle.contains(to));
        report.error(spans[within.unwrap_or(0)], message, None);
        Vec::new()
    })
}

/// The packs that `manifest` sees, of the `earlier` ones.
pub fn sees(manifest: &Manifest, earlier: &[Pack]) -> Vec<Id<Pack>> {
    let fields = &manifest.fields;
    let mut seen = BTreeSet::new();
    for (index, pack) in earlier.iter().enumerate() {
        if fields.depends.contains_key(&*pack.name) || fields.optional.contains_key(&*pack.name) {
            seen.insert(Id::new(index));
            seen.extend(&pack.sees);
        }
    }
    seen.into_iter().collect()
}
