//! The data-driven tests in tests/packs.

use std::fs;
use std::path::Path;

use crate::support::{ROOT, folders_in, quarrel};

/// The sync test builds a VM for each tick, so a long test gets it for only its beginning.
const SYNCED_TICKS: i64 = 25;

#[test]
fn every_pack_passes_its_tests_and_the_sync_test() {
    let packs = Path::new(ROOT).join("tests/packs");
    // A pack with no tests of its own is a fixture of some other module.
    for pack in folders_in("tests/packs").iter().filter(|p| packs.join(p).join("tests").is_dir()) {
        let tested = quarrel(&packs, &["test", &format!("./{pack}")]);
        assert_eq!(tested.code, 0, "{}{}", tested.stdout, tested.stderr);
        assert!(tested.stdout.starts_with("ok "), "{pack} has no tests");
        for file in fs::read_dir(packs.join(pack).join("tests")).unwrap() {
            let file = file.unwrap().path();
            let test: toml::Table = fs::read_to_string(&file).unwrap().parse().unwrap();
            let ticks = test.get("ticks").and_then(toml::Value::as_integer).unwrap_or(SYNCED_TICKS);
            let (file, ticks) = (file.to_str().unwrap(), ticks.min(SYNCED_TICKS).to_string());
            let played =
                quarrel(&packs, &["run", file, "--json", "--sync-test", "--ticks", &ticks]);
            assert_eq!(played.code, 0, "{file}: {}", played.stderr);
        }
    }
}
