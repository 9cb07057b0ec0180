//! A byte that chooses the content, and then a snapshot.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use quarrel_fuzz::grammar::Dice;
use quarrel_fuzz::{exercise, generated, seed, step};
use quarrel_host::{Content, Match, Options};

/// Each with an edit to reload.
static CONTENTS: LazyLock<Vec<(Content, Content)>> = LazyLock::new(|| {
    let mut dice = Dice::new(0);
    let packs = generated(24).into_iter();
    packs
        .map(|(pack, content)| {
            (
                content,
                std::iter::repeat_with(|| pack.edited(&mut dice).load()).flatten().next().unwrap(),
            )
        })
        .collect()
});

fn samples() -> Vec<Vec<u8>> {
    let (mut samples, mut dice) = (Vec::new(), Dice::new(0));
    for (choice, (content, _)) in (0..).zip(CONTENTS.iter()) {
        let mut game = Match::new(content, Options::default()).unwrap();
        for _ in 0..3 {
            (0..2).for_each(|_| step(&mut game, &mut dice));
            samples.push([vec![choice], game.snapshot()].concat());
        }
    }
    samples
}

fuzz_target!(init: seed("snapshot", samples()), |data: &[u8]| {
    let Some((&choice, snapshot)) = data.split_first() else { return };
    let (content, edited) = &CONTENTS[usize::from(choice) % CONTENTS.len()];
    if let Ok(mut game) = Match::restore(content, snapshot) {
        if choice >= 128 {
            _ = game.reload(edited);
        }
        exercise(&mut game);
    }
});
