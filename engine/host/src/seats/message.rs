//! What a dialect's script returns, as JSON.

use quarrel_sim::{NULL, ScriptTable, ScriptValue, World};
use serde::{Serialize, Serializer};
use serde_json::Value;

const USUAL_BYTES: usize = 2048;

/// It serialises as [`ScriptValue::to_json`] gives it, but with null for `ctx.null`.
#[derive(Clone, Copy)]
pub(super) struct Message<'a> {
    pub value: &'a ScriptValue,
    pub world: &'a World,
}

impl Message<'_> {
    /// `None` unless it is an object.
    pub fn object_text(self) -> Option<String> {
        matches!(self.value, ScriptValue::Table(table) if !table.fields.is_empty()).then_some(())?;
        let mut text = Vec::with_capacity(USUAL_BYTES);
        serde_json::to_writer(&mut text, &self).ok()?;
        String::from_utf8(text).ok()
    }
}

impl Serialize for Message<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let inner = |value| Message { value, ..*self };
        match self.value {
            ScriptValue::Text(text) if **text == *NULL => serializer.serialize_unit(),
            ScriptValue::Text(text) => serializer.serialize_str(text),
            &ScriptValue::Point(at) if self.world.space.has_whole_coordinates() => {
                [at.x, at.y].serialize(serializer)
            }
            ScriptValue::Table(table) if table.fields.is_empty() => {
                serializer.collect_seq(table.list.iter().map(inner))
            }
            ScriptValue::Table(table) if has_only_names(table) => {
                serializer.collect_map(table.named().map(|(key, value)| (key, inner(value))))
            }
            other => {
                let mut json = other.to_json(self.world);
                restore_nulls(&mut json);
                json.serialize(serializer)
            }
        }
    }
}

/// Keys of other sorts could come to the same text.
fn has_only_names(table: &ScriptTable) -> bool {
    table.list.is_empty() && table.named().count() == table.fields.len()
}

fn restore_nulls(json: &mut Value) {
    match json {
        Value::String(text) if text == NULL => *json = Value::Null,
        Value::Array(items) => items.iter_mut().for_each(restore_nulls),
        Value::Object(fields) => fields.values_mut().for_each(restore_nulls),
        _ => {}
    }
}
