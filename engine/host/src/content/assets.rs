//! The bytes of the pictures and sounds that content uses.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use quarrel_packs::{PackSource, Request};

use crate::{Content, Loader};

/// A picture or a sound.
#[derive(Clone)]
pub struct AssetFile {
    /// Such as `image/png`.
    pub media_type: &'static str,
    /// All of the file.
    pub bytes: Arc<[u8]>,
}

/// By hash.
pub type AssetFiles = BTreeMap<String, AssetFile>;

/// Those that content uses and holds. Content out of a replay holds none.
pub fn asset_files(content: &Content) -> AssetFiles {
    used_among(content, &content.sources().packs)
}

/// Those of a replay's content that are still at hand: where its packs were, in packs of the same
/// names, or in the loader's own.
pub fn find_asset_files(content: &Content, loader: &Loader) -> AssetFiles {
    let (mut found, wanted) = (asset_files(content), content.loaded().art.files.len());
    let holders = content.sources().packs.iter().filter(|pack| !pack.assets.is_empty());
    let places = holders.flat_map(|pack| {
        let folder = pack.folder.as_ref().map(|folder| folder.display().to_string());
        folder.into_iter().chain([pack.name.clone()]).map(|place| vec![place])
    });
    for packs in [loader.packs().to_vec()].into_iter().chain(places) {
        let request = Request { packs, ..Request::default() };
        if found.len() < wanted
            && let Ok(sources) = quarrel_packs::gather(&request, loader.library(), loader.limits())
        {
            found.extend(used_among(content, &sources.packs));
        }
    }
    found
}

fn used_among(content: &Content, packs: &[PackSource]) -> AssetFiles {
    let used: HashSet<_> = content.loaded().art.files.iter().map(|file| &file.hash).collect();
    let assets = packs.iter().flat_map(|pack| pack.assets.values());
    let files = assets.filter(|asset| used.contains(&asset.hash)).filter_map(|asset| {
        let file = AssetFile { media_type: asset.media_type()?, bytes: asset.bytes.clone()? };
        Some((asset.hash.clone(), file))
    });
    files.collect()
}
