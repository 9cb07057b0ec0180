//! The file of characters: failed writes, other servers, stopping, and backups.

use std::process::Command;

use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::guild::*;
use crate::serve::support::*;
use crate::support::{BINARY, folder, launcher, quarrel};

fn ore(database: &Connection) -> Value {
    rows(database)["guild"]["items"]["guild:ore"].clone()
}

/// As someone would find it who had copied nothing but the one file.
fn ore_in_the_file_alone(home: &TempDir) -> Value {
    let elsewhere = folder(&[]);
    std::fs::copy(home.path().join("saves.db"), elsewhere.path().join("saves.db")).unwrap();
    ore(&database(&elsewhere))
}

#[test]
fn a_failed_save_is_played_on_from_and_tried_again_and_fails_the_health_check() {
    let home = guild();
    let mut session = Session::start(&home, &[]);
    fail_writes(&home, true);
    session.give("ore", 12);
    assert!(!session.save());
    let (status, problem) = session.server.api("GET /healthz", "");
    assert!(status == 503 && problem["message"].as_str().unwrap().contains("the disk is full"));
    assert!(session.server.metric("save_failures_total") >= 1.0);
    session.next_match();
    assert_eq!(session.items(), json!({ "ore": 12 }));
    fail_writes(&home, false);
    eventually(|| session.server.http("GET /healthz", &[], b"").0 == 200);
    assert_eq!(ore(&database(&home)), 12);
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn a_stop_that_cannot_save_fails_and_the_next_start_makes_up_for_it() {
    let home = guild();
    let mut session = Session::start(&home, &[]);
    fail_writes(&home, true);
    session.dig();
    assert_eq!(session.server.stop(), Some(1));
    let log = session.server.log();
    assert!(log.contains("unsaved characters: 1") && log.contains("saves.db.unsaved"));
    fail_writes(&home, false);
    assert_eq!(quarrel(&home, &["backup", "saves.db", "--out", "copy.db"]).code, 0);
    assert_eq!(ore(&Connection::open(home.path().join("copy.db")).unwrap()), 1);

    #[cfg(unix)]
    std::os::unix::fs::symlink("saves.db", home.path().join("link.db")).unwrap();
    let _next = Server::start(&home, &["--characters", "link.db"]);
    assert_eq!(ore(&database(&home)), 1);
    assert!(!home.path().join("saves.db.unsaved").exists());
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn no_save_is_acknowledged_into_a_file_that_has_been_deleted_or_replaced() {
    for is_replaced in [false, true] {
        let home = guild();
        let (file, copy) = (home.path().join("saves.db"), home.path().join("copy.db"));
        let mut session = Session::start(&home, &[]);
        assert!(session.save());
        assert_eq!(quarrel(&home, &["backup", "saves.db", "--out", "copy.db"]).code, 0);
        if is_replaced { std::fs::rename(copy, file) } else { std::fs::remove_file(file) }.unwrap();
        session.dig();
        assert!(!session.save());
        assert_eq!(session.server.stop(), Some(1));
        assert_eq!(Session::start(&home, &[]).items(), json!({ "ore": 1 }));
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn each_signal_saves_and_leaves_the_file_whole_by_itself() {
    let home = guild();
    for (digs, signal) in (1..).zip(["TERM", "INT", "HUP"]) {
        let mut session = Session::start(&home, &[]);
        // With another connection open, closing does not empty the log by itself.
        let onlooker = database(&home);
        rows(&onlooker);
        session.dig();
        session.server.signal(signal);
        assert_eq!(session.server.child.wait().unwrap().code(), Some(0), "{signal}");
        assert_eq!(ore_in_the_file_alone(&home), digs);
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn under_nohup_it_outlives_its_terminal() {
    let home = guild();
    let mut nohup = Command::new("nohup");
    nohup.args(launcher(BINARY)).current_dir(&home);
    let server = Server::start_as(nohup, &FLAGS);
    server.signal("HUP");
    server.player("ida").settle();
    assert!(!server.log().contains("stopping"));
}

#[test]
fn a_second_server_is_refused_by_any_path_until_the_first_has_gone() {
    let home = guild();
    let first = Server::start(&home, &FLAGS);
    #[cfg(unix)]
    std::os::unix::fs::symlink("saves.db", home.path().join("link.db")).unwrap();
    for path in ["saves.db", "game/../saves.db", if cfg!(unix) { "link.db" } else { "SAVES.DB" }] {
        let second = quarrel(&home, &["serve", "--port", "0", "--characters", path]);
        assert!(second.code == 1 && second.stderr.contains("another server is using it"), "{path}");
    }
    drop(first);
    Server::start(&home, &FLAGS);
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn a_backup_of_a_running_server_is_whole_and_replaces_only_a_backup() {
    let home = guild();
    let back_up = |from: &str, to: &str| quarrel(&home, &["backup", from, "--out", to]);
    let mut session = Session::start(&home, &[]);
    for digs in 1..=2 {
        session.dig();
        assert!(session.save());
        assert_eq!(back_up("saves.db", "old/copy.db").stdout, "old/copy.db: 1 character\n");
        assert_eq!(ore(&Connection::open(home.path().join("old/copy.db")).unwrap()), digs);
    }
    session.dig();
    for (from, to) in [
        ("old/copy.db", "saves.db"),
        ("old/copy.db", "old/copy.db"),
        ("saves.db", "game/rules.toml"),
        ("game/rules.toml", "old/copy.db"),
        ("missing.db", "old/copy.db"),
    ] {
        assert_eq!(back_up(from, to).code, 1, "{from} to {to}");
    }
    assert_eq!(session.server.stop(), Some(0));
    assert_eq!(ore_in_the_file_alone(&home), 3);
    std::fs::copy(home.path().join("old/copy.db"), home.path().join("saves.db")).unwrap();
    assert_eq!(Session::start(&home, &[]).items(), json!({ "ore": 2 }));
}
