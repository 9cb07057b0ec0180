//! The `quarrel` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    quarrel_cli::run(std::env::args_os()).into()
}
