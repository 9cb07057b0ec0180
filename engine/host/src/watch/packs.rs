//! Following the saves of whole packs, with no match.

use std::convert::Infallible;

use quarrel_packs::{Request, Sources};

use super::built_in;
use super::lookout::Lookout;
use super::places::Places;
use crate::{Error, Loader};

impl Loader {
    /// Calls `run` now, and again after each save that changes its packs, until `run` fails.
    #[doc(hidden)]
    pub fn on_each_save<E: From<Error>>(
        &self,
        mut run: impl FnMut() -> Result<(), E>,
    ) -> Result<Infallible, E> {
        let mut places = Places::default();
        if self.everything().inspect(|sources| places.add(sources)).is_ok() && places.is_empty() {
            return Err(built_in(&format!("`{}`", self.packs.join("` with `"))).into());
        }
        let mut lookout = Lookout::new(places, String::new())?;
        // Nothing here sends the signal to stop.
        loop {
            let sources = lookout.read(|| self.everything());
            if let Ok(Some(())) = lookout.settle(sources, drop) {
                run()?;
            }
            _ = lookout.wait();
        }
    }

    /// Its packs, followed by those that only their scenarios and tests list.
    fn everything(&self) -> Result<Sources, Error> {
        let mut all = self.gather(&Request { packs: self.packs.clone(), ..Request::default() })?;
        let mut listing = Vec::new();
        for pack in all.packs.iter().filter(|pack| pack.requested) {
            let paths = all.scenarios(&pack.name).into_iter().chain(all.tests(&pack.name));
            let paths = paths.filter(|path| pack.files[*path].contains("packs"));
            listing.extend(paths.map(|path| self.inside(&pack.name, path)));
        }
        for pack in listing.iter().flat_map(|it| self.gather(it)).flat_map(|it| it.packs) {
            if all.pack(&pack.name).is_none() {
                all.packs.push(pack);
            }
        }
        Ok(all)
    }
}
