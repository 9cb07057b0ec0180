//! The units: their store, what they add up to, and their gear, statuses, pools and lives.
//!
//! Anyone may read a [`Unit`]. Only this module can change one, which is how a unit's place stays in
//! step with the map, and its derived stats with its items and statuses.

pub(crate) mod auras;
pub mod cargo;
pub mod characters;
mod derived;
mod entries;
pub(crate) mod gear;
mod lapse;
pub(crate) mod life;
pub(crate) mod migrate;
pub mod motion;
mod movers;
mod names;
pub(crate) mod pools;
pub mod pose;
pub(crate) mod refresh;
pub(crate) mod statuses;
#[cfg(test)]
mod tests;
pub mod touched;
pub(crate) mod transform;
mod unit;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::sync::Arc;

use quarrel_rules::{Ability, Brain, Fixed, Id, UnitHook, UnitType};
use quarrel_space::{Point, bits, prefetch};

pub use self::derived::{Circumstances, DerivedStats, Grantor};
pub(crate) use self::derived::{base_stat, bounded};
pub(crate) use self::entries::Entries;
pub(crate) use self::lapse::Lapse;
pub use self::motion::Motion;
pub(crate) use self::movers::Movers;
use self::names::Names;
pub use self::refresh::follow_type;
pub(crate) use self::statuses::StatusSchedule;
pub use self::statuses::{ActiveStatus, Statuses};
pub use self::unit::{Selection, StatChange, Unit, UnitExtras, UnitId};
use crate::ability::{Channelling, Clocks, LastUse, Windup};
use crate::space::Body;
use crate::{Cause, Order, World};

/// How many places ahead a pass over units or orders fetches from memory.
pub(crate) const AHEAD: usize = 24;

/// The units, in the order that they entered. The dead stay until a sweep between two ticks finds that
/// nothing refers to them.
#[derive(Clone, Debug, Default)]
pub struct Units {
    list: Vec<Unit>,
    /// In the order that they entered. Those that died on this tick may still be listed.
    living: Vec<UnitId>,
    /// The dead that `living` still lists.
    departed: Vec<UnitId>,
    /// Units with no hp that have not left yet, and what struck them.
    dying: Vec<(UnitId, Cause)>,
    /// Units that have spent the last of an item, which serves until their use has landed, and the
    /// number of that use.
    out_of_items: Vec<(UnitId, u64)>,
    /// Each carrier, with each of its passengers.
    carried: BTreeSet<(UnitId, UnitId)>,
    /// The units that may have an aura.
    radiant: BTreeSet<UnitId>,
    /// A number that changes whenever what a unit adds up to may have.
    refreshes: u64,
    names: Names,
    entries: Entries,
    /// What unchanged units of each type share.
    of_types: BTreeMap<Id<UnitType>, Arc<DerivedStats>>,
    /// A bit for each unit that may have a wind-up, a standing order or an automatic ability.
    busy: Vec<u64>,
    /// This tick's uses that had no checks, and so no `used` event. They are for measuring, and no
    /// part of a snapshot.
    unchecked_uses: Vec<(UnitId, Id<Ability>)>,
    ever: Ever,
    rearrangements: u64,
    touched: touched::Touched,
}

/// What any unit has had so far. These only spare work, so it does no harm that they never go back.
#[derive(Clone, Debug, Default)]
struct Ever {
    longest_sight: Fixed,
    longest_detection: Option<Fixed>,
    was_found: bool,
    looked_around: bool,
    regenerated: bool,
    had_motion: bool,
    brains: BTreeSet<Id<Brain>>,
}

impl Index<UnitId> for Units {
    type Output = Unit;

    #[inline(always)]
    fn index(&self, id: UnitId) -> &Unit {
        &self.list[id.index()]
    }
}

impl Units {
    /// How many it holds, living or dead.
    #[inline]
    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// Every unit, living or dead, in the order that they entered.
    pub fn everyone(&self) -> impl Iterator<Item = UnitId> + use<> {
        (0..self.list.len()).map(Id::new)
    }

    /// The living units, in the order that they entered.
    #[inline]
    pub fn living(&self) -> impl Iterator<Item = UnitId> + '_ {
        self.living.iter().copied().filter(|&id| self[id].alive)
    }

    /// The living units, and then the passengers.
    pub fn in_match(&self) -> impl Iterator<Item = UnitId> + '_ {
        self.living().chain(self.carried.iter().map(|&(_, passenger)| passenger))
    }

    #[inline]
    pub(crate) fn has_passengers(&self) -> bool {
        !self.carried.is_empty()
    }

    /// The units that one carries, in the order that they entered.
    pub fn passengers(&self, carrier: UnitId) -> impl Iterator<Item = UnitId> + '_ {
        self.carried
            .range((carrier, UnitId::new(0))..=(carrier, UnitId::LAST))
            .map(|&(_, passenger)| passenger)
    }

    /// The living units. During a tick, those that have died on it are among them.
    #[inline]
    pub fn listed_living(&self) -> &[UnitId] {
        &self.living
    }

    /// The unit at the top of the line that spawned this one, or else itself.
    pub fn owner_of(&self, id: UnitId) -> UnitId {
        self[id].extras().owner.unwrap_or(id)
    }

    /// All that space knows of a unit.
    #[inline(always)]
    pub fn body(&self, id: UnitId) -> Body {
        let Unit { at, team, derived, .. } = &self[id];
        let feels_touch = derived.listens(UnitHook::Touched);
        Body { id, at: *at, team: *team, build: derived.build(), feels_touch }
    }

    /// Who has delivered what with no checks, on the latest tick.
    pub fn unchecked_uses(&self) -> &[(UnitId, Id<Ability>)] {
        &self.unchecked_uses
    }

    pub(crate) fn note_unchecked_use(&mut self, id: UnitId, ability: Id<Ability>) {
        self.unchecked_uses.push((id, ability));
    }

    pub(crate) fn forget_unchecked_uses(&mut self) {
        self.unchecked_uses.clear();
    }

    pub(crate) fn stored(&self) -> &[Unit] {
        &self.list
    }

    #[inline(always)]
    pub(crate) fn dying(&self) -> &[(UnitId, Cause)] {
        &self.dying
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.list.reserve_exact(more);
        self.living.reserve_exact(more);
    }

    /// No unit sees further than this.
    pub(crate) fn longest_sight(&self) -> Fixed {
        self.ever.longest_sight
    }

    /// No unit detects further than this, if any does.
    pub(crate) fn longest_detection(&self) -> Option<Fixed> {
        self.ever.longest_detection
    }

    /// The teams that have walked into a unit, if any has.
    #[inline]
    pub(crate) fn found(&self, id: UnitId) -> Option<&crate::perception::Found> {
        if self.ever.was_found { self[id].extras().found.as_deref() } else { None }
    }

    pub(crate) fn has_found_any(&self) -> bool {
        self.ever.was_found
    }

    pub(crate) fn set_found(&mut self, id: UnitId, found: crate::perception::Found) {
        self.get_mut(id).extras_mut().found = Some(found.into());
        self.ever.was_found = true;
        self.note_rearranged();
    }

    /// Whether any unit may search around itself, for what it sees or for a target.
    pub(crate) fn look_around(&self) -> bool {
        self.ever.looked_around
    }

    /// The brains that units may have.
    pub(crate) fn brains(&self) -> impl Iterator<Item = Id<Brain>> + '_ {
        self.ever.brains.iter().copied()
    }

    /// A number that changes whenever a unit enters, moves, changes sides or sees differently. What
    /// was worked out from where units stand holds for as long as it stays the same.
    #[inline(always)]
    pub(crate) fn rearrangements(&self) -> u64 {
        self.rearrangements
    }

    #[inline(always)]
    pub(crate) fn note_rearranged(&mut self) {
        self.rearrangements += 1;
    }

    #[inline(always)]
    pub(crate) fn set_last_use(&mut self, id: UnitId, last: LastUse) {
        self.get_mut(id).last_use = last;
    }

    pub(crate) fn set_brain(&mut self, id: UnitId, brain: Option<Id<Brain>>) {
        self.get_mut(id).brain = brain;
        self.ever.brains.extend(brain);
    }

    #[inline]
    pub(crate) fn clocks_mut(&mut self, id: UnitId) -> &mut Clocks {
        &mut self.get_mut(id).extras_mut().clocks
    }

    pub(crate) fn set_windup(&mut self, id: UnitId, windup: Box<Windup>) {
        self.get_mut(id).extras_mut().windup = Some(windup);
        self.mark_busy(id);
    }

    pub(crate) fn windup_mut(&mut self, id: UnitId) -> Option<&mut Windup> {
        self.get_mut(id).extras.as_mut()?.windup.as_deref_mut()
    }

    pub(crate) fn take_windup(&mut self, id: UnitId) -> Option<Box<Windup>> {
        self.get_mut(id).extras.as_mut()?.windup.take()
    }

    /// For the store of channels, which keeps its own index of them.
    pub(crate) fn channel_mut(&mut self, id: UnitId) -> &mut Option<Box<Channelling>> {
        &mut self.get_mut(id).extras_mut().channel
    }

    pub(crate) fn add_standing(&mut self, id: UnitId, order: Order) {
        self.get_mut(id).extras_mut().standing.push(order);
        self.mark_busy(id);
    }

    pub(crate) fn agenda_mut(&mut self, id: UnitId) -> &mut crate::orders::ongoing::agenda::Agenda {
        self.mark_busy(id);
        self.get_mut(id).extras_mut().agenda.get_or_insert_default()
    }

    pub(crate) fn standing_mut(&mut self, id: UnitId) -> &mut [Order] {
        self.get_mut(id).extras.as_mut().map_or(&mut [], |extras| &mut extras.standing)
    }

    /// Keeps the standing orders that `keeps` accepts. It may move their paths on.
    #[inline]
    pub(crate) fn retain_standing(&mut self, id: UnitId, keeps: impl FnMut(&mut Order) -> bool) {
        if let Some(extras) = &mut self.get_mut(id).extras
            && !extras.standing.is_empty()
        {
            extras.standing.retain(keeps);
        }
    }

    /// Lists the living units that may do something with no new order, in the order that they entered.
    pub(crate) fn list_busy(&self, into: &mut Vec<UnitId>) {
        into.clear();
        for (place, &word) in self.busy.iter().enumerate().filter(|(_, word)| **word != 0) {
            into.extend(bits(word).map(|bit| UnitId::new(place * 64 + bit as usize)));
        }
    }

    /// Takes a unit off that list if it has nothing to go on with.
    #[inline]
    pub(crate) fn release_if_idle(&mut self, id: UnitId) {
        if !self[id].is_busy() {
            self.busy[id.index() / 64] &= !(1 << (id.index() % 64));
        }
    }

    fn mark_busy(&mut self, id: UnitId) {
        if self.busy.len() <= id.index() / 64 {
            self.busy.resize(id.index() / 64 + 1, 0);
        }
        self.busy[id.index() / 64] |= 1 << (id.index() % 64);
    }

    /// Whether there are so many that fetching them ahead of a pass is worth its few instructions.
    #[inline(always)]
    pub(crate) fn outgrow_cache(&self) -> bool {
        self.list.len() > 4096
    }

    /// Starts to fetch a unit from memory.
    #[inline(always)]
    pub(crate) fn fetch(&self, id: UnitId) {
        prefetch(self.list.as_ptr().wrapping_add(id.index()));
    }

    /// For a pass that reads units' clocks and orders. `later` gives the unit so many places ahead.
    #[inline(always)]
    pub(crate) fn fetch_with_orders(&self, later: impl Fn(usize) -> Option<UnitId>) {
        if !self.outgrow_cache() {
            return;
        }
        if let Some(id) = later(AHEAD) {
            self.fetch(id);
        }
        if let Some(extras) = later(AHEAD / 2).and_then(|id| self[id].extras.as_deref()) {
            extras.fetch_orders();
        }
        if let Some(extras) = later(AHEAD / 4).and_then(|id| self[id].extras.as_deref())
            && let Some(cell) = extras.standing.first().and_then(|order| order.path.front())
        {
            prefetch(cell);
        }
    }

    #[inline(always)]
    fn get_mut(&mut self, id: UnitId) -> &mut Unit {
        self.touched.note(id);
        &mut self.list[id.index()]
    }
}

/// Moves a living unit to a place that has room for it.
#[inline(always)]
pub(crate) fn place(world: &mut World, id: UnitId, to: Point) {
    let (body, tick) = (world.units.body(id), world.tick());
    world.space.shift(&body, to);
    world.units.get_mut(id).note_move(to, tick);
    world.units.note_rearranged();
}

/// Moves several at once, so that one may take the place that another leaves.
pub(crate) fn place_together(world: &mut World, places: &BTreeMap<UnitId, Point>) {
    let tick = world.tick();
    for &id in places.keys() {
        world.space.remove(&world.units.body(id));
    }
    for (&id, &to) in places {
        world.units.get_mut(id).note_move(to, tick);
        world.space.add(&world.units.body(id));
    }
    world.units.note_rearranged();
}
