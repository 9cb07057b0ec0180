//! What a unit's stat starts at, and how much of that is a rule pack's doing.

use std::path::Path;

use quarrel_packs::{Op, Step};
use quarrel_rules::{Fixed, Id, Rules, Stat, UnitType};
use quarrel_sim::Unit;

use super::full_name;
use crate::Content;

pub(super) fn of_type(rules: &Rules, kind: Id<UnitType>, stat: Id<Stat>) -> Fixed {
    rules[kind].stats.get(&stat).copied().unwrap_or(rules[stat].default)
}

/// What the scenario gives a unit in place of its type's value.
pub(super) fn of_scenario(content: &Content, unit: &Unit, stat: Id<Stat>) -> Option<Fixed> {
    let name = unit.extras().name.as_ref()?;
    let placed = content.scenario().units.iter().find(|placed| placed.name == *name)?;
    placed.outfit.stats.get(&stat).copied()
}

/// How far settings, and the patches of packs other than the game's, have moved a unit's start.
pub(super) fn patched_by(content: &Content, unit: &Unit, stat: Id<Stat>) -> Fixed {
    let (rules, from_scenario) = (content.rules(), of_scenario(content, unit, stat));
    let full = full_name(content, stat);
    let bare = full.split_once(':').map_or(&*full, |(_, bare)| bare);
    let mut owners = vec![format!("unit.{}", full_name(content, unit.kind))];
    if let (Some(_), Some(name), Some(scenario)) =
        (from_scenario, &unit.extras().name, &content.sources().scenario)
    {
        let stem = Path::new(&scenario.path).file_stem().unwrap_or_default().display();
        owners.insert(0, format!("scenario.{stem}.unit.{name}"));
    }
    let paths =
        owners.iter().flat_map(|owner| [bare, &full].map(|it| format!("{owner}.stats.{it}")));
    let (mut is_patched, mut unpatched) = (false, Fixed::ZERO);
    for path in paths.chain([format!("stat.{full}.default")]) {
        let Ok(explanation) = content.loaded().explain(&path) else { continue };
        let own = explanation.steps.iter().take_while(|step| is_own(content, step));
        is_patched |= own.clone().count() < explanation.steps.len();
        if let Some(value) = own.last().and_then(|step| Fixed::from_f64(step.value.as_f64()?)) {
            unpatched = value;
            break;
        }
    }
    let start = from_scenario.unwrap_or(of_type(rules, unit.kind, stat));
    if is_patched { start - unpatched } else { Fixed::ZERO }
}

fn is_own(content: &Content, step: &Step) -> bool {
    matches!(step.op, Op::Define | Op::Extends) || content.loaded().game_pack() == Some(&step.pack)
}
