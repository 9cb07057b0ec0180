//! Writes the tables of `docs/events.md` from the declaration, and checks its list of refusals.

#![expect(clippy::disallowed_methods, reason = "this is a test of a file, and no part of a match")]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::kinds::DECLARED;

const FILE: &str = "docs/events.md";
const BEGIN: &str = "<!-- Generated from engine/sim/src/events/kinds.rs by \
                     `QUARREL_BLESS=1 cargo test -p quarrel-sim page`. -->\n";
const END: &str = "<!-- The generated part ends here. -->\n";

/// The heading that an event is listed under.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Orders,
    Movement,
    Delivery,
    Effects,
    Match,
}

const HEADINGS: [(Section, &str); 5] = [
    (Section::Orders, "Orders"),
    (Section::Movement, "Movement"),
    (Section::Delivery, "Delivery"),
    (Section::Effects, "Effects"),
    (Section::Match, "The match"),
];

fn tables() -> String {
    let cell = |doc: &'static str| doc.trim().trim_end_matches('.');
    let mut text = String::new();
    for (section, heading) in HEADINGS {
        text += &format!("\n## {heading}\n\n| Event | Field | Means |\n|---|---|---|\n");
        for event in DECLARED.iter().filter(|event| event.section == section) {
            text += &format!("| `{}` | | {} |\n", event.name, cell(event.doc));
            for field in event.fields {
                text += &format!("| | `{}` | {} |\n", field.name, cell(field.doc));
            }
        }
    }
    text
}

fn path() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(FILE)
}

fn stored() -> String {
    fs::read_to_string(path()).unwrap().replace("\r\n", "\n")
}

#[test]
fn the_tables_follow_the_declaration() {
    let page = stored();
    let (before, rest) = page.split_once(BEGIN).expect("the mark where the tables begin");
    let (_, after) = rest.split_once(END).expect("the mark where they end");
    let fresh = format!("{before}{BEGIN}{}\n{END}{after}", tables());
    if env::var("QUARREL_BLESS").is_ok_and(|bless| bless == "1") {
        // The other test reads the page meanwhile, and must not find it half written.
        let draft = path().with_extension("draft");
        fs::write(&draft, &fresh).unwrap();
        fs::rename(draft, path()).unwrap();
    }
    assert!(stored() == fresh, "{FILE} is stale: run this test with QUARREL_BLESS=1");
}

#[test]
fn it_lists_exactly_the_reasons_for_refusals() {
    // Variants that carry evidence cannot be iterated, so the names are read from `Refusal::name`.
    let (_, source) = include_str!("../ability/refusal.rs").split_once("fn name(").unwrap();
    let body = source.lines().take_while(|line| *line != "    }");
    let mut given: BTreeSet<_> = body.filter_map(|line| line.split('"').nth(1)).collect();
    // A `check` hook that fails gives this, as if it were a reason of the hook's own.
    given.insert("fault");

    let page = stored();
    let (_, section) = page.split_once("## Refusals").unwrap();
    let rows = section.lines().skip_while(|line| !line.starts_with("|---"));
    let listed: BTreeSet<_> =
        rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(listed, given);
}
