//! Paths and printed commands, as each system has them.

use std::path::MAIN_SEPARATOR_STR;
use std::process::Command;

use crate::support::{BINARY, folder, launcher, quarrel, write};

/// Runs a printed line in the shell of this system, with this build as `quarrel`.
fn shell(line: &str) -> Command {
    let binary = quarrel_analysis::shell::join(launcher(BINARY).iter().map(String::as_str));
    let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    #[cfg(unix)]
    shell.args(["-c", &line.replacen("quarrel", &binary, 1)]);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(
        &mut shell,
        format!("/s /c \"{}\"", line.replacen("quarrel", &binary.replace('/', "\\"), 1)),
    );
    shell
}

#[test]
fn a_printed_command_can_be_pasted_whatever_the_folder_is_called() {
    let here = folder(&[]);
    let pack = ["it's a & b (2)", "$frost"].join(MAIN_SEPARATOR_STR);
    let mut new = crate::support::command(&here);
    // cmd sets this for the programs that it starts.
    let made = new.env("PROMPT", "$P$G").args(["new", "pack", &pack]).output().unwrap();
    let printed = String::from_utf8(made.stdout).unwrap();
    let line = printed.lines().find(|line| line.contains("quarrel test")).unwrap().trim();
    let pasted = shell(line).current_dir(&here).output().unwrap();
    let results = String::from_utf8_lossy(&pasted.stdout);
    assert!(pasted.status.success() && results.contains("1 passed"), "{line}: {pasted:?}");
}

#[test]
fn a_scenario_is_found_by_the_separator_of_this_system() {
    let here = folder(&[]);
    assert_eq!(quarrel(&here, &["new", "pack", "mods/frost"]).code, 0);
    let hash = |name: &str| {
        let name = name.replace('/', MAIN_SEPARATOR_STR);
        quarrel(&here, &["run", &name, "--ticks=3", "--json"]).events().pop().unwrap()["hash"]
            .take()
    };
    assert_eq!(hash("./mods/frost/skirmish"), hash("mods/frost/scenarios/skirmish.toml"));
}

#[test]
fn a_file_outside_the_working_folder_is_named_as_an_editor_would_open_it() {
    let (here, elsewhere) =
        (folder(&[]), folder(&[("pack.toml", "name = 'a'\nversion = '1.0.0'")]));
    write(elsewhere.path().join("units/ox.toml"), "[unit.ox");
    let checked = quarrel(&here, &["check", elsewhere.path().to_str().unwrap()]);
    let before = checked.stderr.split_once("ox.toml:1").unwrap().0;
    let place = before.rsplit_once("--> ").unwrap().1.to_owned() + "ox.toml";
    assert!(!place.contains(['\\', '?']), "{place}");
    assert_eq!(std::fs::read_to_string(place).unwrap(), "[unit.ox");
}

#[test]
fn no_file_is_made_under_the_name_of_a_device_of_windows() {
    let here = folder(&[]);
    assert_eq!(quarrel(&here, &["new", "pack", "frost"]).code, 0);
    for (name, code) in [("con", 2), ("Aux", 2), ("com1", 2), ("com10", 0), ("cone", 0)] {
        assert_eq!(quarrel(&here, &["new", "unit", name, "--in", "frost"]).code, code, "{name}");
    }
    if cfg!(windows) {
        let record =
            |file| quarrel(&here, &["run", "frost/skirmish", "--ticks=1", "--record", file]);
        assert_eq!(record("NUL").code, 0);
        assert!(record("nul.replay").stderr.contains("Windows keeps this name for a device"));
    }
}
