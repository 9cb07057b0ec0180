//! Which seats of a match are taken, by whom, and which of them the next tick waits for.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use quarrel_host::internal::{self, HeldOrders, Intervention, Seat, SeatInfo, intervene};
use quarrel_host::{Match, Order};

use super::party::Party;
use crate::net::link::ClientId;
use crate::protocol::SeatStatus;
use crate::{Mode, Problem};

/// What one seat's orders for one tick may come to, as JSON.
const ORDER_BYTES: usize = 256 << 10;
/// A player whose connection is lost is waited for this long.
const GRACE: Duration = Duration::from_secs(5);

pub struct Seats {
    /// Those that a status lists.
    listed: Vec<SeatInfo>,
    taken: BTreeMap<String, TakenSeat>,
    /// Each reserved seat has had its player, all at once.
    has_gathered: bool,
}

pub struct TakenSeat {
    seat: Seat,
    holder: Holder,
    ready: bool,
    party: Party,
    /// Of its orders for the next tick.
    order_bytes: usize,
    held_orders: HeldOrders,
    by_admin: bool,
    wants_rematch: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Connected(ClientId),
    LostAt(Instant),
}

impl TakenSeat {
    pub fn seat(&self) -> Seat {
        self.seat
    }

    pub fn client(&self) -> Option<ClientId> {
        match self.holder {
            Holder::Connected(id) => Some(id),
            Holder::LostAt(_) => None,
        }
    }

    /// Gives it to a client, and returns any other client that had it.
    pub fn hand_to(&mut self, id: ClientId) -> Option<ClientId> {
        let other = self.client().filter(|&other| other != id);
        self.holder = Holder::Connected(id);
        other
    }

    /// If that client has it, it is kept for them to connect again.
    pub fn disconnect(&mut self, id: ClientId) {
        if self.holder == Holder::Connected(id) {
            self.holder = Holder::LostAt(Instant::now());
        }
    }

    pub fn set_ready(&mut self) {
        self.ready = true;
    }

    fn has_left(&self) -> bool {
        matches!(self.holder, Holder::LostAt(lost) if lost.elapsed() >= GRACE)
    }

    pub fn held_orders(&mut self) -> &mut HeldOrders {
        &mut self.held_orders
    }

    pub fn set_by_admin(&mut self, by_admin: bool) {
        self.by_admin = by_admin;
    }

    pub fn ask_for_rematch(&mut self) {
        self.wants_rematch = true;
    }

    pub fn party(&mut self) -> &mut Party {
        &mut self.party
    }

    /// Counts an order against the limit for a tick, and refuses it past that.
    pub fn count_order(&mut self, order: &Order) -> Result<(), Problem> {
        self.order_bytes += serde_json::to_vec(order).map_err(Problem::bad_message)?.len();
        if self.order_bytes > ORDER_BYTES {
            return Err(Problem::refused(format!(
                "the limit is {ORDER_BYTES} bytes of orders a tick"
            )));
        }
        Ok(())
    }
}

impl Seats {
    pub fn new(game: &Match) -> Self {
        Self { listed: internal::seats(game), taken: BTreeMap::new(), has_gathered: false }
    }

    pub fn any_taken(&self) -> bool {
        !self.taken.is_empty()
    }

    pub fn taken_names(&self) -> Vec<String> {
        self.taken.keys().cloned().collect()
    }

    pub fn parties(&mut self) -> impl Iterator<Item = &mut Party> {
        self.taken.values_mut().map(TakenSeat::party)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut TakenSeat> {
        self.taken.values_mut()
    }

    /// Whether a rematch has been asked for, and by every connected seat that `has_say`.
    pub fn agree_on_rematch(&self, has_say: impl Fn(&str) -> bool) -> bool {
        let voters = self.taken.iter().filter(|(name, it)| it.client().is_some() && has_say(name));
        let mut wishes = voters.map(|(_, taken)| taken.wants_rematch).peekable();
        wishes.peek().is_some() && wishes.all(|wants| wants)
    }

    pub fn forget_rematch(&mut self) {
        self.all_mut().for_each(|taken| taken.wants_rematch = false);
    }

    pub fn get(&self, name: &str) -> Option<&TakenSeat> {
        self.taken.get(name)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut TakenSeat> {
        self.taken.get_mut(name)
    }

    /// The seat of this name, unless it shares units with one that is taken.
    pub fn find_free(&self, name: &str, game: &Match) -> Result<Seat, Problem> {
        let seat = Seat::named(game, name)?;
        match self.taken.iter().find(|(_, taken)| taken.seat.overlaps(seat, game)) {
            Some((other, _)) => {
                Err(Problem::refused(format!("`{name}` overlaps `{other}`, which is taken")))
            }
            None => Ok(seat),
        }
    }

    /// Notes that a client has a seat that [`find_free`](Self::find_free) gave.
    pub fn take(&mut self, name: &str, seat: Seat, id: ClientId, party: Party, game: &Match) {
        let taken = TakenSeat {
            seat,
            holder: Holder::Connected(id),
            ready: false,
            party,
            order_bytes: 0,
            held_orders: HeldOrders::new(seat),
            by_admin: false,
            wants_rematch: false,
        };
        self.taken.insert(name.into(), taken);
        if !self.listed.iter().any(|listed| listed.name == name) {
            self.listed.push(seat.info(game));
        }
    }

    /// Gives a seat back to its brains.
    pub fn release(&mut self, name: &str, game: &mut Match) {
        if self.taken.remove(name).is_some() {
            // It fails only once the match has ended, when no brain is called anyway.
            _ = intervene(game, Intervention::Hold { seat: name.into(), held: false });
        }
    }

    pub fn after_tick(&mut self, mode: Mode, game: &Match) {
        // Scripts may spawn teams and units as the match starts.
        if game.tick() == 1 {
            self.listed = internal::seats(game);
        }
        // What was said between two turns was meant for the last one.
        let is_new_turn = game.tick() > 1 && internal::open_turn(game) == Some(game.tick());
        for taken in self.taken.values_mut() {
            // Where a side's turn is several seats', one that is ready stays so until the others are.
            taken.ready &= mode != Mode::Lockstep && !is_new_turn && taken.seat.has_turn(game);
            taken.order_bytes = 0;
        }
    }

    /// Once everyone has come, a lost connection holds up the first turn no more than any other.
    pub fn note_arrivals(&mut self, reserved: &[String], game: &Match) {
        self.has_gathered |= self.absent(reserved, game).is_empty();
    }

    /// Those of `reserved` that have no player.
    pub fn absent<'a>(&self, reserved: &'a [String], game: &Match) -> Vec<&'a String> {
        let is_empty = |name: &&String| match self.get(name) {
            Some(taken) => taken.client().is_none() && !self.has_gathered,
            None => Seat::named(game, name).is_ok(),
        };
        reserved.iter().filter(is_empty).collect()
    }

    /// Those that have yet to say that they are ready, if the mode asks that of the next tick.
    pub fn undecided(&self, mode: Mode, game: &Match) -> Vec<&String> {
        let by_sides = mode == Mode::Turns && internal::takes_turns(game.content());
        let asks = match mode {
            Mode::RealTime => false,
            Mode::Turns if by_sides => game.awaits_orders(),
            Mode::Turns => game.tick().is_multiple_of(game.content().ticks_per_turn()),
            Mode::Lockstep => true,
        };
        let is_passed_over = |taken: &TakenSeat| match mode {
            Mode::Turns => self.loses_turns(taken),
            _ => taken.has_left(),
        };
        let is_awaited = |taken: &TakenSeat| match by_sides {
            true => self.holds_up_turn(taken, game),
            false => !is_passed_over(taken) && !taken.ready && taken.seat.is_in_play(game),
        };
        let waited_for = self.taken.iter().filter(|(_, taken)| asks && is_awaited(taken));
        waited_for.map(|(name, _)| name).collect()
    }

    /// Whether the turn is of any seat that is taken.
    pub fn have_turn(&self, game: &Match) -> bool {
        self.taken.values().any(|taken| taken.seat.has_turn(game))
    }

    /// Whether any seat whose turn it is has yet to end it.
    pub fn hold_up_turn(&self, game: &Match) -> bool {
        self.taken.values().any(|taken| self.holds_up_turn(taken, game))
    }

    fn holds_up_turn(&self, taken: &TakenSeat, game: &Match) -> bool {
        !taken.ready && taken.seat.has_turn(game) && !self.loses_turns(taken)
    }

    /// One that has left loses its turns only while somebody else would have to wait.
    fn loses_turns(&self, taken: &TakenSeat) -> bool {
        taken.has_left() && self.taken.values().any(|other| other.client().is_some())
    }

    pub fn statuses(&self) -> Vec<SeatStatus> {
        let status = |seat: &SeatInfo| {
            let taken = self.get(&seat.name);
            SeatStatus {
                seat: SeatInfo { held: taken.is_some(), ..seat.clone() },
                connected: taken.is_some_and(|taken| taken.client().is_some()),
                by_admin: taken.is_some_and(|taken| taken.by_admin),
                wants_rematch: taken.is_some_and(|taken| taken.wants_rematch),
            }
        };
        self.listed.iter().map(status).collect()
    }
}
