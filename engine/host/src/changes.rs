//! What differs between two sets of content, in words.

use std::collections::BTreeMap;
use std::path::Path;

use crate::Content;
use crate::compare::{Difference, Differences, How, paired, same_map};

/// A value longer than this is only said to have changed.
const LONGEST_VALUE: usize = 80;

pub(crate) fn between(old: &Content, new: &Content) -> Vec<String> {
    let loaded = [old.loaded(), new.loaded()];
    let mut list: Vec<_> = Differences::of_rules(loaded).0.iter().map(words).collect();
    let [before, after] = [old, new].map(lua_files);
    list.extend(paired(&before, &after).map(|(file, how, _)| format!("{file} {how}")));
    list.extend(Differences::of_scenarios("scenario", loaded).0.iter().map(words));
    if !same_map(loaded) {
        list.push("map changed".into());
    }
    list
}

fn words(Difference { path, how, values, .. }: &Difference) -> String {
    let [old, new] = values.each_ref().map(|it| it.as_ref().map(ToString::to_string));
    let [old, new] = [old, new].map(|text| text.unwrap_or("unset".into()));
    match how {
        How::Changed if old.len().max(new.len()) <= LONGEST_VALUE => {
            format!("{path} {old} -> {new}")
        }
        How::Renamed => format!("{path} renamed to {}", new.trim_matches('"')),
        _ => format!("{path} {how}"),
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
