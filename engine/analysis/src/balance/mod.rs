//! Playing many seeds of a match, under one or more sets of rules, and reporting on them.
//!
//! A match is measured into a tally of whole numbers. Tallies add up the same in any order, so no
//! result depends on threads or shards. Fractions appear only in the [`Report`].

mod measure;
mod merge;
mod report;
mod shard;
mod shard_files;
mod statistics;
mod study;
mod sweep;
mod tally;

pub use self::merge::{MergeError, ShardError, merge, merge_texts};
pub use self::report::{Damage, Figures, Odd, Report};
pub use self::shard::Shard;
pub use self::shard_files::shard_files;
pub use self::statistics::{Rate, Spread};
pub use self::study::{Plan, PlayError, Ruleset, Study, TimeUnit};
pub use self::sweep::{MOST_SWEEP_VALUES, SweepError, sweep_values};
