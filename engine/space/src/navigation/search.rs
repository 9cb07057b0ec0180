//! A* over the tangents between corners. A tangent is tested for obstacles only when its turn comes.

use std::collections::{BTreeMap, BinaryHeap};
use std::f64::consts::{PI, TAU};

use super::edge::Rim;
use super::lookout::Lookout;
use super::{EdgeId, Keyed, LEEWAY, Navigator};
use crate::Vec2;

/// Overrating what is left by this much keeps a search in the open from trying each near-equal way.
const HASTE: f64 = 1.004;
/// After so much work a longer way is better than none, so it overrates by this much.
const WORK_BEFORE_RUSH: u64 = 10_000_000;
const RUSH: f64 = 1.5;
/// The first look from a corner is for those that lengthen the way by at most so many metres.
const FIRST_DETOUR: f64 = 8.0;
/// An arc becomes straight stretches that turn by at most so many radians each.
const MOST_BEND: f64 = PI / 9.0;
/// Metres added for bending to the side that the coin does not favour. It only breaks ties.
const DISFAVOUR: f64 = 1e-6;
const ROUNDING: f64 = 1e-7;

/// A circle that a way bends round. The start and the goal have no radius.
#[derive(Clone, Copy)]
struct Pivot {
    centre: Vec2,
    radius: f64,
    /// 1 if the way bends to the right round it, and else -1.
    side: f64,
}

impl Pivot {
    fn point(centre: Vec2) -> Self {
        Self { centre, radius: 0.0, side: 1.0 }
    }

    /// From its centre to where a way touches it while heading in a direction.
    fn outward(self, heading: Vec2) -> Vec2 {
        heading.right() * -self.side
    }

    fn touch(self, heading: Vec2) -> Vec2 {
        self.centre + self.outward(heading) * self.radius
    }

    /// The direction and length of the tangent from it to another.
    fn tangent_to(self, other: Self) -> Option<(Vec2, f64)> {
        let line = other.centre - self.centre;
        let (aside, apart) = (other.side * other.radius - self.side * self.radius, line.dot(line));
        // The start or the goal may lie a little inside the circle.
        let aside = match apart.sqrt() {
            most if aside.abs() <= most + LEEWAY && most > ROUNDING => aside.clamp(-most, most),
            _ => return None,
        };
        let length = (apart - aside * aside).max(0.0).sqrt();
        Some(((line * length - line.right() * aside) * apart.recip(), length))
    }

    /// The radians that a way turns round it, from one direction to another.
    fn turn(self, from: Vec2, to: Vec2) -> f64 {
        match libm::atan2(self.side * from.cross(to), from.dot(to)) {
            angle if angle < -ROUNDING => angle + TAU,
            angle => angle.max(0.0),
        }
    }
}

/// A way as far as a corner.
#[derive(Clone, Copy)]
struct Arrival {
    /// `None` for the start and the goal.
    corner: Option<EdgeId>,
    pivot: Pivot,
    heading: Vec2,
    length: f64,
    /// The arrival before it.
    from: usize,
    /// How many radians it can turn here before it meets something, or a better arrival.
    most_turn: f64,
    /// The greatest detour that it has looked for corners within, once it has been reached.
    looked: Option<f64>,
}

pub(super) struct Search<'a> {
    navigator: &'a Navigator<'a>,
    goal: Vec2,
    arrivals: Vec<Arrival>,
    open: BinaryHeap<Keyed<usize>>,
    /// The arrivals that have been reached, by corner and side.
    reached: BTreeMap<(EdgeId, bool), Vec<usize>>,
    lookout: Lookout,
    haste: f64,
}

impl<'a> Search<'a> {
    pub fn new(navigator: &'a Navigator<'a>, start: Vec2, goal: Vec2) -> Self {
        let first = Arrival {
            corner: None,
            pivot: Pivot::point(start),
            heading: Vec2::new(1.0, 0.0),
            length: 0.0,
            from: 0,
            most_turn: TAU,
            looked: Some(f64::MIN),
        };
        let (arrivals, open) = (vec![first], [Keyed(0.0, 0)].into());
        Self {
            navigator,
            goal,
            arrivals,
            open,
            reached: BTreeMap::new(),
            lookout: Lookout::default(),
            haste: HASTE,
        }
    }

    /// Goes on until it has a way, or knows of none, or has reached so many corners.
    pub fn run(&mut self, most_corners: usize) -> Option<Vec<Vec2>> {
        if (self.goal - self.arrivals[0].pivot.centre).length() <= ROUNDING {
            return Some(vec![self.goal]);
        }
        while self.reached.len() < most_corners && !self.navigator.is_spent() {
            if self.haste < RUSH && self.navigator.work() > WORK_BEFORE_RUSH {
                self.rush();
            }
            let Keyed(_, place) = self.open.pop()?;
            if self.arrivals[place].looked.is_none() {
                if !self.reach(place) {
                    continue;
                } else if self.arrivals[place].corner.is_none() {
                    return Some(self.way_to(place));
                }
            }
            self.look_on(place);
        }
        None
    }

    fn rush(&mut self) {
        let left = |place: usize| (self.goal - self.arrivals[place].pivot.centre).length();
        let rekey =
            |&Keyed(key, place): &Keyed<usize>| Keyed(key + (RUSH - HASTE) * left(place), place);
        (self.open, self.haste) = (self.open.iter().map(rekey).collect(), RUSH);
    }

    /// Whether an arrival's tangent is clear, and no other arrival does as well.
    fn reach(&mut self, place: usize) -> bool {
        let Arrival { corner, pivot, heading, length, from, .. } = self.arrivals[place];
        let key = corner.map(|corner| (corner, pivot.side > 0.0));
        let rivals = key.and_then(|key| self.reached.get(&key)).map_or(&[][..], Vec::as_slice);
        let rivals = || rivals.iter().map(|&it| &self.arrivals[it]);
        let is_beaten = rivals().any(|rival| {
            let turn = pivot.turn(rival.heading, heading);
            turn <= rival.most_turn && rival.length + turn * pivot.radius <= length + ROUNDING
        });
        let (navigator, left) = (self.navigator, self.arrivals[from].pivot.touch(heading));
        navigator.count(4);
        if is_beaten || !navigator.is_clear(left, pivot.touch(heading), navigator.berth() - LEEWAY)
        {
            return false;
        }
        let Some(key) = key else { return true };
        let free_turn = self.free_turn(pivot, heading);
        let mut most_turn = free_turn;
        for rival in rivals() {
            let turn = pivot.turn(heading, rival.heading);
            if turn <= free_turn && rival.length + turn * pivot.radius <= length {
                return false;
            } else if rival.length <= length + turn * pivot.radius {
                most_turn = most_turn.min(turn);
            }
        }
        self.reached.entry(key).or_default().push(place);
        (self.arrivals[place].most_turn, self.arrivals[place].looked) = (most_turn, Some(f64::MIN));
        true
    }

    /// How far a way can turn round a pivot before the body meets something.
    fn free_turn(&self, pivot: Pivot, heading: Vec2) -> f64 {
        let (Pivot { centre, radius, .. }, mut most) = (pivot, TAU);
        let (reach, outward) = (self.navigator.berth() - LEEWAY, pivot.outward(heading));
        self.navigator.any_near(centre, centre, radius + reach, |_, edge| {
            let meetings =
                edge.rims(reach).filter_map(|rim| rim.meets(Rim::Circle { centre, radius }));
            for place in meetings.flatten().filter(|&it| edge.distance_to(it) < reach + ROUNDING) {
                most = most.min(pivot.turn(outward, place - centre));
            }
            false
        });
        most
    }

    /// Adds the tangents that leave an arrival. Those that would be a long detour wait for a later look.
    fn look_on(&mut self, place: usize) {
        let (navigator, arrival) = (self.navigator, self.arrivals[place]);
        let (pivot, least) = (arrival.pivot, arrival.looked.unwrap_or_default());
        if least < 0.0 {
            self.add(place, None, Pivot::point(self.goal), Default::default());
        }
        // Detours are measured between centres, which a way passes at some distance.
        let slop = 2.0 * (pivot.radius + navigator.berth());
        let most = (4.0 * least).max(FIRST_DETOUR + 2.0 * slop);
        let view = super::lookout::View {
            eye: pivot.centre,
            is_open: pivot.radius <= navigator.berth(),
            wedge: (arrival.most_turn < PI).then(|| {
                let last = arrival.heading.turned(arrival.most_turn * pivot.side);
                if pivot.side > 0.0 { [arrival.heading, last] } else { [last, arrival.heading] }
            }),
            margin: pivot.radius + navigator.berth(),
            goal: self.goal,
            detours: (least, most),
        };
        let mut lookout = std::mem::take(&mut self.lookout);
        let has_more = lookout.find_corners(navigator, &view, |id, edge, sides| {
            let (centre, radius) = (edge.a, edge.thickness + navigator.berth());
            for side in [1.0, -1.0] {
                self.add(place, Some(id), Pivot { centre, radius, side }, sides);
            }
        });
        (self.lookout, self.arrivals[place].looked) = (lookout, Some(most));
        if has_more {
            let left = (self.goal - pivot.centre).length();
            self.open.push(Keyed(arrival.length + self.haste * left + most - 2.0 * slop, place));
        }
    }

    fn add(&mut self, from: usize, corner: Option<EdgeId>, pivot: Pivot, sides: [Vec2; 2]) {
        let before = self.arrivals[from];
        let Some((heading, straight)) = before.pivot.tangent_to(pivot) else { return };
        if sides.iter().any(|side| side.dot(pivot.outward(heading)) > ROUNDING) {
            return;
        }
        let turn = before.pivot.turn(before.heading, heading);
        if turn <= before.most_turn {
            let bias = if pivot.side == self.navigator.hand { DISFAVOUR } else { 0.0 };
            let length = before.length + turn * before.pivot.radius + straight + bias;
            let left = (self.goal - pivot.touch(heading)).length();
            self.navigator.count(4);
            self.open.push(Keyed(length + self.haste * left, self.arrivals.len()));
            let (most_turn, looked) = (0.0, None);
            self.arrivals.push(Arrival { corner, pivot, heading, length, from, most_turn, looked });
        }
    }

    fn way_to(&self, last: usize) -> Vec<Vec2> {
        let (mut places, mut next) = (vec![self.goal], &self.arrivals[last]);
        while next.from != 0 {
            let arrival = &self.arrivals[next.from];
            places.extend(self.bend(arrival, next.heading).into_iter().rev());
            next = arrival;
        }
        places.reverse();
        places
    }

    /// The corners of straight stretches that run just outside an arc. In a tight gap they are shorter.
    fn bend(&self, &Arrival { pivot, heading, .. }: &Arrival, leaving: Vec2) -> Vec<Vec2> {
        const FINEST: u32 = 8;
        let turn = pivot.turn(heading, leaving);
        let corners = |count: u32| {
            let each = turn / f64::from(count);
            let outward = pivot.outward(heading) * (pivot.radius / libm::cos(each / 2.0));
            let corner =
                |n| pivot.centre + outward.turned(pivot.side * each * (f64::from(n) + 0.5));
            Vec::from_iter((0..count).map(corner))
        };
        let least = ((turn - ROUNDING) / MOST_BEND).ceil() as u32;
        let fits = |corners: &Vec<Vec2>| {
            corners.iter().all(|&at| self.navigator.is_clear(at, at, self.navigator.radius + 1e-3))
        };
        let mut coarse = [1, 2, 4].into_iter().map(|finer| corners(least * finer));
        coarse.find(fits).unwrap_or_else(|| corners(least * FINEST))
    }
}
