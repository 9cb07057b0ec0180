//! The one way that files are written for a user.
//!
//! [`Output::claim`] comes before the work, and refuses a path that would lose something. The file
//! is then written as a [`Draft`] beside it, which takes its place only once it is whole.

mod draft;
mod place;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use quarrel_packs::path_text;

pub use self::draft::{Draft, rename_over};
use self::place::Place;
pub use self::place::is_device_name;

/// A sort of file, such as a replay or a bundle.
pub struct Sort {
    name: &'static str,
    verb: &'static str,
    /// `None` if it never takes the place of any file.
    recognises: Option<fn(&Path) -> bool>,
    makes_folders: bool,
    is_secret: bool,
}

impl Sort {
    /// It replaces only an empty file, or one that `recognises` accepts.
    pub const fn new(name: &'static str, recognises: fn(&Path) -> bool) -> Self {
        Self { recognises: Some(recognises), ..Self::never_replacing(name) }
    }

    /// It needs a path where there is nothing yet.
    pub const fn never_replacing(name: &'static str) -> Self {
        Self { name, verb: "write", recognises: None, makes_folders: false, is_secret: false }
    }

    /// Its errors say "cannot VERB FILE".
    pub const fn with_verb(self, verb: &'static str) -> Self {
        Self { verb, ..self }
    }

    /// Missing folders above it are made.
    pub const fn making_folders(self) -> Self {
        Self { makes_folders: true, ..self }
    }

    /// Only its owner may read it.
    pub const fn secret(self) -> Self {
        Self { is_secret: true, ..self }
    }

    /// Whether `path` is a regular file of this sort.
    pub fn describes(&self, path: &Path) -> bool {
        path.is_file() && self.recognises.is_some_and(|recognises| recognises(path))
    }
}

/// Why a file was not written. Whatever was at its path is still there.
#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} {}: {cause}", path_text(path))]
pub struct OutputError {
    verb: &'static str,
    path: PathBuf,
    /// What stood in the way.
    pub cause: Obstacle,
}

/// What stands in the way of a file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum Obstacle {
    #[error("it exists, and is no {0}")]
    OtherSort(&'static str),
    #[error("it exists, and a {0} is never overwritten")]
    Exists(&'static str),
    #[error("that would overwrite {}, which this command reads; name another file", path_text(.0))]
    Input(PathBuf),
    #[error("the {0} goes there too; name another file")]
    OtherOutput(&'static str),
    #[error("it is read-only")]
    ReadOnly,
    #[error("Windows keeps this name for a device; name another file")]
    DeviceName,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<OutputError> for io::Error {
    fn from(error: OutputError) -> Self {
        match &error.cause {
            Obstacle::Io(cause) => Self::new(cause.kind(), error),
            _ => Self::other(error),
        }
    }
}

/// A path that a file of some sort may be written to.
#[derive(Clone)]
pub struct Output {
    /// As the user gave it.
    path: PathBuf,
    sort: &'static Sort,
    place: Place,
}

impl Output {
    /// Checks that `path` can be written, and that nothing would be lost. It changes nothing.
    /// `inputs` are the files that the command reads, and are only gone through if `path` exists.
    pub fn claim(
        path: &Path,
        sort: &'static Sort,
        inputs: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Self, OutputError> {
        let claim = || {
            if path.is_file() {
                let is_same = |input: &PathBuf| place::is_same_file(input, path);
                if let Some(input) = inputs.into_iter().find(is_same) {
                    return Err(Obstacle::Input(input));
                }
            }
            let place = Place::of(path, sort)?;
            place.try_out(sort)?;
            Ok(Self { path: path.into(), sort, place })
        };
        claim().map_err(|cause| OutputError { verb: sort.verb, path: path.into(), cause })
    }

    /// Refuses a path that another output of the same command has.
    pub fn apart_from(&self, other: &Self) -> Result<(), OutputError> {
        if self.place.is_shared_with(&other.place) {
            return Err(self.error(Obstacle::OtherOutput(other.sort.name)));
        }
        Ok(())
    }

    /// As it was claimed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is the pipe or the file that stdout leads to, so that nothing else may be printed.
    pub fn takes_stdout(&self) -> bool {
        self.place == Place::Stdout
    }

    /// Writes all of the file or none of it.
    pub fn write(&self, bytes: &[u8]) -> Result<(), OutputError> {
        let draft = self.draft()?;
        draft.file().write_all(bytes).map_err(|error| self.error(error))?;
        draft.commit()
    }

    /// Starts a file that is of no use until it is whole. Dropping the draft takes it away.
    pub fn draft(&self) -> Result<Draft, OutputError> {
        Draft::hidden(self.clone()).map_err(|cause| self.error(cause))
    }

    /// Starts a file of which any part is worth having, even if the process is killed. It is written
    /// in place if nothing is there to lose, and otherwise as `PATH.partial` until it is committed.
    pub fn lasting_draft(&self) -> Result<Draft, OutputError> {
        Draft::lasting(self.clone()).map_err(|cause| self.error(cause))
    }

    /// Names the file in an error from writing it.
    pub fn error(&self, cause: impl Into<Obstacle>) -> OutputError {
        OutputError { verb: self.sort.verb, path: self.path.clone(), cause: cause.into() }
    }
}

/// The first bytes of a file, for telling its sort. There are none if it cannot be read.
pub fn file_start(path: &Path, most: u64) -> Vec<u8> {
    use std::io::Read;
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut start));
    start
}
