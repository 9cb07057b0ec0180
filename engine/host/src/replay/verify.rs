//! Playing a recording again, and naming the first thing that differs.

use serde_json::Value;

use super::ticks::TickReader;
use super::{Replay, SIMULATION_VERSION};
use crate::game::snapshot_diff::first_difference;
use crate::{Error, Event, Match};

impl Replay {
    /// Simulates all of it again, and compares every event, hash and snapshot. It is an
    /// [`Error::Diverged`] if one differs, and an error too on another [`SIMULATION_VERSION`].
    pub fn verify(&self) -> Result<(), Error> {
        let (version, engine) = (self.simulation_version(), &self.index().header.engine);
        if version != SIMULATION_VERSION {
            return Err(Error::Stored(format!(
                "it was recorded with simulation version {version} (Quarrel {engine}), and this is \
                 simulation version {SIMULATION_VERSION}, so it can be shown but not verified"
            )));
        }
        let start = self.index().first_snapshot();
        let mut game = Match::from_simulation(self.restore(&start)?);
        let mut reader = TickReader::after(&start);
        // A hash tells that the world differs, but only a later event or snapshot tells where.
        let mut first = None;
        while reader.advance(self)? {
            let (mut frame, recorded) = (reader.frame()?, reader.events()?);
            let (tick, hash) = (frame.tick, frame.hash.take());
            let events = self.play(&mut game, frame)?;
            let mut difference = event_difference(&recorded, &events);
            if let Some(recorded) = reader.snapshot(self)? {
                let now = game.snapshot();
                if recorded != now {
                    let field = first_difference(&recorded, &now);
                    let field = format!("between the recording and this play, {field}");
                    // The `ended` event holds a hash, which says less than the field does.
                    difference = difference.filter(|_| !game.is_over()).or(Some(field));
                }
            }
            match (first, difference) {
                (None, Some(difference)) => return Err(Error::Diverged { tick, difference }),
                (Some(first), Some(later)) => {
                    let difference = format!("the world's hash differs; by tick {tick}, {later}");
                    return Err(Error::Diverged { tick: first, difference });
                }
                (None, None) if hash.is_some_and(|hash| hash != game.hash()) => first = Some(tick),
                _ => {}
            }
        }
        let difference = "the world's hash differs".into();
        first.map_or(Ok(()), |tick| Err(Error::Diverged { tick, difference }))
    }
}

fn event_difference(recorded: &[Event], played: &[Event]) -> Option<String> {
    let same = recorded.iter().zip(played).take_while(|(old, new)| old == new).count();
    let (what, old, new) = match (recorded.get(same), played.get(same)) {
        (None, None) => return None,
        (Some(old), Some(new)) if old.name() == new.name() => {
            let old = old.fields();
            let key = old
                .keys()
                .chain(new.fields().keys())
                .find(|key| old.get(*key) != new.fields().get(*key))?;
            let [was, is] =
                [old, new.fields()].map(|f| f.get(key).unwrap_or(&Value::Null).to_string());
            (format!("`{key}` of event {} (`{}`)", same + 1, new.name()), was, is)
        }
        (old, new) => {
            let [old, new] =
                [old, new].map(|event| event.map_or("nothing".into(), Event::to_string));
            (format!("event {}", same + 1), old, new)
        }
    };
    let [old, new] = [old, new].map(|text| text.chars().take(300).collect::<String>());
    Some(format!("{what} is {old} in the recording and {new} in this play"))
}
