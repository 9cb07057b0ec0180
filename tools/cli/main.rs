//! The `quarrel` command.

// These panic when a pipe is closed.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod commands;
mod examples;
mod files;
mod flags;
mod outcome;
mod render;
mod shipped;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use self::commands::Command;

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

fn main() -> ExitCode {
    let matches = examples::add(Cli::command()).get_matches();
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
    outcome::exit_code(cli.command.execute())
}
