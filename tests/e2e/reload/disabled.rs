//! Switching definitions off mid-match, and gear that no longer fits.

use quarrel_host::{Content, Event, Match, Options, Order};

use super::migration::edited;

const RULES: &str = r#"
[rules]
ticks_per_turn = 1
[stat.might]
[unit.monk]
stats = { hp = 10, might = 1 }
slots = ["hand"]
styles.stance = "crane"
abilities = ["call"]
[unit.imp]
stats.hp = 1
[ability.call]
reach.range = 9
effects.call = { type = "spawn", unit = "imp" }
[item.staff]
slot = "hand"
modifiers.might.add = 10
[style.crane]
modifiers.might.add = 100
[brain.muser]
lua = "bell.muse"
[system.clock]
hooks.turn_start = "bell.toll"
"#;
const SCRIPT: &str = "return {
  muse = function(ctx) ctx:log('brain') end,
  toll = function(ctx) ctx:log('system') end,
}";
const SCENARIO: &str = r#"
map = "....."
unit = [
  { name = "ash", type = "monk", at = [0, 0], equip = ["staff"], style = "stance" },
  { name = "pip", type = "imp", at = [4, 0], brain = "muser" },
]"#;

fn content(edits: &[(&str, &str)]) -> Content {
    edited([RULES, SCRIPT, SCENARIO], edits)
}

fn started() -> Match {
    let mut game = Match::new(&content(&[]), Options::default()).unwrap();
    game.step();
    game
}

fn disable(game: &mut Match, name: &str) {
    let header = format!("[{name}]");
    game.reload(&content(&[(&header, &format!("{header}\ndisabled = true"))])).unwrap();
}

fn ordered(game: &mut Match, order: Order) -> Vec<Event> {
    game.order(order).unwrap();
    game.step_checked().unwrap()
}

#[test]
fn the_living_stay_and_no_more_spawn() {
    let mut game = started();
    ordered(&mut game, Order::new("ash", "call").at([1.0, 0.0]));
    assert_eq!(game.alive(), 3);
    disable(&mut game, "unit.imp");
    ordered(&mut game, Order::new("ash", "call").at([2.0, 0.0]));
    assert_eq!(game.alive(), 3);
}

#[test]
fn an_item_or_a_style_grants_nothing_and_only_the_item_stays_on() {
    let might = |game: &Match| game.view().units[0].stats["might"];
    for (name, left, back) in [("item.staff", 101.0, 111.0), ("style.crane", 11.0, 11.0)] {
        let mut game = started();
        disable(&mut game, name);
        assert_eq!(might(&game), left);
        game.reload(&content(&[])).unwrap();
        assert_eq!(might(&game), back);
    }
}

#[test]
fn an_item_or_a_style_cannot_be_taken_up() {
    for (name, order) in [
        ("item.staff", Order::new("ash", "equip").with("item", "staff")),
        ("style.crane", Order::new("ash", "style").with("style", "stance")),
    ] {
        let mut game = started();
        let is_refused = |game: &mut Match| {
            ordered(game, Order::new("ash", "unequip").with("item", "staff"));
            ordered(game, order.clone()).iter().any(|event| event.name() == "refused")
        };
        assert!(!is_refused(&mut game), "{name}");
        disable(&mut game, name);
        assert!(is_refused(&mut game), "{name}");
    }
}

#[test]
fn a_brain_or_a_system_is_no_longer_called() {
    let logs = |game: &mut Match| -> Vec<_> {
        let logs = game.step().into_iter().filter(|event| event.name() == "log");
        logs.map(|event| event["message"].clone()).collect()
    };
    for (name, left) in [("brain.muser", "system"), ("system.clock", "brain")] {
        let mut game = started();
        disable(&mut game, name);
        assert_eq!(logs(&mut game), [left]);
        game.reload(&content(&[])).unwrap();
        assert_eq!(logs(&mut game).len(), 2);
    }
}

#[test]
fn an_item_that_no_longer_fits_its_slot_is_refused() {
    let mut game = started();
    let hash = game.hash();
    let error = game.reload(&content(&[("hand", "back")])).unwrap_err().to_string();
    assert!(error.contains("ash has `staff` in the slot `hand`"), "{error}");
    assert_eq!(game.hash(), hash);
}
