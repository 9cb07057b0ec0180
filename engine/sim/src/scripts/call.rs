//! How scripts are called. A call reads the world and fills a transaction; only if it succeeds is
//! the transaction applied.

use std::sync::Arc;

use quarrel_rules::{
    Ability, About, Audience, Brain, Data, Definition, Fixed, Function, Id, Item, Kind, Label,
    Name, Origin, Pack, Phase, Rules, Status, Style, System, UnitType,
};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};

use super::StateEdit;
use crate::brains::tactics::Memory;
use crate::tick::chance;
use crate::{
    Action, Args, Cause, Order, Rng, ScriptTable, ScriptValue, Spawn, TeamId, UnitId, UseContext,
    World,
};

/// Runs scripts. It keeps nothing between calls that could affect a result.
pub trait Scripts {
    /// Calls a function, and returns what it returned. `transaction.steps` must be set even when it
    /// fails.
    fn call(
        &mut self,
        world: &World,
        call: &Call<'_>,
        transaction: &mut Transaction,
    ) -> Result<ScriptValue, Box<Fault>>;

    /// Marks the start of a tick, or of some work between ticks, whose calls share a limit on time.
    fn begin_round(&mut self);

    /// Where a function is defined, for faults that the engine finds.
    fn locate(&self, function: &Callee) -> Origin;
}

/// A function to call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Callee {
    /// One that content names.
    #[serde(skip)]
    Linked(Id<Function>),
    /// One that a script named, as `pack:module.function`.
    Named(Name),
}

impl Callee {
    /// As content spells it.
    pub(crate) fn name(&self, rules: &Rules) -> String {
        match self {
            Self::Linked(id) => {
                let function = &rules.names.functions[id.index()];
                format!("{}.{}", function.module, function.name)
            }
            Self::Named(name) => name.to_string(),
        }
    }
}

/// What a function is told.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub function: Callee,
    /// Whose `ctx.state` it gets. `None` is the state of the function's own pack.
    pub state: Option<StateKey>,
    /// The definition that it runs for, and that definition's `data`.
    pub owner: Option<Owner>,
    pub data: Option<&'a Data>,
    /// The cause of what it is hearing about.
    pub cause: Cause,
    /// The unit on whose behalf it acts.
    pub actor: Option<UnitId>,
    pub source: Option<UnitId>,
    pub target: Option<UnitId>,
    pub other: Option<UnitId>,
    pub amount: Option<Fixed>,
    /// The place aimed at or struck, and the place that the hit comes from.
    pub at: Option<Point>,
    pub from: Option<Point>,
    pub args: &'a Args,
    /// Further members of `ctx`, particular to this hook.
    pub fields: &'a [(&'static str, ScriptValue)],
    /// For a brain: its team. It may learn only what that team perceives, and only give orders.
    pub side: Option<TeamId>,
    /// For an update of a player's program: its brain. `function` is then only a label.
    pub program: Option<Id<Brain>>,
    /// It is a `check` hook, within which `can_use` asks no other.
    pub is_check: bool,
    /// It answers for a forecast, so nothing that it does takes effect.
    pub premise: Option<&'a super::Premise<'a>>,
    /// It must return a number.
    pub(crate) formula: bool,
}

impl<'a> Call<'a> {
    /// A call on behalf of the source of `cause`, about nothing in particular.
    #[inline]
    pub fn new(function: Callee, cause: Cause) -> Self {
        Self {
            function,
            state: None,
            owner: None,
            data: None,
            cause,
            actor: cause.source,
            source: cause.source,
            target: None,
            other: None,
            amount: None,
            at: None,
            from: None,
            args: &None,
            fields: &[],
            side: None,
            program: None,
            is_check: false,
            premise: None,
            formula: false,
        }
    }

    /// The generator that is due to it.
    pub fn generator(&self, world: &World) -> Rng {
        chance::for_call(world, self)
    }

    /// The same call, running for a definition.
    #[inline]
    pub(crate) fn of(self, owner: Option<Owner>, rules: &'a Rules) -> Self {
        Self { owner, data: owner.map(|owner| &owner.about(rules).data), ..self }
    }

    /// A call about a use.
    #[inline]
    pub(crate) fn about_use(function: Callee, context: &'a UseContext) -> Self {
        let UseContext { target, other, amount, from, aim, .. } = *context;
        let (at, from, args) = (Some(aim), Some(from), &context.args);
        Self { target, other, amount, at, from, args, ..Self::new(function, context.cause) }
    }

    /// A call on behalf of the ability or the status whose effects `context` runs.
    #[inline]
    pub(crate) fn for_use(
        rules: &'a Rules,
        function: Id<Function>,
        context: &'a UseContext,
    ) -> Self {
        let Cause { source, ability, .. } = context.cause;
        let (state, owner) = match context.status {
            Some((status, serial)) => (Some(StateKey::Serial(serial)), Some(Owner::Status(status))),
            None => (
                source.zip(ability).map(|(unit, ability)| StateKey::Ability(unit, ability)),
                ability.map(Owner::Ability),
            ),
        };
        Self { state, ..Self::about_use(Callee::Linked(function), context) }.of(owner, rules)
    }
}

/// A definition that a function can run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Phase(Id<Phase>),
    Unit(Id<UnitType>),
    Ability(Id<Ability>),
    Item(Id<Item>),
    Style(Id<Style>),
    Status(Id<Status>),
    Brain(Id<Brain>),
    System(Id<System>),
    Terrain(Id<quarrel_rules::Terrain>),
}

impl Owner {
    pub fn label(self, rules: &Rules) -> (Kind, &Label) {
        fn of<T: Definition>(id: Id<T>, rules: &Rules) -> (Kind, &Label) {
            (T::KIND, rules.names.label(id))
        }
        match self {
            Self::Phase(id) => of(id, rules),
            Self::Unit(id) => of(id, rules),
            Self::Ability(id) => of(id, rules),
            Self::Item(id) => of(id, rules),
            Self::Style(id) => of(id, rules),
            Self::Status(id) => of(id, rules),
            Self::Brain(id) => of(id, rules),
            Self::System(id) => of(id, rules),
            Self::Terrain(id) => of(id, rules),
        }
    }

    #[inline]
    fn about(self, rules: &Rules) -> &About {
        match self {
            Self::Phase(id) => &rules[id].about,
            Self::Unit(id) => &rules[id].grants.about,
            Self::Terrain(id) => &rules[id].grants.about,
            Self::Ability(id) => &rules[id].about,
            Self::Item(id) => &rules[id].grants.about,
            Self::Style(id) => &rules[id].grants.about,
            Self::Status(id) => &rules[id].grants.about,
            Self::Brain(id) => &rules[id].about,
            Self::System(id) => &rules[id].about,
        }
    }
}

/// The owner of a `state` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StateKey {
    Pack(Id<Pack>),
    /// What one pack remembers about one unit.
    Unit(UnitId, Id<Pack>),
    Ability(UnitId, Id<Ability>),
    Item(UnitId, Id<Item>),
    Style(UnitId, Id<Style>),
    Brain(TeamId, Option<UnitId>, Id<Brain>),
    /// A program's `memory` (0), or the `vars` of a section, counted from 1.
    Program(UnitId, u8),
    /// A use, status, projectile or area, by its serial number. It goes when they do.
    Serial(u64),
}

impl StateKey {
    /// The unit that the table is about, and goes with.
    pub(crate) fn unit(&self) -> Option<UnitId> {
        match *self {
            Self::Unit(unit, _)
            | Self::Ability(unit, _)
            | Self::Item(unit, _)
            | Self::Style(unit, _)
            | Self::Program(unit, _) => Some(unit),
            Self::Brain(_, unit, _) => unit,
            Self::Pack(_) | Self::Serial(_) => None,
        }
    }
}

/// What a call asks for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transaction {
    /// The generator to draw from. Until one is needed, `None` stands for [`Call::generator`].
    pub rng: Option<Rng>,
    pub commands: Vec<Command>,
    /// New contents for `state` tables.
    pub states: Vec<(StateKey, Arc<ScriptTable>)>,
    /// Changes to single entries of them, which follow in this order.
    pub edits: Vec<StateEdit>,
    /// What the `std` brains now remember for the units that they played.
    pub memories: Vec<(UnitId, Memory)>,
    /// The shots and areas that a brain in fog has come to know, in order.
    pub noticed: Vec<u64>,
    /// How many steps the call took.
    pub steps: u64,
}

impl Transaction {
    /// One that asks for nothing yet, and has a generator of its own.
    #[inline]
    pub fn new(rng: Rng) -> Self {
        Self { rng: Some(rng), ..Self::default() }
    }

    #[inline]
    pub(crate) fn has_drawn(&self, world: &World, call: &Call<'_>) -> bool {
        self.rng.as_ref().is_some_and(|rng| *rng != call.generator(world))
    }

    /// Whether the call has only returned a value.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.rng.is_none()
            && self.commands.is_empty()
            && self.states.is_empty()
            && self.edits.is_empty()
            && self.memories.is_empty()
            && self.noticed.is_empty()
    }

    /// Makes it ready for another call, and keeps its memory.
    #[inline]
    pub(crate) fn restart(&mut self) {
        (self.rng, self.steps) = (None, 0);
        self.edits.clear();
        self.noticed.clear();
        self.commands.clear();
        self.states.clear();
        self.memories.clear();
    }
}

/// One thing that a script asks for. Coordinates lie within `MAX_COORD`.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// `then` is called with the outcome.
    Act {
        unit: UnitId,
        action: Action,
        then: Option<Callee>,
    },
    Spawn {
        spawn: Spawn,
        then: Option<Callee>,
    },
    SetTerrain {
        at: Point,
        terrain: Id<quarrel_rules::Terrain>,
        then: Option<Callee>,
    },
    /// A brain's is for this tick. Any other script's is for the next time that orders are taken.
    Order(Order),
    /// Calls a [`Callee::Named`] later, with the same source, target and state, and `ctx.payload`.
    After {
        wait: crate::turns::Time,
        function: Callee,
        payload: ScriptValue,
    },
    Emit {
        name: Name,
        fields: Arc<ScriptTable>,
    },
    /// A `log` event.
    Log(Name),
    /// Shows a value to brains and clients, or withdraws it if it is nil.
    Publish {
        name: Name,
        value: ScriptValue,
        audience: Audience,
        about: Option<UnitId>,
    },
    /// Lets a team see a unit for some ticks.
    Reveal {
        unit: UnitId,
        to: TeamId,
        ticks: u32,
    },
    /// From the `tick` hook of a projectile or area: turns it toward a place, or moves it there.
    Steer(Point),
    /// From the `tick` hook of a projectile or area: ends it.
    Finish,
    /// Adds to a pool of a team's or of the match, or to the base of another stat that they have.
    AddToTeam {
        team: TeamId,
        stat: Id<quarrel_rules::Stat>,
        change: Fixed,
    },
    /// Puts a team in an alliance, or in none.
    Ally {
        team: TeamId,
        alliance: Option<Name>,
    },
    /// Ends the present turn, once its side's paths, wind-ups and shots are done.
    EndTurn,
    /// Ends the match after this tick.
    End {
        winner: Option<TeamId>,
    },
}

/// A failed call, or a limit that was reached.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fault {
    pub origin: Origin,
    pub message: String,
    pub traceback: String,
    /// It depends on the machine (memory, the watchdog), so a replay must record it.
    pub machine_dependent: bool,
}
