//! One client's place in the past of a match, which it plays again from the recording.

use quarrel_host::{Error, Event, Match, Replay};

use crate::tape::Tape;

/// Up to this many ticks ahead, playing on beats starting from a snapshot.
const NEAR: u32 = 64;

pub struct Past {
    tape: Tape,
    replay: Option<Replay>,
    game: Option<Match>,
}

impl Past {
    pub fn new(tape: Tape) -> Self {
        Self { tape, replay: None, game: None }
    }

    /// The match just after a tick, or the nearest that is recorded, with that tick's events.
    pub fn visit(&mut self, tick: u32, explained: bool) -> Result<(&Match, Vec<Event>), Error> {
        let replay = match self.replay.take().filter(|replay| tick <= *replay.ticks().end()) {
            Some(replay) => replay,
            None => Replay::read(&self.tape.bytes()[..])?,
        };
        let replay = &*self.replay.insert(replay);
        let (first, last) = replay.ticks().into_inner();
        let tick = tick.clamp(first, last);
        let near = self.game.take().filter(|game| game.tick() < tick && tick - game.tick() <= NEAR);
        let mut game = match near {
            Some(game) => game,
            None => replay.seek(tick.saturating_sub(1).max(first))?,
        };
        let mut events = Vec::new();
        for next in game.tick()..tick {
            game.explain_events(explained && next + 1 == tick);
            events = replay.advance(&mut game)?;
        }
        Ok((self.game.insert(game), events))
    }
}
