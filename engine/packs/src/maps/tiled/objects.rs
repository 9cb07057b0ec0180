//! Objects, and where Tiled draws them.

use std::f64::consts::TAU;
use std::rc::Rc;

use super::element::{Element, Problem, Result, Word, decimal};
use super::layout::{Layout, Pixels, add, bounds, subtract};
use super::tilesets::{Tile, Tilesets};

/// The corners that stand for an ellipse.
const ROUND: u32 = 32;

/// What an object or a template says. What it leaves unset, its template may.
#[derive(Default)]
pub struct Object {
    pub name: Option<Word>,
    pub class: Option<Word>,
    pub tile: Option<Tile>,
    size: [f64; 2],
    rotation: Option<f64>,
    shape: Option<Shape>,
}

#[derive(Clone)]
enum Shape {
    Ellipse,
    Capsule,
    Point,
    Text,
    Polygon(Rc<[[f64; 2]]>),
    Polyline(Rc<[[f64; 2]]>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A rectangle, a polygon or a tile's picture.
    Area,
    Ellipse,
    Line,
    /// A point or a text.
    Mark,
    /// A tile's picture on an isometric map, which is seen from the side and stands on its foot.
    Upright,
}

/// An object in Tiled's picture.
pub struct Drawing {
    pub form: Form,
    pub centre: Pixels,
    pub corners: Vec<Pixels>,
    /// A line along its length, which counts as covered however thin it is. A polygon has none.
    pub spine: Vec<Pixels>,
}

impl Object {
    pub fn read(element: &Element, tilesets: &Tilesets) -> Result<Self> {
        let mut shape = None;
        for child in &element.children {
            shape = Some(match &*child.name {
                "ellipse" => Shape::Ellipse,
                "capsule" => Shape::Capsule,
                "point" => Shape::Point,
                "text" => Shape::Text,
                "polygon" => Shape::Polygon(points(child)?),
                "polyline" => Shape::Polyline(points(child)?),
                _ => continue,
            });
        }
        let number = element.whole("gid")?.unwrap_or(0);
        let tile = tilesets.tile(number);
        if number != 0 && tile.is_none() {
            return Err(Problem::new(element.span_of("gid"), "no tileset has this object's tile"));
        }
        Ok(Self {
            name: element.word("name").cloned(),
            class: element.class().cloned(),
            tile,
            size: element.pair(["width", "height"])?,
            rotation: element.number("rotation")?,
            shape,
        })
    }

    pub fn over(self, template: &Self) -> Self {
        Self {
            name: self.name.or(template.name.clone()),
            class: self.class.or(template.class.clone()),
            tile: self.tile.or(template.tile.clone()),
            size: if self.size.iter().all(|&side| side > 0.0) { self.size } else { template.size },
            rotation: self.rotation.or(template.rotation),
            shape: self.shape.or(template.shape.clone()),
        }
    }

    /// Whether it is a point or a text, which covers no ground.
    pub fn is_mark(&self) -> bool {
        self.tile.is_none() && matches!(self.shape, Some(Shape::Point | Shape::Text))
    }

    /// It lies at `at`, on a layer that is moved by `offset`.
    pub fn drawing(&self, at: [f64; 2], offset: Pixels, layout: Layout) -> Result<Drawing> {
        let rectangle = |form, corner, size| Drawing::rectangle(form, corner, size, layout);
        let (own, is_projected) = match (&self.tile, &self.shape) {
            (Some(tile), _) => (self.picture(tile, layout)?, false),
            (_, Some(Shape::Text)) => (rectangle(Form::Mark, [0.0; 2], self.size), false),
            (_, Some(Shape::Point)) => (rectangle(Form::Mark, [0.0; 2], [0.0; 2]), true),
            (_, Some(Shape::Polygon(points))) => (Drawing::outline(Form::Area, points), true),
            (_, Some(Shape::Polyline(points))) => (Drawing::outline(Form::Line, points), true),
            _ if self.size.contains(&0.0) => (rectangle(Form::Line, [0.0; 2], self.size), true),
            (_, Some(Shape::Ellipse)) => {
                let radii = self.size.map(|side| side / 2.0);
                (rectangle(Form::Ellipse, [0.0; 2], self.size).rounded(radii), true)
            }
            (_, Some(Shape::Capsule)) => {
                let radius = self.size[0].min(self.size[1]) / 2.0;
                (rectangle(Form::Area, [0.0; 2], self.size).rounded([radius; 2]), true)
            }
            (_, None) => (rectangle(Form::Area, [0.0; 2], self.size), true),
        };
        // Tiled turns what it has drawn about the object's position.
        let anchor = add(layout.project(at), offset);
        let (sin, cos) = libm::sincos(self.rotation.unwrap_or(0.0).to_radians());
        let place = |point: Pixels| {
            let [x, y] = if is_projected { layout.project(point) } else { point };
            add(anchor, [x * cos - y * sin, x * sin + y * cos])
        };
        let all = |points: Vec<Pixels>| points.into_iter().map(place).collect();
        let Drawing { form, centre, corners, spine } = own;
        Ok(Drawing { form, centre: place(centre), corners: all(corners), spine: all(spine) })
    }

    /// A flip mirrors the picture where it is, so it moves nothing.
    fn picture(&self, tile: &Tile, layout: Layout) -> Result<Drawing> {
        let natural = tile.size()?;
        let size = [0, 1].map(|it| if self.size[it] == 0.0 { natural[it] } else { self.size[it] });
        let usual = if layout.is_isometric() { [0.5, 1.0] } else { [0.0, 1.0] };
        let alignment = tile.set.alignment.unwrap_or(usual);
        let corner = [0, 1].map(|axis| {
            let scale = if natural[axis] > 0.0 { size[axis] / natural[axis] } else { 1.0 };
            tile.set.offset[axis] * scale - size[axis] * alignment[axis]
        });
        let form = if layout.has_diamonds() { Form::Upright } else { Form::Area };
        Ok(Drawing::rectangle(form, corner, size, layout))
    }
}

fn points(outline: &Element) -> Result<Rc<[[f64; 2]]>> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some([decimal(x)?, decimal(y)?])
    };
    let all: Option<Rc<[_]>> = outline.get("points").split_whitespace().map(point).collect();
    let problem = || Problem::new(outline.span, "these points are damaged: each must be `x,y`");
    all.map(|all| if all.is_empty() { Rc::from([[0.0; 2]]) } else { all }).ok_or_else(problem)
}

impl Drawing {
    fn rectangle(form: Form, [left, top]: Pixels, [width, height]: Pixels, layout: Layout) -> Self {
        let (right, bottom) = (left + width, top + height);
        let centre = [left + width / 2.0, top + height / 2.0];
        // It stops short of each end, so that one which is drawn a little too long gains no cell.
        let inset = width.min(height).max(layout.cell[0].min(layout.cell[1]));
        let reach = [width, height].map(|side| (side - inset).max(0.0) / 2.0);
        let spine = match form {
            Form::Mark | Form::Upright => vec![centre],
            _ => vec![subtract(centre, reach), add(centre, reach)],
        };
        let corners = vec![[left, top], [right, top], [right, bottom], [left, bottom]];
        Self { form, centre, corners, spine }
    }

    /// A rectangle with its corners cut by an ellipse of these radii.
    fn rounded(self, radii: [f64; 2]) -> Self {
        let straight = subtract(subtract(self.corners[2], self.centre), radii);
        let corner = |step: u32| {
            let (sin, cos) = libm::sincos((f64::from(step) + 0.5) / f64::from(ROUND) * TAU);
            let [x, y] = [(0, cos), (1, sin)]
                .map(|(axis, part)| straight[axis].copysign(part) + radii[axis] * part);
            add(self.centre, [x, y])
        };
        Self { corners: (0..ROUND).map(corner).collect(), ..self }
    }

    fn outline(form: Form, points: &[[f64; 2]]) -> Self {
        let [low, high] = bounds(points.iter().copied());
        let form = if points.len() < 3 { Form::Line } else { form };
        let spine = if form == Form::Line { points.to_vec() } else { Vec::new() };
        Self { form, centre: add(low, high).map(|sum| sum / 2.0), corners: points.to_vec(), spine }
    }

    pub fn has_area(&self) -> bool {
        matches!(self.form, Form::Area | Form::Ellipse)
    }

    pub fn covers(&self, [x, y]: Pixels) -> bool {
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let is_crossed = |(a, b): &(&Pixels, &Pixels)| {
            (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
        };
        edges.filter(is_crossed).count() % 2 == 1
    }

    /// The columns and rows that it spans.
    pub fn extent(&self, layout: Layout) -> [f64; 2] {
        if self.form == Form::Upright {
            let [low, high] = bounds(self.corners.iter().copied());
            return [(high[0] - low[0]) / layout.cell[0]; 2];
        }
        let [low, high] = bounds(self.corners.iter().map(|&corner| layout.place(corner)));
        subtract(high, low)
    }

    /// The middle of the ground that it stands on, if it covers so many columns and rows.
    pub fn foot(&self, [columns, rows]: [f64; 2], layout: Layout) -> Pixels {
        if self.form != Form::Upright {
            return self.centre;
        }
        let [low, high] = bounds(self.corners.iter().copied());
        let [width, height] = subtract(high, low);
        let base = layout.cell.map(|side| side * (columns + rows) / 2.0);
        let lift = match height <= base[1] && width >= base[0] {
            true => height / 2.0,
            // A figure may be put down on the lowest corner of its cell or in the middle of it.
            false => (height / 2.0).min(base[1] / 2.0 - layout.cell[1] / 4.0),
        };
        [self.centre[0], high[1] - lift]
    }
}
