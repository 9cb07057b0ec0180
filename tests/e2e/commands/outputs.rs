//! No command loses a file by writing one.

use std::fs;
use std::path::Path;

use quarrel_host::Replay;

use crate::replay::support::{BOUT, Gym};
#[cfg(unix)]
use crate::support::command;
use crate::support::{quarrel, write};

/// Each command that writes a file, less the file's name.
const WRITERS: [&[&str]; 6] = [
    &["run", BOUT, "--record"],
    &["run", BOUT, "--save"],
    &["test", "spar", "--junit"],
    &["balance", BOUT, "--seeds=0..2", "--html"],
    &["bundle", "spar", "--out"],
    &["lock", "spar", "--out"],
];

fn gym() -> Gym {
    let gym = Gym::new();
    let bout = fs::read_to_string(gym.file(BOUT)).unwrap();
    write(gym.file("spar/tests/ends.toml"), &format!("{bout}\n[[expect]]\nevent = 'ended'\n"));
    gym
}

#[track_caller]
fn succeed(gym: &Gym, args: &[&str]) {
    let output = quarrel(gym, args);
    assert_eq!(output.code, 0, "{args:?}: {}", output.stderr);
}

/// It must fail before it prints any result, and leave `file` as it is.
#[track_caller]
fn assert_refused(gym: &Gym, args: &[&str], file: &str, words: &str) {
    let before = fs::read(gym.file(file)).unwrap();
    let output = quarrel(gym, args);
    assert_eq!((output.code, &*output.stdout), (1, ""), "{args:?}: {}", output.stderr);
    assert!(output.stderr.contains(words), "{args:?}: {}", output.stderr);
    assert_eq!(fs::read(gym.file(file)).unwrap(), before, "{args:?}");
}

fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn each_output_replaces_its_own_sort_and_no_other() {
    let gym = gym();
    let made = ["0", "1", "2", "3", "4", "5"];
    for (writer, file) in WRITERS.iter().zip(made) {
        write(gym.file(file), "");
        succeed(&gym, &[writer, &[file][..]].concat());
        succeed(&gym, &[writer, &[file][..]].concat());
    }
    assert_eq!(names_in(&gym), [&made[..], &["spar"]].concat(), "no draft is left");

    write(gym.file("page.html"), "<!doctype html>\n<title>Balance of power</title>");
    write(gym.file("pytest.xml"), "<?xml version=\"1.0\"?>\n<testsuites name=\"pytest\"/>");
    write(gym.file("todo.toml"), "# quarrel lock\nformat = 1\nbuy = 'milk'");
    write(gym.file("PKGBUILD"), "PKGNAME=quarrel");
    for (writer, own) in WRITERS.iter().zip(made) {
        let others = made.into_iter().filter(|file| *file != own);
        for file in others.chain(["page.html", "pytest.xml", "todo.toml", "PKGBUILD"]) {
            assert_refused(&gym, &[writer, &[file][..]].concat(), file, "it exists, and is no ");
        }
    }
}

#[test]
#[cfg(unix)]
fn no_output_replaces_an_input_by_any_name() {
    let gym = gym();
    succeed(&gym, &["run", BOUT, "--record=replay", "--save=save", "--save-at=9"]);
    succeed(&gym, &["bundle", "spar", "--out=spar.zip"]);
    write(gym.file("spar/empty.toml"), "");
    let mut cases: Vec<(&str, &[&str])> = vec![
        ("replay", &["resume", "replay", "--from=3", "--record"]),
        ("save", &["resume", "save", "--save"]),
        ("spar.zip", &["bundle", "spar.zip", "--out"]),
    ];
    cases.extend(WRITERS.map(|writer| ("spar/empty.toml", writer)));
    for (input, writer) in cases {
        std::os::unix::fs::symlink(input, gym.file("soft")).unwrap();
        fs::hard_link(gym.file(input), gym.file("hard")).unwrap();
        for name in [input, &format!("spar/../{input}"), "soft", "hard"] {
            assert_refused(&gym, &[writer, &[name]].concat(), input, "which this command reads");
        }
        for link in ["soft", "hard"] {
            fs::remove_file(gym.file(link)).unwrap();
        }
    }
}

#[test]
fn a_replay_and_a_save_cannot_share_a_file() {
    let gym = gym();
    let output = quarrel(&gym, &["run", BOUT, "--record=both", "--save=spar/../both"]);
    assert!(output.code == 1 && output.stderr.contains("goes there too"), "{}", output.stderr);
    assert_eq!(names_in(&gym), ["spar"]);
}

#[test]
fn a_run_that_fails_keeps_the_old_replay_and_its_own() {
    let gym = gym();
    succeed(&gym, &["run", BOUT, "--ticks=7", "--record=r"]);
    for partial in ["r.partial", "r.2.partial"] {
        let output = quarrel(&gym, &["run", BOUT, "--record=r", "--save=s", "--save-at=61"]);
        assert!(output.code == 1 && output.stderr.contains(partial), "{}", output.stderr);
        assert_eq!(Replay::open(gym.file("r")).unwrap().ticks(), 0..=7);
        assert_eq!(Replay::open(gym.file(partial)).unwrap().ticks(), 0..=60);
    }
}

#[test]
#[cfg(unix)]
fn a_link_stays_a_link_and_a_private_file_stays_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let gym = gym();
    for (number, writer) in WRITERS.iter().enumerate() {
        let (link, real) = (format!("link{number}"), gym.file(&format!("real{number}")));
        symlink(&real, gym.file(&link)).unwrap();
        let args = [writer, &[&*link][..]].concat();
        succeed(&gym, &args);
        fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
        succeed(&gym, &args);
        assert!(gym.file(&link).is_symlink());
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
        fs::set_permissions(&real, fs::Permissions::from_mode(0o400)).unwrap();
        assert_refused(&gym, &args, &link, "read-only");
    }
}

#[test]
#[cfg(unix)]
fn stdout_gets_the_file_alone_and_dev_null_takes_anything() {
    let gym = gym();
    for writer in WRITERS {
        let piped = command(&gym).args(writer).arg("/dev/stdout").output().unwrap();
        assert!(piped.status.success() && !piped.stderr.is_empty(), "{writer:?}");
        fs::write(gym.file("piped"), piped.stdout).unwrap();
        let file = fs::File::create(gym.file("redirected")).unwrap();
        let redirected = command(&gym).args(writer).arg("/dev/stdout").stdout(file).output();
        assert!(redirected.unwrap().status.success());
        for file in ["piped", "redirected"] {
            if writer[0] == "run" {
                assert!(!Replay::open(gym.file(file)).unwrap().is_cut_short());
            }
            // Only a file of its own sort is replaced.
            succeed(&gym, &[writer, &[file]].concat());
        }
        succeed(&gym, &[writer, &["/dev/null"]].concat());
    }
    succeed(&gym, &["run", BOUT, "--record=/dev/null", "--save=/dev/null"]);
}

#[test]
fn a_test_that_passes_removes_only_its_replay() {
    let gym = gym();
    write(gym.file("kept/spar/ends.replay"), "my notes");
    succeed(&gym, &["test", "spar", "--replays=kept"]);
    assert_eq!(fs::read_to_string(gym.file("kept/spar/ends.replay")).unwrap(), "my notes");
}
