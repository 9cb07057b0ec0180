//! Pictures and sounds over HTTP, of a match and of a replay.

use std::fs;

use super::support::*;
use crate::packs::art::svg;
use crate::support::{quarrel, write};

#[test]
fn a_replay_names_a_picture_by_hash_and_is_served_it_only_while_that_is_at_hand() {
    let (home, picture) = (camp(), svg(8, 8));
    let hash = blake3::hash(picture.as_bytes());
    write(home.path().join("camp/art.toml"), "item.lamp.look.sprite = 'lamp.svg'");
    write(home.path().join("camp/lamp.svg"), &picture);
    assert_eq!(quarrel(&home, &["run", SCENARIO, "--ticks=2", "--record=a.replay"]).code, 0);
    let server = Server::start(&home, &[SCENARIO, "--paused"]);
    let fetch = |token: &str, name: &str| {
        server.bytes_as(token, &format!("GET /api/matches/{name}/assets/{hash}"), b"")
    };
    assert_eq!(fetch(&server.token("red"), "main"), (200, picture.clone().into_bytes()));
    assert_eq!(fetch("wrong", "main").0, 401);

    let open = || {
        let listing =
            server.api("POST /api/replays", fs::read(home.path().join("a.replay")).unwrap());
        listing.1["match"].as_str().unwrap().to_owned()
    };
    let replay = open();
    assert_eq!(fetch(ADMIN, &replay), (200, picture.into_bytes()));
    assert_eq!(fetch(&server.token("red"), &replay).0, 403);

    write(home.path().join("camp/lamp.svg"), &svg(9, 9));
    let replay = open();
    assert_eq!(fetch(ADMIN, &replay).0, 404);
    let content = server.connect(&format!("{ADMIN}&match={replay}")).next("content");
    assert_eq!(content["art"]["files"][0]["hash"], hash.to_string());
    assert_eq!(quarrel(&home, &["replay", "a.replay", "--verify"]).code, 0);
}
