//! Writes detours: code at the end of a function that runs in place of one of its instructions.
//!
//! That instruction becomes a jump, so nothing else moves and no other jump needs mending.

use super::bytecode::Body;
use super::opcode::*;

/// The strings that detours use. They follow a script's own strings, and a function's own constants.
pub(super) const NAMES: [&str; 7] = [
    "type",
    "number",
    "table",
    "__quarrel_mod",
    "__quarrel_pow",
    "__quarrel_iterate",
    "__quarrel_set_index",
];

/// An index in [`NAMES`].
#[derive(Clone, Copy)]
pub(super) enum Name {
    Type,
    Number,
    Table,
    Mod,
    Pow,
    Iterate,
    SetIndex,
}

/// Those that a function gains: one for a constant, one for a callee, and three for its arguments.
const REGISTERS: u8 = 5;

/// Luau's `LBF_TYPE`.
const BUILTIN_TYPE: u8 = 40;

/// The bit that makes a comparison with a constant jump if it fails.
const NOT: u32 = 1 << 31;

/// Where a jump is whose target is not yet written.
#[must_use]
pub(super) struct Branch(usize);

/// What a function has gained, once it has a detour.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    first_register: u8,
    first_constant: u32,
}

pub(super) struct Detour<'a> {
    body: &'a mut Body,
    extras: Extras,
    /// That of the replaced instruction, so that errors name it.
    line: u32,
}

impl<'a> Detour<'a> {
    /// Starts one from the instruction `at`, in a script with so many strings of its own. `None` if
    /// the function has no registers to spare.
    pub fn from(body: &'a mut Body, at: usize, strings: usize) -> Option<Self> {
        if body.extras.is_none() {
            let first_constant = body.constants.len() as u32;
            body.extras = Some(Extras { first_register: body.registers, first_constant });
            body.registers = body.registers.checked_add(REGISTERS)?;
            (0..NAMES.len()).for_each(|index| body.add_string(strings + index));
            body.add_number(2.0);
        }
        let replaced = at..at + words(body.code[at][0]);
        body.code[replaced].fill([NOP; 4]);
        body.code[at] = jump(at, body.code.len());
        Some(Self { extras: body.extras?, line: body.lines[at], body })
    }

    pub fn here(&self) -> usize {
        self.body.code.len()
    }

    /// A register that is free until the next call or test.
    pub fn scratch(&self) -> u8 {
        self.extras.first_register + 1
    }

    pub fn emit(&mut self, word: [u8; 4]) {
        self.body.code.push(word);
        self.body.lines.push(self.line);
    }

    pub fn jump(&mut self, target: usize) {
        self.emit(jump(self.here(), target));
    }

    /// Puts one of the function's constants in a register, and returns that.
    pub fn load(&mut self, constant: u8) -> u8 {
        self.emit([LOADK, self.extras.first_register, constant, 0]);
        self.extras.first_register
    }

    /// Calls a global with some registers, and puts its results in others.
    pub fn call(&mut self, global: Name, arguments: &[u8], results: &[u8]) {
        let callee = self.scratch();
        for (index, &argument) in (1..).zip(arguments) {
            self.emit([MOVE, callee + index, argument, 0]);
        }
        self.emit([GETGLOBAL, callee, 0, 0]);
        self.emit(self.constant(global as usize).to_le_bytes());
        self.emit([CALL, callee, arguments.len() as u8 + 1, results.len() as u8 + 1]);
        for (index, &result) in (0..).zip(results) {
            self.emit([MOVE, result, callee + index, 0]);
        }
    }

    pub fn unless_type(&mut self, register: u8, kind: Name) -> Branch {
        // The builtin runs in place of the call, which comes three words further on.
        self.emit([FASTCALL1, BUILTIN_TYPE, register, 3]);
        let callee = self.scratch();
        self.emit([MOVE, callee + 1, register, 0]);
        self.emit([GETGLOBAL, callee, 0, 0]);
        self.emit(self.constant(Name::Type as usize).to_le_bytes());
        self.emit([CALL, callee, 2, 2]);
        self.branch(JUMPXEQKS, callee, self.constant(kind as usize) | NOT)
    }

    pub fn unless_two(&mut self, register: u8) -> Branch {
        self.branch(JUMPXEQKN, register, self.constant(NAMES.len()) | NOT)
    }

    pub fn if_nil(&mut self, register: u8) -> Branch {
        self.branch(JUMPXEQKNIL, register, 0)
    }

    /// Has these branches lead to what is written next.
    pub fn land(&mut self, branches: impl IntoIterator<Item = Branch>) {
        for Branch(at) in branches {
            let offset = (self.here() - at - 1) as i16;
            self.body.code[at][2..].copy_from_slice(&offset.to_le_bytes());
        }
    }

    fn branch(&mut self, operation: u8, register: u8, operand: u32) -> Branch {
        let branch = Branch(self.here());
        self.emit([operation, register, 0, 0]);
        self.emit(operand.to_le_bytes());
        branch
    }

    fn constant(&self, index: usize) -> u32 {
        self.extras.first_constant + index as u32
    }
}

/// A short jump takes no step. A long one does, and reaches across [`MOST_WORDS`].
fn jump(from: usize, to: usize) -> [u8; 4] {
    let offset = to as i32 - from as i32 - 1;
    let [low, middle, high, _] = offset.to_le_bytes();
    if i16::try_from(offset).is_ok() { [JUMP, 0, low, middle] } else { [JUMPX, low, middle, high] }
}

/// The longest that a function with a detour can be.
pub(super) const MOST_WORDS: usize = 1 << 23;
