//! Every shipped pack, from the copy in the binary.

use crate::support::{folder, folders_in, quarrel};

#[test]
fn every_pack_is_clean_and_passes_its_tests() {
    let elsewhere = folder(&[]);
    for pack in folders_in("content") {
        let checked = quarrel(&elsewhere, &["check", &pack]);
        assert_eq!((checked.code, &*checked.stderr), (0, ""), "{pack}");
        let tested = quarrel(&elsewhere, &["test", &pack]);
        assert_eq!(tested.code, 0, "{}{}", tested.stdout, tested.stderr);
        assert!(tested.stdout.starts_with("ok "), "{pack} has no tests");
    }
}

#[test]
fn the_skirmish_has_a_winner_and_passes_the_sync_test() {
    let events =
        quarrel(folder(&[]), &["run", "hexwar/skirmish", "--json", "--sync-test"]).events();
    assert!(events.iter().all(|event| event["event"] != "fault"));
    assert!(events.last().unwrap()["winner"].is_string());
}
