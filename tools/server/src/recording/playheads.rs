//! The places in a recording that were last looked at. Each holds a world, so all clients share a few.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use quarrel_host::internal::Playhead;

const MOST: usize = 4;
/// One that is further back than this is left to whoever is there.
const NEAR: u32 = 64;

/// The one that was used last comes last.
#[derive(Default)]
pub struct Playheads(Mutex<VecDeque<Playhead>>);

impl Playheads {
    pub fn take_near(&self, tick: u32) -> Playhead {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let behind = |(place, playhead): (usize, &Playhead)| {
            Some((tick.checked_sub(playhead.tick()?).filter(|&ticks| ticks <= NEAR)?, place))
        };
        let nearest = all.iter().enumerate().filter_map(behind).min();
        nearest.and_then(|(_, place)| all.remove(place)).unwrap_or_default()
    }

    pub fn put_back(&self, playhead: Playhead) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.push_back(playhead);
        if all.len() > MOST {
            all.pop_front();
        }
    }
}
