//! Writes the viewer's JSDoc types from the JSON Schemas of the messages.

use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use super::{Command, OrderRequest, Planning, Preview, Request, ServerMessage};

const FILE: &str = "tools/viewer/match/protocol.js";

const OPENING: &str = r#"// The messages of docs/embedder/protocol.md. There is no code here.
// Generated from tools/server/src/protocol by `QUARREL_BLESS=1 cargo test -p quarrel-server jsdoc`.

/** @typedef {[number, number]} Point */

/** @typedef {keyof Definitions} Kind */

/** @typedef {{type: string} & Record<string, unknown>} Message */

/** @typedef {Request | Preview | Planning | Command | ({type: "order"} & OrderRequest) | ({type: "viewport"} & Viewport)} ClientMessage */
"#;

fn generate() -> String {
    let mut sent = SchemaSettings::default().for_serialize().into_generator();
    sent.subschema_for::<ServerMessage>();
    let mut received = SchemaSettings::default().for_deserialize().into_generator();
    received.subschema_for::<Request>();
    received.subschema_for::<Preview>();
    received.subschema_for::<Planning>();
    received.subschema_for::<Command>();
    received.subschema_for::<OrderRequest>();
    received.subschema_for::<quarrel_host::internal::Viewport>();

    let mut schemas = sent.take_definitions(true);
    schemas.extend(received.take_definitions(true));
    let messages = schemas.shift_remove("ServerMessage").unwrap();
    schemas.insert("Messages".into(), by_type(&messages, &schemas));
    schemas.insert("Events".into(), events_by_name(&schemas));
    // Content's fields must be checked before they are used.
    schemas["OtherEvent"]["additionalProperties"] = serde_json::json!({ "type": "unknown" });
    as_toml_reads(&mut schemas["Look"]);
    schemas.sort_keys();
    let typedefs: String = schemas.iter().map(|(name, schema)| typedef(name, schema)).collect();
    format!("{OPENING}{typedefs}\nexport {{}};\n")
}

/// Definitions are sent as their TOML reads, where a key that is unset is absent and never null.
fn as_toml_reads(table: &mut Value) {
    table["required"] = Value::Null;
    for key in table["properties"].as_object_mut().unwrap().values_mut() {
        if let Some(kinds) = key["type"].as_array_mut() {
            kinds.retain(|kind| kind != "null");
        }
    }
}

/// The schema of an object that has each message under its `type`.
fn by_type(messages: &Value, schemas: &Map<String, Value>) -> Value {
    let mut properties = Map::new();
    for message in alternatives(messages).unwrap() {
        let own = reference(message).filter(|_| message.get("properties").is_none());
        let tag = &own.map_or(message, |name| &schemas[name])["properties"]["type"]["const"];
        let mut fields = message.clone();
        fields.as_object_mut().unwrap().shift_remove("description");
        if let Some(properties) = fields.get_mut("properties").and_then(Value::as_object_mut) {
            properties.shift_remove("type");
        }
        properties.insert(tag.as_str().unwrap().into(), fields);
    }
    table("What the server sends, by `type`.", properties)
}

/// The schema of an object that has each of the engine's events under its name.
fn events_by_name(schemas: &Map<String, Value>) -> Value {
    let events = alternatives(&schemas["GameEvent"]).unwrap().iter().filter_map(|event| {
        let name = schemas[reference(event)?]["properties"]["event"]["const"].as_str()?;
        Some((name.into(), event.clone()))
    });
    table("The engine's own events, by name.", events.collect())
}

fn table(description: &str, properties: Map<String, Value>) -> Value {
    let required = Vec::from_iter(properties.keys().cloned());
    serde_json::json!({
        "description": description,
        "type": "object",
        "properties": properties,
        "required": required,
    })
}

fn typedef(name: &str, schema: &Value) -> String {
    let mut lines = Vec::from_iter(description(schema));
    let fields = fields(schema);
    if !fields.is_empty() && schema.get("additionalProperties").is_none_or(|it| *it == false) {
        lines.push(format!("@typedef {{object}} {name}"));
        for Field { name, schema, is_required } in fields {
            let name = if is_required { name.into() } else { format!("[{name}]") };
            let meaning = description(schema).map(|text| format!(" {text}")).unwrap_or_default();
            lines.push(format!("@property {{{}}} {name}{meaning}", expression(schema)));
        }
    } else if let Some(all) = alternatives(schema)
        .filter(|all| all[0]["type"] == "object" || reference(&all[0]).is_some())
    {
        lines.push("@typedef {(".into());
        lines.extend(all.iter().map(|one| format!("  | {}", expression(one))));
        lines.push(format!(")}} {name}"));
    } else {
        lines.push(format!("@typedef {{{}}} {name}", expression(schema)));
    }
    format!("\n/**\n * {}\n */\n", lines.join("\n * "))
}

/// A schema as a TypeScript type.
fn expression(schema: &Value) -> String {
    let union = |all: Vec<String>| all.join(" | ");
    if let Some(name) = reference(schema) {
        name.into()
    } else if let Some(value) = schema.get("const") {
        value.to_string()
    } else if let Some(values) = schema["enum"].as_array() {
        union(values.iter().map(Value::to_string).collect())
    } else if let Some(all) = alternatives(schema) {
        union(all.iter().map(expression).collect())
    } else if let Some(kinds) = schema["type"].as_array() {
        union(kinds.iter().map(|kind| of_kind(kind, schema)).collect())
    } else {
        of_kind(&schema["type"], schema)
    }
}

fn of_kind(kind: &Value, schema: &Value) -> String {
    match kind.as_str() {
        None => "any".into(),
        Some("integer") => "number".into(),
        Some("array") => match expression(&schema["items"]) {
            item if item == "number" && schema["maxItems"] == 2 => "Point".into(),
            item if item.contains(' ') => format!("({item})[]"),
            item => format!("{item}[]"),
        },
        Some("object") => object(schema),
        Some(simple) => simple.into(),
    }
}

fn object(schema: &Value) -> String {
    let field = |Field { name, schema, is_required }| {
        format!("{name}{}: {}", if is_required { "" } else { "?" }, expression(schema))
    };
    let fields: Vec<_> = fields(schema).into_iter().map(field).collect();
    let named = (!fields.is_empty()).then(|| format!("{{{}}}", fields.join(", ")));
    let patterns = schema["patternProperties"].as_object().and_then(|all| all.values().next());
    let others = patterns.or(schema.get("additionalProperties")).filter(|it| **it != false);
    let others = others.map(|value| format!("Record<string, {}>", expression(value)));
    named.into_iter().chain(others).collect::<Vec<_>>().join(" & ")
}

struct Field<'a> {
    name: &'a str,
    schema: &'a Value,
    is_required: bool,
}

fn fields(object: &Value) -> Vec<Field<'_>> {
    let required = || object["required"].as_array().into_iter().flatten();
    let properties = object["properties"].as_object().into_iter().flatten();
    properties
        .map(|(name, schema)| Field { name, schema, is_required: required().any(|it| it == name) })
        .collect()
}

fn alternatives(schema: &Value) -> Option<&Vec<Value>> {
    schema["oneOf"].as_array().or(schema["anyOf"].as_array())
}

fn reference(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

fn description(schema: &Value) -> Option<String> {
    Some(schema["description"].as_str()?.replace('\n', " "))
}

#[test]
fn the_viewers_types_follow_the_messages() {
    let (path, fresh) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(FILE), generate());
    if env::var("QUARREL_BLESS").is_ok_and(|bless| bless == "1") {
        fs::write(&path, &fresh).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    assert!(stored == fresh, "{FILE} is stale: run this test with QUARREL_BLESS=1");
}
