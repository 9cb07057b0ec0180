//! What stands for the cells of a step on the plane.

use quarrel_rules::Fixed;
use quarrel_space::{Figure, Point, Vec2, round};

use super::PlaneIndex;
use crate::UnitId;
use crate::space::moves::Extent;
use crate::space::sites::square_of;
use crate::space::{Body, Build, Chart, Way};

/// The metres between two places, to the millimetre, so that the rounding of places costs nothing.
pub fn length(from: Point, to: Point) -> Fixed {
    let millimetres = round((Vec2::from(to) - from.into()).length() * 1000.0);
    Fixed::from_millionths(millimetres as i64 * 1000)
}

/// Where a step is after each metre, and where it ends. Only terrain keeps it from setting out.
pub fn metres_of(
    chart: Chart<'_>,
    body: &Body,
    by: Vec2,
    avoid: impl Fn(UnitId) -> bool,
) -> Vec<Point> {
    let toward = by.unit().unwrap_or_default();
    let mut end = chart.space.slide_on(chart, body, Way(Extent::Metres(by)), avoid).to;
    if end == body.at {
        let first = Way(Extent::Metres(toward * by.length().min(1.0)));
        end = chart.space.slide_on(chart, body, first, |_| false).to;
    }
    let on_the_way =
        (1..length(body.at, end).ceil()).map(|n| (toward * n as f64 + body.at.into()).point());
    on_the_way.chain(Some(end).filter(|&end| end != body.at)).collect()
}

/// The units whose bodies would be less than a metre from one at a place.
pub fn beside(plane: &PlaneIndex, build: Build, at: Point) -> impl Iterator<Item = UnitId> {
    plane.overlapping(Figure::circle(at.into(), build.radius + 1.0)).map(|body| body.id)
}

/// Whether a place is in the square metre of a body or one next to that, and it could go straight there.
pub fn leads_to(chart: Chart<'_>, body: &Body, to: Point, avoid: impl Fn(UnitId) -> bool) -> bool {
    let (own, other) = (square_of(body.at), square_of(to));
    let way = Way(Extent::Metres(Vec2::from(to) - body.at.into()));
    to != body.at
        && own.x.abs_diff(other.x).max(own.y.abs_diff(other.y)) <= 1
        && chart.space.slide_on(chart, body, way, avoid).to == to
}
