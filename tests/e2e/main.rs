//! End-to-end tests: they run the built binary, or the library over the shipped content.

mod archery;
mod shipped;
mod support;
