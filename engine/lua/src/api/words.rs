//! Remembers the short strings that scripts pass again and again, and what each one names.

use std::cell::RefCell;

use quarrel_rules::{Id, Kind, Name, Pack};

const SLOTS: usize = 256;
const LONGEST: usize = 64;

/// Luau keeps one copy of each string, so its address picks a slot. The text is still compared,
/// since an address can come to hold another string.
pub struct Words(RefCell<Box<[Option<Word>; SLOTS]>>);

struct Word {
    name: Name,
    /// What it last resolved to, and as what.
    meaning: Option<((Kind, Id<Pack>), usize)>,
}

impl Default for Words {
    fn default() -> Self {
        Self(RefCell::new(Box::new([const { None }; SLOTS])))
    }
}

#[inline]
fn slot(text: &[u8]) -> usize {
    ((text.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize % SLOTS
}

impl Words {
    /// `None` if it is not UTF-8.
    #[inline]
    pub fn name(&self, text: &[u8]) -> Option<Name> {
        let known = &mut self.0.borrow_mut()[slot(text)];
        if let Some(word) = known.as_ref().filter(|word| word.name.as_bytes() == text) {
            return Some(word.name.clone());
        }
        let name = Name::from(str::from_utf8(text).ok()?);
        if text.len() <= LONGEST {
            *known = Some(Word { name: name.clone(), meaning: None });
        }
        Some(name)
    }

    /// The index of the definition that `text` was last found to name.
    #[inline]
    pub fn meaning(&self, text: &[u8], sense: (Kind, Id<Pack>)) -> Option<usize> {
        let words = self.0.borrow();
        let word = words[slot(text)].as_ref()?;
        let (known, index) = word.meaning?;
        (known == sense && word.name.as_bytes() == text).then_some(index)
    }

    /// Notes the meaning of the text that [`Words::name`] has just read.
    pub fn learn(&self, text: &[u8], sense: (Kind, Id<Pack>), index: usize) {
        let known = &mut self.0.borrow_mut()[slot(text)];
        if let Some(word) = known.as_mut().filter(|word| word.name.as_bytes() == text) {
            word.meaning = Some((sense, index));
        }
    }
}
