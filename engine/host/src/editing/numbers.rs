//! The numbers of one definition, each with where it came from.

use quarrel_packs::Step;
use quarrel_rules::{Fixed, Holder, Id, Stat};
use serde::Serialize;
use serde_json::Value;

use crate::{Content, Error};

const MOST: usize = 500;

#[derive(Serialize)]
pub struct Number {
    /// As a setting names it.
    pub path: String,
    /// A number, or a list of them such as the two ends of a roll.
    pub value: Value,
    /// Earliest first.
    pub steps: Vec<Step>,
}

/// `subject` is `rules`, or a definition such as `unit.archer`. Its `look` is left out.
pub fn numbers(content: &Content, subject: &str) -> Result<Vec<Number>, Error> {
    let loaded = content.loaded();
    let mut whole = loaded.explain(subject)?.value;
    if let Some(keys) = whole.as_object_mut() {
        keys.shift_remove("look");
    }
    let mut paths = Vec::new();
    collect(subject, &whole, &mut paths);
    if subject.strip_prefix("unit.").is_some_and(|name| !name.contains('.')) {
        let rules = content.rules();
        for stat in (0..rules.definitions.stats.len()).map(Id::<Stat>::new) {
            let (name, own) = (rules.name(stat), &rules[stat]);
            let has_default = own.default != Fixed::ZERO && matches!(own.of, Holder::Unit);
            if has_default && whole["stats"].get(&**name).is_none() {
                paths.push(format!("{subject}.stats.{name}"));
            }
        }
    }
    let explained = paths.into_iter().take(MOST).filter_map(|path| {
        let found = loaded.explain(&path).ok()?;
        Some(Number { path, value: found.value, steps: found.steps })
    });
    Ok(explained.collect())
}

/// The loader's limit on nesting bounds the recursion.
fn collect(path: &str, value: &Value, paths: &mut Vec<String>) {
    match value {
        Value::Number(_) => paths.push(path.into()),
        Value::Array(list) if !list.is_empty() && list.iter().all(Value::is_number) => {
            paths.push(path.into());
        }
        Value::Object(table) => {
            // A setting cannot name a key that has a dot in it.
            for (key, inner) in table.iter().filter(|(key, _)| !key.contains('.')) {
                collect(&format!("{path}.{key}"), inner, paths);
            }
        }
        _ => {}
    }
}
