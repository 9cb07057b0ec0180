//! Opening a replay or a save, reading its events, and seeking.

use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use quarrel_packs::Sources;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value, json};

use super::chunk::{self, Chunk};
use super::stored::{Frame, Header, Set};
use crate::door::Input;
use crate::{Content, Error, Event, Limits, Match};

/// A recording, or a save, which is a recording of no ticks. It needs no pack from anywhere else.
pub struct Replay {
    pub(super) header: Header,
    pub(super) sets: Vec<Arc<Sources>>,
    /// By tick, each with the number of the set that was in play. Never empty.
    pub(super) snapshots: Vec<(Chunk, usize)>,
    ticks: Vec<Chunk>,
    whole: bool,
    ceiling: Limits,
    /// The set that was loaded last, since one seek is mostly near another.
    loaded: Mutex<Option<(usize, Content)>>,
}

pub(super) type Fields = Map<String, Value>;

impl Replay {
    /// Reads a file. Errors begin with its path.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|e| Error::Stored(format!("cannot read it: {e}")));
        file.and_then(|file| Self::read(BufReader::new(file)))
            .map_err(|error| Error::Stored(format!("{}: {error}", path.display())))
    }

    /// Reads to the end, and checks every chunk. A recording that was cut short opens as far as it
    /// is whole. It is held in memory, compressed.
    pub fn read(file: impl Read) -> Result<Self, Error> {
        let too_short = || Error::Stored("it was cut short before the match begins".into());
        let mut chunks = chunk::read_all(file)?.into_iter();
        let first = chunks.next().ok_or_else(too_short)?;
        let mut replay = Self {
            header: first.value()?,
            sets: Vec::new(),
            snapshots: Vec::new(),
            ticks: Vec::new(),
            whole: false,
            ceiling: Limits::default(),
            loaded: Mutex::default(),
        };
        let (mut texts, mut tick) = (Vec::new(), first.tick);
        for chunk in chunks {
            let advances = chunk.kind == chunk::TICKS;
            let in_order = if advances { chunk.tick > tick } else { chunk.tick == tick };
            tick = chunk.tick;
            match chunk.kind {
                _ if replay.whole || !in_order => return Err(chunk.damaged("it is out of place")),
                chunk::SOURCES => {
                    let sources = chunk.value::<Set>()?.into_sources(&mut texts);
                    let sources = sources.ok_or_else(|| chunk.damaged("a file is missing"))?;
                    replay.sets.push(sources.into());
                }
                chunk::SNAPSHOT if !replay.sets.is_empty() => {
                    replay.snapshots.push((chunk, replay.sets.len() - 1));
                }
                chunk::TICKS if !replay.snapshots.is_empty() => replay.ticks.push(chunk),
                chunk::END => replay.whole = true,
                // A later release may add chunks that this one can do without.
                kind if kind.is_ascii_lowercase() => {}
                _ => return Err(chunk.damaged("it is out of place")),
            }
        }
        if replay.snapshots.is_empty() { Err(too_short()) } else { Ok(replay) }
    }

    /// A match plays under the limits that it was recorded with, and is refused if one of those is
    /// above the default. This allows up to `limits` instead.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { ceiling: limits, ..self }
    }

    /// The ticks that [`seek`](Self::seek) can reach. The first is 0 for a match recorded whole.
    pub fn ticks(&self) -> RangeInclusive<u32> {
        let first = self.snapshots[0].0.tick;
        first..=self.ticks.last().map_or(first, |chunk| chunk.tick)
    }

    /// Whether the recording lacks its end, because its writer was killed or is still at work.
    pub fn is_cut_short(&self) -> bool {
        !self.whole
    }

    /// Whether [`Match::save`] wrote it.
    pub fn is_save(&self) -> bool {
        self.header.save
    }

    /// The events of tick `from` and later, as they were played. Nothing is simulated.
    pub fn events(&self, from: u32) -> impl Iterator<Item = Result<Event, Error>> + '_ {
        let events =
            self.frames::<Vec<Fields>>(from.saturating_sub(1)).flat_map(|frame| match frame {
                Ok((_, events)) => events.into_iter().map(|fields| Ok(Event(fields))).collect(),
                Err(error) => vec![Err(error)],
            });
        events.filter(move |event| !event.as_ref().is_ok_and(|event| event.tick() < from))
    }

    /// The match just after `tick`, played from the last snapshot before it. From there on it takes
    /// nothing from the recording: see [`resume`](Self::resume) for that.
    pub fn seek(&self, tick: u32) -> Result<Match, Error> {
        if !self.ticks().contains(&tick) {
            let (first, last) = self.ticks().into_inner();
            let held = match first == last {
                true => format!("only tick {first}"),
                false => format!("ticks {first} to {last}"),
            };
            return Err(Error::Unknown(format!("there is no tick {tick}: the file holds {held}")));
        }
        let place = self.snapshots.partition_point(|(chunk, _)| chunk.tick <= tick) - 1;
        let (mut game, start) = (self.restore(place)?, self.snapshots[place].0.tick);
        let everything = game.subscription;
        game.subscribe([]);
        for frame in self.frames::<IgnoredAny>(start).take((tick - start) as usize) {
            let (frame, _) = frame?;
            if frame.tick == tick {
                game.subscription = everything;
            }
            self.play(&mut game, frame)?;
        }
        game.subscription = everything;
        Ok(game)
    }

    /// Plays the next tick of a match that [`seek`](Self::seek) gave, as it was recorded.
    #[doc(hidden)]
    pub fn advance(&self, game: &mut Match) -> Result<Vec<Event>, Error> {
        let next = self.frames::<IgnoredAny>(game.tick()).next().transpose()?;
        let events = next.map_or(Ok(Vec::new()), |(frame, _)| self.play(game, frame))?;
        Ok(game.explained(events))
    }

    pub(super) fn restore(&self, place: usize) -> Result<Match, Error> {
        let (chunk, set) = &self.snapshots[place];
        let mut game = Match::restore(&self.content(*set)?, &chunk.unpack()?)?;
        game.seed = self.header.seed;
        Ok(game)
    }

    /// Plays one tick as it was recorded.
    pub(super) fn play(&self, game: &mut Match, frame: Frame) -> Result<Vec<Event>, Error> {
        for input in frame.inputs {
            game.repeat(input.convert(|set| self.content(set))?);
        }
        Ok(game.play(frame.calls))
    }

    /// The ticks after `tick`, each with its events as an `E`.
    pub(super) fn frames<E: DeserializeOwned>(
        &self,
        tick: u32,
    ) -> impl Iterator<Item = Result<(Frame, E), Error>> {
        let first = self.ticks.partition_point(|chunk| chunk.tick <= tick);
        let frames = (first..self.ticks.len()).flat_map(|place| match self.frames_in(place) {
            Ok(frames) => frames.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        frames.skip_while(move |frame| frame.as_ref().is_ok_and(|(frame, _)| frame.tick <= tick))
    }

    fn frames_in<E: DeserializeOwned>(&self, place: usize) -> Result<Vec<(Frame, E)>, Error> {
        let chunk = &self.ticks[place];
        let before = place.checked_sub(1).map_or(*self.ticks().start(), |at| self.ticks[at].tick);
        let (body, mut frames) = (chunk.unpack()?, Vec::new());
        let mut rest = &body[..];
        for tick in before + 1..=chunk.tick {
            let frame: Frame = chunk.decode(&mut rest)?;
            let lost = |input: &_| matches!(input, Input::Reload(set) if *set >= self.sets.len());
            if frame.tick != tick || frame.inputs.iter().any(lost) {
                return Err(chunk.damaged(format!("tick {tick} is not whole")));
            }
            frames.push((frame, chunk.decode(&mut rest)?));
        }
        Ok(frames)
    }

    fn content(&self, set: usize) -> Result<Content, Error> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, content)) = loaded.as_ref().filter(|(number, _)| *number == set) {
            return Ok(content.clone());
        }
        self.check_limits()?;
        let content = load(&self.sets[set], &self.header.limits)?;
        *loaded = Some((set, content.clone()));
        Ok(content)
    }

    /// A file from elsewhere must not lift the limits that keep its scripts from hanging the host.
    fn check_limits(&self) -> Result<(), Error> {
        let (asked, allowed) = (json!(self.header.limits), json!(self.ceiling));
        let mut asked = asked.as_object().into_iter().flatten();
        match asked.find(|(name, value)| value.as_u64() > allowed[name].as_u64()) {
            Some((name, value)) => Err(Error::Stored(format!(
                "it was recorded with the limit `{name}` at {value}, and {} is allowed here",
                allowed[name]
            ))),
            None => Ok(()),
        }
    }
}

/// Stored files share their texts, so a small replay could hold a pack of any size.
pub(super) fn load(sources: &Sources, limits: &Limits) -> Result<Content, Error> {
    for pack in sources.packs.iter().skip(1) {
        if pack.files.values().map(|text| text.len() as u64).sum::<u64>() > limits.pack_bytes {
            let (name, most) = (&pack.name, limits.pack_bytes);
            return Err(Error::Stored(format!("the pack `{name}` is larger than {most} bytes")));
        }
    }
    let packs = sources.packs.iter().map(|pack| &pack.files);
    let all = packs.chain(sources.players.iter().map(|player| &player.files));
    let bytes: u64 = all.flat_map(|files| files.values()).map(|text| text.len() as u64).sum();
    // The built-in pack is among them, and a low limit is not meant for that.
    let most = limits.pack_bytes.max(Limits::default().pack_bytes).saturating_mul(2);
    if bytes > most {
        return Err(Error::Stored(format!("its packs and programs are larger than {most} bytes")));
    }
    Content::from_sources(sources.clone(), limits.clone())
}
