//! The examples at the end of each command's `--help`.

use clap::Command;

/// Each is shown by the command that it runs, and by those above that one.
const EXAMPLES: &str = include_str!("examples.txt");

/// Each example's comment and command line.
fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut lines = EXAMPLES.lines().filter(|line| !line.is_empty());
    std::iter::from_fn(move || lines.next().zip(lines.next()))
}

/// Gives every command below `command` its examples.
pub fn add(command: Command) -> Command {
    below(command, "quarrel")
}

fn below(command: Command, path: &str) -> Command {
    command.mut_subcommands(|inner| {
        let path = format!("{path} {}", inner.get_name());
        let own = all().filter(|(_, line)| format!("{line} ").starts_with(&format!("{path} ")));
        let shown: Vec<_> = own.map(|(comment, line)| format!("  {comment}\n  {line}")).collect();
        let inner = below(inner, &path);
        if shown.is_empty() {
            return inner;
        }
        let heading = *inner.get_styles().get_header();
        inner.after_help(format!("{heading}Examples:{heading:#}\n{}", shown.join("\n\n")))
    })
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::Cli;

    #[test]
    fn every_example_is_valid_usage() {
        for (comment, line) in all() {
            assert!(comment.starts_with("# "), "{comment}");
            let words = shlex::split(line)
                .unwrap()
                .into_iter()
                .take_while(|word| word != ">" && word != "|");
            if let Err(error) = Cli::try_parse_from(words) {
                panic!("{line}\n{error}");
            }
        }
    }

    #[test]
    fn every_command_has_an_example() {
        let all = add(Cli::command());
        let inner = all.get_subcommands().flat_map(Command::get_subcommands);
        for command in all.get_subcommands().chain(inner) {
            assert!(command.get_after_help().is_some(), "add `{command}` to examples.txt");
        }
    }
}
