//! The packs that lie directly in a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use quarrel_rules::Limits;

use crate::bundle::peek_name;
use crate::source::MANIFEST;
use crate::source::folder::{is_hidden, read_file};
use crate::source::manifest::name_in;

/// Packs' names and canonical paths, sorted by name.
pub type Nearby = Vec<(String, PathBuf)>;

/// Those that are folders.
pub fn packs_in(folder: &Path, limits: &Limits) -> Nearby {
    let name_of = |path: &Path| name_in(&read_file(&path.join(MANIFEST), limits).ok()?);
    named_in(folder, |path| path.join(MANIFEST).is_file(), name_of)
}

/// Those that are bundles, whose files end with `.zip`.
pub fn bundles_in(folder: &Path, limits: &Limits) -> Nearby {
    let is_zip = |path: &Path| {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")) && path.is_file()
    };
    named_in(folder, is_zip, |path| peek_name(path, limits))
}

/// The packs in one folder. Only a pack's manifest tells its name, so each of those is read, once.
#[derive(Default)]
pub struct Listing {
    folder: Option<PathBuf>,
    pub folders: Nearby,
    bundles: OnceLock<Nearby>,
}

impl Listing {
    /// Zip files are opened only once these are asked for.
    pub fn bundles(&self, limits: &Limits) -> &Nearby {
        self.bundles.get_or_init(|| match &self.folder {
            Some(folder) => bundles_in(folder, limits),
            None => Vec::new(),
        })
    }

    /// Folders first, and then bundles.
    pub fn all(&self, limits: &Limits) -> impl Iterator<Item = &(String, PathBuf)> {
        self.folders.iter().chain(self.bundles(limits))
    }

    /// The paths of those with this name, in the same order.
    pub fn all_named(&self, name: &str, limits: &Limits) -> Vec<&PathBuf> {
        named(&self.folders, name).chain(named(self.bundles(limits), name)).collect()
    }
}

/// The paths of the packs with this name.
pub fn named<'a>(packs: &'a Nearby, name: &str) -> impl Iterator<Item = &'a PathBuf> {
    let first = packs.partition_point(|(other, _)| other.as_str() < name);
    packs[first..].iter().take_while(move |(other, _)| other == name).map(|(_, path)| path)
}

/// The folders that have been listed so far. A clone shares them.
#[derive(Clone, Default)]
pub struct Listings(Arc<Mutex<HashMap<PathBuf, Arc<Listing>>>>);

impl Listings {
    /// Without a folder, the listing is empty.
    pub fn of(&self, folder: Option<&Path>, limits: &Limits) -> Arc<Listing> {
        let Some(folder) = folder else { return Arc::default() };
        let list = || {
            let folders = packs_in(folder, limits);
            Arc::new(Listing { folder: Some(folder.into()), folders, bundles: OnceLock::new() })
        };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(folder.into()).or_insert_with(list).clone()
    }
}

fn named_in(
    folder: &Path,
    is_pack: impl Fn(&Path) -> bool,
    name_of: impl Fn(&Path) -> Option<String>,
) -> Nearby {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut packs: Vec<_> = entries
        .filter(|entry| !is_hidden(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .filter(|path| is_pack(path))
        .filter_map(|path| {
            // One that gives no name is opened under its file's, so that its error is shown.
            let name = name_of(&path).or(Some(path.file_stem()?.to_string_lossy().into()))?;
            Some((name, path.canonicalize().ok()?))
        })
        .collect();
    // Of two with one name, the one whose file bears it comes first.
    packs.sort_by_cached_key(|(name, path)| {
        (name.clone(), path.file_stem().is_none_or(|stem| stem != &**name), path.clone())
    });
    packs
}
