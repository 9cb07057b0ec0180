//! Changing packs from a running match: its numbers, its board, and tests made of its play.
//!
//! A change starts as settings, which a loader lays over the files. Keeping one works out the new
//! text in memory, and loads that to see that it means the same. Only `files` touches the disk.

mod board;
mod files;
mod keep;
mod numbers;
mod own;
mod placement;
mod scenario_file;
mod splice;
mod test_file;
mod toml_text;
mod tuning;

pub use self::board::{Board, BoardEdit};
pub use self::files::{FileChange, write_all};
pub use self::keep::{WrittenChanges, keep};
pub use self::numbers::{Number, numbers};
pub use self::own::{OwnPack, own_packs};
pub use self::scenario_file::{NewFile, scenario_file};
pub use self::test_file::{NewTest, test_file};
pub use self::tuning::{Tuning, settings_of, value_at};

fn refuse<T>(why: impl Into<String>) -> Result<T, crate::Error> {
    Err(crate::Error::Stored(why.into()))
}
