//! Geometry for the Quarrel engine: distance, sight, sweeps and paths.
