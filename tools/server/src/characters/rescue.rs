//! Saves that the database would not take as the server stopped. They wait in a file beside it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use quarrel_host::internal::path_text;

use super::database::{Changes, Failure, Writer};
use crate::disk;

/// `database` is its real path, so that the file is found whichever link a server is given.
pub fn file(database: &Path) -> PathBuf {
    database.with_added_extension("unsaved")
}

/// Returns where they are. If even this fails, they go into the log.
pub fn put_aside(database: &Path, changes: &Changes) -> String {
    let (path, text) = (file(database), serde_json::json!(changes).to_string());
    match disk::write_whole(&path, text.as_bytes()) {
        Ok(()) => format!("they are in {}, which the next start takes in", path_text(&path)),
        Err(error) => {
            tracing::error!(%error, "write this to {} before the next start: {text}", path_text(&path));
            "they are in the log".into()
        }
    }
}

pub fn waiting(database: &Path) -> Result<Option<Changes>, Failure> {
    match fs::read(file(database)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => Ok(Some(serde_json::from_slice(&bytes?)?)),
    }
}

/// Writes any that are waiting into the database.
pub fn take_in(database: &Path, writer: &mut Writer) -> Result<(), Failure> {
    let Some(changes) = waiting(database)? else { return Ok(()) };
    writer.write(&changes)?;
    disk::remove(&file(database))?;
    tracing::info!(characters = changes.characters.len(), "saved what the last run could not");
    Ok(())
}
