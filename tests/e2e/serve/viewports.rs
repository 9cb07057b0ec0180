//! Sending only what a client looks at.

use serde_json::{Value, json};

use super::support::*;
use crate::support::write;

fn look(client: &mut Client, area: Value, most: Value) -> Value {
    client.send(json!({ "type": "viewport", "area": area, "most_units": most }));
    client.next("frame")
}

fn names(frame: &Value) -> Value {
    frame["view"]["units"].as_array().unwrap().iter().map(|unit| unit["name"].clone()).collect()
}

#[test]
fn a_viewport_lists_the_units_in_it_and_counts_all_that_are_known() {
    let home = camp();
    let server = Server::start(&home, &[SCENARIO, "--paused"]);
    let (mut admin, both) = (server.viewer(ADMIN), json!([[0, 0], [1, 0]]));
    assert_eq!(names(&look(&mut admin, json!([[1, 0], [10, 1]]), Value::Null)), json!(["birch"]));
    let whole = look(&mut admin, both.clone(), json!(3));
    assert_eq!((names(&whole), &whole["crowd"]), (json!(["ash", "birch", "cedar"]), &Value::Null));
    let part = look(&mut admin, both.clone(), json!(2));
    assert_eq!(names(&part), json!(["ash", "birch"]));
    // The map is 12 wide, so `cedar`, of the third team, is in square 23.
    assert_eq!(part["crowd"]["counts"], json!([0, 0, 1, 1, 1, 1, 23, 2, 1]));
    let dense = look(&mut admin, both, json!(1));
    assert_eq!((names(&dense), &dense["crowd"]["is_dense"]), (json!([]), &json!(true)));

    let first = server.connect(&format!("{ADMIN}&most_units=2")).next("frame");
    assert_eq!(names(&first), json!([]));

    // Red does not see `cedar`, who must not be counted, nor tip the balance.
    let mut red = server.player("red");
    assert_eq!(look(&mut red, json!([[9, 0], [11, 1]]), json!(2))["crowd"], Value::Null);
    let teams = json!([{ "name": "red", "units": 1 }, { "name": "blue", "units": 1 }]);
    let far = look(&mut red, json!([[9, 0], [11, 1]]), Value::Null);
    assert_eq!((names(&far), &far["crowd"]["teams"]), (json!([]), &teams));
}

#[test]
fn only_the_events_in_view_are_sent() {
    let home = camp();
    let orders = "order = [{ tick = 1, unit = 'ash', use = 'jab', target = 'birch' },
        { tick = 1, unit = 'cedar', use = 'step', dir = 'W' }]";
    write(home.path().join(SCENARIO), &format!("{YARD}\n{orders}"));
    let server = Server::start(&home, &[SCENARIO, "--paused"]);
    let (mut west, mut east) = (server.viewer(ADMIN), server.viewer(ADMIN));
    look(&mut west, json!([[0, 0], [5, 1]]), Value::Null);
    look(&mut east, json!([[6, 0], [11, 1]]), Value::Null);
    west.send(json!({ "type": "step" }));
    let counts = |frame: Value| ["damage", "moved"].map(|kind| events(&frame, kind).len());
    assert_eq!([counts(west.frame(1)), counts(east.frame(1))], [[1, 0], [0, 1]]);
}
