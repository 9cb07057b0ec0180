//! Carrying a copy of a world over to other content.

use quarrel_lua::Vm;
use quarrel_sim::tick::{self, Host};
use quarrel_sim::{Callee, EventData, Subscription, World};

use crate::{Content, Error, Event};

pub(super) struct Migrated {
    pub world: World,
    pub vm: Vm,
    /// Those of the `migrate` hooks.
    pub events: Vec<Event>,
}

pub(super) fn migrate(world: &World, content: &Content) -> Result<Migrated, Error> {
    let (rules, scenario) = (content.rules().clone(), content.scenario().clone());
    let migrated = quarrel_sim::world::migrate(world, rules, scenario, content.renames());
    let mut world = migrated.map_err(|error| Error::Migration(error.0))?;
    let mut vm = content.vm()?;
    check_timers(&world, &vm)?;
    let mut events = Vec::new();
    tick::run_migrate_hooks(&mut world, Host::new(&mut vm, Subscription::ALL, &mut events));
    for event in &events {
        if let EventData::Fault { file, line, message, .. } = &event.data {
            return Err(Error::Migration(format!(
                "a `migrate` hook failed: {file}:{line}: {message}"
            )));
        }
    }
    let events = events.iter().map(|event| Event::of(event, &world)).collect();
    Ok(Migrated { world, vm, events })
}

/// Refuses scripts that lack a function which a timer is waiting to call.
fn check_timers(world: &World, vm: &Vm) -> Result<(), Error> {
    for (name, due) in world.timers.functions() {
        if !vm.has(&Callee::Named(name.clone())) {
            return Err(Error::Migration(format!(
                "a timer will call `{name}` on tick {due}, but no script has that function; \
                 keep it until then"
            )));
        }
    }
    Ok(())
}
