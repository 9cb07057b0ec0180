//! The values of `--seeds`, `--shard` and `--vary`.

use std::ops::Range;

use quarrel_analysis::balance::{MOST_SWEEP_VALUES, Shard, sweep_values};

pub fn seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let ends = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    let seeds: Range<u64> = ends.ok_or("write two whole numbers, as in `0..1000`")?;
    if seeds.is_empty() { Err("B is left out, so it must be above A") } else { Ok(seeds) }
}

pub fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text.split_once('/').and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
    let shard = numbers.and_then(|(index, count)| Shard::new(index, count));
    shard.ok_or("write it as in `3/8`, with I from 1 to N, or from 0 to N - 1")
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
            let all = sweep_values(number(first)?, number(last)?, step.map(number).transpose()?);
            all.map_err(|error| error.to_string())?.iter().map(f64::to_string).collect()
        }
        None => values.split(',').map(|value| value.trim().into()).collect(),
    };
    match values.len() {
        _ if values.iter().any(String::is_empty) => Err("a value is missing".into()),
        ..=MOST_SWEEP_VALUES => Ok(Sweep { path: path.into(), values }),
        _ => Err(format!("a sweep may have at most {MOST_SWEEP_VALUES} values")),
    }
}

pub fn number(text: &str) -> Result<f64, String> {
    if text.contains(',') {
        return Err(format!("`{text}` has a decimal comma: write a point, as in 1.5"));
    }
    let number = text.trim().parse().ok().filter(|number: &f64| number.abs() < 9e12);
    number.ok_or_else(|| format!("`{text}` is not a number that content can hold"))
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
}
