//! Fitting a unit's statuses to reloaded rules. Each keeps its fraction of a duration that changes.

use quarrel_rules::Value;

use super::status_mut;
use crate::ability::numbers;
use crate::world::Fitter;
use crate::{Cause, UnitId, UseContext, World};

pub(in crate::units) fn fit(fitter: &mut Fitter<'_>, new: &mut World, id: UnitId) {
    let old = fitter.old;
    let read = |world: &World, cause: Cause, value: &Option<Value>| {
        let context = UseContext { cause, target: Some(id), ..UseContext::default() };
        numbers::peek(world, value.as_ref()?, &context)
    };
    for was in old[id].extras().statuses.iter() {
        let serial = was.serial;
        let Some(now) = new[id].extras().statuses.get(serial) else { continue };
        let (before, after) = (&old.rules[was.status], &new.rules[now.status]);
        let duration = read(new, now.cause, &after.duration);
        let interval = read(new, now.cause, &after.interval);
        let until = match now.until {
            Some(until) => {
                let durations = read(old, was.cause, &before.duration).zip(duration);
                Some(fitter.deadline(|| format!("status {serial}"), until, durations))
            }
            None if before.duration.is_some() || now.tied_to.is_some() => None,
            None => duration.map(|duration| fitter.end_from_now(duration)),
        };
        let pulse = match now.pulse {
            _ if after.interval.is_none() => None,
            Some(pulse) => {
                let intervals = read(old, was.cause, &before.interval).zip(interval);
                Some(fitter.deadline(|| format!("status {serial} interval"), pulse, intervals))
            }
            None => Some(fitter.end_from_now(interval.unwrap_or_default())),
        };
        if let Some(status) = status_mut(&mut new.units, id, serial) {
            (status.until, status.pulse) = (until, pulse);
        }
    }
}
