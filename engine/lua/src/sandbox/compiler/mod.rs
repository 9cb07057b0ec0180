//! Compiles scripts within limits on size, stack and time.
//!
//! Only Luau parses them. What must run differently is patched in the bytecode that it gives.

pub(super) mod bytecode;
mod detour;
mod encoding;
pub(super) mod habits;
mod lexer;
mod marks;
mod opcode;
pub(super) mod optimiser;
mod patch;
mod stretch;
pub(super) mod tokens;

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use self::bytecode::{Scanned, Unfit};
use self::tokens::Token;
use super::error::ScriptError;
use super::program::{Module, Source, chunk_name};

/// A syntax tree takes about a hundred times the memory of its text.
const MAX_SOURCE_BYTES: usize = 4 << 20;

/// What is kept of a compiled script can be some tens of times its text.
const MAX_TOTAL_BYTES: usize = 16 << 20;

/// The last resort against work that the text does not show, such as names whose hashes collide.
const MAX_TIME: Duration = Duration::from_secs(20);

/// Luau's compiler recurses to a bounded depth, but needs more stack than a caller may have.
const COMPILER_STACK_BYTES: usize = 64 << 20;

/// The words of code that patches may add: so many to any script, and so many more for each byte.
const PATCH_WORDS: (usize, usize) = (4096, 4);

/// How many of one module's assignments to globals are reported.
const MOST_REPORTED: usize = 100;

/// The globals that modules may not assign. `None` stands for all.
type Reserved = Option<&'static [&'static str]>;

/// Modules, flawed ones included, and their errors.
type Batch = (Vec<Arc<Module>>, Vec<ScriptError>);

/// What is left for the scripts that are compiled together.
pub(crate) struct Allowance {
    /// `None` once a script has not fitted.
    bytes: Option<usize>,
    pub(super) time: Duration,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { bytes: Some(MAX_TOTAL_BYTES), time: MAX_TIME }
    }
}

impl Allowance {
    pub fn is_spent(&self) -> bool {
        self.bytes.is_none() || self.time.is_zero()
    }

    fn admit(&mut self, source: &Source) -> Result<(), ScriptError> {
        // A larger one is refused by itself, unread.
        let size = Some(source.text.len()).filter(|&size| size <= MAX_SOURCE_BYTES).unwrap_or(0);
        self.bytes = self.bytes.and_then(|left| left.checked_sub(size));
        if self.bytes.is_some() {
            return Ok(());
        }
        let message =
            format!("with this one, scripts come to more than {} MiB", MAX_TOTAL_BYTES >> 20);
        Err(ScriptError::at(source, None, message))
    }
}

/// Compiles on a thread with enough stack. It fails as a whole only if the allowance runs out, or
/// the thread cannot start.
pub(super) fn compile_all(
    mut sources: Vec<Source>,
    reserved: Reserved,
    allowance: &mut Allowance,
) -> Result<Batch, Vec<ScriptError>> {
    sources.sort_by_cached_key(|source| chunk_name(&source.pack, &source.module));
    sources.iter().try_for_each(|source| allowance.admit(source)).map_err(|error| vec![error])?;
    let results = on_own_thread(&sources, &mut allowance.time).map_err(|error| vec![error])?;

    let (mut modules, mut errors) = Batch::default();
    for (source, result) in sources.into_iter().zip(results) {
        let chunk = chunk_name(&source.pack, &source.module);
        if let Some(twin) = modules.last().filter(|last| last.chunk == chunk) {
            let message = format!("{} is also the module `{}`", twin.source.file, source.module);
            errors.push(ScriptError::at(&source, None, message));
        }
        let earlier = errors.len();
        let code = result.map_err(|found| errors.extend(found)).unwrap_or_default();
        let refused = code.global_writes.iter().filter_map(|(line, name)| {
            Some(ScriptError::at(&source, Some(*line), objection_to_global(name, reserved)?))
        });
        errors.extend(refused.take(MOST_REPORTED));
        modules.push(Arc::new(Module { source, chunk, code, error: errors.get(earlier).cloned() }));
    }
    errors.sort();
    Ok((modules, errors))
}

fn objection_to_global(name: &str, reserved: Reserved) -> Option<String> {
    match reserved {
        None => Some(format!(
            "`{name}` is a global, and globals are read-only: declare it with `local`, or keep what \
             changes in `ctx.state`"
        )),
        Some(names) if names.contains(&name) => {
            Some(format!("`{name}` cannot be replaced: set its fields inside `update`"))
        }
        Some(_) => None,
    }
}

/// Luau's compiler cannot be interrupted. When time runs out, the thread is left to finish the
/// script that it is at, and starts no other.
fn on_own_thread(
    sources: &[Source],
    time_left: &mut Duration,
) -> Result<Vec<Result<Scanned, Vec<ScriptError>>>, ScriptError> {
    let ((sender, receiver), queue) = (mpsc::channel(), sources.to_vec());
    let work = move || {
        let _locale = crate::PlainLocale::enter();
        queue.iter().all(|source| sender.send(compile_one(source)).is_ok())
    };
    let builder = thread::Builder::new().name("lua-compiler".into());
    let compiler = builder.stack_size(COMPILER_STACK_BYTES).spawn(work).map_err(|error| {
        let message = format!("the script compiler could not start: {error}");
        ScriptError { message, machine_dependent: true, ..ScriptError::default() }
    })?;
    let mut results = Vec::new();
    for source in sources {
        let began = Instant::now();
        let received = receiver.recv_timeout(*time_left);
        *time_left = time_left.saturating_sub(began.elapsed());
        match received {
            Ok(result) if !time_left.is_zero() => results.push(result),
            Err(RecvTimeoutError::Disconnected) => break,
            _ => {
                let seconds = MAX_TIME.as_secs();
                let message = format!("compiling scripts ran past the time limit of {seconds} s");
                let error = ScriptError::at(source, None, message);
                return Err(ScriptError { machine_dependent: true, ..error });
            }
        }
    }
    compiler.join().unwrap_or_else(|bug| panic::resume_unwind(bug));
    Ok(results)
}

fn compile_one(source: &Source) -> Result<Scanned, Vec<ScriptError>> {
    let refuse = |line, message: &str| vec![ScriptError::at(source, line, message)];
    if source.text.len() > MAX_SOURCE_BYTES {
        return Err(refuse(
            None,
            &format!("a script may be at most {} MiB", MAX_SOURCE_BYTES >> 20),
        ));
    }
    // Luau would take it for the end of the script.
    if let Some((before, _)) = source.text.split_once('\0') {
        let line = before.matches('\n').count() as u32 + 1;
        return Err(refuse(Some(line), "a script cannot hold a NUL byte"));
    }
    let tokens = tokens::read(source).map_err(|error| vec![error])?;
    let (bare, optimisation) = (tokens::only(source, &tokens), optimiser::affordable(&tokens));
    let compile = |text: &str, distrusted: &[&str]| {
        let compiled = bytecode::compile(text, optimisation, distrusted);
        compiled.map_err(|error| syntax_errors(source, &tokens, error))
    };
    let room = PATCH_WORDS.0 + PATCH_WORDS.1 * source.text.len();
    let scan = |compiled: Vec<u8>| {
        bytecode::scan(&compiled, room).map_err(|unfit| match unfit {
            Unfit::Layout => refuse(None, "this script uses an unsupported Luau feature"),
            Unfit::Crowded(line) => refuse(
                Some(line),
                "too much is packed around this `%`, `^` or loop: split the function up",
            ),
        })
    };
    // The original goes first, so that syntax errors speak of what the modder wrote.
    let original = compile(&bare, &[])?;
    let marked = marks::add(source, &bare, &tokens).map_err(|error| vec![error])?;
    let scanned = scan(marked.as_ref().map_or(Ok(original), |text| compile(text, &[]))?)?;
    match scanned.overlooked_libraries().as_slice() {
        [] => Ok(scanned),
        libraries => scan(compile(marked.as_ref().unwrap_or(&bare), libraries)?),
    }
}

/// Luau's own error, unless the script was written for another Lua.
fn syntax_errors(source: &Source, tokens: &[Token], error: mlua::Error) -> Vec<ScriptError> {
    let text = match error {
        mlua::Error::SyntaxError { message, .. } => message,
        other => other.to_string(),
    };
    let place = text.split_once(": ").and_then(|(line, rest)| Some((line.parse().ok()?, rest)));
    let Some((line, message)) = place else {
        return vec![ScriptError::at(source, None, text.as_str())];
    };
    let found = habits::find(tokens, line).unwrap_or_else(|| vec![(line, message.to_owned())]);
    found.into_iter().map(|(line, message)| ScriptError::at(source, Some(line), message)).collect()
}
