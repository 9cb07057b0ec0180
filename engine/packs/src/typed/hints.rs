//! Help for a key that is spelt well, but written in the wrong place.

use quarrel_rules::Kind;

use crate::typed::scope::Scope;

/// Keys that belong one level down, by the table that holds them.
const NESTED: [(&str, &[&str]); 4] = [
    ("cadence", &["cooldown", "per_turn", "charges", "magazine", "burst"]),
    ("reach", &["range", "min_range", "sight", "target"]),
    ("delivery", &["speed", "radius"]),
    ("look", &["colour", "shape", "icon", "sprite"]),
];

/// Where `key` belongs, if it was found in a table that has only the `known` keys.
pub fn misplaced(key: &str, known: &[&str], scope: Option<&Scope>) -> Option<String> {
    let is_stat = scope.is_some_and(|scope| scope.holders.contains_key(&(Kind::Stat, key.into())));
    let holders = NESTED.iter().filter(|(_, keys)| keys.contains(&key)).map(|(holder, _)| *holder);
    if let Some(holder) = holders.chain(is_stat.then_some("stats")).find(|it| known.contains(it)) {
        Some(format!("did you mean `{holder}.{key}`?"))
    } else if known.contains(&"expect") && (key == "rules" || Kind::from_key(key).is_some()) {
        Some(format!("in a scenario, it goes under `define.{key}`"))
    } else {
        matches!(key, "ban" | "option")
            .then(|| format!("move `{key}` above the file's first [heading]"))
    }
}
