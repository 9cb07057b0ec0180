//! The commands, each with its own flags.

mod backup;
mod balance;
mod bench;
mod bundle;
mod check;
mod completions;
mod diff;
mod explain;
mod install;
mod list;
mod lock;
mod new;
mod profile;
mod replay;
mod resume;
mod run;
mod serve;
mod test;
mod why;

use clap::{CommandFactory, Subcommand};

use crate::Cli;
use crate::outcome::Outcome;

#[derive(Subcommand)]
pub enum Command {
    Run(run::Run),
    #[command(about = "Watch, play and tune matches in a browser")]
    Play(serve::Serve),
    Serve(serve::Serve),
    Backup(backup::BackUp),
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

impl Command {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Run(command) => command.execute(),
            Self::Play(command) => command.execute(true),
            Self::Serve(command) => command.execute(false),
            Self::Backup(command) => command.execute(),
            Self::Replay(command) => command.execute(),
            Self::Resume(command) => command.execute(),
            Self::Why(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::Test(command) => command.execute(),
            Self::Explain(command) => command.execute(),
            Self::Balance(command) => command.execute(),
            Self::Merge(command) => command.execute(),
            Self::Bench(command) => command.execute(),
            Self::Profile(command) => command.execute(),
            Self::Diff(command) => command.execute(),
            Self::Lock(command) => command.execute(),
            Self::Bundle(command) => command.execute(),
            Self::Keygen(command) => command.execute(),
            Self::Verify(command) => command.execute(),
            Self::Install(command) => command.execute(),
            Self::List(command) => command.execute(),
            Self::New(command) => command.execute(),
            Self::Completions(command) => command.execute(Cli::command()),
        }
    }
}
