//! The `quarrel` command, for the binary and the Python package. Games embed `quarrel-host`.

// These panic when a pipe is closed.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod commands;
mod examples;
mod files;
mod flags;
mod outcome;
mod render;
mod shipped;

use std::ffi::OsString;
use std::io::Write;

use clap::{CommandFactory, FromArgMatches, Parser};

use self::commands::Command;
#[doc(hidden)]
pub use self::shipped::library;

/// What other systems give the main thread. Windows gives it 1 MB.
const STACK_BYTES: usize = 8 << 20;

/// A scripted modding engine for tick-based combat.
///
/// A PACK is a folder, a bundle, or the name of a shipped or installed pack.
/// A SCENARIO is `pack/name` or a file.
#[derive(Parser)]
#[command(version, after_help = shipped::help())]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log what the engine is doing, to stderr
    #[arg(long, short, global = true)]
    verbose: bool,
}

/// Runs the command and returns its exit code. The first argument is the program's name. It takes over
/// the process: it sets the logger and the handlers of signals, and exits on bad usage.
#[doc(hidden)]
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Vec::from_iter(arguments);
    if !cfg!(windows) {
        return run_here(arguments);
    }
    let thread = std::thread::Builder::new().name("quarrel".into()).stack_size(STACK_BYTES);
    let ended = thread.spawn(|| run_here(arguments)).expect("a thread can be started").join();
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run_here(arguments: Vec<OsString>) -> u8 {
    let matches = examples::add(Cli::command()).get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let level = match cli.command {
        _ if cli.verbose => tracing::Level::DEBUG,
        Command::Play(_) | Command::Serve(_) => tracing::Level::INFO,
        _ => tracing::Level::WARN,
    };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_target(false)
        .with_writer(std::io::stderr)
        // Reporting that stderr has gone would panic, in a match that has yet to save.
        .log_internal_errors(false)
        .init();
    let code = outcome::exit_code(cli.command.execute());
    // Only a Rust `main` does this by itself.
    _ = std::io::stdout().flush();
    code
}
