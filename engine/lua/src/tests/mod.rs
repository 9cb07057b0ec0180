//! Calls scripts in a small world that is built by hand, with no loader and no scheduler.

mod calls;
mod copies;
mod generated;
mod values;

use std::sync::Arc;

use quarrel_rules::{
    Definitions, Function, Game, Ground, Id, Kind, Limits, Names, Origin, Pack, Rules, Scenario,
};
use quarrel_sim::{
    Call, Callee, Cause, Fault, Rng, ScriptValue, Scripts, TeamId, Transaction, UnitId, World,
};
use serde_json::{Value as Json, json};

use crate::{Compiled, Source, Vm};

const ANN: UnitId = Id::new(0);
const BOB: UnitId = Id::new(1);
const RED: TeamId = Id::new(1);

fn rules() -> Rules {
    let pack = |name: &str| Pack {
        name: name.into(),
        version: "1.0.0".into(),
        root: name.into(),
        sees: Vec::new(),
    };
    let function =
        |name: &str| Function { pack: Id::new(1), module: "main".into(), name: name.into() };
    let (mut names, mut definitions) = (Names::default(), Definitions::default());
    names.packs = vec![pack("std"), pack("game")];
    names.functions = vec![function("run"), function("rum")];
    // Without the loader, names are indices, and `*` holds the keys that definitions share.
    let written = [
        (Kind::Stat, "hp", json!({ "default": 10, "pool": true, "*": {} })),
        (Kind::Stat, "attack", json!({ "default": 3, "audience": "team", "*": {} })),
        (Kind::Terrain, "floor", json!({ "symbol": ".", "*": { "*": {} } })),
        (Kind::Unit, "pawn", json!({ "*": { "*": {} } })),
        (Kind::Ability, "poke", json!({ "reach": { "range": 1 }, "innate": true, "*": {} })),
    ];
    for (kind, name, definition) in written {
        let index = names.declare(kind, Id::new(1), name, Origin::default());
        definitions.read(kind, &definition).unwrap_or_else(|error| panic!("{name}: {error}"));
        names.set_effective(kind, index, definition);
    }
    let game = Game { sight: Some(steady(3)), ..Game::default() };
    Rules::link((game, Json::Null), names, definitions, Vec::new())
}

fn steady(number: u32) -> quarrel_rules::Steady {
    quarrel_rules::Value::Literal(number.into()).try_into().unwrap()
}

/// A corridor of 9 cells. Red's `ann` at 0 sees blue's `bob` at 2, but not blue's `cid` at 6.
fn world(limits: Limits) -> World {
    let unit =
        |name, team, x| json!({ "name": name, "team": team, "at": [x, 0], "*": { "type": 0 } });
    let units = [unit("ann", "red", 0), unit("bob", "blue", 2), unit("cid", "blue", 6)];
    let mut scenario: Scenario =
        serde_json::from_value(json!({ "map": "", "unit": units })).unwrap();
    scenario.ground = Ground { width: 9, height: 1, palette: vec![Id::new(0)], tiles: vec![0; 9] };
    World::new(Arc::new(rules()), Arc::new(scenario), limits, 0, 10)
}

/// A VM whose `main.run` has `body` from its second line on.
fn vm(world: &World, body: &str) -> Vm {
    let text = format!("local main = {{}} function main.run(ctx)\n{body}\nend return main").into();
    let source =
        Source { pack: "game".into(), module: "main".into(), file: "main.lua".into(), text };
    Vm::new(&Compiled::new(&world.rules, vec![source]).unwrap(), &world.limits).unwrap()
}

/// `ann` acting on `bob`.
fn hook() -> Call<'static> {
    hook_with(|_| {})
}

fn hook_with<'a>(change: impl FnOnce(&mut Call<'a>)) -> Call<'a> {
    let cause = Cause { source: Some(ANN), ..Cause::default() };
    let mut call = Call::new(Callee::Linked(Id::new(0)), cause);
    call.target = Some(BOB);
    change(&mut call);
    call
}

fn transaction() -> Transaction {
    Transaction::new(Rng::new(0))
}

fn run_in(
    world: &World,
    call: &Call,
    body: &str,
) -> (Result<ScriptValue, Box<Fault>>, Transaction) {
    let mut transaction = transaction();
    (vm(world, body).call(world, call, &mut transaction), transaction)
}

/// What `body` returns, as JSON.
fn returned(call: &Call, body: &str) -> Json {
    let world = world(Limits::default());
    let result = run_in(&world, call, body).0;
    result.unwrap_or_else(|fault| panic!("{body}: {}", fault.message)).to_json(&world)
}

#[track_caller]
fn assert_fault(call: &Call, body: &str, words: &str) {
    let fault = run_in(&world(Limits::default()), call, body).0.expect_err(body);
    assert!(fault.message.contains(words), "{body}: {}", fault.message);
}
