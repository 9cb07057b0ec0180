//! Win rates before and after a change.

use super::*;
use crate::support::write;

fn finished(server: &Server) -> Value {
    let trial = || overview(server)["changes"][0]["trial"].take();
    eventually(|| trial()["state"] != "running");
    trial()
}

#[test]
fn a_change_that_turns_a_duel_shows_in_the_win_rates() {
    let folder = camp();
    // 25 jabs fell the scout, and 30 the ogre.
    let duel = "map = '..'
        define.unit.ogre = { extends = 'scout', stats.hp = 120 }
        unit = [
          { name = 'a', type = 'scout', team = 'red', at = [0, 0] },
          { name = 'b', type = 'ogre', team = 'blue', at = [1, 0] },
        ]
        order = [
          { tick = 1, unit = 'a', use = 'jab', target = 'b', repeat = true },
          { tick = 1, unit = 'b', use = 'jab', target = 'a', repeat = true },
        ]";
    write(folder.path().join(SCENARIO), duel);
    let (server, path) = (Server::start(&folder, &[SCENARIO, "--paused"]), "unit.ogre.stats.hp");
    refused(&server, "trial", json!({ "path": path }));
    tune(&server, path, "80");
    refused(&server, "trial", json!({ "path": path, "seeds": 10_001 }));
    done(&server, "trial", json!({ "path": path, "seeds": 8 }));
    let trial = finished(&server);
    let red = ["before", "after"].map(|side| trial[side]["win_rates"]["red"]["rate"].as_f64());
    assert_eq!(
        (red, &trial["played"], &trial["stale"]),
        ([Some(0.0), Some(1.0)], &json!(8), &json!(false))
    );
    tune(&server, JAB, "5");
    assert_eq!(finished(&server)["stale"], true);
    done(&server, "keep", json!({ "path": path }));
    assert_eq!(read(&folder, SCENARIO), duel.replace("120", "80"));
}

#[test]
fn a_trial_holds_up_no_match_and_stops_in_the_middle_of_a_seed() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--ticks", "4000000000"]);
    tune(&server, JAB, "5");
    done(&server, "trial", json!({ "path": JAB }));
    step(&mut server.viewer(ADMIN), 1);
    assert_eq!(overview(&server)["changes"][0]["trial"]["state"], "running");
    assert_eq!(server.api(&format!("DELETE {ROUTE}/trial"), "").0, 200);
    let trial = finished(&server);
    assert_eq!((&trial["state"], &trial["played"]), (&json!("cancelled"), &json!(0)));
}
