//! Divides the steps and the time of a run among the lines of its scripts.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

use mlua::{Lua, WeakLua};
use rustc_hash::FxHashMap;

use super::program::{Program, Source};

/// What some script has taken.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub steps: u64,
    pub time: Duration,
}

impl AddAssign for Spent {
    fn add_assign(&mut self, more: Self) {
        self.steps += more.steps;
        self.time += more.time;
    }
}

/// The index of a module, and a line of it.
type Place = (usize, u32);

/// Adds up the steps and the time of each line, in one VM.
pub(super) struct LineCosts {
    /// Weak, because the VM owns its budget, which owns this.
    lua: WeakLua,
    program: Program,
    lines: FxHashMap<Place, Spent>,
    /// How many of the run's steps `lines` holds.
    counted: u64,
    /// The line of the last step, which has the time until the next.
    last: Option<(Place, Instant)>,
}

impl LineCosts {
    pub fn new(lua: &Lua, program: &Program) -> Self {
        let (lua, program) = (lua.weak(), program.clone());
        Self { lua, program, lines: FxHashMap::default(), counted: 0, last: None }
    }

    /// Gives the running line all the steps up to `used`. Those that are charged once the function
    /// has returned, for its result and its state, go to the line that returned.
    ///
    /// Returns how long this took.
    pub fn note(&mut self, used: u64, now: Instant) -> Duration {
        let last = self.stop_clock(now);
        let Some(place) = self.running().or(last) else { return Duration::ZERO };
        self.lines.entry(place).or_default().steps += used - self.counted;
        let done = Instant::now();
        (self.counted, self.last) = (used, Some((place, done)));
        done - now
    }

    /// Hands over what the last run took, and starts afresh.
    pub fn drain(&mut self, mut each: impl FnMut(&Source, u32, Spent)) {
        self.stop_clock(Instant::now());
        self.counted = 0;
        for ((module, line), spent) in self.lines.drain() {
            each(&self.program.modules()[module].source, line, spent);
        }
    }

    fn stop_clock(&mut self, now: Instant) -> Option<Place> {
        let (place, since) = self.last.take()?;
        self.lines.entry(place).or_default().time += now - since;
        Some(place)
    }

    /// The innermost line of a script, so that the library's work counts for its caller.
    fn running(&self) -> Option<Place> {
        let lua = self.lua.try_upgrade()?;
        let place_at = |level| {
            lua.inspect_stack(level, |frame| {
                let module = self.program.chunk(&frame.source().short_src?)?;
                Some((module, frame.current_line()?.try_into().ok()?))
            })
        };
        (0..).map_while(place_at).flatten().next()
    }
}
