//! Embed Quarrel matches in a game or a tool.
//!
//! A [`Loader`] turns packs and a scenario into [`Content`]. A [`Match`] plays it, a tick at a
//! time: give it [`Order`]s, and read back [`Event`]s and a [`View`]. For thousands of units, give
//! a [`Batch`] and read a [`UnitTable`].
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
//! What these pages list keeps working in later releases. The hidden module `internal` serves
//! Quarrel's own tools, and may change in any release.
//!
//! # Features
//!
//! All are on by default. Content that needs one which is off gets an error that names it.
//!
//! | Feature | Gives |
//! |---|---|
//! | `watch` | `Watcher` |
//! | `bundles` | `Bundle`, and packs in `.zip` files |
//! | `tiled` | Maps from the Tiled editor |

#![warn(missing_docs)]

mod content;
#[cfg(feature = "editing")]
#[allow(missing_docs, reason = "only `internal` exports it")]
mod editing;
mod error;
mod game;
#[doc(hidden)]
pub mod internal;
#[allow(missing_docs, reason = "only `internal` exports it")]
mod learning;
mod output;
mod replay;
#[allow(missing_docs, reason = "only `internal` exports it")]
mod seats;

#[cfg(feature = "bundles")]
pub use content::bundle::Bundle;
pub use content::testing::Unmet;
#[cfg(feature = "watch")]
pub use content::watch::Watcher;
pub use content::{Content, Loader};
pub use error::Error;
pub use game::batch::{AbilityIndex, Actions, Aim, Batch};
pub use game::order::Order;
pub use game::views::order_view::{OrderView, TargetView};
pub use game::views::unit_table::UnitTable;
pub use game::views::view::*;
pub use game::views::walking::ReachableCell;
pub use game::{CatchUp, Event, Forecast, Match, Options, Pacer};
pub use quarrel_packs::{Diagnostic, Library, PackInfo, Severity};
pub use quarrel_rules::Limits;
pub use replay::{Orders, Replay, Resume, SIMULATION_VERSION, Search};
