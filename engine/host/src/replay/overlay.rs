//! Laying edited packs and settings over the sources that a replay stores.

use quarrel_packs::{Library, PackSource, Setting, Sources};

use crate::{Error, Loader};

/// What replaces or joins the stored sources.
#[derive(Clone)]
pub(super) struct Overlay {
    /// Each comes after those that it needs.
    packs: Vec<PackSource>,
    settings: Vec<Setting>,
}

impl Overlay {
    /// Reads the loader's own packs, and whatever they need that `stored` lacks.
    pub fn read(loader: &Loader, stored: &Sources) -> Result<Self, Error> {
        let mut library = Library::clone(loader.library());
        let shipped = library.pack_names();
        let is_asked_for = |name| loader.packs().contains(name) && shipped.contains(name);
        for pack in stored.packs.iter().skip(1).filter(|pack| !is_asked_for(&pack.name)) {
            library.add_pack(pack.files.iter().map(|(path, text)| (path, text.as_bytes())));
        }
        let request = loader.own_request();
        let mut packs = quarrel_packs::gather(&request, &library, loader.limits())?.packs;
        packs.retain(|pack| pack.requested || stored.pack(&pack.name).is_none());
        let added = Sources { packs: [&stored.packs[..1], &packs].concat(), ..stored.clone() };
        loader.check_lock(&added)?;
        Ok(Self { packs, settings: loader.settings().to_vec() })
    }

    pub fn over(&self, stored: &Sources) -> Sources {
        let mut sources = stored.clone();
        sources.set(&self.settings);
        for (at, pack) in self.packs.iter().enumerate() {
            let place = |pack: &PackSource| sources.packs.iter().position(|p| p.name == pack.name);
            // A pack's new dependency must load before it.
            let dependent =
                self.packs[at..].iter().filter(|_| !pack.requested).filter_map(place).min();
            match (place(pack), dependent) {
                (Some(old), _) => {
                    let requested = sources.packs[old].requested;
                    sources.packs[old] = PackSource { requested, ..pack.clone() };
                }
                (None, Some(dependent)) => sources.packs.insert(dependent, pack.clone()),
                (None, None) => sources.packs.push(pack.clone()),
            }
        }
        let replaced = |name: &&str| self.packs.iter().any(|pack| pack.name == *name);
        let scenario = stored.scenario.as_ref().and_then(|scenario| {
            sources.with_scenario(scenario.pack.as_deref().filter(replaced)?, &scenario.path)
        });
        scenario.unwrap_or(sources)
    }
}
