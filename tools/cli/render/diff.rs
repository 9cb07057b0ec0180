//! A diff as a table.

use quarrel_analysis::diff::{Cause, Change, ChangeKind, Diff, Overwrite, Step};
use serde_json::Value;

use super::columns::columns;

/// A value longer than this is cut short in the table.
const LONGEST_VALUE: usize = 36;

pub fn text(Diff { changes, overwrites }: &Diff) -> String {
    let mut text = String::from(if changes.is_empty() { "No changes\n" } else { "" });
    for group in changes.chunk_by(|a, b| a.scenario == b.scenario) {
        text += &group[0].scenario.as_ref().map_or("Changes\n".into(), |it| format!("\nIn {it}\n"));
        text += &columns(&group.iter().flat_map(rows).collect::<Vec<_>>(), usize::MAX);
    }
    for (depends, title) in [(false, "by an unrelated pack"), (true, "by a pack that builds on it")]
    {
        let group = overwrites.iter().filter(|found| found.depends == depends);
        let rows: Vec<_> = group.flat_map(overwrite).collect();
        if !rows.is_empty() {
            text += &format!("\nOverwritten {title}\n{}", columns(&rows, usize::MAX));
        }
    }
    text
}

/// A row for each cause.
fn rows(Change { path, kind, old, new, causes, .. }: &Change) -> Vec<Vec<String>> {
    let what = match (kind, old, new) {
        (_, None, None)
        | (ChangeKind::Removed, Some(Value::Object(_)), _)
        | (ChangeKind::Added, _, Some(Value::Object(_))) => kind.to_string(),
        (ChangeKind::Changed, Some(Value::Array(old)), Some(Value::Array(new)))
            if is_set(old, new) =>
        {
            entries("-", old, new).chain(entries("+", new, old)).collect::<Vec<_>>().join(" ")
        }
        (ChangeKind::Changed, ..) => format!("{} -> {}", brief(old.as_ref()), brief(new.as_ref())),
        _ => format!("{kind}: {}", brief(new.as_ref().or(old.as_ref()))),
    };
    let cells = |Cause { pack, file, line, op, gone }: &Cause| {
        [format!("{}{op}", if *gone { "no " } else { "" }), pack.clone(), format!("{file}:{line}")]
    };
    let mut causes = causes.iter().map(cells);
    let first = [path.clone(), what].into_iter().chain(causes.next().unwrap_or_default());
    let rest = causes.map(|cause| [String::new(), String::new()].into_iter().chain(cause));
    std::iter::once(first).chain(rest).map(Iterator::collect).collect()
}

/// Whether two lists of names are told apart by what each lacks.
fn is_set(old: &[Value], new: &[Value]) -> bool {
    let kept = |of: &[Value], by: &[Value]| -> Vec<Value> {
        of.iter().filter(|entry| by.contains(entry)).cloned().collect()
    };
    let is_short = old.len().max(new.len()) <= 1000;
    is_short && old.iter().chain(new).all(Value::is_string) && kept(old, new) == kept(new, old)
}

fn entries(sign: &str, of: &[Value], without: &[Value]) -> impl Iterator<Item = String> {
    let only = of.iter().filter(|entry| !without.contains(entry));
    only.map(move |entry| format!("{sign}{}", entry.as_str().unwrap_or_default()))
}

fn overwrite(Overwrite { path, lost, kept, .. }: &Overwrite) -> [Vec<String>; 2] {
    let row = |path: &str, fate: &str, step: &Step| {
        let what = format!("{fate}: {}", brief(Some(&step.value).filter(|it| !it.is_null())));
        let place = format!("{}:{}", step.file, step.line);
        vec![path.into(), what, step.op.name().into(), step.pack.to_string(), place]
    };
    [row(path, "lost", lost), row("", "kept", kept)]
}

fn brief(value: Option<&Value>) -> String {
    let text = value.map_or("unset".into(), Value::to_string);
    match text.chars().count() > LONGEST_VALUE {
        true => text.chars().take(LONGEST_VALUE - 3).chain("...".chars()).collect(),
        false => text,
    }
}
