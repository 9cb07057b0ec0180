//! `quarrel balance` and `quarrel merge`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{ROOT, folder, quarrel, write};

const RULES: &str = "[rules]
[stat.power]
default = 1
[unit.boxer]
stats.hp = 20
abilities = ['jab']
[unit.champion]
extends = 'boxer'
[ability.jab]
reach.range = 1
auto = {}
accuracy = 0.5
effects.hurt = { type = 'damage', amount = { stat = 'power', mul = 2 } }";

const MIRROR: &str = "map = '..'
unit = [
  { name = 'ash', type = 'champion', team = 'red', at = [0, 0] },
  { name = 'bay', type = 'boxer', team = 'blue', at = [1, 0] },
]";

/// Two equal boxers in `spar/mirror`, and the pack `double`, which doubles red's damage.
fn ring() -> TempDir {
    folder(&[
        ("spar/pack.toml", "name = 'spar'\nversion = '1.0.0'"),
        ("spar/rules.toml", RULES),
        ("spar/scenarios/mirror.toml", MIRROR),
        ("double/pack.toml", "name = 'double'\nversion = '1.0.0'\ndepends.spar = '1'"),
        ("double/a.toml", "[[patch]]\ntarget = 'unit.champion'\nset.stats.power = 2"),
    ])
}

/// What `quarrel balance spar/mirror` prints with these flags, which are apart by spaces.
fn balance(here: &TempDir, flags: &str) -> String {
    let played = run(here, &format!("balance spar/mirror {flags}"));
    assert_eq!((played.code, &*played.stderr), (0, ""), "{flags}");
    played.stdout
}

fn run(here: &TempDir, line: &str) -> crate::support::Output {
    quarrel(here, &Vec::from_iter(line.split_whitespace()))
}

fn report(here: &TempDir, flags: &str) -> Value {
    serde_json::from_str(&balance(here, &format!("--json {flags}"))).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_counts_are_those_of_playing_each_seed_with_run() {
    let here = ring();
    let winner = |seed| {
        let events = run(&here, &format!("run spar/mirror --json --seed {seed}")).events();
        events.last().unwrap()["winner"].clone()
    };
    let red = (5..17).filter(|seed| winner(*seed) == "red").count();
    let found = report(&here, "--seeds 5..17");
    let counts = [&found["matches"], &found["wins"], &found["draws"]];
    assert_eq!(counts, [&json!(12), &json!({ "blue": 12 - red, "red": red }), &json!(0)]);
}

#[test]
fn a_mirror_match_is_even_and_doubled_damage_shows_clearly() {
    let found = report(&ring(), "--seeds 0..400 --against double");
    for team in ["red", "blue"] {
        let rate = &found["win_rates"][team];
        assert!(number(&rate["low"]) < 0.5 && 0.5 < number(&rate["high"]), "{rate}");
    }
    // Red needs five hits to blue's ten, which it gets first about nine times in ten.
    let doubled = &found["variants"][0];
    assert!(number(&doubled["changes"]["red"]["low"]) > 0.3, "{doubled}");
    assert!(number(&doubled["changes"]["blue"]["high"]) < -0.3, "{doubled}");
}

#[test]
fn a_sweep_plays_each_value_as_set_would_and_names_seeds_that_replay() {
    let here = ring();
    let flags = "--seeds 0..60 --set unit.boxer.stats.hp=12";
    let found = report(&here, &format!("{flags} --vary unit.champion.stats.power=1..3"));
    let variants = found["variants"].as_array().unwrap();
    assert_eq!(Vec::from_iter(variants.iter().map(|it| number(&it["value"]))), [1.0, 2.0, 3.0]);
    assert_eq!(variants[0]["wins"], found["wins"]);
    let set = report(&here, &format!("{flags} --set unit.champion.stats.power=2"));
    assert_eq!((&variants[1]["wins"], &variants[1]["length"]), (&set["wins"], &set["length"]));

    let odd: Vec<_> = variants.iter().flat_map(|it| it["odd"].as_array().unwrap()).collect();
    assert!(odd.iter().any(|it| it["why"] == "a rare win for blue"));
    for case in odd {
        let words = quarrel_analysis::shell::split(case["command"].as_str().unwrap()).unwrap();
        let ended = run(&here, &format!("{} --json", words[1..].join(" "))).events().pop().unwrap();
        let why = case["why"].as_str().unwrap();
        let shown = [
            format!("for {}", ended["winner"].as_str().unwrap()),
            format!("at {} ticks", ended["tick"]),
        ];
        assert!(shown.iter().any(|shown| why.ends_with(shown)), "{case}: {ended}");
    }
}

#[test]
fn bad_flags_are_bad_usage_and_a_bad_path_is_bad_content() {
    let here = ring();
    for (flags, code, part) in [
        ("--seeds 5..5", 2, "B is left out"),
        ("--seed 1", 2, "--seeds"),
        ("--threads 0", 2, "--threads"),
        ("--shard 4/3", 2, "3/8"),
        ("--vary a.b.c=0,5..1,5", 2, "decimal comma"),
        ("--vary ability.jab.acuracy=0..1", 1, "`accuracy`"),
        ("--vary ability.jab.accuracy=1..2", 1, "from 0 to 1"),
        ("--against spar", 1, "anyway"),
        ("--html absent/report.html", 1, "cannot write"),
    ] {
        let played = run(&here, &format!("balance spar/mirror {flags}"));
        assert_eq!((played.code, &*played.stdout), (code, ""), "{flags}");
        assert!(played.stderr.contains(part), "{flags}: {}", played.stderr);
    }
}

const STUDY: &str = "--seeds 3..53 --vary unit.champion.stats.power=1.5,2";

#[test]
fn results_depend_on_neither_threads_nor_shards() {
    let here = ring();
    let whole = balance(&here, &format!("{STUDY} --json --threads 1"));
    assert_eq!(balance(&here, &format!("{STUDY} --json --threads 5")), whole);
    // Counted from 0 or from 1, and with more shards than seeds.
    for (study, shards) in [(STUDY, [3, 1, 2]), (STUDY, [0, 1, 2]), ("--seeds 7..9", [1, 2, 3])] {
        for (file, shard) in ["a", "b", "c"].into_iter().zip(shards) {
            write(here.path().join(file), &balance(&here, &format!("{study} --shard {shard}/3")));
        }
        for form in ["", "--json", "--csv"] {
            let merged = run(&here, &format!("merge a b c {form}")).stdout;
            assert_eq!(merged, balance(&here, &format!("{study} {form}")), "{shards:?} {form}");
        }
    }
}

#[test]
fn shards_write_their_own_files_and_merge_from_a_folder_or_a_pattern() {
    let here = ring();
    for shard in [1, 2, 2] {
        let flags = format!("--seeds 0..6 --shard {shard}/2 --out parts/shard-{shard}.json");
        assert_eq!(balance(&here, &flags), "");
    }
    write(here.path().join("parts/._shard-1.json"), "what a Mac leaves beside a file");
    write(here.path().join("parts/notes.txt"), "two machines");
    let whole = balance(&here, "--seeds 0..6");
    for files in ["parts", "parts/*.json", "p*/shard-?.json", "parts/shard-[2].json parts/*1.json"]
    {
        assert_eq!(run(&here, &format!("merge {files}")).stdout, whole, "{files}");
    }
    write(here.path().join("report.json"), &balance(&here, "--seeds 0..6 --json"));
    for (line, code, part) in [
        ("merge parts/*.csv", 1, "no shards were found in parts/*.csv"),
        ("merge spar", 1, "no shards were found in spar"),
        ("balance spar/mirror --shard 1/2 --out report.json", 1, "it exists, and is no shard"),
        ("balance spar/mirror --out whole.json", 2, "--shard"),
    ] {
        let refused = run(&here, line);
        assert!(
            refused.code == code && refused.stderr.contains(part),
            "{line}: {}",
            refused.stderr
        );
    }
}

#[test]
fn a_shard_that_powershell_saved_merges_unless_its_names_may_be_garbled() {
    let here = ring();
    let shard = balance(&here, "--seeds 0..4 --shard 1/1");
    let merge = |text: &str| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        fs::write(here.path().join("wide.json"), wide).unwrap();
        run(&here, "merge wide.json")
    };
    assert_eq!(merge(&shard).stdout, balance(&here, "--seeds 0..4"));
    let garbled = merge(&shard.replace("blue", "bl├╝"));
    assert!(garbled.code == 1 && garbled.stderr.contains("write it with `--out`"));
}

#[test]
#[ignore = "needs GNU parallel; .ci/run has it"]
fn shards_under_gnu_parallel_merge_to_the_whole() {
    let here = ring();
    let quarrel = shlex::try_quote(env!("CARGO_BIN_EXE_quarrel")).unwrap();
    let job =
        format!("{quarrel} balance spar/mirror {STUDY} --threads 1 --shard {{}}/4 > {{}}.json");
    let mut parallel = Command::new("parallel");
    parallel.current_dir(&here).args([&job, ":::", "1", "2", "3", "4"]);
    assert!(parallel.status().unwrap().success());
    assert_eq!(run(&here, "merge 1.json 2.json 3.json 4.json").stdout, balance(&here, STUDY));
}

#[test]
fn a_merge_refuses_shards_that_are_missing_doubled_foreign_or_cut_short() {
    let here = ring();
    let save = |file: &str, flags: &str| write(here.path().join(file), &balance(&here, flags));
    save("one", "--seeds 0..6 --shard 1/2");
    save("seeds", "--seeds 0..8 --shard 2/2");
    save("packs", "--seeds 0..6 --shard 2/2 --pack double");
    save("whole", "--seeds 0..6 --json");
    let two = balance(&here, "--seeds 0..6 --shard 2/2");
    write(here.path().join("cut"), &two[..two.len() / 2]);
    write(here.path().join("saved"), &format!("\u{feff}{}", two.replace('\n', "\r\n")));
    assert_eq!(run(&here, "merge one saved").stdout, balance(&here, "--seeds 0..6"));
    for (files, part) in [
        ("one", "missing: 2/2"),
        ("one one", "both shard 1/2"),
        ("one seeds", "differ in their seeds"),
        ("one packs", "differ in their packs"),
        ("one cut", "cut: it is not the whole output"),
        ("whole", "not the whole output of `balance --shard`"),
    ] {
        let merged = run(&here, &format!("merge {files}"));
        assert_eq!((merged.code, &*merged.stdout), (1, ""), "{files}");
        assert!(merged.stderr.contains(part), "{files}: {}", merged.stderr);
    }
}

#[test]
fn a_stored_shard_of_version_1_still_merges() {
    let merged = quarrel(ROOT, &["merge", "tests/formats/v1.shard.json", "--json"]).events();
    assert_eq!((&merged[0]["matches"], &merged[0]["seeds"]), (&json!(4), &json!([0, 4])));
}

/// A shard's file holds all that a run keeps in memory between matches.
#[test]
fn what_is_kept_does_not_grow_with_the_matches() {
    fn values(value: &Value) -> usize {
        let inner = value.as_object().into_iter().flat_map(|table| table.values());
        1 + inner.chain(value.as_array().into_iter().flatten()).map(values).sum::<usize>()
    }
    let here = ring();
    let flags = "--shard 1/1 --set unit.boxer.stats.hp=2 --ticks 2";
    let kept = |seeds| values(&report(&here, &format!("{flags} --seeds 0..{seeds}"))["shard"]);
    assert_eq!(kept(100), kept(1000));
}

#[test]
fn a_burst_that_outlasts_its_reload_reports_the_damage_per_second_that_it_deals() {
    let here = ring();
    // Shots on ticks 1, 4, 7 and 10. The gunner is busy until the last, long past its cooldown.
    let range = "ticks = 100\nmap = '..'
        unit = [
          { name = 'gun', type = 'gunner', team = 'red', at = [0, 0] },
          { name = 'butt', type = 'butt', team = 'blue', at = [1, 0] },
        ]
        [define]
        unit = { gunner.abilities = ['volley'], butt.stats.hp = 1000 }
        [define.ability.volley]
        cadence = { cooldown = 2, burst = { count = 4, interval = 3 } }
        reach.range = 1
        auto = {}
        effects.hurt = { type = 'damage', amount = 5 }";
    write(here.path().join("spar/scenarios/mirror.toml"), range);
    let ended = run(&here, "run spar/mirror --json").events().pop().unwrap();
    let lost = 1000.0 - number(&ended["units"]["butt"]["stats"]["hp"]);
    let dps = number(&report(&here, "--seeds 0..3")["abilities"][0]["dps"]);
    // A burst every 9 ticks is 45 shots of 5 in ten seconds. The cooldown alone promises 200.
    assert_eq!((dps, lost / 10.0), (22.5, 22.5));
}

#[test]
fn a_use_that_a_script_makes_is_counted_once() {
    let here = ring();
    let range = "ticks = 10\nmap = '..'
        unit = [
          { name = 'gun', type = 'mute', team = 'red', at = [0, 0] },
          { name = 'butt', type = 'mute', team = 'blue', at = [1, 0] },
        ]
        [define]
        unit.mute.stats.hp = 1000
        system.puppeteer.hooks.match_start = 'strings.pull'
        [define.ability.zap]
        innate = true
        cadence.free = true
        reach.range = 1
        effects.hurt = { type = 'damage', amount = 5 }";
    let script = "return { pull = function(ctx)
        local gun, butt = ctx:unit_named('gun'), ctx:unit_named('butt')
        ctx:use(gun, 'zap', butt)
        ctx:use(gun, 'zap', butt)
        ctx:use(gun, 'zap', butt, { checked = true })
    end }";
    write(here.path().join("spar/scenarios/mirror.toml"), range);
    write(here.path().join("spar/scripts/strings.lua"), script);
    // Three uses in each of two matches.
    let zap = &report(&here, "--seeds 0..2")["abilities"][0];
    assert_eq!((&zap["ability"], number(&zap["uses"])), (&json!("zap"), 6.0), "{zap}");
}

#[test]
fn time_to_kill_runs_from_the_first_wound() {
    let flags = "--seeds 0..4 --set ability.jab.accuracy=1 --set unit.champion.stats.power=2";
    // Five hits of 4, on ticks 1 to 5, at ten ticks a second.
    let kills = &report(&ring(), flags)["time_to_kill"];
    let spread = json!({ "count": 4, "mean": 0.4, "min": 0.4, "median": 0.4, "max": 0.4 });
    assert_eq!(kills, &json!({ "boxer": spread }));
}

#[test]
fn names_stay_text_in_the_page_and_the_sheet() {
    let here = ring();
    let (markup, formula) = ("</title><script>a&b</script>", "=1+1,\"x\"");
    let scenario = MIRROR.replace("red", markup).replace("blue", formula);
    write(here.path().join("spar/scenarios/mirror.toml"), &scenario);
    for variants in ["", "--against double", "--vary unit.boxer.stats.hp=4..6"] {
        let sheet = balance(&here, &format!("--seeds 0..20 --csv --html page.html {variants}"));
        let page = fs::read_to_string(here.path().join("page.html")).unwrap();
        assert!(page.contains("&lt;script&gt;a&amp;b") && !page.contains("<script"), "{page}");
        let rows: Vec<_> = csv::Reader::from_reader(sheet.as_bytes()).into_records().collect();
        let wins = rows.iter().map(|row| row.as_ref().unwrap()).filter(|row| &row[1] == "wins");
        let teams: Vec<_> = wins.take(2).map(|row| &row[2]).collect();
        assert_eq!(teams, [markup, &format!("'{formula}")]);
    }
}
