use std::path::Path;
use std::{env, fs};

#[test]
fn the_stubs_and_the_reference_follow_the_declarations() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = [
        ("scripts/types/quarrel.lua", crate::stubs()),
        ("docs/modder/lua-api.md", crate::reference()),
    ];
    for (file, fresh) in files {
        let path = root.join(file);
        if env::var("QUARREL_BLESS").is_ok_and(|bless| bless == "1") {
            fs::write(&path, &fresh).unwrap();
        }
        let stored = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
        assert!(stored == fresh, "{file} is stale: run this test with QUARREL_BLESS=1");
    }
}
