//! What people did during some ticks of a recording, as a scenario would say it.

use std::collections::BTreeSet;

use super::Replay;
use super::ticks::TickReader;
use crate::game::input_log::Input;
use crate::seats::{Intervention, seats};
use crate::{Error, Match, Order};

pub struct Excerpt {
    /// The match as its first tick began, with what an admin had changed since the one before.
    pub start: Match,
    /// Each order from outside, with its tick. The end of a turn is an order too.
    pub orders: Vec<(u32, Order)>,
    /// The seats that people had at any time.
    pub held: BTreeSet<String>,
}

impl Replay {
    /// The ticks after `after`, up to `last`. `go_on` is asked before each.
    pub(crate) fn excerpt(
        &self,
        after: u32,
        last: u32,
        go_on: impl Fn() -> Result<(), Error>,
    ) -> Result<Excerpt, Error> {
        let (mut game, mut reader) = (self.seek(after)?, TickReader::after_tick(self, after)?);
        let held = seats(&game).into_iter().filter(|seat| seat.held).map(|seat| seat.name);
        let mut excerpt = Excerpt { held: held.collect(), start: game.fork()?, orders: Vec::new() };
        game.subscribe([]);
        while reader.tick() < last {
            go_on()?;
            reader.advance_within(self)?;
            let frame = reader.frame()?;
            for input in &frame.inputs {
                match input {
                    Input::Order(order) => excerpt.orders.push((frame.tick, order.clone())),
                    Input::Intervention(Intervention::Hold { seat, held: true }) => {
                        excerpt.held.insert(seat.clone());
                    }
                    Input::Intervention(Intervention::EndTurn) => {
                        excerpt.orders.extend(end_of_turn(&game).map(|order| (frame.tick, order)));
                    }
                    _ => {}
                }
                if frame.tick == after + 1 && matches!(input, Input::Intervention(_)) {
                    excerpt.start.apply(input.clone().convert(|set| self.content(set))?);
                }
            }
            self.play(&mut game, frame)?;
        }
        Ok(excerpt)
    }
}

fn end_of_turn(game: &Match) -> Option<Order> {
    let world = game.world();
    let turn = world.turns.open()?;
    let unit =
        turn.unit.or_else(|| world.units.living().find(|&id| world[id].team == turn.team))?;
    Some(Order::new(&*world.name_of(unit), "end_turn"))
}
