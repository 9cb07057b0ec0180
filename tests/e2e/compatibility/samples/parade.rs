//! The sample of the pack `parade`: a replay whose ticks list their changes.

use std::fs;
use std::path::Path;

use quarrel_host::internal::Playhead;
use quarrel_host::{Replay, View};
use serde_json::json;

use crate::replay::support::{of_another_simulation, with_events_alone};
use crate::support::ROOT;

/// The view after each tick. Nothing is played, since the file is made to claim another version.
fn drawn(change: fn(&[u8]) -> Vec<u8>) -> Vec<View> {
    let file = fs::read(Path::new(ROOT).join("tests/formats/simulation2.replay")).unwrap();
    let replay = Replay::read(&change(&of_another_simulation(&file))[..]).unwrap();
    let mut playhead = Playhead::default();
    replay.ticks().map(|tick| playhead.show(&replay, tick).unwrap().0.view()).collect()
}

/// What follows from the rules and the events, with or without the changes.
fn assert_follows_the_orders(tick: u32, view: &View) {
    let (ash, now) = (&view.units[0], f64::from(tick));
    // The bolt costs 6 on tick 2, and 0.5 comes back at the end of each tick.
    let mana = if tick < 2 { 20.0 } else { (14.0 + 0.5 * (now - 1.0)).min(20.0) };
    assert_eq!(ash.stats["mana"], mana, "on tick {tick}");
    assert_eq!(ash.items["candle"], if tick < 4 { 3 } else { 2 });
    assert_eq!(ash.equipped.contains_key("hand"), tick >= 6);
    assert_eq!(ash.statuses == ["hexed"], (7..11).contains(&tick), "on tick {tick}");
    if (2..=10).contains(&tick) {
        assert_eq!(ash.cooldowns["bolt"], Some(11 - tick));
    }

    let shot = |name| view.projectiles.iter().find(|it| it.ability.as_deref() == Some(name));
    assert_eq!(shot("bolt").map(|it| it.at), (2..10).contains(&tick).then_some([now - 1.0, 0.0]));
    assert_eq!(shot("hex").is_some(), (3..7).contains(&tick));
    let area = view.areas.first().map(|it| (it.at, it.strikes, it.team.as_deref()));
    assert_eq!(area, (4..9).contains(&tick).then_some(([5.0, 2.0], Some(9), Some("red"))));
    let imp = view.units.get(2).map(|it| (&*it.name, it.team.as_deref(), it.at));
    assert_eq!(imp, (5..9).contains(&tick).then_some(("imp#3", Some("blue"), [5.0, 3.0])));
}

#[test]
fn the_stored_changes_are_still_drawn() {
    for (tick, view) in (0..).zip(drawn(<[u8]>::to_vec)).skip(1) {
        assert_follows_the_orders(tick, &view);
        assert_eq!(view.units[1].stats["mana"], 5.0 + 0.5 * f64::from(tick));
        assert_eq!(view.published["tenfold"], json!(tick * 10));
    }
}

#[test]
fn without_changes_the_rest_is_drawn_from_events_and_rules() {
    (0..).zip(drawn(with_events_alone)).for_each(|(tick, it)| assert_follows_the_orders(tick, &it));
}
