//! A bundle, a lock and balance shards of real games.

use std::path::Path;

use serde_json::json;

use crate::support::{Output, ROOT, quarrel};

fn beside(game: &str, args: &[&str]) -> Output {
    quarrel(Path::new(ROOT).join("tests/formats/games").join(game), args)
}

#[test]
fn the_stored_bundle_fits_the_stored_lock_and_plays() {
    assert_eq!(beside("hexwar", &["verify", "v1.zip"]).code, 0);
    let args = ["run", "hexwar/skirmish", "--pack", "v1.zip", "--locked=v1.lock", "--json"];
    let events = beside("hexwar", &args).events();
    assert_eq!(events.iter().find(|event| event["event"] == "fault"), None);
    assert!(events.iter().any(|event| event["event"] == "died"));
    assert_eq!(events.last().unwrap()["event"], "ended");
}

#[test]
fn the_stored_shards_merge() {
    let args = ["merge", "v1.shard-1.json", "v1.shard-2.json", "--json"];
    let report = &beside("archery", &args).events()[0];
    assert_eq!((&report["seeds"], &report["matches"]), (&json!([0, 6]), &json!(6)));
    // Played one at a time by the release that wrote the shards, seeds 0 and 2 go to blue.
    assert_eq!(report["wins"], json!({ "blue": 2, "red": 4 }));
}
