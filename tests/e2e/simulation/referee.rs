//! What must hold after every tick, whatever the rules.

use std::collections::BTreeSet;

use quarrel_host::{Event, Match, UnitView, View};
use serde_json::Value;

use super::geometry::{At, Ground, SLACK};

/// What `main.watch` logs: its team, each ally's place and sight, and the others that it can place,
/// each with whether it could read their secrets.
type Sighting = (String, Vec<(At, f64)>, Vec<(String, At, bool)>);

pub struct Referee {
    ground: Ground,
    /// The units that scripts have revealed to red.
    revealed: BTreeSet<String>,
    /// A team that saw one of these die remembers it. The test of secrecy covers the other teams.
    dead: BTreeSet<String>,
    /// The units that others have walked into.
    found: BTreeSet<String>,
    /// How far a unit may perceive, whatever its sight.
    detection: f64,
    /// How much shorter a line may be for ending on the edges of boxes or footprints, if there are any.
    bulk: Option<f64>,
}

impl Referee {
    pub fn new(game: &Match, metric: &str) -> Self {
        Self {
            ground: Ground::of(game, metric),
            revealed: BTreeSet::new(),
            dead: BTreeSet::new(),
            found: BTreeSet::new(),
            detection: 0.0,
            bulk: None,
        }
    }

    pub fn allow_detection(&mut self, within: f64) {
        self.detection = within;
    }

    pub fn allow_bulk(&mut self, margin: f64) {
        self.bulk = Some(margin);
    }

    pub fn note_reload(&mut self, game: &Match, metric: &str) {
        self.ground = Ground::of(game, metric);
    }

    /// Of a tick that has just given `events`.
    pub fn check(&mut self, game: &Match, events: &[Event], teams: &[&str]) {
        let reveals = events.iter().filter(|event| event.name() == "revealed");
        self.revealed.extend(reveals.filter_map(|event| event["who"].as_str().map(Into::into)));
        let deaths = events.iter().filter(|event| ["died", "removed"].contains(&event.name()));
        self.dead.extend(deaths.filter_map(|event| event["unit"].as_str().map(Into::into)));
        for event in events {
            match event.name() {
                "stopped" => self.found.extend(event["other"].as_str().map(Into::into)),
                "terrain_changed" => {
                    self.ground.clear(serde_json::from_value(event["at"].clone()).unwrap())
                }
                _ => {}
            }
        }
        let view = game.view();
        assert_eq!(
            view.units.iter().map(|unit| 1 + unit.passengers.len()).sum::<usize>(),
            game.alive()
        );
        self.check_units(game, &view);
        events.iter().for_each(|event| self.check_event(event));
        teams.iter().for_each(|team| self.check_secrecy(game, &view, team));
        let ended = events.iter().position(|event| event.name() == "ended");
        assert_eq!(ended, game.is_over().then(|| events.len() - 1), "`ended` is not last");
    }

    pub fn check_units(&self, game: &Match, view: &View) {
        let ground = &self.ground;
        let mut solid: Vec<(&UnitView, f64)> = Vec::new();
        for unit in &view.units {
            for (pool, max) in &unit.max {
                let in_range = (0.0..=max.max(0.0)).contains(&unit.stats[pool]);
                assert!(in_range, "a pool is out of range: {unit:?}");
            }
            let inside = |axis: usize| (0.0..ground.size[axis].into()).contains(&unit.at[axis]);
            assert!(inside(0) && inside(1) && !ground.is_wall(unit.at), "in a wall: {unit:?}");
            let kind = game.content().definition("unit", &unit.kind).unwrap();
            if kind["solid"] != false {
                let radius = kind["body"]["radius"].as_f64().unwrap_or(0.5);
                for (other, more) in &solid {
                    let apart = match (unit.size, other.size) {
                        _ if ground.space == "square" => !share_a_cell([unit, other]),
                        (None, None) => ground.distance(unit.at, other.at) >= radius + more - SLACK,
                        _ => are_apart([(unit, radius), (other, *more)]),
                    };
                    assert!(apart, "two bodies overlap: {unit:?} and {other:?}");
                }
                solid.push((unit, radius));
            }
        }
    }

    fn check_event(&self, event: &Event) {
        assert_ne!(event.name(), "doomed", "a failed call left an event behind");
        let message = event["message"].as_str().unwrap_or_default();
        match event.name() {
            "fault" => assert!(!message.contains("left state behind"), "{event}"),
            "damage" | "healed" => assert!(event["amount"].as_f64() >= Some(0.0), "{event}"),
            "log" => {
                let (team, eyes, seen): Sighting = serde_json::from_str(message).unwrap();
                for (name, at, secrets) in seen {
                    // The brain of a unit with no team has no side to keep things from.
                    let allowed =
                        team == "nil" || !secrets && self.may_see(&team, &eyes, &name, at);
                    assert!(allowed, "a brain learnt too much of {name}: {event}");
                }
            }
            _ => {}
        }
    }

    fn may_see(&self, team: &str, eyes: &[(At, f64)], name: &str, at: At) -> bool {
        let sees = |&(from, sight): &(At, f64)| {
            if let Some(margin) = self.bulk {
                return self.ground.distance(from, at) <= sight.max(self.detection) + margin;
            }
            self.ground.distance(from, at) <= sight.max(self.detection) + SLACK
                // A reload may build a wall over the dead, and a wall can be seen.
                && (self.ground.is_wall(at) || !self.ground.wall_between(from, at))
        };
        team == "red" && self.revealed.contains(name)
            || self.dead.contains(name)
            || self.found.contains(name)
            || eyes.iter().any(sees)
    }

    fn check_secrecy(&self, game: &Match, all: &View, team: &str) {
        let is_own = |unit: &&UnitView| unit.team.as_deref() == Some(team);
        let is_foreign =
            |name: &Value| all.units.iter().any(|unit| *name == unit.name && !is_own(&unit));
        let eyes: Vec<_> =
            all.units.iter().filter(is_own).map(|own| (own.at, own.stats["eye"])).collect();
        let known = game.view_for(team).unwrap();
        assert_eq!(known.units.iter().filter(is_own).count(), eyes.len());
        for unit in known.units.iter().filter(|unit| !is_own(unit)) {
            assert!(self.may_see(team, &eyes, &unit.name, unit.at), "{team} sees {unit:?}");
            let discreet = !unit.stats.contains_key("secret") && unit.items.is_empty();
            assert!(discreet, "{team} knows the secrets of {unit:?}");
        }
        for name in known.published.keys() {
            assert!(!is_foreign(&name.as_str().into()), "{team} knows the plan of {name}");
        }
        for event in game.events_for(team).unwrap() {
            let private =
                ["refused", "log", "stat_changed", "items_changed"].contains(&event.name());
            assert!(!(private && is_foreign(&event["unit"])), "{team} hears {event}");
        }
    }
}

/// Of two bodies with their radii, of which one at least is a box.
fn are_apart(bodies: [(&UnitView, f64); 2]) -> bool {
    let [x, y] = [0, 1].map(|axis| {
        let halves: f64 = bodies.iter().filter_map(|(it, _)| Some(it.size?[axis] / 2.0)).sum();
        (bodies[0].0.at[axis] - bodies[1].0.at[axis]).abs() - halves
    });
    let radius: f64 = bodies.iter().filter(|(it, _)| it.size.is_none()).map(|it| it.1).sum();
    x.max(y) >= -SLACK && x.max(0.0).hypot(y.max(0.0)) >= radius - SLACK
}

fn share_a_cell(units: [&UnitView; 2]) -> bool {
    (0..2).all(|axis| {
        let [a, b] = units.map(|it| {
            it.at[axis]..it.at[axis] + it.footprint.map_or(1.0, |size| size[axis].into())
        });
        a.start < b.end && b.start < a.end
    })
}
