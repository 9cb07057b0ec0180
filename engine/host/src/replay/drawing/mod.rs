//! Showing a recording without playing it.
//!
//! A [`Drawing`] starts from a snapshot, and takes each later tick from the file. A tick lists its
//! changes, which `tracker` has written down. For one that does not, `inference` works them out from
//! its events.

mod bare;
mod cast;
mod change;
mod inference;
mod orders;
mod poses;
mod scenery;
mod sides;
mod tracker;

use quarrel_sim::turns::Turn;
use quarrel_sim::units::pose::{self, Pose};
use quarrel_sim::world::RestoreError;
use quarrel_sim::{UnitId, World};

use self::cast::Cast;
use self::change::Change;
use self::inference::Inference;
pub(crate) use self::scenery::Picture;
use self::scenery::Scenery;
pub(super) use self::tracker::Tracker;
use super::Replay;
use super::index::Snapshot;
use super::rerun::Reloads;
use super::stored::Frame;
use super::ticks::TickReader;
use crate::game::input_log::Input;
use crate::game::simulation::Simulation;
use crate::seats::Intervention;
use crate::{Content, Error, Event, Match};

/// A tick of a recording, as it looked.
pub(super) struct Drawing {
    /// The tick of its snapshot.
    start: u32,
    reader: TickReader,
    content: Content,
    seed: Option<u64>,
    cast: Cast,
    scenery: Scenery,
    /// Once a tick has come without its changes.
    inference: Option<Inference>,
    events: Vec<Event>,
}

impl Drawing {
    pub fn from(replay: &Replay, snapshot: &Snapshot) -> Result<Self, Error> {
        let (simulation, start) = (replay.restore(snapshot)?, snapshot.head.tick);
        let mut events = Vec::new();
        if start > *replay.ticks().start() {
            let mut before = TickReader::after_tick(replay, start - 1)?;
            before.advance_within(replay)?;
            events = before.events()?;
        }
        Ok(Self {
            start,
            reader: TickReader::after(snapshot),
            content: simulation.content().clone(),
            seed: simulation.seed(),
            scenery: Scenery::of(simulation.world()),
            cast: Cast::new(simulation.into_world()),
            inference: None,
            events,
        })
    }

    pub fn start(&self) -> u32 {
        self.start
    }

    pub fn tick(&self) -> u32 {
        self.reader.tick()
    }

    /// Of its tick.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Whether any of it comes from events alone, which do not tell everything.
    pub fn is_inferred(&self) -> bool {
        self.inference.is_some()
    }

    pub fn advance_to(&mut self, replay: &Replay, tick: u32) -> Result<(), Error> {
        let mut reloads = Reloads::default();
        while self.tick() < tick {
            self.reader.advance_within(replay)?;
            let frame = self.reader.frame()?;
            reloads.count(replay, &frame)?;
            self.events = self.reader.events()?;
            self.add(replay, frame)?;
        }
        Ok(())
    }

    /// A match to look at. `last` is the one that it gave before, whose VM is used again.
    pub fn build_match(&mut self, last: Option<Match>) -> Result<Match, Error> {
        let world = self.world()?;
        let game = match last.filter(|game| game.content().hash() == self.content.hash()) {
            Some(game) => game.with_world(world),
            None => Match::from_simulation(Simulation::of(&self.content, world, self.seed)?),
        };
        Ok(game.with_picture(Picture::new(self.scenery.clone(), self.events.clone())))
    }

    /// A match that can be played on. It is `rerun`, which this engine has played to the same tick,
    /// with its units put as they were recorded.
    pub fn impose_on(mut self, rerun: Match) -> Result<Match, Error> {
        let drawn = self.build_match(None)?;
        let has_same_names =
            rerun.content().hash() == self.content.hash() && rerun.teams() == drawn.teams();
        let imposed = has_same_names.then(|| with_units_of(drawn.world(), rerun.world().clone()));
        Ok(match imposed {
            Some(Ok(world)) => {
                rerun.with_world(world).with_picture(Picture::new(self.scenery, self.events))
            }
            _ => drawn,
        })
    }

    fn add(&mut self, replay: &Replay, frame: Frame) -> Result<(), Error> {
        for input in frame.inputs {
            match input {
                Input::Reload(set) => self.reload(replay.content(set)?)?,
                Input::Intervention(Intervention::Set { unit, stat, value })
                    if frame.changes.is_none() =>
                {
                    inference::set_pool(&mut self.cast, &unit, &stat, value);
                }
                _ => {}
            }
        }
        if frame.changes.is_some() {
            self.cast.pose_charges();
        }
        self.cast.begin_tick(frame.tick);
        let Some(changes) = frame.changes else {
            let inference = self.inference.get_or_insert_with(|| Inference::new(self.cast.world()));
            inference.add_tick(&mut self.cast, &mut self.scenery, &self.events);
            return Ok(());
        };
        let body = self.reader.body().inner(changes.0);
        let changes: Vec<Change> = body.value()?;
        change::apply(changes, &self.events, &mut self.cast, &mut self.scenery).ok_or_else(
            || body.head.damaged(format_args!("a change on tick {} does not fit", frame.tick)),
        )?;
        let (Some(run), mut gain) = (frame.bare, 0) else { return Ok(()) };
        self.reader.read_run(&run.0, |run| bare::apply_one(run, &mut gain, &mut self.cast))
    }

    /// No `migrate` hook runs. What those did is among the tick's events.
    fn reload(&mut self, content: Content) -> Result<(), Error> {
        if content.hash() != self.content.hash() {
            let (rules, scenario) = (content.rules().clone(), content.scenario().clone());
            let world =
                quarrel_sim::world::migrate(&self.world()?, rules, scenario, content.renames());
            self.cast = Cast::new(world.map_err(|error| self.cannot_draw(error))?);
            self.content = content;
        }
        Ok(())
    }

    fn world(&mut self) -> Result<World, Error> {
        if self.cast.world().tick() == self.start {
            return Ok(self.cast.world().clone());
        }
        self.cast.settled_world().map_err(|error| self.cannot_draw(error))
    }

    fn cannot_draw(&self, error: RestoreError) -> Error {
        Error::Stored(format!("tick {} cannot be shown: {error}", self.tick()))
    }
}

/// `world`, with each unit as its namesake is in `model`. Both have the same rules and teams.
fn with_units_of(model: &World, mut world: World) -> Result<World, RestoreError> {
    pose::set_tick(&mut world, model.tick());
    world.terrain = model.terrain.clone();
    for team in [quarrel_sim::teams::NO_TEAM].into_iter().chain(model.teams.ids()) {
        pose::set_team(
            &mut world,
            team,
            model.teams.pact(team).clone(),
            model.teams.stats(team).clone(),
        );
    }
    let is_stray = |id: &UnitId| {
        model.unit_named(&world.name_of(*id)).is_none_or(|it| !model[it].is_in_match())
    };
    for id in Vec::from_iter(world.units.in_match().filter(is_stray)) {
        let gone = Pose { alive: false, carrier: None, ..Pose::of(&world, id) };
        pose::set(&mut world, id, &gone);
    }
    let known = world.units.count();
    let namesakes = Vec::from_iter(model.units.everyone().map(|id| {
        let name = model.name_of(id);
        world.unit_named(&name).unwrap_or_else(|| pose::enter(&mut world, &name, model[id].kind))
    }));
    for (id, &own) in model.units.everyone().zip(&namesakes) {
        if model[id].is_in_match() || own.index() >= known {
            let pose = Pose::of(model, id).with_ids(|other| namesakes[other.index()]);
            pose::set(&mut world, own, &pose);
        }
    }
    let turn = model
        .turns
        .latest()
        .map(|&turn| Turn { unit: turn.unit.map(|id| namesakes[id.index()]), ..turn });
    world.turns.set_latest(turn);
    pose::settle(&world)
}
