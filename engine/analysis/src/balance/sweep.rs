//! The values that a number takes in a sweep.

/// Each value is loaded before play begins, and stays in memory.
pub const MOST_SWEEP_VALUES: usize = 200;
/// How many steps a sweep takes, unless it says or its ends are whole and near.
const STEPS: f64 = 10.0;

/// Why a range cannot be swept.
#[derive(Debug, thiserror::Error)]
pub enum SweepError {
    #[error("write the lower end first")]
    Backwards,
    #[error("the step must be at least 0.000001")]
    StepTooSmall,
    #[error("a sweep may have at most {MOST_SWEEP_VALUES} values")]
    TooManyValues,
}

/// From `first` to `last`, both included.
pub fn sweep_values(first: f64, last: f64, step: Option<f64>) -> Result<Vec<f64>, SweepError> {
    let span = last - first;
    let step = match step {
        _ if span < 0.0 => return Err(SweepError::Backwards),
        Some(..1e-6) => return Err(SweepError::StepTooSmall),
        Some(step) => step,
        None if first.fract() != 0.0 || last.fract() != 0.0 => span / STEPS,
        None if span <= 2.0 * STEPS => 1.0,
        None => (span / STEPS).ceil(),
    };
    // Content's numbers have six places. Adding 0 turns -0 into 0.
    let value = |number: usize| ((first + step * number as f64) * 1e6).round() / 1e6 + 0.0;
    let below = (0..=MOST_SWEEP_VALUES).map(value).take_while(|value| *value < last);
    let mut values: Vec<_> = below.chain([last]).collect();
    values.dedup();
    if values.len() > MOST_SWEEP_VALUES { Err(SweepError::TooManyValues) } else { Ok(values) }
}
