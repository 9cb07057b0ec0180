//! What only an admin may do, and changes of rules and of match. Each command leaves an `admin`
//! event in the recording. Content is loaded on another thread.

use std::path::PathBuf;

use quarrel_host::internal::{Intervention, MessageStyle, intervene, note_admin_action};
use quarrel_host::{Content, Error, Watcher};

use super::change_queue::Effect;
use super::{Room, opening};
use crate::Problem;
use crate::config::check_speed;
use crate::content_source::{Change, ContentSource};
use crate::net::link::ClientId;
use crate::protocol::{Command, Mark, MarkKind};
use crate::shelf;

/// A source with a change made to it.
struct Changed {
    source: ContentSource,
    /// `None` if the change waits for the next match.
    content: Option<Content>,
    /// The file that its new bundle is kept in.
    stored: Option<PathBuf>,
}

impl Room {
    pub(super) fn command(&mut self, id: ClientId, command: Command) -> Result<(), Problem> {
        let tell = move |room: &mut Room, result: Result<(), Problem>| {
            if let Err(problem) = result {
                room.clients.send_problem(id, &problem);
            }
        };
        match command {
            Command::Sit { seat } => self.sit(id, seat)?,
            Command::Pause => {
                self.clock.pause();
                self.note("pause", "paused");
            }
            Command::Play => {
                self.clock.play();
                self.note("play", "played on");
            }
            Command::Step => {
                self.in_progress()?;
                self.clock.step();
                self.note("step", "stepped");
            }
            Command::Pace { speed, mode } => {
                self.clock.set_pace(speed.map(check_speed).transpose()?, mode);
                let (speed, mode) = (self.clock.speed(), serde_json::json!(self.mode()));
                self.note("pace", &format!("set the speed to {speed} and the mode to {mode}"));
            }
            Command::Give { unit, item, count } => {
                let count = count.unwrap_or(1).into();
                let message = format!("gave {count} {item} to {unit}");
                self.intervene("give", Intervention::Give { unit, item, count }, &message)?;
            }
            Command::Set { unit, stat, value } => {
                let message = format!("set {unit}'s {stat} to {value}");
                self.intervene("set", Intervention::Set { unit, stat, value }, &message)?;
            }
            Command::Tune { path, value } => self.change(Change::Tune { path, value }, tell),
            Command::Reload => self.change(Change::Reload, tell),
            Command::Restart => self.change(Change::Restart, tell),
        }
        Ok(())
    }

    fn sit(&mut self, id: ClientId, seat: String) -> Result<(), Problem> {
        if self.round.is_replay() {
            return Err(Problem::refused("a replay has no seats to take; play on from a tick"));
        }
        if let Some(before) = self.clients.get_mut(id).and_then(|client| client.set_seat(None))
            && before != seat
        {
            self.release(&before);
        }
        let taken = self.take_seat(&seat, id);
        if taken.is_ok()
            && let Some(client) = self.clients.get_mut(id)
        {
            client.set_seat(Some(seat));
        }
        self.greet(id);
        taken
    }

    fn intervene(
        &mut self,
        action: &str,
        what: Intervention,
        message: &str,
    ) -> Result<(), Problem> {
        self.in_progress()?;
        intervene(&mut self.game, what)?;
        self.absorb_progress();
        self.save_characters();
        self.note(action, message);
        self.clients.owe_frames();
        Ok(())
    }

    fn note(&mut self, action: &str, message: &str) {
        if !self.is_over() {
            note_admin_action(&mut self.game, action, message);
        }
    }

    pub fn content_source(&self) -> ContentSource {
        self.source.clone()
    }

    /// `on_done` hears how it went. A change that fails leaves everything as it was.
    pub fn change(
        &mut self,
        change: Change,
        on_done: impl FnOnce(&mut Room, Result<(), Problem>) + Send + 'static,
    ) {
        if self.changes.is_full() {
            return on_done(self, Err(Problem::refused("too many changes are waiting")));
        }
        self.changes.push(change, Box::new(on_done));
        self.load_next_change();
    }

    fn load_next_change(&mut self) {
        let Some(change) = self.changes.start_next() else { return };
        let (mut source, hub, handle) =
            (self.source.clone(), self.hub.clone(), self.handle.clone());
        let to_keep = match (&change, &self.shelf) {
            (Change::Deploy { bundle, .. }, Some(shelf)) => {
                Some((shelf.folder().to_owned(), bundle.clone()))
            }
            _ => None,
        };
        let loading = self.hub.runtime.spawn_blocking(move || {
            let content = source.change(change, &hub.config.trusted_keys)?;
            let stored =
                to_keep.map(|(folder, bytes)| shelf::store(&folder, &bytes)).transpose()?;
            Ok(Changed { source, content, stored })
        });
        self.hub.runtime.spawn(async move {
            let loaded = loading.await.unwrap_or_else(|panic| Err(Problem::refused(panic)));
            handle.send(|room| room.change_loaded(loaded));
        });
    }

    fn change_loaded(&mut self, loaded: Result<Changed, Problem>) {
        let Some((effect, on_done)) = self.changes.finish() else { return };
        if let (Err(problem), Effect::Reload | Effect::NextMatch) = (&loaded, &effect) {
            self.reload_failed(&Error::Unknown(problem.message.clone()));
        }
        let stored = loaded.as_ref().ok().and_then(|changed| changed.stored.clone());
        let mut result = loaded.and_then(|changed| self.apply_change(effect, changed));
        if let Some(shelf) = &mut self.shelf {
            result = result.and(shelf.settle(stored, self.source.deployed()));
        }
        self.post_status();
        on_done(self, result);
        self.load_next_change();
    }

    fn apply_change(&mut self, effect: Effect, changed: Changed) -> Result<(), Problem> {
        match effect {
            Effect::Reload => self.edit_rules(changed, "reload", "reloaded the packs")?,
            Effect::Edit { action, message } => self.edit_rules(changed, action, &message)?,
            Effect::Restart | Effect::NextMatch => {
                self.rotated += u64::from(matches!(effect, Effect::NextMatch));
                if let Some(content) = &changed.content {
                    let game = opening::start(&self.spec, content, self.rotated)?;
                    self.next_round(game, changed.source);
                }
            }
        }
        self.watch_files();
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
            self.watcher = self.source.watcher(self.game.content());
        }
    }

    pub(super) fn reload_saved_files(&mut self) {
        match self.watcher.as_ref().and_then(Watcher::poll) {
            // A refusal is an event.
            Some(Ok(content)) => _ = self.reload(&content),
            Some(Err(error)) => self.reload_failed(&error),
            None => {}
        }
    }

    /// A match that has ended keeps its rules. The new ones are there for a restart or a branch.
    fn reload(&mut self, content: &Content) -> Result<(), Error> {
        if self.is_over() {
            let changes = content.changes_since(self.game.content());
            self.mark_after_end(MarkKind::Reloaded, None, Some(changes));
            return Ok(());
        }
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
            self.mark_after_end(MarkKind::ReloadFailed, Some(error.to_string()), None);
        } else {
            self.game.reload_failed(error);
        }
    }

    /// A match that has ended gives no more events, so this makes the mark directly.
    fn mark_after_end(
        &mut self,
        event: MarkKind,
        message: Option<String>,
        changes: Option<Vec<String>>,
    ) {
        let mark = Mark { tick: self.game.tick(), event, message, changes };
        self.marks.keep(mark.clone());
        self.announce_marks(&[mark]);
    }
}
