//! What one player may know and order.

use quarrel_rules::{Id, Stat};
use quarrel_sim::world::{self, NO_TEAM};
use quarrel_sim::{Target, UnitId};
use serde::Serialize;

use crate::order::point;
use crate::{Error, Event, Match, Order, View};

/// The cells that one request for a path may search.
const SEARCH: u64 = 20_000;
/// A larger map has no fog, which would outweigh the rest of a frame.
const FOG_CELLS: u32 = 256 * 256;
/// Only so many units are listed as seats. The others can still be taken by name.
const LISTED: usize = 64;

/// A team, or one unit with those that it spawns. It holds through reloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat(pub(super) world::Seat);

/// A seat, as clients are told of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct SeatInfo {
    pub name: String,
    pub team: String,
    pub kind: &'static str,
    pub held: bool,
}

/// Every team, and then the units of teams that have names of their own.
pub fn seats(game: &Match) -> Vec<SeatInfo> {
    let world = &game.world;
    let named = |&id: &UnitId| {
        let name = world[id].detail().name.as_ref();
        world[id].home_team() != NO_TEAM && name.is_some_and(|it| world.team_named(it).is_none())
    };
    let units = world.everyone().take(world.scenario().units.len() + LISTED).filter(named);
    let all = world.teams().map(world::Seat::Team).chain(units.take(LISTED).map(world::Seat::Unit));
    all.map(|seat| Seat(seat).info(game)).collect()
}

impl Seat {
    /// A team's name comes before a unit's.
    pub fn named(game: &Match, name: &str) -> Result<Self, Error> {
        let world = &game.world;
        let unit = || world.unit_named(name).filter(|&id| world[id].home_team() != NO_TEAM);
        let seat = world.team_named(name).map(world::Seat::Team);
        seat.or_else(|| unit().map(world::Seat::Unit)).map(Self).ok_or_else(|| {
            let names: Vec<_> = seats(game).into_iter().map(|seat| seat.name).collect();
            Error::Unknown(format!("no seat is named `{name}`; there are: {}", names.join(", ")))
        })
    }

    /// Its name and team, and whether its brains have stood down.
    pub fn info(self, game: &Match) -> SeatInfo {
        let world = &game.world;
        let team = world.state().teams[world.team_of(self.0).index()].name.to_string();
        let (name, kind) = match self.0 {
            world::Seat::Team(_) => (team.clone(), "team"),
            world::Seat::Unit(id) => (world.name_of(id).to_string(), "unit"),
        };
        SeatInfo { name, team, kind, held: world.state().held.contains(&self.0) }
    }

    /// Whether one is a team, and the other one of its units.
    pub fn overlaps(self, other: Self, game: &Match) -> bool {
        let is_team = |seat: Self| matches!(seat.0, world::Seat::Team(_));
        is_team(self) != is_team(other) && game.world.team_of(self.0) == game.world.team_of(other.0)
    }

    /// Whether it has a living unit.
    pub fn is_in_play(self, game: &Match) -> bool {
        self.first_unit(game).is_some_and(|id| game.world[id].alive)
    }

    /// Its units that have names of their own, living or dead.
    pub fn named_units(self, game: &Match) -> Vec<String> {
        let world = &game.world;
        let own = world.everyone().filter(|&id| match self.0 {
            world::Seat::Team(team) => world[id].home_team() == team,
            world::Seat::Unit(unit) => unit == id,
        });
        own.filter_map(|id| Some(world[id].detail().name.as_ref()?.to_string())).collect()
    }

    /// The unit that an order means if it names none.
    pub fn default_unit(self, game: &Match) -> Option<String> {
        self.first_unit(game).map(|id| game.world.name_of(id).to_string())
    }

    pub(super) fn first_unit(self, game: &Match) -> Option<UnitId> {
        let world = &game.world;
        match self.0 {
            world::Seat::Unit(id) => Some(id),
            world::Seat::Team(team) => (world.members(team).next())
                .or_else(|| world.everyone().find(|&id| world[id].team == team)),
        }
    }

    /// Whether it may order a unit.
    pub fn plays(self, game: &Match, unit: &str) -> bool {
        game.world.unit_named(unit).is_some_and(|id| game.world.plays(self.0, id))
    }

    /// Gives an order for a unit that it [plays](Self::plays). A target that it does not see is
    /// refused in the same words as one that does not exist.
    pub fn order(self, game: &mut Match, order: Order) -> Result<(), Error> {
        let (world, team) = (&game.world, game.world.team_of(self.0));
        let seen = |name| world.unit_named(name).is_some_and(|id| world.sees_unit(team, id));
        if let Some(name) = order.target_unit().filter(|name| !seen(name)) {
            return Err(Error::Unknown(format!("no unit named `{name}` is in sight")));
        }
        game.order(order)
    }

    /// The cheapest way for a unit to a cell, around the units that the seat sees.
    pub fn path(self, game: &Match, unit: &str, to: [f64; 2]) -> Option<Vec<[f64; 2]>> {
        let (world, team) = (&game.world, game.world.team_of(self.0));
        let (id, to) = (world.unit_named(unit)?, point(world, &to).ok()?);
        let known = |other| world.sees_unit(team, other);
        let on_grid = world.plane().is_none();
        let path = on_grid.then(|| world.path_to(id, to, known, &mut { SEARCH }))??;
        Some(path.into_iter().map(|cell| world.coordinates(cell)).collect())
    }

    /// What it can know of the map.
    pub fn view(self, game: &Match) -> View {
        let world = &game.world;
        let mut view = View::of(world, Some(world.team_of(self.0)));
        if let world::Seat::Unit(_) = self.0 {
            let stats = (0..world.rules().definitions.stats.len()).map(Id::<Stat>::new);
            for unit in &mut view.units {
                let Some(id) = world.unit_named(&unit.name) else { continue };
                let told = |audience| world.informs(self.0, audience, id, world[id].at);
                for stat in stats.clone().filter(|&stat| !told(world.rules()[stat].audience)) {
                    unit.stats.remove(&**world.rules().name(stat));
                    unit.max.remove(&**world.rules().name(stat));
                }
            }
            view.published.retain(|name, _| {
                let entry = &world.state().published[name.as_str()];
                entry.about.is_none_or(|id| world.informs(self.0, entry.audience, id, world[id].at))
            });
        }
        view
    }

    /// The events of the last tick that it learns of.
    pub fn events(self, game: &Match) -> Vec<Event> {
        let told = self.told(game).map(|event| {
            let mut fields = event.to_json(&game.world);
            if &*event.name == "ended" {
                fields.shift_remove("units");
            }
            Event(fields)
        });
        told.collect()
    }

    pub(super) fn told(self, game: &Match) -> impl Iterator<Item = quarrel_sim::Event> {
        let world = &game.world;
        game.events.iter().filter(move |event| world.tells(self.0, event)).map(move |event| {
            let mut event = event.clone();
            let own = event.about.is_some_and(|id| world[id].team == world.team_of(self.0));
            event.fields.retain(|(key, _)| key != "why" && (own || key != "args"));
            event
        })
    }

    /// A row of `1` (seen) and `0` for each row of a grid on which sight is limited.
    pub fn fog(self, game: &Match) -> Option<Vec<String>> {
        let (world, ground) = (&game.world, &game.world.scenario().ground);
        let limited = world.rules().game.sight.is_some() && world.plane().is_none();
        if !limited || ground.width.saturating_mul(ground.height) > FOG_CELLS {
            return None;
        }
        let mut rows = vec![vec!['0'; ground.width as usize]; ground.height as usize];
        let mut cells = Vec::new();
        for id in world.members(world.team_of(self.0)) {
            let sight = world[id].profile.sight.unwrap_or_default().millionths();
            world.grid().field_of_view(world[id].at, world.rules().game.metric, sight, &mut cells);
            for at in &cells {
                let row = rows.get_mut(at.y as usize);
                row.and_then(|row| row.get_mut(at.x as usize)).into_iter().for_each(|it| *it = '1');
            }
        }
        Some(rows.into_iter().map(String::from_iter).collect())
    }

    pub(super) fn may_give(self, game: &Match, order: &quarrel_sim::Order) -> bool {
        let (world, team) = (&game.world, game.world.team_of(self.0));
        world.plays(self.0, order.unit)
            && !matches!(order.target, Target::Unit(id) if !world.sees_unit(team, id))
    }
}
