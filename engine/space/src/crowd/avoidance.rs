//! What a traveller does about others before it touches them: it goes round, waits its turn, or gives ground.
//!
//! Two streams that meet in a narrow place would lock, each held by those behind it. So the one that has no
//! right of way gives ground, and word of that is passed back from body to body.

use super::{Manner, Member, summable};
use crate::Vec2;

/// In radii: how far a traveller looks beyond its reach, and the room that it leaves to another.
const FORESIGHT: f64 = 1.5;
const ELBOW_ROOM: f64 = 0.5;
/// Metres aside for each metre ahead: to pass one that goes its way, to dodge any other, and at most.
const PASSING: f64 = 1.0;
const DODGING: f64 = 3.0;
const WIDEST_SWERVE: f64 = 2.0;
/// The most of its pace that it gives up behind another.
const BRAKING: f64 = 0.2;
/// Two that meet keep to the usual side unless they are this share of their width on the other already.
const SIDE_BIAS: f64 = 0.5;
/// Two ways are opposed if the cosine of their angle is below this.
const OPPOSED: f64 = -0.3;
/// How much more it can give ground on each tick, and the least that is worth doing.
const YIELDING_GAINED: f64 = 0.25;
const LEAST_YIELDING: f64 = 0.1;
/// Each of these is for a calm body, and for a wholly frustrated one: how much less it can give ground on
/// each tick, the share that it takes over from the one ahead, and the degrees that it turns away by.
const YIELDING_LOST: [f64; 2] = [0.4, 0.03];
const YIELDING_PASSED_ON: [f64; 2] = [0.8, 1.0];
const YIELDING_ANGLE: [f64; 2] = [155.0, 175.0];

/// The rules of the road, which a coin decides so that they favour nobody.
#[derive(Clone, Copy, Debug)]
pub struct Custom {
    /// 1 if those that meet keep to the right, and else -1.
    hand: f64,
    /// Of two that meet, the one whose goal lies further this way has the right of way.
    favoured: Vec2,
}

impl Custom {
    /// From four random bits.
    pub fn from_bits(bits: u32) -> Self {
        let hand = if bits & 1 == 0 { 1.0 } else { -1.0 };
        // Streams mostly run along an axis or a diagonal, so none of those lies across it.
        Self { hand, favoured: Vec2::along(f64::from(bits >> 1 & 7) * 45.0 + 22.5) }
    }
}

/// How far a member looks beyond where it could get to on this tick.
#[inline]
pub(super) fn foresight(member: &Member) -> f64 {
    if member.manner == Manner::Travelling { member.radius * FORESIGHT } else { 0.0 }
}

/// The room that two travellers leave between them, so that a crush does not bring them to a halt.
#[inline]
pub(super) fn elbow_room(a: &Member, b: &Member) -> f64 {
    ELBOW_ROOM * a.radius.min(b.radius)
}

/// Whether `other`, whose centre is so far off, stands at or beyond the goal of `own`.
#[inline]
pub(super) fn is_at_goal(own: &Member, other: &Member, distance: f64) -> bool {
    own.distance_left <= distance + other.radius
}

fn by_frustration([calm, stuck]: [f64; 2], member: &Member) -> f64 {
    calm + (stuck - calm) * member.frustration
}

/// How one traveller changes its move.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Swerve {
    /// How far it goes to the right, for each metre ahead.
    aside: f64,
    /// The share of its pace that it gives up.
    braking: f64,
    /// How much it is asked to give ground.
    pressed: f64,
}

impl Swerve {
    #[inline]
    pub fn mind(&mut self, own: &Member, other: &Member, custom: Custom) {
        let line = other.at - own.at;
        if own.manner != Manner::Travelling || own.wish.dot(line) <= 0.0 {
            return;
        }
        // In a march, most of those ahead keep the same pace, at a distance.
        let (spare, change) =
            (own.radius + other.radius + elbow_room(own, other), other.last_move - own.wish);
        let keeps_pace =
            change.dot(change) < 1e-6 && (other.wish - own.wish).dot(other.wish - own.wish) < 1e-6;
        if keeps_pace && other.yielding == 0.0 && line.dot(line) > spare * spare {
            return;
        }
        let (distance, pace, hand) = (line.length(), own.wish.length(), custom.hand);
        if is_at_goal(own, other, distance) {
            return;
        }
        let (ahead, touching) = (own.wish * pace.recip(), own.radius + other.radius);
        let (gap, offset) = (distance - touching, ahead.cross(line));
        let (is_in_lane, travels) =
            (offset.abs() < touching + elbow_room(own, other), other.manner == Manner::Travelling);
        let their_way = other.wish.unit().unwrap_or_default();
        let likeness = their_way.dot(ahead);
        let is_behind = travels && likeness > 0.0 && (ahead + their_way).dot(line) > 0.0;
        if is_behind {
            self.pressed =
                self.pressed.max(other.yielding * by_frustration(YIELDING_PASSED_ON, own));
        } else if travels
            && is_in_lane
            && likeness < OPPOSED
            && (other.goal - own.goal).dot(custom.favoured) > 0.0
        {
            let is_held =
                gap < own.radius + elbow_room(own, other) && own.last_move.dot(ahead) < 0.5 * pace;
            self.pressed = self.pressed.max(f64::from(is_held || own.yielding > 0.0));
        }
        if !is_in_lane {
            return;
        }
        // One that can push another aside minds it less.
        let total = own.lightness + other.lightness;
        let share = if total > 0.0 { (2.0 * own.lightness / total).clamp(0.1, 1.0) } else { 1.0 };
        let sight = own.reach + other.reach + foresight(own) + foresight(other);
        let urgency = share * (1.0 - gap / sight).max(0.0);
        if is_behind {
            let toward = line * distance.recip();
            let room = (gap - elbow_room(own, other)).max(0.0) / 2.0
                + other.last_move.dot(toward).max(0.0);
            let excess = (1.0 - room / own.wish.dot(toward)).max(0.0);
            self.braking = self.braking.max(share * excess * BRAKING);
            let away = if offset == 0.0 { hand } else { -offset.signum() };
            self.aside += summable(away * urgency * excess * PASSING);
        } else if !travels || likeness <= 0.0 {
            // Those that meet all give way to one side, which sorts them into lanes.
            let bias = if travels { SIDE_BIAS * touching } else { 1e-6 };
            let away = if offset * hand < bias { hand } else { -hand };
            let overlap = 1.0 + away * offset / (touching + elbow_room(own, other));
            self.aside += summable(away * urgency * overlap * DODGING);
        }
    }

    #[inline]
    pub fn is_any(&self) -> bool {
        self.aside != 0.0 || self.braking != 0.0 || self.pressed != 0.0
    }

    #[inline]
    pub fn apply(&self, member: &mut Member, custom: Custom) {
        if !self.is_any() && member.yielding == 0.0 {
            return;
        }
        let pressed = if self.pressed < LEAST_YIELDING { 0.0 } else { self.pressed };
        member.yielding = pressed.clamp(
            member.yielding - by_frustration(YIELDING_LOST, member),
            member.yielding + YIELDING_GAINED,
        );
        let calm = 1.0 - member.yielding;
        let aside = self.aside.clamp(-WIDEST_SWERVE, WIDEST_SWERVE) * calm;
        let share = (1.0 - self.braking * calm) / (1.0 + aside * aside).sqrt();
        member.wish = (member.wish + member.wish.right() * aside) * share;
        if member.yielding > 0.0 {
            let degrees = member.yielding * by_frustration(YIELDING_ANGLE, member);
            member.wish = member.wish.turned(custom.hand * degrees.to_radians());
        }
    }
}
