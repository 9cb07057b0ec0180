//! The terrain at each place on the plane, and changing it.
//!
//! A *site* is a piece of terrain that changes as one: a square metre of the map, or a whole obstacle.
//! A square's site is its column and row. An obstacle's has a negative `x`, and follows from its
//! outline, so that it stays the same however the obstacles are listed.

use std::collections::BTreeMap;

use super::squares::{Kind, Rectangle, Squares};
use super::{Buckets, Obstacle, Plane, Shape, Stops, Vec2};
use crate::{Costs, Layer, Point, Terrain};

/// What lies under a plane that has no map.
const FLOOR: Terrain = Terrain {
    blocks_layers: 0,
    blocks_shots: false,
    blocks_sight: false,
    cost: Costs::even(1),
    height: 0,
};

/// The kinds of terrain that the plane has had, and what holds for those that it has now.
#[derive(Clone, Debug, Default)]
pub(super) struct Kinds {
    /// Each with how many squares and obstacles are of it.
    list: Vec<(Terrain, u32)>,
    pub lowest: i32,
    pub highest: i32,
    /// Every place costs this on every layer, if there is one such cost.
    even_cost: Option<u32>,
}

impl Kinds {
    fn number(&mut self, terrain: Terrain) -> Kind {
        let known = self.list.iter().position(|(it, _)| *it == terrain);
        known.unwrap_or_else(|| {
            self.list.push((terrain, 0));
            self.list.len() - 1
        }) as Kind
    }

    fn count(&mut self, kind: Kind) -> &mut u32 {
        &mut self.list[usize::from(kind)].1
    }

    #[inline]
    pub fn get(&self, kind: Kind) -> &Terrain {
        &self.list[usize::from(kind)].0
    }

    fn in_use(&self) -> impl Iterator<Item = &Terrain> {
        self.list.iter().filter(|(_, count)| *count > 0).map(|(terrain, _)| terrain)
    }

    fn survey(&mut self) {
        self.lowest = self.in_use().map(|it| it.height).min().unwrap_or(0);
        self.highest = self.in_use().map(|it| it.height).max().unwrap_or(0);
        let first = self.in_use().next().map_or(1, |it| it.cost.bounds().0);
        let is_even = self.in_use().all(|it| it.cost == Costs::even(first));
        self.even_cost = is_even.then_some(first);
    }
}

impl Terrain {
    fn blocks_anything(&self) -> bool {
        self.is_solid() || self.blocks_sight
    }

    fn is_solid(&self) -> bool {
        self.blocks_layers != 0 || self.blocks_shots
    }
}

impl Plane {
    /// A plane of floor, with obstacles on it.
    pub fn new(size: Vec2, obstacles: Vec<(Shape, Terrain)>) -> Self {
        Self::with_map(size, &[], &[FLOOR], obstacles)
    }

    /// One whose square metres are `tiles`, row by row, each an index into `palette`. Without any, all
    /// are of the first.
    pub fn with_map(
        size: Vec2,
        tiles: &[u8],
        palette: &[Terrain],
        obstacles: Vec<(Shape, Terrain)>,
    ) -> Self {
        let (mut kinds, whole) =
            (Kinds::default(), Point::new(size.x.ceil() as i32, size.y.ceil() as i32));
        let usual = kinds.number(palette.first().copied().unwrap_or(FLOOR));
        let numbers = Vec::from_iter(palette.iter().map(|&terrain| kinds.number(terrain)));
        let mut squares = Squares::new(whole, usual);
        *kinds.count(usual) = (whole.x * whole.y) as u32;
        let rows = tiles.chunks(whole.x.max(1) as usize).filter(|_| palette.len() > 1);
        for (y, row) in (0..whole.y).zip(rows) {
            for (x, &tile) in (0..).zip(row).filter(|(_, tile)| **tile != 0) {
                let kind = numbers[usize::from(tile)];
                *kinds.count(squares.set(Point::new(x, y), kind)) -= 1;
                *kinds.count(kind) += 1;
            }
        }
        let mut plane = Self {
            size,
            kinds,
            squares,
            obstacles: Vec::new(),
            sites: Vec::new(),
            obstacles_by_site: BTreeMap::new(),
            rectangles: BTreeMap::new(),
            vacant: Vec::new(),
            index: Buckets::new(size, 16.0, 128),
            cliffs: Default::default(),
            outlines: Default::default(),
        };
        obstacles.into_iter().for_each(|(shape, terrain)| plane.add_obstacle(shape, terrain));
        (0..plane.squares.block_count()).for_each(|block| plane.outline_block(block));
        plane.survey((Vec2::default(), Vec2::default()));
        plane
    }

    fn add_obstacle(&mut self, shape: Shape, terrain: Terrain) {
        let (number, mut site) = (self.obstacles.len() as u32, site_of(&shape));
        while self.obstacles_by_site.contains_key(&site) {
            site.y = site.y.wrapping_add(1);
        }
        self.obstacles_by_site.insert(site, number);
        self.sites.push(site);
        let kind = self.kinds.number(terrain);
        *self.kinds.count(kind) += 1;
        self.index.spread(shape.bounds(), number);
        self.obstacles.push(Obstacle::new(shape, terrain, 1 << 31 | number));
    }

    /// Lists the squares of a block that block anything among the obstacles, as rectangles. They follow
    /// from what the block is now, and not from how it came to be so.
    fn outline_block(&mut self, block: usize) {
        for (_, number) in self.rectangles.remove(&block).unwrap_or_default() {
            self.index.withdraw(self.obstacles[number as usize].shape.bounds(), &number);
            self.vacant.push(number);
        }
        let blocks = |kind: &Kind| self.kinds.get(*kind).blocks_anything();
        if self.squares.only_kind(block).is_some_and(|kind| !blocks(&kind)) {
            return;
        }
        for (area, kind) in
            self.squares.area_of(block).split(|it| self.squares.kind(it).filter(blocks))
        {
            let rank = (area.min.y << 15 | area.min.x) as u32;
            let obstacle = Obstacle::new(area.shape(), *self.kinds.get(kind), rank);
            let number = self.vacant.pop().unwrap_or(self.obstacles.len() as u32);
            match self.obstacles.get_mut(number as usize) {
                Some(vacant) => *vacant = obstacle,
                None => self.obstacles.push(obstacle),
            }
            self.index.spread(area.bounds(), number);
            self.rectangles.entry(block).or_default().push((area, number));
        }
    }

    /// Follows a change between two corners.
    fn survey(&mut self, changed: (Vec2, Vec2)) {
        self.kinds.survey();
        self.forget_cliffs(changed);
    }

    /// Changes a site, and returns whether there is such a one.
    pub fn set(&mut self, site: Point, terrain: Terrain) -> bool {
        let Some(shape) = self.shape_of(site) else { return false };
        let kind = self.kinds.number(terrain);
        let old = match self.obstacle_of(site) {
            Some(number) => {
                self.kinds.number(std::mem::replace(&mut self.obstacles[number].terrain, terrain))
            }
            None => {
                let old = self.squares.set(site, kind);
                if terrain.blocks_anything() || self.kinds.get(old).blocks_anything() {
                    self.outline_block(self.squares.block_of(site));
                }
                old
            }
        };
        let for_walkers = |it: &Terrain| (it.blocks_layers, it.height, it.is_solid());
        if for_walkers(&terrain) != for_walkers(self.kinds.get(old)) {
            self.outlines = Default::default();
        }
        *self.kinds.count(old) -= 1;
        *self.kinds.count(kind) += 1;
        self.survey(shape.bounds());
        true
    }

    /// The site at a place, unless that is off the map. What stops bodies or shots lies over what does
    /// not. Otherwise an obstacle lies over the map, and over those listed before it.
    #[inline]
    pub fn site_at(&self, at: Vec2) -> Option<Point> {
        self.top_at(at).map(|(site, _)| site)
    }

    #[inline]
    pub(super) fn top_at(&self, at: Vec2) -> Option<(Point, &Terrain)> {
        let square = Squares::holding(at);
        let map = self.kinds.get(self.squares.kind(square)?);
        if self.sites.is_empty() {
            return Some((square, map));
        }
        let covering = self
            .placed_near(at, 0.0)
            .filter(|(_, it)| it.may_touch(at, 0.0) && it.shape.overlaps(at, 0.0));
        Some(match covering.max_by_key(|(number, it)| (it.terrain.is_solid(), *number)) {
            Some((number, it)) if it.terrain.is_solid() || !map.is_solid() => {
                (self.sites[number], &it.terrain)
            }
            _ => (square, map),
        })
    }

    /// The scenario's obstacles that may lie within `reach` of a place, some of them several times.
    pub(super) fn placed_near(
        &self,
        at: Vec2,
        reach: f64,
    ) -> impl Iterator<Item = (usize, &Obstacle)> {
        let numbers = self.index.near(at, reach).map(|&number| number as usize);
        numbers.filter(|&it| it < self.sites.len()).map(|it| (it, &self.obstacles[it]))
    }

    /// Which of the scenario's obstacles a site is, if it is one.
    pub fn obstacle_of(&self, site: Point) -> Option<usize> {
        self.obstacles_by_site.get(&site).map(|&number| number as usize)
    }

    /// The sites of the obstacles that may lie within `reach` of a place, in the order of their listing.
    pub fn obstacles_near(&self, at: Vec2, reach: f64) -> Vec<Point> {
        let near = self.placed_near(at, reach).filter(|(_, it)| it.may_touch(at, reach));
        let numbers = std::collections::BTreeSet::from_iter(near.map(|(number, _)| number));
        numbers.into_iter().map(|number| self.sites[number]).collect()
    }

    /// The outline of a site, if there is such a one.
    pub fn shape_of(&self, site: Point) -> Option<Shape> {
        match self.obstacle_of(site) {
            Some(number) => Some(self.obstacles[number].shape.clone()),
            None => self.squares.contains(site).then(|| Rectangle::of_square(site).shape()),
        }
    }

    /// The part of a site that is nearest to a place.
    pub fn nearest_in(&self, site: Point, to: Vec2) -> Vec2 {
        let (min, max) = match self.obstacle_of(site) {
            Some(number) => return self.obstacles[number].shape.nearest(to),
            None => Rectangle::of_square(site).bounds(),
        };
        Vec2::new(to.x.clamp(min.x, max.x), to.y.clamp(min.y, max.y))
    }

    /// The outline of everything that stops a layer, with the map's squares in as few pieces as are quickly
    /// found.
    pub fn shapes_that_stop(&self, layer: Layer) -> impl Iterator<Item = Shape> {
        let stopping = move |number| self.obstacle(number, Stops::Movement(layer));
        let areas = self.rectangles.values().flatten().filter(|it| stopping(it.1).is_some());
        let placed = (0..self.sites.len() as u32).filter_map(stopping).map(|it| it.shape.clone());
        Rectangle::join(areas.map(|it| it.0).collect())
            .into_iter()
            .map(Rectangle::shape)
            .chain(placed)
    }

    /// How many times longer than usual it takes to cross a place.
    #[inline]
    pub fn cost_at(&self, at: Vec2, layer: Layer) -> u32 {
        let of_place = || self.top_at(at).map_or(1, |(_, terrain)| terrain.cost.on(layer));
        self.kinds.even_cost.unwrap_or_else(of_place)
    }

    /// No place costs less than the first, or more than the second.
    pub fn cost_bounds(&self, layer: Layer) -> (u32, u32) {
        let costs = || self.kinds.in_use().map(|terrain| terrain.cost.on(layer));
        (costs().min().unwrap_or(1), costs().max().unwrap_or(1))
    }
}

/// FNV-1a over the numbers of an outline.
fn site_of(shape: &Shape) -> Point {
    let places = match shape {
        Shape::Circle { centre, radius } => &[*centre, Vec2::new(*radius, 0.0)][..],
        Shape::Polygon(corners) => corners,
    };
    let bytes =
        places.iter().flat_map(|at| [at.point().x, at.point().y]).flat_map(i32::to_le_bytes);
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    Point::new(-1 - (hash >> 34) as i32, (hash as u32 >> 2) as i32)
}
