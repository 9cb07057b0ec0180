//! Small facts about a match, for its status and its pace.

use crate::{Content, Match};

/// What the scenario says of itself.
pub fn description(content: &Content) -> Option<String> {
    content.scenario().description.clone()
}

/// The scenario's file.
pub fn title(content: &Content) -> String {
    content.sources().scenario.as_ref().map(|scenario| scenario.file.clone()).unwrap_or_default()
}

/// The folders and bundles that its packs were read from.
pub fn folders(content: &Content) -> impl Iterator<Item = String> {
    let packs = content.sources().packs.iter();
    packs.filter_map(|pack| Some(pack.folder.as_ref()?.display().to_string()))
}

/// The scenario's own seed.
pub fn seed(content: &Content) -> u64 {
    content.scenario().seed
}

/// Whether anything happens between turns, as it does in a game whose players plan each one.
pub fn has_turns(content: &Content) -> bool {
    let rules = content.rules();
    rules.game.phases.iter().any(|&phase| rules[phase].between_turns)
}

/// The last tick that may be played.
pub fn last_tick(game: &Match) -> u32 {
    game.world.state().length
}
