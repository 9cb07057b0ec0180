//! Where one body is going, and by which way. It is part of a snapshot.

use std::collections::VecDeque;

use quarrel_rules::{Ability, Fixed, Id, Rules, Stat, Ticks};
use quarrel_space::{Point, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::world::Survivors;
use crate::{UnitId, is_default};

/// Where a body is going.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Journey {
    /// What it travels with.
    pub ability: Id<Ability>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) stop_for: Option<Id<Ability>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) purpose: Purpose,
    pub(super) to: Point,
    /// The waypoints after that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) later: VecDeque<Point>,
    /// `to` follows this unit while the team sees it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) quarry: Option<UnitId>,
    /// The place that its whole group was aimed at, until it has been planned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) party: Option<Point>,
    /// `None` while it has to be planned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) way: Option<Way>,
    /// It may not move on this tick.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) is_paused: bool,
    /// Something kept it from the move that it wished for, on its last tick.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) was_held: bool,
    /// How much it gives ground to an oncoming stream, in 255ths.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) yielding: u8,
    /// The nearest to its goal that it has had to go round standing bodies, and how often it has since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) detours: Option<(Fixed, u32)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) struggle: Struggle,
}

/// Why a body travels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    /// To get there, which ends the journey.
    #[default]
    Trip,
    /// To stay with its quarry.
    Escort,
    /// To bring a standing order's target into reach. It ends with that order.
    Errand,
}

/// A planned way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Way {
    /// The places still to pass, the next one last. It is empty once the body is at its end.
    pub places: SmallVec<[Point; 2]>,
    /// Where the journey led to when it was planned.
    pub toward: Point,
    pub planned_on: Ticks,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ending: Ending,
    /// It goes round bodies or slow ground, so an open line to a later place is no reason to take that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_strict: bool,
}

/// What it means that a body has got to the end of its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    #[default]
    Arrived,
    /// Terrain or buildings let it get no nearer.
    NoPath,
    /// Other bodies let it get no nearer.
    Blocked,
    /// The pool that it pays its way from is empty.
    Spent,
}

/// How a body fares that something is holding back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Struggle {
    /// The least that it has had left of its way.
    pub least_left: Option<Fixed>,
    /// For how many ticks it has been held back since it last got on, or stalled.
    pub ticks: Ticks,
    /// How often in a row it has stalled, and where it last did.
    pub stalls: u32,
    pub stalled_at: Option<Point>,
    /// It stalled against bodies that stand, so its next way goes round those.
    pub wants_detour: bool,
}

impl Journey {
    pub(super) fn new(
        ability: Id<Ability>,
        stop_for: Option<Id<Ability>>,
        purpose: Purpose,
        to: Point,
    ) -> Self {
        let (later, struggle) = Default::default();
        Self {
            ability,
            stop_for,
            purpose,
            to,
            later,
            quarry: None,
            party: None,
            way: None,
            is_paused: false,
            was_held: false,
            yielding: 0,
            detours: None,
            struggle,
        }
    }

    /// The place that it leads to now, and then its later waypoints.
    pub fn stops(&self) -> impl Iterator<Item = Point> {
        [self.to].into_iter().chain(self.later.iter().copied())
    }

    /// The next place of its way.
    pub(crate) fn next_turn(&self) -> Option<Point> {
        self.way.as_ref()?.places.last().copied()
    }

    /// The unit that it goes after.
    pub fn quarry(&self) -> Option<UnitId> {
        self.quarry
    }

    /// Whether it only serves a standing order's `approach`.
    pub fn is_errand(&self) -> bool {
        self.purpose == Purpose::Errand
    }

    /// How it has ended, if it is one that waits at its end and its goal is still where it was.
    pub(crate) fn ending(&self) -> Option<Ending> {
        let way = self.way.as_ref()?;
        (way.places.is_empty() && way.toward == self.to).then_some(way.ending)
    }

    #[inline]
    pub(super) fn is_under_way(&self) -> bool {
        !self.is_paused && self.way.as_ref().is_none_or(|way| !way.places.is_empty())
    }

    /// The pool that it pays for each metre from, if there is one.
    #[inline]
    pub(super) fn fare(&self, rules: &Rules) -> Option<Id<Stat>> {
        let pools = &rules[self.ability].cost.pools;
        pools.iter().find(|(_, amount)| amount.is_from_terrain()).map(|(&pool, _)| pool)
    }

    pub(super) fn goes_as(&self, other: &Self) -> bool {
        let manner = |it: &Self| (it.ability, it.stop_for, it.purpose, it.quarry);
        manner(self) == manner(other) && (self.quarry.is_some() || self.stops().eq(other.stops()))
    }

    pub(crate) fn survives(&self, survivors: &Survivors<'_>) -> bool {
        survivors.has(self.ability) && self.stop_for.is_none_or(|it| survivors.has(it))
    }
}

impl Way {
    /// The straight stretches that are left for a body at a place.
    #[inline]
    pub fn legs(&self, mut from: Vec2) -> impl Iterator<Item = (Vec2, Vec2)> {
        self.places
            .iter()
            .rev()
            .map(move |&to| (std::mem::replace(&mut from, to.into()), to.into()))
    }

    /// The metres that are left, or some number above `enough`.
    #[inline]
    pub fn length(&self, from: Vec2, enough: f64) -> f64 {
        let mut length = 0.0;
        for (from, to) in self.legs(from) {
            length += (to - from).length();
            if length > enough {
                break;
            }
        }
        length
    }
}
