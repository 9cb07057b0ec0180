//! The globals of a program: its libraries, `vars`, `memory` and `log`.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Error, Function, Lua, Result, Table, Value};
use quarrel_rules::{Id, Name, Rules, Tag, Tags};
use quarrel_sim::StateKey;

use crate::api::{self, Env};
use crate::sandbox::{Exports, Welcome};

/// The globals that a program keeps things in, which nothing may replace.
pub const STATE_NAMES: [&str; 2] = ["vars", "memory"];

/// The globals of one VM.
pub struct Globals {
    table: Table,
    gates: Vec<Gate>,
    lazy: Arc<Lazy>,
}

/// A library that needs a tag.
struct Gate {
    name: Name,
    tag: Id<Tag>,
    library: Table,
    open: bool,
}

/// The globals that are made when a section first reads them.
struct Lazy {
    values: Vec<(Name, Function, Option<Id<Tag>>)>,
    /// The running section, counted from 1.
    section: AtomicU8,
    /// The names of those that it has read.
    made: Mutex<Vec<Value>>,
}

impl Globals {
    pub fn new(lua: &Lua, rules: &Rules, exports: &Exports) -> Result<(Self, Welcome)> {
        let (table, modules) = (lua.create_table()?, lua.create_table()?);
        let (mut gates, mut values) = (Vec::new(), Vec::new());
        let find = |index: usize| {
            let function = &rules.names.functions[index];
            let pack = &rules.names.packs[function.pack.index()].name;
            let module = exports.table(pack, &function.module).ok_or_else(|| {
                Error::runtime(format!("the library `{}` must return a table", function.module))
            });
            module.map(|module| (module.clone(), &*function.name))
        };
        for (name, offer) in &rules.game.programs.libraries {
            if STATE_NAMES.contains(&&**name)
                || &**name == "log"
                || lua.globals().contains_key(&**name)?
            {
                return Err(Error::runtime(format!("a library cannot be named `{name}`")));
            }
            if let Some(function) = offer.value {
                let (module, function) = find(function.index())?;
                values.push((name.clone(), module.raw_get(function)?, offer.tag));
            }
            let Some(module) = offer.module else { continue };
            let mut library = find(module.index())?.0;
            if let Some(tag) = offer.tag {
                let refusal = format!("this unit does not have the library `{name}`");
                library = guard(lua)?.call((&table, &**name, library, refusal))?;
                gates.push(Gate { name: name.clone(), tag, library: library.clone(), open: true });
            }
            table.raw_set(&**name, &library)?;
            modules.raw_set(&**name, library)?;
        }
        table.raw_set("log", lua.globals().raw_get::<Value>("print")?)?;
        let lazy = Arc::new(Lazy { values, section: AtomicU8::new(0), made: Mutex::default() });
        let shared = Arc::clone(&lazy);
        let index = lua.create_function(move |_, (table, key)| shared.read(&table, key))?;
        table.set_metatable(Some(lua.create_table_from([("__index", index)])?))?;
        let modules = (!rules.game.programs.are_brains()).then_some(modules);
        Ok((Self { table: table.clone(), gates, lazy }, Welcome { globals: table, modules }))
    }

    /// Offers the libraries that a unit with these tags has.
    pub fn fit(&mut self, tags: &Tags) -> Result<()> {
        for gate in self.gates.iter_mut().filter(|gate| gate.open != tags.contains(gate.tag)) {
            self.table.raw_set(&*gate.name, (!gate.open).then_some(&gate.library))?;
            gate.open = !gate.open;
        }
        Ok(())
    }

    /// Runs a section, counted from 1, and then forgets what was made for it.
    pub fn in_section(&self, section: u8, run: impl FnOnce() -> Result<()>) -> Result<()> {
        self.lazy.section.store(section, Relaxed);
        let result = run();
        self.lazy.made().drain(..).try_for_each(|key| self.table.raw_set(key, Value::Nil))?;
        result
    }
}

impl Lazy {
    fn read(&self, table: &Table, key: Value) -> Result<Value> {
        let Some(name) = key.as_string().map(|name| name.as_bytes()) else { return Ok(Value::Nil) };
        let offered = self.values.iter().find(|(own, ..)| *own.as_bytes() == *name);
        let slot = match (&*name, offered) {
            (b"vars", _) => self.section.load(Relaxed),
            (b"memory", _) | (_, Some(_)) => 0,
            _ => return Ok(Value::Nil),
        };
        let make = |env: Env, unit| match offered {
            None => env.state(StateKey::Program(unit, slot)).map(Value::Table),
            Some((_, _, Some(tag))) if !env.world[unit].profile.tags.contains(*tag) => {
                Ok(Value::Nil)
            }
            Some((_, function, _)) => env
                .runtime
                .sandbox
                .metered(|| function.call(env.runtime.objects.context(env.frame))),
        };
        let value = api::in_update(String::from_utf8_lossy(&name), make)?;
        drop(name);
        table.raw_set(&key, &value)?;
        self.made().push(key);
        Ok(value)
    }

    fn made(&self) -> MutexGuard<'_, Vec<Value>> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn guard(lua: &Lua) -> Result<Function> {
    static CODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        Compiler::new().compile(include_str!("guard.lua")).expect("the API's own Lua compiles")
    });
    lua.load(&CODE[..]).set_mode(ChunkMode::Binary).set_name("=library").into_function()
}
