use quarrel_rules::Kind;

use super::*;

fn order(packs: &Packs) -> Vec<String> {
    packs.load().rules.names.packs.iter().map(|pack| pack.name.to_string()).collect()
}

#[test]
fn packs_load_after_what_they_need_and_otherwise_as_listed() {
    let packs = Packs::default().pack("z", "after = ['y', 'absent']", "").pack(
        "y",
        "optional = { x = '1', no = '1' }",
        "",
    );
    assert_eq!(
        order(&packs.pack("x", "", "[rules]").pack("b", "", "").pack("a", "", "")),
        ["std", "x", "y", "z", "b", "a"]
    );
}

#[test]
fn bad_dependencies_are_errors_in_the_manifest() {
    for (manifest, expected) in [
        ("depends.game = '2'", "^2|1.0.0"),
        ("optional.game = '2'", "^2|1.0.0"),
        ("depends.gmae = '1'", "cannot find|`game`"),
        ("depends.game = 'one'", "unexpected character"),
        ("depend.game = '1'", "`depends`"),
        ("depends.mod = '1'", "cycle"),
    ] {
        game("").pack("mod", manifest, "").fails(&[&format!("mod/pack.toml:3:|{expected}")]);
    }
    game("")
        .pack("a", "after = ['b']", "")
        .pack("b", "depends.a = '1'", "")
        .fails(&["cycle|`a`, `b`"]);
    game("").pack("std", "", "").fails(&["reserved"]);
}

#[test]
fn a_conflict_is_the_same_refusal_in_either_order() {
    let mut packs = game("").pack("a", "conflicts = ['b']", "").pack("b", "", "");
    packs.fails(&["a/pack.toml:3:|`a` conflicts with `b`"]);
    let first = packs.errors();
    packs.packs.reverse();
    assert_eq!(packs.errors(), first);
}

#[test]
fn two_packs_may_define_one_name() {
    let both = game("")
        .pack("a", "", "ability.fireball = {}\nunit.u.abilities = ['fireball']")
        .pack("b", "", "ability.fireball = {}");
    let user = |name: &str| {
        both.clone().pack(
            "c",
            "depends = { a = '1', b = '1' }",
            &format!("unit.v.abilities = ['{name}']\nunit.w.extends = 'u'"),
        )
    };
    user("fireball").fails(&["c/a.toml:1:|`a:fireball`|`b:fireball`"]);
    let rules = user("b:fireball").load().rules;
    let first = |unit: usize| &**rules.name(rules.definitions.units[unit].grants.abilities[0]);
    // The inherited name means what it meant where it was written.
    assert_eq!([first(0), first(1), first(2)], ["a:fireball", "b:fireball", "a:fireball"]);
}

#[test]
fn using_a_pack_without_depending_on_it_fails_in_every_order() {
    for content in [
        "unit.u.abilities = ['zap']",
        "unit.u.abilities = ['game:zap']",
        "ability.a.extends = 'zap'",
        "brain.b.lua = 'ai.think'",
        "patch = [{ target = 'ability.zap', set.windup = 1 }]",
        "patch = [{ target = 'rules', set.ticks = 1 }]",
    ] {
        let mut packs =
            game("ability.zap = {}").file("scripts/ai.lua", "").pack("mod", "after = []", content);
        for _ in 0..2 {
            packs.fails(&["mod/a.toml:1:|`game`, which is not a dependency"]);
            packs.packs.reverse();
        }
    }
}

#[test]
fn a_pack_sees_through_its_dependencies() {
    let packs = game("ability.'épée longue' = {}").pack("a", "optional.game = '1'", "");
    let rules =
        packs.pack("b", "depends.a = '1'", "unit.u.abilities = ['épée longue']").load().rules;
    assert_eq!(&**rules.name(rules.definitions.units[0].grants.abilities[0]), "épée longue");
}

#[test]
fn names_are_plain_and_unique_in_a_pack() {
    game("unit.'a.b' = {}\nunit.'a:b' = {}\nunit.'a*' = {}").fails(&[":1:", ":2:", ":3:"]);
    game("unit.u = {}")
        .file("deep/b.toml", "unit.u = {}")
        .fails(&["deep/b.toml:1:|twice|game/a.toml:1"]);
}

#[test]
fn functions_resolve_to_modules_and_can_stand_for_brains() {
    let with = |content| game("").file("scripts/ai/paths.lua", "").pack("mod", ON_GAME, content);
    let loaded = with("unit.a.brain = 'ai.paths.go'\nunit.b.brain = 'game:ai.paths.go'\nunit.c.brain = 'std.paths.go'").load();
    let rules = &loaded.rules;
    let brains: Vec<_> = rules.definitions.units.iter().map(|unit| unit.brain.unwrap()).collect();
    assert_eq!(brains[0], brains[1]);
    assert_eq!([&**rules.name(brains[0]), rules.name(brains[2])], ["ai.paths.go", "std.paths.go"]);
    let function = rules[brains[2]].lua.unwrap().index();
    assert_eq!(
        (rules.names.functions[function].pack.index(), &*rules.names.functions[function].module),
        (0, "paths")
    );
    assert_found(
        &[brief(&loaded.function_sites[function].error("gone", None))],
        &["mod/a.toml:3: gone"],
    );
    let own = loaded.scripts.last().unwrap();
    assert_eq!((&*own.module, &*own.file), ("ai.paths", "game/scripts/ai/paths.lua"));
    with("brain.b.lua = 'ai.path.go'").fails(&["no Lua module|`ai.paths`"]);
    with("brain.b.lua = 'go'").fails(&["module.function"]);
}

#[test]
fn renamed_maps_old_ids_to_ones_that_exist() {
    let renamed = game("ability.new = {}\n[renamed]\nability = { old = 'new', 'gone:x' = 'new' }")
        .load()
        .renamed;
    let new = |old: &str| &*renamed[&(Kind::Ability, old.into())];
    assert_eq!([new("game:old"), new("gone:x")], ["game:new"; 2]);
    game("ability.new = {}\n[renamed.ability]\nold = 'nwe'").fails(&[":3:|`new`"]);
}
