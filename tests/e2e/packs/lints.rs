//! What `quarrel check` warns of, and what it must leave alone.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::support::{command, folder, quarrel, write};

const MANIFEST: (&str, &str) = ("spar/pack.toml", "name = 'spar'\nversion = '1.0.0'");
const GAME: (&str, &str) = ("spar/game.toml", "[rules]\n[unit.monk]\nslots = ['hand']");
const MOD: (&str, &str) = ("mod/pack.toml", "name = 'mod'\nversion = '1.0.0'\ndepends.spar = '1'");
/// Names the function `run` of scripts/s.lua.
const HOOKED: (&str, &str) = ("spar/hooked.toml", "unit.ox.hooks.died = 's.run'");

/// Checks `packs` with these files added. There must be one warning for each entry of `expected`,
/// which holds all of that entry's parts between `|`.
#[track_caller]
fn assert_warns(packs: &[&str], files: &[(&str, &str)], expected: &[&str]) {
    let here = folder(&[&[MANIFEST, GAME, MOD], files].concat());
    let checked = quarrel(here, &[&["check", "--json"], packs].concat());
    assert_eq!(checked.code, 0, "{}", checked.stdout);
    let brief = |it: &Value| {
        format!(
            "{}:{}: {}; {}",
            it["file"].as_str().unwrap(),
            it["line"],
            it["message"],
            it["help"]
        )
    };
    let found: Vec<_> = checked.events().iter().map(brief).collect();
    let fits = |(found, parts): (&String, &&str)| parts.split('|').all(|part| found.contains(part));
    let all_fit = found.len() == expected.len() && found.iter().zip(expected).all(fits);
    assert!(all_fit, "{files:?}\nexpected {expected:#?}\nfound {found:#?}");
}

#[test]
fn what_nothing_leads_to_is_unused_or_unreachable() {
    let content = "ability.hex.effects.e = { type = 'status', status = 'hexed' }
        ability.ping.effects.e = { type = 'use', ability = 'pong' }
        ability.pong.effects.e = { type = 'use', ability = 'ping' }
        status.hexed = {}
        style.crouch = {}
        stat.luck = {}
        unit.beast.abstract = true";
    let script = ("spar/scripts/lost.lua", "-- hex\nlocal crouch = {}\nreturn crouch");
    let expected = [
        "a.toml:1:|ability `hex` is never used",
        "a.toml:2:|`ping` is unreachable|`pong` uses it",
        "a.toml:3:|`pong` is unreachable|`ping` uses it",
        "a.toml:4:|status `hexed` is unreachable|`hex` uses it",
        "a.toml:5:|style `crouch` is never used",
        "a.toml:6:|stat `luck` is never used",
        "a.toml:7:|`beast` is never used|nothing extends it",
        "lost.lua:1:|script `lost` is never used",
    ];
    assert_warns(&["spar"], &[("spar/a.toml", content), script], &expected);
}

#[test]
fn any_way_of_using_a_definition_counts() {
    let content = "item.wand = { slot = 'hand', abilities = ['zap'], data.next = 'in_data' }
        [ability]
        base = { cadence.cooldown = 2 }
        zap = { extends = 'base', channel = { duration = 2, status = 'held' } }
        born.innate = true
        off.disabled = true
        in_data = {}
        in_script = {}
        fire_bolt = {}
        in_test = {}
        in_mod = {}
        for_others = {} # check: allow
        [status.held]";
    let files = [
        ("spar/a.toml", content),
        HOOKED,
        ("spar/scripts/s.lua", "return { run = require('ai.more') }"),
        ("spar/scripts/ai/more.lua", "return function(it) return 'in_script', it .. '_bolt' end"),
        ("spar/scenarios/s.toml", "map = '.'\ndefine.unit.yak.abilities = ['in_test']"),
        ("mod/a.toml", "unit.elk.abilities = ['in_mod']"),
    ];
    assert_warns(&["spar", "mod"], &files, &[]);
    assert_warns(&["spar"], &files, &["a.toml:11:|`in_mod`"]);
}

#[test]
fn a_mod_is_not_blamed_for_its_game_nor_a_game_for_its_mod() {
    let game = ("spar/a.toml", "unit.ox.abilities = ['gore']\nability = { gore = {}, lost = {} }");
    let patch = ("mod/a.toml", "[[patch]]\ntarget = 'unit.ox'\nset.abilities = []");
    assert_warns(&["mod"], &[game, patch], &[]);
    assert_warns(&["spar", "mod"], &[game, patch], &["`lost`"]);
}

#[test]
fn a_status_that_is_tested_for_but_never_given_gets_one_warning() {
    let content =
        "status.wet.tags = ['wet']\nability.zap = { innate = true, requires.tags = ['wet'] }";
    assert_warns(&["spar"], &[("spar/a.toml", content)], &["a.toml:1:|never given"]);
    let rain = "[ability.rain]\ninnate = true\nchannel = { duration = 2, status = 'wet' }";
    assert_warns(&["spar"], &[("spar/a.toml", content), ("spar/b.toml", rain)], &[]);
}

#[test]
fn a_global_that_is_always_nil_is_named_with_its_line() {
    let script = "return { run = function(ctx)
          local fine = { math.floor(2 ^ ctx.tick), string.rep, pairs, require, ctx.anything }
          ipiars(fine)
          math.flor(1)
          later()
          os.time()
          return missing -- check: allow
        end }";
    let expected = [
        "s.lua:3:|`ipiars`|`ipairs`?",
        "s.lua:4:|`math.flor`|`math.floor`?",
        "s.lua:5:|`later`|`local`",
        "s.lua:6:|`os`",
    ];
    assert_warns(&["spar"], &[HOOKED, ("spar/scripts/s.lua", script)], &expected);
}

#[test]
fn a_program_may_read_its_own_globals_and_those_that_it_is_given() {
    let program = "LIMIT = 3\nfunction update()\n  log(LIMIT, vars.a, memory.b)\n  log(LIMT)\nend";
    let files = [("spar/programs/p.lua", program)];
    assert_warns(&["spar"], &files, &["p.lua:4:|`LIMT`|`LIMIT`?"]);
}

#[test]
fn a_cadence_rounds_badly_once_it_is_a_tenth_off() {
    for (keys, expected) in [
        // 100 = 30 x 3 + 10, and 100 = 13 x 7 + 9.
        ("cadence.per_turn = 30", Some("leave 10 of its 100 ticks idle")),
        ("cadence.per_turn = 13", None),
        ("cadence.per_turn = 150", Some("act as 100")),
        ("cadence.per_turn = 0.5", Some("act as 0")),
        ("cadence.per_turn = 0", None),
        ("cadence.cooldown = 0.5", Some("0.5 acts as 1")),
        ("cadence.cooldown = 1.5", None),
        ("cadence.cooldown = 0", None),
        ("cadence.cooldown = 6, phase = 'slow'", Some("6 acts as 10|every 5 ticks")),
        ("cadence.cooldown = 10, phase = 'slow'", None),
        ("cadence.burst = { count = 2.5 }", Some("2.5 acts as 2")),
        ("cadence.burst = { count = 2, interval = 1.5 }", Some("1.5 acts as 2")),
        ("windup = 20.5", None),
    ] {
        let content = format!(
            "ability.a = {{ innate = true, {keys} }}\nphase.slow = {{ every = 5, after = 'move' }}"
        );
        assert_warns(&["spar"], &[("spar/a.toml", &content)], expected.as_slice());
    }
}

#[test]
fn bad_rounding_is_shown_at_the_number_that_brought_it_about() {
    let content = "stat.shots.default = 25
        ability.fire.cadence.per_turn.stat = 'shots'
        unit.even.abilities = ['fire']
        unit.odd = { abilities = ['fire'], stats.shots = 40 }";
    let game = ("spar/a.toml", content);
    assert_warns(&["spar"], &[game], &["spar/a.toml:4:|leave 20"]);
    let patch = ("mod/a.toml", "[[patch]]\ntarget = 'rules'\nset.ticks_per_turn = 40");
    assert_warns(&["mod"], &[game, patch], &["mod/a.toml:3:|25 uses|leave 15"]);
}

#[test]
fn a_test_that_forbids_a_misspelt_event_gets_a_warning() {
    let test =
        "map = '.'\nexpect = [\n{ event = 'falt', count = 0 },\n{ event = 'rang', count = 0 }]";
    let bell = (
        "spar/a.toml",
        "[ability.a]\ninnate = true\neffects.e = { type = 'emit', event = 'rang' }",
    );
    assert_warns(&["spar"], &[bell, ("spar/tests/t.toml", test)], &["t.toml:3:|`fault`?"]);
}

#[test]
fn a_word_that_needs_no_declaring_gets_a_warning_only_for_a_likely_slip() {
    let game =
        "unit.rat = { tags = ['creep', 'fire'], data.max_hit = 3 }\nability.walk.innate = true";
    let script = ("spar/scripts/s.lua", "return { run = function(ctx) ctx:emit('rang') end }");
    for (line, expected) in [
        ("unit.a.immune = ['creeps']", Some("tag `creeps`|`creep`?")),
        ("unit.a.adjust.x = { of = 'range', tags = ['crepe'], add = 1 }", Some("`creep`?")),
        ("unit.a.blocks = ['walk']", Some("tag `walk`|`ability.walk`")),
        ("unit.a.immune = ['creep', 'ice', 'holy']", None),
        ("system.a.on.dide = 's.run'", Some("event `dide`|`died`?")),
        ("system.a.on.death = 's.run'", Some("event `death`|`died`")),
        ("system.a.on = { died = 's.run', rang = 's.run' }", None),
        ("patch = [{ target = 'unit.rat', set.data.maxhit = 4 }]", Some("`max_hit`?")),
        ("patch = [{ target = 'unit.rat', set.data = { max_hit = 4, min_hit = 1 } }]", None),
        ("unit.rat.stats.hp = 50", Some("unit `rat` is never used|target = \\\"unit.rat")),
        ("unit.rat.extends = 'spar:rat'", None),
    ] {
        let files = [("spar/a.toml", game), HOOKED, script, ("mod/a.toml", line)];
        assert_warns(&["mod"], &files, expected.as_slice());
    }
}

#[test]
fn warnings_fail_a_check_only_when_denied_and_never_trouble_a_run() {
    let scenario = ("spar/scenarios/s.toml", "map = '.'\nticks = 1");
    let here = folder(&[MANIFEST, GAME, scenario]);
    assert_eq!(quarrel(&here, &["check", "spar", "--deny-warnings"]).code, 0);
    write(here.path().join("spar/a.toml"), "[ability.lost]");
    for (flags, code) in [(&[][..], 0), (&["--deny-warnings"], 1)] {
        let checked = quarrel(&here, &[&["check", "spar"], flags].concat());
        assert_eq!((checked.code, &*checked.stdout), (code, "0 errors, 1 warning\n"));
    }
    assert_eq!(quarrel(&here, &["run", "spar/s"]).stderr, "");
}

#[test]
fn a_watch_checks_each_save_even_if_the_pack_starts_broken() {
    let here = folder(&[(MANIFEST.0, "name = "), GAME]);
    let mut check = command(&here);
    check.args(["check", "spar", "--watch", "--json"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = check.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().contains("pack.toml"));
    write(here.path().join(MANIFEST.0), MANIFEST.1);
    assert_eq!(lines.next().unwrap(), "[]");
    write(here.path().join("spar/new/a.toml"), "[ability.lost]");
    assert!(lines.next().unwrap().contains("`lost` is never used"));
    // With nobody to read it, the next report ends the watch.
    drop(lines);
    write(here.path().join("spar/new/a.toml"), "# mended");
    assert!(child.wait().unwrap().success());

    let shipped = quarrel(&here, &["check", "hexwar", "--watch"]);
    assert!(shipped.code == 1 && shipped.stderr.contains("built in"), "{}", shipped.stderr);
}

#[test]
fn a_path_that_skips_a_cell_is_warned_of() {
    let moves = "ability.walk = { innate = true, effects.e = { type = 'step' } }
        ability.dash = { innate = true, effects.e = { type = 'step', distance = 2 } }";
    for (tick, ability, path, expected) in [
        (1, "walk", "[0, 0], [1, 1], [2, 0]", None),
        (1, "walk", "[2, 0]", Some("[2, 0] is more than a step from [0, 0]")),
        (2, "walk", "[2, 0]", None),
        (2, "walk", "[1, 0], [3, 0], [0, 0]", Some("[3, 0] is more than a step from [1, 0]")),
        (1, "dash", "[2, 0]", None),
        (1, "dash", "[3, 0]", Some("try.toml:3:|list each cell")),
    ] {
        let scenario = format!(
            "map = \"....\\n....\"\nunit = [{{ name = 'ash', type = 'monk', at = [0, 0] }}]
             order = [{{ tick = {tick}, unit = 'ash', use = '{ability}', path = [{path}] }}]"
        );
        let files = [("spar/a.toml", moves), ("spar/scenarios/try.toml", &scenario)];
        assert_warns(&["spar"], &files, expected.as_slice());
    }
}
