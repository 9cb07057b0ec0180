//! Finding and reading the files of shards, the same in every shell.

use std::path::{Path, PathBuf};

use glob::MatchOptions;
use quarrel_packs::is_hidden;

use super::{MergeError, ShardError};

/// The files that these name. A folder stands for the `.json` files in it, and anything else that does
/// not exist may be a pattern, which the shells of Windows leave as it is.
pub fn shard_files(given: &[PathBuf]) -> Result<Vec<PathBuf>, MergeError> {
    let mut files = Vec::new();
    for path in given {
        let unreadable = |error| MergeError::Unreadable { file: path.clone(), error };
        let found = named_by(path).map_err(unreadable)?;
        if found.is_empty() {
            return Err(MergeError::NoneFound(path.clone()));
        }
        files.extend(found);
    }
    Ok(files)
}

fn named_by(path: &Path) -> Result<Vec<PathBuf>, ShardError> {
    let (text, mut found) = (path.to_string_lossy(), Vec::new());
    if path.is_dir() {
        for entry in path.read_dir()? {
            found.push(entry?.path());
        }
        found.retain(|file| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")));
        found.sort();
    } else if !path.exists() && text.contains(['*', '?', '[']) {
        let options = MatchOptions { case_sensitive: !cfg!(windows), ..MatchOptions::new() };
        for file in glob::glob_with(&text, options)? {
            found.push(file.map_err(std::io::Error::from)?);
        }
    } else {
        return Ok(vec![path.into()]);
    }
    let is_left_over =
        |file: &Path| is_hidden(&file.file_name().unwrap_or_default().to_string_lossy());
    found.retain(|file| file.is_file() && !is_left_over(file));
    Ok(found)
}

/// A shard's text. PowerShell 5 saves what a program prints as UTF-16, and garbles all but ASCII.
pub(super) fn text_of(file: &Path) -> Result<Vec<u8>, ShardError> {
    let bytes = std::fs::read(file)?;
    let Some(wide) = bytes.strip_prefix(b"\xff\xfe") else {
        return Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).into());
    };
    let ascii = wide.chunks(2).map(|pair| match pair {
        &[letter, 0] if letter.is_ascii() => Ok(letter),
        _ => Err(ShardError::Garbled),
    });
    ascii.collect()
}
