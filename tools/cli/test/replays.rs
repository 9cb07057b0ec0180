//! The replays of tests that fail.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use clap::Args;
use quarrel_host::{Content, Match, Options, PackTest};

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
    /// Records the seed on which a test has `failed`, and returns a line that says how to see it.
    /// A test that has passed loses its old replay.
    pub fn update(
        &self,
        test: &PackTest,
        content: &Content,
        failed: Option<u64>,
    ) -> Option<String> {
        let name = format!("{}/{}.replay", test.pack, test.name);
        let steps = Path::new(&name).components().filter(|it| matches!(it, Component::Normal(_)));
        let path = self.folder.join(PathBuf::from_iter(steps));
        let Some(seed) = failed else {
            _ = fs::remove_file(path);
            return None;
        };
        let shown = path.display().to_string();
        if let Err(error) = self.record(&path, content, seed) {
            say(format_args!("warning: cannot save a replay as {shown}: {error}"));
            return None;
        }
        Some(format!("to see it: quarrel replay {}", shlex::try_quote(&shown).ok()?))
    }

    fn record(&self, path: &Path, content: &Content, seed: u64) -> io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        if self.folder == Path::new(DEFAULT) {
            fs::write(self.folder.join(".gitignore"), "*\n")?;
        }
        let options = Options::default().with_seed(seed);
        let mut game = Match::new(content, options).map_err(io::Error::other)?;
        game.record(File::create(path)?);
        while !game.is_over() {
            game.step();
        }
        game.stop_recording();
        game.take_recording_error().map_or(Ok(()), |error| Err(io::Error::other(error)))
    }
}
