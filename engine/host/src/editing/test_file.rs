//! A stretch of play as a pack's test.
//!
//! A test can only start from a board, so it is tried from the match's own start first, which
//! repeats every roll. Where an admin has stepped in, or a seat has changed hands, that plays
//! differently, and the test starts from the board as the stretch began.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::board::{order_entry, plain_name};
use super::keep::split;
use super::scenario_file::ScenarioDraft;
use super::{Board, NewFile, OwnPack, refuse, toml_text};
use crate::replay::excerpt::Excerpt;
use crate::{Content, Error, Event, Loader, Match, Options, Replay, Search};

const PATIENCE: Duration = Duration::from_secs(30);
const MOST_EVENTS: usize = 100_000;
/// A test is for people to read.
const MOST_EXPECTED: usize = 60;
const MOST_UNITS: usize = 20;
/// The brain of the units that people played, which is never called.
const BY_HAND: &str = "by_hand";

/// The events that a test looks for, each with the fields that it checks.
const EXPECTED: [(&str, &[&str]); 7] = [
    ("damage", &["source", "target", "ability", "amount"]),
    ("healed", &["target", "amount"]),
    ("missed", &["source", "target", "ability"]),
    ("status_added", &["unit", "status"]),
    ("spawned", &["unit", "at"]),
    ("died", &["unit"]),
    ("moved", &["unit", "to"]),
];

pub struct NewTest {
    pub file: NewFile,
    /// Whether it plays just as the recording did.
    pub is_exact: bool,
}

/// One way to write the test, and what came of playing it.
struct Attempt {
    keys: Map<String, Value>,
    is_exact: bool,
}

struct Stretch<'a> {
    draft: ScenarioDraft<'a>,
    ticks: RangeInclusive<u32>,
    /// As [`pattern`] gives them.
    recorded: Vec<Value>,
    seed: u64,
    deadline: Instant,
}

/// These `ticks` of a recording as `tests/NAME.toml`, under the rules of `content`. Its settings
/// are written into the test.
pub fn test_file(
    (loader, content): (&Loader, &Content),
    pack: &OwnPack,
    name: &str,
    replay: &Replay,
    ticks: RangeInclusive<u32>,
) -> Result<NewTest, Error> {
    let ((first, last), (from, to)) = (replay.ticks().into_inner(), ticks.clone().into_inner());
    if first == last {
        return refuse("no tick has been played yet");
    } else if from <= first || to > last || from > to {
        return refuse(format!("choose ticks from {} to {last}, the earlier first", first + 1));
    }
    let mut draft = ScenarioDraft::new((loader, content), pack, "tests", name)?;
    add_settings(&mut draft.preamble, content);
    let search = Search::default().with_kinds(EXPECTED.map(|it| it.0)).with_ticks(ticks.clone());
    let recorded = replay.search(search).take(MOST_EVENTS + 1).map(|it| Ok(pattern(&it?, 0)));
    let recorded: Vec<_> = recorded.collect::<Result<_, Error>>()?;
    if recorded.len() > MOST_EVENTS {
        return refuse(format!("those ticks have over {MOST_EVENTS} events; choose fewer"));
    }
    // TOML has no larger number.
    let seed = replay.seek(first)?.simulation_mut().seed().unwrap_or(0) & i64::MAX as u64;
    let stretch = Stretch { draft, ticks, recorded, seed, deadline: Instant::now() + PATIENCE };

    if first == 0
        && let Ok(whole) = replay.excerpt(0, to, || stretch.go_on())
    {
        for captured in [false, true] {
            let board = if captured {
                Board::on_show(&whole.start)
            } else {
                Ok(Board::as_written(content))
            };
            let attempt = board.and_then(|board| stretch.attempt(board, &whole, captured));
            if let Ok(attempt @ Attempt { is_exact: true, .. }) = attempt {
                return stretch.finish(attempt);
            }
        }
    }
    let stretch = Stretch { deadline: Instant::now() + PATIENCE, ..stretch };
    let part = replay.excerpt(from - 1, to, || stretch.go_on())?;
    stretch.finish(stretch.attempt(Board::on_show(&part.start)?, &part, true)?)
}

impl Stretch<'_> {
    fn go_on(&self) -> Result<(), Error> {
        if Instant::now() > self.deadline {
            return refuse("those ticks take too long to play again; choose fewer");
        }
        Ok(())
    }

    fn finish(&self, Attempt { keys, is_exact }: Attempt) -> Result<NewTest, Error> {
        let (from, to) = self.ticks.clone().into_inner();
        let comment = match is_exact {
            true => format!("# Ticks {from} to {to} of a match, as they were played.\n"),
            false => {
                format!("# The board of a match before tick {from}, played on to its tick {to}.\n")
            }
        };
        Ok(NewTest { file: self.draft.finish(&keys, &comment)?, is_exact })
    }

    /// Plays `board` with the orders of `excerpt`. If it was `captured` from a match, it has names
    /// of its own for the units that the engine had named.
    fn attempt(
        &self,
        mut board: Board,
        excerpt: &Excerpt,
        captured: bool,
    ) -> Result<Attempt, Error> {
        let skipped = excerpt.start.tick();
        let orders = excerpt.orders.iter().map(|(tick, order)| order_entry(tick - skipped, order));
        board.list("order").extend(orders);
        if captured {
            board.drop_stray_orders();
        }
        let has_players = switch_off_brains(&mut board, excerpt);
        board.0.shift_remove("description");
        board.0.insert("seed".into(), self.seed.into());
        board.0.insert("ticks".into(), (self.ticks.end() - skipped).into());
        let mut keys = self.draft.with_board(board);
        if has_players {
            let define = keys.entry("define").or_insert(json!({}));
            define["brain"][BY_HAND] = json!({ "random": true, "disabled": true });
        }

        let mut game = Match::new(&self.draft.load(&keys)?, Options::default())?;
        game.subscribe(EXPECTED.iter().map(|it| it.0).chain(["fault", "ended"]));
        let (mut played, mut faults, mut ended) = (Vec::new(), 0, None);
        while !game.is_over() {
            self.go_on()?;
            for event in game.step() {
                match event.name() {
                    "fault" => faults += 1,
                    "ended" => ended = Some(event),
                    _ if event.tick() + skipped < *self.ticks.start() => {}
                    name if played.len() <= MOST_EVENTS
                        && EXPECTED.iter().any(|it| it.0 == name) =>
                    {
                        played.push(event);
                    }
                    _ => {}
                }
            }
        }
        let plainly = |pattern: &Value| plain_name(&toml_text::value(pattern));
        let repeated = played.iter().map(|event| plainly(&pattern(event, skipped)));
        let is_exact = repeated.eq(self.recorded.iter().map(plainly));
        let mut expected = expectations(&played, self.ticks.start() - skipped);
        expected.extend(ended.iter().flat_map(|ended| final_state(ended, &played)));
        expected.push(json!({ "event": "fault", "count": faults }));
        keys.insert("expect".into(), expected.into());
        Ok(Attempt { keys, is_exact })
    }
}

/// What a test checks of an event, were that `later` by some ticks.
fn pattern(event: &Event, later: u32) -> Value {
    let mut pattern = json!({ "event": event.name(), "tick": event.tick() + later });
    let fields = EXPECTED.iter().filter(|it| it.0 == event.name()).flat_map(|it| it.1);
    fields.filter(|it| !event[it].is_null()).for_each(|it| pattern[it] = event[it].clone());
    pattern
}

/// The first events, and how many there are from the `first` tick on. Moves show in where units end.
fn expectations(played: &[Event], first: u32) -> Vec<Value> {
    let mut expected = Vec::new();
    for pattern in played.iter().filter(|it| it.name() != "moved").map(|it| pattern(it, 0)) {
        if expected.len() < MOST_EXPECTED && !expected.contains(&pattern) {
            expected.push(pattern);
        }
    }
    for kind in ["damage", "died"].into_iter().filter(|_| played.len() <= MOST_EVENTS) {
        let count = played.iter().filter(|event| event.name() == kind).count();
        expected.push(json!({ "event": kind, "tick": { "min": first }, "count": count }));
    }
    expected
}

/// The winner, and how some units end: first those that took part.
fn final_state(ended: &Event, played: &[Event]) -> Vec<Value> {
    let names = played.iter().flat_map(|event| ["unit", "target"].map(|key| event[key].as_str()));
    let involved = BTreeSet::from_iter(names.flatten());
    let mut units = Vec::from_iter(ended["units"].as_object().into_iter().flatten());
    units.sort_by_key(|(name, _)| !involved.contains(name.as_str()));
    let states = units.into_iter().take(MOST_UNITS).map(|(name, unit)| {
        let state = match unit["alive"] == true {
            true => json!({ "at": unit["at"], "stats": { "hp": unit["stats"]["hp"] } }),
            false => json!({ "alive": false }),
        };
        json!({ "event": "ended", "units": { name: state } })
    });
    let winner = ended["winner"].as_str().map_or(json!(false), Value::from);
    [json!({ "event": "ended", "winner": winner })].into_iter().chain(states).collect()
}

/// A test has no seats, so what people played has only its orders. Returns whether there is any such.
fn switch_off_brains(board: &mut Board, Excerpt { start, held, .. }: &Excerpt) -> bool {
    let is_held = |seat: &Value| held.iter().any(|held| seat.as_str() == Some(&plain_name(held)));
    let mut has_any = false;
    for key in ["unit", "block"] {
        for entry in board.list(key) {
            let kind =
                start.content().definition("unit", entry["type"].as_str().unwrap_or_default());
            let has_brain = [Some(&*entry), kind].iter().flatten().any(|it| !it["brain"].is_null());
            let is_played = match entry["teams"].as_array() {
                Some(teams) => teams.iter().all(is_held),
                None => is_held(&entry["name"]) || is_held(&entry["team"]),
            };
            if has_brain && is_played {
                (entry["brain"], has_any) = (BY_HAND.into(), true);
            }
        }
    }
    has_any
}

/// Writes the content's settings as patches and options, but for those of its board.
fn add_settings(preamble: &mut Map<String, Value>, content: &Content) {
    for setting in &content.sources().settings {
        let (target, keys) = split(&setting.path);
        if target.starts_with("scenario.") {
            continue;
        }
        let value = setting.value.parse().map(|it| toml_text::to_json(&toml_edit::Item::Value(it)));
        let value = value.unwrap_or_else(|_| super::value_at(content, &setting.path));
        if let Some(name) = target.strip_prefix("option.") {
            preamble.entry("option").or_insert(json!({}))[name] = value;
        } else if let Value::Array(patches) = preamble.entry("patch").or_insert(json!([])) {
            let set = keys.iter().rfold(value, |inner, key| json!({ *key: inner }));
            patches.push(json!({ "target": target, "set": set }));
        }
    }
}
