//! Fitting areas to reloaded rules. Each takes the new size, and its waits keep their fraction.

use quarrel_rules::{Adjusted, Delivery, Fixed, Value};

use super::Definition;
use crate::World;
use crate::world::{Fitter, number_of};

pub(in crate::delivery) fn fit(fitter: &mut Fitter<'_>, new: &mut World) {
    let old = fitter.old;
    for (index, was) in old.areas.0.iter().enumerate() {
        // One of its numbers, before and after.
        let both = |adjusted, of: fn(&Definition) -> Option<&Value>| {
            let [before, after] = [old, &*new].map(|world| {
                let context = &world.areas.0[index].context;
                number_of(world, context, adjusted, |ability| match &ability.delivery {
                    Delivery::Area(area) => of(area),
                    _ => None,
                })
            });
            before.zip(after)
        };
        let radii = both(Some(Adjusted::Radius), |area| Some(&area.radius));
        let fuses = both(None, |area| area.fuse.as_ref());
        let intervals = both(None, |area| area.interval.as_ref());
        let durations = both(None, |area| area.duration.as_ref());
        let changed =
            |pair: Option<(Fixed, Fixed)>| pair.filter(|(a, b)| a != b).map(|(_, after)| after);
        let (area, key) = (&mut new.areas.0[index], |part| format!("area {} {part}", was.serial));
        area.radius = changed(radii).unwrap_or(was.radius).max(Fixed::ZERO);
        area.interval = changed(intervals).map(|ticks| ticks.count().max(1)).or(was.interval);
        let waits = if was.struck { intervals } else { fuses };
        area.strikes_on = was.strikes_on.map(|tick| fitter.deadline(|| key("strike"), tick, waits));
        area.until = match (was.struck, area.strikes_on.zip(was.strikes_on)) {
            (false, Some((first, first_was))) => {
                let lasts = changed(durations).map(|ticks| ticks.count().saturating_sub(1));
                first.saturating_add(lasts.unwrap_or(was.until.saturating_sub(first_was)))
            }
            _ => fitter.deadline(|| key("end"), was.until, durations),
        };
    }
}
