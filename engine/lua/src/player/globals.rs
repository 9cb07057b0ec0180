//! The globals of a program: its libraries, `vars`, `memory` and `log`.

use std::cell::Cell;
use std::sync::LazyLock;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Error, Function, Lua, Result, Table, Value};
use quarrel_rules::{Id, Name, Rules, Tag, Tags};
use quarrel_sim::StateKey;

use crate::api::{self, Pushed};
use crate::sandbox::raw::{self, RegistryRef, Stack, lending, native};
use crate::sandbox::{Exports, GuestGlobals};

/// The globals that a program keeps things in, which nothing may replace.
pub const STATE_NAMES: [&str; 2] = ["vars", "memory"];

/// The globals of one VM.
pub struct Globals {
    table: Table,
    /// The same table, for use on the raw stack.
    reference: RegistryRef,
    gates: Vec<GatedLibrary>,
    /// `vars`, `memory`, and then the values that the pack offers.
    lazy: Vec<LazyGlobal>,
}

/// A library that needs a tag.
struct GatedLibrary {
    name: Name,
    tag: Id<Tag>,
    library: Table,
    open: bool,
}

/// A global that is made when a section first reads it.
struct LazyGlobal {
    name: Name,
    key: RegistryRef,
    /// What makes it, unless it is a state table.
    function: Option<RegistryRef>,
    tag: Option<Id<Tag>>,
    made: Cell<bool>,
}

/// The section that is running, counted from 1.
pub struct RunningSection<'a>(&'a Globals, u8);

lending!(RunningSection);

impl Globals {
    pub fn new(lua: &Lua, rules: &Rules, exports: &Exports) -> Result<(Self, GuestGlobals)> {
        let (table, modules) = (lua.create_table()?, lua.create_table()?);
        let (mut gates, mut lazy, places) = (Vec::new(), Vec::new(), lua.create_table()?);
        let mut add = |name: &str, function, tag| {
            places.raw_set(name, lazy.len())?;
            let key = RegistryRef::new(lua, name)?;
            lazy.push(LazyGlobal { name: name.into(), key, function, tag, made: Cell::new(false) });
            Result::Ok(())
        };
        STATE_NAMES.into_iter().try_for_each(|name| add(name, None, None))?;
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
                add(
                    name,
                    Some(RegistryRef::new(lua, module.raw_get::<Function>(function)?)?),
                    offer.tag,
                )?;
            }
            let Some(module) = offer.module else { continue };
            let mut library = find(module.index())?.0;
            if let Some(tag) = offer.tag {
                let refusal = format!("this unit does not have the library `{name}`");
                library = guard(lua)?.call((&table, &**name, library, refusal))?;
                gates.push(GatedLibrary {
                    name: name.clone(),
                    tag,
                    library: library.clone(),
                    open: true,
                });
            }
            table.raw_set(&**name, &library)?;
            modules.raw_set(&**name, library)?;
        }
        table.raw_set("log", lua.globals().raw_get::<Value>("print")?)?;
        let index = native(lua, c"__index", places, |stack, places, [table, key]| {
            make(stack, places, table, key)
        })?;
        table.set_metatable(Some(lua.create_table_from([("__index", index)])?))?;
        let modules = (!rules.game.programs.are_brains()).then_some(modules);
        Ok((
            Self { table: table.clone(), reference: RegistryRef::new(lua, &table)?, gates, lazy },
            GuestGlobals { globals: table, modules },
        ))
    }

    /// Offers the libraries that a unit with these tags has.
    pub fn offer_libraries(&mut self, tags: &Tags) -> Result<()> {
        for gate in self.gates.iter_mut().filter(|gate| gate.open != tags.contains(gate.tag)) {
            self.table.raw_set(&*gate.name, (!gate.open).then_some(&gate.library))?;
            gate.open = !gate.open;
        }
        Ok(())
    }

    /// Forgets what was made for the last section, and runs another, counted from 1.
    #[inline]
    pub fn in_section(&self, stack: Stack, section: u8, run: impl FnOnce()) -> Result<()> {
        if self.lazy.iter().any(|lazy| lazy.made.get()) {
            stack.with_ref(&self.reference, |table| {
                let raw::Value::Table(table) = table else { unreachable!("it is a table") };
                table.set_entries(self.lazy.iter().filter(|lazy| lazy.made.take()), |lazy| {
                    stack.push_ref(&lazy.key);
                    stack.push_nil();
                    Ok(())
                })
            })?;
        }
        lend(&RunningSection(self, section), run);
        Ok(())
    }
}

/// The `__index` of the globals: makes a [`LazyGlobal`] one, and leaves it in their table. `places` holds
/// the index of each, by its name.
fn make(stack: Stack, places: raw::Value, table: raw::Value, key: raw::Value) -> Result<usize> {
    const KEY_SLOT: u32 = 2;
    let (raw::Value::Table(table), raw::Value::Table(places)) = (table, places) else {
        unreachable!("no script can reach this metatable")
    };
    let place = places.with_value_of(KEY_SLOT, |place| (!place.is_nil()).then(|| place.as_index()));
    let (Some(place), raw::Value::String(name)) = (place, key) else { return Ok(0) };
    borrowed(|running| {
        let Some(&RunningSection(globals, section)) = running else {
            return api::outside_update(&String::from_utf8_lossy(name));
        };
        let lazy = &globals.lazy[place];
        api::in_update(stack, &lazy.name, |env, unit| {
            match (&lazy.function, lazy.tag) {
                (None, _) => {
                    env.state(StateKey::Program(unit, if place == 0 { section } else { 0 }))?;
                }
                (_, Some(tag)) if !env.world[unit].derived.tags().contains(tag) => stack.push_nil(),
                (Some(function), _) => {
                    stack.call(function, Some(env.runtime.objects.context(env.frame)), |_| ());
                }
            }
            let value = stack.height();
            lazy.made.set(true);
            table.set(|| {
                stack.push_copy(KEY_SLOT);
                stack.push_copy(value);
                Ok(())
            })?;
            Ok(Pushed)
        })
    })
}

fn guard(lua: &Lua) -> Result<Function> {
    static CODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        Compiler::new().compile(include_str!("guard.lua")).expect("the API's own Lua compiles")
    });
    lua.load(&CODE[..]).set_mode(ChunkMode::Binary).set_name("=library").into_function()
}
