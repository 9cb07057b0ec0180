//! Matches of the same content share threads, rules and VMs, and nothing else.

use serde_json::{Value, json};

use super::support::*;
use crate::support::{folder, quarrel};

#[test]
fn matches_that_take_turns_each_end_as_they_would_alone() {
    let home = folder(&[]);
    let server = Server::start(&home, &["arena/duel", "--paused"]);
    let seeds = [1, 2, 3];
    for seed in seeds {
        let name = format!("m{seed}");
        let spec = json!({ "name": name, "scenario": "arena/duel", "seed": seed, "ticks": 30, "speed": 5 });
        assert_eq!(server.api("POST /api/matches", spec.to_string()).0, 200);
    }
    eventually(|| server.metric("ticks_total") >= 90.0);
    for seed in seeds {
        let (_, replay) = server.bytes_as(ADMIN, &format!("GET /api/matches/m{seed}/replay"), b"");
        let replay = quarrel_host::Replay::read(&replay[..]).unwrap();
        let served: Vec<Value> = replay.events(0).map(|event| json!(event.unwrap())).collect();
        let flags = ["run", "arena/duel", "--ticks=30", "--json", &format!("--seed={seed}")];
        assert_eq!(served, quarrel(&home, &flags).events());
    }
}
