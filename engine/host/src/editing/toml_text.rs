//! JSON values as TOML text, and the reverse.

use serde_json::{Map, Value};
use toml_edit::{Item, Key};

pub fn key(name: &str) -> String {
    Key::new(name).to_string()
}

pub fn dotted(keys: &[&str]) -> String {
    Vec::from_iter(keys.iter().map(|name| key(name))).join(".")
}

/// On one line. A null in a table is left out.
pub fn value(json: &Value) -> String {
    match json {
        Value::Number(number) => match number.as_f64() {
            Some(float) if number.is_f64() && float.fract() == 0.0 && float.abs() < 1e15 => {
                (float as i64).to_string()
            }
            _ => number.to_string(),
        },
        // JSON's escapes are TOML's too, but JSON leaves this one character bare.
        Value::String(_) => json.to_string().replace('\u{7f}', "\\u007f"),
        Value::Array(list) => format!("[{}]", Vec::from_iter(list.iter().map(value)).join(", ")),
        Value::Object(table) => {
            let set = table.iter().filter(|(_, inner)| !inner.is_null());
            let entries = Vec::from_iter(set.map(|(name, inner)| entry(key(name), inner)));
            if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) }
        }
        // A test writes null as `false`.
        Value::Null | Value::Bool(false) => "false".into(),
        Value::Bool(true) => "true".into(),
    }
}

/// A table of one key is written with a dot.
fn entry(keys: String, json: &Value) -> String {
    match json.as_object().filter(|table| table.len() == 1).and_then(|table| table.iter().next()) {
        Some((name, inner)) => entry(format!("{keys}.{}", key(name)), inner),
        None => format!("{keys} = {}", value(json)),
    }
}

/// A whole file, with a line for each row of a map, each entry of a list of tables and each definition.
pub fn document(keys: &Map<String, Value>) -> String {
    let mut lines = Vec::new();
    for (name, json) in keys {
        match json {
            Value::Array(list) if list.is_empty() => {}
            Value::Array(list) if list.iter().all(Value::is_object) => {
                lines.push(format!("{} = [", key(name)));
                lines.extend(list.iter().map(|row| format!("  {},", value(row))));
                lines.push("]".into());
            }
            Value::String(rows) if name == "map" && is_drawing(rows) => {
                lines.push(format!("map = '''\n{rows}'''"));
            }
            Value::Object(kinds) if name == "define" => {
                for (kind, all) in kinds {
                    for (name, own) in all.as_object().into_iter().flatten() {
                        lines.push(format!("{} = {}", dotted(&["define", kind, name]), value(own)));
                    }
                }
            }
            _ => lines.push(entry(key(name), json)),
        }
    }
    lines.join("\n") + "\n"
}

fn is_drawing(rows: &str) -> bool {
    rows.ends_with('\n')
        && !rows.contains("'''")
        && !rows.contains(|c: char| c.is_control() && c != '\n')
}

/// Of text that the loader has accepted, so its nesting is bounded.
pub fn to_json(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(name, inner)| (name.to_owned(), to_json(inner))).collect();
    } else if let Some(tables) = item.as_array_of_tables() {
        return tables.iter().map(|table| to_json(&Item::Table(table.clone()))).collect();
    } else if let Some(list) = item.as_array() {
        return list.iter().map(|inner| to_json(&Item::Value(inner.clone()))).collect();
    }
    let number = item.as_integer().map(Value::from).or(item.as_float().map(Value::from));
    let other = || item.as_str().map(Value::from).or(item.as_bool().map(Value::from));
    number.or_else(other).unwrap_or_default()
}
