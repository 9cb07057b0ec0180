//! The `warband` pack, where a rule needs a forecast or whole matches.

use std::path::Path;

use quarrel_host::{Match, Options, Order};
use serde_json::json;

use crate::support::{ROOT, folder, loader, quarrel};

#[test]
fn a_forecast_has_both_sides_of_the_fight_from_the_hex_that_is_asked_about() {
    let scenario = r#"
        map = "f...."
        unit = [
            { name = "thief", type = "thief", team = "red", at = [4, 0] },
            { name = "guard", type = "spearman", team = "blue", at = [1, 0] },
            { name = "helper", type = "ghoul", team = "red", at = [2, 0] },
        ]
        "#;
    let pack = json!(Path::new(ROOT).join("content/warband"));
    let home = folder(&[("fight.toml", &format!("packs = [{pack}]\n{scenario}"))]);
    let content = loader().load(home.path().join("fight.toml").to_str().unwrap()).unwrap();
    let mut game = Match::new(&content, Options::default()).unwrap();
    game.step();
    let order = Order::new("thief", "melee").at_unit("guard");
    assert_eq!(game.forecast(&order, None, None).unwrap(), None);
    // From the forest it has a defence of 50, and the helper is on the far side.
    let odds = game.forecast(&order, Some([0.0, 0.0]), None).unwrap().unwrap();
    assert_eq!((odds.chance, odds.least, odds.most, odds.shots), (0.6, 10.0, 10.0, 3));
    let answer = ["answer_chance", "answer_damage", "answer_strikes", "rounds"];
    assert_eq!(answer.map(|key| odds.more[key].as_f64().unwrap()), [0.5, 7.0, 3.0, 1.0]);
    assert_eq!(odds.more["answers_first"], json!(true));
}

#[test]
fn brains_take_villages_recruit_and_kill_a_leader() {
    for args in [&["warband/duel", "--sync-test"][..], &["warband/alliance"]] {
        let events = quarrel(folder(&[]), &[&["run", "--json"], args].concat()).events();
        let has = |name: &str| events.iter().any(|event| event["event"] == name);
        assert!(has("terrain_changed") && has("spawned") && !has("fault"), "{args:?}");
        assert_eq!(events.last().unwrap()["reason"], "last_team", "{args:?}");
    }
}
