//! What chunks hold. These are stored formats: a new field needs a default.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quarrel_packs::{PackSource, PlayerSource, ScenarioSource, Setting, Sources};
use serde::{Deserialize, Serialize};

use crate::Limits;
use crate::door::Input;
use crate::tap::Calls;

#[derive(Serialize, Deserialize)]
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
#[derive(Clone, Serialize, Deserialize)]
pub struct Frame {
    pub tick: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Input<usize>>,
    #[serde(default)]
    pub calls: Calls,
    /// Of the world after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

/// One set of sources. A file is the number of its text, counted through all the sets so far.
#[derive(Serialize, Deserialize)]
pub struct Set {
    format: u32,
    /// Those that no earlier set had.
    texts: Vec<Arc<str>>,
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
}

#[derive(Serialize, Deserialize)]
struct Scenario {
    pack: Option<String>,
    path: String,
    file: String,
    text: usize,
}

/// The number of each text that has been written.
pub type Written = HashMap<blake3::Hash, usize>;

impl Set {
    /// Folders are kept only as diagnostics show them, so a shared file tells no more than those.
    pub fn of(sources: &Sources, written: &mut Written) -> Self {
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
            root: pack.root.clone(),
            on_disk: pack.folder.is_some(),
            requested: pack.requested,
            files: pack.files.iter().map(|(path, text)| (path.clone(), number(text))).collect(),
        });
        let packs = packs.collect();
        let scenario = sources.scenario.as_ref().map(|scenario| Scenario {
            pack: scenario.pack.clone(),
            path: scenario.path.clone(),
            file: scenario.file.clone(),
            text: number(&scenario.text),
        });
        let players = sources.players.iter().map(|player| Player {
            side: player.side.clone(),
            name: player.name.clone(),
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

    /// Adds its texts to those that have been `read`. `None` if it names one that is not there.
    pub fn into_sources(self, read: &mut Vec<Arc<str>>) -> Option<Sources> {
        read.extend(self.texts);
        let text = |number: usize| read.get(number).cloned();
        let packs = self.packs.into_iter().map(|Pack { name, root, on_disk, requested, files }| {
            let files = files.into_iter().map(|(path, number)| Some((path, text(number)?)));
            let folder = on_disk.then(|| located(&root));
            Some(PackSource { name, root, folder, requested, files: files.collect::<Option<_>>()? })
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

/// Where a path that diagnostics showed leads from the working folder.
fn located(shown: &str) -> PathBuf {
    let path = Path::new(".").join(shown);
    path.canonicalize().unwrap_or(path)
}
