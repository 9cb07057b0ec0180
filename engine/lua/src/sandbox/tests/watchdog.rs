use std::time::Duration;

use super::*;

const HASTY: Limits =
    Limits { steps: u64::MAX, memory: 256 << 20, watchdog: Duration::from_millis(300) };

/// Reads a megabyte for each of its 30,000 sums, with no step from the first to the raising of `end`.
fn long_stretch() -> String {
    let setup = format!("local s, n = '0' {}", "s ..= s ".repeat(20));
    format!("{setup}\n{}\nerror('end')", "n = s + 1 ".repeat(30_000))
}

fn has_long_stretch(body: &str) -> bool {
    let text = format!("return function(a, b, f) {body} end");
    let program = Program::compile([source("game", "main", &text)], Dependencies::new()).unwrap();
    program.scanned().any(|(_, code)| code.has_long_stretch(false))
}

#[test]
fn it_stops_what_steps_do_not() {
    let error = call::<()>(&hook_with("while true do end", HASTY)).unwrap_err();
    assert!(error.machine_dependent && error.message.contains("time limit of 300 ms"), "{error}");
}

#[test]
fn it_stops_a_call_or_a_module_between_two_steps() {
    let loading = load_with(&long_stretch(), HASTY).err().unwrap().remove(0);
    for error in [call::<()>(&hook_with(&long_stretch(), HASTY)).unwrap_err(), loading] {
        assert_eq!(error.message, "the script ran past the time limit of 300 ms");
        assert!(matches!(error.line, Some(1 | 2)), "{error}");
    }
}

#[test]
fn a_stretch_is_long_by_its_heaviest_way() {
    for (part, is_long) in [
        ("a = a + b ", true),
        ("a = a .. b ", true),
        ("b = tonumber(a) ", true),
        ("if a < b then f() end ", true),
        ("for _ = a, b do end ", true),
        ("a = a + b f() ", false),
        ("a = f[b] ", false),
    ] {
        assert!(!has_long_stretch(&part.repeat(100)), "{part}");
        assert_eq!(has_long_stretch(&part.repeat(130)), is_long, "{part}");
    }
}

#[test]
fn watching_each_instruction_changes_no_result_or_count() {
    let body = "local n = 0 for _, v in { 1, 2, 3 } do n += math.max(v, #tostring(v * 5)) end";
    let outcomes = [String::new(), "n += 1 ".repeat(200)].map(|more| {
        let sandbox = hook(&format!("{body} if ... then {more} end return n"));
        (call::<u32>(&sandbox).unwrap(), sandbox.steps_used())
    });
    assert_eq!(outcomes, [(1 + 2 + 3, outcomes[0].1); 2]);
}

#[test]
fn calls_share_the_time_of_their_round_and_waiting_is_free() {
    let sandbox = hook_with("for _ = 1, 1000 do end", HASTY);
    let error = std::iter::repeat_with(|| call::<()>(&sandbox)).find_map(Result::err).unwrap();
    assert_eq!(error.message, "scripts together ran past the time limit of 1200 ms");
    assert!(error.machine_dependent && sandbox.budget().timed_out());
    assert!(call::<()>(&sandbox).is_err() && sandbox.steps_used() <= 1);

    sandbox.budget().begin_round();
    std::thread::sleep(HASTY.watchdog * 2);
    assert_eq!(call(&sandbox), Ok(()));
}

#[test]
fn modules_share_their_time_for_loading() {
    let slow = "local s = ('0'):rep(1e6) for _ = 1, 10 do local _ = s + 1 end";
    let modules = (0..5000).map(|number| source("game", &format!("m{number}"), slow));
    let program = Program::compile(modules, Dependencies::new()).unwrap();
    let errors = Sandbox::new(&program, HASTY).err().unwrap();
    assert_eq!(errors.len(), 1);
    assert!(errors[0].message.contains("time limit"), "{}", errors[0]);
}

#[test]
fn no_shipped_script_has_a_long_stretch() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (mut paths, mut count) = (vec![root.join("content"), root.join("engine/packs/std")], 0);
    while let Some(path) = paths.pop() {
        paths.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        if path.extension().is_some_and(|extension| extension == "lua") {
            let text = std::fs::read_to_string(&path).unwrap();
            let program = Program::compile_despite_errors(
                [source("game", "main", &text)],
                Dependencies::new(),
            );
            let is_long = program.unwrap().0.scanned().any(|(_, code)| code.has_long_stretch(true));
            assert!(!is_long, "{}", path.display());
            count += 1;
        }
    }
    assert!(count > 0);
}
