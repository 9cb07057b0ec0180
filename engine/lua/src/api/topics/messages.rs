//! Commands that tell others something: events, logs, published values and revealed units.

use std::sync::LazyLock;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, Result};
use quarrel_rules::{Audience, Fixed, Name};
use quarrel_sim::{Command, EventKind, ScriptTable, ScriptValue, TeamId, UnitId};

use crate::api::declare::{Access, Field, Method, Topic, methods, options};
use crate::api::input::inputs;
use crate::api::{ActiveCall, Value, fail, unknown};

inputs! {
    Audience as "string|number" = |env, value| match value {
        Value::String(_) => match &*Name::read(env, value)? {
            "owner" => Ok(Audience::Owner),
            "team" => Ok(Audience::Team),
            "seen" => Ok(Audience::Seen),
            "all" => Ok(Audience::All),
            other => unknown("no audience is named", other, ["owner", "team", "seen", "all"]),
        },
        _ => Fixed::read(env, value).map(Audience::Radius),
    };
}

options! {
    /// Who gets a published value.
    struct PublishOptions {
        /// `owner`, `team`, `seen`, `all`, or a radius. With `about`, it is `seen` unless given.
        audience: Audience,
        /// The unit that the audience is counted from. Without one, everyone gets the value.
        about: UnitId,
    }
}

pub const TOPIC: Topic = Topic {
    title: "Telling others",
    classes: &[PublishOptions::CLASS],
    methods: methods! {
        /// Adds an event with these fields. The names of the engine's own events are refused.
        NotBrains fn emit(env, name: Name, fields: Option<ScriptTable>) -> () {
            let fields = fields.unwrap_or_default();
            if name.is_empty() {
                return fail("an event needs a name");
            } else if EventKind::of(&name).is_reserved() {
                return fail(format!("`{name}` is one of the engine's own events"));
            } else if fields.named().count() != fields.list.len() + fields.fields.len() {
                return fail("each field of an event needs a name");
            }
            env.queue(Command::Emit { name, fields: fields.into() })
        }

        /// Shows a copy of a value to brains and clients until it is replaced. Nil withdraws it.
        NotBrains fn publish(env, name: Name, value: ScriptValue, options: PublishOptions) -> () {
            let PublishOptions { audience, about } = options;
            let audience = match (audience, about) {
                (audience, Some(_)) => audience.unwrap_or(Audience::Seen),
                (None | Some(Audience::All), None) => Audience::All,
                (Some(_), None) => return fail("that audience needs a unit, as `about`"),
            };
            env.queue(Command::Publish { name, value, audience, about })
        }

        /// Lets a team see a unit wherever it is, for some ticks.
        NotBrains fn reveal(env, unit: UnitId, team: TeamId, ticks: u32) -> () {
            env.queue(Command::Reveal { unit, to: team, ticks })
        }
    },
};

pub const LOGGING: Topic = Topic {
    title: "Logging",
    classes: &[],
    methods: &[Method {
        name: "log",
        doc: "Adds a `log` event, as `print` does. More than 4 KiB in one call is a fault.",
        access: Access::Anyone,
        params: &[Field { name: "...", doc: "", lua_type: || "any".into() }],
        returns: Vec::new,
        make: load_log,
    }],
};

fn load_log(lua: &Lua) -> Result<Function> {
    static CODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        Compiler::new().compile(include_str!("log.lua")).expect("the API's own Lua compiles")
    });
    lua.load(&CODE[..]).set_mode(ChunkMode::Binary).set_name("=library").call(())
}

impl ActiveCall<'_> {
    /// Queues one line from `print`.
    pub fn log(&self, line: &str) -> Result<()> {
        self.work(|work| work.logged_bytes += line.len().max(1));
        self.check_log()?;
        self.queue(Command::Log(line.into()))
    }

    /// Fails if the call has tried to log too much.
    pub fn check_log(&self) -> Result<()> {
        let most = self.runtime.log_bytes;
        if self.frame.has_work() && self.work(|work| work.logged_bytes) > most {
            return fail(format!("one call may log at most {most} bytes"));
        }
        Ok(())
    }
}
