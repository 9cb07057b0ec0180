//! The words, the units and the kinds of event that the numbers in runs stand for.

use quarrel_rules::Name;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Form, LONGEST_TEXT};
use crate::{EventKind, UnitId, World};

const RECENT_WORDS: usize = 32;

/// A kind of event: its name, and its fields in order.
pub(super) type Layout = (Name, Vec<(Name, Form)>);

/// Words, names of units, and layouts. Each is numbered from 0.
#[derive(Default, Serialize, Deserialize)]
pub struct Glossary(pub(super) Vec<Name>, pub(super) Vec<Name>, pub(super) Vec<Layout>);

impl Glossary {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty() && self.1.is_empty() && self.2.is_empty()
    }

    /// Whether a writer could have made it: no text is too long, and every kind has a field.
    pub fn is_sound(&self) -> bool {
        let Self(words, units, layouts) = self;
        let keys = layouts.iter().flat_map(|(_, fields)| fields.iter().map(|(key, _)| key));
        let mut texts = words.iter().chain(units).chain(self.kinds()).chain(keys);
        texts.all(|text| text.len() <= LONGEST_TEXT) && layouts.iter().all(|it| !it.1.is_empty())
    }

    /// The names of its kinds of event.
    pub fn kinds(&self) -> impl Iterator<Item = &Name> {
        self.2.iter().map(|(name, _)| name)
    }
}

/// Adds to a glossary whatever it is asked the number of. A text that is too long gets none.
#[derive(Default)]
pub struct GlossaryWriter {
    glossary: Glossary,
    words: FxHashMap<Name, u32>,
    /// Words that were asked for lately, by their addresses. Each is held, so that none is reused.
    recent_names: [Option<(Name, u32)>; RECENT_WORDS],
    recent_literals: [Option<(&'static str, u32)>; RECENT_WORDS],
    /// By id: the number of each unit that has one, and the name of each that has had one.
    units: Vec<Option<u32>>,
    names: Vec<Option<Name>>,
    /// The units that have numbers.
    listed: Vec<UnitId>,
    /// How many units the world had forgotten when those ids were noted.
    forgotten: u32,
    /// By kind.
    layouts: Vec<Option<u32>>,
}

#[inline(always)]
fn slot_of(text: &str) -> usize {
    ((text.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize
        % RECENT_WORDS
}

impl GlossaryWriter {
    pub fn glossary(&self) -> &Glossary {
        &self.glossary
    }

    /// Starts a new glossary.
    pub fn clear(&mut self) {
        self.glossary = Glossary::default();
        self.words.clear();
        (self.recent_names, self.recent_literals) = Default::default();
        self.listed.drain(..).for_each(|id| self.units[id.index()] = None);
        self.layouts.clear();
    }

    /// For when an id may have come to stand for another name.
    pub fn forget_ids(&mut self) {
        self.units.clear();
        self.names.clear();
        self.listed.clear();
    }

    #[inline(always)]
    pub fn name(&mut self, name: &Name) -> Option<u32> {
        match &self.recent_names[slot_of(name)] {
            Some((known, number)) if Name::ptr_eq(known, name) => Some(*number),
            _ => {
                let number = self.word(name)?;
                self.recent_names[slot_of(name)] = Some((name.clone(), number));
                Some(number)
            }
        }
    }

    #[inline(always)]
    pub fn literal(&mut self, word: &'static str) -> Option<u32> {
        match self.recent_literals[slot_of(word)] {
            Some((known, number)) if std::ptr::eq(known, word) => Some(number),
            _ => {
                let number = self.word(word)?;
                self.recent_literals[slot_of(word)] = Some((word, number));
                Some(number)
            }
        }
    }

    #[inline(never)]
    pub(super) fn word(&mut self, word: &str) -> Option<u32> {
        if let Some(&number) = self.words.get(word) {
            return Some(number);
        }
        let word = Name::from(word);
        let number = push(&mut self.glossary.0, &word)?;
        self.words.insert(word, number);
        Some(number)
    }

    #[inline(always)]
    pub fn unit(&mut self, world: &World, id: UnitId) -> Option<u32> {
        match self.units.get(id.index()) {
            Some(&Some(number)) if self.forgotten == world.units.forgotten() => Some(number),
            _ => self.add_unit(world, id),
        }
    }

    #[inline(never)]
    fn add_unit(&mut self, world: &World, id: UnitId) -> Option<u32> {
        if self.forgotten != world.units.forgotten() {
            self.forgotten = world.units.forgotten();
            self.forget_ids();
        }
        if self.units.len() <= id.index() {
            self.units.resize(id.index() + 1, None);
            self.names.resize(id.index() + 1, None);
        }
        let name = self.names[id.index()].get_or_insert_with(|| world.name_of(id));
        let number = push(&mut self.glossary.1, name)?;
        self.units[id.index()] = Some(number);
        self.listed.push(id);
        Some(number)
    }

    #[inline(always)]
    pub(super) fn layout(&mut self, kind: EventKind) -> u32 {
        self.layouts.get(kind as usize).copied().flatten().unwrap_or_else(|| self.add_layout(kind))
    }

    #[inline(never)]
    fn add_layout(&mut self, kind: EventKind) -> u32 {
        let number = self.glossary.2.len() as u32;
        self.glossary.2.push((EventKind::NAMES[kind as usize].into(), kind.forms()));
        self.layouts.resize(EventKind::NAMES.len(), None);
        self.layouts[kind as usize] = Some(number);
        number
    }
}

fn push(list: &mut Vec<Name>, text: &Name) -> Option<u32> {
    let number = u32::try_from(list.len()).ok().filter(|_| text.len() <= LONGEST_TEXT)?;
    list.push(text.clone());
    Some(number)
}
