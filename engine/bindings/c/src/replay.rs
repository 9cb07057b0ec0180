//! Showing a replay, and playing on from it.

use std::ffi::c_char;

use quarrel_host::internal::Playhead;
use quarrel_host::{Replay, Resume};

use crate::data::QuarrelData;
use crate::drawing::OwnedFrame;
use crate::frame::{QuarrelFrame, make_frame};
use crate::game::QuarrelMatch;
use crate::handles::{free, make, with, with_deep};
use crate::pointers::{optional_text, required, text};
use crate::status::{QuarrelStatus, call};
use crate::terrain::TerrainCache;
use crate::thread::deep;

/// An open replay or save. It holds its own packs.
pub struct QuarrelReplay {
    replay: Replay,
    playhead: Playhead,
    terrain: TerrainCache,
}

/// Opens a replay or a save. One that was cut short opens as far as it is whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_replay_open(
    path: *const c_char,
    out: Option<&mut *mut QuarrelReplay>,
) -> QuarrelStatus {
    make(out, || {
        let path = unsafe { text(path, "path") }?;
        let replay = deep(|| Ok(Replay::open(path)?))?;
        Ok(QuarrelReplay {
            replay,
            playhead: Playhead::default(),
            terrain: TerrainCache::default(),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn quarrel_replay_free(replay: *mut QuarrelReplay) -> QuarrelStatus {
    free(replay)
}

/// The first and the last tick that it holds. A save holds one.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_replay_ticks(
    replay: *const QuarrelReplay,
    first: Option<&mut u32>,
    last: Option<&mut u32>,
) -> QuarrelStatus {
    call(|| {
        let (first, last) = (required(first, "first")?, required(last, "last")?);
        (*first, *last) = with(replay, |it| Ok(it.replay.ticks().into_inner()))?;
        Ok(())
    })
}

/// What there was to draw after a tick, whichever release recorded it. Going forward is quickest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_replay_frame(
    replay: *mut QuarrelReplay,
    tick: u32,
    team: *const c_char,
    out: Option<&mut *const QuarrelFrame>,
) -> QuarrelStatus {
    make_frame(out, || {
        let team = unsafe { optional_text(team, "team") }?;
        with_deep(replay, |it| {
            let (game, _) = it.playhead.show(&it.replay, tick)?;
            OwnedFrame::of(game, team, &mut it.terrain)
        })
    })
}

/// The events of a tick, as quarrel_match_events gives them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_replay_events(
    replay: *mut QuarrelReplay,
    tick: u32,
    team: *const c_char,
    out: Option<&mut *mut QuarrelData>,
) -> QuarrelStatus {
    make(out, || {
        let team = unsafe { optional_text(team, "team") }?;
        with_deep(replay, |it| {
            let (game, events) = it.playhead.show(&it.replay, tick)?;
            match team {
                Some(team) => QuarrelData::of(&game.events_for(team)?),
                None => QuarrelData::of(&events),
            }
        })
    })
}

/// A match that plays on from just after a tick. As it is stepped, it takes the orders and reloads that
/// the rest of the recording has.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_replay_resume(
    replay: *const QuarrelReplay,
    tick: u32,
    out: Option<&mut *mut QuarrelMatch>,
) -> QuarrelStatus {
    let how = Resume::default().from_tick(tick);
    make(out, || with_deep(replay, |it| Ok(it.replay.resume(how)?.into())))
}

/// Plays all of it again, and compares every event and hash.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_replay_verify(replay: *const QuarrelReplay) -> QuarrelStatus {
    call(|| with_deep(replay, |it| Ok(it.replay.verify()?)))
}
