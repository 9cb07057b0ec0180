//! A pack's pictures, sounds and sheets as files. `art` joins them to definitions.

mod pictures;
mod sounds;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use quarrel_rules::Limits;
use serde::{Deserialize, Serialize};

use crate::source::folder::{decode, is_content, is_hidden};

/// A file at `replaces/PACK/PATH` is used in place of that pack's.
pub const REPLACES: &str = "replaces/";

/// By path within the pack.
pub type Assets = BTreeMap<String, Asset>;

/// One file. Replays store all but its bytes, so its fields are a format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asset {
    /// BLAKE3, in hex. It is empty if the file was not read.
    pub hash: String,
    pub facts: Facts,
    #[serde(skip)]
    pub bytes: Option<Arc<[u8]>>,
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.facts == other.facts
    }
}

/// All that loading needs to know of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Facts {
    Picture {
        format: Format,
        width: u32,
        height: u32,
    },
    Sound {
        format: Format,
    },
    /// The JSON that Aseprite writes beside a sheet.
    Sheet {
        text: Arc<str>,
    },
    /// Why it cannot be used, as the rest of a sentence about it.
    Faulty {
        reason: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Png,
    Webp,
    Svg,
    Ogg,
    Wav,
}

/// What a file's ending says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sort {
    Picture,
    Sound,
    Sheet,
}

impl Sort {
    pub fn of(path: &str) -> Option<Self> {
        match &*path.rsplit_once('.')?.1.to_ascii_lowercase() {
            "png" | "webp" | "svg" => Some(Self::Picture),
            "ogg" | "wav" => Some(Self::Sound),
            "json" => Some(Self::Sheet),
            _ => None,
        }
    }
}

/// Whether the file at `path` within a pack may be an asset.
pub fn is_asset(path: &str) -> bool {
    Sort::of(path).is_some() && !is_content(path) && !path.split('/').any(is_hidden)
}

impl Asset {
    /// `None` for JSON that is no sheet, and so no part of the pack.
    pub(crate) fn new(path: &str, bytes: Arc<[u8]>, limits: &Limits) -> Option<Self> {
        let sort = Sort::of(path)?;
        if sort == Sort::Sheet && !bytes.windows(8).any(|part| part == b"\"frames\"") {
            return None;
        }
        if bytes.len() as u64 > limits.file_bytes {
            let most = limits.file_bytes;
            return Some(Self::unread(format!("is larger than the limit of {most} bytes")));
        }
        // Text is the same file with any line endings, as a pack's other text is.
        let is_text = sort == Sort::Sheet || path.to_ascii_lowercase().ends_with(".svg");
        let text = is_text.then(|| decode(path, &bytes, limits).ok()).flatten();
        let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes().into());
        let facts = match (sort, text) {
            _ if bytes.is_empty() => Err("is empty".into()),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Err("is only a pointer of Git LFS: run `git lfs pull`".into())
            }
            (Sort::Sheet, Some(text)) => Ok(Facts::Sheet { text }),
            (_, Some(text)) => pictures::svg(&text),
            _ if is_text => Err("is not UTF-8 text".into()),
            (Sort::Sound, _) => sounds::probe(&bytes),
            _ => pictures::raster(&bytes),
        };
        let facts = facts.unwrap_or_else(|reason| Facts::Faulty { reason });
        Some(Self { hash: blake3::hash(&bytes).to_string(), facts, bytes: Some(bytes) })
    }

    /// Reads no more of a file than the limit.
    pub(crate) fn read(file: &Path, path: &str, limits: &Limits) -> Option<Self> {
        let (mut bytes, most) = (Vec::new(), limits.file_bytes.saturating_add(1));
        match std::fs::File::open(file).and_then(|it| it.take(most).read_to_end(&mut bytes)) {
            Ok(_) => Self::new(path, bytes.into(), limits),
            Err(error) => Some(Self::unread(format!("cannot be read: {error}"))),
        }
    }

    pub(crate) fn unread(reason: String) -> Self {
        Self { hash: String::new(), facts: Facts::Faulty { reason }, bytes: None }
    }

    /// A picture's width and height.
    pub(crate) fn size(&self) -> Option<[u32; 2]> {
        let Facts::Picture { width, height, .. } = self.facts else { return None };
        Some([width, height])
    }

    /// What to serve it as. A sheet's JSON and a faulty file are never served.
    pub fn media_type(&self) -> Option<&'static str> {
        let (Facts::Picture { format, .. } | Facts::Sound { format }) = self.facts else {
            return None;
        };
        Some(match format {
            Format::Png => "image/png",
            Format::Webp => "image/webp",
            Format::Svg => "image/svg+xml",
            Format::Ogg => "audio/ogg",
            Format::Wav => "audio/wav",
        })
    }
}

/// Each path with its hash. A file that was not read is in no hash and no bundle.
pub(crate) fn hashes(assets: &Assets) -> impl Iterator<Item = [&str; 2]> {
    assets.iter().filter(|(_, it)| !it.hash.is_empty()).map(|(path, it)| [&**path, &*it.hash])
}

/// Where `relative` leads from the file at `from`, unless that is out of the pack.
pub(crate) fn beside(from: &str, relative: &str) -> Option<String> {
    let mut steps: Vec<_> = from.split('/').collect();
    steps.pop();
    for step in relative.split(['/', '\\']) {
        match step {
            "" => return None,
            "." => {}
            ".." => _ = steps.pop()?,
            name => steps.push(name),
        }
    }
    Some(steps.join("/"))
}

const CUT_SHORT: &str = "is damaged: it ends too soon";
