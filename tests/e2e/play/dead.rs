//! A long match forgets the dead that nothing refers to, and nothing else.

use quarrel_host::{Aim, Batch, Content, Limits, Match, Options, Order, Replay, UnitTable};

use crate::support::{folder, loader};

const RULES: &str = "[rules]\nsize = [30, 30]\nends = 'script'\n\
    [unit.tower]\nabilities = ['poke']\n[unit.creep]\nabilities = ['poke']\n[status.cursed]\n\
    [ability.poke]\nreach.target = 'any'\neffects.a = { type = 'damage', amount = 0 }\n\
    [ability.curse]\nreach = {}\neffects.a = { type = 'status', status = 'cursed' }\n\
    [phase.wave]\nbefore = 'attack'\nlua = 'waves.next'";

/// Each tick kills the last 100 creeps and spawns 100 more. Four of the first wave are remembered.
const SCRIPT: &str = r#"
return { next = function(ctx)
  local creeps, state, tower = ctx:units({ type = "creep" }), ctx.state, ctx:unit_named("tower")
  if ctx.tick == 2 then
    state.handle, state.name = creeps[10], creeps[20].name
    ctx:state_of(creeps[10]).friend = creeps[30]
    ctx:use(creeps[40], "curse", tower)
    ctx:damage(ctx:unit_named("guard"), 9)
  elseif ctx.tick > 2 then
    local kept = { state.handle, ctx:unit_named(state.name), ctx:state_of(state.handle).friend, tower.statuses.cursed.giver }
    for place, unit in kept do
      assert(not unit.alive and unit.name == `creep#{2 + 10 * place}` and unit.at.x == (10 * place) % 30)
    end
    assert(#kept == 4 and #creeps == 100 and creeps[1].name == `creep#{3 + 100 * (ctx.tick - 2)}`)
  end
  for _, creep in creeps do
    ctx:state_of(creep).seen = true
    ctx:damage(creep, 9)
  end
  for i = 1, 100 do ctx:spawn("creep", { i % 30, 2 + i // 30 }, { team = "horde" }) end
end }"#;

fn waves() -> Content {
    let home = folder(&[
        ("waves/pack.toml", "name = 'waves'\nversion = '1.0.0'"),
        ("waves/rules.toml", RULES),
        ("waves/scripts/waves.lua", SCRIPT),
        (
            "waves/scenarios/it.toml",
            "teams = ['horde']\nticks = 60\nunit = [{ name = 'tower', type = 'tower', team = 'red', at = [0, 0] }, \
             { name = 'guard', type = 'tower', team = 'red', at = [1, 0] }]",
        ),
    ]);
    let mut limits = Limits::default();
    limits.units = 102;
    let scenario = home.path().join("waves/scenarios/it.toml");
    loader().with_limits(limits).load(scenario.to_str().unwrap()).unwrap()
}

#[test]
fn endless_waves_keep_their_size_their_names_and_what_scripts_remember() {
    let (content, home) = (waves(), folder(&[]));
    let mut game = Match::new(&content, Options::default()).unwrap();
    game.record(std::fs::File::create(home.path().join("it.replay")).unwrap());
    let (mut largest, mut last) = ([0; 2], None);
    while !game.is_over() {
        let events = game.step_checked().unwrap();
        assert_eq!(events.iter().find(|it| it.name() == "fault"), None);
        let half = &mut largest[usize::from(game.tick() > 30)];
        *half = game.snapshot().len().max(*half);
        last = events.into_iter().last();
    }
    assert_eq!(game.alive(), 101);
    assert!(largest[1] < largest[0] * 5 / 4, "{largest:?}");
    let ended = last.unwrap();
    assert_eq!(ended["units"]["guard"]["alive"], false);
    assert!(ended["units"].as_object().unwrap().len() < 1500);
    Replay::open(home.path().join("it.replay")).unwrap().verify().unwrap();
}

#[test]
fn an_index_and_a_name_mean_the_same_unit_throughout() {
    let content = waves();
    let (mut game, mut table) =
        (Match::new(&content, Options::default()).unwrap(), UnitTable::default());
    let (poke, mut batch) = (content.ability("poke").unwrap(), Batch::new());
    game.step();
    for wave in 0..40 {
        game.read_units(&mut table).unwrap();
        let (index, name) = (2 + 100 * wave, format!("creep#{}", 3 + 100 * wave));
        assert!(table.indices().contains(&index) && game.living().any(|it| it == index));
        assert_eq!(
            (game.unit_index(&name).unwrap(), game.unit_name(index)),
            (index, Some(name.clone()))
        );
        // It dies before the attack, so the order is refused, whether or not a sweep comes between.
        batch.push(index, poke, Aim::Unit(0));
        game.order_batch(&mut batch).unwrap();
        let refused = Vec::from_iter(game.step().into_iter().filter(|it| it.name() == "refused"));
        assert!(refused.len() == 1 && refused[0]["unit"] == *name, "{refused:?}");
    }
    assert_eq!(game.unit_name(2), None);
    game.order(Order::new("tower", "poke").at_unit("creep#3")).unwrap();
    assert_eq!(game.step()[0]["reason"], "dead");
    assert!(game.order(Order::new("creep#999999", "poke")).is_err());
}
