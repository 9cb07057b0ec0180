//! Distance and walls, worked out apart from the engine's own geometry.

use quarrel_host::Match;

pub type At = [f64; 2];

/// The plane rounds positions to 0.1 mm.
pub const SLACK: f64 = 0.001;

pub struct Ground {
    pub space: &'static str,
    pub size: [u32; 2],
    metric: String,
    discs: Vec<(At, f64)>,
    /// Each is convex.
    polygons: Vec<Vec<At>>,
    /// On the plane, the square metres that have changed. Each obstacle lies within one.
    cleared: Vec<At>,
}

impl Ground {
    pub fn of(game: &Match, metric: &str) -> Self {
        let map = game.map();
        let (space, size, metric) = (map.space, map.size, metric.into());
        let (discs, polygons, cleared) = Default::default();
        let mut ground = Self { space, size, metric, discs, polygons, cleared };
        for (y, row) in map.rows.iter().enumerate() {
            for (x, _) in row.match_indices('#') {
                // Every cell holds this disc.
                ground.discs.push((ground.centre([x as f64, y as f64]), 0.5));
            }
        }
        for wall in map.obstacles.into_iter().filter(|obstacle| obstacle.terrain == "wall") {
            match wall.corners[..] {
                [centre] => ground.discs.push((centre, wall.radius)),
                _ => ground.polygons.push(wall.corners),
            }
        }
        game.view().terrain.iter().for_each(|cell| ground.clear(cell.at));
        ground
    }

    /// Notes that a cell is no wall any more.
    pub fn clear(&mut self, cell: At) {
        if self.space == "plane" {
            return self.cleared.push(cell.map(f64::floor));
        }
        let centre = self.centre(cell);
        self.discs.retain(|disc| disc.0 != centre);
    }

    fn centre(&self, [x, y]: At) -> At {
        if self.space == "hex" { [x + y % 2.0 / 2.0, y * 0.75_f64.sqrt()] } else { [x, y] }
    }

    pub fn distance(&self, a: At, b: At) -> f64 {
        let (across, down) = ((self.centre(a)[0] - self.centre(b)[0]).abs(), (a[1] - b[1]).abs());
        match (self.space, &*self.metric) {
            ("hex", _) => down.max(across + down / 2.0),
            ("plane", _) | (_, "euclidean") => across.hypot(down),
            (_, "manhattan") => across + down,
            _ => across.max(down),
        }
    }

    /// True only where the line is well inside a wall.
    pub fn wall_between(&self, a: At, b: At) -> bool {
        let (a, b) = (self.centre(a), self.centre(b));
        let along = |part: f64| [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * part);
        (0..=16).any(|step| self.in_wall(along(f64::from(step) / 16.0)))
    }

    pub fn is_wall(&self, at: At) -> bool {
        self.in_wall(self.centre(at))
    }

    fn in_wall(&self, [x, y]: At) -> bool {
        let is_around = |[u, v]: &At| (x - u - 0.5).abs().max((y - v - 0.5).abs()) < 0.5 + SLACK;
        if self.cleared.iter().any(is_around) {
            return false;
        }
        let encloses = |corners: &Vec<At>| {
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let mut sides =
                edges.map(|(p, q)| (q[0] - p[0]) * (y - p[1]) - (q[1] - p[1]) * (x - p[0]));
            sides.clone().all(|side| side > SLACK) || sides.all(|side| side < -SLACK)
        };
        self.discs.iter().any(|([u, v], radius)| (x - u).hypot(y - v) < radius - SLACK)
            || self.polygons.iter().any(encloses)
    }
}
