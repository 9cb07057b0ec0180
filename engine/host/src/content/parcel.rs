//! Content as bytes, for another process of the same release that may not have its files.

use quarrel_packs::Sources;

use crate::{Content, Error, Limits};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Its packs, scenario, programs and settings, without the bytes of pictures and sounds.
pub fn to_parcel(content: &Content) -> Result<Vec<u8>, Error> {
    let mut bytes = format!("{RELEASE}\n").into_bytes();
    rmp_serde::encode::write_named(&mut bytes, content.sources()).map_err(unreadable)?;
    Ok(bytes)
}

/// The content that [`to_parcel`] was given, under the default limits.
pub fn from_parcel(parcel: &[u8]) -> Result<Content, Error> {
    let Some(body) = parcel.strip_prefix(format!("{RELEASE}\n").as_bytes()) else {
        return Err(unreadable(format!("it comes from another release than {RELEASE}")));
    };
    let sources: Sources = rmp_serde::from_slice(body).map_err(unreadable)?;
    Content::from_sources(sources, Limits::default())
}

fn unreadable(problem: impl std::fmt::Display) -> Error {
    Error::Stored(format!("the content cannot be handed over: {problem}"))
}
