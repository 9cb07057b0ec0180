//! What chunks hold. These are stored formats: a new field needs a default.

pub mod batches;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quarrel_packs::{
    Assets, PackSource, PlayerSource, ScenarioSource, Setting, Sources, path_text,
};
use serde::de::{IgnoredAny, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ScriptCalls;
use crate::Limits;
use crate::game::input_log::Input;

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub simulation: u32,
    /// The release that wrote it.
    pub engine: String,
    pub save: bool,
    pub limits: Limits,
    /// Unknown for a match that was restored from a bare snapshot.
    pub seed: Option<u64>,
    pub length: u32,
}

/// One tick. In a chunk, the list of its events follows it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Frame {
    pub tick: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Input<usize>>,
    /// Runs of orders, each with the number of `inputs` that came before it. A reader moves them there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub batches: Vec<(usize, Bytes)>,
    #[serde(default)]
    pub calls: ScriptCalls,
    /// Of the world after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// What it changed for a viewer. Older files lack it, as does a tick after a reload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Bytes>,
    /// A run with more of those, for units of which only the hp and the last use have changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bare: Option<Bytes>,
}

/// Stored as a byte string, so that a reader which has no use for it passes over it at once.
#[derive(Clone)]
pub struct Bytes(pub Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(BytesVisitor)
    }
}

struct BytesVisitor;

impl Visitor<'_> for BytesVisitor {
    type Value = Bytes;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("bytes")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Bytes, E> {
        Ok(Bytes(bytes.into()))
    }
}

/// A set of sources, of which only the number of new texts is read.
#[derive(Deserialize)]
pub struct TextCount {
    texts: Vec<IgnoredAny>,
}

impl TextCount {
    pub fn get(&self) -> usize {
        self.texts.len()
    }
}

/// One set of sources. A file is the number of its text, counted through all the sets so far.
#[derive(Serialize, Deserialize)]
pub struct StoredSources {
    format: u32,
    /// Those that no earlier set had.
    pub texts: Vec<Arc<str>>,
    packs: Vec<Pack>,
    scenario: Option<Scenario>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    players: Vec<Player>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    settings: Vec<Setting>,
}

#[derive(Serialize, Deserialize)]
struct Player {
    side: String,
    name: String,
    files: BTreeMap<String, usize>,
}

#[derive(Serialize, Deserialize)]
struct Pack {
    name: String,
    root: String,
    on_disk: bool,
    requested: bool,
    files: BTreeMap<String, usize>,
    /// Named by their hashes, without their bytes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    assets: Assets,
}

#[derive(Serialize, Deserialize)]
struct Scenario {
    pack: Option<String>,
    path: String,
    file: String,
    text: usize,
}

/// The number of each text that has been written.
pub type TextNumbers = HashMap<blake3::Hash, usize>;

impl StoredSources {
    /// Folders are kept as diagnostics show them, less the way to the user's home.
    pub fn of(sources: &Sources, written: &mut TextNumbers) -> Self {
        let mut texts = Vec::new();
        let mut number = |text: &Arc<str>| {
            let next = written.len();
            *written.entry(blake3::hash(text.as_bytes())).or_insert_with(|| {
                texts.push(text.clone());
                next
            })
        };
        let packs = sources.packs.iter().map(|pack| Pack {
            name: pack.name.clone(),
            root: without_home(&pack.root),
            on_disk: pack.folder.is_some(),
            requested: pack.requested,
            assets: pack.assets.clone(),
            files: pack.files.iter().map(|(path, text)| (path.clone(), number(text))).collect(),
        });
        let packs = packs.collect();
        let scenario = sources.scenario.as_ref().map(|scenario| Scenario {
            pack: scenario.pack.clone(),
            path: scenario.path.clone(),
            file: without_home(&scenario.file),
            text: number(&scenario.text),
        });
        let players = sources.players.iter().map(|player| Player {
            side: player.side.clone(),
            name: without_home(&player.name),
            files: player.files.iter().map(|(path, text)| (path.clone(), number(text))).collect(),
        });
        let players = players.collect();
        Self {
            format: sources.format,
            texts,
            packs,
            scenario,
            players,
            settings: sources.settings.clone(),
        }
    }

    /// The numbers of the texts that it needs.
    pub fn text_numbers(&self) -> BTreeSet<usize> {
        let packs = self.packs.iter().map(|pack| &pack.files);
        let files = packs.chain(self.players.iter().map(|player| &player.files));
        let scenario = self.scenario.iter().map(|scenario| &scenario.text);
        files.flat_map(BTreeMap::values).chain(scenario).copied().collect()
    }

    /// `None` if it needs a text that is not among these.
    pub fn into_sources(self, texts: &BTreeMap<usize, Arc<str>>) -> Option<Sources> {
        let text = |number: usize| texts.get(&number).cloned();
        let packs =
            self.packs.into_iter().map(|Pack { name, root, on_disk, requested, files, assets }| {
                let files = files.into_iter().map(|(path, number)| Some((path, text(number)?)));
                let folder = on_disk.then(|| located(&root));
                let files = files.collect::<Option<_>>()?;
                Some(PackSource { name, root, folder, requested, files, assets })
            });
        let Scenario { pack, path, file, text: number } = self.scenario?;
        let folder = located(&file).parent().filter(|_| pack.is_none()).map(Into::into);
        let players = self.players.into_iter().map(|Player { side, name, files }| {
            let place = located(&name);
            let folder = if files.contains_key("") { place.parent() } else { Some(&*place) };
            let folder = folder.filter(|_| !files.is_empty()).map(Into::into);
            let files = files.into_iter().map(|(path, number)| Some((path, text(number)?)));
            Some(PlayerSource { side, name, folder, files: files.collect::<Option<_>>()? })
        });
        Some(Sources {
            format: self.format,
            packs: packs.collect::<Option<_>>()?,
            scenario: Some(ScenarioSource { pack, path, file, folder, text: text(number)? }),
            players: players.collect::<Option<_>>()?,
            settings: self.settings,
            warnings: Vec::new(),
        })
    }
}

/// A shown path with `~` for the user's home, whose name a shared file should not give away.
fn without_home(shown: &str) -> String {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let within = home.and_then(|home| shown.strip_prefix(&(path_text(&home) + "/")));
    within.map_or_else(|| shown.into(), |within| format!("~/{within}"))
}

/// Where a stored path leads from the working folder.
fn located(shown: &str) -> PathBuf {
    let path = match shown.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((within, home)) => home.join(within),
        None => Path::new(".").join(shown),
    };
    path.canonicalize().unwrap_or(path)
}
