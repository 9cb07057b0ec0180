//! The arithmetic of forecasts.

use quarrel_rules::Fixed;

/// The values that a number can come to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Spread {
    pub least: Fixed,
    pub most: Fixed,
    pub mean: Fixed,
}

impl Spread {
    pub fn exactly(number: Fixed) -> Self {
        Self { least: number, most: number, mean: number }
    }

    pub fn is_certain(self) -> bool {
        self.least == self.most
    }

    /// After a change that only rises, or only falls.
    pub fn map(self, change: impl Fn(Fixed) -> Fixed) -> Self {
        if self.is_certain() {
            return Self::exactly(change(self.least));
        }
        let (low, high) = (change(self.least), change(self.most));
        self.between(Self::exactly(low), Self::exactly(high))
    }

    /// What it becomes, given what its two ends do. The mean keeps its place between them.
    pub fn between(self, low: Self, high: Self) -> Self {
        let rise = (high.mean - low.mean).scaled(self.mean - self.least, self.most - self.least);
        Self {
            least: low.least.min(high.least),
            most: low.most.max(high.most),
            mean: low.mean + rise.unwrap_or_default(),
        }
    }
}

/// What something does to one unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Odds {
    /// That it hits.
    pub chance: Fixed,
    /// The damage if it does.
    pub least: Fixed,
    pub most: Fixed,
    /// The mean damage, with a miss counted as none.
    pub expected: Fixed,
}

impl Odds {
    pub(super) fn surely(Spread { least, most, mean }: Spread) -> Self {
        Self { chance: Fixed::ONE, least, most, expected: mean }
    }

    /// If it takes place only by a chance.
    pub(super) fn by_chance(self, chance: Fixed) -> Self {
        Self { chance: self.chance * chance, expected: self.expected * chance, ..self }
    }

    /// With something else, which does not depend on it.
    pub(super) fn and(self, other: Self) -> Self {
        if self.chance == Fixed::ZERO || other.chance == Fixed::ZERO {
            // A shot that cannot hit still says what it would deal.
            return std::cmp::max_by_key(self, other, |it| (it.chance, it.most));
        }
        let least = match (self.chance == Fixed::ONE, other.chance == Fixed::ONE) {
            (true, true) => self.least + other.least,
            (true, false) => self.least,
            (false, true) => other.least,
            (false, false) => self.least.min(other.least),
        };
        let chance = Fixed::ONE - (Fixed::ONE - self.chance) * (Fixed::ONE - other.chance);
        Self {
            chance,
            least,
            most: self.most + other.most,
            expected: self.expected + other.expected,
        }
    }

    /// One of several, which are all as likely.
    pub(super) fn one_of(all: &[Self]) -> Self {
        if let [only] = all {
            return *only;
        }
        let mean = |part: fn(&Self) -> Fixed| {
            let sum = all.iter().map(part).fold(Fixed::ZERO, |sum, each| sum + each);
            sum.scaled(Fixed::ONE, Fixed::whole(all.len() as i64)).unwrap_or_default()
        };
        let hits = all.iter().filter(|it| it.chance > Fixed::ZERO);
        Self {
            chance: mean(|it| it.chance),
            least: hits.clone().map(|it| it.least).min().unwrap_or_default(),
            most: hits.map(|it| it.most).max().unwrap_or_default(),
            expected: mean(|it| it.expected),
        }
    }
}
