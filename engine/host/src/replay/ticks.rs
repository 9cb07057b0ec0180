//! Going through the ticks of a file, with one chunk in memory at a time.

use std::ops::Range;

use quarrel_sim::events::packing::{Glossary, RunReader};
use rmp::Marker;
use serde_json::{Map, Value};

use super::body::Body;
use super::chunk::{self, Head};
use super::index::Snapshot;
use super::search::Sieve;
use super::stored::{Bytes, Frame, batches};
use super::{Replay, search};
use crate::game::input_log::Input;
use crate::{Error, Event};

/// A place between two ticks of a file. It holds for as long as the file only grows.
pub struct TickReader {
    /// The last tick that it has passed.
    tick: u32,
    /// Where the next chunk starts.
    offset: u64,
    /// The chunk of ticks that it is in, and how far.
    body: Option<Body>,
    read: usize,
    glossary: Glossary,
    /// The last tick's map, and its list of events.
    frame: Range<usize>,
    events: Range<usize>,
}

impl TickReader {
    /// Just after a snapshot's tick.
    pub fn after(snapshot: &Snapshot) -> Self {
        let Snapshot { head, .. } = snapshot;
        let (body, read, glossary, frame, events) = Default::default();
        Self { tick: head.tick, offset: head.end(), body, read, glossary, frame, events }
    }

    /// Just after `tick`, or at the nearest end of the file.
    pub fn after_tick(replay: &Replay, tick: u32) -> Result<Self, Error> {
        let mut reader = Self::after(&replay.snapshot_before(tick)?);
        // A list of kinds belongs with the ticks that follow it.
        let is_past =
            |head: &Head| head.tick < tick || head.tick == tick && head.kind != chunk::KINDS;
        while let Some(head) = reader.next_head(replay)?.filter(is_past) {
            reader.pass(&head);
        }
        while reader.tick < tick && reader.advance(replay)? {}
        Ok(reader)
    }

    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// Passes the next tick, whose frame and events can then be read. False at the end of the file.
    pub fn advance(&mut self, replay: &Replay) -> Result<bool, Error> {
        while self.is_between_chunks() {
            let Some(head) = self.next_head(replay)? else { return Ok(false) };
            if head.kind == chunk::TICKS {
                self.enter(replay.file().body(&head)?)?;
            }
            self.offset = head.end();
        }
        let frame = self.body().value_at(self.read)?;
        let events = self.body().value_at(frame.end)?;
        (self.tick, self.read) = (self.tick + 1, events.end);
        (self.frame, self.events) = (frame, events);
        if self.is_between_chunks() && self.read < self.body().bytes().len() {
            return Err(self.body().head.damaged("a chunk before it is missing"));
        }
        Ok(true)
    }

    /// A chunk begins with its glossary, if it has one. That is a list, and a tick is a map.
    fn enter(&mut self, body: Body) -> Result<(), Error> {
        (self.glossary, self.read) = Default::default();
        let first = body.bytes().first().map(|&byte| Marker::from_u8(byte));
        if let Some(Marker::FixArray(_)) = first {
            let place = body.value_at(0)?;
            (self.read, self.glossary) = (place.end, body.decode(place)?);
            if !self.glossary.is_sound() {
                return Err(body.head.damaged("its glossary is not sound"));
            }
        }
        self.body = Some(body);
        Ok(())
    }

    /// Passes the next tick, which the index has promised.
    pub fn advance_within(&mut self, replay: &Replay) -> Result<(), Error> {
        match self.advance(replay)? {
            true => Ok(()),
            false => Err(Error::Stored(format!("the tick after {} is missing", self.tick))),
        }
    }

    /// Passes over the chunks up to `last` whose index says that they have none of these `kinds`.
    pub fn skip_chunks_without(
        &mut self,
        replay: &Replay,
        kinds: &[String],
        last: u32,
    ) -> Result<(), Error> {
        let mut is_unwanted = false;
        while self.is_between_chunks() && self.tick < last {
            let Some(head) = self.next_head(replay)? else { break };
            match head.kind {
                chunk::TICKS if !is_unwanted => break,
                chunk::KINDS => is_unwanted = !search::has_any(&replay.file().body(&head)?, kinds)?,
                _ => is_unwanted = false,
            }
            self.pass(&head);
        }
        Ok(())
    }

    /// The snapshot that follows the last tick, if there is one.
    pub fn snapshot(&self, replay: &Replay) -> Result<Option<Vec<u8>>, Error> {
        let next = if self.is_between_chunks() { self.next_head(replay)? } else { None };
        let head = next.filter(|head| head.kind == chunk::SNAPSHOT);
        head.map(|head| replay.file().body(&head)?.into_snapshot()).transpose()
    }

    /// Of the last tick.
    pub fn frame(&self) -> Result<Frame, Error> {
        let mut frame: Frame = self.body().decode(self.frame.clone())?;
        if frame.tick != self.tick {
            return Err(self.body().head.damaged(format!("tick {} is not whole", self.tick)));
        }
        if !frame.batches.is_empty() {
            self.unpack_batches(&mut frame)?;
        }
        Ok(frame)
    }

    fn unpack_batches(&self, frame: &mut Frame) -> Result<(), Error> {
        self.body().check_runs(frame.batches.iter().map(|(_, Bytes(run))| run.len()).sum())?;
        let (mut others, mut taken) = (std::mem::take(&mut frame.inputs).into_iter(), 0);
        for (before, Bytes(run)) in std::mem::take(&mut frame.batches) {
            frame.inputs.extend(others.by_ref().take(before.saturating_sub(taken)));
            taken = before;
            self.read_run(&run, |run| {
                batches::read_order(run).map(|order| frame.inputs.push(Input::Order(order)))
            })?;
        }
        frame.inputs.extend(others);
        Ok(())
    }

    /// Calls `read_one` until a run of this chunk is done. It must read something, or give `None`.
    pub fn read_run<'a>(
        &'a self,
        bytes: &'a [u8],
        mut read_one: impl FnMut(&mut RunReader<'a>) -> Option<()>,
    ) -> Result<(), Error> {
        self.body().check_runs(bytes.len())?;
        let damaged =
            || self.body().head.damaged(format!("a run of tick {} does not fit", self.tick));
        let mut run = RunReader::new(bytes, &self.glossary).ok_or_else(damaged)?;
        while !run.is_done() {
            read_one(&mut run).ok_or_else(damaged)?;
        }
        Ok(())
    }

    /// How many values the last tick's frame holds.
    pub fn frame_values(&self) -> Result<u64, Error> {
        self.body().count_at(self.frame.start)
    }

    /// Of the last tick.
    pub fn events(&self) -> Result<Vec<Event>, Error> {
        self.sifted_events(&Sieve::default())
    }

    /// Those that may fit a search.
    pub fn sifted_events(&self, sieve: &Sieve) -> Result<Vec<Event>, Error> {
        let (body, mut events, mut run_bytes) = (self.body(), Vec::new(), 0);
        let mut start = body.first_item(self.events.start)?;
        while start < self.events.end {
            let item = body.value_at(start)?;
            start = item.end;
            if let Some(run) = body.bytes_in(item.clone()) {
                run_bytes += run.len();
                body.check_runs(run_bytes)?;
                self.read_run(run, |run| {
                    let event = run.event()?;
                    if sieve.may_fit_packed(&event) {
                        events.push(Event::from_fields(event.into_fields()));
                    }
                    Some(())
                })?;
            } else if sieve.may_fit(&body.bytes()[item.clone()]) {
                let fields: Map<String, Value> = body.decode(item)?;
                if !fields.get("event").is_some_and(Value::is_string) {
                    return Err(body.head.damaged("an event has no name"));
                }
                events.push(Event::from_fields(fields));
            }
        }
        Ok(events)
    }

    /// The chunk that holds the last tick.
    pub fn body(&self) -> &Body {
        self.body.as_ref().expect("a tick has been passed")
    }

    fn is_between_chunks(&self) -> bool {
        self.body.as_ref().is_none_or(|body| self.tick >= body.head.tick)
    }

    fn next_head(&self, replay: &Replay) -> Result<Option<Head>, Error> {
        let is_left = self.offset < replay.index().end;
        is_left.then(|| replay.file().known_head(self.offset)).transpose()
    }

    fn pass(&mut self, head: &Head) {
        (self.tick, self.offset, self.body) = (head.tick, head.end(), None);
    }
}
