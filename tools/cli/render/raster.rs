//! The plane as rows of symbols, so that it can be drawn as a grid is.

use quarrel_host::{Map, ObstacleView};

/// The most cells across or down.
const CELLS: f64 = 40.0;

/// The rows of a map, and how many metres or cells each symbol stands for.
pub fn rows(map: &Map, symbol_of: impl Fn(&str) -> char) -> (Vec<String>, f64) {
    if map.space != "plane" {
        return (map.rows.clone(), 1.0);
    }
    let [width, height] = map.size.map(f64::from);
    let side = (width.max(height) / CELLS).ceil();
    let count = |length: f64| (length / side).ceil() as u32;
    let symbol = |x: u32, y: u32| {
        let centre = [x, y].map(|along| (f64::from(along) + 0.5) * side);
        let top = map.obstacles.iter().rfind(|obstacle| covers(obstacle, centre, side / 2.0));
        top.map_or('.', |obstacle| symbol_of(&obstacle.terrain))
    };
    ((0..count(height)).map(|y| (0..count(width)).map(|x| symbol(x, y)).collect()).collect(), side)
}

/// Whether an obstacle holds a place or, so that thin ones show, has an edge well within `margin`.
fn covers(obstacle: &ObstacleView, [x, y]: [f64; 2], margin: f64) -> bool {
    let corners = &obstacle.corners;
    let edges = || corners.iter().zip(corners.iter().cycle().skip(1));
    let crosses = |&(a, b): &(&[f64; 2], &[f64; 2])| {
        (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
    };
    let near = |(a, b): (&[f64; 2], &[f64; 2])| {
        let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
        let part =
            (((x - a[0]) * dx + (y - a[1]) * dy) / (dx * dx + dy * dy).max(1e-9)).clamp(0.0, 1.0);
        (a[0] + dx * part - x).hypot(a[1] + dy * part - y) < obstacle.radius.max(margin * 0.99)
    };
    edges().filter(crosses).count() % 2 == 1 || edges().any(near)
}
