//! Finding units and teams.

use mlua::Result;
use quarrel_rules::{Fixed, Id, Name, Tag, UnitType};
use quarrel_sim::space::Cover;
use quarrel_sim::space::{Circle, Sides, nearby};
use quarrel_sim::teams::NO_TEAM;
use quarrel_sim::{TeamId, Unit, UnitId};

use crate::api::declare::{Topic, methods, options};
use crate::api::input::Place;
use crate::api::{Env, fail};

options! {
    /// Which units to list. A unit must meet every condition.
    struct UnitFilter {
        /// Those that fight for this team. One that is not in the match has none.
        team: Name,
        /// Those of this unit's alliance, with itself.
        friends_of: UnitId,
        /// Those of another alliance than this unit. A unit with no team is nobody's enemy.
        enemies_of: UnitId,
        /// Those with this tag.
        tag: Id<Tag>,
        /// Those of this type.
        r#type: Id<UnitType>,
        /// Those at most this far from `of`.
        within: Fixed,
        /// Where `within` is measured from.
        of: Place,
    }
}

pub const TOPIC: Topic = Topic {
    title: "Finding units",
    classes: &[UnitFilter::CLASS],
    methods: methods! {
        /// The living units, in the order that they entered the match.
        Anyone fn units(env, filter: UnitFilter) -> Vec<UnitId> {
            let UnitFilter { team, friends_of, enemies_of, tag, r#type, within, of } = filter;
            let team = match team.map(|name| env.world.teams.named(&name)) {
                Some(None) => return Ok(Vec::new()),
                found => found.flatten(),
            };
            let friends_of = friends_of.map(|of| env.team_of(of)).transpose()?;
            let circle = match (of, within) {
                (None, None) => None,
                (Some(of), Some(range)) => match super::footprints::cover(env, of)? {
                    Some(centre) => Some((centre, range)),
                    None => return Ok(Vec::new()),
                },
                _ => return fail("`within` and `of` go together"),
            };
            let enemies_of = enemies_of.map(|of| env.team_of(of)).transpose()?;
            let against = enemies_of.map(Sides::Against);
            find(env, circle, team.map(Sides::Only).or(against).unwrap_or(Sides::All), |unit| {
                team.is_none_or(|team| unit.team == team)
                    && enemies_of.is_none_or(|of| env.world.teams.are_enemies(unit.team, of))
                    && friends_of.is_none_or(|of| env.world.teams.are_allied(unit.team, of))
                    && tag.is_none_or(|tag| unit.derived.tags().contains(tag))
                    && r#type.is_none_or(|kind| unit.kind == kind)
            })
        }

        /// The living units of `ctx.team`, with `ctx.unit` among them.
        Anyone fn allies(env) -> Vec<UnitId> {
            let team = env.team().filter(|&team| team != NO_TEAM);
            find(env, None, Sides::All, |unit| Some(unit.team) == team)
        }

        /// The living units of the alliances other than that of `ctx.team`.
        Anyone fn enemies(env) -> Vec<UnitId> {
            let team = env.team().unwrap_or(NO_TEAM);
            find(env, None, Sides::All, |unit| env.world.teams.are_enemies(unit.team, team))
        }

        /// The names of all teams.
        Anyone fn teams(env) -> Vec<TeamId> {
            Ok(env.world.teams.ids().collect())
        }

        /// The unit of that name, living or dead.
        Anyone fn unit_named(env, name: Name) -> Option<UnitId> {
            env.if_seen(env.world.unit_named(&name))
        }

        /// The living unit in a cell, or whose body covers a place. A solid one comes before any other.
        Anyone fn unit_at(env, place: Place) -> Option<UnitId> {
            let Some(cell) = env.locate(place)? else { return Ok(None) };
            // An error here is a spent budget, which the charge below raises again.
            let is_seen = |unit| env.charge(1).and_then(|()| env.sees(unit)).unwrap_or(true);
            let found = env.world.space.first_unit_at(cell, is_seen);
            env.charge(0).map(|()| found)
        }
    },
};

fn find(
    env: Env,
    circle: Option<(Cover, Fixed)>,
    sides: Sides,
    fits: impl Fn(&Unit) -> bool,
) -> Result<Vec<UnitId>> {
    let (around, (centre, range)) =
        (circle, circle.map(|(cover, range)| (cover.at, range + cover.span())).unzip());
    // The world looks at the cells in range or at every unit, whichever are fewer.
    let cells = range.map_or(usize::MAX, |range| env.world.space.most_cells_within(range));
    env.charge(cells.min(env.world.teams.population()) / 4)?;
    let circle =
        Circle { centre: centre.unwrap_or_default(), range, metric: env.rules().game.metric };
    let mut found = nearby::units_within(env.world, circle, sides, |id| fits(&env.world[id]));
    if let Some((cover, range)) = around.filter(|(cover, _)| cover.span() > Fixed::ZERO) {
        found.retain(|&id| {
            cover.distance(&env.world.space, circle.metric, Cover::of(env.world, id)) <= range
        });
    }
    let mut kept = 0;
    for index in 0..found.len() {
        found[kept] = found[index];
        kept += usize::from(env.sees(found[index])?);
    }
    found.truncate(kept);
    Ok(found)
}
