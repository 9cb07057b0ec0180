//! What clients send.

use quarrel_host::Order;
use quarrel_host::internal::Viewport;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::planning::{PLANNING, Planning};
use crate::{Mode, Problem};

/// One message from a client.
pub struct ClientMessage {
    /// The tick that it is meant for.
    pub tick: Option<u32>,
    /// When it was sent, in milliseconds since 1970.
    pub timestamp: Option<f64>,
    pub body: Body,
}

/// An order or a command with a bad field keeps its error for later, because a client that may not
/// send one at all is told that first.
pub enum Body {
    Request(Request),
    Order(Result<OrderRequest, Problem>),
    Command(Result<Command, Problem>),
    /// A [`Preview`], unless the client speaks a dialect, which may have its own use for the word.
    Preview(Value),
    /// A [`Viewport`], likewise.
    Viewport(Value),
    /// A [`Planning`] message, likewise.
    Planning(Value),
    /// It has no `type` that the server knows, so it is for the pack's dialect to read.
    Dialect(Value),
}

/// What a client may ask, other than an order or an admin's command.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    Ready,
    Path { unit: Option<String>, to: [f64; 2] },
    Save,
    Leave,
    Inspect { unit: Option<String> },
    Watch { team: Option<String> },
    Seek { tick: Option<u32> },
    Why { tick: u32 },
}

/// What a seat may ask before it gives an order.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Preview {
    Reachable {
        unit: Option<String>,
    },
    Forecast {
        /// The answer repeats it.
        id: Option<u32>,
        order: Box<OrderRequest>,
        from: Option<[f64; 2]>,
        victim: Option<String>,
    },
}

impl Preview {
    pub fn parse(message: &Value) -> Result<Self, Problem> {
        parse(message)
    }
}

impl Planning {
    pub fn parse(message: &Value) -> Result<Self, Problem> {
        parse(message)
    }
}

/// What only an admin may ask.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    Sit { seat: String },
    Pause,
    Play,
    Step,
    Restart,
    Pace { speed: Option<f64>, mode: Option<Mode> },
    Give { unit: String, item: String, count: Option<i32> },
    Set { unit: String, stat: String, value: f64 },
    Tune { path: String, value: String },
    Reload,
}

/// The fields of an `order` message.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OrderRequest {
    /// Without it, the seat's first unit.
    unit: Option<String>,
    /// A group, in place of `unit`.
    units: Option<Vec<String>>,
    #[serde(rename = "use")]
    ability: String,
    target: Option<Aim>,
    dir: Option<String>,
    path: Option<Vec<[f64; 2]>>,
    #[serde(default)]
    args: Map<String, Value>,
    #[serde(default)]
    repeat: bool,
    /// It waits until the unit's earlier orders are over.
    #[serde(default)]
    queue: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum Aim {
    Unit(String),
    Position([f64; 2]),
}

/// What any message may carry.
#[derive(Deserialize)]
struct Stamps {
    tick: Option<u32>,
    timestamp: Option<f64>,
}

impl ClientMessage {
    pub fn parse(fields: Map<String, Value>) -> Result<Self, Problem> {
        let mut message = Value::Object(fields);
        let stamps = parse::<Stamps>(&message);
        let body = match message["type"].as_str() {
            Some("order") => {
                if let Some(fields) = message.as_object_mut() {
                    fields.retain(|key, _| !matches!(key.as_str(), "type" | "tick" | "timestamp"));
                }
                Body::Order(parse(&message))
            }
            Some("viewport") => Body::Viewport(message),
            Some(kind) if REQUESTS.contains(&kind) => Body::Request(parse(&message)?),
            Some(kind) if COMMANDS.contains(&kind) => Body::Command(parse(&message)),
            Some(kind) if PREVIEWS.contains(&kind) => Body::Preview(message),
            Some(kind) if PLANNING.contains(&kind) => Body::Planning(message),
            _ => Body::Dialect(message),
        };
        let Stamps { tick, timestamp } = stamps?;
        // The `tick` of these two is the one that they ask about.
        let asks_about_past =
            matches!(body, Body::Request(Request::Seek { .. } | Request::Why { .. }));
        Ok(Self { tick: if asks_about_past { None } else { tick }, timestamp, body })
    }
}

/// The `type` of each [`Request`], [`Preview`] and [`Command`]. A test keeps them in step.
const REQUESTS: [&str; 8] = ["ready", "path", "save", "leave", "inspect", "watch", "seek", "why"];
const PREVIEWS: [&str; 2] = ["reachable", "forecast"];
const COMMANDS: [&str; 10] =
    ["sit", "pause", "play", "step", "restart", "pace", "give", "set", "tune", "reload"];

pub fn parse_viewport(message: &Value) -> Result<Viewport, Problem> {
    parse(message)
}

fn parse<T: DeserializeOwned>(message: &Value) -> Result<T, Problem> {
    T::deserialize(message).map_err(Problem::bad_message)
}

impl OrderRequest {
    pub fn into_order(self, default_unit: impl FnOnce() -> Option<String>) -> Order {
        let mut order = match self.units {
            Some(units) => Order::group(self.unit.into_iter().chain(units), self.ability),
            None => Order::new(self.unit.or_else(default_unit).unwrap_or_default(), self.ability),
        };
        if self.queue {
            order = order.queued();
        }
        match self.target {
            Some(Aim::Unit(name)) => order = order.at_unit(name),
            Some(Aim::Position(position)) => order = order.at(position),
            None => {}
        }
        if let Some(dir) = self.dir {
            order = order.toward(dir);
        }
        if let Some(path) = self.path {
            order = order.along(path);
        }
        for (name, value) in self.args {
            order = order.with(name, value);
        }
        if self.repeat { order.standing() } else { order }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_variant_is_known_by_its_type() {
        let types = |schema: schemars::Schema| -> Vec<Value> {
            let variants = schema.as_value()["oneOf"].as_array().unwrap().iter();
            variants.map(|variant| variant["properties"]["type"]["const"].clone()).collect()
        };
        assert_eq!(types(schemars::schema_for!(Request)), REQUESTS);
        assert_eq!(types(schemars::schema_for!(Preview)), PREVIEWS);
        assert_eq!(types(schemars::schema_for!(Planning)), PLANNING);
        assert_eq!(types(schemars::schema_for!(Command)), COMMANDS);
    }

    #[test]
    fn an_order_message_says_all_that_a_scenario_order_can() {
        for fields in [
            json!({ "unit": "a", "use": "b", "target": "c", "args": { "n": 1 }, "repeat": true }),
            json!({ "unit": "a", "use": "b", "target": [1, 2], "dir": "N", "path": [[3, 4]] }),
            json!({ "units": ["a", "c"], "use": "b", "queue": true }),
        ] {
            let order = parse::<OrderRequest>(&fields).unwrap().into_order(|| None);
            assert_eq!(order, parse::<Order>(&fields).unwrap());
        }
    }
}
