//! The command's exit codes, streams and diagnostics.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{command, folder, quarrel};

const MANIFEST: (&str, &str) = ("spar/pack.toml", "name = 'spar'\nversion = '1.0.0'\n");
const RULES: (&str, &str) = (
    "spar/rules.toml",
    r#"[rules]
[unit.boxer]
stats.hp = 10
abilities = ["jab"]
[ability.jab]
reach.range = 1
effects.hurt = { type = "damage", amount = { lua = "blows.weigh" } }
"#,
);
const SCRIPT: (&str, &str) = (
    "spar/scripts/blows.lua",
    "local NOTE = [[é\n]]\nreturn { weigh = function(ctx)\n  ctx:log(NOTE)\n  return 4\nend }\n",
);
const MAP: (&str, &str) = ("spar/maps/ring.txt", "..#\n...\n");
const BOUT: (&str, &str) = (
    "spar/tests/bout.toml",
    r#"map = "ring"
unit = [
  { name = "zoë", type = "boxer", team = "red", at = [0, 0] },
  { name = "bay", type = "boxer", team = "blue", at = [1, 0] },
]
order = [{ tick = 1, unit = "zoë", use = "jab", target = "bay", repeat = true }]
[[expect]]
event = "died"
tick = 3
"#,
);
const SPAR: [(&str, &str); 5] = [MANIFEST, RULES, SCRIPT, MAP, BOUT];

/// The file and line of each error that `check --json` finds in the pack with these changes.
fn errors(changes: &[(&str, &str)]) -> Vec<(String, u64)> {
    let checked = quarrel(folder(&[&SPAR, changes].concat()), &["check", "spar", "--json"]);
    assert_eq!((checked.code, &*checked.stderr), (1, ""));
    let place = |line| {
        let found: Value = serde_json::from_str(line).unwrap();
        let file = found["file"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap();
        (file.to_owned(), found["line"].as_u64().unwrap())
    };
    let mut places: Vec<_> = checked.stdout.lines().map(place).collect();
    places.sort();
    places
}

#[test]
fn results_go_to_stdout_with_exit_code_0() {
    let here = folder(&SPAR);
    for args in [["run", BOUT.0], ["bench", BOUT.0], ["check", "spar"], ["test", "spar"]] {
        let output = quarrel(&here, &args);
        assert_eq!((output.code, &*output.stderr), (0, ""), "{args:?}");
        assert!(!output.stdout.is_empty(), "{args:?}");
    }
}

#[test]
fn bad_content_is_a_diagnostic_on_stderr_with_exit_code_1() {
    let rules = RULES.1.replace("reach.range", "reach.rnage");
    let here = folder(&[MANIFEST, (RULES.0, &rules), SCRIPT, MAP, BOUT]);
    for args in [["run", BOUT.0], ["bench", BOUT.0], ["check", "spar"], ["test", "spar"]] {
        let output = quarrel(&here, &args);
        assert_eq!(output.code, 1, "{args:?}");
        for part in ["rules.toml:6", "reach.rnage = 1", "did you mean `range`?"] {
            assert!(output.stderr.contains(part), "{args:?}: {}", output.stderr);
            assert!(!output.stdout.contains(part), "{args:?}");
        }
    }
}

#[test]
fn a_pasted_character_that_looks_like_toml_is_named() {
    for (pasted, named) in [("\u{a0}1", "a special space, U+00A0"), ("“1”", "a curly quote")] {
        let rules = RULES.1.replace("range = 1", &format!("range ={pasted}"));
        let checked = quarrel(folder(&[MANIFEST, (RULES.0, &rules), SCRIPT]), &["check", "spar"]);
        assert!(checked.stderr.contains(named), "{}", checked.stderr);
    }
}

#[test]
fn bad_usage_has_exit_code_2() {
    let here = folder(&SPAR);
    for args in [&[][..], &["fight"], &["run"], &["check"], &["run", BOUT.0, "--seed", "soon"]] {
        let output = quarrel(&here, args);
        assert_eq!((output.code, &*output.stdout), (2, ""), "{args:?}");
    }
}

#[test]
fn one_run_reports_the_errors_of_both_toml_and_lua() {
    let rules = RULES.1.replace("range = 1", "range = '1'").replace("weigh", "wiegh")
        + "[status.dazed]\nhooks = { added = 'broken.run', ended = 'counter.nxet' }\n";
    let counter = "local n = 0\nreturn { next = function()\n  n = n + 1\nend }";
    let found = errors(&[
        (RULES.0, &rules),
        ("spar/scripts/broken.lua", "local a = 1\nlocal = 2"),
        ("spar/scripts/user.lua", "return require('broken')"),
        ("spar/scripts/thrower.lua", "error('at load')"),
        ("spar/scripts/counter.lua", counter),
    ]);
    // Neither `user` nor `broken.run` is wrong in itself.
    let wanted = [
        ("broken.lua", 2),
        ("counter.lua", 3),
        ("rules.toml", 6),
        ("rules.toml", 7),
        ("rules.toml", 9),
        ("thrower.lua", 1),
    ];
    assert_eq!(found, wanted.map(|(file, line)| (file.to_owned(), line)));
}

#[test]
fn a_misspelt_function_comes_with_the_nearest_name() {
    let rules = RULES.1.replace("weigh", "wiegh");
    let checked = quarrel(folder(&[MANIFEST, (RULES.0, &rules), SCRIPT]), &["check", "spar"]);
    assert!(checked.stderr.contains("did you mean `blows.weigh`?"), "{}", checked.stderr);
}

#[test]
fn a_hook_that_counts_in_a_file_level_variable_is_refused_at_load() {
    let script = "local n = 0\nreturn { weigh = function()\n  n = n + 1\n  return n\nend }";
    assert_eq!(errors(&[(SCRIPT.0, script)]), [("blows.lua".to_owned(), 3)]);
}

#[test]
fn a_failing_test_names_its_line_and_the_nearest_event() {
    let bout = BOUT.1.replace("tick = 3", "tick = 2");
    let tested =
        quarrel(folder(&[MANIFEST, RULES, SCRIPT, MAP, (BOUT.0, &bout)]), &["test", "spar"]);
    assert_eq!(tested.code, 1);
    for part in ["bout.toml:7", r#""tick":3,"event":"died""#, "0 passed, 1 failed"] {
        assert!(tested.stdout.contains(part), "{}", tested.stdout);
    }
}

#[test]
fn a_match_with_faults_exits_with_0() {
    let script = (SCRIPT.0, "return { weigh = function() error('no') end }");
    let here = folder(&[MANIFEST, RULES, script, MAP, BOUT]);
    let events = quarrel(here, &["run", BOUT.0, "--json", "--ticks", "2"]).events();
    assert_eq!(events.iter().filter(|event| event["event"] == "fault").count(), 2);
}

#[test]
fn bench_counts_the_units_alive_as_each_tick_begins() {
    let report = &quarrel(folder(&SPAR), &["bench", BOUT.0, "--json"]).events()[0];
    assert_eq!((&report["unit_steps"], &report["alive"]), (&json!(2 * 3), &json!(1)));
    assert!(report["cpu_seconds"].is_number());
}

#[test]
fn a_closed_pipe_ends_a_run_quietly() {
    let rules = RULES.1.replace("hp = 10", "hp = 1e9");
    let here = folder(&[MANIFEST, (RULES.0, &rules), SCRIPT, MAP, BOUT]);
    let mut run = command(&here);
    run.args(["run", BOUT.0, "--json", "--ticks", "100000"]);
    let mut child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_fault_and_the_hash_are_the_same_from_any_folder() {
    let home = folder(&[
        ("mods/v2/pack.toml", "name = 'lab'\nversion = '1.0.0'"),
        (
            "mods/v2/a.toml",
            "[rules]\n[system.s]\nhooks.match_start = 'a.fail'\non.fault = 'a.keep'",
        ),
        (
            "mods/v2/scripts/a.lua",
            "return { fail = function() error('no') end,
               keep = function(ctx) ctx.state.fault = ctx.event end }",
        ),
        ("mods/v2/scenarios/try.toml", "ticks = 1\nmap = '.'"),
    ]);
    let scenario = home.path().join("mods/v2/scenarios/try.toml");
    let [above, within, below] = ["", "mods/v2", "mods/v2/scripts"].map(|from| {
        quarrel(home.path().join(from), &["run", scenario.to_str().unwrap(), "--json"]).events()
    });
    assert_eq!(above[0]["file"], "lab/scripts/a.lua");
    assert_eq!((&above, &above), (&within, &below));
}

/// A system that runs `lab.run` on each turn, which is each of 10 ticks.
fn lab(script: &str) -> crate::support::Output {
    let here = folder(&[
        ("lab/pack.toml", "name = 'lab'\nversion = '1.0.0'"),
        (
            "lab/a.toml",
            "rules.ticks_per_turn = 1\nunit.rat = {}\nsystem.s.hooks.turn_start = 'lab.run'",
        ),
        ("lab/scripts/lab.lua", script),
        (
            "lab/scenarios/s.toml",
            "ticks = 10\nmap = '..'\nteams = ['horde']
            unit = [{ name = 'ash', type = 'rat', team = 'town', at = [0, 0] }]",
        ),
    ]);
    quarrel(here, &["run", "lab/s"])
}

#[test]
fn a_fault_on_every_tick_is_told_three_times_and_counted() {
    let told = lab("return { run = function() error('no') end }").stdout;
    assert_eq!(told.matches("FAULT").count(), 3);
    assert!(told.contains("faults: 10,"), "{told}");
}

#[test]
fn a_script_that_returns_nothing_is_told_to() {
    let refused = lab("local lab = {}\nfunction lab.run() end").stderr;
    assert!(refused.contains("`return`"), "{refused}");
}

#[test]
fn a_character_that_lua_lacks_is_named() {
    assert!(lab("return 1 != 2").stderr.contains("`~=`"));
    assert!(lab("return\u{a0}{}").stderr.contains("U+00A0"));
}

#[test]
fn a_listed_team_can_be_spawned_and_does_not_end_the_match() {
    let wave = "if ctx.tick == 5 then ctx:spawn('rat', { 1, 0 }, { team = 'horde' }) end";
    let told = lab(&format!("return {{ run = function(ctx) {wave} end }}")).stdout;
    assert!(told.contains("horde: rat#2") && told.contains("on tick 10"), "{told}");
}
