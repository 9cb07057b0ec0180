//! What content can say in the Quarrel engine.
