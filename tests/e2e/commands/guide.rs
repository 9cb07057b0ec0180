//! The pages that teach, followed as a reader would.
//!
//! A `toml`, `lua` or `xml` block that begins with a comment naming a file is saved, as is a sound that
//! the page says to save. The commands of a `console` block are run, and must print what the page shows.

use std::fs;
use std::path::Path;

use crate::support::{ROOT, folder, quarrel, write};

fn follow(page: &str, root: &Path) {
    let page = Path::new(ROOT).join("docs").join(page);
    let text = fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
    let parts: Vec<_> = text.split("```").collect();
    for [prose, block] in parts.as_chunks().0 {
        if let Some((before, after)) = prose.split_once(") as `")
            && let Some((_, link)) = before.rsplit_once("Save [this sound](")
        {
            let copy = root.join(after.split('`').next().unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(page.parent().unwrap().join(link), copy).unwrap();
        }
        if let Some(file) = block.strip_prefix("toml\n# ").or(block.strip_prefix("lua\n-- ")) {
            write(root.join(file.lines().next().unwrap()), file.split_once('\n').unwrap().1);
        } else if let Some(file) = block.strip_prefix("xml\n<!-- ") {
            let (path, text) = file.split_once(" -->\n").unwrap();
            write(root.join(path), text);
        } else if let Some(session) = block.strip_prefix("console\n$ quarrel ") {
            session.split("$ quarrel ").for_each(|command| run(command, root));
        }
    }
}

/// `command` is a line of arguments, and then what they print.
#[track_caller]
fn run(command: &str, root: &Path) {
    let (arguments, shown) = command.split_once('\n').unwrap();
    let output = quarrel(root, &arguments.split(' ').collect::<Vec<_>>());
    let printed = output.stderr + &output.stdout;
    let fails = shown.starts_with("error") || shown.contains("FAIL");
    let [shown, lines] = [shown, &printed].map(|text| text.lines().collect::<Vec<_>>());
    assert!(output.code == i32::from(fails) && fits(&shown, &lines), "{command}\n{printed}");
}

/// Whether `lines` are as `shown`, where `...` stands for any number of them.
fn fits(shown: &[&str], lines: &[&str]) -> bool {
    match shown {
        [] => lines.is_empty(),
        ["...", rest @ ..] => (0..=lines.len()).any(|skipped| fits(rest, &lines[skipped..])),
        [first, rest @ ..] => lines.first() == Some(first) && fits(rest, &lines[1..]),
    }
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let root = folder(&[]);
    follow("modder/tutorial.md", root.path());
    for pack in ["frost", "hill", "long-guns"] {
        run(&format!("check {pack}\n0 errors, 0 warnings"), root.path());
    }
    // Its examples add to the tutorial's packs, and nothing uses them.
    follow("modder/packs.md", root.path());
    for pack in ["frost", "long-guns"] {
        run(&format!("test {pack}\n..."), root.path());
    }
}

#[test]
fn each_recipe_of_the_cookbook_passes_its_test() {
    let root = folder(&[]);
    run("new pack kitchen\n...", root.path());
    let (pack, tests) = (root.path().join("kitchen"), Path::new(ROOT).join("tests/cookbook"));
    let names = || fs::read_dir(&pack).unwrap().map(|entry| entry.unwrap().file_name());
    let given: Vec<_> = names().collect();
    follow("modder/cookbook.md", root.path());
    for recipe in names().filter(|name| !given.contains(name)) {
        fs::copy(tests.join(&recipe), pack.join("tests").join(&recipe)).expect("it has a test");
    }
    let count = fs::read_dir(tests).unwrap().count() + 1;
    run(&format!("test kitchen\n...\n{count} passed, 0 failed"), root.path());
    run("check kitchen\n0 errors, 0 warnings", root.path());
}

#[test]
fn the_admins_guide_prints_what_it_shows() {
    follow("admin/rule-packs.md", folder(&[]).path());
}

#[test]
fn the_debugging_guide_prints_what_it_shows() {
    follow("designer/debugging.md", folder(&[]).path());
}

#[test]
fn the_example_of_a_test_over_seeds_passes() {
    let root = folder(&[]);
    follow("modder/testing.md", root.path());
    run("test brawl\n...\n1 passed, 0 failed", root.path());
}

#[test]
fn the_example_of_turns_and_teams_loads() {
    let root = folder(&[]);
    follow("modder/turns.md", root.path());
    run("check skirmish\n0 errors, 0 warnings", root.path());
}
