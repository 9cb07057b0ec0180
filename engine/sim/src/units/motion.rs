//! How bodies face, turn and speed up.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, Name, Steady, Ticks, UnitType};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};

use super::{StatChange, Unit, UnitExtras, UnitId};
use crate::space::{compass, turn_between};
use crate::travel::Journey;
use crate::{World, is_default};

/// How a body is moving and pointing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Motion {
    pub heading: Fixed,
    /// The speed that it is driving at, which whatever it touches may hold it below.
    pub drive: Fixed,
    /// The speed that it really made on its last tick. Below 0 in reverse.
    pub speed: Fixed,
    /// It met something on its last tick.
    #[serde(skip_serializing_if = "is_default")]
    pub touching: bool,
    /// The bearing of each mount.
    #[serde(skip_serializing_if = "is_default")]
    pub mounts: BTreeMap<Name, Fixed>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) journey: Option<Box<Journey>>,
    /// Where and when it began to travel or be pushed, if no event has told of that yet.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) untold: Option<(Point, Ticks)>,
}

/// A unit's motion, if it has any.
#[inline(always)]
pub(crate) fn of_mut(units: &mut super::Units, id: UnitId) -> Option<&mut Motion> {
    units.get_mut(id).extras.as_mut()?.motion.as_mut()
}

/// Where the stretch began that no event has told of yet. It now counts as told.
pub(crate) fn take_untold(units: &mut super::Units, id: UnitId) -> Option<Point> {
    of_mut(units, id)?.untold.take().map(|(from, _)| from)
}

/// Turns a body and its mounts, and changes its speed, by one tick's worth. Returns the speed that it
/// tends to.
#[inline]
pub(crate) fn advance(world: &mut World, id: UnitId) -> Fixed {
    let taken = world.units.get_mut(id).extras_mut().motion.take();
    let Some(mut motion) = taken else { return Fixed::ZERO };
    let (unit, rules) = (&world[id], &world.rules);
    let wanted = steer(&mut motion, unit, &rules[unit.kind], rules.game.ticks_per_second);
    world.units.get_mut(id).extras_mut().motion = Some(motion);
    wanted
}

/// The compass bearing that a unit faces, if it faces any.
pub fn heading(unit: &Unit) -> Option<Fixed> {
    unit.extras().motion.as_ref().map(|motion| motion.heading)
}

/// Whether any unit has had a heading.
#[inline(always)]
pub(crate) fn are_any(units: &super::Units) -> bool {
    units.ever.had_motion
}

/// Turns a unit that has a heading.
pub(crate) fn set_heading(units: &mut super::Units, id: UnitId, heading: Fixed) {
    if let Some(motion) = &mut units.get_mut(id).extras_mut().motion {
        motion.heading = heading;
    }
}

/// Gives a unit on a grid a heading, unless it has one.
pub(super) fn start_on_grid(extras: &mut UnitExtras, heading: Fixed) {
    extras.motion.get_or_insert_with(|| Motion { heading: compass(heading), ..Motion::default() });
}

/// Where a mount points. One that the unit lacks points along its heading.
pub fn mount(unit: &Unit, mount: &str) -> Fixed {
    let Some(motion) = &unit.extras().motion else { return Fixed::ZERO };
    motion.mounts.get(mount).copied().unwrap_or(motion.heading)
}

/// Metres or cells a second, as of the unit's last tick.
pub fn speed(world: &World, id: UnitId) -> Fixed {
    let (unit, game) = (&world[id], &world.rules.game);
    let has_moved = unit.moved_on == world.tick();
    match &unit.extras().motion {
        Some(motion) if motion.speed != Fixed::ZERO || !has_moved => motion.speed,
        _ if !has_moved || unit.moved_on == 0 => Fixed::ZERO,
        _ => world.space.distance(game.metric, unit.came_from, unit.at) * game.ticks_per_second,
    }
}

/// Gives a new unit its heading, and points its mounts along it.
pub(super) fn start(extras: &mut UnitExtras, kind: &UnitType, heading: Fixed) {
    let heading = compass(heading);
    for mount in kind.body.mounts.values() {
        extras.changes.entry(mount.aim).or_insert(StatChange::to(heading));
    }
    let mounts = kind.body.mounts.keys().map(|name| (name.clone(), heading)).collect();
    extras.motion = Some(Motion { heading, mounts, ..Motion::default() });
}

/// After a reload, a new mount starts along the heading, and one with a new `aim` stat stays where
/// it points.
pub(super) fn fit_mounts(old: &World, new: &mut World, id: UnitId) {
    if !new.space.has_bearings() {
        if new.rules.has_headings {
            start_on_grid(new.units.get_mut(id).extras_mut(), Fixed::ZERO);
            new.units.ever.had_motion = true;
        }
        return;
    }
    let before = &old.rules[old[id].kind].body.mounts;
    let (rules, unit) = (&new.rules, new.units.get_mut(id));
    let after = &rules[unit.kind].body.mounts;
    let Some(extras) = &mut unit.extras else { return };
    let Some(motion) = &mut extras.motion else { return };
    motion.mounts.retain(|name, _| after.contains_key(name));
    for (name, mount) in after {
        let bearing = *motion.mounts.entry(name.clone()).or_insert(motion.heading);
        let aim = &rules.names.label(mount.aim).full;
        if before.get(name).is_none_or(|was| old.rules.names.label(was.aim).full != *aim) {
            extras.changes.entry(mount.aim).or_insert(StatChange::to(bearing));
        }
    }
}

/// [`advance`], for a motion that is not in its unit. One with a journey is steered by that instead.
pub(super) fn steer(
    motion: &mut Motion,
    unit: &Unit,
    kind: &UnitType,
    ticks_per_second: Fixed,
) -> Fixed {
    let read = |value: &Option<Steady>| value.as_ref().map(|it| it.of_unit(|stat| unit.stat(stat)));
    let per_tick =
        |per_second: Fixed| per_second.scaled(Fixed::ONE, ticks_per_second).unwrap_or_default();
    // A limit rounds up, so that a change which should take n ticks does not take one more.
    let limited = |change: Fixed, most: &Option<Steady>| match read(most) {
        Some(most) => {
            let most = -per_tick(-most.abs());
            change.clamp(-most, most)
        }
        None => change,
    };
    for (name, mount) in &kind.body.mounts {
        let turned = |bearing| {
            compass(
                bearing + limited(turn_between(bearing, unit.stat(mount.aim)), &mount.turn_rate),
            )
        };
        match motion.mounts.get_mut(name) {
            Some(stored) => *stored = turned(*stored),
            None => _ = motion.mounts.insert(name.clone(), turned(motion.heading)),
        }
    }
    if motion.journey.is_some() {
        return motion.drive;
    }
    let wanted = read(&kind.body.speed).unwrap_or_default();
    let turn = read(&kind.body.turn).map_or(Fixed::ZERO, per_tick);
    motion.heading = compass(motion.heading + compass(turn));
    motion.drive += limited(wanted - motion.drive, &kind.body.acceleration);
    wanted
}
