//! An index of bodies of any mix of sizes.

use super::{Buckets, Contact, Figure, Sweep, Vec2};
use crate::Point;

/// The first tier holds bodies that reach up to a metre from their centres, and each of the others
/// this many times as far as the one before.
const GROWTH: f64 = 4.0;

/// Bodies by their size, and then by the square that their centres are in. Each size has squares to
/// suit it, so a huge body widens no search among the small ones.
#[derive(Clone, Debug)]
pub struct Tiers<T> {
    size: Vec2,
    /// In the order that they were first needed.
    tiers: Vec<Tier<T>>,
    /// By key: where it is in the list of its square.
    places: Vec<u32>,
}

/// The bodies of about one size.
#[derive(Clone, Debug)]
pub struct Tier<T> {
    pub squares: Buckets<Listed<T>>,
    /// The furthest that any body which it has held reaches from its centre.
    pub widest: f64,
    limit: f64,
    count: usize,
}

/// A body in the index.
#[derive(Clone, Copy, Debug)]
pub struct Listed<T> {
    pub figure: Figure,
    pub item: T,
    key: u32,
}

/// A square of one tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pigeonhole {
    pub tier: usize,
    pub square: Point,
}

fn limit_for(figure: &Figure) -> f64 {
    let (reach, mut limit) = (figure.reach(), 1.0);
    while limit < reach {
        limit *= GROWTH;
    }
    limit
}

impl<T: Copy> Tiers<T> {
    /// For a plane of this size.
    pub fn new(size: Vec2) -> Self {
        Self { size, tiers: Vec::new(), places: Vec::new() }
    }

    /// A tier keeps its place in this list.
    #[inline]
    pub fn tiers(&self) -> &[Tier<T>] {
        &self.tiers
    }

    /// What is listed in one square.
    #[inline]
    pub fn list(&self, hole: Pigeonhole) -> &[Listed<T>] {
        self.tiers[hole.tier].squares.list(hole.square)
    }

    #[inline]
    fn tier_of(&self, figure: &Figure) -> Option<usize> {
        let limit = limit_for(figure);
        self.tiers.iter().position(|tier| tier.limit == limit)
    }

    #[inline]
    fn in_use(&self) -> impl Iterator<Item = &Tier<T>> {
        self.tiers.iter().filter(|tier| tier.count > 0)
    }

    /// Lists a body under a small number that no other in the index has.
    pub fn insert(&mut self, key: usize, figure: Figure, item: T) -> Pigeonhole {
        let number = self.tier_of(&figure).unwrap_or_else(|| {
            // Squares that are too fine for a large map would take long to copy.
            let finest = (self.size.x.max(self.size.y) / 128.0).clamp(4.0, 8.0);
            let limit = limit_for(&figure);
            let squares = Buckets::new(self.size, finest.max(limit * GROWTH), 512);
            self.tiers.push(Tier { squares, widest: 0.0, limit, count: 0 });
            self.tiers.len() - 1
        });
        let tier = &mut self.tiers[number];
        (tier.widest, tier.count) = (tier.widest.max(figure.reach()), tier.count + 1);
        if self.places.len() <= key {
            self.places.resize(key + 1, 0);
        }
        let list = tier.squares.list_mut(figure.at);
        self.places[key] = list.len() as u32;
        list.push(Listed { figure, item, key: key as u32 });
        Pigeonhole { tier: number, square: tier.squares.square_of(figure.at) }
    }

    /// Takes a body out, if it is listed with this figure.
    pub fn remove(&mut self, key: usize, figure: &Figure) -> Option<(T, Pigeonhole)> {
        let (number, place) = (self.tier_of(figure)?, *self.places.get(key)? as usize);
        let tier = &mut self.tiers[number];
        let list = tier.squares.list_mut(figure.at);
        list.get(place).filter(|it| it.key as usize == key)?;
        let item = list.swap_remove(place).item;
        if let Some(moved) = list.get(place) {
            self.places[moved.key as usize] = place as u32;
        }
        tier.count -= 1;
        Some((item, Pigeonhole { tier: number, square: tier.squares.square_of(figure.at) }))
    }

    /// Moves a body if it stays in its square, and returns whether it did.
    #[inline]
    pub fn nudge(&mut self, key: usize, figure: &Figure, to: Vec2) -> bool {
        let (Some(tier), Some(&place)) = (self.tier_of(figure), self.places.get(key)) else {
            return false;
        };
        let listed = self.tiers[tier].squares.list_mut(to).get_mut(place as usize);
        listed.filter(|it| it.key as usize == key).map(|it| it.figure.at = to).is_some()
    }

    /// The bodies with any part within `reach` of a place, and some others.
    pub fn near(&self, at: Vec2, reach: f64) -> impl Iterator<Item = &Listed<T>> {
        self.in_use().flat_map(move |tier| tier.squares.near(at, reach + tier.widest))
    }

    /// Whether `test` accepts any of what [`Tiers::near`] lists.
    #[inline]
    pub fn any_near(&self, at: Vec2, reach: f64, test: impl Fn(&Listed<T>) -> bool) -> bool {
        self.in_use().any(|tier| tier.squares.any_near(at, reach + tier.widest, &test))
    }

    /// The bodies that share ground with a figure.
    pub fn overlapping(&self, figure: Figure) -> impl Iterator<Item = &Listed<T>> {
        self.near(figure.at, figure.reach()).filter(move |it| it.figure.overlaps(&figure))
    }

    /// The bodies whose centres are at a place.
    pub fn centred_at(&self, at: Vec2) -> impl Iterator<Item = &Listed<T>> {
        let lists = self.in_use().map(move |tier| tier.squares.list(tier.squares.square_of(at)));
        lists.flatten().filter(move |it| it.figure.at == at)
    }

    /// The first body that a sweep meets, of those that `rank` gives a rank. The lowest wins a tie.
    pub fn first<R: Ord>(
        &self,
        sweep: &Sweep,
        rank: impl Fn(&Listed<T>) -> Option<R>,
    ) -> Option<(Contact, R)> {
        let test = |it: &Listed<T>| Some((it.figure.contact(sweep)?, rank(it)?));
        let firsts = self.in_use().filter_map(|tier| tier.squares.first(sweep, tier.widest, test));
        firsts.min_by(|a, b| a.0.distance.total_cmp(&b.0.distance).then_with(|| a.1.cmp(&b.1)))
    }
}
