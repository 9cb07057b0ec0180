//! A scenario's units: their names, where they stand and what they wear.

use std::collections::{HashMap, HashSet};

use quarrel_rules::{Ground, Limits, Name, Outfit, Rules};
use quarrel_rules::{Obstacle, Position};
use quarrel_space::Topology;

use super::plane::{self, Bodies};

use crate::diagnostics::report::{Report, Span, suggest_or_list};
use crate::syntax::tree::Node;
use crate::typed::scenario::ScenarioParts;

pub fn check(parts: &ScenarioParts, rules: Option<&Rules>, report: &Report, limits: &Limits) {
    names(parts, report);
    let units = parts.units.iter().filter_map(|(node, unit)| Some((*node, unit.as_ref()?)));
    let blocks = parts.blocks.iter().filter_map(|(node, block)| Some((*node, block.as_ref()?)));
    const STAT_BYTES: u64 = 8;
    let (mut count, stats) = (0u64, rules.map_or(0, |it| it.definitions.stats.len() as u64));
    let sizes = blocks.clone().map(|(node, b)| (node, u64::from(b.size.0) * u64::from(b.size.1)));
    for (node, size) in units.clone().map(|(node, _)| (node, 1)).chain(sizes) {
        count = count.saturating_add(size);
        if count > limits.units.into() {
            let message =
                format!("this scenario has more units than the limit of {}", limits.units);
            return report.error(span_of(node, "size"), message, None);
        } else if count.saturating_mul(stats * STAT_BYTES) > limits.match_bytes {
            let message = format!(
                "{count} units with {stats} stats each would take more than the limit of {} bytes",
                limits.match_bytes
            );
            return report.error(span_of(node, "size"), message, None);
        }
    }
    let obstacles = plane::obstacles(parts, rules, report);
    let mut board = parts.ground.as_ref().map(|ground| Board::new(ground, &obstacles, rules));
    for (node, unit) in units {
        rules.into_iter().for_each(|rules| outfit(&unit.outfit, node, rules, report));
        if let Some(Err(problem)) = board.as_mut().map(|board| board.place(unit.at, &unit.outfit)) {
            report.error(span_of(node, "at"), format!("`{}` {problem}", unit.name), None);
        }
    }
    for (node, block) in blocks {
        rules.into_iter().for_each(|rules| outfit(&block.outfit, node, rules, report));
        if block.teams.is_empty() {
            report.error(span_of(node, "teams"), "a block needs at least one team", None);
        } else if block.size.0 == 0 || block.size.1 == 0 {
            report.error(span_of(node, "size"), "a block needs at least one unit", None);
        } else if let Some(board) = &mut board
            && let Err(problem) =
                block.places().try_for_each(|(at, _)| board.place(at, &block.outfit))
        {
            report.error(span_of(node, "at"), format!("a unit of this block {problem}"), None);
        }
    }
}

pub fn span_of(node: &Node, key: &str) -> Span {
    node.get(key).unwrap_or(node).span
}

fn names(parts: &ScenarioParts, report: &Report) {
    let mut seen = HashMap::new();
    for node in parts.units.iter().filter_map(|(node, _)| node.get("name")) {
        let Some(name) = node.text() else { continue };
        if name.is_empty() || name.contains('#') {
            let help = "`#` marks the units that the engine names".to_string();
            report.error(node.span, "a unit's name cannot be empty or hold `#`", Some(help));
        } else if let Some(first) = seen.insert(name, node.span) {
            let help = format!("the first is at {}", report.files.place(first));
            report.error(node.span, format!("two units are named `{name}`"), Some(help));
        }
    }
}

struct Board<'a> {
    ground: &'a Ground,
    rules: Option<&'a Rules>,
    /// For each entry of the palette, the layers that it blocks.
    blocks: Vec<u32>,
    solid: Vec<bool>,
    /// On the plane, these take the place of cells.
    bodies: Option<Bodies>,
}

impl<'a> Board<'a> {
    fn new(ground: &'a Ground, obstacles: &[Obstacle], rules: Option<&'a Rules>) -> Self {
        let blocks = |&terrain| rules.map_or(0, |rules| rules.geometry(terrain).blocks_layers);
        let blocks = ground.palette.iter().map(blocks).collect();
        let on_plane = rules.filter(|rules| rules.game.space == Topology::Plane);
        let bodies = on_plane.map(|rules| Bodies::new(ground, obstacles, rules));
        Self { ground, rules, blocks, bodies, solid: vec![false; ground.tiles.len()] }
    }

    /// The error completes a sentence about the unit.
    fn place(&mut self, written: Position, outfit: &Outfit) -> Result<(), String> {
        let at = match (
            written.point(self.rules.map_or(Topology::Square, |rules| rules.game.space)),
            self.rules,
        ) {
            (Ok(at), _) => at,
            // Without the rules, the space is unknown.
            (Err(_), None) => return Ok(()),
            (Err(problem), Some(_)) => return Err(format!("is at {written}, but {problem}")),
        };
        if let (Some(bodies), Some(rules)) = (&mut self.bodies, self.rules) {
            return bodies
                .place(at, outfit, rules)
                .map_err(|problem| format!("is at {written}, {problem}"));
        }
        let footprint = self.rules.map(|rules| rules[outfit.kind].cells).unwrap_or_default();
        let space = self.rules.map_or(Topology::Square, |rules| rules.game.space);
        footprint.cells(space, at).try_for_each(|cell| {
            self.fill(cell, outfit).map_err(|problem| match cell == at {
                true => format!("is at {at}, {problem}"),
                false => format!("is at {at}, so its footprint covers {cell}, {problem}"),
            })
        })
    }

    /// Takes one cell for a unit. The error says where that is.
    fn fill(&mut self, at: quarrel_space::Point, outfit: &Outfit) -> Result<(), String> {
        let Ground { width, height, .. } = *self.ground;
        let inside =
            |along: i32, side: u32| u32::try_from(along).ok().filter(|&along| along < side);
        let (Some(x), Some(y)) = (inside(at.x, width), inside(at.y, height)) else {
            return Err(format!("off the map, which is {width} x {height}"));
        };
        let Some(rules) = self.rules else { return Ok(()) };
        let (cell, unit) = (y as usize * width as usize + x as usize, &rules[outfit.kind]);
        let tile = usize::from(self.ground.tiles[cell]);
        if self.blocks[tile] >> unit.layer_index & 1 == 1 {
            let terrain = rules.name(self.ground.palette[tile]);
            return Err(format!("in the terrain `{terrain}`, which blocks it"));
        }
        if unit.solid && std::mem::replace(&mut self.solid[cell], true) {
            return Err("where another solid unit stands".into());
        }
        Ok(())
    }
}

fn outfit(outfit: &Outfit, node: &Node, rules: &Rules, report: &Report) {
    let unit = &rules[outfit.kind];
    if unit.grants.about.disabled {
        // Only a warning, so that a type can be disabled in a match that began with one.
        let message =
            format!("the unit `{}` is disabled, but this places one", rules.name(outfit.kind));
        report.warn(span_of(node, "type"), message, None);
    }
    let mut filled: HashMap<&Name, &Name> = HashMap::new();
    let mut excluded: HashMap<&Name, &Name> = HashMap::new();
    for (&id, written) in outfit.equip.iter().zip(node.items_at("equip")) {
        let (item, name) = (&rules[id], rules.name(id));
        let problem = match &item.slot {
            None => Some(format!("`{name}` has no slot, so it can only be carried")),
            Some(slot) if !unit.slots.contains(slot) => {
                Some(format!("`{}` has no slot `{slot}` for `{name}`", rules.name(outfit.kind)))
            }
            Some(slot) => {
                let rival = item.excludes.iter().find_map(|other| filled.get(other));
                let rival = rival.or(excluded.get(slot)).copied();
                let clash = rival.map(|rival| format!("`{rival}` and `{name}` exclude each other"));
                let shared = filled.insert(slot, name);
                shared
                    .map(|other| format!("`{other}` and `{name}` both fill the slot `{slot}`"))
                    .or(clash)
            }
        };
        excluded.extend(item.excludes.iter().map(|slot| (slot, name)));
        problem.into_iter().for_each(|message| report.error(written.span, message, None));
    }
    if let Some(style) = &outfit.style {
        // An item without a slot takes effect while it is carried.
        let carried = outfit.carry.keys().filter(|&&item| rules[item].slot.is_none());
        let grants = outfit.equip.iter().chain(carried).map(|&item| &rules[item].grants);
        let mut seen = HashSet::new();
        // A weapon's styles take the place of bare hands'.
        let bare_hands =
            grants.clone().all(|grants| grants.styles.is_empty()).then_some(&unit.grants);
        let offered = grants.chain(bare_hands).flat_map(|grants| grants.styles.keys());
        let offered: Vec<&str> =
            offered.map(|name| &**name).filter(|name| seen.insert(*name)).collect();
        if !offered.contains(&&**style) {
            let message =
                format!("this unit, as it is equipped, is not offered the style `{style}`");
            report.error(span_of(node, "style"), message, suggest_or_list(style, offered));
        }
    }
    for (&stat, (name, written)) in outfit.pools.keys().zip(node.entries_at("pools")) {
        if !rules[stat].pool {
            let help = "give its value in `stats`".to_string();
            report.error(written.key, format!("the stat `{name}` is not a pool"), Some(help));
        }
    }
}
