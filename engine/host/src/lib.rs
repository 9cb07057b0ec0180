//! Embed Quarrel matches in a game or a tool.
//!
//! A [`Loader`] turns packs and a scenario into [`Content`]. A [`Match`] plays it, a tick at a
//! time: give it [`Order`]s, and read back [`Event`]s and a [`View`].
//!
//! ```
//! use quarrel_host::{Library, Loader, Match, Options, Order};
//!
//! let mut library = Library::default();
//! library.add_pack([
//!     ("pack.toml", "name = 'spar'\nversion = '1.0.0'"),
//!     ("rules.toml", r#"
//!         [rules]
//!         [unit.boxer]
//!         stats.hp = 10
//!         abilities = ["jab"]
//!         [ability.jab]
//!         reach.range = 1
//!         effects.hurt = { type = "damage", amount = 4 }
//!     "#),
//!     ("scenarios/bout.toml", r#"
//!         map = ".."
//!         unit = [
//!             { name = "ash", type = "boxer", team = "red", at = [0, 0] },
//!             { name = "birch", type = "boxer", team = "blue", at = [1, 0] },
//!         ]
//!     "#),
//! ]);
//! let content = Loader::new(library).load("spar/bout")?;
//!
//! let mut game = Match::new(&content, Options::default())?;
//! game.order(Order::new("ash", "jab").at_unit("birch").standing())?;
//! while !game.is_over() {
//!     for event in game.step() {
//!         println!("{event}");
//!     }
//! }
//! assert_eq!((game.tick(), game.winner()), (3, Some("red")));
//! # Ok::<(), quarrel_host::Error>(())
//! ```
//!
//! The same content, seed and orders give the same events and [`Match::hash`] on every machine.
//! Bad content is an [`Error`], an illegal order is a `refused` event, and a failed script is a
//! `fault` event. `examples/embed.rs` shows a game with a player's side.
//!
//! What these pages list keeps working in later releases. Items that are hidden from them serve the
//! `quarrel` command, and may change in any release.

#![warn(missing_docs)]

mod bundle;
mod changes;
mod check;
mod compare;
mod content;
mod curate;
mod diff;
mod difference;
mod door;
mod error;
mod event;
mod expect;
mod explain;
mod game;
mod history;
mod link;
mod order;
mod pacer;
#[doc(hidden)]
pub mod profile;
mod reload;
mod replay;
#[doc(hidden)]
pub mod serving;
mod suite;
mod sync;
mod tap;
mod view;
mod watch;
mod why;

pub use bundle::Bundle;
pub use content::{Content, Library, Loader};
pub use error::Error;
pub use event::Event;
pub use expect::Unmet;
pub use game::{Match, Options};
pub use order::Order;
pub use pacer::Pacer;
pub use quarrel_packs::{Diagnostic, PackInfo, Severity};
pub use quarrel_rules::Limits;
pub use replay::{Orders, Replay, Resume, SIMULATION_VERSION};
pub use view::*;
pub use watch::Watcher;
#[doc(hidden)]
pub use {
    compare::How,
    diff::{Cause, Change, Diff},
    quarrel_packs::{Explanation, Overwrite, PackOption, SecretKey, Step, schemas, write_lock},
    suite::PackTest,
};
