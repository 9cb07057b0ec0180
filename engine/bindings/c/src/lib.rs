//! The C library: a thin layer over `quarrel-host`. The doc comments of what it exports become
//! `include/quarrel.h`, in the order of the modules below, so they are written for C programmers.
//!
//! # Safety
//!
//! Every `unsafe` function here asks the same of its caller, as the top of the header says: a pointer
//! is null, or is valid for its type and length throughout the call. Only `pointers.rs` follows one.

#![allow(unsafe_code, reason = "a C caller passes raw pointers")]
#![allow(clippy::missing_safety_doc, reason = "one contract, above, covers every function")]

mod status;

mod loader;

mod content;

mod game;

mod orders;

mod frame;

mod data;

mod storage;

mod replay;

mod drawing;
mod handles;
mod pointers;
mod terrain;
#[cfg(test)]
mod tests;
mod thread;
