//! A match on a terminal, redrawn in place.
//!
//! Each frame is one write that leaves every mode of the terminal as it found it, so nothing needs
//! restoring however the process ends.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use crossterm::style::{Color, Stylize};
use crossterm::{cursor, queue, terminal};
use quarrel_host::internal::{NamedData, named};
use quarrel_host::{Event, Match, UnitView};

use super::{board, narration};
use crate::outcome::printable;

/// The least time between frames.
const FRAME: Duration = Duration::from_millis(30);
const EVENTS_KEPT: usize = 100;
/// The width of a unit's entry, with its gap.
const COLUMN: usize = 34;
const COLOURS: [(&str, Color); 6] = [
    ("red", Color::Red),
    ("blue", Color::Blue),
    ("green", Color::Green),
    ("yellow", Color::Yellow),
    ("magenta", Color::Magenta),
    ("cyan", Color::Cyan),
];

/// What the designer was last told.
#[derive(Clone)]
pub enum Notice {
    Plain(String),
    Good(String),
    Bad(String),
}

impl Notice {
    pub fn text(&self) -> &str {
        let (Self::Plain(text) | Self::Good(text) | Self::Bad(text)) = self;
        text
    }
}

pub struct Screen {
    title: String,
    speed: f64,
    notice: Notice,
    events: VecDeque<String>,
    drawn: Option<Instant>,
    /// Something has changed since the last frame.
    stale: bool,
}

impl Screen {
    pub fn new(title: &str, speed: f64) -> Self {
        let (title, notice) = (printable(title), Notice::Plain(String::new()));
        Self { title, speed, notice, events: VecDeque::new(), drawn: None, stale: true }
    }

    pub fn post(&mut self, notice: Notice) {
        (self.notice, self.stale) = (notice, true);
    }

    /// Takes in the events of a tick. Steps are left to the map, and reloads to the notice.
    pub fn note(&mut self, events: &[Event], game: &Match) {
        let shown = |event: &&Event| {
            narration::is_narrated(event)
                && !matches!(
                    named(event).data,
                    NamedData::Moved { .. }
                        | NamedData::Reloaded { .. }
                        | NamedData::ReloadFailed { .. }
                )
        };
        let latest: Vec<_> = events
            .iter()
            .filter(shown)
            .filter_map(|it| quarrel_host::internal::for_account(game.content(), it))
            .rev()
            .take(EVENTS_KEPT)
            .collect();
        for event in latest.into_iter().rev() {
            let line = format!("{:>6}  {}", event.tick(), narration::sentence(&event));
            self.events.push_back(printable(&line).replace('\n', " "));
        }
        self.events.drain(..self.events.len().saturating_sub(EVENTS_KEPT));
        self.stale = true;
    }

    /// Draws a frame, if one is owed and the last is old enough.
    pub fn refresh(&mut self, game: &Match) -> io::Result<()> {
        let too_soon = self.drawn.is_some_and(|last| last.elapsed() < FRAME) && !game.is_over();
        if too_soon || !self.stale {
            return Ok(());
        }
        let size = terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 1);
        let (columns, rows) = size.map_or((80, 24), |(x, y)| (usize::from(x), usize::from(y)));
        // What was on the terminal scrolls away, and is not written over.
        let mut frame = vec![b'\n'; if self.drawn.is_none() { rows } else { 0 }];
        queue!(frame, cursor::Hide, terminal::DisableLineWrap, cursor::MoveTo(0, 0))?;
        for line in self.lines(game, columns, rows - 1) {
            queue!(frame, terminal::Clear(terminal::ClearType::CurrentLine))?;
            writeln!(frame, "{line}")?;
        }
        let below = terminal::Clear(terminal::ClearType::FromCursorDown);
        queue!(frame, below, terminal::EnableLineWrap, cursor::Show)?;
        let mut out = io::stdout().lock();
        out.write_all(&frame)?;
        (self.drawn, self.stale) = (Some(Instant::now()), false);
        out.flush()
    }

    /// The notice has first call on the rows, then the map, the units and the events.
    fn lines(&self, game: &Match, columns: usize, rows: usize) -> Vec<String> {
        let cut = |line: &str| line.chars().take(columns).collect::<String>();
        let mut lines = vec![cut(&self.heading(game)).bold().to_string()];
        let notice = fit(self.notice_lines(columns), rows / 2);
        let mut left = rows.saturating_sub(1 + notice.len());
        let mut add = |section: Vec<String>, kept_back: usize| {
            let section = fit(section, left.saturating_sub(kept_back));
            left -= section.len();
            lines.extend(section);
            left
        };
        let map = board::draw_with(game, columns, |text, team| paint(&printable(text), team, game));
        let map = map.unwrap_or_else(|| cut("The map is too large to draw."));
        let after_map = add(map.lines().map(String::from).collect(), 0);
        let left = add(units(game, columns, rows), after_map / 3);
        let latest = self.events.iter().skip(self.events.len().saturating_sub(left));
        lines.extend(latest.map(|line| cut(line)));
        // The notice keeps its place while events arrive.
        lines.resize(rows.saturating_sub(notice.len()).max(1), String::new());
        lines.extend(notice);
        lines
    }

    fn heading(&self, game: &Match) -> String {
        let state = match (game.is_over(), game.winner()) {
            (true, Some(team)) => format!("the winner is {}", printable(team)),
            (true, None) => "a draw".into(),
            (false, _) => format!("speed {}, Ctrl-C stops", self.speed),
        };
        format!("Tick {}, {} alive, {state}   {}", game.tick(), game.alive(), self.title)
    }

    /// It wraps, where the rest is cut: the end of a diagnostic says how to mend it.
    fn notice_lines(&self, columns: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for line in printable(self.notice.text()).replace('\t', " ").lines() {
            let characters: Vec<_> = line.chars().collect();
            lines.extend(characters.chunks(columns).map(String::from_iter));
        }
        match (lines.first_mut(), &self.notice) {
            (Some(first), Notice::Good(_)) => *first = first.as_str().green().to_string(),
            (Some(first), Notice::Bad(_)) => *first = first.as_str().red().to_string(),
            _ => {}
        }
        lines
    }
}

/// At most `rows` lines, of which the last says so if some are left out.
fn fit(mut lines: Vec<String>, rows: usize) -> Vec<String> {
    if lines.len() > rows {
        let hidden = lines.len() - rows + 1;
        lines.truncate(rows.saturating_sub(1));
        lines.extend((rows > 0).then(|| format!("  ... {hidden} more lines")));
    }
    lines
}

/// Each unit's hp, in columns. In a crowd, each team's totals.
fn units(game: &Match, columns: usize, rows: usize) -> Vec<String> {
    let (view, across) = (game.view(), (columns / COLUMN).max(1));
    let hp =
        |unit: &UnitView| [&unit.stats, &unit.max].map(|of| of.get("hp").map_or(0.0, |hp| *hp));
    let entry = |name: &str, [hp, max]: [f64; 2], team| {
        let filled = (hp / max * 6.0).ceil().clamp(0.0, 6.0) as usize;
        let (name, bar) = (printable(name), "=".repeat(filled));
        let text = format!("{name:<14.14} [{bar:<6}] {}/{}", hp.ceil(), max.ceil());
        paint(&format!("{text:<COLUMN$.*}", COLUMN.min(columns)), Some(team), game)
    };
    let mut entries = Vec::new();
    for team in game.teams() {
        let own = view.units.iter().filter(|unit| unit.team.as_deref() == Some(team));
        if view.units.len() > across * rows {
            let total = own.clone().map(hp).fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
            entries.push(entry(&format!("{} {team}", own.count()), total, team));
        } else {
            entries.extend(own.map(|unit| entry(&unit.name, hp(unit), team)));
        }
    }
    let down = entries.len().div_ceil(across);
    (0..down)
        .map(|row| entries.iter().skip(row).step_by(down).map(String::as_str).collect())
        .collect()
}

/// A team that is named after a colour has it, and the others share out the rest.
fn paint(text: &str, team: Option<&str>, game: &Match) -> String {
    let Some(team) = team else { return text.into() };
    let (teams, named) = (game.teams(), |team| COLOURS.iter().find(|(name, _)| *name == team));
    let place = teams.iter().filter(|it| named(**it).is_none()).position(|it| *it == team);
    let mut spare = COLOURS.iter().filter(|(name, _)| !teams.contains(name)).cycle();
    let colour = named(team).or_else(|| spare.nth(place?));
    colour.map_or(text.into(), |(_, colour)| text.with(*colour).to_string())
}
