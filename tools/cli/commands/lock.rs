//! `quarrel lock`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use quarrel_host::Loader;
use quarrel_host::internal::{Output, needed_packs, write_lock};

use crate::files::{LOCK, files_of, printer};
use crate::flags::loading::LOCK_FILE;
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
        let loader = Loader::new(shipped::library()).with_packs(&self.packs);
        let out = Output::claim(&self.out, &LOCK, files_of(&loader))?;
        let packs = needed_packs(&loader)?;
        out.write(write_lock(&packs).as_bytes())?;
        let names: Vec<_> = packs.iter().map(|it| format!("{} {}", it.name, it.version)).collect();
        let line = format!("{}: {}", self.out.display(), names.join(", "));
        Ok(writeln!(printer([&out]), "{}", printable(&line))?)
    }
}
