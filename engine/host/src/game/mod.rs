//! A match in progress.
//!
//! [`Match`] is a front over parts that each keep their own state and know nothing of it. Its
//! methods are here, in `playing.rs` (what changes a match), in `keeping.rs` (what stores or
//! copies one) and in `indexed.rs` (what goes by index).

pub(crate) mod batch;
mod event;
mod explanation;
mod feed;
mod history;
mod indexed;
pub(crate) mod input_log;
mod keeping;
mod migration;
pub(crate) mod order;
mod pacer;
mod playing;
pub(crate) mod simulation;
pub(crate) mod snapshot_diff;
mod sync_test;
mod turns;
pub(crate) mod views;

use quarrel_sim::teams::Seat;
use quarrel_sim::{Subscription, TeamId, World};

pub use self::event::Event;
use self::feed::EventFeed;
use self::input_log::InputLog;
pub use self::pacer::{CatchUp, Pacer};
use self::simulation::Simulation;
pub use self::views::forecast::Forecast;
use crate::replay::{Picture, Playback};
use crate::{Content, Error, Map, View};

/// How to start a match, where that differs from its scenario.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Decides all chance.
    pub seed: Option<u64>,
    /// The match ends after this tick, or sooner by its rules.
    pub ticks: Option<u32>,
}

impl Options {
    /// Sets [`seed`](Self::seed).
    pub fn with_seed(self, seed: impl Into<Option<u64>>) -> Self {
        Self { seed: seed.into(), ..self }
    }

    /// Sets [`ticks`](Self::ticks).
    pub fn with_ticks(self, ticks: impl Into<Option<u32>>) -> Self {
        Self { ticks: ticks.into(), ..self }
    }
}

/// A match. It owns the world and a Lua VM, and can be sent to another thread.
pub struct Match {
    simulation: Simulation,
    /// The orders for the next tick.
    orders: quarrel_sim::Batch,
    feed: EventFeed,
    log: InputLog,
    /// The rest of the recording that it was resumed from.
    playback: Option<Playback>,
    /// What a recording shows of this tick, where that is not the world's own.
    picture: Option<std::sync::Arc<Picture>>,
}

impl Match {
    /// A match before its first tick.
    pub fn new(content: &Content, options: Options) -> Result<Self, Error> {
        Simulation::start(content, &options).map(Self::from_simulation)
    }

    /// The match that [`snapshot`](Self::snapshot) saved, given the content that it was playing.
    pub fn restore(content: &Content, snapshot: &[u8]) -> Result<Self, Error> {
        Simulation::restore(content, snapshot, None).map(Self::from_simulation)
    }

    pub(crate) fn from_simulation(simulation: Simulation) -> Self {
        Self {
            simulation,
            orders: quarrel_sim::Batch::default(),
            feed: EventFeed::new(),
            log: InputLog::default(),
            playback: None,
            picture: None,
        }
    }

    /// Reports only these kinds of event from now on, which is faster and changes nothing else. A
    /// name that is not one of the engine's own brings all the events that content emits.
    pub fn subscribe<'a>(&mut self, kinds: impl IntoIterator<Item = &'a str>) {
        self.feed.subscribe(Subscription::to(kinds));
    }

    pub(crate) fn subscribe_to_all(&mut self) {
        self.feed.subscribe(Subscription::ALL);
    }

    /// While this is on, the `damage`, `missed` and `refused` events that [`step`](Self::step) returns have a
    /// field `why`: a list of steps, each with `text`, `value`, `file` and `line`. For a hit, each
    /// `value` is the amount so far, and the last is the hp lost.
    ///
    /// It changes no hash, and recordings leave the steps out. So does
    /// [`events_for`](Self::events_for), since they name what a team may not know.
    pub fn explain_events(&mut self, on: bool) {
        self.feed.explain(on);
    }

    /// The events of the last tick that a team learns of, with null for each field that it may not know.
    pub fn events_for(&self, team: &str) -> Result<Vec<Event>, Error> {
        Ok(self.events_for_seat(Seat::Team(self.team(team)?), views::secrecy::FinalUnits::Known))
    }

    /// The last tick played. 0 before the first.
    pub fn tick(&self) -> u32 {
        self.world().tick()
    }

    /// Whether the match has ended.
    pub fn is_over(&self) -> bool {
        self.simulation.is_over()
    }

    /// The team or the alliance that won. `None` for a draw, or while the match goes on.
    pub fn winner(&self) -> Option<&str> {
        self.world().teams.alliance(self.world().progress.result()?.winner?).map(|name| &**name)
    }

    /// The names of the teams, in the order that they entered.
    pub fn teams(&self) -> Vec<&str> {
        self.world()
            .teams
            .ids()
            .filter_map(|team| self.world().teams.name(team))
            .map(|name| &**name)
            .collect()
    }

    /// The name under which a team wins: that of its alliance, or else its own.
    pub fn alliance_of(&self, team: &str) -> Result<&str, Error> {
        Ok(self.world().teams.alliance(self.team(team)?).map_or("", |name| name))
    }

    /// How many units are alive, passengers included.
    pub fn alive(&self) -> usize {
        self.world().teams.population()
    }

    /// The content that it is playing.
    pub fn content(&self) -> &Content {
        self.simulation.content()
    }

    /// The terrain.
    pub fn map(&self) -> Map {
        Map::of(self.world())
    }

    /// Everything on the map.
    pub fn view(&self) -> View {
        self.with_drawn(View::of(self.world(), None), None)
    }

    /// What one team can know of it.
    pub fn view_for(&self, team: &str) -> Result<View, Error> {
        Ok(self.view_for_seat(Seat::Team(self.team(team)?)))
    }

    /// The whole match as of the last tick, script state included. Orders given since are left out.
    pub fn snapshot(&self) -> Vec<u8> {
        self.world().snapshot()
    }

    /// A hash of everything that a snapshot holds. It takes about as long as making one.
    pub fn hash(&self) -> String {
        self.world().hash()
    }

    pub(crate) fn into_simulation(self) -> Simulation {
        self.simulation
    }

    pub(crate) fn world(&self) -> &World {
        self.simulation.world()
    }

    /// The events of the last tick, with their audiences.
    pub(crate) fn last_events(&self) -> &[quarrel_sim::Event] {
        self.feed.last()
    }

    /// The events since the last tick, which will come with the next one's.
    pub(crate) fn pending_events(&self) -> &[Event] {
        self.feed.pending()
    }

    pub(crate) fn explains(&self) -> bool {
        self.feed.explains()
    }

    /// A view of its world, with the picture of a tick that is drawn from a recording.
    pub(crate) fn with_drawn(&self, mut view: View, team: Option<TeamId>) -> View {
        if let Some(picture) = &self.picture {
            picture.draw_over(&mut view, self.world(), team);
        }
        view
    }

    /// What a seat learns of, if this tick is drawn from a recording.
    pub(crate) fn drawn_events(&self, seat: Seat) -> Option<Vec<Event>> {
        Some(self.picture.as_ref()?.events_for(self.world(), seat))
    }

    pub(crate) fn team(&self, name: &str) -> Result<TeamId, Error> {
        self.world()
            .teams
            .named(name)
            .ok_or_else(|| Error::Unknown(format!("no team is named `{name}`")))
    }
}
