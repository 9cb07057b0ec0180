//! Joins looks, sounds and translations to their files and definitions, for viewers.

mod aseprite;
mod files;
mod resolved;
mod sprites;
mod translations;

use quarrel_rules::{Either, Fixed, Kind, Sound};

pub use self::files::{ArtFiles, Wanted};
pub use self::resolved::*;
pub use self::translations::TRANSLATION;
use crate::merge::draft::Drafts;
use crate::syntax::tree::Node;
use crate::typed::read::Reader;

/// Reports all that is wrong with the art. A table that cannot be read has been reported already.
pub fn read(
    drafts: &Drafts,
    translations: &[Node],
    tiles: Option<TileMap>,
    files: &ArtFiles,
) -> Art {
    let scope = files.scope;
    let mut art = Art { tiles, ..Art::default() };
    for &kind in Kind::ALL {
        for (draft, label) in drafts.of(kind).zip(scope.names.labels(kind)) {
            if let Some(own) = of_definition(&draft.tree, files) {
                art.looks.entry(kind.key()).or_default().insert(label.shown.to_string(), own);
            }
        }
    }
    art.sounds = drafts.rules().map(|rules| sounds(rules, files)).unwrap_or_default();
    art.translations = translations::read(translations, scope);
    art.files = files.finish();
    art
}

fn of_definition(tree: &Node, files: &ArtFiles) -> Option<DefinitionArt> {
    let sprite = |path| sprites::read(tree.at(path)?, files);
    let layer = |(name, node): (&quarrel_rules::Name, &Node)| {
        if tree.at("look.sprite").is_none() {
            let help = Some("give this look a `sprite`".into());
            files.scope.report.error(node.key, "a layer needs a sprite to lie on", help);
        }
        Some(Layer { name: name.to_string(), sprite: sprites::read(node, files)? })
    };
    let art = DefinitionArt {
        sprite: sprite("look.sprite"),
        layers: tree.entries_at("look.layers").filter_map(layer).collect(),
        impact: sprite("look.impact"),
        portrait: sprite("look.portrait"),
        sounds: sounds(tree, files),
    };
    let has_picture = art.sprite.is_some() || art.impact.is_some() || art.portrait.is_some();
    (has_picture || !art.sounds.is_empty()).then_some(art)
}

fn sounds(owner: &Node, files: &ArtFiles) -> SoundsByEvent {
    let sound = |node: &Node| {
        let (paths, volume) = match Reader::new(files.scope).read::<Either<String, Sound>>(node)? {
            Either::Short(_) => (node, None),
            Either::Long(sound) => (node.get("file")?, sound.volume),
        };
        let volume = volume.map_or(1.0, Fixed::to_f64);
        if !(0.0..=1.0).contains(&volume) {
            files.scope.report.error(node.get("volume")?.span, "a volume is from 0 to 1", None);
        }
        let paths = paths.list().unwrap_or(std::slice::from_ref(paths));
        if paths.is_empty() {
            files.scope.report.error(node.get("file")?.span, "this names no file", None);
        }
        let found = paths.iter().filter_map(|path| files.named(path, Wanted::Sound));
        Some(Clip { files: found.map(|file| files.number(file.asset)).collect(), volume })
    };
    let all = owner.entries_at("sounds");
    all.filter_map(|(event, node)| Some((event.to_string(), sound(node)?))).collect()
}
