//! Keeping a fraction while its whole changes. Whatever a roll or a formula decided stays.

use std::collections::BTreeMap;

use quarrel_rules::{Ability, Adjusted, Fixed, Name, Ticks, Value};
use serde::{Deserialize, Serialize};

use crate::ability::numbers;
use crate::{UseContext, World};

/// What the last reloads rounded, by a description of the pool or timer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Roundings(BTreeMap<Name, Rounded>);

impl Roundings {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }
}

/// What a pool or a timer was before a reload rounded it, so that a typo and its correction lose
/// nothing. It counts for as long as the value is still `stored`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Rounded {
    part: Fixed,
    whole: Fixed,
    stored: Fixed,
    /// For a timer, the tick that `part` was counted from.
    from: Ticks,
}

/// One of an ability's numbers in `world`, unless it is a roll or a formula.
pub(crate) fn number_of(
    world: &World,
    context: &UseContext,
    adjusted: Option<Adjusted>,
    of: impl Fn(&Ability) -> Option<&Value>,
) -> Option<Fixed> {
    let ability = &world.rules[context.cause.ability?];
    let base = numbers::peek(world, of(ability)?, context)?;
    Some(adjusted.map_or(base, |what| numbers::adjusted(world, what, ability, context, base)))
}

/// Fits what is in play to new numbers.
pub(crate) struct Fitter<'a> {
    pub old: &'a World,
    roundings: Roundings,
}

impl<'a> Fitter<'a> {
    pub(super) fn new(old: &'a World) -> Self {
        Self { old, roundings: Roundings::default() }
    }

    pub(super) fn finish(self) -> Roundings {
        self.roundings
    }

    /// `stored - from` keeps its share of a whole that changes from the first of `wholes` to the
    /// second. `round` makes it storable.
    pub fn scale(
        &mut self,
        key: impl Fn() -> String,
        stored: Fixed,
        from: Ticks,
        wholes: Option<(Fixed, Fixed)>,
        round: impl Fn(Fixed) -> Fixed,
    ) -> Fixed {
        // A wait that counts turns keeps those that it has left.
        if crate::turns::turns_left(stored.count()).is_some() && from > 0 {
            return stored;
        }
        let earlier = &self.old.roundings.0;
        let memo = if earlier.is_empty() { None } else { earlier.get(&*key()) };
        let memo = memo.filter(|memo| memo.stored == stored);
        let Some((old, new)) = wholes.filter(|(old, new)| old != new) else {
            if let Some(memo) = memo {
                self.roundings.0.insert(key().into(), *memo);
            }
            return stored;
        };
        let (part, whole) = match memo {
            Some(memo) if memo.from == from => (memo.part, memo.whole),
            Some(memo) => {
                let elapsed = Fixed::from(from) - memo.from.into();
                (memo.part.scaled(old, memo.whole).unwrap_or_default() - elapsed, old)
            }
            None => (stored - from.into(), old),
        };
        let Some(scaled) = part.scaled(new, whole).filter(|_| part > Fixed::ZERO) else {
            return stored;
        };
        let stored = round(scaled.max(Fixed::ZERO)) + from.into();
        self.roundings.0.insert(key().into(), Rounded { part, whole, stored, from });
        stored
    }

    /// A deadline in whole ticks, which stays after the present one.
    pub fn deadline(
        &mut self,
        key: impl Fn() -> String,
        deadline: Ticks,
        wholes: Option<(Fixed, Fixed)>,
    ) -> Ticks {
        let whole_ticks = |left: Fixed| Fixed::whole(left.ceil().max(1));
        self.scale(key, deadline.into(), self.old.tick(), wholes, whole_ticks).count()
    }

    /// The last tick of something that had no end, and now has a duration.
    pub fn end_from_now(&self, duration: Fixed) -> Ticks {
        self.old.tick().saturating_add(duration.count().max(1))
    }
}
