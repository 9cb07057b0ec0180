//! What stays on show until it is mended.

use serde_json::{Value, json};

use super::support::*;
use crate::support::write;

fn notices(client: &mut Client, wanted: impl Fn(&Value) -> bool) -> Value {
    client.until(|message| message["type"] == "notices" && wanted(message))
}

#[test]
fn faults_are_counted_for_a_late_comer_and_go_once_their_script_is_mended() {
    let folder = camp();
    let rules = format!("{RULES}[phase.think]\nafter = 'deaths'\nlua = 'mind.think'");
    write(folder.path().join("camp/rules.toml"), &rules);
    let script = |body: &str| {
        let text = format!("return {{ think = function(ctx)\n{body}\nend }}");
        write(folder.path().join("camp/scripts/mind.lua"), &text);
    };
    script("error('first')");
    let server = Server::start(&folder, &[SCENARIO, "--speed", "10"]);
    let mut admin = server.viewer(ADMIN);
    notices(&mut admin, |it| it["faults"][0]["count"].as_u64() > Some(150));
    admin.send(json!({ "type": "pause" }));
    let tick = admin.until(|it| it["state"] == "paused")["tick"].take();
    let standing =
        notices(&mut server.connect(&server.spectator), |it| it["faults"][0]["count"] == tick);
    assert_eq!(standing["faults"].as_array().unwrap().len(), 1);
    assert_eq!(standing["faults"][0]["line"], 2);

    script("\nerror('second')");
    notices(&mut admin, |it| it["faults"] == json!([]));
    admin.send(json!({ "type": "step" }));
    admin.until(|it| it["marks"].to_string().contains("mind.lua:3: "));
    let mut red = server.player("red");
    red.settle();
    assert!(red.heard.iter().all(|message| message["type"] != "notices"));
}

#[test]
fn a_change_that_the_match_cannot_use_waits_for_the_next() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--ticks", "1"]);
    let (mut admin, rules) = (server.viewer(ADMIN), folder.path().join("camp/rules.toml"));
    write(folder.path().join(SCENARIO), &YARD.replace("[11, 1]", "[10, 1]"));
    let moved = "scenario.unit.cedar.at [11,1] -> [10,1]";
    notices(&mut admin, |it| it["unused"] == json!([moved]));

    admin.send(json!({ "type": "step" }));
    admin.until(|it| it["state"] == "ended");
    admin.heard.clear();
    write(&rules, "[rules");
    notices(&mut admin, |it| it["broken"].is_string());
    write(&rules, &RULES.replace("amount = 4", "amount = 6"));
    let standing = notices(&mut admin, |it| it["broken"].is_null());
    assert_eq!(standing["unused"], json!([moved, "ability.jab.effects.hurt.amount 4 -> 6"]));
    assert!(admin.heard.iter().all(|message| message["type"] != "marks"));
}
