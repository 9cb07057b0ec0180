//! `quarrel serve` and `quarrel play`.

use std::io::{self, IsTerminal, Write};
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use include_dir::{Dir, include_dir};
use quarrel_server::{ADMIN_TOKEN, BuiltIns, Config, ErrorCode, Mode, Problem, Server, Spec};

use crate::flags::setup::Setup;
use crate::outcome::{Failure, Outcome, printable, say, usage_error};
use crate::shipped;

static VIEWER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/tools/viewer");

/// Host matches for players, bots and the browser
#[derive(Args)]
#[command(mut_arg("scenario", |arg| arg.required(false).default_value("").hide_default_value(true)))]
pub struct Serve {
    #[command(flatten)]
    setup: Setup,
    /// The port to listen on; 0 takes any that is free [default: 7878]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on, such as 0.0.0.0 [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<IpAddr>,
    /// A file with the server's settings and matches
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Keep a team or a unit for a player, and wait for them; repeatable
    #[arg(long = "seat", value_name = "SEAT")]
    seats: Vec<String>,
    /// Have a command play a seat, in lines of JSON on its standard input and output; repeatable
    #[arg(long = "bot", value_name = "SEAT=COMMAND", value_parser = seat_and_command)]
    bots: Vec<(String, String)>,
    /// What a tick waits for [default: lockstep with bots, turns in a game that has them]
    #[arg(long, value_enum)]
    mode: Option<Pace>,
    /// The longest wait for players, in turns and in lockstep
    #[arg(long, value_name = "MS")]
    deadline: Option<u32>,
    /// A multiple of the usual pace
    #[arg(long, value_name = "X")]
    speed: Option<f64>,
    /// Begin paused
    #[arg(long)]
    paused: bool,
    /// Write a replay of each match into this folder
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Keep players' characters in this SQLite file
    #[arg(long, value_name = "FILE")]
    characters: Option<PathBuf>,
    /// Keep live bundles in this folder [default: beside the characters or the configuration]
    #[arg(long, value_name = "DIR")]
    bundles: Option<PathBuf>,
    /// Stop when the match ends, and print its `ended` event
    #[arg(long)]
    once: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Pace {
    /// Only the clock
    #[value(alias = "real_time")]
    RealTime,
    /// Every player, before each turn
    Turns,
    /// Every player, before each tick
    Lockstep,
}

fn seat_and_command(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(seat, _)| !seat.is_empty());
    let help = "write it as in `red=\"python3 bot.py\"`";
    parts.map(|(seat, command)| (seat.into(), command.into())).ok_or(help)
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        let prefix = if problem.code == ErrorCode::BadContent { "" } else { "error: " };
        say(format_args!("{prefix}{problem}"));
        Self::Reported
    }
}

impl Serve {
    /// With `browse`, it opens a browser, and the match waits for that.
    pub fn execute(self, browse: bool) -> Outcome {
        let (spec, mut config) = (self.spec(browse), self.config()?);
        let mut specs = std::mem::take(&mut config.matches);
        specs.splice(..0, spec);
        let server = self.bind(config, browse)?;
        let mut names = Vec::new();
        for spec in specs {
            let seats = spec.seats.clone();
            names.push((server.host(spec, self.setup.loader())?, seats));
        }
        let page = print_addresses(&server, &names)?;
        if browse {
            // On its own thread, since a browser in the terminal would hold this one.
            std::thread::spawn(move || {
                if webbrowser::open(&page).is_err() {
                    say("No browser was found, so open the admin's address yourself.");
                }
            });
        }
        Ok(server.run()?.into_iter().try_for_each(|ended| writeln!(io::stdout(), "{ended}"))?)
    }

    fn bind(&self, config: Config, browse: bool) -> Result<Server, Problem> {
        let attempt = |config| {
            let built_ins = BuiltIns {
                loader: self.setup.base_loader(),
                scenarios: shipped::scenarios(),
                viewer: |path| VIEWER.get_file(path).map(|file| file.contents()),
            };
            Server::bind(config, built_ins, std::env::var(ADMIN_TOKEN).ok())
        };
        let mut anywhere = config.clone();
        anywhere.listen.set_port(0);
        // Whoever only wants to play does not care which port it is on.
        let may_move = browse && self.port.is_none() && self.config.is_none();
        attempt(config).or_else(|problem| if may_move { attempt(anywhere) } else { Err(problem) })
    }

    fn config(&self) -> Result<Config, Problem> {
        let mut config = match &self.config {
            Some(file) => Config::open(file)?,
            None => Config { watch: true, write_packs: true, ..Config::default() },
        };
        if let Some(address) = self.listen {
            config.listen.set_ip(address);
        }
        if let Some(port) = self.port {
            config.listen.set_port(port);
        }
        config.record = self.record.clone().or(config.record);
        config.characters = self.characters.clone().or(config.characters);
        let beside = config.characters.as_ref().or(self.config.as_ref());
        let usual =
            beside.map_or(".quarrel.bundles".into(), |it| it.with_added_extension("bundles"));
        config.bundles = self.bundles.clone().or(config.bundles).or(Some(usual));
        Ok(config)
    }

    fn spec(&self, browse: bool) -> Option<Spec> {
        let Setup { scenario, seed, ticks, .. } = &self.setup;
        if scenario.is_empty() {
            let numbers = [seed.is_some(), ticks.is_some(), self.deadline.is_some()];
            let paces = [self.mode.is_some(), self.speed.is_some(), self.paused, self.once];
            let has_seats = !self.seats.is_empty() || !self.bots.is_empty();
            if has_seats || numbers.contains(&true) || paces.contains(&true) {
                usage_error("the options of a match need a SCENARIO");
            }
            return None;
        }
        Some(Spec {
            scenario: Some(scenario.clone()),
            seed: *seed,
            ticks: *ticks,
            mode: self.mode.map(|pace| match pace {
                Pace::RealTime => Mode::RealTime,
                Pace::Turns => Mode::Turns,
                Pace::Lockstep => Mode::Lockstep,
            }),
            speed: self.speed,
            deadline_ms: self.deadline,
            paused: self.paused,
            seats: self.seats.clone(),
            bots: self.bots.iter().cloned().collect(),
            await_viewer: browse,
            once: self.once,
            ..Spec::default()
        })
    }
}

/// Prints where everyone should go, and returns the admin's address.
fn print_addresses(server: &Server, matches: &[(String, Vec<String>)]) -> io::Result<String> {
    let mut address = server.address()?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let page = |token: &str| format!("http://{address}/#token={token}");
    // A secret that outlives the server must not be copied into a log.
    let is_secret = std::env::var_os(ADMIN_TOKEN).is_some() && !io::stdout().is_terminal();
    let admin = if is_secret { &format!("${ADMIN_TOKEN}") } else { server.admin_token() };
    let mut lines = vec![
        format!("Listening on http://{address}/"),
        format!("  admin: {}", page(admin)),
        format!("  spectator: {}", page(&server.spectator_token())),
    ];
    for (name, seats) in matches {
        let line =
            |seat: &String| format!("  {seat} in {name}: {}", page(&server.seat_token(name, seat)));
        lines.extend(seats.iter().map(line));
    }
    // A server outlives whoever was reading its first lines.
    _ = writeln!(io::stdout(), "{}", printable(&lines.join("\n")));
    Ok(page(server.admin_token()))
}
