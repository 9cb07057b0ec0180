//! `quarrel backup`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use quarrel_host::internal::Output;
use quarrel_server::Backup;

use crate::files::{BACKUP, printer};
use crate::outcome::{Outcome, printable};

/// Copy a server's database of characters, even while it runs
#[derive(Args)]
pub struct BackUp {
    /// The file that the server was given as --characters
    database: PathBuf,
    /// The file to write. Only an earlier backup is replaced
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
}

impl BackUp {
    pub fn execute(self) -> Outcome {
        let out = Output::claim(&self.out, &BACKUP, [self.database.clone()])?;
        let backup = Backup::of(&self.database)?;
        out.write(&backup.bytes)?;
        let (count, plural) = (backup.characters, if backup.characters == 1 { "" } else { "s" });
        let line = format!("{}: {count} character{plural}", self.out.display());
        Ok(writeln!(printer([&out]), "{}", printable(&line))?)
    }
}
