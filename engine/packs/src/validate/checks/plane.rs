//! A scenario on the plane: its obstacles, and where its bodies stand.

use quarrel_rules::{Fixed, Ground, Obstacle, Outfit, Outline, Position, Rules};
use quarrel_space::{Buckets, Layer, Plane, Point, Stops, Topology, Vec2};

use super::placement::span_of;
use crate::diagnostics::report::Report;
use crate::typed::scenario::ScenarioParts;

/// Every ray and every move may have to look at each of them.
const MOST_OBSTACLES: usize = 4096;
const MOST_CORNERS: usize = 256;

/// Checks the obstacles, and returns those that are sound.
pub fn obstacles(parts: &ScenarioParts, rules: Option<&Rules>, report: &Report) -> Vec<Obstacle> {
    let mut sound = Vec::new();
    for (place, (node, obstacle)) in parts.obstacles.iter().enumerate() {
        let Some(obstacle) = obstacle else { continue };
        let far = |at: &Position| at.point(Topology::Plane).err();
        let empty = |size: &[Fixed]| {
            size.iter().any(|&n| n <= Fixed::ZERO).then(|| "a size must be above 0".into())
        };
        let problem = match &obstacle.outline {
            _ if rules.is_some_and(|rules| rules.game.space != Topology::Plane) => Some((
                "type",
                "obstacles need `space = \"plane\"`; on a grid, draw them in the map".into(),
            )),
            _ if place >= MOST_OBSTACLES => {
                report.error(
                    node.span,
                    format!("there can be at most {MOST_OBSTACLES} obstacles"),
                    None,
                );
                break;
            }
            Outline::Circle { at, radius } => {
                far(at).map(|why| ("at", why)).or(empty(&[*radius]).map(|why| ("radius", why)))
            }
            Outline::Box { at, size } => {
                far(at).map(|why| ("at", why)).or(empty(&size.0).map(|why| ("size", why)))
            }
            Outline::Polygon { corners } if !(3..=MOST_CORNERS).contains(&corners.len()) => {
                Some(("corners", format!("a polygon has from 3 to {MOST_CORNERS} corners")))
            }
            Outline::Polygon { corners } => {
                corners.iter().find_map(far).map(|why| ("corners", why))
            }
        };
        match problem {
            Some((key, message)) => report.error(span_of(node, key), message, None),
            None => sound.push(obstacle.clone()),
        }
    }
    sound
}

/// The bodies placed so far.
pub struct Bodies {
    plane: Plane,
    placed: Buckets<(Vec2, f64)>,
    widest: f64,
}

impl Bodies {
    pub fn new(ground: &Ground, obstacles: &[Obstacle], rules: &Rules) -> Self {
        let plane = ground.plane(obstacles, rules);
        Self { placed: Buckets::new(plane.size(), 8.0, 512), plane, widest: 0.0 }
    }

    /// The error completes a sentence about where the unit is.
    pub fn place(&mut self, at: Point, outfit: &Outfit, rules: &Rules) -> Result<(), String> {
        let (at, unit, size) = (Vec2::from(at), &rules[outfit.kind], self.plane.size());
        let radius = unit.body.radius.to_f64();
        if !self.plane.fits(at, radius, Stops::Movement(Layer(unit.layer_index))) {
            return Err(format!(
                "where its radius of {radius} reaches into an obstacle, or off the map of {} x {}",
                size.x, size.y
            ));
        }
        let overlaps = |&(other, reach): &(Vec2, f64)| {
            (other - at).dot(other - at) < (reach + radius) * (reach + radius)
        };
        if unit.solid && self.placed.near(at, radius + self.widest).any(overlaps) {
            return Err("where it overlaps another solid unit".into());
        } else if unit.solid {
            self.widest = self.widest.max(radius);
            self.placed.list_mut(at).push((at, radius));
        }
        Ok(())
    }
}
