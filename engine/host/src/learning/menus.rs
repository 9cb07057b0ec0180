//! The numbered actions of every type of unit.

use std::sync::Arc;

use quarrel_rules::{Id, Rules, UnitType};
use quarrel_sim::orders::menu::{self, Among, Choice, Mark};
use quarrel_sim::orders::{Act, Aim};
use quarrel_sim::{ScriptValue, World};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Actions, Match};

/// One action, by name.
#[derive(Serialize)]
pub struct ListedAction {
    ability: String,
    dir: Option<&'static str>,
    offset: Option<[f64; 2]>,
    enemy: Option<usize>,
    other: Option<usize>,
    args: Map<String, Value>,
}

/// The lists of all types, one after another. An action's *code* is its place among them all.
pub(super) struct Menus {
    rules: Arc<Rules>,
    pub choices: Vec<Choice>,
    /// By type: the code of its first action, and how many it has.
    pub spans: Vec<(u32, u32)>,
    /// By code: whether a batch can hold it.
    pub is_plain: Vec<bool>,
    /// By code, with a stand-in for each that is not plain.
    pub plain: Actions,
}

impl Menus {
    pub fn of(game: &Match) -> Self {
        let (world, mut choices, mut spans) = (game.world(), Vec::new(), Vec::new());
        for kind in (0..world.rules.definitions.units.len()).map(Id::new) {
            let list = menu::of_type(world, kind);
            spans.push((choices.len() as u32, list.len() as u32));
            choices.extend(list);
        }
        let acts = choices.iter().map(|it| it.act().unwrap_or(Act::new(it.ability, Aim::None)));
        Self {
            rules: world.rules.clone(),
            plain: Actions::unnamed(game.content(), acts.collect()),
            is_plain: choices.iter().map(|it| it.act().is_some()).collect(),
            choices,
            spans,
        }
    }

    pub fn serves(&self, game: &Match) -> bool {
        Arc::ptr_eq(&self.rules, &game.world().rules) && self.plain.is_for(game.content())
    }

    pub fn of_type(&self, kind: Id<UnitType>) -> &[Choice] {
        let (first, count) = self.spans[kind.index()];
        &self.choices[first as usize..][..count as usize]
    }
}

impl ListedAction {
    pub(super) fn of(world: &World, choice: &Choice) -> Self {
        let args = choice.args.iter().flat_map(|args| args.iter());
        let args =
            args.map(|(name, arg)| (name.to_string(), ScriptValue::from(arg).to_json(world)));
        let bare = Self {
            ability: world.rules.name(choice.ability).to_string(),
            dir: None,
            offset: None,
            enemy: None,
            other: None,
            args: args.collect(),
        };
        match choice.mark {
            Mark::Fixed(Aim::Dir(dir)) => Self { dir: Some(dir.name()), ..bare },
            Mark::Fixed(Aim::Offset(by)) => {
                Self { offset: Some(world.space.coordinates(by)), ..bare }
            }
            Mark::Fixed(_) => bare,
            Mark::Nearest(Among::Enemies, rank) => Self { enemy: Some(rank), ..bare },
            Mark::Nearest(_, rank) => Self { other: Some(rank), ..bare },
        }
    }
}
