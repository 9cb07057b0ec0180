//! What a traveller does about others before it touches them: it goes round, or waits its turn.

use super::{Manner, Member, summable};

fn knob(name: &str, default: f64) -> f64 {
    thread_local! { static K: std::cell::RefCell<std::collections::BTreeMap<String, f64>> = Default::default(); }
    K.with(|k| {
        let mut k = k.borrow_mut();
        if let Some(v) = k.get(name) {
            return *v;
        }
        let v = std::env::var(name).ok().and_then(|it| it.parse().ok()).unwrap_or(default);
        k.insert(name.into(), v);
        v
    })
}

/// How far a member looks beyond where it could get to on this tick.
#[inline]
pub(super) fn foresight(member: &Member) -> f64 {
    if member.manner == Manner::Travelling { member.radius * knob("K_SEE", 1.0) } else { 0.0 }
}

/// The room that two travellers leave between them, so that small errors never bring them to a halt.
#[inline]
pub(super) fn elbow_room(a: &Member, b: &Member) -> f64 {
    knob("K_PAD", 0.2) * a.radius.min(b.radius)
}

/// Whether `other`, whose centre is so far off, stands at or beyond the goal of `own`.
#[inline]
pub(super) fn is_at_goal(own: &Member, other: &Member, distance: f64) -> bool {
    own.distance_left <= distance + other.radius
}

/// How one traveller changes its move.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Swerve {
    /// How far it goes to the right, for each metre ahead.
    aside: f64,
    /// The share of its pace that it gives up.
    braking: f64,
}

impl Swerve {
    #[inline]
    pub fn mind(&mut self, own: &Member, other: &Member, hand: f64) {
        let line = other.at - own.at;
        if own.manner != Manner::Travelling || own.wish.dot(line) <= 0.0 {
            return;
        }
        let (distance, pace) = (line.length(), own.wish.length());
        let (ahead, touching) = (own.wish * pace.recip(), own.radius + other.radius);
        let (gap, offset) = (distance - touching, ahead.cross(line));
        if offset.abs() >= touching + elbow_room(own, other) || is_at_goal(own, other, distance) {
            return;
        }
        // One that can push another aside minds it less.
        let total = own.lightness + other.lightness;
        let share = if total > 0.0 { (2.0 * own.lightness / total).clamp(0.1, 1.0) } else { 1.0 };
        let sight = own.reach + other.reach + foresight(own) + foresight(other);
        let urgency = share * (1.0 - gap / sight).max(0.0);
        let along = other.wish.dot(ahead);
        if along > 0.0 && other.manner == Manner::Travelling {
            // Of two that go the same way, the one behind waits.
            if (own.wish + other.wish).dot(line) > 0.0 {
                let toward = line * distance.recip();
                let room = (gap - elbow_room(own, other)).max(0.0) * knob("K_GAP", 0.5)
                    + other.last_move.dot(toward).max(0.0);
                let excess = (1.0 - room / own.wish.dot(toward)).max(0.0);
                self.braking = self.braking.max(share * excess * knob("K_BRAKE", 0.7));
                let away = if offset == 0.0 { hand } else { -offset.signum() };
                self.aside += summable(away * urgency * excess * knob("K_PASS", 0.5));
            }
            return;
        }
        // Those that meet all give way to one side, which sorts them into lanes.
        let bias = if along < 0.0 { knob("K_BIAS", 0.5) * touching } else { 1e-6 };
        let away = if offset * hand < bias { hand } else { -hand };
        let overlap = 1.0 + away * offset / (touching + elbow_room(own, other));
        self.aside += summable(away * urgency * overlap * knob("K_TURN", 1.5));
    }

    #[inline]
    pub fn is_any(&self) -> bool {
        self.aside != 0.0 || self.braking != 0.0
    }

    #[inline]
    pub fn apply(&self, member: &mut Member) {
        if self.is_any() {
            let most = knob("K_MOST", 2.0);
            let aside = self.aside.clamp(-most, most);
            let share = (1.0 - self.braking) / (1.0 + aside * aside).sqrt();
            member.wish = (member.wish + member.wish.right() * aside) * share;
        }
    }
}
