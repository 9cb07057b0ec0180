//! A match's content, for the panels of a viewer.

use std::borrow::Cow;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use quarrel_rules::{Kind, Look};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::Value;

use crate::game::views::order_view::AbilityRole;
use crate::{Map, Match};

/// What stays the same until a reload.
#[derive(Serialize, JsonSchema)]
pub struct Description<'a> {
    hash: String,
    map: Map,
    rules: Definition<'a>,
    ticks_per_second: f64,
    ticks_per_turn: u32,
    teams: Vec<&'a str>,
    definitions: Definitions<'a>,
    art: &'a quarrel_packs::Art,
    /// What each ability is to a player who commands an army, for those that have a role.
    roles: BTreeMap<&'a str, AbilityRole<'a>>,
}

type ByName<'a> = IndexMap<&'a str, Definition<'a>>;

/// The kinds of definition that a viewer draws, each by name.
#[derive(Serialize, JsonSchema)]
struct Definitions<'a> {
    unit: ByName<'a>,
    ability: ByName<'a>,
    item: ByName<'a>,
    style: ByName<'a>,
    status: ByName<'a>,
    stat: ByName<'a>,
    terrain: ByName<'a>,
}

/// A table as its TOML reads after inheritance and patches.
#[derive(Serialize)]
struct Definition<'a>(&'a Value);

impl JsonSchema for Definition<'_> {
    fn schema_name() -> Cow<'static, str> {
        "Definition".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A definition as its TOML reads. The TOML reference has the other keys.",
            "type": "object",
            "properties": {
                "look": generator.subschema_for::<Look>(),
                "display_name": { "type": "string" },
                "description": { "type": "string" },
            },
            "additionalProperties": true,
        })
    }
}

impl<'a> Description<'a> {
    pub fn of(game: &'a Match) -> Self {
        let (content, rules) = (game.content(), &game.world().rules);
        let all = |kind: Kind| {
            let labels = rules.names.labels(kind).iter();
            labels.map(|label| (&*label.shown, Definition(&label.effective))).collect()
        };
        Self {
            hash: content.hash(),
            map: game.map(),
            rules: Definition(&rules.game_effective),
            ticks_per_second: content.ticks_per_second(),
            ticks_per_turn: content.ticks_per_turn(),
            teams: game.teams(),
            art: &content.loaded().art,
            roles: AbilityRole::all(rules),
            definitions: Definitions {
                unit: all(Kind::Unit),
                ability: all(Kind::Ability),
                item: all(Kind::Item),
                style: all(Kind::Style),
                status: all(Kind::Status),
                stat: all(Kind::Stat),
                terrain: all(Kind::Terrain),
            },
        }
    }
}
