//! The messages of the shipped packs, and bots.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::support::*;
use crate::support::{ROOT, folder, quarrel};

fn serve(scenario: &str, seats: &[&str]) -> (tempfile::TempDir, Server) {
    let folder = folder(&[("scenario.toml", scenario)]);
    let seats = seats.iter().flat_map(|seat| ["--seat", seat]);
    let args = ["scenario.toml", "--mode", "lockstep", "--deadline", "600000"];
    let server = Server::start(&folder, &Vec::from_iter(args.into_iter().chain(seats)));
    (folder, server)
}

#[test]
fn the_python_bot_plays_a_whole_match_and_beats_a_fighter_that_stands_still() {
    let idle = "blue=python3 -uc \"import sys; [print('{\\\"type\\\": \\\"ready\\\"}') for _ in sys.stdin]\"";
    let bot = "red=python3 tools/bots/arena_bot.py".replace('/', std::path::MAIN_SEPARATOR_STR);
    let bots = ["--bot", &bot, "--bot", idle];
    let output =
        quarrel(ROOT, &[&["serve", "arena/duel", "--port", "0", "--once"], &bots[..]].concat());
    assert!(output.code == 0 && !output.stderr.contains("WARN"), "{}", output.stderr);
    let ended: Value = serde_json::from_str(output.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(ended["winner"], "red");
}

#[test]
fn the_arena_speaks_of_turns_and_observations() {
    let (_folder, server) = serve(
        r#"
        packs = ["arena"]
        map = "..............."
        unit = [
          { name = "ash", type = "fighter", team = "red", at = [0, 0] },
          { name = "birch", type = "fighter", team = "blue", at = [9, 0] },
        ]"#,
        &["red", "blue"],
    );
    let [mut red, mut blue] = ["red", "blue"].map(|seat| server.connect(&server.token(seat)));
    let hello = red.read().unwrap();
    assert_eq!(
        (&hello["type"], &hello["rules"]["attacks"]["ranged"]["damage"]),
        (&json!("hello"), &json!(12))
    );
    let first = red.read().unwrap();
    assert_eq!((&first["tick"], &first["enemies"]), (&json!(1), &json!([])), "sight is 8");
    blue.next("observation");
    let mut play = |tick: u32, mut turn: Value| {
        turn["tick"] = tick.into();
        red.send(turn);
        blue.send(json!({ "tick": tick }));
        [red.next("observation"), blue.next("observation")]
    };
    let [seen, theirs] =
        play(1, json!({ "move": "E", "attack": { "name": "frostburst", "target": [8, 0] } }));
    assert_eq!(
        (&seen["self"]["pos"], &seen["enemies"][0]["pos"]),
        (&json!([1, 0]), &json!([9, 0]))
    );
    assert_eq!(
        (&seen["self"]["cooldowns"]["step"], &seen["areas"][0]["damage"]),
        (&json!(1), &json!(14))
    );
    let threat =
        json!({ "tile": [9, 0], "tick": 7, "attack": "frostburst", "owner": "ash", "damage": 14 });
    assert!(theirs["danger"].as_array().unwrap().contains(&threat), "{theirs}");
    assert_eq!(theirs["self"]["slow_ticks_left"], 6);
    let [seen, theirs] = play(2, json!({ "attack": { "name": "meteor" } }));
    assert_eq!((&seen["events"][0]["kind"], &theirs["events"]), (&json!("rejected"), &json!([])));
    let last = (3..=7).map(|tick| play(tick, json!({}))).last().unwrap();
    let hit = last[1]["events"].as_array().unwrap().iter().find(|event| event["kind"] == "hit");
    assert_eq!((&hit.unwrap()["damage"], &last[1]["self"]["hp"]), (&json!(14), &json!(116)));
    assert_eq!(red.refusal(json!({ "move": "UP" })), "refused");
    assert!(red.heard.iter().all(|message| message["type"] != "frame"));
}

#[test]
fn runes_speaks_of_autocasts_runes_and_arrows() {
    let (_folder, server) = serve(
        r#"
        packs = ["runes"]
        map = "......"
        [[unit]]
        name = "mage"
        type = "player"
        team = "hunters"
        at = [0, 0]
        equip = ["staff_of_air"]
        carry = { mind_rune = 5 }
        [[unit]]
        name = "archer"
        type = "player"
        team = "hunters"
        at = [1, 0]
        equip = ["shortbow", "bronze_arrow"]
        carry = { bronze_arrow = 10 }
        [[unit]]
        name = "giant"
        type = "hill_giant"
        team = "monsters"
        at = [5, 0]"#,
        &["mage", "archer"],
    );
    let [mut mage, mut archer] = ["mage", "archer"].map(|seat| server.player(seat));
    // Ahead of the clock, so that a slow machine does not make them stale.
    let mut now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 + 600_000;
    let mut stamped = |kind: &str, key: &str, value: &str| {
        now += 1;
        json!({ "type": kind, key: value, "timestamp": now })
    };
    for spell in ["Wind Strike", "no_such_spell", "attack", &"a".repeat(51)] {
        assert_eq!(mage.refusal(stamped("onSetAutocast", "spellId", spell)), "refused", "{spell}");
    }
    assert_eq!(mage.refusal(stamped("onAttackPlayer", "targetId", "giant")), "refused");
    assert_eq!(mage.refusal(json!({ "type": "onAttackMob", "targetId": "giant" })), "refused");
    mage.send(stamped("onSetAutocast", "spellId", "wind_strike"));
    archer.send(stamped("onAttackMob", "targetId", "giant"));
    [&mut mage, &mut archer].into_iter().for_each(|it| it.send(json!({ "type": "ready" })));
    let set = json!({ "type": "autocastSet", "playerId": "mage", "spellId": "wind_strike" });
    assert_eq!(mage.next("autocastSet"), set);
    assert_eq!(archer.next("arrowConsumed")["remainingQuantity"], 9);
    let arrow = archer.next("projectileLaunched");
    assert_eq!((&arrow["delayMs"], &arrow["spellId"]), (&json!(400), &Value::Null));
    assert_eq!(arrow["targetPosition"], json!({ "x": 5, "y": 0, "z": 0 }));
    mage.send(stamped("onAttackMob", "targetId", "giant"));
    [&mut mage, &mut archer].into_iter().for_each(|it| it.send(json!({ "type": "ready" })));
    let consumed = mage.next("runesConsumed")["consumed"].take();
    assert_eq!(consumed, json!([{ "runeId": "mind_rune", "quantity": 1 }]), "the staff gives air");
    let spell = mage.next("projectileLaunched");
    // Three ticks of 600 ms in flight, less five tiles drawn at ten a second.
    assert_eq!((&spell["projectileType"], &spell["delayMs"]), (&json!("spell"), &json!(1300)));
}

#[test]
fn archery_tells_of_an_arrow_within_12_tiles_and_no_further() {
    let (_folder, server) = serve(
        r#"
        packs = ["archery"]
        map = "..............."
        order = [{ tick = 1, unit = "archer", use = "attack", target = "mark" }]
        unit = [
          { name = "archer", type = "adventurer", team = "red", at = [0, 0], equip = ["bow"] },
          { name = "mark", type = "adventurer", team = "blue", at = [3, 0] },
          { name = "near", type = "adventurer", team = "green", at = [12, 0] },
          { name = "far", type = "adventurer", team = "green", at = [13, 0] },
        ]"#,
        &["near", "far"],
    );
    let mut both = ["near", "far"].map(|seat| server.player(seat));
    for tick in 1..=10 {
        both.iter_mut().for_each(|client| client.send(json!({ "type": "ready" })));
        both.iter_mut().for_each(|client| _ = client.frame(tick));
    }
    let [near, far] = both.map(|client| client.heard);
    let told: Vec<_> = near.iter().filter(|message| message["type"] == "projectile").collect();
    assert_eq!((told.len(), &told[0]["art"]), (1, &json!("arrow_shot")));
    let heard = far.iter().filter(|message| message["type"] != "content");
    assert!(heard.map(Value::to_string).all(|message| !message.contains("arrow_shot")));
}
