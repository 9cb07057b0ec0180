//! What Quarrel's own server needs of a match. It is no part of the public API.

mod character;
mod describe;
mod dialect;
mod facts;
mod intervene;
mod seat;

pub use self::character::Character;
pub use self::describe::{describe, inspect};
pub use self::dialect::{Interpreter, Reading, Speech, speech};
pub use self::facts::{description, folders, has_turns, last_tick, seed, title};
pub use self::intervene::Intervention;
pub use self::seat::{Seat, SeatInfo, seats};
