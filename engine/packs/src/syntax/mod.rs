//! From TOML text to trees whose nodes know where they were written.

pub mod parse;
pub mod spelling;
pub mod tree;
