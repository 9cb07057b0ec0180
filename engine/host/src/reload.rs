//! Swapping a match's content between two ticks.

use std::mem::replace;

use quarrel_lua::Vm;
use quarrel_sim::world::Task;
use quarrel_sim::{Callee, World};
use serde_json::{Map, Value};

use crate::{Content, Error, Event, Match};

impl Match {
    /// Carries the match over to other content. On any error it stays as it was. Either way, the
    /// next [`step`](Self::step) begins with a `reloaded` or a `reload_failed` event.
    ///
    /// Content with the same [hash](Content::hash) changes nothing, and runs no `migrate` hook.
    pub fn reload(&mut self, content: &Content) -> Result<(), Error> {
        let changes = content.changes_since(&self.content);
        let hooked = self.swap(content).inspect_err(|error| self.reload_failed(error))?;
        self.announce(
            "reloaded",
            [("content_hash", content.hash().into()), ("changes", changes.into())],
        );
        self.between.extend(hooked);
        self.admit_reload();
        Ok(())
    }

    /// Reports content that did not load: the next [`step`](Self::step) begins with a
    /// `reload_failed` event. The match is otherwise untouched.
    pub fn reload_failed(&mut self, error: &Error) {
        self.announce("reload_failed", [("message", error.to_string().into())]);
        self.admit_reload();
    }

    /// Returns the events of the `migrate` hooks.
    fn swap(&mut self, content: &Content) -> Result<Vec<Event>, Error> {
        if content.hash() == self.content.hash() {
            return Ok(Vec::new());
        }
        let (rules, scenario) = (content.rules().clone(), content.scenario().clone());
        let migrated = self.world.migrate(rules, scenario, content.renames());
        let (mut world, mut vm) =
            (migrated.map_err(|error| Error::Migration(error.0))?, content.vm()?);
        check_timers(&world, &vm)?;
        let mut events = Vec::new();
        world.run_migrate_hooks(&mut vm, &mut events);
        let events: Vec<_> = events.iter().map(|event| Event(event.to_json(&world))).collect();
        if let Some(fault) = events.iter().find(|event| event.name() == "fault") {
            let [file, message] =
                ["file", "message"].map(|key| fault[key].as_str().unwrap_or_default());
            let line = &fault["line"];
            return Err(Error::Migration(format!(
                "a `migrate` hook failed: {file}:{line}: {message}"
            )));
        }
        let old = (
            replace(&mut self.content, content.clone()),
            replace(&mut self.world, world),
            replace(&mut self.vm, vm),
        );
        // Freeing large rules takes longer than the swap. If no thread starts, it happens here.
        _ = std::thread::Builder::new().name("quarrel-free".into()).spawn(move || drop(old));
        self.events.clear();
        Ok(events)
    }

    fn announce<const N: usize>(&mut self, name: &str, own: [(&str, Value); N]) {
        let fields = [("tick", Value::from(self.tick())), ("event", name.into())];
        let fields = fields.into_iter().chain(own).map(|(key, value)| (key.to_owned(), value));
        self.between.push(Event(Map::from_iter(fields)));
    }
}

/// Refuses scripts that lack a function which a timer is waiting to call.
fn check_timers(world: &World, vm: &Vm) -> Result<(), Error> {
    for ((due, _), timer) in &world.state().timers {
        if let Task::Script { function: function @ Callee::Named(name), .. } = &timer.task
            && !vm.has(function)
        {
            return Err(Error::Migration(format!(
                "a timer will call `{name}` on tick {due}, but no script has that function; \
                 keep it until then"
            )));
        }
    }
    Ok(())
}
