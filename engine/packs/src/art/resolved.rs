//! Art as a viewer is sent it: every frame is a rectangle of a file, and every file a hash.

use std::collections::BTreeMap;

use quarrel_rules::Wording;
use schemars::JsonSchema;
use serde::Serialize;

/// By kind, and then by name.
pub type ByDefinition<T> = BTreeMap<&'static str, BTreeMap<String, T>>;
pub type SoundsByEvent = BTreeMap<String, Clip>;

/// The pictures, sounds and translations of some content.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Art {
    /// The rest name a file by its place here.
    pub files: Vec<ArtFile>,
    /// By kind and name.
    pub looks: ByDefinition<DefinitionArt>,
    /// Those of the rules, by event.
    pub sounds: SoundsByEvent,
    /// The picture of a map from Tiled.
    pub tiles: Option<TileMap>,
    /// By language, kind and name.
    pub translations: BTreeMap<String, ByDefinition<Wording>>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ArtFile {
    pub hash: String,
    /// A picture's width and height. A sound has none.
    pub size: Option<[u32; 2]>,
}

/// The art of one definition.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DefinitionArt {
    pub sprite: Option<Figure>,
    pub layers: Vec<Layer>,
    pub impact: Option<Figure>,
    pub portrait: Option<Figure>,
    /// By event.
    pub sounds: SoundsByEvent,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Layer {
    pub name: String,
    pub sprite: Figure,
}

/// A sprite, cut into its frames.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Figure {
    /// What is shown when no animation plays.
    pub still: Cel,
    /// By state.
    pub reels: BTreeMap<&'static str, Vec<Reel>>,
    /// The compass bearing that the picture points to.
    pub faces: Option<u16>,
    pub flips: bool,
    pub aims: bool,
    pub scale: f64,
    pub anchor: [f64; 2],
    pub offset: [f64; 2],
    pub tint: bool,
    pub pixelated: bool,
}

/// One animation, for one facing or for any.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reel {
    /// A compass bearing.
    pub facing: Option<u16>,
    /// Never empty.
    pub cels: Vec<Cel>,
    /// The one on which a blow lands.
    pub hit: usize,
}

/// One frame.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Cel {
    pub file: usize,
    /// The top left of its part of the file, in pixels.
    pub at: [u32; 2],
    /// The width and height of that part.
    pub size: [u32; 2],
    /// Where that part lies in the whole frame, whose empty edges may have been trimmed.
    pub inset: [u32; 2],
    /// The width and height of the whole frame.
    pub whole: [u32; 2],
    /// How long it is shown.
    pub ms: f64,
}

impl Cel {
    /// An untrimmed one, of the usual duration.
    pub fn new(file: usize, at: [u32; 2], size: [u32; 2]) -> Self {
        Self { file, at, size, inset: [0, 0], whole: size, ms: 100.0 }
    }

    pub fn fits(&self, picture: [u32; 2]) -> bool {
        let fits = |axis: usize| self.at[axis].saturating_add(self.size[axis]) <= picture[axis];
        fits(0) && fits(1) && !self.size.contains(&0)
    }
}

/// A sound: one of these files.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Clip {
    pub files: Vec<usize>,
    pub volume: f64,
}

/// The visible layers of a map from Tiled.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TileMap {
    /// The width and height of a cell, in Tiled's pixels.
    pub cell: [u32; 2],
    /// Those pixels from one column of the match's map to the next, and from one row to the next.
    pub pitch: [f64; 2],
    /// Tiled's x is the match's y.
    pub transposed: bool,
    /// A cell is a diamond in Tiled. The match's x runs down to the right, and its y down to the left.
    pub isometric: bool,
    pub tiles: Vec<Tile>,
    /// From the bottom up.
    pub layers: Vec<TileLayer>,
}

/// A picture whose bottom left lies on that of its cell, moved by `offset`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Tile {
    pub cel: Cel,
    pub offset: [f64; 2],
    /// The width and height at which it is drawn, in Tiled's pixels.
    pub size: [f64; 2],
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TileLayer {
    pub opacity: f64,
    pub offset: [f64; 2],
    /// Row by row. 0 is empty. Any other is 16 times a tile's place from 1, plus Tiled's four flags.
    pub cells: Vec<u32>,
}
