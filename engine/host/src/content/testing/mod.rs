//! Finding a pack's tests, and playing one against its expectations.

mod expectations;
mod impossible;
mod pattern;

use quarrel_packs::Request;

pub use self::expectations::Unmet;
pub(super) use self::expectations::run_while;
use super::batch::LoadBatch;
use super::link::link;
use crate::{Content, Error};

/// A test that has not been loaded yet.
pub struct PackTest<'a> {
    /// The name of its pack.
    pub pack: String,
    /// Its path within `tests/`, less `.toml`.
    pub name: String,
    /// Its path as shown to the user.
    pub file: String,
    request: Request,
    batch: LoadBatch<'a>,
}

impl PackTest<'_> {
    /// Reads and links it.
    pub fn load(&self) -> Result<Content, Error> {
        self.batch.content(&self.request)
    }
}

/// A pack's tests, none of which is loaded yet. It is an error if the pack itself does not load.
pub fn list_tests<'a>(batch: &LoadBatch<'a>, pack: &str) -> Result<Vec<PackTest<'a>>, Error> {
    let (request, sources) = batch.alone(pack)?;
    link(&sources, batch.loader.limits())?;
    let own = sources.packs.iter().filter(|source| source.requested);
    let files =
        own.flat_map(|own| sources.tests(&own.name).into_iter().map(move |path| (own, path)));
    let tests = files.map(|(own, path)| PackTest {
        pack: own.name.clone(),
        name: path["tests/".len()..path.len() - ".toml".len()].into(),
        file: own.shown(path),
        request: request.inside(&own.name, path),
        batch: batch.clone(),
    });
    Ok(tests.collect())
}
