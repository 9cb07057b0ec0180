use serde_json::json;

use super::*;

const FAMILY: &str = "stat.power.default = 5
ability.walk = {}
ability.run = {}
unit.parent = { stats.hp = 30, abilities = ['walk'], look.icon = 'p' }
unit.heir = { extends = 'parent', tags = ['young'] }
unit.rebel = { extends = 'parent', stats.hp = 50, abilities = [], look.art = 'r' }
";

fn patched(content: &str, patches: &[&str]) -> Packs {
    let patches: String = patches.iter().map(|patch| format!("[[patch]]\n{patch}\n")).collect();
    game(content).pack("mod", ON_GAME, &patches)
}

fn family(patches: &[&str], path: &str) -> Json {
    let loaded = patched(FAMILY, patches).load();
    ["parent", "heir", "rebel"].map(|unit| value(&loaded, &format!("unit.{unit}.{path}"))).into()
}

#[test]
fn a_patch_on_a_parent_reaches_only_what_children_inherit() {
    let on_parent = |op: &str, path| family(&[&format!("target = 'unit.parent'\n{op}")], path);
    assert_eq!(on_parent("add.stats.hp = 1", "stats.hp"), json!([31, 31, 50]));
    assert_eq!(on_parent("set.stats.power = 1", "stats.power"), json!([1, 1, 1]));
    assert_eq!(
        on_parent("append.abilities = ['run']", "abilities"),
        json!([["walk", "run"], ["walk", "run"], []])
    );
    assert_eq!(on_parent("remove = ['look']", "look"), json!([null, null, { "art": "r" }]));
}

#[test]
fn it_reaches_children_in_later_packs() {
    let packs = patched(FAMILY, &["target = 'unit.*'\nmul.stats.hp = 2"]);
    let loaded =
        packs.pack("late", ON_GAME, "unit.late.extends = 'heir'\nunit.own.stats.hp = 3").load();
    assert_eq!(value(&loaded, "unit.late.stats.hp"), 60);
    assert_eq!(value(&loaded, "unit.own.stats.hp"), 3);
}

#[test]
fn patches_apply_once_each_and_in_order() {
    let all = "target = 'unit.*'\nadd.stats.hp = 10";
    assert_eq!(family(&[all], "stats.hp"), json!([40, 40, 60]));
    assert_eq!(
        family(&["target = 'unit.heir'\nmul.stats.hp = 2", all], "stats.hp"),
        json!([40, 70, 60])
    );
    let then_parent =
        ["target = 'unit.heir'\nset.stats.hp = 2", "target = 'unit.parent'\nadd.stats.hp = 1"];
    assert_eq!(family(&then_parent, "stats.hp"), json!([31, 2, 50]));
    assert_eq!(
        family(&["target = 'unit.heir'\nmul.stats.hp = 2\nadd.stats.hp = 1"], "stats.hp")[1],
        61
    );
    assert_eq!(
        family(&["target = 'unit.heir'\nadd.stats.hp = 1\nmul.stats.hp = 2"], "stats.hp")[1],
        62
    );
}

#[test]
fn a_key_removed_from_one_child_stays_with_the_others() {
    let remove = "target = 'unit.heir'\nremove = ['look.icon']";
    assert_eq!(family(&[remove], "look.icon"), json!(["p", null, "p"]));
    let then_set = [remove, "target = 'unit.parent'\nset.look.icon = 'q'"];
    assert_eq!(family(&then_set, "look.icon"), json!(["q", null, "q"]));
}

#[test]
fn selection_is_by_name_wildcard_and_tag() {
    for (selector, expected) in [
        ("target = 'unit.game:rebel'", [30, 30, 1]),
        ("target = 'unit.*e*l'", [30, 30, 1]),
        ("target = 'unit.*'\ntag = 'young'", [30, 1, 50]),
    ] {
        assert_eq!(
            family(&[&format!("{selector}\nset.stats.hp = 1")], "stats.hp"),
            json!(expected)
        );
    }
    for (selector, expected) in [
        ("target = 'unit.rebl'", "`rebel`"),
        ("target = 'unit.x*'", "matches nothing"),
        ("target = 'unit.*'\ntag = 'yong'", "matches nothing|`young`"),
        ("target = 'terrain.*'", "matches nothing"),
        ("target = 'unti.heir'", "`unit`"),
        ("target = 'scenario.none'", "matches nothing"),
        ("taget = 'unit.heir'", "`target`"),
    ] {
        patched(FAMILY, &[&format!("{selector}\nset.data.x = 1")])
            .fails(&[&format!("mod/a.toml|{expected}")]);
    }
    patched(FAMILY, &["target = 'unit.heir'"]).fails(&["changes nothing"]);
}

#[test]
fn a_stat_starts_from_its_default_under_either_spelling() {
    assert_eq!(
        family(&["target = 'unit.*'\nmul.stats.power = 1.15"], "stats.power"),
        json!([5.75, 5.75, 5.75])
    );
    assert_eq!(family(&["target = 'unit.parent'\nadd.stats.'std:hp' = 1"], "stats.hp")[0], 31);
    patched(FAMILY, &["target = 'unit.*'\nadd.stats.powr = 1"]).fails(&[":3:|`power`"]);
}

#[test]
fn a_misspelt_or_unset_key_is_an_error_with_the_nearest() {
    let content = "ability.a = { cadence.cooldown = 6, effects.wound = { type = 'heal', amount = 1 } }\nability.b = {}";
    for (patch, expected) in [
        ("target = 'ability.a'\nset.cadence.coldown = 1", ":3:|`cooldown`"),
        ("target = 'ability.a'\nmul.cadence.coldown = 1", ":3:|`cooldown`"),
        ("target = 'ability.a'\nset.effects.wond.amount = 1", ":3:|`wound`"),
        ("target = 'ability.a'\nappend.tasg = ['x']", ":3:|`tags`"),
        ("target = 'ability.a'\nremove = ['cadense']", ":3:|`cadence`"),
        ("target = 'ability.a'\nmul.cadence.cooldown = '2'", ":3:|expected a number"),
        ("target = 'ability.a'\nmul.cadence.cooldown = -1", ":3:|0 or more"),
        ("target = 'ability.*'\nmul.cadence.cooldown = 2", ":3:|ability.b|if_set"),
        ("target = 'ability.*'\nmul.windup = 2\nif_set = true", ":3:|`windup`"),
    ] {
        patched(content, &[patch]).fails(&[&format!("mod/a.toml{expected}")]);
    }
    let loaded =
        patched(content, &["target = 'ability.*'\nif_set = true\nmul.cadence.cooldown = 2"]).load();
    assert_eq!(value(&loaded, "ability.a.cadence.cooldown"), 12);
}

#[test]
fn each_operator_on_each_kind_of_field_works_or_is_an_error() {
    let content = "[ability.a]\nwindup = 20\naccuracy = { roll = [0, 1], add = 1 }\ngroup = 'g'\ninnate = true
        tags = ['t']\nreach = { range = 1 }";
    let no = || None;
    for (field, new, [set, add, mul, append]) in [
        ("windup", "3", [Some(json!(3)), Some(json!(21.15)), Some(json!(23)), no()]),
        (
            "accuracy",
            "1",
            [
                Some(json!(1)),
                Some(json!({ "roll": [0, 1], "add": 2.15 })),
                Some(json!({ "roll": [0, 1], "add": 1.15, "mul": 1.15 })),
                no(),
            ],
        ),
        ("group", "'h'", [Some(json!("h")), no(), no(), no()]),
        ("innate", "false", [Some(json!(false)), no(), no(), no()]),
        ("tags", "['u']", [Some(json!(["u"])), no(), no(), Some(json!(["t", "x"]))]),
        (
            "reach",
            "{ sight = true }",
            [Some(json!({ "range": 1, "sight": true })), no(), no(), no()],
        ),
    ] {
        for (op, expected) in [
            (format!("set.{field} = {new}"), set),
            (format!("add.{field} = 1.15"), add),
            (format!("mul.{field} = 1.15"), mul),
            (format!("append.{field} = ['x']"), append),
            (format!("remove = ['{field}']"), Some(Json::Null)),
        ] {
            let packs = patched(content, &[&format!("target = 'ability.a'\n{op}")]);
            match expected {
                Some(after) => {
                    assert_eq!(value(&packs.load(), &format!("ability.a.{field}")), after, "{op}")
                }
                None => packs.fails(&["mod/a.toml:3:|cannot change"]),
            }
        }
    }
}

#[test]
fn a_mod_adds_its_hook_beside_the_games() {
    let patch = "target = 'status.s'\nset.hooks.damaged.mine = 'm.g'";
    let rules = patched("status.s.hooks.damaged = 'std.paths.f'", &[patch])
        .file("scripts/m.lua", "")
        .load()
        .rules;
    let hooks = rules.definitions.statuses[0].grants.hooks.all();
    let names: Vec<_> =
        hooks.iter().map(|(_, hook)| &*rules.names.functions[hook.lua.index()].name).collect();
    assert_eq!(names, ["f", "g"]);
}

#[test]
fn only_unrelated_packs_setting_one_field_warn() {
    let set = "[[patch]]\ntarget = 'rules'\nset.ticks = ";
    let both = |manifest| {
        game("")
            .pack("a", ON_GAME, &format!("{set}1"))
            .pack("b", manifest, &format!("{set}2"))
            .load()
    };
    assert_warns(&both(ON_GAME), &["b/a.toml:3:|`a` and `b`|a/a.toml:3"]);
    assert_eq!(both(ON_GAME).rules.game.ticks, Some(2));
    assert_warns(&both("depends.a = '1'"), &[]);
}

#[test]
fn a_value_knows_its_history() {
    let patches = [
        "target = 'unit.rebel'\nmul.stats.hp = 1.5\nappend.abilities = 'run'",
        "target = 'unit.rebel'\nappend.abilities = 'walk'\nremove = ['abilities.run', 'look.art']",
    ];
    let loaded = patched(FAMILY, &patches).load();
    let steps = |path| {
        let steps = loaded.explain(path).unwrap().steps.into_iter();
        Vec::from_iter(
            steps.map(|s| format!("{} {}:{} {} {}", s.pack, s.file, s.line, s.op.name(), s.value)),
        )
    };
    assert_eq!(
        steps("unit.rebel.stats.hp"),
        [
            "game game/a.toml:4 define 30",
            "game game/a.toml:6 extends 50",
            "mod mod/a.toml:3 mul 75"
        ]
    );
    assert_found(
        &steps("unit.rebel.abilities"),
        &[
            "define",
            "extends []",
            r#":4 append ["run"]"#,
            r#":7 append ["run","walk"]"#,
            r#":8 remove ["walk"]"#,
        ],
    );
    assert_found(&steps("unit.rebel.look.art"), &["define \"r\"", "remove null"]);
    assert!(loaded.explain("unit.rebel.stast.hp").unwrap_err().to_string().contains("`stats`"));
}
