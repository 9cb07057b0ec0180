//! A map with its changes laid over it. Frames share it until it next changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_host::{CellView, Map, Match};

use crate::frame::QuarrelSpace;

#[derive(Clone)]
pub struct Terrain {
    pub space: QuarrelSpace,
    pub size: [u32; 2],
    pub names: Vec<String>,
    /// Places in `names`, row by row.
    pub cells: Vec<u16>,
    pub obstacles: Vec<Obstacle>,
}

#[derive(Clone)]
pub struct Obstacle {
    pub corners: Vec<[f64; 2]>,
    pub radius: f64,
    pub terrain: u16,
}

impl Terrain {
    fn of(map: Map) -> Self {
        let space = match map.space {
            "square" => QuarrelSpace::QuarrelSquare,
            "hex" => QuarrelSpace::QuarrelHex,
            _ => QuarrelSpace::QuarrelPlane,
        };
        let (names, cells, obstacles) = Default::default();
        let mut own = Self { space, size: map.size, names, cells, obstacles };
        let places = map.legend.iter().map(|(&symbol, name)| (symbol, own.place_of(name)));
        let places = BTreeMap::from_iter(places);
        own.cells.extend(map.rows.iter().flat_map(|row| row.chars()).map(|it| places[&it]));
        for obstacle in map.obstacles {
            let terrain = own.place_of(&obstacle.terrain);
            own.obstacles.push(Obstacle {
                corners: obstacle.corners,
                radius: obstacle.radius,
                terrain,
            });
        }
        own
    }

    /// The limits on a map's terrains, obstacles and changes keep this within its type.
    fn place_of(&mut self, name: &str) -> u16 {
        let known = self.names.iter().position(|known| known == name);
        known.unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        }) as u16
    }

    fn change(&mut self, change: &CellView) {
        let (terrain, [x, y]) = (self.place_of(&change.terrain), change.at);
        if let Some(place) = change.obstacle {
            self.obstacles[place].terrain = terrain;
        } else if self.space == QuarrelSpace::QuarrelPlane {
            let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
            let corners = corners.map(|[right, down]| [x + right, y + down]).into();
            self.obstacles.push(Obstacle { corners, radius: 0.0, terrain });
        } else if x < f64::from(self.size[0]) && y < f64::from(self.size[1]) {
            // A team may remember a cell that a reload has left off the map.
            self.cells[y as usize * self.size[0] as usize + x as usize] = terrain;
        }
    }
}

#[derive(Default)]
pub struct TerrainCache(Option<Cached>);

struct Cached {
    content_hash: String,
    original: Arc<Terrain>,
    changes: Vec<CellView>,
    changed: Arc<Terrain>,
}

impl TerrainCache {
    pub fn with_changes(&mut self, game: &Match, changes: &[CellView]) -> Arc<Terrain> {
        let content_hash = game.content().hash();
        self.0.take_if(|cached| cached.content_hash != content_hash);
        let cached = self.0.get_or_insert_with(|| {
            let original = Arc::new(Terrain::of(game.map()));
            Cached { content_hash, changed: original.clone(), original, changes: Vec::new() }
        });
        if changes.is_empty() {
            return cached.original.clone();
        }
        if !cached.changes.iter().map(fields).eq(changes.iter().map(fields)) {
            let mut changed = Terrain::clone(&cached.original);
            changes.iter().for_each(|change| changed.change(change));
            (cached.changes, cached.changed) = (changes.into(), changed.into());
        }
        cached.changed.clone()
    }
}

fn fields(change: &CellView) -> ([f64; 2], Option<usize>, &str) {
    (change.at, change.obstacle, &change.terrain)
}
