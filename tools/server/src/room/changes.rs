//! New rules and new matches. They are loaded on another thread, one change at a time.

use quarrel_host::serving::Speech;
use quarrel_host::{Content, Error};
use serde_json::Value;

use super::marks::Mark;
use super::{Room, opening};
use crate::Problem;
use crate::recipe::{Change, Recipe};

const MOST_WAITING: usize = 16;

type Then = Box<dyn FnOnce(&mut Room, Result<(), Problem>) + Send>;
type Loaded = Result<(Recipe, Option<Content>), Problem>;

pub struct Pending {
    /// `None` once it is being loaded.
    change: Option<Change>,
    kind: Kind,
    then: Then,
}

enum Kind {
    Restart,
    Next,
    /// The admin's command, and what to say of it.
    Rules(&'static str, String),
}

impl Room {
    pub fn recipe(&self) -> Recipe {
        self.recipe.clone()
    }

    /// `then` hears how it went. A change that fails leaves everything as it was.
    pub fn change(
        &mut self,
        change: Change,
        then: impl FnOnce(&mut Room, Result<(), Problem>) + Send + 'static,
    ) {
        if self.changes.len() >= MOST_WAITING {
            return then(self, Err(Problem::refused("too many changes are waiting")));
        }
        let when = |now: &bool| if *now { "now" } else { "from the next match" };
        let kind = match &change {
            Change::Restart => Kind::Restart,
            Change::Next => Kind::Next,
            Change::Reload => Kind::Rules("reload", "reloaded the packs".into()),
            Change::Tune { path, value } => Kind::Rules("tune", format!("set {path} to {value}")),
            Change::Deploy { now, .. } => {
                Kind::Rules("bundle", format!("put a bundle on {}", when(now)))
            }
            Change::RollBack { now } => {
                Kind::Rules("rollback", format!("took a bundle off {}", when(now)))
            }
        };
        self.changes.push_back(Pending { change: Some(change), kind, then: Box::new(then) });
        self.load_next();
    }

    fn load_next(&mut self) {
        let Some(change) = self.changes.front_mut().and_then(|it| it.change.take()) else { return };
        let (mut recipe, hub, door) = (self.recipe(), self.hub.clone(), self.door.clone());
        let loading = self.hub.runtime.spawn_blocking(move || {
            let content = recipe.change(change, &hub.config.trusted_keys)?;
            Ok((recipe, content))
        });
        self.hub.runtime.spawn(async move {
            let loaded = loading.await.unwrap_or_else(|panic| Err(Problem::refused(panic)));
            door.send(|room| room.loaded(loaded));
        });
    }

    fn loaded(&mut self, loaded: Loaded) {
        let Some(Pending { kind, then, .. }) = self.changes.pop_front() else { return };
        if let (Err(problem), Kind::Rules("reload", _) | Kind::Next) = (&loaded, &kind) {
            self.reload_failed(&Error::Unknown(problem.message.clone()));
        }
        let result = loaded.and_then(|(recipe, content)| {
            match (kind, content) {
                (Kind::Rules(command, message), content) => {
                    content.map(|content| self.reload(&content)).transpose()?;
                    self.recipe = recipe;
                    self.note(command, message);
                }
                (kind, Some(content)) => {
                    self.rotated += u64::from(matches!(kind, Kind::Next));
                    self.start_over(recipe, &content)?;
                }
                (_, None) => {}
            }
            self.watch_files();
            Ok(())
        });
        self.post_status();
        then(self, result);
        self.load_next();
    }

    fn start_over(&mut self, recipe: Recipe, content: &Content) -> Result<(), Problem> {
        let game = opening::start(&self.spec, content, self.rotated)?;
        self.save_characters();
        self.game.stop_recording();
        (self.game, self.recipe) = (game, recipe);
        self.begin(None);
        self.reseat_all();
        Ok(())
    }

    pub(super) fn watch_files(&mut self) {
        let is_wanted = self.hub.config.watch;
        self.watcher = is_wanted.then(|| self.recipe.watcher(self.game.content())).flatten();
    }

    pub(super) fn take_saved_files(&mut self) {
        match self.watcher.as_ref().and_then(|watcher| watcher.poll()) {
            // A refusal is an event.
            Some(Ok(content)) => _ = self.reload(&content),
            Some(Err(error)) => self.reload_failed(&error),
            None => {}
        }
    }

    /// A match that has ended keeps its rules. The new ones are there for a restart or a branch.
    fn reload(&mut self, content: &Content) -> Result<(), Error> {
        if self.is_over() {
            let changes = content.changes_since(self.game.content()).into();
            self.mark_after_end("reloaded", Value::Null, changes);
            return Ok(());
        }
        let before = self.game.content().hash();
        self.game.reload(content)?;
        self.send_content(&before);
        for id in Vec::from_iter(self.clients.keys().copied()) {
            if self.speaker(id).is_some() && self.speech() == Speech::Dialect {
                self.say_hello(id);
            }
        }
        self.refresh();
        Ok(())
    }

    fn reload_failed(&mut self, error: &Error) {
        match self.is_over() {
            true => self.mark_after_end("reload_failed", error.to_string().into(), Value::Null),
            false => self.game.reload_failed(error),
        }
    }

    fn mark_after_end(&mut self, event: &str, message: Value, changes: Value) {
        self.mark(Mark { tick: self.game.tick(), event: event.into(), message, changes });
    }
}
