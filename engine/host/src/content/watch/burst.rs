//! Telling when the many events of one save are over.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind};

use super::paths::{Role, WatchedPaths};

/// The silence that ends the save of one file.
const ONE_FILE: Duration = Duration::from_millis(20);
/// The silence that ends anything larger, or anything that looks half done.
const MANY_FILES: Duration = Duration::from_millis(250);
/// Files that never come to rest are loaded after this long all the same.
const LONGEST: Duration = Duration::from_secs(3);

/// What has happened on disk since the last load.
#[derive(Default)]
pub struct Burst {
    /// When its first and its latest events came.
    span: Option<(Instant, Instant)>,
    files: BTreeSet<PathBuf>,
    /// Files that have been written to and not closed. Only Linux tells.
    open: BTreeSet<PathBuf>,
    /// A folder came or went.
    folders: bool,
    /// The system may now be watching the wrong folders.
    pub roots_changed: bool,
    /// A change was found by looking, so no event will tell if it goes on.
    pub is_polled: bool,
}

impl Burst {
    /// Takes in an event, and returns whether it matters.
    pub fn note(&mut self, event: &Event, places: &WatchedPaths) -> bool {
        let moves = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let mut matters = event.need_rescan();
        self.roots_changed |= matters;
        for path in &event.paths {
            match places.role(path) {
                Some(Role::File) => {
                    self.files.insert(path.clone());
                    match event.kind {
                        EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                            self.open.insert(path.clone());
                        }
                        EventKind::Modify(ModifyKind::Metadata(_)) => {}
                        _ => _ = self.open.remove(path),
                    }
                }
                Some(Role::Root) if moves => self.roots_changed = true,
                // What has gone may have been a folder.
                Some(Role::Other) if moves && !path.is_file() => self.folders |= path.is_dir(),
                _ => continue,
            }
            matters = true;
        }
        if matters {
            self.extend();
        }
        matters
    }

    /// Takes in a change that was found by looking.
    pub fn note_polled(&mut self) {
        (self.is_polled, self.roots_changed) = (true, true);
        self.extend();
    }

    fn extend(&mut self) {
        let now = Instant::now();
        self.span = Some((self.span.map_or(now, |(first, _)| first), now));
    }

    /// When it is over, unless more happens. `None` if it has not begun.
    pub fn ends(&self) -> Option<Instant> {
        let (first, latest) = self.span?;
        // Editors empty a file, or move it aside, before they write it.
        let is_written = |file: &PathBuf| file.metadata().is_ok_and(|about| about.len() > 0);
        let is_simple = self.files.len() == 1 && !self.folders && !self.roots_changed;
        let silence = match () {
            _ if !self.open.is_empty() => LONGEST,
            _ if is_simple && self.files.iter().all(is_written) => ONE_FILE,
            _ => MANY_FILES,
        };
        Some((latest + silence).min(first + LONGEST))
    }

    pub fn is_overdue(&self) -> bool {
        self.span.is_some_and(|(first, _)| first.elapsed() >= LONGEST)
    }
}
