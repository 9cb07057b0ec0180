//! The orders that a seat has given and the match has yet to get.
//!
//! Until its tick comes, an order can be replaced or withdrawn, so it is no input of the match. It becomes one,
//! and is recorded, when it is handed over.

use std::collections::BTreeSet;

use quarrel_sim::ability::{self, CheckHooks};
use quarrel_sim::orders::outlook;
use quarrel_sim::space::gathering;
use quarrel_sim::{Refusal, Target, UnitId, World, perception};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::verdict::{Finding, Verdict, is_about_reach};
use super::{RefusalDetail, Seat};
use crate::{Error, Match, Order};

const MOST_HELD: usize = 1024;
/// The orders of one request that ways are found for.
const MOST_WALKERS: usize = 64;
/// The cells that those searches, or those of one tick, may look at in all.
const MOST_CELLS_SEARCHED: u64 = 100_000;

/// When to turn an order's `target` into the cheapest `path` there.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Now,
    Next,
}

/// An order that is held, or that stands.
#[derive(Serialize, JsonSchema)]
pub struct PendingOrder {
    order: Order,
    /// The number that withdraws it, while it is held.
    held: Option<u32>,
    /// What it is waiting for.
    waits: Option<RefusalDetail>,
}

pub struct HeldOrders {
    seat: Seat,
    /// In the order that they were given.
    held: Vec<Held>,
    last_number: u32,
}

struct Held {
    number: u32,
    /// By name, so that it outlasts a reload.
    order: Order,
    /// Its way is to be found once its unit has walked the one that it is on.
    is_waypoint: bool,
    waits: Option<RefusalDetail>,
}

type Asker<'a> = (&'a World, &'a dyn CheckHooks);

impl HeldOrders {
    pub fn new(seat: Seat) -> Self {
        Self { seat, held: Vec::new(), last_number: 0 }
    }

    /// What [`add`](Self::add) would find of an order.
    pub fn check(&self, game: &mut Match, order: &Order) -> Result<Option<Finding>, Error> {
        let verdict = match self.resolve(game.world(), order)? {
            Ok(resolved) => game.simulation_mut().inquire(|world, hooks| {
                Verdict::of((world, hooks), &resolved, self.leaving(world, &[]))
            }),
            Err(why) => Verdict::Refused(why),
        };
        Ok(verdict.finding(order))
    }

    /// Holds each order that is not refused, in place of those that it supersedes. With a `way`, each unit gets a
    /// cell of its own near the first order's target. On an error nothing has changed.
    pub fn add(
        &mut self,
        game: &mut Match,
        orders: Vec<Order>,
        way: Option<Way>,
    ) -> Result<Vec<Finding>, Error> {
        if self.held.len() + orders.len() > MOST_HELD {
            return Err(Error::Unknown(format!("at most {MOST_HELD} orders can wait at once")));
        } else if way.is_some() && orders.len() > MOST_WALKERS {
            return Err(Error::Unknown(format!("ways are found for {MOST_WALKERS} units at once")));
        }
        let (mut findings, mut resolved) = (Vec::new(), Vec::new());
        for order in orders {
            match self.resolve(game.world(), &order)? {
                Ok(order) => resolved.push(order),
                Err(why) => findings.push(Finding { order, refused: true, why }),
            }
        }
        game.simulation_mut().inquire(|world, hooks| {
            let mut walkers = Vec::new();
            if let (Some(_), Some(Target::Point(to))) = (way, resolved.first().map(|it| it.target))
            {
                walkers.extend(resolved.iter().map(|order| order.unit));
                for (order, place) in
                    resolved.iter_mut().zip(gathering::places(world, &walkers, to))
                {
                    order.target = Target::Point(place);
                }
            }
            let (is_leaving, mut budget) = (self.leaving(world, &walkers), MOST_CELLS_SEARCHED);
            for mut order in resolved {
                let is_waypoint = way == Some(Way::Next) && self.is_walking(world, order.unit);
                let verdict = match way {
                    _ if is_waypoint => Verdict::Ready,
                    Some(_) => find_way((world, hooks), &mut order, &is_leaving, &mut budget),
                    None => Verdict::of((world, hooks), &order, &is_leaving),
                };
                let finding = verdict.finding(&Order::of(world, &order));
                if finding.as_ref().is_none_or(|finding| !finding.refused) {
                    self.hold(
                        world,
                        &order,
                        is_waypoint,
                        finding.as_ref().map(|it| it.why.clone()),
                    );
                }
                findings.extend(finding);
            }
        });
        Ok(findings)
    }

    pub fn withdraw(&mut self, number: u32) {
        self.held.retain(|held| held.number != number);
    }

    /// Gives the match each order that the coming tick can take, and returns those that have become impossible.
    pub fn hand_over(&mut self, game: &mut Match) -> Vec<Finding> {
        if self.held.is_empty() {
            return Vec::new();
        }
        let (due, findings) =
            game.simulation_mut().inquire(|world, hooks| self.take_due((world, hooks)));
        for order in due {
            // It has just been resolved against this same world.
            _ = game.order(order);
        }
        findings
    }

    /// What stands and is not about to be superseded, and then what is held.
    pub fn list(&self, game: &Match) -> Vec<PendingOrder> {
        let world = game.world();
        let coming = self.held.iter().filter(|held| !held.is_waypoint);
        let coming = Vec::from_iter(coming.filter_map(|held| held.order.resolve(world).ok()));
        let own = world.units.living().filter(|&id| self.seat.0.plays(world, id));
        let standing = own.flat_map(|id| &world[id].extras().standing).filter_map(|order| {
            let is_over = coming.iter().any(|new| outlook::supersedes(&world.rules, new, order));
            (!is_over && !is_walked(world, order)).then(|| PendingOrder {
                order: Order::of(world, order),
                held: None,
                waits: out_of_reach(world, order),
            })
        });
        let held = self.held.iter().map(|held| PendingOrder {
            order: held.order.clone(),
            held: Some(held.number),
            waits: held.waits.clone(),
        });
        standing.chain(held).collect()
    }

    fn take_due(&mut self, (world, hooks): Asker<'_>) -> (Vec<Order>, Vec<Finding>) {
        let (is_leaving, mut budget) = (self.leaving(world, &[]), MOST_CELLS_SEARCHED);
        let (mut due, mut findings) = (Vec::new(), Vec::new());
        let (mut cancelling, mut setting_out) = (BTreeSet::new(), BTreeSet::new());
        for held in std::mem::take(&mut self.held) {
            let mut order = match self.resolve(world, &held.order) {
                Ok(Ok(order)) => order,
                lost => {
                    let gone = || RefusalDetail::plain(Refusal::UnknownAbility);
                    let why = lost.ok().and_then(Result::err).unwrap_or_else(gone);
                    findings.push(Finding { order: held.order, refused: true, why });
                    continue;
                }
            };
            let (unit, cancels) = (order.unit, outlook::cancels(&world.rules, &order));
            // A cancel would end what was given on its own tick too.
            let follows_cancel = cancelling.contains(&unit)
                && (cancels || held.is_waypoint || outlook::stands(&order));
            let follows_walk =
                held.is_waypoint && (setting_out.contains(&unit) || has_path(world, unit));
            if follows_cancel || follows_walk {
                setting_out.extend((!order.path.is_empty()).then_some(unit));
                self.held.push(held);
                continue;
            }
            let verdict = match held.is_waypoint {
                true => find_way((world, hooks), &mut order, &is_leaving, &mut budget),
                false => Verdict::of((world, hooks), &order, &is_leaving),
            };
            match verdict {
                Verdict::Early(why) => self.held.push(Held { waits: Some(why), ..held }),
                Verdict::Refused(_) => findings.extend(verdict.finding(&held.order)),
                Verdict::Ready | Verdict::Stands(_) => {
                    cancelling.extend(cancels.then_some(unit));
                    setting_out.extend((!order.path.is_empty()).then_some(unit));
                    due.push(Order::of(world, &order));
                }
            }
        }
        (due, findings)
    }

    fn hold(
        &mut self,
        world: &World,
        order: &quarrel_sim::Order,
        is_waypoint: bool,
        waits: Option<RefusalDetail>,
    ) {
        let named = Order::of(world, order);
        let is_superseded = |held: &Held| {
            held.order.unit() == named.unit()
                && held
                    .order
                    .resolve(world)
                    .is_ok_and(|old| outlook::supersedes(&world.rules, order, &old))
        };
        self.held.retain(|held| is_waypoint || !is_superseded(held));
        self.last_number = self.last_number.wrapping_add(1);
        self.held.push(Held { number: self.last_number, order: named, is_waypoint, waits });
    }

    /// It is an error if the order names what the seat cannot have, and a refusal if its target is unseen. The
    /// words are the same whether or not there is such a unit.
    fn resolve(
        &self,
        world: &World,
        order: &Order,
    ) -> Result<Result<quarrel_sim::Order, RefusalDetail>, Error> {
        let is_own = |id| self.seat.0.plays(world, id);
        if !world.unit_named(order.unit()).is_some_and(is_own) {
            return Err(Error::Unknown(format!("this seat has no unit named `{}`", order.unit())));
        }
        let is_seen = |id| perception::sees_unit(world, self.seat.0.team(world), id);
        match order.target_unit() {
            Some(name) if !world.unit_named(name).is_some_and(is_seen) => {
                Ok(Err(RefusalDetail::unseen()))
            }
            _ => order.resolve(world).map(Ok),
        }
    }

    /// Tells whether a unit is one of the seat's own with a path to walk, or is among `also`.
    fn leaving<'a>(&self, world: &'a World, also: &[UnitId]) -> impl Fn(UnitId) -> bool + use<'a> {
        let held = self.held.iter().filter_map(|held| held.order.resolve(world).ok());
        let walkers = held.filter(|order| !order.path.is_empty()).map(|order| order.unit);
        let (seat, walkers) = (self.seat, BTreeSet::from_iter(walkers.chain(also.iter().copied())));
        move |id| walkers.contains(&id) || seat.0.plays(world, id) && has_path(world, id)
    }

    fn is_walking(&self, world: &World, id: UnitId) -> bool {
        self.leaving(world, &[])(id)
            || self
                .held
                .iter()
                .any(|held| held.is_waypoint && *held.order.unit() == *world.name_of(id))
    }
}

/// Turns an order's target into a path.
fn find_way(
    asker: Asker<'_>,
    order: &mut quarrel_sim::Order,
    is_leaving: impl Fn(UnitId) -> bool,
    budget: &mut u64,
) -> Verdict {
    if let Target::Point(to) = order.target {
        let Some(path) =
            gathering::way(asker, (order.unit, order.ability), to, &is_leaving, budget)
        else {
            return Verdict::Refused(RefusalDetail::plain(Refusal::NoPath));
        };
        (order.path, order.target, order.repeat) = (path.into(), Target::None, true);
    }
    Verdict::of(asker, order, is_leaving)
}

fn has_path(world: &World, id: UnitId) -> bool {
    let mut standing = world[id].extras().standing.iter();
    standing.any(|order| !order.path.is_empty() && !is_walked(world, order))
}

/// A path that has been walked to its end stands until the next tick.
fn is_walked(world: &World, order: &quarrel_sim::Order) -> bool {
    !order.path.is_empty() && order.path.iter().all(|&cell| cell == world[order.unit].at)
}

/// Why a standing order that does not walk into reach is idle, if that is for where its target is.
fn out_of_reach(world: &World, order: &quarrel_sim::Order) -> Option<RefusalDetail> {
    if order.target == Target::None || world.rules[order.ability].approach.is_some() {
        return None;
    }
    let grounds = ability::can_reach(world, order.unit, order.ability, order.target).err()?.into();
    is_about_reach(&grounds)
        .then(|| RefusalDetail::of(world, (order.unit, order.ability), &grounds))
}
