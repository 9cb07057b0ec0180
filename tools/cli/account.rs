//! A match, told for people to read.

use std::collections::HashMap;
use std::io::{self, Write};

use quarrel_host::{Event, Match};
use serde_json::Value;

use crate::board;
use crate::outcome::printable;

/// With more units than this, only the totals are told.
const CROWD: usize = 200;

/// A line that fails on every tick would bury the match, so it is told only this often.
const REPEATS: u64 = 3;

/// Events that others already imply.
const UNTOLD: [&str; 6] =
    ["used", "launched", "spent", "area_ended", "stat_changed", "items_changed"];

pub struct Account {
    crowded: bool,
    ticks_per_turn: u32,
    /// The map as it was last drawn.
    drawn: Option<String>,
    /// How often each line of a script has failed.
    faults: HashMap<(Value, Value), u64>,
}

impl Account {
    pub fn new(game: &mut Match) -> Self {
        let crowded = game.alive() > CROWD;
        if crowded {
            game.subscribe(["fault", "reloaded", "reload_failed"]);
        }
        Self {
            crowded,
            ticks_per_turn: game.content().ticks_per_turn(),
            drawn: None,
            faults: HashMap::new(),
        }
    }

    pub fn open(&mut self, out: &mut impl Write, title: &str, game: &Match) -> io::Result<()> {
        let units = if game.alive() == 1 { "unit" } else { "units" };
        let teams = Some(game.teams().join(" and ")).filter(|teams| !teams.is_empty());
        let teams = teams.as_deref().unwrap_or("no team");
        line(out, &format!("{title}: {} {units} of {teams}", game.alive()))?;
        if self.draw(out, game)? {
            line(out, &format!("{}\n", board::legend(game)))?;
        }
        Ok(())
    }

    /// Tells one tick.
    pub fn tell(&mut self, out: &mut impl Write, events: &[Event], game: &Match) -> io::Result<()> {
        for event in events.iter().filter(|event| is_told(event)) {
            if event.name() == "fault" {
                let place = (event["file"].clone(), event["line"].clone());
                if *self.faults.entry(place).and_modify(|n| *n += 1).or_insert(1) > REPEATS {
                    continue;
                }
            }
            line(out, &format!("{:>6}  {}", event.tick(), sentence(event)))?;
        }
        if game.is_over() {
            return self.close(out, events.last(), game);
        }
        if game.tick().is_multiple_of(self.ticks_per_turn) && self.ticks_per_turn > 1 {
            line(out, &format!("\nAfter tick {}, {} alive", game.tick(), game.alive()))?;
            self.draw(out, game)?;
        }
        Ok(())
    }

    fn close(
        &mut self,
        out: &mut impl Write,
        ended: Option<&Event>,
        game: &Match,
    ) -> io::Result<()> {
        self.drawn = None;
        self.draw(out, game)?;
        let view = game.view();
        for team in game.teams() {
            let own = view.units.iter().filter(|unit| unit.team.as_deref() == Some(team));
            let listed = own.clone().map(|unit| format!("{} ({} hp)", unit.name, unit.stats["hp"]));
            let survivors = match own.count() {
                0 => "nobody left".into(),
                count if self.crowded => format!("{count} left"),
                _ => listed.collect::<Vec<_>>().join(", "),
            };
            line(out, &format!("{team}: {survivors}"))?;
        }
        if !self.faults.is_empty() {
            let total: u64 = self.faults.values().sum();
            line(
                out,
                &format!("faults: {total}, with at most {REPEATS} from each line told above"),
            )?;
        }
        let usual = ["tick", "event", "winner", "reason", "hash", "units"];
        for (key, value) in ended.iter().flat_map(|event| event.fields()) {
            if !usual.contains(&key.as_str()) {
                line(out, &format!("{key}: {}", word(value)))?;
            }
        }
        let result = game.winner().map_or("A draw".into(), |team| format!("The winner is {team}"));
        line(out, &format!("\n{result}, on tick {}. Hash {}", game.tick(), game.hash()))
    }

    /// Draws the map, unless it is too large or has not changed. Returns whether it did.
    fn draw(&mut self, out: &mut impl Write, game: &Match) -> io::Result<bool> {
        let fresh = board::draw(game).filter(|map| self.drawn.as_ref() != Some(map));
        let Some(map) = fresh else { return Ok(false) };
        line(out, &format!("\n{map}\n"))?;
        self.drawn = Some(map);
        Ok(true)
    }
}

/// Tells an event of a recording, for which there is no match to look at.
pub fn recount(out: &mut impl Write, event: &Event) -> io::Result<()> {
    let tick = event.tick();
    match event.name() {
        "ended" => {
            let winner = event["winner"].as_str();
            let result = winner.map_or("A draw".into(), |team| format!("The winner is {team}"));
            line(out, &format!("\n{result}, on tick {tick}. Hash {}", word(&event["hash"])))
        }
        _ if !is_told(event) => Ok(()),
        _ => line(out, &format!("{tick:>6}  {}", sentence(event))),
    }
}

fn line(out: &mut impl Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", printable(text))
}

/// Whether an event gets a sentence of its own.
pub fn is_told(event: &Event) -> bool {
    // A body that is driving moves on every tick.
    let drives = event.name() == "moved" && event["reason"] == "drive";
    event.name() != "ended" && !UNTOLD.contains(&event.name()) && !drives
}

/// One event, in words.
pub fn sentence(event: &Event) -> String {
    let has = |field: &str| !event[field].is_null();
    let template = match event.name() {
        "moved" if event["reason"] == "push" => "{unit} is pushed from {from} to {to}",
        "moved" => "{unit} moves from {from} to {to}",
        "stopped" if has("other") => "{unit} is stopped by {other} at {at}",
        "stopped" => "{unit} is stopped by a wall at {at}",
        "coin_toss" => "{winner} wins the toss against {loser} for {at}",
        "damage" if has("source") && has("ability") => {
            "{source} hits {target} with {ability} for {amount}, leaving {hp}"
        }
        "damage" if has("source") => "{source} hits {target} for {amount}, leaving {hp}",
        "damage" => "{target} loses {amount} hp, leaving {hp}",
        "healed" => "{target} regains {amount} hp, and has {hp}",
        "missed" => "{source} misses {target} with {ability} ({reason})",
        "refused" => "{unit} cannot use {ability} ({reason})",
        "interrupted" => "{unit} breaks off {ability} ({reason})",
        "channel_ended" => "{unit} stops {ability} at {target} ({reason})",
        "bounced" => "{source}'s {ability} bounces at {at}",
        "area_added" => "{source} lays {ability} at {at}, to strike on tick {strikes}",
        "area_struck" => "{source}'s {ability} strikes around {at}",
        "status_added" => "{unit} gains {status}",
        "status_ended" => "{unit} loses {status}",
        "equipped" => "{unit} equips {item}",
        "unequipped" => "{unit} takes off {item}",
        "spawned" => "{unit} arrives at {at}",
        "died" => "{unit} DIES",
        "removed" => "{unit} leaves",
        "log" if has("unit") => "{unit} logs: {message}",
        "log" => "log: {message}",
        "fault" => "FAULT in {pack}, {file}:{line}: {message}",
        "reload_failed" => {
            let reason = event["message"].as_str().and_then(|text| text.lines().next());
            return format!("NOT RELOADED: {}", reason.unwrap_or_default());
        }
        "reloaded" => match event["changes"].as_array().filter(|changes| !changes.is_empty()) {
            Some(changes) => {
                let lines = changes.iter().map(|change| format!("\n          {}", word(change)));
                return format!("RELOADED{}", lines.collect::<String>());
            }
            None => "RELOADED: the files load, and no rule has changed",
        },
        name => {
            let own =
                event.fields().iter().skip(2).map(|(key, value)| format!("{key} {}", word(value)));
            return format!("{name}: {}", own.collect::<Vec<_>>().join(", "));
        }
    };
    // Between braces is a field, and so every second piece.
    let pieces = template.split(['{', '}']).enumerate();
    pieces
        .map(|(place, piece)| if place % 2 == 0 { piece.into() } else { word(&event[piece]) })
        .collect()
}

fn word(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => "none".into(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(word).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
