//! What a seat may ask before it gives an order.

use serde_json::{Value, json};

use super::support::*;
use crate::support::write;

fn forecast(client: &mut Client, target: &str, from: Value) -> Value {
    let order = json!({ "use": "jab", "target": target });
    client.send(json!({ "type": "forecast", "id": 7, "order": order, "from": from }));
    client.next("forecast")
}

#[test]
fn the_cells_in_reach_go_by_what_the_team_sees() {
    let folder = camp();
    let rules = RULES.replace("gold = 5", "gold = 5, moves = 5").replace(
        "[ability.step]",
        "[stat.moves]\npool = true\n[ability.step]\ncost.pools.moves = 1",
    );
    write(folder.path().join("camp/rules.toml"), &rules);
    let yard = "map = '........'
        unit = [{ name = 'ash', type = 'scout', team = 'red', at = [1, 0] },
                { name = 'birch', type = 'scout', team = 'blue', at = [0, 0] },
                { name = 'cedar', type = 'scout', team = 'blue', at = [5, 0] }]";
    write(folder.path().join(SCENARIO), yard);
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = server.player("red");
    red.send(json!({ "type": "reachable" }));
    // It sees `birch`, but `cedar` is a cell too far.
    let cells = (0..=5).map(f64::from).map(|cost| json!({ "at": [1.0 + cost, 0.0], "cost": cost }));
    assert_eq!(red.next("reachable")["cells"], Value::from_iter(cells));
    assert_eq!(red.refusal(json!({ "type": "reachable", "unit": "birch" })), "forbidden");
    let mut spectator = server.viewer(&server.spectator);
    assert_eq!(spectator.refusal(json!({ "type": "reachable", "unit": "ash" })), "forbidden");
}

#[test]
fn a_forecast_is_of_what_is_in_reach_and_tells_nothing_of_the_unseen() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = server.player("red");
    let answer = forecast(&mut red, "birch", Value::Null);
    let odds = json!({ "chance": 1.0, "least": 4.0, "most": 4.0, "expected": 4.0, "shots": 1, "exact": true });
    assert_eq!((&answer["id"], &answer["forecast"]), (&json!(7), &odds));
    assert_eq!(forecast(&mut red, "birch", json!([2, 0]))["forecast"], odds);
    assert_eq!(forecast(&mut red, "birch", json!([3, 0]))["forecast"], Value::Null);
    let [unseen, absent] = ["cedar", "elm"].map(|name| forecast(&mut red, name, json!([10, 1])));
    assert_eq!(absent["problem"]["code"], "unknown");
    assert_eq!(unseen.to_string().replace("cedar", "elm"), absent.to_string());
    let order = json!({ "unit": "birch", "use": "jab", "target": "ash" });
    red.send(json!({ "type": "forecast", "order": order }));
    assert_eq!(red.next("forecast")["forecast"], Value::Null, "that unit is another seat's");
    assert_eq!(red.refusal(json!({ "type": "forecast" })), "bad_message");
}

#[test]
fn a_dialect_keeps_those_words_for_itself() {
    let folder = camp();
    let rules = format!("{RULES}[rules.dialect]\nread = 'speech.read'\nframes = true");
    write(folder.path().join("camp/rules.toml"), &rules);
    let speech = "return { read = function(ctx) return 'no ' .. ctx.message.type end }";
    write(folder.path().join("camp/scripts/speech.lua"), speech);
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = server.player("red");
    for word in ["reachable", "forecast"] {
        red.send(json!({ "type": word }));
        assert_eq!(red.next("error")["message"], format!("no {word}"));
    }
}
