//! Units that block sight or shots, as a shut door does.

use std::collections::BTreeMap;

use quarrel_space::{Blocks, Point, Vec2};

use super::{Body, Build, Space};
use crate::UnitId;

/// The units that block any line, by their places.
#[derive(Clone, Debug, Default)]
pub(super) struct Screens(BTreeMap<(Point, UnitId), Build>);

/// One of them on the plane.
#[derive(Clone, Copy)]
pub(super) struct RoundScreen {
    pub id: UnitId,
    pub centre: Vec2,
    pub radius: f64,
}

impl RoundScreen {
    pub fn covers(&self, at: Point) -> bool {
        (Vec2::from(at) - self.centre).length() < self.radius
    }
}

impl Build {
    #[inline(always)]
    pub(crate) fn is_screen(&self) -> bool {
        self.blocks_sight | self.blocks_shots
    }

    fn blocks(&self, what: Blocks) -> bool {
        match what {
            Blocks::Sight => self.blocks_sight,
            Blocks::Shots => self.blocks_shots,
        }
    }
}

impl Screens {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn in_cell(&self, cell: Point, what: Blocks) -> impl Iterator<Item = UnitId> {
        let here = self.0.range((cell, UnitId::new(0))..=(cell, UnitId::LAST));
        here.filter(move |(_, build)| build.blocks(what)).map(|(&(_, id), _)| id)
    }

    pub fn on_plane(&self, what: Blocks) -> impl Iterator<Item = RoundScreen> {
        let all = self.0.iter().filter(move |(_, build)| build.blocks(what));
        all.map(|(&(at, id), build)| RoundScreen { id, centre: at.into(), radius: build.radius })
    }
}

impl Space {
    #[inline(always)]
    pub(super) fn screens(&self) -> &Screens {
        match self {
            Self::Grid(grid) => &grid.screens,
            Self::Plane(plane) => &plane.screens,
        }
    }

    #[inline(always)]
    pub(crate) fn has_screens(&self) -> bool {
        !self.screens().is_empty()
    }

    /// Notes that a screen has come onto the map, or has left it.
    #[cold]
    pub(super) fn note_screen(&mut self, body: &Body, is_there: bool) {
        let topology = self.topology();
        let Screens(screens) = match self {
            Self::Grid(grid) => &mut grid.screens,
            Self::Plane(plane) => &mut plane.screens,
        };
        for at in body.build.footprint.cells(topology, body.at) {
            match is_there {
                true => screens.insert((at, body.id), body.build),
                false => screens.remove(&(at, body.id)),
            };
        }
    }

    /// A unit that blocks such lines, and covers a place.
    #[inline]
    pub(crate) fn screen_at(&self, at: Point, what: Blocks) -> Option<UnitId> {
        match self {
            _ if self.screens().is_empty() => None,
            Self::Grid(grid) => grid.screens.in_cell(at, what).next(),
            Self::Plane(plane) => {
                plane.screens.on_plane(what).find(|it| it.covers(at)).map(|it| it.id)
            }
        }
    }
}
