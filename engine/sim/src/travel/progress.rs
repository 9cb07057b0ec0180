//! How far a traveller has got: whether it is there, or is getting nowhere.

use quarrel_rules::{Fixed, Ticks};
use quarrel_space::{Point, Vec2};

use super::bodies::Goals;
use super::journey::{Ending, Journey, Struggle};
use super::planning::bodies_near;
use crate::space::Roads;
use crate::tick::toss::{Toss, occasion};
use crate::{UnitId, World};

/// A body this many metres from the end of its way is there.
const THERE: f64 = 2e-3;
/// It stalls each time that it has been held back for so many seconds without getting on.
const SECONDS_TO_STALL: f64 = 1.0;
/// It gives up after so many stalls in a row: against bodies that stand, and against any.
const MOST_STALLS: [u32; 2] = [30, 300];
/// Bodies can wedge each other in a gap. After so many stalls, one in so many that are stuck fast steps back.
const STALLS_TO_WEDGE: u32 = 6;
const STEPS_BACK: usize = 8;
/// A goal is crowded if bodies cover this share of the circle round it that reaches to the traveller.
const CROWDED: f64 = 0.125;
/// It asks that after so many detours that have brought it no nearer. After more, a lesser share will do
/// if the goal is in view.
const DETOURS_TO_TIRE: u32 = 3;
const DETOURS_TO_SETTLE: u32 = 8;
const SPARSE: f64 = 0.03;

/// A body's move on this tick.
#[derive(Clone, Copy)]
pub(super) struct Headway<'a> {
    pub world: &'a World,
    pub goals: &'a Goals,
    pub id: UnitId,
    /// Where it has got to.
    pub at: Vec2,
    /// The body that it has run into.
    pub met: Option<UnitId>,
}

impl Struggle {
    /// From 0, which lasts for two stalls, to 1 after twelve.
    pub fn frustration(&self) -> f64 {
        f64::from(self.stalls.saturating_sub(2).min(10)) / 10.0
    }
}

impl Headway<'_> {
    /// Moves a journey on. Returns how it has ended, if it has.
    #[inline]
    pub fn follow(self, journey: &mut Journey) -> Option<Ending> {
        let way = journey.way.as_ref().filter(|_| journey.is_under_way())?;
        let left = way.length(self.at, if journey.was_held { f64::MAX } else { THERE });
        let ending = match way.ending {
            Ending::Blocked if left <= THERE => self.wait(journey),
            // What barred its way may have gone since it set out.
            Ending::NoPath if left <= THERE && way.planned_on != self.world.tick() => {
                journey.way = None;
                None
            }
            ending if left <= THERE => Some(ending),
            _ if journey.was_held => self.struggle(journey, left),
            _ => None,
        }?;
        (journey.struggle, journey.detours) = Default::default();
        if ending == Ending::Arrived
            && let Some(next) = journey.later.pop_front()
        {
            (journey.to, journey.way) = (next, None);
            return None;
        }
        Some(ending)
    }

    /// Ends a journey that pays its way, if this tick's fare takes all that is left.
    #[inline]
    pub fn run_dry(self, journey: &Journey, fare: f64) -> Option<Ending> {
        let pool = journey.fare(&self.world.rules).filter(|_| journey.is_under_way())?;
        (self.world.stat(&self.world[self.id], pool).to_f64() <= fare + 1e-3)
            .then_some(Ending::Spent)
    }

    fn radius(self, id: UnitId) -> f64 {
        self.world[id].derived.build().radius
    }

    fn struggle(self, journey: &mut Journey, left: f64) -> Option<Ending> {
        let (ending, radius) = (journey.way.as_ref()?.ending, self.radius(self.id));
        let stands_on_goal = |other: UnitId| {
            let gap = (Vec2::from(self.world[other].at) - journey.to.into()).length();
            Some(other) == journey.quarry
                || self.goals.of(other).is_none() && gap < self.radius(other) + radius / 2.0
        };
        // Many may be making for one waypoint, and none of them needs to stand on it.
        let passes_waypoint =
            !journey.later.is_empty() && left < 2.0 + 4.0 * radius && ending == Ending::Arrived;
        if passes_waypoint || self.met.is_some_and(stands_on_goal) {
            return Some(Ending::Arrived);
        }
        let own = &mut journey.struggle;
        match own.least_left.map(Fixed::to_f64) {
            Some(least) if left > least - radius / 2.0 => return self.wait(journey),
            Some(_) if ending != Ending::Blocked => *own = Struggle::default(),
            _ => own.ticks = 0,
        }
        own.least_left = Fixed::from_f64(left);
        None
    }

    /// Counts a tick on which it has not got on.
    fn wait(self, journey: &mut Journey) -> Option<Ending> {
        let patience = self.world.rules.game.ticks_per_second.to_f64() * SECONDS_TO_STALL;
        journey.struggle.ticks = journey.struggle.ticks.saturating_add(1);
        if journey.struggle.ticks < (patience as Ticks).max(3) { None } else { self.stall(journey) }
    }

    #[cold]
    fn stall(self, journey: &mut Journey) -> Option<Ending> {
        let (Self { world, id, at, .. }, way, stalls) =
            (self, journey.way.as_ref()?, journey.struggle.stalls);
        let (is_walled, is_blocked) = (way.ending == Ending::NoPath, way.ending == Ending::Blocked);
        let end = if is_walled { *way.places.first()? } else { journey.to };
        let detours = journey.detours.map_or(0, |(_, count)| count);
        let roads = || Roads::new(world, Some(world[id].team), world[id].derived.build());
        let is_in_view = || roads().is_some_and(|it| it.is_open(0.0, at, end.into()));
        let share = if detours >= DETOURS_TO_SETTLE && is_in_view() { SPARSE } else { CROWDED };
        if (is_blocked || stalls > 1 || detours >= DETOURS_TO_TIRE)
            && self.is_crowded(journey, end, share)
        {
            return Some(if is_walled { Ending::NoPath } else { Ending::Arrived });
        } else if stalls >= MOST_STALLS[usize::from(!is_blocked)] {
            return Some(if is_walled { Ending::NoPath } else { Ending::Blocked });
        }
        let is_stuck_fast = journey
            .struggle
            .stalled_at
            .is_some_and(|it| (at - it.into()).length() < self.radius(id) / 4.0);
        let steps_back =
            || Toss::new(world, occasion::WAIT).by(world.units.lot(id)).below(STEPS_BACK) == 0;
        if is_stuck_fast && !is_blocked && stalls >= STALLS_TO_WEDGE && steps_back() {
            journey.yielding = u8::MAX;
        }
        let near = bodies_near(
            world,
            id,
            at.point(),
            4.0 * self.radius(id) + self.met.map_or(0.0, |it| self.radius(it)),
        );
        let wants_detour = is_blocked || near.into_iter().any(|it| self.goals.of(it).is_none());
        let stalled_at = Some(at.point());
        journey.struggle =
            Struggle { ticks: 0, stalls: stalls + 1, stalled_at, wants_detour, ..journey.struggle };
        if let Some(gap) = Fixed::from_f64((at - end.into()).length()).filter(|_| wants_detour) {
            let is_no_nearer =
                |&(least, _): &(Fixed, u32)| (least - gap).to_f64() < 2.0 * self.radius(id);
            let before = journey.detours.filter(is_no_nearer);
            journey.detours =
                Some(before.map_or((gap, 0), |(least, count)| (least, count.saturating_add(1))));
        }
        if wants_detour || is_walled {
            journey.way = None;
        }
        None
    }

    /// Whether those who stand round a goal, or are making for it too, leave no room to get nearer.
    fn is_crowded(self, journey: &Journey, goal: Point, share: f64) -> bool {
        /// No crowd is taken to be wider than so many of its own radii.
        const WIDEST: f64 = 200.0;
        let (Self { world, id, .. }, gap) = (self, (Vec2::from(goal) - self.at).length());
        let stays = |&other: &UnitId| {
            self.goals
                .of(other)
                .is_none_or(|to| to == journey.to && world[other].team == world[id].team)
        };
        let inner = (gap - self.radius(id)).max(0.0);
        // Its middle must be crowded too, which is far quicker to learn.
        gap <= WIDEST * self.radius(id)
            && [inner / 8.0, inner].into_iter().all(|reach| {
                let near =
                    bodies_near(world, id, goal, reach + self.radius(id)).into_iter().filter(stays);
                let areas =
                    near.filter_map(|it| Fixed::from_f64(self.radius(it) * self.radius(it)));
                reach < inner && reach < 4.0 * self.radius(id)
                    || areas.fold(Fixed::ZERO, |a, b| a + b).to_f64() >= share * reach * reach
            })
    }
}
