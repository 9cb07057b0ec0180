//! Starting a match, stepping it, and asking how it stands.

use std::ffi::c_char;

use quarrel_host::{Event, Match, Options, UnitTable};

use crate::content::{QuarrelContent, content_of};
use crate::data::QuarrelData;
use crate::handles::{free_after, make, with, with_deep};
use crate::pointers::{Buffer, array, optional_text, required, text};
use crate::status::{Outcome, QuarrelStatus, call};
use crate::storage::Recording;
use crate::terrain::TerrainCache;
use crate::thread::deep;

/// A match in progress.
pub struct QuarrelMatch {
    pub(crate) game: Match,
    /// Those of the last step.
    events: Vec<Event>,
    pub(crate) recording: Recording,
    pub(crate) terrain: TerrainCache,
}

/// How a match stands.
#[repr(C)]
#[derive(Default)]
pub struct QuarrelState {
    /// The pace of the match in real time.
    pub ticks_per_second: f64,
    /// The last tick played. 0 before the first.
    pub tick: u32,
    pub is_over: bool,
    /// Where sides take turns: a step would only wait for a team that has been taken over.
    pub awaits_orders: bool,
}

impl From<Match> for QuarrelMatch {
    fn from(game: Match) -> Self {
        let (events, recording, terrain) = Default::default();
        Self { game, events, recording, terrain }
    }
}

/// A match before its first tick. A `seed` of NULL, and 0 `ticks`, leave those to the scenario.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_match_new(
    content: *const QuarrelContent,
    seed: Option<&u64>,
    ticks: u32,
    out: Option<&mut *mut QuarrelMatch>,
) -> QuarrelStatus {
    make(out, || {
        let options = Options::default().with_seed(seed.copied());
        let options = options.with_ticks((ticks > 0).then_some(ticks));
        let content = content_of(content)?;
        deep(|| Ok(Match::new(&content, options)?.into()))
    })
}

/// Also ends its recording, as quarrel_match_stop_recording does. It is freed even if that fails.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_match_free(r#match: *mut QuarrelMatch) -> QuarrelStatus {
    free_after(r#match.addr(), |it: &mut QuarrelMatch| deep(|| it.recording.stop(&mut it.game)))
}

/// Plays one tick. Once the match is over, it does nothing. A script that fails is no error: it gives a
/// `fault` event.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_match_step(r#match: *mut QuarrelMatch) -> QuarrelStatus {
    call(|| {
        with_deep(r#match, |it| {
            it.events = it.game.step();
            if it.game.is_over() {
                it.recording.finish(&mut it.game);
            }
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn quarrel_match_state(
    r#match: *const QuarrelMatch,
    out: Option<&mut QuarrelState>,
) -> QuarrelStatus {
    call(|| {
        with(r#match, |QuarrelMatch { game, .. }| {
            *required(out, "out")? = QuarrelState {
                ticks_per_second: game.content().ticks_per_second(),
                tick: game.tick(),
                is_over: game.is_over(),
                awaits_orders: game.awaits_orders(),
            };
            Ok(())
        })
    })
}

/// The events of the last step, as a list of the objects that `quarrel run --json` prints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_events(
    r#match: *const QuarrelMatch,
    team: *const c_char,
    out: Option<&mut *mut QuarrelData>,
) -> QuarrelStatus {
    make(out, || {
        let team = unsafe { optional_text(team, "team") }?;
        with_deep(r#match, |it| match team {
            Some(team) => QuarrelData::of(&it.game.events_for(team)?),
            None => QuarrelData::of(&it.events),
        })
    })
}

/// Reports only these kinds of event from now on, which is faster and changes nothing else. A name that
/// is not one of the engine's own brings all the events that content emits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_subscribe(
    r#match: *mut QuarrelMatch,
    kinds: *const *const c_char,
    count: usize,
) -> QuarrelStatus {
    call(|| {
        let kinds = unsafe { array(kinds, count, "kinds") }?.iter();
        let kinds = kinds.map(|&kind| unsafe { text(kind, "kinds") });
        let kinds = kinds.collect::<Outcome<Vec<_>>>()?;
        with(r#match, |it| {
            it.game.subscribe(kinds);
            Ok(())
        })
    })
}

/// Everything about the match, for panels: stats, cooldowns, statuses, items, the turn, and what scripts
/// have published. It costs far more than a frame, and lists the same units in the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_view(
    r#match: *const QuarrelMatch,
    team: *const c_char,
    out: Option<&mut *mut QuarrelData>,
) -> QuarrelStatus {
    make(out, || {
        let team = unsafe { optional_text(team, "team") }?;
        with_deep(r#match, |it| match team {
            Some(team) => QuarrelData::of(&it.game.view_for(team)?),
            None => QuarrelData::of(&it.game.view()),
        })
    })
}

/// One stat of each unit that a frame would now list, in that order. A pool shows its current value, and
/// a stat that the team may not know is NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_stat(
    r#match: *const QuarrelMatch,
    team: *const c_char,
    stat: *const c_char,
    buffer: *mut f64,
    capacity: usize,
    count: Option<&mut usize>,
) -> QuarrelStatus {
    call(|| {
        let (team, stat) = unsafe { (optional_text(team, "team")?, text(stat, "stat")?) };
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        let mut table = UnitTable::with_stats([stat]);
        with(r#match, |it| match team {
            Some(team) => Ok(it.game.read_units_for(team, &mut table)?),
            None => Ok(it.game.read_units(&mut table)?),
        })?;
        buffer.fill(table.stat(stat).unwrap_or_default())
    })
}

/// A hash of the whole match, as 32 digits. It takes about as long as a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_hash(
    r#match: *const QuarrelMatch,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut usize>,
) -> QuarrelStatus {
    call(|| {
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.fill_text(&with_deep(r#match, |it| Ok(it.game.hash()))?)
    })
}

/// A new handle to the content that it is playing.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_match_content(
    r#match: *const QuarrelMatch,
    out: Option<&mut *mut QuarrelContent>,
) -> QuarrelStatus {
    make(out, || with(r#match, |it| Ok(QuarrelContent(it.game.content().clone()))))
}

/// Carries the match over to other content. On any error it stays as it was. Units keep their indices.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_match_reload(
    r#match: *mut QuarrelMatch,
    content: *const QuarrelContent,
) -> QuarrelStatus {
    call(|| {
        let content = content_of(content)?;
        with_deep(r#match, |it| Ok(it.game.reload(&content)?))
    })
}
