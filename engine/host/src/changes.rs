//! What differs between two sets of content, in words.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use quarrel_rules::{Kind, Label};
use serde_json::{Map, Value};

use crate::Content;

/// A value longer than this is only said to have changed.
const LONGEST_VALUE: usize = 80;

pub(crate) fn between(old: &Content, new: &Content) -> Vec<String> {
    let mut list = List::default();
    list.values("rules", Some(&old.rules().game_effective), Some(&new.rules().game_effective));
    Kind::ALL.iter().for_each(|&kind| list.definitions(kind, old, new));
    list.scripts(old, new);
    // The map is compared as it was read, since it may lie in a file of its own.
    let [before, after] = [old, new].map(|content| {
        let mut scenario = content.loaded().scenario_effective();
        scenario.as_mut().and_then(Value::as_object_mut).map(|keys| keys.shift_remove("map"));
        scenario
    });
    list.values("scenario", before.as_ref(), after.as_ref());
    if !same_map(old, new) {
        list.0.push("map changed".into());
    }
    list.0
}

#[derive(Default)]
struct List(Vec<String>);

impl List {
    fn definitions(&mut self, kind: Kind, old: &Content, new: &Content) {
        let (key, names) = (kind.key(), &new.rules().names);
        let now: BTreeMap<_, _> =
            names.labels(kind).iter().map(|label| (&label.full, label)).collect();
        let mut kept = BTreeSet::new();
        for before in old.rules().names.labels(kind) {
            let renamed = || now.get(new.renames().get(&(kind, before.full.clone()))?);
            let Some(after) = now.get(&before.full).or_else(renamed) else {
                self.0.push(format!("{key}.{} removed", before.shown));
                continue;
            };
            kept.insert(&after.full);
            if after.full != before.full {
                self.0.push(format!("{key}.{} renamed to {}", before.shown, after.shown));
            }
            let path = format!("{key}.{}", after.shown);
            self.values(&path, Some(&before.effective), Some(&after.effective));
        }
        let added = names.labels(kind).iter().filter(|label| !kept.contains(&label.full));
        self.0.extend(added.map(|Label { shown, .. }| format!("{key}.{shown} added")));
    }

    fn scripts(&mut self, old: &Content, new: &Content) {
        let [before, after] = [old, new].map(lua_files);
        for file in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            match (before.get(file), after.get(file)) {
                (None, _) => self.0.push(format!("{file} added")),
                (_, None) => self.0.push(format!("{file} removed")),
                (a, b) if a != b => self.0.push(format!("{file} changed")),
                _ => {}
            }
        }
    }

    /// The loader's limit on nesting bounds the recursion.
    fn values(&mut self, path: &str, old: Option<&Value>, new: Option<&Value>) {
        if let (Some(old), Some(new)) = (rows(old), rows(new))
            && !(old.is_empty() && new.is_empty())
        {
            return self.rows(path, old, new);
        }
        let none = Map::new();
        match (old, new) {
            (Some(Value::Object(old)), Some(Value::Object(new))) => self.tables(path, old, new),
            (Some(Value::Object(old)), None) if !old.is_empty() => self.tables(path, old, &none),
            (None, Some(Value::Object(new))) if !new.is_empty() => self.tables(path, &none, new),
            (Some(old), Some(new)) if same(old, new) => {}
            (None, None) => {}
            _ => {
                let [old, new] = [old, new].map(|v| v.map_or("unset".into(), Value::to_string));
                self.0.push(match old.len().max(new.len()) > LONGEST_VALUE {
                    true => format!("{path} changed"),
                    false => format!("{path} {old} -> {new}"),
                });
            }
        }
    }

    /// Rows that end both lists alike are left out, so that one taken from the middle is one change.
    fn rows(&mut self, path: &str, old: &[Value], new: &[Value]) {
        let alike = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[..old.len() - alike], &new[..new.len() - alike]);
        for index in 0..old.len().max(new.len()) {
            let path = format!("{path}[{}]", index + 1);
            match (old.get(index), new.get(index)) {
                (None, _) => self.0.push(format!("{path} added")),
                (_, None) => self.0.push(format!("{path} removed")),
                (old, new) => self.values(&path, old, new),
            }
        }
    }

    fn tables(&mut self, path: &str, old: &Map<String, Value>, new: &Map<String, Value>) {
        for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
            self.values(&format!("{path}.{key}"), old.get(key), new.get(key));
        }
        // Effects run, and routes are tried, in the order written.
        let mut keys = path.rsplit('.');
        let ordered = matches!(keys.next(), Some("effects" | "route")) || keys.next() == Some("on");
        let before = old.keys().filter(|key| new.contains_key(*key));
        if ordered && before.ne(new.keys().filter(|key| old.contains_key(*key))) {
            self.0.push(format!("{path} reordered"));
        }
    }
}

/// The text of each script and program, named so that the list is the same wherever they lie.
fn lua_files(content: &Content) -> BTreeMap<String, &str> {
    let (packs, mut files) = (&content.rules().names.packs, BTreeMap::new());
    for script in &content.loaded().scripts {
        let (pack, path) = (&packs[script.pack.index()].name, script.module.replace('.', "/"));
        files.insert(format!("{pack}/scripts/{path}.lua"), &*script.text);
    }
    for pack in &content.sources().packs {
        let samples = pack.files.iter().filter(|(path, _)| path.starts_with("programs/"));
        files.extend(samples.map(|(path, text)| (format!("{}/{path}", pack.name), &**text)));
    }
    for player in &content.sources().players {
        let name =
            Path::new(&player.name).file_name().map_or(".".into(), |it| it.to_string_lossy());
        for (path, text) in &player.files {
            let slash = if path.is_empty() { "" } else { "/" };
            files.insert(format!("{}'s program {name}{slash}{path}", player.side), &**text);
        }
    }
    files
}

/// A list of tables, such as a scenario's obstacles. One that is unset is empty.
fn rows(value: Option<&Value>) -> Option<&[Value]> {
    let rows = value.map_or(Some(&[][..]), |value| value.as_array().map(Vec::as_slice));
    rows.filter(|rows| rows.iter().all(Value::is_object))
}

/// Equality, under which `3` is `3.0`.
fn same(a: &Value, b: &Value) -> bool {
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

fn same_map(old: &Content, new: &Content) -> bool {
    let [before, after] = [old, new].map(|content| {
        let (ground, names) = (&content.scenario().ground, &content.rules().names);
        let terrain = |&tile: &u8| &names.label(ground.palette[usize::from(tile)]).full;
        ground.tiles.iter().map(terrain)
    });
    let size =
        |content: &Content| (content.scenario().ground.width, content.scenario().ground.height);
    size(old) == size(new) && before.eq(after)
}
