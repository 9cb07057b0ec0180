//! Keeping a fraction while its whole changes. Whatever a roll or a formula decided stays.

use std::collections::BTreeMap;

use quarrel_rules::{Ability, Adjusted, Fixed, Name, Tick, Value};
use serde::{Deserialize, Serialize};

use crate::Scope;
use crate::world::World;

/// What a pool or a timer was before a reload rounded it, so that a typo and its correction lose
/// nothing. It counts for as long as the value is still `stored`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rescaled {
    part: Fixed,
    whole: Fixed,
    stored: Fixed,
    /// For a timer, the tick that `part` was counted from.
    from: Tick,
}

/// Fits what is alive to new numbers.
pub(super) struct Fitter<'a> {
    pub old: &'a World,
    pub memos: BTreeMap<Name, Rescaled>,
}

/// One of an ability's numbers in `world`, unless it is a roll or a formula.
pub(super) fn number(
    world: &World,
    scope: &Scope,
    adjusted: Option<Adjusted>,
    of: impl Fn(&Ability) -> Option<&Value>,
) -> Option<Fixed> {
    let ability = &world.rules[scope.cause.ability?];
    let base = world.peek(of(ability)?, scope)?;
    Some(adjusted.map_or(base, |what| world.adjusted(what, ability, scope, base)))
}

impl Fitter<'_> {
    /// `stored - from` keeps its share of a whole that changes. `round` makes it storable.
    pub(super) fn scale(
        &mut self,
        key: impl Fn() -> String,
        (stored, from): (Fixed, Tick),
        wholes: Option<(Fixed, Fixed)>,
        round: impl Fn(Fixed) -> Fixed,
    ) -> Fixed {
        let memos = &self.old.state.rescaled;
        let memo = (!memos.is_empty())
            .then(|| memos.get(&*key()))
            .flatten()
            .filter(|m| m.stored == stored);
        let Some((old, new)) = wholes.filter(|(old, new)| old != new) else {
            self.memos.extend(memo.map(|memo| (key().into(), *memo)));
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
        self.memos.insert(key().into(), Rescaled { part, whole, stored, from });
        stored
    }

    /// A deadline in whole ticks, which stays after the present one.
    pub(super) fn deadline(
        &mut self,
        key: impl Fn() -> String,
        deadline: Tick,
        wholes: Option<(Fixed, Fixed)>,
    ) -> Tick {
        let whole_ticks = |left: Fixed| Fixed::whole(left.ceil().max(1));
        self.scale(key, (deadline.into(), self.old.tick()), wholes, whole_ticks).count()
    }
}
