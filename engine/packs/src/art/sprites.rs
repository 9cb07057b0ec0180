//! Cuts a sprite into its frames and animations.

use std::collections::BTreeMap;
use std::rc::Rc;

use quarrel_rules::{Animation, Either, Facing, Fixed, FrameOrFile, Sprite, SpriteOrFile};

use super::aseprite::Sheet;
use super::{ArtFiles, Cel, Figure, Reel, Wanted};
use crate::assets::Facts;
use crate::diagnostics::report::suggest_or_list;
use crate::syntax::tree::Node;
use crate::typed::read::Reader;

/// Each state, and the other words by which artists tag it.
const STATES: [(&str, &[&str]); 5] = [
    ("idle", &["stand"]),
    ("moving", &["move", "walk", "run"]),
    ("attacking", &["attack", "shoot"]),
    ("hurt", &["hit"]),
    ("dying", &["die", "death"]),
];

/// Where a sprite's numbered frames come from.
enum Frames {
    Grid { first: Cel, step: [u32; 2], columns: u32, rows: u32 },
    Aseprite(Rc<Sheet>),
}

struct Cutter<'a, 'b> {
    files: &'b ArtFiles<'a>,
    frames: Frames,
}

/// `None` once its errors are reported.
pub fn read(node: &Node, files: &ArtFiles) -> Option<Figure> {
    let report = &files.scope.report;
    let sprite = match Reader::new(files.scope).read::<SpriteOrFile>(node)? {
        Either::Short(_) => None,
        Either::Long(sprite) => Some(*sprite),
    };
    let file = files.named(node.get("file").unwrap_or(node), Wanted::PictureOrSheet)?;
    let frames = match &file.asset.facts {
        Facts::Sheet { text } => Frames::Aseprite(files.sheet(file, text)?),
        _ => grid(files.cel(file), sprite.as_ref(), node, files)?,
    };
    let cutter = Cutter { files, frames };
    let number = sprite.as_ref().and_then(|sprite| sprite.frame);
    let mut figure = Figure {
        still: cutter.numbered(number.unwrap_or(0).into(), node.get("frame").unwrap_or(node))?,
        reels: if number.is_none() { cutter.tagged(node)? } else { BTreeMap::new() },
        faces: None,
        flips: false,
        aims: false,
        scale: 1.0,
        anchor: [0.5; 2],
        offset: [0.0; 2],
        tint: false,
        pixelated: false,
    };
    let Some(sprite) = sprite else { return Some(figure) };
    for ((key, node), animation) in node.entries_at("animations").zip(sprite.animations.values()) {
        let Some((state, facing)) = state_of(key, false) else {
            let help = suggest_or_list(key, STATES.map(|(state, _)| state));
            report.error(node.key, format!("no animation is named `{key}`"), help);
            continue;
        };
        let reels = figure.reels.entry(state).or_default();
        for reel in cutter.reels(animation, facing, node).unwrap_or_default() {
            reels.retain(|other| other.facing != reel.facing);
            reels.push(reel);
        }
    }
    if sprite.scale.is_some_and(|scale| !(0.01..=100.0).contains(&scale.to_f64())) {
        report.error(node.get("scale")?.span, "a scale is from 0.01 to 100", None);
    }
    let pair = |(x, y): (Fixed, Fixed)| [x.to_f64(), y.to_f64()];
    Some(Figure {
        faces: sprite.faces.map(Facing::bearing),
        flips: sprite.flips,
        aims: sprite.aims,
        scale: sprite.scale.map_or(figure.scale, Fixed::to_f64),
        anchor: sprite.anchor.map_or(figure.anchor, pair),
        offset: sprite.offset.map_or(figure.offset, pair),
        tint: sprite.tint,
        pixelated: sprite.pixelated,
        ..figure
    })
}

/// A picture without a `grid` is one frame.
fn grid(picture: Cel, sprite: Option<&Sprite>, node: &Node, files: &ArtFiles) -> Option<Frames> {
    let Some(&Sprite { grid: Some((width, height)), margin, spacing, .. }) = sprite else {
        return Some(Frames::Grid { first: picture, step: [0, 0], columns: 1, rows: 1 });
    };
    let first = Cel::new(picture.file, [margin; 2], [width, height]);
    if !first.fits(picture.size) {
        let [across, down] = picture.size;
        let message =
            format!("a frame of {width} x {height} is off its sheet, which is {across} x {down}");
        files.scope.report.error(node.get("grid")?.span, message, None);
        return None;
    }
    let step = first.size.map(|side| side.saturating_add(spacing));
    let count = |axis: usize| (picture.size[axis] - margin - first.size[axis]) / step[axis] + 1;
    Some(Frames::Grid { first, step, columns: count(0), rows: count(1) })
}

/// The state and the bearing that a word such as `moving_NE` stands for. A tag is read loosely.
fn state_of(word: &str, is_tag: bool) -> Option<(&'static str, Option<u16>)> {
    const SIDES: [&str; 4] = ["up", "right", "down", "left"];
    let same = |a: &str, b: &str| a == b || (is_tag && a.eq_ignore_ascii_case(b));
    let (state, facing) = match word.split_once(['_', '-', ' ']) {
        Some((state, facing)) => {
            let side = SIDES.iter().position(|it| is_tag && same(it, facing)).map(|it| 2 * it);
            let place = Facing::NAMES.iter().position(|it| same(it, facing)).or(side)?;
            (state, Some(place as u16 * 45))
        }
        None => (word, None),
    };
    let (name, _) = STATES.iter().find(|(name, others)| {
        same(name, state) || (is_tag && others.iter().any(|other| same(other, state)))
    })?;
    Some((name, facing))
}

impl Cutter<'_, '_> {
    fn refuse<T>(&self, node: &Node, message: String, help: Option<String>) -> Option<T> {
        self.files.scope.report.error(node.span, message, help);
        None
    }

    fn numbered(&self, number: u64, node: &Node) -> Option<Cel> {
        let (count, help) = match &self.frames {
            Frames::Aseprite(sheet) => match sheet.cels.get(number as usize) {
                Some(cel) => return Some(*cel),
                None => (sheet.cels.len() as u32, None),
            },
            &Frames::Grid { first, step, columns, rows } => match u32::try_from(number) {
                Ok(number) if number < columns * rows => {
                    let place = [number % columns, number / columns];
                    let at = [0, 1].map(|axis| first.at[axis] + place[axis] * step[axis]);
                    return Some(Cel { at, ..first });
                }
                _ if step == [0, 0] => (1, Some("cut the picture up with a `grid`".into())),
                _ => (columns * rows, Some(format!("it has {columns} columns and {rows} rows"))),
            },
        };
        let last = count - 1;
        self.refuse(node, format!("frame {number} is off its sheet, whose last is {last}"), help)
    }

    /// What a sheet's own tags say. One without tags is a single animation.
    fn tagged(&self, node: &Node) -> Option<BTreeMap<&'static str, Vec<Reel>>> {
        let mut reels = BTreeMap::<_, Vec<Reel>>::new();
        let Frames::Aseprite(sheet) = &self.frames else { return Some(reels) };
        let mut add = |(state, facing), cels: Vec<Cel>| {
            self.files.spend(cels.len(), node.span)?;
            let own = reels.entry(state).or_default();
            if own.iter().all(|other| other.facing != facing) {
                own.push(Reel { facing, hit: cels.len() / 2, cels });
            }
            Some(())
        };
        if sheet.tags.is_empty() {
            add(("idle", None), sheet.cels.clone())?;
        }
        self.files.spend(sheet.tags.len(), node.span)?;
        for tag in &sheet.tags {
            if let Some(state) = state_of(&tag.name, true) {
                add(state, sheet.play(tag))?;
            }
        }
        Some(reels)
    }

    fn tag(&self, node: &Node) -> Option<Vec<Cel>> {
        let name = node.text()?;
        let Frames::Aseprite(sheet) = &self.frames else {
            let help = "write `{ frames = [0, 1] }`".into();
            return self.refuse(node, "only a sheet from Aseprite has tags".into(), Some(help));
        };
        let Some(tag) = sheet.tags.iter().find(|tag| *tag.name == **name) else {
            let help = suggest_or_list(name, sheet.tags.iter().map(|tag| &*tag.name));
            return self.refuse(node, format!("this sheet has no tag `{name}`"), help);
        };
        Some(sheet.play(tag))
    }

    /// The frames that an animation lists, taken from so many rows further down.
    fn listed(&self, animation: &Animation, row: u32, node: &Node) -> Option<Vec<Cel>> {
        let further = match self.frames {
            Frames::Grid { columns, .. } => u64::from(row) * u64::from(columns),
            Frames::Aseprite(_) => 0,
        };
        let cel = |(frame, node): (&FrameOrFile, &Node)| match frame {
            FrameOrFile::Frame(number) => self.numbered(u64::from(*number) + further, node),
            FrameOrFile::File(_) => Some(self.files.cel(self.files.named(node, Wanted::Picture)?)),
        };
        // All are looked at, so that all are reported.
        let cels: Vec<_> = animation.frames.iter().zip(node.items_at("frames")).map(cel).collect();
        cels.into_iter().collect()
    }

    /// One for each facing that an animation has.
    fn reels(
        &self,
        animation: &Either<String, Animation>,
        facing: Option<u16>,
        node: &Node,
    ) -> Option<Vec<Reel>> {
        let animation = match animation {
            Either::Short(tag) => &Animation { tag: Some(tag.clone()), ..Animation::default() },
            Either::Long(animation) => animation,
        };
        if animation.tag.is_some() != animation.frames.is_empty() {
            return self.refuse(node, "an animation needs either `frames` or a `tag`".into(), None);
        }
        let fps = animation.fps.map(Fixed::to_f64);
        if fps.is_some_and(|fps| !(0.01..=1000.0).contains(&fps)) {
            return self.refuse(node.get("fps")?, "`fps` is from 0.01 to 1000".into(), None);
        }
        if !animation.rows.is_empty() && matches!(self.frames, Frames::Aseprite(_)) {
            let help = Some("give each facing a tag, such as `moving_NE`".into());
            return self.refuse(node.get("rows")?, "only a grid has `rows`".into(), help);
        }
        let mut facings: Vec<_> = animation.rows.iter().map(|it| Some(it.bearing())).collect();
        if facings.is_empty() {
            facings.push(facing);
        }
        let reel = |(row, facing)| {
            let mut cels = match animation.tag {
                Some(_) => self.tag(node.get("tag").unwrap_or(node))?,
                None => self.listed(animation, row, node)?,
            };
            self.files.spend(cels.len(), node.span)?;
            cels.iter_mut().for_each(|cel| cel.ms = fps.map_or(cel.ms, |fps| 1000.0 / fps));
            let (hit, last) =
                (animation.hit.map_or(cels.len() / 2, |it| it as usize), cels.len() - 1);
            if hit > last {
                let message =
                    format!("`hit` is {hit}, and this animation's frames are 0 to {last}");
                return self.refuse(node.get("hit")?, message, None);
            }
            Some(Reel { facing, cels, hit })
        };
        (0..).zip(facings).map(reel).collect()
    }
}
