//! `--set PATH=VALUE`: one option or field, set from outside after all packs.

use std::sync::Arc;

use quarrel_rules::Name;
use serde::{Deserialize, Serialize};
use toml::de::DeValue;

use crate::merge::options::OPTION;
use crate::syntax::tree::{Node, Op, Table, Value};
use crate::typed::programs::quoted;
use crate::typed::scope::Scope;

/// What diagnostics and histories give as the pack and the file of a setting.
pub const ORIGIN: &str = "--set";

/// A value for an option or a field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting {
    /// `option.NAME`, `rules.FIELD`, `KIND.NAME.FIELD` or `scenario.NAME.FIELD`.
    pub path: String,
    /// As TOML.
    pub value: String,
}

/// What a setting does.
pub enum Effect {
    Option(Name, Node),
    Patch(Node),
}

impl Setting {
    /// A `path` of one word is an option's name, and a `value` that is no TOML is text.
    pub fn new(path: &str, value: &str) -> Self {
        let (path, value) = (path.trim(), value.trim());
        // What only begins like TOML is left for the parser to explain.
        let is_attempt = value.starts_with(|c: char| c.is_ascii_digit() || "[{\"'".contains(c))
            && !value.contains(['\n', '\r']);
        let is_toml = is_attempt || DeValue::parse(value).is_ok();
        Self {
            path: if path.contains('.') { path.into() } else { format!("{OPTION}.{path}") },
            value: if is_toml { value.into() } else { quoted(value) },
        }
    }

    /// As a line of TOML, which is what diagnostics show.
    pub(crate) fn text(&self) -> Arc<str> {
        let is_bare = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        let key = |step: &str| match !step.is_empty() && step.chars().all(is_bare) {
            true => step.into(),
            false => quoted(step),
        };
        let keys: Vec<String> = self.path.split('.').map(key).collect();
        format!("{} = {}\n", keys.join("."), self.value).into()
    }

    /// From the parsed [`text`](Self::text). `None` once its errors are reported.
    pub(crate) fn effect(&self, tree: &Node, scope: &Scope) -> Option<Effect> {
        let (key, below) = tree.entries().next()?;
        let (name, inner) = below.entries().next()?;
        let (target, fields) = match (&**key, self.path.split('.').count()) {
            (OPTION, 2) if inner.table().is_none() => {
                return Some(Effect::Option(name.clone(), inner.clone()));
            }
            ("rules", _) => (key.clone(), below),
            (key, 3..) if key != OPTION => (format!("{key}.{name}").into(), inner),
            _ => {
                let help = "write `option.NAME`, `rules.FIELD`, `KIND.NAME.FIELD` or \
                            `scenario.NAME.FIELD`";
                let message = format!("`{}` is not one option or one field", self.path);
                scope.report.error(below.key, message, Some(help.into()));
                return None;
            }
        };
        let target = Node::new(Value::Text(target), below.key);
        let patch =
            Table::from([("target".into(), target), (Op::Set.name().into(), fields.clone())]);
        Some(Effect::Patch(Node::new(Value::Table(patch.into()), below.key)))
    }
}
