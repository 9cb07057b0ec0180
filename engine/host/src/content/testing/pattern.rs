//! Comparing what a test wants with what a match gave.

use serde_json::Value;

/// How much of a long value a message shows.
const LONGEST: usize = 120;

/// The ends of `{ min = 1, max = 3 }`, which may leave either out.
fn range(wanted: &Value) -> Option<[Option<f64>; 2]> {
    let table = wanted.as_object()?;
    let ends = ["min", "max"].map(|end| table.get(end).and_then(Value::as_f64));
    (!table.is_empty() && ends.iter().flatten().count() == table.len()).then_some(ends)
}

/// A table need only be part of what is there, and a number may lie within a range. TOML has no
/// null, so `false` stands for it.
pub fn matches(wanted: &Value, found: &Value) -> bool {
    match (wanted, found) {
        (Value::Number(wanted), Value::Number(found)) => wanted.as_f64() == found.as_f64(),
        (Value::Object(_), Value::Number(found)) => range(wanted).is_some_and(|[min, max]| {
            min <= found.as_f64() && max.is_none_or(|max| found.as_f64() <= Some(max))
        }),
        (Value::Array(wanted), Value::Array(found)) => {
            wanted.len() == found.len() && wanted.iter().zip(found).all(|(a, b)| matches(a, b))
        }
        (Value::Object(wanted), Value::Object(found)) => wanted
            .iter()
            .all(|(key, wanted)| matches(wanted, found.get(key).unwrap_or(&Value::Null))),
        (Value::Bool(false), Value::Null) => true,
        _ => wanted == found,
    }
}

/// What is wanted, as a phrase.
pub fn describe(wanted: &Value) -> String {
    match range(wanted) {
        Some([Some(min), Some(max)]) => format!("{min} to {max}"),
        Some([Some(min), None]) => format!("at least {min}"),
        Some([None, Some(max)]) => format!("at most {max}"),
        _ => brief(wanted),
    }
}

fn brief(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

/// Adds a phrase for each way in which `found`, the field at `path`, is not what is wanted.
pub fn differences(path: &str, wanted: &Value, found: Option<&Value>, into: &mut Vec<String>) {
    match (wanted, found) {
        (_, Some(found)) if matches(wanted, found) => {}
        (Value::Object(wanted), Some(Value::Object(found))) => {
            for (key, wanted) in wanted {
                if found.contains_key(key) || !matches(wanted, &Value::Null) {
                    differences(&format!("{path}.{key}"), wanted, found.get(key), into);
                }
            }
        }
        (_, Some(found)) => {
            into.push(format!("{path} is {}, not {}", brief(found), describe(wanted)))
        }
        (_, None) => into.push(format!("it has no {path}")),
    }
}
