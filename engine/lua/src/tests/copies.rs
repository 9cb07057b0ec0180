//! Calls that write to a position. `ann` stands at 0, 0 and `bob` at 2, 0.

use super::*;

#[test]
fn a_write_changes_only_the_position_that_it_is_made_to() {
    for (body, expected) in [
        ("local a, b = ctx.source.at, ctx.source.at a.x += 1 return { a.x, b.x }", json!([1, 0])),
        ("local a = ctx.source.at a.x += 2 return a == ctx.target.at", json!(true)),
        ("local a = ctx.source.at a.cost = 3 return ctx.source.at.cost == nil", json!(true)),
        ("local a = ctx.source.at pcall(pcall, function() a.x += 1 end) return a.x", json!(1)),
        ("return (pcall(function() main.field = 1 end))", json!(false)),
        // These leave it as it was.
        ("local a, b = ctx.target.at, ctx.target.at a.x += 0 return a.x + b.x", json!(4)),
        ("local a = ctx.source.at a.x += 1 a = ctx:position(a) a.x = 1 return a.x", json!(1)),
        (
            "local a = ctx.source.at a.x += 5
            local far = ctx:distance_between(a, ctx.target) a.x -= 5 return far",
            json!(3),
        ),
        // A key that is looked up by the same table.
        ("local a, b = ctx.source.at, ctx.source.at b.x = 4 return ({ [a] = 7 })[a]", json!(7)),
    ] {
        assert_eq!(returned(&hook(), body), expected, "{body}");
    }
}

#[test]
fn a_call_that_writes_asks_for_its_commands_once_and_draws_as_one_that_clones() {
    let world = world(Limits::default());
    let [written, cloned] = ["ctx.source.at", "table.clone(ctx.source.at)"].map(|own| {
        let body = format!(
            "ctx:damage(ctx.target, ctx:random(1, 1000)) ctx.state.home = ctx.source.at
            local own = {own} own.x += 1 ctx.state.x = own.x"
        );
        Transaction { steps: 0, ..run_in(&world, &hook(), &body).1 }
    });
    assert_eq!(written.commands.len(), 1);
    assert_eq!(written, cloned);
}

#[test]
fn a_write_is_a_fault_at_its_line_where_copies_would_give_another_result() {
    let world = world(Limits::default());
    for needs_one_key in [
        "local seen = { [ctx.target.at] = true } return seen[ctx.target.at]",
        "local seen = { [ctx.target.at] = true } if not seen[ctx.target.at] then ctx:log('new') end",
        "local seen = {} repeat seen[ctx.target.at] = true until seen[ctx.target.at]",
        "ctx.state.seen = { [ctx.target.at] = true }",
    ] {
        let body = format!("ctx:log('a')\nlocal own = ctx.source.at own.x += 1\n{needs_one_key}");
        let (result, asked) = run_in(&world, &hook(), &body);
        let fault = result.expect_err(needs_one_key);
        assert!(fault.message.contains("`table.clone`"), "{needs_one_key}: {}", fault.message);
        assert_eq!((fault.origin.line, asked.commands.len()), (3, 0), "{needs_one_key}");
    }
}

#[test]
fn keys_that_the_engine_gives_are_walked_beside_a_write_and_never_missed_in_silence() {
    let place = |x| (ScriptValue::Point(quarrel_space::Point::new(x, 0)), 1_u32.into());
    let cells = quarrel_sim::ScriptTable::new(Vec::new(), vec![place(0), place(2)]);
    let fields = [("payload", ScriptValue::from(cells))];
    let call = hook_with(|call| call.fields = &fields);
    let write = "local own, other = ctx.source.at, ctx.target.at own.x += 1";
    let walk = format!("{write} local sum = 0 for at in ctx.payload do sum += at.x end return sum");
    assert_eq!(returned(&call, &walk), json!(2));
    assert_fault(&call, &format!("{write} return ctx.payload[other]"), "`table.clone`");
}

#[test]
fn another_error_is_reported_as_itself_and_the_next_call_has_keys_again() {
    let write = "local own, other = ctx.source.at, ctx.source.at own.x += 1";
    assert_fault(&hook(), &format!("{write} error('mine')"), "mine");
    assert_fault(&hook(), &format!("{write} main.field = 1"), "a module's tables are frozen");

    let world = world(Limits::default());
    let keys = "return ({ [ctx.source.at] = true })[ctx.source.at]";
    let mut vm = vm(&world, &format!("if ctx.target then {write} end {keys}"));
    assert!(vm.call(&world, &hook(), &mut transaction()).is_err());
    let alone = hook_with(|call| call.target = None);
    assert_eq!(vm.call(&world, &alone, &mut transaction()), Ok(ScriptValue::Bool(true)));
}
