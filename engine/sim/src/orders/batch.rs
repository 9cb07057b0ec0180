//! A list of orders by index. Every order for a tick comes this way, whoever gives it.

use quarrel_rules::{Ability, Id, Ticks};
use quarrel_space::{Dir, Point};

use crate::{Order, Target, UnitId, World};

/// What an order in a batch is aimed at. Its coordinates lie within `MAX_COORD`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    None,
    Unit(UnitId),
    Point(Point),
    Dir(Dir),
    /// The place that lies from the unit, as the tick begins, as this one lies from `[0, 0]`.
    Offset(Point),
}

impl Aim {
    /// What it comes to for a unit, on a tick that is being played or is next.
    #[inline(always)]
    pub(super) fn target(self, world: &World, unit: UnitId, tick: Ticks) -> Target {
        match self {
            Self::Offset(by) => {
                Target::Point(world.space.shifter()(world[unit].at_start_of(tick), by))
            }
            Self::None => Target::None,
            Self::Unit(id) => Target::Unit(id),
            Self::Point(at) => Target::Point(at),
            Self::Dir(dir) => Target::Dir(dir),
        }
    }
}

impl From<Target> for Aim {
    #[inline(always)]
    fn from(target: Target) -> Self {
        match target {
            Target::None => Self::None,
            Target::Unit(id) => Self::Unit(id),
            Target::Point(at) => Self::Point(at),
            Target::Dir(dir) => Self::Dir(dir),
        }
    }
}

/// Orders in the sequence that they were given. Each id must be one of the world that plays them.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    entries: Vec<(UnitId, Act)>,
    /// Those that stand, or have a path or arguments, in the sequence of their entries.
    detailed: Vec<Order>,
}

/// An order's ability and aim, in the form that a batch stores them.
#[derive(Clone, Copy, Debug)]
pub struct Act {
    pub(super) ability: Id<Ability>,
    /// `None` if the order is among the detailed ones.
    pub(super) aim: Option<Aim>,
}

impl Act {
    #[inline(always)]
    pub fn new(ability: Id<Ability>, aim: Aim) -> Self {
        Self { ability, aim: Some(aim) }
    }
}

impl Batch {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.detailed.clear();
    }

    /// Adds an order for one tick.
    #[inline(always)]
    pub fn push(&mut self, unit: UnitId, act: Act) {
        self.entries.push((unit, act));
    }

    /// Adds many such orders.
    #[inline(always)]
    pub fn push_all(&mut self, orders: impl Iterator<Item = (UnitId, Act)>) {
        self.entries.extend(orders);
    }

    /// Adds any order.
    #[inline(always)]
    pub fn push_order(&mut self, order: Order) {
        let Order { unit, ability, target, .. } = order;
        let is_plain = order.args.is_none()
            && order.path.is_empty()
            && !order.repeat
            && !order.queue
            && order.others.is_none();
        self.push(unit, Act { ability, aim: is_plain.then(|| target.into()) });
        if !is_plain {
            self.detailed.push(order);
        }
    }

    /// Moves all of another's orders to its end.
    pub fn append(&mut self, other: &mut Self) {
        if self.is_empty() {
            return std::mem::swap(self, other);
        }
        self.entries.append(&mut other.entries);
        self.detailed.append(&mut other.detailed);
    }

    /// Gives each unit that its orders are for or are aimed at to `visit`.
    pub(crate) fn each_unit(&self, mut visit: impl FnMut(UnitId)) {
        self.clone().renumber(|id| {
            visit(id);
            Some(id)
        });
    }

    /// Gives each unit a new id, and drops the orders that name one which gets none.
    pub fn renumber(&mut self, mut new_id: impl FnMut(UnitId) -> Option<UnitId>) {
        let mut detailed = std::mem::take(&mut self.detailed).into_iter();
        self.entries.retain_mut(|(unit, act)| {
            if let Some(aim) = &mut act.aim {
                let mut renumber = |id: &mut UnitId| new_id(*id).map(|new| *id = new).is_some();
                return renumber(unit)
                    && if let Aim::Unit(target) = aim { renumber(target) } else { true };
            }
            let order = detailed.next().and_then(|order| order.for_units(&mut new_id));
            let order = order.and_then(|order| match order.target {
                Target::Unit(id) => Some(Order { target: Target::Unit(new_id(id)?), ..order }),
                _ => Some(order),
            });
            let Some(order) = order else { return false };
            *unit = order.unit;
            self.detailed.push(order);
            true
        });
    }

    /// Each order, as it will be taken on the next tick of a world that is between two.
    pub fn orders<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Order> + 'a {
        let mut reader = self.read();
        std::iter::from_fn(move || reader.next(world, world.tick().saturating_add(1)))
    }

    /// The unit, the ability and the target of each order, as [`orders`](Self::orders) gives them.
    /// `None` if any has more than those.
    #[inline]
    pub fn plain_orders<'a>(
        &'a self,
        world: &'a World,
    ) -> Option<impl Iterator<Item = (UnitId, Id<Ability>, Target)> + 'a> {
        let tick = world.tick().saturating_add(1);
        let plain = move |&(unit, Act { ability, aim }): &(UnitId, Act)| {
            Some((unit, ability, aim?.target(world, unit, tick)))
        };
        self.detailed.is_empty().then(|| self.entries.iter().filter_map(plain))
    }

    pub(super) fn read(&self) -> Reader<'_> {
        Reader { entries: &self.entries, detailed: self.detailed.iter() }
    }
}

/// The orders of a batch that are still to be taken.
pub(super) struct Reader<'a> {
    /// Any that are not detailed may be taken off the front.
    pub entries: &'a [(UnitId, Act)],
    detailed: std::slice::Iter<'a, Order>,
}

impl Reader<'_> {
    /// The next order, as it is taken on a tick.
    pub fn next(&mut self, world: &World, tick: Ticks) -> Option<Order> {
        let &(unit, act) = self.entries.split_off_first()?;
        match act.aim {
            Some(aim) => Some(Order::new(unit, act.ability, aim.target(world, unit, tick))),
            None => self.detailed.next().cloned(),
        }
    }
}

impl Extend<Order> for Batch {
    fn extend<I: IntoIterator<Item = Order>>(&mut self, orders: I) {
        orders.into_iter().for_each(|order| self.push_order(order));
    }
}
