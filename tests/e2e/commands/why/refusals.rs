//! A refusal's steps lead to the line that caused it.

use super::{explaining, load, play_out};

const SCRIPT: &str = "return { veto = function() return 'moody' end }";

/// The reason, the ability's keys, the order's aim, and some words of the steps. The steps name the
/// line that is marked.
const CASES: &[[&str; 4]] = &[
    ["disabled", "disabled = true #", "", "`act` is disabled"],
    ["not_ready", "cadence.cooldown = 9 #", "", "until tick 10"],
    ["busy", "windup = 9 #", "", "winding up `act`"],
    ["bad_argument", "params.n = { type = 'number', max = 3 } #", "args.n = 4", "out of bounds"],
    ["bad_argument", "params.n = { type = 'number' } #", "", "`n` is missing"],
    ["requirement", "requires.stats.mana = 6 #", "", "`mana` of 6, and a has 5"],
    ["requirement", "requires.without = ['living'] #", "", "a is tagged `living`"],
    ["cannot_pay", "cost.pools.mana = 8 #", "", "a has 5"],
    ["cannot_pay", "cost.items.arrow = 2 #", "", "a has 0"],
    ["cannot_pay", "channel.upkeep.mana = 7 #", "", "`mana` is 7"],
    ["out_of_range", "reach.range = 2 #", "target = 'c'", "[4, 0] is 4 from [0, 0]"],
    ["out_of_range", "reach.range = 5\nreach.min_range = 2 #", "target = 'b'", "least range is 2"],
    ["not_visible", "reach.range = 5\nreach.sight = true #", "target = 'c'", "blocks sight"],
    ["blocked", "reach.range = 5\nreach.clear_shot = true #", "target = 'c'", "blocks shots"],
    ["blocked", "effects.go = { type = 'step' } #", "dir = 'E'", "b is in the way"],
    [
        "bad_target",
        "reach.range = 5\nreach.target = 'enemy' #",
        "target = 'b'",
        "b is not an enemy",
    ],
    ["bad_target", "reach.target = 'enemy' #", "target = [3, 0]", "no unit stands at [3, 0]"],
    [
        "invalid_state",
        "tags = ['spell']\n[item.gag]\nblocks = ['spell'] #",
        "",
        "item `gag` blocks",
    ],
    [
        "disabled",
        "route.on.to = 'other' #\n[ability.other]\ndisabled = true",
        "",
        "routed to `other`",
    ],
    ["moody", "hooks.check = 'lab.veto'", "", "`lab.veto` refuses"],
];

#[test]
fn each_names_its_cause_and_its_line() {
    for [reason, keys, aim, words] in CASES {
        let gag = if keys.contains("gag") { "carry.gag = 1" } else { "" };
        let rules = format!(
            "[rules]\n[item.arrow]\n[stat.mana]\npool = true\ndefault = 5\n\
             [unit.mage]\ntags = ['living']\nabilities = ['act']\n{gag}\n[ability.act]\n{keys}"
        );
        let order = |tick| format!("[[order]]\ntick = {tick}\nunit = 'a'\nuse = 'act'\n{aim}\n");
        let scenario = "ticks = 2\nmap = '..#..'\nunit = [
            { name = 'a', type = 'mage', team = 'red', at = [0, 0] },
            { name = 'b', type = 'mage', team = 'red', at = [1, 0] },
            { name = 'c', type = 'mage', team = 'blue', at = [4, 0] },
        ]\n";
        let scenario = format!("{scenario}{}{}", order(1), order(2));
        let events = play_out(&mut explaining(&load(&rules, SCRIPT, &scenario)));
        let refused = events.iter().find(|event| event.name() == "refused").expect(keys);
        let marked = rules.lines().position(|line| line.ends_with(" #"));
        let (file, line) = marked.map_or(("scripts/lab.lua", 1), |at| ("rules.toml", at + 1));
        let steps = refused["why"].as_array().expect(keys);
        assert_eq!(refused["reason"], *reason, "{keys}");
        assert!(refused["why"].to_string().contains(words), "{refused}");
        let named = |step: &serde_json::Value| {
            step["file"] == format!("lab/{file}") && step["line"] == line
        };
        assert!(steps.iter().any(named), "line {line}: {refused}");
    }
}
