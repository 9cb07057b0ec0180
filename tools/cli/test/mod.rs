//! `quarrel test`.

mod junit;
mod replays;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use quarrel_host::{Error, Loader, PackTest};

use self::replays::Replays;
use crate::choices::Choices;
use crate::outcome::{Outcome, cannot_write, printable, report, say};
use crate::rerun::{Rerun, Verdict};

/// Run each pack's tests/*.toml
#[derive(Args)]
pub struct Test {
    /// A folder, a bundle, or a pack's name
    #[arg(required = true, value_name = "PACK")]
    packs: Vec<String>,
    /// Run only the tests with this text in their `PACK/tests/NAME.toml`; repeatable
    #[arg(long = "filter", short, value_name = "TEXT")]
    filters: Vec<String>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    replays: Replays,
    #[command(flatten)]
    rerun: Rerun,
    #[command(flatten)]
    choices: Choices,
}

/// What came of one test, or of a pack that does not load.
struct Case {
    pack: String,
    name: String,
    file: String,
    time: Duration,
    /// The reasons why it failed, if it could be played.
    result: Result<Vec<String>, Error>,
}

impl Case {
    fn passed(&self) -> bool {
        self.result.as_ref().is_ok_and(Vec::is_empty)
    }

    fn print(&self) -> io::Result<()> {
        let mut text = format!("{}  {}\n", if self.passed() { "ok  " } else { "FAIL" }, self.file);
        text.extend(self.result.iter().flatten().map(|reason| format!("  {reason}\n")));
        let printed = io::stdout().write_all(printable(&text).as_bytes());
        self.result.as_ref().err().into_iter().for_each(report);
        printed
    }
}

impl Test {
    pub fn execute(self) -> Outcome {
        let loader = self.choices.loader().with_packs(&self.packs);
        self.rerun.run(&loader, || self.once(&loader))
    }

    fn once(&self, loader: &Loader) -> Verdict {
        let (mut cases, mut left_out, mut printed) = (Vec::new(), 0, Ok(()));
        let mut finish = |case: Case| {
            printed = case.print();
            cases.push(case);
        };
        for pack in &self.packs {
            match loader.list_tests(pack) {
                Ok(tests) => {
                    let (wanted, others): (Vec<_>, _) = tests.iter().partition(|it| self.wants(it));
                    left_out += others.len();
                    wanted.into_iter().for_each(|test| finish(self.play(test)));
                }
                Err(error) => finish(Case {
                    pack: pack.clone(),
                    name: "(loading)".into(),
                    file: pack.clone(),
                    time: Duration::ZERO,
                    result: Err(error),
                }),
            }
        }
        let passed = cases.iter().filter(|case| case.passed()).count();
        let rest = if left_out > 0 { format!(", {left_out} filtered out") } else { String::new() };
        let summary =
            writeln!(io::stdout(), "{passed} passed, {} failed{rest}", cases.len() - passed);
        let kept = self.keep(&cases).inspect_err(|error| say(format_args!("error: {error}")));
        Verdict { passed: passed == cases.len() && kept.is_ok(), printed: printed.and(summary) }
    }

    /// Writes the JUnit file, and refuses filters that let nothing through.
    fn keep(&self, cases: &[Case]) -> io::Result<()> {
        if let Some(path) = &self.junit {
            fs::write(path, junit::document(cases)).map_err(cannot_write(path))?;
        }
        if cases.is_empty() && !self.filters.is_empty() {
            let filters = self.filters.join("` or `");
            return Err(io::Error::other(format!("no test has `{filters}` in its name")));
        }
        Ok(())
    }

    fn wants(&self, test: &PackTest) -> bool {
        let name = format!("{}/tests/{}.toml", test.pack, test.name).to_lowercase();
        // A path that was pasted from the output is a filter too.
        let fits = |filter: &String| name.contains(&filter.to_lowercase()) || *filter == test.file;
        self.filters.is_empty() || self.filters.iter().any(fits)
    }

    fn play(&self, test: &PackTest) -> Case {
        let started = Instant::now();
        let result = test.load().and_then(|content| {
            content.test_warnings().iter().for_each(say);
            let unmet = content.test()?;
            let replay = self.replays.update(test, &content, unmet.first().map(|it| it.seed));
            Ok(unmet.iter().map(ToString::to_string).chain(replay).collect())
        });
        let (pack, name, file) = (test.pack.clone(), test.name.clone(), test.file.clone());
        Case { pack, name, file, time: started.elapsed(), result }
    }
}
