use super::*;

#[test]
fn a_diagnostic_shows_where_what_and_how_to_mend_it() {
    let content =
        "[status.stunned]\n[ability.a]\neffects.e = { type = 'status', status = 'stuned' }";
    let errors = game(content).try_load().unwrap_err();
    let line = "effects.e = { type = 'status', status = 'stuned' }";
    let shown = errors.to_string();
    assert!(
        shown.starts_with("error: no status is named `stuned`\n --> game/a.toml:3:41\n"),
        "{shown}"
    );
    assert!(shown.contains(&format!("3 | {line}\n")), "{shown}");
    assert!(shown.contains(" ^^^^^^^^ did you mean `stunned`?"), "{shown}");
    let json = serde_json::json!([{
        "severity": "error", "message": "no status is named `stuned`", "help": "did you mean `stunned`?",
        "file": "game/a.toml", "line": 3, "column": 41, "text": line,
    }]);
    assert_eq!(serde_json::to_value(errors).unwrap(), json);
}

#[test]
fn a_long_line_is_trimmed_and_keeps_its_column() {
    let content = format!("unit.a = {{ description = '{}', solid = 3 }}", "é".repeat(5000));
    let column = content.chars().count() - 2;
    let shown = game(&content).try_load().unwrap_err().to_string();
    assert!(shown.len() < 1000 && shown.contains("solid = 3"), "{shown}");
    assert!(shown.contains(&format!("a.toml:1:{column}\n")), "{shown}");
}

#[test]
fn a_host_can_point_at_a_line_of_lua() {
    let shown = Diagnostic::at_line("p/x.lua", "a\n  oops()\n", 2, "bad", None).to_string();
    assert!(shown.contains("p/x.lua:2:3") && shown.contains("oops()"), "{shown}");
    assert!(Diagnostic::at_line("p/x.lua", "", 9, "bad", None).to_string().contains("p/x.lua:9"));
}

#[test]
fn common_slips_name_their_cause_once() {
    for (line, expected) in [
        ("effects.e = { type = 'damage', amount = '54' }", "expected a number|without them"),
        ("effects.e = { type = 'damage', amount = '5,4' }", "decimal comma"),
        ("effects.e = { type = 'damage', amount = 5,4 }", "decimal comma"),
        ("windup = 1,5", "decimal comma"),
        ("windup = nan", "finite"),
        ("windup = 99999999999999999999", "too large"),
        ("windup = { stat = 'HP' }", "`hp`|case"),
        ("windup = { stta = 'hp' }", "unknown key `stta`|`stat`"),
        ("windup = { roll = [5, 1] }", "[least, most]"),
        ("windup = { roll = [1, 2, 3] }", "list of 2"),
        ("windup = { roll = ['1', 2] }", "expected a number"),
        ("reach.range = { roll = [1, 2] }", "cannot be a roll"),
        ("effects.e = { type = 'damage', amout = 5 }", "unknown key `amout`|`amount`"),
        ("effects.e = { type = 'damage' }", "`amount` is missing"),
        ("effects.e = { type = 'damge', amount = 5 }", "`damge`|`damage`"),
        ("effects.e = { typ = 'damage', amount = 5 }", "`typ`|`type`"),
        ("effects.e = { type = 'remove', amount = 5 }", "unknown key `amount`"),
        ("effects.e = { type = 'heal', amount = 5, chanse = 1 }", "`chance`"),
        ("delivery = 'projectile'", "expected a table"),
        ("hooks.hitt = 'std.paths.f'", "`hitt`|`hit`"),
        ("tgas = []", "`tags`"),
        ("'*' = 1", "unknown key"),
        ("tags = 'x'", "square brackets"),
        ("innate = 'true'", "without them"),
    ] {
        game(&format!("[ability.a]\n{line}")).fails(&[&format!("game/a.toml:2:|{expected}")]);
    }
}

#[test]
fn one_run_reports_every_error_in_every_file() {
    game(
        "[ability.a]\nwindup = 'x'\nreach = { range = true, sihgt = true }\ncadence.cooldown = -1",
    )
    .file("b.toml", "[unit.u]\nabilities = ['a', 'zzz', 4]")
    .fails(&["a.toml:2:", "a.toml:3:", "a.toml:3:|`sight`", "a.toml:4:", "zzz", "number 4"]);
}

#[test]
fn a_syntax_error_hides_nothing_and_causes_nothing() {
    game("[ability.shoot]\nwindup = = 1\n[unit.base]\n[stat.power]")
        .file("rules.toml", "[rules")
        .file("b.toml", "[unit.u]\nextends = 'base'\nabilities = ['shoot', 'zap']\nstats.power = 1")
        .file("c.toml", "[[patch]]\ntarget = 'ability.*'\nmul.windup = 2")
        .fails(&["a.toml:2:|invalid TOML", "b.toml:3:|zap", "rules.toml:1:"]);
}

#[test]
fn a_misspelt_kind_causes_nothing_more() {
    game("[abilty.shoot]\n[unit.u]\nabilities = ['shoot']").fails(&[":1:|`ability`"]);
}

#[test]
fn errors_stop_at_a_hundred() {
    let content: String = (0..500).map(|i| format!("unit.u{i}.solid = 1\n")).collect();
    assert_eq!(game(&content).errors().len(), 100);
}

#[test]
fn deep_nesting_is_an_error() {
    let keys = vec!["a"; 70].join(".");
    for deep in [
        format!("{}{}", "[".repeat(100_000), "]".repeat(100_000)),
        format!("{{ {} = 1 }}", vec!["a"; 100_000].join(".")),
        format!("{{ {keys} = 1 }}"),
        format!("{}1{}", format!("{{ {keys} = ").repeat(70), " }".repeat(70)),
    ] {
        game(&format!("unit.u.data.x = {deep}")).fails(&["a.toml:1:|limit of 64"]);
    }
    let effects = "on.done.e".repeat(19).replace("eon", "e.on");
    let chain: String = (0..=19)
        .map(|depth| {
            format!("[ability.a.effects.e{}]\ntype = 'cancel'\n", ".on.done.e".repeat(depth))
        })
        .collect();
    let loaded = game(&chain).load();
    assert_eq!(value(&loaded, &format!("ability.a.effects.e.{effects}.type")), "cancel");
}

#[test]
fn exactly_one_pack_has_the_rules() {
    Packs::default().pack("game", "", "").fails(&["game/pack.toml:1:|[rules]"]);
    game("").pack("other", "", "\n[rules]").fails(&["other/a.toml:2:|game/rules.toml:1"]);
}

#[test]
fn a_key_in_the_wrong_place_or_form_is_shown_the_right_one() {
    for (content, expected) in [
        ("ability.a.cooldown = 12", "`cadence.cooldown`"),
        ("ability.a.range = 12", "`reach.range`"),
        ("unit.a.hp = 12", "`stats.hp`"),
        ("unit.a.stats.armour = 2", "[stat.armour]"),
        ("ability.a = { reach.range = 1, auto = true }", "`{}`"),
        ("ability.a.effects = [{ type = 'remove' }]", "a name"),
        ("ability.a.effects.e = { type = 'damage', amount = [2, 6] }", "roll ="),
        ("ban = ['staff']", "KIND.NAME"),
        ("[[patch]]\ntarget = 'rules'\nset.ticks = 5\nban = []", "first [heading]"),
    ] {
        game(content).fails(&[expected]);
    }
    game("").scenario("map = '.'\n[ability.a]").fails(&["`define.ability`"]);
}
