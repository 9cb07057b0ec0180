//! Reads call stacks, from a live VM or from the text that mlua adds to an error.

use mlua::Lua;

/// Enough to see past the library's own frames, and short enough to read.
const MAX_FRAMES: usize = 12;

/// One running Lua function.
#[derive(Clone)]
pub(super) struct Frame {
    pub chunk: String,
    pub line: u32,
    pub function: Option<String>,
}

/// The innermost Lua frames of a running VM, innermost first.
pub(super) fn capture(lua: &Lua) -> Vec<Frame> {
    let frame_at = |level| {
        lua.inspect_stack(level, |frame| {
            Some(Frame {
                chunk: frame.source().short_src?.into_owned(),
                line: frame.current_line()?.try_into().ok()?,
                function: frame.names().name.map(Into::into),
            })
        })
    };
    (0..).map_while(frame_at).flatten().take(MAX_FRAMES).collect()
}

/// The Lua frames of a traceback, whose lines read `chunk:12: in function 'name'`.
pub(super) fn parse(traceback: &str) -> Vec<Frame> {
    let frame = |text: &str| {
        let (chunk, line, rest) = split_place(text.trim_start())?;
        let name = rest.strip_prefix("in function '").and_then(|name| name.strip_suffix('\''));
        Some(Frame { chunk: chunk.to_owned(), line, function: name.map(Into::into) })
    };
    traceback.lines().filter_map(frame).take(MAX_FRAMES).collect()
}

/// Splits `chunk:12: rest`.
pub(super) fn split_place(text: &str) -> Option<(&str, u32, &str)> {
    let (place, rest) = text.split_once(": ")?;
    let (chunk, line) = place.rsplit_once(':')?;
    Some((chunk, line.parse().ok()?, rest))
}
