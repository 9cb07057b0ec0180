//! The pack loader of the Quarrel engine.
