//! One copy of the rules, and as few VMs in use as can be, for many matches of the same content.
//! Each match then finds them in the processor's caches, where the last one left them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use quarrel_lua::Vm;

use crate::{Content, Match};

/// The content that matches are being played with.
#[derive(Default)]
pub struct ContentInUse(Mutex<Vec<Weak<SharedContent>>>);

/// Content, and the VMs that its matches take turns with.
pub struct SharedContent {
    content: Content,
    /// The last was used last.
    idle_vms: Mutex<Vec<Vm>>,
}

/// A match's own VM, while it has a shared one.
pub struct Loan {
    from: Arc<SharedContent>,
    own_vm: Vm,
}

fn lock<T>(list: &Mutex<T>) -> MutexGuard<'_, T> {
    list.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Content from a replay knows of its assets, but may lack their bytes.
fn assets_at_hand(content: &Content) -> impl Iterator<Item = bool> {
    content
        .sources()
        .packs
        .iter()
        .flat_map(|pack| pack.assets.values().map(|it| it.bytes.is_some()))
}

impl ContentInUse {
    /// This content, or an earlier load of the very same files.
    pub fn share(&self, content: &Content) -> Arc<SharedContent> {
        let (hash, mut all) = (content.short_hash(), lock(&self.0));
        all.retain(|shared| shared.strong_count() > 0);
        let is_same = |shared: &Arc<SharedContent>| {
            let known = &shared.content;
            known.short_hash() == hash
                && known.limits() == content.limits()
                && known.sources() == content.sources()
                && assets_at_hand(known).eq(assets_at_hand(content))
        };
        all.iter().filter_map(Weak::upgrade).find(is_same).unwrap_or_else(|| {
            let new =
                Arc::new(SharedContent { content: content.clone(), idle_vms: Mutex::default() });
            all.push(Arc::downgrade(&new));
            new
        })
    }
}

impl SharedContent {
    /// What to start a match with.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// Gives a match the VM that was used last, if it still plays this content and others do too.
    pub fn lend_vm(self: &Arc<Self>, game: &mut Match) -> Option<Loan> {
        if Arc::strong_count(self) == 1 || !self.is_played_by(game) {
            return None;
        }
        let idle = lock(&self.idle_vms).pop();
        let vm = idle.or_else(|| self.content.vm().ok())?;
        Some(Loan { from: self.clone(), own_vm: std::mem::replace(game.simulation_mut().vm(), vm) })
    }

    fn is_played_by(&self, game: &Match) -> bool {
        Arc::ptr_eq(&self.content.0, &game.content().0)
    }
}

impl Loan {
    /// Takes the VM back, unless the match has gone on to other content.
    pub fn end(self, game: &mut Match) {
        if self.from.is_played_by(game) {
            let vm = std::mem::replace(game.simulation_mut().vm(), self.own_vm);
            lock(&self.from.idle_vms).push(vm);
        }
    }
}
