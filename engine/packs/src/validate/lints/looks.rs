//! Shapes and colours that the viewer does not know, and would draw as a grey circle.

use quarrel_rules::Kind;

use crate::diagnostics::report::{did_you_mean, suggest_or_list};
use crate::merge::draft::Subject;
use crate::{Diagnostic, Loaded};

const BODIES: &str = "circle square triangle diamond hexagon star cross ring orb arrow drone figure \
                      beast tank car cannon jet";
const LINES: &str = "beam lightning";
const HELD: &str = "blade bow staff shield";
const TEXTURES: &str = "tiles grass water trees peaks block bricks";
/// The most looks that are reported, since help for each is searched for.
const MOST: usize = 100;

fn shapes(kind: Kind) -> impl Iterator<Item = &'static str> {
    let lists: &[&str] = match kind {
        Kind::Terrain => &[TEXTURES],
        Kind::Ability => &[BODIES, LINES],
        Kind::Item => &[HELD, BODIES],
        _ => &[BODIES],
    };
    lists.iter().flat_map(|list| list.split_whitespace())
}

fn is_colour(text: &str) -> bool {
    // The parser does not take the functions that mix colours, which browsers do.
    text.contains("color-mix(") || text.contains("(from ") || color::parse_color(text).is_ok()
}

/// A colour that is one slip of the keys away. The parser has no list of names to compare with.
fn nearest_colour(text: &str) -> Option<String> {
    let word: Vec<_> = text.chars().filter(|it| !" _-".contains(*it)).collect();
    let edited = |at: usize, removed: usize, added: &[char]| {
        Some(word[..at].iter().chain(added).chain(word.get(at + removed..)?).collect::<String>())
    };
    let mut near = vec![format!("#{text}"), word.iter().collect()];
    for at in (0..=word.len()).filter(|_| word.len() <= 24 && !text.starts_with('#')) {
        near.extend(word.get(at..at + 2).and_then(|pair| edited(at, 2, &[pair[1], pair[0]])));
        near.extend(edited(at, 1, &[]));
        near.extend(
            ('a'..='z').flat_map(|it| [0, 1].map(|over| edited(at, over, &[it]))).flatten(),
        );
    }
    near.into_iter().find(|it| is_colour(it))
}

impl Loaded {
    /// A warning for each `look` with a shape or a colour that cannot be drawn, in the files that
    /// are `wanted`.
    pub fn unknown_looks(&self, wanted: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for draft in &self.record.drafts.all {
            let Subject::Definition(kind) = draft.subject else { continue };
            let written = |key| {
                let node = draft.tree.at(key)?;
                let is_wanted = wanted(&self.record.files.get(node.span.file).path);
                Some((&**node.text().filter(|_| is_wanted)?, node.span))
            };
            if let Some((shape, span)) = written("look.shape")
                && !shapes(kind).any(|known| known == shape)
            {
                let message = format!("no {} has the shape `{shape}`", kind.key());
                let help = suggest_or_list(shape, shapes(kind)).unwrap_or_default();
                found.push(self.warning(span, message, help));
            }
            if let Some((colour, span)) = written("look.colour")
                && !is_colour(colour)
            {
                let usual = || "write a CSS colour, such as `red` or `#3b82f6`".into();
                let help =
                    nearest_colour(colour).map_or_else(usual, |it| did_you_mean(colour, &it));
                found.push(self.warning(span, format!("`{colour}` is not a colour"), help));
            }
            if found.len() >= MOST {
                break;
            }
        }
        found
    }
}
