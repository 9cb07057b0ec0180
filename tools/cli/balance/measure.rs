//! Plays one match, and measures it from its events.

use std::collections::{BTreeMap, HashMap};

use quarrel_host::{Content, Error, Event, Match, Options};
use serde_json::Value;

use super::tally::{Matches, Sum, Tally, Team, Usage};

const EVENTS: [&str; 7] = ["used", "damage", "spawned", "died", "removed", "fault", "ended"];

/// One unit's match, in ticks.
#[derive(Default)]
struct Life {
    entered: u32,
    wounded: Option<u32>,
    left: Option<u32>,
    killed: bool,
    abilities: BTreeMap<String, Usage>,
}

/// The units by name. The empty name takes the damage that nobody dealt.
#[derive(Default)]
struct Lives(HashMap<String, Life>);

pub fn measure(content: &Content, seed: u64, ticks: Option<u32>) -> Result<Tally, Error> {
    let mut game = Match::new(content, Options::default().with_seed(seed).with_ticks(ticks))?;
    game.subscribe(EVENTS);
    let (mut tally, mut lives) = (Tally::default(), Lives::default());
    while !game.is_over() {
        for event in game.step() {
            match event.name() {
                "fault" => tally.faults = Matches::one(seed),
                "ended" => {
                    tally.timeouts = u64::from(event["reason"] == "time");
                    lives.settle(&event, &mut tally);
                }
                _ => lives.note(&event),
            }
        }
    }
    tally.teams = game.teams().into_iter().map(|name| (name.into(), Team::default())).collect();
    match game.winner() {
        Some(winner) => tally.teams.entry(winner.into()).or_default().wins = Matches::one(seed),
        None => tally.draws = Matches::one(seed),
    }
    tally.lengths.insert(game.tick(), Matches::one(seed));
    Ok(tally)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

impl Lives {
    fn of(&mut self, unit: &Value) -> &mut Life {
        self.0.entry(text(unit)).or_default()
    }

    fn usage(&mut self, unit: &Value, event: &Event) -> &mut Usage {
        self.of(unit).abilities.entry(text(&event["ability"])).or_default()
    }

    fn note(&mut self, event: &Event) {
        match event.name() {
            "used" => self.usage(&event["unit"], event).uses += 1,
            "damage" => {
                let damage = (event["amount"].as_f64().unwrap_or(0.0) * 1e6).round() as u128;
                self.usage(&event["source"], event).add(Usage {
                    hits: 1,
                    damage,
                    ..Usage::default()
                });
                if damage > 0 {
                    self.of(&event["target"]).wounded.get_or_insert(event.tick());
                }
            }
            "spawned" => self.of(&event["unit"]).entered = event.tick(),
            name @ ("died" | "removed") => {
                let life = self.of(&event["unit"]);
                (life.left, life.killed) = (Some(event.tick()), name == "died");
            }
            _ => {}
        }
    }

    /// Sorts the lives by the types and teams that `ended` gives.
    fn settle(&mut self, ended: &Event, tally: &mut Tally) {
        for (name, life) in self.0.drain() {
            let (unit, left) = (&ended["units"][&name], life.left.unwrap_or(ended.tick()));
            if let Some(wounded) = life.wounded.filter(|_| life.killed) {
                let kills = tally.kills.entry(text(&unit["type"])).or_default();
                *kills.entry(left.saturating_sub(wounded)).or_default() += 1;
            }
            // One that enters and leaves on the same tick has still had that tick.
            let ticks = left.saturating_sub(life.entered).max(1).into();
            let used = life.abilities.into_iter().map(|(name, it)| (name, Usage { ticks, ..it }));
            tally.abilities.entry(text(&unit["team"])).or_default().add(used.collect());
        }
    }
}
