//! Following the saves of whole packs, with no match.

use std::convert::Infallible;

use quarrel_packs::{Request, Sources};

use super::built_in;
use super::detector::SaveDetector;
use super::paths::WatchedPaths;
use crate::content::batch::LoadBatch;
use crate::{Error, Loader};

/// Calls `run` now, and again after each save that changes the loader's packs, until `run` fails.
pub fn on_each_save<E: From<Error>>(
    loader: &Loader,
    mut run: impl FnMut() -> Result<(), E>,
) -> Result<Infallible, E> {
    let mut places = WatchedPaths::named_by(loader, None);
    if all_sources(loader).inspect(|sources| places.add(sources)).is_ok() && places.is_empty() {
        return Err(built_in(&format!("`{}`", loader.packs().join("` with `"))).into());
    }
    let mut detector = SaveDetector::new(places, String::new());
    // Nothing here sends the signal to stop.
    loop {
        let sources = detector.read(|| all_sources(loader));
        if let Ok(Some(())) = detector.build_if_settled(sources, drop) {
            run()?;
        }
        _ = detector.wait();
    }
}

/// The loader's packs, followed by those that only their scenarios and tests list.
fn all_sources(loader: &Loader) -> Result<Sources, Error> {
    let mut all = loader.own_sources()?;
    let mut listing = Vec::new();
    for pack in all.packs.iter().filter(|pack| pack.requested) {
        let paths = all.scenarios(&pack.name).into_iter().chain(all.tests(&pack.name));
        let paths = paths.filter(|path| pack.files[*path].contains("packs"));
        listing.extend(paths.map(|path| Request::default().inside(&pack.name, path)));
    }
    let batch = std::cell::LazyCell::new(|| LoadBatch::new(loader));
    for pack in listing.iter().flat_map(|it| batch.gather(it)).flat_map(|it| it.packs) {
        if all.pack(&pack.name).is_none() {
            all.packs.push(pack);
        }
    }
    Ok(all)
}
