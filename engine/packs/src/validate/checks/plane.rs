//! A scenario on the plane: its obstacles, and where its bodies stand.

use quarrel_rules::{Fixed, Ground, Obstacle, Outfit, Outline, Position, Rules};
use quarrel_space::{Figure, Layer, Plane, Point, Stops, Tiers, Topology};

use super::Checker;
use super::numbers::{self, Bound};
use super::placement::span_of;
use crate::diagnostics::report::Report;
use crate::syntax::tree::Node;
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

impl Checker<'_> {
    /// The keys of a unit whose body is a box.
    pub(super) fn building(&self, body: &Node) {
        for side in body.items_at("box") {
            let bound = match side.number().is_some_and(|it| it <= Fixed::ZERO) {
                true => Bound::Positive,
                false => Bound::Between(0, 4096),
            };
            numbers::within(side, "box", bound, &self.scope.report);
        }
        for key in ["speed", "top_speed", "mass"].into_iter().filter(|_| body.get("box").is_some())
        {
            if let Some(node) = body.get(key) {
                let help = "a building does not move: `transform` it into a unit that does".into();
                let message = format!("a body with a `box` cannot have a `{key}`");
                self.scope.report.error(node.key, message, Some(help));
            }
        }
    }
}

/// The bodies placed so far.
pub struct Bodies {
    plane: Plane,
    solid: Tiers<()>,
    count: usize,
}

impl Bodies {
    pub fn new(ground: &Ground, obstacles: &[Obstacle], rules: &Rules) -> Self {
        let plane = ground.plane(obstacles, rules);
        Self { solid: Tiers::new(plane.size()), plane, count: 0 }
    }

    /// The error completes a sentence about where the unit is.
    pub fn place(&mut self, at: Point, outfit: &Outfit, rules: &Rules) -> Result<(), String> {
        let (unit, size) = (&rules[outfit.kind], self.plane.size());
        let figure = match unit.hull.is_box() {
            true => unit.hull.figure(at),
            false => Figure::circle(at.into(), unit.body.radius.to_f64()),
        };
        if !self.plane.has_room_for(&figure, Stops::Movement(Layer(unit.layer_index))) {
            let body = match unit.body.size {
                Some([width, height]) => format!("box of {width} x {height}"),
                None => format!("radius of {}", unit.body.radius),
            };
            return Err(format!(
                "where its {body} reaches into an obstacle, or off the map of {} x {}",
                size.x, size.y
            ));
        }
        if unit.solid && self.solid.overlapping(figure).next().is_some() {
            return Err("where it overlaps another solid unit".into());
        } else if unit.solid {
            self.solid.insert(self.count, figure, ());
            self.count += 1;
        }
        Ok(())
    }
}
