//! Joining the shards of a study.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::shard_files::text_of;
use super::study::FORMAT;
use super::tally::Sum;
use super::{Shard, Study};

/// How many missing shards an error lists.
const MOST_LISTED: usize = 20;

/// Why some files are not the shards of one study.
#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("there are no shards")]
    NoShards,
    #[error("no shards were found in {}", .0.display())]
    NoneFound(PathBuf),
    #[error("{}: {error}", file.display())]
    Unreadable { file: PathBuf, error: ShardError },
    #[error("{} and {} differ in their {what}", first.display(), other.display())]
    Mismatch { first: PathBuf, other: PathBuf, what: &'static str },
    #[error("{} and {} are both shard {shard}", first.display(), other.display())]
    Duplicate { first: PathBuf, other: PathBuf, shard: Shard },
    #[error("{missing} of {count} shards missing: {}", list(examples))]
    Missing { missing: usize, count: u32, examples: Vec<Shard> },
}

/// Why one file is not a shard.
#[derive(Debug, thiserror::Error)]
pub enum ShardError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is not the whole output of `balance --shard`: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it has version {0}, and this program reads {FORMAT}")]
    Version(u32),
    #[error("it is damaged: its numbers do not agree")]
    Damaged,
    #[error(
        "it is UTF-16, as `>` makes in PowerShell, which garbles its names; write it with `--out`"
    )]
    Garbled,
    #[error("it is no file, and no pattern: {}", .0.msg)]
    Pattern(#[from] glob::PatternError),
}

fn list(shards: &[Shard]) -> String {
    shards.iter().map(Shard::to_string).collect::<Vec<_>>().join(", ")
}

/// Joins shards, which must be all of one study, each given once.
pub fn merge(files: &[PathBuf]) -> Result<Study, MergeError> {
    join(files.iter().map(|file| (file, text_of(file))))
}

/// Likewise, given the text of each.
pub fn merge_texts(texts: Vec<String>) -> Result<Study, MergeError> {
    let names = Vec::from_iter((1..=texts.len()).map(|n| PathBuf::from(format!("result {n}"))));
    join(names.iter().zip(texts.into_iter().map(|text| Ok(text.into()))))
}

fn join<'a>(
    mut texts: impl Iterator<Item = (&'a PathBuf, Result<Vec<u8>, ShardError>)>,
) -> Result<Study, MergeError> {
    let open = |file: &PathBuf, text: Result<Vec<u8>, ShardError>| {
        let shard = text.and_then(|text| read(&text));
        shard.map_err(|error| MergeError::Unreadable { file: file.clone(), error })
    };
    let (first, text) = texts.next().ok_or(MergeError::NoShards)?;
    let (mut whole, mut lowest) = open(first, text)?;
    let mut given = BTreeMap::from([(lowest.index, first)]);
    for (other, text) in texts {
        let (mut part, shard) = open(other, text)?;
        if let Some(what) = difference(&whole, &part) {
            return Err(MergeError::Mismatch { first: first.clone(), other: other.clone(), what });
        }
        if let Some(first) = given.insert(shard.index, other) {
            return Err(MergeError::Duplicate {
                first: first.clone(),
                other: other.clone(),
                shard,
            });
        }
        // Paths may be spelt differently on each machine. The lowest shard's are kept.
        if shard.index < lowest.index {
            std::mem::swap(&mut whole, &mut part);
            lowest = shard;
        }
        whole.tallies.add(part.tallies);
    }
    let count = lowest.count;
    let missing = count as usize - given.len();
    if missing > 0 {
        let absent = (1..=count).filter(|index| !given.contains_key(index));
        let examples = absent.take(MOST_LISTED).map(|index| Shard { index, count }).collect();
        return Err(MergeError::Missing { missing, count, examples });
    }
    Ok(Study { share: None, ..whole })
}

/// The first thing that shows two shards to be of different studies.
fn difference(one: &Study, other: &Study) -> Option<&'static str> {
    let count = |study: &Study| study.share.map(|shard| shard.count);
    let hashes =
        |study: &Study| Vec::from_iter(study.variants.iter().map(|it| it.content_hash.clone()));
    let checks = [
        (one.simulation != other.simulation, "version of the simulation"),
        (count(one) != count(other), "number of shards"),
        (one.seeds != other.seeds, "seeds"),
        (one.ticks != other.ticks, "`--ticks`"),
        (hashes(one) != hashes(other), "packs, scenario or settings"),
    ];
    checks.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

/// The study in a shard's file.
fn read(text: &[u8]) -> Result<(Study, Shard), ShardError> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    #[derive(Deserialize)]
    struct Body {
        shard: Study,
    }
    let Head { version } = serde_json::from_slice(text)?;
    if version != FORMAT {
        return Err(ShardError::Version(version));
    }
    let Body { shard: study } = serde_json::from_slice(text)?;
    let is_sound = |shard: &Shard| {
        (1..=shard.count).contains(&shard.index)
            && !study.variants.is_empty()
            && study.tallies.len() == study.variants.len()
            && study.tallies.iter().all(|tally| tally.matches() == shard.size(&study.seeds))
    };
    let shard = study.share.filter(is_sound).ok_or(ShardError::Damaged)?;
    Ok((study, shard))
}
