//! Answering what clients ask.

use quarrel_host::Order;
use quarrel_host::internal::{Interpretation, Interpreter, Seat, Viewport, flush_recording};
use serde_json::Value;

use super::Room;
use super::people::client::{Client, dialect_failed};
use super::people::seats::TakenSeat;
use super::timeline::Visited;
use crate::net::link::ClientId;
use crate::protocol::{
    Body, ClientMessage, OrderRequest, Planning, Preview, Request, ServerMessage, parse_viewport,
};
use crate::recording::Recording;
use crate::tokens::Role;
use crate::{ErrorCode, Problem};

impl Room {
    pub fn receive(&mut self, id: ClientId, message: Result<ClientMessage, Problem>) {
        if let Err(problem) = message.and_then(|message| self.handle_message(id, message)) {
            self.clients.send_problem(id, &problem);
        }
    }

    pub fn set_viewport(&mut self, id: ClientId, viewport: Viewport) {
        if self.clients.get(id).is_some_and(|client| client.viewpoint().viewport != viewport) {
            self.change_view(id, |client| client.look_through(viewport));
        }
    }

    /// The recording so far.
    pub fn recording(&mut self, role: &Role) -> Result<Recording, Problem> {
        self.may_see_all(role)?;
        self.secrecy.check(role, &self.game)?;
        self.recording_to_search(role)
    }

    /// The same, for one who gets only its events, which do not tell the seed.
    pub fn recording_to_search(&mut self, role: &Role) -> Result<Recording, Problem> {
        self.may_see_all(role)?;
        flush_recording(&mut self.game);
        Ok(self.round.recording().clone())
    }

    fn handle_message(&mut self, id: ClientId, message: ClientMessage) -> Result<(), Problem> {
        let Some(client) = self.clients.get_mut(id) else { return Ok(()) };
        let role = client.role().clone();
        if let Some(timestamp) = message.timestamp {
            client.check_timestamp(timestamp)?;
        }
        if let Some(tick) = message.tick {
            self.check_tick(tick)?;
        }
        match message.body {
            Body::Request(request) => self.request(id, &role, request),
            Body::Order(order) => self.order(id, order),
            Body::Command(command) => {
                role.at_least(Role::Admin)?;
                self.command(id, command?)
            }
            Body::Preview(fields) if self.dialect_seat(id).is_none() => self.preview(id, &fields),
            Body::Viewport(fields) if self.dialect_seat(id).is_none() => {
                parse_viewport(&fields).map(|viewport| self.set_viewport(id, viewport))
            }
            Body::Planning(fields) if self.dialect_seat(id).is_none() => {
                self.plan(id, &role, Planning::parse(&fields)?)
            }
            Body::Preview(fields)
            | Body::Planning(fields)
            | Body::Viewport(fields)
            | Body::Dialect(fields) => self.interpret(id, &fields, message.tick.is_some()),
        }
    }

    fn check_tick(&self, tick: u32) -> Result<(), Problem> {
        let next = self.game.tick().saturating_add(1);
        if tick == next {
            return Ok(());
        }
        let code = if tick < next { ErrorCode::Late } else { ErrorCode::Refused };
        Err(Problem::new(code, format!("it is for tick {tick}, and {next} is next")))
    }

    fn request(&mut self, id: ClientId, role: &Role, request: Request) -> Result<(), Problem> {
        match request {
            Request::Ready => self.seat_of(id)?.set_ready(),
            Request::Path { unit, to } => {
                let seat = self.seat_of(id)?.seat();
                let unit = unit.or_else(|| seat.default_unit(&self.game)).unwrap_or_default();
                self.may_order(seat, &unit)?;
                let path = self.game.path(&unit, to).ok().flatten();
                self.clients.send(id, &ServerMessage::Path { unit: &unit, to, path });
            }
            Request::Save => {
                let seat = self.seat_of(id)?.seat().info(&self.game).name;
                if self.hub.characters.is_none() {
                    return Err(Problem::refused("this server keeps no characters"));
                }
                self.save_party(&seat, id);
            }
            Request::Leave => {
                let seat = self.seat_of(id)?.seat().info(&self.game).name;
                self.release(&seat);
                if let Some(client) = self.clients.get_mut(id) {
                    client.set_seat(None);
                }
                if *role == Role::Admin { self.greet(id) } else { self.dismiss(id, None) }
            }
            Request::Inspect { unit } => self.change_view(id, |client| client.inspect(unit)),
            Request::Watch { team } => {
                self.may_see_all(role)?;
                if let Some(team) = &team {
                    Seat::named(&self.game, team)?;
                }
                self.change_view(id, |client| client.watch(team));
            }
            Request::Seek { tick } => {
                self.may_see_all(role)?;
                self.change_view(id, |client| client.timeline().seek(tick));
            }
            Request::Why { tick } => {
                self.may_see_all(role)?;
                if let Some(client) = self.clients.get_mut(id) {
                    client.timeline().ask_why(tick);
                }
                self.visit_past(id);
            }
        }
        Ok(())
    }

    fn preview(&mut self, id: ClientId, message: &Value) -> Result<(), Problem> {
        let (seat, tick) = (self.seat_of(id)?.seat(), self.game.tick());
        match Preview::parse(message)? {
            Preview::Reachable { unit } => {
                let unit = unit.or_else(|| seat.default_unit(&self.game)).unwrap_or_default();
                self.may_order(seat, &unit)?;
                let cells = self.game.reachable(&unit)?;
                self.clients.send(id, &ServerMessage::Reachable { unit: &unit, tick, cells });
            }
            Preview::Forecast { id: asked, order, from, victim } => {
                let order = order.into_order(|| seat.default_unit(&self.game));
                let (forecast, problem) =
                    match seat.forecast(&mut self.game, &order, from, victim.as_deref()) {
                        Ok(forecast) => (forecast, None),
                        // A target may go out of sight while the question is on its way.
                        Err(error) => (None, Some(error.into())),
                    };
                let answer = ServerMessage::Forecast { id: asked, tick, forecast, problem };
                self.clients.send(id, &answer);
            }
        }
        Ok(())
    }

    fn order(&mut self, id: ClientId, order: Result<OrderRequest, Problem>) -> Result<(), Problem> {
        let seat = self.seat_of(id)?.seat();
        self.give_order(id, order?.into_order(|| seat.default_unit(&self.game)))
    }

    /// Has the dialect read a message. One that names the coming tick also counts as `ready`.
    fn interpret(&mut self, id: ClientId, message: &Value, has_tick: bool) -> Result<(), Problem> {
        let seat =
            self.dialect_seat(id).ok_or_else(|| Problem::bad_message("its `type` is unknown"))?;
        if has_tick {
            self.seat_of(id)?.set_ready();
        }
        self.in_progress()?;
        match Interpreter::new(&mut self.game).read(seat, message).map_err(dialect_failed)? {
            Interpretation::Refused(reason) => Err(Problem::refused(reason)),
            Interpretation::Accepted { orders, note } => {
                if let (Some(client), Some(note)) = (self.clients.get_mut(id), note) {
                    client.add_note(note);
                }
                orders.into_iter().try_for_each(|order| self.give_order(id, order))
            }
        }
    }

    fn give_order(&mut self, id: ClientId, order: Order) -> Result<(), Problem> {
        let taken = self.seat_of(id)?;
        // It counts against the limit even if it is refused for another reason.
        let (seat, within_limit) = (taken.seat(), taken.count_order(&order));
        order.units().iter().try_for_each(|unit| self.may_order(seat, unit))?;
        self.in_progress()?;
        within_limit?;
        Ok(seat.order(&mut self.game, order)?)
    }

    pub(super) fn seat_of(&mut self, id: ClientId) -> Result<&mut TakenSeat, Problem> {
        let name = self.clients.get(id).and_then(Client::seat);
        let taken = name.and_then(|name| self.seats.get_mut(name));
        taken.ok_or_else(no_seat)
    }

    /// Its words are the same whether or not there is such a unit.
    fn may_order(&self, seat: Seat, unit: &str) -> Result<(), Problem> {
        if seat.plays(&self.game, unit) {
            return Ok(());
        }
        Err(Problem::forbidden(format!("this seat has no unit named `{unit}`")))
    }

    /// Changes what a client looks at, and has its frame sent again, in the present or the past.
    fn change_view(&mut self, id: ClientId, change: impl FnOnce(&mut Client)) {
        let Some(client) = self.clients.get_mut(id) else { return };
        change(client);
        client.request_frame(&self.game);
        self.visit_past(id);
    }

    /// Starts on the client's next request about the past, if it has one.
    fn visit_past(&mut self, id: ClientId) {
        let Some(client) = self.clients.get_mut(id) else { return };
        let viewpoint = client.viewpoint();
        let Some(visit) = client.timeline().next_visit(viewpoint, &self.round, &self.game) else {
            return;
        };
        flush_recording(&mut self.game);
        let handle = self.handle.clone();
        self.hub.runtime.spawn(async move {
            let visited = visit.run().await;
            handle.send(move |room| room.past_visited(id, visited));
        });
    }

    fn past_visited(&mut self, id: ClientId, visited: Visited) {
        if let Some(client) = self.clients.get_mut(id) {
            client.finish_visit(visited, self.round.number());
        }
        self.visit_past(id);
    }
}

pub(super) fn no_seat() -> Problem {
    Problem::forbidden("only a client with a seat may do that")
}
