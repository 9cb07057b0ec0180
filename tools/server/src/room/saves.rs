//! Loading the characters of a seat when it is taken, and saving them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use quarrel_host::serving::{Character, Intervention, Seat};
use serde_json::json;

use super::Room;
use crate::Problem;
use crate::characters::Lease;
use crate::net::link::ClientId;

const SAVE_EVERY: Duration = Duration::from_secs(5);

/// The characters that a seat plays.
#[derive(Default)]
pub struct Party {
    members: Vec<Member>,
    /// Tells the answer to its own request from that to an earlier party's.
    loading: Option<u64>,
}

struct Member {
    unit: String,
    lease: Lease,
    /// As it was last loaded or saved.
    saved: Option<Character>,
}

impl Party {
    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }
}

impl Room {
    pub(super) fn gather_party(&self, name: &str, seat: Seat) -> Result<Party, Problem> {
        static REQUESTS: AtomicU64 = AtomicU64::new(0);
        let (Some(store), Some(pack)) =
            (&self.hub.characters, Character::game(self.game.content()))
        else {
            return Ok(Party::default());
        };
        let member = |unit: String| {
            let character = self.spec.characters.get(&unit).unwrap_or(&unit).clone();
            Ok(Member { lease: store.lease((pack.clone(), character))?, unit, saved: None })
        };
        let members = seat.named_units(&self.game).into_iter().map(member);
        let members: Vec<_> = members.collect::<Result<_, Problem>>()?;
        let (door, name) = (self.door.clone(), name.to_owned());
        let request = REQUESTS.fetch_add(1, Ordering::Relaxed);
        let keys = members.iter().map(|member| member.lease.key.clone()).collect();
        store.load(keys, move |found| door.send(move |room| room.embody(&name, request, found)));
        Ok(Party { members, loading: Some(request) })
    }

    fn embody(&mut self, name: &str, request: u64, found: Result<Vec<Option<Character>>, Problem>) {
        let taken = self.taken.get_mut(name).filter(|taken| taken.party.loading == Some(request));
        let Some(taken) = taken else { return };
        let members = std::mem::take(&mut taken.party).members;
        let found = match found {
            Ok(found) => found,
            // Playing on would save a new character over the one that cannot be read.
            Err(problem) => {
                tracing::error!(%problem);
                let client = taken.client;
                self.release(name);
                return client
                    .into_iter()
                    .for_each(|id| self.unseat(id, Problem::new("unavailable", &problem)));
            }
        };
        for (member, saved) in members.into_iter().zip(found) {
            let embody = |character| Intervention::Embody { unit: member.unit.clone(), character };
            // A unit that is already dead does not become the character, so it is not saved as it.
            if saved.clone().is_none_or(|it| self.game.intervene(embody(it)).is_ok()) {
                taken.party.members.push(Member { saved, ..member });
            }
        }
        self.refresh();
    }

    /// Saves a seat's characters, and tells `asker` once they are on disk.
    pub(super) fn save_party(&mut self, name: &str, asker: Option<ClientId>) {
        let Some((store, taken)) = self.hub.characters.as_ref().zip(self.taken.get_mut(name))
        else {
            return;
        };
        let (is_loading, mut all) = (taken.party.is_loading(), Vec::new());
        for member in taken.party.members.iter_mut().filter(|_| !is_loading) {
            if let Ok(now) = Character::of(&self.game, &member.unit, member.saved.as_ref()) {
                all.push((member.lease.key.clone(), member.saved.insert(now).clone()));
            }
        }
        if all.is_empty() && asker.is_none() {
            return;
        }
        let names: Vec<_> = all.iter().map(|((_, name), _)| name.clone()).collect();
        let door = self.door.clone();
        store.save(all, move |result| {
            let answer = match result.inspect_err(|problem| tracing::error!(%problem)) {
                Ok(()) => json!({ "type": "saved", "characters": names }),
                Err(problem) => problem.to_json(),
            };
            asker.inspect(|&id| door.send(move |room| room.answer(id, &answer)));
        });
    }

    pub(super) fn save_characters(&mut self) {
        self.saved = Instant::now();
        Vec::from_iter(self.taken.keys().cloned()).iter().for_each(|it| self.save_party(it, None));
    }

    pub(super) fn save_now_and_then(&mut self) {
        if self.saved.elapsed() >= SAVE_EVERY && !self.is_over() {
            self.save_characters();
        }
    }
}
