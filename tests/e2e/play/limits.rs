//! Past each limit comes a refusal that names it, from a process with little memory and time.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use quarrel_host::{Library, Limits, Loader, Match, Options};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{ROOT, folder, write};

const RULES: &str = "[rules]\n[unit.u]\nstats.hp = 9\n";
const ACT: &str = "[ability.act]\ninnate = true\n";
const MAP: &str = "map = '....'";
const SCENARIO: &str = "ticks = 12\nunit = [{ name = 'a', type = 'u', at = [0, 0] }]\n";
const ORDER: &str = "order = [{ tick = 1, unit = 'a', use = 'act', dir = 'E' }]\n";
const SYSTEM: &str = "[system.s]\nhooks.match_start = 'main.run'";

/// A sound pack, in which these files are added or replaced.
fn pack(files: &[(&str, &str)]) -> TempDir {
    let scenario = format!("{SCENARIO}{MAP}");
    let manifest = "name = 'p'\nversion = '1.0.0'";
    let sound = [("pack.toml", manifest), ("rules.toml", RULES), ("scenarios/s.toml", &scenario)];
    folder(&[&sound, files].concat())
}

fn module(body: &str) -> String {
    format!("local main = {{}}\nfunction main.run(ctx) {body} end\nreturn main")
}

/// What a run prints, if it ends with `code` within 1 GiB and a minute of the processor's time.
#[track_caller]
fn run_capped(pack: &TempDir, code: i32) -> String {
    let capped = "ulimit -d 1048576 && ulimit -t 60 && exec \"$@\" run scenarios/s.toml --json";
    let mut command = Command::new("sh");
    command
        .args(["-c", capped, "sh"])
        .args(crate::support::launcher(crate::support::BINARY))
        .current_dir(pack);
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{text:.500}");
    text
}

#[track_caller]
fn assert_says(pack: &TempDir, code: i32, parts: &[&str]) {
    let text = run_capped(pack, code);
    assert!(parts.iter().all(|part| text.contains(part)), "no {parts:?} in {text:.900}");
}

#[test]
fn the_manual_gives_every_limit_with_its_default() {
    let manual = std::fs::read_to_string(Path::new(ROOT).join("docs/limits.md")).unwrap();
    for (name, default) in json!(Limits::default()).as_object().unwrap() {
        let row = manual.lines().find(|row| row.starts_with(&format!("| `{name}` |"))).expect(name);
        let written = row.split('|').nth(2).unwrap().trim().replace(',', "");
        let (number, shift) = written.strip_suffix(" MiB").map_or((&*written, 0), |n| (n, 20));
        assert_eq!(Some(number.parse::<u64>().unwrap() << shift), default.as_u64(), "{name}");
    }
}

#[test]
fn a_huge_file_or_pack_is_refused_without_being_read_whole() {
    let grow = |pack: &TempDir, name: &str, bytes| {
        File::create(pack.path().join(name)).unwrap().set_len(bytes).unwrap();
    };
    let (one, many) = (pack(&[]), pack(&[]));
    grow(&one, "big.toml", 8 << 30);
    assert_says(&one, 1, &["big.toml", "limit of 16777216 bytes"]);
    (0..100).for_each(|number| grow(&many, &format!("{number}.toml"), 16 << 20));
    assert_says(&many, 1, &["this pack", "limit of 268435456 bytes"]);
}

#[test]
fn deep_toml_is_refused_at_its_line_in_every_sort_of_file() {
    let key = |parts| vec!["a"; parts].join(".");
    for deep in [
        format!("x = {}", "[".repeat(100_000)),
        format!("x = {}1{}", format!("{{ {} = ", key(60)).repeat(78), " }".repeat(78)),
        format!("{} = 1", key(100_000)),
        format!("[{}]", key(100_000)),
        format!("[[{}]]", key(100)),
    ] {
        for file in ["pack.toml", "more.toml", "scenarios/s.toml"] {
            let pack = pack(&[(file, &format!("\n\n{deep}"))]);
            assert_says(&pack, 1, &[&format!("{file}:3:"), "deeper than the limit of 64"]);
        }
    }
}

#[test]
fn a_little_text_cannot_stand_for_too_much() {
    let units: String = (0..2000).map(|number| format!("[unit.u{number}]\n")).collect();
    let heirs = units.replace("]\n", "]\nextends = 'u'\n");
    let list = "1,".repeat(20_000);
    for text in [
        format!("{units}[[patch]]\ntarget = 'unit.*'\nset.data.x = [{list}]"),
        format!("{heirs}[[patch]]\ntarget = 'unit.u'\nset.data.x = [{list}]"),
    ] {
        assert_says(&pack(&[("more.toml", &text)]), 1, &["more.toml:", "limit of 268435456 bytes"]);
    }
    let tables = format!("x = [{}]", "{a.a.a.a.a.a.a.a=1},".repeat(500_000));
    for file in ["pack.toml", "more.toml"] {
        assert_says(&pack(&[(file, &tables)]), 1, &[file, "limit of 268435456 bytes"]);
    }
    assert_says(&pack(&[("more.toml", &"=\n".repeat(1 << 20))]), 1, &["more.toml:1:", "invalid"]);
}

#[test]
fn a_map_or_an_army_past_the_limit_is_refused_before_it_is_made() {
    let army = "block = [{ type = 'u', teams = ['red'], at = [0, 0], size = [4000000, 4000000] }]";
    for (scenario, limit) in [
        ("map.size = [4097, 1]".into(), "limit is 4096 x 4096"),
        ("map.size = [2000000000, 2000000000]".into(), "limit is 4096 x 4096"),
        (format!("map = '{}'", ".".repeat(4097)), "limit is 4096 x 4096"),
        (format!("{army}\n{MAP}"), "more units than the limit of 1000000"),
    ] {
        assert_says(&pack(&[("scenarios/s.toml", &scenario)]), 1, &["s.toml:1:", limit]);
    }
}

#[test]
fn effects_that_chain_or_branch_too_far_are_a_fault() {
    let scenario = format!("{SCENARIO}{ORDER}{MAP}");
    let uses = |name: &str| format!("effects.a = {{ type = 'use', ability = '{name}' }}\n");
    let fork = |to: usize| uses(&format!("f{to}")) + &uses(&format!("f{to}")).replace(".a", ".b");
    let tree: String =
        (0..40).map(|level| format!("{}[ability.f{level}]\n", fork(level))).collect();
    for (effects, limit) in [(uses("act"), "more than 64 deep"), (tree, "more than 100000 effects")]
    {
        let files = [("act.toml", &*format!("{ACT}{effects}")), ("scenarios/s.toml", &scenario)];
        assert_says(&pack(&files), 0, &[limit, "ended"]);
    }
}

#[test]
fn a_vast_area_strikes_without_listing_its_cells() {
    let blast = "delivery = { type = 'area', radius = 9999, hits = 'any' }\n\
                 effects.a = { type = 'damage', amount = 2 }";
    for (width, listed) in [(256, 256 * 256), (257, 0)] {
        let scenario = format!("{SCENARIO}{ORDER}map.size = [{width}, 256]");
        let act = format!("{ACT}{}", blast.replace("hits", "shielded = false, hits"));
        let text = run_capped(&pack(&[("act.toml", &act), ("scenarios/s.toml", &scenario)]), 0);
        let struck = text.lines().find(|line| line.contains("area_struck")).unwrap();
        let struck: serde_json::Value = serde_json::from_str(struck).unwrap();
        assert_eq!(struck["cells"].as_array().unwrap().len(), listed);
        assert!(text.contains(r#""amount":2"#));
    }
}

#[test]
fn a_script_past_any_limit_is_a_fault_and_the_match_goes_on() {
    const STEPS: &str = "budget of 1000000 steps";
    const MEMORY: &str = "memory limit of 268435456 bytes";
    for (body, limit) in [
        ("while true do pcall(function() while true do end end) end", STEPS),
        ("local s = ('a'):rep(1e6) s:find(s:sub(5e5) .. 'b', 1, true)", STEPS),
        ("string.find(('('):rep(1e6), '%b()')", STEPS),
        ("table.move({}, 1, 2e9, 1)", STEPS),
        ("math.max(unpack(table.create(1e5, ('0'):rep(1e6))))", STEPS),
        (
            "local s = ('x'):rep(1e6) string.format(('%s'):rep(99), unpack(table.create(99, s)))",
            STEPS,
        ),
        ("table.sort(table.create(1e4, ('x'):rep(1e6)))", STEPS),
        ("local s = 'x' while true do pcall(function() s = s .. s end) end", MEMORY),
        ("table.concat(table.create(1e5, ('x'):rep(1e6)))", MEMORY),
        ("local s = ('x'):rep(1e5) s:gsub('x', { x = s })", MEMORY),
        (
            "local t = {} for _ = 1, 60 do t = { t, t } end ctx.state.t = t",
            "limit of 1048576 bytes",
        ),
        ("local t = ctx.state for _ = 1, 1e5 do t.a = {} t = t.a end", "more than 64 deep"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("local function f() string.gsub('x', 'x', f) end f()", "stack overflow"),
        (
            "ctx:log(setmetatable({}, { __tostring = function(t) ctx:log(t) end }))",
            "stack overflow",
        ),
        (
            "local s = ('x'):rep(1e6) for _ = 1, 12 do ctx:after(1e6, 'main.run', s) end \
             ctx:after(1, 'main.run') ctx:after(1, 'main.run')",
            "come to more than 268435456 bytes",
        ),
    ] {
        let pack = pack(&[("system.toml", SYSTEM), ("scripts/main.lua", &module(body))]);
        assert_says(&pack, 0, &[limit, "scripts/main.lua", r#""tick":12,"event":"ended""#]);
    }
}

#[test]
fn the_watchdog_stops_one_call_and_the_rest_of_its_tick() {
    let body = "local s = ('x'):rep(7e6) local a, b = s .. 'a', s .. 'b' while a < b do end";
    let systems = format!("{SYSTEM}\n{}", SYSTEM.replace(".s]", ".t]"));
    let text =
        run_capped(&pack(&[("system.toml", &systems), ("scripts/main.lua", &module(body))]), 0);
    assert_eq!(text.matches("time limit of 5000 ms").count(), 1, "{text}");
    assert!(text.contains("so the rest are skipped"), "{text}");
}

#[test]
fn a_library_can_order_an_ability_with_many_parameters() {
    let params: String = (0..40)
        .map(|number| format!("params.p{number} = {{ type = 'number', default = 0 }}\n"))
        .collect();
    let rules = "[rules]\nprograms.libraries.tool.module = 'tool'\n[unit.u]\nstats.hp = 9";
    let tool = "return { act = function() require('std.program').order('act') end }";
    let scenario = SCENARIO.replace("at =", "team = 'red', brain = 'mine', at =") + MAP;
    let pack = pack(&[
        ("rules.toml", &format!("{rules}\n{ACT}{params}")),
        ("scripts/tool.lua", tool),
        ("programs/mine.lua", "function update() tool.act() log('ordered') end"),
        ("scenarios/s.toml", &scenario),
    ]);
    assert_says(&pack, 0, &["ordered"]);
}

#[test]
fn deep_lua_is_refused_at_its_line() {
    for (start, open) in
        [("x =", "{"), ("x =", "("), ("x", "do "), ("x", "if x then "), ("x:", "{")]
    {
        let script = format!("\nlocal {start} {}", open.repeat(20_000));
        assert_says(&pack(&[("scripts/main.lua", &script)]), 1, &["scripts/main.lua:2:"]);
    }
}

/// Limits whose defaults take long to reach.
fn lowered(pack: &TempDir, lower: fn(&mut Limits)) -> Loader {
    let mut limits = Limits::default();
    lower(&mut limits);
    Loader::new(Library::default()).with_limits(limits).with_packs([pack.path().to_str().unwrap()])
}

#[test]
fn a_match_may_reach_each_count_and_not_pass_it() {
    let shots = format!("{SYSTEM}\n{ACT}delivery = {{ type = 'projectile', speed = 0.01 }}");
    type Lower = fn(&mut Limits);
    let cases: [(&str, Lower, &str); 6] = [
        ("ctx:spawn('u', { 0, 0 }, { within = 3 })", |it| it.units = 3, "more than 3 units"),
        ("ctx:use(ctx:units()[1], 'act', 'E')", |it| it.projectiles = 2, "more than 2 projectiles"),
        ("ctx:after(99, 'main.run')", |it| it.projectiles = 2, "more than 2 waiting timers"),
        ("ctx:publish('n' .. i, 1)", |it| it.projectiles = 2, "more than 2 published values"),
        ("ctx:emit('ping')", |it| it.effects_per_tick = 2, "one tick has more than 2 effects"),
        ("for _ = 1, 1000 do end", |it| it.script_steps_per_tick = 2500, "2500 steps in one tick"),
    ];
    for ((body, lower, limit), times) in cases.into_iter().flat_map(|case| [(case, 2), (case, 3)]) {
        let script = module(&format!("for i = 1, {times} do {body} end"));
        let pack = pack(&[("more.toml", &shots), ("scripts/main.lua", &script)]);
        let content = lowered(&pack, lower).load("p/s").unwrap();
        let mut events = Match::new(&content, Options::default()).unwrap().step();
        events.retain(|event| event.name() == "fault");
        assert_eq!(events.len(), times - 2, "{body}: {events:?}");
        assert!(events.iter().all(|event| event.to_string().contains(limit)), "{events:?}");
    }
}

#[test]
fn a_restored_match_finds_its_scripts_too_greedy_on_the_same_tick() {
    let body = "ctx:publish('n' .. ctx.tick, ('x'):rep(1e6)) ctx:after(1, 'main.run')";
    let pack = pack(&[("system.toml", SYSTEM), ("scripts/main.lua", &module(body))]);
    let content = lowered(&pack, |it| it.script_memory = 8_500_000).load("p/s").unwrap();
    let mut game = Match::new(&content, Options::default()).unwrap();
    let events: Vec<_> = (0..11).flat_map(|_| game.step_checked().unwrap()).collect();
    // Nine ticks take it past the limit, so the tenth may add nothing.
    assert_eq!(events.iter().map(|e| (e.tick(), e.name())).collect::<Vec<_>>(), [(10, "fault")]);
}

#[test]
fn a_team_whose_programs_keep_too_much_hinders_only_itself_live_or_restored() {
    let unit = |x: u32| {
        let team = if x == 0 { "blue" } else { "red" };
        format!("{{ name = 'u{x}', type = 'u', team = '{team}', brain = 'hoard', at = [{x}, 0] }}")
    };
    let units = Vec::from_iter((0..21).map(unit)).join(", ");
    let body = "ctx:publish('n' .. ctx.tick, 1) ctx:after(1, 'main.run')";
    let pack = pack(&[
        ("rules.toml", &format!("[rules]\nprograms.state_bytes = 1000000\n[unit.u]\n{SYSTEM}")),
        ("scripts/main.lua", &module(body)),
        ("programs/hoard.lua", "function update(ctx) vars[ctx.tick] = ('x'):rep(90000) end"),
        ("scenarios/s.toml", &format!("map = {{ size = [21, 1] }}\nunit = [{units}]")),
    ]);
    let content = lowered(&pack, |it| it.script_memory = 5_000_000).load("p/s").unwrap();
    let mut game = Match::new(&content, Options::default()).unwrap();
    let events: Vec<_> = (0..4).flat_map(|_| game.step_checked().unwrap()).collect();
    // Red adds 1.8 MB a tick, so the third takes it past the limit.
    let faults = events.iter().filter(|event| event.name() == "fault");
    assert_eq!(Vec::from_iter(faults.map(|event| event.tick())), [4; 20]);
    let text = events.last().unwrap().to_string();
    assert!(text.contains("hoard.lua") && text.contains("keep more than 5000000 bytes"), "{text}");
}

#[test]
fn modules_share_one_budget_for_loading() {
    let pack = pack(&[]);
    for number in 0..150 {
        write(pack.path().join(format!("scripts/m{number}.lua")), "for _ = 1, 900 do end");
    }
    let error = lowered(&pack, |it| it.script_steps = 1000).load("p/s").err().unwrap();
    assert!(error.to_string().contains("more than 100000 steps in all"), "{error}");
}
