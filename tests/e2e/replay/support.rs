//! A small pack to edit, and a reader of the replay container written from `docs/formats.md`.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use quarrel_host::{Content, Error, Event, Library, Loader, Match, Options, Replay};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{ROOT, folder, write};

pub const FILES: [&str; 4] =
    ["pack.toml", "rules.toml", "scripts/corner.lua", "scenarios/bout.toml"];
pub const BOUT: &str = "spar/scenarios/bout.toml";

/// A folder with a copy of the pack `spar` in it.
pub struct Gym(TempDir);

impl Gym {
    pub fn new() -> Self {
        let gym = Self(folder(&[]));
        FILES.iter().for_each(|file| gym.restore(file));
        gym
    }

    pub fn file(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn restore(&self, file: &str) {
        let original = Path::new(ROOT).join("tests/formats/spar").join(file);
        write(self.file("spar").join(file), &fs::read_to_string(original).unwrap());
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let path = self.file("spar").join(file);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{file} has no {old}");
        write(path, &text.replace(old, new));
    }

    pub fn load(&self) -> Result<Content, Error> {
        Loader::new(Library::default()).load(self.file(BOUT).to_str().unwrap())
    }

    pub fn start(&self, ticks: u32) -> Match {
        Match::new(&self.load().unwrap(), Options::default().with_ticks(ticks)).unwrap()
    }

    /// A match that is being recorded to `match.replay`.
    pub fn record(&self, ticks: u32) -> Match {
        let mut game = self.start(ticks);
        game.record(fs::File::create(self.file("match.replay")).unwrap());
        game
    }

    pub fn replay(&self) -> Replay {
        Replay::open(self.file("match.replay")).unwrap()
    }

    /// Does what a watcher does when a file is saved.
    pub fn reload(&self, game: &mut Match) {
        match self.load() {
            Ok(content) => drop(game.reload(&content)),
            Err(error) => game.reload_failed(&error),
        }
    }
}

impl AsRef<Path> for Gym {
    fn as_ref(&self) -> &Path {
        self.0.path()
    }
}

/// Plays until `tick` has been played or the match is over, and returns the events.
pub fn play_to(game: &mut Match, tick: u32) -> Vec<Event> {
    let mut events = Vec::new();
    while game.tick() < tick && !game.is_over() {
        events.extend(game.step());
    }
    events
}

pub fn lines(events: impl IntoIterator<Item = Event>) -> String {
    events.into_iter().map(|event| format!("{event}\n")).collect()
}

pub fn shown(replay: &Replay) -> String {
    lines(replay.events(0).map(Result::unwrap))
}

pub struct Chunk {
    pub kind: u8,
    pub tick: u32,
    pub bytes: Range<usize>,
    pub body: Vec<u8>,
}

pub fn chunks(file: &[u8]) -> Vec<Chunk> {
    let number = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap());
    let (mut chunks, mut at) = (Vec::new(), 12);
    while at < file.len() {
        let end = at + 21 + number(at + 5) as usize;
        let body = lz4_flex::block::decompress(&file[at + 21..end], number(at + 9) as usize);
        let (kind, tick) = (file[at], number(at + 1));
        chunks.push(Chunk { kind, tick, bytes: at..end, body: body.unwrap() });
        at = end;
    }
    chunks
}

pub fn pack_chunk(kind: u8, tick: u32, packed: &[u8], size: u32) -> Vec<u8> {
    let numbers = [tick, packed.len() as u32, size, crc32fast::hash(packed)];
    let head = [&[kind], numbers.map(u32::to_le_bytes).as_flattened()].concat();
    [&head[..], &crc32fast::hash(&head).to_le_bytes(), packed].concat()
}

/// The file with the first `old` in a chunk of this kind replaced, and its checksums made to fit.
pub fn tampered(file: &[u8], kind: u8, old: &[u8], new: &[u8]) -> Vec<u8> {
    let found = chunks(file).into_iter().filter(|chunk| chunk.kind == kind).find_map(|chunk| {
        Some((chunk.body.windows(old.len()).position(|bytes| bytes == old)?, chunk))
    });
    let (at, Chunk { tick, bytes, mut body, .. }) = found.expect("the bytes to replace");
    body.splice(at..at + old.len(), new.iter().copied());
    let chunk = pack_chunk(kind, tick, &lz4_flex::block::compress(&body), body.len() as u32);
    [&file[..bytes.start], &chunk, &file[bytes.end..]].concat()
}

/// The file with each chunk of this kind rewritten.
pub fn rewritten(file: &[u8], kind: u8, change: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let rewrite = |chunk: Chunk| {
        if chunk.kind != kind {
            return file[chunk.bytes].to_vec();
        }
        let body = change(&chunk.body);
        pack_chunk(kind, chunk.tick, &lz4_flex::block::compress(&body), body.len() as u32)
    };
    [file[..12].to_vec(), chunks(file).into_iter().flat_map(rewrite).collect()].concat()
}

/// A recording as a later release finds it: of another simulation version, under which its dice
/// fall differently.
pub fn of_another_simulation(file: &[u8]) -> Vec<u8> {
    let version = Replay::read(file).unwrap().simulation_version();
    let own = [&b"simulation"[..], &[version as u8]].concat();
    rewritten(&tampered(file, b'H', &own, b"simulation\x63"), b'S', |body| {
        let mut body = body.to_vec();
        let state = body.windows(11).position(|bytes| bytes == b"\xa3rng\x82\xa5state").unwrap();
        body[state + 15] ^= 0x55;
        body
    })
}

/// A recording as release 0.1.0 wrote them, with no `changes` in its ticks.
pub fn with_events_alone(file: &[u8]) -> Vec<u8> {
    rewritten(file, b'T', |mut body| {
        let mut kept = Vec::new();
        while !body.is_empty() {
            let mut value = rmpv::decode::read_value(&mut body).unwrap();
            if let rmpv::Value::Map(fields) = &mut value {
                fields.retain(|(key, _)| key.as_str() != Some("changes"));
            }
            rmpv::encode::write_value(&mut kept, &value).unwrap();
        }
        kept
    })
}

/// The first place where two values differ.
pub fn difference(a: &Value, b: &Value) -> Option<String> {
    match (a, b) {
        _ if a == b => None,
        (Value::Object(a), Value::Object(b)) if a.keys().eq(b.keys()) => {
            a.iter().find_map(|(key, a)| Some(format!("{key}.{}", difference(a, &b[key])?)))
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            (0..a.len()).find_map(|at| Some(format!("{at}.{}", difference(&a[at], &b[at])?)))
        }
        _ => Some(format!(" {a} != {b}")),
    }
}

/// All that a spectator is shown. The order of shots and areas means nothing, so they are sorted.
pub fn picture(game: &Match) -> Value {
    let mut view = game.view();
    view.projectiles.sort_by_key(|shot| shot.id);
    view.areas.sort_by_key(|area| area.id);
    let mut picture = serde_json::json!(view);
    picture["map"] = serde_json::json!(game.map());
    picture
}
