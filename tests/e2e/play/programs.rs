//! Players' programs, in the pack tests/packs/programs. Its duel updates on ticks 1, 4 and 7.

use quarrel_host::{Content, Library, Loader, Match, Options};
use serde_json::{Value, json};

use crate::support::{Output, folder, quarrel, write};

const PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/packs/programs");
const IDLE: &str = "function update() end";
const COUNTER: &str = "function update()
  vars.n, memory.n = (vars.n or 0) + 1, (memory.n or 0) + 10
  log(vars.n + memory.n)
end";

fn run(files: &[(&str, &str)], args: &[&str]) -> Output {
    let usual = ["run", "programs/duel", "--pack", PACK, "--json"];
    quarrel(folder(files), &[&usual, args].concat())
}

/// The duel, with one file playing `ash`.
fn play(program: &str) -> Vec<Value> {
    run(&[("mine.lua", program)], &["--brain", "red=mine.lua", "--sync-test"]).events()
}

/// One field of each of a unit's events of one kind.
fn seen(events: &[Value], unit: &str, kind: &str, field: &str) -> Value {
    let own = events.iter().filter(|event| event["event"] == kind && event["unit"] == unit);
    own.map(|event| event[field].clone()).collect()
}

fn logs(events: &[Value], unit: &str) -> Value {
    seen(events, unit, "log", "message")
}

fn faults(events: &[Value]) -> Vec<&Value> {
    events.iter().filter(|event| event["event"] == "fault").collect()
}

/// The duel, with three sections playing `ash`, who has earned `class` of them.
fn play_sections(class: u32, [bronze, silver, gold]: [&str; 3]) -> Vec<Value> {
    let scenario = format!(
        "packs = ['programs']\nticks = 6\nmap = '.......'\nunit = [{{ name = 'ash', type = 'robot', \
         team = 'red', at = [3, 0], stats.class = {class} }}]"
    );
    let files = [
        ("solo.toml", &*scenario),
        ("mine/bronze.lua", bronze),
        ("mine/silver.lua", silver),
        ("mine/gold.lua", gold),
    ];
    let args =
        ["run", "solo.toml", "--pack", PACK, "--json", "--sync-test", "--brain", "ash=mine/"];
    quarrel(folder(&files), &args).events()
}

const SECTIONS: [&str; 3] = [
    "function update() log('bronze') legs.walk('east') legs.walk('west') end",
    "return { update = function() log('silver') require('legs').walk('east') end }",
    "function update() log('gold') end",
];

#[test]
fn samples_are_brains_and_update_at_the_packs_rate() {
    let events = run(&[], &["--sync-test"]).events();
    assert_eq!(seen(&events, "ash", "moved", "tick"), json!([1, 4, 7]));
    assert_eq!(seen(&events, "ash", "moved", "to"), json!([[4, 0], [3, 0], [4, 0]]));
    let events = run(&[], &["--brain", "blue=pacer"]).events();
    assert_eq!(seen(&events, "birch", "moved", "to"), json!([[9, 2], [8, 2], [9, 2]]));
    let checked = quarrel(folder(&[]), &["check", PACK]);
    assert_eq!((checked.code, &*checked.stderr), (0, ""));
}

#[test]
fn sections_run_in_order_and_the_last_order_counts() {
    let events = play_sections(3, SECTIONS);
    assert_eq!(
        logs(&events, "ash"),
        json!(["bronze", "silver", "gold", "bronze", "silver", "gold"])
    );
    assert_eq!(seen(&events, "ash", "moved", "to"), json!([[4, 0], [5, 0]]));
    assert_eq!(seen(&events, "ash", "refused", "reason"), json!([]));
}

#[test]
fn sections_not_earned_stay_dormant() {
    let events = play_sections(1, SECTIONS);
    assert_eq!(logs(&events, "ash"), json!(["bronze", "bronze"]));
    assert_eq!(seen(&events, "ash", "moved", "to"), json!([[2, 0], [1, 0]]));
}

#[test]
fn vars_are_private_and_memory_is_shared() {
    let events = play_sections(2, [COUNTER; 3]);
    assert_eq!(logs(&events, "ash"), json!(["11", "21", "32", "42"]));
}

#[test]
fn a_fault_in_one_section_undoes_the_others() {
    let failing = "function update()\n assert(state.tick > 1)\nend";
    let events = play_sections(3, [COUNTER, SECTIONS[1], failing]);
    assert_eq!(logs(&events, "ash"), json!(["11", "silver"]));
    assert_eq!(seen(&events, "ash", "moved", "tick"), json!([4]));
    let [fault] = faults(&events)[..] else { panic!("{events:?}") };
    assert_eq!((&fault["file"], &fault["line"]), (&json!("mine/gold.lua"), &json!(2)));
}

#[test]
fn a_fault_undoes_the_draws_of_its_update() {
    let drawing = |fails_on| {
        let body = format!("log(math.random(1e9)) assert(state.tick ~= {fails_on})");
        logs(&play(&format!("function update() {body} end")), "ash")
    };
    let clean = drawing(0);
    assert_ne!(clean[0], clean[1]);
    assert_eq!(drawing(4), json!([clean[0], clean[1]]));
}

#[test]
fn a_greedy_program_loses_only_its_own_updates() {
    let others = |events: &[Value]| -> Vec<Value> {
        let mut own = Vec::from_iter(events.iter().filter(|it| it["unit"] == "birch").cloned());
        // The numbers of uses count the other's too.
        own.iter_mut().for_each(|event| event["use"] = Value::Null);
        own
    };
    let against_idle = others(&play(IDLE));
    assert_eq!(against_idle.len(), 9, "a log, a use and a move for each update");
    for (greed, limit) in [
        ("while true do pcall(math.random) end", "200000 steps"),
        ("for i = 1, 20000 do memory[i] = i end", "262144 bytes"),
        ("memory.a = ('x'):rep(150000) vars.a = memory.a", "together"),
        ("local s, t = ('x'):rep(99999), {} for i = 1, 999 do t[i] = s .. i end", "memory limit"),
        ("local s = 'x' for _ = 1, 29 do s = s .. s end", "memory limit"),
        ("for _ = 1, 999 do pcall(log, 'flood') end", "4096 bytes"),
    ] {
        let body = format!("legs.walk('east') if state.tick < 7 then {greed} end");
        let events = play(&format!("function update() {body} end"));
        assert_eq!(others(&events), against_idle, "{greed}");
        assert_eq!(seen(&events, "ash", "moved", "tick"), json!([7]), "{greed}");
        assert_eq!(logs(&events, "ash"), json!([]));
        assert_eq!(faults(&events).len(), 2, "{greed}");
        for fault in faults(&events) {
            assert!(fault["message"].as_str().unwrap().contains(limit), "{fault}");
            assert_eq!((&fault["file"], &fault["line"]), (&json!("mine.lua"), &json!(1)));
        }
    }
}

#[test]
fn a_program_reaches_nothing_beyond_its_libraries() {
    let events = play(
        "function update(...)
          local reached = select('#', ...) > 0 or ctx or _G or getfenv or debug or robot
          for _, name in ipairs({ 'std.program', 'robot', 'programs:robot', 'programs:legs' }) do
            reached = reached or pcall(require, name) or pcall(function() return require(name) end)
          end
          log(reached or pcall(function() legs.walk = nil end) or pcall(function() kept = 1 end))
        end",
    );
    assert_eq!(logs(&events, "ash"), json!(["false", "false", "false"]));
}

#[test]
fn a_library_needs_its_tag_and_reads_what_the_rules_stored() {
    let program = "local kept = require('sonar')
      function update()
        local echo = sonar and sonar.echo()
        log(echo and `{echo.x} on {echo.tick}`)
        kept.ping()
      end";
    let files = [("mine.lua", program)];
    let events = run(&files, &["--brain", "red=mine.lua", "--brain", "blue=mine.lua"]).events();
    assert_eq!(logs(&events, "ash"), json!(["nil", "8 on 1", "8 on 4"]));
    assert_eq!(faults(&events).len(), 3);
    for fault in faults(&events) {
        assert_eq!(fault["message"], "this unit does not have the library `sonar`");
        assert_eq!(fault["line"], 5);
    }
}

#[test]
fn a_bad_argument_is_blamed_on_the_players_line() {
    let events = play("function update()\n\n  legs.walk('up')\nend");
    let fault = faults(&events)[0];
    assert_eq!(fault["message"], "legs.walk: the way must be east or west");
    assert_eq!((&fault["file"], &fault["line"]), (&json!("mine.lua"), &json!(3)));
}

#[test]
fn streams_differ_by_unit_and_seed_and_ignore_each_other() {
    let both = run(&[], &["--brain", "red=wanderer"]).events();
    assert_ne!(logs(&both, "ash"), logs(&both, "birch"));
    assert_eq!(logs(&play(IDLE), "birch"), logs(&both, "birch"));
    assert_ne!(logs(&run(&[], &["--seed", "77"]).events(), "birch"), logs(&both, "birch"));
}

#[test]
fn a_program_that_does_not_load_is_refused_with_its_place() {
    for (text, expected) in [
        ("function update()\n  if then\nend", "mine.lua:2"),
        ("local n = 0\nfunction update()\n  n = n + 1\nend", "mine.lua:3"),
        ("\nlocal kept = memory\nfunction update() end", "mine.lua:2"),
        ("\nvars = {}\nfunction update() end", "mine.lua:2"),
        ("\nrequire('leg')", "did you mean `legs`?"),
        ("\nwhile true do end", "mine.lua:2"),
        ("function updat() end", "no function `update`"),
    ] {
        let output = run(&[("mine.lua", text)], &["--brain", "red=mine.lua"]);
        assert!(output.code == 1 && output.stderr.contains(expected), "{text}: {}", output.stderr);
    }
    for (choice, expected) in [
        ("rde=pacer", "did you mean `red`?"),
        ("red=paser", "did you mean `pacer`?"),
        ("red=gone.lua", "cannot read"),
        ("red=mine", "add bronze.lua"),
    ] {
        let output = run(&[("mine/helper.lua", IDLE)], &["--brain", choice]);
        assert!(output.code == 1 && output.stderr.contains(expected), "{}", output.stderr);
    }
}

#[test]
fn snapshots_and_reloads_keep_vars_and_memory() {
    let home = folder(&[("mine.lua", COUNTER)]);
    let file = home.path().join("mine.lua");
    let loader = Loader::new(Library::default()).with_packs([PACK]);
    let loader = loader.with_brain("red", file.to_str().unwrap());
    let load = || -> Content { loader.load("programs/duel").unwrap() };
    let update = |game: &mut Match| {
        let events = (0..3).flat_map(|_| game.step());
        let parsed = events.map(|event| serde_json::from_str(&event.to_string()).unwrap());
        logs(&parsed.collect::<Vec<Value>>(), "ash")
    };
    let before = load();
    let mut game = Match::new(&before, Options::default()).unwrap();
    assert_eq!(update(&mut game), json!(["11"]));
    let mut game = Match::restore(&before, &game.snapshot()).unwrap();
    assert_eq!(update(&mut game), json!(["22"]));
    write(&file, "\u{feff}function update()\r\n  log(vars.n * memory.n)\r\nend\r\n");
    assert_ne!(load().hash(), before.hash());
    game.reload(&loader.load_again(&before).unwrap()).unwrap();
    assert_eq!(update(&mut game), json!(["40"]));
}

#[test]
fn without_libraries_a_program_is_an_ordinary_brain() {
    let scenario = "ticks = 2
      map = '....'
      block = [{ type = 'pawn', teams = ['red', 'blue'], at = [0, 0], size = [4, 1] }]
      define = { rules = {}, unit.pawn = {} }";
    let brain = "return { think = function(ctx)
        ctx.state.n = (ctx.state.n or 0) + 1
        local cheated = pcall(ctx.damage, ctx, ctx.unit, 1)
        print(`{ctx.unit.at.x} {ctx.state.n} {cheated}`)
      end }";
    let home = folder(&[("board.toml", scenario), ("mine.lua", brain)]);
    let events =
        quarrel(home, &["run", "board.toml", "--json", "--brain", "blue=mine.lua"]).events();
    let lines: Vec<_> = events.iter().filter_map(|event| event["message"].as_str()).collect();
    assert_eq!(lines, ["1 1 false", "3 1 false", "1 2 false", "3 2 false"]);
}
