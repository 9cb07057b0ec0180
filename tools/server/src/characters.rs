//! Saved characters, in SQLite. One thread does all the work, in the order that it is asked for.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use quarrel_host::serving::Character;
use rusqlite::{Connection, OptionalExtension, params};

use crate::Problem;

/// "QRRL".
const APPLICATION_ID: i32 = 0x5152_524c;
/// Each takes the file from the version of its index to the next. Only ever add to the end.
const MIGRATIONS: &[&str] = &["CREATE TABLE characters (
    game TEXT NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL,
    saved_at INTEGER NOT NULL,
    PRIMARY KEY (game, name)
) STRICT"];

/// The pack that defines the rules, and the character's name.
pub type Key = (String, String);
type Job = Box<dyn FnOnce(&mut Connection) + Send>;
type InUse = Arc<Mutex<BTreeSet<Key>>>;

pub struct Store {
    jobs: mpsc::Sender<Job>,
    in_use: InUse,
}

/// The right to play a character. Two matches at once would each overwrite the other's saves.
pub struct Lease {
    pub key: Key,
    in_use: InUse,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.in_use.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.key);
    }
}

impl Store {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let mut database = connect(path)
            .map_err(|error| Problem::refused(format!("{}: {error}", path.display())))?;
        let (jobs, queue) = mpsc::channel::<Job>();
        std::thread::Builder::new()
            .name("quarrel-characters".into())
            .spawn(move || queue.into_iter().for_each(|job| job(&mut database)))?;
        Ok(Self { jobs, in_use: InUse::default() })
    }

    pub fn lease(&self, key: Key) -> Result<Lease, Problem> {
        if !self.in_use.lock().unwrap_or_else(PoisonError::into_inner).insert(key.clone()) {
            return Err(Problem::refused(format!("the character `{}` is in another match", key.1)));
        }
        Ok(Lease { key, in_use: self.in_use.clone() })
    }

    /// `then` gets `None` for each that has never been saved.
    pub fn load(
        &self,
        keys: Vec<Key>,
        then: impl FnOnce(Result<Vec<Option<Character>>, Problem>) + Send + 'static,
    ) {
        self.queue(|database| then(keys.into_iter().map(|key| read(database, &key)).collect()));
    }

    /// `then` is called once they are all on disk, or none is.
    pub fn save(
        &self,
        all: Vec<(Key, Character)>,
        then: impl FnOnce(Result<(), Problem>) + Send + 'static,
    ) {
        self.queue(move |database| {
            let written = write(database, &all);
            then(written.map_err(|error| Problem::refused(format!("cannot save: {error}"))));
        });
    }

    /// Waits for everything that has been asked for.
    pub fn finish(&self) {
        let (done, waiting) = mpsc::channel();
        self.queue(move |_| _ = done.send(()));
        _ = waiting.recv();
    }

    fn queue(&self, job: impl FnOnce(&mut Connection) + Send + 'static) {
        _ = self.jobs.send(Box::new(job));
    }
}

fn connect(path: &Path) -> Result<Connection, Box<dyn std::error::Error>> {
    let mut database = Connection::open(path)?;
    let number = |sql| database.query_row(sql, [], |row| row.get::<_, i32>(0));
    let (owner, version) = (number("PRAGMA application_id")?, number("PRAGMA user_version")?);
    if owner != APPLICATION_ID && number("SELECT count(*) FROM sqlite_schema")? > 0 {
        return Err("it is another program's database".into());
    }
    let known = MIGRATIONS.len();
    let due = usize::try_from(version).ok().and_then(|version| MIGRATIONS.get(version..));
    let due =
        due.ok_or(format!("it has version {version}, and this Quarrel reads up to {known}"))?;
    // A commit returns only once it would survive a power cut.
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")?;
    let upgrade = database.transaction()?;
    due.iter().try_for_each(|migration| upgrade.execute_batch(migration))?;
    upgrade.pragma_update(None, "application_id", APPLICATION_ID)?;
    upgrade.pragma_update(None, "user_version", known as i32)?;
    upgrade.commit()?;
    Ok(database)
}

fn read(database: &Connection, (game, name): &Key) -> Result<Option<Character>, Problem> {
    let failed = |error: &dyn std::fmt::Display| {
        Problem::refused(format!("the character `{name}` cannot be read: {error}"))
    };
    let sql = "SELECT data FROM characters WHERE game = ?1 AND name = ?2";
    let row = database.query_row(sql, [game, name], |row| row.get::<_, String>(0)).optional();
    let data = row.map_err(|error| failed(&error))?;
    data.map(|data| serde_json::from_str(&data).map_err(|error| failed(&error))).transpose()
}

fn write(database: &mut Connection, all: &[(Key, Character)]) -> rusqlite::Result<()> {
    let saves = database.transaction()?;
    for ((game, name), character) in all {
        let data = serde_json::json!(character).to_string();
        let sql = "INSERT OR REPLACE INTO characters VALUES (?1, ?2, ?3, unixepoch())";
        saves.execute(sql, params![game, name, data])?;
    }
    saves.commit()
}
