//! `[option.NAME]`: typed values that a pack declares, and that later packs may choose.

use std::collections::HashMap;
use std::sync::Arc;

use quarrel_rules::{Fixed, Id, Name, NameError, Pack};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Diagnostic;
use crate::diagnostics::report::{Span, suggest_or_list};
use crate::syntax::tree::{History, Node, Op, Value};
use crate::typed::read::Reader;
use crate::typed::scope::{Scope, bare};

/// The top-level key of options, and the only key of a table that stands for one's value.
pub const OPTION: &str = "option";

/// A value that a later pack, a scenario or `--set` may choose. Content uses it as
/// `{ option = "NAME" }`, or in the `when` of a patch or a ban.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    /// What it holds.
    #[serde(rename = "type")]
    kind: OptionKind,
    /// Its value where nothing chooses another.
    #[serde(rename = "default")]
    _default: serde_json::Value,
    /// A sentence for admins.
    description: Option<String>,
    /// The least number allowed.
    min: Option<Fixed>,
    /// The greatest number allowed.
    max: Option<Fixed>,
    /// The words allowed. Without it, any.
    choices: Option<Vec<String>>,
}

/// What an option holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum OptionKind {
    /// `true` or `false`.
    Bool,
    /// A number with no fraction.
    Whole,
    Number,
    Text,
}

impl Declaration {
    /// What it may be, such as "a whole number from 1 to 9".
    pub fn allowed(&self) -> String {
        let bounds = match (self.min, self.max) {
            (Some(min), Some(max)) => format!(" from {min} to {max}"),
            (Some(min), None) => format!(" of at least {min}"),
            (None, Some(max)) => format!(" of at most {max}"),
            (None, None) => String::new(),
        };
        match (self.kind, &self.choices) {
            (OptionKind::Bool, _) => "`true` or `false`".into(),
            (OptionKind::Whole, _) => format!("a whole number{bounds}"),
            (OptionKind::Number, _) => format!("a number{bounds}"),
            (OptionKind::Text, Some(choices)) => format!("one of `{}`", choices.join("`, `")),
            (OptionKind::Text, None) => "text".into(),
        }
    }

    fn allows(&self, node: &Node) -> bool {
        let within = |number: Fixed| {
            self.min.is_none_or(|min| min <= number) && self.max.is_none_or(|max| number <= max)
        };
        match (self.kind, &node.value) {
            (OptionKind::Bool, Value::Bool(_)) => true,
            (OptionKind::Whole, Value::Whole(_)) | (OptionKind::Number, _) => {
                node.number().is_some_and(within)
            }
            (OptionKind::Text, Value::Text(text)) => {
                self.choices.as_ref().is_none_or(|all| all.iter().any(|choice| **choice == **text))
            }
            _ => false,
        }
    }

    /// The keys that its type has no use for.
    fn inapplicable_keys(&self) -> &'static [&'static str] {
        match self.kind {
            OptionKind::Bool => &["min", "max", "choices"],
            OptionKind::Whole | OptionKind::Number => &["choices"],
            OptionKind::Text => &["min", "max"],
        }
    }
}

/// An option that a pack declares.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PackOption {
    /// Its name, with its pack's only if another has it too.
    pub name: String,
    /// The pack that declares it.
    pub pack: String,
    /// Its value, after all packs and settings.
    pub value: serde_json::Value,
    /// What it may be, in words.
    pub allowed: String,
    /// What it does.
    pub description: Option<String>,
}

#[derive(Debug)]
pub struct Declared {
    pub pack: Id<Pack>,
    pub name: Name,
    /// `None` once its errors are reported.
    pub declaration: Option<Declaration>,
    /// Its latest value, which leads to the earlier ones.
    pub value: Node,
}

impl Declared {
    /// Whether it may have the value `node`. If not, that is reported.
    fn check_value(&self, node: &Node, scope: &Scope) -> bool {
        let Some(declaration) = &self.declaration else { return false };
        let allowed = declaration.allows(node);
        if !allowed {
            let (name, wanted, found) = (&self.name, declaration.allowed(), node.describe());
            let message = format!("the option `{name}` must be {wanted}, but this is {found}");
            scope.report.error(node.span, message, None);
        }
        allowed
    }
}

#[derive(Debug, Default)]
pub struct Options {
    pub all: Vec<Declared>,
    /// Indices into `all`, by bare name.
    by_name: HashMap<Name, Vec<usize>>,
}

impl Options {
    /// From the entries of every `option` table, in load order. A table declares an option, and
    /// anything else chooses its value.
    pub fn read(entries: &[(Name, Node)], scope: &Scope, history: &mut History) -> Self {
        let mut options = Self::default();
        let (declared, chosen): (Vec<_>, Vec<_>) =
            entries.iter().partition(|(_, node)| node.table().is_some());
        declared.into_iter().for_each(|(name, node)| options.declare(name, node, scope));
        for (name, node) in chosen {
            let Some(index) = options.resolve(name, node.key, scope) else { continue };
            let option = &mut options.all[index];
            if option.check_value(node, scope) {
                warn_of_conflicting_set(option, node, scope);
                history.replace(&mut option.value, node, Op::Set);
            }
        }
        options
    }

    fn declare(&mut self, name: &Name, node: &Node, scope: &Scope) {
        let (pack, report) = (scope.pack_at(node.key), &scope.report);
        if name.is_empty() || name.contains([':', '.', '*']) {
            return report.error(node.key, "a name cannot be empty or hold `:`, `.` or `*`", None);
        }
        if let Some(first) =
            self.named(name).iter().map(|&index| &self.all[index]).find(|it| it.pack == pack)
        {
            let first = report.files.place(first.value.span);
            let message = format!("the option `{name}` is declared twice: here, and at {first}");
            return report.error(node.key, message, None);
        }
        let declaration: Option<Declaration> = Reader::without_names(report).read(node);
        for key in declaration.iter().flat_map(Declaration::inapplicable_keys) {
            if let Some(unusable) = node.get(key) {
                report.error(unusable.key, format!("an option of this type has no `{key}`"), None);
            }
        }
        let value = node.get("default").unwrap_or(node).clone();
        let option = Declared { pack, name: name.clone(), declaration, value };
        option.check_value(&option.value, scope);
        self.by_name.entry(name.clone()).or_default().push(self.all.len());
        self.all.push(option);
    }

    /// The indices of those with this bare name.
    fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The index of the option named at `span`, or `None` once that is reported.
    fn resolve(&self, name: &str, span: Span, scope: &Scope) -> Option<usize> {
        let named = self.named(bare(name));
        let holders: Vec<_> = named.iter().map(|&index| self.all[index].pack).collect();
        match scope.choose(name, &holders, span) {
            Ok(pack) => return named.iter().copied().find(|&index| self.all[index].pack == pack),
            Err(NameError::Unknown { .. }) if scope.may_be_in_unparsed_file(name) => {}
            Err(NameError::Unknown { .. }) if !scope.report.would_drop_error(span) => {
                let help = suggest_or_list(name, self.all.iter().map(|option| &*option.name));
                scope.report.error(span, format!("no option is named `{name}`"), help);
            }
            Err(error) => scope.refuse(OPTION, name, &error, span),
        }
        None
    }

    /// Puts values in place of each `{ option = "NAME" }` within `node`.
    pub fn fill(&self, node: &mut Node, scope: &Scope) {
        if let Some((name, span)) = reference(node) {
            if let Some(index) = self.resolve(name, span, scope) {
                // A value that nobody chose is the doing of the line that uses it.
                let value = &self.all[index].value;
                let span = if value.before.is_some() { value.span } else { node.span };
                *node = Node { key: node.key, span, ..value.clone() };
            }
            return;
        }
        // Looking first leaves the shared parts of most trees uncopied.
        if !has_reference(node) {
            return;
        }
        match &mut node.value {
            Value::List(list) => Arc::make_mut(list).iter_mut().for_each(|it| self.fill(it, scope)),
            Value::Table(table) => {
                Arc::make_mut(table).values_mut().for_each(|it| self.fill(it, scope));
            }
            _ => {}
        }
    }

    /// Takes the `when` from a patch or a ban, and returns whether all of it holds.
    pub fn take_condition(&self, patch: &mut Node, scope: &Scope) -> bool {
        let Some(when) = patch.take("when") else { return true };
        if when.table().is_none() {
            let help = "write it as in `when.sudden_death = true`".to_string();
            scope.report.error(when.span, "`when` must be a table of options", Some(help));
            return false;
        }
        let holds = |(name, wanted): &(&Name, &Node)| {
            let option = self.resolve(name, wanted.key, scope).map(|index| &self.all[index]);
            option.is_some_and(|it| {
                it.check_value(wanted, scope) && it.value.to_json() == wanted.to_json()
            })
        };
        // Every entry is looked at, so that a misspelling is reported whatever the others are.
        when.entries().filter(holds).count() == when.entries().count()
    }

    /// Each option, with what it may be and what it is.
    pub fn describe(&self, packs: &[Pack]) -> Vec<PackOption> {
        let describe = |option: &Declared| {
            let declaration = option.declaration.as_ref()?;
            Some(PackOption {
                name: self.shown(option, packs),
                pack: packs[option.pack.index()].name.to_string(),
                value: option.value.to_json(),
                allowed: declaration.allowed(),
                description: declaration.description.clone(),
            })
        };
        self.all.iter().filter_map(describe).collect()
    }

    /// The value of the option that output calls `name`, or whose full id that is.
    pub fn value(&self, name: &str, packs: &[Pack]) -> Result<&Node, Box<Diagnostic>> {
        let shown: Vec<_> = self.all.iter().map(|option| self.shown(option, packs)).collect();
        let full =
            |option: &Declared| format!("{}:{}", packs[option.pack.index()].name, option.name);
        let found =
            self.all.iter().zip(&shown).find(|(it, shown)| *shown == name || full(it) == name);
        found.map(|(option, _)| &option.value).ok_or_else(|| {
            let help = suggest_or_list(name, shown.iter().map(String::as_str));
            Diagnostic::error(format!("no option is named `{name}`"), help).into()
        })
    }

    /// As output spells it: with its pack only if another has the name.
    pub fn shown(&self, option: &Declared, packs: &[Pack]) -> String {
        match self.named(&option.name).len() {
            1 => option.name.to_string(),
            _ => format!("{}:{}", packs[option.pack.index()].name, option.name),
        }
    }
}

/// The name in `{ option = "NAME" }`.
fn reference(node: &Node) -> Option<(&Name, Span)> {
    let only = node.table().filter(|table| table.len() == 1)?.get(OPTION)?;
    Some((only.text()?, only.span))
}

fn has_reference(node: &Node) -> bool {
    let mut inner = node.entries().map(|(_, inner)| inner).chain(node.list().unwrap_or_default());
    reference(node).is_some() || inner.any(has_reference)
}

fn warn_of_conflicting_set(option: &Declared, node: &Node, scope: &Scope) {
    let (first, second) = (scope.pack_at(option.value.span), scope.pack_at(node.span));
    if !scope.names.sees(Some(second), first) {
        let (first, second, name) = (scope.pack_name(first), scope.pack_name(second), &option.name);
        let message = format!("`{first}` and `{second}` both set the option `{name}`");
        let place = scope.report.files.place(option.value.span);
        let help = format!("this one loads later, and wins over {place}");
        scope.report.warn(node.key, message, Some(help));
    }
}
