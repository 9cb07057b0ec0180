//! Copying a database of characters while a server may be writing to it.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::database::{APPLICATION_ID, Failure, due_migrations};
use super::rescue;
use crate::Problem;

/// A whole database as of one moment.
pub struct Backup {
    pub bytes: Vec<u8>,
    pub characters: i64,
}

impl Backup {
    pub fn of(path: &Path) -> Result<Self, Problem> {
        copy(path).map_err(|error| Problem::refused(format!("{}: {error}", path.display())))
    }

    /// Whether a file that starts so is a backup. One that a server has opened is not: its header
    /// says that it has a write-ahead log.
    pub fn starts(file: &[u8]) -> bool {
        file.starts_with(b"SQLite format 3\0")
            && file.get(18..20) == Some(&[1, 1])
            && file.get(68..72) == Some(&APPLICATION_ID.to_be_bytes())
    }
}

fn copy(path: &Path) -> Result<Backup, Failure> {
    let path = path.canonicalize()?;
    // A connection that could not write would leave its -wal and -shm files behind.
    let source = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    due_migrations(&source)?;
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join("backup.db");
    source.execute("VACUUM INTO ?1", [copy.to_string_lossy()])?;
    let mut copied = Connection::open(&copy)?;
    if let Some(unsaved) = rescue::waiting(&path)? {
        unsaved.write_to(&mut copied)?;
    }
    let count = "SELECT count(*) FROM characters";
    let characters = copied.query_row(count, [], |row| row.get(0))?;
    Ok(Backup { bytes: std::fs::read(copy)?, characters })
}
