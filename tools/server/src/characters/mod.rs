//! Saved characters. A save goes into a backlog, which loads look in first, so a slow or failing
//! disk neither holds up a match nor shows it an old character.

mod backlog;
mod backup;
mod database;
mod rescue;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;

use prometheus_client::metrics::counter::Counter;
use quarrel_host::Content;
use quarrel_host::internal::path_text;
use quarrel_host::internal::{Character, FormerNames, SavedCharacter};
use serde::{Deserialize, Serialize};

use self::backlog::{Backlog, OnSaved};
pub use self::backup::Backup;
use self::database::{Changes, Failure, Reader, Writer};
use crate::{ErrorCode, Problem};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    /// The pack that defines the rules.
    pub game: String,
    pub name: String,
}

pub struct Store {
    path: PathBuf,
    backlog: Backlog,
    in_use: InUse,
    catalogue: Mutex<Catalogue>,
    /// `None` once it is closed.
    open: Mutex<Option<Open>>,
}

struct Open {
    reader: Reader,
    requests: mpsc::Sender<OnSaved>,
    thread: JoinHandle<Writer>,
}

/// What the file has besides characters.
#[derive(Default)]
struct Catalogue {
    former: Arc<FormerNames>,
    /// Those that have a character.
    games: BTreeSet<String>,
    /// Those that have been warned of as perhaps renamed.
    doubted: BTreeSet<String>,
}

type InUse = Arc<Mutex<BTreeSet<Key>>>;

/// The right to play a character. Two matches at once would each overwrite the other's saves.
pub struct Lease {
    /// Where it is saved.
    pub key: Key,
    /// Its key under each name that its game has had.
    held: Vec<Key>,
    in_use: InUse,
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut in_use = lock(&self.in_use);
        self.held.iter().for_each(|key| _ = in_use.remove(key));
    }
}

impl Store {
    /// `failures` counts the writes that fail.
    pub fn open(path: &Path, failures: Counter) -> Result<Self, Problem> {
        let mut writer = Writer::open(path).map_err(in_file(path))?;
        let path = &path.canonicalize()?;
        rescue::take_in(path, &mut writer).map_err(in_file(&rescue::file(path)))?;
        let reader = writer.reader().map_err(in_file(path))?;
        let mut former = FormerNames::default();
        reader.renames().map_err(in_file(path))?.iter().for_each(|rename| _ = former.add(rename));
        let games = reader.games().map_err(in_file(path))?;
        let catalogue = Catalogue { former: former.into(), games, ..Catalogue::default() };
        let (backlog, (requests, queue)) = (Backlog::default(), mpsc::channel());
        let shared = backlog.clone();
        let thread =
            std::thread::Builder::new().name("quarrel-characters".into()).spawn(move || {
                shared.serve(&mut writer, &queue, &failures);
                writer
            })?;
        Ok(Self {
            path: path.into(),
            backlog,
            in_use: InUse::default(),
            catalogue: catalogue.into(),
            open: Some(Open { reader, requests, thread }).into(),
        })
    }

    /// Remembers the renames of content that is being played, and returns all that it knows.
    pub fn learn(&self, content: &Content) -> Arc<FormerNames> {
        let mut catalogue = lock(&self.catalogue);
        let Some(game) = Character::owning_pack(content) else { return catalogue.former.clone() };
        let mut renames = FormerNames::declared(content, &catalogue.games);
        renames.retain(|rename| Arc::make_mut(&mut catalogue.former).add(rename));
        if !renames.is_empty() {
            self.backlog.add(Changes { renames, ..Changes::default() });
            self.flush(Box::new(drop));
        }
        if !catalogue.former.of_game(&game).iter().any(|name| catalogue.games.contains(name)) {
            let others = Vec::from_iter(catalogue.games.iter().cloned());
            catalogue.doubt(&game, &others);
        }
        catalogue.former.clone()
    }

    /// Reserves a character, and reads it if it has ever been saved.
    pub fn take(&self, game: &str, name: &str) -> Result<(Lease, Option<SavedCharacter>), Problem> {
        let mut catalogue = lock(&self.catalogue);
        let key = |game: &String| Key { game: game.clone(), name: name.into() };
        let held: Vec<_> = catalogue.former.of_game(game).iter().map(key).collect();
        let mut lease = self.lease(held)?;
        let mut found = Vec::new();
        for key in &lease.held {
            found.extend(self.read(key)?.map(|character| (key.clone(), character)));
        }
        // One that was made before the game's rename was declared must not hide the real one.
        found.sort_by_key(|(_, character)| !character.has_progress());
        if let Some((key, character)) = found.into_iter().next() {
            lease.key = key;
            return Ok((lease, Some(character)));
        }
        let has_namesake = |other: &&String| matches!(self.read(&key(other)), Ok(Some(_)));
        let others = Vec::from_iter(catalogue.games.iter().filter(has_namesake).cloned());
        catalogue.doubt(game, &others);
        catalogue.games.insert(game.into());
        Ok((lease, None))
    }

    /// `then` hears whether these, and all before them, are on disk. If not, they are kept and
    /// tried again.
    pub fn save(
        &self,
        characters: Vec<(Key, SavedCharacter)>,
        then: impl FnOnce(Result<(), Problem>) + Send + 'static,
    ) {
        self.backlog.add(Changes { characters, ..Changes::default() });
        self.flush(Box::new(then));
    }

    /// An error for as long as saves are failing.
    pub fn health(&self) -> Result<(), Problem> {
        self.backlog.health().map_err(|problem| Problem::new(ErrorCode::Unavailable, problem))
    }

    /// Writes what is left, and leaves the file whole by itself. It is an error if it cannot.
    pub fn close(&self) -> Result<(), Problem> {
        let Some(Open { reader, requests, thread }) = lock(&self.open).take() else {
            return Ok(());
        };
        drop((reader, requests));
        let (writer, unsaved) = (thread.join(), self.backlog.changes());
        // While the writer lasts, no other server can start without them.
        let place = (!unsaved.is_empty()).then(|| rescue::put_aside(&self.path, &unsaved));
        let closed = writer.map_or(Ok(()), Writer::close).map_err(in_file(&self.path));
        let Some(place) = place else { return closed };
        let why = self.backlog.health().err().map_or("cannot save".into(), |it| it.message);
        let (path, count) = (path_text(&self.path), unsaved.characters.len());
        Err(Problem::refused(format!("{path}: {why}; unsaved characters: {count}; {place}")))
    }

    fn lease(&self, held: Vec<Key>) -> Result<Lease, Problem> {
        let (mut in_use, key) = (lock(&self.in_use), held[0].clone());
        if held.iter().any(|key| in_use.contains(key)) {
            let name = key.name;
            return Err(Problem::refused(format!("the character `{name}` is in another match")));
        }
        in_use.extend(held.iter().cloned());
        Ok(Lease { key, held, in_use: self.in_use.clone() })
    }

    fn read(&self, key: &Key) -> Result<Option<SavedCharacter>, Problem> {
        if let Some(unsaved) = self.backlog.character(key) {
            return Ok(Some(unsaved));
        }
        let open = lock(&self.open);
        let open = open.as_ref().ok_or_else(|| Problem::refused("the server is stopping"))?;
        open.reader.character(key).map_err(|error| {
            Problem::refused(format!("the character `{}` cannot be read: {error}", key.name))
        })
    }

    fn flush(&self, then: OnSaved) {
        if let Some(open) = &*lock(&self.open) {
            _ = open.requests.send(then);
        }
    }
}

impl Catalogue {
    /// Warns once that a game's characters may be those that are saved under other games.
    fn doubt(&mut self, game: &str, others: &[String]) {
        if let Some(first) = others.first()
            && self.doubted.insert(game.into())
        {
            tracing::warn!(
                "characters of `{game}` start anew, and those of `{}` stay as they are. If that is \
                 the same game, carry them over by giving one of its old names, such as \
                 `\"{first}:NAME\" = \"NAME\"` under `[renamed.unit]`",
                others.join("`, `")
            );
        }
    }
}

fn in_file(path: &Path) -> impl Fn(Failure) -> Problem {
    move |error| Problem::refused(format!("{}: {error}", path_text(path)))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
