//! Naming the first field in which two snapshots differ.

use rmpv::Value;

/// The path of the first field that differs, with its two values. Stats are in millionths.
pub(crate) fn first_difference(one: &[u8], other: &[u8]) -> String {
    let found = state(one).zip(state(other)).and_then(|(one, other)| differ(&one, &other));
    match found {
        Some((path, one, other)) => {
            format!("{} is {one} in one and {other} in the other", path.trim_start_matches('.'))
        }
        None => "the snapshots differ outside the world's state".into(),
    }
}

/// The last of the values in a snapshot.
fn state(mut snapshot: &[u8]) -> Option<Value> {
    std::iter::from_fn(|| rmpv::decode::read_value(&mut snapshot).ok()).last()
}

fn differ(one: &Value, other: &Value) -> Option<(String, String, String)> {
    let under = |step: String, one: Option<&Value>, other: Option<&Value>| {
        let (path, one, other) = differ(one.unwrap_or(&Value::Nil), other.unwrap_or(&Value::Nil))?;
        Some((step + &path, one, other))
    };
    match (one, other) {
        _ if one == other => None,
        (Value::Array(one), Value::Array(other)) => (0..one.len().max(other.len()))
            .find_map(|i| under(format!("[{i}]"), one.get(i), other.get(i))),
        (Value::Map(one), Value::Map(other)) => {
            let same = one.iter().zip(other).take_while(|(a, b)| a == b).count();
            one[same..].iter().chain(&other[same..]).find_map(|(key, _)| {
                let [one, other] =
                    [one, other].map(|map| map.iter().find(|(k, _)| k == key).map(|(_, v)| v));
                under(
                    key.as_str().map_or_else(|| format!("[{key}]"), |key| format!(".{key}")),
                    one,
                    other,
                )
            })
        }
        _ => {
            let [one, other] =
                [one, other].map(|value| value.to_string().chars().take(200).collect());
            Some((String::new(), one, other))
        }
    }
}
