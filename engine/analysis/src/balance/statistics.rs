//! Estimates from counts. Each is rounded to six places.

use serde::Serialize;

/// The standard deviations either side that cover 95%.
const Z: f64 = 1.959_964;

/// A share of matches, or a change in one, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

/// 0 where there is nothing to divide by.
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { round(part / whole) } else { 0.0 }
}

fn round(number: f64) -> f64 {
    (number * 1e6).round() / 1e6 + 0.0
}

impl Rate {
    /// By Wilson's score interval, which stays sound near 0 and 1.
    pub fn of(count: u64, matches: u64) -> Self {
        let (count, n) = (count as f64, matches as f64);
        let centre = (count + Z * Z / 2.0) / (n + Z * Z);
        let reach = Z * (count * (n - count) / n.max(1.0) + Z * Z / 4.0).sqrt() / (n + Z * Z);
        Self { rate: ratio(count, n), low: round(centre - reach), high: round(centre + reach) }
    }

    /// The change between two plays of the same seeds, by Agresti and Min's interval for pairs.
    pub fn change(gained: u64, lost: u64, matches: u64) -> Self {
        let (gained, lost, n) = (gained as f64, lost as f64, matches as f64 + 2.0);
        let net = gained - lost;
        let reach = Z * (gained + lost + 1.0 - net * net / n).sqrt();
        let end = |end: f64| ratio(end, n).clamp(-1.0, 1.0);
        Self { rate: ratio(net, matches as f64), low: end(net - reach), high: end(net + reach) }
    }

    /// Whether chance alone is unlikely to explain a change.
    pub fn is_clear(self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }
}

/// Some lengths of time, in seconds or in rounds.
#[derive(Debug, PartialEq, Serialize)]
pub struct Spread {
    pub count: u64,
    pub mean: f64,
    pub min: f64,
    pub median: f64,
    pub max: f64,
    /// How many there are of each length, shortest first.
    #[serde(skip)]
    pub counts: Vec<(f64, u64)>,
}

impl Spread {
    /// From how many lasted each number of ticks, in rising order.
    pub fn of(ticks: impl Iterator<Item = (u32, u64)>, ticks_per_second: f64) -> Self {
        let counts: Vec<_> =
            ticks.map(|(ticks, n)| (f64::from(ticks) / ticks_per_second, n)).collect();
        let count = counts.iter().fold(0_u64, |sum, (_, n)| sum.saturating_add(*n));
        let nth = |mut rank: u64| {
            for &(seconds, n) in &counts {
                if rank < n {
                    return seconds;
                }
                rank -= n;
            }
            0.0
        };
        let last = count.saturating_sub(1);
        Self {
            count,
            mean: ratio(counts.iter().map(|(seconds, n)| seconds * *n as f64).sum(), count as f64),
            min: round(nth(0)),
            median: round(nth(last / 2).midpoint(nth(count / 2))),
            max: round(nth(last)),
            counts,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Wilson's ends are the two shares from which the count lies `Z` standard deviations away.
    #[test]
    fn an_interval_ends_where_the_count_becomes_unlikely() {
        for (count, matches) in [(1, 10), (50, 100), (480, 1000), (19, 20)] {
            let (Rate { rate, low, high }, n) = (Rate::of(count, matches), matches as f64);
            for (end, side) in [(low, 1.0), (high, -1.0)] {
                let deviations = (rate - end) / (end * (1.0 - end) / n).sqrt();
                assert!((deviations - side * Z).abs() < 1e-3, "{count} of {matches}");
            }
        }
        assert_eq!((Rate::of(0, 7).low, Rate::of(7, 7).high), (0.0, 1.0));
    }

    #[test]
    fn a_change_is_clear_only_when_the_seeds_that_differ_lean_one_way() {
        for (gained, lost, clear) in [(0, 0, false), (30, 28, false), (12, 0, true), (2, 20, true)]
        {
            assert_eq!(Rate::change(gained, lost, 100).is_clear(), clear, "{gained}, {lost}");
        }
    }

    #[test]
    fn the_median_of_an_even_count_lies_between_the_middle_two() {
        let Spread { mean, min, median, max, .. } =
            Spread::of([(10, 2), (30, 1), (90, 1)].into_iter(), 10.0);
        assert_eq!([mean, min, median, max], [3.5, 1.0, 2.0, 9.0]);
    }
}
