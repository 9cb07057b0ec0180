//! The text of a set of packs: all that loading needs. Replays store it, so its fields are a format.

pub mod catalogue;
mod finder;
pub mod folder;
pub mod gather;
pub mod library;
pub mod lock;
pub mod manifest;
pub mod misnamed;
pub mod nearby;
pub mod order;
pub mod path_text;
pub mod tools;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Assets, Diagnostic, PlayerSource, Setting};

/// The version of the stored form of [`Sources`].
pub const FORMAT: u32 = 1;
/// The file that makes a folder a pack.
pub const MANIFEST: &str = "pack.toml";

/// Packs and a scenario, as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    /// The version of this format.
    pub format: u32,
    /// In load order. The first is `std`.
    pub packs: Vec<PackSource>,
    pub scenario: Option<ScenarioSource>,
    /// What plays in place of the scenario's brains.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub players: Vec<PlayerSource>,
    /// What is set from outside, in order, after all patches.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<Setting>,
    /// What gathering warned of. Loading repeats these.
    #[serde(default)]
    pub warnings: Vec<Diagnostic>,
}

/// One pack's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackSource {
    pub name: String,
    /// What diagnostics put before a file's path.
    pub root: String,
    /// Its folder or its bundle, unless it is embedded or carried by another pack's bundle.
    pub folder: Option<PathBuf>,
    /// Whether the request's `packs` named it.
    pub requested: bool,
    /// Text by path within the pack, with `/` between folders.
    pub files: BTreeMap<String, Arc<str>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub assets: Assets,
}

/// A scenario or a test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScenarioSource {
    /// The pack that it lies in.
    pub pack: Option<String>,
    /// Its path within that pack, or else its file's name.
    pub path: String,
    /// Its path as shown to the user.
    pub file: String,
    /// The folder that holds it, if it lies on disk outside any pack.
    pub folder: Option<PathBuf>,
    pub text: Arc<str>,
}

impl PackSource {
    /// A file's path as shown to the user.
    pub fn shown(&self, path: &str) -> String {
        if self.root.is_empty() { path.into() } else { format!("{}/{path}", self.root) }
    }

    /// Whether it has the same text and assets as another.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        self.files == other.files && self.assets == other.assets
    }

    /// Whether it came in another pack's bundle.
    pub fn is_carried(&self) -> bool {
        self.folder.is_none() && self.root.contains(crate::bundle::CARRIED)
    }

    /// The paths of the TOML files in one of its folders.
    pub(crate) fn toml_in(&self, folder: &str) -> impl Iterator<Item = &str> {
        let inside = move |path: &&str| path.split_once('/').is_some_and(|(top, _)| top == folder);
        self.files.keys().map(String::as_str).filter(inside).filter(|path| path.ends_with(".toml"))
    }

    /// The names of its scenarios.
    pub fn scenario_names(&self) -> impl Iterator<Item = &str> {
        self.toml_in("scenarios").map(scenario_name)
    }

    /// The files that hold definitions and patches, by path.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = (&String, &Arc<str>)> {
        self.files.iter().filter(|(path, _)| {
            let top = path.split_once('/').map(|(top, _)| top);
            path.ends_with(".toml")
                && *path != MANIFEST
                && !matches!(top, Some("scenarios" | "tests" | "maps" | "scripts"))
        })
    }

    pub(crate) fn scenario(&self, path: &str) -> Option<ScenarioSource> {
        Some(ScenarioSource {
            pack: Some(self.name.clone()),
            path: path.into(),
            file: self.shown(path),
            folder: None,
            text: self.files.get(path)?.clone(),
        })
    }
}

impl ScenarioSource {
    /// What `scenario.NAME` calls it.
    pub fn name(&self) -> &str {
        scenario_name(&self.path)
    }
}

fn scenario_name(path: &str) -> &str {
    let path = path.strip_prefix("scenarios/").unwrap_or(path);
    path.strip_suffix(".toml").unwrap_or(path)
}

impl Sources {
    pub fn pack(&self, name: &str) -> Option<&PackSource> {
        self.packs.iter().find(|pack| pack.name == name)
    }

    /// The names of the packs that the request's `packs` named, in load order.
    pub fn requested(&self) -> Vec<&str> {
        self.packs.iter().filter(|pack| pack.requested).map(|pack| &*pack.name).collect()
    }

    /// The paths of a pack's scenarios, such as `scenarios/duel.toml`.
    pub fn scenarios(&self, pack: &str) -> Vec<&str> {
        self.pack(pack).into_iter().flat_map(|pack| pack.toml_in("scenarios")).collect()
    }

    /// The paths of a pack's tests, such as `tests/range.toml`.
    pub fn tests(&self, pack: &str) -> Vec<&str> {
        self.pack(pack).into_iter().flat_map(|pack| pack.toml_in("tests")).collect()
    }

    /// The same packs, with one of their files as the scenario. If that file lists further `packs`,
    /// gather for [`Request::inside`](crate::Request::inside) instead.
    pub fn with_scenario(&self, pack: &str, path: &str) -> Option<Self> {
        Some(Self { scenario: Some(self.pack(pack)?.scenario(path)?), ..self.clone() })
    }

    /// Adds settings, each in place of any earlier one of its path.
    pub fn set(&mut self, settings: &[Setting]) {
        for setting in settings {
            self.settings.retain(|earlier| earlier.path != setting.path);
            self.settings.push(setting.clone());
        }
    }

    /// The folders in which a change may change these sources.
    pub fn folders(&self) -> Vec<&Path> {
        let packs = self.packs.iter().filter_map(|pack| pack.folder.as_deref());
        packs
            .chain(self.scenario.iter().filter_map(|scenario| scenario.folder.as_deref()))
            .chain(self.players.iter().filter_map(|player| player.folder.as_deref()))
            .collect()
    }

    /// A BLAKE3 hash, in hex, of all the text and assets. It does not depend on where packs lie.
    pub fn content_hash(&self) -> String {
        self.hash(true)
    }

    /// Likewise of the text alone, which is all that a match depends on.
    pub fn text_hash(&self) -> String {
        self.hash(false)
    }

    fn hash(&self, with_assets: bool) -> String {
        let mut hasher = blake3::Hasher::new();
        let mut feed = |parts: [&str; 4]| {
            for part in parts {
                hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
            }
        };
        for pack in &self.packs {
            pack.files.iter().for_each(|(path, text)| feed(["file", &pack.name, path, text]));
            let assets = crate::assets::hashes(&pack.assets).filter(|_| with_assets);
            assets.for_each(|[path, hash]| feed(["asset", &pack.name, path, hash]));
        }
        if let Some(ScenarioSource { pack, path, text, .. }) = &self.scenario {
            feed(["scenario", pack.as_deref().unwrap_or_default(), path, text]);
        }
        for PlayerSource { side, name, files, .. } in &self.players {
            feed(["player", side, "", if files.is_empty() { name } else { "" }]);
            files.iter().for_each(|(path, text)| feed(["program", side, path, text]));
        }
        self.settings.iter().for_each(|Setting { path, value }| feed(["setting", "", path, value]));
        hasher.finalize().to_hex().to_string()
    }
}
