//! Remembers the short strings that scripts pass again and again, and what each one names.

use std::cell::RefCell;

use quarrel_rules::{Id, Kind, Name, Pack};

const SLOTS: usize = 1024;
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
    ((text.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as usize % SLOTS
}

/// For short texts, this is quicker than the call that `==` makes.
#[inline(always)]
pub fn is_same(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(text: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
        (text.first_chunk(), text.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            1 => a[0] == b[0],
            2..4 => ends::<2>(a) == ends(b),
            4..8 => ends::<4>(a) == ends(b),
            8..=16 => ends::<8>(a) == ends(b),
            _ => a == b,
        }
}

impl Words {
    /// `None` if it is not UTF-8.
    #[inline]
    pub fn name(&self, text: &[u8]) -> Option<Name> {
        let known = &mut self.0.borrow_mut()[slot(text)];
        if let Some(word) = known.as_ref().filter(|word| is_same(word.name.as_bytes(), text)) {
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
        (known == sense && is_same(word.name.as_bytes(), text)).then_some(index)
    }

    /// Notes the meaning of the text that [`Words::name`] has just read.
    pub fn learn(&self, text: &[u8], sense: (Kind, Id<Pack>), index: usize) {
        let known = &mut self.0.borrow_mut()[slot(text)];
        if let Some(word) = known.as_mut().filter(|word| is_same(word.name.as_bytes(), text)) {
            word.meaning = Some((sense, index));
        }
    }
}
