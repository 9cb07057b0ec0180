//! The shipped games, where a rule needs more than a pack's own tests can say.

mod archery;
mod arena;
mod armoury;
mod breach;
mod frontline;
mod runes;
mod shipped;
mod vehicles;
mod warband;
