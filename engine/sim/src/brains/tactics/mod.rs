//! The `std` brains, and the blocks that they are made of.
//!
//! They decide only from what their team perceives. What one unit costs does not grow with the
//! size of the match: it finds enemies through the index of units, keeps to its plan between looks,
//! and shares its dearer searches with its team.

mod approach;
mod enemies;
mod memory;
mod roaming;
mod routes;
mod safety;
mod surveys;

use quarrel_rules::{Ability, Fixed, Id, Ticks};
use quarrel_space::{Point, Walker};
use smallvec::SmallVec;

pub(crate) use self::memory::Memories;
pub use self::memory::Memory;
pub use self::safety::Hiding;
pub(super) use self::surveys::Surveys;
use crate::ability::CheckHooks;
use crate::tick::toss::Toss;
use crate::{Command, Order, Rng, Target, UnitId, World, ability, perception};

/// A side of this many units is a crowd, whose members look less far and less often.
const CROWD: u32 = 64;

/// A whole brain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tactic {
    Chase,
    Kite,
    Cover,
    Dodge,
}

/// What a brain is told.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub walk: Option<Id<Ability>>,
    /// Best first.
    pub attack: Option<SmallVec<[Id<Ability>; 4]>>,
    /// The only enemy to mind, while it is alive and in sight.
    pub target: Option<UnitId>,
    /// The distance to keep from enemies.
    pub keep: Option<Fixed>,
    /// How many steps away a safe cell may be.
    pub within: Option<u32>,
    /// Never walk into a cell that a shot or an area will hit.
    pub careful: bool,
}

/// One unit, making up its mind. Each block returns whether it gave an order.
pub struct Mind<'a> {
    world: &'a World,
    id: UnitId,
    options: &'a Options,
    hooks: &'a dyn CheckHooks,
    memory: &'a mut Memory,
    rng: &'a mut Rng,
    commands: &'a mut Vec<Command>,
    /// The size that its team counts as: its own, or more where many teams share the match.
    side: u32,
    /// The same toss on every tick keeps it to one of several enemies or ways that are as good.
    toss: Toss,
    /// Which of its attacks it moves into reach for: the first that no `check` hook is refusing.
    lead: usize,
    /// The nearest enemy that this attack gets to, once that is known.
    in_reach: Option<Option<UnitId>>,
    steps: u64,
}

impl<'a> Mind<'a> {
    #[inline]
    pub fn new(
        world: &'a World,
        id: UnitId,
        options: &'a Options,
        hooks: &'a dyn CheckHooks,
        memory: &'a mut Memory,
        rng: &'a mut Rng,
        commands: &'a mut Vec<Command>,
    ) -> Self {
        let rivals = (world.teams.ids().len() as u32 / 2).max(1);
        let side = world.teams[world[id].team].alive().max(1).saturating_mul(rivals);
        let toss = Toss::lasting(world).by(world.units.lot(id));
        Self {
            world,
            id,
            options,
            hooks,
            memory,
            rng,
            commands,
            toss,
            side,
            lead: 0,
            in_reach: None,
            steps: 1,
        }
    }

    /// The work that it has done, in the steps that scripts are charged.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    #[inline]
    pub fn play(&mut self, tactic: Tactic) {
        match tactic {
            Tactic::Cover => return self.fight_from_cover(),
            Tactic::Chase => self.approach(),
            Tactic::Kite => !self.is_going_round() && self.retreat() || self.approach(),
            Tactic::Dodge => self.evade() || self.approach_with_care(true),
        };
        self.attack();
    }

    #[inline]
    fn here(&self) -> Point {
        self.world[self.id].at
    }

    #[inline]
    fn is_in_crowd(&self) -> bool {
        self.side >= CROWD
    }

    #[inline]
    fn distance(&self, a: Point, b: Point) -> Fixed {
        self.world.space.distance(self.world.rules.game.metric, a, b)
    }

    #[inline(always)]
    fn sees(&self, other: UnitId) -> bool {
        perception::sees_unit_with(self.world, self.world[self.id].team, Some(self.id), other)
    }

    /// Whether a unit that it knows of would keep it out of a cell.
    #[inline]
    fn is_taken(&self, cell: Point) -> bool {
        let build = self.world[self.id].derived.build();
        self.world
            .space
            .in_the_way(build, cell, |other| other != self.id && self.sees(other))
            .is_some()
    }

    #[inline]
    fn is_ready(&self, ability: Id<Ability>) -> bool {
        ability::ready_in(self.world, self.id, ability::route(self.world, self.id, ability))
            == Some(0)
    }

    #[inline]
    fn can_use(&self, ability: Id<Ability>, target: Target) -> bool {
        ability::can_use(self.world, (self.id, ability), target, &None, self.hooks).is_ok()
    }

    #[inline]
    fn attacks(&self) -> &'a [Id<Ability>] {
        self.options.attack.as_deref().unwrap_or_else(|| self.world[self.id].derived.attacks())
    }

    #[inline]
    fn lead_attack(&self) -> Option<Id<Ability>> {
        self.attacks().get(self.lead).copied()
    }

    #[inline]
    fn lead_range(&self) -> Option<Fixed> {
        ability::range_of(self.world, self.id, self.lead_attack()?)
    }

    /// The ability that it walks with and how it gets about, if it can walk on this tick.
    #[inline]
    fn ready_walk(&self) -> Option<(Id<Ability>, Walker<'a>)> {
        Some((self.ready_ability()?, self.walker()?))
    }

    #[inline]
    fn ready_ability(&self) -> Option<Id<Ability>> {
        self.options.walk.or(self.world[self.id].derived.walk()).filter(|&walk| self.is_ready(walk))
    }

    #[inline]
    fn walker(&self) -> Option<Walker<'a>> {
        self.chart().walker(
            self.world[self.id].derived.build(),
            self.world.rules.game.diagonals,
            self.toss.coin(),
        )
    }

    #[inline]
    fn fares(&self) -> crate::space::Fares<'a> {
        let team = self.world[self.id].team;
        crate::space::Fares::new(self.world, (self.id, self.options.walk), team, self.hooks)
    }

    /// Whether there is more to the cost of its steps than terrain, so that only a search finds its way.
    #[inline]
    fn has_fares(&self) -> bool {
        let (world, id) = (self.world, self.id);
        let walk = self.options.walk.or(world[id].derived.walk());
        walk.is_some_and(|walk| {
            crate::space::fares::bear_on_paths(
                world,
                id,
                &world.rules[ability::route(world, id, walk)],
            )
        })
    }

    /// The map as its team knows it.
    #[inline]
    fn chart(&self) -> crate::space::Chart<'a> {
        self.world.chart(Some(self.world[self.id].team))
    }

    /// The first tick on which a shot or an area that its team knows of hits a cell.
    fn hit_on(&self, cell: Point) -> Option<Ticks> {
        self.world.brains.surveys.hit_on(self.world, self.id, cell)
    }

    #[inline]
    fn order(&mut self, ability: Id<Ability>, target: Target) -> bool {
        self.commands.push(Command::Order(Order::new(self.id, ability, target)));
        true
    }

    /// Orders one step, unless it would be refused, or its team cannot see the cell.
    #[inline]
    fn step(&mut self, walk: Id<Ability>, cell: Point) -> bool {
        self.can_step(walk, cell) && self.order(walk, Target::Point(cell))
    }

    #[inline]
    fn can_step(&self, walk: Id<Ability>, cell: Point) -> bool {
        let (world, team) = (self.world, self.world[self.id].team);
        let is_seen = perception::unit_sees(world, self.id, cell)
            || perception::sees_place(world, team, cell)
            || self.chart().is_smoky(cell);
        is_seen && self.can_use(walk, Target::Point(cell))
    }
}
