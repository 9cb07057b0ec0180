//! The figures that every form of output shows. The JSON is these structs as they stand.

use std::collections::BTreeMap;

use serde::Serialize;

use super::statistics::{Rate, Spread, ratio};
use super::study::{FORMAT, Study, TimeUnit, Variant};
use super::tally::{Matches, Tally, Usage};
use crate::shell;

/// A result is odd if at most one match in this many has it.
const RARE: u64 = 10;

#[derive(Serialize)]
pub struct Report<'a> {
    version: u32,
    pub scenario: &'a str,
    pub seeds: [u64; 2],
    pub time_unit: TimeUnit,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swept: Option<&'a str>,
    #[serde(flatten)]
    pub base: Figures<'a>,
    pub variants: Vec<Figures<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<&'a Study>,
}

/// What came of one variant.
#[derive(Serialize)]
pub struct Figures<'a> {
    pub label: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    content_hash: &'a str,
    pub matches: u64,
    pub wins: BTreeMap<&'a str, u64>,
    pub draws: u64,
    pub timeouts: u64,
    pub faults: u64,
    pub win_rates: BTreeMap<&'a str, Rate>,
    pub draw_rate: Rate,
    /// Each team's win rate, less its win rate in the base.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub changes: BTreeMap<&'a str, Rate>,
    pub length: Spread,
    pub time_to_kill: BTreeMap<&'a str, Spread>,
    pub abilities: Vec<Damage<'a>>,
    pub odd: Vec<Odd>,
}

/// What one team did with one ability.
#[derive(Serialize)]
pub struct Damage<'a> {
    pub team: Option<&'a str>,
    pub ability: Option<&'a str>,
    pub uses: u64,
    pub hits: u64,
    pub damage: f64,
    pub dps: f64,
}

/// A match that is worth a look.
#[derive(Serialize)]
pub struct Odd {
    pub seed: u64,
    pub why: String,
    pub command: String,
}

impl<'a> Report<'a> {
    pub fn of(study: &'a Study) -> Self {
        let all = study.variants.iter().zip(&study.tallies);
        let mut variants: Vec<_> =
            all.map(|(variant, tally)| Figures::of(variant, tally, study.time_unit)).collect();
        let mut base = variants.remove(0);
        base.changes.clear();
        let (seeds, shard) = ([study.seeds.start, study.seeds.end], study.share.map(|_| study));
        let swept = study.swept.as_deref();
        let (scenario, time_unit) = (&study.scenario, study.time_unit);
        Self { version: FORMAT, scenario, seeds, time_unit, swept, base, variants, shard }
    }

    /// The base, and then its variants.
    pub fn all(&self) -> impl Iterator<Item = &Figures<'a>> {
        std::iter::once(&self.base).chain(&self.variants)
    }
}

impl<'a> Figures<'a> {
    fn of(variant: &'a Variant, tally: &'a Tally, unit: TimeUnit) -> Self {
        let pace = if unit == TimeUnit::Rounds { 1.0 } else { variant.ticks_per_second };
        let matches = tally.matches();
        let teams = || tally.teams.iter().map(|(name, team)| (name.as_str(), team));
        let kills = tally.kills.iter().map(|(kind, ticks)| {
            (kind.as_str(), Spread::of(ticks.iter().map(|(&ticks, &n)| (ticks, n)), pace))
        });
        let usages = tally.abilities.iter().flat_map(|(team, abilities)| {
            abilities.iter().map(move |(ability, usage)| Damage::of(team, ability, usage, pace))
        });
        Self {
            label: &variant.label,
            value: variant.value,
            content_hash: &variant.content_hash,
            matches,
            wins: teams().map(|(name, it)| (name, it.wins.count)).collect(),
            draws: tally.draws.count,
            timeouts: tally.timeouts,
            faults: tally.faults.count,
            win_rates: teams().map(|(name, it)| (name, Rate::of(it.wins.count, matches))).collect(),
            draw_rate: Rate::of(tally.draws.count, matches),
            changes: teams()
                .map(|(name, it)| (name, Rate::change(it.gained, it.lost, matches)))
                .collect(),
            length: Spread::of(tally.lengths.iter().map(|(&ticks, it)| (ticks, it.count)), pace),
            time_to_kill: kills.collect(),
            abilities: usages.filter(|it| it.hits > 0).collect(),
            odd: odd(variant, tally, unit),
        }
    }
}

impl<'a> Damage<'a> {
    fn of(team: &'a str, ability: &'a str, usage: &Usage, ticks_per_second: f64) -> Self {
        let named = |name: &'a str| Some(name).filter(|name| !name.is_empty());
        let (&Usage { uses, hits, ticks, .. }, damage) = (usage, usage.damage as f64 / 1e6);
        let dps = ratio(damage, ticks as f64 / ticks_per_second);
        Self { team: named(team), ability: named(ability), uses, hits, damage, dps }
    }
}

fn odd(variant: &Variant, tally: &Tally, unit: TimeUnit) -> Vec<Odd> {
    let is_rare = |some: &Matches| some.count <= tally.matches() / RARE;
    let wins =
        tally.teams.iter().map(|(name, team)| (format!("a rare win for {name}"), &team.wins));
    let results = wins.chain([("a rare draw".into(), &tally.draws)]).filter(|(_, it)| is_rare(it));
    let cases = [("a script fault".into(), &tally.faults)].into_iter().chain(results);
    let cases = cases.flat_map(|(why, it)| it.seeds.0.iter().map(move |seed| (why.clone(), seed)));
    let ends = [
        ("shortest", tally.lengths.first_key_value()),
        ("longest", tally.lengths.last_key_value()),
    ];
    let ends = ends.into_iter().filter(|_| tally.lengths.len() > 1).filter_map(|(which, end)| {
        let (length, matches) = end?;
        let counted = if unit == TimeUnit::Rounds { "rounds" } else { "ticks" };
        Some((format!("the {which}, at {length} {counted}"), matches.seeds.0.first()?))
    });
    let arguments = shell::join(variant.arguments.iter().map(String::as_str));
    let case =
        |(why, &seed)| Odd { seed, why, command: format!("quarrel run {arguments} --seed {seed}") };
    cases.chain(ends).map(case).collect()
}
