//! The one recording on disk that the timeline, searches, branches and downloads come from.

use std::fs;
use std::path::Path;

use quarrel_host::Replay;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::support::*;
use crate::support::{ROOT, write};

/// `ash` jabs `birch` for 4 on each of 20 ticks, and `cedar` takes a step on tick 7.
fn bout() -> TempDir {
    let home = camp();
    let orders = "order = [\n\
        { tick = 1, unit = 'ash', use = 'jab', target = 'birch', repeat = true },\n\
        { tick = 7, unit = 'cedar', use = 'step', dir = 'W' }]";
    write(home.path().join(SCENARIO), &format!("ticks = 20\n{YARD}\n{orders}"));
    home
}

fn ended(home: &TempDir, args: &[&str]) -> Server {
    let server = Server::start(home, &[&[SCENARIO, "--speed=1000"], args].concat());
    eventually(|| server.status()["state"] == "ended");
    server
}

fn past(client: &mut Client, tick: u32) -> Value {
    client.send(json!({ "type": "seek", "tick": tick }));
    client.until(|message| message["past"] == true || message["type"] == "error")
}

fn only_file(folder: &Path) -> std::path::PathBuf {
    fs::read_dir(folder).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn events_are_searched_by_kind_unit_and_tick_a_page_at_a_time() {
    let home = bout();
    let server = ended(&home, &[]);
    let search = |query: &str| server.api(&format!("GET /api/matches/main/events?{query}"), "");
    let found = |query: &str, field: &str| {
        let events = search(query).1["events"].take();
        Value::from_iter(events.as_array().unwrap().iter().map(|event| event[field].clone()))
    };
    assert_eq!(found("event=damage&from=3&to=5", "hp"), json!([88, 84, 80]));
    assert_eq!(found("unit=cedar", "event"), json!(["used", "moved"]));
    assert_eq!(found("event=moved&event=ended", "tick"), json!([7, 20]));
    assert_eq!(found("event=damage&unit=cedar", "tick"), json!([]));

    let (mut paged, mut next) = (Vec::new(), json!({ "from": 0, "skip": 0 }));
    while !next.is_null() {
        let (_, mut page) = search(&format!("limit=3&from={}&skip={}", next["from"], next["skip"]));
        paged.append(page["events"].as_array_mut().unwrap());
        next = page["next"].take();
    }
    // Two events for each jab and for the step, and the end.
    assert_eq!((paged.len(), json!(paged)), (43, search("").1["events"].take()));

    for query in ["from=-1", "limit=0", "limit=10001", "kind=damage"] {
        assert_eq!(search(query).1["code"], "bad_message", "{query}");
    }
    assert_eq!(server.bytes_as(&server.token("red"), "GET /api/matches/main/events", b"").0, 403);
}

#[test]
fn a_spectator_may_search_a_match_whose_seed_is_still_secret() {
    let home = bout();
    let server = Server::start(&home, &[SCENARIO, "--paused"]);
    let mut admin = server.viewer(ADMIN);
    admin.send(json!({ "type": "step" }));
    admin.until(|message| message["type"] == "frame" && message["tick"] == 1);
    let get =
        |path| server.bytes_as(&server.spectator, &format!("GET /api/matches/main/{path}"), b"");
    assert_eq!(get("replay").0, 403);
    let found: Value = serde_json::from_slice(&get("events?event=damage").1).unwrap();
    assert_eq!(found["events"][0]["hp"], 96);
}

#[test]
fn many_spectators_each_get_their_own_tick_and_none_that_was_not_played() {
    let home = bout();
    let server = ended(&home, &[]);
    let mut clients = Vec::from_iter((0..9).map(|_| server.viewer(&server.spectator)));
    for round in 0..3 {
        let tick = |number: usize| (number * 7 + round) % 21;
        for (number, client) in clients.iter_mut().enumerate() {
            client.send(json!({ "type": "seek", "tick": tick(number) }));
        }
        for (number, client) in clients.iter_mut().enumerate() {
            let frame = client.until(|message| message["past"] == true);
            assert_eq!(frame["tick"], tick(number));
            assert_eq!(unit(&frame, "birch")["stats"]["hp"], 100.0 - 4.0 * tick(number) as f64);
            assert_eq!(events(&frame, "damage").len(), tick(number).min(1));
        }
    }
    for look in ["seek", "why"] {
        assert_eq!(clients[0].refusal(json!({ "type": look, "tick": 21 })), "unknown");
    }
}

#[test]
fn the_download_is_the_file_on_disk_and_a_damaged_one_is_an_error() {
    let home = bout();
    let server = ended(&home, &["--record=kept"]);
    let download = || server.bytes_as(ADMIN, "GET /api/matches/main/replay", b"");
    let ((status, bytes), file) = (download(), only_file(&home.path().join("kept")));
    assert_eq!((status, &bytes), (200, &fs::read(&file).unwrap()));
    Replay::read(&bytes[..]).unwrap().verify().unwrap();

    let mut admin = server.viewer(ADMIN);
    let half = bytes.len() / 2;
    for left in [bytes[..half].to_vec(), [&bytes[..half], &vec![0; bytes.len() - half]].concat()] {
        fs::write(&file, left).unwrap();
        assert_eq!(past(&mut admin, 18)["type"], "error");
        assert_ne!(download().0, 200);
        assert_ne!(server.api("POST /api/matches/main/branch", r#"{"tick": 18}"#).0, 200);
        assert_ne!(server.api("GET /api/matches/main/events", "").0, 200);
    }
}

#[cfg(unix)]
#[test]
fn a_low_soft_limit_on_open_files_costs_no_match_its_recording() {
    let home = bout();
    let mut shell = std::process::Command::new("sh");
    let script = ["-c", r#"ulimit -Sn 32 && exec "$@""#, "sh"];
    shell.current_dir(&home).args(script).args(crate::support::launcher(crate::support::BINARY));
    let server = Server::start_as(shell, &[SCENARIO, "--paused"]);
    for _ in 0..20 {
        let mut branch =
            server.api("POST /api/matches/main/branch", r#"{"tick": 0, "paused": true}"#).1;
        let request =
            format!("GET /api/matches/{}/replay", branch["match"].take().as_str().unwrap());
        assert_eq!(server.bytes_as(ADMIN, &request, b"").0, 200);
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn a_replay_never_takes_the_name_of_an_earlier_one() {
    let home = bout();
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let taken = |second| home.path().join(format!("kept/main-{second}-1.replay"));
    (now..now + 300).for_each(|second| write(taken(second), ""));
    assert_eq!(ended(&home, &["--record=kept"]).stop(), Some(0));
    assert_eq!(Replay::open(taken(now + 300)).unwrap().ticks(), 0..=20);
    assert!((now..now + 300).all(|second| fs::read(taken(second)).unwrap().is_empty()));
}

#[test]
fn a_replay_of_simulation_1_is_shown_as_it_was_played() {
    let home = bout();
    let server = ended(&home, &[]);
    let file = fs::read(Path::new(ROOT).join("tests/formats/games/horde/v1.replay")).unwrap();
    let name = server.api("POST /api/replays", &file).1["match"].take();
    let mut viewer = server.viewer(&format!("{ADMIN}&match={}", name.as_str().unwrap()));
    let replay = Replay::read(&file[..]).unwrap();
    for tick in [9, 2, 3, 10] {
        let frame = past(&mut viewer, tick);
        let recorded = replay.events(tick).map(Result::unwrap).take_while(|it| it.tick() == tick);
        assert_eq!(frame["events"], json!(Vec::from_iter(recorded)));
        let moves = events(&frame, "moved");
        let mut moves = moves.iter().map(|it| (unit(&frame, it["unit"].as_str().unwrap()), it));
        assert!(moves.clone().count() > 0);
        assert!(moves.all(|(unit, it)| {
            unit.is_null()
                || (0..2).all(|axis| unit["at"][axis].as_f64() == it["to"][axis].as_f64())
        }));
    }
    viewer.send(json!({ "type": "why", "tick": 9 }));
    let message = viewer.next("error")["message"].take();
    assert!(message.as_str().unwrap().contains("from version 1, which recorded it"), "{message}");
}
