//! A board as a new file of one of the designer's packs.

use std::path::Path;

use quarrel_packs::{ScenarioSource, Sources};
use quarrel_rules::Id;
use serde_json::{Map, Value, json};
use toml_edit::Document;

use super::{Board, FileChange, OwnPack, refuse, toml_text, write_all};
use crate::{Content, Error, Loader};

const LONGEST_NAME: usize = 64;

/// A scenario or a test that has not been written yet.
pub struct NewFile {
    pub change: FileChange,
    is_test: bool,
}

impl NewFile {
    /// Writes it, and loads it from there as `quarrel` would, with a `loader` that has no packs of
    /// its own. It is taken away again if it does not load, or is a test that fails.
    pub fn write(&self, loader: &Loader) -> Result<(), Error> {
        write_all(std::slice::from_ref(&self.change), || {
            let content = loader.load(&self.change.location().display().to_string())?;
            let unmet = if self.is_test { content.test()? } else { Vec::new() };
            unmet
                .first()
                .map_or(Ok(()), |it| refuse(format!("the test would fail: {}", it.message)))
        })
    }
}

/// `board` as `scenarios/NAME.toml`. `content` is what it was edited with.
pub fn scenario_file(
    (loader, content): (&Loader, &Content),
    pack: &OwnPack,
    name: &str,
    board: Board,
) -> Result<NewFile, Error> {
    let draft = ScenarioDraft::new((loader, content), pack, "scenarios", name)?;
    draft.finish(&draft.with_board(board), "")
}

/// What a new file takes over from the scenario in play, whatever its board.
pub(super) struct ScenarioDraft<'a> {
    content: &'a Content,
    pack: &'a OwnPack,
    path: String,
    /// `packs`, and the keys that the loader acts on before it reads a board.
    pub preamble: Map<String, Value>,
}

impl<'a> ScenarioDraft<'a> {
    pub fn new(
        (loader, content): (&Loader, &'a Content),
        pack: &'a OwnPack,
        folder: &str,
        name: &str,
    ) -> Result<Self, Error> {
        let is_plain = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
        if name.is_empty() || name.chars().count() > LONGEST_NAME || !name.chars().all(is_plain) {
            return refuse(format!("a name is 1 to {LONGEST_NAME} letters, digits, `-` and `_`"));
        }
        let path = format!("{folder}/{name}.toml");
        FileChange::creating(content, pack, &path, String::new()).check()?;
        let mut preamble = Map::new();
        preamble.insert("packs".into(), other_packs(loader, content, pack, folder).into());
        let text = content.sources().scenario.as_ref().map_or("", |scenario| &scenario.text);
        let written = Document::parse(text).or_else(|error| refuse(error.to_string()))?;
        for key in ["option", "ban", "define", "patch"] {
            preamble.extend(written.get(key).map(|item| (key.into(), toml_text::to_json(item))));
        }
        // The board has had these already.
        if let Some(Value::Array(patches)) = preamble.get_mut("patch") {
            patches
                .retain(|it| !it["target"].as_str().is_some_and(|it| it.starts_with("scenario.")));
        }
        Ok(Self { content, pack, path, preamble })
    }

    /// The keys of a whole file, in the order in which people write them.
    pub fn with_board(&self, Board(mut board): Board) -> Map<String, Value> {
        let mut keys = Map::new();
        for key in ["description", "seed", "ticks"] {
            keys.extend(board.shift_remove_entry(key));
        }
        keys.extend(self.preamble.clone());
        keys.extend(board.shift_remove_entry("map"));
        keys.extend(board);
        keys
    }

    /// Loads it in memory, with the packs of the match and none of its settings.
    pub fn load(&self, keys: &Map<String, Value>) -> Result<Content, Error> {
        let sources = self.content.sources();
        let scenario = ScenarioSource {
            pack: Some(self.pack.name.clone()),
            path: self.path.clone(),
            file: sources.packs[self.pack.index].shown(&self.path),
            folder: None,
            text: toml_text::document(keys).into(),
        };
        let (scenario, settings, players) = (Some(scenario), Vec::new(), Vec::new());
        let sources = Sources { scenario, settings, players, ..sources.clone() };
        Content::from_sources(sources, self.content.limits().clone())
    }

    pub fn finish(&self, keys: &Map<String, Value>, comment: &str) -> Result<NewFile, Error> {
        self.load(keys)?;
        let text = format!("{comment}{}", toml_text::document(keys));
        let change = FileChange::creating(self.content, self.pack, &self.path, text);
        Ok(NewFile { change, is_test: keys.contains_key("expect") })
    }
}

/// The loaded packs that `home` does not bring, as a file in its `folder` must name them.
fn other_packs(loader: &Loader, content: &Content, home: &OwnPack, folder: &str) -> Vec<Value> {
    let brought = &content.rules().names.packs[home.index].sees;
    let others = content.sources().packs.iter().enumerate().skip(1).filter(|(index, pack)| {
        *index != home.index && !brought.contains(&Id::new(*index)) && !pack.is_carried()
    });
    let named = others.map(|(_, pack)| match &pack.folder {
        Some(place) if !loader.library().is_installed(place) => {
            json!(relative(&home.folder.join(folder), place))
        }
        _ => json!(pack.name),
    });
    named.collect()
}

/// Both are absolute.
fn relative(from: &Path, to: &Path) -> String {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        // They are on different drives.
        return quarrel_packs::path_text(to);
    }
    let up = from.iter().skip(shared).map(|_| "..".into());
    Vec::from_iter(up.chain(to.iter().skip(shared).map(|part| part.to_string_lossy()))).join("/")
}
