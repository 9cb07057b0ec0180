//! Decimal fixed-point numbers, so that what a designer types is exact.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const SCALE: i64 = 1_000_000;
/// An `f64` holds every whole number up to this, and no fraction beyond it.
const EXACT: u64 = 1 << 53;

/// A number with six decimal places. Arithmetic saturates.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fixed(i64);

/// How to make a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Round {
    /// Toward minus infinity.
    Down,
    /// To the nearest, with halves going up.
    Nearest,
    /// Toward plus infinity.
    Up,
}

impl Fixed {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(SCALE);
    pub const MAX: Self = Self(i64::MAX);

    pub const fn from_millionths(millionths: i64) -> Self {
        Self(millionths)
    }

    pub const fn millionths(self) -> i64 {
        self.0
    }

    #[inline]
    pub const fn whole(number: i64) -> Self {
        Self(number.saturating_mul(SCALE))
    }

    /// Rounds to six places. `None` for NaN and infinity.
    #[inline]
    pub fn from_f64(number: f64) -> Option<Self> {
        // Scaling only the fraction keeps large whole numbers exact.
        let whole = number as i64;
        let fraction = if number.abs() < EXACT as f64 { number - whole as f64 } else { 0.0 };
        let fraction = Self(quarrel_space::rounded(fraction * SCALE as f64).into());
        number.is_finite().then(|| Self::whole(whole) + fraction)
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        let too_large = self.0.unsigned_abs() > EXACT;
        if too_large && self.is_whole() {
            self.floor() as f64
        } else {
            self.0 as f64 / SCALE as f64
        }
    }

    pub const fn is_whole(self) -> bool {
        self.0 % SCALE == 0
    }

    #[inline]
    pub const fn floor(self) -> i64 {
        self.0.div_euclid(SCALE)
    }

    #[inline]
    pub const fn ceil(self) -> i64 {
        self.floor() + !self.is_whole() as i64
    }

    /// Rounded down, and clamped to what a count of ticks or items can hold.
    #[inline]
    pub fn count(self) -> u32 {
        self.floor().clamp(0, u32::MAX.into()) as u32
    }

    #[inline]
    pub fn rounded(self, round: Option<Round>) -> Self {
        match round {
            None => self,
            Some(Round::Down) => Self::whole(self.floor()),
            Some(Round::Nearest) => Self::whole((self + Self(SCALE / 2)).floor()),
            Some(Round::Up) => Self::whole(self.ceil()),
        }
    }

    pub fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// `self * numerator / denominator`, rounded down once. `None` if the denominator is 0.
    #[inline]
    pub fn scaled(self, numerator: Self, denominator: Self) -> Option<Self> {
        // Dividing 128 bits is a call into a library.
        if let Some(product) = self.0.checked_mul(numerator.0).filter(|_| denominator.0 > 0) {
            return Some(Self(product.div_euclid(denominator.0)));
        }
        let product = i128::from(self.0) * i128::from(numerator.0);
        product.checked_div_euclid(denominator.0.into()).map(Self::saturated)
    }

    fn saturated(millionths: i128) -> Self {
        Self(millionths.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }
}

impl From<u32> for Fixed {
    #[inline]
    fn from(number: u32) -> Self {
        Self::whole(number.into())
    }
}

impl Add for Fixed {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Fixed {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Neg for Fixed {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl AddAssign for Fixed {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Fixed {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Rounds to the nearest millionth, with halves going away from zero.
impl Mul for Fixed {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        let product = i128::from(self.0) * i128::from(other.0);
        let half = i128::from(SCALE / 2) * product.signum();
        match i64::try_from(product + half) {
            Ok(small) => Self(small / SCALE),
            Err(_) => Self::saturated((product + half) / i128::from(SCALE)),
        }
    }
}

impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let (size, scale) = (self.0.unsigned_abs(), SCALE.unsigned_abs());
        let text = format!("{sign}{}.{:06}", size / scale, size % scale);
        f.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl fmt::Debug for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A plain number in text formats, and exact millionths in binary ones.
impl Serialize for Fixed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (serializer.is_human_readable(), self.is_whole()) {
            (false, _) => serializer.serialize_i64(self.0),
            (true, true) => serializer.serialize_i64(self.floor()),
            (true, false) => serializer.serialize_f64(self.to_f64()),
        }
    }
}

impl<'de> Deserialize<'de> for Fixed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_f64(Number)
        } else {
            i64::deserialize(deserializer).map(Self)
        }
    }
}

struct Number;

impl de::Visitor<'_> for Number {
    type Value = Fixed;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_i64<E>(self, number: i64) -> Result<Fixed, E> {
        Ok(Fixed::whole(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Fixed, E> {
        Ok(Fixed::whole(number.try_into().unwrap_or(i64::MAX)))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Fixed, E> {
        Fixed::from_f64(number).ok_or_else(|| E::custom("a number must be finite"))
    }
}

impl JsonSchema for Fixed {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Number".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn n(number: f64) -> Fixed {
        Fixed::from_f64(number).unwrap()
    }

    #[test]
    fn decimals_are_exact() {
        assert_eq!(n(20.0) * n(1.15), Fixed::whole(23));
        assert_eq!(n(1.33) + n(1.33) + n(1.33), n(3.99));
        assert_eq!(n(-0.25).to_string(), "-0.25");
        assert_eq!(n(100.0).to_string(), "100");
        assert_eq!(n(9e12).to_f64(), 9e12);
    }

    #[test]
    fn overflow_saturates_and_non_numbers_are_refused() {
        assert_eq!(n(1e12) * n(1e12), Fixed::MAX);
        assert_eq!(Fixed::MAX + Fixed::ONE, Fixed::MAX);
        assert_eq!(n(1e300), Fixed::MAX);
        assert_eq!(Fixed::from_f64(f64::NAN), None);
        assert_eq!(Fixed::from_f64(f64::INFINITY), None);
    }

    #[test]
    fn rounding_on_both_sides_of_zero() {
        for (number, down, nearest, up) in [(2.5, 2, 3, 3), (-2.5, -3, -2, -2), (4.0, 4, 4, 4)] {
            let got = [Round::Down, Round::Nearest, Round::Up].map(|r| n(number).rounded(Some(r)));
            assert_eq!(got, [down, nearest, up].map(Fixed::whole), "{number}");
        }
    }
}
