//! `quarrel completions`.

use std::io::{self, Write};

use clap::Args;
use clap_complete::Shell;

use crate::outcome::Outcome;

/// Print a script that completes commands and options in a shell
#[derive(Args)]
pub struct Completions {
    /// The shell that will run it
    shell: Shell,
}

impl Completions {
    pub fn execute(self, mut command: clap::Command) -> Outcome {
        // The generator panics if it cannot write, as with `| head`.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "quarrel", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
