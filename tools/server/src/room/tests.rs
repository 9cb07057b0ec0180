use quarrel_host::internal::{Intervention, intervene};
use quarrel_host::{Library, Loader};
use serde_json::Value;

use crate::hub::Hub;
use crate::{BuiltIns, Config, ErrorCode, Spec};

const RULES: &str = "
[rules]
[stat.skill]
saved = true
[unit.miner]
abilities = ['dig']
[ability.dig]
effects.learn = { type = 'set_stat', stat = 'skill', add = 7, to = 'source' }";
const FIELD: &str = "
map = '..'
unit = [{ name = 'ida', type = 'miner', team = 'red', at = [0, 0] }]
order = [{ tick = 1, unit = 'ida', use = 'dig' }]";

#[test]
fn a_panic_in_one_match_ends_no_other_and_keeps_its_characters_as_of_the_last_whole_tick() {
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'calm'\nversion = '1.0.0'"),
        ("rules.toml", RULES),
        ("scenarios/field.toml", FIELD),
    ]);
    let (loader, runtime) = (Loader::new(library), tokio::runtime::Runtime::new().unwrap());
    let built_ins = BuiltIns { loader: loader.clone(), scenarios: Vec::new(), viewer: |_| None };
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("saves.db");
    let config = Config { characters: Some(file.clone()), ..Config::default() };
    let hub = Hub::new(config, built_ins, None, runtime.handle().clone()).unwrap();
    let spec = Spec { scenario: Some("calm/field".into()), paused: true, ..Spec::default() };
    let [failing, other] = [(); 2].map(|()| hub.host(spec.clone(), loader.clone()).unwrap());

    failing.send(|room| {
        room.take_seat("ida", 0).unwrap();
        room.tick();
        let half_done = Intervention::Set { unit: "ida".into(), stat: "skill".into(), value: 99.0 };
        intervene(&mut room.game, half_done).unwrap();
        panic!("a bug");
    });
    assert_eq!(runtime.block_on(failing.ask(|_| ())).unwrap_err().code, ErrorCode::Closed);
    assert_eq!((hub.metrics.failures.get(), hub.all().len()), (1, 1));
    let tick = other.ask(|room| {
        room.take_seat("ida", 1).unwrap();
        room.tick();
        room.game.tick()
    });
    assert_eq!(runtime.block_on(tick).unwrap(), 1);
    hub.close().unwrap();

    let database = rusqlite::Connection::open(file).unwrap();
    let data: String =
        database.query_row("SELECT data FROM characters", [], |it| it.get(0)).unwrap();
    assert_eq!(data.parse::<Value>().unwrap()["stats"]["calm:skill"], 7 + 7);
}
