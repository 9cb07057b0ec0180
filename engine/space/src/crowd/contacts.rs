//! Bodies that would run into each other share out the room between them by mass, in a few rounds. That
//! leaves small overlaps in a crush, which the [`Guard`] then takes out.

use super::avoidance::{elbow_room, is_at_goal};
use super::guard::Guard;
use super::{Manner, Member, Outcome, Pair, SKIN, Surroundings, summable};
use crate::{Sweep, Vec2};

const ROUNDS: usize = 4;

/// Member `a` may get at most `room` nearer along `toward` to `b`, or to a wall.
#[derive(Clone, Copy, Debug)]
struct Limit {
    a: u32,
    b: u32,
    toward: Vec2,
    room: f64,
    /// The shares of any excess that each takes back. `None` if neither can be pushed.
    shares: Option<[f64; 2]>,
}

/// What is being worked out for one member.
#[derive(Clone, Copy, Debug, Default)]
struct Move {
    by: Vec2,
    correction: Vec2,
    corrections: u32,
    /// The greatest excess that it has had to take back.
    worst: f64,
    is_crowded: bool,
}

#[derive(Debug, Default)]
pub(super) struct Contacts {
    limits: Vec<Limit>,
    /// Those whose `b` is unused.
    walls: Vec<Limit>,
    moves: Vec<Move>,
    pub outcomes: Vec<Outcome>,
    corrected: Vec<u32>,
    guard: Guard,
}

impl Limit {
    fn between(pair: &Pair, a: &Member, b: &Member) -> Option<Self> {
        let (line, touching) = (b.at - a.at, a.radius + b.radius + SKIN);
        let (distance, manners) = (line.length(), [a.manner, b.manner]);
        let (mut toward, mut room) = (line * distance.recip(), (distance - touching).max(0.0));
        if manners.contains(&Manner::Driving) || !pair.are_aware {
            // They do not look ahead, so only the place where they really meet counts.
            let closing = a.wish - b.wish;
            let (along, distance) = (closing.unit()?, closing.length());
            let sweep = Sweep { from: a.at, toward: along, distance, radius: 0.0 };
            let contact = sweep.meets_circle(b.at, touching)?;
            toward = contact.normal * -1.0;
            room = contact.distance * along.dot(toward);
        } else if manners == [Manner::Travelling; 2]
            && !is_at_goal(a, b, distance)
            && !is_at_goal(b, a, distance)
        {
            let spare = room - elbow_room(a, b);
            room = if spare < 0.0 { spare / 2.0 } else { spare };
        }
        let total = a.lightness + b.lightness;
        let shares = match total > 0.0 {
            true => Some([a.lightness / total, b.lightness / total]),
            false => (manners == [Manner::Travelling; 2] && pair.are_aware).then_some([0.5; 2]),
        };
        Some(Self { a: pair.a, b: pair.b, toward, room, shares })
    }
}

/// Shares of an excess, by how much each of two adds to it.
fn blame(a: Vec2, b: Vec2, toward: Vec2) -> [f64; 2] {
    let own = [a.dot(toward).max(0.0), (-b.dot(toward)).max(0.0)];
    own.map(|it| if it > 0.0 { it / (own[0] + own[1]) } else { 0.0 })
}

impl Contacts {
    pub fn resolve(
        &mut self,
        members: &[Member],
        pairs: &[Pair],
        surroundings: &mut impl Surroundings,
    ) -> &mut [Outcome] {
        self.moves.clear();
        self.moves.extend(members.iter().map(|it| Move { by: it.wish, ..Move::default() }));
        self.outcomes.clear();
        self.outcomes.extend(members.iter().map(|it| Outcome { to: it.at, ..Outcome::default() }));
        self.limits.clear();
        self.walls.clear();
        let ends = |pair: &Pair| (&members[pair.a as usize], &members[pair.b as usize]);
        self.limits
            .extend(pairs.iter().filter_map(|it| Limit::between(it, ends(it).0, ends(it).1)));
        for _ in 0..ROUNDS {
            self.share_room(members, surroundings);
        }
        for (index, own) in self.moves.iter().enumerate().filter(|(_, it)| it.by != Vec2::default())
        {
            self.outcomes[index].to = surroundings.slide(index, &members[index], own.by);
        }
        self.guard.part(members, pairs, &mut self.outcomes, surroundings);
        &mut self.outcomes
    }

    fn correct(&mut self, index: u32, other: u32, by: Vec2, excess: f64) {
        let own = &mut self.moves[index as usize];
        if own.corrections == 0 {
            self.corrected.push(index);
        }
        own.correction = own.correction + Vec2::new(summable(by.x), summable(by.y));
        own.corrections += 1;
        let (met, other) = (&mut self.outcomes[index as usize].met, Some(other as usize));
        if excess > own.worst || excess == own.worst && other < *met {
            (own.worst, *met) = (excess, other);
        }
    }

    fn correct_pair(&mut self, [a, b]: [u32; 2], toward: Vec2, excess: f64, shares: [f64; 2]) {
        for (own, other, share) in [(a, b, -shares[0]), (b, a, shares[1])] {
            if share != 0.0 {
                self.correct(own, other, toward * (excess * share), excess);
            }
        }
    }

    fn share_room(&mut self, members: &[Member], surroundings: &mut impl Surroundings) {
        for place in 0..self.limits.len() {
            let Limit { a, b, toward, room, shares } = self.limits[place];
            let (a_by, b_by) = (self.moves[a as usize].by, self.moves[b as usize].by);
            let excess = (a_by - b_by).dot(toward) - room;
            if excess > 1e-6 {
                let shares = shares.unwrap_or_else(|| blame(a_by, b_by, toward));
                self.correct_pair([a, b], toward, excess, shares);
            }
        }
        for index in self.corrected.drain(..) {
            let (own, member) = (&mut self.moves[index as usize], &members[index as usize]);
            // Several corrections often say the same, so they are not simply added up.
            let weight = (1.5 / f64::from(own.corrections)).min(1.0);
            own.by = (own.by + own.correction * weight).at_most(member.reach);
            (own.correction, own.corrections) = (Vec2::default(), 0);
            if !std::mem::replace(&mut own.is_crowded, true) {
                let reach = member.radius + member.reach + SKIN;
                surroundings.each_wall(index as usize, member, reach, |toward, distance| {
                    let room = (distance - member.radius - SKIN).max(0.0);
                    self.walls.push(Limit { a: index, b: index, toward, room, shares: None });
                });
            }
        }
        for &Limit { a, toward, room, .. } in &self.walls {
            let by = &mut self.moves[a as usize].by;
            *by = *by - toward * (by.dot(toward) - room).max(0.0);
        }
    }
}
