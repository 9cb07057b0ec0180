//! `--watch` and `--speed`: a match in real time, which follows its files.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use quarrel_host::{Content, Diagnostic, Error, Event, Match, Severity, Watcher};

use crate::outcome::say;
use crate::watch_screen::{Notice, Screen};

/// The longest wait without a look for Ctrl-C, or for a frame that is owed.
const NAP: Duration = Duration::from_millis(40);
/// Further behind than this, as after Ctrl-Z, a match goes on from now instead of racing.
const MOST_LAG: Duration = Duration::from_secs(1);
/// Bounds a tick's length, whatever the speed and the rules.
const LONGEST_TICK: Duration = Duration::from_secs(86_400);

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
pub struct Live {
    speed: f64,
    /// When the last tick was due. Counting from it, and not from now, keeps the pace from drifting.
    last_due: Instant,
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
    ) -> Option<Live> {
        let speed = self.speed.or(self.watch.then_some(1.0))?;
        let watcher = self.watch.then(watcher);
        let (watcher, note) = match watcher {
            None => (None, String::new()),
            Some(Ok(watcher)) => {
                (Some(watcher), "Watching: save a file to change the rules.".into())
            }
            Some(Err(error)) => (None, unwatched(&error, scenario)),
        };
        // The first Ctrl-C lets a recording be finished. A second one does not wait.
        _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        });
        let drawn = !json && io::stdout().is_terminal();
        let screen = drawn.then(|| Screen::new(scenario, speed));
        let mut live =
            Live { speed, last_due: Instant::now(), watcher, screen, warned: BTreeSet::new() };
        if !note.is_empty() {
            live.tell(Notice::Plain(note));
        }
        Some(live)
    }
}

fn unwatched(error: &Error, scenario: &str) -> String {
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
fn gist(warning: &Diagnostic) -> [Option<String>; 3] {
    [Some(warning.message.clone()), warning.file.clone(), warning.text.clone()]
}

/// Warnings would crowd out what stops a load.
fn without_warnings(mut error: Error) -> Error {
    if let Error::Content(found) = &mut error {
        found.retain(|it| it.severity == Severity::Error);
    }
    error
}

impl Live {
    /// Waits until the next tick is due, reloading as files are saved. False after Ctrl-C.
    pub fn wait(&mut self, game: &mut Match) -> io::Result<bool> {
        while !INTERRUPTED.load(Ordering::Relaxed) {
            // Read afresh, since a reload may change the pace.
            let seconds = 1.0 / (game.content().ticks_per_second() * self.speed);
            let length = Duration::try_from_secs_f64(seconds).unwrap_or(LONGEST_TICK);
            let due = self.last_due + length.min(LONGEST_TICK);
            let nap = due.saturating_duration_since(Instant::now()).min(NAP);
            match self.watcher.as_ref().map(|watcher| watcher.wait(nap)) {
                Some(Some(loaded)) => self.reload(game, loaded),
                Some(None) => {}
                None => std::thread::sleep(nap),
            }
            self.screen.iter_mut().try_for_each(|screen| screen.refresh(game))?;
            let now = Instant::now();
            if now >= due {
                self.last_due = if now - due > MOST_LAG { now } else { due };
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Puts a tick on the screen. False if there is no screen, so that the tick is still to be told.
    pub fn show(&mut self, events: &[Event], game: &Match) -> io::Result<bool> {
        let Some(screen) = &mut self.screen else { return Ok(false) };
        screen.note(events);
        screen.refresh(game).map(|()| true)
    }

    fn reload(&mut self, game: &mut Match, loaded: Result<Content, Error>) {
        let (old, tick) = (game.content().clone(), game.tick());
        // Those of the content that the match began with were shown as it loaded.
        self.warned.extend(old.warnings().iter().map(gist));
        let loaded = loaded.map_err(without_warnings);
        // Only the lists are kept, so that the old content is freed off this thread.
        let told = loaded.inspect_err(|error| game.reload_failed(error)).and_then(|new| {
            let mut lines = new.changes_since(&old);
            if lines.is_empty() {
                lines.push("the files load, and no rule has changed".into());
            }
            drop(old);
            game.reload(&new)?;
            let warnings = new.warnings().iter().filter(|it| self.warned.insert(gist(it)));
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
        self.screen.iter_mut().for_each(|screen| screen.post(notice.clone()));
    }
}
