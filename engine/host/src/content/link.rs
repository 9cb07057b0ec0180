//! Joining the rules to their scripts, and reporting the errors of both in one run.

use quarrel_lua::{Compiled, ScriptError, Source, Vm};
use quarrel_packs::{Loaded, Script, Scripting, Sources};
use quarrel_rules::{did_you_mean, nearest};

use crate::{Diagnostic, Error, Limits};

/// How many errors of scripts one load reports.
const MOST_ERRORS: usize = 100;

/// Rules with their compiled scripts, and the VM that checked them.
pub(crate) struct Linked {
    pub loaded: Loaded,
    pub compiled: Compiled,
    pub vm: Vm,
}

/// Loads sources, compiles their scripts, and checks that every function they name exists.
pub(crate) fn link(sources: &Sources, limits: &Limits) -> Result<Linked, Error> {
    let mut lua = Scripting::default();
    let mut found = match quarrel_packs::load_noting(sources, limits, &mut lua) {
        Ok(loaded) => match compile(&loaded, &lua, limits) {
            Ok(Some((compiled, vm))) => return Ok(Linked { loaded, compiled, vm }),
            Ok(None) => Vec::new(),
            Err(errors) => {
                let all = loaded.scripts.iter().chain(loaded.programs.values().flatten());
                // An audit would only take as long again, to run out in the same place.
                let ran_out = errors.iter().any(|error| error.machine_dependent);
                let found = script_errors(errors, &all.cloned().collect::<Vec<_>>());
                if ran_out {
                    return Err(Error::Content(found));
                }
                found
            }
        },
        Err(found) => found.0,
    };
    let audit = quarrel_lua::audit(&lua.packs, modules(&lua, &lua.scripts), &lua.functions, limits);
    let missing = audit.missing.into_iter().map(|(index, exported)| {
        let function = &lua.functions[index];
        let message =
            format!("the script `{}` has no function `{}`", function.module, function.name);
        let written = format!("{}.{}", function.module, function.name);
        let help = match nearest(&function.name, exported.iter().map(String::as_str)) {
            Some(meant) => Some(did_you_mean(&written, &format!("{}.{meant}", function.module))),
            None => exported
                .is_empty()
                .then(|| "end it with a `return` of its table of functions".into()),
        };
        lua.sites[index].error(message, help)
    });
    for new in missing.chain(script_errors(audit.errors, &lua.scripts)) {
        if !found.contains(&new) {
            found.push(new);
        }
    }
    Err(Error::Content(found))
}

/// `None` if content names a function that no script has.
fn compile(
    loaded: &Loaded,
    lua: &Scripting,
    limits: &Limits,
) -> Result<Option<(Compiled, Vm)>, Vec<ScriptError>> {
    let programs = loaded.programs.iter().map(|(id, all)| (id.clone(), modules(lua, all)));
    let compiled =
        Compiled::new(&loaded.rules, modules(lua, &lua.scripts))?.with_programs(programs)?;
    let vm = Vm::new(&compiled, limits)?;
    if !vm.is_linked() {
        return Ok(None);
    }
    vm.check_programs()?;
    Ok(Some((compiled, vm)))
}

fn modules(lua: &Scripting, scripts: &[Script]) -> Vec<Source> {
    let source = |script: &Script| Source {
        pack: lua.packs[script.pack.index()].name.to_string(),
        module: script.module.to_string(),
        file: script.file.to_string(),
        text: script.text.clone(),
    };
    scripts.iter().map(source).collect()
}

/// Shows each error at its line of its script.
pub(crate) fn script_errors(errors: Vec<ScriptError>, scripts: &[Script]) -> Vec<Diagnostic> {
    let place = |ScriptError { file, line, message, .. }| match scripts
        .iter()
        .find(|script| *script.file == *file)
    {
        Some(script) => Diagnostic::at_line(&file, &script.text, line.unwrap_or(1), message, None),
        None => Diagnostic::error(message, None),
    };
    errors.into_iter().take(MOST_ERRORS).map(place).collect()
}
