//! The schema of a patch's operand, which checks keys and leaves values alone: `mul` puts a number
//! where a table may be, and any operator may step into a list by an entry's name.

use quarrel_rules::Data;
use serde_json::{Value as Json, json};

use super::loosen::keyed;
use super::referent;

/// The keys of `schema`, at every depth. Adds the types that it needs to `types`.
pub fn of(schema: &Json, types: &mut Data) -> Json {
    if let Some(name) = referent(schema) {
        let own = format!("{name}Fields");
        if !types.contains_key(&own) {
            // Types refer to themselves.
            types.insert(own.clone(), Json::Null);
            types[&own] = of(&types[name].clone(), types);
        }
        return json!({ "$ref": format!("#/definitions/{own}") });
    }
    // A quoted key may be a whole path, and an option may give the value.
    let free = json!({ r"\.|^option$": {} });
    let values = &schema["additionalProperties"];
    let words = keyed(schema, types).map(|words| {
        words.into_iter().map(|(word, _)| (word.to_owned(), values.clone())).collect::<Data>()
    });
    if let Some(keys) = words.as_ref().or(schema["properties"].as_object()) {
        let keys: Data = keys.iter().map(|(key, field)| (key.clone(), of(field, types))).collect();
        return json!({ "properties": keys, "patternProperties": free, "additionalProperties": false });
    }
    if values.is_object() {
        return json!({ "patternProperties": free, "additionalProperties": of(values, types) });
    }
    let forms = schema["anyOf"].as_array().into_iter().flatten();
    let mut tables = forms.filter(|form| !is_scalar(form, types));
    match (tables.next(), tables.next()) {
        (Some(only), None) => of(only, types),
        _ => json!({}),
    }
}

fn is_scalar(schema: &Json, types: &Data) -> bool {
    let schema = referent(schema).map_or(schema, |name| &types[name]);
    schema["type"].as_str().is_some_and(|kind| !matches!(kind, "object" | "array"))
}
