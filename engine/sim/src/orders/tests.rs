//! Standing orders, who is told of refusals, phases, and automatic targeting.

use std::collections::BTreeSet;

use crate::testing::Setup;

const AT_BO: &str = "target = 'bo'";
const KEEP_AT_BO: &str = "target = 'bo'; repeat = true";

fn walkers() -> Setup {
    Setup::new().ability("step", "phase = 'move'; effects.go = { type = 'step', distance = 1 }")
}

#[test]
fn a_standing_order_waits_in_silence_and_one_for_a_tick_is_refused() {
    let setup = Setup::new().attack("jab", "reach.range = 3; cadence.cooldown = 2").duel();
    let standing = setup.clone().order(1, "ada", "jab", KEEP_AT_BO).play(4);
    assert_eq!(standing.seen("used refused", "tick event"), "1 used, 3 used");
    let once = setup.order(1, "ada", "jab", AT_BO).order(2, "ada", "jab", AT_BO).play(4);
    assert_eq!(once.seen("used refused", "tick event"), "1 used, 2 refused");
}

#[test]
fn a_standing_order_ends_on_a_refusal_only_if_it_stops_on_it() {
    for (reason, result) in [("out_of_range", "1 refused"), ("blocked", "2 damage, 3 damage")] {
        let game = (walkers().attack("jab", &format!("reach.range = 2; stop_on = ['{reason}']")))
            .duel()
            .order(1, "ada", "jab", KEEP_AT_BO)
            .order(2, "bo", "step", "dir = 'W'")
            .play(3);
        assert_eq!(game.seen("damage refused", "tick event"), result);
    }
}

#[test]
fn a_standing_order_ends_with_its_target() {
    let setup =
        Setup::new().define("unit.pawn", "stats.hp = 20").attack("jab", "reach = {}").duel();
    let game = setup.order(1, "ada", "jab", KEEP_AT_BO).play(3);
    assert_eq!(game.seen("used refused", "tick"), "1, 2");
    assert!(game.world[game.id("ada")].extras().standing.is_empty());
}

#[test]
fn a_standing_order_gives_way_to_its_ability_its_group_or_a_cancel() {
    for (ability, keys, hits) in [
        ("jab", "target = 'cy'", "1 jab bo, 2 jab cy"),
        ("jab", "target = 'far'", "1 jab bo, 2 jab bo, 3 jab bo"),
        ("hook", KEEP_AT_BO, "1 jab bo, 2 hook bo, 3 hook bo"),
        ("hook", AT_BO, "1 jab bo, 2 hook bo, 3 jab bo"),
        ("cancel", "", "1 jab bo"),
    ] {
        let game = (Setup::new().attack("jab", "reach.range = 3; group = 'hands'"))
            .attack("hook", "reach.range = 3; group = 'hands'")
            .duel()
            .red("cy", [0, 3])
            .red("far", [9, 9])
            .order(1, "ada", "jab", KEEP_AT_BO)
            .order(2, "ada", ability, keys)
            .play(3);
        assert_eq!(game.seen("damage", "tick ability target"), hits, "{ability} {keys}");
    }
}

#[test]
fn a_path_waits_for_its_next_cell_and_ends_at_its_last() {
    let game = (walkers().define("phase.move", "order = 'listed'").blue("ada", [0, 0]))
        .red("bo", [2, 0])
        .order(1, "ada", "step", "path = [[1, 0], [2, 0], [2, 1]]")
        .order(3, "bo", "step", "dir = 'E'")
        .play(7);
    assert_eq!(game.seen("moved", "tick unit"), "1 ada, 3 bo, 4 ada, 5 ada");
    assert!(game.world[game.id("ada")].extras().standing.is_empty());
}

#[test]
fn only_a_standing_order_approaches_and_only_until_it_is_in_reach() {
    for (keys, result) in
        [(KEEP_AT_BO, "1 moved, 2 moved, 2 damage, 3 damage"), (AT_BO, "1 refused")]
    {
        let setup =
            walkers().attack("jab", "reach.range = 1; approach = 'step'").map("....").duel();
        let game = setup.order(1, "ada", "jab", keys).play(3);
        assert_eq!(game.seen("moved damage refused", "tick event"), result);
    }
}

#[test]
fn an_order_is_refused_on_a_tick_that_its_phase_does_not_run() {
    let game = (Setup::new().define("phase.attack", "every = 2").ability("wave", "").duel())
        .order(1, "ada", "wave", "")
        .order(2, "ada", "wave", "")
        .play(2);
    assert_eq!(game.seen("used refused", "tick event reason"), "1 refused not_ready, 2 used");
}

#[test]
fn with_check_first_a_cell_that_is_left_is_not_free_until_the_next_tick() {
    for (check_first, moved) in [(false, "ada, bo"), (true, "ada")] {
        let phase = format!("order = 'listed'; check_first = {check_first}");
        let game = (walkers().define("phase.move", &phase).blue("ada", [1, 0]).red("bo", [0, 0]))
            .order(1, "bo", "step", "dir = 'E'")
            .order(1, "ada", "step", "dir = 'E'")
            .play(1);
        assert_eq!(game.seen("moved", "unit"), moved);
    }
}

#[test]
fn the_winner_of_a_toss_has_the_cell() {
    let setup = walkers().define("phase.move", "check_first = true").blue("ada", [0, 0]);
    let setup = setup.red("bo", [2, 0]).order(1, "ada", "step", "dir = 'E'");
    let game = setup.order(1, "bo", "step", "dir = 'W'").play(1);
    let (moved, refused) = (game.seen("moved", "unit"), game.seen("refused", "unit"));
    assert_eq!(BTreeSet::from([&*moved, &*refused]), BTreeSet::from(["ada", "bo"]));
    assert_eq!(game.seen("coin_toss", "winner loser at"), format!("{moved} {refused} [1,0]"));
}

#[test]
fn a_slot_may_spare_a_target_that_has_only_just_come_into_range() {
    for (arrivals, hits) in [(true, "1, 2"), (false, "2")] {
        let keys =
            format!("reach.range = 2; phase = [{{ name = 'attack', arrivals = {arrivals} }}]");
        let setup = walkers().attack("jab", &keys).duel().order(1, "ada", "jab", KEEP_AT_BO);
        assert_eq!(setup.order(1, "bo", "step", "dir = 'W'").play(2).seen("damage", "tick"), hits);
    }
}

#[test]
fn an_automatic_ability_picks_by_its_preferences_among_what_it_can_reach() {
    for (keys, target) in [
        ("auto = {}", "near"),
        ("auto = {}; reach.min_range = 3", "weak"),
        ("auto = {}; reach.target = 'ally'", "friend"),
        ("auto = {}; reach.target = { relation = 'enemy', tags = ['thin'] }", "thin"),
        ("auto.prefer = ['farthest']", "edge"),
        ("auto.prefer = [{ least = 'hp' }, 'nearest']", "weak"),
        ("auto.prefer = [{ least = 'hp' }, 'farthest']", "edge"),
        ("auto.prefer = [{ most = 'hp' }]", "near"),
        ("auto.prefer = [{ tagged = 'thin' }]", "thin"),
        ("auto.when_ordered = true", ""),
    ] {
        let hit = crate::testing::HIT;
        let game = (Setup::new().define("ability.zap", &format!("{hit}; reach.range = 5; {keys}")))
            .define("unit.tower", "abilities = ['zap']")
            .define("unit.ghost", "tags = ['thin']; stats.hp = 50")
            .unit("tower", [0, 0], "type = 'tower'; team = 'blue'")
            .blue("friend", [1, 0])
            .unit("rock", [0, 1], "")
            .red("near", [2, 0])
            .unit("weak", [3, 0], "team = 'red'; pools.hp = 20")
            .unit("thin", [4, 0], "team = 'red'; type = 'ghost'")
            .unit("edge", [5, 0], "team = 'red'; pools.hp = 20")
            .unit("beyond", [6, 0], "team = 'red'; pools.hp = 1")
            .play(1);
        assert_eq!(game.seen("damage", "target"), target, "{keys}");
    }
}

#[test]
fn an_automatic_ability_picks_only_what_its_team_sees() {
    for (sight, hits) in [(2, ""), (3, "ada, bo")] {
        let game = (Setup::new().define("rules", &format!("sight = {sight}")))
            .define("phase.attack", "order = 'listed'")
            .attack("zap", "reach.range = 5; auto = {}")
            .duel()
            .play(1);
        assert_eq!(game.seen("damage", "source"), hits);
    }
}
