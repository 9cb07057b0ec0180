//! Whole matches of `breach`, between its brains.

use crate::support::{folder, quarrel};

#[test]
fn the_brains_fight_each_scenario_to_a_win() {
    for (scenario, is_by_unit) in [("breach/depot", false), ("breach/initiative", true)] {
        let events = quarrel(folder(&[]), &["run", scenario, "--json"]).events();
        let all = |name: &'static str| events.iter().filter(move |event| event["event"] == name);
        assert_eq!(all("fault").count(), 0, "{scenario}");
        assert!(all("turn_started").all(|turn| turn["unit"].is_string() == is_by_unit));
        for ability in ["walk", "shoot", "overwatch"] {
            assert!(all("used").any(|used| used["ability"] == ability), "{scenario}: {ability}");
        }
        assert_eq!(events.last().unwrap()["reason"], "last_team", "{scenario}");
    }
}
