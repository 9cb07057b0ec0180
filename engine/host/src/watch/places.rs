//! Where content lies on disk, and asking the system to report on those places.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use quarrel_packs::{Sources, is_content, is_hidden};

use super::Signal;

/// Pack folders, and the scenario's file if it lies outside them.
#[derive(Clone, Default, PartialEq)]
pub struct Places {
    packs: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
}

/// What a path is to the content.
#[derive(PartialEq)]
pub enum Role {
    /// A file that the loader reads.
    File,
    /// One of the places themselves, or a folder above one.
    Root,
    /// Anything else in a pack, which matters only if it is a folder.
    Other,
}

impl Places {
    /// Adds those of `sources`. None is forgotten, since a pack that has gone may come back.
    pub fn add(&mut self, sources: &Sources) {
        self.packs.extend(sources.packs.iter().filter_map(|pack| pack.folder.clone()));
        let scenario = sources.scenario.as_ref();
        self.files.extend(scenario.and_then(|it| Some(it.folder.as_ref()?.join(&it.path))));
    }

    pub fn is_empty(&self) -> bool {
        self.packs.is_empty() && self.files.is_empty()
    }

    /// Those that exist now.
    pub fn present(&self) -> Self {
        let present =
            |all: &BTreeSet<PathBuf>| all.iter().filter(|p| p.exists()).cloned().collect();
        Self { packs: present(&self.packs), files: present(&self.files) }
    }

    pub fn role(&self, path: &Path) -> Option<Role> {
        let within = self.packs.iter().filter_map(|pack| path.strip_prefix(pack).ok());
        let inner = within.min_by_key(|inner| inner.as_os_str().len());
        let parts: Option<Vec<_>> =
            inner.map(|inner| inner.iter().map(|part| part.to_string_lossy()).collect());
        match parts {
            _ if self.files.contains(path) => Some(Role::File),
            _ if self.all().any(|place| place.starts_with(path)) => Some(Role::Root),
            Some(parts) if is_content(&parts.join("/")) => Some(Role::File),
            Some(parts) if !parts.iter().any(|part| is_hidden(part)) => Some(Role::Other),
            _ => None,
        }
    }

    /// Sends what happens in these places to `signals`, for as long as the result is kept.
    pub fn watch(&self, signals: Sender<Signal>) -> notify::Result<RecommendedWatcher> {
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                // After an error, anything may have been missed.
                let rescan = |_| notify::Event::default().set_flag(notify::event::Flag::Rescan);
                let event = event.unwrap_or_else(rescan);
                // Loading opens every file, which must not look like a save.
                let closed = EventKind::Access(AccessKind::Close(AccessMode::Write));
                if !event.kind.is_access() || event.kind == closed {
                    _ = signals.send(Signal::Disk(event));
                }
            })?;
        // A watch follows a file or a folder when it is renamed, so only the folder above sees
        // another take its place.
        for place in self.all() {
            let covered = |above: &&Path| self.packs.iter().any(|pack| above.starts_with(pack));
            let Some(above) = place.parent().filter(|above| !covered(above)) else { continue };
            match watcher.watch(above, RecursiveMode::NonRecursive) {
                Err(error) if self.files.contains(place) => return Err(error),
                // A pack can be watched even where the folder above it cannot be read.
                _ => {}
            }
        }
        self.packs.iter().try_for_each(|pack| watcher.watch(pack, RecursiveMode::Recursive))?;
        Ok(watcher)
    }

    fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.packs.iter().chain(&self.files)
    }
}
