//! Which of the loaded packs are the designer's to change.

use std::path::PathBuf;

use quarrel_rules::Id;

use super::refuse;
use crate::{Content, Error, Loader};

#[derive(Clone, Debug)]
pub struct OwnPack {
    pub name: String,
    /// With no link in it.
    pub(super) folder: PathBuf,
    /// Its place among the content's packs.
    pub(super) index: usize,
}

/// Those that lie in folders, are not installed, and are there for their own sake rather than as
/// another's dependency. They are in load order, and it is an error if there is none.
pub fn own_packs(loader: &Loader, content: &Content) -> Result<Vec<OwnPack>, Error> {
    if loader.is_locked() {
        return refuse("the packs are locked, so that a changed one would no longer load");
    }
    let (sources, packs) = (content.sources(), &content.rules().names.packs);
    let folder_of = |index: usize| {
        let folder = sources.packs[index].folder.as_ref();
        folder.filter(|folder| folder.is_dir() && !loader.library().is_installed(folder))
    };
    let home = sources.scenario.as_ref().and_then(|scenario| scenario.pack.as_ref());
    let mut own = Vec::new();
    for (index, pack) in sources.packs.iter().enumerate() {
        let Some(folder) = folder_of(index) else { continue };
        let is_named = pack.requested || home == Some(&pack.name);
        let mut dependents =
            (0..sources.packs.len()).filter(|&other| packs[other].sees.contains(&Id::new(index)));
        // A bundle that is laid over a pack which was asked for does not take it from its maker.
        if !dependents.any(|other| !is_named || folder_of(other).is_some()) {
            own.push(OwnPack { name: pack.name.clone(), folder: folder.clone(), index });
        }
    }
    if own.is_empty() {
        let game = content.loaded().game_pack().map_or("GAME", |name| name);
        return refuse(format!(
            "none of these packs is yours to change; make a mod with `quarrel new pack mine --on \
             {game}`, and play with `--pack mine`"
        ));
    }
    Ok(own)
}
