//! Putting a refusal into words. Its evidence says which clause refused, so nothing is checked again.

use quarrel_rules::{Ability, Adjusted, Fixed, Id, Relation, Steady, Tag, Tags};
use quarrel_space::Blocks;
use quarrel_space::Point;

use super::{ContentKey, Explanation};
use crate::ability::{
    ArgumentProblem, Busy, CostEntry, Disabled, Grounds, Lack, Obstacle, RangeProblem,
    TargetProblem, Unmet, Unseen, Wait, conditions, numbers,
};
use crate::{Callee, Refusal, Tick, UnitId, UseContext, World};

/// Adds the steps of a refusal of an order for `ordered`, which was routed to the ability of `context`.
pub(crate) fn refusal(
    why: &mut Explanation,
    tick: &Tick<'_>,
    ordered: Id<Ability>,
    context: &UseContext,
    grounds: &Grounds,
) {
    let (Some(user), Some(id)) = (context.cause.source, context.cause.ability) else { return };
    if ordered != id {
        let [from, to] = [ordered, id].map(|id| tick.rules.name(id));
        why.add_at(
            format!("`{from}` is routed to `{to}`"),
            None,
            &ContentKey::of(ordered, "route"),
        );
    }
    match grounds {
        Grounds::Check(refusal) => {
            Wording { why, world: tick.world, user, id, ability: &tick.rules[id], context }
                .refusal(*refusal);
        }
        Grounds::Hook(objection) => {
            let (function, reason) = (Callee::Linked(objection.function), &objection.reason);
            let text =
                format!("the hook `{}` refuses it with `{reason}`", function.name(tick.rules));
            why.add(text, None, Some(tick.scripts.locate(&function)));
        }
    }
}

/// A use that the engine's own checks have refused.
struct Wording<'a> {
    why: &'a mut Explanation,
    world: &'a World,
    user: UnitId,
    id: Id<Ability>,
    ability: &'a Ability,
    context: &'a UseContext,
}

impl Wording<'_> {
    fn refusal(&mut self, refusal: Refusal) {
        let (world, kind) = (self.world, self.world[self.user].kind);
        let (who, what) = (world.name_of(self.user), world.rules.name(self.id));
        let line = format!(
            "between {} and {}",
            self.place(self.context.from),
            self.place(self.context.aim)
        );
        let (text, key) = match refusal {
            Refusal::NotReady(wait) => return self.not_ready(wait),
            Refusal::OutOfRange(problem) => return self.out_of_range(problem),
            Refusal::CannotPay(lack) => return self.cannot_pay(lack),
            Refusal::BadArgument(problem) => return self.bad_argument(problem),
            Refusal::InvalidState => return self.invalid_state(),
            Refusal::Requirement(unmet) => return self.unmet(self.user, unmet, "requires"),
            Refusal::BadTarget(problem) => return self.bad_target(problem),
            Refusal::Dead { unit } => {
                return self.why.add(format!("{} is dead", world.name_of(unit)), None, None);
            }
            Refusal::ChangedSides => {
                let text = format!("{who} has changed sides since it was given the order");
                return self.why.add(text, None, None);
            }
            Refusal::Carried { unit } => {
                return self.why.add(format!("{} is a passenger", world.name_of(unit)), None, None);
            }
            Refusal::NoPassenger => {
                return self.why.add(format!("{who} has no passenger"), None, None);
            }
            Refusal::NoCapacity { carrier, passenger } => {
                let (kind, name) = (world[carrier].kind, world.name_of(carrier));
                let text = match world.units.passengers(passenger).next() {
                    Some(_) => format!("{} has passengers of its own", world.name_of(passenger)),
                    None => {
                        format!("{name} has no place left, out of {}", world.rules[kind].capacity)
                    }
                };
                return self.why.add_at(text, None, &ContentKey::of(kind, "capacity"));
            }
            Refusal::NotYourTurn => {
                return self.why.add(format!("it is not {who}'s turn"), None, None);
            }
            Refusal::UnknownAbility => {
                let text = format!("no type, item, style or status gives {who} `{what}`");
                return self.why.add_at(text, None, &ContentKey::of(kind, "abilities"));
            }
            Refusal::NoSlot => {
                let text = format!("{who} has no slot for that item");
                return self.why.add_at(text, None, &ContentKey::of(kind, "slots"));
            }
            Refusal::Moving { speed } => {
                let text = format!("{who} has a speed of {speed}, which is too fast");
                return self.add(text, Some(speed), "channel.below_speed");
            }
            Refusal::Blocked(Obstacle::NoRoom { effect, at, unit }) => {
                let text = match unit {
                    Some(other) => {
                        format!("{} is in the way at {}", world.name_of(other), self.place(at))
                    }
                    None => format!("there is no way into {}", self.place(at)),
                };
                return self.why.add_at(
                    text,
                    None,
                    &ContentKey::of_effect(&world.rules, effect, "type"),
                );
            }
            Refusal::Blocked(Obstacle::Barred { at, hook }) => {
                let hook = Callee::Linked(hook).name(&world.rules);
                (
                    format!("the `step_cost` hook `{hook}` bars the way into {}", self.place(at)),
                    "effects",
                )
            }
            Refusal::Blocked(Obstacle::Place) => {
                (format!("{} blocks shots", self.place(self.context.aim)), "reach.open")
            }
            Refusal::Blocked(Obstacle::Line) => {
                (format!("{} blocks shots {line}", self.blocker(Blocks::Shots)), "reach.clear_shot")
            }
            Refusal::NotVisible(Unseen::ByUser) => {
                (format!("{} blocks sight {line}", self.blocker(Blocks::Sight)), "reach.sight")
            }
            Refusal::NotVisible(Unseen::ByTeam) => {
                (format!("{who}'s team does not see the target"), "reach.seen")
            }
            Refusal::NotVisible(Unseen::Target | Unseen::TargetBehindWall) => {
                (format!("{who}'s team sees no such target"), "reach")
            }
            Refusal::Blocked(Obstacle::Unit(other)) => {
                (format!("there is no way round {}", world.name_of(other)), "approach")
            }
            Refusal::Blocked(Obstacle::Crowd) => {
                ("other bodies leave no way through".into(), "effects")
            }
            Refusal::NoPath if self.ability.plan.travels => {
                ("no way that is wide enough leads there".into(), "effects")
            }
            Refusal::NoPath => ("no way leads into reach of the target".into(), "approach"),
            Refusal::Disabled(Disabled::Ability) => (format!("`{what}` is disabled"), "disabled"),
            Refusal::Disabled(Disabled::WhatItNames) => {
                ("what its effects name is disabled".into(), "effects")
            }
            Refusal::Busy(Busy::WindingUp(other)) => {
                (format!("{who} is winding up `{}`", world.rules.name(other)), "windup")
            }
            Refusal::Busy(Busy::QueueFull) => {
                (format!("{who} has {} orders queued already", crate::orders::MOST_QUEUED), "")
            }
            Refusal::Busy(Busy::Group) => {
                (format!("{who} has used an ability of its group on this tick"), "group")
            }
            Refusal::RequirementOfNamed => {
                (format!("{who} does not meet the `requires` of what the order names"), "effects")
            }
            Refusal::Taken { .. } => {
                ("another unit's channel has the target".into(), "channel.claims")
            }
            Refusal::NotCarried => (format!("{who} does not have that item on it"), "effects"),
            Refusal::NotOffered => (format!("nothing offers {who} that style"), "effects"),
        };
        self.add(text, None, key);
    }

    /// The sort of thing that blocks the line of the use.
    fn blocker(&self, what: Blocks) -> &'static str {
        let UseContext { cause, from, aim, .. } = *self.context;
        match self.world.chart(Some(cause.team)).clear_of_terrain(from, aim, what) {
            true if what == Blocks::Sight => "a unit or an area",
            true => "a unit",
            false => "terrain",
        }
    }

    fn not_ready(&mut self, wait: Wait) {
        let what = self.world.rules.name(self.id);
        match wait {
            Wait::NoPhase => {
                self.add(format!("no phase of `{what}` runs on this tick"), None, "phase")
            }
            Wait::Turning { degrees } => {
                self.add(format!("the turret has {degrees} degrees to turn"), None, "turret")
            }
            Wait::NotCharging => {
                self.add(format!("`{what}` is not charging"), None, "cadence.per_turn")
            }
            Wait::Turns(wait) => {
                let text = format!("`{what}` has {wait} of its user's turns to wait");
                self.add(text, Some(wait.into()), "cadence");
            }
            Wait::Ticks(wait) => {
                let tick = self.world.tick().saturating_add(wait);
                let text =
                    format!("`{what}` has {wait} to wait, until tick {tick} as things stand");
                self.add(text, Some(wait.into()), "cadence");
            }
        }
    }

    fn out_of_range(&mut self, problem: RangeProblem) {
        let (from, aim) = (self.place(self.context.from), self.place(self.context.aim));
        let (reach, gap) =
            (self.ability.reach.as_ref(), |distance| format!("{aim} is {distance} from {from}"));
        match problem {
            RangeProblem::TooFar { distance, .. } => {
                let range = reach.and_then(|reach| reach.range.as_ref());
                self.number("the range", range, "reach.range", Some(Adjusted::Range));
                self.why.add(gap(distance), distance, None);
            }
            RangeProblem::TooNear { distance, .. } => {
                let least = reach.and_then(|reach| reach.min_range.as_ref());
                self.number("the least range", least, "reach.min_range", None);
                self.why.add(gap(distance), distance, None);
            }
            RangeProblem::JustArrived => {
                self.add("the target came into range only on this tick".into(), None, "phase");
            }
            RangeProblem::BeyondStep { distance } => {
                self.add(
                    format!("{}, which is more than a step", gap(distance)),
                    Some(distance),
                    "effects",
                );
            }
        }
    }

    fn cannot_pay(&mut self, lack: Lack) {
        let (rules, cost, who) =
            (&*self.world.rules, &self.ability.cost, self.world.name_of(self.user));
        let written = |entry| match entry {
            CostEntry::Item(place) => cost.items.get_index(place as usize).map(|(&item, count)| {
                (format!("cost.items.{}", rules.names.label(item).bare), count)
            }),
            CostEntry::Slot(place) => cost
                .slots
                .get_index(place as usize)
                .map(|(slot, count)| (format!("cost.slots.{slot}"), count)),
        };
        match lack {
            Lack::Pool { stat, has } | Lack::Upkeep { stat, has } => {
                let (amounts, table, adjusted) = match (lack, &self.ability.channel) {
                    (Lack::Upkeep { .. }, Some(channel)) => {
                        (&channel.upkeep, "channel.upkeep", None)
                    }
                    _ => (&cost.pools, "cost.pools", Some(Adjusted::Cost)),
                };
                let name = &rules.names.label(stat).bare;
                let key = format!("{table}.{name}");
                self.number(&format!("the cost in `{name}`"), amounts.get(&stat), &key, adjusted);
                self.why.add(format!("{who} has {has}"), has, None);
            }
            Lack::Step { stat, cost: amount, has } => {
                let name = &rules.names.label(stat).bare;
                let (subject, key) =
                    (format!("the cost in `{name}`"), format!("cost.pools.{name}"));
                self.number(&subject, cost.pools.get(&stat), &key, Some(Adjusted::Cost));
                self.why.add(format!("the step costs {amount} in all"), amount, None);
                self.why.add(format!("{who} has {has}"), has, None);
            }
            Lack::Item { entry, item, has } => {
                if let Some((key, count)) = written(entry) {
                    self.number(
                        &format!("the cost in `{}`", rules.name(item)),
                        Some(count),
                        &key,
                        None,
                    );
                }
                let text = match rules[item].grants.about.disabled {
                    true => "that item is disabled".into(),
                    false => format!("{who} has {has}"),
                };
                self.why.add(text, Fixed::from(has), None);
            }
            Lack::EmptySlot(entry) => {
                let key = written(entry).map(|(key, _)| key).unwrap_or_default();
                self.add(format!("{who} has nothing in that slot"), None, &key);
            }
        }
    }

    fn bad_argument(&mut self, problem: ArgumentProblem) {
        let param = |place| self.ability.params.get_index(place).map(|(name, _)| name);
        let given = |place: usize| self.context.args.as_ref()?.get(place).map(|(name, _)| name);
        let named = match problem {
            ArgumentProblem::Unknown(place) => {
                given(place).map(|it| (format!("it takes no `{it}`"), it))
            }
            ArgumentProblem::Missing(place) => {
                param(place).map(|it| (format!("the argument `{it}` is missing"), it))
            }
            ArgumentProblem::Invalid(place) => param(place).map(|it| {
                (format!("the argument `{it}` is of the wrong type or out of bounds"), it)
            }),
            ArgumentProblem::NamesNothing => None,
        };
        match named {
            Some((text, name)) => self.add(text, None, &format!("params.{name}")),
            None => self.add("an argument names nothing that fits".into(), None, "effects"),
        }
    }

    /// Names each thing on the user that blocks one of the ability's tags.
    fn invalid_state(&mut self) {
        let (world, own) = (self.world, &self.ability.about.tags);
        if self.ability.plan.travels && crate::travel::check(world, self.user).is_err() {
            self.why.add(
                format!("{}'s body has no `top_speed`", world.name_of(self.user)),
                None,
                None,
            );
        }
        for grantor in world[self.user].derived.grantors() {
            let blocked =
                grantor.grants(&world.rules).blocks.iter().filter(|&tag| own.contains(tag));
            let (blocked, key) =
                (Tags::from_iter(blocked), ContentKey::of_grantor(&world.rules, grantor, "blocks"));
            if !blocked.is_empty() {
                let (who, title) = (world.name_of(self.user), key.title(&world.rules));
                let tags = Vec::from_iter(blocked.iter().map(|tag| self.tag(tag))).join(" and ");
                self.why.add_at(
                    format!("{who}'s {title} blocks abilities tagged {tags}"),
                    None,
                    &key,
                );
            }
        }
    }

    /// The part of the condition at `table` that a unit fails.
    fn unmet(&mut self, unit: UnitId, unmet: Unmet, table: &str) {
        let who = self.world.name_of(unit);
        let (text, value, key) = match unmet {
            Unmet::LacksTag(tag) => {
                (format!("{who} is not tagged {}", self.tag(tag)), None, "tags".into())
            }
            Unmet::HasTag(tag) => {
                (format!("{who} is tagged {}", self.tag(tag)), None, "without".into())
            }
            Unmet::Stat { stat, least, has } => {
                let name = &self.world.rules.names.label(stat).bare;
                (
                    format!("it needs `{name}` of {least}, and {who} has {has}"),
                    Some(has),
                    format!("stats.{name}"),
                )
            }
        };
        self.add(text, value, &format!("{table}.{key}"));
    }

    fn bad_target(&mut self, problem: TargetProblem) {
        let (world, sort) =
            (self.world, self.ability.reach.as_ref().and_then(|reach| reach.target.as_ref()));
        let (text, key) = match problem {
            TargetProblem::Missing => ("the order names no target".into(), "reach"),
            TargetProblem::NoneInReach => ("no unit in reach is a fit target".into(), "auto"),
            TargetProblem::OwnPosition => {
                ("it cannot be aimed at its user's own position".into(), "reach")
            }
            TargetProblem::Untouchable(unit) => {
                (format!("{} is untouchable", world.name_of(unit)), "reach")
            }
            TargetProblem::Nobody(at) => {
                (format!("no unit stands at {}", self.place(at)), "reach.target")
            }
            TargetProblem::NotStraight => ("no step leads straight there".into(), "effects"),
            TargetProblem::WrongRelation(unit) => {
                let wanted = match sort.map(|sort| sort.relation) {
                    Some(Relation::Enemy) => "an enemy",
                    Some(Relation::Ally) => "an ally",
                    Some(Relation::Team) => "of the user's team",
                    _ => "another unit",
                };
                (format!("{} is not {wanted}", world.name_of(unit)), "reach.target")
            }
            TargetProblem::WrongSide { unit, side } => {
                let (who, whom) = (world.name_of(self.user), world.name_of(unit));
                (format!("{who} stands at the {} of {whom}", side.name()), "reach.target.side")
            }
            TargetProblem::WrongTags(unit) => {
                if let Some(unmet) =
                    sort.and_then(|it| conditions::unmet_tag(&world[unit], &it.tags, &it.without))
                {
                    self.unmet(unit, unmet, "reach.target");
                }
                return;
            }
        };
        self.add(text, None, key);
    }

    /// One of the ability's numbers, and the user's adjustments of it.
    fn number(&mut self, subject: &str, value: Option<&Steady>, key: &str, what: Option<Adjusted>) {
        let (world, Some(value)) = (self.world, value) else { return };
        let input =
            value.value().input().and_then(|it| numbers::peek_input(world, it, self.context));
        let key = ContentKey::of(self.id, key);
        let base = self.why.value(
            world,
            subject,
            value.value(),
            &key,
            self.context,
            input.unwrap_or_default(),
        );
        if let Some(what) = what {
            self.why.adjustments(world, self.user, what, &self.ability.about.tags, base);
        }
    }

    fn add(&mut self, text: String, value: Option<Fixed>, key: &str) {
        self.why.add_at(text, value, &ContentKey::of(self.id, key));
    }

    fn tag(&self, tag: Id<Tag>) -> String {
        format!("`{}`", self.world.rules.names.tags[tag.index()])
    }

    fn place(&self, point: Point) -> String {
        let [x, y] = self.world.space.coordinates(point);
        format!("[{x}, {y}]")
    }
}
