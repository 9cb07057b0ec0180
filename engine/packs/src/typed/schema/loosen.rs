//! Fits derived schemas to TOML as it is written: in parts, with no null.

use quarrel_rules::Data;
use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Value as Json, json};

use super::referent;
use crate::merge::options::OPTION;

pub fn require_nothing(schema: &mut Json) {
    if let Ok(schema) = <&mut Schema>::try_from(schema) {
        RecursiveTransform(|schema: &mut Schema| _ = schema.remove("required")).transform(schema);
    }
}

/// Gives a table with a `type` the keys of all its variants, so that an editor can point at the one
/// that is misspelt. A child may leave `type` to its parent, and so fit several variants.
pub fn merge_variants(schema: &mut Json) {
    let variants = schema["oneOf"].as_array().cloned().unwrap_or_default();
    let words: Option<Vec<_>> =
        variants.iter().map(|variant| variant["properties"]["type"].get("const")).collect();
    let Some(words) = words.filter(|words| !words.is_empty()) else { return };
    let keys = |schema: &Json| schema["properties"].as_object().cloned().unwrap_or_default();
    let (shared, mut all) = (keys(schema), keys(schema));
    all.insert("type".into(), json!({ "enum": words }));
    let mut closed = variants.clone();
    for variant in &mut closed {
        for key in keys(variant).into_iter().map(|(key, _)| key) {
            // Variants may differ in a key's type, which each goes on checking.
            all.entry(key).or_insert(json!({}));
        }
        shared.keys().for_each(|key| variant["properties"][key] = json!({}));
        variant["additionalProperties"] = false.into();
    }
    let (description, required) = (schema["description"].take(), schema["required"].take());
    *schema = json!({
        "description": description,
        "type": "object",
        "properties": all,
        "required": required,
        "additionalProperties": false,
        "anyOf": closed,
    });
}

/// The keys of a table whose keys are an enum's words, each with its description.
pub fn keyed<'a>(table: &'a Json, types: &'a Data) -> Option<Vec<(&'a str, &'a Json)>> {
    let choices = types[referent(&table["propertyNames"])?]["oneOf"].as_array()?;
    choices.iter().map(|word| Some((word["const"].as_str()?, &word["description"]))).collect()
}

pub fn for_toml(root: &mut Schema, types: &Data) {
    let fit = |schema: &mut Schema| {
        let table = schema.as_value();
        // Editors complete `properties`, but not `propertyNames`.
        let listed = keyed(table, types).map(|words| {
            let entries = words.into_iter().map(|(word, description)| {
                let mut value = table["additionalProperties"].clone();
                value["description"] = description.clone();
                (word.to_owned(), value)
            });
            entries.collect::<Data>()
        });
        let Some(keys) = schema.as_object_mut() else { return };
        if let Some(listed) = listed {
            keys.remove("propertyNames");
            keys.insert("properties".into(), listed.into());
            keys.insert("additionalProperties".into(), false.into());
        }
        // Validators warn of formats such as `uint32`, which they do not know.
        keys.retain(|key, value| !value.is_null() && key != "format");
        if let Some(Json::Array(kinds)) = keys.get_mut("type") {
            kinds.retain(|kind| kind != "null");
        }
        if let Some(Json::Array(forms)) = keys.get_mut("anyOf") {
            forms.retain(|form| form["type"] != "null");
            if let [Json::Object(only)] = &forms[..] {
                let only = only.clone();
                keys.remove("anyOf");
                only.into_iter().for_each(|(key, value)| _ = keys.entry(key).or_insert(value));
            }
        }
    };
    RecursiveTransform(fit).transform(root);
}

/// Lets `{ option = "NAME" }` stand for any number, word or flag.
pub fn with_options(root: Json) -> Json {
    let table = json!({
        "properties": { OPTION: { "description": "Takes this option's value.", "type": "string" } },
        "required": [OPTION],
        "additionalProperties": false,
    });
    let widen = |schema: &mut Schema| {
        let Some(keys) = schema.as_object_mut() else { return };
        let mut kinds = match keys.get("type") {
            Some(Json::Array(kinds)) => kinds.clone(),
            kind => kind.cloned().into_iter().collect(),
        };
        let is_plain = |kind: &Json| kind != "object" && kind != "array";
        let reference = json!({ "$ref": "#/definitions/OptionValue" });
        if let Some(Json::Array(words)) = keys.get_mut("oneOf") {
            words.push(json!({ "allOf": [{ "type": "object" }, reference] }));
        } else if !kinds.is_empty() && kinds.iter().all(is_plain) && !keys.contains_key("const") {
            // Keywords about tables say nothing of other values, so a wrong one keeps a plain error.
            kinds.push("object".into());
            keys.insert("type".into(), kinds.into());
            keys.insert("allOf".into(), json!([reference]));
        }
    };
    let mut root = Schema::try_from(root).expect("it is an object");
    RecursiveTransform(widen).transform(&mut root);
    let mut root = root.to_value();
    root["definitions"]["OptionValue"] = table;
    root
}
