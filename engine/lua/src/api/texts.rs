//! The strings that scripts are given again and again. Luau would hash and compare each one anew.

use std::cell::RefCell;

use mlua::{Lua, Result};
use quarrel_rules::Name;

use super::{Environment, Pushed};
use crate::sandbox::raw::RegistryRef;

const SLOT_BITS: u32 = 9;
const LONGEST: usize = 64;

pub(super) struct Texts {
    /// The names that are read from tables.
    pub x: RegistryRef,
    pub y: RegistryRef,
    pub turns: RegistryRef,
    /// The address of a text in Rust picks its slot.
    made: RefCell<Box<[Option<Text>; 1 << SLOT_BITS]>>,
}

struct Text {
    /// Where it starts in Rust, and its length.
    bytes: (usize, usize),
    /// Keeps any other text from coming to lie there. One that lasts for ever needs no keeper.
    _keeper: Option<Name>,
    string: RegistryRef,
}

impl Texts {
    pub fn new(lua: &Lua) -> Result<Self> {
        let [x, y, turns] = ["x", "y", "turns"].map(|name| RegistryRef::new(lua, name));
        let made = RefCell::new(Box::new([const { None }; 1 << SLOT_BITS]));
        Ok(Self { x: x?, y: y?, turns: turns?, made })
    }
}

impl Environment<'_> {
    /// Pushes one of the engine's own words.
    #[inline]
    pub fn word(&self, word: &'static str) -> Pushed {
        self.lasting_text(word, None)
    }

    #[inline]
    pub fn name(&self, name: &Name) -> Pushed {
        self.lasting_text(name, Some(name))
    }

    #[inline(always)]
    fn lasting_text(&self, text: &str, keeper: Option<&Name>) -> Pushed {
        let bytes = (text.as_ptr().addr(), text.len());
        let slot = (bytes.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS);
        let known = &mut self.runtime.texts.made.borrow_mut()[slot as usize];
        match known {
            Some(known) if known.bytes == bytes => self.stack.push_ref(&known.string),
            _ => self.new_text(text, keeper, known),
        }
        Pushed
    }

    #[inline(never)]
    fn new_text(&self, text: &str, keeper: Option<&Name>, slot: &mut Option<Text>) {
        self.stack.push_text(text);
        if text.len() <= LONGEST {
            let (bytes, string) = ((text.as_ptr().addr(), text.len()), self.stack.ref_top());
            if let Some(old) = slot.replace(Text { bytes, _keeper: keeper.cloned(), string }) {
                self.stack.take_ref(old.string, |_| ());
            }
        }
    }
}
