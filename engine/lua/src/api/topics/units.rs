//! Finding units and teams.

use mlua::Result;
use quarrel_rules::{Fixed, Id, Name, Tag, UnitType};
use quarrel_sim::world::{NO_TEAM, Sides};
use quarrel_sim::{TeamId, Unit, UnitId};
use quarrel_space::Point;

use crate::api::declare::{Topic, methods, options};
use crate::api::input::Place;
use crate::api::{Env, fail};

options! {
    /// Which units to list. A unit must meet every condition.
    struct UnitFilter {
        /// Those that fight for this team.
        team: TeamId,
        /// Those on another team than this unit. A unit with no team is nobody's enemy.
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
            let UnitFilter { team, enemies_of, tag, r#type, within, of } = filter;
            let circle = match (of, within) {
                (None, None) => None,
                (Some(of), Some(range)) => match env.locate(of)? {
                    Some(centre) => Some((centre, range)),
                    None => return Ok(Vec::new()),
                },
                _ => return fail("`within` and `of` go together"),
            };
            let against = enemies_of.map(|of| Sides::Against(env.world[of].team));
            find(env, circle, team.map(Sides::Only).or(against).unwrap_or(Sides::All), |unit| {
                team.is_none_or(|team| unit.team == team)
                    && enemies_of.is_none_or(|of| opposed(unit.team, env.world[of].team))
                    && tag.is_none_or(|tag| unit.profile.tags.contains(tag))
                    && r#type.is_none_or(|kind| unit.kind == kind)
            })
        }

        /// The living units of `ctx.team`, with `ctx.unit` among them.
        Anyone fn allies(env) -> Vec<UnitId> {
            let team = env.team().filter(|&team| team != NO_TEAM);
            find(env, None, Sides::All, |unit| Some(unit.team) == team)
        }

        /// The living units of the teams other than `ctx.team`.
        Anyone fn enemies(env) -> Vec<UnitId> {
            let team = env.team().unwrap_or(NO_TEAM);
            find(env, None, Sides::All, |unit| opposed(unit.team, team))
        }

        /// The names of all teams.
        Anyone fn teams(env) -> Vec<TeamId> {
            Ok(env.world.teams().collect())
        }

        /// The unit of that name, living or dead.
        Anyone fn unit_named(env, name: Name) -> Option<UnitId> {
            env.if_seen(env.world.unit_named(&name))
        }

        /// The living unit in a cell. A solid one comes before any other.
        Anyone fn unit_at(env, place: Place) -> Option<UnitId> {
            let Some(cell) = env.locate(place)? else { return Ok(None) };
            for unit in env.world.units_at(cell) {
                env.charge(1)?;
                if env.sees(unit)? {
                    return Ok(Some(unit));
                }
            }
            Ok(None)
        }
    },
};

fn opposed(a: TeamId, b: TeamId) -> bool {
    a != b && a != NO_TEAM && b != NO_TEAM
}

fn find(
    env: Env,
    circle: Option<(Point, Fixed)>,
    sides: Sides,
    fits: impl Fn(&Unit) -> bool,
) -> Result<Vec<UnitId>> {
    let (centre, range) = circle.unzip();
    // The world looks at the cells in range or at every unit, whichever are fewer.
    let cells = range.map_or(usize::MAX, |range| env.cells_in_square(range));
    env.charge(cells.min(env.world.population()) / 4)?;
    let circle = (centre.unwrap_or_default(), range, env.rules().game.metric);
    let mut found = env.world.units_within_where(circle, sides, |id| fits(&env.world[id]));
    let mut kept = 0;
    for index in 0..found.len() {
        found[kept] = found[index];
        kept += usize::from(env.sees(found[index])?);
    }
    found.truncate(kept);
    Ok(found)
}
