//! `quarrel new`, and shell completions.

use std::fs;
use std::path::Path;

use crate::support::{folder, folders_in, quarrel, write};

const PARTS: [(&str, &str); 5] = [
    ("weapon", "fire"),
    ("spell", "blizzard"),
    ("spell", "hail-2"),
    ("unit", "dummy"),
    ("style", "reckless"),
];

#[track_caller]
fn succeeds(within: impl AsRef<Path>, line: &str) -> String {
    let output = quarrel(within, &line.split(' ').collect::<Vec<_>>());
    assert_eq!(output.code, 0, "{line}\n{}{}", output.stdout, output.stderr);
    output.stdout
}

#[track_caller]
fn fails(within: impl AsRef<Path>, line: &str, why: &str) {
    let output = quarrel(within, &line.split(' ').collect::<Vec<_>>());
    assert!(output.code == 1 && output.stderr.contains(why), "{line}\n{}", output.stderr);
}

fn add_parts_and_test(root: &Path) {
    for (kind, name) in PARTS {
        succeeds(root.join("mine/tests"), &format!("new {kind} {name}"));
    }
    assert!(succeeds(root, "test mine").contains("6 passed, 0 failed"));
}

#[test]
fn a_new_game_and_its_parts_are_clean_and_pass_their_tests() {
    let root = folder(&[]);
    succeeds(&root, "new pack mine");
    assert_eq!(succeeds(&root, "check mine"), "0 errors, 0 warnings\n");
    let ended = quarrel(&root, &["run", "mine/skirmish", "--json"]).events().pop().unwrap();
    assert!(ended["winner"].is_string(), "{ended}");
    add_parts_and_test(root.path());
    assert_eq!(succeeds(&root, "check mine"), "0 errors, 0 warnings\n");
    for (_, name) in PARTS {
        let played = succeeds(&root, &format!("run mine/{name} --ticks 30 --json"));
        assert!(played.contains(r#""event":"damage""#), "{name}");
    }
}

#[test]
fn each_other_sort_of_game_is_clean_and_its_brains_play_it_to_a_win() {
    for (template, shown) in [("army", "recruit"), ("squad", "overwatch"), ("war", "train_tank")] {
        let root = folder(&[]);
        succeeds(&root, &format!("new pack mine --template {template}"));
        let events = quarrel(&root, &["run", "mine/skirmish", "--json"]).events();
        assert!(events.iter().all(|it| it["event"] != "fault" && it["event"] != "refused"));
        assert!(events.iter().any(|it| it["event"] == "used" && it["ability"] == shown));
        assert!(events.last().unwrap()["winner"].is_string(), "{template}");
        add_parts_and_test(root.path());
        assert_eq!(succeeds(&root, "check mine"), "0 errors, 0 warnings\n");
    }
}

#[test]
fn a_template_is_only_for_a_new_game() {
    let root = folder(&[]);
    for more in [&["army", "--on", "hexwar"][..], &["squad", "--from", "arena"], &["navy"]] {
        let output = quarrel(&root, &[&["new", "pack", "mine", "--template"], more].concat());
        assert_eq!(output.code, 2, "{more:?}");
        assert!(!root.path().join("mine").exists());
    }
}

#[test]
fn parts_pass_their_tests_on_squares_on_hexes_and_on_the_plane() {
    for base in ["arena", "hexwar", "vehicles"] {
        let root = folder(&[]);
        succeeds(&root, &format!("new pack mine --on {base}"));
        add_parts_and_test(root.path());
    }
}

#[test]
fn a_mod_finds_the_pack_beside_it() {
    let root = folder(&[("a/base/pack.toml", "name = 'game'\nversion = '2.1.0-rc.1'")]);
    write(root.path().join("a/base/rules.toml"), "[rules]");
    fails(&root, "new pack b/far --on a/base", "cannot find the pack `game`");
    assert!(!root.path().join("b").exists());
    succeeds(&root, "new pack a/near --on a/base");
    assert!(succeeds(&root, "test a/near").contains("1 passed"));
    fails(&root, "new pack lost --on hexwra", "`hexwar`");
}

#[test]
fn a_copy_of_a_shipped_pack_loads_under_its_new_name() {
    let root = folder(&[]);
    for pack in folders_in("content") {
        let made = succeeds(&root, &format!("new pack my.{pack} --from {pack}"));
        assert!(made.contains(&format!("the pack `my-{pack}`")), "{made}");
    }
    let play = |scenario| succeeds(&root, &format!("run {scenario} --ticks 40 --json"));
    let (copy, original) = (play("my.hexwar/skirmish"), play("hexwar/skirmish"));
    assert!(copy.lines().rev().skip(1).eq(original.lines().rev().skip(1)));
}

#[test]
fn nothing_is_overwritten_and_a_failure_leaves_nothing() {
    let root = folder(&[("mine/rules.toml", "# precious"), ("kept/.luarc.json", "{}")]);
    let read = |path: &str| fs::read_to_string(root.path().join(path)).unwrap();
    fails(&root, "new pack mine", "rules.toml` already exists");
    assert_eq!(fs::read_dir(root.path().join("mine")).unwrap().count(), 1);
    assert_eq!(read("mine/rules.toml"), "# precious");

    succeeds(root.path().join("kept"), "new pack .");
    assert!(read("kept/pack.toml").contains("name = \"kept\""));
    fails(&root, "new unit skirmish --in kept", "skirmish.toml` already exists");
    fails(&root, "new weapon strike --in kept", "defined twice");
    assert!(!root.path().join("kept/weapons").exists());
    fails(&root, "new weapon bow", "--in DIR");
    fails(&root, "new weapon bow --in hexwar", "--on hexwar");
    assert_eq!(quarrel(&root, &["new", "weapon", "../bow", "--in", "kept"]).code, 2);

    let schema = read("kept/.quarrel/schemas/pack.json");
    write(root.path().join("kept/.quarrel/schemas/pack.json"), "stale");
    succeeds(&root, "new editor --in kept");
    assert_eq!(read("kept/.quarrel/schemas/pack.json"), schema);
    assert_eq!(read("kept/.luarc.json"), "{}");
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = succeeds(".", &format!("completions {shell}"));
        assert!(script.contains("weapon") && script.contains("sync-test"), "{shell}");
    }
}
