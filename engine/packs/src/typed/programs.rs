//! Programs: the samples in packs, and those that players bring. Each becomes a brain.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quarrel_rules::{Brain, Id, Limits, Name, Programs, Scenario};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::diagnostics::report::suggest_or_list;
use crate::source::folder::{is_content, is_hidden, lua_stem, portable, read_file, shown};
use crate::syntax::tree::Node;
use crate::typed::read::Reader;
use crate::typed::scope::{SCENARIO, Scope};
use crate::{Diagnostic, Diagnostics, Script, Sources};

/// A folder with more entries than this is not a program's.
const MAX_ENTRIES: usize = 10_000;

/// What plays a team or a unit, in place of the scenario's brains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerSource {
    /// The name of a unit or a team.
    pub side: String,
    /// The name of a brain, or else the path of the program as shown to the user.
    pub name: String,
    /// The folder that holds the program.
    pub folder: Option<PathBuf>,
    /// Text by path within the program. A program of one file has the empty path, and a brain that
    /// is only named has no files.
    pub files: BTreeMap<String, Arc<str>>,
}

impl PlayerSource {
    /// Reads the file or folder at `path`. If there is none, `path` is the name of a brain.
    pub fn read(side: &str, path: &str, limits: &Limits) -> Result<Self, Diagnostics> {
        let refuse = |message: String| Diagnostic::error(message, None).in_file(path);
        let (side, mut files) = (side.into(), BTreeMap::new());
        let real = match Path::new(path).canonicalize() {
            Ok(real) => real,
            Err(error) if path.contains(['/', '\\']) || lua_stem(path).is_some() => {
                return Err(refuse(format!("cannot read: {error}")).into());
            }
            Err(_) => return Ok(Self { side, name: path.into(), folder: None, files }),
        };
        let name = Some(shown(&real)).filter(|name| !name.is_empty()).unwrap_or(".".into());
        if real.is_file() {
            files.insert(String::new(), read_file(&real, limits).map_err(|error| *error)?);
            return Ok(Self { side, name, folder: real.parent().map(Into::into), files });
        }
        let walk = WalkDir::new(&real).min_depth(1).sort_by_file_name().into_iter();
        let mut bytes = 0;
        for (count, entry) in
            walk.filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy())).enumerate()
        {
            let entry = entry.map_err(|error| refuse(format!("cannot read: {error}")))?;
            let within = portable(entry.path().strip_prefix(&real).unwrap_or(&real));
            if is_content(&format!("programs/{within}")) && entry.path().is_file() {
                let text = read_file(entry.path(), limits).map_err(|error| *error)?;
                bytes += text.len() as u64;
                files.insert(within, text);
            }
            if count >= MAX_ENTRIES || bytes > limits.pack_bytes {
                return Err(refuse("this folder is too large to be a program".into()).into());
            }
        }
        if files.is_empty() {
            return Err(refuse("this folder has no .lua files".into()).into());
        }
        Ok(Self { side, name, folder: Some(real), files })
    }

    /// The same program, as it now is on disk.
    pub fn read_again(&self, limits: &Limits) -> Result<Self, Diagnostics> {
        if self.files.is_empty() {
            return Ok(self.clone());
        }
        // With a slash, a folder that has gone is not mistaken for a brain's name.
        Self::read(&self.side, &Path::new(".").join(&self.name).to_string_lossy(), limits)
    }
}

/// A program's text.
pub(crate) struct Listing<'a> {
    /// The pack whose brain it becomes.
    pub pack: usize,
    pub pack_name: &'a str,
    pub name: String,
    /// Its file or folder, as shown to the user.
    pub root: String,
    /// As in [`PlayerSource::files`].
    files: Vec<(&'a str, &'a Arc<str>)>,
}

impl Listing<'_> {
    fn id(&self) -> String {
        format!("{}:{}", self.pack_name, self.name)
    }

    /// The TOML of its brain.
    pub fn definition(&self) -> String {
        format!("brain.{}.program = {}\n", quoted(&self.name), quoted(&self.id()))
    }
}

/// JSON's strings are also TOML's.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn player_name(index: usize) -> String {
    format!("player_{}", index + 1)
}

/// Every program. A file and a folder of one name are two, and so clash as brains.
pub(crate) fn listings(sources: &Sources) -> Vec<Listing<'_>> {
    let mut all: Vec<Listing> = Vec::new();
    for (pack, source) in sources.packs.iter().enumerate() {
        for (path, text) in &source.files {
            let Some(rest) = path.strip_prefix("programs/") else { continue };
            let (top, within) = rest.split_once('/').unwrap_or((rest, ""));
            let root = source.shown(&format!("programs/{top}"));
            if all.last().is_none_or(|last| last.root != root) {
                let name = lua_stem(top).unwrap_or(top).into();
                all.push(Listing { pack, pack_name: &source.name, name, root, files: Vec::new() });
            }
            all.last_mut().expect("it was pushed above").files.push((within, text));
        }
    }
    let players = sources.players.iter().enumerate().filter(|_| sources.scenario.is_some());
    all.extend(players.filter(|(_, player)| !player.files.is_empty()).map(|(index, player)| {
        Listing {
            pack: sources.packs.len(),
            pack_name: SCENARIO,
            name: player_name(index),
            root: player.name.clone(),
            files: player.files.iter().map(|(path, text)| (path.as_str(), text)).collect(),
        }
    }));
    all
}

/// The TOML that names the brain of one of [`Sources::players`].
pub(crate) fn choice(index: usize, player: &PlayerSource) -> String {
    let name = if player.files.is_empty() { player.name.clone() } else { player_name(index) };
    format!("{} = {}\n", quoted(&player.side), quoted(&name))
}

/// The side and the brain of each parsed [`choice`].
pub(crate) fn read_choices(choices: &[Node], scope: &Scope) -> Vec<(Name, Id<Brain>)> {
    let entries = choices.iter().flat_map(Node::entries);
    entries
        .filter_map(|(side, node)| Some((side.clone(), Reader::new(scope).read(node)?)))
        .collect()
}

/// Reports each player whose side is not in the scenario.
pub(crate) fn check_sides(choices: &[Node], scenario: &Scenario, scope: &Scope) {
    let teams = scenario.units.iter().filter_map(|unit| unit.team.as_ref());
    let teams =
        teams.chain(scenario.blocks.iter().flat_map(|block| &block.teams)).chain(&scenario.teams);
    let sides = teams.chain(scenario.units.iter().map(|unit| &unit.name));
    for (side, node) in choices.iter().flat_map(Node::entries) {
        if !sides.clone().any(|known| known == side) {
            let known: indexmap::IndexSet<&str> = sides.clone().map(|known| &**known).collect();
            let message = format!("the scenario has no team or unit named `{side}`");
            scope.report.error(node.key, message, suggest_or_list(side, known));
        }
    }
}

/// The modules of each program, by the id that its brain holds.
pub(crate) fn modules(
    sources: &Sources,
    rules: &Programs,
    scope: &Scope,
) -> BTreeMap<Name, Vec<Script>> {
    let first = rules.sections.first().cloned().unwrap_or_default();
    let mut all = BTreeMap::new();
    for listing in listings(sources) {
        let script = |&(path, text): &(&str, &Arc<str>)| {
            let (module, file) = match lua_stem(path) {
                Some(stem) => (stem.replace('/', ".").into(), format!("{}/{path}", listing.root)),
                None => (first.clone(), listing.root.clone()),
            };
            Script { pack: Id::new(listing.pack), module, file: file.into(), text: text.clone() }
        };
        let scripts: Vec<_> = listing.files.iter().map(script).collect();
        if !scripts.iter().any(|script| rules.sections.contains(&script.module)) {
            let help = Some(format!("add {first}.lua, with a function `update`"));
            let error = Diagnostic::error("this program has no section", help);
            scope.report.push(error.in_file(&listing.root));
        }
        all.insert(listing.id().into(), scripts);
    }
    all
}

/// Checks what the types of `[rules.programs]` cannot, and that brains name real programs.
pub(crate) fn check<'a>(
    rules: Option<&Node>,
    brains: impl Iterator<Item = &'a Node>,
    programs: &BTreeMap<Name, Vec<Script>>,
    scope: &Scope,
) {
    let report = &scope.report;
    for node in brains.filter_map(|brain| brain.get("program")) {
        if let Some(id) = node.text().filter(|id| !programs.contains_key(*id)) {
            let help = suggest_or_list(id, programs.keys().map(|id| &**id));
            report.error(node.span, format!("no program is named `{id}`"), help);
        }
    }
    let Some(tree) = rules.and_then(|rules| rules.get("programs")) else { return };
    if let Some(node) = tree.get("sections") {
        let names: indexmap::IndexSet<_> =
            tree.words_at("sections").map(|(name, _)| name).collect();
        if !(1..=64).contains(&names.len()) || names.len() != tree.items_at("sections").len() {
            report.error(node.span, "`sections` must have from 1 to 64 different names", None);
        }
    }
    for (name, offer) in tree.get("libraries").into_iter().flat_map(Node::entries) {
        if offer.get("module").is_some() == offer.get("value").is_some() {
            let message = format!("the library `{name}` needs exactly one of `module` and `value`");
            report.error(offer.key, message, None);
        }
    }
}
