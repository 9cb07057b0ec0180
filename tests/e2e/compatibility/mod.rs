//! What a release promises to later ones: the same play, files that open, and programs that build.

mod embedding;
mod pins;
mod samples;
