//! All that a drawing shows besides its units. [`Shot`], [`Area`] and [`Published`] are stored
//! formats, as lists of their fields.

use std::collections::BTreeMap;

use quarrel_rules::{Audience, Fixed, Name, Ticks};
use quarrel_sim::delivery::{self, HomingShot, sketch};
use quarrel_sim::teams::Seat;
use quarrel_sim::{TeamId, UseContext, World, perception};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::change::{id_of, point, put};
use crate::game::views::view::homing_place;
use crate::{AreaView, Event, ShotView, View};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub ability: Option<Name>,
    pub team: Option<Name>,
    /// Where a projectile is. A homing shot's place follows from its course.
    pub at: [f64; 2],
    pub homing: Option<Homing>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Homing {
    pub target: Name,
    pub from: Point,
    pub launched: Ticks,
    pub lands: Ticks,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub ability: Option<Name>,
    pub team: Option<Name>,
    pub at: Point,
    pub radius: Fixed,
    /// The tick of its next strike.
    pub strikes: Option<Ticks>,
    /// Where it came from, if that is not its centre.
    #[serde(default)]
    pub from: Option<Point>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Published {
    value: Value,
    audience: Audience,
    about: Option<Name>,
}

fn ability_and_team(world: &World, context: &UseContext) -> (Option<Name>, Option<Name>) {
    let ability = context.cause.ability.map(|id| world.rules.name(id).clone());
    (ability, world.teams.name(context.cause.team).cloned())
}

impl Shot {
    pub fn all_of(world: &World) -> impl Iterator<Item = (u64, Self)> {
        let straight = world.projectiles.iter().map(|shot| {
            let (ability, team) = ability_and_team(world, &shot.context);
            (shot.serial, Self { ability, team, at: shot.flight.position().into(), homing: None })
        });
        let homing = world.homing.iter().filter_map(|shot| {
            let HomingShot { serial, context, launched, lands, .. } = shot;
            let (ability, team) = ability_and_team(world, context);
            let target = world.name_of(context.target?);
            let homing = Some(Homing { target, from: context.from, launched, lands });
            Some((serial, Self { ability, team, at: [0.0; 2], homing }))
        });
        straight.chain(homing)
    }
}

impl Area {
    pub fn all_of(world: &World) -> impl Iterator<Item = (u64, Self)> {
        world.areas.iter().map(|area: &delivery::Area| {
            let (ability, team) = ability_and_team(world, &area.context);
            let (at, radius, strikes) = (area.context.aim, area.radius, area.strikes().next());
            let from = Some(area.origin(&world.rules)).filter(|&from| from != at);
            (area.serial, Self { ability, team, at, radius, strikes, from })
        })
    }
}

impl Published {
    pub fn of(world: &World, entry: &quarrel_sim::scripts::Published) -> Self {
        let about = entry.about.map(|id| world.name_of(id));
        Self { value: entry.value.to_json(world), audience: entry.audience, about }
    }
}

/// A shot, and what is needed to guess its next place.
#[derive(Clone)]
struct Flying {
    shot: Shot,
    /// Where it was a tick ago.
    before: [f64; 2],
}

#[derive(Clone)]
pub struct Scenery {
    shots: BTreeMap<u64, Flying>,
    pub areas: BTreeMap<u64, Area>,
    pub published: BTreeMap<Name, Published>,
}

impl Scenery {
    pub fn of(world: &World) -> Self {
        let published = world.memory.published().iter();
        let shots = Shot::all_of(world).map(|(id, shot)| (id, Flying { before: shot.at, shot }));
        Self {
            shots: shots.collect(),
            areas: Area::all_of(world).collect(),
            published: published
                .map(|(name, it)| (name.clone(), Published::of(world, it)))
                .collect(),
        }
    }

    pub fn shot(&self, id: u64) -> Option<&Shot> {
        self.shots.get(&id).map(|flying| &flying.shot)
    }

    pub fn shot_ids(&self) -> impl Iterator<Item = u64> {
        self.shots.keys().copied()
    }

    pub fn set_shot(&mut self, id: u64, shot: Option<Shot>) {
        put(&mut self.shots, id, shot.map(|shot| Flying { before: shot.at, shot }));
    }

    /// Moves each projectile as far again as it last moved.
    pub fn fly_shots_on(&mut self) {
        for Flying { shot, before } in self.shots.values_mut() {
            let next = [0, 1].map(|axis| shot.at[axis] + (shot.at[axis] - before[axis]));
            *before = std::mem::replace(&mut shot.at, next);
        }
    }

    /// Forgets how the projectiles have moved, as one who starts from a snapshot has not seen it.
    pub fn halt(&mut self) {
        self.shots.values_mut().for_each(|flying| flying.before = flying.shot.at);
    }

    /// `None` if there is no such shot.
    pub fn correct_shot(&mut self, id: u64, at: [f64; 2]) -> Option<()> {
        self.shots.get_mut(&id).map(|flying| flying.shot.at = at)
    }

    pub fn drop_landed(&mut self, tick: Ticks) {
        self.shots.retain(|_, flying| {
            flying.shot.homing.as_ref().is_none_or(|homing| homing.lands > tick)
        });
    }
}

/// What a drawn match shows in place of its world's own shots, areas, values and events.
pub(crate) struct Picture {
    scenery: Scenery,
    events: Vec<Event>,
}

impl Picture {
    pub(super) fn new(scenery: Scenery, events: Vec<Event>) -> Self {
        Self { scenery, events }
    }

    /// Puts it into a view of `world`, as far as `team` can know it.
    pub fn draw_over(&self, view: &mut View, world: &World, team: Option<TeamId>) {
        let mut shots = Vec::from_iter(&self.scenery.shots);
        shots.sort_by_key(|(_, flying)| flying.shot.homing.as_ref().map(|homing| homing.lands));
        let shots = shots.into_iter().filter_map(|(&id, it)| shot_view(world, team, id, &it.shot));
        view.projectiles = shots.collect();
        let areas = self.scenery.areas.iter();
        view.areas = areas.filter_map(|(&id, area)| area_view(world, team, id, area)).collect();
        let is_known = |entry: &Published| {
            let about = entry.about.as_ref().and_then(|name| world.unit_named(name));
            team.zip(about)
                .is_none_or(|(team, id)| perception::knows_of(world, team, entry.audience, id))
        };
        let published = self.scenery.published.iter().filter(|(_, entry)| is_known(entry));
        view.published = published.map(|(name, it)| (name.to_string(), it.value.clone())).collect();
    }

    /// The tick's events that a seat is in the audience of. A recording does not say whom each was
    /// about, so that is taken from its fields.
    pub fn events_for(&self, world: &World, seat: Seat) -> Vec<Event> {
        let heard = self.events.iter().filter(|event| {
            let fields = match event.name() {
                "damage" | "healed" => ["target", "source"],
                _ => ["unit", "source"],
            };
            let about =
                fields.into_iter().find_map(|field| world.unit_named(event[field].as_str()?));
            let place = serde_json::from_value(event["at"].clone()).ok();
            let at = place.and_then(|place| point(world, &place));
            quarrel_sim::events::would_hear(world, seat, event.name(), about, at)
        });
        heard.cloned().collect()
    }
}

fn is_own(world: &World, team: TeamId, name: &Option<Name>) -> bool {
    world.teams.name(team) == name.as_ref()
}

fn shot_view(world: &World, team: Option<TeamId>, id: u64, shot: &Shot) -> Option<ShotView> {
    let is_own = team.is_some_and(|team| is_own(world, team, &shot.team));
    let at = match shot.homing {
        Some(Homing { ref target, from, launched, lands }) => {
            let target = world.unit_named(target)?;
            let from = sketch::checked(world, from)?;
            let is_seen = team.is_none_or(|team| {
                perception::sees_unit(world, team, target)
                    && (is_own || perception::sees_place(world, team, from))
            });
            is_seen.then(|| homing_place(world, from, target, launched..=lands))?
        }
        None => {
            let place = sketch::nearest_point(world, shot.at)?;
            let is_seen =
                is_own || team.is_none_or(|team| perception::sees_place(world, team, place));
            is_seen.then_some(shot.at)?
        }
    };
    Some(ShotView { id, ability: text(&shot.ability), team: text(&shot.team), at })
}

fn area_view(world: &World, team: Option<TeamId>, id: u64, area: &Area) -> Option<AreaView> {
    let (at, radius) = (sketch::checked(world, area.at)?, area.radius);
    let from = sketch::checked(world, area.from.unwrap_or(at))?;
    let ability = area.ability.as_ref().and_then(|name| id_of(world, name));
    let cells = ability
        .and_then(|id| sketch::area_cells(world, id, (from, at), radius))
        .unwrap_or_default();
    let is_seen = team.is_none_or(|team| {
        is_own(world, team, &area.team)
            || cells.iter().chain([&at]).any(|&cell| perception::sees_place(world, team, cell))
    });
    is_seen.then(|| AreaView {
        id,
        ability: text(&area.ability),
        team: text(&area.team),
        at: world.space.coordinates(at),
        radius: radius.to_f64(),
        cells: cells.into_iter().map(|cell| world.space.coordinates(cell)).collect(),
        strikes: area.strikes,
    })
}

fn text(name: &Option<Name>) -> Option<String> {
    name.as_ref().map(ToString::to_string)
}
