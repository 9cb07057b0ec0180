//! `quarrel test`.

use std::io::{self, Write};

use clap::Args;

use crate::choices::Choices;
use crate::outcome::{Failure, Outcome, printable, report};

/// Run each pack's tests/*.toml
#[derive(Args)]
pub struct Test {
    /// A folder, a bundle, or a pack's name
    #[arg(required = true, value_name = "PACK")]
    packs: Vec<String>,
    #[command(flatten)]
    choices: Choices,
}

impl Test {
    pub fn execute(self) -> Outcome {
        let loader = self.choices.loader().with_packs(&self.packs);
        let (mut passed, mut failed) = (0, 0);
        // The exit code is the verdict, so the tests go on when nobody reads their output.
        let line = |text: String| _ = writeln!(io::stdout(), "{}", printable(&text));
        for pack in &self.packs {
            for (name, content) in loader.tests(pack)? {
                let result = content.and_then(|content| content.test());
                if result.as_ref().is_ok_and(Vec::is_empty) {
                    passed += 1;
                    line(format!("ok    {name}"));
                    continue;
                }
                failed += 1;
                line(format!("FAIL  {name}"));
                match result {
                    Ok(unmet) => unmet.iter().for_each(|unmet| line(format!("  {unmet}"))),
                    Err(error) => report(&error),
                }
            }
        }
        line(format!("{passed} passed, {failed} failed"));
        if failed > 0 { Err(Failure::Reported) } else { Ok(()) }
    }
}
