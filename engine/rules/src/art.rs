//! What content says about pictures, sounds and languages. None of it affects a match.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Either, Fixed, Name, Table};

/// A [`Sprite`], or only its file.
pub type SpriteOrFile = Either<String, Box<Sprite>>;

/// Sounds, by the name of the event that each goes with.
pub type Sounds = Table<Name, Either<String, Sound>>;

/// A picture, or a sheet of frames. [Art and sound](art.md) has examples.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sprite {
    /// The path in its pack of a PNG, WebP or SVG picture, or of a sheet's JSON from Aseprite.
    pub file: String,
    /// Cuts the picture into frames of this width and height. They count from 0, row by row.
    pub grid: Option<(u32, u32)>,
    /// The pixels around the grid.
    #[serde(default)]
    pub margin: u32,
    /// The pixels between its frames.
    #[serde(default)]
    pub spacing: u32,
    /// The frame to show when no animation plays.
    pub frame: Option<u32>,
    /// By state: `idle`, `moving`, `attacking`, `hurt` or `dying`. A key such as `moving_NE` is for one
    /// facing. Text names a tag from Aseprite.
    #[serde(default)]
    pub animations: Table<Name, Either<String, Animation>>,
    /// The way that the picture points. It is turned from there to where its owner faces.
    pub faces: Option<Facing>,
    /// It is seen from the side, so it is mirrored and not turned.
    #[serde(default)]
    pub flips: bool,
    /// On a layer: it points where the unit aims, or as the mount of its name does.
    #[serde(default)]
    pub aims: bool,
    /// Multiplies its size.
    pub scale: Option<Fixed>,
    /// The point that it stands on and turns about, from `[0, 0]` at the top left to `[1, 1]`. Without
    /// one, its middle.
    pub anchor: Option<(Fixed, Fixed)>,
    /// On a layer: how far its anchor is from that of the unit's sprite, in that sprite's pixels.
    pub offset: Option<(Fixed, Fixed)>,
    /// Its whites and greys take the look's colour, or else the team's.
    #[serde(default)]
    pub tint: bool,
    /// Its pixels stay sharp when it is enlarged.
    #[serde(default)]
    pub pixelated: bool,
}

/// Frames that are shown in turn.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Animation {
    /// Each is the number of a frame of the sheet, or the path of a picture.
    pub frames: Vec<FrameOrFile>,
    /// In place of `frames`: a tag from Aseprite.
    pub tag: Option<String>,
    /// Frames a second. Without it, the durations from Aseprite, or else 10.
    pub fps: Option<Fixed>,
    /// In `attacking`: the place in this animation, from 0, of the frame on which the blow lands.
    /// Without it, the middle one.
    pub hit: Option<u32>,
    /// The facing of each row of a grid. `frames` are those of the first, and each of the others has the
    /// frames one row further down.
    pub rows: Vec<Facing>,
}

/// A frame's number, or a picture's path.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "serde_json::Value")]
#[schemars(with = "Either<u32, String>", inline)]
pub enum FrameOrFile {
    Frame(u32),
    File(String),
}

impl TryFrom<serde_json::Value> for FrameOrFile {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        let number = value.as_u64().and_then(|number| number.try_into().ok());
        let frame = number.map(Self::Frame).or(value.as_str().map(|path| Self::File(path.into())));
        frame.ok_or("expected a frame's number from 0, or a picture's path in quotes")
    }
}

/// A way that a picture points. `N` is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Facing {
    N,
    NE,
    E,
    SE,
    S,
    SW,
    W,
    NW,
}

impl Facing {
    /// In the order of the variants.
    pub const NAMES: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];

    /// In degrees from north.
    pub fn bearing(self) -> u16 {
        self as u16 * 45
    }
}

/// What is heard of an event.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sound {
    /// The path in its pack of an Ogg or WAV file. Of a list, one is picked each time.
    pub file: Either<String, Vec<String>>,
    /// From 0 to 1. Without it, 1.
    pub volume: Option<Fixed>,
}

/// A definition's words in another language.
#[derive(Clone, Debug, Default, Deserialize, serde::Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Wording {
    /// What players call it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// A sentence about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}
