//! High ground on the plane: where it blocks a line, and the cliffs that stop a body.

use std::sync::OnceLock;

use super::figure::between_sides;
use super::squares::BLOCK;
use super::{Contact, Plane, Shape, Sweep, Vec2, around};

/// How far beyond an outline the ground is tested, and how far to each side of a line.
const AHEAD: f64 = 1e-4;
const ASIDE: f64 = 1e-10;
/// How far the sides that stand for a round cliff may cut inside it.
const SAG: f64 = 0.02;

/// A straight edge between two heights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cliff {
    ends: [Vec2; 2],
    rise: u32,
}

/// By block, worked out when they are first needed. It is empty while the plane has always been flat.
pub(super) type Cliffs = Vec<OnceLock<Box<[Cliff]>>>;

impl Plane {
    /// Whether all ground is at one height.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.kinds.lowest == self.kinds.highest
    }

    /// How high the ground is at a place, unless that is off the map.
    #[inline]
    pub fn height_at(&self, at: Vec2) -> Option<i32> {
        self.top_at(at).map(|(_, terrain)| terrain.height)
    }

    /// The height above which ground blocks a line between these ends.
    #[inline]
    pub fn level(&self, a: Vec2, b: Vec2) -> i32 {
        let highest = || self.height_at(a).max(self.height_at(b));
        (!self.is_flat()).then(highest).flatten().unwrap_or(i32::MAX)
    }

    /// Where a point's sweep first enters ground above a level. To run along the edge of such is not enough.
    #[inline]
    pub(super) fn first_rise(&self, sweep: &Sweep, level: i32) -> Option<Contact> {
        if self.kinds.highest <= level {
            return None;
        }
        let aside = Vec2::new(-sweep.toward.y, sweep.toward.x) * ASIDE;
        let start = Contact { distance: 0.0, normal: sweep.toward * -1.0 };
        [start].into_iter().chain(self.crossings(*sweep)).find(|crossing| {
            let beyond = sweep.at(crossing.distance + AHEAD);
            [beyond + aside, beyond - aside].iter().all(|&at| self.height_at(at) > Some(level))
        })
    }

    /// Each place, in order, at which a point's sweep enters another square or crosses an obstacle's outline.
    fn crossings(&self, sweep: Sweep) -> impl Iterator<Item = Contact> {
        let length = sweep.distance.min(self.size.x + self.size.y);
        let next_outline = move |gone: f64| {
            let rest = Sweep { from: sweep.at(gone), distance: length - gone, ..sweep };
            let contact = |&number: &u32| {
                let placed = self.obstacles[..self.sites.len()].get(number as usize)?;
                // Rounding makes a line that runs along an edge meet it anywhere.
                let is_across = |it: &Contact| it.normal.dot(sweep.toward) < -1e-9;
                Some((placed.contact(&rest).filter(is_across)?, number))
            };
            let (first, _) = self.index.first(&rest, 0.0, contact)?;
            Some(Contact { distance: gone + first.distance, ..first })
        };
        let mut outline = if self.sites.is_empty() { None } else { next_outline(0.0) };
        let mut gone = 0.0;
        std::iter::from_fn(move || {
            if outline.is_some_and(|it| it.distance < gone) {
                outline = next_outline(gone);
            }
            let (at, toward) = (sweep.at(gone), sweep.toward);
            let side = |start: f64, along: f64, way: f64, axis: Vec2| {
                let line = if way > 0.0 { along.floor() + 1.0 } else { along.ceil() - 1.0 };
                let distance = ((line - start) / way).max(gone);
                (way.abs() > 1e-9).then(|| Contact { distance, normal: axis * -way.signum() })
            };
            let sides = [
                side(sweep.from.x, at.x, toward.x, Vec2::new(1.0, 0.0)),
                side(sweep.from.y, at.y, toward.y, Vec2::new(0.0, 1.0)),
            ];
            let next = Contact::first(outline.into_iter().chain(sides.into_iter().flatten()))?;
            gone = next.distance + AHEAD;
            (next.distance <= length).then_some(next)
        })
    }

    /// Whether any cliff could be too much for a climber.
    #[inline]
    pub(super) fn has_cliffs_for(&self, climb: Option<u16>) -> bool {
        climb.is_some_and(|it| self.kinds.highest.abs_diff(self.kinds.lowest) > it.into())
    }

    /// The ends of each cliff that rises by more than `climb`.
    pub fn cliffs(&self, climb: Option<u16>) -> impl Iterator<Item = [Vec2; 2]> {
        self.cliffs_between((Vec2::default(), self.size), climb)
    }

    pub(super) fn cliffs_between(
        &self,
        bounds: (Vec2, Vec2),
        climb: Option<u16>,
    ) -> impl Iterator<Item = [Vec2; 2]> {
        let blocks = self.has_cliffs_for(climb).then(|| self.squares.blocks_in(bounds));
        let all = (blocks.into_iter().flatten())
            .flat_map(|block| self.cliffs[block].get_or_init(|| self.find_cliffs(block)).iter());
        all.filter(move |cliff| cliff.rise > climb.unwrap_or(0).into()).map(|cliff| cliff.ends)
    }

    /// The first of them that a circle's sweep meets.
    pub(super) fn first_cliff(&self, sweep: &Sweep, climb: Option<u16>) -> Option<Contact> {
        if !self.has_cliffs_for(climb) {
            return None;
        }
        let (length, stretch) = (sweep.distance.min(self.size.x + self.size.y), f64::from(BLOCK));
        (0..=(length / stretch) as u32).find_map(|number| {
            let gone = f64::from(number) * stretch;
            let part = Sweep { distance: length.min(gone + stretch), ..*sweep };
            let bounds = around(part.at(gone), part.at(part.distance), part.radius);
            Contact::first(self.cliffs_between(bounds, climb).flat_map(|[a, b]| {
                let tips = [a, b].map(|tip| part.meets_circle(tip, 0.0));
                part.meets_edge(a, b).into_iter().chain(tips.into_iter().flatten())
            }))
        })
    }

    pub(super) fn forget_cliffs(&mut self, (min, max): (Vec2, Vec2)) {
        if !self.is_flat() {
            self.cliffs.resize_with(self.squares.block_count(), OnceLock::new);
        }
        for block in self.squares.blocks_in(around(min, max, 1.0)) {
            self.cliffs.get_mut(block).map(OnceLock::take);
        }
    }

    /// Those on the left and top sides of a block's squares, and on the outlines in it.
    fn find_cliffs(&self, block: usize) -> Box<[Cliff]> {
        let (area, mut found) = (self.squares.area_of(block), Vec::new());
        let (min, max) = area.bounds();
        let (middle, half) = ((min + max) * 0.5, (max - min) * 0.5);
        let is_even = |block| self.squares.only_kind(block).is_some();
        let lines = if is_even(block) { 1 } else { BLOCK };
        // A place on such a side belongs to the square to its right or below it, which is on the right hand of these.
        for x in (area.min.x..area.max.x).take(lines as usize).map(f64::from) {
            self.add_cliffs([Vec2::new(x, max.y), Vec2::new(x, min.y)], None, &mut found);
        }
        for y in (area.min.y..area.max.y).take(lines as usize).map(f64::from) {
            self.add_cliffs([Vec2::new(min.x, y), Vec2::new(max.x, y)], None, &mut found);
        }
        let near =
            std::collections::BTreeMap::from_iter(self.placed_near(middle, half.x.max(half.y)));
        for obstacle in near.into_values() {
            let (corners, circle) = match &obstacle.shape {
                &Shape::Circle { centre, radius } => {
                    (corners_round(centre, radius), Some((centre, radius)))
                }
                Shape::Polygon(corners) => (corners.clone(), None),
            };
            for (a, b) in super::shape::edges(&corners) {
                let (start, way) = (a - middle, b - a);
                let across = between_sides(start.x, way.x, half.x + 1e-9);
                let down = between_sides(start.y, way.y, half.y + 1e-9);
                let Some((x, y)) = across.zip(down) else { continue };
                let (enters, leaves) = (x.0.max(y.0).max(0.0), x.1.min(y.1).min(1.0));
                if enters < leaves {
                    self.add_cliffs([a + way * enters, a + way * leaves], circle, &mut found);
                }
            }
        }
        found.into()
    }

    /// Adds the parts of a line that have different heights on their two sides. With a circle, the line
    /// stands for a part of that.
    fn add_cliffs(&self, [a, b]: [Vec2; 2], circle: Option<(Vec2, f64)>, found: &mut Vec<Cliff>) {
        let (Some(toward), length) = ((b - a).unit(), (b - a).length()) else { return };
        let sweep = Sweep { from: a, toward, distance: length, radius: 0.0 };
        let rise_at = |at: Vec2| {
            let (on, across) = match circle {
                Some((centre, radius)) => {
                    (at - centre).unit().map(|out| (centre + out * radius, out))?
                }
                None => (at, Vec2::new(-toward.y, toward.x)),
            };
            let [left, right] = [-1e-6, 1e-6].map(|by| self.height_at(on + across * by));
            Some(left?.abs_diff(right?))
        };
        let (mut from, mut last_rise) = (0.0, 0);
        for to in self.crossings(sweep).map(|it| it.distance).chain([length]) {
            if to - from < AHEAD {
                continue;
            }
            let rise = rise_at(sweep.at((from + to) / 2.0)).unwrap_or(0);
            let ends = [from, to].map(|distance| sweep.at(distance).point().into());
            match found.last_mut() {
                _ if rise == 0 => {}
                Some(last) if rise == last_rise => last.ends[1] = ends[1],
                _ => found.push(Cliff { ends, rise }),
            }
            (from, last_rise) = (to, rise);
        }
    }
}

fn corners_round(centre: Vec2, radius: f64) -> Vec<Vec2> {
    let quarter = (std::f64::consts::FRAC_PI_4 * (radius / (2.0 * SAG)).sqrt()).ceil().max(4.0);
    let corner = |n: u32| centre + Vec2::along(f64::from(n) * 90.0 / quarter) * radius;
    (0..4 * quarter as u32).map(corner).collect()
}
