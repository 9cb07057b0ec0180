//! From Tiled's tiles and pixels to the engine's positions.

use tiled::{Map, Orientation, StaggerAxis, StaggerIndex};

use crate::art::TileMap;

/// The engine's hexes have their odd rows shifted. Tiled's other three layouts are brought to that
/// one in ways that keep every neighbour.
#[derive(Clone, Copy)]
pub struct Layout {
    /// In Tiled's columns and rows.
    tiles: (u32, u32),
    /// A tile's width and height in pixels, after any swap.
    pixels: [f64; 2],
    shape: Shape,
    /// Tiled shifts columns, so x and y change places.
    swapped: bool,
    /// Tiled shifts the even rows, so a row of wall goes first.
    padded: bool,
}

#[derive(Clone, Copy)]
enum Shape {
    Square,
    Plane,
    /// With the pixels from one row to the next.
    Hex(f64),
}

impl Layout {
    /// The error is a message and its help.
    pub fn of(map: &Map, space: &str) -> Result<Self, (String, &'static str)> {
        let is_hex = map.orientation == Orientation::Hexagonal;
        let swapped = is_hex && map.stagger_axis == StaggerAxis::X;
        let mut pixels = [map.tile_width, map.tile_height].map(f64::from);
        if swapped {
            pixels.reverse();
        }
        let shape = match (map.orientation, space) {
            (Orientation::Hexagonal, "hex") => {
                Shape::Hex((pixels[1] + f64::from(map.hex_side_length.unwrap_or(0).max(0))) / 2.0)
            }
            (Orientation::Orthogonal, "plane") => Shape::Plane,
            (Orientation::Orthogonal, _) if space != "hex" => Shape::Square,
            (orientation, _) => {
                let message =
                    format!("this map is {orientation}, and the rules' space is `{space}`");
                return Err((
                    message,
                    "`hex` takes hexagonal maps, and the others orthogonal ones",
                ));
            }
        };
        if pixels.contains(&0.0) {
            return Err(("this map's tiles have no size".into(), "set their width and height"));
        }
        let padded = is_hex && map.stagger_index == StaggerIndex::Even;
        Ok(Self { tiles: (map.width, map.height), pixels, shape, swapped, padded })
    }

    pub fn is_padded(self) -> bool {
        self.padded
    }

    /// A picture of the map with no tiles yet.
    pub fn blank_picture(self) -> TileMap {
        let [width, height] = self.pixels;
        let cell = if self.swapped { [height, width] } else { [width, height] };
        TileMap {
            cell: cell.map(|side| side as u32),
            pitch: [width, if let Shape::Hex(pitch) = self.shape { pitch } else { height }],
            transposed: self.swapped,
            tiles: Vec::new(),
            layers: Vec::new(),
        }
    }

    fn turn(self, x: u32, y: u32) -> (u32, u32) {
        let (x, y) = if self.swapped { (y, x) } else { (x, y) };
        (x, y.saturating_add(self.padded.into()))
    }

    /// The engine's width and height.
    pub fn size(self) -> (u32, u32) {
        self.turn(self.tiles.0, self.tiles.1)
    }

    /// Each of Tiled's columns and rows, with its index among the engine's cells.
    pub fn cells(self) -> impl Iterator<Item = (u32, u32, usize)> {
        let width = self.size().0 as usize;
        let all = (0..self.tiles.1).flat_map(move |y| (0..self.tiles.0).map(move |x| (x, y)));
        all.map(move |(x, y)| {
            let (column, row) = self.turn(x, y);
            (x, y, row as usize * width + column as usize)
        })
    }

    /// A pixel in the top left cell of a unit with a footprint, which is drawn as an object of this centre
    /// and size. One that is drawn no larger than a cell marks that cell.
    pub fn first_cell(
        self,
        centre: [f64; 2],
        size: [f32; 2],
        (columns, rows): (u32, u32),
    ) -> [f64; 2] {
        if matches!(self.shape, Shape::Plane) {
            return centre;
        }
        [0, 1].map(|axis| {
            let own = axis ^ usize::from(self.swapped);
            let cell = self.pixels[own];
            let drawn = f64::from(size[axis]).min(cell * f64::from([columns, rows][own]));
            centre[axis] - (drawn - cell).max(0.0) / 2.0
        })
    }

    /// The cell that holds a pixel, or its metres on the plane.
    pub fn position(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let ([x, y], [width, height]) = (if self.swapped { [y, x] } else { [x, y] }, self.pixels);
        let pitch = match self.shape {
            Shape::Plane => return [x / width, y / height],
            Shape::Square => return [(x / width).floor(), (y / height).floor()],
            Shape::Hex(pitch) => pitch,
        };
        // Rows overlap, so the nearer centre of two decides.
        let in_row = |tiled_row: f64| {
            let row = tiled_row + f64::from(u8::from(self.padded));
            let shift = row.rem_euclid(2.0) * width / 2.0;
            let column = ((x - shift) / width).floor();
            let across = x - (shift + (column + 0.5) * width);
            let down = y - (tiled_row * pitch + height / 2.0);
            (across * across + down * down, [column, row])
        };
        let lower = (y / pitch).floor();
        let (above, below) = (in_row(lower - 1.0), in_row(lower));
        if above.0 < below.0 { above.1 } else { below.1 }
    }
}
