//! The terrains and types of unit that a Tiled map makes, by giving one of content's own another
//! height or footprint. Each is a definition like any other, so the rest of the engine needs no
//! notion of them.

use indexmap::IndexMap;
use quarrel_rules::{Definitions, Id, Kind, Names, Terrain, UnitType};
use serde_json::{Value, json};

use super::MapReader;
use crate::art::Art;
use crate::diagnostics::report::Span;

/// Each is a copy of a whole definition.
const MOST_TYPES: usize = 256;

/// With where each is first asked for. Their ids follow those of content's own, in this order.
#[derive(Default)]
pub struct Variants {
    terrains: IndexMap<(Id<Terrain>, i16), Span>,
    units: IndexMap<(Id<UnitType>, (u32, u32)), Span>,
}

#[cfg_attr(not(feature = "tiled"), expect(dead_code))]
impl MapReader<'_, '_> {
    pub(super) fn height_of(&self, terrain: Id<Terrain>) -> i32 {
        self.heights.get(terrain.index()).copied().unwrap_or(0)
    }

    /// A terrain at this height, if one is given.
    pub(super) fn raised(
        &self,
        terrain: Id<Terrain>,
        height: Option<i16>,
        span: Span,
    ) -> Id<Terrain> {
        let Some(height) = height.filter(|&it| i32::from(it) != self.height_of(terrain)) else {
            return terrain;
        };
        let known = &mut self.variants.borrow_mut().terrains;
        if known.len() >= super::PALETTE && !known.contains_key(&(terrain, height)) {
            let message = format!("a map can give terrains at most {} heights", super::PALETTE);
            self.scope.report.error(span, message, None);
            return terrain;
        }
        let place = known.insert_full((terrain, height), span).0;
        Id::new(self.scope.names.labels(Kind::Terrain).len() + place)
    }

    /// A type of unit with this footprint, or `None` once an error is reported.
    pub(super) fn resized(
        &self,
        kind: Id<UnitType>,
        size: (u32, u32),
        span: Span,
    ) -> Option<Id<UnitType>> {
        let known = &mut self.variants.borrow_mut().units;
        if known.len() >= MOST_TYPES && !known.contains_key(&(kind, size)) {
            let message = format!("a map can give types of unit at most {MOST_TYPES} footprints");
            self.scope.report.error(span, message, None);
            return None;
        }
        let place = known.insert_full((kind, size), span).0;
        Some(Id::new(self.scope.names.labels(Kind::Unit).len() + place))
    }
}

impl MapReader<'_, '_> {
    /// Whether the map holds what rows of symbols and a list of units could not.
    pub fn is_more_than_rows(&self) -> bool {
        let Variants { terrains, units } = &*self.variants.borrow();
        let has_more =
            self.additions.get().is_some_and(|it| !it.obstacles.is_empty() || it.teams.is_some());
        has_more || !terrains.is_empty() || !units.is_empty()
    }

    /// Adds them as `floor@2` and `ogre@2x3`, with the art of what each is made from.
    pub fn define_variants(
        &self,
        names: &mut Names,
        all: &mut Definitions,
        art: &mut Art,
    ) -> Option<()> {
        let (variants, report) = (self.variants.borrow(), &self.scope.report);
        let mut declare = |kind: Kind, base: usize, suffix: String, changes: Value, span| {
            let base = names.labels(kind)[base].clone();
            let bytes = base.effective.to_string().len() as u64;
            report.try_spend(bytes, self.limits.pack_bytes, span).then_some(())?;
            let index =
                names.declare(kind, base.pack, &format!("{}@{suffix}", base.bare), base.origin);
            let mut effective = base.effective;
            changes.as_object()?.iter().for_each(|(key, value)| effective[key] = value.clone());
            names.set_effective(kind, index, effective);
            Some((kind, base.shown, index))
        };
        let mut made = Vec::new();
        for (&(base, height), &span) in &variants.terrains {
            let is_free = |symbol: &char| {
                !self.symbols.contains_key(symbol)
                    && all.terrains.iter().all(|it| it.symbol != *symbol)
            };
            let digit = u32::try_from(height).ok().and_then(|it| char::from_digit(it, 10));
            let letters = ('a'..=char::MAX).filter(|it| it.is_alphabetic());
            let symbol = digit.into_iter().chain(letters).find(is_free)?;
            let changes = json!({ "height": height, "symbol": symbol });
            made.push(declare(Kind::Terrain, base.index(), height.to_string(), changes, span)?);
            all.terrains.push(Terrain {
                symbol,
                height: height.into(),
                ..all.terrains[base.index()].clone()
            });
        }
        for (&(base, (columns, rows)), &span) in &variants.units {
            let changes = json!({ "footprint": [columns, rows] });
            made.push(declare(
                Kind::Unit,
                base.index(),
                format!("{columns}x{rows}"),
                changes,
                span,
            )?);
            all.units.push(UnitType {
                footprint: Some((columns, rows)),
                ..all.units[base.index()].clone()
            });
        }
        for (kind, base, index) in made {
            let name = &names.labels(kind)[index].shown;
            if let Some(looks) = art.looks.get_mut(kind.key()) {
                looks.extend(looks.get(&*base).cloned().map(|it| (name.to_string(), it)));
            }
            for words in art.translations.values_mut().filter_map(|it| it.get_mut(kind.key())) {
                words.extend(words.get(&*base).cloned().map(|it| (name.to_string(), it)));
            }
        }
        Some(())
    }
}
