//! What a tick has changed for a viewer. This is a stored format.
//!
//! Units, teams and definitions go by name. Two things are left out, because a reader can tell them:
//! what [`implied`] takes from the tick's events, and a shot that keeps its pace.
//!
//! A new variant may be added anywhere. A struct is stored as a list, so a new field goes last, with
//! a default.

use super::sides::{StoredTeam, StoredTurn};
use quarrel_rules::{Definition, Fixed, Id, Name, Position, Ticks};
use quarrel_sim::events::packing::Told;
use quarrel_sim::events::{Coordinates, NamedData};
use quarrel_sim::units::pose::{Pose, PosedStatus};
use quarrel_sim::{UnitId, World};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::cast::Cast;
use super::scenery::{Area, Published, Scenery, Shot};
use crate::Event;

/// The common ones have short names. `None` takes something away.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// A team enters.
    Team(Name),
    /// A unit enters: its name, and its type.
    Entered(Name, Name),
    #[serde(rename = "u")]
    Unit(Name, Vec<UnitChange>),
    Shot(u64, Option<Shot>),
    /// A projectile is somewhere else than its last step would have taken it.
    #[serde(rename = "f")]
    Flew(u64, f64, f64),
    Area(u64, Option<Area>),
    Published(Name, Option<Published>),
    /// A team, or the match.
    Side(Option<Name>, StoredTeam),
    Turn(Option<StoredTurn>),
    /// A cell that differs from the map, or else what a team remembers in one that has changed unseen.
    Terrain(Option<Name>, Point, Option<Name>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UnitChange {
    Gone,
    /// Its own, whoever has converted it.
    Team(Option<Name>),
    Owner(Option<Name>),
    Type(Name),
    /// It leaves the map as a passenger, or comes back.
    Carrier(Option<Name>),
    At(Point),
    /// How far its stored position has changed. Along a straight way that repeats, and so packs well.
    #[serde(rename = "b")]
    By(i32, i32),
    Hp(Fixed),
    Pool(Name, Option<Fixed>),
    Base(Name, Option<Fixed>),
    Item(Name, Option<u32>),
    Slot(Name, Option<Name>),
    Style(Option<Name>),
    Selected(Option<Name>),
    /// One copy of a status, by its serial number.
    Status(u64, Option<StoredStatus>),
    Heading(Option<Fixed>),
    Mount(Name, Option<Fixed>),
    /// The ticks until an ability is ready. It counts down by itself.
    #[serde(rename = "w")]
    Wait(Name, Ticks),
    /// So many of its listed orders are over, and then all but so many are replaced by these.
    Orders(usize, usize, Vec<super::orders::StoredOrder>),
    Rally(Option<Point>),
}

#[derive(Serialize, Deserialize)]
pub struct StoredStatus {
    pub status: Name,
    pub active: bool,
    pub until: Option<Ticks>,
    pub giver: Option<Name>,
    pub team: Option<Name>,
}

/// What an event says outright about a living unit.
pub enum Implied {
    At(Point),
    Hp(Fixed),
}

impl Implied {
    /// What [`implied`] will make of an event that has been packed.
    #[inline]
    pub fn of(told: &Told) -> Option<Self> {
        match told {
            Told::At(at) => Some(Self::At(*at)),
            Told::Hp(hp) => fixed(hp).map(Self::Hp),
        }
    }

    pub fn apply(self, pose: &mut Pose) {
        match self {
            Self::At(at) => pose.at = at,
            Self::Hp(hp) => pose.hp = hp,
        }
    }
}

/// Writers and readers must agree on this for good, so it reads only `moved`, `damage` and `healed`.
pub fn implied(world: &World, event: &Event) -> Option<(UnitId, Implied)> {
    if !matches!(event.name(), "moved" | "damage" | "healed") {
        return None;
    }
    match &event.named().data {
        NamedData::Moved { unit, to, .. } => {
            Some((world.unit_named(unit)?, Implied::At(point(world, to)?)))
        }
        NamedData::Damage { target, hp, .. } | NamedData::Healed { target, hp, .. } => {
            Some((world.unit_named(target)?, Implied::Hp(fixed(hp)?)))
        }
        _ => None,
    }
}

pub fn fixed(number: &Number) -> Option<Fixed> {
    Fixed::from_f64(number.as_f64()?)
}

pub fn point(world: &World, Coordinates([x, y]): &Coordinates) -> Option<Point> {
    world.space.point(Position([fixed(x)?, fixed(y)?])).ok()
}

pub fn id_of<T: Definition>(world: &World, name: &str) -> Option<Id<T>> {
    world.rules.names.resolve(name, None).ok()
}

/// Takes a drawing one tick on. `None` if a change names something that the match does not have.
pub fn apply(
    changes: Vec<Change>,
    events: &[Event],
    cast: &mut Cast,
    scenery: &mut Scenery,
) -> Option<()> {
    for event in events {
        if let Some((id, change)) = implied(cast.world(), event) {
            change.apply(cast.pose_mut(id));
        }
    }
    scenery.fly_shots_on();
    for change in changes {
        match change {
            Change::Team(name) => _ = cast.team(Some(&name)),
            Change::Entered(name, kind) => _ = cast.enter(&name, id_of(cast.world(), &kind)?)?,
            Change::Unit(name, changes) => {
                let id = cast.world().unit_named(&name)?;
                changes.into_iter().try_for_each(|change| apply_to_unit(cast, id, change))?;
            }
            Change::Side(name, side) => {
                let team = cast.team(name.as_ref());
                side.apply(cast.world_mut(), team)?;
            }
            Change::Turn(turn) => {
                let turn = turn.and_then(|turn| turn.to_turn(cast.world()));
                cast.world_mut().turns.set_latest(turn);
            }
            Change::Terrain(team, at, terrain) => {
                let terrain = match terrain {
                    Some(name) => Some(id_of(cast.world(), &name)?),
                    None => None,
                };
                let team = cast.team(team.as_ref());
                cast.world_mut().terrain.put(team, at, terrain);
            }
            Change::Shot(id, shot) => scenery.set_shot(id, shot),
            Change::Flew(id, x, y) => scenery.correct_shot(id, [x, y])?,
            Change::Area(id, area) => put(&mut scenery.areas, id, area),
            Change::Published(name, value) => put(&mut scenery.published, name, value),
        }
    }
    Some(())
}

fn apply_to_unit(cast: &mut Cast, id: UnitId, change: UnitChange) -> Option<()> {
    let (pose, world) = cast.pose_and_world(id);
    let unit = |name: Option<Name>| world.unit_named(&name?);
    let team = |name: Option<Name>| match name {
        Some(name) => world.teams.named(&name),
        None => Some(quarrel_sim::teams::NO_TEAM),
    };
    match change {
        UnitChange::Gone => pose.leave(),
        UnitChange::Team(name) => pose.team = team(name)?,
        UnitChange::Owner(name) => pose.owner = unit(name),
        UnitChange::At(at) => pose.at = at,
        UnitChange::By(x, y) => {
            let to = Point::new(pose.at.x.checked_add(x)?, pose.at.y.checked_add(y)?);
            pose.at = world.space.is_writable(to).then_some(to)?;
        }
        UnitChange::Type(kind) => pose.kind = id_of(world, &kind)?,
        UnitChange::Carrier(None) => (pose.alive, pose.carrier) = (true, None),
        UnitChange::Carrier(name) => (pose.alive, pose.carrier) = (false, Some(unit(name)?)),
        UnitChange::Hp(hp) => pose.hp = hp,
        UnitChange::Pool(stat, value) => put(&mut pose.pools, id_of(world, &stat)?, value),
        UnitChange::Base(stat, value) => put(&mut pose.bases, id_of(world, &stat)?, value),
        UnitChange::Item(item, count) => put(&mut pose.items, id_of(world, &item)?, count),
        UnitChange::Slot(slot, None) => _ = pose.equipped.remove(&slot),
        UnitChange::Slot(slot, Some(item)) => _ = pose.equipped.insert(slot, id_of(world, &item)?),
        UnitChange::Style(style) => pose.style = style,
        UnitChange::Selected(None) => pose.selected = None,
        UnitChange::Selected(Some(ability)) => pose.selected = Some(id_of(world, &ability)?),
        UnitChange::Status(serial, None) => _ = pose.statuses.remove(&serial),
        UnitChange::Status(serial, Some(stored)) => {
            let StoredStatus { active, until, .. } = stored;
            let (status, giver) = (id_of(world, &stored.status)?, unit(stored.giver));
            let posed = PosedStatus { status, active, until, giver, team: team(stored.team)? };
            pose.statuses.insert(serial, posed);
        }
        UnitChange::Orders(over, kept, new) => {
            pose.orders = pose.orders.get(over..)?.get(..kept)?.to_vec();
            for order in new {
                pose.orders.push(order.resolve(world)?);
            }
        }
        UnitChange::Rally(at) => pose.rally = at,
        UnitChange::Heading(heading) => pose.heading = heading,
        UnitChange::Mount(mount, bearing) => put(&mut pose.mounts, mount, bearing),
        UnitChange::Wait(ability, ticks) => {
            pose.set_wait(id_of(world, &ability)?, world.tick(), ticks);
        }
    }
    Some(())
}

pub fn put<K: Ord, V>(map: &mut std::collections::BTreeMap<K, V>, key: K, value: Option<V>) {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    };
}
