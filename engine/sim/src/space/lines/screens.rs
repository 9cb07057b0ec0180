//! Units that block sight or shots, as a shut door does.

use std::collections::BTreeMap;

use quarrel_space::{Blocks, Contact, Figure, Listed, Point, Sweep, Tiers, Vec2};

use crate::UnitId;
use crate::space::{Body, Build, Space};

/// The units that block any line.
#[derive(Clone, Debug, Default)]
pub(in crate::space) struct Screens {
    /// By each cell that they cover, or on the plane by their centres.
    places: BTreeMap<(Point, UnitId), Build>,
    figures: Option<Tiers<(UnitId, Build)>>,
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
    pub fn on_plane(size: Vec2) -> Self {
        Self { places: BTreeMap::new(), figures: Some(Tiers::new(size)) }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn in_cell(&self, cell: Point, what: Blocks) -> impl Iterator<Item = UnitId> {
        let here = self.places.range((cell, UnitId::new(0))..=(cell, UnitId::LAST));
        here.filter(move |(_, build)| build.blocks(what)).map(|(&(_, id), _)| id)
    }

    /// On the plane, those that are nearer to a place than `reach`, or cover it.
    pub fn touching(
        &self,
        at: Point,
        reach: f64,
        what: Blocks,
    ) -> impl Iterator<Item = (UnitId, Figure)> {
        let around = Figure::circle(at.into(), reach);
        let near = self.figures.iter().flat_map(move |all| all.overlapping(around));
        near.filter(move |it| it.item.1.blocks(what)).map(|it| (it.item.0, it.figure))
    }

    /// On the plane, the first that a sweep meets of those that `counts` accepts.
    pub fn first(
        &self,
        sweep: &Sweep,
        what: Blocks,
        counts: impl Fn(UnitId, &Figure) -> bool,
    ) -> Option<(Contact, UnitId)> {
        self.figures.as_ref()?.first(sweep, |&Listed { item: (id, build), figure, .. }| {
            (build.blocks(what) && counts(id, &figure)).then_some(id)
        })
    }
}

impl Space {
    #[inline(always)]
    pub(in crate::space) fn screens(&self) -> &Screens {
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
    pub(in crate::space) fn note_screen(&mut self, body: &Body, is_there: bool) {
        let topology = self.topology();
        let Screens { places, figures } = match self {
            Self::Grid(grid) => &mut grid.screens,
            Self::Plane(plane) => &mut plane.screens,
        };
        for at in body.build.footprint.cells(topology, body.at) {
            match is_there {
                true => places.insert((at, body.id), body.build),
                false => places.remove(&(at, body.id)),
            };
        }
        let (key, figure) = (body.id.index(), body.build.figure(body.at));
        match figures {
            Some(figures) if is_there => _ = figures.insert(key, figure, (body.id, body.build)),
            Some(figures) => _ = figures.remove(key, &figure),
            None => {}
        }
    }

    /// A unit that blocks such lines, and covers a place.
    #[inline]
    pub(crate) fn screen_at(&self, at: Point, what: Blocks) -> Option<UnitId> {
        match self {
            _ if self.screens().is_empty() => None,
            Self::Grid(grid) => grid.screens.in_cell(at, what).next(),
            Self::Plane(plane) => plane.screens.touching(at, 0.0, what).map(|(id, _)| id).min(),
        }
    }
}
