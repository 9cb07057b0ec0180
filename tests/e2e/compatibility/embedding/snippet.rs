//! The program at the top of `docs/embedder/rust.md`.

use quarrel_host::{Error, Library, Loader, Match, Options, Order};

fn main() -> Result<(), Error> {
    let content = Loader::new(Library::default()).load("frost/icicle")?;
    let mut game = Match::new(&content, Options::default().with_seed(7))?;
    game.order(Order::new("shooter", "icicle").at_unit("target").standing())?;
    while !game.is_over() {
        for event in game.step() {
            println!("{event}");
        }
    }
    Ok(())
}

const RULES: &str = r#"
[rules]

[unit.dummy]
stats.hp = 12
abilities = ["icicle"]

[ability.icicle]
cadence.cooldown = 6
reach = { range = 8, sight = true, target = "enemy" }
delivery = { type = "projectile", speed = 1 }
effects.wound = { type = "damage", amount = 5 }
"#;

const RANGE: &str = r#"
map = "...."
unit = [
  { name = "shooter", type = "dummy", team = "red", at = [0, 0] },
  { name = "target", type = "dummy", team = "blue", at = [3, 0] },
]
"#;

/// The program reads its working folder and prints, so the test starts itself again to run it.
#[test]
fn it_plays_the_firing_range_from_a_folder() {
    const IS_INNER: &str = "QUARREL_TEST_RUNS_THE_SNIPPET";
    if std::env::var_os(IS_INNER).is_some() {
        return main().unwrap();
    }
    let home = crate::support::folder(&[
        ("frost/pack.toml", "name = 'frost'\nversion = '1.0.0'"),
        ("frost/rules.toml", RULES),
        ("frost/scenarios/icicle.toml", RANGE),
    ]);
    let mut inner = crate::support::launch(std::env::current_exe().unwrap().to_str().unwrap());
    inner.args(["it_plays_the_firing_range_from_a_folder", "--nocapture"]);
    let output = inner.env(IS_INNER, "1").current_dir(&home).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    // 12 hp last for three hits of 5.
    assert_eq!(printed.matches(r#""event":"damage""#).count(), 3, "{printed}");
    assert!(printed.contains(r#""event":"ended","winner":"red""#), "{printed}");
}
