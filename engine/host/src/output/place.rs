//! What a path leads to, and whether a file may go there.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{Obstacle, Sort};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Clone, PartialEq)]
#[cfg_attr(not(unix), allow(dead_code, reason = "only Unix has paths for open streams"))]
pub(super) enum Place {
    /// A regular file, or nothing yet. No link is left in the path, so replacing the file leaves
    /// the links to it as they are.
    File(PathBuf),
    /// A pipe, or a file that the caller has opened, such as `/dev/fd/3`.
    Stream(PathBuf),
    /// A terminal or `/dev/null`, which any number of outputs may share.
    Device(PathBuf),
    /// Written through the process's own handle, which has the place that the shell has reached.
    Stdout,
    Stderr,
}

impl Place {
    pub fn of(path: &Path, sort: &Sort) -> Result<Self, Obstacle> {
        if cfg!(windows) && path.file_name().is_some_and(|it| is_device_name(&it.to_string_lossy()))
        {
            // `NUL` asks for the device. Whoever writes `nul.replay` wants a file, and would lose it.
            let wants_device = path.extension().is_none() && sort.recognises.is_some();
            return if wants_device {
                Ok(Self::Device(path.into()))
            } else {
                Err(Obstacle::DeviceName)
            };
        }
        if sort.recognises.is_none() && path.symlink_metadata().is_ok() {
            return Err(Obstacle::Exists(sort.name));
        }
        let special = match fs::metadata(path) {
            Ok(found) => special(path, &found),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
        };
        if let Some(place) = special {
            return Ok(place);
        }
        let real = resolved(path, sort)?;
        check_replaceable(&real, sort)?;
        Ok(Self::File(real))
    }

    /// Finds a folder that cannot be written to, before the work is done.
    pub fn try_out(&self, sort: &Sort) -> io::Result<()> {
        let Self::File(path) = self else { return Ok(()) };
        let mut folders = path.ancestors().skip(1);
        let folder = folders.find(|folder| !sort.makes_folders || folder.exists());
        tempfile::tempfile_in(folder.unwrap_or(path)).map(drop)
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Device(_), _) => false,
            (Self::File(a), Self::File(b)) => a == b || is_same_file(a, b),
            _ => self == other,
        }
    }
}

/// Whether a file of this sort may take the place of whatever is at a path with no links in it.
pub(super) fn check_replaceable(path: &Path, sort: &Sort) -> Result<(), Obstacle> {
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        found => found?,
    };
    if sort.recognises.is_none() {
        Err(Obstacle::Exists(sort.name))
    } else if !(old.is_file() && old.len() == 0 || sort.describes(path)) {
        Err(Obstacle::OtherSort(sort.name))
    } else if old.permissions().readonly() {
        Err(Obstacle::ReadOnly)
    } else {
        // Renaming asks only the folder, and so would replace a file that another user owns.
        Ok(File::options().append(true).open(path).map(drop)?)
    }
}

/// Whether Windows takes a file of this name for a device, whatever its ending and its folder.
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    let is_port =
        |sort| stem.strip_prefix(sort).is_some_and(|it| matches!(it.as_bytes(), [b'1'..=b'9']));
    ["aux", "con", "nul", "prn"].contains(&&*stem) || is_port("com") || is_port("lpt")
}

/// Whether both are one regular file, by any path, link or hard link.
pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// Where a path leads, though the file may not exist yet.
fn resolved(path: &Path, sort: &Sort) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), names_folder) else {
        return Err(ErrorKind::IsADirectory.into());
    };
    match folder.canonicalize() {
        Ok(folder) => Ok(folder.join(name)),
        Err(error) if error.kind() == ErrorKind::NotFound && sort.makes_folders => Ok(path),
        Err(error) => Err(error),
    }
}

#[cfg(unix)]
fn special(path: &Path, found: &Metadata) -> Option<Place> {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    let is_behind = |place: Place| {
        let own = standard_stream(&place).and_then(|file| file.metadata());
        own.is_ok_and(|own| (own.dev(), own.ino()) == (found.dev(), found.ino()))
    };
    let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd");
    if found.file_type().is_char_device() {
        Some(Place::Device(path.into()))
    } else if is_behind(Place::Stdout) {
        Some(Place::Stdout)
    } else if is_behind(Place::Stderr) {
        Some(Place::Stderr)
    } else if found.file_type().is_fifo() || is_descriptor && found.is_file() && found.len() == 0 {
        Some(Place::Stream(path.canonicalize().unwrap_or_else(|_| path.into())))
    } else {
        None
    }
}

#[cfg(not(unix))]
fn special(path: &Path, found: &Metadata) -> Option<Place> {
    (!found.is_file() && !found.is_dir()).then(|| Place::Device(path.into()))
}

/// Another handle to stdout or stderr.
#[cfg(unix)]
pub(super) fn standard_stream(place: &Place) -> io::Result<File> {
    use std::os::fd::AsFd;
    let copy = match place {
        Place::Stderr => io::stderr().as_fd().try_clone_to_owned(),
        _ => io::stdout().as_fd().try_clone_to_owned(),
    };
    copy.map(File::from)
}

#[cfg(not(unix))]
pub(super) fn standard_stream(_: &Place) -> io::Result<File> {
    Err(ErrorKind::Unsupported.into())
}
