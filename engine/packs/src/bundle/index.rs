//! The list of a bundle's files with their hashes, and the signature over that list.

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::archive::{Archive, MOST_ENTRIES, plain_path};
use super::contents::Entries;
use super::keys::{PublicKey, SecretKey};
use crate::typed::programs::quoted;

pub const INDEX: &str = ".bundle/index.toml";
pub const SIGNATURE: &str = ".bundle/signature.toml";

/// The version of the format.
const FORMAT: u32 = 1;
/// More than a line of the index has.
const TOKENS_PER_ENTRY: usize = 8;
/// Signed before the index, so that a signature made for anything else fits no bundle.
const PURPOSE: &[u8] = b"quarrel bundle\n";

#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

#[derive(Deserialize)]
struct Index {
    files: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Signed {
    key: String,
    signature: String,
}

/// Written by hand, so that no new version of a library can change a bundle's bytes.
pub fn write(entries: &Entries) -> String {
    let line = |(path, bytes): (&String, &Vec<u8>)| {
        format!("{} = \"{}\"\n", quoted(path), blake3::hash(bytes))
    };
    format!("format = {FORMAT}\n\n[files]\n{}", entries.iter().map(line).collect::<String>())
}

pub fn sign(index: &str, key: &SecretKey) -> String {
    let signature = key.sign(&[PURPOSE, index.as_bytes()].concat());
    format!("key = \"{}\"\nsignature = \"{signature}\"\n", key.public_key())
}

/// Checks a zip's files against its index and its signature, and returns the signer. A zip made by
/// hand has neither.
pub fn verify(archive: &mut Archive<impl Read + Seek>) -> Result<Option<PublicKey>, String> {
    let top = archive.top.clone();
    let mut take = |path: &str| {
        let entry = archive.files.remove(&format!("{top}{path}"));
        entry.map(|entry| archive.read(path, entry)).transpose()
    };
    let (index, signed) = match (take(INDEX)?, take(SIGNATURE)?) {
        (Some(index), signed) => (index, signed),
        (None, None) => return Ok(None),
        (None, Some(_)) => return Err(format!("it has been tampered with: `{INDEX}` is missing")),
    };
    let Versioned { format } = read(INDEX, &index)?;
    if format != FORMAT {
        return Err(format!("it has format {format}, and this Quarrel reads {FORMAT}"));
    }
    let signer = signed.map(|signed| {
        let Signed { key, signature } = read(SIGNATURE, &signed)?;
        let fits = |key: &PublicKey| key.has_signed(&[PURPOSE, &index].concat(), &signature);
        let unfit = "it has been tampered with: its signature does not fit its files";
        key.parse().ok().filter(fits).ok_or_else(|| String::from(unfit))
    });
    let (signer, Index { files }) = (signer.transpose()?, read(INDEX, &index)?);
    let listed = files.iter().map(|(path, hash)| (format!("{top}{}", plain_path(path)), hash));
    let listed: BTreeMap<_, _> = listed.collect();
    let tampered = |path: &str, change| {
        format!("it has been tampered with: `{}` was {change}", path.escape_debug())
    };
    let mut present = archive.files.keys().chain(&archive.unfollowed);
    if let Some(path) = present.find(|path| !listed.contains_key(*path)) {
        return Err(tampered(path, "added"));
    }
    for (path, hash) in listed {
        let entry = *archive.files.get(&path).ok_or_else(|| tampered(&path, "removed"))?;
        if *blake3::hash(&archive.read(&path, entry)?).to_hex() != **hash {
            return Err(tampered(&path, "changed"));
        }
    }
    Ok(signer)
}

fn read<T: DeserializeOwned>(path: &str, bytes: &[u8]) -> Result<T, String> {
    // Parsing takes far more memory than the text, and comes before any signature is checked.
    let text = String::from_utf8_lossy(bytes);
    if toml_parser::Source::new(&text).lex().nth(TOKENS_PER_ENTRY * MOST_ENTRIES).is_some() {
        return Err(format!("`{path}` is damaged: it is far too long"));
    }
    toml::from_slice(bytes).map_err(|error| format!("`{path}` is damaged: {}", error.message()))
}
