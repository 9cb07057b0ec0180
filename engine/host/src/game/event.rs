//! What happened in a match.

use std::fmt;
use std::sync::OnceLock;

use quarrel_sim::events::{NamedData, NamedEvent};
use quarrel_sim::{Step, World};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::{Content, Error};

/// Something that happened. It serialises and displays as one JSON object, in which units appear
/// by name. `docs/events.md` lists the kinds and their fields.
#[derive(Clone)]
pub struct Event(Form);

/// An event is written from the form that it came in. The other is built when it is asked for.
#[derive(Clone)]
enum Form {
    Played {
        named: NamedEvent,
        fields: OnceLock<Box<Map<String, Value>>>,
    },
    /// From a recording, which another release may have written with other events and fields.
    Stored {
        fields: Map<String, Value>,
        named: OnceLock<Box<NamedEvent>>,
    },
}

impl Event {
    /// The tick that it happened on.
    pub fn tick(&self) -> u32 {
        match &self.0 {
            Form::Played { named, .. } => named.tick,
            Form::Stored { .. } => self["tick"].as_u64().unwrap_or(0) as u32,
        }
    }

    /// Its kind, such as `damage`.
    pub fn name(&self) -> &str {
        match &self.0 {
            Form::Played { named, .. } => named.data.name(),
            Form::Stored { .. } => self["event"].as_str().unwrap_or_default(),
        }
    }

    /// All of its fields, `tick` and `event` included.
    pub fn fields(&self) -> &Map<String, Value> {
        match &self.0 {
            Form::Played { named, fields } => fields.get_or_init(|| named.to_fields().into()),
            Form::Stored { fields, .. } => fields,
        }
    }

    pub(crate) fn named(&self) -> &NamedEvent {
        match &self.0 {
            Form::Played { named, .. } => named,
            Form::Stored { fields, named } => {
                named.get_or_init(|| NamedEvent::read(self.tick(), self.name(), fields).into())
            }
        }
    }

    pub(crate) fn of(event: &quarrel_sim::Event, world: &World) -> Self {
        Self::from_named(NamedEvent::of(event, world))
    }

    pub(crate) fn from_named(named: NamedEvent) -> Self {
        Self(Form::Played { named, fields: OnceLock::new() })
    }

    pub(crate) fn from_fields(fields: Map<String, Value>) -> Self {
        Self(Form::Stored { fields, named: OnceLock::new() })
    }

    pub(crate) fn into_fields(self) -> Map<String, Value> {
        match self.0 {
            Form::Played { named, .. } => named.to_fields(),
            Form::Stored { fields, .. } => fields,
        }
    }

    pub(crate) fn reloaded(tick: u32, content: &Content, changes: Vec<String>) -> Self {
        let changes = changes.into_iter().map(Into::into).collect();
        let data = NamedData::Reloaded { content_hash: content.hash().into(), changes };
        Self::from_named(NamedEvent::new(tick, data))
    }

    pub(crate) fn reload_failed(tick: u32, error: &Error) -> Self {
        let data = NamedData::ReloadFailed { message: error.to_string().into() };
        Self::from_named(NamedEvent::new(tick, data))
    }

    pub(crate) fn admin(tick: u32, action: &str, message: &str) -> Self {
        let data = NamedData::Admin { action: action.into(), message: message.into() };
        Self::from_named(NamedEvent::new(tick, data))
    }

    /// Gives its `why` to a hit or a refusal that has just been played.
    pub(crate) fn explain(&mut self, steps: &[Step]) {
        if let Form::Played { named, fields } = &mut self.0 {
            named.explain(steps);
            fields.take();
        }
    }
}

/// A field, or null if it has none of that name.
impl std::ops::Index<&str> for Event {
    type Output = Value;

    fn index(&self, field: &str) -> &Value {
        self.fields().get(field).unwrap_or(&Value::Null)
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Form::Played { named: a, .. }, Form::Played { named: b, .. }) if a == b => true,
            _ => self.fields() == other.fields(),
        }
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Form::Played { named, .. } => named.serialize(serializer),
            Form::Stored { fields, .. } => fields.serialize(serializer),
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Event").field(self.fields()).finish()
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(text: &str) -> Event {
        Event::from_fields(serde_json::from_str(text).unwrap())
    }

    #[test]
    fn what_a_later_release_recorded_is_shown_as_it_was_written() {
        for (text, is_understood) in [
            (r#"{"tick":3,"event":"removed","mood":[1.5],"unit":"ada"}"#, true),
            (r#"{"tick":3,"event":"removed","unit":["ada","bo"]}"#, false),
            (r#"{"tick":3,"event":"status_ended","unit":"a","status":"b","reason":"new"}"#, false),
            (r#"{"event":"dawned","tick":3}"#, false),
        ] {
            let event = stored(text);
            assert_eq!(!matches!(event.named().data, NamedData::Other { .. }), is_understood);
            assert_eq!((event.tick(), event.to_string().as_str()), (3, text));
        }
    }

    #[test]
    fn an_event_equals_its_recording_and_no_other() {
        let played = Event::admin(7, "kick", "kicks bo");
        let text = r#"{"tick":7,"event":"admin","action":"kick","message":"kicks bo"}"#;
        assert_eq!(played.to_string(), text);
        assert_eq!(played, stored(text));
        assert_eq!(played.named(), stored(text).named());
        assert_ne!(played, stored(&text.replace("bo", "ada")));
        assert_ne!(played, Event::admin(8, "kick", "kicks bo"));
    }
}
