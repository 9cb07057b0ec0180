//! Writing a set of new files: all of them or none, and never over another.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use quarrel_host::internal::{Output, path_text};

use super::refuse;
use crate::files::NEW_FILE;
use crate::outcome::{Failure, cannot_write};

/// Contents, by path within a pack.
pub type Files = BTreeMap<String, Vec<u8>>;

/// What has been made so far. Dropping it takes all of that away again.
#[derive(Default)]
pub struct NewFiles(Vec<PathBuf>);

impl NewFiles {
    pub fn write(folder: &Path, files: &Files) -> Result<Self, Failure> {
        let paths = || files.keys().map(|path| folder.join(path));
        if let Some(taken) = paths().find(|path| path.symlink_metadata().is_ok()) {
            return Err(refuse(format!(
                "`{}` already exists, so nothing was made",
                path_text(&taken)
            )));
        }
        let mut made = Self::default();
        for (path, bytes) in paths().zip(files.values()) {
            made.folders_above(&path).map_err(cannot_write(&path))?;
            Output::claim(&path, &NEW_FILE, [])?.write(bytes)?;
            made.0.push(path);
        }
        Ok(made)
    }

    fn folders_above(&mut self, path: &Path) -> io::Result<()> {
        let above: Vec<_> = path.ancestors().skip(1).collect();
        for folder in above.into_iter().rev() {
            if !folder.as_os_str().is_empty() && !folder.exists() {
                fs::create_dir(folder)?;
                self.0.push(folder.into());
            }
        }
        Ok(())
    }

    pub fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for NewFiles {
    fn drop(&mut self) {
        for path in self.0.iter().rev() {
            _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
}

/// The files as indented lines.
pub fn listing(folder: &Path, files: &Files) -> String {
    let folder = folder.strip_prefix(".").unwrap_or(folder);
    files.keys().map(|path| format!("  {}\n", path_text(&folder.join(path)))).collect()
}
