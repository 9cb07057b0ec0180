//! Drawing a tick that was recorded with its events alone.
//!
//! Events tell where units are, their hp, statuses, items and stats, and when shots and areas come
//! and go. What goes on between two events is read from the rules, where those give a plain number.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, HP, Id, Name, Stat, Ticks};
use quarrel_sim::delivery::sketch::{self, Launch};
use quarrel_sim::events::{Extra, NamedData, StatusEnd};
use quarrel_sim::space::Flight;
use quarrel_sim::units::pose::{self, PosedStatus};
use quarrel_sim::{UnitId, World};
use quarrel_space::Point;

use super::cast::Cast;
use super::change::{fixed, id_of, implied, point, put};
use super::scenery::{Area, Homing, Scenery, Shot};
use crate::Event;

pub struct Inference {
    /// The projectiles whose course is known.
    flights: BTreeMap<u64, Flight>,
    areas: BTreeMap<u64, sketch::AreaHabits>,
    /// Units with a status that starts on the next tick.
    waiting: Vec<UnitId>,
    /// The unit that each use of this tick was aimed at.
    targets: BTreeMap<u64, UnitId>,
    bounces: Vec<Bounce>,
}

/// A projectile has met a wall on this tick, or an area has turned it and taken it for `team`.
struct Bounce {
    id: u64,
    at: Point,
    team: Option<Name>,
}

impl Inference {
    pub fn new(world: &World) -> Self {
        let is_waiting = |id: &UnitId| world[*id].extras().statuses.iter().any(|it| !it.active);
        Self {
            flights: world.projectiles.iter().map(|shot| (shot.serial, shot.flight)).collect(),
            areas: sketch::habits_of_areas(world).collect(),
            waiting: world.units.living().filter(is_waiting).collect(),
            targets: BTreeMap::new(),
            bounces: Vec::new(),
        }
    }

    pub fn add_tick(&mut self, cast: &mut Cast, scenery: &mut Scenery, events: &[Event]) {
        for id in self.waiting.drain(..) {
            cast.pose_mut(id).statuses.values_mut().for_each(|status| status.active = true);
        }
        self.targets.clear();
        for event in events {
            // One that names something unknown shows nothing, and is no reason to lose the rest.
            _ = self.follow_unit(cast, event);
            _ = self.follow_delivery(cast.world(), scenery, event);
        }
        cast.refresh();
        for id in Vec::from_iter(pose::drifting(cast.world())) {
            let (pose, world) = cast.pose_and_world(id);
            pose::drift(world, id, pose);
        }
        cast.refresh();
        self.fly(cast.world(), scenery);
        for (id, habits) in &self.areas {
            if let (Some(area), Some(unit)) = (scenery.areas.get_mut(id), habits.follows) {
                area.at = cast.world()[unit].at;
            }
        }
    }

    fn follow_unit(&mut self, cast: &mut Cast, event: &Event) -> Option<()> {
        if let Some((id, change)) = implied(cast.world(), event) {
            change.apply(cast.pose_mut(id));
            return Some(());
        }
        let data = &event.named().data;
        if let NamedData::Spawned { .. } = data {
            return spawn(cast, data);
        }
        let id = cast.world().unit_named(event["unit"].as_str()?)?;
        let (pose, world) = cast.pose_and_world(id);
        match data {
            NamedData::Died { .. } => {
                pose.hp = Fixed::ZERO;
                pose.leave();
            }
            NamedData::Removed { .. } => pose.leave(),
            NamedData::Used { ability, target, r#use, .. } => {
                put(&mut self.targets, *r#use, unit(world, target));
                let named = id_of(world, ability)?;
                for (pool, amount) in sketch::costs(world, id, named) {
                    pose.add_to_pool(&world[id], pool, -amount);
                }
                let (ability, wait) = sketch::wait_after_use(world, id, named)?;
                pose.set_wait(ability, world.tick(), wait);
            }
            NamedData::StatusAdded { status, source, until, renewed, .. } => {
                let (status, giver) = (id_of(world, status)?, unit(world, source));
                let team = giver.map_or(quarrel_sim::teams::NO_TEAM, |giver| world[giver].team);
                let held = pose.statuses.iter().find(|(_, held)| *renewed && held.status == status);
                let (serial, active) = match held {
                    Some((&serial, held)) => (serial, held.active),
                    None => {
                        let last = pose.statuses.keys().next_back();
                        (
                            last.map_or(0, |last| last.saturating_add(1)),
                            !world.rules[status].next_tick,
                        )
                    }
                };
                pose.statuses
                    .insert(serial, PosedStatus { status, active, until: *until, giver, team });
                self.waiting.extend((!active).then_some(id));
            }
            NamedData::StatusEnded { status, reason, .. } => {
                let status = id_of(world, status)?;
                let mut copies = pose.statuses.iter().filter(|(_, held)| held.status == status);
                let end = |held: &PosedStatus| held.until.unwrap_or(Ticks::MAX);
                let (&serial, _) = match reason {
                    StatusEnd::Expired => copies.min_by_key(|(_, held)| end(held))?,
                    StatusEnd::Left => copies.max_by_key(|(_, held)| end(held))?,
                    _ => copies.next()?,
                };
                pose.statuses.remove(&serial);
            }
            NamedData::StatChanged { stat, base, .. } => {
                pose.bases.insert(id_of(world, stat)?, fixed(base)?);
            }
            NamedData::ItemsChanged { item, count, .. } => {
                put(&mut pose.items, id_of(world, item)?, (*count > 0).then_some(*count));
            }
            NamedData::Equipped { item, slot, .. } => {
                pose.equipped.insert(slot.clone(), id_of(world, item)?);
            }
            NamedData::Unequipped { slot, .. } => _ = pose.equipped.remove(slot),
            NamedData::Selected { style: Extra::Present(style), .. } => {
                pose.style.clone_from(style)
            }
            NamedData::Selected { ability: Extra::Present(ability), .. } => {
                pose.selected = ability.as_ref().and_then(|name| id_of(world, name));
            }
            _ => {}
        }
        Some(())
    }

    fn follow_delivery(
        &mut self,
        world: &World,
        scenery: &mut Scenery,
        event: &Event,
    ) -> Option<()> {
        match &event.named().data {
            data @ NamedData::Launched { .. } => return self.launch(world, scenery, data),
            NamedData::Bounced { source, id, at, .. } => {
                let team = team_of(world, unit(world, source));
                self.bounces.push(Bounce { id: *id, at: point(world, at)?, team });
            }
            NamedData::Spent { id, .. } => {
                scenery.set_shot(*id, None);
                self.flights.remove(id);
            }
            NamedData::AreaAdded {
                source, ability, at, id, r#use, radius, strikes, until, ..
            } => {
                let (user, at) = (unit(world, source), point(world, at)?);
                let used = sketch::delivered_by(world, user, id_of(world, ability.as_ref()?)?);
                let target = self.targets.get(r#use).copied();
                self.areas.insert(*id, sketch::habits(world, user, used, target, (*until)?)?);
                let (ability, team) = (Some(world.rules.name(used).clone()), team_of(world, user));
                let (radius, strikes) = (fixed(radius)?, *strikes);
                scenery.areas.insert(*id, Area { ability, team, at, radius, strikes, from: None });
            }
            NamedData::AreaStruck { id: Some(id), at, .. } => {
                let (area, habits) = (scenery.areas.get_mut(id)?, self.areas.get(id)?);
                let next = habits.interval.and_then(|interval| world.tick().checked_add(interval));
                (area.at, area.strikes) =
                    (point(world, at)?, next.filter(|it| *it <= habits.until));
            }
            NamedData::AreaEnded { id, .. } => {
                scenery.areas.remove(id);
                self.areas.remove(id);
            }
            _ => {}
        }
        Some(())
    }

    fn launch(&mut self, world: &World, scenery: &mut Scenery, data: &NamedData) -> Option<()> {
        let NamedData::Launched { source, ability, target, from, to, bearing, lands, id, .. } =
            data
        else {
            return None;
        };
        let (&Extra::Present(id), user, from) = (id, unit(world, source), point(world, from)?)
        else {
            return None;
        };
        let ability = sketch::delivered_by(world, user, id_of(world, ability.as_ref()?)?);
        let mut homing = None;
        if let (Extra::Present(target), &Extra::Present(lands)) = (target, lands) {
            let target = target.clone()?;
            homing = Some(Homing { target, from, launched: world.tick(), lands });
        } else {
            let bearing = match bearing {
                Extra::Present(Some(bearing)) => fixed(bearing),
                _ => None,
            };
            let to = to.as_ref().and_then(|to| point(world, to));
            let flight = sketch::flight(world, &Launch { user, ability, from, to, bearing });
            put(&mut self.flights, id, flight);
        }
        let (ability, team) = (Some(world.rules.name(ability).clone()), team_of(world, user));
        scenery
            .set_shot(id, Some(Shot { ability, team, at: world.space.coordinates(from), homing }));
        Some(())
    }

    fn fly(&mut self, world: &World, scenery: &mut Scenery) {
        scenery.drop_landed(world.tick());
        let mut bounced = BTreeMap::new();
        for (&id, flight) in &mut self.flights {
            bounced.extend(sketch::fly(world, flight).then(|| (id, flight.course.at())));
            scenery.correct_shot(id, flight.position().into());
        }
        // No event says where a shot that an area has turned is heading, so it stays where it was seen.
        for Bounce { id, at, team } in self.bounces.drain(..) {
            if let Some(shot) = scenery.shot(id).filter(|_| bounced.get(&id) != Some(&at)) {
                let turned = Shot { at: world.space.coordinates(at), team, ..shot.clone() };
                scenery.set_shot(id, Some(turned));
                self.flights.remove(&id);
            }
        }
    }
}

/// No event says what an admin has set a pool to, but the tick's inputs do.
pub fn set_pool(cast: &mut Cast, unit: &str, stat: &str, value: f64) -> Option<()> {
    let world = cast.world();
    let pool = id_of(world, stat).filter(|&id: &Id<Stat>| world.rules[id].pool)?;
    let (id, value) = (world.unit_named(unit)?, Fixed::from_f64(value)?.max(Fixed::ZERO));
    match cast.pose_mut(id) {
        pose if pool == HP => pose.hp = value,
        pose => _ = pose.pools.insert(pool, value),
    }
    Some(())
}

fn spawn(cast: &mut Cast, data: &NamedData) -> Option<()> {
    let NamedData::Spawned { unit: name, r#type, team, at, source, .. } = data else { return None };
    let world = cast.world();
    let (kind, at, source) = (id_of(world, r#type)?, point(world, at)?, unit(world, source));
    let owner = source.map(|source| world.units.owner_of(source));
    let heading = source.and_then(|source| quarrel_sim::units::motion::heading(&world[source]));
    let (team, id) = (cast.team(team.as_ref()), cast.enter(name, kind)?);
    cast.outfit(id, heading.unwrap_or_default());
    let pose = cast.pose_mut(id);
    (pose.team, pose.at, pose.owner) = (team, at, owner);
    // Its own shots may follow on this tick, and take its team.
    cast.refresh();
    Some(())
}

fn unit(world: &World, name: &Option<Name>) -> Option<UnitId> {
    world.unit_named(name.as_ref()?)
}

fn team_of(world: &World, unit: Option<UnitId>) -> Option<Name> {
    world.teams.name(world[unit?].team).cloned()
}
