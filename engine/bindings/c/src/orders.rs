//! Orders from the game, by name and by index.

use std::ffi::c_char;

use quarrel_host::{Aim, Batch, Order};
use rustc_hash::FxHashMap;

use crate::game::QuarrelMatch;
use crate::handles::{with, with_deep};
use crate::pointers::{Buffer, array, required, text};
use crate::status::QuarrelStatus::{QuarrelBadArgument, QuarrelNotFound};
use crate::status::{Outcome, QuarrelStatus, call};

/// What an order is aimed at.
#[repr(C)]
#[allow(clippy::enum_variant_names, reason = "C has one namespace for all constants")]
pub enum QuarrelAim {
    /// Nothing.
    QuarrelAimNone = 0,
    /// The unit whose index is `target`.
    QuarrelAimUnit = 1,
    /// The position `x`, `y`. On a grid, both are whole.
    QuarrelAimAt = 2,
    /// The position that lies `x`, `y` from the unit.
    QuarrelAimOffset = 3,
    /// The direction `target`: 0 is N, and 1 to 7 go clockwise from NE to NW.
    QuarrelAimToward = 4,
}

/// An order for one tick.
#[repr(C)]
pub struct QuarrelOrder {
    /// Its name. Orders that share one pointer look it up once.
    pub ability: *const c_char,
    /// The index of the unit that is to use it.
    pub unit: u32,
    /// A QuarrelAim, which says which of the fields below are read.
    pub aim: u32,
    pub target: u32,
    pub x: f64,
    pub y: f64,
}

const DIRECTIONS: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];

impl QuarrelOrder {
    fn read_aim(&self) -> Outcome<Aim> {
        use QuarrelAim::*;
        let &Self { aim, target, x, y, .. } = self;
        let is = |kind| aim == kind as u32;
        Ok(match aim {
            _ if is(QuarrelAimNone) => Aim::None,
            _ if is(QuarrelAimUnit) => Aim::Unit(target),
            _ if is(QuarrelAimAt) => Aim::At([x, y]),
            _ if is(QuarrelAimOffset) => Aim::Offset([x, y]),
            _ if is(QuarrelAimToward) => {
                let wrong = || QuarrelBadArgument.because(format!("{target} is no direction"));
                Aim::Toward(DIRECTIONS.get(target as usize).ok_or_else(wrong)?)
            }
            _ => return Err(QuarrelBadArgument.because(format!("{aim} is no QuarrelAim"))),
        })
    }
}

/// Gives an order for the next tick. It is JSON, with the keys of a scenario's order apart from `tick`:
/// {"unit": "ada", "use": "shoot", "target": "grim", "repeat": true}. An order that cannot be carried
/// out is no error: it gives a `refused` event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_order(
    r#match: *mut QuarrelMatch,
    order: *const c_char,
) -> QuarrelStatus {
    call(|| {
        let order = unsafe { text(order, "order") }?;
        with_deep(r#match, |it| {
            let malformed = |error| QuarrelBadArgument.because(format!("`order`: {error}"));
            Ok(it.game.order(serde_json::from_str::<Order>(order).map_err(malformed)?)?)
        })
    })
}

/// Gives orders by index for the next tick, which play just as they would have by name. On any error,
/// none is given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_order_batch(
    r#match: *mut QuarrelMatch,
    orders: *const QuarrelOrder,
    count: usize,
) -> QuarrelStatus {
    call(|| {
        let orders = unsafe { array(orders, count, "orders") }?;
        with(r#match, |QuarrelMatch { game, .. }| {
            let (mut batch, mut abilities) = (Batch::new(), FxHashMap::default());
            for order in orders {
                let ability = match abilities.get(&order.ability) {
                    Some(&known) => known,
                    None => {
                        let name = unsafe { text(order.ability, "ability") }?;
                        *abilities.entry(order.ability).or_insert(game.content().ability(name)?)
                    }
                };
                batch.push(order.unit, ability, order.read_aim()?);
            }
            Ok(game.order_batch(&mut batch)?)
        })
    })
}

/// Stops a team's brains, or starts them again. Either way, its units' standing orders end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_take_over(
    r#match: *mut QuarrelMatch,
    team: *const c_char,
    taken: bool,
) -> QuarrelStatus {
    call(|| {
        let team = unsafe { text(team, "team") }?;
        with_deep(r#match, |it| Ok(it.game.take_over(team, taken)?))
    })
}

/// Where sides take turns: ends the present one, once the orders that have been given are done.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_match_end_turn(r#match: *mut QuarrelMatch) -> QuarrelStatus {
    call(|| with_deep(r#match, |it| Ok(it.game.end_turn()?)))
}

/// The index of a unit, living or dead. It counts the units that entered the match before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_unit_index(
    r#match: *const QuarrelMatch,
    name: *const c_char,
    out: Option<&mut u32>,
) -> QuarrelStatus {
    call(|| {
        let name = unsafe { text(name, "name") }?;
        *required(out, "out")? = with(r#match, |it| Ok(it.game.unit_index(name)?))?;
        Ok(())
    })
}

/// What orders and events call the unit of an index, living or dead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_unit_name(
    r#match: *const QuarrelMatch,
    index: u32,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut usize>,
) -> QuarrelStatus {
    call(|| {
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        let missing = || QuarrelNotFound.because(format!("no unit has the index {index}"));
        buffer.fill_text(&with(r#match, |it| it.game.unit_name(index).ok_or_else(missing))?)
    })
}
