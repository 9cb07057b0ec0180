//! What Quarrel's own command, server and analysis need beyond the public API.
//!
//! **None of this is public. It may change in any release.**

mod facts;

use std::fs::File;
use std::sync::{Arc, Mutex};

#[cfg(feature = "bundles")]
pub use quarrel_packs::SecretKey;
pub use quarrel_packs::{
    Explanation, PackOption, STD_SCRIPTS, Step, path_text, schemas, write_lock,
};
use quarrel_packs::{Loaded, Request, Sources};
pub use quarrel_sim::events::{EndReason, Extra, MoveReason, NamedData, NamedEvent};

pub use self::facts::*;
pub use crate::content::assets::{AssetFile, AssetFiles, asset_files, find_asset_files};
pub use crate::content::batch::LoadBatch;
#[cfg(feature = "bundles")]
pub use crate::content::bundle::make_bundle;
pub use crate::content::changes::{changes_of_start, is_change_of_scenario};
pub use crate::content::check::test_warnings;
pub use crate::content::compare::{ChangeKind, Difference, Differences, paired, same, same_map};
pub use crate::content::pack_queries::{catalogue, describe_packs, explain, needed_packs};
pub use crate::content::parcel::{from_parcel, to_parcel};
pub use crate::content::sharing::{ContentInUse, Loan, SharedContent};
pub use crate::content::testing::{PackTest, list_tests};
#[cfg(feature = "watch")]
pub use crate::content::watch::on_each_save;
use crate::game::input_log::Input;
pub use crate::game::views::figures::{Figure, figures, view_without_units};
pub use crate::learning::*;
pub use crate::output::{
    Draft, Obstacle, Output, OutputError, Sort, file_start, is_device_name, rename_over,
};
pub use crate::replay::{Playhead, REPLAY, SAVE};
pub use crate::seats::*;
use crate::{Content, Error, Event, Loader, Match, Replay, Resume};

/// Changing packs from a running match.
#[cfg(feature = "editing")]
pub mod editing {
    pub use crate::editing::*;
}

/// A request for the loader's own packs, with no scenario.
pub fn own_request(loader: &Loader) -> Request {
    loader.own_request()
}

/// Reads the files of a request, with the loader's lock and settings.
pub fn gather(loader: &Loader, request: &Request) -> Result<Sources, Error> {
    loader.gather(request)
}

/// Links sources and checks their scripts, under the loader's limits. They need no scenario.
pub fn link(loader: &Loader, sources: &Sources) -> Result<Loaded, Error> {
    Ok(crate::content::link::link(sources, loader.limits())?.loaded)
}

/// A VM with the content's scripts.
pub fn fresh_vm(content: &Content) -> Result<quarrel_lua::Vm, Error> {
    content.vm()
}

/// Ends a match, and spares the next one of its content from loading the scripts again.
pub fn retire(game: Match) {
    game.into_simulation().retire();
}

/// The world of a match.
pub fn world(game: &Match) -> &quarrel_sim::World {
    game.world()
}

/// The orders that wait for the next tick.
pub fn waiting_orders(game: &Match) -> quarrel_sim::Batch {
    game.waiting_orders().clone()
}

/// Changes a match now, as a recorded input. Its events come with the next tick's.
pub fn intervene(game: &mut Match, change: Intervention) -> Result<(), Error> {
    game.intervene(change)
}

/// Records an `admin` event, which comes with the next tick's and changes nothing.
pub fn note_admin_action(game: &mut Match, action: &str, message: &str) {
    game.apply(Input::notice(Event::admin(game.tick(), action, message)));
}

/// An event as an enum, to match on.
pub fn named(event: &Event) -> &NamedEvent {
    event.named()
}

/// The events since the last tick, which will come with the next one's.
pub fn pending_events(game: &Match) -> &[Event] {
    game.pending_events()
}

/// Like [`Match::save`], to a path that has been claimed for a [`SAVE`].
pub fn save_to(game: &Match, output: &Output) -> Result<(), OutputError> {
    game.save_to(output)
}

/// Writes out the ticks that the recording still holds back.
pub fn flush_recording(game: &mut Match) {
    game.flush_recording();
}

/// From now on, the recording holds ticks back until they fill a chunk or are flushed.
pub fn flush_only_on_demand(game: &mut Match) {
    game.flush_only_on_demand();
}

/// Like [`Replay::resume`], with a note for the user if the match does not start from just the
/// recorded world.
pub fn resume(replay: &Replay, how: Resume) -> Result<(Match, Option<String>), Error> {
    replay.resume_with_note(how)
}

/// The first `length` bytes of a recording that this process is writing, which end with a whole
/// chunk. Given the replay of a shorter part of it, only the rest is read.
pub fn own_recording(
    file: Arc<Mutex<File>>,
    length: u64,
    earlier: Option<&Replay>,
) -> Result<Replay, Error> {
    Replay::of_own_recording(file, length, earlier)
}

/// Like [`Replay::open`], for a file that others read too.
pub fn shared_replay(file: Arc<Mutex<File>>, length: u64) -> Result<Replay, Error> {
    Replay::of_shared_file(file, length)
}
