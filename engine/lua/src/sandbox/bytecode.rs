//! Compiles to Luau's bytecode, and reads from it which variables each function uses.

use std::collections::{BTreeMap, BTreeSet};

use mlua::chunk::Compiler;

use super::opcode::{
    CAPTURE, DUPCLOSURE, GETGLOBAL, GETIMPORT, NEWCLOSURE, SETGLOBAL, SETUPVAL, words,
};
use super::stretch;

/// The one layout read here. The pinned Luau writes no other.
const VERSION: u8 = 9;

/// The kind of `CAPTURE` that hands on one of the function's own upvalues.
const CAPTURE_UPVALUE: u8 = 2;

/// Luau calls its builtins directly, whatever the globals hold, unless they are named here.
#[rustfmt::skip]
const INDIRECT_BUILTINS: &[&str] = &[
    // Replaced or removed.
    "math.acos", "math.asin", "math.atan", "math.atan2", "math.cos", "math.cosh", "math.exp",
    "math.lerp", "math.log", "math.log10", "math.pow", "math.sin", "math.sinh", "math.tan",
    "math.tanh", "setmetatable", "tostring",
    // These fall back to a counted call when the collector is due or the stack is short, which
    // would make the step count depend on earlier calls.
    "string.char", "string.sub", "table.unpack", "unpack",
];

/// Luau's levels of optimisation. The next inlines functions, which drops them from tracebacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Optimisation {
    None = 0,
    Basic = 1,
}

/// Compiles with the options on which step counts depend.
pub(super) fn compile(text: &str, optimisation: Optimisation) -> mlua::Result<Vec<u8>> {
    Compiler::new()
        .set_optimization_level(optimisation as u8)
        .set_debug_level(1)
        .set_disabled_builtins(INDIRECT_BUILTINS.iter().copied())
        .set_mutable_globals(["buffer", "integer", "vector"])
        .compile(text)
}

/// A function as it is written in a script.
pub(crate) struct Definition {
    pub line: u32,
    /// For each upvalue that it or a function inside it assigns, the first line that does.
    pub upvalue_writes: BTreeMap<u8, u32>,
    /// Whether it can run for long between two steps.
    pub has_long_stretch: bool,
}

/// A compiled module.
#[derive(Default)]
pub(crate) struct Scanned {
    /// Each function's "line defined" is replaced by its position in `definitions`, counted from 1.
    /// Nothing else tells the functions of one line apart in a running VM.
    pub bytecode: Vec<u8>,
    pub definitions: Vec<Definition>,
    /// The line and name of every assignment to a global.
    pub global_writes: Vec<(u32, String)>,
    /// Likewise for reads, each with the member that is read from it at once, as in `math.floor`.
    pub global_reads: BTreeSet<(u32, String, Option<String>)>,
    /// Its strings, and the names of its fields, globals and functions.
    pub strings: Vec<String>,
}

impl Scanned {
    /// Whether a long stretch can run while the module loads, or else afterwards.
    pub fn has_long_stretch(&self, loading: bool) -> bool {
        // The module's own body comes last.
        let mut functions = self.definitions.iter().rev().skip(usize::from(!loading));
        functions.any(|function| function.has_long_stretch)
    }
}

/// Reads what [`compile`] returned. `None` if the layout is not the expected one.
pub(super) fn scan(bytecode: &[u8]) -> Option<Scanned> {
    let mut reader = Reader(bytecode);
    if reader.take(2)?[0] != VERSION {
        return None;
    }
    let strings = reader.list(|reader| Some(String::from_utf8_lossy(reader.block()?).into()))?;
    while reader.byte()? != 0 {
        reader.number()?;
    }
    let mut scanned = Scanned { strings, ..Scanned::default() };
    let mut uncopied = bytecode;
    for position in 1..=reader.number()? {
        reader.take(5)?;
        reader.block()?;
        let code = reader.list(Reader::word)?;
        let constants = reader.list(Reader::constant)?;
        let children = reader.list(Reader::number)?;

        scanned.bytecode.extend(&uncopied[..uncopied.len() - reader.0.len()]);
        write_number(&mut scanned.bytecode, position);
        let line = reader.number()? as u32;
        uncopied = reader.0;

        reader.number()?;
        let lines = reader.lines(code.len())?;
        if reader.byte()? != 0 {
            return None;
        }
        let has_long_stretch = stretch::is_long(&code);
        let body = Body { code, constants, children, lines };
        let upvalue_writes = body.find_writes(&mut scanned)?;
        scanned.definitions.push(Definition { line, upvalue_writes, has_long_stretch });
    }
    scanned.bytecode.extend(uncopied);
    Some(scanned)
}

struct Body {
    code: Vec<[u8; 4]>,
    /// The index of the string or function that each constant names; 0 for other kinds.
    constants: Vec<usize>,
    children: Vec<usize>,
    lines: Vec<u32>,
}

impl Body {
    /// Returns the writes to upvalues, and notes the uses of globals. Inner functions come earlier
    /// in the bytecode, so `scanned` has them already.
    fn find_writes(&self, scanned: &mut Scanned) -> Option<BTreeMap<u8, u32>> {
        let mut writes = BTreeMap::new();
        // The function being instantiated, and which of its upvalues the next `CAPTURE` fills.
        let (mut inner, mut slot) = (0, 0_u8);
        let mut at = 0;
        while let Some(&[operation, a, b, c]) = self.code.get(at) {
            let wide = usize::from(u16::from_le_bytes([b, c]));
            let extra = || self.code.get(at + 1).copied().map(u32::from_le_bytes);
            let name = |constant: u32| {
                scanned.strings.get(self.constants.get(constant as usize)?.checked_sub(1)?).cloned()
            };
            match operation {
                SETUPVAL => {
                    writes.entry(b).or_insert(self.lines[at]);
                }
                SETGLOBAL => scanned.global_writes.push((self.lines[at], name(extra()?)?)),
                GETGLOBAL => {
                    _ = scanned.global_reads.insert((self.lines[at], name(extra()?)?, None))
                }
                GETIMPORT => {
                    // Two bits count the names in its path, and then ten give each one's constant.
                    let path = extra()?;
                    let step = |shift: u32| name(path >> shift & 1023);
                    let member = if path >> 30 > 1 { step(10) } else { None };
                    scanned.global_reads.insert((self.lines[at], step(20)?, member));
                }
                NEWCLOSURE => (inner, slot) = (*self.children.get(wide)?, 0),
                DUPCLOSURE => (inner, slot) = (*self.constants.get(wide)?, 0),
                CAPTURE => {
                    let written = scanned.definitions.get(inner)?.upvalue_writes.get(&slot);
                    if let (CAPTURE_UPVALUE, Some(&line)) = (a, written) {
                        writes.entry(b).or_insert(line);
                    }
                    slot = slot.checked_add(1)?;
                }
                _ => {}
            }
            at += words(operation);
        }
        Some(writes)
    }
}

fn write_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// The bytes that are still unread.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn byte(&mut self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    fn word(&mut self) -> Option<[u8; 4]> {
        self.take(4)?.try_into().ok()
    }

    fn number(&mut self) -> Option<usize> {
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

    fn block(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.take(length)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn constant(&mut self) -> Option<usize> {
        // Luau's `LuauBytecodeTag`.
        const NIL: u8 = 0;
        const BOOLEAN: u8 = 1;
        const NUMBER: u8 = 2;
        const STRING: u8 = 3;
        const IMPORT: u8 = 4;
        const TABLE: u8 = 5;
        const CLOSURE: u8 = 6;
        const TABLE_WITH_CONSTANTS: u8 = 8;
        let size = match self.byte()? {
            NIL => 0,
            BOOLEAN => 1,
            NUMBER => 8,
            IMPORT => 4,
            STRING | CLOSURE => return self.number(),
            TABLE => self.list(Self::number).map(|_| 0)?,
            TABLE_WITH_CONSTANTS => self.list(|key| key.number().and(key.word())).map(|_| 0)?,
            _ => return None,
        };
        self.take(size).map(|_| 0)
    }

    /// The line of each word of code: a running offset from the base line of its span.
    fn lines(&mut self, count: usize) -> Option<Vec<u32>> {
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
