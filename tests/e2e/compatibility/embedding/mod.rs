//! Programs written from the manual of release 0.1.0, which name only `quarrel_host`.
//!
//! These files are frozen. If one stops compiling or passing, so has a user's program: mend the
//! engine, and not the file.

mod example;
mod snippet;
mod table;
