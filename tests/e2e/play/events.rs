//! The fields that content gives to events.

use crate::support::{folder, quarrel};

const RULES: &str = r#"
[rules]
[unit.post]
stats.hp = 10
[system.herald]
hooks = { match_start = "herald.start", result = "herald.result" }
"#;

const SCRIPT: &str = r#"
return {
  start = function(ctx) ctx:emit("admin", { rank = 1.5, tick = 9, event = "other" }) end,
  result = function() return { hash = "mine", reason = "mine", score = 3 } end,
}
"#;

const SCENARIO: &str = r#"
map = ".."
ticks = 1
unit = [
  { name = "ash", type = "post", team = "red", at = [0, 0] },
  { name = "birch", type = "post", team = "blue", at = [1, 0] },
]
"#;

#[test]
fn content_may_emit_admin_and_add_fields_but_replaces_none_of_the_engines() {
    let pack = folder(&[
        ("court/pack.toml", "name = 'court'\nversion = '1.0.0'"),
        ("court/rules.toml", RULES),
        ("court/scripts/herald.lua", SCRIPT),
        ("court/scenarios/day.toml", SCENARIO),
    ]);
    let output = quarrel(&pack, &["run", "court/scenarios/day.toml", "--json"]);
    let (events, lines) = (output.events(), Vec::from_iter(output.stdout.lines()));
    assert_eq!(lines[0], r#"{"tick":1,"event":"admin","rank":1.5}"#);
    assert_eq!((&events[1]["reason"], &events[1]["score"]), (&"time".into(), &3.into()));
    assert!(!lines[1].contains("mine"), "{}", lines[1]);
    assert_eq!(lines[1].matches(r#""hash""#).count(), 1);
}
