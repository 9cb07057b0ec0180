//! Vectors and compass bearings on the plane.

use std::ops::{Add, Mul, Sub};

use crate::Point;

/// How many of a [`Point`]'s units make a metre on the plane. Positions are stored to a tenth of a
/// millimetre, so that they compare, hash and print exactly, as cells do.
pub const PER_METRE: i32 = 10_000;

/// A place or a displacement, in metres. `y` grows downward.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec2 {
    pub x: f64,
    pub y: f64,
}

impl Vec2 {
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// One metre along a compass bearing: 0 is up, and 90 is right.
    pub fn along(degrees: f64) -> Self {
        let (sin, cos) = libm::sincos(degrees.to_radians());
        Self::new(sin, -cos)
    }

    /// Its compass bearing, from 0 up to 360.
    pub fn bearing(self) -> f64 {
        let degrees = libm::atan2(self.x, 0.0 - self.y).to_degrees();
        if degrees < 0.0 { (degrees + 360.0) % 360.0 } else { degrees }
    }

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// Above 0 if `other` points to its right.
    #[inline]
    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// Turned a quarter to the right.
    #[inline]
    pub fn right(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// Turned to the right by so many radians.
    pub fn turned(self, radians: f64) -> Self {
        let (sin, cos) = libm::sincos(radians);
        self * cos + self.right() * sin
    }

    /// Shortened to `most`, if it is longer.
    #[inline]
    pub fn at_most(self, most: f64) -> Self {
        if self.dot(self) > most * most { self * (most / self.length()) } else { self }
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// One metre in its direction, if it has one.
    #[inline]
    pub fn unit(self) -> Option<Self> {
        let length = self.length();
        (length > 1e-9).then(|| Self::new(self.x / length, self.y / length))
    }

    /// The nearest point. Far ones saturate.
    #[inline]
    pub fn point(self) -> Point {
        let stored = |metres: f64| crate::rounded(metres * f64::from(PER_METRE));
        Point::new(stored(self.x), stored(self.y))
    }
}

impl From<Point> for Vec2 {
    #[inline]
    fn from(point: Point) -> Self {
        let metres = |stored: i32| f64::from(stored) / f64::from(PER_METRE);
        Self::new(metres(point.x), metres(point.y))
    }
}

impl Add for Vec2 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Vec2 {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}
