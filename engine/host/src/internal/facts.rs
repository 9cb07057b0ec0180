//! Small facts about content and matches.

use crate::{Error, Event, Replay};
use quarrel_rules::{Ability, About, Definition, Rules, Stat, Status};
use std::borrow::Cow;
use std::path::PathBuf;

use quarrel_packs::Sources;
use quarrel_rules::UnitType;

use crate::{Content, Match};

/// What the scenario says of itself.
pub fn scenario_description(content: &Content) -> Option<String> {
    content.scenario().description.clone()
}

/// The scenario's file.
pub fn scenario_file(content: &Content) -> String {
    content.sources().scenario.as_ref().map(|scenario| scenario.file.clone()).unwrap_or_default()
}

/// The folders and bundles that its packs were read from.
pub fn pack_folders(content: &Content) -> impl Iterator<Item = String> {
    let packs = content.sources().packs.iter();
    packs.filter_map(|pack| Some(pack.folder.as_ref()?.display().to_string()))
}

/// Each file on disk that content was read from.
pub fn content_files(content: &Content) -> impl Iterator<Item = PathBuf> {
    files_read(content.sources()).into_iter()
}

/// Each file on disk that sources were read from, bundles included.
pub fn files_read(sources: &Sources) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for pack in &sources.packs {
        let Some(folder) = &pack.folder else { continue };
        files.push(folder.clone());
        files.extend(pack.files.keys().chain(pack.assets.keys()).map(|path| folder.join(path)));
    }
    for player in &sources.players {
        let Some(folder) = &player.folder else { continue };
        files.push(player.name.clone().into());
        files.extend(player.files.keys().map(|path| folder.join(path)));
    }
    if let Some(scenario) = &sources.scenario {
        files.extend(scenario.folder.iter().map(|folder| folder.join(&scenario.path)));
    }
    files
}

/// Whether sides take turns, or anything happens between turns, as it does where players plan each one.
pub fn has_turns(content: &Content) -> bool {
    let rules = content.rules();
    takes_turns(content) || rules.game.phases.iter().any(|&phase| rules[phase].between_turns)
}

/// Whether sides take turns, by team or by initiative.
pub fn takes_turns(content: &Content) -> bool {
    content.rules().game.turns != quarrel_rules::Turns::Together
}

/// The tick on which the turn began that is being played, unless it has been asked to end.
pub fn open_turn(game: &Match) -> Option<u32> {
    game.world().turns.open().map(|turn| turn.started_on)
}

/// The last tick that may be played.
pub fn last_tick(game: &Match) -> u32 {
    game.world().progress.length()
}

/// The last tick that may be played, if the host chose that in place of the scenario's.
pub fn chosen_length(game: &Match) -> Option<u32> {
    let content = game.content();
    let usual = content.rules().game.length_of(content.scenario());
    Some(last_tick(game)).filter(|&length| length != usual)
}

/// The `look.icon` of a type of unit.
pub fn unit_icon<'a>(content: &'a Content, unit_type: &str) -> Option<&'a str> {
    let rules = content.rules();
    let id = rules.names.resolve::<UnitType>(unit_type, None).ok()?;
    rules[id].grants.about.look.icon.as_deref()
}

/// An event as an account for people has it. One that is about a hidden status, stat or ability is left out, but what
/// such an ability does to hp is told without its name.
pub fn for_account<'a>(content: &Content, event: &'a Event) -> Option<Cow<'a, Event>> {
    fn is_hidden<T: Definition>(
        rules: &Rules,
        name: Option<&str>,
        about: impl Fn(&T) -> &About,
    ) -> bool {
        name.and_then(|name| rules.names.resolve::<T>(name, None).ok())
            .is_some_and(|id| about(&rules[id]).look.hidden)
    }
    let (rules, word) = (&**content.rules(), |key: &str| event[key].as_str());
    if is_hidden(rules, word("status"), |it: &Status| &it.grants.about)
        || is_hidden(rules, word("stat"), |it: &Stat| &it.about)
    {
        return None;
    } else if !is_hidden(rules, word("ability"), |it: &Ability| &it.about) {
        return Some(Cow::Borrowed(event));
    }
    let mut fields = matches!(event.name(), "damage" | "healed" | "died")
        .then(|| event.clone().into_fields())?;
    fields.insert("ability".into(), serde_json::Value::Null);
    Some(Cow::Owned(Event::from_fields(fields)))
}

/// The content of the last snapshot of a recording up to a tick.
pub fn content_at(replay: &Replay, tick: u32) -> Result<Content, Error> {
    replay.content_at(tick)
}
