//! `quarrel lock`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use quarrel_host::{Loader, write_lock};

use crate::choices::LOCK_FILE;
use crate::files::replace;
use crate::outcome::{Outcome, printable};
use crate::shipped;

/// Record the versions and hashes of packs and all that they need, for `--locked`
#[derive(Args)]
pub struct Lock {
    /// A folder, a bundle or a pack's name, or a scenario whose packs are meant
    #[arg(required = true, value_name = "PACK")]
    packs: Vec<String>,
    /// Where to write it
    #[arg(long, short, value_name = "FILE", default_value = LOCK_FILE)]
    out: PathBuf,
}

impl Lock {
    pub fn execute(self) -> Outcome {
        let packs = Loader::new(shipped::library()).with_packs(&self.packs).needs()?;
        let is_lock = |start: &[u8]| String::from_utf8_lossy(start).contains("quarrel lock");
        replace(&self.out, write_lock(&packs).as_bytes(), "lock file", is_lock)?;
        let names: Vec<_> = packs.iter().map(|it| format!("{} {}", it.name, it.version)).collect();
        let line = format!("{}: {}", self.out.display(), names.join(", "));
        Ok(writeln!(io::stdout(), "{}", printable(&line))?)
    }
}
