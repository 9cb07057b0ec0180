//! Replays and saves. `docs/formats.md` describes the file.
//!
//! Reading goes in layers: `file` gives chunks, `body` their values, `index` where they lie, and
//! `ticks` one tick after another. `search`, `seek`, `resume` and `verify` are built on those.

mod body;
mod chunk;
mod drawing;
#[cfg(feature = "editing")]
pub(crate) mod excerpt;
mod file;
mod index;
mod overlay;
mod playback;
mod read;
mod record;
mod rerun;
mod resume;
mod script_calls;
mod search;
mod seek;
mod sets;
mod sorts;
mod stored;
mod ticks;
mod verify;

pub(crate) use self::drawing::Picture;
pub(crate) use self::playback::Playback;
pub use self::read::Replay;
pub(crate) use self::record::{Recorder, save};
pub use self::resume::{Orders, Resume};
pub(crate) use self::script_calls::{ScriptCalls, ScriptRecorder};
pub use self::search::Search;
pub use self::seek::Playhead;
pub use self::sorts::{REPLAY, SAVE};

/// Goes up whenever the same content, seed and orders would play differently. A replay verifies
/// only on the version that recorded it.
pub const SIMULATION_VERSION: u32 = 5;
