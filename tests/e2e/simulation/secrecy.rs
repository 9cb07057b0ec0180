//! Two matches that differ only in what red cannot perceive must look the same to red.
//!
//! Red starts in the west, beside a blue decoy that leaves for the east. There, out of sight, other blue
//! units stand elsewhere, are of another number, and roll, spawn and die differently in each match. Red
//! probes both with the same orders, until one of its units comes near enough to perceive a difference.

use quarrel_host::internal::{Inspected, Seat};
use quarrel_host::{Match, Options, Order, View};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::grammar::Dice;
use super::seeds_or;
use crate::serve::support::Server;
use crate::support::{folder, loader};

const SIGHT: f64 = 3.0;
/// A step, and the radius of what the hidden units do.
const MARGIN: f64 = 2.5;
const TICKS: u32 = 12;
const SCENARIO: &str = "spy/scenarios/it.toml";

const RULES: &str = r#"
[rules]
sight = 3
ends = 'script'
?turns = 'teams';ticks_per_turn = 3
<space>
[stat.hp]
?audience = 'team'
[stat.secret]
audience = 'team'
[stat.gold]
of = 'team'
pool = true
audience = 'team'
[status.dazed]
[phase.move]
?order = 'together'
[unit.prober]
stats.hp = 900
abilities = ['walk', 'a0', 'a1', 'a2', 'a3', 'a4', 'a5', 'hatch']
[unit.egg]
solid = false
[unit.lurker]
stats.hp = 6
abilities = ['blink', 'hatch', 'gamble', 'smoke', 'pinch', 'vanish', 'build', 'grow']
?aura = { radius = 1, status = 'dazed', hits = 'ally' }
[unit.brute]
extends = 'lurker'
?concealed = true
?blocks_shots = true;blocks_sight = true
[ability.grow]
effects.it = { type = 'transform', unit = 'brute' }
[ability.build]
reach = {}
effects.it = { type = 'set_terrain', terrain = 'wall' }
[ability.walk]
phase = 'move'
?cost.pools.hp = { from = 'terrain' };zone_of_control = { of = 'enemy' }
effects.go = { type = <'step'|'travel'> }
[ability.blink]
phase = 'move'
reach = {}
effects.go = { type = 'teleport' }
[ability.hatch]
effects.lay = { type = 'spawn', unit = 'egg' }
[ability.gamble]
cadence.cooldown = { roll = [1, 9] }
effects.daze = { type = 'status', status = 'dazed', chance = 0.5, duration = 1 }
effects.win = { type = 'give', pool = 'gold', amount = { roll = [1, 9] } }
[ability.smoke]
delivery = { type = 'area', radius = 0, duration = 1, fuse = 1<|, blocks_sight = true> }
[ability.pinch]
reach.range = 4
accuracy = 0.7
effects.hurt = { type = 'damage', amount = { roll = [1, 9] } }
[ability.vanish]
effects.go = { type = 'remove' }
[ability.a0]
<probe>
[ability.a1]
<probe>
[ability.a2]
<probe>
[ability.a3]
<probe>
[ability.a4]
<probe>
[ability.a5]
<probe>
"#;

const SCRIPT: &str = r##"
local main = {}

function main.fussy(ctx)
  return ctx.target == nil or ctx.target.name ~= "friend" or "spared"
end

function main.think(ctx)
  local me, said = ctx.unit, { ctx:random(1, 1000) }
  local function say(...)
    for index = 1, select("#", ...) do
      local it = select(index, ...)
      table.insert(said, if type(it) == "table" then `{it.x},{it.y}` else tostring(it))
    end
  end
  for _, unit in ctx:units() do
    say(unit, unit.at, unit.stats.secret, ctx:ready_in(unit, "gamble"), ctx:can_reach(unit, "pinch", me))
  end
  for _, shot in ctx:projectiles() do say(shot.id, shot.at, shot.source) end
  for _, area in ctx:areas() do say(area.id, area.at, area.source) end
  ctx.state.decoy = ctx.state.decoy or ctx:unit_named("decoy")
  say(ctx:team_stat("blue", "gold"), ctx.active_team, #ctx:danger(), ctx:unit_named("h0"), ctx.state.decoy and ctx.state.decoy.alive)
  for x = 14, 19 do
    for y = 0, 4 do
      local cell = if ctx.map.space == "plane" then { x + 0.5, y + 0.5 } else { x, y }
      say(ctx:unit_at(cell), ctx:can_use(me, `a{(x + y) % 6}`, cell))
    end
  end
  for _, cell in ctx:path_to(me, { 19, 2 }) or {} do say(cell) end
  ctx:log(table.concat(said, " "))
end

return main
"##;

/// Two matches, and red's orders for each tick.
struct Twins {
    homes: [TempDir; 2],
    orders: Vec<Vec<Value>>,
}

impl Twins {
    fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let space = ["square", "hex", "plane"][dice.below(3)];
        dice.flavours = vec!["probing", space];
        let half = if space == "plane" { ".5" } else { "" };
        let place = |x: &str, y: &str| format!("[{x}{half}, {y}{half}]");
        let body = if space == "plane" {
            "\nbody = { radius = 0.3, top_speed = 10, mass = 1 }\nabilities"
        } else {
            "\nabilities"
        };
        let rules = dice.expand(RULES).replace("\nabilities", body);
        let (east, anywhere) = (place("<14..19>", "<0..4>"), place("<0..19>", "<0..4>"));
        let mut seen = String::new();
        for (name, kind, team, x, y, more) in [
            ("me", "prober", "red", "0", "2", ""),
            ("spy", "prober", "red", "0", "0", ", brain = 'main.think'"),
            ("dog", "prober", "red", "0", "4", ", brain = 'std.chase.think'"),
            ("decoy", "lurker", "blue", "2", "2", ", stats.hp = 900"),
            ("friend", "lurker", "blue", "2", "4", ", stats.hp = 900"),
        ] {
            seen += &format!(
                "{{ name = '{name}', type = '{kind}', team = '{team}', at = {}{more} }},\n",
                place(x, y)
            );
        }
        let leaves = 1 + dice.below(3);
        let seen_orders: String = (1..=TICKS)
            .map(|tick| {
                format!("{{ tick = {tick}, unit = 'friend', use = 'pinch', target = 'me' }},\n")
            })
            .collect();
        let homes = [(); 2].map(|()| {
            let (mut units, mut orders) = (String::new(), seen_orders.clone());
            let count = 1 + dice.below(5);
            for row in 0..count {
                let at = place("<14..18>", &row.to_string());
                units += &dice.expand(&format!("{{ name = 'h{row}', type = 'lurker', team = 'blue', at = {at} }},\n"));
            }
            let hideout = place("19", "<0..4>");
            orders += &dice.expand(&format!("{{ tick = {leaves}, unit = 'decoy', use = 'blink', target = {hideout} }},\n"));
            for _ in 0..dice.below(30) {
                let unit = format!("unit = 'h<0..{}>'", count - 1);
                orders += &dice.expand(&format!(
                    "{{ tick = <5..{TICKS}>, <{unit}|{unit}|unit = 'decoy'>, use = <'hatch'|'gamble'|'smoke'|'vanish'|'grow'|'build', target = {east}|'build', target = {east}|'pinch', target = 'h0'|'blink', target = {east}> }},\n"
                ));
            }
            let seen = seen.replace("stats.hp = 900", &dice.expand("stats = { hp = 900, secret = <1..9> }"));
            let scenario = format!("seed = {seed}\nticks = {TICKS}\nmap.size = [20, 5]\nunit = [{units}{seen}]\norder = [{orders}]");
            folder(&[
                ("spy/pack.toml", "name = 'spy'\nversion = '1.0.0'"),
                ("spy/rules.toml", &rules),
                ("spy/scripts/main.lua", SCRIPT),
                (SCENARIO, &scenario),
            ])
        });
        let order = format!(
            "{{ unit = 'me', use = <'hatch'|'a<0..5>'|'a<0..5>', target = <{east}|{east}|{anywhere}|'decoy'|'decoy'|'h<0..4>'>\
             |'a<0..5>', target = <{east}|'decoy'>, repeat = true> }}"
        );
        let mut order = || json!(dice.expand(&order).parse::<toml::Value>().unwrap());
        let orders = (0..TICKS).map(|_| (0..6).map(|_| order()).collect()).collect();
        Self { homes, orders }
    }
}

/// Whether a unit of red's is so near to a hidden one that the next tick might show it.
fn is_about_to_meet(view: &View) -> bool {
    let east = |team| {
        view.units.iter().filter(move |it| it.team.as_deref() == Some(team)).map(|it| it.at[0])
    };
    east("red").any(|x| x + SIGHT + MARGIN >= 14.0)
}

/// All that red is told on each tick, and its brain's answers.
fn told_in_process(home: &TempDir, orders: &[Vec<Value>]) -> Option<Vec<Value>> {
    let content = loader().load(home.path().join(SCENARIO).to_str().unwrap()).ok()?;
    let mut game = Match::new(&content, Options::default()).unwrap();
    let (red, mut told) = (Seat::named(&game, "red").unwrap(), Vec::new());
    for orders in orders {
        if is_about_to_meet(&game.view()) {
            break;
        }
        for order in orders {
            let order: Order = serde_json::from_value(order.clone()).unwrap();
            told.push(json!(red.order(&mut game, order).map_err(|error| error.to_string())));
        }
        let events = game.step();
        assert_eq!(events.iter().find(|event| event.name() == "fault"), None);
        // A probe has pushed a hidden unit into the decoy's hideout, so the decoy stays in sight.
        let is_stranded = |it: Value| it["unit"] == "decoy" && it["reason"] == "blocked";
        if game.tick() < 5 && events.iter().any(|event| is_stranded(json!(event))) {
            return None;
        }
        told.extend(game.events_for("red").unwrap().iter().map(|event| json!(event)));
        told.push(json!([red.view(&game)]));
        told.push(json!([
            red.fog(&game),
            game.path("me", [19.0, 2.0]).unwrap(),
            game.reachable("me").unwrap(),
            Inspected::of(&game, "me", Some(red))
        ]));
    }
    Some(told)
}

#[track_caller]
fn assert_alike(seed: u64, [one, other]: &[Vec<Value>; 2]) {
    for (one, other) in one.iter().zip(other) {
        assert_eq!(one.to_string(), other.to_string(), "on seed {seed}");
    }
    assert_eq!(one.len(), other.len(), "on seed {seed}");
}

#[test]
fn a_team_and_its_brains_are_told_the_same_whatever_is_hidden() {
    let mut all = String::new();
    for seed in seeds_or(0..60) {
        let Twins { homes, orders } = Twins::new(seed);
        if let [Some(one), Some(other)] =
            homes.each_ref().map(|home| told_in_process(home, &orders))
        {
            all += &json!(one).to_string();
            assert_alike(seed, &[one, other]);
        }
    }
    for wanted in [
        "not_visible",
        "launched",
        "area_struck",
        "channel_ended",
        "damage",
        "spawned",
        "log",
        "ended",
    ] {
        assert!(all.contains(&format!("\"{wanted}\"")), "red was never told of {wanted}");
    }
}

/// Every message that a player gets in so many ticks, as it came.
fn told_on_the_wire(home: &TempDir, orders: &[Vec<Value>]) -> Vec<Value> {
    let server =
        Server::start(home, &[SCENARIO, "--seat", "red", "--mode", "lockstep", "--seed", "5"]);
    let mut red = server.player("red");
    red.send(json!({ "type": "inspect", "unit": "me" }));
    for (tick, orders) in (1..).zip(orders) {
        for mut order in orders.iter().cloned() {
            order["type"] = "order".into();
            red.send(order);
        }
        red.send(json!({ "type": "path", "unit": "me", "to": [19, 2] }));
        red.send(json!({ "type": "ready" }));
        red.frame(tick);
    }
    // The scenario's text differs, and its hash with it. When a status comes depends on the clock,
    // and so do whom it then waits for, and whether the first frame is sent before `inspect` changes it.
    let hash = red.heard[0]["content_hash"].as_str().unwrap().to_owned();
    let first_status = red.heard.iter().position(|it| it["type"] == "status");
    let status = &mut red.heard[first_status.unwrap()];
    (status["state"], status["waiting_for"]) = (Value::Null, Value::Null);
    let timeless = red
        .heard
        .iter()
        .enumerate()
        .filter(|(place, it)| it["type"] != "status" || Some(*place) == first_status)
        .filter(|(_, it)| it["type"] != "frame" || it["tick"] != 0);
    timeless.map(|(_, it)| it.to_string().replace(&hash, "").into()).collect()
}

#[test]
fn a_player_gets_the_same_bytes_whatever_is_hidden() {
    let mut played = 0;
    for seed in 100..106 {
        let Twins { homes, orders } = Twins::new(seed);
        if told_in_process(&homes[0], &[]).is_some() {
            // In 8 ticks no unit of red's can come within sight of the east.
            assert_alike(seed, &homes.each_ref().map(|home| told_on_the_wire(home, &orders[..8])));
            played += 1;
        }
    }
    assert!(played >= 3);
}
