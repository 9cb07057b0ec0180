//! Playing a recording's inputs again, and noticing if that is not the match that it holds.

use super::Replay;
use super::index::Snapshot;
use super::record::RAREST_HASH;
use super::stored::Frame;
use super::ticks::TickReader;
use crate::game::input_log::Input;
use crate::{Error, Event, Match};

/// Each reload takes as long as loading a match does, and a few bytes of a file can ask for one.
const MOST_RELOADS: usize = 1000;

/// Counts the reloads that one question about a file leads through.
#[derive(Default)]
pub struct Reloads(usize);

impl Reloads {
    pub fn count(&mut self, replay: &Replay, frame: &Frame) -> Result<(), Error> {
        self.0 += frame.inputs.iter().filter(|input| matches!(input, Input::Reload(_))).count();
        if self.0 > MOST_RELOADS && !replay.file().is_trusted {
            return Err(Error::Stored(format!(
                "over {MOST_RELOADS} reloads lead to tick {}; only a file that is opened as \
                 trusted may have so many",
                frame.tick
            )));
        }
        Ok(())
    }
}

/// A match that has been restored from a recording, and played on by this engine.
pub struct Rerun {
    pub game: Match,
    reader: TickReader,
    /// The tick of its snapshot.
    start: u32,
    /// The first tick on which it was seen to differ from the recording.
    pub differs_by: Option<u32>,
}

/// What a [`Rerun`] does once it differs from its recording.
#[derive(Clone, Copy, PartialEq)]
pub enum OnDifference {
    Stop,
    PlayOn,
}

impl Rerun {
    pub fn from(replay: &Replay, snapshot: &Snapshot) -> Result<Self, Error> {
        let game = Match::from_simulation(replay.restore(snapshot)?);
        Ok(Self { start: game.tick(), game, reader: TickReader::after(snapshot), differs_by: None })
    }

    pub fn start(&self) -> u32 {
        self.start
    }

    pub fn tick(&self) -> u32 {
        self.reader.tick()
    }

    /// Plays up to `tick`, and returns that tick's events.
    pub fn play_to(
        &mut self,
        replay: &Replay,
        tick: u32,
        on_difference: OnDifference,
    ) -> Result<Vec<Event>, Error> {
        let (mut events, mut reloads, mut had_hash) = (Vec::new(), Reloads::default(), true);
        let is_own = replay.is_of_this_simulation();
        while self.tick() < tick {
            if self.differs_by.is_some() && on_difference == OnDifference::Stop {
                break;
            }
            self.reader.advance_within(replay)?;
            let mut frame = self.reader.frame()?;
            reloads.count(replay, &frame)?;
            // A hash covers all that came before it, so only the last one needs checking. Another
            // version's hashes mean nothing here, so there each tick's events are checked.
            let (is_last, hash) = (frame.tick == tick, frame.hash.take());
            let may_be_last_hash = is_last || !had_hash && tick - frame.tick < RAREST_HASH;
            had_hash = hash.is_some();
            let checks_events = is_last || !is_own && self.differs_by.is_none();
            match checks_events {
                true => self.game.subscribe_to_all(),
                false => self.game.subscribe([]),
            }
            events = replay.play(&mut self.game, frame)?;
            let hash = hash.filter(|_| is_own && may_be_last_hash);
            if self.game.tick() != self.tick()
                || hash.is_some_and(|hash| hash != self.game.hash())
                || checks_events && !agree(&self.reader.events()?, &events)
            {
                self.differs_by.get_or_insert(self.tick());
            }
        }
        self.game.subscribe_to_all();
        Ok(self.game.with_explanations(events))
    }

    /// The last tick's events, as they were recorded.
    pub fn recorded_events(&self) -> Result<Vec<Event>, Error> {
        if self.tick() == self.start { Ok(Vec::new()) } else { self.reader.events() }
    }
}

/// A later release may add fields, and hashes and describes a world and its content in its own way.
fn agree(recorded: &[Event], played: &[Event]) -> bool {
    let is_same = |(old, new): (&Event, &Event)| match old.name() {
        "ended" => new.name() == "ended" && old["winner"] == new["winner"],
        "reloaded" => new.name() == "reloaded",
        _ => old.fields().iter().all(|(field, value)| new[field.as_str()] == *value),
    };
    recorded.len() == played.len() && recorded.iter().zip(played).all(is_same)
}

impl Replay {
    /// Plays one tick from its recorded inputs.
    pub(super) fn play(&self, game: &mut Match, frame: Frame) -> Result<Vec<Event>, Error> {
        for input in frame.inputs {
            game.apply(input.convert(|set| self.content(set))?);
        }
        Ok(game.play_tick(frame.calls))
    }
}
