//! The match at any tick of a recording, as it was played.
//!
//! Where this engine plays the recording just as it went, that gives the whole world. Where it does
//! not, the tick is [drawn](super::drawing) from what the file holds.

use super::drawing::Drawing;
use super::record::MOST_SNAPSHOT_TICKS;
use super::rerun::{OnDifference, Rerun};
use super::{Replay, SIMULATION_VERSION};
use crate::{Error, Event, Match};

impl Replay {
    /// The match just after `tick`, as it was played. From there on it takes nothing from the
    /// recording: see [`resume`](Self::resume) for that.
    ///
    /// Between two snapshots of another [`SIMULATION_VERSION`], its units and its [view](Match::view)
    /// are the recorded ones, but the rest is as this version plays it: script state, timers, and
    /// the shots and areas that go on once it is stepped.
    pub fn seek(&self, tick: u32) -> Result<Match, Error> {
        self.check_tick(tick)?;
        let snapshot = self.snapshot_before(tick)?;
        let mut rerun = Rerun::from(self, &snapshot)?;
        rerun.play_to(self, tick, OnDifference::PlayOn)?;
        let is_exact = self.is_of_this_simulation() || rerun.start() == tick;
        if is_exact && rerun.differs_by.is_none() {
            return Ok(rerun.game);
        }
        let mut drawing = Drawing::from(self, &snapshot)?;
        drawing.advance_to(self, tick)?;
        // A play with the same events knows more than those events alone can tell.
        if rerun.differs_by.is_none() && drawing.is_inferred() {
            return Ok(rerun.game);
        }
        drawing.impose_on(rerun.game)
    }
}

/// A place in a recording, from which the ticks that follow are quick to reach.
#[derive(Default)]
pub struct Playhead(Option<Place>);

enum Place {
    Rerun(Box<Rerun>),
    Drawn(Box<Drawing>, Box<Match>),
}

impl Playhead {
    /// The last tick that it has shown.
    pub fn tick(&self) -> Option<u32> {
        self.0.as_ref().map(|place| match place {
            Place::Rerun(rerun) => rerun.tick(),
            Place::Drawn(drawing, _) => drawing.tick(),
        })
    }

    /// The match just after a tick, only to be looked at, and that tick's events.
    pub fn show(&mut self, replay: &Replay, tick: u32) -> Result<(&Match, Vec<Event>), Error> {
        replay.check_tick(tick)?;
        let (place, events) = match self.rerun_for_show(replay, tick)? {
            Some(rerun) => {
                let events = rerun.recorded_events()?;
                (Place::Rerun(rerun), events)
            }
            None => self.draw(replay, tick)?,
        };
        match self.0.insert(place) {
            Place::Rerun(rerun) => Ok((&rerun.game, events)),
            Place::Drawn(_, game) => Ok((game, events)),
        }
    }

    /// A tick's events, with the steps of its hits and refusals. Those come from playing it again,
    /// so it is an error if this engine plays it differently.
    pub fn explain(&mut self, replay: &Replay, tick: u32) -> Result<Vec<Event>, Error> {
        replay.check_tick(tick)?;
        // A shot's amount may be read long before it lands. But under another version, the further
        // back that a play starts, the likelier it is to differ.
        let back = if replay.is_of_this_simulation() { SHOT_TICKS } else { 1 };
        let snapshot = replay.snapshot_before(tick.saturating_sub(back))?;
        let mut rerun = match self.0.take() {
            Some(Place::Rerun(rerun))
                if rerun.game.explains() && (snapshot.head.tick..tick).contains(&rerun.tick()) =>
            {
                rerun
            }
            _ => Box::new(Rerun::from(replay, &snapshot)?),
        };
        rerun.game.explain_events(true);
        let events = rerun.play_to(replay, tick, OnDifference::Stop)?;
        if let Some(differs_by) = rerun.differs_by {
            return Err(cannot_explain(replay, tick, differs_by));
        }
        self.0 = Some(Place::Rerun(rerun));
        Ok(events)
    }

    /// `None` if the tick has to be drawn.
    fn rerun_for_show(&mut self, replay: &Replay, tick: u32) -> Result<Option<Box<Rerun>>, Error> {
        // A snapshot has no events, so its own tick is played from the one before.
        let snapshot = replay.snapshot_before(tick.saturating_sub(1))?;
        let is_on_the_way =
            self.tick().is_some_and(|own| (snapshot.head.tick..=tick).contains(&own));
        let mut rerun = match self.0.take_if(|place| matches!(place, Place::Rerun(_))) {
            _ if !replay.is_of_this_simulation() => return Ok(None),
            Some(Place::Rerun(rerun)) if is_on_the_way => rerun,
            None if is_on_the_way => return Ok(None),
            _ => Box::new(Rerun::from(replay, &snapshot)?),
        };
        rerun.game.explain_events(false);
        rerun.play_to(replay, tick, OnDifference::Stop)?;
        Ok(rerun.differs_by.is_none().then_some(rerun))
    }

    fn draw(&mut self, replay: &Replay, tick: u32) -> Result<(Place, Vec<Event>), Error> {
        let snapshot = replay.snapshot_before(tick)?;
        let (mut drawing, last_shown) = match self.0.take() {
            Some(Place::Drawn(drawing, game))
                if drawing.start() == snapshot.head.tick && drawing.tick() <= tick =>
            {
                (drawing, Some(*game))
            }
            _ => (Box::new(Drawing::from(replay, &snapshot)?), None),
        };
        drawing.advance_to(replay, tick)?;
        let (game, events) = (drawing.build_match(last_shown)?, drawing.events().to_vec());
        Ok((Place::Drawn(drawing, game.into()), events))
    }
}

/// How long before a hit the play that explains it starts, at the least.
const SHOT_TICKS: u32 = MOST_SNAPSHOT_TICKS / 4;

fn cannot_explain(replay: &Replay, tick: u32, differs_by: u32) -> Error {
    let cause = match replay.simulation_version() {
        SIMULATION_VERSION => "the match does not play as it was recorded".into(),
        other => format!(
            "this simulation version, {SIMULATION_VERSION}, plays it differently from version \
             {other}, which recorded it"
        ),
    };
    Error::Stored(format!(
        "tick {tick} cannot be explained: its steps come from playing the match again, and by tick \
         {differs_by} {cause}"
    ))
}
