//! Making sure that no two bodies overlap, at the end of their moves or on the way.
//!
//! A body that would run into another takes the nearest move that keeps clear of all around it. At first it
//! trusts them to make the moves that they have now. If that fails it counts only on its share of the gaps,
//! and at last it stays where it is.

use super::{Member, Outcome, Pair, SKIN, Surroundings};
use crate::Vec2;

/// How many of a body's tries trust the others, and how many it has in all.
const TRUSTING_TRIES: u8 = 1;
const TRIES: u8 = 4;
/// Bodies that are nearer than [`SKIN`] part by this much, which is more than rounding can take.
const EASE: f64 = 1.5e-4;
/// Only so many of the tightest bounds shape a move. If another is broken, the body tries again.
const MOST_BOUNDS: usize = 12;

/// A move may go at most `room` along `toward`.
#[derive(Clone, Copy, Debug)]
struct Bound {
    toward: Vec2,
    room: f64,
}

#[derive(Debug, Default)]
pub(super) struct Guard {
    /// Those that each member is paired with: from its `starts` to the next member's.
    neighbours: Vec<u32>,
    starts: Vec<u32>,
    /// By member: how often it has had to change its move, and the move that it first had.
    tries: Vec<(u8, Vec2)>,
    culprits: Vec<u32>,
    changed: Vec<(usize, Vec2)>,
    bounds: Vec<Bound>,
}

/// Whether two would overlap.
#[inline]
fn collide(a: &Member, b: &Member, a_to: Vec2, b_to: Vec2) -> bool {
    let (start, end, touching) = (b.at - a.at, b_to - a_to, a.radius + b.radius);
    let (change, ahead) = (end - start, -start.dot(end - start));
    let passes_by = ahead > 0.0 && ahead < change.dot(change);
    end.dot(end) < touching * touching && (a_to != a.at || b_to != b.at)
        || passes_by && (start + change * (ahead / change.dot(change))).length() < touching - SKIN
}

/// The move nearest to `wanted` that keeps within some bounds, or none at all.
fn nearest_within(wanted: Vec2, bounds: &[Bound]) -> Vec2 {
    let mut best = (f64::MAX, Vec2::default());
    let mut offer = |by: Vec2| {
        let miss = (by - wanted).dot(by - wanted);
        if miss < best.0 && bounds.iter().all(|it| by.dot(it.toward) <= it.room + 1e-9) {
            best = (miss, by);
        }
    };
    offer(wanted);
    for (place, a) in bounds.iter().enumerate() {
        offer(wanted - a.toward * (wanted.dot(a.toward) - a.room));
        for b in bounds[..place].iter().filter(|b| a.toward.cross(b.toward).abs() > 1e-6) {
            offer(
                (a.toward.right() * b.room - b.toward.right() * a.room)
                    * a.toward.cross(b.toward).recip(),
            );
        }
    }
    best.1
}

impl Guard {
    /// Cuts down the moves that would end in an overlap.
    pub fn part(
        &mut self,
        members: &[Member],
        pairs: &[Pair],
        outcomes: &mut [Outcome],
        surroundings: &mut impl Surroundings,
    ) {
        pairs.iter().for_each(|pair| self.check(members, outcomes, pair.a, pair.b));
        if self.culprits.is_empty() {
            return;
        }
        self.list_neighbours(members.len(), pairs);
        self.tries.clear();
        self.tries
            .extend(members.iter().zip(&*outcomes).map(|(member, it)| (0, it.to - member.at)));
        while !self.culprits.is_empty() {
            self.culprits.sort_unstable();
            self.culprits.dedup();
            // All of them decide before any is moved, so that their order does not matter.
            while let Some(index) = self.culprits.pop().map(|it| it as usize) {
                let to = self.try_again(index, members, outcomes, surroundings);
                self.changed.push((index, to));
            }
            self.changed.iter().for_each(|&(index, to)| outcomes[index].to = to);
            while let Some((index, _)) = self.changed.pop() {
                for place in self.starts[index]..self.starts[index + 1] {
                    self.check(members, outcomes, index as u32, self.neighbours[place as usize]);
                }
            }
        }
    }

    /// If two collide, blames those that head for the other, or else those that move at all.
    #[inline]
    fn check(&mut self, members: &[Member], outcomes: &mut [Outcome], a: u32, b: u32) {
        let [(first, a_to), (second, b_to)] =
            [a, b].map(|it| (&members[it as usize], outcomes[it as usize].to));
        if !collide(first, second, a_to, b_to) {
            return;
        }
        let (moves, line) = ([a_to - first.at, b_to - second.at], second.at - first.at);
        let blamed = match [moves[0].dot(line) > 0.0, moves[1].dot(line) < 0.0] {
            [false, false] => moves.map(|by| by != Vec2::default()),
            closing => closing,
        };
        for (own, other) in
            [(a, b), (b, a)].into_iter().zip(blamed).filter(|it| it.1).map(|it| it.0)
        {
            self.culprits.push(own);
            outcomes[own as usize].met.get_or_insert(other as usize);
        }
    }

    fn list_neighbours(&mut self, count: usize, pairs: &[Pair]) {
        self.starts.clear();
        self.starts.resize(count + 1, 0);
        pairs.iter().flat_map(|it| [it.a, it.b]).for_each(|it| self.starts[it as usize] += 1);
        (1..=count).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.neighbours.resize(2 * pairs.len(), 0);
        for (own, other) in pairs.iter().flat_map(|it| [(it.a, it.b), (it.b, it.a)]) {
            self.starts[own as usize] -= 1;
            self.neighbours[self.starts[own as usize] as usize] = other;
        }
    }

    /// Where a body that is to blame goes instead.
    fn try_again(
        &mut self,
        index: usize,
        members: &[Member],
        outcomes: &[Outcome],
        surroundings: &mut impl Surroundings,
    ) -> Vec2 {
        let (own, (tries, wanted)) = (&members[index], self.tries[index]);
        self.tries[index].0 = tries.saturating_add(1);
        if tries >= TRIES {
            return own.at;
        }
        let (bounds, reach) = (&mut self.bounds, wanted.length());
        bounds.clear();
        for &other in &self.neighbours[self.starts[index] as usize..self.starts[index + 1] as usize]
        {
            let (theirs, their_end) = (&members[other as usize], outcomes[other as usize].to);
            let Some(toward) = (theirs.at - own.at).unit() else { continue };
            let gap =
                ((theirs.at - own.at).length() - own.radius - theirs.radius - SKIN).max(-EASE);
            let away = (their_end - theirs.at).dot(toward);
            let away = if tries < TRUSTING_TRIES { away } else { away.min(0.0) };
            // One that comes at it may have up to half of the gap.
            bounds.push(Bound { toward, room: (gap + away).max(gap.min(gap / 2.0)) });
        }
        surroundings.each_wall(index, own, own.radius + reach + SKIN, |toward, distance| {
            bounds.push(Bound { toward, room: (distance - own.radius - SKIN).max(0.0) });
        });
        bounds.retain(|it| it.room < reach);
        let key = |it: &Bound| (it.room, it.toward.x, it.toward.y);
        bounds.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        bounds.truncate(MOST_BOUNDS);
        surroundings.slide(index, own, nearest_within(wanted, bounds).at_most(own.reach))
    }
}
