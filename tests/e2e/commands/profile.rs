//! `quarrel profile`.

use serde_json::{Value, json};

use crate::support::{folder, quarrel};

const GAME: [(&str, &str); 6] = [
    ("lab/pack.toml", "name = 'lab'\nversion = '1.0.0'"),
    ("lab/a.toml", "[rules]\n[phase.spin]\nafter = 'move'\nlua = 'work.spin'"),
    (
        "lab/scripts/work.lua",
        "local work = {}
         function work.spin(ctx)
           for _ = 1, 1000 do end
           for _ = 1, 100 do end
         end
         return work",
    ),
    ("lab/scenarios/try.toml", "ticks = 5\nmap = '.'"),
    ("mod/pack.toml", "name = 'mod'\nversion = '1.0.0'\ndepends = ['lab']"),
    ("mod/a.toml", "[system.late]\nhooks.match_start = 'late.wind'"),
];
const LATE: (&str, &str) = (
    "mod/scripts/late.lua",
    "return { wind = function(ctx) ctx:after(1, 'late.hang') end,
       hang = function() while true do end end }",
);

/// Checks that packs, hooks and lines are three ways of dividing the same steps.
fn profile(home: impl AsRef<std::path::Path>, args: &[&str]) -> Value {
    let found = quarrel(home, &[&["profile", "--json"], args].concat()).events().remove(0);
    for list in ["packs", "hooks", "lines"] {
        let steps = found[list].as_array().unwrap().iter().map(|it| it["steps"].as_u64().unwrap());
        assert_eq!(steps.sum::<u64>(), found["scripts"]["steps"], "{list}");
    }
    found
}

fn pick(row: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|&key| row[key].clone()).collect()
}

#[test]
fn each_turn_of_a_loop_is_a_step_of_its_line() {
    let found = profile(folder(&GAME[..4]), &["lab/try"]);
    let hook = pick(&found["hooks"][0], &["pack", "function", "definition", "calls"]);
    assert_eq!(hook, json!(["lab", "work.spin", "phase.spin", 5]));
    let line = |n: usize| pick(&found["lines"][n], &["file", "line", "steps"]);
    assert_eq!(line(0), json!(["lab/scripts/work.lua", 3, 5 * 1000]));
    assert_eq!(line(1), json!(["lab/scripts/work.lua", 4, 5 * 100]));
}

#[test]
fn a_timer_that_runs_away_is_charged_to_its_pack_up_to_the_limit() {
    let home = folder(&[&GAME[..], &[LATE]].concat());
    let found = profile(&home, &["lab/try", "--pack", "mod"]);
    assert_eq!(pick(&found["packs"][0], &["pack", "calls", "faults"]), json!(["mod", 2, 1]));
    let hook = pick(&found["hooks"][0], &["function", "definition", "most_steps"]);
    assert_eq!(hook, json!(["late.hang", "system.late", 1_000_000]));
    assert_eq!(pick(&found["lines"][0], &["line", "steps"]), json!([2, 1_000_000]));
}

#[test]
fn a_player_sees_the_lines_of_their_own_program() {
    let home = folder(&[("mine.lua", "function update()\nfor _ = 1, 900 do end\nend")]);
    let found = profile(&home, &["vehicles/duel", "--brain", "red=mine.lua", "--ticks", "4"]);
    let keys = ["pack", "file", "line", "text"];
    assert_eq!(
        pick(&found["lines"][0], &keys),
        json!([null, "mine.lua", 2, "for _ = 1, 900 do end"])
    );
}

#[test]
fn charged_work_goes_to_the_line_that_asked_for_it() {
    let script = "return { spin = function(ctx)
        local words = table.create(600, 'a')
        ctx:log('no more than a few steps')
        table.sort(words)
    end }";
    let home = folder(&[GAME[0], GAME[1], (GAME[2].0, script), GAME[3]]);
    let found = profile(home, &["lab/try"]);
    assert_eq!(found["lines"][0]["line"], 4);
    // Sorting looks at each word at least once, on each of the five ticks.
    assert!(found["lines"][0]["steps"].as_u64().unwrap() >= 5 * 600, "{found}");
}

#[test]
fn measuring_changes_no_match() {
    for scenario in ["armoury/brawl", "vehicles/duel"] {
        let (home, setup) = (folder(&[]), [scenario, "--ticks", "20", "--seed", "3"]);
        let ended = quarrel(&home, &[&["run", "--json"], &setup[..]].concat()).events().pop();
        let found = profile(&home, &setup);
        assert_eq!(found["hash"], ended.unwrap()["hash"], "{scenario}");
        assert_ne!(found["scripts"]["steps"], 0, "{scenario}");
    }
}

#[test]
fn by_time_puts_the_slowest_first() {
    let found = profile(folder(&[]), &["armoury/brawl", "--ticks", "10", "--by-time"]);
    for list in ["hooks", "lines"] {
        let rows = found[list].as_array().unwrap().iter();
        let seconds = Vec::from_iter(rows.map(|it| it["seconds"].as_f64().unwrap()));
        assert!(seconds.len() > 1 && seconds.is_sorted_by(|a, b| a >= b), "{seconds:?}");
    }
}

#[test]
fn the_text_lists_as_many_lines_as_it_is_asked_for() {
    let text = quarrel(folder(&GAME[..4]), &["profile", "lab/try", "--top", "1"]).stdout;
    assert!(text.contains("work.lua:3") && !text.contains("work.lua:4"), "{text}");
    let bare = folder(&[GAME[0], ("lab/a.toml", "[rules]"), GAME[3]]);
    assert!(quarrel(bare, &["profile", "lab/try"]).stdout.ends_with("called no script.\n"));
}
