//! Times hot reload: `reload_bench SCENARIO_FILE TOML_FILE [RELOADS]`, or with no arguments, a pack
//! of 10,000 definitions. The TOML file is saved again and again, and is restored at the end.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use quarrel_host::{Loader, Match, Options, Watcher};

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    let args: Vec<_> = std::env::args().skip(1).collect();
    if let [scenario, file, rest @ ..] = &args[..] {
        return measure(scenario, file.as_ref(), rest.first().map_or(Ok(1000), |n| n.parse())?);
    }
    let pack = std::env::temp_dir().join(format!("quarrel-reload-{}", std::process::id()));
    fs::create_dir_all(pack.join("scenarios"))?;
    let units = (0..10_000).map(|n| format!("[unit.u{n}]\nstats.hp = {}\n", n + 1));
    let scenario = pack.join("scenarios/one.toml");
    fs::write(pack.join("pack.toml"), "name = 'large'\nversion = '1.0.0'")?;
    fs::write(pack.join("rules.toml"), format!("[rules]\n{}", units.collect::<String>()))?;
    fs::write(&scenario, "map = '.'\nunit = [{ name = 'a', type = 'u0', at = [0, 0] }]")?;
    let outcome = measure(&scenario.to_string_lossy(), &pack.join("rules.toml"), 10);
    fs::remove_dir_all(pack)?;
    outcome
}

fn measure(scenario: &str, file: &Path, reloads: usize) -> Outcome {
    let (loader, text) = (Loader::default(), fs::read_to_string(file)?);
    let mut game = Match::new(&loader.load(scenario)?, Options::default())?;
    let watcher = Watcher::new(&loader, scenario, game.content())?;
    let (mut whole, mut held) = (Vec::new(), Vec::new());
    let outcome = (1..=reloads.max(1)).try_for_each(|round| -> Outcome {
        let saved = Instant::now();
        fs::write(file, format!("{text}\n[unit.reload_bench]\nstats.hp = {round}\n"))?;
        let content = watcher.wait(Duration::from_secs(60)).ok_or("no reload came")??;
        let loaded = Instant::now();
        game.reload(&content)?;
        held.push(loaded.elapsed());
        whole.push(saved.elapsed());
        game.step();
        if round % (reloads / 4).max(1) == 0 {
            let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
            let memory = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
            println!("memory after {round} reloads: {}", memory.map_or("unknown", str::trim));
        }
        Ok(())
    });
    fs::write(file, text)?;
    outcome?;
    for (what, mut times) in [("save to new rules", whole), ("tick held", held)] {
        times.sort();
        println!(
            "{what}: median {:.1?}, worst {:.1?}",
            times[times.len() / 2],
            times[times.len() - 1]
        );
    }
    Ok(())
}
