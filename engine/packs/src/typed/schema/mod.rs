//! JSON Schemas for editors: those that the definitions derive, and the keys that loading adds.
//!
//! They are in draft 7, which is the latest that TOML language servers all read.

mod fields;
mod loosen;

use quarrel_rules::{Data, Game, Kind, Scenario};
use schemars::generate::SchemaSettings;
use schemars::transform::{RemoveRefSiblings, ReplacePrefixItems, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value as Json, json};

use self::loosen::with_options;
use crate::merge::options::{Declaration, OPTION};
use crate::source::manifest;

/// A JSON Schema for each kind of TOML file in a pack, by name: `pack` for `pack.toml`, `scenario`
/// for scenarios and tests, and `definitions` for the rest.
pub fn schemas() -> Vec<(&'static str, Json)> {
    vec![("pack", pack()), ("definitions", definitions()), ("scenario", scenario())]
}

fn pack() -> Json {
    let mut generator = generator();
    finish(inline::<manifest::Fields>(&mut generator), generator)
}

fn definitions() -> Json {
    let mut generator = generator();
    let mut root = definition_tables(&mut generator);
    root["description"] = "A pack's rules, definitions and patches.".into();
    root["properties"]["renamed"] = json!({
        "description": "The old names of definitions, as in `ability.ice_bolt = \"icicle\"`.",
        "type": "object",
    });
    let by_name = |inner: Json| json!({ "type": "object", "additionalProperties": inner });
    let words = generator.subschema_for::<quarrel_rules::Wording>().to_value();
    let mut translations = by_name(by_name(by_name(words)));
    translations["description"] = "Names and descriptions, by language, kind and name.".into();
    root["properties"][crate::art::TRANSLATION] = translations;
    add_changes(&mut root, &mut generator);
    with_options(finish(root, generator))
}

fn scenario() -> Json {
    let mut generator = generator();
    let mut define = definition_tables(&mut generator);
    define["description"] = "Definitions for this scenario alone.".into();
    let mut root = inline::<Scenario>(&mut generator);
    root["description"] = "A scenario, or a test.".into();
    let keys = &mut root["properties"];
    keys["packs"] = words("Packs to load: names, or paths relative to this file.");
    keys["define"] = define;
    if let Some(forms) = keys["map"]["anyOf"].as_array_mut() {
        forms.push(words("Rows of terrain symbols."));
    }
    add_changes(&mut root, &mut generator);
    with_options(finish(root, generator))
}

/// The keys with which a pack or a scenario changes what others define.
fn add_changes(root: &mut Json, generator: &mut SchemaGenerator) {
    let mut option = inline::<Declaration>(generator);
    option["type"] = json!(["object", "boolean", "number", "string"]);
    let keys = &mut root["properties"];
    keys["patch"] = patches(generator);
    keys["ban"] = bans();
    keys[OPTION] = json!({
        "description": "Options by name. A table declares one, and anything else chooses its value.",
        "type": "object",
        "additionalProperties": option,
    });
}

fn when() -> Json {
    json!({ "description": "Only while these options have these values.", "type": "object" })
}

fn bans() -> Json {
    let one = json!({
        "type": ["string", "object"],
        "properties": {
            "target": { "description": "`KIND.NAME`. In a name, `*` matches anything.", "type": "string" },
            "tag": { "description": "Only the targets that have this tag.", "type": "string" },
            "when": when(),
        },
        "required": ["target"],
        "additionalProperties": false,
    });
    let mut all = one.clone();
    all["description"] = "Definitions to disable, after every patch.".into();
    all["type"] = json!(["array", "string", "object"]);
    all["items"] = one;
    all
}

fn generator() -> SchemaGenerator {
    SchemaSettings::draft07().into_generator()
}

fn inline<T: JsonSchema>(generator: &mut SchemaGenerator) -> Json {
    T::json_schema(generator).to_value()
}

fn words(description: &str) -> Json {
    json!({ "description": description, "type": "array", "items": { "type": "string" } })
}

fn removals(description: &str) -> Json {
    json!({ "description": description, "type": ["array", "object", "string"] })
}

/// The name of the type that `schema` refers to.
fn referent(schema: &Json) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/definitions/")
}

/// A table of `[rules]` and each `[kind.name]`.
fn definition_tables(generator: &mut SchemaGenerator) -> Json {
    let mut keys = Data::from_iter([("rules".into(), generator.subschema_for::<Game>().into())]);
    for &kind in Kind::ALL {
        let reference = kind.schema(generator).to_value();
        let name = referent(&reference).expect("a kind is a named type");
        let schema = &mut generator.definitions_mut()[name];
        let own = &mut schema["properties"];
        own["extends"] = json!({
            "description": "Starts from another definition of this kind, or from a list of them, of which the later wins. Tables merge, and lists are replaced.",
            "type": ["string", "array"],
            "items": { "type": "string" },
        });
        own["remove"] = removals("Inherited keys or entries to drop, by dotted path.");
        own["abstract"] = json!({
            "description": "Makes it only a parent: it can be extended and patched, but not used.",
            "type": "boolean",
        });
        let table = json!({
            "description": schema["description"],
            "type": "object",
            "additionalProperties": reference,
        });
        keys.insert(kind.key().into(), table);
    }
    // Any key of a definition may come from its parent, or from a patch.
    generator.definitions_mut().values_mut().for_each(loosen::require_nothing);
    json!({ "type": "object", "properties": keys, "additionalProperties": false })
}

/// `[[patch]]`, whose operators take the fields of whatever `target` names.
fn patches(generator: &mut SchemaGenerator) -> Json {
    let mut targets = vec![
        ("^rules$".to_owned(), generator.subschema_for::<Game>()),
        (r"^scenario\.".to_owned(), generator.subschema_for::<Scenario>()),
    ];
    targets.extend(
        Kind::ALL.iter().map(|kind| (format!(r"^{}\.", kind.key()), kind.schema(generator))),
    );
    let patterns: Vec<_> = targets.iter().map(|(pattern, _)| &**pattern).collect();
    let types = generator.definitions_mut();
    types.values_mut().for_each(loosen::merge_variants);
    let by_target = targets.iter().map(|(pattern, schema)| {
        let fields = fields::of(schema.as_value(), types);
        json!({
            "if": { "properties": { "target": { "pattern": pattern } }, "required": ["target"] },
            "then": { "properties": { "set": fields, "add": fields, "mul": fields, "append": fields } },
        })
    });
    let operator = |description: &str| json!({ "description": description, "type": "object" });
    let patch = json!({
        "type": "object",
        "properties": {
            "target": {
                "description": "`rules`, `KIND.NAME` or `scenario.NAME`. In a name, `*` matches anything.",
                "type": "string",
                "pattern": patterns.join("|"),
            },
            "tag": { "description": "Only the targets that have this tag.", "type": "string" },
            "when": when(),
            "if_set": { "description": "Skips the targets that lack the field.", "type": "boolean" },
            "set": operator("Fields to write. It merges as `extends` does."),
            "add": operator("Numbers to add to fields."),
            "mul": operator("Numbers to multiply fields by."),
            "append": operator("Entries to add to lists."),
            "remove": removals("Dotted paths to drop, or entries in the form that `append` takes."),
        },
        "required": ["target"],
        "additionalProperties": false,
        "allOf": by_target.collect::<Vec<_>>(),
    });
    json!({ "description": "Changes to what is already defined.", "type": "array", "items": patch })
}

fn finish(mut root: Json, mut generator: SchemaGenerator) -> Json {
    let types = generator.take_definitions(false);
    root["$schema"] = json!(generator.settings().meta_schema);
    root["definitions"] = types.clone().into();
    let mut root = Schema::try_from(root).expect("it is an object");
    loosen::for_toml(&mut root, &types);
    ReplacePrefixItems::default().transform(&mut root);
    RemoveRefSiblings::default().transform(&mut root);
    root.to_value()
}
