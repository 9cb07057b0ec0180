//! Rotations, and bundles put on a server that is running.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::support::*;
use crate::support::{quarrel, write};

/// A bundle of a pack that sets the jab's damage, with a test that expects `expected`.
fn bundle(folder: &TempDir, amount: u32, expected: u32, flags: &[&str]) -> Vec<u8> {
    let patch = format!("[[patch]]\ntarget = 'ability.jab'\nset.effects.hurt.amount = {amount}");
    let test = format!(
        "ticks = 1\n{YARD}\n[[order]]\ntick = 1\nunit = 'ash'\nuse = 'jab'\ntarget = 'birch'\n\
         [[expect]]\nevent = 'damage'\namount = {expected}"
    );
    let manifest = format!("name = 'sharp'\nversion = '1.0.{amount}'\ndepends.camp = '1'");
    for (file, text) in [("pack.toml", manifest), ("patch.toml", patch), ("tests/jab.toml", test)] {
        write(folder.path().join("sharp").join(file), &text);
    }
    let made = quarrel(folder, &[&["bundle", "sharp", "--out", "sharp.zip"], flags].concat());
    assert_eq!(made.code, 0, "{}", made.stderr);
    std::fs::read(folder.path().join("sharp.zip")).unwrap()
}

fn jab_in(content: &Value) -> &Value {
    &content["definitions"]["ability"]["jab"]["effects"]["hurt"]["amount"]
}

#[test]
fn a_bundle_is_tested_applied_recorded_and_rolled_back() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let (mut admin, mut red) = (server.viewer(ADMIN), server.player("red"));
    eventually(|| server.status()["seats"][0]["connected"] == true);
    let before = server.status();
    let good = bundle(&folder, 9, 9, &[]);
    for (bytes, reason) in [(&bundle(&folder, 8, 7, &[])[..], "a test fails"), (&good[..99], "zip")]
    {
        let (status, refusal) = server.api("POST /api/matches/main/bundle?apply=now", bytes);
        assert!(
            status == 422 && refusal["message"].as_str().unwrap().contains(reason),
            "{refusal}"
        );
    }
    assert_eq!(server.status(), before);

    let (_, status) = server.api("POST /api/matches/main/bundle?apply=now", &good);
    assert_eq!(status["bundles"], json!([{ "name": "sharp", "version": "1.0.9" }]));
    let content = red.next("content");
    assert_eq!((jab_in(&content), &content["hash"]), (&json!(9), &status["content_hash"]));
    let (_, status) = server.api("POST /api/matches/main/bundle", bundle(&folder, 6, 6, &[]));
    assert_eq!(status["content_hash"], content["hash"], "it waits for the next match");
    admin.send(json!({ "type": "step" }));
    assert_eq!(events(&admin.frame(1), "admin")[0]["action"], "bundle");
    admin.send(json!({ "type": "restart" }));
    assert_eq!(jab_in(&red.next("content")), 6);
    for amount in [9, 4] {
        assert_eq!(server.api("POST /api/matches/main/rollback?apply=now", "").0, 200);
        assert_eq!(jab_in(&red.next("content")), amount);
    }
    eventually(|| server.status()["content_hash"] == before["content_hash"]);
    assert_eq!(server.api("POST /api/matches/main/rollback", "").0, 422);
}

#[test]
fn with_trusted_keys_only_their_bundles_are_taken() {
    let folder = camp();
    let [own, _] = ["own.key", "other.key"].map(|file| quarrel(&folder, &["keygen", file]).stdout);
    write(folder.path().join("server.toml"), &format!("trusted_keys = ['{}']", own.trim()));
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--config", "server.toml"]);
    for (flags, status) in
        [(&[][..], 422), (&["--sign", "other.key"], 422), (&["--sign", "own.key"], 200)]
    {
        let answer = server.api("POST /api/matches/main/bundle", bundle(&folder, 9, 9, flags));
        assert_eq!(answer.0, status, "{flags:?}: {}", answer.1);
    }
}

#[test]
fn a_rotation_goes_round_and_each_match_takes_the_bundles_that_fit_it() {
    let folder = camp();
    let config = r#"
        [[match]]
        name = "cup"
        ticks = 1
        paused = true
        intermission_seconds = 0
        rotation = [
          { scenario = "arena/duel" },
          { scenario = "../camp/scenarios/yard.toml", set = ["unit.scout.stats.hp=30"] },
        ]
    "#;
    write(folder.path().join("etc/server.toml"), config);
    let server = Server::start(&folder, &["--config", "etc/server.toml"]);
    let (mut admin, sharp) = (server.viewer(ADMIN), bundle(&folder, 9, 9, &[]));
    assert_eq!(server.api("POST /api/matches/cup/bundle?apply=now", &sharp).0, 422);
    assert_eq!(server.api("POST /api/matches/cup/bundle?apply=next", &sharp).0, 200);
    admin.send(json!({ "type": "step" }));
    assert_eq!(jab_in(&admin.next("content")), 9);
    assert_eq!(unit(&admin.next("frame"), "ash")["stats"]["hp"], 30.0);
    admin.send(json!({ "type": "step" }));
    let third = admin.until(|message| message["round"] == 3);
    assert_eq!((&third["scenario"], &third["bundles"]), (&json!("arena/duel"), &json!([])));
}

#[test]
fn bundles_and_rollbacks_outlast_the_server() {
    let folder = camp();
    write(folder.path().join("etc/server.toml"), "");
    write(folder.path().join("etc/own.toml"), "bundles = 'kept'");
    let [nine, six, failing] =
        [(9, 9), (6, 6), (8, 7)].map(|(is, test)| bundle(&folder, is, test, &[]));
    for (flags, place) in [
        (&[][..], ".quarrel.bundles"),
        (&["--characters", "saves.db"], "saves.db.bundles"),
        (&["--config", "etc/server.toml"], "etc/server.toml.bundles"),
        (&["--config", "etc/own.toml"], "etc/kept"),
    ] {
        let start = |jab: u32| {
            let server = Server::start(&folder, &[&[SCENARIO, "--paused"], flags].concat());
            assert_eq!(jab_in(&server.connect(ADMIN).next("content")), jab, "{place}");
            server
        };
        let server = start(4);
        for (bytes, status) in [(&nine, 200), (&six, 200), (&failing, 422)] {
            assert_eq!(server.api("POST /api/matches/main/bundle", bytes).0, status);
        }
        drop(server);
        assert!(folder.path().join(place).join("main/2.zip").is_file(), "{place}");
        for jab in [6, 9] {
            assert_eq!(start(jab).api("POST /api/matches/main/rollback", "").0, 200);
        }
        start(4);
    }
}

#[test]
fn a_bundle_that_cannot_be_kept_or_is_not_trusted_any_more_is_not_on() {
    let folder = camp();
    let unsigned = bundle(&folder, 9, 9, &[]);
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--bundles", "kept"]);
    write(folder.path().join("kept"), "a file is in the way");
    let (status, refusal) = server.api("POST /api/matches/main/bundle?apply=now", &unsigned);
    assert!(status == 422 && refusal["message"].as_str().unwrap().contains("cannot keep"));
    assert_eq!(server.status()["bundles"], json!([]));
    std::fs::remove_file(folder.path().join("kept")).unwrap();
    assert_eq!(server.api("POST /api/matches/main/bundle", &unsigned).0, 200);
    drop(server);

    let key = quarrel(&folder, &["keygen", "own.key"]).stdout;
    let config = format!("bundles = 'kept'\ntrusted_keys = ['{}']", key.trim());
    write(folder.path().join("server.toml"), &config);
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--config", "server.toml"]);
    assert_eq!(server.status()["bundles"], json!([]));
    assert!(server.log().contains("a live bundle is left off"));
}
