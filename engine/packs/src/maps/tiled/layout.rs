//! From Tiled's tiles and pixels to the engine's cells.
//!
//! Everything is first placed where Tiled draws it, and then given the cell that lies there. So tiles,
//! objects and offsets agree in every orientation, and every neighbour is kept.

use super::element::{Element, Problem, Result};
use crate::art::TileMap;

/// A place or a size in the picture that Tiled draws.
pub type Pixels = [f64; 2];
/// The engine's column and row, before the map is moved so that none is negative.
pub type Cell = [i64; 2];

/// Whatever is farther is off any map.
const FAR: f64 = 1e12;

#[derive(Clone, Copy)]
pub struct Layout {
    /// The width and height of a cell.
    pub cell: Pixels,
    tiling: Tiling,
    pub space: Space,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Square,
    Hex,
    Plane,
}

#[derive(Clone, Copy)]
enum Tiling {
    Orthogonal,
    Isometric,
    /// Hexes, or diamonds, in rows of which every other is shifted.
    Staggered(Stagger),
}

#[derive(Clone, Copy)]
struct Stagger {
    /// Columns are shifted in place of rows.
    swapped: bool,
    /// The even ones are shifted. The engine shifts odd rows of hexes, so a row is added at the top.
    even: bool,
    /// The pixels from one row to the next.
    pitch: f64,
}

impl Stagger {
    /// Between Tiled's axes, and those on which it is rows that are shifted.
    fn turn<T>(self, [x, y]: [T; 2]) -> [T; 2] {
        if self.swapped { [y, x] } else { [x, y] }
    }
}

pub fn add(a: Pixels, b: Pixels) -> Pixels {
    [a[0] + b[0], a[1] + b[1]]
}

pub fn subtract(a: Pixels, b: Pixels) -> Pixels {
    [a[0] - b[0], a[1] - b[1]]
}

/// The least and the greatest on each axis.
pub fn bounds(points: impl IntoIterator<Item = Pixels>) -> [Pixels; 2] {
    points.into_iter().fold([[f64::MAX; 2], [f64::MIN; 2]], |[low, high], [x, y]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    })
}

/// Rounds down, but not for the error that turning by a right angle leaves.
fn floor(along: f64) -> i64 {
    (along.clamp(-FAR, FAR) + 1e-9).floor() as i64
}

impl Layout {
    pub fn of(map: &Element, space: &str) -> Result<Self> {
        let size: [u32; 2] = [map.required("tilewidth")?, map.required("tileheight")?];
        let orientation = map.word("orientation").map_or("orthogonal", |word| &word.text);
        let refuse =
            |message, help| Err(Problem::new(map.span_of("orientation"), message).with_help(help));
        let kind = match space {
            "hex" => Space::Hex,
            "plane" => Space::Plane,
            _ => Space::Square,
        };
        let (cell, tiling) = match (orientation, kind == Space::Hex) {
            ("orthogonal", false) => (size.map(f64::from), Tiling::Orthogonal),
            ("isometric", false) => (size.map(f64::from), Tiling::Isometric),
            ("staggered", _) => staggered(map, size, 0),
            ("hexagonal", true) => staggered(map, size, map.whole("hexsidelength")?.unwrap_or(0)),
            ("orthogonal" | "isometric" | "hexagonal", _) => {
                let message =
                    format!("this map is {orientation}, and the rules' space is `{space}`");
                return refuse(
                    message,
                    "a hexagonal map needs `hex`, and `hex` needs a hexagonal map",
                );
            }
            _ => {
                let message = format!("a map whose orientation is `{orientation}` cannot be read");
                return refuse(message, "use an orthogonal, isometric, staggered or hexagonal one");
            }
        };
        let pitch = if let Tiling::Staggered(stagger) = tiling { stagger.pitch } else { 1.0 };
        if cell.into_iter().chain([pitch]).any(|side| side <= 0.0) {
            let problem = Problem::new(map.span_of("tilewidth"), "this map's tiles have no size");
            return Err(problem.with_help("set their width and height"));
        }
        Ok(Self { cell, tiling, space: kind })
    }

    fn hexes(self) -> Option<Stagger> {
        match self.tiling {
            Tiling::Staggered(stagger) if self.space == Space::Hex => Some(stagger),
            _ => None,
        }
    }

    /// Whether Tiled draws the engine's squares as diamonds.
    pub fn has_diamonds(self) -> bool {
        self.space != Space::Hex && !matches!(self.tiling, Tiling::Orthogonal)
    }

    pub fn is_isometric(self) -> bool {
        matches!(self.tiling, Tiling::Isometric)
    }

    /// Whether a rectangle of Tiled's tiles may not be one of cells.
    pub fn is_staggered(self) -> bool {
        matches!(self.tiling, Tiling::Staggered(_))
    }

    /// Where an object's `x` and `y` are drawn. On an isometric map they run along its axes, and both
    /// count a cell as a tile's height.
    pub fn project(self, [x, y]: [f64; 2]) -> Pixels {
        match self.tiling {
            Tiling::Isometric => [(x - y) * self.cell[0] / self.cell[1] / 2.0, (x + y) / 2.0],
            _ => [x, y],
        }
    }

    /// The centre of the tile in Tiled's column and row.
    pub fn tile_centre(self, tile: [i64; 2]) -> Pixels {
        let ([x, y], [width, height]) = (tile.map(|it| it as f64), self.cell);
        match self.tiling {
            Tiling::Orthogonal => [(x + 0.5) * width, (y + 0.5) * height],
            Tiling::Isometric => [(x - y) * width / 2.0, (x + y + 1.0) * height / 2.0],
            Tiling::Staggered(stagger) => {
                let ([column, row], [width, height]) =
                    (stagger.turn(tile), stagger.turn(self.cell));
                let shift = ((row + i64::from(stagger.even)) & 1) as f64 / 2.0;
                let across = (column as f64 + shift + 0.5) * width;
                stagger.turn([across, row as f64 * stagger.pitch + height / 2.0])
            }
        }
    }

    pub fn cell_centre(self, cell: Cell) -> Pixels {
        let ([x, y], [width, height]) = (cell.map(|it| it as f64), self.cell);
        match self.hexes() {
            Some(hexes) => self.tile_centre(hexes.turn([cell[0], cell[1] - i64::from(hexes.even)])),
            None if self.has_diamonds() => {
                add(self.tile_centre([0, 0]), [(x - y) * width / 2.0, (x + y) * height / 2.0])
            }
            None => self.tile_centre(cell),
        }
    }

    /// A pixel in columns and rows with their fractions, or in metres. On hexes it ignores the shift
    /// of rows, and only measures lengths.
    pub fn place(self, pixel: Pixels) -> [f64; 2] {
        let [width, height] = self.cell;
        match self.hexes() {
            Some(hexes) => {
                let [x, y] = hexes.turn(pixel);
                [x / hexes.turn(self.cell)[0], y / hexes.pitch]
            }
            None if self.has_diamonds() => {
                let [x, y] = subtract(pixel, self.tile_centre([0, 0]));
                [y / height + x / width + 0.5, y / height - x / width + 0.5]
            }
            None => [pixel[0] / width, pixel[1] / height],
        }
    }

    pub fn cell_at(self, pixel: Pixels) -> Cell {
        let [across, down] = self.place(pixel);
        let Some(hexes) = self.hexes() else { return [floor(across), floor(down)] };
        // Rows overlap. A hex holds the pixel if it need not be made any larger to reach it.
        let [width, height] = hexes.turn(self.cell);
        let in_row = |row: i64| {
            let cell = [floor(across - (row & 1) as f64 / 2.0), row];
            let [x, y] = hexes.turn(subtract(pixel, self.cell_centre(cell))).map(f64::abs);
            let sideways = 2.0 * x / width;
            (sideways.max(2.0 * (y + sideways * (height - hexes.pitch)) / height), cell)
        };
        let lower = floor(down) + i64::from(hexes.even);
        let (above, below) = (in_row(lower - 1), in_row(lower));
        if above.0 < below.0 { above.1 } else { below.1 }
    }

    /// The nearest offset that moves each tile just onto another. Exactly half a cell rounds to none.
    pub fn whole_cells(self, offset: Pixels) -> Pixels {
        let from = self.tile_centre([0, 0]);
        let to = self.cell_at(add(from, offset.map(|along| along * (1.0 - 1e-7))));
        subtract(self.cell_centre(to), from)
    }

    /// The pixel so many columns and rows on from another.
    pub fn moved(self, pixel: Pixels, [columns, rows]: [f64; 2]) -> Pixels {
        let [width, height] = self.cell;
        let by = match self.hexes() {
            Some(hexes) => hexes.turn([columns * hexes.turn(self.cell)[0], rows * hexes.pitch]),
            None if self.has_diamonds() => {
                [(columns - rows) * width / 2.0, (columns + rows) * height / 2.0]
            }
            None => [columns * width, rows * height],
        };
        add(pixel, by)
    }

    /// A picture of the map with no tiles yet.
    pub fn blank_picture(self) -> TileMap {
        let hexes = self.hexes();
        TileMap {
            cell: self.cell.map(|side| side as u32),
            pitch: hexes.map_or(self.cell, |it| [it.turn(self.cell)[0], it.pitch]),
            transposed: hexes.is_some_and(|it| it.swapped),
            isometric: self.has_diamonds(),
            tiles: Vec::new(),
            layers: Vec::new(),
        }
    }
}

/// Tiled halves these sizes in whole pixels, so cells may be a pixel smaller than the map says.
fn staggered(map: &Element, size: [u32; 2], side: i32) -> (Pixels, Tiling) {
    let (swapped, even) = (map.get("staggeraxis") == "x", map.get("staggerindex") == "even");
    let mut stagger = Stagger { swapped, even, pitch: 0.0 };
    let ([width, height], side) = (stagger.turn(size).map(i64::from), i64::from(side));
    // Before 1.10.1 it also rounds a tile's size down first.
    let version =
        map.word("tiledversion").map(|it| it.text.split('.').map(|n| n.parse().unwrap_or(0)));
    let is_old = version.is_some_and(|version| version.lt([1, 10, 1]));
    let slope = (if is_old { height & !1 } else { height } - side) / 2;
    stagger.pitch = (slope + side) as f64;
    let height = if is_old { height & !1 } else { 2 * slope + side };
    (stagger.turn([(width & !1) as f64, height as f64]), Tiling::Staggered(stagger))
}
