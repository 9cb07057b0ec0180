//! Calling a pack's dialect. Only the orders that it gives reach the match.

use quarrel_rules::{Dialect, Function, Id, Origin};
use quarrel_sim::{Call, Callee, Cause, Command, ScriptValue, Scripts, Transaction};
use serde_json::Value;

use super::Seat;
use super::message::Message;
use crate::game::views::secrecy::Retold;
use crate::{Content, Match, Order};

/// Which messages a player is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageStyle {
    /// The server's own.
    Native,
    /// Those of the pack's dialect.
    Dialect,
    Both,
}

impl MessageStyle {
    /// What the content asks for.
    pub fn of(content: &Content) -> Self {
        match &content.rules().game.dialect {
            None => Self::Native,
            Some(dialect) if dialect.frames => Self::Both,
            Some(_) => Self::Dialect,
        }
    }
}

/// A mistake in a dialect's script.
#[derive(Debug, thiserror::Error)]
pub enum DialectError {
    #[error("{}:{}: {message}", origin.file, origin.line)]
    Fault { origin: Origin, message: String },
    #[error("the dialect's `observe` must return a list of tables")]
    NotMessages,
}

/// What a dialect makes of a client's message.
pub enum Interpretation {
    /// `note` is for the client's next observation.
    Accepted {
        orders: Vec<Order>,
        note: Option<Value>,
    },
    Refused(String),
}

/// Calls the dialect of a match as it is between two ticks.
pub struct Interpreter<'a> {
    game: &'a mut Match,
}

impl<'a> Interpreter<'a> {
    pub fn new(game: &'a mut Match) -> Self {
        Self { game }
    }

    /// The fields to add to `hello`.
    pub fn hello(&mut self, seat: Seat) -> Result<Value, DialectError> {
        let (value, _) = self.call(|dialect| dialect.hello, seat, &[])?;
        Ok(self.json(&value))
    }

    /// The messages for a seat, as JSON: about the last tick's events too, if `with_events`, and its `notes`.
    pub fn observe(
        &mut self,
        seat: Seat,
        with_events: bool,
        notes: &[Value],
    ) -> Result<Vec<String>, DialectError> {
        let told = if with_events { self.game.retold_to(seat.0) } else { Vec::new() };
        let told = told.into_iter().map(|Retold { event, fields }| {
            let own = fields.into_iter().filter(|(key, _)| !matches!(&**key, "tick" | "event"));
            let usual =
                [("tick".into(), event.tick.into()), ("event".into(), event.data.name().into())];
            ScriptValue::record(own.chain(usual))
        });
        let events = ScriptValue::list(notes.iter().map(ScriptValue::from).chain(told));
        let (value, _) = self.call(|dialect| dialect.observe, seat, &[("events", events)])?;
        let messages = match &value {
            ScriptValue::Table(table) if table.fields.is_empty() => &table.list[..],
            _ if self.json(&value).is_null() => &[],
            _ => return Err(DialectError::NotMessages),
        };
        let text = |value| Message { value, world: self.game.world() }.object_text();
        messages.iter().map(text).collect::<Option<_>>().ok_or(DialectError::NotMessages)
    }

    /// The orders that a message stands for.
    pub fn read(&mut self, seat: Seat, message: &Value) -> Result<Interpretation, DialectError> {
        if self
            .game
            .world()
            .rules
            .game
            .dialect
            .as_ref()
            .is_none_or(|dialect| dialect.read.is_none())
        {
            return Ok(Interpretation::Refused("it has no `type` that the server knows".into()));
        }
        let (value, commands) = self.call(|it| it.read, seat, &[("message", message.into())])?;
        if let ScriptValue::Text(reason) = value {
            return Ok(Interpretation::Refused(reason.to_string()));
        }
        let mut orders = Vec::new();
        for command in commands {
            let Command::Order(order) = command else { continue };
            if !seat.may_give(self.game, &order) {
                return Ok(Interpretation::Refused("that order is not this seat's to give".into()));
            }
            orders.push(Order::of(self.game.world(), &order));
        }
        Ok(Interpretation::Accepted {
            orders,
            note: Some(self.json(&value)).filter(Value::is_object),
        })
    }

    fn call(
        &mut self,
        pick: fn(&Dialect) -> Option<Id<Function>>,
        seat: Seat,
        fields: &[(&'static str, ScriptValue)],
    ) -> Result<(ScriptValue, Vec<Command>), DialectError> {
        let (team, source) = (seat.0.team(self.game.world()), seat.first_unit(self.game));
        let (world, vm) = self.game.foresee_for(seat.0);
        let Some(function) = world.rules.game.dialect.as_ref().and_then(pick) else {
            return Ok(Default::default());
        };
        let cause = Cause { source, team, ..Cause::default() };
        let mut call = Call::new(Callee::Linked(function), cause);
        call.state = Some(quarrel_sim::StateKey::Serial(0));
        (call.side, call.fields) = (Some(team), fields);
        // The match's own generator would tell a player its coming rolls.
        let rng = quarrel_sim::Rng::new(world.tick().into());
        let mut transaction = Transaction::new(rng);
        vm.begin_round();
        let value = vm.call(world, &call, &mut transaction).map_err(|fault| {
            DialectError::Fault { origin: fault.origin, message: fault.message }
        })?;
        Ok((value, transaction.commands))
    }

    fn json(&self, value: &ScriptValue) -> Value {
        serde_json::json!(Message { value, world: self.game.world() })
    }
}
