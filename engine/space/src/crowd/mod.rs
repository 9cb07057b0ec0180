//! Moving many bodies at once: they steer round each other, push by mass, and never overlap.
//!
//! Every step reads only what the one before has left, and sums are exact, so the order of the bodies
//! changes nothing. Nor does a body that comes near no other change how those move.

mod avoidance;
mod contacts;
mod guard;
mod pairs;
#[cfg(test)]
mod tests;

pub use self::avoidance::Custom;
use self::avoidance::Swerve;
use self::contacts::Contacts;
use self::pairs::PairFinder;
use crate::Vec2;

/// Bodies that meet stop about so many metres apart.
const SKIN: f64 = 1.2e-3;

/// Only bodies that move by many times their size in a tick come near so many others.
const MOST_PAIRS: usize = 2_000_000;
const PAIRS_PER_MEMBER: usize = 100;

/// How a body gets about on this tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Manner {
    /// It moves only if it is pushed.
    #[default]
    Standing,
    /// It goes where it points, into whatever is there.
    Driving,
    /// It looks ahead, and gives way.
    Travelling,
}

/// A solid circle. Its lengths are metres, and its moves those of one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    pub at: Vec2,
    pub radius: f64,
    pub manner: Manner,
    /// The move that it would make if it were alone.
    pub wish: Vec2,
    /// The move that it made on the tick before.
    pub last_move: Vec2,
    /// No move of its own, and no push, takes it further.
    pub reach: f64,
    pub goal: Vec2,
    /// How far off that is. It does not mind those who stand there, or beyond.
    pub distance_left: f64,
    /// 1 over its mass, or 0 if nothing pushes it.
    pub lightness: f64,
    /// How much it gives ground to an oncoming stream, from 0 to 1. [`Throng::steer`] works it out from
    /// what it was on the tick before.
    pub yielding: f64,
    /// From 0 to 1, by how long it has been getting nowhere. The more, the further it gives ground.
    pub frustration: f64,
    /// Members of one side know of each other.
    pub side: u32,
}

impl Member {
    /// Two members have nothing to do with each other unless these circles round them overlap.
    #[inline]
    pub fn extent(&self) -> f64 {
        self.radius + self.reach + SKIN + avoidance::foresight(self)
    }
}

/// What else there is around the members, which go by their indices.
pub trait Surroundings {
    /// Whether one knows of another, which is of another side.
    fn knows(&self, member: usize, other: usize) -> bool;
    /// Gives `visit` the direction and distance of each wall within `reach` of a member's centre.
    fn each_wall(
        &mut self,
        index: usize,
        member: &Member,
        reach: f64,
        visit: impl FnMut(Vec2, f64),
    );
    /// Where a move would leave a member if there were only walls, as that place is stored.
    fn slide(&mut self, index: usize, member: &Member, by: Vec2) -> Vec2;
}

/// How a member's move has turned out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub to: Vec2,
    /// The member that held it back or pushed it the most.
    pub met: Option<usize>,
    /// It has gone round others, or waited for them.
    pub has_swerved: bool,
}

/// Two members that could touch on this tick.
#[derive(Clone, Copy, Debug)]
struct Pair {
    a: u32,
    b: u32,
    /// Each knows of the other.
    are_aware: bool,
}

/// The bodies of one tick. It keeps its memory for the next.
#[derive(Debug, Default)]
pub struct Throng {
    pub members: Vec<Member>,
    finder: PairFinder,
    pairs: Vec<Pair>,
    swerves: Vec<Swerve>,
    contacts: Contacts,
}

impl Throng {
    /// Changes the wishes of those that travel, to go round or wait behind others. Returns how many
    /// pairs it has looked at, or `None` if so many are near each other that it has given up.
    pub fn steer(&mut self, custom: Custom, surroundings: &impl Surroundings) -> Option<u64> {
        let Self { members, pairs, swerves, .. } = self;
        let mut looked_at = 0;
        pairs.clear();
        swerves.clear();
        swerves.resize(members.len(), Swerve::default());
        let circles = members.iter().map(|it| (it.at, it.extent()));
        self.finder.each_pair(circles, MOST_PAIRS + PAIRS_PER_MEMBER * members.len(), |a, b| {
            let (first, second) = (&members[a], &members[b]);
            looked_at += u64::from([first.manner, second.manner] != [Manner::Standing; 2]);
            let (line, touching) = (second.at - first.at, first.radius + second.radius);
            let near = touching
                + first.reach
                + second.reach
                + 2.0 * SKIN
                + avoidance::elbow_room(first, second);
            let may_touch = line.dot(line) < near * near;
            let converge = (first.wish - second.wish).dot(line) > 0.0;
            if !may_touch && !converge && first.yielding == 0.0 && second.yielding == 0.0 {
                return;
            }
            let knows = |own, other| first.side == second.side || surroundings.knows(own, other);
            let (a_knows, b_knows) = (knows(a, b), knows(b, a));
            if a_knows {
                swerves[a].mind(first, second, custom);
            }
            if b_knows {
                swerves[b].mind(second, first, custom);
            }
            if may_touch {
                pairs.push(Pair { a: a as u32, b: b as u32, are_aware: a_knows && b_knows });
            }
        })?;
        members.iter_mut().zip(&*swerves).for_each(|(member, swerve)| swerve.apply(member, custom));
        Some(looked_at)
    }

    /// Works out where each member ends, after [`Throng::steer`]. A wish may have been changed since, within
    /// its reach.
    pub fn settle(&mut self, surroundings: &mut impl Surroundings) {
        let outcomes = self.contacts.resolve(&self.members, &self.pairs, surroundings);
        outcomes
            .iter_mut()
            .zip(&self.swerves)
            .for_each(|(it, swerve)| it.has_swerved = swerve.is_any());
    }

    /// By member, after [`Throng::settle`].
    pub fn outcomes(&self) -> &[Outcome] {
        &self.contacts.outcomes
    }
}

/// Rounded so that sums of such numbers are exact, in whatever order they are added.
#[inline]
fn summable(number: f64) -> f64 {
    const SHIFT: f64 = 1.5 * (1_u64 << 24) as f64;
    number + SHIFT - SHIFT
}
