//! A view in two parts, for drawing every frame: the little that places each unit, and all the rest.

use quarrel_rules::{HP, Name};
use quarrel_sim::teams::Seat;
use quarrel_sim::{UnitId, perception};

use crate::{Error, Match, View};

/// What it takes to draw a unit. The fields mean what those of a [`UnitView`](crate::UnitView) do.
#[allow(missing_docs, reason = "only `internal` exports it")]
pub struct Figure<'a> {
    pub index: u32,
    pub name: Name,
    pub kind: &'a str,
    pub team: Option<&'a str>,
    pub at: [f64; 2],
    pub footprint: [u8; 2],
    pub size: Option<[f64; 2]>,
    /// Of a round body on the plane.
    pub radius: f64,
    pub heading: Option<f64>,
    pub hp: Option<f64>,
    pub max_hp: Option<f64>,
}

/// Every living unit, or those that a team sees, in the order that they entered.
pub fn figures<'a>(
    game: &'a Match,
    team: Option<&str>,
) -> Result<impl Iterator<Item = Figure<'a>> + use<'a>, Error> {
    let (world, team) = (game.world(), team.map(|name| game.team(name)).transpose()?);
    let is_seen = move |&id: &UnitId| team.is_none_or(|it| perception::sees_unit(world, it, id));
    Ok(world.units.living().filter(is_seen).map(move |id| {
        let (unit, build) = (&world[id], world[id].derived.build());
        let knows_hp = team.is_none_or(|team| perception::knows_stat(world, team, id, HP));
        Figure {
            index: world.units.entry(id),
            name: world.name_of(id),
            kind: world.rules.name(unit.kind),
            team: world.teams.name(unit.team).map(|name| &**name),
            at: world.space.coordinates(unit.at),
            footprint: world.rules[unit.kind].cells.0,
            size: build.half.map(|half| [half.x * 2.0, half.y * 2.0]),
            radius: build.radius,
            heading: unit.extras().motion.as_ref().map(|motion| motion.heading.to_f64()),
            hp: knows_hp.then(|| world.stat(unit, HP).to_f64()),
            max_hp: world.max(unit, HP).filter(|_| knows_hp).map(|max| max.to_f64()),
        }
    }))
}

/// Everyone's view, or a team's, with no units in it.
pub fn view_without_units(game: &Match, team: Option<&str>) -> Result<View, Error> {
    let (world, team) = (game.world(), team.map(|name| game.team(name)).transpose()?);
    let view = match team.map(Seat::Team) {
        Some(seat) => game.with_numbering(seat, |numbering| {
            View::of_units(world, Some((seat, numbering)), |_| false)
        }),
        None => View::of_units(world, None, |_| false),
    };
    Ok(game.with_drawn(view, team))
}
