//! Reads a scenario entry by entry, so that one bad entry does not keep the rest from being checked.

use quarrel_rules::{BlankMap, Obstacle};
use std::sync::Arc;

use quarrel_rules::{Block, Either, Ground, Placed, Scenario, ScriptedOrder};
use serde::de::DeserializeOwned;

use crate::maps::MapReader;
use crate::merge::inherit::merge;
use crate::syntax::tree::{History, Node, Op, Value};
use crate::typed::read::Reader;
use crate::typed::scope::Scope;

/// The entries of a list, each with what it was read as, unless it has errors.
pub type Entries<'a, T> = Vec<(&'a Node, Option<T>)>;

/// As much of a scenario as could be read.
pub struct ScenarioParts<'a> {
    /// With the teams that its map sets up.
    pub tree: Node,
    rest: Option<Scenario>,
    pub ground: Option<Ground>,
    pub units: Entries<'a, Placed>,
    pub blocks: Entries<'a, Block>,
    pub obstacles: Entries<'a, Obstacle>,
    pub orders: Entries<'a, ScriptedOrder>,
}

fn entries<'a, T: DeserializeOwned>(tree: &'a Node, key: &str, scope: &Scope) -> Entries<'a, T> {
    tree.items_at(key).iter().map(|node| (node, Reader::new(scope).read(node))).collect()
}

fn all<T>(entries: Entries<T>) -> Option<Vec<T>> {
    entries.into_iter().map(|(_, entry)| entry).collect()
}

impl<'a> ScenarioParts<'a> {
    /// The `size` of the rules stands in for a map that is left out.
    pub fn read(tree: &'a Node, maps: &'a MapReader<'a, '_>) -> Self {
        let (scope, rules) = (maps.scope, maps.rules);
        let mut rest = tree.clone();
        for key in ["unit", "block", "obstacle", "order"] {
            if let Some(node) = rest.child_mut(key).filter(|node| node.list().is_some()) {
                node.value = Value::List(Arc::default());
            }
        }
        rest.child_mut("map").into_iter().for_each(|map| *map = crate::syntax::spelling::rows(map));
        let ground = rest.get("map").and_then(|node| match Reader::new(scope).read(node)? {
            Either::<String, _>::Short(text) => maps.written(&text, node),
            Either::Long(blank) => maps.blank(&blank, node),
        });
        let ground = match (tree.get("map"), rules) {
            (None, Some(rules)) if let Some(size) = rules.get("size") => {
                let blank =
                    Reader::new(scope).read(size).map(|size| BlankMap { size, border: None });
                blank.and_then(|blank| maps.blank(&blank, rules))
            }
            (None, Some(_)) => {
                let help = "or give `[rules]` a `size`, for an empty map".to_string();
                scope.report.error(tree.span, "this scenario needs the key `map`", Some(help));
                None
            }
            _ => ground,
        };
        let mut units: Entries<Placed> = entries(tree, "unit", scope);
        let mut obstacles: Entries<Obstacle> = entries(tree, "obstacle", scope);
        if let Some(additions) = maps.additions.get() {
            for (node, resized) in &additions.units {
                let mut unit: Option<Placed> = Reader::new(scope).read(node);
                unit.iter_mut().for_each(|it| it.outfit.kind = resized.unwrap_or(it.outfit.kind));
                units.push((node, unit));
            }
            // The scenario's own lie over the map's, as they do over its cells.
            let drawn = additions.obstacles.iter().map(|(node, terrain)| {
                let obstacle = Reader::new(scope).read(node);
                (node, obstacle.map(|it| Obstacle { terrain: Some(*terrain), ..it }))
            });
            obstacles.splice(..0, drawn);
        }
        let mut tree_with_teams = tree.clone();
        if let Some(mut teams) = maps.additions.get().and_then(|it| it.teams.clone()) {
            match tree.get("team") {
                Some(own) if own.table().is_none() => teams = own.clone(),
                Some(own) => merge(&mut teams, own, Op::Define, false, &mut History::default()),
                None => {}
            }
            for keys in [&mut rest, &mut tree_with_teams].into_iter().filter_map(Node::table_mut) {
                keys.insert("team".into(), teams.clone());
            }
        }
        Self {
            tree: tree_with_teams,
            rest: Reader::new(scope).read(&rest),
            ground,
            units,
            blocks: entries(tree, "block", scope),
            obstacles,
            orders: entries(tree, "order", scope),
        }
    }

    pub fn finish(self, scope: &Scope) -> Option<Scenario> {
        let origins =
            self.tree.items_at("expect").iter().map(|node| scope.report.files.origin(node.span));
        Some(Scenario {
            units: all(self.units)?,
            blocks: all(self.blocks)?,
            obstacles: all(self.obstacles)?,
            orders: all(self.orders)?,
            ground: self.ground?,
            expectation_origins: origins.collect(),
            ..self.rest?
        })
    }
}
