//! Writing a command's file without losing a user's.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

/// Puts what was being done, and to which file, into an error.
pub fn naming(verb: &str, path: &Path) -> impl Fn(io::Error) -> io::Error + use<> {
    let start = format!("cannot {verb} {}", path.display());
    move |error| io::Error::other(format!("{start}: {error}"))
}

/// Writes all of a file or none of it. One that is there is replaced only if it is empty, or its
/// start shows it to be of the same `sort`.
pub fn replace(
    path: &Path,
    bytes: &[u8],
    sort: &str,
    is_of_sort: impl Fn(&[u8]) -> bool,
) -> io::Result<()> {
    let write = || {
        if let Ok(old) = fs::metadata(path) {
            let mut start = Vec::new();
            if old.is_file() {
                File::open(path)?.take(1024).read_to_end(&mut start)?;
            }
            if !old.is_file() || !(start.is_empty() || is_of_sort(&start)) {
                return Err(io::Error::other(format!("it exists, and is no {sort}")));
            }
        }
        let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Made as any file is, where a temporary one would be for its owner alone.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(naming("write", path))
}
