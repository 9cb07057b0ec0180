//! A file that is being written, and has not yet taken its place.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempPath;

use super::place::{Place, check_replaceable, standard_stream};
use super::{Obstacle, Output, OutputError, Sort};

/// A file that is being written. The old one stays until [`commit`](Self::commit).
pub struct Draft {
    output: Output,
    file: File,
    home: Home,
}

/// Where a draft lies meanwhile.
enum Home {
    /// Under a hidden name, which goes if the draft is dropped.
    Hidden(TempPath),
    /// Under a name that the user can find, which stays.
    Partial(PathBuf),
    /// At its own path, or in a stream.
    InPlace,
}

impl Draft {
    pub(super) fn hidden(output: Output) -> Result<Self, Obstacle> {
        let (file, home) = match &output.place {
            Place::File(path) => {
                let folder = prepare_folder(path, output.sort)?;
                let made = tempfile::Builder::new().make_in(folder, |it| create(it, output.sort));
                let (file, hidden) = made?.into_parts();
                inherit_permissions(&file, path);
                (file, Home::Hidden(hidden))
            }
            Place::Stream(path) | Place::Device(path) => {
                (File::options().write(true).open(path)?, Home::InPlace)
            }
            Place::Stdout | Place::Stderr => (standard_stream(&output.place)?, Home::InPlace),
        };
        Ok(Self { output, file, home })
    }

    pub(super) fn lasting(output: Output) -> Result<Self, Obstacle> {
        let Place::File(path) = &output.place else { return Self::hidden(output) };
        prepare_folder(path, output.sort)?;
        let (file, home) = match create(path, output.sort) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                check_replaceable(path, output.sort)?;
                if fs::metadata(path)?.len() == 0 {
                    (File::options().write(true).open(path)?, Home::InPlace)
                } else {
                    create_partial(path, output.sort)?
                }
            }
            file => (file?, Home::InPlace),
        };
        Ok(Self { output, file, home })
    }

    /// What to write to.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Where it lies until it is committed, for a library that writes by path. A stream has none.
    pub fn path(&self) -> Option<&Path> {
        match (&self.home, &self.output.place) {
            (Home::Hidden(path), _) => Some(path),
            (Home::Partial(path), _) | (Home::InPlace, Place::File(path)) => Some(path),
            (Home::InPlace, _) => None,
        }
    }

    /// Where it will stay if it is never committed, unless that is its own path.
    pub fn partial_path(&self) -> Option<&Path> {
        self.path().filter(|_| matches!(self.home, Home::Partial(_)))
    }

    /// Puts it in the old file's place, and waits until the disk has it.
    pub fn commit(self) -> Result<(), OutputError> {
        let Self { output, file, home } = self;
        let Place::File(path) = &output.place else { return Ok(()) };
        let commit = || {
            file.sync_all()?;
            if !matches!(home, Home::InPlace) {
                // The work may have taken long enough for another file to arrive.
                check_replaceable(path, output.sort)?;
            }
            match home {
                Home::Hidden(hidden) if output.sort.recognises.is_none() => {
                    hidden.persist_noclobber(path).map_err(|failed| failed.error)?;
                }
                Home::Hidden(mut hidden) => {
                    rename_over(&hidden, path)?;
                    hidden.disable_cleanup(true);
                }
                Home::Partial(partial) => rename_over(&partial, path)?,
                Home::InPlace => {}
            }
            // Makes the new name last, where folders can be opened.
            _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
            Ok(())
        };
        commit().map_err(|cause: Obstacle| output.error(cause))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn prepare_folder<'a>(path: &'a Path, sort: &Sort) -> io::Result<&'a Path> {
    if sort.makes_folders {
        fs::create_dir_all(folder_of(path))?;
    }
    Ok(folder_of(path))
}

/// With the user's usual permissions, where a temporary file would be for its owner alone.
fn create(path: &Path, sort: &Sort) -> io::Result<File> {
    let mut options = File::options();
    if sort.is_secret {
        // On Windows, a file is as private as its folder.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options.write(true).create_new(true).open(path)
}

/// Puts a file in the place of another. Windows may refuse while that is being read, as by a watcher, so
/// there it is tried for a second.
pub fn rename_over(from: &Path, to: &Path) -> io::Result<()> {
    let tries = if cfg!(windows) { 50 } else { 0 };
    for _ in 0..tries {
        match fs::rename(from, to) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                std::thread::sleep(Duration::from_millis(20));
            }
            result => return result,
        }
    }
    fs::rename(from, to)
}

/// `PATH.partial`, or `PATH.2.partial` and so on if an earlier run has left that.
fn create_partial(path: &Path, sort: &Sort) -> io::Result<(File, Home)> {
    let (mut partial, mut number) = (path.with_added_extension("partial"), 1u64);
    loop {
        match create(&partial, sort) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            file => {
                let file = file?;
                inherit_permissions(&file, path);
                return Ok((file, Home::Partial(partial)));
            }
        }
        partial = path.with_added_extension(format!("{number}.partial"));
    }
}

/// A file that its owner has made private stays so. Some file systems have no permissions to set.
fn inherit_permissions(new: &File, old: &Path) {
    _ = fs::metadata(old).and_then(|old| new.set_permissions(old.permissions()));
}
