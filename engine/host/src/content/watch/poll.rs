//! Looking at files for the changes that no event tells of.
//!
//! The system reports on what a path led to when the watch began, so it is silent when a link is
//! pointed elsewhere or a folder above is swapped. On shared and network drives it may be silent always.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, Instant};

use quarrel_packs::is_hidden;
use walkdir::{DirEntry, WalkDir};

use super::paths::{Role, WatchedPaths};

/// The time between two looks, unless they are slow.
pub const INTERVAL: Duration = Duration::from_millis(400);
/// Looking takes at most one part in this many of the time, up to [`LONGEST_INTERVAL`].
const SHARE: u32 = 20;
const LONGEST_INTERVAL: Duration = Duration::from_secs(10);
/// No pack that loads has more.
const MOST_ENTRIES: usize = 1 << 20;

pub struct Poller {
    /// A hash of the names, sizes and times of the files, as they last were.
    seen: u64,
    /// When to look next.
    pub due: Instant,
}

impl Poller {
    pub fn new() -> Self {
        Self { seen: 0, due: Instant::now() }
    }

    /// Whether anything has changed since the last look. No file is opened.
    pub fn look(&mut self, places: &WatchedPaths) -> bool {
        let (start, mut hasher) = (Instant::now(), DefaultHasher::new());
        for name in &places.named {
            name.ancestors().find_map(|it| it.canonicalize().ok()).hash(&mut hasher);
        }
        for folder in places.parents() {
            links_in(folder, &mut hasher);
        }
        for place in places.all() {
            files_in(place, places, &mut hasher);
        }
        self.due = Instant::now() + (start.elapsed() * SHARE).clamp(INTERVAL, LONGEST_INTERVAL);
        let now = hasher.finish();
        std::mem::replace(&mut self.seen, now) != now
    }
}

/// A link beside a pack may be how it finds one that it depends on.
fn links_in(folder: &Path, hasher: &mut DefaultHasher) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    for link in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
        (link.file_name(), link.path().canonicalize().ok()).hash(hasher);
    }
}

fn files_in(place: &Path, places: &WatchedPaths, hasher: &mut DefaultHasher) {
    let is_read = |entry: &DirEntry| {
        let is_inside = || entry.path().canonicalize().is_ok_and(|real| real.starts_with(place));
        let is_shown = !is_hidden(&entry.file_name().to_string_lossy());
        entry.depth() == 0 || (is_shown && (!entry.path_is_symlink() || is_inside()))
    };
    let walk = WalkDir::new(place).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(is_read).take(MOST_ENTRIES) {
        match entry {
            Ok(entry) if places.role(entry.path()) == Some(Role::File) => {
                entry.path().hash(hasher);
                entry.path().metadata().iter().for_each(|about| stamp(about, hasher));
            }
            Ok(_) => {}
            Err(error) => error.path().hash(hasher),
        }
    }
}

fn stamp(about: &Metadata, hasher: &mut DefaultHasher) {
    (about.len(), about.modified().ok()).hash(hasher);
    // Tools that deploy files often keep their times.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (about.ino(), about.ctime(), about.ctime_nsec()).hash(hasher);
    }
}
