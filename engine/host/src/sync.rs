//! The sync test: proof that a snapshot is the whole match, and that the VM is only a cache.

use quarrel_sim::{Order, Scripts, Subscription, World};

use crate::difference::first_difference;
use crate::tap::Tap;
use crate::{Error, Event, Match};

impl Match {
    /// Plays one tick as [`step`](Self::step) does, and again from a snapshot restored into a fresh
    /// VM. It is an [`Error::Diverged`] if the two differ.
    pub fn step_checked(&mut self) -> Result<Vec<Event>, Error> {
        let cues = self.follow_recording();
        let twin = replay_tick(
            &self.world,
            self.resolved_orders(),
            &mut Tap::new(&mut self.content.vm()?, cues.clone()),
            self.subscription,
        )?;
        let (earlier, events) = (self.between.len(), self.play(cues));
        compare((&self.world, &events[earlier..]), (&twin.0, &twin.1))?;
        Ok(self.explained(events))
    }
}

/// Plays the next tick on a restored copy of `world`.
fn replay_tick(
    world: &World,
    orders: Vec<Order>,
    scripts: &mut dyn Scripts,
    wanted: Subscription,
) -> Result<(World, Vec<Event>), Error> {
    let (rules, scenario, limits) =
        (world.rules().clone(), world.scenario().clone(), world.limits().clone());
    let mut twin = World::restore(&world.snapshot(), rules, scenario, limits)
        .map_err(|error| Error::Stored(error.0))?;
    let mut events = Vec::new();
    twin.step(orders, scripts, wanted, &mut events);
    let events = events.iter().map(|event| Event(event.to_json(&twin))).collect();
    Ok((twin, events))
}

fn compare(
    (world, events): (&World, &[Event]),
    (twin, repeated): (&World, &[Event]),
) -> Result<(), Error> {
    let difference = if world.hash() != twin.hash() {
        first_difference(&world.snapshot(), &twin.snapshot())
    } else if events != repeated {
        let same = events.iter().zip(repeated).take_while(|(a, b)| a == b).count();
        let show = |events: &[Event]| events.get(same).map_or("nothing".into(), Event::to_string);
        format!("event {} is {} in one and {} in the other", same + 1, show(events), show(repeated))
    } else {
        return Ok(());
    };
    Err(Error::Diverged { tick: world.tick(), difference })
}

#[cfg(test)]
mod tests {
    use quarrel_rules::Origin;
    use quarrel_sim::{Call, Callee, Fault, Plain, Transaction};

    use super::*;
    use crate::{Library, Loader, Options};

    /// Counts its calls outside the world, which the real sandbox does not allow.
    struct Leaky(u32);

    impl Scripts for Leaky {
        fn call(
            &mut self,
            _: &World,
            _: &Call<'_>,
            _: &mut Transaction,
        ) -> Result<Plain, Box<Fault>> {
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
            (Match::new(&content, Options::default()).unwrap().world, Leaky(0));
        let mut tick = || {
            let (twin, _) =
                replay_tick(&world, Vec::new(), &mut Leaky(0), Subscription::NONE).unwrap();
            world.step(Vec::new(), &mut kept, Subscription::NONE, &mut Vec::new());
            compare((&world, &[]), (&twin, &[]))
        };
        assert!(tick().is_ok());
        let Err(Error::Diverged { tick: 2, difference }) = tick() else {
            panic!("it did not fire")
        };
        assert!(difference.starts_with("units[0].hp"), "{difference}");
    }
}
