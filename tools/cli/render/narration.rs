//! A match, told for people to read.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use quarrel_host::internal::{MoveReason, NamedData, for_account, named};
use quarrel_host::{Content, Event, Match};
use serde_json::Value;

use super::board;
use crate::outcome::printable;

/// With more units than this, only the totals are told.
const CROWD: usize = 200;

/// A line that fails on every tick would bury the match, so it is told only this often.
const REPEATS: u64 = 3;

pub struct Narrator {
    crowded: bool,
    ticks_per_turn: u32,
    /// The map as it was last drawn.
    drawn: Option<String>,
    /// How often each line of a script has failed.
    faults: HashMap<(Arc<str>, u32), u64>,
}

impl Narrator {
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
        for event in events.iter().filter(|event| is_narrated(event)) {
            let Some(event) = for_account(game.content(), event) else { continue };
            let event = &*event;
            if let NamedData::Fault { file, line, .. } = &named(event).data {
                let place = (file.clone(), *line);
                if *self.faults.entry(place).and_modify(|n| *n += 1).or_insert(1) > REPEATS {
                    continue;
                }
            }
            line(out, &format!("{:>6}  {}", event.tick(), sentence(event)))?;
        }
        if game.is_over() {
            return self.close(out, events.last(), game);
        }
        let ends_turn = |event| matches!(named(event).data, NamedData::TurnEnded { .. });
        let is_a_break = match quarrel_host::internal::takes_turns(game.content()) {
            true => events.iter().any(ends_turn),
            false => game.tick().is_multiple_of(self.ticks_per_turn) && self.ticks_per_turn > 1,
        };
        if is_a_break {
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
        for (key, value) in ended.iter().flat_map(|event| named(event).added_fields()) {
            line(out, &format!("{key}: {}", word(value)))?;
        }
        line(out, &result(game.winner(), game.tick(), &game.hash()))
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
pub fn narrate_recorded(
    out: &mut impl Write,
    event: &Event,
    content: Option<&Content>,
) -> io::Result<()> {
    let Some(event) = content.map_or(Some(Cow::Borrowed(event)), |it| for_account(it, event))
    else {
        return Ok(());
    };
    let event = &*event;
    let tick = event.tick();
    match &named(event).data {
        NamedData::Ended { winner, hash, .. } => line(out, &result(winner.as_deref(), tick, hash)),
        _ if !is_narrated(event) => Ok(()),
        _ => line(out, &format!("{tick:>6}  {}", sentence(event))),
    }
}

fn result(winner: Option<&str>, tick: u32, hash: &str) -> String {
    let result = winner.map_or("A draw".into(), |team| format!("The winner is {team}"));
    format!("\n{result}, on tick {tick}. Hash {hash}")
}

fn line(out: &mut impl Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", printable(text))
}

/// Whether an event gets a sentence of its own.
pub fn is_narrated(event: &Event) -> bool {
    use NamedData::*;
    match named(event).data {
        // Others already imply these.
        Used { .. } | Launched { .. } | Spent { .. } | AreaEnded { .. } => false,
        StatChanged { .. } | ItemsChanged { .. } => false,
        // A body that is driving moves on every tick.
        Moved { reason: MoveReason::Drive, .. } => false,
        Ended { .. } => false,
        _ => true,
    }
}

/// One event, in words.
pub fn sentence(event: &Event) -> String {
    use NamedData::*;
    match &named(event).data {
        Moved { unit, from, to, reason: MoveReason::Push } => {
            format!("{unit} is pushed from {from} to {to}")
        }
        Moved { unit, from, to, .. } => format!("{unit} moves from {from} to {to}"),
        Stopped { unit, at, other, .. } => {
            format!("{unit} is stopped by {} at {at}", other.as_deref().unwrap_or("a wall"))
        }
        CoinToss { winner, loser, at } => {
            format!("{winner} wins the toss against {loser} for {at}")
        }
        Damage { source, target, ability, amount, hp, .. } => match (source, ability) {
            (Some(source), Some(ability)) => {
                format!("{source} hits {target} with {ability} for {amount}, leaving {hp}")
            }
            (Some(source), None) => format!("{source} hits {target} for {amount}, leaving {hp}"),
            (None, _) => format!("{target} loses {amount} hp, leaving {hp}"),
        },
        Healed { target, amount, hp, .. } => format!("{target} regains {amount} hp, and has {hp}"),
        Missed { source, target, ability, reason, .. } => {
            let [source, target, ability] = [source, target, ability].map(or_none);
            format!("{source} misses {target} with {ability} ({reason})")
        }
        Refused { unit, ability, reason, .. } => format!("{unit} cannot use {ability} ({reason})"),
        Interrupted { unit, ability, reason } => {
            format!("{unit} breaks off {} ({reason})", or_none(ability))
        }
        ChannelEnded { unit, ability, target, reason } => {
            format!("{unit} stops {} at {} ({reason})", or_none(ability), or_none(target))
        }
        Bounced { source, ability, at, .. } => {
            format!("{}'s {} bounces at {at}", or_none(source), or_none(ability))
        }
        AreaAdded { source, ability, at, strikes, .. } => {
            let [source, ability] = [source, ability].map(or_none);
            let when = strikes.map_or(String::new(), |tick| format!(", to strike on tick {tick}"));
            format!("{source} lays {ability} at {at}{when}")
        }
        TurnStarted { team, unit, round } => {
            format!("round {round}: {}'s turn", or_none(if unit.is_some() { unit } else { team }))
        }
        TurnEnded { team, unit, .. } => {
            format!("{}'s turn ends", or_none(if unit.is_some() { unit } else { team }))
        }
        AreaStruck { source, ability, at, .. } => {
            format!("{}'s {} strikes around {at}", or_none(source), or_none(ability))
        }
        TerrainChanged { at, from, to } => format!("the {from} at {at} becomes {to}"),
        StatusAdded { unit, status, .. } => format!("{unit} gains {status}"),
        StatusEnded { unit, status, .. } => format!("{unit} loses {status}"),
        Equipped { unit, item, .. } => format!("{unit} equips {item}"),
        Unequipped { unit, item, .. } => format!("{unit} takes off {item}"),
        Spawned { unit, at, .. } => format!("{unit} arrives at {at}"),
        Died { unit, .. } => format!("{unit} DIES"),
        Transformed { unit, to, .. } => format!("{unit} becomes {to}"),
        Loaded { unit, carrier } => format!("{unit} boards {carrier}"),
        Unloaded { unit, carrier, at } => format!("{unit} leaves {carrier} at {at}"),
        Removed { unit } => format!("{unit} leaves"),
        Log { unit: Some(unit), message } => format!("{unit} logs: {message}"),
        Log { unit: None, message } => format!("log: {message}"),
        Fault { pack, file, line, message, .. } => {
            format!("FAULT in {pack}, {file}:{line}: {message}")
        }
        ReloadFailed { message } => {
            format!("NOT RELOADED: {}", message.lines().next().unwrap_or_default())
        }
        Reloaded { changes, .. } if changes.is_empty() => {
            "RELOADED: the files load, and no rule has changed".into()
        }
        Reloaded { changes, .. } => {
            let lines = changes.iter().map(|change| format!("\n          {change}"));
            format!("RELOADED{}", lines.collect::<String>())
        }
        // Any other event, content's included, is told by listing whatever fields it has.
        _ => {
            let own =
                event.fields().iter().skip(2).map(|(key, value)| format!("{key} {}", word(value)));
            format!("{}: {}", event.name(), own.collect::<Vec<_>>().join(", "))
        }
    }
}

fn or_none(name: &Option<Arc<str>>) -> &str {
    name.as_deref().unwrap_or("none")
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
