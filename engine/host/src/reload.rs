//! Swapping a match's content between two ticks.

use serde_json::{Map, Value};

use crate::{Content, Error, Event, Match};

impl Match {
    /// Carries the match over to other content. On any error it stays as it was. Either way, the
    /// next [`step`](Self::step) begins with a `reloaded` or a `reload_failed` event.
    pub fn reload(&mut self, content: &Content) -> Result<(), Error> {
        let swapped = self.swap(content);
        match &swapped {
            Ok(()) => self.announce("reloaded", "content_hash", content.hash()),
            Err(error) => self.announce("reload_failed", "message", error.to_string()),
        }
        swapped
    }

    /// Reports content that did not load: the next [`step`](Self::step) begins with a
    /// `reload_failed` event. The match is otherwise untouched.
    pub fn reload_failed(&mut self, error: &Error) {
        self.announce("reload_failed", "message", error.to_string());
    }

    fn swap(&mut self, content: &Content) -> Result<(), Error> {
        let (rules, scenario) = (content.rules().clone(), content.scenario().clone());
        let migrated = self.world.migrate(rules, scenario, content.renames());
        let (mut world, mut vm) =
            (migrated.map_err(|error| Error::Migration(error.0))?, content.vm()?);
        let mut events = Vec::new();
        world.run_migrate_hooks(&mut vm, &mut events);
        let events: Vec<_> = events.iter().map(|event| Event(event.to_json(&world))).collect();
        if let Some(fault) = events.iter().find(|event| event.name() == "fault") {
            let [file, message] =
                ["file", "message"].map(|key| fault[key].as_str().unwrap_or_default());
            return Err(Error::Migration(format!("{file}:{}: {message}", fault["line"])));
        }
        (self.content, self.world, self.vm) = (content.clone(), world, vm);
        self.events.clear();
        self.between.extend(events);
        Ok(())
    }

    fn announce(&mut self, name: &str, key: &str, value: String) {
        let fields =
            [("tick", Value::from(self.tick())), ("event", name.into()), (key, value.into())];
        self.between
            .push(Event(Map::from_iter(fields.map(|(key, value)| (key.to_owned(), value)))));
        self.admit_reload();
    }
}
