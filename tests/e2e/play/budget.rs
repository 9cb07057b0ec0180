//! Content that runs away ends its match, on the same tick whoever is listening, and is named.

use quarrel_host::{Content, Event, Limits, Match, Options};

use crate::support::{folder, loader};

const RULES: &str = "[rules]\nsize = [40, 40]\nends = 'script'\nticks = 60\n\
    [status.mark]\nstacking = 'stack'\n\
    [ability.walk]\nphase = 'move'\neffects.go = { type = 'step' }\n\
    [unit.dummy]\nstats.hp = 1000000000\n[unit.mage]\nabilities = ['it']\nsolid = false\n";

const SCRIPT: &str = "local main = {}\n\
    function main.twice(ctx) ctx:after(1, 'main.twice') ctx:after(1, 'main.twice') end\n\
    function main.shout(ctx) for _ = 1, 99 do ctx:emit('news', { text = ('x'):rep(9000) }) end end\n\
    function main.nag(ctx) for _ = 1, 20000 do ctx:order(ctx.unit, 'it') end end\n\
    return main";

fn content(ability: &str, more: &str, lower: impl Fn(&mut Limits)) -> Content {
    let rules = format!("{RULES}{more}\n[ability.it]\n{ability}");
    let home = folder(&[
        ("wild/pack.toml", "name = 'wild'\nversion = '1.0.0'"),
        ("wild/rules.toml", &rules),
        ("wild/scripts/main.lua", SCRIPT),
        (
            "wild/scenarios/it.toml",
            "unit = [{ name = 'a', type = 'mage', team = 'red', at = [1, 1] }, \
             { name = 'b', type = 'dummy', team = 'blue', at = [3, 1] }]",
        ),
    ]);
    let mut limits = Limits::default();
    (limits.match_bytes, limits.work_per_tick) = (1 << 20, 1_000_000);
    lower(&mut limits);
    let scenario = home.path().join("wild/scenarios/it.toml");
    loader().with_limits(limits).load(scenario.to_str().unwrap()).unwrap()
}

fn faults_and_end(content: &Content, is_quiet: bool) -> Vec<Event> {
    let (mut game, mut all) = (Match::new(content, Options::default()).unwrap(), Vec::new());
    if is_quiet {
        game.subscribe(["fault", "ended"]);
    }
    while !game.is_over() {
        let events = if is_quiet { game.step() } else { game.step_checked().unwrap() };
        all.extend(events.into_iter().filter(|it| ["fault", "ended"].contains(&it.name())));
    }
    all
}

const AIMED: &str = "auto = {}\nreach = { range = 30, target = 'enemy' }\n";
const AGAIN: &str =
    "effects.a = { type = 'use', ability = 'it' }\neffects.b = { type = 'use', ability = 'it' }";

#[test]
fn each_sort_of_runaway_ends_its_match_and_is_named() {
    let delivered = |how: &str| format!("{AIMED}delivery = {{ {how} }}\n{AGAIN}");
    let scripted =
        |name: &str| format!("{AIMED}effects.a = {{ type = 'script', lua = 'main.{name}' }}");
    let (toml, lua) = ("wild/rules.toml", "wild/scripts/main.lua");
    let marks = String::from_iter(
        (0..40).map(|n| format!("effects.m{n} = {{ type = 'status', status = 'm{n}' }}\n")),
    );
    let statuses = String::from_iter((0..40).map(|n| format!("[status.m{n}]\nextends = 'mark'\n")));
    for (ability, more, cause, file) in [
        (
            delivered("type = 'area', radius = 0, fuse = 1, duration = 20, interval = 2"),
            "",
            "more areas",
            toml,
        ),
        (delivered("type = 'homing', delay = 1"), "", "more homing shots", toml),
        (delivered("type = 'projectile', speed = 1"), "", "more projectiles", toml),
        (format!("{AIMED}effects.a = {{ type = 'spawn', unit = 'mage' }}"), "", "more units", toml),
        (format!("{AIMED}{marks}"), &statuses, "more statuses", toml),
        (scripted("twice"), "", "more waiting timers", lua),
        (scripted("shout"), "", "events took", lua),
        (String::new(), "brain = 'main.nag'", "events took", lua),
        (delivered("type = 'area', radius = 30, fuse = 0"), "", "striking cells took", toml),
    ] {
        let is_about_work = cause.ends_with("took");
        let content = content(&ability, more, |it| match is_about_work {
            true => it.match_bytes = 1 << 30,
            false => it.work_per_tick = 1 << 30,
        });
        let events = faults_and_end(&content, false);
        let [.., fault, ended] = &events[..] else { panic!("{cause}: {events:?}") };
        let message = fault["message"].as_str().unwrap();
        assert!(message.starts_with("the match ends") && message.contains(cause), "{fault}");
        assert!(fault["file"] == file && fault["line"].as_u64() > Some(0), "{fault}");
        assert!(ended["reason"] == "limit" && ended["winner"].is_null(), "{cause}");
        assert_eq!(ended.tick(), fault.tick());
        assert_eq!(faults_and_end(&content, true), events, "{cause}");
    }
}

#[test]
fn a_match_may_use_its_whole_budget() {
    // One `auto` ability and its one effect, less what the two units add.
    let ability = format!(
        "{AIMED}{}",
        String::from_iter(
            (0..30).map(|n| { format!("effects.e{n} = {{ type = 'damage', amount = 1 }}\n") })
        )
    );
    let needed = 10 + 30 * 200 - 2 * 2000;
    for (work, reason) in [(needed, "time"), (needed - 1, "limit")] {
        let content = content(&ability, "", |it| it.work_per_tick = work);
        assert_eq!(faults_and_end(&content, false).last().unwrap()["reason"], reason);
    }
}
