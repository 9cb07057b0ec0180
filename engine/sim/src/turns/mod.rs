//! Who may act now.

mod flow;
mod time;

use quarrel_rules::{Brain, Ticks, Turns as Mode};
use serde::{Deserialize, Serialize};

pub(crate) use self::flow::{begin, end_if_idle, finish, has_finished_round};
pub use self::flow::{is_busy, request_end};
pub(crate) use self::time::{Boundary, count_down};
pub use self::time::{Time, as_tick, turns_left};
use crate::teams::{Seat, seats};
use crate::{TeamId, UnitId, World};

/// A turn of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub team: TeamId,
    /// By initiative, the one unit that may act.
    pub unit: Option<UnitId>,
    pub round: u32,
    /// How many turns there have been, with this one.
    pub number: u32,
    pub started_on: Ticks,
    /// The tick on which it was asked to end.
    pub ending_since: Option<Ticks>,
    /// The next starts on the coming tick.
    pub is_over: bool,
}

/// Whose turn it is, and whose are to come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turns {
    /// None before the first, and while everyone plays together.
    latest: Option<Turn>,
    /// By initiative, the units that have yet to act in this round, last first.
    to_come: Vec<UnitId>,
    /// Some time has been counted in turns. Until then, a boundary has nothing to look for.
    is_counting: bool,
}

impl Turns {
    /// The turn that is being played, or that has just ended.
    pub fn latest(&self) -> Option<&Turn> {
        self.latest.as_ref()
    }

    /// The turn that is being played, unless it has been asked to end.
    pub fn open(&self) -> Option<&Turn> {
        self.running().filter(|turn| turn.ending_since.is_none())
    }

    #[inline(always)]
    fn running(&self) -> Option<&Turn> {
        self.latest.as_ref().filter(|turn| !turn.is_over)
    }

    /// Puts a turn as a recording has it.
    pub fn set_latest(&mut self, turn: Option<Turn>) {
        self.latest = turn;
    }
}

/// Whether sides take turns, and do not all act at once.
#[inline(always)]
pub fn are_taken(world: &World) -> bool {
    world.rules.game.turns != Mode::Together
}

/// Whether a unit takes orders now.
#[inline(always)]
pub fn may_act(world: &World, id: UnitId) -> bool {
    !are_taken(world) || world.turns.running().is_some_and(|turn| turn.includes(world, id))
}

impl Turn {
    #[inline]
    fn includes(&self, world: &World, id: UnitId) -> bool {
        self.unit.map_or(world[id].team == self.team, |own| own == id)
    }

    /// The living units whose turn it is.
    pub fn units(&self, world: &World) -> Vec<UnitId> {
        match self.unit {
            Some(id) => Vec::from_iter(world[id].alive.then_some(id)),
            None => crate::teams::members(world, self.team).collect(),
        }
    }

    /// Whether somebody outside plays it, and may take as long as they like.
    pub fn is_held(&self, world: &World) -> bool {
        !world.teams.held().is_empty()
            && (Seat::Team(self.team).is_held(world)
                || self.units(world).into_iter().any(|id| seats::is_held(world, id)))
    }
}

/// Whether the tick is the first of a turn.
#[inline]
pub fn starts_now(world: &World) -> bool {
    match are_taken(world) {
        true => world.turns.latest.is_some_and(|turn| turn.started_on == world.tick()),
        false => world.tick().saturating_sub(1).is_multiple_of(world.rules.game.ticks_per_turn),
    }
}

/// The turn that the tick belongs to, and its round. The first of each is 1.
pub fn number_and_round(world: &World) -> (u32, u32) {
    if are_taken(world) {
        return world.turns.latest.map_or((1, 1), |turn| (turn.number, turn.round));
    }
    let turn = world.tick().saturating_sub(1) / world.rules.game.ticks_per_turn.max(1) + 1;
    (turn, turn)
}

/// Whether a brain is due on this tick, if its side may act.
#[inline]
pub(crate) fn is_time_for(world: &World, brain: &Brain) -> bool {
    let first = match are_taken(world) {
        true => world.turns.open().map(|it| it.started_on),
        false => Some(1),
    };
    first.is_some_and(|first| {
        brain.period == 1 || world.tick().saturating_sub(first).is_multiple_of(brain.period)
    })
}

/// Whether a team has a unit that may act.
#[inline]
pub(crate) fn team_may_act(world: &World, team: TeamId) -> bool {
    !are_taken(world)
        || world
            .turns
            .running()
            .is_some_and(|turn| turn.unit.map_or(turn.team, |id| world[id].team) == team)
}

/// After a reload that changes who takes turns, the next tick starts a round.
pub(crate) fn fit(old: &World, new: &mut World) {
    if std::mem::discriminant(&old.rules.game.turns)
        != std::mem::discriminant(&new.rules.game.turns)
    {
        let last_team = new.teams.ids().last().filter(|_| are_taken(new));
        let closed = |(turn, team)| Turn { team, unit: None, is_over: true, ..turn };
        (new.turns.latest, new.turns.to_come) =
            (new.turns.latest.zip(last_team).map(closed), Vec::new());
    }
}
