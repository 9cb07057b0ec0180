use quarrel_rules::Kind;
use serde_json::json;

use super::*;

const BOW: &str = "[ability.bow]
tags = ['a', 'b']
reach = { range = { stat = 'hp', mul = 2 }, sight = true }
delivery = { type = 'projectile', speed = 2, pierce = 1 }
hooks.hit = { main = 'std.paths.f', extra = 'std.paths.g' }
";

fn child(lines: &str) -> Packs {
    game(&format!("{BOW}[ability.child]\nextends = 'bow'\n{lines}"))
}

#[test]
fn a_child_that_changes_nothing_equals_its_parent() {
    let rules = child("").load().rules;
    let [.., parent, child, _end_turn] = rules.names.labels(Kind::Ability) else { panic!() };
    assert_eq!((&*parent.bare, &*child.bare), ("bow", "child"));
    assert_eq!(parent.effective, child.effective);
    assert_eq!(child.effective["delivery"]["speed"], 2);
}

#[test]
fn tables_merge_and_the_rest_replaces() {
    for (line, path, expected) in [
        ("tags = ['c']", "tags", json!(["c"])),
        ("reach.range = 3", "reach", json!({ "range": 3, "sight": true })),
        ("reach.range = { target_stat = 'hp' }", "reach.range", json!({ "target_stat": "hp" })),
        ("reach.range = { stat = 'hp' }", "reach.range", json!({ "stat": "hp" })),
        ("reach.range.mul = 3", "reach.range", json!({ "stat": "hp", "mul": 3 })),
        ("delivery = { type = 'projectile', speed = 5 }", "delivery.pierce", json!(1)),
        (
            "delivery = { type = 'homing', delay = 1 }",
            "delivery",
            json!({ "type": "homing", "delay": 1 }),
        ),
        (
            "hooks.hit = 'std.paths.h'",
            "hooks.hit",
            json!({ "main": "std.paths.h", "extra": "std.paths.g" }),
        ),
        ("remove = ['reach.sight', 'tags.a']", "tags", json!(["b"])),
        ("remove = ['reach']\nreach.range = 1", "reach", json!({ "range": 1 })),
    ] {
        assert_eq!(
            value(&child(line).load(), &format!("ability.child.{path}")),
            expected,
            "{line}"
        );
    }
    child("remove = ['reach.sihgt']").fails(&[":8:|`sight`"]);
}

#[test]
fn abstract_is_not_inherited_but_disabled_is() {
    let content = "[unit.base]\nabstract = true\ndisabled = true\n[unit.u]\nextends = 'base'\n";
    let rules = game(content).load().rules;
    assert_eq!(rules.names.labels(Kind::Unit).len(), 1);
    assert!(rules.definitions.units[0].grants.about.disabled);
    let spawn = "[ability.a]\neffects.e = { type = 'spawn', unit = 'base' }";
    game(&format!("{content}{spawn}")).fails(&[":7:|abstract"]);
}

#[test]
fn an_abstract_definition_may_be_partial_but_not_wrong() {
    game("[ability.a]\nabstract = true\neffects.e.type = 'damage'\nwindpu = 1")
        .fails(&[":4:|`windup`"]);
}

#[test]
fn an_error_in_a_parent_is_reported_once() {
    let children = "unit.b.extends = 'a'\nunit.c.extends = 'b'";
    game(&format!("unit.a = {{ solid = 1, abilities = ['x'] }}\n{children}"))
        .fails(&[":1:", ":1:"]);
    game("[terrain.a]\nextends = 'flor'\n[terrain.b]\nextends = 'a'").fails(&[":2:|`floor`"]);
}

#[test]
fn cycles_and_long_chains_are_errors() {
    game("unit.a.extends = 'b'\nunit.b.extends = 'a'").fails(&["cycle|`a`|`b`"]);
    game("unit.a.extends = 'a'").fails(&["cycle"]);
    let chain = |length: usize| {
        let links: String =
            (0..length).map(|i| format!("unit.u{i}.extends = 'u{}'\n", i + 1)).collect();
        game(&format!("{links}unit.u{length} = {{}}"))
    };
    assert_eq!(chain(64).load().rules.definitions.units.len(), 65);
    chain(65).fails(&[":1:|limit of 64"]);
    chain(10_000).fails(&["limit of 64"]);
}

#[test]
fn inheritance_cannot_multiply_a_pack_past_its_limit() {
    let children: String = (0..99).map(|i| format!("unit.u{i}.extends = 'a'\n")).collect();
    let mut packs = game(&format!("unit.a.description = '{}'\n{children}", "x".repeat(5000)));
    packs.limits.pack_bytes = 50_000;
    packs.fails(&["limit of 50000 bytes"]);
}

#[test]
fn a_definition_can_extend_its_namesake_in_a_dependency() {
    let loaded = game("unit.u.stats.hp = 7").pack("mod", ON_GAME, "unit.u.extends = 'u'").load();
    assert_eq!(value(&loaded, "unit.mod:u.stats.hp"), 7);
}

#[test]
fn defining_a_built_in_name_changes_it_unless_it_is_an_ability() {
    let rules = game("stat.hp.default = 9\nability.cancel = {}").load().rules;
    assert_eq!(&*rules.names.label(quarrel_rules::HP).full, "std:hp");
    assert_eq!(
        (rules[quarrel_rules::HP].default.floor(), rules[quarrel_rules::HP].pool),
        (9, true)
    );
    assert!(rules.names.resolve_index(Kind::Ability, "game:cancel", None).is_ok());
}

const MIXED: &str = "stat.power = {}
unit.base = { stats = { hp = 10, power = 1 }, look.icon = 'b' }
unit.heavy = { extends = 'base', stats.hp = 40, look.shape = 'square', tags = ['heavy'] }
unit.mobile = { extends = 'base', look.size = 2, tags = ['mobile'] }
unit.tank.extends = ['mobile', 'heavy']
unit.jeep.extends = ['heavy', 'mobile']
";

#[test]
fn the_later_of_several_parents_wins() {
    let loaded = game(MIXED).load();
    assert_eq!(value(&loaded, "unit.tank.stats.hp"), 40);
    assert_eq!(value(&loaded, "unit.jeep.stats.hp"), 10);
    assert_eq!(value(&loaded, "unit.jeep.tags"), serde_json::json!(["mobile"]));
    assert_eq!(
        value(&loaded, "unit.jeep.look"),
        serde_json::json!({ "icon": "b", "shape": "square", "size": 2 })
    );
}

#[test]
fn a_patch_reaches_a_child_of_several_parents_once_and_through_the_one_that_wins() {
    let after = |patch: &str, stat: &str| {
        let loaded = game(MIXED).pack("mod", ON_GAME, &format!("[[patch]]\n{patch}")).load();
        ["tank", "jeep"].map(|unit| value(&loaded, &format!("unit.{unit}.stats.{stat}")))
    };
    assert_eq!(after("target = 'unit.base'\nadd.stats.power = 1", "power"), [2, 2]);
    assert_eq!(after("target = 'unit.base'\nadd.stats.hp = 1", "hp"), [40, 11]);
    assert_eq!(after("target = 'unit.heavy'\nmul.stats.hp = 2", "hp"), [80, 10]);
}

#[test]
fn a_list_of_parents_is_checked() {
    game("unit.a = {}\nunit.b.extends = ['a', 'c']\nunit.c.extends = ['b']")
        .fails(&["cycle|`b`|`c`"]);
    game("unit.a = {}\nunit.b.extends = ['a', 'a']").fails(&["`a` is listed twice"]);
    game("unit.a = {}\nunit.b.extends = ['a', 'nobody']").fails(&["`nobody`"]);
    game("unit.b.extends = []").fails(&["from 1 to 64"]);
}
