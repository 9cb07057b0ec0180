//! The `quarrel` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    quarrel::run(std::env::args_os()).into()
}
