//! Calling a pack's dialect. Only the orders that it gives reach the match.

use quarrel_rules::{Dialect, Function, Id};
use quarrel_sim::{Call, Callee, Cause, Command, NULL, Plain, Scripts, Transaction, World};
use serde_json::Value;

use super::Seat;
use crate::{Content, Match, Order};

/// How a pack's players are spoken to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Speech {
    Native,
    Dialect,
    Both,
}

/// How the players of this content are spoken to.
pub fn speech(content: &Content) -> Speech {
    match &content.rules().game.dialect {
        None => Speech::Native,
        Some(dialect) if dialect.frames => Speech::Both,
        Some(_) => Speech::Dialect,
    }
}

/// What a dialect makes of a client's message.
#[allow(missing_docs)]
pub enum Reading {
    /// `note` is for the client's next observation.
    Accepted {
        orders: Vec<Order>,
        note: Option<Value>,
    },
    Refused(String),
}

/// Speaks for a match as it is between two ticks. An error is a script's fault, with its place.
pub struct Interpreter<'a> {
    game: &'a mut Match,
    coming: World,
}

impl<'a> Interpreter<'a> {
    /// It copies the world, so one serves all the seats of a tick.
    pub fn new(game: &'a mut Match) -> Self {
        Self { coming: game.world.foresee(), game }
    }

    /// The fields to add to `hello`.
    pub fn hello(&mut self, seat: Seat) -> Result<Value, String> {
        let (value, _) = self.call(|dialect| dialect.hello, seat, &[])?;
        Ok(self.json(&value))
    }

    /// The messages for a seat: about the last tick's events too, if `news`, and its `notes`.
    pub fn observe(
        &mut self,
        seat: Seat,
        news: bool,
        notes: &[Value],
    ) -> Result<Vec<Value>, String> {
        let told = seat.told(self.game).filter(|_| news).map(|event| {
            let own = event.fields.iter().map(|(key, value)| (&**key, value.clone()));
            let own = own.filter(|(key, _)| !matches!(*key, "tick" | "event"));
            Plain::record(own.chain([("tick", event.tick.into()), ("event", (&event.name).into())]))
        });
        let events = Plain::list(notes.iter().map(Plain::from).chain(told));
        let (value, _) = self.call(|dialect| dialect.observe, seat, &[("events", events)])?;
        match self.json(&value) {
            Value::Null => Ok(Vec::new()),
            Value::Array(messages) if messages.iter().all(Value::is_object) => Ok(messages),
            _ => Err("the dialect's `observe` must return a list of tables".into()),
        }
    }

    /// The orders that a message stands for.
    pub fn read(&mut self, seat: Seat, message: &Value) -> Result<Reading, String> {
        if self.coming.rules().game.dialect.as_ref().is_none_or(|dialect| dialect.read.is_none()) {
            return Ok(Reading::Refused("it has no `type` that the server knows".into()));
        }
        let (value, commands) = self.call(|it| it.read, seat, &[("message", message.into())])?;
        if let Plain::Text(reason) = value {
            return Ok(Reading::Refused(reason.to_string()));
        }
        let mut orders = Vec::new();
        for command in commands {
            let Command::Order(order) = command else { continue };
            if !seat.may_give(self.game, &order) {
                return Ok(Reading::Refused("that order is not this seat's to give".into()));
            }
            orders.push(Order::of(&self.coming, &order));
        }
        Ok(Reading::Accepted { orders, note: Some(self.json(&value)).filter(Value::is_object) })
    }

    fn call(
        &mut self,
        pick: fn(&Dialect) -> Option<Id<Function>>,
        seat: Seat,
        fields: &[(&'static str, Plain)],
    ) -> Result<(Plain, Vec<Command>), String> {
        let world = &self.coming;
        let Some(function) = world.rules().game.dialect.as_ref().and_then(pick) else {
            return Ok(Default::default());
        };
        let team = world.team_of(seat.0);
        let cause = Cause { source: seat.first_unit(self.game), team, ..Cause::default() };
        let mut call = Call::new(Callee::Linked(function), cause);
        call.state = Some(quarrel_sim::StateKey::Serial(0));
        (call.side, call.fields) = (Some(team), fields);
        // The match's own generator would tell a player its coming rolls.
        let rng = quarrel_sim::Rng::new(world.tick().into());
        let mut asked = Transaction { rng, commands: Vec::new(), states: Vec::new(), steps: 0 };
        self.game.vm.begin_round();
        let value = self.game.vm.call(world, &call, &mut asked).map_err(|fault| {
            format!("{}:{}: {}", fault.origin.file, fault.origin.line, fault.message)
        })?;
        Ok((value, asked.commands))
    }

    fn json(&self, value: &Plain) -> Value {
        let mut json = value.to_json(&self.coming);
        restore_nulls(&mut json);
        json
    }
}

fn restore_nulls(json: &mut Value) {
    match json {
        Value::String(text) if text == NULL => *json = Value::Null,
        Value::Array(items) => items.iter_mut().for_each(restore_nulls),
        Value::Object(fields) => fields.values_mut().for_each(restore_nulls),
        _ => {}
    }
}
