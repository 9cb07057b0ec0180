//! The values of `--seeds`, `--shard` and `--vary`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Each value is loaded before play begins, and stays in memory.
const MOST_VALUES: usize = 200;
/// How many steps a sweep takes, unless it says or its ends are whole and near.
const STEPS: f64 = 10.0;

pub fn seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let ends = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    let seeds: Range<u64> = ends.ok_or("write two whole numbers, as in `0..1000`")?;
    if seeds.is_empty() { Err("B is left out, so it must be above A") } else { Ok(seeds) }
}

/// Every `count`th seed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1 to `count`.
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// How many of `seeds` are its own.
    pub fn size(self, seeds: &Range<u64>) -> u64 {
        let all = seeds.end.saturating_sub(seeds.start);
        all.saturating_sub(u64::from(self.index - 1)).div_ceil(self.count.into())
    }

    /// One of its own, counted from 0.
    pub fn seed(self, seeds: &Range<u64>, number: u64) -> u64 {
        seeds.start + u64::from(self.index - 1) + number * u64::from(self.count)
    }
}

/// Some schedulers count from 0 and some from 1, so `0/N` is another name for `N/N`.
pub fn shard(text: &str) -> Result<Shard, &'static str> {
    match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
        Some((Ok(0), Ok(count @ 1..))) => Ok(Shard { index: count, count }),
        Some((Ok(index @ 1..), Ok(count))) if index <= count => Ok(Shard { index, count }),
        _ => Err("write it as in `3/8`, with I from 1 to N, or from 0 to N - 1"),
    }
}

/// The values that one field takes in turn.
#[derive(Clone)]
pub struct Sweep {
    pub path: String,
    /// Each as `--set` takes it.
    pub values: Vec<String>,
}

pub fn sweep(text: &str) -> Result<Sweep, String> {
    let parts = text.split_once('=').filter(|(path, _)| !path.is_empty());
    let (path, values) = parts.ok_or("write it as in `ability.shoot.cadence.cooldown=4..8`")?;
    let values: Vec<String> = match values.split_once("..") {
        Some((first, rest)) => {
            let (last, step) = rest.split_once(':').map_or((rest, None), |(b, s)| (b, Some(s)));
            let all = steps(number(first)?, number(last)?, step.map(number).transpose()?)?;
            all.iter().map(f64::to_string).collect()
        }
        None => values.split(',').map(|value| value.trim().into()).collect(),
    };
    match values.len() {
        _ if values.iter().any(String::is_empty) => Err("a value is missing".into()),
        ..=MOST_VALUES => Ok(Sweep { path: path.into(), values }),
        _ => Err(format!("a sweep may have at most {MOST_VALUES} values")),
    }
}

pub fn number(text: &str) -> Result<f64, String> {
    if text.contains(',') {
        return Err(format!("`{text}` has a decimal comma: write a point, as in 1.5"));
    }
    let number = text.trim().parse().ok().filter(|number: &f64| number.abs() < 9e12);
    number.ok_or_else(|| format!("`{text}` is not a number that content can hold"))
}

/// From `first` to `last`, both included. It stops just past the limit.
fn steps(first: f64, last: f64, step: Option<f64>) -> Result<Vec<f64>, &'static str> {
    let span = last - first;
    let step = match step {
        _ if span < 0.0 => return Err("write the lower end first"),
        Some(..1e-6) => return Err("the step must be at least 0.000001"),
        Some(step) => step,
        None if first.fract() != 0.0 || last.fract() != 0.0 => span / STEPS,
        None if span <= 2.0 * STEPS => 1.0,
        None => (span / STEPS).ceil(),
    };
    // Content's numbers have six places. Adding 0 turns -0 into 0.
    let value = |number: usize| ((first + step * number as f64) * 1e6).round() / 1e6 + 0.0;
    let below = (0..=MOST_VALUES).map(value).take_while(|value| *value < last);
    let mut values: Vec<_> = below.chain([last]).collect();
    values.dedup();
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_has_both_of_its_ends() {
        for (text, values) in [
            ("a=4..6", "4 5 6"),
            ("a=3..3", "3"),
            ("a=0..0.3:0.1", "0 0.1 0.2 0.3"),
            ("a=-1..4:2", "-1 1 3 4"),
            ("a=5, 1,2.5", "5 1 2.5"),
            ("a=true,false", "true false"),
            ("a=0..25", "0 3 6 9 12 15 18 21 24 25"),
        ] {
            assert_eq!(sweep(text).unwrap().values.join(" "), values, "{text}");
        }
        assert_eq!(sweep("a=0.5..1.5").unwrap().values.len(), 11);
        for text in
            ["a", "=1..2", "a=2..1", "a=1..2:0", "a=1..nan", "a=0..1e9:1", "a=0..1:1e-9", "a="]
        {
            assert!(sweep(text).is_err(), "{text}");
        }
    }

    #[test]
    fn shards_hold_each_seed_once_whether_counted_from_0_or_1() {
        for (seeds, count, first) in
            [(5..16, 3, 0), (5..16, 3, 1), (0..2, 5, 1), (u64::MAX - 3..u64::MAX, 2, 0)]
        {
            let shards = (first..first + count).map(|i| shard(&format!("{i}/{count}")).unwrap());
            let all = &seeds;
            let mut played: Vec<_> =
                shards.flat_map(|it| (0..it.size(all)).map(move |n| it.seed(all, n))).collect();
            played.sort_unstable();
            assert_eq!(played, Vec::from_iter(seeds));
        }
    }
}
