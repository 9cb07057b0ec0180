//! The methods of [`Match`] that go by index: batches of orders, and tables of units.

use super::input_log::Input;
use super::order::unit_named;
use crate::seats::Intervention;
use crate::{Actions, Batch, Error, Match, Order, UnitTable};

impl Match {
    /// Gives a batch's orders for the next tick, and empties it. They play exactly as they would have
    /// through [`order`](Self::order), one by one.
    ///
    /// It is an error if an index is out of range, or was looked up in other content. Then no order is
    /// given, and the batch is left as it was. An order for a dead unit gives a `refused` event,
    /// or nothing once a long match has forgotten that unit.
    pub fn order_batch(&mut self, batch: &mut Batch) -> Result<(), Error> {
        let orders = batch.checked(self.simulation.content(), self.simulation.world())?;
        if self.playback.is_some() || !self.log.add_batch(orders, &self.simulation) {
            for order in Order::all_of(self.world(), orders) {
                self.apply(Input::Order(order));
            }
        } else {
            self.orders.append(orders);
        }
        batch.clear();
        Ok(())
    }

    /// What a type of unit can be ordered to do, by number.
    pub fn actions(&self, unit_type: &str) -> Result<Actions, Error> {
        Actions::of_type(self.content(), self.world(), unit_type)
    }

    /// Stops a team's brains, so that only the game's own orders move it, or starts them again. Either
    /// way, its units' standing orders end.
    pub fn take_over(&mut self, team: &str, taken: bool) -> Result<(), Error> {
        self.team(team)?;
        self.intervene(Intervention::Hold { seat: team.into(), held: taken })
    }

    /// The indices of the living units, in the order that they entered.
    #[inline]
    pub fn living(&self) -> impl ExactSizeIterator<Item = u32> + '_ {
        let units = &self.world().units;
        units.listed_living().iter().map(|&id| units.entry(id))
    }

    /// The index of a unit, living or dead.
    pub fn unit_index(&self, name: &str) -> Result<u32, Error> {
        unit_named(self.world(), name).map(|id| self.world().units.entry(id))
    }

    /// What orders and events call the unit of an index, living or dead.
    pub fn unit_name(&self, index: u32) -> Option<String> {
        self.world().units.of_entry(index).map(|id| self.world().name_of(id).to_string())
    }

    /// Fills a table with every living unit. It is an error if the table names a stat that does not exist.
    pub fn read_units(&self, table: &mut UnitTable) -> Result<(), Error> {
        table.fill(self.world(), None)
    }

    /// Like [`read_units`](Self::read_units), with only what one team can know.
    pub fn read_units_for(&self, team: &str, table: &mut UnitTable) -> Result<(), Error> {
        table.fill(self.world(), Some(self.team(team)?))
    }
}
