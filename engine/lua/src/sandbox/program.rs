//! Scripts that are compiled once for any number of VMs, and the names by which they require each other.

use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::Function;
use quarrel_rules::Name;

use super::compiler::bytecode::{Definition, Scanned};
use super::compiler::{Allowance, compile_all};
use super::error::ScriptError;
use super::guest::GUEST;

/// The pack whose modules any script may require, as `std.name`.
const STD: &str = "std";

/// Ends the name of the module that stands for its folder.
const INIT: &str = ".init";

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
pub type Dependencies = BTreeMap<Name, Vec<Name>>;

/// Compiled modules. A clone shares them.
#[derive(Clone)]
pub struct Program(Arc<Compiled>);

struct Compiled {
    /// Sorted by `chunk`, so that the order of the sources changes nothing.
    modules: Vec<Arc<Module>>,
    /// The indices of the modules that answer to each name, in any pack.
    by_name: BTreeMap<String, Vec<usize>>,
    /// Shared with the programs that add guests to this one.
    dependencies: Arc<Dependencies>,
}

pub(super) struct Module {
    pub source: Source,
    /// `pack:module`, its name inside the VM.
    pub chunk: String,
    pub code: Scanned,
    /// Why it must not be run, if it must not.
    pub error: Option<ScriptError>,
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
        let (modules, errors) =
            compile_all(sources.into_iter().collect(), None, &mut Allowance::default())?;
        Ok((Self::new(modules, dependencies.into()), errors))
    }

    /// These modules and some guests, which may define any global but the `reserved`.
    pub(crate) fn with_guests(
        &self,
        mut guests: Vec<Source>,
        reserved: &'static [&str],
        allowance: &mut Allowance,
    ) -> Result<Self, Vec<ScriptError>> {
        guests.iter_mut().for_each(|source| source.pack = GUEST.into());
        let (mut modules, errors) = compile_all(guests, Some(reserved), allowance)?;
        if !errors.is_empty() {
            return Err(errors);
        }
        modules.extend_from_slice(self.modules());
        modules.sort_by(|a, b| a.chunk.cmp(&b.chunk));
        Ok(Self::new(modules, self.0.dependencies.clone()))
    }

    fn new(modules: Vec<Arc<Module>>, dependencies: Arc<Dependencies>) -> Self {
        let mut by_name = BTreeMap::<String, Vec<usize>>::new();
        for (index, module) in modules.iter().enumerate() {
            let name = module.source.module.as_str();
            for name in [name].into_iter().chain(name.strip_suffix(INIT)) {
                by_name.entry(name.to_owned()).or_default().push(index);
            }
        }
        Self(Arc::new(Compiled { modules, by_name, dependencies }))
    }

    /// Guests depend on every pack but `std`, whose modules are always written with a prefix.
    fn depends_on(&self, pack: &str, other: &str) -> bool {
        let dependencies = &self.0.dependencies;
        if pack == GUEST {
            return other != STD && dependencies.contains_key(other);
        }
        dependencies.get(pack).is_some_and(|others| others.iter().any(|it| &**it == other))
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

    /// Like [`Program::find`], for a name as a script may write it: `lib/util`, or `lib` for `lib.init`.
    pub(super) fn locate(&self, pack: &str, name: &str) -> Option<usize> {
        let name = name.replace('/', ".");
        self.find(pack, &name).or_else(|| self.find(pack, &(name + INIT)))
    }

    /// The name by which its own pack requires a module, which is also its `...`.
    pub(super) fn required_as(&self, index: usize) -> String {
        let Source { pack, module, .. } = &self.modules()[index].source;
        let folder = module.strip_suffix(INIT).filter(|folder| self.find(pack, folder).is_none());
        let name = folder.unwrap_or(module);
        if pack == STD { format!("{STD}.{name}") } else { name.to_owned() }
    }

    /// The module that a path such as `./util` means in the module `from`.
    pub(super) fn resolve_relative(&self, from: usize, path: &str) -> Result<usize, String> {
        let Source { pack, module, .. } = &self.modules()[from].source;
        let own: Vec<&str> = module.split('.').collect();
        // To Luau, `lib/init.lua` is the module `lib`, and its neighbours are those of the folder.
        let depth = own.len() - usize::from(module.ends_with(INIT));
        let follow = |start: usize, path: &str| {
            let mut parts = own[..start].to_vec();
            for part in path.split('/') {
                match part {
                    "." | "" => {}
                    ".." => _ = parts.pop()?,
                    name => parts.push(name),
                }
            }
            self.locate(pack, &parts.join("."))
        };
        let found = match path.strip_prefix("@self") {
            Some(inner) => follow(depth, inner),
            None => follow(depth - 1, path).or_else(|| follow(own.len() - 1, path)),
        };
        found.ok_or_else(|| match without_ending(path) {
            Some(stem) => format!("no module is named `{path}`: did you mean `{stem}`?"),
            None => format!("no module is at `{path}`, starting from `{module}`"),
        })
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
        let is_visible =
            |owner: &str| owner == pack || owner == STD || self.depends_on(pack, owner);
        let found = if let Some((owner, module)) = name.split_once(':') {
            if !is_visible(owner) {
                return Err(format!("`{name}` is in `{owner}`, which `{pack}` does not depend on"));
            }
            self.locate(owner, module)
        } else if let Some(module) = name.strip_prefix("std.") {
            self.find(STD, module)
        } else if let Some(own) = self.locate(pack, name) {
            Some(own)
        } else {
            let owner = |index: &usize| &self.modules()[*index].source.pack;
            let named = self.0.by_name.get(&name.replace('/', ".")).into_iter().flatten().copied();
            let mut matches: Vec<_> = named.filter(|it| self.depends_on(pack, owner(it))).collect();
            // A pack may have both `lib` and `lib.init`, and they come in that order.
            matches.sort_by_key(owner);
            matches.dedup_by_key(|index| owner(index));
            if let [first, second, ..] = matches[..] {
                let [first, second] = [first, second].map(|index| &self.modules()[index].chunk);
                return Err(format!("`{name}` is ambiguous: write `{first}` or `{second}`"));
            }
            matches.pop()
        };
        found.ok_or_else(|| {
            let visible = self.modules().iter().filter(|module| is_visible(&module.source.pack));
            unknown_module(name, visible.map(|module| &**module))
        })
    }
}

pub(super) fn chunk_name(pack: &str, module: &str) -> String {
    format!("{pack}:{module}")
}

/// Whether `require` takes a name as a path from the module that calls it.
pub(super) fn is_relative(name: &str) -> bool {
    ["./", "../", "@self/"].iter().any(|start| name.starts_with(start))
}

fn without_ending(name: &str) -> Option<&str> {
    name.strip_suffix(".lua").or_else(|| name.strip_suffix(".luau"))
}

fn unknown_module<'a>(name: &str, visible: impl Iterator<Item = &'a Module>) -> String {
    // Comparing costs the product of the lengths, and nobody mistypes a name this long.
    const LONGEST: usize = 200;
    let meant = without_ending(name).unwrap_or(name);
    let nearest = visible
        .take_while(|_| name.len() <= LONGEST)
        .map(|module| match module.source.pack.as_str() {
            _ if name.contains(':') => module.chunk.clone(),
            STD => format!("{STD}.{}", module.source.module),
            _ => module.source.module.clone(),
        })
        .map(|known| (strsim::damerau_levenshtein(meant, &known), known))
        .filter(|(distance, known)| *distance <= known.len().div_ceil(2))
        .min();
    match nearest {
        Some((_, known)) => format!("no module is named `{name}`: did you mean `{known}`?"),
        None => format!("no module is named `{name}`"),
    }
}
