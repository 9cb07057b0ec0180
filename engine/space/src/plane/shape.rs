//! Shapes, and a circle swept against them.

use super::figure::{TOUCH, between_sides};
use super::{Figure, Vec2};

/// The outline of an obstacle.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Circle {
        centre: Vec2,
        radius: f64,
    },
    /// Its corners in order, either way round. It need not be convex.
    Polygon(Vec<Vec2>),
}

/// A circle, or with no radius a point, moving in a straight line.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub from: Vec2,
    /// One metre in its direction.
    pub toward: Vec2,
    pub distance: f64,
    pub radius: f64,
}

/// Where a sweep first meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// How far it has come.
    pub distance: f64,
    /// One metre straight out of what it met.
    pub normal: Vec2,
}

impl Contact {
    /// The earliest of some contacts. Of equals, the first.
    pub fn first(contacts: impl IntoIterator<Item = Self>) -> Option<Self> {
        contacts.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

impl Sweep {
    #[inline]
    pub fn at(&self, distance: f64) -> Vec2 {
        self.from + self.toward * distance
    }

    /// A sweep that starts in touch with something meets it at once if it heads inward, and
    /// otherwise not at all.
    #[inline]
    pub fn meets_circle(&self, centre: Vec2, radius: f64) -> Option<Contact> {
        let (offset, reach) = (centre - self.from, radius + self.radius);
        let ahead = offset.dot(self.toward);
        let aside = offset - self.toward * ahead;
        let half_chord = reach * reach - aside.dot(aside);
        if ahead <= 0.0 || half_chord <= 0.0 {
            return None;
        }
        let distance = (ahead - half_chord.sqrt()).max(0.0);
        let normal = || (self.at(distance) - centre).unit().unwrap_or(self.toward * -1.0);
        (distance <= self.distance).then(|| Contact { distance, normal: normal() })
    }

    /// Where a point's line crosses a circle's outline, from either side, as it would a polygon's.
    fn crosses_circle(&self, centre: Vec2, radius: f64) -> Option<Contact> {
        // A tangent passes, whichever way it is rounded.
        const GRAZE: f64 = 1e-9;
        let offset = centre - self.from;
        let ahead = offset.dot(self.toward);
        let aside = offset - self.toward * ahead;
        let half_chord = Some(radius * radius - aside.dot(aside)).filter(|&it| it > GRAZE)?.sqrt();
        let (distance, facing) = match ahead - half_chord {
            enters if enters >= -GRAZE => (enters.max(0.0), 1.0),
            _ => (Some(ahead + half_chord).filter(|&leaves| leaves > GRAZE)?, -1.0),
        };
        let outward = (self.at(distance) - centre).unit().filter(|_| distance <= self.distance)?;
        Some(Contact { distance, normal: outward * facing })
    }

    /// Against everything on the far side of a line through `on`.
    #[inline]
    pub fn meets_wall(&self, on: Vec2, normal: Vec2) -> Option<Contact> {
        let (gap, closing) = ((self.from - on).dot(normal) - self.radius, -self.toward.dot(normal));
        let distance = (closing > 0.0).then(|| (gap / closing).max(0.0))?;
        (distance <= self.distance).then_some(Contact { distance, normal })
    }

    pub(super) fn meets_edge(&self, a: Vec2, b: Vec2) -> Option<Contact> {
        // The ends overlap a little, so that a ray cannot slip between two edges at their corner.
        const OVERLAP: f64 = 1e-9;
        // Most edges lie wholly to one side, which takes no root to see.
        let ([near, far], wide) =
            ([a, b].map(|end| self.toward.cross(end - self.from)), self.radius + 1e-6);
        if near.min(far) > wide || near.max(far) < -wide {
            return None;
        }
        let along = (b - a).unit()?;
        let across = Vec2::new(-along.y, along.x);
        let normal = if (self.from - a).dot(across) < 0.0 { across * -1.0 } else { across };
        let within = |contact: &Contact| {
            (-OVERLAP..=(b - a).length() + OVERLAP)
                .contains(&(self.at(contact.distance) - a).dot(along))
        };
        self.meets_wall(a, normal).filter(within)
    }
}

impl Shape {
    /// A box with its sides along the axes.
    pub fn between(min: Vec2, max: Vec2) -> Self {
        Self::Polygon(vec![min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)])
    }

    /// The corners of the least such box that holds it.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        match self {
            Self::Circle { centre, radius } => super::around(*centre, *centre, *radius),
            Self::Polygon(corners) => {
                let first = corners.first().copied().unwrap_or_default();
                corners.iter().fold((first, first), |(min, max), &corner| {
                    (super::around(min, corner, 0.0).0, super::around(max, corner, 0.0).1)
                })
            }
        }
    }

    pub(super) fn contact(&self, sweep: &Sweep) -> Option<Contact> {
        match self {
            Self::Circle { centre, radius } if sweep.radius == 0.0 => {
                sweep.crosses_circle(*centre, *radius)
            }
            Self::Circle { centre, radius } => sweep.meets_circle(*centre, *radius),
            Self::Polygon(corners) => {
                let sides = self.sides_met(sweep);
                let tips = corners.iter().filter(|_| sweep.radius > 0.0);
                Contact::first(sides.chain(tips.filter_map(|&tip| sweep.meets_circle(tip, 0.0))))
            }
        }
    }

    /// Where a sweep meets each of its straight sides.
    pub(super) fn sides_met(&self, sweep: &Sweep) -> impl Iterator<Item = Contact> {
        let corners = if let Self::Polygon(corners) = self { &corners[..] } else { &[] };
        edges(corners).filter_map(|(a, b)| sweep.meets_edge(a, b))
    }

    /// Its part that is nearest to a place, which is that place if it is inside.
    pub(super) fn nearest(&self, to: Vec2) -> Vec2 {
        match self {
            _ if self.overlaps(to, 0.0) => to,
            Self::Circle { centre, radius } => Figure::circle(*centre, *radius).nearest(to),
            Self::Polygon(corners) => (edges(corners).map(|(a, b)| nearest_on_edge(to, a, b)))
                .min_by(|&a, &b| (a - to).length().total_cmp(&(b - to).length()))
                .unwrap_or(to),
        }
    }

    /// Whether a body has any part inside it.
    pub fn overlaps_figure(&self, figure: &Figure) -> bool {
        let enters = |(a, b): (Vec2, Vec2)| {
            let (start, way) = (a - figure.at, b - a);
            let across = between_sides(start.x, way.x, figure.half.x - TOUCH);
            let down = between_sides(start.y, way.y, figure.half.y - TOUCH);
            across.zip(down).is_some_and(|(x, y)| x.0.max(y.0).max(0.0) < x.1.min(y.1).min(1.0))
        };
        match self {
            _ if !figure.is_box() => self.overlaps(figure.at, figure.radius),
            Self::Circle { centre, radius } => figure.overlaps(&Figure::circle(*centre, *radius)),
            Self::Polygon(corners) => self.overlaps(figure.at, 0.0) || edges(corners).any(enters),
        }
    }

    /// Whether a circle has any part inside it.
    pub(super) fn overlaps(&self, at: Vec2, reach: f64) -> bool {
        match self {
            Self::Circle { centre, radius } => (at - *centre).length() < radius + reach,
            Self::Polygon(corners) => {
                let crosses = |&(a, b): &(Vec2, Vec2)| {
                    (a.y > at.y) != (b.y > at.y)
                        && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
                };
                edges(corners).filter(crosses).count() % 2 == 1
                    || edges(corners)
                        .any(|(a, b)| (at - nearest_on_edge(at, a, b)).length() < reach)
            }
        }
    }
}

pub(super) fn edges(corners: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> + '_ {
    let next = |place: usize| *corners.get(place + 1).unwrap_or(&corners[0]);
    corners.iter().enumerate().map(move |(place, &corner)| (corner, next(place)))
}

fn nearest_on_edge(to: Vec2, a: Vec2, b: Vec2) -> Vec2 {
    let along = (b - a).unit().unwrap_or_default();
    a + along * (to - a).dot(along).clamp(0.0, (b - a).length())
}
