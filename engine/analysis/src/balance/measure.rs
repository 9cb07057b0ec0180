//! Plays one match, and measures it from its events.

use super::TimeUnit;
use std::collections::{BTreeMap, HashMap};

use quarrel_host::internal::{EndReason, Extra, NamedData, NamedEvent, named, world};
use quarrel_host::{Content, Error, Match, Options};

use super::tally::{Matches, Sum, Tally, Team, Usage};

const EVENTS: [&str; 7] = ["used", "damage", "spawned", "died", "removed", "fault", "ended"];

/// One unit's match, in ticks or in rounds.
#[derive(Default)]
struct Life {
    entered: u32,
    wounded: Option<u32>,
    left: Option<u32>,
    killed: bool,
    abilities: BTreeMap<String, Usage>,
}

/// The units by name. The empty name takes the damage that nobody dealt.
#[derive(Default)]
struct Lives(HashMap<String, Life>);

/// `None` if `go_on` says false before the match is over.
pub fn measure(
    content: &Content,
    seed: u64,
    ticks: Option<u32>,
    unit: TimeUnit,
    go_on: &impl Fn() -> bool,
) -> Result<Option<Tally>, Error> {
    let time = |game: &Match| if unit == TimeUnit::Rounds { game.round() } else { game.tick() };
    let mut game = Match::new(content, Options::default().with_seed(seed).with_ticks(ticks))?;
    game.subscribe(EVENTS);
    let (mut tally, mut lives) = (Tally::default(), Lives::default());
    while !game.is_over() {
        if !go_on() {
            return Ok(None);
        }
        let events = game.step();
        lives.note_unchecked_uses(&game);
        for event in events {
            let event = named(&event);
            match &event.data {
                NamedData::Fault { .. } => tally.faults = Matches::one(seed),
                NamedData::Ended { reason, .. } => {
                    tally.timeouts = u64::from(*reason == EndReason::Time);
                    lives.settle(event, &game, time(&game), &mut tally);
                }
                _ => lives.note(event, time(&game)),
            }
        }
    }
    let sides = game.teams().into_iter().map(|team| game.alliance_of(team).unwrap_or(team));
    tally.teams = sides.map(|name| (name.into(), Team::default())).collect();
    match game.winner() {
        Some(winner) => tally.teams.entry(winner.into()).or_default().wins = Matches::one(seed),
        None => tally.draws = Matches::one(seed),
    }
    tally.lengths.insert(time(&game), Matches::one(seed));
    quarrel_host::internal::retire(game);
    Ok(Some(tally))
}

impl Lives {
    fn of(&mut self, unit: &str) -> &mut Life {
        self.0.entry(unit.into()).or_default()
    }

    fn usage(&mut self, unit: &str, ability: &str) -> &mut Usage {
        self.of(unit).abilities.entry(ability.into()).or_default()
    }

    fn note(&mut self, event: &NamedEvent, now: u32) {
        match &event.data {
            NamedData::Used { unit, ability, .. } => self.usage(unit, ability).uses += 1,
            NamedData::Damage { source, target, ability, amount, .. } => {
                let damage = (amount.as_f64().unwrap_or(0.0) * 1e6).round() as u128;
                let [source, ability] = [source, ability].map(|it| it.as_deref().unwrap_or(""));
                self.usage(source, ability).add(Usage { hits: 1, damage, ..Usage::default() });
                if damage > 0 {
                    self.of(target).wounded.get_or_insert(now);
                }
            }
            NamedData::Spawned { unit, .. } => self.of(unit).entered = now,
            NamedData::Died { unit, .. } | NamedData::Removed { unit } => {
                let life = self.of(unit);
                life.left = Some(now);
                life.killed = matches!(event.data, NamedData::Died { .. });
            }
            _ => {}
        }
    }

    /// Counts the uses that scripts and effects have just made, which give no `used` event. One with
    /// `report_as` is only a part of another.
    fn note_unchecked_uses(&mut self, game: &Match) {
        let world = world(game);
        for &(unit, ability) in world.units.unchecked_uses() {
            if world.rules[ability].report_as.is_none() {
                self.usage(&world.name_of(unit), world.rules.name(ability)).uses += 1;
            }
        }
    }

    /// Sorts the lives by the types and alliances that `ended` gives.
    fn settle(&mut self, ended: &NamedEvent, game: &Match, now: u32, tally: &mut Tally) {
        let NamedData::Ended { units: Extra::Present(units), .. } = &ended.data else { return };
        for (name, life) in self.0.drain() {
            let (unit, left) = (units.get(name.as_str()), life.left.unwrap_or(now));
            if let (Some(unit), Some(wounded), true) = (unit, life.wounded, life.killed) {
                let kills = tally.kills.entry(unit.r#type.to_string()).or_default();
                *kills.entry(left.saturating_sub(wounded)).or_default() += 1;
            }
            // One that enters and leaves on the same tick has still had that tick.
            let ticks = left.saturating_sub(life.entered).max(1).into();
            let used = life.abilities.into_iter().map(|(name, it)| (name, Usage { ticks, ..it }));
            let team = unit.and_then(|unit| unit.team.as_deref()).unwrap_or("");
            let side = game.alliance_of(team).unwrap_or(team);
            tally.abilities.entry(side.into()).or_default().add(used.collect());
        }
    }
}
