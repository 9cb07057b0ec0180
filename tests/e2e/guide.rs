//! The modding guide's packs, built from the page itself.

use std::fs;
use std::path::Path;

use crate::support::{ROOT, folder, quarrel};

/// The code blocks that begin with a comment naming their file.
fn files(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```").skip(1).step_by(2);
    let named = blocks.filter_map(|block| {
        let rest = block.strip_prefix("toml\n# ").or(block.strip_prefix("lua\n-- "))?;
        rest.split_once('\n')
    });
    named.collect()
}

#[test]
fn the_guides_packs_are_clean_and_pass_their_tests() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/modding.md")).unwrap();
    let packs = folder(&files(&page.replace("\r\n", "\n")));
    for pack in ["frost", "long-guns"] {
        let checked = quarrel(&packs, &["check", pack]);
        assert_eq!(checked.stdout, "0 errors, 0 warnings\n", "{}", checked.stderr);
        let tested = quarrel(&packs, &["test", pack]);
        assert!(tested.stdout.ends_with("1 passed, 0 failed\n"), "{}", tested.stdout);
    }
}
