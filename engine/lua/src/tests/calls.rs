use quarrel_sim::Command;

use super::*;

#[test]
fn a_fresh_vm_and_an_old_one_agree_on_results_and_steps() {
    let body = "local seen = {}
        for _, unit in ctx:units() do seen[unit] = unit.stats.hp + unit.max.attack end
        local frozen = ctx:definition('ability', 'poke')
        pcall(function() frozen.reach.range += 1 end)
        pcall(function() ctx.data.n += 1 end)
        pcall(rawset, ctx, 'tick', 99)
        local names = {}
        for unit in pairs(seen) do table.insert(names, tostring(unit)) end
        ctx.map.width += 1
        return { names, seen[ctx.target], frozen.reach.range, ctx.data.n, ctx.tick, ctx.map.width }";
    let (world, data) = (world(Limits::default()), json!({ "n": 1 }));
    let call = hook_with(|call| call.data = data.as_object());
    let mut other = call.clone();
    (other.source, other.target) = (None, Some(ANN));
    let (mut old, mut first, mut last) = (vm(&world, body), transaction(), transaction());
    let fresh = old.call(&world, &call, &mut first).unwrap();
    old.call(&world, &other, &mut last).unwrap();
    let again = old.call(&world, &call, &mut last).unwrap();
    assert_eq!(fresh.to_json(&world), json!([["ann", "bob", "cid"], 13, 1, 1, 0, 10]));
    assert_eq!((again, last.steps), (fresh, first.steps));
}

#[test]
fn a_unit_has_one_handle_in_a_call() {
    let body = "return { ctx.source == ctx.target, ctx.target == ctx:unit_named('ann') }";
    for (source, target, expected) in [
        (Some(ANN), Some(BOB), [false, false]),
        (Some(ANN), Some(ANN), [true, true]),
        (None, Some(ANN), [false, true]),
    ] {
        let call = hook_with(|call| (call.source, call.target) = (source, target));
        assert_eq!(returned(&call, body), json!(expected));
    }
    let fields = [("target", ANN.into())];
    let overridden = hook_with(|call| call.fields = &fields);
    assert_eq!(returned(&overridden, body), json!([true, true]));
}

#[test]
fn a_fault_leaves_only_its_steps_in_the_transaction() {
    let work = "ctx:damage(ctx.target, ctx:random(1, 6)) ctx.state.n = math.random(9) print(1)";
    let world = world(Limits::default());
    let (_, done) = run_in(&world, &hook(), work);
    assert_eq!((done.commands.len(), done.states.len()), (2, 1));
    let (fault, dropped) = run_in(&world, &hook(), &format!("{work}\nctx:heal()"));
    let origin = Origin { pack: "game".into(), file: "main.lua".into(), line: 3 };
    assert_eq!(fault.unwrap_err().origin, origin);
    assert!(dropped.commands.is_empty() && dropped.states.is_empty() && dropped.steps > 0);
    assert_eq!(dropped.rng.unwrap().below(u32::MAX), Rng::new(0).below(u32::MAX));
}

#[test]
fn a_slip_names_what_was_meant() {
    for (body, words) in [
        ("return ctx.sorce", "did you mean `source`?"),
        ("return ctx.source.alve", "did you mean `alive`?"),
        ("return ctx.source.hp", "did you mean `stats.hp`?"),
        ("return ctx.target.stats.atack", "did you mean `attack`?"),
        ("ctx:units({ taem = 'red' })", "did you mean `team`?"),
        ("ctx:spawn('pwan', ctx.source)", "did you mean `pawn`?"),
        ("ctx:after(1, 'main.rum')", "did you mean `run`?"),
        ("ctx.damage(ctx.target, 1)", "with a colon"),
        ("ctx:remove(ctx.other)", "expected a unit, got nil"),
        ("ctx:remove(ctx.source, 1)", "too many arguments"),
        ("ctx:emit('damage')", "the engine's own"),
        ("ctx.state = {}", "read-only"),
        ("ctx.source.stats.hp = 1", "read-only"),
    ] {
        assert_fault(&hook(), body, words);
    }
}

#[test]
fn functions_are_found_by_link_and_by_stored_name() {
    let world = world(Limits::default());
    let (mut vm, mut done) = (vm(&world, "ctx:after(1, 'main.run') return 7"), transaction());
    assert!(!vm.is_linked());
    vm.call(&world, &hook(), &mut done).unwrap();
    let Some(Command::After { function, .. }) = done.commands.pop() else { panic!("no timer") };
    assert_eq!(function, Callee::Named("game:main.run".into()));
    assert_eq!(vm.locate(&function).line, 1);
    assert_eq!(
        vm.call(&world, &Call::new(function, Cause::default()), &mut done),
        Ok(7_u32.into())
    );
    let gone = Call::new(Callee::Named("game:main.gone".into()), Cause::default());
    assert!(vm.call(&world, &gone, &mut done).unwrap_err().message.contains("`main.gone`"));
}

#[test]
fn a_brain_learns_nothing_of_an_unseen_unit() {
    let all_knowing = hook_with(|call| call.target = Some(Id::new(2)));
    let brain = hook_with(|call| (call.target, call.side) = (all_knowing.target, Some(RED)));
    for (expression, known, hidden) in [
        ("ctx:enemies()", json!(["bob", "cid"]), json!(["bob"])),
        ("ctx.target.visible", json!(true), json!(false)),
        ("ctx.target.at", json!([6, 0]), Json::Null),
        ("ctx:unit_at({ 6, 0 })", json!("cid"), Json::Null),
        ("ctx:has_room(ctx.unit, { 6, 0 })", json!(false), json!(true)),
        ("ctx:unit_named('bob').stats.attack", json!(3), Json::Null),
        ("ctx:path_to(ctx:unit_named('bob'), { 7, 0 }) ~= nil", json!(false), json!(true)),
        ("ctx:preview_push(ctx:unit_named('bob'), 'E', 9).at", json!([5, 0]), json!([8, 0])),
        (
            "select(2, ctx:can_use(ctx.unit, 'poke', ctx.target))",
            json!("not_visible"),
            json!("not_visible"),
        ),
    ] {
        let body = format!("return {expression}");
        assert_eq!(
            (returned(&all_knowing, &body), returned(&brain, &body)),
            (known, hidden),
            "{body}"
        );
    }
    for (body, words) in [
        ("ctx:order(ctx.unit, 'poke', { target = ctx.target })", "not_visible"),
        ("ctx:order(ctx.target, 'poke')", "not on this brain's team"),
        ("ctx:damage(ctx.unit, 1)", "a brain cannot"),
        ("return ctx.pack_state", "a brain cannot"),
    ] {
        assert_fault(&brain, body, words);
    }
}

#[test]
fn every_declared_member_can_be_read() {
    let stubs = crate::stubs();
    for (class, object) in [("Context", "ctx"), ("Unit", "ctx.target")] {
        let block =
            stubs.split("\n\n").find(|it| it.contains(&format!("@class {class}\n"))).unwrap();
        let fields = block.lines().filter_map(|line| line.strip_prefix("---@field "));
        let names = fields.map(|field| field.split([' ', '?']).next().unwrap());
        let reads: String = names.map(|name| format!("local _ = {object}.{name}\n")).collect();
        assert_eq!(returned(&hook(), &format!("{reads} return {object}.team ~= nil")), json!(true));
    }
}

#[test]
fn a_raised_object_can_use_the_api_to_describe_itself() {
    assert_fault(&hook(), "error(ctx.target)", "bob");
    assert_fault(&hook(), "error(ctx:unit_named('cid'))", "cid");
    let raise =
        |body| format!("error(setmetatable({{}}, {{ __tostring = function() {body} end }}))");
    assert_fault(&hook(), &raise("print(math.random(1)) return ctx.source.name .. '!'"), "ann!");
    assert_fault(&hook(), &raise("error(ctx.source)"), "its `__tostring` failed");
    assert_fault(&hook(), &raise("while true do end"), "budget of 1000000 steps");
}

#[test]
fn memory_may_run_out_at_any_point_of_a_call() {
    let body = "local kept = {}
        for i = 1, 9e9 do
          kept[i] = { ctx:units(), ctx.target.at, ctx:cells_within(ctx.source, 2), ctx.source.tags }
          ctx:state_of(ctx.target)[i % 7] = ctx.source.name .. i
        end";
    for spare in 0..40 {
        let mut limits = Limits::default();
        limits.script_memory = 800_000 + spare * 4099;
        let world = world(limits);
        let mut vm =
            vm(&world, &format!("if not ctx.target then return ctx.source.name end {body}"));
        let fault = vm.call(&world, &hook(), &mut transaction()).unwrap_err();
        assert!(fault.machine_dependent && fault.message.contains("memory"), "{}", fault.message);
        let next = vm.call(&world, &hook_with(|call| call.target = None), &mut transaction());
        assert_eq!(next.unwrap().to_json(&world), json!("ann"));
    }
}

#[test]
fn the_calls_of_a_tick_share_twenty_seconds() {
    let mut world = world(Limits::default());
    let mut vm = vm(&world, "print(ctx.tick)");
    // Each call seems to take three seconds.
    let budget = vm.runtime.sandbox.budget().clone();
    vm.runtime.sandbox.set_print(move |_| {
        (0..30).for_each(|_| budget.meter().beat());
        Ok(())
    });
    for _ in 0..2 {
        for _ in 0..6 {
            vm.call(&world, &hook(), &mut transaction()).unwrap();
        }
        let mut last = transaction();
        let fault = vm.call(&world, &hook(), &mut last).unwrap_err();
        assert_eq!(fault.message, "scripts together ran past the time limit of 20000 ms");
        assert_eq!((fault.machine_dependent, last.steps), (true, u64::MAX));
        let mut events = Vec::new();
        let host =
            quarrel_sim::tick::Host::new(&mut vm, quarrel_sim::Subscription::NONE, &mut events);
        quarrel_sim::tick::play(&mut world, &quarrel_sim::Batch::default(), host);
    }
}
