//! Changing stored sources: some packs over them, or all of them read again.

use quarrel_packs::{Library, PackSource, Request, Setting, Sources};

use crate::{Content, Error, Loader};

/// Packs to lay over stored sources, each after those that it needs, and settings.
#[derive(Clone)]
pub(super) struct Overlay(Vec<PackSource>, Vec<Setting>);

impl Overlay {
    /// Reads the loader's own packs, and whatever they need that `stored` lacks.
    pub fn read(loader: &Loader, stored: &Sources) -> Result<Self, Error> {
        let mut library = Library::clone(&loader.library);
        let shipped = library.pack_names();
        let is_asked_for = |name| loader.packs.contains(name) && shipped.contains(name);
        for pack in stored.packs.iter().skip(1).filter(|pack| !is_asked_for(&pack.name)) {
            library.add_pack(pack.files.iter().map(|(path, text)| (path, text.as_bytes())));
        }
        let request = Request { packs: loader.packs.clone(), ..Request::default() };
        let mut packs = quarrel_packs::gather(&request, &library, &loader.limits)?.packs;
        packs.retain(|pack| pack.requested || stored.pack(&pack.name).is_none());
        let added = Sources { packs: [&stored.packs[..1], &packs].concat(), ..stored.clone() };
        loader.check_lock(&added)?;
        Ok(Self(packs, loader.settings.clone()))
    }

    pub fn over(&self, stored: &Sources) -> Sources {
        let mut sources = stored.clone();
        sources.set(&self.1);
        for (at, pack) in self.0.iter().enumerate() {
            let place = |pack: &PackSource| sources.packs.iter().position(|p| p.name == pack.name);
            // A pack's new dependency must load before it.
            let needer = self.0[at..].iter().filter(|_| !pack.requested).filter_map(place).min();
            match (place(pack), needer) {
                (Some(old), _) => {
                    let requested = sources.packs[old].requested;
                    sources.packs[old] = PackSource { requested, ..pack.clone() };
                }
                (None, Some(needer)) => sources.packs.insert(needer, pack.clone()),
                (None, None) => sources.packs.push(pack.clone()),
            }
        }
        let replaced = |name: &&str| self.0.iter().any(|pack| pack.name == *name);
        let scenario = stored.scenario.as_ref().and_then(|scenario| {
            sources.with_scenario(scenario.pack.as_deref().filter(replaced)?, &scenario.path)
        });
        scenario.unwrap_or(sources)
    }
}

impl Loader {
    /// Loads the packs and the scenario of `content` again, as they now are where they came from.
    /// For content out of a replay, folders are relative to the working folder, as diagnostics
    /// showed them.
    pub fn load_again(&self, content: &Content) -> Result<Content, Error> {
        Content::from_sources(self.read_again(content.sources())?, content.limits().clone())
    }

    /// The half of [`load_again`](Self::load_again) that reads files.
    pub(crate) fn read_again(&self, stored: &Sources) -> Result<Sources, Error> {
        let mut request = Request::default();
        // A carried pack comes again with its bundle.
        for pack in stored.packs.iter().skip(1).filter(|pack| !pack.is_carried()) {
            let list = if pack.requested { &mut request.packs } else { &mut request.available };
            list.push(pack.folder.as_ref().map_or(pack.name.clone(), |f| f.display().to_string()));
        }
        request.scenario = stored.scenario.as_ref().map(|scenario| match &scenario.pack {
            Some(pack) => format!("{pack}/{}", scenario.path),
            None => scenario.file.clone(),
        });
        let mut sources = self.gather(&request)?;
        sources.settings.clone_from(&stored.settings);
        sources.set(&self.settings);
        for player in &stored.players {
            sources.players.push(player.read_again(&self.limits)?);
        }
        Ok(sources)
    }
}
