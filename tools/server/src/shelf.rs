//! A match's live bundles on disk, so that they outlast the server. Each is `NUMBER.zip`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use quarrel_host::{Bundle, Limits};

use crate::{Problem, disk};

pub struct Shelf {
    folder: PathBuf,
    /// One for each bundle that is on, oldest first.
    files: Vec<PathBuf>,
}

impl Shelf {
    /// With the bundles that are in the folder. One that would not be accepted today is left off.
    pub fn open(folder: PathBuf, trusted: &[String]) -> Result<(Self, Vec<Bundle>), Problem> {
        let found = numbered(&folder).map_err(|error| {
            Problem::refused(format!("cannot read the bundles in {}: {error}", folder.display()))
        })?;
        let (mut files, mut bundles) = (Vec::new(), Vec::new());
        for (_, path) in found {
            let file = path.display().to_string();
            let bytes = std::fs::read(&path).map_err(Problem::from);
            match bytes.and_then(|bytes| accept(&bytes, trusted)) {
                Ok(bundle) => {
                    tracing::info!(bundle = bundle.name(), file, "a live bundle is back on");
                    files.push(path);
                    bundles.push(bundle);
                }
                Err(problem) => tracing::error!(file, %problem, "a live bundle is left off"),
            }
        }
        Ok((Self { folder, files }, bundles))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Takes in a file that [`store`] has written, and then removes all but the first `count`.
    pub fn settle(&mut self, stored: Option<PathBuf>, count: usize) -> Result<(), Problem> {
        self.files.extend(stored);
        self.files.drain(count.min(self.files.len())..).try_for_each(|file| {
            disk::remove(&file).map_err(|error| {
                let help =
                    "it is off, but comes back at the next start unless that file is deleted";
                Problem::refused(format!("cannot delete {}: {error}; {help}", file.display()))
            })
        })
    }
}

/// Opens a bundle. With any `trusted` keys, one of them must have signed it.
pub fn accept(bytes: &[u8], trusted: &[String]) -> Result<Bundle, Problem> {
    let bundle = Bundle::open(bytes, &Limits::default())?;
    if !trusted.is_empty() {
        bundle.check_signer(trusted)?;
    }
    Ok(bundle)
}

/// Writes a bundle after those that are in a shelf's folder.
pub fn store(folder: &Path, bytes: &[u8]) -> Result<PathBuf, Problem> {
    let write = || {
        std::fs::create_dir_all(folder)?;
        let number = numbered(folder)?.last().map_or(1, |(last, _)| u64::from(*last) + 1);
        let path = folder.join(format!("{number}.zip"));
        disk::write_whole(&path, bytes).map(|()| path)
    };
    write().map_err(|error| {
        let help = "give the server a folder that it may write, as `bundles` or --bundles";
        Problem::refused(format!("cannot keep the bundle in {}: {error}; {help}", folder.display()))
    })
}

/// In order.
fn numbered(folder: &Path) -> io::Result<Vec<(u32, PathBuf)>> {
    let entries = match std::fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut all = Vec::new();
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name();
        let number = name.to_str().and_then(|name| name.strip_suffix(".zip")?.parse().ok());
        all.extend(number.map(|number| (number, entry.path())));
    }
    all.sort();
    Ok(all)
}
