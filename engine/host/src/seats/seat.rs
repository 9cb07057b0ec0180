//! What one player may know and order.

use quarrel_sim::perception;
use quarrel_sim::teams::{self, NO_TEAM};
use quarrel_sim::{Target, UnitId, World};
use schemars::JsonSchema;
use serde::Serialize;

use crate::game::views::secrecy::FinalUnits;
use crate::{Error, Event, Match, Order, View};

/// A larger map has no fog, which would outweigh the rest of a frame.
const FOG_CELLS: u32 = 256 * 256;
/// Only so many units are listed as seats. The others can still be taken by name.
const MOST_LISTED_UNITS: usize = 64;

/// A team, or one unit with those that it spawns. It holds through reloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat(pub(super) teams::Seat);

/// A seat, as clients are told of it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct SeatInfo {
    pub name: String,
    pub team: String,
    pub kind: SeatKind,
    /// A player has it, so its brains are not called.
    pub held: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SeatKind {
    Team,
    Unit,
}

/// Every team, and then the units of teams that have names of their own.
pub fn seats(game: &Match) -> Vec<SeatInfo> {
    seats_in(game.world())
}

/// Whether a player is kept from the names of other teams' units, in a list of seats.
pub fn hides_roster(game: &Match) -> bool {
    game.world().has_fog() && !game.world().rules.game.reveal.roster
}

fn seats_in(world: &World) -> Vec<SeatInfo> {
    let named = |&id: &UnitId| {
        let name = world[id].extras().name.as_ref();
        world[id].home_team() != NO_TEAM && name.is_some_and(|it| world.teams.named(it).is_none())
    };
    let units =
        world.units.everyone().take(world.scenario.units.len() + MOST_LISTED_UNITS).filter(named);
    let all = world
        .teams
        .ids()
        .map(teams::Seat::Team)
        .chain(units.take(MOST_LISTED_UNITS).map(teams::Seat::Unit));
    all.map(|seat| Seat(seat).info_in(world)).collect()
}

impl Seat {
    /// A team's name comes before a unit's.
    pub fn named(game: &Match, name: &str) -> Result<Self, Error> {
        Self::in_world(game.world(), name)
    }

    pub(super) fn in_world(world: &World, name: &str) -> Result<Self, Error> {
        let unit = || world.unit_named(name).filter(|&id| world[id].home_team() != NO_TEAM);
        let seat = world.teams.named(name).map(teams::Seat::Team);
        seat.or_else(|| unit().map(teams::Seat::Unit)).map(Self).ok_or_else(|| {
            let names: Vec<_> = seats_in(world).into_iter().map(|seat| seat.name).collect();
            Error::Unknown(format!("no seat is named `{name}`; there are: {}", names.join(", ")))
        })
    }

    /// Its name and team, and whether a player has it.
    pub fn info(self, game: &Match) -> SeatInfo {
        self.info_in(game.world())
    }

    fn info_in(self, world: &World) -> SeatInfo {
        let team =
            world.teams.name(self.0.team(world)).map(ToString::to_string).unwrap_or_default();
        let (name, kind) = match self.0 {
            teams::Seat::Team(_) => (team.clone(), SeatKind::Team),
            teams::Seat::Unit(id) => (world.name_of(id).to_string(), SeatKind::Unit),
        };
        SeatInfo { name, team, kind, held: self.0.is_held(world) }
    }

    /// Whether one is a team, and the other one of its units.
    pub fn overlaps(self, other: Self, game: &Match) -> bool {
        let is_team = |seat: Self| matches!(seat.0, teams::Seat::Team(_));
        is_team(self) != is_team(other) && self.0.team(game.world()) == other.0.team(game.world())
    }

    /// Whether it has a living unit.
    pub fn is_in_play(self, game: &Match) -> bool {
        self.first_unit(game).is_some_and(|id| game.world()[id].is_in_match())
    }

    /// Whether the turn that is being played is of any of its units, and has not been asked to end.
    pub fn has_turn(self, game: &Match) -> bool {
        let world = game.world();
        world.turns.open().is_some_and(|turn| match (self.0, turn.unit) {
            (teams::Seat::Team(team), None) => team == turn.team,
            (seat, _) => turn.units(world).into_iter().any(|id| seat.plays(world, id)),
        })
    }

    /// Its units that have names of their own, living or dead.
    pub fn named_units(self, game: &Match) -> Vec<String> {
        let world = game.world();
        let own = world.units.everyone().filter(|&id| match self.0 {
            teams::Seat::Team(team) => world[id].home_team() == team,
            teams::Seat::Unit(unit) => unit == id,
        });
        own.filter_map(|id| Some(world[id].extras().name.as_ref()?.to_string())).collect()
    }

    /// The unit that an order means if it names none.
    pub fn default_unit(self, game: &Match) -> Option<String> {
        self.first_unit(game).map(|id| game.world().name_of(id).to_string())
    }

    pub(super) fn first_unit(self, game: &Match) -> Option<UnitId> {
        let world = game.world();
        match self.0 {
            teams::Seat::Unit(id) => Some(id),
            teams::Seat::Team(team) => (teams::members(world, team).next())
                .or_else(|| world.units.everyone().find(|&id| world[id].team == team)),
        }
    }

    /// Whether it may order a unit.
    pub fn plays(self, game: &Match, unit: &str) -> bool {
        game.world().unit_named(unit).is_some_and(|id| self.0.plays(game.world(), id))
    }

    /// Gives an order for a unit that it [plays](Self::plays). A target that it does not see is
    /// refused in the same words as one that does not exist.
    pub fn order(self, game: &mut Match, order: Order) -> Result<(), Error> {
        let (world, team) = (game.world(), self.0.team(game.world()));
        let seen =
            |name| world.unit_named(name).is_some_and(|id| perception::sees_unit(world, team, id));
        if let Some(name) = order.target_unit().filter(|name| !seen(name)) {
            return Err(Error::Unknown(format!("no unit named `{name}` is in sight")));
        }
        game.order(order)
    }

    /// Like [`Match::forecast`], for a unit that it [plays](Self::plays) and that is on its team.
    pub fn forecast(
        self,
        game: &mut Match,
        order: &Order,
        from: Option<[f64; 2]>,
        victim: Option<&str>,
    ) -> Result<Option<crate::Forecast>, Error> {
        let world = game.world();
        match world
            .unit_named(order.unit())
            .filter(|&id| self.0.plays(world, id) && world[id].team == self.0.team(world))
        {
            Some(_) => game.forecast(order, from, victim),
            None => Err(Error::Unknown(format!("this seat has no unit named `{}`", order.unit()))),
        }
    }

    /// What it can know of the map.
    pub fn view(self, game: &Match) -> View {
        game.view_for_seat(self.0)
    }

    /// The events of the last tick that it learns of, with null for each field that it may not know.
    pub fn events(self, game: &Match) -> Vec<Event> {
        game.events_for_seat(self.0, FinalUnits::None)
    }

    /// Where sight is limited: a row of `1` (seen) and `0` for each row of a grid, or of a lattice that
    /// covers the plane.
    pub fn fog(self, game: &Match) -> Option<Vec<String>> {
        let (world, ground) = (game.world(), &game.world().scenario.ground);
        if !world.space.has_whole_coordinates() {
            let digits =
                |row: Vec<bool>| row.iter().map(|&it| if it { '1' } else { '0' }).collect();
            let rows = perception::survey(world, self.0.team(world))?;
            return Some(rows.into_iter().map(digits).collect());
        } else if ground.width.saturating_mul(ground.height) > FOG_CELLS {
            return None;
        }
        let seen = perception::seen_cells(world, self.0.team(world))?;
        let mut rows = vec![vec!['0'; ground.width as usize]; ground.height as usize];
        for at in seen {
            if let Some(cell) =
                rows.get_mut(at.y as usize).and_then(|row| row.get_mut(at.x as usize))
            {
                *cell = '1';
            }
        }
        Some(rows.into_iter().map(String::from_iter).collect())
    }

    pub(super) fn may_give(self, game: &Match, order: &quarrel_sim::Order) -> bool {
        let (world, team) = (game.world(), self.0.team(game.world()));
        order.units().all(|id| self.0.plays(world, id))
            && !matches!(order.target, Target::Unit(id) if !perception::sees_unit(world, team, id))
    }
}
