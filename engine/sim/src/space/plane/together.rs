//! Steps on the plane that are taken at the same moment. All set out at once and would end at once. A
//! body stops when it runs into another, and one that is run into goes on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use quarrel_rules::Outcome;
use quarrel_space::{Figure, Metric, Point, Sweep, Tiers, Vec2};

use crate::space::moves::Extent;
use crate::space::{Body, Slide, Stride};
use crate::tick::toss::{Toss, occasion};
use crate::{UnitId, World, units};

/// How many metres apart two bodies stop.
const GAP: f64 = 1e-3;

/// If steps could each meet more others than this, on average, they are taken in the order of a toss.
const MOST_NEIGHBOURS: usize = 128;

struct Walker {
    body: Body,
    /// Its whole step, which takes from time 0 to time 1.
    by: Vec2,
    /// When it stops, and where.
    until: f64,
    end: Point,
    /// The others that it could meet, by their places in the list.
    near: Vec<usize>,
}

impl Walker {
    fn at(&self, time: f64) -> Vec2 {
        self.by * time.min(self.until) + self.body.at.into()
    }

    fn velocity(&self, time: f64) -> Vec2 {
        if time < self.until { self.by } else { Vec2::default() }
    }

    /// When it first runs into another while it is still moving, if it does.
    fn runs_into(&self, other: &Self) -> Option<f64> {
        let both_move_until = self.until.min(other.until);
        [(0.0, both_move_until), (both_move_until, self.until)].into_iter().find_map(
            |(start, end)| {
                let closing = self.by - other.velocity(start);
                let (toward, speed) = (closing.unit().filter(|_| start < end)?, closing.length());
                let radius = self.body.build.radius + GAP;
                let sweep =
                    Sweep { from: self.at(start), toward, distance: speed * (end - start), radius };
                let contact = sweep.meets_circle(other.at(start), other.body.build.radius)?;
                let time = start + contact.distance / speed;
                (self.by.dot(contact.normal) < -1e-9 && time < self.until).then_some(time)
            },
        )
    }
}

/// Takes every stride to its end.
pub fn step(world: &mut World, strides: &mut BTreeMap<UnitId, Stride>) {
    let mut walkers = set_out(world, strides);
    if find_neighbours(world, &mut walkers).is_none() {
        return step_in_turn(world, &walkers, strides);
    }
    stop_at_meetings(&mut walkers, strides);
    turn_back_overlaps(world, &mut walkers, strides);
    for walker in &walkers {
        let gone = world.space.distance(Metric::Euclidean, walker.body.at, walker.end);
        strides.entry(walker.body.id).and_modify(|stride| stride.report.amount = gone);
    }
    let moved = walkers.iter().filter(|it| it.end != it.body.at).map(|it| (it.body.id, it.end));
    units::place_together(world, &moved.collect());
}

/// How far each would get with only terrain and those that stand in its way. A toss orders the list.
fn set_out(world: &World, strides: &mut BTreeMap<UnitId, Stride>) -> Vec<Walker> {
    let walks = |id: &UnitId| world[*id].derived.build().half.is_none();
    let (mut ids, mut walkers) = (Vec::from_iter(strides.keys().copied()), Vec::new());
    let toss = Toss::new(world, occasion::STEPS);
    ids.sort_by_cached_key(|&id| toss.of_unit(world.units.lot(id)));
    for id in ids {
        let (body, way) = (world.units.body(id), strides[&id].wanted);
        let stands = |other| !strides.contains_key(&other) || !walks(&other);
        let Slide { to, report } = world.space.slide(&body, way, stands);
        strides.entry(id).and_modify(|stride| stride.report = report);
        if let (Extent::Metres(whole), true) = (way.0, walks(&id)) {
            let gone = Vec2::from(to) - body.at.into();
            let until = match report.outcome {
                Outcome::Done => 1.0,
                _ => (gone.length() / whole.length()).min(1.0),
            };
            let by = if until > 0.0 { gone * until.recip() } else { Vec2::default() };
            walkers.push(Walker { body, by, until, end: to, near: Vec::new() });
        }
    }
    walkers
}

/// `None` if too many ways cross.
fn find_neighbours(world: &World, walkers: &mut [Walker]) -> Option<()> {
    let mut ways = Tiers::new(world.space.plane()?.terrain().size());
    let mut pairs_left = MOST_NEIGHBOURS * walkers.len();
    for place in 0..walkers.len() {
        let Walker { body, end, .. } = walkers[place];
        if !body.build.solid {
            continue;
        }
        let (from, to) = (Vec2::from(body.at), Vec2::from(end));
        let way =
            Figure::circle((from + to) * 0.5, (to - from).length() / 2.0 + body.build.radius + GAP);
        for other in Vec::from_iter(ways.overlapping(way).map(|it| it.item)) {
            pairs_left = pairs_left.checked_sub(1)?;
            walkers[place].near.push(other);
            walkers[other].near.push(place);
        }
        ways.insert(place, way, place);
    }
    Some(())
}

fn step_in_turn(world: &mut World, walkers: &[Walker], strides: &mut BTreeMap<UnitId, Stride>) {
    for Walker { body, .. } in walkers {
        let Some(stride) = strides.get_mut(&body.id) else { continue };
        let Slide { to, report } = world.space.slide(body, stride.wanted, |_| true);
        stride.report = report;
        if to != body.at {
            units::place(world, body.id, to);
        }
    }
}

/// Takes the meetings in the order of time, since each may prevent or cause later ones.
fn stop_at_meetings(walkers: &mut [Walker], strides: &mut BTreeMap<UnitId, Stride>) {
    // A time is never negative, so its bits are in order. Adding 0 makes a -0 into 0.
    let meeting = |walkers: &[Walker], own: usize, other: usize| {
        let time = walkers[own].runs_into(&walkers[other])?;
        Some(Reverse(((time + 0.0).to_bits(), own, other)))
    };
    let pairs =
        (0..walkers.len()).flat_map(|own| walkers[own].near.iter().map(move |&it| (own, it)));
    let mut queue = BinaryHeap::from_iter(pairs.filter_map(|(own, it)| meeting(walkers, own, it)));
    while let Some(next @ Reverse((bits, own, other))) = queue.pop() {
        if meeting(walkers, own, other) != Some(next) {
            continue;
        }
        // Two that run into each other both stop, whichever is taken first.
        let time = f64::from_bits(bits);
        let is_mutual = walkers[other].runs_into(&walkers[own]).is_some_and(|it| it <= time + 1e-9);
        for (stopped, by) in
            [(own, other), (other, own)].into_iter().take(1 + usize::from(is_mutual))
        {
            let (met, walker) = (walkers[by].body.id, &mut walkers[stopped]);
            (walker.end, walker.until) = (walker.at(time).point(), time);
            strides.entry(walker.body.id).and_modify(|it| it.stop(Outcome::Unit, Some(met)));
            let behind = walkers[stopped].near.iter();
            queue.extend(behind.filter_map(|&it| meeting(walkers, it, stopped)));
        }
    }
}

/// Bodies that began in touch can overlap once their places are rounded. They stay where they were, and so does
/// any that would then overlap them.
fn turn_back_overlaps(
    world: &World,
    walkers: &mut [Walker],
    strides: &mut BTreeMap<UnitId, Stride>,
) {
    let mut doubtful = Vec::from_iter(0..walkers.len());
    while !doubtful.is_empty() {
        let figure = |it: &Walker| it.body.build.figure(it.end);
        let obstacle_of = |own: usize| {
            let walker = Some(&walkers[own]).filter(|it| it.end != it.body.at)?;
            let mut others = walker.near.iter().map(|&it| &walkers[it]);
            let other = others.find(|it| figure(it).overlaps(&figure(walker))).map(|it| it.body.id);
            let stands = |id| !strides.contains_key(&id);
            (other.is_some() || !world.space.has_room(walker.body.build, walker.end, stands))
                .then_some((own, other))
        };
        let turned = Vec::from_iter(doubtful.drain(..).filter_map(obstacle_of));
        for (own, other) in turned {
            let (walker, outcome) =
                (&mut walkers[own], other.map_or(Outcome::Wall, |_| Outcome::Unit));
            walker.end = walker.body.at;
            strides.entry(walker.body.id).and_modify(|stride| stride.stop(outcome, other));
            doubtful.extend(&walker.near);
        }
        doubtful.sort_unstable();
        doubtful.dedup();
    }
}
