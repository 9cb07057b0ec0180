//! What a use of an ability carries to everything that it causes.

use quarrel_rules::{Ability, Effect, Fixed, Id};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Args, TeamId, UnitId, is_default};

/// Who is behind an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cause {
    /// The use that it all began with. 0 if no ability did.
    pub use_id: u64,
    pub source: Option<UnitId>,
    /// The source's team at the time.
    pub team: TeamId,
    pub ability: Option<Id<Ability>>,
    /// How many effects lie between it and the order.
    #[serde(skip_serializing_if = "is_default")]
    pub depth: u16,
    /// It comes from a projectile that has bounced.
    #[serde(skip_serializing_if = "is_default")]
    pub ricochet: bool,
}

impl Cause {
    /// The cause of whatever this effect leads to.
    pub(crate) fn deeper(self) -> Self {
        Self { depth: self.depth.saturating_add(1), ..self }
    }
}

/// Everything that a list of effects needs in order to run, now or on a later tick.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub cause: Cause,
    pub target: Option<UnitId>,
    /// Where the hit comes from.
    pub from: Point,
    /// Where it is aimed, or where it has struck.
    pub aim: Point,
    /// The order named a position, rather than a unit or a direction.
    #[serde(skip_serializing_if = "is_default")]
    pub exact: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub args: Args,
    /// The outcome that these effects follow: its amount, and its unit.
    #[serde(skip_serializing_if = "is_default")]
    pub amount: Option<Fixed>,
    #[serde(skip_serializing_if = "is_default")]
    pub other: Option<UnitId>,
    /// Whether it hits, if that was rolled at launch.
    #[serde(skip_serializing_if = "is_default")]
    pub hits: Option<bool>,
    /// Amounts that were read at launch, with the user's modifiers. `None` where a formula failed.
    #[serde(skip_serializing_if = "is_default")]
    pub rolled: SmallVec<[(Id<Effect>, Option<Fixed>); 1]>,
    /// The status whose effects these are, and its serial number.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<(Id<quarrel_rules::Status>, u64)>,
    /// The steps behind `rolled`, while explanations are on.
    #[serde(skip)]
    pub why: crate::Launched,
}

/// The derived one would copy `rolled` item by item, which costs more than all the rest.
impl Clone for Scope {
    #[inline]
    fn clone(&self) -> Self {
        let rolled = match self.rolled[..] {
            [only] => SmallVec::from_buf([only]),
            ref all => SmallVec::from_slice(all),
        };
        Self { args: self.args.clone(), rolled, why: self.why.clone(), ..*self }
    }
}
