//! `quarrel test`: what it can expect, and how it reports.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use tempfile::TempDir;

use crate::support::{Output, command, folder, quarrel, write};

const RULES: &str = "[rules]
[unit.boxer]
stats.hp = 10
abilities = ['jab', 'swing']
[ability.jab]
reach.range = 1
effects.hurt = { type = 'damage', amount = 4 }
[ability.swing]
extends = 'jab'
accuracy = 0.25
effects.ring = { type = 'emit', event = 'rang', fields.rate = 7 }";

/// `ash` uses `ability` on `bay` on both of its two ticks. The entry is on line 2.
fn bout(head: &str, ability: &str, entry: &str) -> String {
    format!(
        "{head}\nexpect = [{{ {entry} }}]\nticks = 2\nmap = '..'
        unit = [
          {{ name = 'ash', type = 'boxer', team = 'red', at = [0, 0] }},
          {{ name = 'bay', type = 'boxer', team = 'blue', at = [1, 0] }},
        ]
        order = [{{ tick = 1, unit = 'ash', use = '{ability}', target = 'bay', repeat = true }}]"
    )
}

fn pack(tests: &[(&str, String)]) -> TempDir {
    let manifest = ("spar/pack.toml", "name = 'spar'\nversion = '1.0.0'");
    let here = folder(&[manifest, ("spar/rules.toml", RULES)]);
    for (name, text) in tests {
        write(here.path().join(format!("spar/tests/{name}.toml")), text);
    }
    here
}

fn test(head: &str, ability: &str, entry: &str) -> Output {
    quarrel(pack(&[("t", bout(head, ability, entry))]), &["test", "spar"])
}

#[track_caller]
fn assert_shows(text: &str, parts: &str) {
    parts.split('|').for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[test]
fn a_range_holds_both_of_its_ends() {
    for (entry, passes) in [
        ("event = 'damage', amount = { min = 4, max = 4 }", true),
        ("event = 'damage', amount.min = 4.1", false),
        ("event = 'damage', amount.max = 3.9", false),
        ("event = 'damage', tick.min = 2, count = 1", true),
        ("event = 'damage', count = { min = 2, max = 3 }", true),
        ("event = 'damage', count.max = 1", false),
        ("event = 'died', count.max = 1", true),
        (
            "event = 'ended', units.bay = { alive = true, stats.hp.max = 2, at = [{ min = 1 }, 0] }",
            true,
        ),
        ("event = 'ended', units.bay.stats.hp.min = 3", false),
    ] {
        let tested = test("", "jab", entry);
        assert_eq!((tested.code == 0, &*tested.stderr), (passes, ""), "{entry}: {}", tested.stdout);
    }
}

#[test]
fn a_failure_says_how_the_nearest_events_fall_short() {
    for (entry, parts) in [
        ("event = 'damage', tick = 2, amount = 5", r#"t.toml:2:|"tick":2|amount is 4, not 5"#),
        ("event = 'ended', units.bay.stats.hp.min = 3", "units.bay.stats.hp is 2, not at least 3"),
        ("event = 'ended', units.bey.alive = true", "it has no units.bey"),
        ("event = 'healed'", "had only: damage, ended, used"),
    ] {
        assert_shows(&test("", "jab", entry).stdout, parts);
    }
}

#[test]
fn a_rate_is_the_share_of_seeds_that_meet_an_entry() {
    // A quarter of 400 first swings land, give or take four standard deviations of 0.022.
    let hit = "event = 'damage', tick = 1";
    for (rate, passes) in [("{ min = 0.16, max = 0.34 }", true), ("{ min = 0.34 }", false)] {
        let tested = test("seeds = 400", "swing", &format!("{hit}, rate = {rate}"));
        assert_eq!(tested.code == 0, passes, "{}", tested.stdout);
    }
    assert_eq!(test("seeds = 20", "jab", hit).code, 0);
    assert_shows(&test("seeds = 20", "swing", hit).stdout, "of 20 matches|where all was expected");
    assert_shows(&test("seeds = 20", "jab", &format!("{hit}, rate.max = 0.9")).stdout, "20 of 20");
}

#[test]
fn without_seeds_rate_is_a_field_like_any_other() {
    let here = pack(&[("t", bout("", "swing", "event = 'rang', rate = 7"))]);
    assert_eq!(quarrel(here, &["test", "spar", "--set", "ability.swing.accuracy=1"]).code, 0);
}

#[test]
fn a_senseless_count_rate_or_seeds_is_an_error_on_its_line() {
    for (head, entry, parts) in [
        ("", "count = '2'", "t.toml:2:|a whole number"),
        ("", "count = 1.5", "t.toml:2:|a whole number"),
        ("", "count.mni = 1", "t.toml:2:|`min`"),
        ("", "count = { min = 2, max = 1 }", "t.toml:2:|more than `max`"),
        ("seeds = 9", "rate.min = 75", "t.toml:2:|from 0 to 1"),
        ("seeds = 0", "count = 0", "t.toml:1:|from 1 to 10000"),
        ("seeds = 10001", "count = 0", "t.toml:1:|from 1 to 10000"),
    ] {
        assert_shows(&test(head, "jab", entry).stderr, parts);
    }
}

#[test]
fn a_failure_saves_a_replay_of_its_seed_until_it_is_mended() {
    let here = pack(&[("my bout", bout("seeds = 50", "swing", "event = 'damage', count = 0"))]);
    let replay = ".quarrel/failed/spar/my bout.replay";
    let quote = if cfg!(windows) { '"' } else { '\'' };
    let command = format!("quarrel replay {quote}{replay}{quote}");
    assert_shows(&quarrel(&here, &["test", "spar"]).stdout, &command);
    let events = quarrel(&here, &["replay", replay, "--verify", "--json"]).events();
    assert!(events.iter().any(|event| event["event"] == "damage"));
    assert_eq!(quarrel(&here, &["test", "spar", "--set", "ability.swing.accuracy=0"]).code, 0);
    assert!(!here.path().join(replay).exists());

    let unsaved = quarrel(&here, &["test", "spar", "--replays", "spar/pack.toml"]);
    assert_shows(&(unsaved.stdout + &unsaved.stderr), "0 passed, 1 failed|cannot save a replay");
}

#[test]
fn filters_choose_tests_and_must_choose_some() {
    let good = || bout("", "jab", "event = 'damage'");
    let here = pack(&[("melee/Jab", good()), ("range", good()), ("broken", "map =".into())]);
    for (flags, code, summary) in [
        (&["--filter", "jab"][..], 0, "1 passed, 0 failed, 2 filtered out\n"),
        (
            &["-f", "melee/", "-f", "spar/tests/range.toml"],
            0,
            "2 passed, 0 failed, 1 filtered out\n",
        ),
        (&["-f", "nothing"], 1, "0 passed, 0 failed, 3 filtered out\n"),
        (&[], 1, "2 passed, 1 failed\n"),
    ] {
        let tested = quarrel(&here, &[&["test", "spar"], flags].concat());
        assert!(tested.code == code && tested.stdout.ends_with(summary), "{}", tested.stdout);
    }
}

#[test]
fn junit_tells_failures_from_errors_and_keeps_names_as_text() {
    let here = pack(&[
        ("a&b", bout("", "jab", "event = 'damage'")),
        ("fails", bout("", "jab", r#"event = "]]></failure>\uFFFF""#)),
        ("unloadable", "map = \u{1}".into()),
    ]);
    write(here.path().join("ruleless/pack.toml"), "name = 'ruleless'\nversion = '1.0.0'");
    assert_eq!(quarrel(&here, &["test", "spar", "ruleless", "--junit", "out.xml"]).code, 1);
    let xml = fs::read_to_string(here.path().join("out.xml")).unwrap();
    assert_shows(
        &xml,
        r#"<testsuites tests="4" failures="1" errors="2"|name="a&amp;b"|&lt;/failure"#,
    );
    assert_shows(&xml, r#"<testsuite name="spar" tests="3"|<testsuite name="ruleless" tests="1""#);
    assert_eq!(xml.matches("</failure>").count(), 1);
    assert!(!xml.contains(['\u{1}', '\u{ffff}']));
}

#[test]
fn a_watch_runs_the_tests_on_each_save_of_any_pack_that_they_list() {
    let here = pack(&[("t", bout("packs = ['../../mod']", "jab", "event = 'damage', amount = 5"))]);
    write(here.path().join("mod/pack.toml"), "name = 'mod'\nversion = '1.0.0'\ndepends.spar = '1'");
    let mut test = command(&here);
    test.args(["test", "spar", "--watch"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = test.spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut summaries = lines.filter(|line| line.contains(" passed, "));
    assert_eq!(summaries.next().unwrap(), "0 passed, 1 failed");
    let patch = "[[patch]]\ntarget = 'ability.jab'\nadd.effects.hurt.amount = 1";
    write(here.path().join("mod/a.toml"), patch);
    assert_eq!(summaries.next().unwrap(), "1 passed, 0 failed");
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_test_that_cannot_check_what_it_seems_to_says_so() {
    let misspelt = test("", "jab", "event = 'damage', taget = 'bay', count = 0");
    assert_eq!(misspelt.code, 1);
    assert_shows(&misspelt.stdout, "t.toml:2|field `taget`|`target`?");
    assert_eq!(test("", "jab", "event = 'damage', owner = 'ash', count = 0").code, 0);
    let stranger = test("", "jab", "event = 'damage', target = 'bey', count = 0");
    assert_shows(&stranger.stderr, "t.toml:2|no unit is named `bey`|`bay`?");
    let empty = quarrel(pack(&[("t", "map = '.'".into())]), &["test", "spar"]);
    assert_shows(&empty.stderr, "this test expects nothing");
}

#[test]
fn a_test_does_not_pass_by_a_crash_or_by_forbidding_the_impossible() {
    let rules = "[rules]
[unit.u]
stats.hp = 10
abilities = ['jab', 'hex']
[ability.jab]
reach.range = 1
effects.hurt = { type = 'damage', amount = 1 }
[ability.hex]
extends = 'jab'
hooks.hit = 'm.crash'";
    let outcome = |ability: &str, entry: &str| {
        let test = format!(
            "ticks = 1
map = '..'
unit = [{{ name = 'a', type = 'u', team = 'red', at = [0, 0] }}, {{ name = 'b', type = 'u', team = 'blue', at = [1, 0] }}]
order = [{{ tick = 1, unit = 'a', use = '{ability}', target = 'b' }}]
expect = [{{ {entry} }}]"
        );
        let home = crate::support::folder(&[
            ("g/pack.toml", "name = 'g'\nversion = '1.0.0'"),
            ("g/rules.toml", rules),
            ("g/scripts/m.lua", "return { crash = function() error('boom') end }"),
            ("g/tests/t.toml", &test),
        ]);
        let output = quarrel(&home, &["test", "g"]);
        (output.code, output.stdout)
    };
    for (ability, entry, complaint) in [
        ("hex", "event = 'used'", "boom"),
        ("jab", "event = 'damage', victim = 'b', count = 0", "has a field `victim`"),
        ("jab", "event = 'damage', ability = 'jabb', count = 0", "no ability is named `jabb`"),
    ] {
        let (code, report) = outcome(ability, entry);
        assert!(code == 1 && report.contains(complaint), "{report}");
    }
    assert_eq!(outcome("hex", "event = 'fault'").0, 0);
    assert_eq!(outcome("jab", "event = 'damage', ability = 'hex', count = 0").0, 0);
}
