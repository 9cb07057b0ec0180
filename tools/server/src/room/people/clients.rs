//! The connections of a room, and sending to many of them at once.

use std::collections::BTreeMap;

use quarrel_host::{Event, Match};

use super::client::Client;
use crate::Problem;
use crate::net::link::ClientId;
use crate::protocol::ServerMessage;

#[derive(Default)]
pub struct Clients(BTreeMap<ClientId, Client>);

impl Clients {
    pub fn insert(&mut self, id: ClientId, client: Client) {
        self.0.insert(id, client);
    }

    pub fn remove(&mut self, id: ClientId) -> Option<Client> {
        self.0.remove(&id)
    }

    pub fn get(&self, id: ClientId) -> Option<&Client> {
        self.0.get(&id)
    }

    pub fn get_mut(&mut self, id: ClientId) -> Option<&mut Client> {
        self.0.get_mut(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ids(&self) -> Vec<ClientId> {
        self.0.keys().copied().collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &Client> {
        self.0.values()
    }

    pub fn seated(&self) -> impl Iterator<Item = &Client> {
        self.all().filter(|client| client.seat().is_some())
    }

    /// Those that are sent the server's own messages.
    pub fn viewers(&self, game: &Match) -> impl Iterator<Item = &Client> {
        self.all().filter(|client| client.is_viewer(game))
    }

    /// One that has more than `most` bytes waiting to be sent.
    pub fn with_backlog_over(&self, most: usize) -> Option<ClientId> {
        self.0.iter().find(|(_, client)| client.outbox().backlog() > most).map(|(&id, _)| id)
    }

    /// Sends nothing if the client has gone.
    pub fn send(&self, id: ClientId, message: &ServerMessage<'_>) {
        if let Some(client) = self.get(id) {
            client.outbox().send(message);
        }
    }

    pub fn send_problem(&self, id: ClientId, problem: &Problem) {
        self.send(id, &ServerMessage::Error(problem));
    }

    /// The world has changed, so each is to get a new frame.
    pub fn owe_frames(&mut self) {
        self.0.values_mut().for_each(Client::owe_frame);
    }

    /// Sends a frame to each that is owed one. `events` are those of a tick that has just been played.
    pub fn send_frames(&mut self, game: &Match, events: Option<&[Event]>, open_to_guests: bool) {
        let mut made = BTreeMap::new();
        for client in self.0.values_mut() {
            if !client.claim_frame(game, open_to_guests) {
                continue;
            }
            let frame = made.entry(client.viewpoint());
            match frame.or_insert_with_key(|viewpoint| viewpoint.frame(game, events, false)) {
                Ok(frame) => client.outbox().send_text(frame.clone()),
                Err(problem) => client.outbox().send_problem(problem),
            }
        }
    }

    /// Tells those who get no live frames how far the match has come.
    pub fn tell_those_in_the_past(&mut self, tick: u32) {
        for client in self.0.values_mut() {
            if client.timeline().is_in_past() && !client.outbox().is_behind() {
                client.outbox().send(&ServerMessage::Played { tick });
            }
        }
    }

    /// Sends reloaded content to those in the present. The others get it when they come back.
    pub fn send_content(&mut self, game: &Match, old_hash: &str) {
        let text = ServerMessage::content(game).to_text();
        for client in self.0.values_mut() {
            if client.timeline().is_in_past() {
                client.timeline().miss_content(old_hash);
            } else if client.is_viewer(game) {
                client.outbox().send_text(text.clone());
            }
        }
    }
}
