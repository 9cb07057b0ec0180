//! The sets of sources in a file. Only the one in use is kept in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_packs::Sources;

use super::file::ChunkFile;
use super::index::Set;
use super::stored::StoredSources;
use crate::{Content, Error, Limits};

/// Reads sets. It keeps the texts of the last, which the next mostly shares.
#[derive(Default)]
pub struct SetReader {
    texts: BTreeMap<usize, Arc<str>>,
    keeps_all: bool,
}

impl SetReader {
    /// For one who keeps every set. No text is then in memory twice.
    pub fn keeping_all() -> Self {
        Self { keeps_all: true, ..Self::default() }
    }

    pub fn read(
        &mut self,
        file: &ChunkFile,
        sets: &[Set],
        number: usize,
    ) -> Result<Sources, Error> {
        let own =
            sets.get(number).ok_or_else(|| Error::Stored("a set of sources is missing".into()))?;
        let missing = || own.head.damaged("a file is missing");
        let stored: StoredSources = file.body(&own.head)?.value()?;
        let (needed, mut texts) = (stored.text_numbers(), BTreeMap::new());
        for &text in &needed {
            if let Some(known) = self.texts.get(&text) {
                texts.insert(text, known.clone());
            } else if !texts.contains_key(&text) {
                let place = sets[..=number].partition_point(|set| set.texts <= text);
                let holder = sets[..=number].get(place).ok_or_else(missing)?;
                let held = match place == number {
                    true => stored.texts.clone(),
                    false => file.body(&holder.head)?.value::<StoredSources>()?.texts,
                };
                let numbered = (0..holder.texts).rev().zip(held.into_iter().rev());
                texts.extend(numbered.filter(|(text, _)| self.keeps_all || needed.contains(text)));
            }
        }
        match self.keeps_all {
            true => self.texts.extend(texts),
            false => self.texts = texts,
        }
        stored.into_sources(&self.texts).ok_or_else(missing)
    }
}

/// Stored files share their texts, so a small replay could hold a pack of any size.
pub(super) fn load(sources: &Sources, limits: &Limits) -> Result<Content, Error> {
    for pack in sources.packs.iter().skip(1) {
        if pack.files.values().map(|text| text.len() as u64).sum::<u64>() > limits.pack_bytes {
            let (name, most) = (&pack.name, limits.pack_bytes);
            return Err(Error::Stored(format!("the pack `{name}` is larger than {most} bytes")));
        }
    }
    let packs = sources.packs.iter().map(|pack| &pack.files);
    let all = packs.chain(sources.players.iter().map(|player| &player.files));
    let bytes: u64 = all.flat_map(|files| files.values()).map(|text| text.len() as u64).sum();
    // The built-in pack is among them, and a low limit is not meant for that.
    let most = limits.pack_bytes.max(Limits::default().pack_bytes).saturating_mul(2);
    if bytes > most {
        return Err(Error::Stored(format!("its packs and programs are larger than {most} bytes")));
    }
    Content::from_sources(sources.clone(), limits.clone())
}
