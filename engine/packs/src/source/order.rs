//! The order in which packs load, and which see which.

use std::collections::{BTreeSet, HashMap};

use quarrel_rules::{Id, Name, Pack};

use crate::diagnostics::report::Report;
use crate::graph;
use crate::source::manifest::Manifest;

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
        let is_member = |pack| cycle.binary_search(pack).is_ok();
        let within = edges.iter().position(|(from, to)| is_member(from) && is_member(to));
        report.error(spans[within.unwrap_or(0)], message, None);
        Vec::new()
    })
}

/// Works out which packs each one sees, as they are added in load order.
#[derive(Default)]
pub struct Visibility {
    pub packs: Vec<Pack>,
    by_name: HashMap<Name, usize>,
    /// For each pack, the latest that has been found to see it.
    last_seen_by: Vec<usize>,
}

impl Visibility {
    /// Adds a pack, which sees its `dependencies` among the earlier ones, and all that they see.
    pub fn add<'a>(&mut self, mut pack: Pack, dependencies: impl IntoIterator<Item = &'a String>) {
        let this = self.packs.len();
        let found = dependencies.into_iter().filter_map(|name| self.by_name.get(name.as_str()));
        let mut direct: Vec<usize> = found.copied().collect();
        // The latest go first, since they often see the earlier ones, which can then be skipped.
        direct.sort_unstable();
        for &dependency in direct.iter().rev() {
            if self.last_seen_by[dependency] == this {
                continue;
            }
            for &seen in self.packs[dependency].sees.iter().chain([&Id::new(dependency)]) {
                if std::mem::replace(&mut self.last_seen_by[seen.index()], this) != this {
                    pack.sees.push(seen);
                }
            }
        }
        pack.sees.sort_unstable();
        self.by_name.insert(pack.name.clone(), this);
        self.last_seen_by.push(this);
        self.packs.push(pack);
    }
}
