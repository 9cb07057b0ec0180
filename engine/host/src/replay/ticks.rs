//! Going through the ticks of a file, with one chunk in memory at a time.

use std::ops::Range;

use serde_json::{Map, Value};

use super::body::Body;
use super::chunk::{self, Head};
use super::index::Snapshot;
use super::stored::Frame;
use super::{Replay, search};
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
    /// The last tick's map, and its list of events.
    frame: Range<usize>,
    events: Range<usize>,
}

impl TickReader {
    /// Just after a snapshot's tick.
    pub fn after(snapshot: &Snapshot) -> Self {
        let Snapshot { head, .. } = snapshot;
        Self { tick: head.tick, offset: head.end(), body: None, read: 0, frame: 0..0, events: 0..0 }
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
                (self.body, self.read) = (Some(replay.file().body(&head)?), 0);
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
        let frame: Frame = self.body().decode(self.frame.clone())?;
        if frame.tick != self.tick {
            return Err(self.body().head.damaged(format!("tick {} is not whole", self.tick)));
        }
        Ok(frame)
    }

    /// How many values the last tick's frame holds.
    pub fn frame_values(&self) -> Result<u64, Error> {
        self.body().count_at(self.frame.start)
    }

    /// Of the last tick.
    pub fn events(&self) -> Result<Vec<Event>, Error> {
        let (mut unread, mut events) = (self.event_bytes()?, Vec::new());
        while let Some(event) = self.next_event(&mut unread, |_| true)? {
            events.push(event);
        }
        Ok(events)
    }

    /// Where the last tick's events lie, for [`next_event`](Self::next_event).
    pub fn event_bytes(&self) -> Result<Range<usize>, Error> {
        Ok(self.body().first_item(self.events.start)?..self.events.end)
    }

    /// Takes events from the front of `unread`, and decodes the first whose bytes `may_fit`.
    pub fn next_event(
        &self,
        unread: &mut Range<usize>,
        may_fit: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<Event>, Error> {
        while unread.start < unread.end {
            let (body, event) = (self.body(), self.body().value_at(unread.start)?);
            unread.start = event.end;
            if may_fit(&body.bytes()[event.clone()]) {
                let fields: Map<String, Value> = body.decode(event)?;
                if !fields.get("event").is_some_and(Value::is_string) {
                    return Err(body.head.damaged("an event has no name"));
                }
                return Ok(Some(Event::from_fields(fields)));
            }
        }
        Ok(None)
    }

    /// The chunk that holds the last tick.
    pub fn body(&self) -> &Body {
        self.body.as_ref().expect("a tick has been passed")
    }

    /// All the bytes of the last tick's events.
    pub fn raw_events(&self) -> &[u8] {
        &self.body().bytes()[self.events.clone()]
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
