//! What a step costs. Steps, paths and previews all ask here.
//!
//! The terrain gives a number, which the walking ability scales and its user adjusts. The user's
//! `step_cost` hooks then have their say, and a zone of control has the last word. On the plane, each
//! metre of a step is a cell.

use std::cell::Cell;

use quarrel_rules::{
    Ability, AbilityHook, Adjusted, Fixed, Function, Id, Stat, Steady, UnitHook, Value,
};
use quarrel_rules::{EffectKind, Rules};
use quarrel_space::Point;

use super::moves::Extent;
use super::plane::steps;
use super::{Body, Space};
use crate::ability::veto::{Asker, Objection};
use crate::ability::{self, CheckHooks, Grounds, Lack, Obstacle, cost, numbers};
use crate::scripts::hooks;
use crate::teams::{self, NO_TEAM};
use crate::{
    Call, Callee, Cause, Refusal, ScriptValue, TeamId, UnitId, UseContext, World, perception,
};

/// Who walks, with which ability, and by whose knowledge that is judged.
#[derive(Clone, Copy)]
struct Traveller {
    id: UnitId,
    walk: Option<Id<Ability>>,
    asker: TeamId,
}

/// One step, and what the unit would have in its pool before it.
#[derive(Clone, Copy)]
struct Leg {
    from: Point,
    to: Point,
    left: Option<Fixed>,
}

/// Why a `step_cost` hook gave no cost.
enum NoCost {
    Barred(Id<Function>),
    Failed(Id<Function>),
}

/// Whether a use costs what [`settle`] finds, and not simply what is written.
#[inline(always)]
pub(crate) fn apply_to(world: &World, id: UnitId, ability: &Ability) -> bool {
    ability.plan.steps
        && (ability.plan.pays_terrain
            || ability.zone_of_control.is_some()
            || world[id].derived.listens(UnitHook::StepCost))
}

/// Whether there is more than terrain to which way is the cheapest.
#[inline]
pub(crate) fn bear_on_paths(world: &World, id: UnitId, walk: &Ability) -> bool {
    apply_to(world, id, walk) || walk.hooks.at(AbilityHook::Check).next().is_some()
}

/// What multiplies the cooldown of a use that has been settled.
#[inline(always)]
pub(crate) fn delay(world: &World, ability: &Ability, context: &UseContext) -> Fixed {
    match context.amount {
        _ if !ability.plan.steps || ability.plan.pays_terrain => Fixed::ONE,
        Some(cost) if ability.cost.pools.is_empty() => cost,
        _ => world.space.cost_of_step(context, world).into(),
    }
}

/// Works out what the step of a checked use costs, and leaves that as its `amount`. A step of several
/// cells is cut short at one that is barred, or that it cannot pay for.
#[inline(never)]
pub(crate) fn settle(
    asker: &mut impl Asker,
    rules: &Rules,
    context: &mut UseContext,
) -> Result<(), Grounds> {
    let (Some(id), Some(walk)) = (context.cause.source, context.cause.ability) else {
        return Ok(());
    };
    let (traveller, pool) =
        (Traveller { id, walk: Some(walk), asker: context.cause.team }, rules[walk].step_pool());
    let has = pool.map(|(pool, _)| asker.world().stat(&asker.world()[id], pool));
    let (mut from, mut total) = (context.from, Fixed::ZERO);
    for to in cells_of_step(asker.world(), id, &rules[walk], context) {
        let (leg, is_first) =
            (Leg { from, to, left: has.map(|has| has - total) }, from == context.from);
        let written = match is_first || rules[walk].plan.pays_terrain {
            true => traveller.written(asker.world(), pool.map(|it| it.1), leg, &context.args),
            false => Fixed::ZERO,
        };
        let verdict = match (traveller.amend(asker, rules, leg, written), pool, leg.left) {
            (Ok(cost), Some((stat, _)), Some(has)) if cost > has => {
                Err(Refusal::CannotPay(Lack::Step { stat, cost, has }))
            }
            (Ok(cost), ..) => Ok(cost),
            (Err(NoCost::Barred(hook)), ..) => {
                Err(Refusal::Blocked(Obstacle::Barred { at: to, hook }))
            }
            (Err(NoCost::Failed(hook)), ..) => return Err(Grounds::Hook(Objection::fault(hook))),
        };
        match verdict {
            Ok(cost) => (from, total) = (to, total + cost),
            Err(refusal) if is_first => return Err(refusal.into()),
            Err(_) => {
                (context.aim, context.exact) = (from, true);
                break;
            }
        }
    }
    context.amount = Some(total);
    Ok(())
}

/// The cells that a use's step would enter, as far as its team can tell. The first is always one.
fn cells_of_step(world: &World, id: UnitId, ability: &Ability, context: &UseContext) -> Vec<Point> {
    let most = ability.effects.values().find_map(|effect| match &effect.kind {
        EffectKind::Step { distance } if effect.gates() => {
            Some(numbers::peek(world, distance, context))
        }
        _ => None,
    });
    let way = world.space.way_of_step(context, most.flatten().unwrap_or(Fixed::MAX), world);
    let (build, mut cells, mut at) = (world[id].derived.build(), Vec::new(), context.from);
    let is_known = |other| other != id && perception::sees_unit(world, context.cause.team, other);
    let (dir, count) = match way.map(|way| way.0) {
        Ok(Extent::Cells { dir, count }) => (dir, count),
        Ok(Extent::Metres(by)) => {
            let (chart, body) =
                (world.chart(Some(context.cause.team)), Body { at, ..world.units.body(id) });
            return steps::metres_of(chart, &body, by, is_known);
        }
        Err(_) => return Vec::new(),
    };
    while let Some(next) = world.chart(Some(context.cause.team)).walkable(build, at, dir)
        && cells.len() < count as usize
        && (cells.is_empty() || world.space.in_the_way(build, next, is_known).is_none())
    {
        cells.push(next);
        at = next;
    }
    cells
}

impl Traveller {
    /// What a step takes from a pool with this entry in `cost.pools`, or else what its terrain costs.
    #[inline]
    fn written(self, world: &World, entry: Option<&Steady>, leg: Leg, args: &crate::Args) -> Fixed {
        let derived = &world[self.id].derived;
        let ground =
            || world.chart(Some(self.asker)).cost_between(derived.build(), leg.from, leg.to).into();
        let (Some(entry), Some(walk)) = (entry, self.walk) else { return ground() };
        let (rules, ability) = (&*world.rules, &world.rules[walk]);
        let amount = match entry.value() {
            Value::Computed(computed) if entry.is_from_terrain() => {
                let whole = derived.adjust(
                    rules,
                    Adjusted::Cost,
                    &ability.about.tags,
                    computed.scale(ground()),
                );
                match world.space {
                    Space::Grid(_) => whole,
                    Space::Plane(_) => whole * steps::length(leg.from, leg.to),
                }
            }
            _ => cost::from_pool(world, ability, &self.context(world, walk, leg, args), entry),
        };
        amount.max(Fixed::ZERO)
    }

    fn context(self, world: &World, walk: Id<Ability>, leg: Leg, args: &crate::Args) -> UseContext {
        let start = UseContext::new(world, self.id, walk, args.clone());
        UseContext { from: leg.from, aim: leg.to, exact: true, ..start }
    }

    fn cause(self, world: &World) -> Cause {
        Cause { ability: self.walk, ..Cause::default().taken_over_by(world, self.id) }
    }

    /// The team whose view of the match a hook gets. Units with no team have no player to keep a secret from.
    fn side(self) -> Option<TeamId> {
        Some(self.asker).filter(|&team| team != NO_TEAM)
    }

    /// A written cost, after hooks and zones of control.
    #[inline]
    fn amend(
        self,
        asker: &mut impl Asker,
        rules: &Rules,
        leg: Leg,
        mut cost: Fixed,
    ) -> Result<Fixed, NoCost> {
        if asker.world()[self.id].derived.listens(UnitHook::StepCost) {
            cost = self.ask_hooks(asker, rules, leg, cost)?;
        }
        Ok(self.with_zone(asker.world(), leg, cost))
    }

    #[inline(never)]
    fn ask_hooks(
        self,
        asker: &mut impl Asker,
        rules: &Rules,
        leg: Leg,
        mut cost: Fixed,
    ) -> Result<Fixed, NoCost> {
        let (derived, cause) = (asker.world()[self.id].derived.clone(), self.cause(asker.world()));
        let fields =
            [("to", leg.to.into()), ("left", leg.left.map_or(ScriptValue::Nil, Into::into))];
        for (function, grantor) in derived.listeners(UnitHook::StepCost) {
            let (state, owner) = hooks::home_of(rules, self.id, grantor, function);
            let call = Call {
                state: Some(state),
                target: Some(self.id),
                amount: Some(cost),
                from: Some(leg.from),
                at: Some(leg.to),
                fields: &fields,
                side: self.side(),
                is_check: true,
                ..Call::new(Callee::Linked(function), cause)
            };
            match asker.consult(&call.of(Some(owner), rules)).ok_or(NoCost::Failed(function))? {
                ScriptValue::Bool(false) => return Err(NoCost::Barred(function)),
                ScriptValue::Number(number) => {
                    cost = Fixed::from_f64(number.max(0.0)).ok_or(NoCost::Barred(function))?;
                }
                _ => {}
            }
        }
        Ok(cost)
    }

    #[inline]
    fn with_zone(self, world: &World, leg: Leg, cost: Fixed) -> Fixed {
        let zone = self.walk.and_then(|walk| world.rules[walk].zone_of_control.as_ref());
        let (Some(zone), Some(left), derived) = (zone, leg.left, &world[self.id].derived) else {
            return cost;
        };
        if left <= cost || derived.tags().has_any(&zone.unless) {
            return cost;
        }
        let (space, cause) = (&world.space, self.cause(world));
        let holds = |other| {
            other != self.id
                && teams::fits_from(world, &zone.of, &cause, other, || {
                    Some(super::Cover::of(world, self.id).moved_to(leg.to))
                })
                && perception::sees_unit(world, self.asker, other)
        };
        let is_held = |cell| {
            space.neighbours(cell).any(|next| {
                space.is_anyone_at(next, holds)
                    && space.within(world.rules.game.metric, cell, next, Fixed::ONE)
            })
        };
        let is_in_zone = match space {
            Space::Grid(_) => {
                derived.build().footprint.cells(space.topology(), leg.to).any(is_held)
            }
            Space::Plane(plane) => steps::beside(plane, derived.build(), leg.to).any(holds),
        };
        if is_in_zone { left } else { cost }
    }
}

/// What one unit's steps would cost, for those who only ask.
pub struct Fares<'a> {
    pub(super) world: &'a World,
    traveller: Traveller,
    pool: Option<(Id<Stat>, &'a Steady)>,
    hooks: &'a dyn CheckHooks,
    /// A hook has failed, so no more are asked. The step that really meets it reports the fault.
    has_failed: Cell<bool>,
}

impl<'a> Fares<'a> {
    /// For a unit that walks with an ability, or else with its usual one, as far as a team can tell.
    pub fn new(
        world: &'a World,
        (id, walk): (UnitId, Option<Id<Ability>>),
        asker: TeamId,
        hooks: &'a dyn CheckHooks,
    ) -> Self {
        let walk = walk.or(world[id].derived.walk()).map(|walk| ability::route(world, id, walk));
        let is_known = |&(pool, _): &(Id<Stat>, _)| {
            world[id].team == asker || perception::knows_stat(world, asker, id, pool)
        };
        let pool = walk.and_then(|walk| world.rules[walk].step_pool()).filter(is_known);
        Self {
            world,
            traveller: Traveller { id, walk, asker },
            pool,
            hooks,
            has_failed: Cell::new(false),
        }
    }

    /// Itself, unless terrain alone decides which way is the cheapest.
    #[inline]
    pub(crate) fn for_paths(self) -> Option<Self> {
        let walk = self.walk().filter(|walk| bear_on_paths(self.world, self.unit(), walk))?;
        let pool = self.pool.filter(|_| apply_to(self.world, self.unit(), walk));
        Some(Self { pool, ..self })
    }

    /// The map as the asking team knows it.
    pub(super) fn chart(&self) -> super::Chart<'a> {
        self.world.chart(Some(self.traveller.asker))
    }

    pub(super) fn unit(&self) -> UnitId {
        self.traveller.id
    }

    pub(super) fn walk(&self) -> Option<&'a Ability> {
        self.traveller.walk.map(|walk| &self.world.rules[walk])
    }

    /// The cheapest way to a cell, round the units that the asking team sees.
    pub fn way_to(self, to: Point, budget: &mut u64) -> Option<Vec<Point>> {
        let (world, Traveller { id, asker, .. }) = (self.world, self.traveller);
        let avoid = |other| perception::sees_unit_with(world, asker, Some(id), other);
        super::paths::Pathfinder::new(self, avoid).to_cell(to, budget)
    }

    /// Whether the asking team knows of a unit.
    pub(super) fn knows(&self, other: UnitId) -> bool {
        perception::sees_unit_with(self.world, self.traveller.asker, Some(self.unit()), other)
    }

    /// The pool that pays, if there is one that the asking team can read.
    pub(super) fn pool(&self) -> Option<Id<Stat>> {
        self.pool.map(|(pool, _)| pool)
    }

    pub(super) fn can_read(&self, stat: Id<Stat>) -> bool {
        perception::knows_stat(self.world, self.traveller.asker, self.unit(), stat)
    }

    /// What is in that pool now.
    pub(super) fn left(&self) -> Option<Fixed> {
        self.pool().map(|pool| self.world.stat(&self.world[self.unit()], pool))
    }

    /// What a step takes from a pool with this entry, before any hook.
    pub(super) fn written(&self, entry: Option<&Steady>, from: Point, to: Point) -> Fixed {
        self.traveller.written(self.world, entry, Leg { from, to, left: None }, &None)
    }

    /// No step between these cells costs less.
    #[inline]
    pub(super) fn at_least(&self, from: Point, to: Point) -> Fixed {
        match self.world[self.unit()].derived.listens(UnitHook::StepCost) {
            true => Fixed::ZERO,
            false => self.written(self.pool.map(|it| it.1), from, to),
        }
    }

    /// No step at all costs less.
    pub(super) fn least(&self) -> Fixed {
        let (world, derived) = (self.world, &self.world[self.unit()].derived);
        match (self.pool.map(|(_, entry)| (entry, entry.value())), self.walk()) {
            _ if derived.listens(UnitHook::StepCost) => Fixed::ZERO,
            (Some((entry, Value::Computed(computed))), Some(walk)) if entry.is_from_terrain() => {
                let of = |ground| {
                    derived.adjust(
                        &world.rules,
                        Adjusted::Cost,
                        &walk.about.tags,
                        computed.scale(Fixed::whole(ground)),
                    )
                };
                of(1).min(of(1000)).max(Fixed::ZERO)
            }
            (Some(_), _) => self.at_least(Point::new(0, 0), Point::new(1, 0)),
            (None, _) => Fixed::ONE,
        }
    }

    /// What a step that terrain allows would cost a unit that has so much `left`. `None` if a hook bars it.
    #[inline]
    pub(super) fn of(&self, from: Point, to: Point, left: Option<Fixed>) -> Option<Fixed> {
        let (world, traveller, leg) = (self.world, self.traveller, Leg { from, to, left });
        let written = self.written(self.pool.map(|it| it.1), from, to);
        if !self.has_failed.get() {
            match traveller.amend(&mut (world, self.hooks), &world.rules, leg, written) {
                Ok(cost) => return self.passes_checks(leg, cost).then_some(cost),
                Err(NoCost::Barred(_)) => return None,
                Err(NoCost::Failed(_)) => self.has_failed.set(true),
            }
        }
        Some(traveller.with_zone(world, leg, written))
    }

    /// Whether the `check` hooks of its walk allow a step. They are told no secret of the asking team's
    /// enemies, and one that cannot do without fails, and so counts as allowing it.
    #[inline]
    fn passes_checks(&self, leg: Leg, cost: Fixed) -> bool {
        let (world, traveller) = (self.world, self.traveller);
        let Some(walk) = traveller.walk.filter(|&it| !world.rules[it].hooks.is_empty()) else {
            return true;
        };
        let amount = apply_to(world, traveller.id, &world.rules[walk]).then_some(cost);
        let context = UseContext { amount, ..traveller.context(world, walk, leg, &None) };
        let side =
            traveller.side().filter(|&team| world.has_fog() || world[traveller.id].team != team);
        world.rules[walk].hooks.at(AbilityHook::Check).all(|function| {
            let call =
                Call { is_check: true, side, ..Call::for_use(&world.rules, function, &context) };
            !matches!(
                self.hooks.ask(world, &call),
                Some(ScriptValue::Text(_) | ScriptValue::Bool(false))
            )
        })
    }
}
