//! Embed Quarrel matches in a game or a tool.
