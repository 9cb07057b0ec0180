//! Results as JUnit XML, which CI services show.

use std::time::Duration;

use quarrel_host::Error;

use crate::outcome::printable;

/// What came of one test, or of a pack that does not load.
pub struct Case {
    pub pack: String,
    pub name: String,
    pub file: String,
    pub time: Duration,
    /// The reasons why it failed, if it could be played.
    pub result: Result<Vec<String>, Error>,
}

impl Case {
    pub fn passed(&self) -> bool {
        self.result.as_ref().is_ok_and(Vec::is_empty)
    }
}

/// Safe in an attribute too. XML has no way to write most control characters, nor these two.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    html_escape::encode_double_quoted_attribute(&text).into()
}

fn totals(cases: &[Case]) -> String {
    let errors = cases.iter().filter(|case| case.result.is_err()).count();
    let failures = cases.iter().filter(|case| !case.passed()).count() - errors;
    let time = cases.iter().fold(0.0, |sum, case| sum + case.time.as_secs_f64());
    format!(r#"tests="{}" failures="{failures}" errors="{errors}" time="{time:.3}""#, cases.len())
}

fn element(case: &Case) -> String {
    let [pack, name, file] = [&case.pack, &case.name, &case.file].map(|text| escaped(text));
    let time = case.time.as_secs_f64();
    let open =
        format!(r#"    <testcase classname="{pack}" name="{name}" file="{file}" time="{time:.3}""#);
    let (tag, text) = match &case.result {
        Ok(reasons) if reasons.is_empty() => return open + "/>\n",
        Ok(reasons) => ("failure", escaped(&reasons.join("\n"))),
        Err(error) => ("error", escaped(&error.to_string())),
    };
    let message = text.lines().next().unwrap_or_default();
    format!("{open}>\n      <{tag} message=\"{message}\">{text}</{tag}>\n    </testcase>\n")
}

/// A suite for each pack.
pub fn document(cases: &[Case]) -> String {
    let suites = cases.chunk_by(|a, b| a.pack == b.pack).map(|suite| {
        let (name, totals) = (escaped(&suite[0].pack), totals(suite));
        let cases: String = suite.iter().map(element).collect();
        format!("  <testsuite name=\"{name}\" {totals}>\n{cases}  </testsuite>\n")
    });
    let (totals, suites) = (totals(cases), suites.collect::<String>());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n{suites}</testsuites>\n"
    )
}
