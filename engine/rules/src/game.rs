//! What holds for a whole match: the clock, the ground, stats, phases, brains and systems.

use quarrel_space::{Diagonals, Metric, Topology};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    About, Data, Either, Fixed, Function, Hooks, Id, Name, Round, Steady, SystemHook, Table, Ticks,
};

pub(crate) fn yes() -> bool {
    true
}

/// The `[rules]` table. Exactly one loaded pack has it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Game {
    /// The shape of the map's cells, or the plane.
    pub space: Topology,
    /// How distance is measured on squares. On hexes it is always counted in steps.
    pub metric: Metric,
    /// On the plane, what range and areas count from. For a box it is always its edge.
    pub measure: crate::Gauge,
    /// Whether a diagonal step may pass a blocking cell at its side.
    pub cut_corners: bool,
    /// What a diagonal step costs when the engine finds a path.
    pub diagonals: Diagonals,
    /// On grids, gives every unit a heading, for scripts and viewers. They have one anyway if any filter or
    /// adjustment asks for a `side`.
    pub headings: bool,
    /// The width and height of the map, for scenarios that give none.
    pub size: Option<(u32, u32)>,
    /// The movement layers, which terrain blocks separately. At most 32.
    pub layers: Vec<Name>,
    /// The pace of a match in real time.
    pub ticks_per_second: Fixed,
    /// Who takes each turn.
    pub turns: Turns,
    /// The length of a turn. Where sides take turns, the most that brains may take over one.
    pub ticks_per_turn: Ticks,
    /// The length of a match, unless its scenario says otherwise. It is 1000 by default, or long
    /// enough for all of the `rounds`.
    pub ticks: Option<Ticks>,
    /// The match also runs out of time with the last turn of this round.
    pub rounds: Option<u32>,
    /// Phases in the order that a tick runs them. Built-in ones that are left out follow in their
    /// usual order, except `prepare`, which comes first.
    pub phases: Vec<Id<Phase>>,
    /// How far a unit sees, along lines that terrain does not block. Without it, every team sees
    /// everything.
    pub sight: Option<Steady>,
    /// When a unit with no hp leaves.
    pub deaths: Deaths,
    /// What ends a match before its time.
    pub ends: Ending,
    /// Who learns of each kind of event. By default `refused`, `fault`, `log` and `selected` go to
    /// the owner, `stat_changed` and `items_changed` to the team, `ended` to all, and the rest to
    /// those who see it.
    pub audiences: Table<Name, Audience>,
    /// What teams are shown beyond what they perceive.
    pub reveal: Reveal,
    /// How players' programs play.
    pub programs: crate::Programs,
    /// Messages of the pack's own, for players on a server.
    pub dialect: Option<crate::Dialect>,
    /// What a server keeps of a player's units between matches, besides the stats that are `saved`.
    pub saves: Vec<crate::SavedPart>,
    /// The sound for each kind of event, if no definition that the event involves has one.
    pub sounds: crate::Sounds,
    /// Anything that scripts need.
    pub data: Data,
}

impl Default for Game {
    fn default() -> Self {
        Self {
            space: Topology::Square,
            metric: Metric::default(),
            measure: crate::Gauge::default(),
            cut_corners: false,
            headings: false,
            size: None,
            diagonals: Diagonals::default(),
            layers: vec!["ground".into()],
            ticks_per_second: Fixed::whole(10),
            turns: Turns::Together,
            ticks_per_turn: 100,
            rounds: None,
            ticks: None,
            phases: Vec::new(),
            sight: None,
            deaths: Deaths::AtOnce,
            ends: Ending::LastTeam,
            audiences: Table::default(),
            reveal: Reveal::default(),
            programs: crate::Programs::default(),
            dialect: None,
            saves: Vec::new(),
            sounds: Table::default(),
            data: Data::new(),
        }
    }
}

impl Game {
    /// The last tick of a scenario, unless its host chooses another.
    pub fn length_of(&self, scenario: &crate::Scenario) -> Ticks {
        const USUAL: Ticks = 1000;
        /// A limit remains, since no round ends while nobody is left to take a turn.
        const TURNS_IN_A_ROUND: u32 = 1024;
        const LONGEST: Ticks = 1_000_000_000;
        let turns = if self.turns == Turns::Together { 1 } else { TURNS_IN_A_ROUND };
        let of_rounds = |rounds: u32| {
            rounds.saturating_mul(turns).saturating_mul(self.ticks_per_turn).min(LONGEST)
        };
        scenario.ticks.or(self.ticks).or(self.rounds.map(of_rounds)).unwrap_or(USUAL)
    }
}

/// Who takes each turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Turns {
    /// Everyone at once, for `ticks_per_turn`.
    Together,
    /// One team at a time, in the order that they entered.
    Teams,
    /// One unit at a time, from the highest in this stat, with a coin for ties: `{ initiative = "speed" }`.
    Initiative(Id<Stat>),
}

/// What teams are shown beyond what they perceive.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reveal {
    /// The cooldowns of the enemies that a team sees.
    pub cooldowns: bool,
    /// The names of all units that a player could sit at, in a server's `status.seats`.
    pub roster: bool,
    /// A team's own shots and areas, wherever they go. Where one ends can give a unit away.
    pub own_shots: bool,
    /// Where each projectile that a brain sees came from.
    pub shot_origins: bool,
}

/// When a unit with no hp leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Deaths {
    /// At once, or at the end of a `together` phase.
    AtOnce,
    /// In the `deaths` phase. Until then it acts and can be hit.
    InPhase,
}

/// What ends a match before its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// One team or alliance is left, and wins; or none is. A match that began with one team runs on.
    LastTeam,
    /// Only a script.
    Script,
}

/// Who may learn of something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    /// Whoever plays the unit.
    Owner,
    /// The unit's team.
    Team,
    /// Its team, and the teams that see it.
    #[default]
    Seen,
    /// Those with a unit within this distance: `{ radius = 12 }`.
    Radius(Fixed),
    /// Everyone.
    All,
}

/// A named number that every unit has.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stat {
    /// The base for units that give none.
    #[serde(default)]
    pub default: Fixed,
    /// The least that it can be, after modifiers.
    pub min: Option<Fixed>,
    /// The most that it can be, after modifiers.
    pub max: Option<Fixed>,
    /// Makes it whole, after modifiers.
    pub round: Option<Round>,
    /// Makes it a pool, like `hp`: it also has a current value, and the stat is the maximum of that.
    #[serde(default)]
    pub pool: bool,
    /// Who has a value of it. Unlike a unit's, a pool of a team or of the match starts at 0, and has no
    /// maximum unless it has a `max` or a `default`.
    #[serde(default)]
    pub of: Holder,
    /// With `"turn"`, the pool is filled as its owner's turn starts.
    pub refill: Option<Refill>,
    /// What the pool starts at, if not full.
    pub start: Option<Steady>,
    /// What the pool gains each tick.
    pub regen: Option<Steady>,
    /// What each tick takes from these pools, for each point that the stat is away from 0. With
    /// `upkeep.fuel = 0.5`, a throttle of 4 or -4 burns 2 fuel a tick.
    #[serde(default)]
    pub upkeep: Table<Id<Stat>, Fixed>,
    /// Who can read it.
    #[serde(default)]
    pub audience: Audience,
    /// A server keeps its base between matches, for a player's units.
    #[serde(default)]
    pub saved: bool,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub about: About,
}

/// Who has a value of a stat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    /// Each unit.
    #[default]
    Unit,
    /// Each team. Its units read, spend and change that one value.
    Team,
    /// The whole match. Every unit reads, spends and changes that one value.
    Match,
}

/// When a pool is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Refill {
    /// As its owner's turn starts.
    Turn,
}

impl Stat {
    /// Whether a team or the match has it, and not each unit.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.of != Holder::Unit
    }
}

/// A symbol on maps. Whoever stands on it has what it grants.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Terrain {
    /// The character that stands for it.
    pub symbol: char,
    /// `true` to stop every unit, or the layers that it stops.
    pub blocks_movement: Option<Either<bool, Vec<Name>>>,
    /// It stops projectiles, and shields from areas.
    #[serde(default)]
    pub blocks_shots: bool,
    /// It cannot be seen through.
    #[serde(default)]
    pub blocks_sight: bool,
    /// What a step into it costs, from 1 to 1,000, or a table of that by layer, in which one that is
    /// left out pays 1. It multiplies the step's `cooldown`, unless the step pays it from a pool.
    pub cost: Option<Either<u32, Table<Name, u32>>>,
    /// How high its ground is, from -1,000 to 1,000. Ground above both ends of a line blocks it.
    #[serde(default)]
    pub height: i32,
    /// What a hard hit turns it into.
    pub breaks: Option<crate::Breaks>,
    /// Further grants, each for only some of the units that stand there.
    #[serde(default, rename = "grants")]
    pub selective: crate::Table<Name, crate::SelectiveGrants>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub grants: crate::Grants,
}

/// A part of a tick. It resolves the abilities assigned to it, then runs its stage and its script.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    /// The order in which units act, and in which its stage takes their shots, statuses and timers.
    #[serde(default)]
    pub order: Sequence,
    /// With `order = "together"`: effects land in the order that their users entered the match, and not
    /// by a coin toss.
    #[serde(default)]
    pub land_as_listed: bool,
    /// Only orders that could be carried out when the phase begins take part. So a cell that one
    /// unit leaves is not free for another until the next tick.
    #[serde(default)]
    pub check_first: bool,
    /// It runs only on the first tick of a turn, before `per_turn` abilities gain that tick's charge.
    #[serde(default)]
    pub between_turns: bool,
    /// It runs only on ticks that are multiples of this.
    pub every: Option<std::num::NonZeroU32>,
    /// The engine's work that it does.
    pub stage: Option<Stage>,
    /// A function that it calls. `ctx.state` is its pack's.
    pub lua: Option<Id<Function>>,
    /// For a phase that `rules.phases` does not list: it runs just before this one.
    pub before: Option<Id<Phase>>,
    /// For a phase that `rules.phases` does not list: it runs just after this one.
    pub after: Option<Id<Phase>>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub about: About,
}

/// The order in which units act within a phase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sequence {
    /// A seeded, fair shuffle.
    #[default]
    CoinToss,
    /// The order in which they entered the match.
    Listed,
    /// All are checked and aimed against the same state, and their steps are simultaneous. Other
    /// effects land in the order of a toss.
    Together,
}

/// Work that the engine does once a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Bodies on the plane turn and move.
    Physics,
    /// Projectiles fly, and homing shots land.
    Projectiles,
    /// Areas note who is inside, and strike.
    Areas,
    /// Channels, the intervals of statuses, delayed effects and script timers run.
    Timers,
    /// Units with no hp leave.
    Deaths,
    /// Pools regenerate, and pay the upkeep of stats.
    Regeneration,
    /// Statuses that have covered their last tick end.
    Expiry,
}

/// What plays a unit or a team. It sees only what its team sees, and can only give orders.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brain {
    /// The function that thinks.
    pub lua: Option<Id<Function>>,
    /// In place of `lua`: each tick, it picks at random among the unit's abilities and the cells in
    /// their reach. An order that cannot be carried out is dropped, with no event.
    #[serde(default)]
    pub random: bool,
    /// In place of `lua`: a program, as `pack:name`. Each one in a pack's `programs/` is already a
    /// brain of its own name.
    pub program: Option<Name>,
    /// It is called once for the whole team, rather than once for each unit that has it.
    #[serde(default)]
    pub team: bool,
    /// It thinks on tick 1, and then every so many ticks, or every `"turn"`. Where sides take turns, it
    /// thinks only in its own, and counts from the first tick of that.
    pub every: Option<crate::Literal>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub about: About,
    #[serde(skip)]
    pub period: Ticks,
}

/// Lua that belongs to the match rather than to a unit. `ctx.state` is its pack's.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct System {
    /// Lua to run at moments in the match.
    #[serde(default)]
    pub hooks: Hooks<SystemHook>,
    /// Lua to run after events, by the event's name. It gets the fields as `ctx.event`.
    #[serde(default)]
    pub on: Hooks<Name>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub about: About,
}
