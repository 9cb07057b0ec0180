//! Replaces the instructions whose result would differ between machines, or from one call to the next.
//!
//! - `a ^ b` uses the C library's `pow`.
//! - `a % b` is a product and a difference, which some C++ compilers fuse.
//! - `for k, v in t do` walks the table in the order of its memory.
//! - `self.__index = self`, in a constructor, writes to a class that has been frozen.
//!
//! Luau has parsed and compiled the script as it was written, so every way to spell these is covered.
//! Backtick strings need nothing: they compile to a call of `string.format`, which the library replaces.

use super::bytecode::{Body, Constant};
use super::detour::{Detour, Name};
use super::marks::OPERAND;
use super::opcode::*;

/// Takes out the operations that [`super::marks`] has added.
pub(super) fn remove_marks(body: &mut Body, strings: &[String]) {
    let mut holds_mark = [false; 256];
    let mut at = 0;
    while let Some(&[operation, a, b, c]) = body.code.get(at) {
        let mut take_mark = |register: u8| std::mem::take(&mut holds_mark[usize::from(register)]);
        match operation {
            MOD if take_mark(c) => body.code[at] = [MOVE, a, b, 0],
            POW if take_mark(b) => body.code[at] = [MOVE, a, c, 0],
            POWK if take_mark(b) => body.code[at] = [LOADK, a, c, 0],
            GETGLOBAL | GETIMPORT if body.name_at(at, strings) == Some(OPERAND) => {
                holds_mark[usize::from(a)] = true;
                body.code[at..at + 2].copy_from_slice(&[[JUMP, 0, 1, 0], [NOP; 4]]);
            }
            _ => {}
        }
        at += words(operation);
    }
}

/// Gives each such instruction a detour. `room` is how many words those may still take. The error is
/// the line of one that does not fit.
pub(super) fn add_detours(
    body: &mut Body,
    strings: &[String],
    room: &mut usize,
) -> Result<(), u32> {
    let (end, mut at) = (body.code.len(), 0);
    while at < end {
        let [operation, a, b, c] = body.code[at];
        let (line, length, after) = (body.lines[at], body.code.len(), at + words(operation));
        let is_replaced = match operation {
            MOD | POW | POWK | FORGPREP | FORGPREP_NEXT => true,
            MODK => !matches!(body.constants[usize::from(c)], Constant::Number(divisor)
                if divisor.fract() == 0.0 && (divisor as u32).is_power_of_two()),
            SETTABLEKS => body.name_at(at, strings) == Some("__index"),
            _ => false,
        };
        if is_replaced {
            let mut detour = Detour::from(body, at, strings.len()).ok_or(line)?;
            match operation {
                MOD => remainder(&mut detour, [a, b, c], after, false),
                MODK => {
                    let divisor = detour.load(c);
                    remainder(&mut detour, [a, b, divisor], after, true);
                }
                POW => power(&mut detour, [a, b, c], after),
                POWK => {
                    let exponent = detour.load(c);
                    power(&mut detour, [a, b, exponent], after);
                }
                SETTABLEKS => {
                    detour.call(Name::SetIndex, &[b, a], &[]);
                    detour.jump(after);
                }
                _ => {
                    let turn = after.wrapping_add_signed(i16::from_le_bytes([b, c]).into());
                    start_loop(&mut detour, a, turn);
                }
            }
            *room = room.checked_sub(body.code.len() - length).ok_or(line)?;
        }
        at = after;
    }
    Ok(())
}

fn remainder(detour: &mut Detour, [result, a, b]: [u8; 3], after: usize, b_is_number: bool) {
    let operands: &[u8] = if b_is_number { &[a] } else { &[a, b] };
    let others: Vec<_> = operands.iter().map(|&it| detour.unless_type(it, Name::Number)).collect();
    // Each operation is an instruction of its own, and so is rounded.
    let product = detour.scratch();
    detour.emit([IDIV, product, a, b]);
    detour.emit([MUL, product, product, b]);
    detour.emit([SUB, result, a, product]);
    detour.jump(after);
    detour.land(others);
    detour.call(Name::Mod, &[a, b], &[result]);
    detour.jump(after);
}

fn power(detour: &mut Detour, [result, a, b]: [u8; 3], after: usize) {
    let others = [detour.unless_two(b), detour.unless_type(a, Name::Number)];
    detour.emit([MUL, result, a, a]);
    detour.jump(after);
    detour.land(others);
    detour.call(Name::Pow, &[a, b], &[result]);
    detour.jump(after);
}

/// The loop's iterator, state and control are in the three registers from `first` on. Luau is never
/// given a table as the iterator, whatever the helper returns.
fn start_loop(detour: &mut Detour, first: u8, turn: usize) {
    let registers = [first, first + 1, first + 2];
    // One with a state may be `next`, for which the helper has something quicker.
    let stateless = detour.if_nil(first + 1);
    let helper = detour.here();
    detour.call(Name::Iterate, &registers, &registers);
    detour.land([stateless]);
    let ready = detour.unless_type(first, Name::Table);
    detour.jump(helper);
    detour.land([ready]);
    detour.emit([FORGPREP, first, 0, 0]);
    detour.jump(turn);
}
