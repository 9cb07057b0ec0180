//! How Luau's bytecode spells numbers, lists, constants and lines.

use super::bytecode::Constant;

// Luau's `LuauBytecodeTag`.
const NIL: u8 = 0;
const BOOLEAN: u8 = 1;
pub(super) const NUMBER: u8 = 2;
pub(super) const STRING: u8 = 3;
const IMPORT: u8 = 4;
const TABLE: u8 = 5;
const CLOSURE: u8 = 6;
const TABLE_WITH_CONSTANTS: u8 = 8;

/// The inverse of [`Reader::lines`].
pub(super) fn write_lines(bytes: &mut Vec<u8>, lines: &[u32]) {
    let base = |span: &[u32]| span.iter().copied().min().unwrap_or(0);
    let fits = |span: &[u32]| span.iter().max().is_none_or(|last| last - base(span) <= 255);
    let shift = (0..=12_u8).rev().find(|shift| lines.chunks(1 << shift).all(fits)).unwrap_or(0);
    bytes.extend([1, shift]);
    let (mut bases, mut last_base, mut last_offset) = (Vec::new(), 0, 0);
    for span in lines.chunks(1 << shift) {
        let base = base(span);
        bases.extend(base.wrapping_sub(last_base).to_le_bytes());
        last_base = base;
        for line in span {
            let offset = (line - base) as u8;
            bytes.push(offset.wrapping_sub(last_offset));
            last_offset = offset;
        }
    }
    bytes.extend(bases);
}

pub(super) fn write_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// The bytes that are still unread.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn byte(&mut self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    pub fn word(&mut self) -> Option<[u8; 4]> {
        self.take(4)?.try_into().ok()
    }

    pub fn number(&mut self) -> Option<usize> {
        let mut number = 0;
        for shift in (0..32).step_by(7) {
            let byte = self.byte()?;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub fn block(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.take(length)
    }

    pub fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    pub fn constant(&mut self) -> Option<Constant> {
        let size = match self.byte()? {
            NIL => 0,
            BOOLEAN => 1,
            NUMBER => {
                return Some(Constant::Number(f64::from_le_bytes(self.take(8)?.try_into().ok()?)));
            }
            IMPORT => 4,
            STRING => return Some(Constant::String(self.number()?.checked_sub(1)?)),
            CLOSURE => return self.number().map(Constant::Closure),
            TABLE => self.list(Self::number).map(|_| 0)?,
            TABLE_WITH_CONSTANTS => self.list(|key| key.number().and(key.word())).map(|_| 0)?,
            _ => return None,
        };
        self.take(size).map(|_| Constant::Other)
    }

    /// Also returns the bytes that `read` has taken.
    pub fn with_bytes<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(T, &'a [u8])> {
        let before = self.0;
        let value = read(self)?;
        Some((value, &before[..before.len() - self.0.len()]))
    }

    /// The line of each word of code: a running offset from the base line of its span.
    pub fn lines(&mut self, count: usize) -> Option<Vec<u32>> {
        if self.byte()? == 0 {
            return Some(vec![1; count]);
        }
        let span = 1_usize.checked_shl(self.byte()?.into())?;
        let mut lines = Vec::with_capacity(count);
        let (mut base, mut offset) = (0_u32, 0_u8);
        for steps in self.take(count)?.chunks(span) {
            base = base.wrapping_add(u32::from_le_bytes(self.word()?));
            for &step in steps {
                offset = offset.wrapping_add(step);
                lines.push(base + u32::from(offset));
            }
        }
        Some(lines)
    }
}
