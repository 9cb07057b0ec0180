//! The scenarios and tests to pin, each with a hash of the text that decides how it plays.

use std::collections::{BTreeMap, BTreeSet};

use quarrel_host::{Content, Library, Loader};

use crate::support::{files_in, folders_in};

/// Text, by its path within a pack.
type Files = BTreeMap<String, String>;

pub struct Catalogue {
    /// By their names, which are also those of their folders.
    packs: BTreeMap<String, Files>,
    std: Files,
    loader: Loader,
}

/// A scenario or a test.
pub struct Entry {
    /// `PACK/NAME` for a scenario, and `PACK/tests/NAME` for a test.
    pub name: String,
    pub is_test: bool,
    pub content: Content,
    pub hash: String,
}

impl Catalogue {
    /// Every pack in these folders of the project.
    pub fn of(folders: &[&str]) -> Self {
        let (mut packs, mut library) = (BTreeMap::new(), Library::default());
        for folder in folders {
            for name in folders_in(folder) {
                let files = files_in(&format!("{folder}/{name}"));
                library.add_pack(files.clone());
                packs.insert(name, as_text(files));
            }
        }
        Self { packs, std: as_text(files_in("engine/packs/std")), loader: Loader::new(library) }
    }

    pub fn packs(&self) -> Vec<&str> {
        self.packs.keys().map(String::as_str).collect()
    }

    pub fn entries(&self, pack: &str) -> Vec<Entry> {
        let mut loaded = Vec::new();
        for path in self.packs[pack].keys() {
            if let Some(name) =
                path.strip_prefix("scenarios/").and_then(|p| p.strip_suffix(".toml"))
            {
                let name = format!("{pack}/{name}");
                loaded.push((path.clone(), self.loader.load(&name), name));
            }
        }
        for (file, content) in self.loader.tests(pack).unwrap() {
            let path = file[file.find("tests/").unwrap()..].to_owned();
            let name = format!("{pack}/{}", path.trim_end_matches(".toml"));
            loaded.push((path, content, name));
        }
        let mut entries = Vec::new();
        for (path, content, name) in loaded {
            let content = content.unwrap_or_else(|error| panic!("{name} does not load: {error}"));
            let (is_test, hash) = (path.starts_with("tests/"), self.hash(pack, &path));
            entries.push(Entry { name, is_test, content, hash });
        }
        entries
    }

    /// A pin may be blessed when this changes, so it covers less than `Content::hash` does. It leaves
    /// out other scenarios and tests, and the `std` scripts unless something names one.
    fn hash(&self, pack: &str, path: &str) -> String {
        let own = &self.packs[pack][path];
        let mut texts = vec![own];
        for name in self.needs(pack, own) {
            let rules = self.packs[&name].iter().filter(|(path, _)| {
                let is_played = path.starts_with("scenarios/") || path.starts_with("tests/");
                !is_played && !path.ends_with(".md")
            });
            texts.extend(rules.map(|(_, text)| text));
        }
        if texts.iter().any(|text| text.contains("std.")) {
            texts.extend(self.std.values());
        }
        blake3::hash(&serde_json::to_vec(&texts).unwrap()).to_hex().to_string()
    }

    /// A pack, those that one of its scenarios lists, and all that they depend on.
    fn needs(&self, pack: &str, scenario: &str) -> BTreeSet<String> {
        let scenario: toml::Table = scenario.parse().unwrap();
        let mut waiting = vec![pack.to_owned()];
        if let Some(toml::Value::Array(listed)) = scenario.get("packs") {
            waiting.extend(listed.iter().map(|name| name.as_str().unwrap().to_owned()));
        }
        let mut needed = BTreeSet::new();
        while let Some(name) = waiting.pop() {
            let manifest: toml::Table = self.packs[&name]["pack.toml"].parse().unwrap();
            if let Some(toml::Value::Table(depends)) = manifest.get("depends") {
                waiting.extend(depends.keys().cloned());
            }
            needed.insert(name);
        }
        needed
    }
}

fn as_text(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Files {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace('\r', "");
    files.into_iter().map(|(path, bytes)| (path, text(&bytes))).collect()
}
