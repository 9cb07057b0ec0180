//! A match in progress.

use quarrel_lua::Vm;
use quarrel_sim::{Subscription, TeamId, World};

use crate::door::{Door, Input};
use crate::{Content, Error, Event, Map, Order, View};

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
    pub(crate) content: Content,
    pub(crate) world: World,
    pub(crate) vm: Vm,
    pub(crate) subscription: Subscription,
    pub(crate) explains: bool,
    /// The orders for the next tick.
    pub(crate) orders: Vec<Order>,
    /// What has happened since the last tick, to be reported with the next.
    pub(crate) between: Vec<Event>,
    /// Those of them that have an audience.
    pub(crate) aside: Vec<quarrel_sim::Event>,
    /// The events of the last tick.
    pub(crate) events: Vec<quarrel_sim::Event>,
    /// Unknown once it has been restored from a bare snapshot.
    pub(crate) seed: Option<u64>,
    pub(crate) door: Door,
}

impl Match {
    /// A match before its first tick.
    pub fn new(content: &Content, options: Options) -> Result<Self, Error> {
        let (rules, scenario) = (content.rules().clone(), content.scenario().clone());
        let seed = options.seed.unwrap_or(scenario.seed);
        let ticks = options.ticks.or(scenario.ticks).unwrap_or(rules.game.ticks);
        let world = World::new(rules, scenario, content.limits().clone(), seed, ticks);
        Ok(Self { seed: Some(seed), ..Self::around(content, world)? })
    }

    /// The match that [`snapshot`](Self::snapshot) saved, given the content that it was playing.
    pub fn restore(content: &Content, snapshot: &[u8]) -> Result<Self, Error> {
        let (rules, scenario) = (content.rules().clone(), content.scenario().clone());
        let world = World::restore(snapshot, rules, scenario, content.limits().clone());
        Self::around(content, world.map_err(|error| Error::Stored(error.0))?)
    }

    pub(crate) fn around(content: &Content, world: World) -> Result<Self, Error> {
        let (vm, subscription) = (content.vm()?, Subscription::ALL);
        Ok(Self {
            content: content.clone(),
            world,
            vm,
            subscription,
            explains: false,
            orders: Vec::new(),
            between: Vec::new(),
            aside: Vec::new(),
            events: Vec::new(),
            seed: None,
            door: Door::default(),
        })
    }

    /// Reports only these kinds of event from now on, which is faster and changes nothing else. A
    /// name that is not one of the engine's own brings all the events that content emits.
    pub fn subscribe<'a>(&mut self, kinds: impl IntoIterator<Item = &'a str>) {
        self.subscription = Subscription::to(kinds);
    }

    /// Gives an order for the next tick. It is an error only if it names something that does not
    /// exist. One that cannot be carried out gives a `refused` event.
    pub fn order(&mut self, order: Order) -> Result<(), Error> {
        order.resolve(&self.world)?;
        self.repeat(Input::Order(order));
        Ok(())
    }

    /// Plays one tick and returns its events. Once the match is over, it does nothing.
    pub fn step(&mut self) -> Vec<Event> {
        let cues = self.follow_recording();
        let events = self.play(cues);
        self.explained(events)
    }

    /// The orders for the next tick, less any whose names a reload has since taken away.
    pub(crate) fn resolved_orders(&self) -> Vec<quarrel_sim::Order> {
        self.orders.iter().filter_map(|order| order.resolve(&self.world).ok()).collect()
    }

    /// The events of the last tick that a team is in the audience of.
    pub fn events_for(&self, team: &str) -> Result<Vec<Event>, Error> {
        let team = self.team(team)?;
        let heard = self.events.iter().filter(|event| self.world.hears(team, event));
        Ok(heard.map(|event| Event(event.to_json(&self.world))).collect())
    }

    /// The last tick played. 0 before the first.
    pub fn tick(&self) -> u32 {
        self.world.tick()
    }

    /// Whether the match has ended.
    pub fn is_over(&self) -> bool {
        self.world.state().result.is_some()
    }

    /// The team that won. `None` for a draw, or while the match goes on.
    pub fn winner(&self) -> Option<&str> {
        self.world.team_name(self.world.state().result?.winner?).map(|name| &**name)
    }

    /// The names of the teams, in the order that they entered.
    pub fn teams(&self) -> Vec<&str> {
        self.world
            .teams()
            .filter_map(|team| self.world.team_name(team))
            .map(|name| &**name)
            .collect()
    }

    /// How many units are alive.
    pub fn alive(&self) -> usize {
        self.world.population()
    }

    /// The content that it is playing.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The terrain.
    pub fn map(&self) -> Map {
        Map::of(&self.world)
    }

    /// Everything on the map.
    pub fn view(&self) -> View {
        View::of(&self.world, None)
    }

    /// What one team can know of it.
    pub fn view_for(&self, team: &str) -> Result<View, Error> {
        Ok(View::of(&self.world, Some(self.team(team)?)))
    }

    /// The whole match as of the last tick, script state included. Orders given since are left out.
    pub fn snapshot(&self) -> Vec<u8> {
        self.world.snapshot()
    }

    /// A hash of everything that a snapshot holds. It takes about as long as making one.
    pub fn hash(&self) -> String {
        self.world.hash()
    }

    fn team(&self, name: &str) -> Result<TeamId, Error> {
        self.world
            .team_named(name)
            .ok_or_else(|| Error::Unknown(format!("no team is named `{name}`")))
    }
}
