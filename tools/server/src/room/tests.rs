use quarrel_host::{Library, Loader};

use crate::hub::Hub;
use crate::{Config, Shelf, Spec};

#[test]
fn a_panic_in_one_match_ends_no_other() {
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'calm'\nversion = '1.0.0'"),
        ("rules.toml", "[rules]"),
        ("scenarios/field.toml", "map = '..'"),
    ]);
    let (loader, runtime) = (Loader::new(library), tokio::runtime::Runtime::new().unwrap());
    let shelf = Shelf { loader: loader.clone(), scenarios: Vec::new(), viewer: |_| None };
    let hub = Hub::new(Config::default(), shelf, None, runtime.handle().clone()).unwrap();
    let spec = Spec { scenario: Some("calm/field".into()), paused: true, ..Spec::default() };
    let [failing, other] = [(); 2].map(|()| hub.host(spec.clone(), loader.clone()).unwrap());

    failing.send(|_| panic!("a bug"));
    assert_eq!(runtime.block_on(failing.ask(|_| ())).unwrap_err().code, "closed");
    assert_eq!((hub.metrics.failures.get(), hub.all().len()), (1, 1));
    let tick = other.ask(|room| {
        room.tick();
        room.game.tick()
    });
    assert_eq!(runtime.block_on(tick).unwrap(), 1);
    hub.close();
}
