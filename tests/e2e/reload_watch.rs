//! Each way of saving, as the watcher and `--watch` see it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use quarrel_host::{Loader, Watcher};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{command, folder, quarrel, write};

const DEADLINE: Duration = Duration::from_secs(60);
const MANIFEST: &str = "name = 'spar'\nversion = '1.0.0'\n";
const SCENARIO: &str = "map = '.'\nunit = [{ name = 'a', type = 'monk', at = [0, 0] }]";

fn rules(hp: u32) -> String {
    format!("[rules]\n[unit.monk]\nstats.hp = {hp}\n")
}

fn pack(hp: u32) -> TempDir {
    folder(&[
        ("spar/pack.toml", MANIFEST),
        ("spar/rules.toml", &rules(hp)),
        ("spar/scenarios/s.toml", SCENARIO),
    ])
}

/// A reload too many would show as the wrong list for the save after it.
#[test]
fn each_way_of_saving_gives_one_reload() {
    let (home, other) = (pack(1), pack(5));
    let at = |path: &str| home.path().join(path);
    let (loader, scenario) = (Loader::default(), at("spar/scenarios/s.toml").display().to_string());
    let mut running = loader.load(&scenario).unwrap();
    let watcher = Watcher::new(&loader, &scenario, &running).unwrap();
    let mut expect = |changes: &[&str]| {
        let new = watcher.wait(DEADLINE).expect("no reload").unwrap();
        assert_eq!(new.changes_since(&running), changes);
        running = new;
    };
    write(at("spar/new/deep/ox.toml"), "[unit.ox]");
    expect(&["unit.ox added"]);
    let mut emptied = fs::File::create(at("spar/rules.toml")).unwrap();
    emptied.write_all(rules(2).as_bytes()).unwrap();
    drop(emptied);
    expect(&["unit.monk.stats.hp 1 -> 2"]);
    write(at("spar/rules.toml"), &rules(2));
    write(at("spar/rules.toml.tmp"), &rules(3));
    fs::rename(at("spar/rules.toml.tmp"), at("spar/rules.toml")).unwrap();
    expect(&["unit.monk.stats.hp 2 -> 3"]);
    fs::remove_file(at("spar/new/deep/ox.toml")).unwrap();
    write(at("spar/rules.toml"), &rules(4));
    expect(&["unit.ox removed", "unit.monk.stats.hp 3 -> 4"]);
    fs::rename(at("spar"), other.path().join("old")).unwrap();
    fs::rename(other.path().join("spar"), at("spar")).unwrap();
    expect(&["unit.monk.stats.hp 4 -> 5"]);
    write(at("herd/pack.toml"), "name = 'herd'\nversion = '1.0.0'");
    write(at("spar/pack.toml"), &format!("{MANIFEST}depends.herd = '1'"));
    expect(&[]);
    write(at("herd/yak.toml"), "[unit.yak]");
    expect(&["unit.yak added"]);
}

#[test]
fn broken_toml_gets_a_diagnostic_and_the_old_rules_play_on() {
    let home = pack(1);
    let args =
        ["run", "spar/scenarios/s.toml", "--watch", "--json", "--sync-test", "--record", "r"];
    let mut run = command(&home);
    let mut child = run.args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.any(|line| line.starts_with("Watching")));
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut save = |text: &str| {
        write(home.path().join("spar/rules.toml"), text);
        events.find(|event| event["event"].as_str().unwrap().starts_with("reload")).unwrap()
    };
    assert!(save("[unit.monk")["message"].as_str().unwrap().contains("rules.toml:1"));
    assert_eq!(save(&rules(1))["changes"], json!([]));
    save(&rules(2).replace("[rules]", "[rules]\nticks = 1"));
    assert!(child.wait().unwrap().success());
    assert!(notes.any(|line| line.contains("unit.monk.stats.hp 1 -> 2")));
    assert_eq!(quarrel(&home, &["replay", "r", "--verify"]).code, 0);
}

#[test]
fn a_speed_must_be_above_zero() {
    let home = pack(1);
    for (speed, code) in [("0", 2), ("-1", 2), ("nan", 2), ("1e9", 0)] {
        assert_eq!(quarrel(&home, &["run", "spar/scenarios/s.toml", "--speed", speed]).code, code);
    }
}
