//! End-to-end tests: they run the built binary, or the library over the shipped content.

mod archery;
mod runes;
mod shipped;
mod support;
