//! The SQLite file of characters.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use quarrel_host::internal::{Rename, SavedCharacter};
use rusqlite::{Connection, OpenFlags, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::Key;

/// "QRRL".
pub const APPLICATION_ID: i32 = 0x5152_524c;
/// Each takes the file from the version of its index to the next. Only ever add to the end.
const MIGRATIONS: &[&str] = &[
    "CREATE TABLE characters (
    game TEXT NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL,
    saved_at INTEGER NOT NULL,
    PRIMARY KEY (game, name)
) STRICT",
    "CREATE TABLE renames (
    kind TEXT NOT NULL,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    PRIMARY KEY (kind, old, new)
) STRICT",
];
/// How long a write waits for another program's lock before it counts as failed.
const LOCK_WAIT: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it is another program's database")]
    Foreign,
    #[error("it has version {0}, and this Quarrel reads up to {known}", known = MIGRATIONS.len())]
    Version(i32),
    #[error("another server is using it; stop that one, or give this one a file of its own")]
    InUse,
    #[error("the file has been moved, replaced or deleted")]
    Gone,
    #[error("another program is using it, so the last saves are still in its -wal file")]
    NotWhole,
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What one transaction writes. This is a stored format.
#[derive(Default, Serialize, Deserialize)]
pub struct Changes {
    pub characters: Vec<(Key, SavedCharacter)>,
    pub renames: Vec<Rename>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.characters.is_empty() && self.renames.is_empty()
    }

    pub fn write_to(&self, connection: &mut Connection) -> Result<(), Failure> {
        let saves = connection.transaction()?;
        for (Key { game, name }, character) in &self.characters {
            let sql = "INSERT OR REPLACE INTO characters VALUES (?1, ?2, ?3, unixepoch())";
            saves.execute(sql, params![game, name, serde_json::to_string(character)?])?;
        }
        for Rename { kind, old, new } in &self.renames {
            saves.execute("INSERT OR IGNORE INTO renames VALUES (?1, ?2, ?3)", [kind, old, new])?;
        }
        Ok(saves.commit()?)
    }
}

/// The one connection that writes.
pub struct Writer {
    connection: Connection,
    path: PathBuf,
    identity: Identity,
    /// Keeps other servers out. It comes last, because closing a file drops SQLite's locks on it.
    _claim: File,
}

/// A connection that never waits for a write.
pub struct Reader(Connection);

impl Writer {
    /// Makes or migrates the file.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let claim = claim(path)?;
        // An absolute path is never taken for a URI or for `:memory:`.
        let path = std::path::absolute(path)?;
        let mut connection = Connection::open(&path)?;
        let due = due_migrations(&connection)?;
        // A commit returns only once it would survive a power cut.
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")?;
        let upgrade = connection.transaction()?;
        due.iter().try_for_each(|migration| upgrade.execute_batch(migration))?;
        upgrade.pragma_update(None, "application_id", APPLICATION_ID)?;
        upgrade.pragma_update(None, "user_version", MIGRATIONS.len() as i32)?;
        upgrade.commit()?;
        connection.busy_timeout(LOCK_WAIT)?;
        Ok(Self { connection, identity: identity(&path)?, path, _claim: claim })
    }

    pub fn reader(&self) -> Result<Reader, Failure> {
        Ok(Reader(Connection::open_with_flags(&self.path, OpenFlags::SQLITE_OPEN_READ_ONLY)?))
    }

    /// Writes all of them, or none.
    pub fn write(&mut self, changes: &Changes) -> Result<(), Failure> {
        // SQLite would go on writing to a file that nobody can open again.
        if !self.path.try_exists()? || identity(&self.path)? != self.identity {
            return Err(Failure::Gone);
        }
        changes.write_to(&mut self.connection)
    }

    /// Moves everything from the write-ahead log into the file itself.
    pub fn close(self) -> Result<(), Failure> {
        let (logged, moved): (i64, i64) =
            self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| {
                Ok((row.get(1)?, row.get(2)?))
            })?;
        if logged == moved { Ok(()) } else { Err(Failure::NotWhole) }
    }
}

impl Reader {
    pub fn character(&self, Key { game, name }: &Key) -> Result<Option<SavedCharacter>, Failure> {
        let sql = "SELECT data FROM characters WHERE game = ?1 AND name = ?2";
        let data = self.0.query_row(sql, [game, name], |row| row.get::<_, String>(0)).optional()?;
        Ok(data.map(|data| serde_json::from_str(&data)).transpose()?)
    }

    /// Those that have a character.
    pub fn games(&self) -> Result<BTreeSet<String>, Failure> {
        let mut query = self.0.prepare("SELECT DISTINCT game FROM characters")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn renames(&self) -> Result<Vec<Rename>, Failure> {
        let mut query = self.0.prepare("SELECT kind, old, new FROM renames")?;
        let rows = query.query_map([], |row| {
            Ok(Rename { kind: row.get(0)?, old: row.get(1)?, new: row.get(2)? })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

/// Refuses a database that this Quarrel cannot keep characters in.
pub fn due_migrations(connection: &Connection) -> Result<&'static [&'static str], Failure> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i32>(0));
    let (owner, version) = (number("PRAGMA application_id")?, number("PRAGMA user_version")?);
    if owner != APPLICATION_ID && number("SELECT count(*) FROM sqlite_schema")? > 0 {
        return Err(Failure::Foreign);
    }
    let due = usize::try_from(version).ok().and_then(|version| MIGRATIONS.get(version..));
    due.ok_or(Failure::Version(version))
}

/// Tells a file from another that is put at its path: its device and inode.
type Identity = (u64, u64);

#[cfg(unix)]
fn identity(path: &Path) -> io::Result<Identity> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().map(|file| (file.dev(), file.ino()))
}

/// Windows does not let an open database be replaced.
#[cfg(not(unix))]
fn identity(_: &Path) -> io::Result<Identity> {
    Ok((0, 0))
}

/// Takes a lock that the system lets go of when the process ends, however it ends.
fn claim(path: &Path) -> Result<File, Failure> {
    // Windows locks no file that is open only for appending.
    let open = |path: &Path| File::options().read(true).append(true).create(true).open(path);
    let mut file = open(path)?;
    // Only on Linux is this sort of lock independent of those that SQLite takes.
    if !cfg!(target_os = "linux") {
        file = open(&path.canonicalize()?.with_added_extension("lock"))?;
    }
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Failure::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}
