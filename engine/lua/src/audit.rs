//! Finds everything that is wrong with scripts, with no need of linked rules.

use quarrel_rules::{Function, Limits, Pack, WHOLE};

use crate::api;
use crate::compiled::dependencies;
use crate::sandbox::{Program, Sandbox, ScriptError, Source};
use crate::vm::bounds;

/// What is wrong with some scripts.
#[derive(Debug, Default)]
pub struct Audit {
    /// Errors in compiling, running and sealing modules.
    pub errors: Vec<ScriptError>,
    /// The index of each wanted function that a loaded module lacks, with those that it has.
    pub missing: Vec<(usize, Vec<String>)>,
}

/// Takes each module as far as it will go, and looks for the `wanted` functions in those that load.
pub fn audit(packs: &[Pack], sources: Vec<Source>, wanted: &[Function], limits: &Limits) -> Audit {
    let opened = Program::compile_despite_errors(sources, dependencies(packs)).and_then(
        |(program, flaws)| {
            let (sandbox, errors) =
                Sandbox::despite_errors(&program, bounds(limits), api::add_natives, |_, _| {
                    Ok(None)
                })?;
            Ok((sandbox, [flaws, errors].concat()))
        },
    );
    let (sandbox, mut errors) = match opened {
        Ok(opened) => opened,
        Err(errors) => return Audit { errors, ..Audit::default() },
    };
    errors.sort();
    errors.dedup();
    let missing =
        wanted.iter().enumerate().filter_map(|(index, Function { pack, module, name })| {
            let pack = &packs[pack.index()].name;
            let absent = &**name != WHOLE
                && sandbox.has_loaded(pack, module)
                && sandbox.function(pack, module, name).is_none();
            absent.then(|| (index, sandbox.function_names(pack, module)))
        });
    Audit { errors, missing: missing.collect() }
}
