//! Bundles: a pack, and perhaps those that it depends on, as one zip file.
//!
//! A bundle is only ever read in memory. Nothing unpacks it, so no entry can reach the disk.

#[cfg(feature = "bundles")]
mod archive;
#[cfg(feature = "bundles")]
mod contents;
#[cfg(not(feature = "bundles"))]
mod disabled;
#[cfg(feature = "bundles")]
mod index;
#[cfg(feature = "bundles")]
mod keys;

use std::io::Read;
use std::path::Path;

#[cfg(not(feature = "bundles"))]
pub use self::disabled::{Bundle, peek_name};
#[cfg(feature = "bundles")]
pub use self::{archive::peek_name, contents::Bundle, keys::SecretKey};

/// Each pack that a bundle carries has a folder in this one. It is hidden, so it cannot clash with
/// the files of the pack itself.
pub(crate) const CARRIED: &str = ".bundle/packs/";

/// Whether the file is meant as a bundle, whatever it is called.
pub fn is_bundle(path: &Path) -> bool {
    let mut start = [0; 4];
    let mut is_zip = || {
        let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && matches!(&start, b"PK\x03\x04" | b"PK\x05\x06")
    };
    path.is_file() && (path.extension().is_some_and(|ending| ending == "zip") || is_zip())
}
