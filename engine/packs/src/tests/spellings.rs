use quarrel_rules::Kind;

use super::*;

const UNIT: &str = "[ability.a]\n[ability.b]\n[unit.u]\nstats.hp = 3\nabilities = ['a', 'b']\n";

#[test]
fn remove_may_mirror_append() {
    let patched = format!("{UNIT}[[patch]]\ntarget = 'unit.u'\nremove = {{ abilities = ['a'] }}");
    assert_eq!(value(&game(&patched).load(), "unit.u.abilities"), serde_json::json!(["b"]));
    let child = format!("{UNIT}[unit.v]\nextends = 'u'\nremove = {{ stats = ['hp'] }}");
    assert_eq!(value(&game(&child).load(), "unit.v.stats"), serde_json::json!({}));
}

#[test]
fn a_patch_may_quote_a_dotted_key() {
    let patched = format!("{UNIT}[[patch]]\ntarget = 'unit.u'\nmul = {{ 'stats.hp' = 2 }}");
    assert_eq!(value(&game(&patched).load(), "unit.u.stats.hp"), 6);
}

#[test]
fn a_map_may_be_a_list_of_rows() {
    let loaded = game("").scenario("map = ['..#', '...']").load();
    let ground = &loaded.scenario.unwrap().ground;
    assert_eq!((ground.width, ground.height), (3, 2));
    game("").scenario("map = ['..#', '..']").fails(&["s.toml:1|2 cells"]);
}

#[test]
fn a_manifest_may_list_or_table_other_packs() {
    game(UNIT).pack("mod", "depends = ['game']\nlicense = 'MIT'", "unit.v.extends = 'u'").load();
    game("").pack("mod", "[conflicts]\ngame = '*'", "").fails(&["pack.toml:4|game"]);
}

#[test]
fn a_rename_has_several_forms_and_reaches_the_scenario() {
    let forms = ["ability.old = 'a'", "'ability.old' = 'ability.a'", "old = 'a'"];
    let scenario = "map = '.'\nunit = [{ name = 'x', type = 'u', at = [0, 0] }]\n\
                    order = [{ tick = 1, unit = 'x', use = 'old' }]";
    for table in forms.map(|form| format!("[renamed]\n{form}")) {
        let in_manifest = Packs::default().pack("game", &table, UNIT).file("r.toml", "[rules]");
        for packs in [game(UNIT).file("r.toml", &table), in_manifest] {
            let loaded = packs.scenario(scenario).load();
            assert_eq!(&*loaded.renamed[&(Kind::Ability, "game:old".into())], "game:a");
            assert_eq!(&**loaded.rules.name(loaded.scenario.unwrap().orders[0].ability), "a");
        }
    }
    game(UNIT).scenario(scenario).fails(&["no ability is named `old`"]);
}
