//! A profile as tables.

use quarrel_analysis::profile::{Cost, Profile};

use super::columns::columns;
use crate::outcome::printable;

/// How much of a line of Lua is shown.
const TEXT_CHARS: usize = 48;

/// Lists the `top` hooks, and as many lines.
pub fn text(found: &Profile, scenario: &str, top: usize) -> String {
    let Profile { ticks, seconds, scripts, .. } = found;
    let scenario = printable(scenario);
    let played = format!("{scenario} played {ticks} ticks in {} ms", millis(*seconds));
    if scripts.calls == 0 {
        return format!("{played}, and called no script.\n");
    }
    let owner = |pack: &Option<String>| pack.as_deref().unwrap_or("(program)").to_owned();
    let packs = found.packs.iter().map(|row| with_cost([owner(&row.pack)], &row.cost));
    let hooks = found.hooks.iter().take(top).map(|row| {
        let definition = row.definition.clone().unwrap_or_default();
        with_cost([row.function.clone(), owner(&row.pack), definition], &row.cost)
    });
    let lines = found.lines.iter().take(top).map(|row| {
        let place = format!("{}:{}", row.file, row.line);
        vec![place, shorten(&row.text), row.steps.to_string(), millis(row.seconds)]
    });
    let costs = ["Calls", "Faults", "Steps", "Most", "ms"];
    [
        format!("{played}. Scripts took {} ms of that.\n", millis(scripts.seconds)),
        table(&["Pack"], &costs, packs),
        table(&["Hook", "Pack", "Runs for"], &costs, hooks),
        table(&["Line", ""], &["Steps", "ms"], lines),
    ]
    .join("\n")
}

fn table(words: &[&str], numbers: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let heading = words.iter().chain(numbers).map(ToString::to_string).collect();
    columns(&Vec::from_iter([heading].into_iter().chain(rows)), words.len())
}

fn with_cost<const N: usize>(words: [String; N], cost: &Cost) -> Vec<String> {
    let counts = [cost.calls, cost.faults, cost.steps, cost.most_steps].map(|n| n.to_string());
    words.into_iter().chain(counts).chain([millis(cost.seconds)]).collect()
}

fn millis(seconds: f64) -> String {
    format!("{:.2}", seconds * 1000.0)
}

fn shorten(text: &str) -> String {
    match text.chars().nth(TEXT_CHARS) {
        Some(_) => text.chars().take(TEXT_CHARS - 3).chain("...".chars()).collect(),
        None => text.into(),
    }
}
