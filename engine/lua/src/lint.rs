//! What compiled scripts mention, and the globals that they read in vain.

use mlua::{Table, Value};
use quarrel_rules::nearest;

use crate::player::STATE_NAMES;
use crate::sandbox::{GUEST, Program, Source, advice_on};
use crate::{Compiled, Vm};

/// A global, or a member of a built-in library, that is always nil.
pub struct UnknownGlobal<'a> {
    pub source: &'a Source,
    pub line: u32,
    /// Such as `dmage` or `math.flor`.
    pub name: String,
    /// What was most likely meant.
    pub nearest: Option<String>,
    /// What to write instead, if other Luas have it.
    pub advice: Option<&'static str>,
}

impl Compiled {
    /// The packs' scripts, and then the modules of each program.
    fn modules(&self) -> impl Iterator<Item = (&Source, &crate::sandbox::Scanned)> {
        let guests = self.players.values().flat_map(Program::scanned);
        self.program.scanned().chain(guests.filter(|(source, _)| source.pack == GUEST))
    }

    /// The strings and the names of fields in each module. Comments and locals leave none.
    pub fn strings(&self) -> impl Iterator<Item = (&Source, &[String])> {
        self.modules().map(|(source, code)| (source, &code.strings[..]))
    }
}

impl Vm {
    /// Each line's unknown globals, in the order of their modules.
    pub fn unknown_globals(&self) -> impl Iterator<Item = UnknownGlobal<'_>> {
        let (compiled, globals) = (&self.runtime.compiled, self.runtime.sandbox.lua().globals());
        compiled.modules().flat_map(move |(source, code)| {
            let mut given: Vec<&str> = code.global_writes.iter().map(|(_, it)| &**it).collect();
            if source.pack == GUEST {
                given.extend(compiled.rules.game.programs.libraries.keys().map(|name| &**name));
                given.extend(STATE_NAMES.into_iter().chain(["log"]));
            }
            given.sort_unstable();
            let globals = globals.clone();
            code.global_reads.iter().filter_map(move |(line, name, member)| {
                let (name, nearest) = match (globals.raw_get(&**name), member) {
                    _ if given.binary_search(&&**name).is_ok() => return None,
                    (Ok(Value::Nil), _) => (name.clone(), meant(name, &globals, &given)),
                    (Ok(Value::Table(library)), Some(member))
                        if library.contains_key(&**member).is_ok_and(|has| !has) =>
                    {
                        let full = |member: &str| format!("{name}.{member}");
                        (full(member), meant(member, &library, &[]).as_deref().map(full))
                    }
                    _ => return None,
                };
                Some(UnknownGlobal { source, line: *line, advice: advice_on(&name), name, nearest })
            })
        })
    }
}

fn meant(name: &str, table: &Table, others: &[&str]) -> Option<String> {
    let mut keys: Vec<_> = table.pairs::<String, Value>().flatten().map(|(key, _)| key).collect();
    keys.sort();
    nearest(name, keys.iter().map(String::as_str).chain(others.iter().copied())).map(Into::into)
}
