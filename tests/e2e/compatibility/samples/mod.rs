//! Files that a release wrote, in `tests/formats/`. They stand for those that users have, so they are
//! never rewritten, and these tests hold at any later `SIMULATION_VERSION`.

mod games;
mod parade;
mod pending;
mod scrum;
mod shipping;
mod spar;
