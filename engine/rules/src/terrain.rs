//! What terrain grants to those who stand on it, and how it breaks.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Fixed, Grants, Id, Name, Tags, Terrain};

/// How a terrain gives way to damage.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Breaks {
    /// The least damage that one shot or blast must deal it. Lesser hits do not add up.
    pub at: Fixed,
    /// The terrain that it becomes.
    pub into: Id<Terrain>,
}

/// What a terrain grants to one sort of unit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SelectiveGrants {
    /// Who gets it.
    pub only: Occupant,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub grants: Grants,
}

/// A sort of unit, by its way of moving and the tags of its type, items and statuses.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Occupant {
    /// It is on one of these layers. Without any, every layer will do.
    pub layers: Vec<Name>,
    /// It has all of these tags.
    pub tags: Tags,
    /// It has none of these tags.
    pub without: Tags,
}

impl Occupant {
    pub fn fits(&self, layer: Option<&Name>, tags: &Tags) -> bool {
        (self.layers.is_empty() || layer.is_some_and(|layer| self.layers.contains(layer)))
            && tags.has_all(&self.tags)
            && !tags.has_any(&self.without)
    }
}

impl Terrain {
    /// What it grants to everyone, and then each of the rest.
    pub fn all_grants(&self) -> impl Iterator<Item = &Grants> {
        [&self.grants].into_iter().chain(self.selective.values().map(|it| &it.grants))
    }

    /// Whether standing on it can make any difference to a unit.
    pub(crate) fn grants_anything(&self) -> bool {
        !self.grants.about.disabled && (!self.selective.is_empty() || !self.grants.is_empty())
    }
}

impl Grants {
    fn is_empty(&self) -> bool {
        let Self {
            abilities,
            modifiers,
            adjust,
            immune,
            blocks,
            untouchable,
            concealed,
            detects,
            blocks_sight,
            blocks_shots,
            styles,
            supplies,
            aura,
            hooks,
            about,
        } = self;
        abilities.is_empty()
            && modifiers.is_empty()
            && adjust.is_empty()
            && immune.is_empty()
            && blocks.is_empty()
            && !(*untouchable || *concealed || *blocks_sight || *blocks_shots)
            && detects.is_none()
            && styles.is_empty()
            && supplies.is_empty()
            && aura.is_none()
            && hooks.is_empty()
            && about.tags.is_empty()
    }
}

/// Which mechanics of terrain and sight the content uses, so that other games skip their work.
#[derive(Clone, Debug)]
pub struct Landscape {
    /// Sight is limited, or something conceals.
    pub has_fog: bool,
    pub has_concealment: bool,
    /// Some area blocks sight.
    pub has_smoke: bool,
    pub has_breakable_terrain: bool,
    pub has_granting_terrain: bool,
    /// By terrain: whether it grants anything.
    pub grants: Vec<bool>,
}

impl Landscape {
    pub(crate) fn of(game: &crate::Game, all: &crate::Definitions) -> Self {
        let has_concealment = crate::link::all_grants(all).any(|grants| grants.concealed);
        let grants = Vec::from_iter(all.terrains.iter().map(Terrain::grants_anything));
        Self {
            has_fog: game.sight.is_some() || has_concealment,
            has_concealment,
            has_smoke: (all.abilities.iter())
                .any(|it| matches!(&it.delivery, crate::Delivery::Area(area) if area.blocks_sight)),
            has_breakable_terrain: all.terrains.iter().any(|terrain| terrain.breaks.is_some()),
            has_granting_terrain: grants.contains(&true),
            grants,
        }
    }
}
