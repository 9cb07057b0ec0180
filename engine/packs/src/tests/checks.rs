use super::*;

#[test]
fn senseless_definitions_are_errors_on_their_line() {
    for (line, expected) in [
        ("ability.a.cadence.cooldown = -1", "`cooldown` must be 0 or more"),
        ("ability.a.reach.range = -0.5", "`range` must be 0 or more"),
        ("ability.a.reach = { range = 1, min_range = 2 }", "more than `range`"),
        ("status.s.duration = -1", "`duration` must be 0 or more"),
        ("ability.a.accuracy = 75", "from 0 to 1"),
        ("ability.a.delivery = { type = 'projectile', speed = 0 }", "more than 0"),
        ("terrain.t = { symbol = 't', cost = 0 }", "from 1 to 1000"),
        ("terrain.t = { symbol = 't', blocks_movement = ['grund'] }", "`ground`"),
        ("terrain = { t.symbol = 't', u.symbol = 't' }", "both have the symbol"),
        ("unit.v.layer = 'air'", "no layer"),
        ("item.i.slot = 'hnad'", "`hand`"),
        ("item.i.excludes = ['foot']", "slot named `foot`"),
        ("ability.a.cost.slots.foot = 1", "slot named `foot`"),
        ("ability.a.needs_slots = ['foot']", "slot named `foot`"),
        ("ability.a.cadence = { cooldown = 1, per_turn = 1 }", "cannot be used with"),
        ("ability.a.cadence = { timer = 't', per_turn = 1 }", "cannot be used with"),
        ("ability.a.cadence.charges = 2", "needs `cooldown`"),
        ("ability.a.delivery = { type = 'area', radius = 1, interval = 1 }", "needs `duration`"),
        ("status.s.effects.e.type = 'cancel'", "needs `interval`"),
        (
            "ability.a = { params.power.type = 'number', windup.roll = [1, { arg = 'powr' }] }",
            "`power`",
        ),
        ("status.s.duration.arg = 'x'", "only an ability"),
        ("ability.a.effects.e.type = 'give'", "exactly one of `pool` and `item`"),
        ("ability.a.effects.e = { type = 'take', pool = 'plain' }", "not a pool"),
        ("ability.a.cost.pools.plain = 1", "not a pool"),
        ("stat.s.regen = 1", "`pool = true`"),
        ("stat.s.start = 1", "`pool = true`"),
        ("stat.hp.pool = false", "must be a pool"),
        (
            "ability.a.effects.e = { type = 'cancel', on.done.f = { type = 'set_stat', stat = 'hp' } }",
            "`set` or `add`",
        ),
        ("ability.a.route.r = {}", "exactly one of `to` and `selected`"),
        ("ability.a.route.r = { to = 'cancel', selected = true }", "exactly one of"),
        ("ability = { a.route.r.to = 'b', b.route.r.to = 'a' }", "cycle|`a`, `b`"),
        ("unit.v.body.radius = -1", "`radius` must be more than 0"),
        ("ability.a.channel.below_speed = 0", "more than 0"),
        ("ability.a.channel.upkeep.plain = 1", "not a pool"),
        ("ability.a.channel.finally.e.type = 'give'", "exactly one of `pool` and `item`"),
        ("stat.s.upkeep.plain = 1", "not a pool"),
        ("ability.a.delivery = { type = 'ray', mount = 'gun' }", "no unit has a mount"),
        ("ability.a.auto = {}", "needs `reach`"),
        ("ability.a.delivery = { type = 'homing', delay = 1 }", "needs `reach`"),
        ("ability.a.approach = 'cancel'", "no `step`"),
        ("brain.b = {}", "exactly one of `lua` and `random`"),
        ("brain.b = { random = true, every = 0 }", "`every`"),
        ("brain.b = { random = true, every = 'tick' }", "`every`"),
        ("ability.a.effects.e = { type = 'emit', event = 'died' }", "engine's own"),
        ("ability.a.deliver_in = 'attack'", "must come after"),
        ("ability.a.phase = [{ name = 'off' }]", "disabled"),
        ("phase.p = {}", "no place"),
        ("phase = { p.after = 'q', q.after = 'p' }", "cycle"),
        ("phase = { p.before = 'q', q.after = 'p' }", "cycle"),
        ("phase.p = { before = 'move', after = 'attack' }", "cycle"),
    ] {
        let around = "unit.u.slots = ['hand']\nstat.plain = {}\nphase.off.disabled = true";
        game(&format!("\n{line}"))
            .file("b.toml", around)
            .fails(&[&format!("a.toml:2:|{expected}")]);
    }
}

#[test]
fn the_edges_of_those_checks_load() {
    let loaded = game(
        "ability.a = { cadence = { cooldown = 0, charges = 1 }, reach.range = 0, accuracy = 1, auto = {} }
        ability.b = { phase = 'move', deliver_in = 'attack', effects.e.type = 'step', cost.pools.hp = 0 }
        ability.c = { approach = 'b', route.r = { to = 'a', selected = false }, data.arg = 'free' }
        brain.b = { random = true, every = 'turn' }
        terrain.t = { symbol = '#', cost = 1000, blocks_movement = ['ground'] }",
    );
    assert_warns(&loaded.load(), &[]);
}

#[test]
fn senseless_rules_are_errors() {
    let layers = format!("layers = {:?}", Vec::from_iter((0..33).map(|i| i.to_string())));
    for line in ["ticks_per_turn = 0", "ticks_per_second = 0", "phases = ['move', 'move']", &layers]
    {
        game("").file("rules.toml", &format!("[rules]\n{line}")).fails(&["rules.toml:2:"]);
    }
}

#[test]
fn phases_follow_the_list_then_their_anchors() {
    let phases = "[phase]\nown = {}\nb.after = 'own'\nc.before = 'move'\nd.after = 'own'\ne = { after = 'own', before = 'd' }
        areas.disabled = true";
    let rules = game(phases).file("rules.toml", "rules.phases = ['attack', 'own']").load().rules;
    let names: Vec<&str> = rules.schedule.iter().map(|&phase| &**rules.name(phase)).collect();
    assert_eq!(
        names.join(" "),
        "prepare attack own b e d c move physics projectiles timers deaths regeneration expiry"
    );
}

#[test]
fn a_status_that_is_tested_for_but_never_given_warns() {
    for test in [
        "paused_by = ['dazed']",
        "requires.without = ['dazed']",
        "reach.target.tags = ['dazed']",
        "effects.e = { type = 'cleanse', status = 'stun' }",
    ] {
        let packs =
            game(&format!("status.stun.tags = ['dazed']\nstatus.idle = {{}}\n[ability.a]\n{test}"));
        assert_warns(&packs.load(), &["a.toml:1:|`stun`|never given"]);
        assert_warns(&packs.clone().file("scripts/s.lua", "ctx:status(u, 'stun')").load(), &[]);
        let given = "ability.b.effects.e = { type = 'status', status = 'stun' }";
        assert_warns(&packs.file("b.toml", given).load(), &[]);
    }
}

#[test]
fn the_keys_of_a_weapon_must_agree() {
    let delivery =
        |keys: &str| game(&format!("ability.a = {{ reach = {{}}, delivery = {{ {keys} }} }}"));
    delivery("type = 'projectile', speed = 1, lobbed = true, bounces = 1")
        .fails(&["`bounces`|`lobbed`"]);
    delivery("type = 'projectile', speed = 1, lobbed = false, bounces = 1").load();
    delivery("type = 'area', radius = 1, arc = 361").fails(&["`arc`|360"]);
    delivery("type = 'area', radius = 1, falloff = 1.5").fails(&["`falloff`|0 to 1"]);
    delivery("type = 'area', radius = 1, arc = 90, follow = true").fails(&["`arc`|`follow`"]);
    game("ability.a.delivery = { type = 'area', radius = 1, arc = 90 }").fails(&["cone|`reach`"]);
    game("status.s = {}\nunit.u.aura = { radius = -1, status = 's' }")
        .fails(&["`radius`|0 or more"]);
}

#[test]
fn a_look_that_cannot_be_drawn_is_a_warning() {
    let found = |content: &str| {
        Vec::from_iter(game(content).load().unknown_looks(|_| true).iter().map(brief))
    };
    let sound = "unit.a.look = { shape = 'tank', colour = 'RebeccaPurple' }
        ability.b.look = { shape = 'beam', colour = 'hsl(120 50% 50% / 0.5)' }
        terrain.c = { symbol = 'c', look = { shape = 'water', colour = '#abc' } }";
    assert_found(&found(sound), &[]);
    assert_found(&found("unit.a.look.shape = 'tnak'"), &["a.toml:1:|`tank`"]);
    assert_found(&found("unit.a.look.shape = 'water'"), &["no unit has the shape `water`"]);
    for (written, help) in
        [("rde", "`red`"), ("dark blue", "`darkblue`"), ("3b82f6", "`#3b82f6`"), ("#12345", "CSS")]
    {
        assert_found(
            &found(&format!("unit.a.look.colour = '{written}'")),
            &[&format!("not a colour|{help}")],
        );
    }
}
