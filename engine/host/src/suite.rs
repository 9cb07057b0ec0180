//! Finding a pack's tests.

use quarrel_packs::{Request, Sources};

use crate::link::link;
use crate::{Content, Error, Loader};

/// A test that has not been loaded yet.
pub struct PackTest<'a> {
    /// The name of its pack.
    pub pack: String,
    /// Its path within `tests/`, less `.toml`.
    pub name: String,
    /// Its path as shown to the user.
    pub file: String,
    request: Request,
    loader: &'a Loader,
}

impl PackTest<'_> {
    /// Reads and links it.
    pub fn load(&self) -> Result<Content, Error> {
        self.loader.content(&self.request)
    }
}

impl Loader {
    /// Each of a pack's `tests/*.toml`: its file, and its content. The loader's own packs are loaded
    /// only where a test depends on them. It is an error if the pack itself does not load.
    pub fn tests<'a>(
        &'a self,
        pack: &'a str,
    ) -> Result<impl Iterator<Item = (String, Result<Content, Error>)> + 'a, Error> {
        Ok(self.list_tests(pack)?.into_iter().map(|test| (test.file.clone(), test.load())))
    }

    /// As [`tests`](Self::tests), but it loads none of them.
    #[doc(hidden)]
    pub fn list_tests(&self, pack: &str) -> Result<Vec<PackTest<'_>>, Error> {
        let (request, sources) = self.alone(pack)?;
        link(&sources, &self.limits)?;
        let own = sources.packs.iter().filter(|source| source.requested);
        let files =
            own.flat_map(|own| sources.tests(&own.name).into_iter().map(move |path| (own, path)));
        let tests = files.map(|(own, path)| PackTest {
            pack: own.name.clone(),
            name: path["tests/".len()..path.len() - ".toml".len()].into(),
            file: own.shown(path),
            request: request.inside(&own.name, path),
            loader: self,
        });
        Ok(tests.collect())
    }

    /// One pack, with only what it depends on.
    pub(crate) fn alone(&self, pack: &str) -> Result<(Request, Sources), Error> {
        let request =
            Request { scenario: None, packs: vec![pack.into()], available: self.packs.clone() };
        self.gather(&request).map(|sources| (request, sources))
    }
}
