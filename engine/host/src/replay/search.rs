//! Finding events in a recording.

use std::ops::{Bound, RangeBounds};

use memchr::memmem::Finder;
use quarrel_sim::EventKind;
use quarrel_sim::events::packing::PackedEvent;

use super::Replay;
use super::body::Body;
use super::ticks::TickReader;
use crate::{Error, Event};

/// The fields in which the engine's own events name a unit.
const UNIT_FIELDS: [&str; 7] = ["unit", "source", "target", "other", "owner", "winner", "loser"];

/// Which events to find. By default, all of them.
#[derive(Clone, Debug, Default)]
pub struct Search {
    kinds: Vec<String>,
    units: Vec<String>,
    first: u32,
    /// The first tick that is left out.
    end: Option<u32>,
}

impl Search {
    /// Only events of one of these kinds, unless there are none.
    pub fn with_kinds(self, kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { kinds: kinds.into_iter().map(Into::into).collect(), ..self }
    }

    /// Only events that name one of these units, unless there are none. In an event that content
    /// emits, any field may name it.
    pub fn with_units(self, units: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { units: units.into_iter().map(Into::into).collect(), ..self }
    }

    /// Only events of these ticks.
    pub fn with_ticks(self, ticks: impl RangeBounds<u32>) -> Self {
        let first = match ticks.start_bound() {
            Bound::Included(&tick) => tick,
            Bound::Excluded(&tick) => tick.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match ticks.end_bound() {
            Bound::Included(&tick) => tick.checked_add(1),
            Bound::Excluded(&tick) => Some(tick),
            Bound::Unbounded => None,
        };
        Self { first, end, ..self }
    }

    fn fits(&self, event: &Event) -> bool {
        let tick = event.tick();
        tick >= self.first
            && self.end.is_none_or(|end| tick < end)
            && (self.kinds.is_empty() || self.kinds.iter().any(|kind| kind == event.name()))
            && (self.units.is_empty() || self.units.iter().any(|unit| names_unit(event, unit)))
    }
}

fn names_unit(event: &Event, unit: &str) -> bool {
    let may_name = |field: &str| match EventKind::of(event.name()) {
        EventKind::Custom => field != "event",
        // Its `winner` is a team.
        EventKind::Ended => false,
        _ => UNIT_FIELDS.contains(&field),
    };
    event.fields().iter().any(|(field, value)| value.as_str() == Some(unit) && may_name(field))
}

/// Whether a chunk that lists kinds of event has any of these.
pub fn has_any(listed: &Body, kinds: &[String]) -> Result<bool, Error> {
    Ok(listed.value::<Vec<String>>()?.iter().any(|kind| kinds.contains(kind)))
}

/// Tells from bytes alone that they cannot fit a search, which spares decoding them.
#[derive(Default)]
pub struct Sieve([Vec<Finder<'static>>; 2]);

impl Sieve {
    fn of(search: &Search) -> Self {
        let finders =
            |names: &[String]| names.iter().map(|it| Finder::new(it).into_owned()).collect();
        Self([finders(&search.kinds), finders(&search.units)])
    }

    pub fn may_fit_packed(&self, event: &PackedEvent<'_>) -> bool {
        let [kinds, units] = &self.0;
        let names =
            |unit: &Finder| str::from_utf8(unit.needle()).is_ok_and(|it| event.has_text(it));
        (kinds.is_empty() || kinds.iter().any(|kind| kind.needle() == event.name.as_bytes()))
            && (units.is_empty() || units.iter().any(names))
    }

    pub fn may_fit(&self, bytes: &[u8]) -> bool {
        let has_any = |names: &[Finder]| names.iter().any(|name| name.find(bytes).is_some());
        self.0.iter().all(|names| names.is_empty() || has_any(names))
    }
}

/// A search under way.
struct Finds<'a> {
    replay: &'a Replay,
    search: Search,
    sieve: Sieve,
    reader: Option<TickReader>,
    /// The rest of the events of the reader's last tick.
    unread: std::vec::IntoIter<Event>,
}

impl Finds<'_> {
    fn next(&mut self) -> Result<Option<Event>, Error> {
        let Self { replay, search, sieve, reader, unread } = self;
        let reader = match reader {
            Some(reader) => reader,
            None => reader.insert(TickReader::after_tick(replay, search.first.saturating_sub(1))?),
        };
        // What happens between two ticks has the earlier one's number, and is stored with the later.
        let last = search.end.unwrap_or(u32::MAX);
        loop {
            if let Some(event) = unread.find(|event| search.fits(event)) {
                return Ok(Some(event));
            }
            if !search.kinds.is_empty() {
                reader.skip_chunks_without(replay, &search.kinds, last)?;
            }
            if reader.tick() >= last || !reader.advance(replay)? {
                return Ok(None);
            }
            *unread = reader.sifted_events(sieve)?.into_iter();
        }
    }
}

impl Replay {
    /// The events that fit a search, as they were played. Nothing is simulated, and only the part
    /// of the file that holds its ticks is read. Nothing follows an error.
    pub fn search(&self, search: Search) -> impl Iterator<Item = Result<Event, Error>> + '_ {
        let (sieve, unread) = (Sieve::of(&search), Default::default());
        let mut finds = Some(Finds { replay: self, search, sieve, reader: None, unread });
        std::iter::from_fn(move || {
            let found = finds.as_mut()?.next().transpose();
            finds.take_if(|_| !matches!(found, Some(Ok(_))));
            found
        })
    }

    /// The events of tick `from` and later, as they were played. Nothing is simulated.
    pub fn events(&self, from: u32) -> impl Iterator<Item = Result<Event, Error>> + '_ {
        self.search(Search::default().with_ticks(from..))
    }
}
