//! What names mean, from the pack that wrote them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use quarrel_rules::{Id, Kind, Name, NameError, Names, Pack, STD};

use crate::diagnostics::report::{Report, Span, did_you_mean, suggest};
use crate::syntax::tree::Node;

/// The name of the last pack, which holds what a scenario defines.
pub const SCENARIO: &str = "scenario";

/// A Lua function: its pack, module and name.
pub type FunctionKey = (Id<Pack>, Name, Name);

#[derive(Default)]
pub struct Scope {
    pub report: Report,
    /// The limit on what patches write.
    pub pack_bytes: u64,
    /// The definitions that a match can use.
    pub names: Names,
    /// Those and the abstract ones: whatever can be extended or patched.
    pub written: Names,
    /// The packs that have each bare name in `written`.
    pub holders: HashMap<(Kind, Name), Vec<Id<Pack>>>,
    /// The scenario's pack, and the pack that its file lies in.
    pub scenario: Option<(Id<Pack>, Option<Id<Pack>>)>,
    /// The packs that have each Lua module.
    pub modules: BTreeMap<Name, Vec<Id<Pack>>>,
    /// The words in files that did not parse. Such a file may be what defines a missing name.
    pub unparsed: Option<HashSet<String>>,
    /// A scenario may go on using old names, since a recording holds one that nobody can edit.
    pub renamed: RefCell<crate::Renamed>,
    /// Each as `pack/name`: those that a patch selects, and that are not being loaded.
    pub patched_scenarios: RefCell<BTreeSet<String>>,
    pub tags: RefCell<IndexSet<Name>>,
    /// With where each was first named.
    pub functions: RefCell<IndexMap<FunctionKey, Span>>,
    /// The functions that were named in place of a brain.
    pub brains: RefCell<IndexMap<usize, Node>>,
    /// What has been resolved since this was last emptied.
    pub resolved: RefCell<Vec<(Kind, usize)>>,
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// A name without its pack.
pub fn bare(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, bare)| bare)
}

impl Scope {
    pub fn pack_at(&self, span: Span) -> Id<Pack> {
        self.report.files.get(span.file).pack
    }

    pub fn pack_name(&self, pack: Id<Pack>) -> &Name {
        &self.names.packs[pack.index()].name
    }

    /// The packs whose names `from` may use, itself and `std` included, in load order.
    pub fn visible(&self, from: Id<Pack>) -> Vec<Id<Pack>> {
        let mut packs = vec![Id::default()];
        packs.extend(&self.names.packs[from.index()].sees);
        packs.push(from);
        packs.dedup();
        packs
    }

    /// Whether `name` may be missing only because a file did not parse.
    pub fn may_be_in_unparsed_file(&self, name: &str) -> bool {
        self.unparsed.as_ref().is_some_and(|lost| words(bare(name)).all(|word| lost.contains(word)))
    }

    /// The packs whose own meaning of a bare name wins for `from`, best first.
    fn preferred(&self, from: Id<Pack>) -> impl Iterator<Item = Id<Pack>> {
        let home = self.scenario.filter(|(pack, _)| *pack == from).and_then(|(_, home)| home);
        std::iter::once(from).chain(home)
    }

    /// Which of the packs that hold something called `name` is meant at `span`.
    pub fn choose(
        &self,
        name: &str,
        holders: &[Id<Pack>],
        span: Span,
    ) -> Result<Id<Pack>, NameError> {
        let from = self.pack_at(span);
        let prefix = name.split_once(':').map(|(pack, _)| pack);
        let fits = |pack: &Id<Pack>| prefix.is_none_or(|prefix| prefix == &**self.pack_name(*pack));
        let holders: Vec<_> = holders.iter().copied().filter(fits).collect();
        if let Some(own) = self.preferred(from).find(|pack| holders.contains(pack)) {
            return Ok(own);
        }
        let seen: Vec<_> = holders.iter().filter(|&&p| self.names.sees(Some(from), p)).collect();
        match (&seen[..], holders.first()) {
            ([only], _) => Ok(**only),
            ([], Some(&hidden)) => Err(NameError::NotADependency(self.pack_name(hidden).clone())),
            ([], None) => Err(NameError::Unknown { nearest: None }),
            _ => Err(NameError::Ambiguous(
                seen.iter()
                    .map(|&&pack| format!("{}:{name}", self.pack_name(pack)).into())
                    .collect(),
            )),
        }
    }

    /// Reports why `name` is no `what`, in the words used for definitions.
    pub fn refuse(&self, what: &str, name: &str, error: &NameError, span: Span) {
        let (message, mut help) = error.explain(Kind::Unit, name);
        if let NameError::Unknown { nearest: Some(meant) } = error {
            help = Some(did_you_mean(name, meant));
        }
        self.report.error(span, message.replacen(Kind::Unit.key(), what, 1), help);
    }

    fn look_up(&self, names: &Names, kind: Kind, name: &str, span: Span) -> Option<usize> {
        // Failing is slow, since it looks for the nearest name.
        let hopeless = || {
            self.may_be_in_unparsed_file(name)
                && !self.holders.contains_key(&(kind, bare(name).into()))
        };
        if self.report.would_drop_error(span) || hopeless() {
            return None;
        }
        let from = self.pack_at(span);
        let mut found = names.resolve_index(kind, name, Some(from));
        if let (Err(NameError::Ambiguous(_)), Some(home)) = (&found, self.preferred(from).nth(1)) {
            found = names.resolve_index(kind, name, Some(home)).or(found);
        }
        if matches!(found, Err(NameError::Unknown { .. }))
            && self.scenario.is_some_and(|(own, _)| own == from)
        {
            let renamed = self.renamed.borrow();
            let mut olds = renamed
                .iter()
                .filter(|((of, old), _)| *of == kind && [&**old, bare(old)].contains(&name));
            found = olds.next().map_or(found, |(_, new)| names.resolve_index(kind, new, None));
        }
        match &found {
            Ok(_) => {}
            Err(NameError::Unknown { .. })
                if self.written.resolve_index(kind, name, Some(from)).is_ok() =>
            {
                let message = format!("the {} `{name}` is abstract", kind.key());
                self.report.error(span, message, Some("it can only be extended".into()));
            }
            // Newcomers expect a unit's `stats` to declare them.
            Err(NameError::Unknown { nearest: None }) if kind == Kind::Stat => {
                let help = format!("declare it as [stat.{name}]");
                self.report.error(span, format!("no stat is named `{name}`"), Some(help));
            }
            Err(error) => self.refuse(kind.key(), name, error, span),
        }
        found.ok()
    }

    /// The index in `names` of the definition named at `span`, or `None` once that is reported.
    pub fn resolve(&self, kind: Kind, name: &str, span: Span) -> Option<usize> {
        let found = self.look_up(&self.names, kind, name, span);
        found.inspect(|&index| self.resolved.borrow_mut().push((kind, index)))
    }

    /// Runs `read`, and adds the definitions that it resolves to `named`.
    pub fn recording_references<T>(
        &self,
        named: &mut Vec<(Kind, usize)>,
        read: impl FnOnce() -> T,
    ) -> T {
        self.resolved.borrow_mut().clear();
        let result = read();
        named.append(&mut self.resolved.borrow_mut());
        result
    }

    /// Likewise, for a node that should be a name. Reading reports one that is not.
    pub fn resolve_node(&self, kind: Kind, node: &Node) -> Option<usize> {
        self.resolve(kind, node.text()?, node.span)
    }

    /// Likewise, in `written`.
    pub fn resolve_written(&self, kind: Kind, name: &str, span: Span) -> Option<usize> {
        self.look_up(&self.written, kind, name, span)
    }

    pub fn tag(&self, name: &Name) -> usize {
        self.tags.borrow_mut().insert_full(name.clone()).0
    }

    /// The index of the function named at `span`. Only the host can tell whether its module has it.
    pub fn function(&self, name: &str, span: Span) -> Option<usize> {
        let Some((module, function)) =
            name.rsplit_once('.').filter(|(module, name)| !module.is_empty() && !name.is_empty())
        else {
            let help = "write `module.function`, for a function in scripts/module.lua";
            self.report.error(span, format!("`{name}` names no Lua function"), Some(help.into()));
            return None;
        };
        let id = module.strip_prefix("std.").map_or(module.into(), |rest| format!("{STD}:{rest}"));
        let holders_of = |module: &str| self.modules.get(module).map_or(&[][..], |packs| packs);
        let (plain, init) = (holders_of(bare(&id)), format!("{}.init", bare(&id)));
        let only_init = holders_of(&init).iter().filter(|pack| !plain.contains(pack));
        let holders = plain.iter().chain(only_init).copied();
        // The modules of `std` are always written with their prefix.
        let holders: Vec<_> = holders.filter(|pack| pack.index() > 0 || id.contains(':')).collect();
        match self.choose(&id, &holders, span) {
            Ok(pack) => {
                let mut functions = self.functions.borrow_mut();
                let module = if plain.contains(&pack) { bare(&id) } else { &init };
                let entry = functions.entry((pack, module.into(), function.into()));
                let index = entry.index();
                entry.or_insert(span);
                return Some(index);
            }
            Err(NameError::Unknown { .. }) if !self.report.would_drop_error(span) => {
                let help = suggest(module, self.modules_seen(span).iter().map(String::as_str))
                    .unwrap_or_else(|| {
                        format!("expected scripts/{}.lua", bare(&id).replace('.', "/"))
                    });
                self.report.error(span, format!("no Lua module is named `{module}`"), Some(help));
            }
            Err(error) => self.refuse("Lua module", module, &error, span),
        }
        None
    }

    fn modules_seen(&self, span: Span) -> Vec<String> {
        let all =
            self.modules.iter().flat_map(|(name, packs)| packs.iter().map(move |p| (name, *p)));
        all.filter(|(_, pack)| self.names.sees(Some(self.pack_at(span)), *pack))
            .map(
                |(name, pack)| {
                    if pack.index() == 0 { format!("{STD}.{name}") } else { name.to_string() }
                },
            )
            .collect()
    }

    /// The index of the brain that `node` names. A function's name stands for a brain that calls it.
    pub fn brain(&self, name: &str, node: &Node) -> Option<usize> {
        if !name.contains('.') {
            return self.resolve(Kind::Brain, name, node.span);
        }
        let function = self.function(name, node.span)?;
        let mut brains = self.brains.borrow_mut();
        let entry = brains.entry(function);
        let index = self.names.labels(Kind::Brain).len() + entry.index();
        entry.or_insert_with(|| node.clone());
        Some(index)
    }
}
