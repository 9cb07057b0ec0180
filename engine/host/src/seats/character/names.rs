//! The renames that a server has seen, which outlast the packs that declared them.

use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::{Definition, Id, Kind};
use serde::{Deserialize, Serialize};

use super::{Character, find};
use crate::Content;

/// The `kind` of a renamed game.
const GAME: &str = "game";

/// A definition's old and new full names, or those of a game's pack. This is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rename {
    pub kind: String,
    pub old: String,
    pub new: String,
}

/// Finds what a stored name stands for, in content from before or after it was renamed.
#[derive(Clone, Default)]
pub struct FormerNames {
    later: Links,
    earlier: Links,
}

/// By kind, and then by name.
type Links = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

impl FormerNames {
    /// Returns whether it is news.
    pub fn add(&mut self, Rename { kind, old, new }: &Rename) -> bool {
        let link = |links: &mut Links, from: &String, to: &String| {
            links
                .entry(kind.clone())
                .or_default()
                .entry(from.clone())
                .or_default()
                .insert(to.clone())
        };
        link(&mut self.earlier, new, old);
        link(&mut self.later, old, new)
    }

    /// Those of the content's renames that bear on characters. Its game has been renamed if it
    /// takes over a name from one of `games`.
    pub fn declared(content: &Content, games: &BTreeSet<String>) -> Vec<Rename> {
        let (game, mut all) = (Character::owning_pack(content), Vec::new());
        let pack_of = |name: &str| name.split_once(':').map(|(pack, _)| pack.to_owned());
        for ((kind, old), new) in content.renames() {
            // While the old name is defined, it still means that definition.
            if content.rules().names.resolve_index(*kind, old, None).is_ok() {
                continue;
            }
            if matches!(kind, Kind::Stat | Kind::Item | Kind::Ability) {
                let (old, new) = (old.to_string(), new.to_string());
                all.push(Rename { kind: kind.key().into(), old, new });
            }
            if let (Some(old), Some(new)) = (pack_of(old), pack_of(new))
                && game.as_ref() == Some(&new)
                && old != new
                && games.contains(&old)
            {
                all.push(Rename { kind: GAME.into(), old, new });
            }
        }
        all
    }

    /// Every name that a game has had, with this one first.
    pub fn of_game(&self, game: &str) -> Vec<String> {
        reach(game, |name| {
            let both = linked(&self.later, GAME, name).chain(linked(&self.earlier, GAME, name));
            both.collect()
        })
    }

    /// The definition that a stored name stands for in this content.
    pub(super) fn find<T: Definition>(&self, content: &Content, name: &str) -> Option<Id<T>> {
        let along = |links: &Links| {
            let names = reach(name, |name| {
                let mut next = Vec::from_iter(linked(links, T::KIND.key(), name));
                if let Some((pack, bare)) = name.split_once(':') {
                    next.extend(self.of_game(pack).iter().map(|game| format!("{game}:{bare}")));
                }
                next
            });
            names.iter().find_map(|name| find(content, name))
        };
        // One way at a time, since two things that were merged into one are not each other.
        find(content, name).or_else(|| along(&self.later)).or_else(|| along(&self.earlier))
    }
}

fn linked<'a>(links: &'a Links, kind: &str, name: &str) -> impl Iterator<Item = String> + use<'a> {
    links.get(kind).and_then(|names| names.get(name)).into_iter().flatten().cloned()
}

/// `first` and all that it leads to, nearest first.
fn reach(first: &str, next: impl Fn(&str) -> Vec<String>) -> Vec<String> {
    let (mut all, mut seen) = (vec![first.to_owned()], BTreeSet::from([first.to_owned()]));
    let mut visited = 0;
    while let Some(name) = all.get(visited) {
        let found = next(name);
        all.extend(found.into_iter().filter(|name| seen.insert(name.clone())));
        visited += 1;
    }
    all
}
