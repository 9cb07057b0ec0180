//! Questions about content that are answered by loading or playing it: how balanced a match is,
//! what a mod changes, whether a pack's tests pass, and where its scripts spend their time.
//!
//! Each answer is plain data, and long work reports its progress to a callback. Nothing here knows
//! of a terminal. This crate is internal to Quarrel, and may change in any release.

#![warn(clippy::print_stdout, clippy::print_stderr)]

pub mod balance;
pub mod diff;
pub mod pack_tests;
pub mod profile;
pub mod shell;
