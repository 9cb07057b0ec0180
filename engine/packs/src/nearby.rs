//! The packs that lie directly in a folder.

use std::path::{Path, PathBuf};

use quarrel_rules::Limits;

use crate::bundle::peek;
use crate::folder::{is_hidden, read_file};
use crate::manifest::name_in;
use crate::sources::MANIFEST;

/// Packs' names and canonical paths.
pub type Nearby = Vec<(String, PathBuf)>;

/// Those that are folders.
pub fn packs_in(folder: &Path, limits: &Limits) -> Nearby {
    named_in(folder, |path| {
        let manifest = Some(path.join(MANIFEST)).filter(|path| path.is_file())?;
        Some(read_file(&manifest, limits).ok().and_then(|text| name_in(&text)))
    })
}

/// Those that are bundles, whose files end with `.zip`.
pub fn bundles_in(folder: &Path, limits: &Limits) -> Nearby {
    named_in(folder, |path| {
        (path.extension()? == "zip" && path.is_file()).then(|| peek(path, limits))
    })
}

/// Both, folders first.
pub fn all_in(folder: &Path, limits: &Limits) -> Nearby {
    [packs_in(folder, limits), bundles_in(folder, limits)].concat()
}

/// `name_of` gives `None` for what is no pack, and `Some(None)` for one that gives no name.
fn named_in(folder: &Path, name_of: impl Fn(&Path) -> Option<Option<String>>) -> Nearby {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut packs: Vec<_> = entries
        .filter(|entry| !is_hidden(&entry.file_name().to_string_lossy()))
        .filter_map(|entry| {
            let path = entry.path();
            // One that gives no name is opened under its file's, so that its error is shown.
            let name = name_of(&path)?.or(Some(path.file_stem()?.to_string_lossy().into()))?;
            Some((name, path.canonicalize().ok()?))
        })
        .collect();
    // Of two with one name, the one whose file bears it comes first.
    packs.sort_by_key(|(name, path)| {
        (name.clone(), path.file_stem().is_none_or(|stem| stem != &**name), path.clone())
    });
    packs
}
