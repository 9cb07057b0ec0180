//! The physics stage: bodies on the plane turn, speed up and move.

use quarrel_rules::{Fixed, Steady};
use quarrel_space::{Glide, Vec2};

use super::Play;
use crate::event::fields;
use crate::world::{compass, turn_between};
use crate::{Cause, EventKind, UnitId};

impl Play<'_> {
    #[inline(never)]
    pub(super) fn run_physics(&mut self) {
        if self.world.plane().is_none() {
            return;
        }
        for index in 0..self.world.living.len() {
            let id = self.world.living[index];
            let unit = &self.world[id];
            let body = &self.rules[unit.kind].body;
            let inert = body.speed.is_none() && body.turn.is_none() && body.mounts.is_empty();
            // A reload may take the speed from a body that is still moving.
            if unit.alive
                && unit
                    .detail()
                    .motion
                    .as_ref()
                    .is_some_and(|motion| !inert || motion.drive != Fixed::ZERO)
            {
                self.drive(id);
                self.settle();
            }
        }
    }

    #[inline(never)]
    fn drive(&mut self, id: UnitId) {
        let (rate, unit) = (self.rules.game.ticks_per_second, &mut self.world[id]);
        let (body, Some(mut motion)) =
            (&self.rules[unit.kind].body, unit.detail_mut().motion.take())
        else {
            return;
        };
        let read = |value: &Option<Steady>| {
            value.as_ref().map(|value| value.of_unit(|stat| unit.stat(stat)))
        };
        let each_tick =
            |value| read(value).and_then(|each_second| each_second.scaled(Fixed::ONE, rate));
        // A limit rounds up, so that a change which should take n ticks does not take one more.
        let limited = |change: Fixed, most: &Option<Steady>| match read(most) {
            Some(most) => {
                let most = -(-most.abs()).scaled(Fixed::ONE, rate).unwrap_or_default();
                change.clamp(-most, most)
            }
            None => change,
        };
        for (name, mount) in &body.mounts {
            let turned = |bearing| {
                compass(
                    bearing
                        + limited(turn_between(bearing, unit.stat(mount.aim)), &mount.turn_rate),
                )
            };
            match motion.mounts.get_mut(name) {
                Some(stored) => *stored = turned(*stored),
                None => _ = motion.mounts.insert(name.clone(), turned(motion.heading)),
            }
        }
        let wanted = read(&body.speed).unwrap_or_default();
        motion.heading =
            compass(motion.heading + compass(each_tick(&body.turn).unwrap_or_default()));
        motion.drive += limited(wanted - motion.drive, &body.acceleration);

        let (from, stride) = (unit.at, motion.drive.to_f64() / rate.to_f64());
        let Glide { to, met } = match motion.drive == Fixed::ZERO {
            true => Glide { to: from, met: None },
            false => {
                self.world.glide(id, Vec2::along(motion.heading.to_f64()) * stride, true, |_| true)
            }
        };
        motion.speed = motion.drive;
        if met.is_some() {
            // It keeps only the share of its speed that runs along what it has met.
            let share = ((Vec2::from(to) - from.into()).length() / stride.abs()).min(1.0);
            let share = Fixed::from_f64(share).unwrap_or_default();
            let most = wanted.abs().max(motion.drive.abs()) * share;
            (motion.speed, motion.drive) = (motion.drive * share, motion.drive.clamp(-most, most));
        }
        let collided = !std::mem::replace(&mut motion.touching, met.is_some());
        self.world[id].detail_mut().motion = Some(motion);
        let cause = self.own_cause(id, &Cause::default());
        self.glide_to(id, to, "drive", &cause);
        if let Some(other) = met.filter(|_| collided) {
            self.emit(EventKind::Stopped, Some(id), |_| {
                let by = if other.is_some() { "unit" } else { "wall" };
                fields!["unit" = id, "at" = to, "reason" = "drive", "by" = by, "other" = other]
            });
        }
    }
}
