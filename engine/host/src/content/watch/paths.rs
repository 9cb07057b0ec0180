//! Where content lies on disk, and asking the system to report on those places.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use quarrel_packs::{Sources, is_asset, is_content, is_hidden};

use super::Signal;
use crate::Loader;

/// The folders of packs and of players' programs, and the files that lie outside them.
#[derive(Clone, Default, PartialEq)]
pub struct WatchedPaths {
    packs: BTreeSet<PathBuf>,
    programs: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
    /// The paths that the user gave, which may lead to those through links.
    pub named: BTreeSet<PathBuf>,
}

/// What a path is to the content.
#[derive(PartialEq)]
pub enum Role {
    /// A file that the loader reads.
    File,
    /// One of the places themselves, or a folder above one.
    Root,
    /// Anything else in a pack or a program, which matters only if it is a folder.
    Other,
}

impl WatchedPaths {
    /// No places yet, but the paths by which `loader` will look for them.
    pub fn named_by(loader: &Loader, scenario: Option<&str>) -> Self {
        let named =
            loader.packs().iter().map(String::as_str).chain(loader.brains()).chain(scenario);
        Self { named: named.map(PathBuf::from).collect(), ..Self::default() }
    }

    /// Adds those of `sources`. None is forgotten, since a pack that has gone may come back.
    pub fn add(&mut self, sources: &Sources) {
        for place in sources.packs.iter().filter_map(|pack| pack.folder.clone()) {
            let is_bundle = place.is_file() || self.files.contains(&place);
            if is_bundle { &mut self.files } else { &mut self.packs }.insert(place);
        }
        let scenario = sources.scenario.as_ref();
        self.files.extend(scenario.and_then(|it| Some(it.folder.as_ref()?.join(&it.path))));
        for player in &sources.players {
            let Some(folder) = &player.folder else { continue };
            if player.files.contains_key("") {
                self.files.extend(Path::new(&player.name).file_name().map(|it| folder.join(it)));
            } else {
                self.programs.insert(folder.clone());
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    /// Those that exist now.
    pub fn present(&self) -> Self {
        let present =
            |all: &BTreeSet<PathBuf>| all.iter().filter(|p| p.exists()).cloned().collect();
        Self {
            packs: present(&self.packs),
            programs: present(&self.programs),
            files: present(&self.files),
            named: BTreeSet::new(),
        }
    }

    pub fn role(&self, path: &Path) -> Option<Role> {
        // A program's files are picked as those in a pack's `programs/` are.
        let in_program = within(&self.programs, path).map(|inner| format!("programs/{inner}"));
        let inner: Vec<_> = within(&self.packs, path).into_iter().chain(in_program).collect();
        match () {
            _ if self.files.contains(path) => Some(Role::File),
            _ if self.all().any(|place| place.starts_with(path)) => Some(Role::Root),
            _ if inner.iter().any(|inner| is_content(inner) || is_asset(inner)) => Some(Role::File),
            _ if inner.iter().any(|inner| !inner.split('/').any(is_hidden)) => Some(Role::Other),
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
            let covered = |above: &&Path| self.folders().any(|it| above.starts_with(it));
            let Some(above) = place.parent().filter(|above| !covered(above)) else { continue };
            match watcher.watch(above, RecursiveMode::NonRecursive) {
                Err(error) if self.files.contains(place) => return Err(error),
                // A folder can be watched even where the one above it cannot be read.
                _ => {}
            }
        }
        self.folders().try_for_each(|folder| watcher.watch(folder, RecursiveMode::Recursive))?;
        Ok(watcher)
    }

    /// The folders that hold the places.
    pub fn parents(&self) -> BTreeSet<&Path> {
        self.all().filter_map(|place| place.parent()).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders().chain(&self.files)
    }

    fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.packs.iter().chain(&self.programs)
    }
}

/// The way to `path` from the nearest of `folders` that holds it, with `/` between its parts.
fn within(folders: &BTreeSet<PathBuf>, path: &Path) -> Option<String> {
    let ways = folders.iter().filter_map(|folder| path.strip_prefix(folder).ok());
    let shortest = ways.min_by_key(|way| way.as_os_str().len())?;
    Some(shortest.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
}
