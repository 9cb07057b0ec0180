//! The sync test: proof that a snapshot is the whole match, that the VM is only a cache, and that no
//! shortcut changes a result.

use quarrel_sim::tick::{self, Host};
use quarrel_sim::{Batch, Scripts, Subscription, World};

use super::snapshot_diff::first_difference;
use crate::{Error, Event};

/// A restored copy of a world after one more tick, and that tick's events.
pub(super) struct Twin {
    world: World,
    events: Vec<Event>,
}

/// Plays the next tick on a restored copy of `world`, which takes no shortcuts.
pub(super) fn play_restored(
    world: &World,
    orders: &Batch,
    scripts: &mut dyn Scripts,
    wanted: Subscription,
) -> Result<Twin, Error> {
    let (rules, scenario, limits) =
        (world.rules.clone(), world.scenario.clone(), world.limits.clone());
    let mut twin = World::restore(&world.snapshot(), rules, scenario, limits)
        .map_err(|error| Error::Stored(error.0))?;
    twin.forgo_shortcuts();
    let mut events = Vec::new();
    tick::play(&mut twin, orders, Host::new(scripts, wanted, &mut events));
    let events = events.iter().map(|event| Event::of(event, &twin)).collect();
    Ok(Twin { world: twin, events })
}

impl Twin {
    /// It is an error unless the original has played the same tick in the same way.
    pub fn compare(&self, world: &World, events: &[Event]) -> Result<(), Error> {
        let (twin, repeated) = (&self.world, &self.events[..]);
        let difference = if world.hash() != twin.hash() {
            first_difference(&world.snapshot(), &twin.snapshot())
        } else if events != repeated {
            let same = events.iter().zip(repeated).take_while(|(a, b)| a == b).count();
            let show =
                |events: &[Event]| events.get(same).map_or("nothing".into(), Event::to_string);
            format!(
                "event {} is {} in one and {} in the other",
                same + 1,
                show(events),
                show(repeated)
            )
        } else {
            return Ok(());
        };
        Err(Error::Diverged { tick: world.tick(), difference })
    }
}

#[cfg(test)]
mod tests {
    use quarrel_rules::Origin;
    use quarrel_sim::{Call, Callee, Fault, ScriptValue, Transaction};

    use super::*;
    use crate::{Library, Loader, Match, Options};

    /// Counts its calls outside the world, which the real sandbox does not allow.
    struct Leaky(u32);

    impl Scripts for Leaky {
        fn call(
            &mut self,
            _: &World,
            _: &Call<'_>,
            _: &mut Transaction,
        ) -> Result<ScriptValue, Box<Fault>> {
            self.0 += 1;
            Ok(self.0.into())
        }

        fn begin_round(&mut self) {}

        fn locate(&self, _: &Callee) -> Origin {
            Origin::default()
        }
    }

    #[test]
    fn it_fires_on_the_first_tick_that_hidden_state_matters() {
        let mut library = Library::default();
        library.add_pack([
            ("pack.toml", "name = 'leak'\nversion = '1.0.0'"),
            ("scripts/count.lua", "return { next = function() return 1 end }"),
            (
                "rules.toml",
                "[rules]\n[unit.monk]\nstats.hp = 50\nabilities = ['fast']\n\
                 [ability.fast]\neffects.hurt = { type = 'damage', amount = { lua = 'count.next' } }",
            ),
            (
                "scenarios/alone.toml",
                "map = '.'\nunit = [{ name = 'a', type = 'monk', at = [0, 0] }]\n\
                 order = [{ tick = 1, unit = 'a', use = 'fast', repeat = true }]",
            ),
        ]);
        let content = Loader::new(library).load("leak/alone").unwrap();
        let (mut world, mut kept) =
            (Match::new(&content, Options::default()).unwrap().world().clone(), Leaky(0));
        let mut play = || {
            let twin = play_restored(&world, &Batch::default(), &mut Leaky(0), Subscription::NONE)
                .unwrap();
            tick::play(
                &mut world,
                &Batch::default(),
                Host::new(&mut kept, Subscription::NONE, &mut Vec::new()),
            );
            twin.compare(&world, &[])
        };
        assert!(play().is_ok());
        let Err(Error::Diverged { tick: 2, difference }) = play() else {
            panic!("it did not fire")
        };
        assert!(difference.starts_with("units[0].hp"), "{difference}");
    }
}
