//! Finds code that could run for long without taking a step, where the watchdog cannot reach it.

use super::bytecode::words;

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
            21 | 22 | 24 | 57 | 58 | 67 => 0,
            // Comparisons, arithmetic, joins, the start of a numeric loop, builtins and `...`.
            28 | 29 | 31..=44 | 49 | 51 | 56 | 60 | 63 | 68 | 71..=75 | 81 | 82 => {
                heaviest[at] + HEAVY
            }
            _ => heaviest[at] + 1,
        };
        if weight > MOST {
            return true;
        }
        // As in Luau's `getJumpTarget`.
        let skipped = match operation {
            23 | 25..=32 | 56 | 59 | 61 | 76..=80 => i16::from_le_bytes([b, c]).max(0) as usize,
            60 | 68 | 73..=75 => usize::from(c) + 1,
            3 => usize::from(c),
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
