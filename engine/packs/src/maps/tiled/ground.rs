//! The map's size, and the terrain and height of each of its cells.

use indexmap::IndexSet;
use quarrel_rules::{Ground, Id, Terrain};

use super::chunks::Chunk;
use super::element::{Problem, Result};
use super::layout::{Cell, Layout, Pixels, Space, add, bounds, subtract};
use super::objects::{Drawing, Form};
use super::survey::{Paint, Stroke, Survey, TileLayer};
use super::tilesets::TILE_ID;
use super::units::{metres, position};
use crate::diagnostics::report::Span;
use crate::maps::PALETTE;
use crate::syntax::tree::{Node, Table, Value};

/// The cells that the match's map has.
pub struct Frame {
    layout: Layout,
    /// The one that becomes `[0, 0]`.
    origin: Cell,
    pub size: [usize; 2],
    /// The first row that is part of Tiled's map. Any above it only keeps the shift of hexes.
    top: i64,
}

impl Frame {
    /// That of a map with so many of Tiled's columns and rows.
    pub fn finite([columns, rows]: [u32; 2], layout: Layout) -> Self {
        // The outermost cells of a staggered map may be one in from its corners.
        let ends = |side: u32| {
            let side = i64::from(side);
            [0, 1, side - 2, side - 1].into_iter().filter(move |it| (0..side).contains(it))
        };
        let corners = ends(columns).flat_map(|x| ends(rows).map(move |y| [x, y]));
        Self::around(corners.map(|tile| layout.tile_centre(tile)), layout)
    }

    /// That of an infinite map, which reaches as far as what is on it.
    pub fn infinite(survey: &Survey) -> Self {
        let layout = survey.layout;
        let mut points = Vec::from_iter(survey.units.iter().flat_map(|unit| [unit.at, unit.last]));
        for stroke in &survey.strokes {
            match stroke {
                Stroke::Tiles(layer) => {
                    let cells = survey.tiles_of(layer).map(|(cell, _)| cell.map(|it| it as f64));
                    let [low, high] = bounds(cells);
                    if low[0] <= high[0] {
                        points
                            .extend([low, high].map(|it| layout.cell_centre(it.map(|n| n as i64))));
                    }
                }
                // A corner on the far edge of a cell does not reach into the next.
                Stroke::Shape(drawing, ..) if drawing.has_area() => {
                    let inward = |corner: &Pixels| {
                        add(*corner, subtract(drawing.centre, *corner).map(|it| it * 1e-4))
                    };
                    points.extend(drawing.corners.iter().map(inward));
                }
                Stroke::Shape(drawing, ..) => points.extend(spine(drawing, layout)),
            }
        }
        Self::around(points, layout)
    }

    /// The least that holds these pixels and Tiled's first tile, so that positions are Tiled's own
    /// wherever they can be.
    fn around(points: impl IntoIterator<Item = Pixels>, layout: Layout) -> Self {
        let first = layout.cell_at(layout.tile_centre([0, 0]));
        let (mut low, mut high) = (first, [i64::MIN; 2]);
        for cell in points.into_iter().map(|point| layout.cell_at(point)) {
            (low, high) =
                ([0, 1].map(|it| low[it].min(cell[it])), [0, 1].map(|it| high[it].max(cell[it])));
        }
        let origin = if layout.space == Space::Hex { [low[0], low[1] & !1] } else { low };
        let side = |axis: usize| high[axis].saturating_sub(origin[axis]).saturating_add(1);
        let size = [0, 1].map(|axis| usize::try_from(side(axis).max(0)).unwrap_or(usize::MAX));
        Self { layout, origin, size, top: low[1] }
    }

    /// A cell's place among all, row by row.
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let along = |axis: usize| {
            usize::try_from(cell[axis] - self.origin[axis]).ok().filter(|&it| it < self.size[axis])
        };
        Some(along(1)? * self.size[0] + along(0)?)
    }

    /// The match's position for a pixel: its cell, or its metres on the plane.
    pub fn position(&self, pixel: Pixels) -> [f64; 2] {
        let place = match self.layout.space {
            Space::Plane => self.layout.place(pixel),
            _ => self.layout.cell_at(pixel).map(|it| it as f64),
        };
        subtract(place, self.origin.map(|it| it as f64))
    }
}

fn spine(drawing: &Drawing, layout: Layout) -> Vec<Pixels> {
    match drawing.form {
        Form::Upright => vec![drawing.foot([1.0; 2], layout)],
        _ => drawing.spine.clone(),
    }
}

impl Survey<'_, '_> {
    /// The cell over which each tile of a layer is drawn, and what it says there.
    fn tiles_of(&self, layer: &TileLayer) -> impl Iterator<Item = (Cell, Paint)> {
        // Runs of one tile are the rule.
        let mut last = (0, Paint::default(), [0.0; 2]);
        layer.chunks.iter().flat_map(Chunk::tiles).map(move |(tile, number)| {
            if last.0 != number {
                let own = self.tiles[&(number & TILE_ID)];
                let step = self.layout.whole_cells(add(layer.own.offset, own.shift));
                last = (number, own.paint.or(layer.own.paint), step);
            }
            (self.layout.cell_at(add(self.layout.tile_centre(tile), last.2)), last.1)
        })
    }
}

pub struct Canvas<'s, 'a, 'b> {
    survey: &'s Survey<'a, 'b>,
    frame: &'s Frame,
    /// What the map itself says.
    base: (Id<Terrain>, Option<i16>),
    palette: IndexSet<Id<Terrain>>,
    tiles: Vec<u8>,
    /// Those that the map gives. It is empty until there is one.
    heights: Vec<Option<i16>>,
    /// Shapes on the plane, each with its terrain.
    pub obstacles: Vec<(Node, Id<Terrain>)>,
}

impl<'s, 'a, 'b> Canvas<'s, 'a, 'b> {
    /// A map of `base`, in which all that is no part of Tiled's is wall. A finite one has `tiles`
    /// columns and rows.
    pub fn new(
        survey: &'s Survey<'a, 'b>,
        frame: &'s Frame,
        tiles: Option<[u32; 2]>,
        base: Paint,
    ) -> Self {
        let (layout, [width, height]) = (survey.layout, frame.size);
        let terrain_of = |symbol| survey.maps.symbols.get(&symbol).copied().unwrap_or_default();
        let terrain = base.terrain.unwrap_or(terrain_of('.'));
        let (palette, heights, obstacles) = Default::default();
        let cells = vec![0; width * height];
        let mut canvas = Self {
            survey,
            frame,
            base: (terrain, base.height),
            palette,
            tiles: cells,
            heights,
            obstacles,
        };
        let (base, skipped) =
            (Paint { terrain: Some(terrain), ..base }, frame.top - frame.origin[1]);
        let diamonds = tiles.filter(|_| layout.is_staggered() && layout.has_diamonds());
        if diamonds.is_some() || skipped > 0 {
            canvas.palette.insert(terrain_of('#'));
        }
        if let Some([columns, rows]) = diamonds {
            for tile in (0..rows.into()).flat_map(|y| (0..columns.into()).map(move |x| [x, y])) {
                canvas.put(layout.cell_at(layout.tile_centre(tile)), base);
            }
        } else {
            let first = (skipped as usize * width).min(canvas.tiles.len());
            let tile = canvas.palette.insert_full(terrain).0 as u8;
            canvas.tiles[first..].fill(tile);
            if base.height.is_some() {
                canvas.heights =
                    (0..canvas.tiles.len()).map(|it| base.height.filter(|_| it >= first)).collect();
            }
        }
        canvas
    }

    /// Returns whether the cell is on the map.
    fn put(&mut self, cell: Cell, paint: Paint) -> bool {
        let Some(index) = self.frame.index(cell) else { return false };
        if let Some(terrain) = paint.terrain {
            self.tiles[index] = self.palette.insert_full(terrain).0 as u8;
            // A terrain with a height of its own keeps it.
            if self.survey.maps.height_of(terrain) != 0 && !self.heights.is_empty() {
                self.heights[index] = None;
            }
        }
        if paint.height.is_some() {
            self.heights.resize(self.tiles.len(), None);
            self.heights[index] = paint.height;
        }
        true
    }

    pub fn draw(&mut self, stroke: &Stroke) -> Result<()> {
        let (is_on_map, span) = match stroke {
            Stroke::Tiles(layer) => {
                let painted = self.survey.tiles_of(layer).filter(|(_, paint)| !paint.is_blank());
                (painted.fold(true, |all, (cell, paint)| self.put(cell, paint) & all), layer.span)
            }
            Stroke::Shape(drawing, paint, span) => (self.shape(drawing, *paint, *span)?, *span),
        };
        if !is_on_map {
            let message = "some of this terrain is drawn off the map, and is left out";
            let help = "make the map larger, or move the terrain or its layer".to_string();
            self.survey.maps.scope.report.warn(span, message, Some(help));
        }
        Ok(())
    }

    /// Paints the cells whose centres a shape covers, and those along its length. Returns whether any
    /// is on the map.
    fn shape(&mut self, drawing: &Drawing, paint: Paint, span: Span) -> Result<bool> {
        let layout = self.survey.layout;
        if drawing.has_area() && layout.space == Space::Plane {
            let terrain = paint.terrain.unwrap_or(self.base.0);
            let is_flat = self.survey.maps.height_of(terrain) == 0;
            let height = paint.height.or(self.base.1.filter(|_| is_flat));
            let terrain = self.survey.maps.raised(terrain, height, span);
            self.obstacles.push((self.obstacle(drawing, span), terrain));
            return Ok(true);
        }
        let (mut line, mut is_on_map) = (spine(drawing, layout), false);
        if drawing.has_area() {
            let [low, high] = bounds(drawing.corners.iter().map(|&it| self.frame.position(it)));
            let [columns, rows] = [0, 1].map(|axis| {
                let (origin, side) = (self.frame.origin[axis], self.frame.size[axis] as i64);
                origin + (low[axis] as i64 - 1).clamp(0, side)
                    ..origin + (high[axis] as i64 + 2).clamp(0, side)
            });
            let count = ((columns.end - columns.start) * (rows.end - rows.start)).max(0) as u64;
            self.survey.files.spend(count.saturating_mul(drawing.corners.len() as u64), span)?;
            for cell in rows.flat_map(|y| columns.clone().map(move |x| [x, y])) {
                is_on_map |= drawing.covers(layout.cell_centre(cell)) && self.put(cell, paint);
            }
            if line.is_empty() && !is_on_map {
                line.extend(drawing.corners.iter().chain(&drawing.corners[..1]));
            }
        }
        for (&from, &to) in line.iter().zip(line.iter().skip(1).chain(line.last())) {
            const STEPS_PER_CELL: f64 = 8.0;
            let [x, y] = subtract(layout.place(to), layout.place(from));
            let steps = ((x.abs().max(y.abs()) * STEPS_PER_CELL).ceil() as u64).max(1);
            self.survey.files.spend(steps.saturating_mul(16), span)?;
            for step in 0..=steps {
                let along = subtract(to, from).map(|it| it * step as f64 / steps as f64);
                is_on_map |= self.put(layout.cell_at(add(from, along)), paint);
            }
        }
        Ok(is_on_map)
    }

    /// A shape as an `[[obstacle]]`.
    fn obstacle(&self, drawing: &Drawing, span: Span) -> Node {
        let corners = Vec::from_iter(drawing.corners.iter().map(|&it| self.frame.position(it)));
        let centre = self.frame.position(drawing.centre);
        let distance =
            |corner: &[f64; 2]| libm::hypot(corner[0] - centre[0], corner[1] - centre[1]);
        let radius = distance(&corners[0]);
        let is_circle = drawing.form == Form::Ellipse
            && corners.iter().all(|corner| (distance(corner) - radius).abs() < 1e-4);
        let node = |value| Node::new(value, span);
        let keys = if is_circle {
            let kind = node(Value::Text("circle".into()));
            vec![("type", kind), ("at", position(centre, span)), ("radius", node(metres(radius)))]
        } else {
            let corners = Vec::from_iter(corners.into_iter().map(|it| position(it, span)));
            let kind = node(Value::Text("polygon".into()));
            vec![("type", kind), ("corners", node(Value::List(corners.into())))]
        };
        node(Value::Table(
            Table::from_iter(keys.into_iter().map(|(key, it)| (key.into(), it))).into(),
        ))
    }

    /// `span` is the map's.
    pub fn finish(&mut self, span: Span) -> Result<Ground> {
        let too_many = || {
            let help = "each height of a terrain counts as one";
            Problem::new(span, format!("a map can use at most {PALETTE} terrains")).with_help(help)
        };
        if self.palette.len() > PALETTE {
            return Err(too_many());
        }
        let mut tiles = std::mem::take(&mut self.tiles);
        let mut palette = Vec::from_iter(self.palette.iter().copied());
        if !self.heights.is_empty() {
            let mut used = IndexSet::new();
            for (tile, height) in tiles.iter_mut().zip(&self.heights) {
                let terrain = palette[usize::from(*tile)];
                let height =
                    height.filter(|&it| i32::from(it) != self.survey.maps.height_of(terrain));
                *tile =
                    u8::try_from(used.insert_full((terrain, height)).0).map_err(|_| too_many())?;
            }
            let raised = |(terrain, height)| self.survey.maps.raised(terrain, height, span);
            palette = used.into_iter().map(raised).collect();
        }
        let [width, height] = self.frame.size.map(|side| side as u32);
        Ok(Ground { width, height, palette, tiles })
    }
}
