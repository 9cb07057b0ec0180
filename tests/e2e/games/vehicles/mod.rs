//! The `vehicles` pack as its programs meet it. Rules that need no program are in the pack's tests.

mod libraries;
mod matches;
mod properties;
mod sections;
mod senses;

use serde_json::Value;

use crate::support::{folder, quarrel};

const PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/content/vehicles");

/// `show(...)` logs its arguments as one JSON list, so that tests can read tables and nils.
const SHOW: &str = r#"
local function json(value)
  if type(value) == "string" then return '"' .. value .. '"' end
  if value == nil then return "null" end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, inner in pairs(value) do parts[#parts + 1] = '"' .. key .. '":' .. json(inner) end
  return "{" .. table.concat(parts, ",") .. "}"
end
local function show(...)
  local parts = {}
  for index = 1, select('#', ...) do parts[index] = json((select(index, ...))) end
  log("[" .. table.concat(parts, ",") .. "]")
end
"#;

/// A scenario, built up piece by piece.
#[derive(Default)]
struct Arena {
    units: Vec<String>,
    rest: Vec<String>,
    files: Vec<(String, String)>,
    flags: Vec<String>,
}

impl Arena {
    /// Adds a rover, on a team of the same name. `more` holds further keys of its own.
    fn rover(mut self, name: &str, [x, y]: [f64; 2], more: &str) -> Self {
        let usual = format!("name = '{name}'\nteam = '{name}'\nat = [{x}, {y}]");
        let kind = if more.contains("type =") { "" } else { "type = 'rover'" };
        self.units.push(format!("[[unit]]\n{usual}\n{kind}\n{more}"));
        self
    }

    fn station(mut self, kind: &str, [x, y]: [f64; 2]) -> Self {
        let name = format!("{kind}_{}", self.units.len());
        self.units.push(format!("[[unit]]\nname = '{name}'\ntype = '{kind}'\nat = [{x}, {y}]"));
        self
    }

    fn wall(self, [x, y]: [f64; 2], [width, height]: [f64; 2]) -> Self {
        self.with(&format!(
            "[[obstacle]]\ntype = 'box'\nat = [{x}, {y}]\nsize = [{width}, {height}]"
        ))
    }

    fn order(self, tick: u32, unit: &str, ability: &str, more: &str) -> Self {
        self.with(&format!("[[order]]\ntick = {tick}\nunit = '{unit}'\nuse = '{ability}'\n{more}"))
    }

    fn with(mut self, toml: &str) -> Self {
        self.rest.push(toml.into());
        self
    }

    fn flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Gives a rover a program, from the body of each section's `update`. In those, `tick` is the tick.
    fn sections(mut self, name: &str, bodies: &[&str]) -> Self {
        for (section, body) in ["bronze", "silver", "gold"].iter().zip(bodies) {
            let tick = "local tick = math.floor(state.time * 30 + 1.5)";
            let text = format!("{SHOW}function update()\n{tick}\n{body}\nend");
            self.files.push((format!("{name}/{section}.lua"), text));
        }
        self.flag(&format!("--brain={name}={name}/"))
    }

    fn program(self, name: &str, body: &str) -> Self {
        self.sections(name, &[body])
    }

    fn play_with_faults(&self, ticks: u32) -> Played {
        let (units, rest) = (self.units.join("\n"), self.rest.join("\n"));
        let scenario = format!("packs = ['vehicles']\nticks = {ticks}\n{units}\n{rest}");
        let mut files: Vec<_> = self.files.iter().map(|(path, text)| (&**path, &**text)).collect();
        files.push(("match.toml", &scenario));
        let mut args = vec!["run", "match.toml", "--pack", PACK, "--json"];
        args.extend(self.flags.iter().map(String::as_str));
        Played(quarrel(folder(&files), &args).events())
    }

    fn play(&self, ticks: u32) -> Played {
        let played = self.play_with_faults(ticks);
        assert_eq!(played.all("fault").next(), None);
        played
    }
}

/// A rover called `ada`, in the middle and facing up, with a program.
fn ada(more: &str, body: &str) -> Arena {
    Arena::default().rover("ada", [100.0, 75.0], more).program("ada", body)
}

/// The events of a match.
struct Played(Vec<Value>);

impl Played {
    fn all(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |event| event["event"] == kind)
    }

    /// One field of each event of a kind.
    fn each(&self, kind: &str, field: &str) -> Value {
        self.all(kind).map(|event| event[field].clone()).collect()
    }

    /// The arguments of each `show` by a rover's program.
    fn shown(&self, name: &str) -> Value {
        let own = self.all("log").filter(|event| event["unit"] == name);
        let read =
            |event: &Value| serde_json::from_str::<Value>(event["message"].as_str().unwrap());
        own.map(|event| read(event).unwrap()).collect()
    }

    /// A rover's stats at the end.
    fn stats(&self, name: &str) -> &Value {
        &self.0.last().unwrap()["units"][name]["stats"]
    }
}

/// Equality, but for the rounding of numbers that are stored with a few decimal places.
#[track_caller]
fn assert_near(actual: &Value, expected: Value) {
    fn near(a: &Value, b: &Value) -> bool {
        match (a, b) {
            (Value::Number(_), Value::Number(_)) => (number(a) - number(b)).abs() < 0.005,
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| near(a, b))
            }
            (Value::Object(a), Value::Object(fields)) => {
                a.len() == fields.len() && a.iter().all(|(key, a)| near(a, &b[key]))
            }
            _ => a == b,
        }
    }
    assert!(near(actual, &expected), "\n  actual: {actual}\nexpected: {expected}");
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
