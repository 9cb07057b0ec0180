//! The saved characters that a seat plays.

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_host::Match;
use quarrel_host::internal::{Character, FormerNames, SavedCharacter, Seat, Tracker};

use crate::Problem;
use crate::characters::{Key, Lease, Store};

#[derive(Default)]
pub struct Party {
    /// The pack that its characters belong to. `None` if the rules kept none.
    game: Option<String>,
    members: Vec<Member>,
}

struct Member {
    lease: Lease,
    tracker: Tracker,
    /// The store has yet to be given it as it now is.
    is_changed: bool,
}

impl Party {
    /// Makes a seat's units into their characters. `names` has the character of each unit that is
    /// not saved under its own name. After an error, the match is as it was.
    pub fn enter(
        store: &Store,
        names: &BTreeMap<String, String>,
        game: &mut Match,
        seat: Seat,
    ) -> Result<Self, Problem> {
        let Some(pack) = Character::owning_pack(game.content()) else { return Ok(Self::default()) };
        let (former, mut found) = (store.learn(game.content()), Vec::new());
        for unit in seat.named_units(game) {
            found.push((store.take(&pack, names.get(&unit).unwrap_or(&unit))?, unit));
        }
        let mut members = Vec::new();
        for ((lease, saved), unit) in found {
            let is_changed = saved.is_none();
            let tracker = Tracker::begin(game, &unit, saved, former.clone());
            members.extend(tracker.map(|tracker| Member { lease, tracker, is_changed }));
        }
        Ok(Self { game: Some(pack), members })
    }

    /// Whether the rules now keep characters, and not those that it has.
    pub fn is_outdated(&self, game: &Match) -> bool {
        Character::owning_pack(game.content()).is_some_and(|pack| self.game.as_ref() != Some(&pack))
    }

    /// Takes what has happened to its units as their characters' progress.
    pub fn absorb(&mut self, game: &Match) {
        for member in &mut self.members {
            member.is_changed |= member.tracker.absorb(game);
        }
    }

    /// Takes what has happened to its units as no part of their characters.
    pub fn overlook(&mut self, game: &Match) {
        self.members.iter_mut().for_each(|member| member.tracker.overlook(game));
    }

    pub fn follow_reload(&mut self, game: &mut Match, former: &Arc<FormerNames>) {
        for member in &mut self.members {
            member.tracker.follow_reload(game, former.clone());
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.members.iter().map(|member| member.lease.key.name.clone()).collect()
    }

    /// Its characters that have changed since it was last asked, or else `all` of them.
    pub fn take_changes(&mut self, all: bool) -> Vec<(Key, SavedCharacter)> {
        let mut changes = Vec::new();
        for member in &mut self.members {
            if std::mem::take(&mut member.is_changed) || all {
                changes.push((member.lease.key.clone(), member.tracker.saved().clone()));
            }
        }
        changes
    }
}
