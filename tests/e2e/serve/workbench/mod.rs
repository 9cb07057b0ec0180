//! The designer's routes: tuning, keeping, boards, tests and win rates.

mod access;
mod boards;
mod keeping;
mod trials;

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::support::*;

const JAB: &str = "ability.jab.effects.hurt.amount";
const ROUTE: &str = "/api/matches/main/workbench";

fn post(server: &Server, action: &str, body: Value) -> (u16, Value) {
    server.api(&format!("POST {ROUTE}/{action}"), body.to_string())
}

#[track_caller]
fn done(server: &Server, action: &str, body: Value) -> Value {
    let (status, answer) = post(server, action, body);
    assert_eq!(status, 200, "{answer}");
    answer
}

/// The message that it is refused with.
#[track_caller]
fn refused(server: &Server, action: &str, body: Value) -> String {
    let (status, answer) = post(server, action, body);
    assert_ne!(status, 200, "{answer}");
    answer["message"].as_str().unwrap().into()
}

#[track_caller]
fn tune(server: &Server, path: &str, value: &str) -> Value {
    done(server, "tune", json!({ "path": path, "value": value }))
}

fn overview(server: &Server) -> Value {
    server.api(&format!("GET {ROUTE}"), "").1
}

fn read(folder: &TempDir, path: &str) -> String {
    fs::read_to_string(folder.path().join(path)).unwrap()
}

fn step(admin: &mut Client, tick: u32) -> Value {
    admin.send(json!({ "type": "step" }));
    admin.frame(tick)
}
