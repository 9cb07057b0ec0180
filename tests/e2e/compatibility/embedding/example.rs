//! A small game that embeds Quarrel: a ranger holds a gate against two wolves.
//!
//! The game brings its own pack, plays one side from what that side can see, and rewinds to a save.
//! This is `examples/embed.rs` as it was released.

use quarrel_host::{Content, Error, Event, Library, Loader, Match, Options, Order, View};

const PLAYER: &str = "keep";
const SAVE_AFTER: u32 = 6;

const RULES: &str = r#"
[rules]
sight = 5

[unit.ranger]
stats.hp = 20
abilities = ["shoot"]

[unit.wolf]
stats.hp = 8
abilities = ["run", "bite"]
brain = "hunter"

[ability.shoot]
cadence.cooldown = 2
reach = { range = 5, target = "enemy" }
effects.wound = { type = "damage", amount = { roll = [3, 5] } }

[ability.run]
phase = "move"
reach.range = 1
effects.go = { type = "step" }

[ability.bite]
cadence.cooldown = 2
reach = { range = 1, target = "enemy" }
effects.wound = { type = "damage", amount = 3 }

[brain.hunter]
lua = "wolf.think"
"#;

const WOLF: &str = r#"
local wolf = {}

function wolf.think(ctx)
  local prey = ctx:enemies()[1]
  if prey and ctx:can_reach(ctx.unit, "bite", prey) then
    ctx:order(ctx.unit, "bite", { target = prey })
  else
    ctx:order(ctx.unit, "run", { dir = "W" })
  end
end

return wolf
"#;

const SCENARIO: &str = r#"
ticks = 60
map = "............"
unit = [
    { name = "robin", type = "ranger", team = "keep", at = [0, 0] },
    { name = "fang", type = "wolf", team = "wild", at = [8, 0] },
    { name = "claw", type = "wolf", team = "wild", at = [11, 0] },
]
"#;

fn content() -> Result<Content, Error> {
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'gate'\nversion = '1.0.0'"),
        ("rules.toml", RULES),
        ("scripts/wolf.lua", WOLF),
        ("scenarios/night.toml", SCENARIO),
    ]);
    Loader::new(library).load("gate/night")
}

/// Stands in for the player's input: each ready unit shoots the weakest enemy in sight.
fn decide(view: &View) -> Vec<Order> {
    let (own, enemies): (Vec<_>, Vec<_>) =
        view.units.iter().partition(|unit| unit.team.as_deref() == Some(PLAYER));
    let Some(weakest) = enemies.iter().min_by(|a, b| a.stats["hp"].total_cmp(&b.stats["hp"]))
    else {
        return Vec::new();
    };
    // An order is for the next tick, so an ability that is one tick from ready will do.
    let ready = own.iter().filter(|unit| unit.cooldowns["shoot"].is_some_and(|ticks| ticks <= 1));
    ready.map(|unit| Order::new(&unit.name, "shoot").at_unit(&weakest.name)).collect()
}

/// One turn of the game's loop. Returns the events that the player may learn of.
fn advance(game: &mut Match) -> Result<Vec<Event>, Error> {
    for order in decide(&game.view_for(PLAYER)?) {
        game.order(order)?;
    }
    game.step();
    game.events_for(PLAYER)
}

fn show(event: &Event) {
    let name = |field| event[field].as_str().unwrap_or("nobody");
    let news = match event.name() {
        "damage" => format!("{} hits {} for {}", name("source"), name("target"), event["amount"]),
        "died" => format!("{} falls", name("unit")),
        "ended" => format!("{} wins", name("winner")),
        _ => return,
    };
    println!("{:>3}  {news}", event.tick());
}

fn main() -> Result<(), Error> {
    let content = content()?;
    let mut game = Match::new(&content, Options::default().with_seed(7))?;
    let mut save = game.snapshot();
    while !game.is_over() {
        advance(&mut game)?.iter().for_each(show);
        if game.tick() == SAVE_AFTER {
            save = game.snapshot();
        }
    }

    let mut rewound = Match::restore(&content, &save)?;
    println!("Rewound to tick {}.", rewound.tick());
    while !rewound.is_over() {
        advance(&mut rewound)?;
    }
    assert_eq!(rewound.hash(), game.hash(), "the same orders lead to the same end");
    println!("It ends the same way, with the hash {}.", rewound.hash());
    Ok(())
}

#[test]
fn a_rewound_game_ends_as_the_first_did() -> Result<(), Error> {
    main()
}

#[test]
fn the_player_shoots_a_wolf_only_once_it_is_in_sight() -> Result<(), Error> {
    let mut game = Match::new(&content()?, Options::default())?;
    // The nearer wolf starts 8 cells away and runs one a tick, so it is within 5 after tick 3.
    for (tick, wounds) in [(1, 0), (2, 0), (3, 0), (4, 1)] {
        let events = advance(&mut game)?;
        assert_eq!(events.iter().filter(|e| e.name() == "damage").count(), wounds, "tick {tick}");
    }
    Ok(())
}
