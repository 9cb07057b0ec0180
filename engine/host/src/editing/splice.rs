//! Small changes to TOML text that leave every other byte as it is.
//!
//! `toml_edit` finds the places. Its own writer is not used, since that regroups dotted keys and
//! changes the ends of lines.

use std::ops::Range;

use toml_edit::{Document, Item, Table, TableLike, Value};

use super::toml_text::{self, dotted};

/// New text for some bytes of a file as the loader has it: with no byte-order mark, and `\n`
/// ending its lines.
#[derive(Debug)]
pub struct Splice {
    pub bytes: Range<usize>,
    pub text: String,
}

/// A path of keys, and the TOML of its value.
pub type Field<'a> = (Vec<&'a str>, &'a str);

impl Splice {
    fn at(offset: usize, text: String) -> Self {
        Self { bytes: offset..offset, text }
    }

    /// Makes the change in the file as it was saved. New lines end as its first does.
    pub fn apply(&self, saved: &str) -> String {
        let ending = match saved.find(['\r', '\n']).map(|at| &saved[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) => &rest[..1],
            None => "\n",
        };
        let mark = if saved.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let [start, end] = [self.bytes.start, self.bytes.end].map(|offset| {
            let width = |at: usize| if saved.as_bytes()[at..].starts_with(b"\r\n") { 2 } else { 1 };
            (0..offset).fold(mark, |at, _| at + width(at))
        });
        [&saved[..start], &self.text.replace('\n', ending), &saved[end..]].concat()
    }

    /// The line on which its text begins, from 1.
    pub fn line(&self, text: &str) -> usize {
        let leading = self.text.len() - self.text.trim_start_matches([',', '\n']).len();
        1 + text[..self.bytes.start].matches('\n').count()
            + self.text[..leading].matches('\n').count()
    }
}

/// Adds a key to the nearest table on its way. `None` if it is there already.
pub fn add_key(text: &str, (keys, value): &Field<'_>) -> Option<Splice> {
    add_within(text, Document::parse(text).ok()?.as_table(), keys, value)
}

fn add_within(text: &str, table: &Table, keys: &[&str], value: &str) -> Option<Splice> {
    // The last table on the way that has braces or a heading of its own.
    let (mut holder, mut depth) = (Holder::Lines(table), 0);
    let mut inner: &dyn TableLike = table;
    for (index, key) in keys.iter().enumerate() {
        let Some(item) = inner.get(key) else { break };
        inner = item.as_table_like().filter(|_| index + 1 < keys.len())?;
        (holder, depth) = match item {
            _ if inner.is_dotted() => continue,
            Item::Table(table) if table.is_implicit() => continue,
            Item::Table(table) => (Holder::Lines(table), index + 1),
            _ => (Holder::Braces(inner, item.span()?), index + 1),
        };
    }
    let entry = format!("{} = {value}", dotted(&keys[depth..]));
    Some(match holder {
        Holder::Braces(table, span) => match last_value(table) {
            Some(last) => Splice::at(last.end, format!(", {entry}")),
            None => Splice::at(span.start + 1, format!(" {entry} ")),
        },
        Holder::Lines(table) => {
            let last = last_value(table).or(table.span())?;
            let end = text[last.end..].find('\n').map_or(text.len(), |at| last.end + at);
            Splice::at(end, format!("\n{}{entry}", indent_at(text, last.start)))
        }
    })
}

enum Holder<'a> {
    Lines(&'a Table),
    Braces(&'a dyn TableLike, Range<usize>),
}

fn last_value(table: &dyn TableLike) -> Option<Range<usize>> {
    let spans = table.get_values().into_iter().filter_map(|(_, value)| value.span());
    spans.max_by_key(|span| span.end)
}

fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |at| at + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Adds a field to the last `[[patch]]` on `target` that has no condition.
pub fn extend_patch(text: &str, target: &str, (keys, value): &Field<'_>) -> Option<Splice> {
    let document = Document::parse(text).ok()?;
    let fits = |patch: &&Table| {
        patch.get("target").and_then(Item::as_str) == Some(target)
            && !["when", "tag", "if_set"].iter().any(|key| patch.contains_key(key))
    };
    let patch = document.get("patch")?.as_array_of_tables()?.iter().filter(fits).last()?;
    add_within(text, patch, &[&["set"], &keys[..]].concat(), value)
}

/// Adds a patch after the file's others, written as those are.
pub fn add_patch(text: &str, target: &str, fields: &[Field<'_>]) -> Option<Splice> {
    let mut entries = vec![format!("target = {}", toml_text::value(&target.into()))];
    entries.extend(fields.iter().map(|(keys, value)| format!("set.{} = {value}", dotted(keys))));
    let document = Document::parse(text).ok()?;
    let Some(list) = document.get("patch").and_then(Item::as_array) else {
        let newlines = text.len() - text.trim_end_matches('\n').len();
        let gap = if text.is_empty() { "" } else { &"\n\n"[newlines.min(2)..] };
        return Some(Splice::at(text.len(), format!("{gap}[[patch]]\n{}\n", entries.join("\n"))));
    };
    let (patch, whole) = (format!("{{ {} }}", entries.join(", ")), list.span()?);
    Some(match list.iter().filter_map(Value::span).last() {
        None => Splice::at(whole.start + 1, patch),
        Some(last) if text[whole].contains('\n') => {
            // After a comma and its comment, so that the comment stays with its own patch.
            let line = text[last.end..].split('\n').next().unwrap_or_default();
            let rest = line.trim_start().strip_prefix(',').map(str::trim_start);
            let indent = indent_at(text, last.start);
            match rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#')) {
                true => Splice::at(last.end + line.len(), format!("\n{indent}{patch},")),
                false => Splice::at(last.end, format!(",\n{indent}{patch}")),
            }
        }
        Some(last) => Splice::at(last.end, format!(", {patch}")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_joins_the_nearest_table_however_that_is_written() {
        for (before, after) in [
            ("[u.a]\nx = 1 # one\n\n[u.b]\n", "[u.a]\nx = 1 # one\ns.hp = 5\n\n[u.b]\n"),
            ("[u.a] # bare", "[u.a] # bare\ns.hp = 5"),
            ("[u.a]\n  s.x = 1\n  y = 2\n", "[u.a]\n  s.x = 1\n  y = 2\n  s.hp = 5\n"),
            ("[u.a]\ns = { x = 1 }\n", "[u.a]\ns = { x = 1, hp = 5 }\n"),
            ("[u.a]\ns = {}\n", "[u.a]\ns = { hp = 5 }\n"),
            ("[u.a.s]\nx = [\n1,\n]\n", "[u.a.s]\nx = [\n1,\n]\nhp = 5\n"),
            ("u.a = { s.x = 1 }", "u.a = { s.x = 1, s.hp = 5 }"),
            ("u.a.x = 1\n[v]\n", "u.a.x = 1\nu.a.s.hp = 5\n[v]\n"),
        ] {
            let splice = add_key(before, &(vec!["u", "a", "s", "hp"], "5")).unwrap();
            assert_eq!(splice.apply(before), after);
        }
        assert!(add_key("[u.a]\ns.hp = 1", &(vec!["u", "a", "s", "hp"], "5")).is_none());
    }

    #[test]
    fn a_patch_is_written_as_the_others_are() {
        let new = r#"{ target = "rules", set.x = 1 }"#;
        for (before, after) in [
            ("a = 1", "a = 1\n\n[[patch]]\ntarget = \"rules\"\nset.x = 1\n".into()),
            ("patch = []", format!("patch = [{new}]")),
            ("patch = [{}]", format!("patch = [{{}}, {new}]")),
            ("patch = [\n  {}, # c\n]", format!("patch = [\n  {{}}, # c\n  {new},\n]")),
        ] {
            let splice = add_patch(before, "rules", &[(vec!["x"], "1")]).unwrap();
            assert_eq!(splice.apply(before), after);
        }
    }

    #[test]
    fn the_mark_and_each_lines_own_ending_stay() {
        // The loader has "é = 1\nb = 2\nc = 3", whose eleventh byte is the 2.
        let splice = Splice { bytes: 11..12, text: "7\nz = 0".into() };
        let saved = "\u{feff}é = 1\r\nb = 2\nc = 3";
        assert_eq!(splice.apply(saved), "\u{feff}é = 1\r\nb = 7\r\nz = 0\nc = 3");
    }
}
