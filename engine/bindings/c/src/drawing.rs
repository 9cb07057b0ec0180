//! Building a frame, and keeping all that it points to.

use std::any::Any;
use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;

use quarrel_host::internal::{figures, view_without_units};
use quarrel_host::{Match, View};
use rustc_hash::FxHashMap;

use crate::frame::*;
use crate::status::Outcome;
use crate::terrain::{Terrain, TerrainCache};

pub struct OwnedFrame {
    frame: *const QuarrelFrame,
    _memory: Vec<Box<dyn Any>>,
}

// SAFETY: its memory is plain data that never changes, and its pointers lead only into that.
unsafe impl Send for OwnedFrame {}

/// Lists and texts that stay where they are until it is dropped.
#[derive(Default)]
struct Memory<'a> {
    lists: Vec<Box<dyn Any>>,
    texts: Vec<Vec<u8>>,
    shared: FxHashMap<&'a str, *const c_char>,
}

impl<'a> Memory<'a> {
    fn list<T: 'static>(&mut self, items: Vec<T>) -> (*const T, usize) {
        if items.is_empty() {
            return (ptr::null(), 0);
        }
        let place = (items.as_ptr(), items.len());
        self.lists.push(Box::new(items));
        place
    }

    fn points(&mut self, points: &[[f64; 2]]) -> (*const QuarrelPoint, usize) {
        self.list(points.iter().copied().map(point).collect())
    }

    fn text(&mut self, text: &str) -> *const c_char {
        let ended = [text.as_bytes(), &[0]].concat();
        let start = ended.as_ptr().cast();
        self.texts.push(ended);
        start
    }

    /// A name that many things have is kept once.
    fn name(&mut self, name: Option<&'a str>) -> *const c_char {
        let Some(name) = name else { return ptr::null() };
        if let Some(&kept) = self.shared.get(name) {
            return kept;
        }
        let kept = self.text(name);
        self.shared.insert(name, kept);
        kept
    }
}

fn point([x, y]: [f64; 2]) -> QuarrelPoint {
    QuarrelPoint { x, y }
}

impl OwnedFrame {
    pub fn of(game: &Match, team: Option<&str>, cache: &mut TerrainCache) -> Outcome<Self> {
        let view = view_without_units(game, team)?;
        let terrain = cache.with_changes(game, &view.terrain);
        let mut memory = Memory::default();
        let (units, unit_count) = units(&mut memory, game, team, terrain.space)?;
        let (shots, shot_count) = shots(&mut memory, &view);
        let (areas, area_count) = areas(&mut memory, &view);
        let (obstacles, obstacle_count) = obstacles(&mut memory, &terrain);
        let terrains = terrain.names.iter().map(|name| memory.text(name)).collect();
        let (terrains, terrain_count) = memory.list(terrains);
        let frame = QuarrelFrame {
            tick: view.tick,
            space: terrain.space,
            width: terrain.size[0],
            height: terrain.size[1],
            winner: memory.name(game.winner()),
            units,
            unit_count,
            shots,
            shot_count,
            areas,
            area_count,
            terrains,
            terrain_count,
            cells: if terrain.cells.is_empty() { ptr::null() } else { terrain.cells.as_ptr() },
            cell_count: terrain.cells.len(),
            obstacles,
            obstacle_count,
        };
        let (frame, _) = memory.list(vec![frame]);
        let Memory { mut lists, texts, .. } = memory;
        lists.push(Box::new((texts, Arc::clone(&terrain))));
        Ok(Self { frame, _memory: lists })
    }

    pub fn address(&self) -> *const QuarrelFrame {
        self.frame
    }
}

fn units<'a>(
    memory: &mut Memory<'a>,
    game: &'a Match,
    team: Option<&str>,
    space: QuarrelSpace,
) -> Outcome<(*const QuarrelUnit, usize)> {
    let units = figures(game, team)?.map(|unit| QuarrelUnit {
        name: memory.text(&unit.name),
        kind: memory.name(Some(unit.kind)),
        team: memory.name(unit.team),
        index: unit.index,
        at: point(unit.at),
        size: point(match space {
            QuarrelSpace::QuarrelPlane => unit.size.unwrap_or([unit.radius * 2.0; 2]),
            _ => unit.footprint.map(f64::from),
        }),
        heading: unit.heading.unwrap_or(f64::NAN),
        hp: unit.hp.unwrap_or(f64::NAN),
        max_hp: unit.max_hp.unwrap_or(f64::NAN),
    });
    let units = units.collect();
    Ok(memory.list(units))
}

fn shots<'a>(memory: &mut Memory<'a>, view: &'a View) -> (*const QuarrelShot, usize) {
    let shots = view.projectiles.iter().map(|shot| QuarrelShot {
        id: shot.id,
        ability: memory.name(shot.ability.as_deref()),
        team: memory.name(shot.team.as_deref()),
        at: point(shot.at),
    });
    let shots = shots.collect();
    memory.list(shots)
}

fn areas<'a>(memory: &mut Memory<'a>, view: &'a View) -> (*const QuarrelArea, usize) {
    let areas = view.areas.iter().map(|area| {
        let (cells, cell_count) = memory.points(&area.cells);
        QuarrelArea {
            id: area.id,
            ability: memory.name(area.ability.as_deref()),
            team: memory.name(area.team.as_deref()),
            at: point(area.at),
            radius: area.radius,
            cells,
            cell_count,
            strikes: area.strikes.unwrap_or(0),
        }
    });
    let areas = areas.collect();
    memory.list(areas)
}

fn obstacles(memory: &mut Memory<'_>, terrain: &Terrain) -> (*const QuarrelObstacle, usize) {
    let obstacles = terrain.obstacles.iter().map(|obstacle| {
        let (corners, corner_count) = memory.points(&obstacle.corners);
        QuarrelObstacle {
            corners,
            corner_count,
            radius: obstacle.radius,
            terrain: obstacle.terrain,
        }
    });
    let obstacles = obstacles.collect();
    memory.list(obstacles)
}
