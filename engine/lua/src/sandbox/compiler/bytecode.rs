//! Compiles to Luau's bytecode, patches that, and reads from it which variables each function uses.

use std::collections::{BTreeMap, BTreeSet};

use mlua::chunk::Compiler;

use super::detour::{self, Extras};
use super::encoding::{self, Reader, write_lines, write_number};
use super::opcode::{
    CAPTURE, DUPCLOSURE, GETGLOBAL, GETIMPORT, NEWCLOSURE, SETGLOBAL, SETUPVAL, words,
};
use super::{habits, patch, stretch};

/// The one layout read here. The pinned Luau writes no other.
const VERSION: u8 = 9;

/// The kind of `CAPTURE` that hands on one of the function's own upvalues.
const CAPTURE_UPVALUE: u8 = 2;

/// Luau calls its builtins directly, whatever the globals hold, unless they are named here.
#[rustfmt::skip]
const INDIRECT_BUILTINS: &[&str] = &[
    // Replaced or removed.
    "math.acos", "math.asin", "math.atan", "math.atan2", "math.cos", "math.cosh", "math.exp",
    "math.lerp", "math.log", "math.log10", "math.modf", "math.pow", "math.round", "math.sin",
    "math.sinh", "math.tan", "math.tanh", "setmetatable", "tostring",
    // Given NaN or a huge number, these differ between machines.
    "bit32.arshift", "bit32.band", "bit32.bnot", "bit32.bor", "bit32.btest", "bit32.bxor",
    "bit32.byteswap", "bit32.countlz", "bit32.countrz", "bit32.extract", "bit32.lrotate",
    "bit32.lshift", "bit32.replace", "bit32.rrotate", "bit32.rshift", "math.frexp", "math.ldexp",
    // These fall back to a counted call when the collector is due or the stack is short, which
    // would make the step count depend on earlier calls.
    "string.char", "string.sub", "table.unpack", "unpack",
];

/// Those that go past metatables. Scripts get the library's own, which know of stand-ins.
const RAW_BUILTINS: &[&str] = &["getmetatable", "rawget", "rawlen"];

/// Luau's levels of optimisation. The next inlines functions, which drops them from tracebacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Optimisation {
    None = 0,
    Basic = 1,
}

/// Compiles with the options on which step counts depend. `distrusted` are libraries of which no
/// member is to be called directly.
pub(crate) fn compile(
    text: &str,
    optimisation: Optimisation,
    distrusted: &[&str],
) -> mlua::Result<Vec<u8>> {
    compiler(optimisation, distrusted, RAW_BUILTINS).compile(text)
}

/// Likewise, for the library's own Lua.
pub(crate) fn compile_library(text: &str) -> mlua::Result<Vec<u8>> {
    compiler(Optimisation::Basic, &[], &[]).compile(text)
}

fn compiler(optimisation: Optimisation, distrusted: &[&str], indirect: &[&str]) -> Compiler {
    Compiler::new()
        .set_optimization_level(optimisation as u8)
        .set_debug_level(1)
        .set_disabled_builtins(INDIRECT_BUILTINS.iter().chain(indirect).copied())
        .set_mutable_globals(["buffer", "integer", "vector"].iter().chain(distrusted).copied())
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
    /// Luau overlooks an entry of [`INDIRECT_BUILTINS`], such as `math.log`, in a script that assigns
    /// a global of its last name. These are the libraries of such entries.
    pub(super) fn overlooked_libraries(&self) -> Vec<&'static str> {
        let members = INDIRECT_BUILTINS.iter().filter_map(|name| name.split_once('.'));
        let is_assigned = |member| self.global_writes.iter().any(|(_, name)| name == member);
        members.filter(|&(_, member)| is_assigned(member)).map(|(library, _)| library).collect()
    }

    /// What to say if this line reads a global that only other Luas have.
    pub fn absence_at(&self, line: u32) -> Option<String> {
        let reads = self.global_reads.range((line, String::new(), None)..);
        reads.take_while(|read| read.0 == line).find_map(|(_, name, member)| {
            let of_member = || habits::absence(&format!("{name}.{}", member.as_ref()?));
            let is_own = || self.global_writes.iter().any(|(_, own)| own == name);
            habits::absence(name).or_else(of_member).filter(|_| !is_own())
        })
    }

    /// Whether a long stretch can run while the module loads, or else afterwards.
    pub fn has_long_stretch(&self, loading: bool) -> bool {
        // The module's own body comes last.
        let mut functions = self.definitions.iter().rev().skip(usize::from(!loading));
        functions.any(|function| function.has_long_stretch)
    }
}

/// Why bytecode cannot be used.
pub(super) enum Unfit {
    /// It is not laid out as expected.
    Layout,
    /// There is no room to patch the instruction at this line.
    Crowded(u32),
}

/// Reads and patches what [`compile`] returned. Patches may add `room` words of code in all.
pub(super) fn scan(bytecode: &[u8], mut room: usize) -> Result<Scanned, Unfit> {
    let mut reader = Reader(bytecode);
    let mut scanned = Scanned::default();
    let count = copy_header(&mut reader, &mut scanned).ok_or(Unfit::Layout)?;
    for position in 1..=count {
        let mut body = Body::read(&mut reader).ok_or(Unfit::Layout)?;
        patch::remove_marks(&mut body, &scanned.strings);
        let has_long_stretch = stretch::is_long(&body.code);
        let upvalue_writes = body.find_writes(&mut scanned).ok_or(Unfit::Layout)?;
        scanned.definitions.push(Definition { line: body.line, upvalue_writes, has_long_stretch });
        patch::add_detours(&mut body, &scanned.strings, &mut room).map_err(Unfit::Crowded)?;
        if body.extras.is_some() && body.code.len() > detour::MOST_WORDS {
            return Err(Unfit::Crowded(body.line));
        }
        body.write(&mut scanned.bytecode, position);
    }
    scanned.bytecode.extend(reader.0);
    Ok(scanned)
}

/// Copies what comes before the functions, with the strings of detours added. Returns their number.
fn copy_header(reader: &mut Reader, scanned: &mut Scanned) -> Option<usize> {
    let bytes = &mut scanned.bytecode;
    bytes.extend(reader.take(2).filter(|versions| versions[0] == VERSION)?);
    let strings = reader.list(Reader::block)?;
    write_number(bytes, strings.len() + detour::NAMES.len());
    for string in strings.iter().copied().chain(detour::NAMES.map(str::as_bytes)) {
        write_number(bytes, string.len());
        bytes.extend(string);
    }
    scanned.strings = strings.into_iter().map(|it| String::from_utf8_lossy(it).into()).collect();
    let (count, rest) = reader.with_bytes(|reader| {
        // The names of userdata types.
        while reader.byte()? != 0 {
            reader.number()?;
        }
        reader.number()
    })?;
    bytes.extend(rest);
    Some(count)
}

#[derive(Clone, Copy)]
pub(super) enum Constant {
    Number(f64),
    /// An index in the script's strings.
    String(usize),
    /// An index in its functions.
    Closure(usize),
    Other,
}

/// One compiled function.
pub(super) struct Body {
    pub registers: u8,
    /// Its parameters, flags and types, as they were written.
    signature: Vec<u8>,
    pub code: Vec<[u8; 4]>,
    pub constants: Vec<Constant>,
    written_constants: Vec<u8>,
    children: Vec<usize>,
    line: u32,
    name: usize,
    /// The line of each word of code.
    pub lines: Vec<u32>,
    pub extras: Option<Extras>,
}

impl Body {
    fn read(reader: &mut Reader) -> Option<Self> {
        let registers = reader.byte()?;
        let signature = reader.with_bytes(|it| it.take(4).and(it.block()))?.1.to_vec();
        let code = reader.list(Reader::word)?;
        let count = reader.number()?;
        let (constants, written) =
            reader.with_bytes(|it| (0..count).map(|_| it.constant()).collect())?;
        let children = reader.list(Reader::number)?;
        let (line, name) = (reader.number()? as u32, reader.number()?);
        let lines = reader.lines(code.len())?;
        // The names of its locals would follow.
        (reader.byte()? == 0).then(|| Self {
            registers,
            signature,
            code,
            constants,
            written_constants: written.to_vec(),
            children,
            line,
            name,
            lines,
            extras: None,
        })
    }

    fn write(&self, bytes: &mut Vec<u8>, position: usize) {
        bytes.push(self.registers);
        bytes.extend(&self.signature);
        write_number(bytes, self.code.len());
        bytes.extend(self.code.as_flattened());
        write_number(bytes, self.constants.len());
        bytes.extend(&self.written_constants);
        write_number(bytes, self.children.len());
        self.children.iter().for_each(|&child| write_number(bytes, child));
        write_number(bytes, position);
        write_number(bytes, self.name);
        write_lines(bytes, &self.lines);
        bytes.push(0);
    }

    pub fn add_string(&mut self, index: usize) {
        self.constants.push(Constant::String(index));
        self.written_constants.push(encoding::STRING);
        write_number(&mut self.written_constants, index + 1);
    }

    pub fn add_number(&mut self, number: f64) {
        self.constants.push(Constant::Number(number));
        self.written_constants.push(encoding::NUMBER);
        self.written_constants.extend(number.to_le_bytes());
    }

    /// The global or the field that an instruction names in its second word.
    pub fn name_at<'a>(&self, at: usize, strings: &'a [String]) -> Option<&'a str> {
        let operand = u32::from_le_bytes(*self.code.get(at + 1)?);
        self.string(
            if self.code[at][0] == GETIMPORT { operand >> 20 & 1023 } else { operand },
            strings,
        )
    }

    /// What a `GETIMPORT` reads from its global. Two bits count the names in its path, and then ten
    /// give each one's constant.
    fn member_at<'a>(&self, at: usize, strings: &'a [String]) -> Option<&'a str> {
        let path = u32::from_le_bytes(*self.code.get(at + 1)?);
        let has_member = self.code[at][0] == GETIMPORT && path >> 30 > 1;
        self.string(path >> 10 & 1023, strings).filter(|_| has_member)
    }

    fn string<'a>(&self, constant: u32, strings: &'a [String]) -> Option<&'a str> {
        let Constant::String(index) = *self.constants.get(constant as usize)? else { return None };
        strings.get(index).map(String::as_str)
    }

    /// Returns the writes to upvalues, and notes the uses of globals. Inner functions come earlier
    /// in the bytecode, so `scanned` has them already.
    fn find_writes(&self, scanned: &mut Scanned) -> Option<BTreeMap<u8, u32>> {
        let mut writes = BTreeMap::new();
        // The function being instantiated, and which of its upvalues the next `CAPTURE` fills.
        let (mut inner, mut slot) = (0, 0_u8);
        let mut at = 0;
        while let Some(&[operation, a, b, c]) = self.code.get(at) {
            let wide = usize::from(u16::from_le_bytes([b, c]));
            let name = || self.name_at(at, &scanned.strings).map(String::from);
            match operation {
                SETUPVAL => {
                    writes.entry(b).or_insert(self.lines[at]);
                }
                SETGLOBAL => scanned.global_writes.push((self.lines[at], name()?)),
                GETGLOBAL | GETIMPORT => {
                    let member = self.member_at(at, &scanned.strings).map(String::from);
                    scanned.global_reads.insert((self.lines[at], name()?, member));
                }
                NEWCLOSURE => (inner, slot) = (*self.children.get(wide)?, 0),
                DUPCLOSURE => {
                    let Constant::Closure(index) = *self.constants.get(wide)? else { return None };
                    (inner, slot) = (index, 0);
                }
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
