//! Passengers, where a pack test cannot look.

use quarrel_host::{Library, Loader, Match, Options};

const RULES: &str = "
[rules]
[unit.van]
stats.hp = 9
capacity = 1
[ability]
pick_up = { innate = true, reach = {}, effects.it = { type = 'load' } }
put_down = { innate = true, phase = 'move', effects.it = { type = 'unload' } }
trip = { innate = true, effects.it = { type = 'damage', amount = 1 } }";

const SCENARIO: &str = "
map = '..'
unit = [
  { name = 'ash', type = 'van', team = 'red', at = [0, 0] },
  { name = 'bay', type = 'van', team = 'red', at = [1, 0] },
]
order = [
  { tick = 1, unit = 'ash', use = 'pick_up', target = 'bay' },
  { tick = 2, unit = 'ash', use = 'put_down' },
]";

#[test]
fn an_order_for_a_passenger_is_refused_whether_or_not_anybody_listens() {
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'depot'\nversion = '1.0.0'"),
        ("rules.toml", RULES),
        ("scenarios/it.toml", SCENARIO),
    ]);
    let content = Loader::new(library).load("depot/it").unwrap();
    for kinds in [&[][..], &["refused"]] {
        let mut game = Match::new(&content, Options::default()).unwrap();
        game.subscribe(kinds.iter().copied());
        game.step();
        assert_eq!(game.view().units[0].passengers, ["bay"]);
        game.order(quarrel_host::Order::new("bay", "trip")).unwrap();
        game.step();
        assert_eq!(game.view().units[1].stats["hp"], 9.0);
    }
}
