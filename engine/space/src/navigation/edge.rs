//! The pieces that outlines are made of.

use crate::Vec2;

/// All that lies within `thickness` of a segment: part of a polygon's side, or a whole circle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub a: Vec2,
    pub b: Vec2,
    pub thickness: f64,
    /// If a way can bend round `a`: the directions in which the outline leaves it. A circle's are zero.
    pub corner: Option<[Vec2; 2]>,
}

/// Part of the line that keeps a distance from an edge.
#[derive(Clone, Copy)]
pub(super) enum Rim {
    Circle { centre: Vec2, radius: f64 },
    Line { on: Vec2, along: Vec2 },
}

/// The place on a segment that is nearest to `to`.
#[inline]
pub(super) fn nearest_on(a: Vec2, b: Vec2, to: Vec2) -> Vec2 {
    let (line, ahead) = (b - a, (to - a).dot(b - a));
    if ahead <= 0.0 { a } else { a + line * (ahead / line.dot(line)).min(1.0) }
}

/// Where one segment crosses another. A place on the line of the first counts as left of it, so a
/// chain of segments that passes through that line crosses it exactly once.
#[inline]
pub(super) fn crossing((from, to): (Vec2, Vec2), (a, b): (Vec2, Vec2)) -> Option<Vec2> {
    let line = to - from;
    let (a_side, b_side) = (line.cross(a - from), line.cross(b - from));
    if (a_side > 0.0) == (b_side > 0.0) {
        return None;
    }
    let place = a + (b - a) * (a_side / (a_side - b_side));
    (0.0..=line.dot(line)).contains(&(place - from).dot(line)).then_some(place)
}

impl Edge {
    /// From its surface. Below 0 inside it.
    #[inline]
    pub fn distance_to(&self, at: Vec2) -> f64 {
        (at - nearest_on(self.a, self.b, at)).length() - self.thickness
    }

    /// The two places, on its own segment and on another, that are nearest to each other.
    #[inline]
    pub fn bridge_to(&self, from: Vec2, to: Vec2) -> (Vec2, Vec2) {
        let Self { a, b, .. } = *self;
        if let Some(place) = crossing((from, to), (a, b)) {
            return (place, place);
        }
        let span = |(own, other): &(Vec2, Vec2)| (*own - *other).dot(*own - *other);
        let others = [
            (b, nearest_on(from, to, b)),
            (nearest_on(a, b, from), from),
            (nearest_on(a, b, to), to),
        ];
        let shorter = |best, next| if span(&next) < span(&best) { next } else { best };
        others.into_iter().fold((a, nearest_on(from, to, a)), shorter)
    }

    /// Whether it is less than `reach` from a segment.
    #[inline]
    pub fn is_near(&self, from: Vec2, to: Vec2, reach: f64) -> bool {
        let (Self { a, b, .. }, reach) = (*self, reach + self.thickness);
        // From the middle of one to that of the other, and their sizes, all twice over.
        let (apart, own, other) = (a + b - from - to, b - a, to - from);
        if apart.x.abs() > own.x.abs() + other.x.abs() + 2.0 * reach
            || apart.y.abs() > own.y.abs() + other.y.abs() + 2.0 * reach
        {
            return false;
        }
        let (own, other) = self.bridge_to(from, to);
        (own - other).dot(own - other) < reach * reach
    }

    /// The circles and lines that the places `distance` from it lie on.
    pub fn rims(&self, distance: f64) -> impl Iterator<Item = Rim> + use<> {
        let (Self { a, b, .. }, radius) = (*self, distance + self.thickness);
        let rest = (b - a).unit().map(|along| {
            let side = |by: f64| Rim::Line { on: a + along.right() * by, along };
            [Rim::Circle { centre: b, radius }, side(radius), side(-radius)]
        });
        [Rim::Circle { centre: a, radius }].into_iter().chain(rest.into_iter().flatten())
    }
}

impl Rim {
    /// Its place nearest to `to`. From a circle's very centre, that is the one toward `otherwise`.
    pub fn nearest(self, to: Vec2, otherwise: Vec2) -> Vec2 {
        match self {
            Self::Line { on, along } => on + along * (to - on).dot(along),
            Self::Circle { centre, radius } => {
                let outward = (to - centre).unit().or((otherwise - centre).unit());
                centre + outward.unwrap_or_default() * radius
            }
        }
    }

    /// The places that it shares with another. If there is one, it is given twice.
    pub fn meets(self, other: Self) -> Option<[Vec2; 2]> {
        let either_side = |middle: Vec2, along: Vec2, squared: f64| {
            (squared >= 0.0)
                .then(|| [1.0, -1.0].map(|sign| middle + along * (sign * squared.sqrt())))
        };
        match (self, other) {
            (Self::Line { on, along }, Self::Line { on: other_on, along: other_along }) => {
                let sine = Some(along.cross(other_along)).filter(|it| it.abs() > 1e-9)?;
                Some([on + along * ((other_on - on).cross(other_along) / sine); 2])
            }
            (line @ Self::Line { along, .. }, Self::Circle { centre, radius })
            | (Self::Circle { centre, radius }, line @ Self::Line { along, .. }) => {
                let foot = line.nearest(centre, centre);
                either_side(foot, along, radius * radius - (foot - centre).dot(foot - centre))
            }
            (Self::Circle { centre, radius }, Self::Circle { centre: far, radius: far_radius }) => {
                let (toward, apart) = ((far - centre).unit()?, (far - centre).length());
                let ahead = (apart + (radius * radius - far_radius * far_radius) / apart) / 2.0;
                either_side(
                    centre + toward * ahead,
                    toward.right(),
                    radius * radius - ahead * ahead,
                )
            }
        }
    }
}
