//! The orders that a seat has given and the match has yet to get.
//!
//! Until its tick comes, an order can be replaced or withdrawn, so it is no input of the match. It becomes one,
//! and is recorded, when it is handed over.

mod questions;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

use quarrel_sim::orders::outlook;
use quarrel_sim::space::gathering;
use quarrel_sim::{Order as SimOrder, Refusal, Target, UnitId, World, perception};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::questions::{find_way, has_path, hindrance, is_walked, only_for, shares};
pub use self::verdict::Finding;
pub(crate) use self::verdict::is_about_reach;
use self::verdict::{Asker, Verdict};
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

impl HeldOrders {
    pub fn new(seat: Seat) -> Self {
        Self { seat, held: Vec::new(), last_number: 0 }
    }

    /// What [`add`](Self::add) would find of an order.
    pub fn check(&self, game: &mut Match, order: &Order) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        let Some(order) = self.resolve(game.world(), order, &mut findings)? else {
            return Ok(findings);
        };
        game.simulation_mut().inquire(|world, hooks| {
            let is_leaving = self.leaving(world, &[]);
            findings.extend(shares(&order).filter_map(|share| {
                Verdict::of((world, hooks), &share, &is_leaving).finding(world, &share)
            }));
        });
        Ok(findings)
    }

    /// Holds each order for the units that it is not refused for, in place of those that it supersedes. With a
    /// `way`, each unit gets a cell of its own near the first order's target. On an error nothing has changed.
    pub fn add(
        &mut self,
        game: &mut Match,
        orders: &[Order],
        way: Option<Way>,
    ) -> Result<Vec<Finding>, Error> {
        let units: usize = orders.iter().map(|order| order.units().len()).sum();
        if self.held.len() + if way.is_some() { units } else { orders.len() } > MOST_HELD {
            return Err(Error::Unknown(format!("at most {MOST_HELD} orders can wait at once")));
        } else if way.is_some() && units > MOST_WALKERS {
            return Err(Error::Unknown(format!("ways are found for {MOST_WALKERS} units at once")));
        }
        let (mut findings, mut resolved) = (Vec::new(), Vec::new());
        for order in orders {
            resolved.extend(self.resolve(game.world(), order, &mut findings)?);
        }
        game.simulation_mut().inquire(|world, hooks| match way {
            Some(way) => self.add_walks((world, hooks), &resolved, way, &mut findings),
            None => self.add_as_given((world, hooks), resolved, &mut findings),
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
        let mut coming: BTreeMap<UnitId, Vec<_>> = BTreeMap::new();
        for order in self.resolved(world) {
            shares(&order).for_each(|share| coming.entry(share.unit).or_default().push(share));
        }
        let is_over = |old: &SimOrder| {
            let mut later = coming.get(&old.unit).into_iter().flatten();
            is_walked(world, old) || later.any(|new| outlook::supersedes(world, new, old))
        };
        let own = world.units.living().filter(|&id| self.seat.0.plays(world, id));
        let standing = own.flat_map(|id| &world[id].extras().standing).filter(|it| !is_over(it));
        let standing = standing.map(|order| PendingOrder {
            order: Order::of(world, order),
            held: None,
            waits: hindrance(world, order),
        });
        let held = self.held.iter().map(|held| PendingOrder {
            order: held.order.clone(),
            held: Some(held.number),
            waits: held.waits.clone(),
        });
        standing.chain(held).collect()
    }

    fn add_as_given(
        &mut self,
        asker: Asker<'_>,
        orders: Vec<SimOrder>,
        findings: &mut Vec<Finding>,
    ) {
        let (world, is_leaving) = (asker.0, self.leaving(asker.0, &[]));
        for order in orders {
            let (mut able, mut waits) = (Vec::new(), None);
            for share in shares(&order) {
                let finding = Verdict::of(asker, &share, &is_leaving).finding(world, &share);
                if finding.as_ref().is_none_or(|finding| !finding.refused) {
                    able.push(share.unit);
                    waits = waits.or(finding.as_ref().map(|finding| finding.why.clone()));
                }
                findings.extend(finding);
            }
            if let Some(order) = only_for(order, able) {
                self.drop_superseded(world, &order);
                self.hold(Order::of(world, &order), false, waits);
            }
        }
    }

    fn add_walks(
        &mut self,
        asker: Asker<'_>,
        orders: &[SimOrder],
        way: Way,
        findings: &mut Vec<Finding>,
    ) {
        let (world, mut orders) = (asker.0, Vec::from_iter(orders.iter().flat_map(shares)));
        let walkers = Vec::from_iter(orders.iter().map(|order| order.unit));
        if let Some(Target::Point(to)) = orders.first().map(|order| order.target) {
            for (order, place) in orders.iter_mut().zip(gathering::places(world, &walkers, to)) {
                order.target = Target::Point(place);
            }
        }
        let (is_walking, is_leaving) = (self.leaving(world, &[]), self.leaving(world, &walkers));
        let mut budget = MOST_CELLS_SEARCHED;
        for mut order in orders {
            if way == Way::Next && is_walking(order.unit) {
                self.hold(Order::of(world, &order), true, None);
                continue;
            }
            match find_way(asker, &mut order, &is_leaving, &mut budget).finding(world, &order) {
                Some(finding) if finding.refused => findings.push(finding),
                // It is there already.
                _ if order.path.is_empty() => self.drop_superseded(world, &order),
                finding => {
                    self.drop_superseded(world, &order);
                    self.hold(Order::of(world, &order), false, finding.map(|it| it.why));
                }
            }
        }
    }

    fn take_due(&mut self, asker: Asker<'_>) -> (Vec<Order>, Vec<Finding>) {
        let (world, is_leaving) = (asker.0, self.leaving(asker.0, &[]));
        let (mut due, mut findings, mut budget) = (Vec::new(), Vec::new(), MOST_CELLS_SEARCHED);
        let (mut cancelling, mut setting_out) = (BTreeSet::new(), BTreeSet::new());
        for held in std::mem::take(&mut self.held) {
            let order = self.resolve(world, &held.order, &mut findings).unwrap_or_else(|_| {
                let why = RefusalDetail::plain(Refusal::UnknownAbility);
                findings.push(Finding { order: held.order.clone(), refused: true, why });
                None
            });
            let Some(mut order) = order else { continue };
            let cancels = outlook::cancels(world, &order);
            // A cancel would end what was given on its own tick too.
            let follows_cancel = order.units().any(|id| cancelling.contains(&id))
                && (cancels || held.is_waypoint || outlook::stands(world, &order));
            let follows_walk = held.is_waypoint
                && (setting_out.contains(&order.unit) || has_path(world, order.unit));
            if follows_cancel || follows_walk {
                setting_out.extend((!order.path.is_empty()).then_some(order.unit));
                self.held.push(held);
                continue;
            }
            let way =
                held.is_waypoint.then(|| find_way(asker, &mut order, &is_leaving, &mut budget));
            let (mut way, mut ready, mut early, mut waits) = (way, Vec::new(), Vec::new(), None);
            for share in shares(&order) {
                match way.take().unwrap_or_else(|| Verdict::of(asker, &share, &is_leaving)) {
                    Verdict::Ready | Verdict::Stands(_) => ready.push(share.unit),
                    Verdict::Early(why) => {
                        early.push(share.unit);
                        waits = Some(why);
                    }
                    Verdict::Distant => {
                        cancelling.insert(share.unit);
                        due.push(self.make_errand(world, share));
                    }
                    refused @ Verdict::Refused(_) => {
                        findings.extend(refused.finding(world, &share))
                    }
                }
            }
            if let Some(rest) = only_for(order.clone(), early) {
                self.held.push(Held {
                    order: Order::of(world, &rest),
                    is_waypoint: false,
                    waits,
                    ..held
                });
            }
            if let Some(order) = only_for(order, ready) {
                cancelling.extend(order.units().filter(|_| cancels));
                setting_out.extend((!order.path.is_empty()).then_some(order.unit));
                due.push(Order::of(world, &order));
            }
        }
        (due, findings)
    }

    /// Only a queued order walks into reach for one use. So its unit is stopped, and is then given that order,
    /// and after it those that it was repeating. Returns what to give for the coming tick.
    fn make_errand(&mut self, world: &World, order: SimOrder) -> Order {
        let errand = Order::of(world, &order).queued();
        let Some(stop) = outlook::stop_of(world, order.unit) else { return errand };
        self.hold(errand, false, None);
        let standing = world[order.unit].extras().standing.iter();
        for old in standing.filter(|old| old.repeat && !outlook::supersedes(world, &order, old)) {
            self.hold(Order::of(world, old).queued(), false, None);
        }
        Order::of(world, &SimOrder::new(order.unit, stop, Target::None))
    }

    fn hold(&mut self, order: Order, is_waypoint: bool, waits: Option<RefusalDetail>) {
        self.last_number = self.last_number.wrapping_add(1);
        self.held.push(Held { number: self.last_number, order, is_waypoint, waits });
    }

    /// Takes a new order's units out of the held orders that it supersedes.
    fn drop_superseded(&mut self, world: &World, new: &SimOrder) {
        let names = BTreeSet::from_iter(new.units().map(|id| world.name_of(id).to_string()));
        self.held.retain_mut(|Held { order, .. }| {
            let is_superseded = order.units().iter().any(|name| names.contains(name))
                && order.resolve(world).is_ok_and(|old| outlook::supersedes(world, new, &old));
            !is_superseded || order.retain_units(|name| !names.contains(name))
        });
    }

    /// The order for those of its units that the seat has. It is an error if there is none. One whose target is
    /// unseen is refused. The words are the same whether or not there are such units.
    fn resolve(
        &self,
        world: &World,
        order: &Order,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<SimOrder>, Error> {
        let is_own =
            |name: &str| world.unit_named(name).is_some_and(|id| self.seat.0.plays(world, id));
        let is_seen = |id| perception::sees_unit(world, self.seat.0.team(world), id);
        let mut own = order.clone();
        if !own.retain_units(is_own) {
            return Err(Error::Unknown(format!("this seat has no unit named `{}`", order.unit())));
        } else if own.target_unit().is_some_and(|name| !world.unit_named(name).is_some_and(is_seen))
        {
            findings.push(Finding { order: own, refused: true, why: RefusalDetail::unseen() });
            return Ok(None);
        }
        own.resolve(world).map(Some)
    }

    /// The held orders, but for waypoints.
    fn resolved<'a>(&'a self, world: &'a World) -> impl Iterator<Item = SimOrder> + 'a {
        let held = self.held.iter().filter(|held| !held.is_waypoint);
        held.filter_map(|held| held.order.resolve(world).ok())
    }

    /// Tells whether a unit is one of the seat's own with a way to walk, or is among `also`.
    fn leaving<'a>(&self, world: &'a World, also: &[UnitId]) -> impl Fn(UnitId) -> bool + use<'a> {
        let with_paths = self.resolved(world).filter(|it| !it.path.is_empty()).map(|it| it.unit);
        let waypoints = self.held.iter().filter(|held| held.is_waypoint);
        let later = waypoints.filter_map(|held| world.unit_named(held.order.unit()));
        let walkers = BTreeSet::from_iter(with_paths.chain(later).chain(also.iter().copied()));
        let seat = self.seat;
        move |id| walkers.contains(&id) || seat.0.plays(world, id) && has_path(world, id)
    }
}
