//! `quarrel test`.

mod replays;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use quarrel_analysis::pack_tests::{self, TestResult};
use quarrel_host::Loader;
use quarrel_host::internal::Output;

use self::replays::Replays;
use crate::files::{JUNIT, files_of, printer};
use crate::flags::loading::Loading;
use crate::flags::rerun::{Rerun, Verdict};
use crate::outcome::{Outcome, printable, report, say};
use crate::render::junit::{self, Case};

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
    loading: Loading,
}

impl Test {
    pub fn execute(self) -> Outcome {
        let loader = self.loading.loader().with_packs(&self.packs);
        let claim = |path| Output::claim(path, &JUNIT, files_of(&loader));
        let junit = self.junit.as_deref().map(claim).transpose()?;
        self.rerun.run(&loader, || self.once(&loader, junit.as_ref()))
    }

    fn once(&self, loader: &Loader, junit: Option<&Output>) -> Verdict {
        let mut out = printer(junit);
        let (mut cases, mut printed) = (Vec::new(), Ok(()));
        let left_out = pack_tests::run(loader, &self.packs, &self.filters, |result| {
            result.warnings.iter().for_each(say);
            let case = self.case(result);
            printed = print(&mut out, &case);
            cases.push(case);
        });
        let passed = cases.iter().filter(|case| case.passed()).count();
        let rest = if left_out > 0 { format!(", {left_out} filtered out") } else { String::new() };
        let summary = writeln!(out, "{passed} passed, {} failed{rest}", cases.len() - passed);
        let kept =
            self.conclude(&cases, junit).inspect_err(|error| say(format_args!("error: {error}")));
        Verdict { passed: passed == cases.len() && kept.is_ok(), printed: printed.and(summary) }
    }

    /// Refuses filters that let nothing through, and writes the JUnit file.
    fn conclude(&self, cases: &[Case], junit: Option<&Output>) -> io::Result<()> {
        if cases.is_empty() && !self.filters.is_empty() {
            let filters = self.filters.join("` or `");
            return Err(io::Error::other(format!("no test has `{filters}` in its name")));
        }
        if let Some(output) = junit {
            output.write(junit::document(cases).as_bytes())?;
        }
        Ok(())
    }

    /// Puts a result into words, and saves a replay if it has failed.
    fn case(&self, result: TestResult) -> Case {
        let TestResult { pack, name, file, time, played, .. } = result;
        let result = played.map(|played| {
            let replay = self.replays.update(&pack, &name, &played);
            played.unmet.iter().map(ToString::to_string).chain(replay).collect()
        });
        Case { pack, name, file, time, result }
    }
}

fn print(out: &mut impl Write, case: &Case) -> io::Result<()> {
    let mut text = format!("{}  {}\n", if case.passed() { "ok  " } else { "FAIL" }, case.file);
    text.extend(case.result.iter().flatten().map(|reason| format!("  {reason}\n")));
    let printed = out.write_all(printable(&text).as_bytes());
    if let Err(error) = &case.result {
        report(error);
    }
    printed
}
