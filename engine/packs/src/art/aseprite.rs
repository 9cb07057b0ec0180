//! The JSON that Aseprite exports with a sheet, as a hash or as an array.

use std::fmt;

use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Cel;
use super::files::Problem;

pub struct Sheet {
    /// Never empty.
    pub cels: Vec<Cel>,
    pub tags: Vec<Tag>,
}

#[derive(Deserialize)]
pub struct Tag {
    pub name: String,
    from: usize,
    to: usize,
    #[serde(default)]
    direction: String,
}

#[derive(Deserialize)]
struct Export {
    #[serde(deserialize_with = "in_order")]
    frames: Vec<Frame>,
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: String,
    #[serde(default)]
    frame_tags: Vec<Tag>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    frame: Rectangle,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Rectangle>,
    source_size: Option<Rectangle>,
    duration: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
struct Rectangle {
    #[serde(default)]
    x: u32,
    #[serde(default)]
    y: u32,
    w: u32,
    h: u32,
}

/// The entries of a list, or the values of a table whose keys may repeat.
fn in_order<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Frame>, D::Error> {
    struct Frames;

    impl<'de> Visitor<'de> for Frames {
        type Value = Vec<Frame>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("frames")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| list.next_element().transpose()).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Self::Value, A::Error> {
            let entries = std::iter::from_fn(|| table.next_entry::<IgnoredAny, _>().transpose());
            entries.map(|entry| entry.map(|(_, frame)| frame)).collect()
        }
    }

    from.deserialize_any(Frames)
}

impl Sheet {
    /// `picture` finds the one that it names. An error comes with its line.
    pub fn read(
        text: &str,
        picture: impl FnOnce(&str) -> Result<Cel, Problem>,
    ) -> Result<Self, (u32, Problem)> {
        let line_of = |key: &str, nth: usize| {
            let at = text.match_indices(&format!("\"{key}\"")).nth(nth).map_or(0, |(at, _)| at);
            1 + text[..at].matches('\n').count() as u32
        };
        let refuse = |key, nth, message: String| Err((line_of(key, nth), (message, None)));
        let Export { frames, meta } = serde_json::from_str(text).map_err(|error| {
            (error.line() as u32, (format!("this is not a sheet from Aseprite: {error}"), None))
        })?;
        let whole = picture(&meta.image).map_err(|problem| (line_of("image", 0), problem))?;
        let mut cels = Vec::new();
        for (number, frame) in frames.iter().enumerate() {
            let Rectangle { x, y, w, h } = frame.frame;
            let mut cel = Cel::new(whole.file, [x, y], [w, h]);
            if frame.rotated {
                return refuse("frame", number, "a frame cannot be rotated on its sheet".into());
            } else if !cel.fits(whole.size) {
                let [width, height] = whole.size;
                let message = format!(
                    "frame {number} is off its sheet: it is {w} x {h} at [{x}, {y}], and the picture is {width} x {height}"
                );
                return refuse("frame", number, message);
            }
            if let (Some(part), Some(all)) = (frame.sprite_source_size, frame.source_size) {
                (cel.inset, cel.whole) = ([part.x, part.y], [all.w.max(1), all.h.max(1)]);
            }
            cel.ms = frame.duration.map_or(cel.ms, |ms| ms.max(1).into());
            cels.push(cel);
        }
        if cels.is_empty() {
            return refuse("frames", 0, "this sheet has no frames".into());
        }
        for (number, Tag { name, from, to, .. }) in meta.frame_tags.iter().enumerate() {
            if from > to || *to >= cels.len() {
                let last = cels.len() - 1;
                let message = format!(
                    "the tag `{name}` is off its sheet: it has frames {from} to {to}, and the last is {last}"
                );
                return refuse("from", number, message);
            }
        }
        Ok(Self { cels, tags: meta.frame_tags })
    }

    /// A tag's frames, in the order that it plays them.
    pub fn play(&self, tag: &Tag) -> Vec<Cel> {
        let mut cels = self.cels[tag.from..=tag.to].to_vec();
        if tag.direction.ends_with("reverse") {
            cels.reverse();
        }
        if tag.direction.starts_with("pingpong") && cels.len() > 2 {
            let back: Vec<_> = cels[1..cels.len() - 1].iter().rev().copied().collect();
            cels.extend(back);
        }
        cels
    }
}
