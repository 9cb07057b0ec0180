//! Playing a side that takes turns.

use quarrel_sim::turns;

use crate::seats::Intervention;
use crate::{Error, Match};

impl Match {
    /// The round that the last tick belongs to. The first is 1.
    pub fn round(&self) -> u32 {
        turns::number_and_round(self.world()).1
    }

    /// Where sides take turns: whether the coming tick would do nothing but wait for the side whose turn it
    /// is, which the game has [taken over](Self::take_over). A game need not step until it has an order.
    pub fn awaits_orders(&self) -> bool {
        let world = self.world();
        world.turns.open().is_some_and(|turn| turn.is_held(world))
            && !self.is_over()
            && !self.orders.orders(world).any(|order| turns::may_act(world, order.unit))
            && !turns::is_busy(world)
    }

    /// Where sides take turns: ends the present one, once the orders that have been given and the side's
    /// paths, wind-ups and shots are done. Between two turns it does nothing.
    pub fn end_turn(&mut self) -> Result<(), Error> {
        self.intervene(Intervention::EndTurn)
    }
}
