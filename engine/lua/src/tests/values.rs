use quarrel_sim::ScriptTable;

use super::*;

fn converted(expression: &str) -> ScriptValue {
    run_in(&world(Limits::default()), &hook(), &format!("return {expression}")).0.unwrap()
}

#[test]
fn only_a_table_of_numeric_x_and_y_is_a_position() {
    assert_eq!(converted("{ y = 2.5, x = 1 }"), ScriptValue::Position(1.0, 2.5));
    for other in
        ["{ x = 1, y = 2, z = 3 }", "{ x = 1, y = '2' }", "{ 1, 2 }", "{ 0, x = 1, y = 2 }"]
    {
        assert!(matches!(converted(other), ScriptValue::Table(_)), "{other}");
    }
    let (_, done) = run_in(&world(Limits::default()), &hook(), "ctx.state.x, ctx.state.y = 1, 2");
    assert_eq!(done.states[0].1.named().count(), 2);
}

#[test]
fn a_table_has_one_form_however_it_was_built() {
    let fields = vec![
        (BOB.into(), 4_u32.into()),
        ("a".into(), 3_u32.into()),
        (4_u32.into(), "d".into()),
        (0_u32.into(), "z".into()),
        (true.into(), ANN.into()),
    ];
    let expected = ScriptValue::from(ScriptTable::new(vec!["a".into(), "b".into()], fields));
    for written in [
        "{ 'a', 'b', nil, 'd', [0] = 'z', a = 3, [true] = ctx.source, [ctx.target] = 4 }",
        "{ [ctx.target] = 4, [4] = 'd', [2] = 'b', a = 3, [1] = 'a', [-0] = 'z', [true] = ctx.unit }",
    ] {
        assert_eq!(converted(written), expected);
    }
    let fields = [("payload", expected.clone())];
    let call = hook_with(|call| call.fields = &fields);
    let (back, _) = run_in(&world(Limits::default()), &call, "return ctx.payload");
    assert_eq!(back, Ok(expected));
}

#[test]
fn what_cannot_be_stored_is_named_with_its_place() {
    for (body, words) in [
        ("ctx.state.a = { { f = print } }", "`ctx.state` at `.a[1].f` is a function"),
        ("ctx.state.me = ctx.state", "`.me` is a table that holds itself"),
        ("ctx:state_of(ctx.target).t = setmetatable({}, {})", "metatable"),
        ("ctx.state[{}] = 1", "a key that is no string"),
        ("ctx.state.s = ctx.source.stats", "an object other than a unit"),
        ("ctx.state.s = '\\255'", "not UTF-8"),
        ("return 0 / 0", "the returned value is NaN or infinite"),
        ("ctx:emit('e', { n = math.huge })", "`.n` is NaN or infinite"),
        ("ctx:damage(ctx.target, 0 / 0)", "`amount`: it is NaN or infinite"),
    ] {
        assert_fault(&hook(), body, words);
    }
}

#[test]
fn each_limit_allows_its_number_and_no_more() {
    let mut limits = Limits::default();
    (limits.nesting, limits.state_bytes, limits.effects_per_order) = (3, 160, 2);
    let world = world(limits);
    for (body, most) in [
        ("local t = {} for _ = 2, N do t = { t } end return t", 3),
        ("for i = 1, N do ctx.state[i] = i end", 10),
        ("ctx.state.k = string.rep('a', N)", 160 - 16 - 1),
        ("for _ = 1, N do ctx:heal(ctx.target, 1) end", 2),
        ("ctx:log(string.rep('a', N - 1)) print('b')", 4096),
    ] {
        let passes = |n: u32| run_in(&world, &hook(), &body.replace('N', &n.to_string())).0.is_ok();
        assert!(passes(most) && !passes(most + 1), "{body}");
    }
}

#[test]
fn a_shared_table_is_copied_but_cannot_multiply_past_the_limit() {
    assert_eq!(returned(&hook(), "local t = { 1 } return { t, t }"), json!([[1], [1]]));
    let doubling = "local t = {} for _ = 1, 60 do t = { t, t } end return t";
    assert_fault(&hook(), doubling, "larger than the limit of 1048576 bytes");
}

#[test]
fn a_place_is_a_whole_position_a_pair_or_a_unit() {
    let all = "return { ctx:distance_between({ x = 5, y = 0 }, ctx.target), \
               ctx:distance_between({ -1000000, 0 }, ctx.source) }";
    assert_eq!(returned(&hook(), all), json!([3, 1_000_000]));
    for place in ["{ 1.5, 0 }", "{ 1000001, 0 }", "{ x = 1 }", "{ 0 / 0, 0 }"] {
        assert_fault(&hook(), &format!("ctx:teleport(ctx.source, {place})"), "a whole number");
    }
}
