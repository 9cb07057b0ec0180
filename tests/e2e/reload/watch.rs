//! Each way of saving, as the watcher and `--watch` see it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use quarrel_host::internal::rename_over;
use quarrel_host::{Content, Loader, Watcher};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{command, copy_of, folder, quarrel, write};

const DEADLINE: Duration = Duration::from_secs(60);
/// Longer than the watcher waits for a save to end.
const SETTLED: Duration = Duration::from_millis(600);
const MANIFEST: &str = "name = 'spar'\nversion = '1.0.0'\n";
const SCENARIO: &str = "map = '.'\nunit = [{ name = 'a', type = 'monk', at = [0, 0] }]";

fn rules(hp: u32) -> String {
    format!("[rules]\n[unit.monk]\nstats.hp = {hp}\n")
}

fn pack(hp: u32) -> TempDir {
    folder(&[
        ("spar/pack.toml", MANIFEST),
        ("spar/rules.toml", &rules(hp)),
        ("spar/scenarios/s.toml", SCENARIO),
    ])
}

/// A reload too many would show as the wrong list for the save after it.
#[test]
fn each_way_of_saving_gives_one_reload() {
    let (home, other) = (pack(1), pack(5));
    let at = |path: &str| home.path().join(path);
    let (loader, scenario) = (Loader::default(), at("spar/scenarios/s.toml").display().to_string());
    let mut running = loader.load(&scenario).unwrap();
    let watcher = Watcher::new(&loader, &scenario, &running).unwrap();
    let mut expect = |changes: &[&str]| {
        let new = watcher.wait(DEADLINE).expect("no reload").unwrap();
        assert_eq!(new.changes_since(&running), changes);
        running = new;
    };
    write(at("spar/new/deep/ox.toml"), "[unit.ox]");
    expect(&["unit.ox added"]);
    let mut emptied = fs::File::create(at("spar/rules.toml")).unwrap();
    emptied.write_all(rules(2).as_bytes()).unwrap();
    drop(emptied);
    expect(&["unit.monk.stats.hp 1 -> 2"]);
    write(at("spar/rules.toml"), &rules(2));
    write(at("spar/rules.toml.tmp"), &rules(3));
    rename_over(&at("spar/rules.toml.tmp"), &at("spar/rules.toml")).unwrap();
    expect(&["unit.monk.stats.hp 2 -> 3"]);
    fs::remove_file(at("spar/new/deep/ox.toml")).unwrap();
    write(at("spar/rules.toml"), &rules(4));
    expect(&["unit.ox removed", "unit.monk.stats.hp 3 -> 4"]);
    fs::rename(at("spar"), other.path().join("old")).unwrap();
    fs::rename(other.path().join("spar"), at("spar")).unwrap();
    expect(&["unit.monk.stats.hp 4 -> 5"]);
    write(at("herd/pack.toml"), "name = 'herd'\nversion = '1.0.0'");
    write(at("spar/pack.toml"), &format!("{MANIFEST}depends.herd = '1'"));
    expect(&[]);
    write(at("herd/yak.toml"), "[unit.yak]");
    expect(&["unit.yak added"]);
}

#[test]
fn broken_toml_gets_a_diagnostic_and_the_old_rules_play_on() {
    let home = pack(1);
    let args =
        ["run", "spar/scenarios/s.toml", "--watch", "--json", "--sync-test", "--record", "r"];
    let mut run = command(&home);
    let mut child = run.args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.any(|line| line.starts_with("Watching")));
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut save = |text: &str| {
        write(home.path().join("spar/rules.toml"), text);
        events.find(|event| event["event"].as_str().unwrap().starts_with("reload")).unwrap()
    };
    assert!(save("[unit.monk")["message"].as_str().unwrap().contains("rules.toml:1"));
    assert_eq!(save(&rules(1))["changes"], json!([]));
    save(&rules(2).replace("[rules]", "[rules]\nticks = 1"));
    assert!(child.wait().unwrap().success());
    assert!(notes.any(|line| line.contains("unit.monk.stats.hp 1 -> 2")));
    assert_eq!(quarrel(&home, &["replay", "r", "--verify"]).code, 0);
}

fn watch(home: &TempDir) -> (Content, Watcher) {
    let scenario = home.path().join("spar/scenarios/s.toml").display().to_string();
    let running = Loader::default().load(&scenario).unwrap();
    let watcher = Watcher::new(&Loader::default(), &scenario, &running).unwrap();
    (running, watcher)
}

#[test]
fn a_bundle_that_is_copied_over_is_reloaded() {
    let (home, newer) = (pack(1), pack(2));
    let [file, new] = [&home, &newer].map(|it| {
        assert_eq!(quarrel(it, &["bundle", "spar", "--out", "spar.zip"]).code, 0);
        it.path().join("spar.zip")
    });
    let (loader, scenario) = (Loader::default(), format!("{}/s", file.display()));
    let running = loader.load(&scenario).unwrap();
    let watcher = Watcher::new(&loader, &scenario, &running).unwrap();
    // So that an event tells of it, and not the look that a watcher starts with.
    std::thread::sleep(SETTLED);
    fs::copy(new, file).unwrap();
    let changes = watcher.wait(DEADLINE).expect("no reload").unwrap().changes_since(&running);
    assert_eq!(changes, ["unit.monk.stats.hp 1 -> 2"]);
}

#[cfg(unix)]
#[test]
fn a_path_that_comes_to_lead_elsewhere_is_followed() {
    let cases = [
        ("ln -s one/spar now", "now", "ln -sfn two/spar now"),
        ("mkdir a b; mv one a/in; mv two b/in", "a/in/spar", "mv a old; mv b a"),
        (
            "mkdir now; mv one/spar now/..1; mv two/spar now/..2; cd now; ln -s ..1 ..data
             ln -s ..data/pack.toml ..data/rules.toml ..data/scenarios .",
            "now",
            "cd now; ln -sfn ..2 ..data; rm -r ..1",
        ),
    ];
    for (before, path, change) in cases {
        let home = folder(&[]);
        let shell = |line| {
            assert!(
                Command::new("sh")
                    .args(["-ec", line])
                    .current_dir(&home)
                    .status()
                    .unwrap()
                    .success()
            );
        };
        for (name, hp) in [("one", 1), ("two", 2)] {
            let files = [
                ("pack.toml", MANIFEST),
                ("rules.toml", &rules(hp)),
                ("scenarios/s.toml", SCENARIO),
            ];
            files.iter().for_each(|(file, text)| {
                write(home.path().join(name).join("spar").join(file), text)
            });
        }
        shell(before);
        let (loader, scenario) =
            (Loader::default(), format!("{}/s", home.path().join(path).display()));
        let running = loader.load(&scenario).unwrap();
        let watcher = Watcher::new(&loader, &scenario, &running).unwrap();
        std::thread::sleep(SETTLED);
        shell(change);
        let next = || {
            std::iter::repeat_with(|| watcher.wait(DEADLINE).expect(change))
                .find_map(Result::ok)
                .unwrap()
        };
        assert_eq!(next().changes_since(&running), ["unit.monk.stats.hp 1 -> 2"]);
        write(home.path().join(path).join("rules.toml"), &rules(3));
        assert_eq!(next().changes_since(&running), ["unit.monk.stats.hp 1 -> 3"]);
    }
}

#[test]
fn a_git_checkout_of_many_files_gives_one_reload() {
    let home = pack(1);
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.current_dir(home.path().join("spar")).env_clear();
        git.envs(std::env::vars_os().filter(|(key, _)| key == "PATH"));
        git.args(["-c", "user.name=Ash", "-c", "user.email=ash@example.com"]);
        let output = git.args(args.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    ["init -b few", "add .", "commit -m few", "checkout -b many"].into_iter().for_each(git);
    for n in 0..60 {
        write(home.path().join(format!("spar/herd{}/{n}.toml", n % 6)), &format!("[unit.ox{n}]"));
    }
    write(home.path().join("spar/rules.toml"), &rules(2));
    ["add .", "commit -m many", "checkout few"].into_iter().for_each(git);
    let (mut running, watcher) = watch(&home);
    for checkout in ["checkout many", "checkout few"] {
        git(checkout);
        let new = watcher.wait(DEADLINE).expect("no reload").unwrap();
        assert_eq!(new.changes_since(&running).len(), 60 + 1);
        assert!(watcher.wait(SETTLED).is_none());
        running = new;
    }
}

#[test]
fn the_same_broken_text_saved_twice_gives_one_failure() {
    let home = pack(1);
    let (running, watcher) = watch(&home);
    let save = |text: &str, patience| {
        write(home.path().join("spar/rules.toml"), text);
        watcher.wait(patience)
    };
    assert!(save("[unit.monk", DEADLINE).unwrap().is_err());
    assert!(save("[unit.monk", SETTLED).is_none());
    let mended = save(&rules(2), DEADLINE).unwrap().unwrap();
    assert_eq!(mended.changes_since(&running), ["unit.monk.stats.hp 1 -> 2"]);
}

/// `quarrel run --watch --json`, which is ended if a test fails first.
struct Watching {
    child: Child,
    events: Box<dyn Iterator<Item = Value>>,
}

impl Watching {
    fn start(home: &Path, args: &[&str]) -> Self {
        let mut run = command(home);
        run.args(["run", "--watch", "--json"]).args(args);
        let mut child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut events = lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap());
        // The watch has begun by the time of the first event.
        events.next().unwrap();
        Self { child, events: Box::new(events) }
    }

    /// The next event whose name begins with `name`.
    fn next(&mut self, name: &str) -> Value {
        self.events.find(|event| event["event"].as_str().unwrap().starts_with(name)).unwrap()
    }

    /// Stops the match as Ctrl-C does, and returns its stderr.
    fn interrupt(mut self) -> String {
        let id = self.child.id();
        Command::new("sh").args(["-c", &format!("kill -INT {id}")]).status().unwrap();
        self.events.by_ref().for_each(drop);
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn a_program_is_reloaded_with_its_memory_and_its_recording_needs_no_files() {
    let program = |word: &str| {
        format!(
            "function update()
               vars.first, memory.first = vars.first or '{word}', memory.first or '{word}'
               log(vars.first .. ' ' .. memory.first .. ' {word}')
             end"
        )
    };
    for (brain, file) in [("red=mine/", "mine/bronze.lua"), ("red=mine/bot.lua", "mine/bot.lua")] {
        let home = folder(&[(file, &program("old"))]);
        let args = ["vehicles/duel", "--brain", brain, "--record", "r"];
        let mut run = Watching::start(home.path(), &args);
        assert_eq!(run.next("log")["message"], "old old old");
        write(home.path().join(file), "function update(");
        let failure = run.next("reload");
        assert_eq!(failure["event"], "reload_failed");
        assert!(failure["message"].as_str().unwrap().contains(&format!("{file}:1")), "{failure}");
        assert_eq!(run.next("log")["message"], "old old old");
        write(home.path().join(file), &program("new"));
        let shown = file.replace("mine/bot", "bot");
        assert_eq!(
            run.next("reload")["changes"],
            json!([format!("red's program {shown} changed")])
        );
        assert_eq!(run.next("log")["message"], "old old new");
        run.interrupt();
        fs::remove_dir_all(home.path().join("mine")).unwrap();
        let verified = quarrel(&home, &["replay", "r", "--verify"]);
        assert_eq!(verified.code, 0, "{}", verified.stderr);
        assert!(quarrel(&home, &["replay", "r", "--json"]).stdout.contains("old old new"));
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn a_warning_is_shown_once_a_run() {
    let home = copy_of("vehicles");
    let file = home.path().join("vehicles/programs/gunner.lua");
    let shipped = fs::read_to_string(&file).unwrap();
    let mut run = Watching::start(home.path(), &["vehicles/scenarios/duel.toml"]);
    // The warning comes when the copy differs from the shipped pack, and goes when it is the same.
    for ending in ["-- One.", "", "(", "-- Two."] {
        write(&file, &format!("{shipped}{ending}"));
        let event = run.next("reload");
        assert!(!event.to_string().contains("two places"), "{event}");
    }
    let notes = run.interrupt();
    assert_eq!(notes.matches("is in two places").count(), 1, "{notes}");
    assert_eq!(notes.matches("vehicles/programs/gunner.lua changed").count(), 3, "{notes}");
}

#[test]
fn a_speed_must_be_above_zero() {
    let home = pack(1);
    for (speed, code) in [("0", 2), ("-1", 2), ("nan", 2), ("1e9", 0)] {
        assert_eq!(quarrel(&home, &["run", "spar/scenarios/s.toml", "--speed", speed]).code, code);
    }
}
