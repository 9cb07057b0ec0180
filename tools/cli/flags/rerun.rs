//! `--watch` for the commands that judge packs.

use std::io::{self, IsTerminal};

use clap::Args;
use crossterm::cursor::MoveTo;
use crossterm::terminal::{Clear, ClearType};
use quarrel_host::{Loader, internal};

use crate::outcome::{Failure, Outcome, say};

/// Whether to run once, or on each save.
#[derive(Args)]
pub struct Rerun {
    /// Run again whenever a pack is saved, until Ctrl-C
    #[arg(long)]
    pub watch: bool,
}

/// What came of one run.
pub struct Verdict {
    pub passed: bool,
    pub printed: io::Result<()>,
}

impl Rerun {
    pub fn run(&self, loader: &Loader, once: impl Fn() -> Verdict) -> Outcome {
        if !self.watch {
            // The exit code is the verdict, even when nobody reads the output.
            let Verdict { passed, printed } = once();
            return if passed { Ok(printed?) } else { Err(Failure::Reported) };
        }
        let Err(failure) = internal::on_each_save(loader, || {
            if io::stdout().is_terminal() {
                crossterm::execute!(io::stdout(), Clear(ClearType::All), MoveTo(0, 0))?;
            }
            once().printed?;
            say("Watching for saves. Ctrl-C stops.");
            Outcome::Ok(())
        });
        Err(failure)
    }
}
