//! What differs between two sets of content, in words.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::compare::{ChangeKind, Difference, Differences, paired, same_map};
use crate::Content;

/// A value longer than this is only said to have changed.
const LONGEST_VALUE: usize = 80;

/// What the lines about the scenario begin with.
const SCENARIO: &str = "scenario";

/// Whether a line is about the scenario, and so may say where units began.
pub fn is_change_of_scenario(line: &str) -> bool {
    line.strip_prefix(SCENARIO).is_some_and(|rest| rest.starts_with(['.', ' ']))
}

/// The differences that matter only to a match that starts anew, or has yet to pass `tick`.
pub fn changes_of_start(old: &Content, new: &Content, tick: u32) -> Vec<String> {
    let is_past = |order: &Value| order["tick"].as_u64().is_some_and(|at| at <= tick.into());
    let loaded = [old.loaded(), new.loaded()];
    let [before, after] = loaded.map(|it| it.scenario_effective().unwrap_or_default());
    let past_orders = |scenario: &Value| -> Vec<Value> {
        let orders = scenario["order"].as_array().into_iter().flatten();
        orders.filter(|order| is_past(order)).cloned().collect()
    };
    let has_other_past = past_orders(&before) != past_orders(&after);
    let is_of_start = |found: &&Difference| match found.keys.first().map(String::as_str) {
        Some("unit" | "block" | "teams") => true,
        Some("team") => found.keys.get(2).is_some_and(|key| key == "stats"),
        Some("order") => has_other_past,
        _ => false,
    };
    let all = Differences::of_scenarios(SCENARIO, loaded).0;
    let mut list: Vec<_> = all.iter().filter(is_of_start).map(words).collect();
    let [before, after] = [old, new].map(|content| {
        Vec::from_iter(content.scenario().units.iter().map(|unit| (&unit.name, unit.at.0)))
    });
    if list.is_empty() && before != after {
        list.push("the map places other units".into());
    }
    list
}

pub(crate) fn between(old: &Content, new: &Content) -> Vec<String> {
    let loaded = [old.loaded(), new.loaded()];
    let mut list: Vec<_> = Differences::of_rules(loaded).0.iter().map(words).collect();
    let [before, after] = [old, new].map(lua_files);
    list.extend(paired(&before, &after).map(|(file, kind, _)| format!("{file} {kind}")));
    let [before, after] = [old, new].map(asset_hashes);
    list.extend(paired(&before, &after).map(|(file, kind, _)| format!("{file} {kind}")));
    list.extend(Differences::of_scenarios(SCENARIO, loaded).0.iter().map(words));
    if !same_map(loaded) {
        list.push("map changed".into());
    }
    list
}

fn words(Difference { path, kind, values, .. }: &Difference) -> String {
    let [old, new] = values.each_ref().map(|it| it.as_ref().map(ToString::to_string));
    let [old, new] = [old, new].map(|text| text.unwrap_or("unset".into()));
    match kind {
        ChangeKind::Changed if old.len().max(new.len()) <= LONGEST_VALUE => {
            format!("{path} {old} -> {new}")
        }
        ChangeKind::Renamed => format!("{path} renamed to {}", new.trim_matches('"')),
        _ => format!("{path} {kind}"),
    }
}

fn asset_hashes(content: &Content) -> BTreeMap<String, &str> {
    let all = content.sources().packs.iter().flat_map(|pack| {
        pack.assets.iter().map(|(path, asset)| (format!("{}/{path}", pack.name), &*asset.hash))
    });
    all.collect()
}

/// The text of each script and program, named so that the list is the same wherever they lie.
fn lua_files(content: &Content) -> BTreeMap<String, &str> {
    let (packs, mut files) = (&content.rules().names.packs, BTreeMap::new());
    for script in &content.loaded().scripts {
        let (pack, path) = (&packs[script.pack.index()].name, script.module.replace('.', "/"));
        let ending = if script.file.ends_with(".luau") { "luau" } else { "lua" };
        files.insert(format!("{pack}/scripts/{path}.{ending}"), &*script.text);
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
