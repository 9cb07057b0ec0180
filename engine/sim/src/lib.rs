//! The deterministic world and scheduler of the Quarrel engine.
