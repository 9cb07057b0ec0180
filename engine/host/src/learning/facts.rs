//! Plain questions about a match, for whoever runs it. Their answers are not limited to what a team knows.

use quarrel_rules::{EffectKind, Kind, Stat};
use quarrel_sim::{UnitId, World, turns};

use crate::{Content, Error, Match, Order};

/// The unit of an index, unless the match has forgotten it.
pub(super) fn unit_of(world: &World, index: i32) -> Result<Option<UnitId>, Error> {
    let entry = u32::try_from(index).ok().filter(|&it| u64::from(it) < world.units.entered());
    let entry = entry.ok_or_else(|| Error::Unknown(format!("no unit has the id {index}")))?;
    Ok(world.units.of_entry(entry))
}

/// Each unit's name, unless the match has forgotten it.
pub fn names_of(game: &Match, indices: &[i32]) -> Result<Vec<Option<String>>, Error> {
    let world = game.world();
    let name = |&index: &i32| Ok(unit_of(world, index)?.map(|id| world.name_of(id).to_string()));
    indices.iter().map(name).collect()
}

/// Each unit's place among [`Content::unit_types`], or -1 if it has left the match.
pub fn types_of(game: &Match, indices: &[i32]) -> Result<Vec<i32>, Error> {
    let world = game.world();
    let place = |&index: &i32| {
        let present = unit_of(world, index)?.filter(|&id| world[id].is_in_match());
        Ok(present.map_or(-1, |id| world[id].kind.index() as i32))
    };
    indices.iter().map(place).collect()
}

/// A stat of each unit, living or dead, or NaN if the match has forgotten it.
pub fn stat_of(game: &Match, indices: &[i32], name: &str) -> Result<Vec<f64>, Error> {
    let world = game.world();
    let stat = world.rules.names.resolve::<Stat>(name, None);
    let stat = stat.map_err(|error| Error::Unknown(error.message(Kind::Stat, name)))?;
    let value = |&index: &i32| {
        Ok(unit_of(world, index)?.map_or(f64::NAN, |id| world.stat(&world[id], stat).to_f64()))
    };
    indices.iter().map(value).collect()
}

/// The names of the stats that views show.
pub fn shown_stats(content: &Content) -> Vec<&str> {
    let rules = content.rules();
    let all = (0..rules.definitions.stats.len()).map(quarrel_rules::Id::<Stat>::new);
    all.filter(|&id| !rules[id].about.look.hidden).map(|id| &**rules.name(id)).collect()
}

/// Whether only its length has ended the match.
pub fn has_timed_out(game: &Match) -> bool {
    game.world().progress.result().is_some_and(|result| result.timed_out)
}

/// The orders that wait for the next tick.
pub fn waiting_by_name(game: &Match) -> Vec<Order> {
    Order::all_of(game.world(), game.waiting_orders())
}

/// Whether content says anywhere that a unit may be spawned or converted.
pub fn may_gain_units(content: &Content) -> bool {
    let rules = content.rules();
    let mut files = content.sources().packs.iter().flat_map(|pack| &pack.files);
    rules.effects.iter().any(|entry| matches!(entry.effect.kind, EffectKind::Spawn { .. }))
        || rules.definitions.statuses.iter().any(|status| status.converts)
        || files.any(|(path, text)| path.starts_with("scripts/") && text.contains(":spawn("))
}

/// Whether orders from outside are of use on the coming tick. Where sides take turns, that is in the open
/// turn of one that has been taken over.
pub fn takes_orders(game: &Match) -> bool {
    let world = game.world();
    !turns::are_taken(world) || world.turns.open().is_some_and(|turn| turn.is_held(world))
}
