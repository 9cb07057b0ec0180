//! A server of the test's own, its clients, and a small game to play on it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};
use tungstenite::{Message, WebSocket};

use crate::support::{command, folder};

pub const ADMIN: &str = "a-token-for-the-tests";
/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(40);

pub const RULES: &str = r#"
[rules]
ticks_per_second = 100
ticks = 1000000
sight = 3
saves = ["items"]

[stat.gold]
audience = "owner"
saved = true

[item.torch]

[unit.scout]
stats = { hp = 100, gold = 5 }
abilities = ["step", "jab"]

[ability.step]
effects.move = { type = "step" }

[ability.jab]
reach.range = 1
effects.hurt = { type = "damage", amount = 4 }
"#;

/// `ash` and `birch` are side by side. `cedar` is out of their sight.
pub const YARD: &str = r#"
map = """
............
............
"""
unit = [
  { name = "ash", type = "scout", team = "red", at = [0, 0] },
  { name = "birch", type = "scout", team = "blue", at = [1, 0] },
  { name = "cedar", type = "scout", team = "green", at = [11, 1] },
]
"#;

pub fn camp() -> TempDir {
    folder(&[
        ("camp/pack.toml", "name = 'camp'\nversion = '1.0.0'"),
        ("camp/rules.toml", RULES),
        ("camp/scenarios/yard.toml", YARD),
    ])
}

pub const SCENARIO: &str = "camp/scenarios/yard.toml";

pub struct Server {
    pub child: Child,
    pub address: String,
    pub spectator: String,
    log: NamedTempFile,
}

impl Server {
    pub fn start(folder: impl AsRef<Path>, args: &[&str]) -> Self {
        Self::start_as(command(folder), args)
    }

    /// `serve` is the binary, or something that runs it.
    pub fn start_as(mut serve: Command, args: &[&str]) -> Self {
        let log = NamedTempFile::new().unwrap();
        #[cfg(unix)]
        heed_hangups(&mut serve);
        serve.args(["serve", "--port", "0"]).args(args).env("QUARREL_ADMIN_TOKEN", ADMIN);
        let mut child = serve.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let first = lines.next().unwrap_or_else(|| panic!("{:?}", std::fs::read_to_string(&log)));
        let address = first.strip_prefix("Listening on http://").unwrap().replace('/', "");
        assert!(
            lines.next().unwrap().ends_with("#token=$QUARREL_ADMIN_TOKEN"),
            "a secret is printed"
        );
        let spectator = lines.next().unwrap().split_once("#token=").unwrap().1.to_owned();
        Self { child, address, spectator, log }
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// The status and the body.
    pub fn http(&self, request: &str, headers: &[&str], body: &[u8]) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let host = format!("Host: {}", self.address);
        let has_host = headers.iter().any(|header| header.starts_with("Host"));
        let headers = headers.iter().copied().chain((!has_host).then_some(&*host));
        let headers: String = headers.map(|header| format!("{header}\r\n")).collect();
        let length = body.len();
        let head = format!("{request} HTTP/1.0\r\n{headers}Content-Length: {length}\r\n\r\n");
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let start = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
        (String::from_utf8_lossy(&answer[9..12]).parse().unwrap(), answer.split_off(start))
    }

    pub fn bytes_as(&self, token: &str, request: &str, body: &[u8]) -> (u16, Vec<u8>) {
        self.http(request, &[&format!("Authorization: Bearer {token}")], body)
    }

    /// As an admin.
    pub fn api(&self, request: &str, body: impl AsRef<[u8]>) -> (u16, Value) {
        let (status, body) = self.bytes_as(ADMIN, request, body.as_ref());
        (status, serde_json::from_slice(&body).unwrap())
    }

    /// Of the first match. It may trail what a socket has already been told.
    pub fn status(&self) -> Value {
        self.api("GET /api/matches", "").1[0].take()
    }

    pub fn token(&self, seat: &str) -> String {
        self.status()["tokens"][seat].as_str().unwrap().into()
    }

    pub fn metric(&self, name: &str) -> f64 {
        let text = String::from_utf8(self.http("GET /metrics", &[], b"").1).unwrap();
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("quarrel_{name} ")));
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    /// `rest` is the token, and any further parameters.
    pub fn connect(&self, rest: &str) -> Client {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        let address = format!("ws://{}/ws?protocol=1&token={rest}", self.address);
        Client {
            socket: tungstenite::client(address, stream).unwrap().0,
            heard: Vec::new(),
            close_code: None,
        }
    }

    /// Connected, and past its first frame.
    pub fn viewer(&self, rest: &str) -> Client {
        let mut client = self.connect(rest);
        client.next("frame");
        client
    }

    pub fn player(&self, seat: &str) -> Client {
        self.viewer(&self.token(seat))
    }

    /// Sends SIGTERM, and returns the exit code.
    pub fn stop(&mut self) -> Option<i32> {
        self.signal("TERM");
        self.child.wait().unwrap().code()
    }

    pub fn signal(&self, name: &str) {
        let pid = self.child.id().to_string();
        assert!(Command::new("kill").args(["-s", name, &pid]).status().unwrap().success());
    }
}

/// If the tests run under `nohup`, a server would inherit that, and SIGHUP would never stop it.
#[cfg(unix)]
#[allow(unsafe_code, reason = "only libc can set how a signal is handled")]
fn heed_hangups(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: `signal` may be called between `fork` and `exec`, and is given no handler.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        });
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub struct Client {
    pub socket: WebSocket<TcpStream>,
    /// Everything that it has read.
    pub heard: Vec<Value>,
    pub close_code: Option<u16>,
}

impl Client {
    pub fn send(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).unwrap();
    }

    /// `None` once the server has closed the connection.
    pub fn read(&mut self) -> Option<Value> {
        let started = Instant::now();
        loop {
            assert!(started.elapsed() < PATIENCE, "only pings came");
            match self.socket.read() {
                Ok(Message::Text(text)) => {
                    self.heard.push(serde_json::from_str(&text).unwrap());
                    return self.heard.last().cloned();
                }
                Ok(Message::Close(frame)) => {
                    self.close_code = frame.map(|frame| frame.code.into());
                    return None;
                }
                Err(_) => return None,
                Ok(_) => {}
            }
        }
    }

    #[track_caller]
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let started = Instant::now();
        while let Some(message) = self.read().filter(|_| started.elapsed() < PATIENCE) {
            if wanted(&message) {
                return message;
            }
        }
        panic!(
            "it never came; the last were {:?}",
            self.heard.iter().rev().take(3).collect::<Vec<_>>()
        );
    }

    #[track_caller]
    pub fn next(&mut self, kind: &str) -> Value {
        self.until(|message| message["type"] == kind)
    }

    #[track_caller]
    pub fn frame(&mut self, tick: u32) -> Value {
        self.until(|message| message["type"] == "frame" && message["tick"] == tick)
    }

    /// The code of the error that a message gets.
    #[track_caller]
    pub fn refusal(&mut self, message: Value) -> String {
        self.send(message);
        self.next("error")["code"].as_str().unwrap().into()
    }

    /// Waits until the server has dealt with all that was sent.
    pub fn settle(&mut self) {
        assert_eq!(self.refusal(json!({ "type": "ready", "tick": 0 })), "late");
    }

    /// The code that the connection was closed with.
    pub fn last_words(&mut self) -> Value {
        while self.read().is_some() {}
        self.heard.last().unwrap()["code"].clone()
    }
}

/// Null if the frame lacks it.
pub fn unit<'a>(frame: &'a Value, name: &str) -> &'a Value {
    let mut units = frame["view"]["units"].as_array().unwrap().iter();
    units.find(|unit| unit["name"] == name).unwrap_or(&Value::Null)
}

pub fn events<'a>(frame: &'a Value, kind: &str) -> Vec<&'a Value> {
    frame["events"].as_array().unwrap().iter().filter(|event| event["event"] == kind).collect()
}

pub fn jab(target: &str) -> Value {
    json!({ "type": "order", "use": "jab", "target": target })
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never came to hold");
        std::thread::sleep(Duration::from_millis(20));
    }
}
