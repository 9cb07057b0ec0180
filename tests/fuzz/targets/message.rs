//! A byte that chooses the match, and then a message on each line, after a byte for its sender.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use quarrel_fuzz::grammar::Dice;
use quarrel_fuzz::{files_in, generated, pack, project, seed};
use quarrel_host::{Library, Loader, Match, Options};
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// One in each space, and one with a dialect: its loader, its scenario and two of its teams.
static MATCHES: LazyLock<Vec<(Loader, &str, [String; 2])>> = LazyLock::new(|| {
    let mut library = Library::default();
    library.add_pack(files_in(&project("content/arena")));
    let loaders = generated(6).into_iter().step_by(2).map(|(pack, _)| (pack.loader(), "game/it"));
    let seated = |(loader, scenario): (Loader, _)| {
        let game = Match::new(&loader.load(scenario).unwrap(), Options::default()).unwrap();
        (loader, scenario, [0, 1].map(|team| game.teams()[team].to_owned()))
    };
    loaders.chain([(Loader::new(library), "arena/duel")]).map(seated).collect()
});

/// From the admin (0), the spectator (1), and the players (2 and 3).
const CONVERSATIONS: [&str; 5] = [
    r#"0{"type":"give","unit":"u0","item":"i0","count":-2}
0{"type":"set","unit":"u1","stat":"hp","value":2.5}
0{"type":"tune","path":"rules.ticks","value":"3"}"#,
    r#"0{"type":"pace","speed":2,"mode":"lockstep"}
0{"type":"play"}
2{"type":"ready","tick":1}
0{"type":"pause"}
0{"type":"reload"}
0{"type":"restart"}"#,
    r#"0{"type":"step"}
1{"type":"seek","tick":0}
1{"type":"why","tick":1}
1{"type":"watch","team":"red"}
1{"type":"inspect","unit":"u2"}"#,
    r#"2{"type":"path","unit":"u0","to":[1,2]}
2{"type":"save","timestamp":9e12}
2{"type":"leave"}
0{"type":"sit","seat":"red"}"#,
    r#"3{"tick":1,"move":"SE","attack":{"name":"ranged","target":[12,7]}}
3{"tick":1,"dash":"W"}"#,
];

fn samples() -> Vec<String> {
    let mut dice = Dice::new(0);
    let mut order = |from: usize| {
        let mut order = serde_json::json!(pack::order(&mut dice));
        order["type"] = "order".into();
        format!("{}{order}", 2 + from % 2)
    };
    let orders: Vec<_> =
        (0..4).map(|_| (0..6).map(&mut order).collect::<Vec<_>>().join("\n")).collect();
    let all = CONVERSATIONS.into_iter().chain(orders.iter().map(String::as_str));
    let sample = |lines, choice| format!("{choice}{lines}\n0{{\"type\":\"step\"}}");
    all.flat_map(|lines| (0..MATCHES.len()).map(move |choice| sample(lines, choice))).collect()
}

fuzz_target!(init: seed("message", samples()), |data: &[u8]| {
    let Some((&choice, lines)) = data.split_first() else { return };
    let (loader, scenario, [first, second]) = &MATCHES[usize::from(choice) % MATCHES.len()];
    let lines = lines.split(|&byte| byte == b'\n').filter_map(<[u8]>::split_first);
    let messages = lines.map(|(&from, message)| (from.into(), message));
    let sent = quarrel_server::exchange(&RUNTIME, loader, scenario, [first, second], messages);
    for text in sent.unwrap() {
        assert!(serde_json::from_str::<serde_json::Value>(&text).unwrap().is_object());
    }
});
