//! Searching outward from a unit by what its steps really cost: the cells in its reach, and its cheapest ways.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use quarrel_rules::Fixed;
use quarrel_space::{Coin, Metric, Point, Walker};
use rustc_hash::FxHashMap;

use super::fares::Fares;
use super::paths::Goal;
use crate::ability::conditions;
use crate::tick::toss::Toss;

/// The cheapest way yet to a cell.
#[derive(Clone, Copy)]
struct Arrival {
    cost: Fixed,
    /// Of equally cheap ways, the shortest wins. A diagonal counts as a little longer.
    length: u32,
    /// What the unit would have left there.
    left: Option<Fixed>,
    from: Point,
    is_final: bool,
}

/// Cells with the cheapest first, then the shortest way, then by a coin.
type Queue = BinaryHeap<Reverse<(Fixed, u32, u32, Point)>>;

struct Search<'a, 'b> {
    fares: &'b Fares<'a>,
    walker: Walker<'a>,
    coin: Coin,
    arrivals: FxHashMap<Point, Arrival>,
    queue: Queue,
}

impl<'a, 'b> Search<'a, 'b> {
    fn new(fares: &'b Fares<'a>, coin: Coin) -> Option<Self> {
        let (world, unit) = (fares.world, &fares.world[fares.unit()]);
        let walker =
            fares.chart().walker(unit.derived.build(), world.rules.game.diagonals, coin)?;
        let mut arrivals = FxHashMap::with_capacity_and_hasher(112, Default::default());
        let start = Arrival {
            cost: Fixed::ZERO,
            length: 0,
            left: fares.left(),
            from: unit.at,
            is_final: false,
        };
        arrivals.insert(unit.at, start);
        Some(Self {
            fares,
            walker,
            coin,
            arrivals,
            queue: [Reverse((Fixed::ZERO, 0, 0, unit.at))].into(),
        })
    }

    /// The next cell whose cheapest way is known.
    fn next(&mut self) -> Option<(Point, Arrival)> {
        loop {
            let Reverse((.., cell)) = self.queue.pop()?;
            let arrival = self.arrivals.get_mut(&cell)?;
            if !std::mem::replace(&mut arrival.is_final, true) {
                return Some((cell, *arrival));
            }
        }
    }

    /// Tries each step from a cell. `pay` gives the cost of the step to a cell and what is left after it,
    /// and `estimate` the least that it costs to go on from there.
    fn expand(
        &mut self,
        (from, here): (Point, Arrival),
        pay: impl Fn(Point) -> Option<(Fixed, Option<Fixed>)>,
        estimate: impl Fn(Point) -> Fixed,
    ) {
        for to in self.walker.steps_from(from) {
            let length = here.length + if self.walker.is_diagonal(from, to) { 7 } else { 5 };
            let known = self.arrivals.get(&to).copied();
            let beats =
                |known: Arrival, cost| (here.cost + cost, length) < (known.cost, known.length);
            if known.is_some_and(|it| it.is_final || !beats(it, self.fares.at_least(from, to))) {
                continue;
            }
            if let Some((cost, left)) =
                pay(to).filter(|&(cost, _)| known.is_none_or(|it| beats(it, cost)))
            {
                let cost = here.cost + cost;
                self.arrivals.insert(to, Arrival { cost, length, left, from, is_final: false });
                self.queue.push(Reverse((cost + estimate(to), length, self.coin.rank(to), to)));
            }
        }
    }
}

impl Fares<'_> {
    /// Each cell that the unit can afford to walk to, with the cost of that, cheapest first. Its own is
    /// the first. `budget` falls by one for each, and the list ends with that. `None` if the asking team
    /// cannot read the pool that pays.
    pub fn reachable(&self, most: Option<Fixed>, budget: &mut u64) -> Option<Vec<(Point, Fixed)>> {
        let (world, unit) = (self.world, &self.world[self.unit()]);
        if self.pool().is_none() && self.walk().is_some_and(|walk| !walk.cost.pools.is_empty()) {
            return None;
        }
        let coin = Toss::lasting(world).by(world.units.lot(self.unit())).coin();
        let Some(mut search) = Search::new(self, coin).filter(|_| unit.alive) else {
            return Some(Vec::new());
        };
        let (mut cells, can_set_out) = (Vec::new(), self.walk().is_some() && self.is_unhindered());
        while let Some((cell, here)) = search.next() {
            let Some(rest) = budget.checked_sub(1) else { break };
            *budget = rest;
            if !self.other_pools_last(|cell| search.arrivals[&cell].from, cell) {
                continue;
            }
            cells.push((cell, here.cost));
            let pay = |to| {
                let cost = self.affordable(cell, to, here.left)?;
                most.is_none_or(|most| here.cost + cost <= most)
                    .then_some((cost, here.left.map(|it| it - cost)))
            };
            if can_set_out {
                search.expand((cell, here), pay, |_| Fixed::ZERO);
            }
        }
        Some(cells)
    }

    /// Whether the unit could step to a neighbouring cell and pay for that, once its walk is ready.
    pub fn can_step(&self, to: Point) -> bool {
        let unit = &self.world[self.unit()];
        let build = unit.derived.build();
        let is_open = match self.chart().cells {
            Some(grid) => {
                grid.topology().are_neighbours(unit.at, to)
                    && grid.can_walk(unit.at, to, build.mobility())
            }
            None => {
                let body = self.world.units.body(self.unit());
                super::plane::steps::leads_to(self.chart(), &body, to, |other| self.knows(other))
            }
        };
        is_open
            && unit.alive
            && self.is_unhindered()
            && self.affordable(unit.at, to, self.left()).is_some()
            && self.other_pools_last(|_| unit.at, to)
    }

    /// The cheapest way to a goal, however many turns that takes. A pool that runs out on the way is
    /// taken to be full again.
    pub(super) fn way(
        &self,
        Goal { near, slack, mut accepts }: Goal<impl FnMut(Point) -> bool>,
        occupied: impl Fn(Point) -> bool,
        coin: Coin,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        let (world, unit, least) = (self.world, &self.world[self.unit()], self.least());
        let full = self.pool().and_then(|pool| world.max(unit, pool));
        let estimate = |cell| {
            (world.space.distance(Metric::Chebyshev, cell, near) - slack).max(Fixed::ZERO) * least
        };
        let mut search = Search::new(self, coin)?;
        while let Some((cell, here)) = search.next() {
            if accepts(cell) {
                let back = std::iter::successors(Some(cell), |at| Some(search.arrivals[at].from));
                let mut way = Vec::from_iter(back.take_while(|&at| at != unit.at));
                way.reverse();
                return Some(way);
            }
            *budget = budget.checked_sub(1)?;
            let pay = |to| {
                let cost = if occupied(to) { None } else { self.of(cell, to, here.left) }?;
                match (here.left, full) {
                    (Some(left), Some(full)) if cost > left => {
                        let cost = self.of(cell, to, Some(full)).filter(|&cost| cost <= full)?;
                        Some((cost, Some(full - cost)))
                    }
                    (left, _) => Some((cost, left.map(|left| (left - cost).max(Fixed::ZERO)))),
                }
            };
            search.expand((cell, here), pay, estimate);
        }
        None
    }

    /// What a step costs, if no known unit is in its way and so much is left.
    #[inline]
    fn affordable(&self, from: Point, to: Point, left: Option<Fixed>) -> Option<Fixed> {
        let (build, is_known) =
            (self.world[self.unit()].derived.build(), |it| it != self.unit() && self.knows(it));
        let can_pay = |cost: Fixed| left.is_none_or(|left| cost <= left);
        if !can_pay(self.at_least(from, to))
            || self.world.space.in_the_way(build, to, is_known).is_some()
        {
            return None;
        }
        self.of(from, to, left).filter(|&cost| can_pay(cost))
    }

    /// Whether nothing keeps the unit from using its walk at all.
    fn is_unhindered(&self) -> bool {
        let unit = &self.world[self.unit()];
        self.walk().is_none_or(|walk| {
            !walk.about.disabled
                && !unit.derived.blocks().has_any(&walk.about.tags)
                && conditions::check_requirement(self.world, unit, walk).is_ok()
        })
    }

    /// Whether any further pools that its walk costs last to a cell. `before` leads back from there.
    #[inline]
    fn other_pools_last(&self, before: impl Fn(Point) -> Point, end: Point) -> bool {
        let (world, unit) = (self.world, &self.world[self.unit()]);
        let pools = self.walk().into_iter().flat_map(|walk| &walk.cost.pools);
        pools.filter(|(pool, _)| Some(**pool) != self.pool() && self.can_read(**pool)).all(
            |(&pool, entry)| {
                let way = std::iter::successors(Some(end), |&at| Some(before(at)))
                    .take_while(|&at| at != unit.at);
                way.fold(Fixed::ZERO, |sum, to| sum + self.written(Some(entry), before(to), to))
                    <= world.stat(unit, pool)
            },
        )
    }
}
