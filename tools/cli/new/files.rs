//! Writing a set of new files: all of them or none, and never over another.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::refuse;
use crate::outcome::{Failure, cannot_write};

/// Contents, by path within a pack.
pub type Files = BTreeMap<String, Vec<u8>>;

/// What has been made so far. Dropping it takes all of that away again.
#[derive(Default)]
pub struct Made(Vec<PathBuf>);

impl Made {
    pub fn write(folder: &Path, files: &Files) -> Result<Self, Failure> {
        let paths = || files.keys().map(|path| folder.join(path));
        if let Some(taken) = paths().find(|path| path.symlink_metadata().is_ok()) {
            return Err(refuse(format!(
                "`{}` already exists, so nothing was made",
                taken.display()
            )));
        }
        let mut made = Self::default();
        for (path, bytes) in paths().zip(files.values()) {
            made.file(&path, bytes).map_err(cannot_write(&path))?;
        }
        Ok(made)
    }

    fn file(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let above: Vec<_> = path.ancestors().skip(1).collect();
        for folder in above.into_iter().rev() {
            if !folder.as_os_str().is_empty() && !folder.exists() {
                fs::create_dir(folder)?;
                self.0.push(folder.into());
            }
        }
        let mut file = File::create_new(path)?;
        self.0.push(path.into());
        file.write_all(bytes)
    }

    pub fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for Made {
    fn drop(&mut self) {
        for path in self.0.iter().rev() {
            _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
}

/// The files as indented lines.
pub fn listing(folder: &Path, files: &Files) -> String {
    let folder = folder.strip_prefix(".").unwrap_or(folder);
    files.keys().map(|path| format!("  {}\n", folder.join(path).display())).collect()
}
