//! `[translation.LANGUAGE.KIND.NAME]`. Where two say the same thing, the later wins.

use std::collections::BTreeMap;

use quarrel_rules::{Kind, Wording};

use super::ByDefinition;
use crate::diagnostics::report::suggest_or_list;
use crate::syntax::tree::Node;
use crate::typed::read::Reader;
use crate::typed::scope::Scope;

pub const TRANSLATION: &str = "translation";

pub fn read(tables: &[Node], scope: &Scope) -> BTreeMap<String, ByDefinition<Wording>> {
    let mut all = BTreeMap::<_, ByDefinition<Wording>>::new();
    for (language, kinds) in tables.iter().flat_map(|table| entries(table, scope)) {
        let Some(language) = language_tag(language) else {
            let (message, help) = (
                format!("`{language}` is no language's code"),
                "write one such as `de` or `pt-BR`",
            );
            scope.report.error(kinds.key, message, Some(help.into()));
            continue;
        };
        let own = all.entry(language).or_default();
        for (key, names) in entries(kinds, scope) {
            let Some(kind) = Kind::from_key(key) else {
                let help = suggest_or_list(key, Kind::ALL.iter().map(|kind| kind.key()));
                scope.report.error(
                    names.key,
                    format!("no kind of definition is named `{key}`"),
                    help,
                );
                continue;
            };
            for (name, node) in entries(names, scope) {
                let index = scope.resolve(kind, name, node.key);
                let Some((index, new)) = index.zip(Reader::new(scope).read::<Wording>(node)) else {
                    continue;
                };
                let shown = scope.names.labels(kind)[index].shown.to_string();
                let old = own.entry(kind.key()).or_default().entry(shown).or_default();
                old.display_name = new.display_name.or(old.display_name.take());
                old.description = new.description.or(old.description.take());
            }
        }
    }
    all
}

fn entries<'a>(
    node: &'a Node,
    scope: &Scope,
) -> impl Iterator<Item = (&'a quarrel_rules::Name, &'a Node)> + use<'a> {
    if node.table().is_none() {
        let message = format!("expected a table, found {}", node.describe());
        let help = "write [translation.LANGUAGE.KIND.NAME], and its keys below that";
        scope.report.error(node.key, message, Some(help.into()));
    }
    node.entries()
}

/// In lower case and with hyphens, so that `pt_BR` and `pt-br` are one language.
fn language_tag(written: &str) -> Option<String> {
    let tag = written.to_ascii_lowercase().replace('_', "-");
    let is_part = |part: &str| {
        (2..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let first = tag.split('-').next()?;
    let starts_well = first.len() <= 3 && first.bytes().all(|byte| byte.is_ascii_alphabetic());
    (starts_well && tag.split('-').all(is_part)).then_some(tag)
}
