//! What the simulation test's packs need of the end-to-end tests' `support`.

use std::fs;

/// The modules of `std`.
pub fn std_scripts() -> impl Iterator<Item = (String, Vec<u8>)> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts")).unwrap();
    let files = entries.map(Result::unwrap).filter(|entry| entry.path().is_file());
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()))
}
