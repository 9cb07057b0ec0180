//! The `quarrel` command.

// These panic when a pipe is closed.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod account;
mod balance;
mod bench;
mod board;
mod bundle;
mod check;
mod choices;
mod columns;
mod completions;
mod diff;
mod examples;
mod explain;
mod files;
mod install;
mod keep;
mod list;
mod lock;
mod new;
mod outcome;
mod profile;
mod raster;
mod replay;
mod rerun;
mod resume;
mod run;
mod serve;
mod shipped;
mod test;
mod watch;
mod watch_screen;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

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

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    #[command(about = "Watch, play and tune matches in a browser")]
    Play(serve::Serve),
    Serve(serve::Serve),
    Replay(replay::Show),
    Resume(resume::Resume),
    Why(why::Why),
    Check(check::Check),
    Test(test::Test),
    Explain(explain::Explain),
    Balance(balance::Balance),
    Merge(balance::Merge),
    Bench(bench::Bench),
    Profile(profile::Measure),
    Diff(diff::Compare),
    Lock(lock::Lock),
    Bundle(bundle::Make),
    Keygen(bundle::Keygen),
    Verify(bundle::Verify),
    Install(install::Install),
    List(list::List),
    New(new::New),
    Completions(completions::Completions),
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
        .init();
    outcome::exit_code(match cli.command {
        Command::Run(command) => command.execute(),
        Command::Play(command) => command.execute(true),
        Command::Serve(command) => command.execute(false),
        Command::Replay(command) => command.execute(),
        Command::Resume(command) => command.execute(),
        Command::Why(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Test(command) => command.execute(),
        Command::Explain(command) => command.execute(),
        Command::Balance(command) => command.execute(),
        Command::Merge(command) => command.execute(),
        Command::Bench(command) => command.execute(),
        Command::Profile(command) => command.execute(),
        Command::Diff(command) => command.execute(),
        Command::Lock(command) => command.execute(),
        Command::Bundle(command) => command.execute(),
        Command::Keygen(command) => command.execute(),
        Command::Verify(command) => command.execute(),
        Command::Install(command) => command.execute(),
        Command::List(command) => command.execute(),
        Command::New(command) => command.execute(),
        Command::Completions(command) => command.execute(Cli::command()),
    })
}
