//! `quarrel diff`.

use serde_json::Value;
use tempfile::TempDir;

use crate::packs::rule_packs::{GAME, fails, succeeds, with_mods};
use crate::support::write;

fn patch(target: &str, line: &str) -> String {
    format!("[[patch]]\ntarget = '{target}'\n{line}\n")
}

/// Each entry of one of the report's lists, in brief.
fn report(home: &TempDir, rest: &str, list: &str, brief: fn(&Value) -> String) -> Vec<String> {
    let diff: Value =
        serde_json::from_str(&succeeds(home, &format!("diff --json {rest}"))).unwrap();
    diff[list].as_array().unwrap().iter().map(|it| brief(it).replace('"', "")).collect()
}

fn place(step: &Value) -> String {
    let gone = if step["gone"] == true { "no " } else { "" };
    format!("{gone}{} {}:{}", step["op"], step["file"], step["line"])
}

/// Those of packs as a whole are left out.
fn changes(home: &TempDir, rest: &str) -> Vec<String> {
    let mut all = report(home, rest, "changes", |it| {
        let causes: Vec<_> = it["causes"].as_array().unwrap().iter().map(place).collect();
        let what = match it["change"] == "changed" {
            true => format!("{} -> {}", it["old"], it["new"]),
            false => it["change"].to_string(),
        };
        format!("{} {what}: {}", it["path"], causes.join(", "))
    });
    all.retain(|change| !change.starts_with("pack."));
    all
}

fn overwrites(home: &TempDir, rest: &str) -> Vec<String> {
    report(home, rest, "overwrites", |it| {
        let verb = if it["depends"] == true { "amends" } else { "discards" };
        format!("{}: {} {verb} {}", it["path"], place(&it["kept"]), place(&it["lost"]))
    })
}

#[test]
fn a_rule_pack_shows_each_effective_change_at_its_line() {
    let text = [
        "ban = ['ability.hook']\noption.reach = 2\n[status.dazed]\n".into(),
        patch("ability.jab", "mul.effects.hit.amount = 2\nadd.cadence.cooldown = 1"),
        patch("unit.boxer", "set.stats.hp = 20"),
        patch("scenario.bout", "set.unit.bo.at = [2, 0]\nset.map = '....'"),
    ];
    let home = with_mods(&[("m", &text.concat())]);
    // `hook` inherits the amount and has its own cooldown, and the hp is what it was.
    let expected = [
        "option.reach 1 -> 2: set m/a.toml:2",
        "ability.jab.cadence.cooldown 2 -> 3: add m/a.toml:7",
        "ability.jab.reach.range 1 -> 2: set m/a.toml:2",
        "ability.jab.effects.hit.amount 4 -> 8: mul m/a.toml:6",
        "ability.hook.reach.range 1 -> 2: set m/a.toml:2",
        "ability.hook.effects.hit.amount 4 -> 8: mul m/a.toml:6",
        "ability.hook.disabled null -> true: set m/a.toml:1",
        "status.dazed added: define m/a.toml:3",
        "scenario.bout.unit.bo.at [1,0] -> [2,0]: set m/a.toml:13",
        "scenario.bout.map null -> null: set m/a.toml:14",
    ];
    for rest in ["m", "game m", "--old game --new game m"] {
        assert_eq!(changes(&home, rest), expected, "{rest}");
    }
    let back = changes(&home, "m game");
    assert_eq!(back[3], "ability.jab.effects.hit.amount 8 -> 4: no mul m/a.toml:6");
    assert_eq!(succeeds(&home, "diff m m"), "No changes\n");
    assert_eq!(changes(&home, "game --set rules.ticks=9"), ["rules.ticks 2 -> 9: set --set:1"]);
    fails(&home, "diff game absent", &["`absent`"]);
}

#[test]
fn what_is_removed_is_traced_to_the_line_that_removed_it() {
    let text = patch("ability.hook", "remove = ['cadence']")
        + &patch("unit.boxer", "remove = ['abilities.hook']");
    let home = with_mods(&[("m", &text)]);
    write(home.path().join(GAME[2].0), &GAME[2].1.replace("order", "# order"));
    write(home.path().join("m/b.toml"), &patch("scenario.bout", "remove = ['unit.ada']"));
    let expected = [
        "unit.boxer.abilities [jab,hook] -> [jab]: remove m/a.toml:6",
        "ability.hook.cadence.cooldown 5 -> null: remove m/a.toml:3",
        "scenario.bout.unit.ada removed: remove m/b.toml:3",
    ];
    assert_eq!(changes(&home, "m"), expected);
}

#[test]
fn two_versions_differ_only_where_they_were_edited() {
    let home = with_mods(&[("m", &patch("unit.boxer", "mul.stats.hp = 2"))]);
    write(home.path().join("game/scripts/s.lua"), "local s = {}\ns.n = 1\nreturn s");
    succeeds(&home, "bundle m --out old.zip --with-deps");
    write(home.path().join(GAME[1].0), &format!("# Moved.\n{}", GAME[1].1.replace("20", "30")));
    write(home.path().join("game/scripts/s.lua"), "local s = {}\ns.n = 2\nreturn s");
    let expected = [
        "unit.boxer.stats.hp 40 -> 60: define game/a.toml:9",
        "game/scripts/s.lua null -> null: define game/scripts/s.lua:2",
    ];
    assert_eq!(changes(&home, "old.zip m"), expected);
}

#[test]
fn a_pack_that_discards_anothers_patch_is_reported() {
    let (hp, hit) = ("unit.boxer.stats.hp", "ability.hook.effects.hit");
    let on_hp = |line| patch("unit.boxer", line);
    let on_hook = |line| patch("ability.hook", line);
    let heal = "set.effects.hit = { type = 'heal', amount = 1 }";
    for (first, second, expected) in [
        (on_hp("set.stats.hp = 1"), on_hp("set.stats.hp = 2"), Some((hp.into(), "set", "set"))),
        (on_hp("mul.stats.hp = 2"), on_hp("set.stats.hp = 2"), Some((hp.into(), "set", "mul"))),
        (on_hp("set.stats.hp = 2"), on_hp("mul.stats.hp = 2"), None),
        (on_hp("set.stats.hp = 2"), on_hp("set.stats.hp = 2"), None),
        (
            on_hook("add.effects.hit.amount = 1"),
            on_hook(heal),
            Some((format!("{hit}.amount"), "set", "add")),
        ),
        (
            on_hook("add.effects.hit.amount = 1"),
            on_hook("remove = ['effects.hit']"),
            Some((format!("{hit}.amount"), "remove", "add")),
        ),
        (
            on_hook("append.tags = ['heavy']"),
            on_hook("remove = ['tags.heavy']"),
            Some(("ability.hook.tags".into(), "remove", "append")),
        ),
        (on_hook("append.tags = ['heavy']"), on_hook("remove = ['tags.punch']"), None),
        ("\n\noption.reach = 2".into(), String::new(), None),
    ] {
        let home = with_mods(&[("a", &first), ("b", &second)]);
        let line = |(path, kept, lost): (String, _, _)| {
            format!("{path}: {kept} b/a.toml:3 discards {lost} a/a.toml:3")
        };
        assert_eq!(overwrites(&home, "--new a b"), Vec::from_iter(expected.map(line)), "{second}");
    }
}

#[test]
fn load_order_and_dependence_decide_who_overwrites_whom() {
    let set = |hp| patch("unit.boxer", &format!("set.stats.hp = {hp}"));
    let home = with_mods(&[("a", &set(1)), ("b", &set(2))]);
    let swapped = "--old a b --new b a";
    assert_eq!(
        changes(&home, swapped),
        ["unit.boxer.stats.hp 2 -> 1: set b/a.toml:3, set a/a.toml:3"]
    );
    assert_eq!(
        overwrites(&home, swapped),
        ["unit.boxer.stats.hp: set a/a.toml:3 discards set b/a.toml:3"]
    );
    write(home.path().join("b/pack.toml"), "name = 'b'\nversion = '1.0.0'\ndepends.a = '1'");
    assert_eq!(
        overwrites(&home, "b"),
        ["unit.boxer.stats.hp: set b/a.toml:3 amends set a/a.toml:3"]
    );
}
