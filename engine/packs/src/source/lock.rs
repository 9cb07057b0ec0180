//! Lock files: the version and the hash of each pack that may be loaded.

use std::collections::BTreeMap;
use std::path::Path;

use quarrel_rules::{Id, Limits};
use serde::Deserialize;

use crate::diagnostics::report::Report;
use crate::source::folder::{read_file, shown};
use crate::syntax::parse::parse;
use crate::typed::programs::quoted;
use crate::typed::read::Reader;
use crate::{Diagnostic, Diagnostics, PackInfo};

/// The version of the format.
const FORMAT: u32 = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lock {
    format: u32,
    #[serde(default)]
    pack: BTreeMap<String, Locked>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Locked {
    version: String,
    hash: String,
}

/// The text of a lock file.
pub fn write_lock(packs: &[PackInfo]) -> String {
    let sorted: BTreeMap<_, _> = packs.iter().map(|pack| (&pack.name, pack)).collect();
    let entry = |PackInfo { name, version, hash, .. }: &PackInfo| {
        format!("\n[pack.{}]\nversion = \"{version}\"\nhash = \"{hash}\"\n", quoted(name))
    };
    let entries: String = sorted.into_values().map(entry).collect();
    format!("# Written by `quarrel lock`.\nformat = {FORMAT}\n{entries}")
}

/// Refuses each of `packs` that is not as the lock file has it. The file may list more.
pub fn check_lock(path: &Path, packs: &[PackInfo], limits: &Limits) -> Result<(), Diagnostics> {
    let text = read_file(path, limits).map_err(|error| Diagnostic {
        help: error.help.clone().or(Some("`quarrel lock` writes a lock file".into())),
        ..*error
    })?;
    let mut report = Report::default();
    let file = report.files.add(Id::default(), "", &shown(path), &text);
    compare(file, packs, limits, &report);
    if report.has_errors() { Err(report.finish()) } else { Ok(()) }
}

fn compare(file: u32, packs: &[PackInfo], limits: &Limits, report: &Report) -> Option<()> {
    let tree = parse(file, report, limits)?;
    if let Some(node) =
        tree.get("format").filter(|it| (1..=FORMAT).all(|known| it.to_json() != known))
    {
        let message = format!(
            "this lock has format {}, and this Quarrel reads up to {FORMAT}",
            node.to_json()
        );
        report.error(node.span, message, None);
        return None;
    }
    let lock: Lock = Reader::without_names(report).read(&tree)?;
    let help = || Some("if that is meant, run `quarrel lock` again".to_string());
    for PackInfo { name, version, path, hash, hash_in_format_1, .. } in packs {
        let wanted = hash_in_format_1.as_ref().filter(|_| lock.format == 1).unwrap_or(hash);
        let place = path.as_ref().map_or(String::new(), |path| format!(" in `{path}`"));
        let (key, problem) = match lock.pack.get(name) {
            None => {
                let message = format!("the pack `{name}`{place} is not in the lock");
                report
                    .push(Diagnostic::error(message, help()).in_file(&report.files.get(file).path));
                continue;
            }
            Some(locked) if locked.version != *version => {
                ("version", format!("is {version}, but is locked at {}", locked.version))
            }
            Some(locked) if locked.hash != *wanted => {
                ("hash", "has changed since it was locked".into())
            }
            Some(_) => continue,
        };
        let span = tree.get("pack").and_then(|all| all.get(name)?.get(key)).unwrap_or(&tree).span;
        report.error(span, format!("the pack `{name}`{place} {problem}"), help());
    }
    Some(())
}
