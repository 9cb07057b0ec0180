//! The settings of other tools, which lie among a pack's own TOML.

use quarrel_rules::{Kind, slip_for};

use crate::merge::collect::SECTIONS;

/// Their files' names, without `.toml`.
const TOOLS: &str = "stylua selene wally aftman foreman rokit pesde lux darklua \
    moonwave taplo tombi dprint typos _typos lychee reuse cliff cog committed lefthook prek mise \
    cargo rustfmt clippy deny rust-toolchain bacon makefile release pyproject ruff uv \
    pixi poetry pdm hatch ty mypy pytest tox bunfig book hugo zola zensical netlify wrangler fly \
    treefmt gitleaks rumdl codebook cspell roblox testez";
/// No tool's settings are longer.
const LONGEST: usize = 1 << 18;

/// Whether the file at `path` within a pack is one of those. Its name is not enough, since
/// `cliff.toml` may as well define a terrain.
pub fn is_tool_config(path: &str, text: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let Some(tool) = TOOLS.split(' ').find(|&tool| name.strip_suffix(".toml") == Some(tool)) else {
        return false;
    };
    if path.starts_with("scenarios/") || path.starts_with("tests/") || text.len() > LONGEST {
        return false;
    }
    let Ok(table) = text.parse::<toml::Table>() else { return false };
    let ours = || Kind::ALL.iter().map(|kind| kind.key()).chain(SECTIONS);
    let is_ours = |(key, value): (&String, &toml::Value)| match (tool, &**key) {
        ("selene", "rules") => !sets_lint_levels(value),
        ("cargo", "patch") => value.is_array(),
        _ => ours().any(|own| own == key) || slip_for(key, ours()).is_some(),
    };
    !table.is_empty() && !table.iter().any(is_ours)
}

fn sets_lint_levels(rules: &toml::Value) -> bool {
    let is_level = |it: &toml::Value| matches!(it.as_str(), Some("allow" | "warn" | "deny"));
    rules.as_table().is_some_and(|lints| !lints.is_empty() && lints.values().all(is_level))
}
