//! Comparing two loads, field by field, after inheritance and patches.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use quarrel_packs::Loaded;
use quarrel_rules::Kind;
use serde::Serialize;
use serde_json::{Map, Value};

/// The way in which something differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
    Renamed,
    Reordered,
}

impl ChangeKind {
    pub fn of<T>(old: &Option<T>, new: &Option<T>) -> Self {
        match (old, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Changed,
        }
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["added", "removed", "changed", "renamed", "reordered"][*self as usize])
    }
}

/// Each pair is the old side, then the new.
pub struct Difference {
    pub path: String,
    pub kind: ChangeKind,
    /// Of a field, its values. Of a renamed definition, its names.
    pub values: [Option<Value>; 2],
    /// What holds it, such as `ability.game:shoot`.
    pub subjects: [Option<String>; 2],
    /// The way to it from there: keys, and rows' names or indices.
    pub keys: Vec<String>,
}

#[derive(Default)]
pub struct Differences(pub Vec<Difference>);

impl Differences {
    /// In `[rules]` and the definitions.
    pub fn of_rules([old, new]: [&Loaded; 2]) -> Self {
        let mut list = Self::default();
        list.values("rules", Some(&old.rules.game_effective), Some(&new.rules.game_effective));
        list.set_subjects(0, || [Some("rules".into()), Some("rules".into())]);
        Kind::ALL.iter().for_each(|&kind| list.definitions(kind, old, new));
        list
    }

    /// In the scenario, whose paths start with `title`. Its map is for [`same_map`], since that may
    /// lie in a file of its own.
    pub fn of_scenarios(title: &str, loaded: [&Loaded; 2]) -> Self {
        let [before, after] = loaded.map(|loaded| {
            let mut scenario = loaded.scenario_effective();
            scenario.as_mut().and_then(Value::as_object_mut).map(|keys| keys.shift_remove("map"));
            scenario
        });
        let mut list = Self::default();
        list.values(title, before.as_ref(), after.as_ref());
        list.set_subjects(0, || [Some(title.into()), Some(title.into())]);
        list
    }

    fn push(&mut self, path: String, kind: ChangeKind, values: [Option<Value>; 2]) {
        self.0.push(Difference { path, kind, values, subjects: [None, None], keys: Vec::new() });
    }

    /// Sets the subjects of the differences from index `first` on.
    fn set_subjects(&mut self, first: usize, subjects: impl Fn() -> [Option<String>; 2]) {
        self.0[first..].iter_mut().for_each(|found| found.subjects = subjects());
    }

    /// Puts `key` before the keys of the differences from index `first` on.
    fn prefix_keys(&mut self, first: usize, key: impl fmt::Display) {
        self.0[first..].iter_mut().for_each(|found| found.keys.insert(0, key.to_string()));
    }

    fn definitions(&mut self, kind: Kind, old: &Loaded, new: &Loaded) {
        let (key, labels) = (kind.key(), new.rules.names.labels(kind));
        let now: BTreeMap<_, _> = labels.iter().map(|label| (&label.full, label)).collect();
        let mut kept = BTreeSet::new();
        let known = old.rules.names.labels(kind).iter().map(|before| {
            let renamed = || now.get(new.renamed.get(&(kind, before.full.clone()))?);
            let after = now.get(&before.full).or_else(renamed).copied();
            kept.extend(after.map(|after| &after.full));
            [Some(before), after]
        });
        let known: Vec<_> = known.collect();
        let added = labels.iter().filter(|label| !kept.contains(&label.full));
        for pair in known.into_iter().chain(added.map(|label| [None, Some(label)])) {
            let first = self.0.len();
            match pair {
                [Some(before), Some(after)] => {
                    if after.full != before.full {
                        let names = [before, after].map(|label| Some((*label.shown).into()));
                        self.push(format!("{key}.{}", before.shown), ChangeKind::Renamed, names);
                    }
                    let path = format!("{key}.{}", after.shown);
                    self.values(&path, Some(&before.effective), Some(&after.effective));
                }
                [Some(only), None] | [None, Some(only)] => {
                    let how = ChangeKind::of(&pair[0], &pair[1]);
                    self.push(format!("{key}.{}", only.shown), how, [None, None]);
                }
                [None, None] => {}
            }
            self.set_subjects(first, || pair.map(|label| Some(format!("{key}.{}", label?.full))));
        }
    }

    /// The loader's limit on nesting bounds the recursion.
    fn values(&mut self, path: &str, old: Option<&Value>, new: Option<&Value>) {
        if let (Some(old), Some(new)) = (rows(old), rows(new))
            && !(old.is_empty() && new.is_empty())
        {
            return match (by_name(old), by_name(new)) {
                (Some(old), Some(new)) => self.named_rows(path, &old, &new),
                _ => self.rows(path, old, new),
            };
        }
        let none = Map::new();
        match (old, new) {
            (Some(Value::Object(old)), Some(Value::Object(new))) => self.tables(path, old, new),
            (Some(Value::Object(old)), None) if !old.is_empty() => self.tables(path, old, &none),
            (None, Some(Value::Object(new))) if !new.is_empty() => self.tables(path, &none, new),
            (Some(old), Some(new)) if same(old, new) => {}
            (None, None) => {}
            _ => self.push(path.into(), ChangeKind::Changed, [old.cloned(), new.cloned()]),
        }
    }

    fn row(&mut self, path: String, key: impl fmt::Display, [old, new]: [Option<&Value>; 2]) {
        let first = self.0.len();
        match ChangeKind::of(&old, &new) {
            ChangeKind::Changed => self.values(&path, old, new),
            how => self.push(path, how, [old.cloned(), new.cloned()]),
        }
        self.prefix_keys(first, key);
    }

    /// Rows that end both lists alike are left out, so that one taken from the middle is one change.
    fn rows(&mut self, path: &str, old: &[Value], new: &[Value]) {
        let alike = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[..old.len() - alike], &new[..new.len() - alike]);
        for index in 0..old.len().max(new.len()) {
            self.row(format!("{path}[{}]", index + 1), index, [old.get(index), new.get(index)]);
        }
    }

    fn named_rows(&mut self, path: &str, old: &Map<String, Value>, new: &Map<String, Value>) {
        for name in keys(old, new) {
            self.row(format!("{path}.{name}"), name, [old.get(name), new.get(name)]);
        }
        self.order(path, old, new);
    }

    fn tables(&mut self, path: &str, old: &Map<String, Value>, new: &Map<String, Value>) {
        for key in keys(old, new) {
            let first = self.0.len();
            self.values(&format!("{path}.{key}"), old.get(key), new.get(key));
            self.prefix_keys(first, key);
        }
        // Effects run, and routes are tried, in the order written.
        let mut keys = path.rsplit('.');
        if matches!(keys.next(), Some("effects" | "route")) || keys.next() == Some("on") {
            self.order(path, old, new);
        }
    }

    fn order(&mut self, path: &str, old: &Map<String, Value>, new: &Map<String, Value>) {
        let before = old.keys().filter(|key| new.contains_key(*key));
        if before.ne(new.keys().filter(|key| old.contains_key(*key))) {
            self.push(path.into(), ChangeKind::Reordered, [None, None]);
        }
    }
}

fn keys<'a>(
    old: &'a Map<String, Value>,
    new: &'a Map<String, Value>,
) -> impl Iterator<Item = &'a String> {
    old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)))
}

/// The entries that differ, with their old and new values.
pub fn paired<'a, K: Ord, V: PartialEq>(
    old: &'a BTreeMap<K, V>,
    new: &'a BTreeMap<K, V>,
) -> impl Iterator<Item = (&'a K, ChangeKind, [Option<&'a V>; 2])> {
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let pairs = keys.into_iter().map(|key| (key, old.get(key), new.get(key)));
    pairs.filter(|(_, a, b)| a != b).map(|(key, a, b)| (key, ChangeKind::of(&a, &b), [a, b]))
}

/// A list of tables, such as a scenario's obstacles. One that is unset is empty.
fn rows(value: Option<&Value>) -> Option<&[Value]> {
    let rows = value.map_or(Some(&[][..]), |value| value.as_array().map(Vec::as_slice));
    rows.filter(|rows| rows.iter().all(Value::is_object))
}

/// The rows by their names, if each has one of its own.
fn by_name(rows: &[Value]) -> Option<Map<String, Value>> {
    let entry = |row: &Value| Some((row.get("name")?.as_str()?.to_owned(), row.clone()));
    rows.iter().map(entry).collect::<Option<Map<_, _>>>().filter(|all| all.len() == rows.len())
}

/// Equality, under which `3` is `3.0`.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(x), Value::Number(y)) if x.is_f64() || y.is_f64() => {
            x.as_f64() == y.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        _ => a == b,
    }
}

pub fn same_map(loaded: [&Loaded; 2]) -> bool {
    let [Some(old), Some(new)] = loaded.map(|loaded| {
        let (ground, names) = (&loaded.scenario.as_ref()?.ground, &loaded.rules.names);
        let terrain = |&tile: &u8| &names.label(ground.palette[usize::from(tile)]).full;
        Some(((ground.width, ground.height), ground.tiles.iter().map(terrain)))
    }) else {
        return true;
    };
    old.0 == new.0 && old.1.eq(new.1)
}
