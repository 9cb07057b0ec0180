//! What a recording's events leave under way, and how the rules say that it ends.

use std::collections::{BTreeMap, BTreeSet};

use quarrel_host::{Event, View};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Pending {
    /// The `launched` event of each shot in flight, by its id.
    pub shots: BTreeMap<u64, Event>,
    /// Likewise `area_added`.
    pub areas: BTreeMap<u64, Event>,
    /// Units, each with a status that it has.
    statuses: BTreeSet<(String, String)>,
}

/// Whether an event has each of these fields.
pub fn has(event: &Event, fields: &Value) -> bool {
    fields.as_object().unwrap().iter().all(|(key, value)| event[key.as_str()] == *value)
}

impl Pending {
    pub fn after(events: &[Event]) -> Self {
        let (mut pending, now) = (Self::default(), events.last().unwrap().tick());
        for event in events {
            let text = |field| event[field].as_str().unwrap().to_owned();
            let has_landed = event["lands"].as_u64().is_some_and(|tick| tick <= now.into());
            match (event.name(), event["id"].as_u64()) {
                ("launched", Some(id)) if !has_landed => {
                    _ = pending.shots.insert(id, event.clone())
                }
                ("spent", Some(id)) => _ = pending.shots.remove(&id),
                ("area_added", Some(id)) => _ = pending.areas.insert(id, event.clone()),
                ("area_ended", Some(id)) => _ = pending.areas.remove(&id),
                ("status_added", _) => _ = pending.statuses.insert((text("unit"), text("status"))),
                ("status_ended", _) => _ = pending.statuses.remove(&(text("unit"), text("status"))),
                _ => {}
            }
        }
        pending
    }

    pub fn assert_held_by(&self, view: &View) {
        let shots: BTreeSet<_> = view.projectiles.iter().map(|shot| &shot.id).collect();
        assert_eq!(shots, self.shots.keys().collect());
        let areas: BTreeSet<_> = view.areas.iter().map(|area| &area.id).collect();
        assert_eq!(areas, self.areas.keys().collect());
        for (name, status) in &self.statuses {
            let unit = view.units.iter().find(|unit| unit.name == *name).unwrap();
            assert!(unit.statuses.contains(status), "{name} has lost {status}");
        }
    }

    /// Each projectile is spent, each homing shot lands on its tick, and each area ends on its own.
    pub fn assert_settled_by(&self, later: &[Event]) {
        let mut endings = Vec::new();
        for (id, shot) in &self.shots {
            endings.push(match &shot["lands"] {
                Value::Null => json!({ "event": "spent", "id": id }),
                tick => json!({ "tick": tick, "target": shot["target"], "use": shot["use"] }),
            });
        }
        let last = later.last().unwrap().tick();
        for (id, area) in &self.areas {
            if area["until"].as_u64().is_some_and(|until| until <= last.into()) {
                endings.push(json!({ "event": "area_ended", "id": id, "tick": area["until"] }));
            }
        }
        for wanted in endings {
            assert!(later.iter().any(|event| has(event, &wanted)), "no event has {wanted}");
        }
    }
}
