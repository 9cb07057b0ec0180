//! Numbers that no integer can hold. A bare cast gives x86-64 and ARM different ones.

use super::*;

#[test]
fn they_are_clamped_and_nan_is_zero() {
    let setup = "local big, nan, t = math.huge, 0 / 0, { 'a', 'b' }
                 local function all(...) return table.concat({ ... }, ' ') end";
    for (call, expected) in [
        ("('hello'):sub(2, big)", "ello"),
        ("string.sub('hello', -big, 2 ^ 31)", "hello"),
        ("('hello'):sub('2', '1e99'), ('hello'):sub(big), ('hello'):sub(nan, 1)", "ello  h"),
        ("string.byte('ab', 1, big)", "97 98"),
        ("string.byte('ab', nan, 1)", "97"),
        ("('aaa'):gsub('a', 'b', big)", "bbb 3"),
        ("('aaa'):gsub('a', 'b', nan)", "aaa 0"),
        (
            "('ab'):find('a', big) or 'none', ('ab'):match('a', -big), ('ab'):find('b', nan)",
            "none a 2 2",
        ),
        ("#string.char(nan), #utf8.char(nan), #('%c'):format(nan)", "1 1 1"),
        ("('%d %i %d'):format(big, -big, nan)", "9223372036854775807 -9223372036854775808 0"),
        (
            "('%% %s %5.1f %-3d|%x'):format(big, 0.25 * 6, nan, 2 ^ 70)",
            "% inf   1.5 0  |ffffffffffffffff",
        ),
        (
            "('%x %X %d %d'):format(2 ^ 63, -1, -2.9, '12')",
            "8000000000000000 FFFFFFFFFFFFFFFF -2 12",
        ),
        ("select('#', select(big, 1, 2)), select('#', table.unpack(t, big, 1))", "0 0"),
        ("select('#', unpack(t, nan, 1)), table.find(t, 'a', big) or 'none'", "2 none"),
        ("utf8.offset('ab', big) or 'none', utf8.offset('ab', nan, 2)", "none 2"),
        ("(ipairs(t))(t, nan)", "1 a"),
        ("select('#', (utf8.codes('ab'))('ab', big)), (utf8.codes('ab'))('ab', nan)", "0 1 97"),
        ("bit32.band(2 ^ 63, 255), bit32.bor(big, nan), bit32.bnot(-big)", "0 0 4294967295"),
        (
            "bit32.bor(2 ^ 63 + 2 ^ 11), bit32.band(2 ^ 32 + 5, -1), bit32.bor(2 ^ 31)",
            "2048 5 2147483648",
        ),
        ("bit32.lshift(1, big), bit32.lshift(1, nan), bit32.rshift(1, -big)", "0 1 0"),
        ("bit32.arshift(-1, big), bit32.lrotate(1, 2 ^ 32 + 1)", "4294967295 2"),
        ("bit32.extract(1, nan), bit32.countlz(big), bit32.replace(0, 2 ^ 32 + 1, 1)", "1 32 2"),
        (
            "math.ldexp(1, 2 ^ 31), math.ldexp(1, -big), math.ldexp(3, nan), math.ldexp(3, 2)",
            "inf 0 3 12",
        ),
        ("select(2, math.frexp(big)), math.frexp(12)", "0 0.75 4"),
    ] {
        assert_eq!(eval::<String>(&format!("{setup} return all({call})")), expected, "{call}");
    }
}

#[test]
fn where_clamping_makes_no_sense_they_are_faults() {
    for (call, message) in [
        ("table.insert({}, big, 1)", "out of range"),
        ("table.remove({}, nan)", "out of range"),
        ("table.concat({}, '', 1, big)", "out of range"),
        ("table.create(nan)", "out of range"),
        ("table.move({}, 1, 1, big)", "out of range"),
        ("('a'):rep(big)", "out of range"),
        ("unpack({}, 1, big)", "too many results"),
        ("select(-big, 1)", "index out of range"),
        ("string.char(big)", "invalid argument #1 to 'char'"),
        ("utf8.len('a', 1, big)", "out of string"),
        ("utf8.codepoint('a', 1, big)", "out of range"),
        ("bit32.extract(1, big, big)", "non-existent bits"),
        ("bit32.extract(1, 2 ^ 31 - 1, 2)", "non-existent bits"),
        ("tonumber('1', big)", "base out of range"),
    ] {
        let error = fault(&format!("local big, nan = math.huge, 0 / 0 {call}"));
        assert!(error.message.contains(message), "{call}: {error}");
    }
}
