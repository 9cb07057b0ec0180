//! Players of `arena`, for a server under load. Each address on the standard input gets a client that
//! moves and shoots on every tick. When all have seen the last tick, it prints one line of JSON.

use std::error::Error;
use std::thread;
use std::time::{Duration, Instant};

use clap::Parser;
use cpu_time::ProcessTime;
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::json;
use tungstenite::Message;
use tungstenite::client::connect_with_config;
use tungstenite::protocol::WebSocketConfig;

type Failure = Box<dyn Error + Send + Sync>;

const TICK_SECONDS: f64 = 0.1;
const DIRECTIONS: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
const MAP_SIDE: u32 = 21;

#[derive(Parser)]
struct Arguments {
    ticks: u32,
}

/// The tick that an observation is for. Keys are sorted, so it comes last but for `type` and `zone`.
fn observed_tick(message: &str) -> Option<u32> {
    let (before, _) = message.rsplit_once(r#","type":"observation""#)?;
    before.rsplit_once(r#""tick":"#)?.1.parse().ok()
}

/// Plays until `last_tick` or the end, and returns how many seconds each observation was behind the
/// beat, which the promptest of them marks.
fn play(address: &str, seed: u64, last_tick: u32) -> Result<Vec<f64>, Failure> {
    let mut rng = Pcg32::seed_from_u64(seed);
    // People do not all connect in the same instant.
    thread::sleep(Duration::from_micros((rng.next_u32() % 1_000_000).into()));
    let config = WebSocketConfig::default().read_buffer_size(8192);
    let (mut socket, _) = connect_with_config(address, Some(config), 0)?;
    let (started, mut offsets) = (Instant::now(), Vec::new());
    loop {
        let Message::Text(message) = socket.read()? else { continue };
        let Some(tick) = observed_tick(&message) else {
            match message.starts_with(r#"{"type":"ended""#) {
                true => break,
                false => continue,
            }
        };
        if tick > 1 {
            offsets.push(started.elapsed().as_secs_f64() - f64::from(tick) * TICK_SECONDS);
        }
        if tick > last_tick {
            break;
        }
        let dir = DIRECTIONS[rng.next_u32() as usize % DIRECTIONS.len()];
        let [x, y] = [(); 2].map(|()| rng.next_u32() % MAP_SIDE);
        let turn = format!(r#"{{"move":"{dir}","attack":{{"name":"ranged","target":[{x},{y}]}}}}"#);
        socket.send(Message::text(turn))?;
    }
    let beat = offsets.iter().copied().reduce(f64::min).ok_or("no tick was observed")?;
    Ok(offsets.iter().map(|offset| offset - beat).collect())
}

fn main() -> Result<(), Failure> {
    let Arguments { ticks } = Arguments::parse();
    let mut clients = Vec::new();
    for (seed, address) in (0..).zip(std::io::stdin().lines()) {
        let address = address?;
        clients.push(thread::spawn(move || play(&address, seed, ticks)));
    }
    let mut delays = Vec::new();
    for client in clients {
        delays.extend(client.join().map_err(|_| "a client has panicked")??);
    }
    delays.sort_by(f64::total_cmp);
    let share = |percent: usize| delays.get(delays.len() * percent / 100);
    let report = json!({
        "observations": delays.len(),
        "median_delay_seconds": share(50),
        "p99_delay_seconds": share(99),
        "clients_cpu_seconds": ProcessTime::now().as_duration().as_secs_f64(),
    });
    println!("{report}");
    Ok(())
}
