//! Whole matches between the `vehicles` pack's sample programs, and the driving guide's.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{ROOT, command, folder, quarrel};

const DUEL: [&str; 3] = ["run", "vehicles/duel", "--json"];

/// The events of a duel, in which neither program may fault.
fn duel(folder: impl AsRef<Path>, red: &str, blue: &str, seed: u32) -> Vec<Value> {
    let (red, blue, seed) = (format!("red={red}"), format!("blue={blue}"), seed.to_string());
    let args = [&DUEL[..], &["--brain", &red, "--brain", &blue, "--seed", &seed]].concat();
    let events = quarrel(folder, &args).events();
    assert_eq!(events.iter().find(|event| event["event"] == "fault"), None, "{args:?}");
    events
}

#[test]
fn most_matches_between_samples_end_in_a_kill() {
    let samples = ["gunner", "dodger", "lurker", "quartermaster"];
    let (mut matches, mut kills) = (0, 0);
    for (index, red) in samples.iter().enumerate() {
        for blue in &samples[index + 1..] {
            matches += 1;
            let events = duel(folder(&[]), red, blue, matches);
            let refused = events.iter().filter(|event| event["event"] == "refused").count();
            assert!(refused < 10, "{red} against {blue}: {refused} commands were refused");
            let ended = events.last().unwrap();
            kills += u32::from(ended["winner"].is_string() && ended["reason"] == "last_team");
        }
    }
    assert!(kills * 2 > matches, "{kills} kills in {matches} matches");
}

#[test]
fn the_start_of_the_duel_passes_the_sync_test() {
    let args = [&DUEL[..], &["--sync-test", "--ticks", "300"]].concat();
    let events = quarrel(folder(&[]), &args).events();
    assert!(events.iter().all(|event| event["event"] != "fault"));
    assert_eq!(events.last().unwrap()["tick"], 300);
}

#[test]
fn a_recorded_duel_verifies() {
    let here = folder(&[]);
    let run = quarrel(&here, &[&DUEL[..], &["--record", "duel.replay"]].concat()).events();
    assert!(run.last().unwrap()["winner"].is_string());
    assert!(quarrel(&here, &["replay", "duel.replay", "--verify", "--json"]).events() == run);
}

#[test]
fn the_duel_is_the_same_without_fused_multiply_add() {
    let here = folder(&[]);
    let tunables = "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2";
    let without = command(&here).args(DUEL).env("GLIBC_TUNABLES", tunables).output().unwrap();
    assert!(without.status.success());
    assert!(without.stdout == quarrel(&here, &DUEL).stdout.as_bytes());
}

#[test]
fn the_guides_program_beats_gunner_from_either_side() {
    let page = fs::read_to_string(Path::new(ROOT).join("content/vehicles/driving.md")).unwrap();
    let (_, rest) = page.split_once("-- mine.lua").unwrap();
    let here = folder(&[("mine.lua", rest.split_once("```").unwrap().0)]);
    assert_eq!(duel(&here, "mine.lua", "gunner", 1).last().unwrap()["winner"], "red");
    assert_eq!(duel(&here, "gunner", "mine.lua", 2).last().unwrap()["winner"], "blue");
}
