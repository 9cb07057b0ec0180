//! Changes of rules and of match. Content is loaded on another thread, one change at a time.

use std::path::PathBuf;

use quarrel_host::internal::MessageStyle;
use quarrel_host::{Content, Error, Watcher};

use super::change_queue::{Effect, OnDone, Work};
use super::{Room, opening};
use crate::content_source::{Change, ContentSource};
use crate::workbench::Workbench;
use crate::{Problem, shelf};

/// A source with a change made to it.
struct Changed {
    source: ContentSource,
    /// `None` if the change waits for the next match.
    content: Option<Content>,
    /// The file that its new bundle is kept in.
    stored: Option<PathBuf>,
}

impl Room {
    /// `on_done` hears how it went. A change that fails leaves everything as it was.
    pub fn change(
        &mut self,
        change: Change,
        on_done: impl FnOnce(&mut Room, Result<String, Problem>) + Send + 'static,
    ) {
        self.queue(Work::Change(change), Box::new(on_done));
    }

    pub(super) fn queue(&mut self, work: Work, on_done: OnDone) {
        if self.changes.is_full() {
            return on_done(self, Err(Problem::refused("too many changes are waiting")));
        }
        self.changes.push(work, on_done);
        self.load_next_change();
    }

    fn load_next_change(&mut self) {
        match self.changes.start_next() {
            Some(Work::Change(change)) => self.start_change(change),
            Some(Work::Edit(edit)) => self.start_edit(edit),
            None => {}
        }
    }

    /// Has another thread `load` the queue's first change, and then this one `apply` it.
    pub(super) fn load_elsewhere<T: Send + 'static>(
        &self,
        load: impl FnOnce() -> Result<T, Problem> + Send + 'static,
        apply: impl FnOnce(&mut Room, Result<T, Problem>) -> Result<String, Problem> + Send + 'static,
    ) {
        let (loading, handle) = (self.hub.runtime.spawn_blocking(load), self.handle.clone());
        self.hub.runtime.spawn(async move {
            let loaded = loading.await.unwrap_or_else(|panic| Err(Problem::refused(panic)));
            handle.send(|room| {
                let result = apply(room, loaded);
                room.post_status();
                if let Some(on_done) = room.changes.finish() {
                    on_done(room, result);
                }
                room.load_next_change();
            });
        });
    }

    fn start_change(&mut self, change: Change) {
        let (mut source, hub, effect) =
            (self.source.clone(), self.hub.clone(), Effect::of(&change));
        let to_keep = match (&change, &self.shelf) {
            (Change::Deploy { bundle, .. }, Some(shelf)) => {
                Some((shelf.folder().to_owned(), bundle.clone()))
            }
            _ => None,
        };
        let load = move || {
            let content = source.change(change, &hub.config.trusted_keys)?;
            let stored =
                to_keep.map(|(folder, bytes)| shelf::store(&folder, &bytes)).transpose()?;
            Ok(Changed { source, content, stored })
        };
        self.load_elsewhere(load, |room, loaded| {
            room.change_loaded(effect, loaded).map(|()| String::new())
        });
    }

    fn change_loaded(
        &mut self,
        effect: Effect,
        loaded: Result<Changed, Problem>,
    ) -> Result<(), Problem> {
        if let (Err(problem), Effect::Reload | Effect::NextMatch) = (&loaded, &effect) {
            self.reload_failed(&Error::Unknown(problem.message.clone()));
        }
        let is_of_files = !matches!(effect, Effect::Edit { .. });
        let stored = loaded.as_ref().ok().and_then(|changed| changed.stored.clone());
        let mut result = loaded.and_then(|changed| self.apply_change(effect, changed));
        if let (Err(problem), true) = (&result, is_of_files) {
            self.notices.set_broken(problem);
        }
        if let Some(shelf) = &mut self.shelf {
            result = result.and(shelf.settle(stored, self.source.deployed()));
        }
        result
    }

    fn apply_change(&mut self, effect: Effect, changed: Changed) -> Result<(), Problem> {
        match effect {
            Effect::Reload => self.edit_rules(changed, "reload", "reloaded the packs")?,
            Effect::Edit { action, message } => self.edit_rules(changed, action, &message)?,
            Effect::Restart | Effect::NextMatch => {
                self.rotated += u64::from(matches!(effect, Effect::NextMatch));
                if matches!(effect, Effect::NextMatch) {
                    self.workbench = Workbench::default();
                }
                if let Some(content) = &changed.content {
                    self.restart(changed.source, content)?;
                }
            }
        }
        self.watch_files();
        Ok(())
    }

    pub(super) fn restart(
        &mut self,
        source: ContentSource,
        content: &Content,
    ) -> Result<(), Problem> {
        let shared = self.hub.contents.share(content);
        let game = opening::start(&self.spec, shared.content(), self.rotated)?;
        self.shared = Some(shared);
        self.next_round(game, source);
        Ok(())
    }

    fn edit_rules(&mut self, changed: Changed, action: &str, message: &str) -> Result<(), Error> {
        if let Some(content) = &changed.content {
            self.reload(content)?;
        }
        self.source = changed.source;
        self.note(action, message);
        Ok(())
    }

    pub(super) fn watch_files(&mut self) {
        if self.hub.config.watch {
            self.watcher = self.source.watcher(&self.latest);
        }
    }

    pub(super) fn reload_saved_files(&mut self) {
        // The watcher has the settings from before the change, and a new one will look again.
        if !self.changes.is_empty() {
            return;
        }
        let Some(saved) = self.watcher.as_ref().and_then(Watcher::poll) else { return };
        let loaded = saved.inspect_err(|error| self.reload_failed(error));
        if let Err(error) = loaded.and_then(|content| self.reload(&content)) {
            self.notices.set_broken(&error);
        }
    }

    /// A match that has ended keeps its rules. The new ones are there for a restart or a branch.
    pub(super) fn reload(&mut self, content: &Content) -> Result<(), Error> {
        if !self.is_over() {
            self.reload_match(content)?;
        }
        self.latest = content.clone();
        self.notices.note_load(content, &self.game, self.round.ended().is_some());
        Ok(())
    }

    fn reload_match(&mut self, content: &Content) -> Result<(), Error> {
        let old_hash = self.game.content().hash();
        self.game.reload(content)?;
        self.update_gallery();
        self.clients.send_content(&self.game, &old_hash);
        self.refit_characters();
        // Those who get no `content` message learn of the reload from a new `hello`.
        if MessageStyle::of(self.game.content()) == MessageStyle::Dialect {
            for id in self.clients.ids() {
                if self.dialect_seat(id).is_some() {
                    self.say_hello(id);
                }
            }
        }
        self.clients.owe_frames();
        Ok(())
    }

    fn reload_failed(&mut self, error: &Error) {
        if self.is_over() {
            tracing::warn!("reload_failed: {error}");
        } else {
            self.game.reload_failed(error);
        }
    }
}
