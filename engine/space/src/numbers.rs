//! Arithmetic that hot loops need, and that the standard library does more slowly or not at all.

/// The places of a word's set bits, lowest first.
#[inline]
pub fn bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(lowest)
    })
}

/// `f64::round`, which MinGW gets wrong just below a half.
pub use libm::round;

/// `round(number) as i32`, with no call.
#[inline]
pub fn rounded(number: f64) -> i32 {
    let whole = number as i32;
    let rest = number - f64::from(whole);
    whole.saturating_add(i32::from(rest >= 0.5) - i32::from(rest <= -0.5))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_that_of_libm() {
        let edges = [0.0, 0.5, 1.5, 2.5, 1e9 + 0.5, 2_147_483_647.5, 1e30, f64::INFINITY, f64::NAN];
        for near in edges.into_iter().flat_map(|it: f64| [it.next_down(), it, it.next_up()]) {
            assert_eq!([near, -near].map(rounded), [near, -near].map(|it| round(it) as i32));
        }
    }

    #[test]
    fn bits_come_lowest_first() {
        assert_eq!(Vec::from_iter(bits(1 << 63 | 0b101)), [0, 2, 63]);
        assert_eq!(bits(0).next(), None);
    }
}
