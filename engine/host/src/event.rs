//! What happened in a match.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

/// Something that happened. It serialises and displays as one JSON object, in which units appear
/// by name. `docs/events.md` lists the kinds and their fields.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Event(pub(crate) Map<String, Value>);

impl Event {
    /// The tick that it happened on.
    pub fn tick(&self) -> u32 {
        self["tick"].as_u64().unwrap_or(0) as u32
    }

    /// Its kind, such as `damage`.
    pub fn name(&self) -> &str {
        self["event"].as_str().unwrap_or_default()
    }

    /// All of its fields, `tick` and `event` included.
    pub fn fields(&self) -> &Map<String, Value> {
        &self.0
    }
}

/// A field, or null if it has none of that name.
impl std::ops::Index<&str> for Event {
    type Output = Value;

    fn index(&self, field: &str) -> &Value {
        self.0.get(field).unwrap_or(&Value::Null)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
