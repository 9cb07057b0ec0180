//! The orders that a room holds for people, and keeping their clients told of those.

use axum::extract::ws::Utf8Bytes;
use quarrel_host::Match;
use quarrel_host::internal::{HeldOrders, Inspected, Way};

use super::client::Client;
use crate::Problem;
use crate::net::link::ClientId;
use crate::protocol::{OrderRequest, Planning, ServerMessage};
use crate::room::Room;
use crate::room::requests::no_seat;
use crate::tokens::Role;

/// What a client that commands a seat has been told.
#[derive(Default)]
pub struct Briefing {
    /// The unit whose abilities it shows.
    unit: Option<String>,
    /// Its last `pending` and `commanded` messages.
    sent: [Utf8Bytes; 2],
    is_current: bool,
}

impl Briefing {
    pub fn outdate(&mut self) {
        self.is_current = false;
    }
}

impl Room {
    pub(in crate::room) fn plan(
        &mut self,
        id: ClientId,
        role: &Role,
        message: Planning,
    ) -> Result<(), Problem> {
        match message {
            Planning::Rematch => return self.ask_for_rematch(id, role),
            Planning::Check { id: asked, order } => {
                let seat = self.seat_of(id)?.seat();
                let order = order.into_order(|| seat.default_unit(&self.game));
                let (held_orders, game) = self.held_orders_of(id)?;
                let findings = held_orders.check(game, &order)?;
                self.clients.send(id, &ServerMessage::Verdict { id: asked, findings });
                return Ok(());
            }
            Planning::Intend { id: asked, orders, way } => self.intend(id, asked, orders, way)?,
            Planning::Withdraw { held } => self.seat_of(id)?.held_orders().withdraw(held),
            Planning::Command { unit } => {
                self.seat_of(id)?;
                if let Some(client) = self.clients.get_mut(id) {
                    client.briefing().get_or_insert_default().unit = unit;
                }
            }
        }
        if let Some(briefing) = self.clients.get_mut(id).and_then(|it| it.briefing().as_mut()) {
            briefing.outdate();
        }
        Ok(())
    }

    fn intend(
        &mut self,
        id: ClientId,
        asked: Option<u32>,
        requests: Vec<OrderRequest>,
        way: Option<Way>,
    ) -> Result<(), Problem> {
        let seat = self.seat_of(id)?.seat();
        self.in_progress()?;
        let orders = requests.into_iter().map(|it| it.into_order(|| seat.default_unit(&self.game)));
        let orders = Vec::from_iter(orders);
        for order in &orders {
            self.seat_of(id)?.count_order(order)?;
        }
        let (held_orders, game) = self.held_orders_of(id)?;
        let findings = held_orders.add(game, &orders, way)?;
        self.clients.send(id, &ServerMessage::Verdict { id: asked, findings });
        Ok(())
    }

    fn held_orders_of(&mut self, id: ClientId) -> Result<(&mut HeldOrders, &mut Match), Problem> {
        let name = self.clients.get(id).and_then(Client::seat);
        let taken = name.and_then(|name| self.seats.get_mut(name)).ok_or_else(no_seat)?;
        Ok((taken.held_orders(), &mut self.game))
    }

    /// Gives the match each held order whose time has come, and reports those that have become impossible.
    pub(in crate::room) fn hand_over_orders(&mut self) {
        for taken in self.seats.all_mut() {
            let findings = taken.held_orders().hand_over(&mut self.game);
            let client = taken.client().and_then(|id| self.clients.get_mut(id));
            if let Some(client) = client.filter(|_| !findings.is_empty()) {
                client.briefing().iter_mut().for_each(Briefing::outdate);
                client.outbox().send(&ServerMessage::Verdict { id: None, findings });
            }
        }
    }

    /// Sends each client that commands a seat whatever has changed of its orders and its unit.
    pub(in crate::room) fn send_briefings(&mut self) {
        for taken in self.seats.all_mut() {
            let Some(client) = taken.client().and_then(|id| self.clients.get_mut(id)) else {
                continue;
            };
            let is_due = |briefing: &mut Briefing| !briefing.is_current;
            if client.outbox().is_behind() {
                continue;
            }
            let Some(mut briefing) = client.briefing().take_if(is_due) else { continue };
            let inspect = |unit| Inspected::of(&self.game, unit, Some(taken.seat())).map(Box::new);
            let unit = briefing.unit.as_deref().and_then(inspect);
            let orders = taken.held_orders().list(&self.game);
            let messages = [ServerMessage::Pending { orders }, ServerMessage::Commanded { unit }];
            for (text, sent) in messages.iter().map(ServerMessage::to_text).zip(&mut briefing.sent)
            {
                if text != *sent {
                    client.outbox().send_text(text.clone());
                    *sent = text;
                }
            }
            *client.briefing() = Some(Briefing { is_current: true, ..briefing });
        }
    }
}
