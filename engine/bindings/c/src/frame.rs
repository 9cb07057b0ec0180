//! What is drawn each frame, as C reads it.

use std::ffi::c_char;
use std::ptr;

use crate::drawing::OwnedFrame;
use crate::game::QuarrelMatch;
use crate::handles::{free_after, keep, with_deep};
use crate::pointers::{optional_text, required};
use crate::status::{Outcome, QuarrelStatus, call};

/// The shape of a map.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::enum_variant_names, reason = "C has one namespace for all constants")]
pub enum QuarrelSpace {
    QuarrelSquare = 0,
    /// Odd rows are shifted right.
    QuarrelHex = 1,
    /// Positions are metres.
    QuarrelPlane = 2,
}

/// `x` goes right and `y` down.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QuarrelPoint {
    pub x: f64,
    pub y: f64,
}

/// A living unit.
#[repr(C)]
pub struct QuarrelUnit {
    /// What events and orders by name call it.
    pub name: *const c_char,
    /// The name of its type.
    pub kind: *const c_char,
    /// NULL if it has none.
    pub team: *const c_char,
    /// What a QuarrelOrder calls it. It never comes to mean another unit of the match.
    pub index: u32,
    /// On a grid, its top left cell. On the plane, its centre.
    pub at: QuarrelPoint,
    /// The columns and rows that it covers. On the plane, its box or its diameter.
    pub size: QuarrelPoint,
    /// Its compass bearing in degrees, or NaN if it has none.
    pub heading: f64,
    /// NaN if the team may not know it.
    pub hp: f64,
    pub max_hp: f64,
}

/// A projectile or a homing shot.
#[repr(C)]
pub struct QuarrelShot {
    /// The `id` of its events.
    pub id: u64,
    /// What fired it. Either may be NULL.
    pub ability: *const c_char,
    pub team: *const c_char,
    pub at: QuarrelPoint,
}

/// An area on the ground.
#[repr(C)]
pub struct QuarrelArea {
    /// The `id` of its events.
    pub id: u64,
    /// What made it. Either may be NULL.
    pub ability: *const c_char,
    pub team: *const c_char,
    pub at: QuarrelPoint,
    pub radius: f64,
    /// The cells that it covers. The plane has none.
    pub cells: *const QuarrelPoint,
    pub cell_count: usize,
    /// The tick of its next strike, or 0 if there is none.
    pub strikes: u32,
}

/// A piece of terrain on the plane.
#[repr(C)]
pub struct QuarrelObstacle {
    /// A polygon's corners, or a circle's centre.
    pub corners: *const QuarrelPoint,
    pub corner_count: usize,
    /// A circle's radius. 0 for a polygon.
    pub radius: f64,
    /// Its place in the frame's `terrains`.
    pub terrain: u16,
}

/// What there is to draw after a tick. It is a copy that never changes, so any thread may read it. All
/// that it points to lasts until quarrel_frame_free. Later releases may add fields at its end.
#[repr(C)]
pub struct QuarrelFrame {
    pub tick: u32,
    pub space: QuarrelSpace,
    /// In cells or metres.
    pub width: u32,
    pub height: u32,
    /// The team or the alliance that won. NULL for a draw, or while the match goes on.
    pub winner: *const c_char,
    /// In the order that they entered.
    pub units: *const QuarrelUnit,
    pub unit_count: usize,
    pub shots: *const QuarrelShot,
    pub shot_count: usize,
    pub areas: *const QuarrelArea,
    pub area_count: usize,
    /// The names of the terrains on the map.
    pub terrains: *const *const c_char,
    pub terrain_count: usize,
    /// On a grid, `cells[y * width + x]` is a place in `terrains`. The plane has none.
    pub cells: *const u16,
    pub cell_count: usize,
    /// On the plane, what lies on the floor, to be drawn in this order. A grid has none.
    pub obstacles: *const QuarrelObstacle,
    pub obstacle_count: usize,
}

/// The body of a function that gives a new frame. Its address is its handle.
pub fn make_frame(
    out: Option<&mut *const QuarrelFrame>,
    work: impl FnOnce() -> Outcome<OwnedFrame>,
) -> QuarrelStatus {
    call(|| {
        let out = required(out, "out")?;
        *out = ptr::null();
        let frame = work()?;
        *out = frame.address();
        keep(out.addr(), frame);
        Ok(())
    })
}

/// The units, shots, areas and terrain as they are now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_match_frame(
    r#match: *const QuarrelMatch,
    team: *const c_char,
    out: Option<&mut *const QuarrelFrame>,
) -> QuarrelStatus {
    make_frame(out, || {
        let team = unsafe { optional_text(team, "team") }?;
        with_deep(r#match, |it| OwnedFrame::of(&it.game, team, &mut it.terrain))
    })
}

/// Unlike a handle, a frame is real memory: do not read it or free it again.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_frame_free(frame: *const QuarrelFrame) -> QuarrelStatus {
    free_after::<OwnedFrame>(frame.addr(), |_| Ok(()))
}
