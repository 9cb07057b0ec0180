//! Ways over ground that is slower in some places than in others.
//!
//! Where the shortest way crosses slow ground, a search on a lattice looks for a quicker one.

use std::collections::{BTreeMap, BinaryHeap};

use super::{Keyed, LEEWAY, Navigator, Route};
use crate::Vec2;

/// A lattice has about so many steps along the shortest way, and none of less than a metre.
const STEPS_ALONG: f64 = 128.0;
/// The ground is sampled so many times along one step.
const SAMPLES_PER_STEP: f64 = 4.0;
/// A way counts as quicker if it takes less than this share of the time, since samples are not exact.
const WORTH_IT: f64 = 0.985;
/// A search gives up after so many of its places.
const MOST_PLACES: usize = 40_000;
/// Steps from a place of the lattice. Each is also taken turned by quarters.
const STEPS: [(i32, i32); 4] = [(1, 0), (2, 1), (1, 1), (1, 2)];

/// What the ground costs.
pub struct Ground<F> {
    pub cost_at: F,
    /// No place costs less.
    pub least: u32,
}

type Spot = (i32, i32);

impl Navigator<'_> {
    /// A quicker way than `shortest` to the same end, if it finds one.
    pub fn quicker_route(
        &self,
        from: Vec2,
        shortest: &Route,
        ground: &Ground<impl Fn(Vec2) -> u32>,
    ) -> Option<Route> {
        let end = *shortest.places.last()?;
        let legs = |places: &[Vec2]| {
            Vec::from_iter([from].iter().chain(places).copied().zip(places.to_vec()))
        };
        let length: f64 = legs(&shortest.places).iter().map(|&(a, b)| (b - a).length()).sum();
        let spacing = (length / STEPS_ALONG).floor().max(1.0);
        let time = |a: Vec2, b: Vec2| {
            let samples = ((b - a).length() * SAMPLES_PER_STEP / spacing).ceil().max(1.0);
            self.count(samples as u64);
            let place = |n: u32| a + (b - a) * ((f64::from(n) + 0.5) / samples);
            let total: f64 =
                (0..samples as u32).map(|n| f64::from((ground.cost_at)(place(n)))).sum();
            total / samples * (b - a).length()
        };
        let total = |places: &[Vec2]| legs(places).iter().map(|&(a, b)| time(a, b)).sum::<f64>();
        let (to_beat, least) = (total(&shortest.places), f64::from(ground.least));
        if WORTH_IT * to_beat <= least * length {
            return None;
        }
        let start = self.set_clear(from);
        let rough = self.search_lattice((start, end), spacing, least, 1.03 * to_beat, &time)?;
        let places = self.straighten(&rough, &time);
        (total(&places) < WORTH_IT * to_beat).then_some(Route {
            places,
            is_roundabout: true,
            ..*shortest
        })
    }

    /// The places of the quickest way that takes less than `most`, with its start.
    fn search_lattice(
        &self,
        (start, end): (Vec2, Vec2),
        spacing: f64,
        least_cost: f64,
        most: f64,
        time: &impl Fn(Vec2, Vec2) -> f64,
    ) -> Option<Vec<Vec2>> {
        const START: Spot = (i32::MIN, 0);
        const END: Spot = (i32::MAX, 0);
        let place = |spot: Spot| match spot {
            START => start,
            END => end,
            (x, y) => Vec2::new(f64::from(x) + 0.5, f64::from(y) + 0.5) * spacing,
        };
        let (reach, longest_step) = (self.berth() - LEEWAY, 2.5 * spacing);
        let mut best = BTreeMap::from([(START, (0.0, START))]);
        let mut open = BinaryHeap::from([Keyed(0.0, START)]);
        while best.len() < MOST_PLACES && !self.is_spent() {
            let Keyed(key, spot) = open.pop()?;
            let (at, so_far) = (place(spot), best[&spot].0);
            if spot == END {
                let back =
                    std::iter::successors(Some(END), |it| (*it != START).then(|| best[it].1));
                return Some(Vec::from_iter(back).into_iter().rev().map(place).collect());
            } else if key > so_far + least_cost * (end - at).length() {
                continue;
            }
            let (x, y) = ((at.x / spacing) as i32, (at.y / spacing) as i32);
            let steps = STEPS.iter().flat_map(|&(a, b)| [(a, b), (-b, a), (-a, -b), (b, -a)]);
            let last = ((end - at).length() <= longest_step).then_some(END);
            let is_in_the_open = self.is_clear(at, at, reach + longest_step + spacing);
            for next in steps.map(|(across, down)| (x + across, y + down)).chain(last) {
                let (there, before) = (place(next), best.get(&next).map_or(f64::MAX, |it| it.0));
                self.count(4);
                if so_far + least_cost * (there - at).length() >= before {
                    continue;
                }
                let taken = so_far + time(at, there);
                let key = taken + least_cost * (end - there).length();
                if taken < before
                    && key < most
                    && (is_in_the_open || self.is_clear(at, there, reach))
                {
                    best.insert(next, (taken, spot));
                    open.push(Keyed(key, next));
                }
            }
        }
        None
    }

    /// Leaves out the start, and each place that a straight line passes by in no more time.
    fn straighten(&self, rough: &[Vec2], time: &impl Fn(Vec2, Vec2) -> f64) -> Vec<Vec2> {
        let (mut places, mut anchor) = (Vec::new(), rough[0]);
        for pair in rough[1..].windows(2) {
            let (middle, next) = (pair[0], pair[1]);
            if !self.is_clear(anchor, next, self.berth() - LEEWAY)
                || time(anchor, next) > 1.001 * (time(anchor, middle) + time(middle, next))
            {
                places.push(middle);
                anchor = middle;
            }
        }
        places.extend(rough.last());
        places
    }
}
