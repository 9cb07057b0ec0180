//! The physics stage: each body works out its move, all move together, and then that is told of.

use quarrel_rules::{Fixed, Stage};
use quarrel_space::Vec2;
use quarrel_space::crowd::{Custom, Manner, Member, Outcome, Surroundings, Throng};

use super::bodies::{self, Goals, LONGEST_SHOVE, Mover};
use super::landmarks;
use super::planning::{self, Planner};
use super::progress::Headway;
use super::reports::{self, Made};
use super::steering::Limits;
use super::surroundings::{Atlas, Scene};
use crate::space::roads;
use crate::tick::lineup::Lineup;
use crate::tick::resources::{self, Work};
use crate::tick::toss::Toss;
use crate::units::motion;
use crate::{Cause, Tick, UnitId, World};

/// What the stage keeps from tick to tick, for its memory alone.
#[derive(Default)]
pub(super) struct Scratch(Option<Box<Lists>>);

#[derive(Default)]
struct Lists {
    /// The solid ones come first, and are the first members of the throng. Those that stand follow there.
    movers: Vec<Mover>,
    /// Of the members, and then of the movers that are not solid.
    ids: Vec<UnitId>,
    throng: Throng,
    /// The movers that are not solid.
    loners: Vec<Member>,
    goals: Goals,
    met: Vec<Option<Option<UnitId>>>,
    made: Vec<Made>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl std::fmt::Debug for Scratch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Scratch")
    }
}

/// Whether a body is one that others bump into as they move. A building is rather a wall to them.
#[inline]
fn jostles(world: &World, id: UnitId) -> bool {
    let build = world[id].derived.build();
    build.solid && build.half.is_none()
}

/// The rules of the road. A new coin decides them from time to time, so that no stream waits for ever.
fn custom(world: &World) -> Custom {
    const SECONDS: f64 = 120.0;
    let spell = f64::from(world.tick()) / world.rules.game.ticks_per_second.to_f64() / SECONDS;
    Custom::from_bits(Toss::lasting(world).of_place(quarrel_space::Point::new(spell as i32, -1)))
}

#[inline(never)]
pub(crate) fn run(tick: &mut Tick<'_>) {
    if !motion::are_any(&tick.world.units) || !tick.world.space.has_bearings() {
        return;
    }
    landmarks::remember(tick.world);
    let mut lists = tick.world.travel.scratch.0.take().unwrap_or_default();
    let world = &*tick.world;
    lists.ids.clear();
    lists.ids.extend(world.units.living().filter(|&id| bodies::is_astir(world, &world[id])));
    if !lists.ids.is_empty() {
        lists.ids.sort_by_key(|&id| !jostles(world, id));
        lists.movers.extend(lists.ids.iter().filter_map(|&id| Mover::prepare(tick, id)));
        let (weighed, (searched, pairs)) = (tick.world.weighed.take(), lists.work_out(tick.world));
        let blamed =
            lists.movers.first().map(|it| (it.id, it.journey.as_ref().map(|it| it.ability)));
        let cause = Cause {
            source: blamed.map(|it| it.0),
            ability: blamed.and_then(|it| it.1),
            ..Cause::default()
        };
        let news = Vec::from_iter(lists.made.drain(..).filter_map(|made| {
            let mover = made.mover.map(|place| &mut lists.movers[place]);
            reports::make_move(tick.world, made, mover)
        }));
        lists.movers.clear();
        reports::tell_all(tick, news);
        for work in [Work::Look(weighed), Work::Search(searched / 4), Work::Jostle(pairs)] {
            resources::work(tick, work, &cause);
        }
    }
    tick.world.travel.scratch.0 = Some(lists);
}

impl Lists {
    /// Works out every move, and changes nothing in the world. Returns the work of the searches, and
    /// how many pairs of bodies were near each other.
    fn work_out(&mut self, world: &World) -> (u64, u64) {
        let mut atlas = Atlas::new(world);
        self.goals.note(world, &self.movers);
        let searched = self.find_ways(&mut atlas);
        let solid = self.movers.partition_point(|it| jostles(world, it.id));
        self.gather(world, solid);
        let Self { movers, ids, throng, loners, goals, met, made } = self;
        met.clear();
        met.resize(ids.len(), None);
        let mut scene = Scene { atlas: &mut atlas, ids, met };
        let Some(pairs) = throng.steer(custom(world), &scene) else {
            // Nobody moves, and the work is enough to end the match.
            let stays = |(place, it): (usize, &Mover)| Made {
                id: it.id,
                mover: Some(place),
                to: world[it.id].at,
                ..Made::default()
            };
            made.extend(movers.iter().enumerate().map(stays));
            return (searched, u64::MAX / 2);
        };
        let members = throng.members[..solid].iter_mut().chain(&mut *loners);
        for (mover, member) in
            movers.iter_mut().zip(members).filter(|(_, it)| it.manner == Manner::Travelling)
        {
            (mover.heading, member.wish) =
                mover.limits.carry_out(mover.heading, member.wish, member.distance_left);
        }
        throng.settle(&mut scene);
        let (count, outcomes) = (throng.members.len(), throng.outcomes());
        for (index, member) in throng.members.iter().chain(&*loners).enumerate() {
            let outcome = match outcomes.get(index) {
                Some(&outcome) => outcome,
                None if member.wish == Vec2::default() => {
                    Outcome { to: member.at, ..Outcome::default() }
                }
                None => {
                    Outcome { to: scene.slide(index, member, member.wish), ..Outcome::default() }
                }
            };
            let mover =
                (index < solid).then_some(index).or(index.checked_sub(count).map(|it| solid + it));
            if mover.is_none() && outcome.to == member.at {
                continue;
            }
            let met = outcome.met.map(|it| Some(ids[it])).or(scene.met[index]);
            let (id, metres) = (ids[index], (outcome.to - member.at).length());
            let mut own = Made {
                id,
                mover,
                to: outcome.to.point(),
                metres,
                wished: member.wish.length(),
                met,
                has_turned: false,
                ending: None,
            };
            if let Some(Mover { journey: Some(journey), cost, .. }) =
                mover.map(|it| &mut movers[it])
            {
                own.has_turned =
                    journey.way.as_mut().is_some_and(|way| way.pass(outcome.to, metres));
                journey.was_held = met.is_some() || outcome.has_swerved;
                journey.yielding = (member.yielding * 255.0) as u8;
                let headway = Headway { world, goals, id, at: outcome.to, met: met.flatten() };
                own.ending =
                    headway.follow(journey).or_else(|| headway.run_dry(journey, metres * *cost));
            }
            made.push(own);
        }
        (searched, pairs)
    }

    /// Sees to each mover's way and limits. Returns the work of the searches.
    fn find_ways(&mut self, atlas: &mut Atlas<'_>) -> u64 {
        let (world, mut unplanned) = (atlas.world, Vec::new());
        for (place, mover) in self.movers.iter_mut().enumerate() {
            if mover.journey.is_none() && mover.drive == Fixed::ZERO {
                continue;
            }
            let (unit, build) = (&world[mover.id], world[mover.id].derived.build());
            mover.cost = roads::cost_under(world, mover.id);
            let Some(journey) = &mut mover.journey else { continue };
            let Some(roads) = atlas.roads(Some(unit.team), build) else { continue };
            mover.limits = Limits::of(world, unit, mover.drive, mover.cost);
            journey.is_paused |= mover.limits.is_stranded();
            if let Some(pool) = journey.fare(&world.rules) {
                mover.limits.pace =
                    mover.limits.pace.min(world.stat(unit, pool).to_f64() / mover.cost);
            }
            if !journey.is_paused {
                planning::review(world, mover.id, journey, roads);
                unplanned.extend(journey.way.is_none().then_some(place));
            }
        }
        if unplanned.len() > 1 {
            let lineup = Lineup::of(world, Stage::Physics);
            unplanned.sort_by_cached_key(|&place| lineup.rank(&world.units, self.movers[place].id));
        }
        let (mut planner, mut work) = (Planner::default(), 0);
        for place in unplanned {
            let Mover { id, journey: Some(journey), .. } = &mut self.movers[place] else {
                continue;
            };
            if let Some(roads) = atlas.roads(Some(world[*id].team), world[*id].derived.build()) {
                work += planner.plan(world, &self.goals, *id, journey, roads);
            }
        }
        work
    }

    /// Lists the members of the throng: the first `solid` movers, and the bodies that stand.
    fn gather(&mut self, world: &World, solid: usize) {
        /// Where fewer than one in so many bodies move, only those near them are looked at.
        const FEW: usize = 8;
        let (members, ids) = (&mut self.throng.members, &mut self.ids);
        members.clear();
        members.extend(self.movers[..solid].iter().map(|it| it.member(world)));
        ids.clear();
        ids.extend(self.movers[..solid].iter().map(|it| it.id));
        let stands = |id: UnitId| {
            jostles(world, id)
                && self.movers[..solid].binary_search_by_key(&id, |it| it.id).is_err()
        };
        let living = world.units.listed_living().len();
        if world.takes_shortcuts && solid * FEW < living {
            let (mut found, mut open) = (std::collections::BTreeSet::new(), members.clone());
            while let Some(member) = open.pop() {
                if member.reach > 0.0 {
                    roads::each_body_near(
                        world,
                        member.at,
                        member.extent() + LONGEST_SHOVE + 0.01,
                        |id| {
                            open.extend(
                                (stands(id) && found.insert(id))
                                    .then(|| bodies::standing(world, id)),
                            );
                        },
                    );
                }
            }
            ids.extend(found);
        } else if solid < living {
            ids.extend(world.units.living().filter(|&id| stands(id)));
        }
        members.extend(ids[solid..].iter().map(|&id| bodies::standing(world, id)));
        self.loners.clear();
        self.loners.extend(self.movers[solid..].iter().map(|it| it.member(world)));
        ids.extend(self.movers[solid..].iter().map(|it| it.id));
    }
}
