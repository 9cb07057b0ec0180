//! The square metres of the plane's map, kept in blocks so that a change to one costs the same on any map.

use crate::{Point, Shape, Vec2};

/// The metres along a block's side.
pub(super) const BLOCK: i32 = 16;

/// A kind of terrain, by its place in the plane's list.
pub(super) type Kind = u16;

#[derive(Clone, Debug)]
enum Block {
    Even(Kind),
    /// Row by row.
    Mixed(Box<[Kind; (BLOCK * BLOCK) as usize]>),
}

/// The kind of each square metre.
#[derive(Clone, Debug)]
pub(super) struct Squares {
    size: Point,
    /// How many columns and rows of blocks there are.
    pub layout: Point,
    blocks: Vec<Block>,
}

/// Whole squares, from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rectangle {
    pub min: Point,
    pub max: Point,
}

impl Rectangle {
    pub(super) fn of_square(square: Point) -> Self {
        Self { min: square, max: Point::new(square.x + 1, square.y + 1) }
    }

    pub(super) fn bounds(self) -> (Vec2, Vec2) {
        let metres = |corner: Point| Vec2::new(corner.x.into(), corner.y.into());
        (metres(self.min), metres(self.max))
    }

    pub fn shape(self) -> Shape {
        let (min, max) = self.bounds();
        Shape::between(min, max)
    }

    /// Its squares that have a kind, as rectangles of one kind: each run along a row, with any
    /// runs of the same width below it.
    pub fn split<K: Copy + Eq>(self, kind_of: impl Fn(Point) -> Option<K>) -> Vec<(Self, K)> {
        let (mut found, mut above) = (Vec::<(Self, K)>::new(), Vec::<usize>::new());
        for y in self.min.y..self.max.y {
            let mut open = std::mem::take(&mut above).into_iter().peekable();
            let mut x = self.min.x;
            while x < self.max.x {
                let (left, kind) = (x, kind_of(Point::new(x, y)));
                while x < self.max.x && kind_of(Point::new(x, y)) == kind {
                    x += 1;
                }
                let Some(kind) = kind else { continue };
                while open.next_if(|&it| found[it].0.min.x < left).is_some() {}
                let goes_on =
                    |(it, own): (Self, K)| (it.min.x, it.max.x) == (left, x) && own == kind;
                let place = open.next_if(|&it| goes_on(found[it])).unwrap_or_else(|| {
                    found.push((Self { min: Point::new(left, y), max: Point::new(x, y) }, kind));
                    found.len() - 1
                });
                found[place].0.max.y += 1;
                above.push(place);
            }
        }
        found
    }

    /// Joins those that share a whole side.
    pub(super) fn join(mut all: Vec<Self>) -> Vec<Self> {
        for _ in 0..2 {
            all.sort_unstable_by_key(|it| (it.min.y, it.max.y, it.min.x));
            all.dedup_by(|next, last| {
                let joins =
                    (last.min.y, last.max.y, last.max.x) == (next.min.y, next.max.y, next.min.x);
                if joins {
                    last.max.x = next.max.x;
                }
                joins
            });
            // The second pass joins them downward, and turns them back.
            let turned = |corner: Point| Point::new(corner.y, corner.x);
            all.iter_mut().for_each(|it| *it = Self { min: turned(it.min), max: turned(it.max) });
        }
        all
    }
}

impl Squares {
    /// All of one kind.
    pub fn new(size: Point, kind: Kind) -> Self {
        let count = |length: i32| (length + BLOCK - 1) / BLOCK;
        let layout = Point::new(count(size.x), count(size.y));
        Self { size, layout, blocks: vec![Block::Even(kind); (layout.x * layout.y) as usize] }
    }

    #[inline]
    pub fn contains(&self, square: Point) -> bool {
        (0..self.size.x).contains(&square.x) && (0..self.size.y).contains(&square.y)
    }

    /// The square that holds a place, on the map or off it.
    #[inline]
    pub fn holding(at: Vec2) -> Point {
        Point::new(at.x.floor() as i32, at.y.floor() as i32)
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The number of the block that a square of the map is in.
    #[inline]
    pub fn block_of(&self, square: Point) -> usize {
        (square.y / BLOCK * self.layout.x + square.x / BLOCK) as usize
    }

    /// The blocks that a box touches.
    pub fn blocks_in(&self, (min, max): (Vec2, Vec2)) -> impl Iterator<Item = usize> + use<> {
        let layout = self.layout;
        let along = |metres: f64, count: i32| (metres as i32 / BLOCK).min(count - 1).max(0);
        let (left, right) = (along(min.x, layout.x), along(max.x, layout.x));
        (along(min.y, layout.y)..=along(max.y, layout.y))
            .flat_map(move |row| (left..=right).map(move |it| (row * layout.x + it) as usize))
    }

    /// The squares of a block.
    pub fn area_of(&self, block: usize) -> Rectangle {
        let min =
            Point::new(block as i32 % self.layout.x * BLOCK, block as i32 / self.layout.x * BLOCK);
        let max = Point::new((min.x + BLOCK).min(self.size.x), (min.y + BLOCK).min(self.size.y));
        Rectangle { min, max }
    }

    /// The kind of all of a block's squares, if it is known to have only one.
    pub fn only_kind(&self, block: usize) -> Option<Kind> {
        match self.blocks[block] {
            Block::Even(kind) => Some(kind),
            Block::Mixed(_) => None,
        }
    }

    #[inline]
    pub fn kind(&self, square: Point) -> Option<Kind> {
        self.contains(square).then(|| match &self.blocks[self.block_of(square)] {
            Block::Even(kind) => *kind,
            Block::Mixed(kinds) => kinds[place_in_block(square)],
        })
    }

    /// Changes a square of the map, and returns what it was.
    pub fn set(&mut self, square: Point, kind: Kind) -> Kind {
        let number = self.block_of(square);
        match &mut self.blocks[number] {
            Block::Mixed(kinds) => std::mem::replace(&mut kinds[place_in_block(square)], kind),
            &mut Block::Even(old) => {
                if old != kind {
                    let mut kinds = Box::new([old; _]);
                    kinds[place_in_block(square)] = kind;
                    self.blocks[number] = Block::Mixed(kinds);
                }
                old
            }
        }
    }
}

#[inline]
fn place_in_block(square: Point) -> usize {
    (square.y % BLOCK * BLOCK + square.x % BLOCK) as usize
}
