//! Running the tests in packs' `tests/` folders.

use std::io::Write;
use std::time::{Duration, Instant};

use quarrel_host::internal::{LoadBatch, PackTest, list_tests, test_warnings};
use quarrel_host::{Content, Diagnostic, Error, Loader, Match, Options, Unmet};

/// What came of one test, or of a pack that does not load.
pub struct TestResult {
    pub pack: String,
    /// Its path within `tests/`, less `.toml`. For a pack that does not load, `(loading)`.
    pub name: String,
    /// Its path as shown to the user.
    pub file: String,
    pub time: Duration,
    /// About the test's own file. They mostly mean that it tests less than it seems to.
    pub warnings: Vec<Diagnostic>,
    /// An error if it could not be played.
    pub played: Result<Played, Error>,
}

/// A test that has loaded and been played.
pub struct Played {
    content: Content,
    /// Empty if it has passed.
    pub unmet: Vec<Unmet>,
}

impl Played {
    /// Plays the first seed that failed again, and records it. It writes nothing if none did.
    pub fn record_failure(&self, out: impl Write + Send + 'static) -> Result<(), Error> {
        let Some(unmet) = self.unmet.first() else { return Ok(()) };
        let mut game = Match::new(&self.content, Options::default().with_seed(unmet.seed))?;
        game.record(out);
        while !game.is_over() {
            game.step();
        }
        game.take_recording_error().map_or(Ok(()), Err)
    }
}

/// Runs the tests of each of `packs`, and hands over each result as it comes. With any `filters`,
/// only the tests that have one of them in their `PACK/tests/NAME.toml` are run. Returns how many
/// were left out.
pub fn run(
    loader: &Loader,
    packs: &[String],
    filters: &[String],
    mut on_result: impl FnMut(TestResult),
) -> usize {
    let batch = LoadBatch::new(loader);
    let mut left_out = 0;
    for pack in packs {
        match list_tests(&batch, pack) {
            Ok(tests) => {
                for test in tests {
                    if is_selected(&test, filters) {
                        on_result(play(test));
                    } else {
                        left_out += 1;
                    }
                }
            }
            Err(error) => on_result(TestResult {
                pack: pack.clone(),
                name: "(loading)".into(),
                file: pack.clone(),
                time: Duration::ZERO,
                warnings: Vec::new(),
                played: Err(error),
            }),
        }
    }
    left_out
}

fn is_selected(test: &PackTest, filters: &[String]) -> bool {
    let name = format!("{}/tests/{}.toml", test.pack, test.name).to_lowercase();
    // A path that was pasted from the output is a filter too.
    let fits = |filter: &String| name.contains(&filter.to_lowercase()) || *filter == test.file;
    filters.is_empty() || filters.iter().any(fits)
}

fn play(test: PackTest) -> TestResult {
    let started = Instant::now();
    let content = test.load();
    let warnings = content.as_ref().map(test_warnings).unwrap_or_default();
    let played = content.and_then(|content| Ok(Played { unmet: content.test()?, content }));
    let PackTest { pack, name, file, .. } = test;
    TestResult { pack, name, file, time: started.elapsed(), warnings, played }
}
