//! Compiles scripts once, for any number of VMs, and resolves the names that they require.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::{panic, thread};

use mlua::Function;

use super::bytecode::{self, Definition, Scanned};
use super::error::ScriptError;
use super::guest::GUEST;
use super::{rewrite, tokens};

/// The pack whose modules any script may require, as `std.name`.
const STD: &str = "std";

/// A syntax tree takes about a hundred times the memory of its text.
const MAX_SOURCE_BYTES: usize = 4 << 20;

/// Luau's compiler recurses to a bounded depth, but needs more stack than a caller may have.
const COMPILER_STACK_BYTES: usize = 64 << 20;

/// The text of one module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The pack that holds it.
    pub pack: String,
    /// `thorns`, or `ai.paths` for scripts/ai/paths.lua.
    pub module: String,
    /// The path that errors show. Scripts never see it, so it may differ between machines.
    pub file: String,
    /// With LF line ends and no byte-order mark.
    pub text: Arc<str>,
}

/// For each pack, the other packs whose modules it may require. A missing pack has none.
pub type Dependencies = BTreeMap<String, Vec<String>>;

/// Compiled modules. A clone shares them.
#[derive(Clone)]
pub struct Program(Arc<Compiled>);

struct Compiled {
    /// Sorted by `chunk`, so that the order of the sources changes nothing.
    modules: Vec<Arc<Module>>,
    dependencies: Dependencies,
}

pub(super) struct Module {
    pub source: Source,
    /// `pack:module`, its name inside the VM.
    pub chunk: String,
    pub code: Scanned,
    /// Why it must not be run, if it must not.
    pub flaw: Option<ScriptError>,
}

impl Program {
    /// Compiles every module, and reports the errors of them all.
    pub fn compile(
        sources: impl IntoIterator<Item = Source>,
        dependencies: Dependencies,
    ) -> Result<Self, Vec<ScriptError>> {
        let (program, errors) = Self::compile_despite_errors(sources, dependencies)?;
        if errors.is_empty() { Ok(program) } else { Err(errors) }
    }

    /// Like [`Program::compile`], but keeps the modules that have errors, as ones that fail to load.
    pub(crate) fn compile_despite_errors(
        sources: impl IntoIterator<Item = Source>,
        dependencies: Dependencies,
    ) -> Result<(Self, Vec<ScriptError>), Vec<ScriptError>> {
        let (modules, errors) = compile_aside(sources.into_iter().collect(), None)?;
        Ok((Self(Arc::new(Compiled { modules, dependencies })), errors))
    }

    /// These modules and some guests, which may define any global but the `reserved`.
    pub fn with_guests(
        &self,
        mut guests: Vec<Source>,
        reserved: &'static [&str],
    ) -> Result<Self, Vec<ScriptError>> {
        guests.iter_mut().for_each(|source| source.pack = GUEST.into());
        let (mut modules, errors) = compile_aside(guests, Some(reserved))?;
        if !errors.is_empty() {
            return Err(errors);
        }
        modules.extend_from_slice(self.modules());
        modules.sort_by(|a, b| a.chunk.cmp(&b.chunk));
        let mut dependencies = self.0.dependencies.clone();
        let packs = dependencies.keys().filter(|pack| *pack != STD).cloned().collect();
        dependencies.insert(GUEST.into(), packs);
        Ok(Self(Arc::new(Compiled { modules, dependencies })))
    }

    /// The source of every module.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.modules().iter().map(|module| &module.source)
    }

    /// Every module, with what its bytecode tells.
    pub(crate) fn scanned(&self) -> impl Iterator<Item = (&Source, &Scanned)> {
        self.modules().iter().map(|module| (&module.source, &module.code))
    }

    /// The module that `require(name)` means in `pack`, or a message that says why there is none.
    pub fn resolve(&self, pack: &str, name: &str) -> Result<&Source, String> {
        self.resolve_index(pack, name).map(|index| &self.modules()[index].source)
    }

    pub(super) fn modules(&self) -> &[Arc<Module>] {
        &self.0.modules
    }

    pub(super) fn find(&self, pack: &str, module: &str) -> Option<usize> {
        self.chunk(&chunk_name(pack, module))
    }

    pub(super) fn chunk(&self, chunk: &str) -> Option<usize> {
        self.modules().binary_search_by(|module| module.chunk.as_str().cmp(chunk)).ok()
    }

    /// Where a function is written. `None` unless that is in a pack's script.
    pub(super) fn definition(&self, function: &Function) -> Option<(&Module, &Definition)> {
        let info = function.info();
        let module = &*self.modules()[self.chunk(info.source?.strip_prefix('=')?)?];
        Some((module, module.code.definitions.get(info.line_defined?.checked_sub(1)?)?))
    }

    pub(super) fn resolve_index(&self, pack: &str, name: &str) -> Result<usize, String> {
        let others: BTreeSet<&str> =
            self.0.dependencies.get(pack).into_iter().flatten().map(String::as_str).collect();
        let is_visible = |owner: &str| owner == pack || owner == STD || others.contains(owner);
        let found = if let Some((owner, module)) = name.split_once(':') {
            if !is_visible(owner) {
                return Err(format!("`{name}` is in `{owner}`, which `{pack}` does not depend on"));
            }
            self.find(owner, module)
        } else if let Some(module) = name.strip_prefix("std.") {
            self.find(STD, module)
        } else if let Some(own) = self.find(pack, name) {
            Some(own)
        } else {
            let mut matches = others.iter().filter_map(|owner| self.find(owner, name));
            let first = matches.next();
            if let (Some(first), Some(second)) = (first, matches.next()) {
                let [first, second] = [first, second].map(|index| &self.modules()[index].chunk);
                return Err(format!("`{name}` is ambiguous: write `{first}` or `{second}`"));
            }
            first
        };
        found.ok_or_else(|| {
            let visible = self.modules().iter().filter(|module| is_visible(&module.source.pack));
            unknown_module(name, visible.map(|module| &**module))
        })
    }
}

fn chunk_name(pack: &str, module: &str) -> String {
    format!("{pack}:{module}")
}

fn unknown_module<'a>(name: &str, visible: impl Iterator<Item = &'a Module>) -> String {
    let nearest = visible
        .map(|module| match module.source.pack.as_str() {
            _ if name.contains(':') => module.chunk.clone(),
            STD => format!("{STD}.{}", module.source.module),
            _ => module.source.module.clone(),
        })
        .map(|known| (strsim::damerau_levenshtein(name, &known), known))
        .filter(|(distance, known)| *distance <= known.len().div_ceil(2))
        .min();
    match nearest {
        Some((_, known)) => format!("no module is named `{name}`: did you mean `{known}`?"),
        None => format!("no module is named `{name}`"),
    }
}

/// The globals that modules may not assign. `None` stands for all.
type Reserved = Option<&'static [&'static str]>;

/// Modules, flawed ones included, and their errors.
type Batch = (Vec<Arc<Module>>, Vec<ScriptError>);

/// Compiles on a thread with enough stack.
fn compile_aside(mut sources: Vec<Source>, reserved: Reserved) -> Result<Batch, Vec<ScriptError>> {
    sources.sort_by_cached_key(|source| chunk_name(&source.pack, &source.module));
    let compiler = thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
    let compiler = compiler.spawn(move || compile_all(sources, reserved)).map_err(|error| {
        let message = format!("the script compiler could not start: {error}");
        vec![ScriptError { message, machine_dependent: true, ..ScriptError::default() }]
    })?;
    Ok(compiler.join().unwrap_or_else(|bug| panic::resume_unwind(bug)))
}

fn compile_all(sources: Vec<Source>, reserved: Reserved) -> Batch {
    let mut modules: Vec<Arc<Module>> = Vec::new();
    let mut errors = Vec::new();
    for source in sources {
        let chunk = chunk_name(&source.pack, &source.module);
        if let Some(twin) = modules.last().filter(|last| last.chunk == chunk) {
            let message = format!("{} is also the module `{}`", twin.source.file, source.module);
            errors.push(ScriptError::at(&source, None, message));
        }
        let earlier = errors.len();
        let code = compile_one(&source).map_err(|error| errors.push(error)).unwrap_or_default();
        errors.extend(code.global_writes.iter().filter_map(|(line, name)| {
            let message = match reserved {
                None => format!(
                    "`{name}` is a global, and globals are read-only: declare it with \
                             `local`, or keep what changes in `ctx.state`"
                ),
                Some(names) if names.contains(&name.as_str()) => {
                    format!("`{name}` cannot be replaced: set its fields inside `update`")
                }
                Some(_) => return None,
            };
            Some(ScriptError::at(&source, Some(*line), message))
        }));
        modules.push(Arc::new(Module { source, chunk, code, flaw: errors.get(earlier).cloned() }));
    }
    errors.sort();
    (modules, errors)
}

fn compile_one(source: &Source) -> Result<Scanned, ScriptError> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let message = format!("a script may be at most {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(ScriptError::at(source, None, message));
    }
    // Luau would take it for the end of the script, even in a comment.
    if let Some((before, _)) = source.text.split_once('\0') {
        let line = before.matches('\n').count() as u32 + 1;
        return Err(ScriptError::at(source, Some(line), "a script cannot hold a NUL byte"));
    }
    let tokens = tokens::read(source)?;
    let compile = |text| bytecode::compile(text).map_err(|error| syntax_error(source, error));
    // The original goes first, so that syntax errors speak of what the modder wrote.
    compile(&source.text)?;
    let bytecode = compile(&rewrite::rewrite(source, &tokens)?)?;
    bytecode::scan(&bytecode).ok_or_else(|| {
        ScriptError::at(source, None, "this script uses an unsupported Luau feature")
    })
}

fn syntax_error(source: &Source, error: mlua::Error) -> ScriptError {
    let text = match error {
        mlua::Error::SyntaxError { message, .. } => message,
        other => other.to_string(),
    };
    match text.split_once(": ").and_then(|(line, rest)| Some((line.parse().ok()?, rest))) {
        Some((line, message)) => ScriptError::at(source, Some(line), message),
        None => ScriptError::at(source, None, text.as_str()),
    }
}
