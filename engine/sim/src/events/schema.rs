//! The declaration of events as data, and the JSON Schema that it gives.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, json};

use super::kinds::DECLARED;
use super::named_field::NamedField;
use super::{EventKind, NamedEvent};

pub(super) struct DeclaredEvent {
    pub variant: &'static str,
    pub name: &'static str,
    #[cfg(test)]
    pub section: super::page::Section,
    pub doc: &'static str,
    pub fields: &'static [DeclaredField],
}

pub(super) struct DeclaredField {
    pub name: &'static str,
    pub doc: &'static str,
    is_always_there: bool,
    schema: fn(&mut SchemaGenerator) -> Schema,
}

impl DeclaredField {
    pub const fn of<T: NamedField>(name: &'static str, doc: &'static str) -> Self {
        Self { name, doc, is_always_there: T::IS_ALWAYS_THERE, schema: T::schema }
    }
}

impl EventKind {
    /// The keys of the fields that the engine gives it. An event of content's own has no such list.
    pub fn fields(self) -> Option<impl Iterator<Item = &'static str>> {
        Some(DECLARED.get(self as usize)?.fields.iter().map(|field| field.name))
    }
}

impl DeclaredEvent {
    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        let mut properties = Map::new();
        properties.insert("tick".into(), json!({ "type": "integer" }));
        properties.insert("event".into(), json!({ "const": self.name }));
        let mut required = vec!["tick", "event"];
        for field in self.fields {
            let mut schema = (field.schema)(generator);
            schema.insert("description".into(), field.doc.trim().into());
            properties.insert(field.name.into(), schema.into());
            if field.is_always_there {
                required.push(field.name);
            }
        }
        json_schema!({
            "description": self.doc.trim(),
            "type": "object",
            "properties": properties,
            "required": required,
        })
    }
}

/// Each kind has a definition of its own, such as `DamageEvent`.
impl JsonSchema for NamedEvent {
    fn schema_name() -> Cow<'static, str> {
        "GameEvent".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let other = json_schema!({
            "description": "One that content has emitted, or that a later release has added.",
            "type": "object",
            "properties": { "tick": { "type": "integer" }, "event": { "type": "string" } },
            "required": ["tick", "event"],
            "additionalProperties": true,
        });
        let kinds = Vec::from_iter(DECLARED.iter().map(|it| (it.variant, it.schema(generator))));
        let mut references = Vec::new();
        for (variant, schema) in kinds.into_iter().chain([("Other", other)]) {
            let (name, folder) =
                (format!("{variant}Event"), &generator.settings().definitions_path);
            references.push(Schema::new_ref(format!("#{folder}/{name}")));
            generator.definitions_mut().insert(name, schema.into());
        }
        json_schema!({ "description": "An event of docs/events.md.", "anyOf": references })
    }
}
