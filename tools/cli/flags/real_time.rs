//! `--watch` and `--speed`: a match in real time, which follows its files.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use quarrel_host::{CatchUp, Content, Diagnostic, Error, Event, Match, Pacer, Severity, Watcher};

use crate::outcome::say;
use crate::render::screen::{Notice, Screen};

/// The longest wait without a look for Ctrl-C, or for a frame that is owed.
const LONGEST_WAIT: Duration = Duration::from_millis(40);
/// Further behind than this, as after Ctrl-Z, a match goes on from now instead of racing.
const MOST_LAG: Duration = Duration::from_secs(1);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// How fast to play.
#[derive(Args)]
pub struct Pace {
    /// Play in real time, and reload the packs, the scenario and programs whenever they are saved
    #[arg(long)]
    pub watch: bool,
    /// Play in real time, this many times as fast
    #[arg(long, value_name = "X", value_parser = speed, allow_negative_numbers = true)]
    speed: Option<f64>,
}

fn speed(text: &str) -> Result<f64, &'static str> {
    let speed = text.parse().ok().filter(|speed: &f64| speed.is_finite() && *speed > 0.0);
    speed.ok_or("give a number above 0, such as 0.5 or 4")
}

/// A match that is being played in real time.
pub struct RealTime {
    speed: f64,
    pacer: Pacer,
    watcher: Option<Watcher>,
    screen: Option<Screen>,
    /// The warnings that this run has shown.
    warned: BTreeSet<[Option<String>; 3]>,
}

impl Pace {
    /// `None` if the match is to be played flat out.
    pub fn start(
        &self,
        scenario: &str,
        json: bool,
        watcher: impl FnOnce() -> Result<Watcher, Error>,
    ) -> Option<RealTime> {
        let speed = self.speed.or(self.watch.then_some(1.0))?;
        let watcher = self.watch.then(watcher);
        let (watcher, note) = match watcher {
            None => (None, String::new()),
            Some(Ok(watcher)) => {
                (Some(watcher), "Watching: save a file to change the rules.".into())
            }
            Some(Err(error)) => (None, cannot_watch(&error, scenario)),
        };
        // The first Ctrl-C lets a recording be finished. A second one does not wait.
        _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        });
        let drawn = !json && io::stdout().is_terminal();
        let screen = drawn.then(|| Screen::new(scenario, speed));
        // `wait` sets the rate. The first tick comes one tick after the opening is shown.
        let mut pacer = Pacer::new(speed).with_catch_up(CatchUp::OnlyWithin(MOST_LAG));
        pacer.start_from(Instant::now());
        let mut live = RealTime { speed, pacer, watcher, screen, warned: BTreeSet::new() };
        if !note.is_empty() {
            live.tell(Notice::Plain(note));
        }
        Some(live)
    }
}

fn cannot_watch(error: &Error, scenario: &str) -> String {
    let shipped = crate::shipped::library().scenario_names().iter().any(|name| name == scenario);
    match scenario.split_once('/').filter(|_| shipped) {
        Some((pack, name)) => format!(
            "note: {error}\nTo edit it as it plays, run it from its folder:\n  \
             quarrel run content/{pack}/scenarios/{name}.toml --watch"
        ),
        None => format!("warning: {error}"),
    }
}

/// What tells one warning from another. Its line does not, since an edit above it moves that.
fn identity(warning: &Diagnostic) -> [Option<String>; 3] {
    [Some(warning.message.clone()), warning.file.clone(), warning.text.clone()]
}

/// Warnings would crowd out what stops a load.
fn without_warnings(mut error: Error) -> Error {
    if let Error::Content(found) = &mut error {
        found.retain(|it| it.severity == Severity::Error);
    }
    error
}

impl RealTime {
    /// Waits until the next tick is due, reloading as files are saved. False after Ctrl-C.
    pub fn wait(&mut self, game: &mut Match) -> io::Result<bool> {
        while !INTERRUPTED.load(Ordering::Relaxed) {
            // Read afresh, since a reload may change the pace.
            self.pacer.set_rate(game.content().ticks_per_second() * self.speed);
            let now = Instant::now();
            let wait = self
                .pacer
                .next_due(now)
                .map_or(LONGEST_WAIT, |due| due.saturating_duration_since(now).min(LONGEST_WAIT));
            if let Some(watcher) = &self.watcher {
                if let Some(loaded) = watcher.wait(wait) {
                    self.reload(game, loaded);
                }
            } else {
                std::thread::sleep(wait);
            }
            if let Some(screen) = &mut self.screen {
                screen.refresh(game)?;
            }
            if self.pacer.is_due(Instant::now()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Puts a tick on the screen. False if there is no screen, so that the tick is still to be told.
    pub fn show(&mut self, events: &[Event], game: &Match) -> io::Result<bool> {
        let Some(screen) = &mut self.screen else { return Ok(false) };
        screen.note(events, game);
        screen.refresh(game).map(|()| true)
    }

    fn reload(&mut self, game: &mut Match, loaded: Result<Content, Error>) {
        let (old, tick) = (game.content().clone(), game.tick());
        // Those of the content that the match began with were shown as it loaded.
        self.warned.extend(old.warnings().iter().map(identity));
        let loaded = loaded.map_err(without_warnings);
        // Only the lists are kept, so that the old content is freed off this thread.
        let told = loaded.inspect_err(|error| game.reload_failed(error)).and_then(|new| {
            let mut lines = new.changes_since(&old);
            if lines.is_empty() {
                lines.push("the files load, and no rule has changed".into());
            }
            drop(old);
            game.reload(&new)?;
            let warnings = new.warnings().iter().filter(|it| self.warned.insert(identity(it)));
            let warnings: String = warnings.map(|warning| format!("\n{warning}")).collect();
            Ok(format!("Reloaded after tick {tick}:\n  {}{warnings}", lines.join("\n  ")))
        });
        let failed = format!("Not reloaded after tick {tick}. The old rules play on.");
        self.tell(match told {
            Ok(text) => Notice::Good(text),
            Err(error @ Error::Content(_)) => Notice::Bad(format!("{failed}\n{error}")),
            Err(error) => Notice::Bad(format!("{failed}\nerror: {error}")),
        });
    }

    fn tell(&mut self, notice: Notice) {
        // On a terminal, stderr would write over the screen.
        if self.screen.is_none() || !io::stderr().is_terminal() {
            say(notice.text());
        }
        if let Some(screen) = &mut self.screen {
            screen.post(notice);
        }
    }
}
