//! What a use of an ability carries to everything that it causes.

use quarrel_rules::{Ability, Effect, Fixed, Id, Name, Rules};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Args, Target, TeamId, UnitId, World, is_default};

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

    /// A unit acting for itself, within the chain of this cause.
    pub(crate) fn taken_over_by(self, world: &World, id: UnitId) -> Self {
        Self { source: Some(id), team: world[id].team, ability: None, ricochet: false, ..self }
    }

    /// What events call its ability.
    pub(crate) fn ability_name(&self, rules: &Rules) -> Option<Name> {
        self.ability.map(|ability| rules.reported_name(ability).clone())
    }
}

/// Everything that a list of effects needs in order to run, now or on a later tick.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UseContext {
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
    /// If it was rolled at launch to miss: the chance that it had, in millionths.
    #[serde(skip_serializing_if = "is_default")]
    pub missed_chance: u32,
    /// The millionths of its amounts that an area's `falloff` takes away.
    #[serde(skip_serializing_if = "is_default")]
    pub fallen_off: u32,
    /// Amounts that were read at launch, with the user's modifiers. `None` where a formula failed.
    #[serde(skip_serializing_if = "is_default")]
    pub rolled: SmallVec<[(Id<Effect>, Option<Fixed>); 1]>,
    /// The status whose effects these are, and its serial number.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<(Id<quarrel_rules::Status>, u64)>,
    /// The steps behind `rolled`, while explanations are on.
    #[serde(skip)]
    pub why: crate::why::LaunchSteps,
}

impl UseContext {
    /// The start of a use, not yet aimed.
    #[inline(always)]
    pub(crate) fn new(world: &World, user: UnitId, ability: Id<Ability>, args: Args) -> Self {
        let (at, team) = (world[user].at, world[user].team);
        let cause = Cause { source: Some(user), team, ability: Some(ability), ..Cause::default() };
        Self { cause, from: at, aim: at, args, ..Self::default() }
    }

    /// What it stays aimed at as time passes: the unit, unless the order named a position.
    pub(crate) fn lasting_target(&self) -> Target {
        self.target.filter(|_| !self.exact).map_or(Target::Point(self.aim), Target::Unit)
    }

    /// The share of an effect's amount that is left after `falloff`, unless that is all of it. An amount that follows
    /// from another's outcome has lost its part already.
    #[inline(always)]
    pub(crate) fn share_of(&self, amount: &quarrel_rules::Value) -> Option<Fixed> {
        use quarrel_rules::{Input, Measure};
        (self.fallen_off != 0 && !matches!(amount.input(), Some(Input::Context(Measure::Amount))))
            .then(|| Fixed::ONE - Fixed::from_millionths(self.fallen_off.into()))
    }

    /// The amount of an effect, if that was read at launch.
    #[inline]
    pub(crate) fn read_at_launch(&self, effect: Id<Effect>) -> LaunchAmount {
        match self.rolled.iter().find(|(id, _)| *id == effect) {
            None => LaunchAmount::Unread,
            Some((_, None)) => LaunchAmount::Failed,
            Some((_, Some(amount))) => LaunchAmount::Read(*amount),
        }
    }
}

/// What launching a use left of one effect's amount.
pub(crate) enum LaunchAmount {
    Unread,
    /// Its formula failed.
    Failed,
    Read(Fixed),
}

/// The derived one would copy `rolled` item by item, which costs more than all the rest.
impl Clone for UseContext {
    #[inline]
    fn clone(&self) -> Self {
        let rolled = match self.rolled[..] {
            [only] => SmallVec::from_buf([only]),
            ref all => SmallVec::from_slice(all),
        };
        Self { args: self.args.clone(), rolled, why: self.why.clone(), ..*self }
    }
}
