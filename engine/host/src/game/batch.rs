//! Orders by index, for games that give thousands on each tick.

use quarrel_rules::{Ability, Fixed, Id, Kind, Position, UnitType};
use quarrel_sim::orders::Act;
use quarrel_sim::{UnitId, World, orders};
use quarrel_space::{Point, Topology};

use crate::{Content, Error};

/// No map is wider than this, so no offset need be.
const LONGEST_OFFSET: f64 = 4096.0;

/// What an order in a [`Batch`] is aimed at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// Nothing.
    None,
    /// The unit that has this index.
    Unit(u32),
    /// A position. On a grid, both numbers are whole.
    At([f64; 2]),
    /// The position that lies from the unit as this one lies from `[0, 0]`.
    Offset([f64; 2]),
    /// A direction: `N`, `NE` and so on.
    Toward(&'static str),
}

/// The content that indices were looked up in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Edition {
    hash: [u8; 16],
    space: Topology,
}

impl Edition {
    fn of(content: &Content) -> Self {
        Self { hash: content.short_hash(), space: content.rules().game.space }
    }
}

/// An ability, looked up once by [`Content::ability`]. It serves any match of that same content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AbilityIndex {
    id: Id<Ability>,
    edition: Edition,
}

impl AbilityIndex {
    pub(crate) fn named(content: &Content, name: &str) -> Result<Self, Error> {
        let id = content.rules().names.resolve(name, None);
        let id = id.map_err(|error| Error::Unknown(error.message(Kind::Ability, name)))?;
        Ok(Self { id, edition: Edition::of(content) })
    }
}

/// What a type of unit can be ordered to do, numbered from 0: each of its abilities in turn, at each
/// cell in its reach, row by row. An ability that steps or shoots has each direction instead.
///
/// [`Match::actions`](crate::Match::actions) gives it. It serves any match of that same content.
#[derive(Clone, Debug)]
pub struct Actions {
    indexed: Vec<Act>,
    named: Vec<(String, Aim)>,
    edition: Edition,
}

impl Actions {
    pub(super) fn of_type(content: &Content, world: &World, name: &str) -> Result<Self, Error> {
        let kind = world.rules.names.resolve::<UnitType>(name, None);
        let kind = kind.map_err(|error| Error::Unknown(error.message(Kind::Unit, name)))?;
        let listed = orders::actions::of_type(world, kind);
        let public = |aim| match aim {
            orders::Aim::None => Aim::None,
            orders::Aim::Unit(id) => Aim::Unit(world.units.entry(id)),
            orders::Aim::Point(at) => Aim::At(world.space.coordinates(at)),
            orders::Aim::Offset(by) => Aim::Offset(world.space.coordinates(by)),
            orders::Aim::Dir(dir) => Aim::Toward(dir.name()),
        };
        let named = listed.iter().map(|&(id, aim)| (world.rules.name(id).to_string(), public(aim)));
        let indexed = listed.iter().map(|&(id, aim)| Act::new(id, aim)).collect();
        Ok(Self { named: named.collect(), indexed, edition: Edition::of(content) })
    }

    /// Any list, for a batch alone.
    pub(crate) fn unnamed(content: &Content, indexed: Vec<Act>) -> Self {
        Self { indexed, named: Vec::new(), edition: Edition::of(content) }
    }

    pub(crate) fn is_for(&self, content: &Content) -> bool {
        self.edition == Edition::of(content)
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.indexed.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.indexed.is_empty()
    }

    /// The ability and the aim of each, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Aim)> {
        self.named.iter().map(|(ability, aim)| (&**ability, *aim))
    }
}

/// Orders for one tick, by the indices of their units. [`Match::order_batch`](crate::Match::order_batch)
/// takes it, and reports the first mistake that was made in filling it.
///
/// A unit's index counts the units that entered the match before it. It never changes, and is never
/// given to another.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    orders: orders::Batch,
    highest_unit: u32,
    edition: Option<Edition>,
    mistake: Option<String>,
}

impl Batch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many orders it holds.
    pub fn len(&self) -> usize {
        self.orders.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.orders.is_empty()
    }

    /// Forgets its orders and any mistake, and keeps its memory.
    pub fn clear(&mut self) {
        self.orders.clear();
        (self.highest_unit, self.edition, self.mistake) = (0, None, None);
    }

    /// Adds one order.
    #[inline]
    pub fn push(&mut self, unit: u32, ability: AbilityIndex, aim: Aim) {
        self.note_edition(ability.edition);
        match self.read_aim(ability.edition.space, aim) {
            Ok(aim) => {
                let unit = self.note_unit(unit);
                self.orders.push(unit, Act::new(ability.id, aim));
            }
            Err(problem) => self.note_mistake(format!("{aim:?}: {problem}")),
        }
    }

    /// Adds an order for each pair of a unit's index and the number of one of `actions`.
    #[inline]
    pub fn push_actions(
        &mut self,
        actions: &Actions,
        chosen: impl IntoIterator<Item = (u32, u32)>,
    ) {
        self.note_edition(actions.edition);
        let (listed, mut highest_unit, mut highest_number) =
            (&actions.indexed[..], self.highest_unit, None);
        // A wrong number is found afterwards, which keeps the loop simple.
        let stand_in = Act::new(Id::default(), orders::Aim::None);
        self.orders.push_all(chosen.into_iter().map(|(unit, number)| {
            highest_unit = highest_unit.max(unit);
            let act = *listed.get(number as usize).unwrap_or_else(|| {
                std::hint::cold_path();
                highest_number = highest_number.max(Some(number));
                &stand_in
            });
            (unit_id(unit), act)
        }));
        self.highest_unit = highest_unit;
        if let Some(number) = highest_number {
            self.mistake.get_or_insert(format!(
                "no action has the number {number}: there are only {}",
                listed.len()
            ));
        }
    }

    #[inline(always)]
    fn note_unit(&mut self, index: u32) -> UnitId {
        self.highest_unit = self.highest_unit.max(index);
        unit_id(index)
    }

    #[inline]
    fn note_edition(&mut self, edition: Edition) {
        if *self.edition.get_or_insert(edition) != edition {
            self.note_mistake("its abilities were looked up in different content".into());
        }
    }

    #[cold]
    fn note_mistake(&mut self, problem: String) {
        self.mistake
            .get_or_insert_with(|| format!("order {} of the batch: {problem}", self.orders.len()));
    }

    #[inline]
    fn read_aim(&mut self, space: Topology, aim: Aim) -> Result<orders::Aim, String> {
        let point = |written: [f64; 2]| -> Result<Point, String> {
            Position(written.map(|along| Fixed::from_f64(along).unwrap_or(Fixed::MAX))).point(space)
        };
        Ok(match aim {
            Aim::None => orders::Aim::None,
            Aim::Unit(index) => orders::Aim::Unit(self.note_unit(index)),
            Aim::At(at) => orders::Aim::Point(point(at)?),
            Aim::Offset(by) if by.iter().any(|along| along.abs() > LONGEST_OFFSET) => {
                return Err(format!("an offset is at most {LONGEST_OFFSET} along each axis"));
            }
            Aim::Offset(by) => orders::Aim::Offset(point(by)?),
            Aim::Toward(dir) => orders::Aim::Dir(dir.parse()?),
        })
    }

    /// Its orders, if every index in them means something in this match.
    pub(super) fn checked(
        &mut self,
        content: &Content,
        world: &World,
    ) -> Result<&mut orders::Batch, Error> {
        let (count, highest) = (world.units.entered(), self.highest_unit);
        let problem = if let Some(mistake) = &self.mistake {
            mistake.clone()
        } else if self.edition.is_some_and(|edition| edition != Edition::of(content)) {
            "the batch's abilities were looked up in other content; look them up again after a reload".into()
        } else if !self.is_empty() && u64::from(highest) >= count {
            format!("no unit has the index {highest}: only {count} have entered the match")
        } else {
            if world.units.forgotten() > 0 {
                self.orders.renumber(|index| world.units.of_entry(index.index() as u32));
            }
            return Ok(&mut self.orders);
        };
        Err(Error::Unknown(problem))
    }
}

/// Any index gives an id, and one that is out of range is refused before it is used.
#[inline(always)]
fn unit_id(index: u32) -> UnitId {
    UnitId::new((index as usize).min(UnitId::LAST.index()))
}
