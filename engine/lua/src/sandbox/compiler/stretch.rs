//! Finds code that could run for long without taking a step, where the watchdog cannot reach it.

use super::opcode::*;

/// The weight of an instruction that may read a whole string, or copy a list of any length.
const HEAVY: u32 = 256;

/// The most that may lie between two steps.
const MOST: u32 = 128 * HEAVY;

/// Whether some way through a function weighs too much between two steps. Each jump backward is a
/// step, so one pass finds the heaviest way.
pub(super) fn is_long(code: &[[u8; 4]]) -> bool {
    let mut heaviest = vec![0; code.len()];
    let mut at = 0;
    while let Some(&[operation, _, b, c]) = code.get(at) {
        let weight = match operation {
            // Calls, returns and loops take a step.
            CALL | RETURN | JUMPBACK | FORNLOOP | FORGLOOP | JUMPX => 0,
            // Comparisons, arithmetic, joins, the start of a numeric loop, builtins and `...`.
            JUMPIFLE | JUMPIFLT | JUMPIFNOTLE | JUMPIFNOTLT | ADD | SUB | MUL | DIV | MOD | POW
            | ADDK | SUBK | MULK | DIVK | MODK | POWK | CONCAT | MINUS | FORNPREP | FASTCALL3
            | GETVARARGS | FASTCALL | SUBRK | DIVRK | FASTCALL1 | FASTCALL2 | FASTCALL2K | IDIV
            | IDIVK => heaviest[at] + HEAVY,
            _ => heaviest[at] + 1,
        };
        if weight > MOST {
            return true;
        }
        // As in Luau's `getJumpTarget`.
        let skipped = match operation {
            JUMP | JUMPIF | JUMPIFNOT | JUMPIFEQ | JUMPIFLE | JUMPIFLT | JUMPIFNOTEQ
            | JUMPIFNOTLE | JUMPIFNOTLT | FORNPREP | FORGPREP_INEXT | FORGPREP_NEXT | FORGPREP
            | JUMPXEQKNIL | JUMPXEQKB | JUMPXEQKN | JUMPXEQKS => {
                i16::from_le_bytes([b, c]).max(0) as usize
            }
            FASTCALL3 | FASTCALL | FASTCALL1 | FASTCALL2 | FASTCALL2K => usize::from(c) + 1,
            LOADB => usize::from(c),
            _ => 0,
        };
        for next in [at + words(operation), at + 1 + skipped] {
            if let Some(known) = heaviest.get_mut(next) {
                *known = weight.max(*known);
            }
        }
        at += words(operation);
    }
    false
}
