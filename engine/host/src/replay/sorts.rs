//! Telling replays and saves from each other, and from other files.

use std::path::Path;

use super::file::ChunkFile;
use super::index::read_header;
use crate::output::Sort;

/// What [`Match::record`](crate::Match::record) writes.
pub static REPLAY: Sort =
    Sort::new("replay", |path| is_save(path) == Some(false)).with_verb("record to");
/// What [`Match::save`](crate::Match::save) writes.
pub static SAVE: Sort = Sort::new("save", |path| is_save(path) == Some(true)).with_verb("save to");

/// `None` if it is neither. Only a recording is ever left before its header.
fn is_save(path: &Path) -> Option<bool> {
    let header = read_header(&ChunkFile::open(path).ok()?).ok()?;
    Some(header.is_some_and(|(header, _)| header.save))
}
