//! Changing one site.

use quarrel_rules::{Fixed, Id, Terrain};
use quarrel_space::Point;

use super::MOST_KINDS;
use crate::effects::Report;
use crate::events::emit;
use crate::teams::NO_TEAM;
use crate::tick::resources::{self, Work};
use crate::tick::{Tick, budget, lineup};
use crate::units::refresh;
use crate::{Cause, UnitId, World, perception};

/// The most cells that may differ from the map, each counted once more for each team that is unaware.
const MOST_ENTRIES: usize = 1 << 20;
/// Where sight is limited each team may need a grid of its own, and all of them have at most so many cells.
const MOST_REMEMBERED: usize = 1 << 28;

/// Changes the site at a place. The report's amount is 1 if it was anything else before.
pub(crate) fn set(tick: &mut Tick<'_>, at: Point, to: Id<Terrain>, cause: &Cause) -> Report {
    let (rules, world) = (tick.rules, &*tick.world);
    let (chart, geometry) = (world.chart(None), rules.geometry(to));
    let Some((site, from)) = chart.site_at(at).and_then(|it| Some((it, chart.terrain_of(it)?)))
    else {
        return Report::FAILED;
    };
    let at = Some(world.space.middle_of(site))
        .filter(|&it| chart.site_at(it) == Some(site))
        .unwrap_or(at);
    let is_walled_in =
        |id: UnitId| geometry.blocks_layers >> world[id].derived.build().layer.0 & 1 == 1;
    if from == to {
        return Report::DONE;
    } else if rules[to].grants.about.disabled
        || geometry.blocks_layers != 0 && world.space.units_on(site).into_iter().any(is_walled_in)
    {
        return Report::FAILED;
    } else if let Some(limit) = limit_in_the_way(world) {
        budget::limit_reached(tick, cause, limit);
        return Report::FAILED;
    } else if !resources::work(tick, Work::Report(tick.world.teams.slots() as u64), cause) {
        return Report::FAILED;
    }
    replace(tick.world, site, from, to);
    emit!(tick, None, at: at, TerrainChanged { at, from: rules.name(from).clone(), to: rules.name(to).clone() });
    if rules.landscape.has_granting_terrain {
        let here = tick.world.space.units_on(site);
        for id in lineup::of_units(tick.world, quarrel_rules::Stage::Areas, here) {
            refresh::ground(tick, id, cause, |_| {});
        }
    }
    Report::done(Fixed::ONE)
}

fn limit_in_the_way(world: &World) -> Option<String> {
    let remembered = world.teams.slots().saturating_mul(world.scenario.ground.tiles.len());
    if world.rules.definitions.terrains.len() > MOST_KINDS {
        Some(format!("terrain cannot change where more than {MOST_KINDS} terrains are defined"))
    } else if world.terrain.entries >= MOST_ENTRIES {
        Some(format!("more than {MOST_ENTRIES} changes of terrain are kept"))
    } else if world.rules.game.sight.is_some() && remembered > MOST_REMEMBERED {
        Some(format!(
            "terrain cannot change in fog where teams times cells is over {MOST_REMEMBERED}"
        ))
    } else {
        None
    }
}

/// A team that sees the site, before or after, knows of it. The others keep what they last saw.
fn replace(world: &mut World, at: Point, from: Id<Terrain>, to: Id<Terrain>) {
    let saw = Vec::from_iter(world.teams.ids().map(|team| perception::sees_site(world, team, at)));
    let geometry = world.rules.geometry(to);
    world.space.set_terrain(at, geometry);
    for (team, saw) in world.teams.ids().zip(saw) {
        let remembered = world.terrain.changed(Some(team), at).unwrap_or(from);
        if saw || remembered == to || perception::sees_site(world, team, at) {
            world.terrain.learn(team, at, geometry);
        } else {
            world.terrain.put(team, at, Some(remembered));
        }
    }
    let difference = Some(to).filter(|&to| world.original_terrain(at) != Some(to));
    world.terrain.put(NO_TEAM, at, difference);
    world.units.note_rearranged();
}
