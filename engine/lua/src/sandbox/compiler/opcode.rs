//! The opcodes of Luau that we read or write, named as in its `Bytecode.h`.

pub const NOP: u8 = 0;
pub const LOADB: u8 = 3;
pub const LOADK: u8 = 5;
pub const MOVE: u8 = 6;
pub const GETGLOBAL: u8 = 7;
pub const SETGLOBAL: u8 = 8;
pub const SETUPVAL: u8 = 10;
pub const GETIMPORT: u8 = 12;
pub const GETTABLEKS: u8 = 15;
pub const SETTABLEKS: u8 = 16;
pub const NEWCLOSURE: u8 = 19;
pub const NAMECALL: u8 = 20;
pub const CALL: u8 = 21;
pub const RETURN: u8 = 22;
pub const JUMP: u8 = 23;
pub const JUMPBACK: u8 = 24;
pub const JUMPIF: u8 = 25;
pub const JUMPIFNOT: u8 = 26;
pub const JUMPIFEQ: u8 = 27;
pub const JUMPIFLE: u8 = 28;
pub const JUMPIFLT: u8 = 29;
pub const JUMPIFNOTEQ: u8 = 30;
pub const JUMPIFNOTLE: u8 = 31;
pub const JUMPIFNOTLT: u8 = 32;
pub const ADD: u8 = 33;
pub const SUB: u8 = 34;
pub const MUL: u8 = 35;
pub const DIV: u8 = 36;
pub const MOD: u8 = 37;
pub const POW: u8 = 38;
pub const ADDK: u8 = 39;
pub const SUBK: u8 = 40;
pub const MULK: u8 = 41;
pub const DIVK: u8 = 42;
pub const MODK: u8 = 43;
pub const POWK: u8 = 44;
pub const CONCAT: u8 = 49;
pub const MINUS: u8 = 51;
pub const NEWTABLE: u8 = 53;
pub const SETLIST: u8 = 55;
pub const FORNPREP: u8 = 56;
pub const FORNLOOP: u8 = 57;
pub const FORGLOOP: u8 = 58;
pub const FORGPREP_INEXT: u8 = 59;
pub const FASTCALL3: u8 = 60;
pub const FORGPREP_NEXT: u8 = 61;
pub const GETVARARGS: u8 = 63;
pub const DUPCLOSURE: u8 = 64;
pub const LOADKX: u8 = 66;
pub const JUMPX: u8 = 67;
pub const FASTCALL: u8 = 68;
pub const CAPTURE: u8 = 70;
pub const SUBRK: u8 = 71;
pub const DIVRK: u8 = 72;
pub const FASTCALL1: u8 = 73;
pub const FASTCALL2: u8 = 74;
pub const FASTCALL2K: u8 = 75;
pub const FORGPREP: u8 = 76;
pub const JUMPXEQKNIL: u8 = 77;
pub const JUMPXEQKB: u8 = 78;
pub const JUMPXEQKN: u8 = 79;
pub const JUMPXEQKS: u8 = 80;
pub const IDIV: u8 = 81;
pub const IDIVK: u8 = 82;

/// How many four-byte words an instruction takes, as in Luau's `getOpLength`.
pub fn words(operation: u8) -> usize {
    match operation {
        GETGLOBAL | SETGLOBAL | GETIMPORT | GETTABLEKS | SETTABLEKS | NAMECALL | JUMPIFEQ
        | JUMPIFLE | JUMPIFLT | JUMPIFNOTEQ | JUMPIFNOTLE | JUMPIFNOTLT | NEWTABLE | SETLIST
        | FORGLOOP | FASTCALL3 | LOADKX | FASTCALL2 | FASTCALL2K | JUMPXEQKNIL | JUMPXEQKB
        | JUMPXEQKN | JUMPXEQKS => 2,
        _ => 1,
    }
}
