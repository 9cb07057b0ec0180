//! The replays of tests that fail.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use clap::Args;
use quarrel_analysis::pack_tests::Played;
use quarrel_analysis::shell::path_word;
use quarrel_host::internal::{Output, REPLAY, path_text};

use crate::files::NEW_FILE;
use crate::outcome::say;

/// Hidden, so that neither the loader nor a watch looks into it.
const DEFAULT: &str = ".quarrel/failed";

/// Where they go.
#[derive(Args)]
pub struct Replays {
    /// Where to save a replay of each test that fails
    #[arg(long = "replays", value_name = "DIR", default_value = DEFAULT)]
    folder: PathBuf,
}

impl Replays {
    /// Records the seed on which a test has failed, and returns a line that says how to see it.
    /// A test that has passed loses its old replay.
    pub fn update(&self, pack: &str, test: &str, played: &Played) -> Option<String> {
        let name = format!("{pack}/{test}.replay");
        let steps = Path::new(&name).components().filter(|it| matches!(it, Component::Normal(_)));
        let path = self.folder.join(PathBuf::from_iter(steps));
        if played.unmet.is_empty() {
            if REPLAY.describes(&path) {
                _ = fs::remove_file(path);
            }
            return None;
        }
        let shown = path_text(&path);
        if let Err(error) = self.record(&path, played) {
            say(format_args!("warning: cannot save a replay as {shown}: {error}"));
            return None;
        }
        Some(format!("to see it: quarrel replay {}", path_word(&path)))
    }

    fn record(&self, path: &Path, played: &Played) -> io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        let ignore = self.folder.join(".gitignore");
        if self.folder == Path::new(DEFAULT) && !ignore.exists() {
            Output::claim(&ignore, &NEW_FILE, [])?.write(b"*\n")?;
        }
        let draft = Output::claim(path, &REPLAY, [])?.draft()?;
        played.record_failure(draft.file().try_clone()?).map_err(io::Error::other)?;
        Ok(draft.commit()?)
    }
}
