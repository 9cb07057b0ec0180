//! The pictures and sounds that a room's viewers may ask for.

use quarrel_host::internal::{AssetFile, AssetFiles};

/// Those of earlier content are kept for the timeline, until they come to this.
const MOST_EARLIER_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Gallery {
    current: AssetFiles,
    earlier: AssetFiles,
}

impl Gallery {
    pub fn show(&mut self, files: AssetFiles) {
        self.earlier.append(&mut self.current);
        self.earlier.retain(|hash, _| !files.contains_key(hash));
        if self.earlier.values().map(|file| file.bytes.len()).sum::<usize>() > MOST_EARLIER_BYTES {
            self.earlier.clear();
        }
        self.current = files;
    }

    pub fn get(&self, hash: &str) -> Option<AssetFile> {
        self.current.get(hash).or(self.earlier.get(hash)).cloned()
    }
}
