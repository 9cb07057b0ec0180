//! Groups and queues from a program, in views and in recordings. tests/packs/orders has the rules.

use quarrel_host::internal::Playhead;
use quarrel_host::{Match, Options, Order, Replay};
use serde_json::{Value, json};

use crate::replay::support::{difference, of_another_simulation, picture};
use crate::support::{ROOT, folder, loader, quarrel};

fn game(scenario: &str) -> Match {
    let packs = json!([format!("{ROOT}/tests/packs/orders")]);
    let home = folder(&[("it.toml", &format!("packs = {packs}\nticks = 99\n{scenario}"))]);
    let content = loader().load(home.path().join("it.toml").to_str().unwrap()).unwrap();
    Match::new(&content, Options::default()).unwrap()
}

fn seen_by(game: &Match, team: &str, unit: &str) -> Value {
    json!(game.view_for(team).unwrap().units.iter().find(|it| it.name == unit).unwrap())
}

const TWO_SIDES: &str = "map.size = [12, 5]
    team.red.stats.gold = 10
    unit = [
        { name = 'a', type = 'walker', team = 'red', at = [0, 1] },
        { name = 'b', type = 'walker', team = 'red', at = [0, 3] },
        { name = 'c', type = 'walker', team = 'red', at = [0, 0] },
        { name = 'spy', type = 'walker', team = 'blue', at = [11, 4] },
    ]";

#[test]
fn a_team_is_shown_its_own_queues_and_nobody_elses() {
    let mut game = game(TWO_SIDES);
    for order in [
        Order::new("a", "rally").at([5.0, 0.0]),
        Order::new("a", "make").queued(),
        Order::new("a", "poke").at_unit("spy").queued(),
        Order::new("b", "go").at([9.0, 3.0]),
        Order::new("c", "hold"),
    ] {
        game.order(order).unwrap();
    }
    game.step();
    let made = json!({ "use": "make", "id": 1, "starts": 1, "ends": 4 });
    let [a, b, c] = ["a", "b", "c"].map(|unit| seen_by(&game, "red", unit));
    assert_eq!(a["orders"], json!([made, { "use": "poke", "target": "spy", "id": 2 }]));
    assert_eq!(a["rally"], json!([5.0, 0.0]));
    assert_eq!(b["orders"], json!([{ "use": "go", "target": [9.0, 3.0] }]));
    assert_eq!(c["orders"], json!([{ "use": "hold" }]));
    let spied = seen_by(&game, "blue", "a");
    assert_eq!((&spied["orders"], &spied["rally"]), (&Value::Null, &Value::Null));
}

#[test]
fn a_groups_places_depend_on_neither_its_listing_nor_a_hidden_unit() {
    let orders = |names: [&str; 3], spy: &str| {
        let scenario = TWO_SIDES.replace("[11, 4]", spy);
        let mut game =
            game(&format!("{scenario}\npatch = [{{ target = 'rules', set.sight = 2 }}]"));
        game.order(Order::group(names, "go").at([9.0, 2.0])).unwrap();
        game.step();
        ["a", "b", "c"].map(|unit| seen_by(&game, "red", unit)["orders"][0]["target"].clone())
    };
    let [a, b, c] = orders(["a", "b", "c"], "[11, 4]");
    assert!(a != b && b != c && a != c && [&a, &b, &c].contains(&&json!([9.0, 2.0])));
    assert_eq!(orders(["c", "b", "a"], "[9, 2]"), [a, b, c]);
}

#[test]
fn a_recording_of_groups_and_queues_verifies_and_is_drawn_as_it_was_played() {
    let (mut game, home) = (game(TWO_SIDES), folder(&[]));
    let path = home.path().join("it.replay");
    game.record(std::fs::File::create(&path).unwrap());
    game.order(Order::new("c", "rally").at([3.0, 0.0])).unwrap();
    game.order(Order::new("c", "make").queued()).unwrap();
    game.order(Order::group(["a", "b"], "go").along([[6.0, 2.0], [2.0, 3.0]])).unwrap();
    game.order(Order::group(["a", "b"], "hold").queued()).unwrap();
    let played = Vec::from_iter((0..20).map(|_| {
        game.step_checked().unwrap();
        picture(&game)
    }));
    game.stop_recording();
    assert_eq!(seen_by(&game, "red", "b")["orders"], json!([{ "use": "hold" }]));
    let bytes = std::fs::read(path).unwrap();
    Replay::read(&bytes[..]).unwrap().verify().unwrap();
    let (later, mut playhead) =
        (Replay::read(&of_another_simulation(&bytes)[..]).unwrap(), Playhead::default());
    for (tick, view) in (1..).zip(&played) {
        let drawn = picture(playhead.show(&later, tick).unwrap().0);
        assert_eq!(difference(&drawn, view), None, "tick {tick}");
    }
}

#[test]
fn a_queue_holds_256_orders_and_a_group_at_least_one_unit() {
    let mut game = game(TWO_SIDES);
    (0..257).for_each(|_| game.order(Order::new("a", "make").queued()).unwrap());
    let refused = Vec::from_iter(game.step().into_iter().filter(|it| it.name() == "refused"));
    assert!(refused.len() == 1 && json!(refused[0])["reason"] == "busy");
    assert!(game.order(Order::group([""; 0], "go")).is_err());
    assert!(game.order(Order::group(["a", "nobody"], "go")).is_err());
}

#[test]
fn a_mistake_in_orders_is_reported_with_its_line() {
    let order = |whom: &str| format!("order = [{{ tick = 1, use = 'cancel', {whom} }}]");
    for (line, message) in [
        (&*order("units = ['a', 'aa']"), "no unit is named `aa`"),
        (&order("units = []"), "`units` is empty"),
        (&order("unit = 'a', units = ['a']"), "only one of `unit` and `units`"),
        (&order("queue = true"), "`unit` is missing"),
        ("define.ability.x = { reach.range = 1, auto.chase = 3 }", "`chase` needs `approach`"),
        ("define.ability.x.refund = true", "`refund` needs `windup`"),
        ("define.ability.x = { reach.range = 1, turret.mount = 'gun' }", "no unit has a mount"),
    ] {
        let packs = json!([format!("{ROOT}/tests/packs/orders")]);
        let unit = "unit = [{ name = 'a', type = 'post', at = [0, 0] }]";
        let home = folder(&[("it.toml", &format!("{line}\npacks = {packs}\nmap = '.'\n{unit}"))]);
        let told = quarrel(&home, &["run", "it.toml"]).stderr;
        assert!(told.contains(message) && told.contains("it.toml:1:"), "{line}: {told}");
    }
}
