//! What an ability can be aimed at, and how it chooses.

use quarrel_space::Metric;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Either, Id, Stat, Steady, Tags};

/// What an ability can be aimed at.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reach {
    /// The greatest distance. Without one, any.
    pub range: Option<Steady>,
    /// The least distance.
    pub min_range: Option<Steady>,
    /// How distance is measured, if not as in `[rules]`.
    pub metric: Option<Metric>,
    /// No terrain that blocks sight may lie between. Else `not_visible`.
    #[serde(default)]
    pub sight: bool,
    /// No terrain that blocks shots may lie between, nor hold the unit that a projectile, a ray or an
    /// area is aimed at. Else `blocked`.
    #[serde(default)]
    pub clear_shot: bool,
    /// The user's team must see the place, by `rules.sight`. Else `not_visible`.
    #[serde(default)]
    pub seen: bool,
    /// It may find, choose and follow units that the user's team does not see. That tells its player
    /// where they are.
    #[serde(default)]
    pub unseen: bool,
    /// The place must not itself block shots. Else `blocked`.
    #[serde(default)]
    pub open: bool,
    /// Whether it may be aimed at the user's own position. Else `bad_target`.
    #[serde(default = "crate::yes")]
    pub own_position: bool,
    /// It must be aimed at a unit, of this sort. Else `bad_target`.
    pub target: Option<Filter>,
}

/// A sort of unit: a relation such as `"enemy"`, or a table with tags too.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(from = "Either<Relation, FilterTable>")]
#[schemars(with = "Either<Relation, FilterTable>")]
pub struct Filter {
    pub relation: Relation,
    pub tags: Tags,
    pub without: Tags,
    pub side: Option<crate::Side>,
}

/// A sort of unit.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FilterTable {
    /// How it stands to the user.
    #[serde(default)]
    relation: Relation,
    /// It has all of these tags.
    #[serde(default)]
    tags: Tags,
    /// It has none of these tags.
    #[serde(default)]
    without: Tags,
    /// The user stands on this side of it.
    side: Option<crate::Side>,
}

impl From<Relation> for Filter {
    fn from(relation: Relation) -> Self {
        Self { relation, tags: Tags::default(), without: Tags::default(), side: None }
    }
}

impl From<Either<Relation, FilterTable>> for Filter {
    fn from(written: Either<Relation, FilterTable>) -> Self {
        match written {
            Either::Short(relation) => relation.into(),
            Either::Long(FilterTable { relation, tags, without, side }) => {
                Self { relation, tags, without, side }
            }
        }
    }
}

impl Filter {
    pub(crate) fn allies() -> Self {
        Relation::Ally.into()
    }

    pub(crate) fn enemies() -> Self {
        Relation::Enemy.into()
    }
}

/// How one unit stands to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// Anyone, the user included.
    #[default]
    Any,
    /// Anyone but the user.
    Other,
    /// Of another alliance. A unit with no team is nobody's enemy.
    Enemy,
    /// Of the user's own team, the user included.
    Team,
    /// Of the user's alliance, but not the user.
    Ally,
    /// Of the user's alliance, the user included.
    Friend,
}

/// How an ability chooses its own target: among units that its reach allows, and only enemies
/// unless `reach.target` says otherwise.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Auto {
    /// The first preference picks the target. Each later one breaks ties, and a coin toss breaks any
    /// that are left. `["nearest"]` by default.
    #[serde(default = "nearest_first")]
    pub prefer: Vec<Preference>,
    /// It is used only when ordered, and chooses a target if the order names none.
    #[serde(default)]
    pub when_ordered: bool,
    /// With `approach`: a unit that has no orders and does not hold goes after the nearest enemy within
    /// this distance of where it stands. It comes back when none is left there.
    pub chase: Option<Steady>,
}

fn nearest_first() -> Vec<Preference> {
    vec![Preference::Nearest]
}

/// Which of two targets is better.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Preference {
    Nearest,
    Farthest,
    /// The one with less of a stat: `{ least = "hp" }`.
    Least(Id<Stat>),
    /// The one with more of a stat.
    Most(Id<Stat>),
    /// The one with a tag.
    Tagged(Id<crate::Tag>),
}
