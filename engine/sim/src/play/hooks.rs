//! Telling abilities, units and systems what has happened.

use quarrel_rules::{Ability, AbilityHook, Fixed, Function, Id, SystemHook, UnitHook};

use super::Play;
use crate::why::Trail;
use crate::world::Holder;
use crate::{Call, Callee, Cause, Event, Owner, Plain, Scope, StateKey, UnitId};

/// Members of `ctx` that are particular to a hook.
pub(super) type Extra<'f> = &'f [(&'static str, Plain)];

/// What a unit's hooks are told.
#[derive(Clone, Copy)]
pub(super) struct News<'f> {
    pub cause: Cause,
    pub source: Option<UnitId>,
    pub target: Option<UnitId>,
    pub amount: Option<Fixed>,
    pub fields: Extra<'f>,
}

impl News<'_> {
    /// The source of `cause` has done something to `target`.
    pub fn to(target: UnitId, cause: &Cause, amount: Option<Fixed>) -> Self {
        Self { cause: *cause, source: cause.source, target: Some(target), amount, fields: &[] }
    }
}

impl<'a> Play<'a> {
    #[inline]
    pub(super) fn ability_hook(
        &mut self,
        ability: &'a Ability,
        moment: AbilityHook,
        scope: &Scope,
        fields: Extra<'_>,
    ) {
        for function in ability.hooks.at(moment) {
            self.invoke(&Call { fields, ..self.call_in(function, scope) }, scope.cause);
        }
    }

    /// Runs a unit's hooks for `moment`, from its type, items, style and statuses.
    #[inline]
    pub(super) fn notify(&mut self, bearer: UnitId, moment: UnitHook, news: News<'_>) {
        if self.world[bearer].profile.listens(moment) {
            self.run_listeners(bearer, moment, news, false, None);
        }
    }

    /// Lets a unit's hooks change `news.amount`, each seeing the last one's. `None` if one cancels.
    #[inline]
    pub(super) fn amend(
        &mut self,
        bearer: UnitId,
        moment: UnitHook,
        news: News<'_>,
    ) -> Option<Fixed> {
        self.amend_aloud(bearer, moment, news, None)
    }

    /// Like [`Play::amend`], and adds each hook's answer to a trail.
    #[inline]
    pub(super) fn amend_aloud(
        &mut self,
        bearer: UnitId,
        moment: UnitHook,
        news: News<'_>,
        why: Option<&mut Trail>,
    ) -> Option<Fixed> {
        match self.world[bearer].profile.listens(moment) {
            true => self.run_listeners(bearer, moment, news, true, why),
            false => news.amount,
        }
    }

    fn run_listeners(
        &mut self,
        bearer: UnitId,
        moment: UnitHook,
        mut news: News<'_>,
        amends: bool,
        mut why: Option<&mut Trail>,
    ) -> Option<Fixed> {
        let profile = self.world[bearer].profile.clone();
        for &(_, hook, holder) in profile.listeners.iter().filter(|(when, ..)| *when == moment) {
            let unit = &self.world[bearer];
            let ability = match holder {
                Holder::Status(_, serial) => match unit.borne(serial) {
                    Some(borne) => borne.cause.ability,
                    // An earlier hook has ended it.
                    None => continue,
                },
                _ => None,
            };
            let acting = Cause {
                source: Some(bearer),
                team: unit.team,
                ability,
                ricochet: false,
                ..news.cause
            };
            let answer = self.call_holder(hook.lua, (bearer, holder), news, acting);
            match answer {
                Some(Plain::Bool(false)) if amends => return None,
                Some(Plain::Number(amount)) if amends => news.amount = Fixed::from_f64(amount),
                _ => {}
            }
            if let (Some(why), Some(amount)) = (&mut why, news.amount) {
                self.note_hook((bearer, holder, hook.lua), (&answer, amount), why);
            }
        }
        news.amount
    }

    /// Runs the hooks of one type, item, style or status about itself. `cause` gave it.
    pub(super) fn own_hook(
        &mut self,
        (bearer, holder): (UnitId, Holder),
        moment: UnitHook,
        cause: &Cause,
        fields: Extra<'_>,
    ) {
        for function in holder.grants(self.rules).hooks.at(moment) {
            let news = News { fields, ..News::to(bearer, cause, None) };
            self.call_holder(function, (bearer, holder), news, *cause);
        }
    }

    /// Runs the `added` hooks of a unit that has just entered the match.
    #[inline]
    pub(super) fn greet(&mut self, id: UnitId) {
        if self.world[id].profile.listens(UnitHook::Added) {
            let cause = self.own_cause(id, &Cause::default());
            let holders = self.world[id].profile.holders.clone();
            for holder in holders.into_iter().filter(|holder| !matches!(holder, Holder::Status(..)))
            {
                self.own_hook((id, holder), UnitHook::Added, &cause, &[]);
            }
        }
    }

    /// A unit acting for itself, within the chain of `cause`.
    pub(super) fn own_cause(&self, id: UnitId, cause: &Cause) -> Cause {
        Cause {
            source: Some(id),
            team: self.world[id].team,
            ability: None,
            ricochet: false,
            ..*cause
        }
    }

    fn call_holder(
        &mut self,
        function: Id<Function>,
        (bearer, holder): (UnitId, Holder),
        news: News<'_>,
        acting: Cause,
    ) -> Option<Plain> {
        let (state, owner) = match holder {
            Holder::Type(kind) => {
                let pack = self.rules.names.functions[function.index()].pack;
                (StateKey::Unit(bearer, pack), Owner::Unit(kind))
            }
            Holder::Item(item) => (StateKey::Item(bearer, item), Owner::Item(item)),
            Holder::Style(style) => (StateKey::Style(bearer, style), Owner::Style(style)),
            Holder::Status(status, serial) => (StateKey::Serial(serial), Owner::Status(status)),
        };
        let News { cause, source, target, amount, fields } = news;
        let place = |unit: Option<UnitId>| unit.map(|id| self.world[id].at);
        let call = Call {
            state: Some(state),
            actor: Some(bearer),
            at: place(target),
            from: place(source),
            source,
            target,
            amount,
            fields,
            ..Call::new(Callee::Linked(function), cause)
        };
        self.invoke(&call.of(Some(owner), self.rules), acting)
    }

    pub(super) fn run_systems(&mut self, moment: SystemHook) {
        for &(_, system, hook) in self.rules.match_hooks.iter().filter(|(when, ..)| *when == moment)
        {
            self.call_system(system, hook.lua, &[]);
            self.settle();
        }
    }

    pub(super) fn call_system(
        &mut self,
        system: Id<quarrel_rules::System>,
        function: Id<Function>,
        fields: Extra<'_>,
    ) -> Option<Plain> {
        let call = Call::new(Callee::Linked(function), Cause::default());
        self.invoke(
            &Call { fields, ..call }.of(Some(Owner::System(system)), self.rules),
            Cause::default(),
        )
    }

    /// Tells the systems that listen for an event, as part of the chain that it happened in.
    pub(super) fn hear(&mut self, event: &Event, depth: u32) {
        let named = event.fields.iter().map(|(key, value)| (&**key, value.clone()));
        let fields = [("event", Plain::record(named.chain([("event", (&event.name).into())])))];
        let outer = std::mem::replace(&mut self.budget.depth, depth);
        for (_, system, hook) in
            self.rules.event_hooks.iter().filter(|(name, ..)| *name == event.name)
        {
            self.nested(&Cause::default(), |play| play.call_system(*system, hook.lua, &fields));
        }
        self.budget.depth = outer;
    }
}
