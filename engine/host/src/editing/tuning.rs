//! A value that has been changed, and is in no file yet.

use quarrel_packs::{Loaded, Setting};
use serde::Serialize;
use serde_json::Value;

use super::toml_text;
use crate::Content;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tuning {
    pub path: String,
    /// As TOML.
    pub value: String,
    /// What the files gave when it was made. Null if they left it to its default.
    pub was: Value,
    /// Setting a roll replaces the table that holds it, so the rest of that is set again.
    #[serde(skip)]
    beside: Vec<(String, String)>,
}

impl Tuning {
    /// `untuned` is the content as its files have it.
    pub fn new(untuned: &Content, path: &str, value: &str) -> Self {
        let Setting { path, value } = Setting::new(path, value);
        let mut beside = Vec::new();
        if let Some(holder) = path.strip_suffix(".roll")
            && let Value::Object(keys) = value_at(untuned, holder)
        {
            let others = keys.iter().filter(|(key, _)| *key != "roll");
            beside
                .extend(others.map(|(key, it)| (format!("{holder}.{key}"), toml_text::value(it))));
        }
        Self { was: value_at(untuned, &path), path, value, beside }
    }

    pub(super) fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        let beside = self.beside.iter().map(|(path, value)| (&**path, &**value));
        [(&*self.path, &*self.value)].into_iter().chain(beside)
    }
}

/// Each path and value, in the order in which a loader must be given them.
pub fn settings_of(tunings: &[Tuning]) -> impl Iterator<Item = (&str, &str)> {
    let is_roll = |tuning: &&Tuning| tuning.path.ends_with(".roll");
    let others = tunings.iter().filter(move |tuning| !is_roll(tuning));
    tunings.iter().filter(is_roll).chain(others).flat_map(Tuning::settings)
}

/// Null where nothing sets it.
pub fn value_at(content: &Content, path: &str) -> Value {
    loaded_value(content.loaded(), path)
}

pub(super) fn loaded_value(loaded: &Loaded, path: &str) -> Value {
    loaded.explain(path).map(|found| found.value).unwrap_or_default()
}
