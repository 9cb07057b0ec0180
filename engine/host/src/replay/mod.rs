//! Replays and saves. `docs/formats.md` describes the file.

mod chunk;
mod edits;
mod read;
mod record;
mod resume;
mod stored;
mod verify;

pub use self::read::Replay;
pub(crate) use self::record::Recorder;
pub(crate) use self::resume::Playback;
pub use self::resume::{Orders, Resume};

/// Goes up whenever the same content, seed and orders would play differently. A replay verifies
/// only on the version that recorded it.
pub const SIMULATION_VERSION: u32 = 1;
