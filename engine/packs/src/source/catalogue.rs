//! What packs there are, in brief.

use quarrel_rules::Limits;
use serde::Serialize;

use crate::bundle::Bundle;
use crate::diagnostics::report::Report;
use crate::source::folder::{is_json_map, read_pack};
use crate::source::manifest::Manifest;
use crate::source::nearby::{bundles_in, packs_in};
use crate::{Diagnostic, Library, PackSource, Sources, assets};

/// A pack, in brief.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PackInfo {
    /// The name in its manifest.
    pub name: String,
    /// Its semantic version.
    pub version: String,
    /// What it says of itself.
    pub description: Option<String>,
    /// Its folder or bundle, as shown to the user. One that is only in memory has none.
    pub path: Option<String>,
    /// A BLAKE3 hash, in hex, of the files that are loaded. It is the same as a folder and as a
    /// bundle, wherever it lies, and with any line endings.
    pub hash: String,
    /// What a lock of format 1 has, which covers no assets and none of Tiled's JSON. A pack has none if
    /// such a file could change a match while its other text stays the same.
    #[serde(skip)]
    pub(crate) hash_in_format_1: Option<String>,
}

fn hash<'a>(files: impl Iterator<Item = [&'a str; 2]>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in files.flatten() {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
    }
    hasher.finalize().to_string()
}

impl PackInfo {
    pub(crate) fn new(pack: &PackSource, manifest: &Manifest) -> Self {
        let texts = || pack.files.iter().map(|(path, text)| [&**path, &**text]);
        let replaces = pack.assets.keys().any(|path| path.starts_with(assets::REPLACES));
        let is_export = |path: &str| {
            let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
            ["txt", "tmx", "tsx", "tx"]
                .iter()
                .any(|end| pack.files.contains_key(&format!("{stem}.{end}")))
        };
        let has_own_json = pack.files.keys().any(|path| is_json_map(path) && !is_export(path));
        let fields = &manifest.fields;
        let is_on_disk = pack.folder.is_some() || pack.root != fields.name;
        Self {
            name: fields.name.clone(),
            version: fields.version.to_string(),
            description: fields.description.clone(),
            path: is_on_disk.then(|| if pack.root.is_empty() { "." } else { &pack.root }.into()),
            hash: hash(texts().chain(assets::hashes(&pack.assets))),
            hash_in_format_1: (!replaces && !has_own_json)
                .then(|| hash(texts().filter(|[path, _]| !is_json_map(path)))),
        }
    }

    fn of(pack: &PackSource, limits: &Limits, report: &mut Report) -> Option<Self> {
        Manifest::read(pack, limits, report).map(|manifest| Self::new(pack, &manifest))
    }
}

impl Sources {
    /// Its packs in load order, apart from `std`.
    pub fn describe(&self, limits: &Limits) -> Vec<PackInfo> {
        let describe = |pack| PackInfo::of(pack, limits, &mut Report::default());
        self.packs.iter().skip(1).filter_map(describe).collect()
    }
}

/// The installed packs and then the shipped ones, and what is wrong with any that cannot be read.
pub fn catalogue(library: &Library, limits: &Limits) -> (Vec<PackInfo>, Vec<Diagnostic>) {
    let (mut packs, mut report) = (Vec::new(), Report::default());
    if let Some(folder) = &library.installed {
        let folders = packs_in(folder, limits).into_iter();
        packs.extend(folders.map(|(_, path)| read_pack(&path, limits, &report)));
        for (_, path) in bundles_in(folder, limits) {
            match Bundle::read(&path, limits) {
                Ok(bundle) => packs.push(bundle.source().clone()),
                Err(found) => found.0.into_iter().for_each(|error| report.push(error)),
            }
        }
    }
    let shipped = library.pack_names();
    packs.extend(shipped.iter().filter_map(|name| library.open(name, limits, &report)));
    let packs = packs.iter().filter_map(|pack| PackInfo::of(pack, limits, &mut report)).collect();
    (packs, report.finish().0)
}
