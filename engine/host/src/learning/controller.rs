//! A match that takes actions by number.

use std::sync::Arc;

use quarrel_rules::{Kind, UnitType};
use quarrel_sim::{UnitId, World};

use super::census::Census;
use super::facts::unit_of;
use super::menus::{ListedAction, Menus};
use super::neighbours::{self, Targets};
use super::windows::Painter;
use super::{Among, Channels, Squad, masks};
use crate::game::input_log::Input;
use crate::{Batch, Error, Match, Options, Order};

/// The number that gives a unit no order.
const WAIT: i32 = -1;
/// The code of no action.
const NONE: u32 = u32::MAX;

/// A match, and the actions that have been chosen for its next tick.
///
/// Teams choose one after another, but a tick is quickest with its orders in the sequence of their units.
/// So the actions are held by unit, and handed over before anything else can change the match.
pub struct Controller {
    game: Match,
    menus: Option<Arc<Menus>>,
    census: Census,
    /// By unit: the code of its first plain action.
    chosen: Vec<u32>,
    chosen_count: usize,
    /// The other actions, as they were given.
    more: Vec<(UnitId, u32)>,
    /// These are kept for their memory.
    checked: Vec<(UnitId, u32)>,
    batch: Batch,
    picture: Vec<f32>,
}

impl Controller {
    pub fn new(game: Match) -> Self {
        let (census, chosen, more, checked, batch, picture) = Default::default();
        Self { game, menus: None, census, chosen, chosen_count: 0, more, checked, batch, picture }
    }

    pub fn game(&self) -> &Match {
        &self.game
    }

    /// The match, with the chosen actions among its orders.
    pub fn game_mut(&mut self) -> &mut Match {
        self.hand_over();
        self.census.forget();
        &mut self.game
    }

    /// Like [`Match::fork`].
    pub fn fork(&self) -> Result<Self, Error> {
        let (menus, chosen, more) = (self.menus.clone(), self.chosen.clone(), self.more.clone());
        let chosen_count = self.chosen_count;
        Ok(Self { menus, chosen, chosen_count, more, ..Self::new(self.game.fork()?) })
    }

    /// Goes back to before the first tick. The match keeps its VM and its subscription.
    pub fn restart(&mut self, options: &Options) {
        self.game_mut().restart(options);
    }

    /// The indices of a team's living units, or of all, in the order that they entered.
    pub fn living_indices(&mut self, team: Option<&str>) -> Result<Vec<i32>, Error> {
        let (world, team) = (self.game.world(), team.map(|it| self.game.team(it)).transpose()?);
        if i32::try_from(world.units.entered()).is_err() {
            return Err(Error::Unknown(
                "too many units have entered the match to number them".into(),
            ));
        }
        Ok(self.census.of(world).indices(team))
    }

    /// What a type of unit can be ordered to do, by number.
    pub fn actions(&mut self, unit_type: &str) -> Result<Vec<ListedAction>, Error> {
        let (menus, world) = (self.menus(), self.game.world());
        let kind = world.rules.names.resolve::<UnitType>(unit_type, None);
        let kind = kind.map_err(|error| Error::Unknown(error.message(Kind::Unit, unit_type)))?;
        Ok(menus.of_type(kind).iter().map(|choice| ListedAction::of(world, choice)).collect())
    }

    /// Gives each unit, by its index, an action of its type for the next tick, or none for -1. On an error
    /// none is given.
    pub fn act(&mut self, indices: &[i32], numbers: &[i32]) -> Result<(), Error> {
        if indices.len() != numbers.len() {
            let (units, actions) = (indices.len(), numbers.len());
            return Err(Error::Unknown(format!("there are {units} ids, but {actions} actions")));
        }
        let (menus, world) = (self.menus(), self.game.world());
        let (count, are_ids) = (world.units.count(), world.units.forgotten() == 0);
        let census = self.census.of(world);
        self.checked.clear();
        self.checked.reserve(indices.len());
        for (&index, &number) in indices.iter().zip(numbers) {
            let id = match index as usize {
                place if are_ids && place < count => Some(UnitId::new(place)),
                _ => unit_of(world, index)?,
            };
            let Some((id, kind)) = id.and_then(|id| Some((id, census.kind(id)?))) else {
                return Err(off_the_map(index));
            };
            let (first, listed) = menus.spans[kind.index()];
            if (number as u32) < listed {
                self.checked.push((id, first + number as u32));
            } else if number != WAIT {
                return Err(no_such_action(world, id, number, listed));
            }
        }
        self.chosen.resize(count, NONE);
        let more_before = self.more.len();
        for &(id, code) in &self.checked {
            match &mut self.chosen[id.index()] {
                slot @ &mut NONE if menus.is_plain[code as usize] => *slot = code,
                _ => self.more.push((id, code)),
            }
        }
        self.chosen_count += self.checked.len() - (self.more.len() - more_before);
        Ok(())
    }

    /// The most actions that any unit of a squad has.
    pub fn most_actions(&mut self, squad: &Squad) -> usize {
        let (menus, world) = (self.menus(), self.game.world());
        squad.units.iter().map(|&id| menus.of_type(world[id].kind).len()).max().unwrap_or(0)
    }

    /// Fills `[unit, action]` with whether each action would be carried out, as far as the team can tell.
    /// Its rows must be at least [`most_actions`](Self::most_actions) long.
    pub fn mask(&mut self, squad: &Squad, out: &mut [bool]) {
        let (menus, width) = (self.menus(), out.len() / squad.size().max(1));
        masks::fill(self.game.simulation_mut(), &menus, squad, width, out);
    }

    /// Fills `[unit, y, x, channel]` with the square of cells around each unit.
    pub fn observe(&mut self, squad: &Squad, radius: u32, channels: &Channels, out: &mut [f32]) {
        let (world, picture) = (self.game.world(), &mut self.picture);
        Painter::new(world, squad.team, radius, channels, picture, out).paint(&squad.units);
    }

    /// Fills `[unit, row, channel]` with each unit itself, and then the `count` nearest to it.
    pub fn neighbours(
        &self,
        squad: &Squad,
        (among, count): (Among, usize),
        channels: &Channels,
        out: &mut [f32],
    ) {
        neighbours::fill(self.game.world(), squad, (among, count), channels, out);
    }

    fn menus(&mut self) -> Arc<Menus> {
        self.menus.take_if(|menus| !menus.serves(&self.game));
        self.menus.get_or_insert_with(|| Menus::of(&self.game).into()).clone()
    }

    fn hand_over(&mut self) {
        let Some(menus) = &self.menus else { return };
        if self.chosen_count > 0 {
            let (units, chosen) = (&self.game.world().units, &mut self.chosen);
            let take =
                |&id: &UnitId| (units.entry(id), std::mem::replace(&mut chosen[id.index()], NONE));
            let all = units.listed_living().iter().map(take);
            if std::mem::take(&mut self.chosen_count) == all.len() {
                self.batch.push_actions(&menus.plain, all);
            } else {
                self.batch.push_actions(&menus.plain, all.filter(|&(_, code)| code != NONE));
            }
            self.game.order_batch(&mut self.batch).expect("`act` has checked each action");
        }
        let mut targets = Targets::default();
        for (id, code) in self.more.drain(..) {
            let world = self.game.world();
            if let Some(order) = targets.order(world, id, &menus.choices[code as usize]) {
                self.game.apply(Input::Order(Order::of(world, &order)));
            }
        }
    }
}

#[cold]
fn off_the_map(index: i32) -> Error {
    Error::Unknown(format!(
        "the unit with the id {index} is dead or off the map: ask for the ids again after each step"
    ))
}

#[cold]
fn no_such_action(world: &World, id: UnitId, number: i32, listed: u32) -> Error {
    let (name, kind) = (world.name_of(id), world.rules.name(world[id].kind));
    Error::Unknown(format!(
        "`{name}` has no action {number}: the type `{kind}` has {listed}, from 0, and {WAIT} is none"
    ))
}
