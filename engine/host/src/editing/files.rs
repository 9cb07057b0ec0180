//! Writing within a pack's folder, and only over what was expected there.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::{OwnPack, refuse};
use crate::output::{Output, Sort};
use crate::{Content, Error};

const EDITED: Sort = Sort::new("TOML file", |path| path.extension().is_some_and(|it| it == "toml"));
const NEW: Sort = Sort::never_replacing("file of a pack").making_folders();

/// One file, before and after. `None` is no file.
#[derive(Clone, Debug)]
pub struct FileChange {
    folder: PathBuf,
    /// Within the pack.
    path: String,
    /// As diagnostics show it.
    pub shown: String,
    before: Option<String>,
    pub(super) after: Option<String>,
}

impl FileChange {
    /// A file that does not exist yet.
    pub(super) fn creating(content: &Content, pack: &OwnPack, path: &str, text: String) -> Self {
        let shown = content.sources().packs[pack.index].shown(path);
        let (folder, path) = (pack.folder.clone(), path.into());
        Self { folder, path, shown, before: None, after: Some(text) }
    }

    /// A file as it is on disk, which must be what `loaded` has of it.
    pub(super) fn editing(loaded: &Content, pack: &OwnPack, path: &str) -> Result<Self, Error> {
        let source = loaded.sources().pack(&pack.name);
        let shown = source.map_or_else(|| path.into(), |source| source.shown(path));
        let (folder, known) = (pack.folder.clone(), source.and_then(|it| it.files.get(path)));
        let mut change = Self { folder, path: path.into(), shown, before: None, after: None };
        // Each line may end in two bytes, and the file may begin with a mark of three.
        change.before = change.read(known.map_or(0, |text| 2 * text.len() + 3))?;
        let plain = change.before.as_deref().map(|text| {
            text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n")
        });
        if plain.as_deref() != known.map(|text| &**text) {
            return refuse(format!(
                "{} has changed since it was loaded, so nothing was written; reload, and try again",
                change.shown
            ));
        }
        change.after.clone_from(&change.before);
        Ok(change)
    }

    pub fn reversed(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone(), ..self.clone() }
    }

    pub(super) fn location(&self) -> PathBuf {
        self.folder.join(&self.path)
    }

    /// The file's path, if that leads nowhere but into the pack's folder.
    fn confined(&self) -> Result<PathBuf, Error> {
        let is_plain =
            Path::new(&self.path).components().all(|it| matches!(it, Component::Normal(_)));
        let location = self.location();
        let nearest = location.ancestors().find(|path| path.symlink_metadata().is_ok());
        let real = nearest.and_then(|path| path.canonicalize().ok());
        if !is_plain || !real.is_some_and(|real| real.starts_with(&self.folder)) {
            return refuse(format!("{} leads out of its pack's folder", self.shown));
        }
        Ok(location)
    }

    /// Of a file that is longer than `most` bytes, only enough to tell that.
    fn read(&self, most: usize) -> Result<Option<String>, Error> {
        let path = self.confined()?;
        let mut bytes = Vec::new();
        let read = match fs::metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Ok(found) if !found.is_file() => return refuse(format!("{} is no file", self.shown)),
            _ => {
                fs::File::open(path).and_then(|it| it.take(most as u64 + 1).read_to_end(&mut bytes))
            }
        };
        read.or_else(|error| refuse(format!("cannot read {}: {error}", self.shown)))?;
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let shown = &self.shown;
        match self.read(self.before.as_ref().map_or(0, String::len))? {
            found if found == self.before => Ok(()),
            _ if self.before.is_none() => {
                refuse(format!("{shown} exists, and is never overwritten"))
            }
            _ => refuse(format!("{shown} has changed meanwhile, so it was left as it is")),
        }
    }

    fn write(&self) -> Result<(), Error> {
        let path = self.confined()?;
        let Some(text) = &self.after else {
            self.check()?;
            let removed = fs::remove_file(path);
            return removed
                .or_else(|error| refuse(format!("cannot delete {}: {error}", self.shown)));
        };
        let sort = if self.before.is_some() { &EDITED } else { &NEW };
        let draft = Output::claim(&path, sort, []).and_then(|output| {
            let draft = output.draft()?;
            draft.file().write_all(text.as_bytes()).map_err(|error| output.error(error))?;
            draft.file().sync_all().map_err(|error| output.error(error))?;
            Ok(draft)
        });
        let draft = draft.or_else(|error| refuse(error.to_string()))?;
        // As late as can be, since an editor may save at any moment.
        self.check()?;
        draft.commit().or_else(|error| refuse(error.to_string()))
    }
}

/// Makes every change, and then calls `confirm`. If any of that fails, the files are put back.
pub fn write_all<T>(
    changes: &[FileChange],
    confirm: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    changes.iter().try_for_each(FileChange::check)?;
    let mut written = 0;
    let wrote = changes.iter().try_for_each(|change| change.write().map(|()| written += 1));
    wrote.and_then(|()| confirm()).inspect_err(|_| {
        for change in changes[..written].iter().rev() {
            if let Err(error) = change.reversed().write() {
                tracing::error!(%error, "a file could not be put back");
            }
        }
    })
}
