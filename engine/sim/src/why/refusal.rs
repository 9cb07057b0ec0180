//! The steps of a refusal. A check changes nothing, so the clause that refused an order is found
//! by putting the check's own questions to the world again.

use quarrel_rules::{Ability, Adjusted, Condition, Fixed, Id, Relation, Steady, Tags};
use quarrel_space::{Blocks, Point};

use super::{Key, Trail};
use crate::world::Attempt;
use crate::{Args, Refusal, Scope, Target, UnitId, World};

/// An order that has been refused, being looked into.
struct Inquiry<'a> {
    trail: &'a mut Trail,
    world: &'a World,
    user: UnitId,
    id: Id<Ability>,
    ability: &'a Ability,
    scope: Scope,
    target: Target,
}

impl Trail {
    /// The route that an order took, if it took one.
    pub fn route(&mut self, ordered: Id<Ability>, routed: Id<Ability>) {
        if ordered != routed {
            let [from, to] = [ordered, routed].map(|id| self.rules.name(id).clone());
            self.add_at(format!("`{from}` is routed to `{to}`"), None, &Key::of(ordered, "route"));
        }
    }

    /// Why the engine's own checks refuse an order.
    pub fn refusal(
        &mut self,
        world: &World,
        (user, id): (UnitId, Id<Ability>),
        (target, args): (Target, Args),
        refusal: Refusal,
    ) {
        let (ability, mut scope) = (&world.rules[id], world.scope(user, id, args));
        _ = world.point_at(ability, &mut scope, target);
        Inquiry { trail: self, world, user, id, ability, scope, target }.look_into(refusal);
    }
}

impl Inquiry<'_> {
    fn look_into(&mut self, refusal: Refusal) {
        let (world, ability) = (self.world, self.ability);
        let (who, what) = (world.name_of(self.user), world.rules.name(self.id));
        let (unit, reach) = (&world[self.user], ability.reach.as_ref());
        let (from, aim) = (self.scope.from, self.scope.aim);
        let line = format!("between {} and {}", self.place(from), self.place(aim));
        let (text, key) = match refusal {
            Refusal::NotReady => return self.not_ready(),
            Refusal::OutOfRange => return self.out_of_range(),
            Refusal::CannotPay => return self.cannot_pay(),
            Refusal::BadArgument => return self.bad_argument(),
            Refusal::InvalidState => return self.invalid_state(),
            Refusal::Requirement => return self.requirement(),
            Refusal::BadTarget => self.bad_target(),
            Refusal::Dead => {
                let dead = self.scope.target.filter(|_| unit.alive).unwrap_or(self.user);
                return self.trail.add(format!("{} is dead", world.name_of(dead)), None, None);
            }
            Refusal::UnknownAbility => {
                let text = format!("no type, item, style or status gives {who} `{what}`");
                return self.trail.add_at(text, None, &Key::of(unit.kind, "abilities"));
            }
            Refusal::Disabled if ability.about.disabled => {
                (format!("`{what}` is disabled"), "disabled")
            }
            Refusal::Disabled => ("what its effects name is disabled".into(), "effects"),
            Refusal::Busy => {
                match unit.detail().windup.as_ref().and_then(|w| w.scope.cause.ability) {
                    Some(other) => {
                        (format!("{who} is winding up `{}`", world.rules.name(other)), "windup")
                    }
                    None => {
                        (format!("{who} has used an ability of its group on this tick"), "group")
                    }
                }
            }
            Refusal::Blocked
                if reach.is_some_and(|r| r.open) && world.blocks(aim, Blocks::Shots) =>
            {
                (format!("{} blocks shots", self.place(aim)), "reach.open")
            }
            Refusal::Blocked
                if reach.is_some_and(|r| r.clear_shot)
                    && !world.clear(from, aim, Blocks::Shots) =>
            {
                (format!("terrain blocks shots {line}"), "reach.clear_shot")
            }
            Refusal::Blocked => return self.no_room(),
            Refusal::NotVisible
                if reach.is_some_and(|r| r.sight) && !world.clear(from, aim, Blocks::Sight) =>
            {
                (format!("terrain blocks sight {line}"), "reach.sight")
            }
            Refusal::NotVisible => (format!("{who}'s team does not see the target"), "reach.seen"),
            Refusal::Moving => {
                let speed = world.speed(self.user).abs();
                let text = format!("{who} has a speed of {speed}, which is too fast");
                return self.add(text, Some(speed), "channel.below_speed");
            }
            Refusal::Taken => ("another unit's channel has the target".into(), "channel.claims"),
            Refusal::NotCarried => (format!("{who} does not have that item on it"), "effects"),
            Refusal::NoSlot => {
                let text = format!("{who} has no slot for that item");
                return self.trail.add_at(text, None, &Key::of(unit.kind, "slots"));
            }
            Refusal::NotOffered => (format!("nothing offers {who} that style"), "effects"),
        };
        self.add(text, None, key);
    }

    fn not_ready(&mut self) {
        let (world, what) = (self.world, self.world.rules.name(self.id));
        match world.ready_in(self.user, self.id) {
            Some(0) => self.add(format!("no phase of `{what}` runs on this tick"), None, "phase"),
            Some(wait) => {
                let tick = world.tick().saturating_add(wait);
                let text =
                    format!("`{what}` has {wait} to wait, until tick {tick} as things stand");
                self.add(text, Some(wait.into()), "cadence");
            }
            None => self.add(format!("`{what}` is not charging"), None, "cadence.per_turn"),
        }
    }

    fn out_of_range(&mut self) {
        let (world, Scope { from, aim, .. }) = (self.world, self.scope.clone());
        let reach = self.ability.reach.as_ref();
        let metric = reach.map_or(world.rules.game.metric, |reach| world.metric_of(reach));
        let distance = world.distance(metric, from, aim);
        let gap = format!("{} is {distance} from {}", self.place(aim), self.place(from));
        let Some(reach) = reach.filter(|it| !world.in_range(self.ability, it, &self.scope, aim))
        else {
            return match world.just_arrived(self.ability, &self.scope) {
                true => {
                    self.add("the target came into range only on this tick".into(), None, "phase")
                }
                false => {
                    self.add(format!("{gap}, which is more than a step"), Some(distance), "effects")
                }
            };
        };
        let range = world.range(self.ability, &self.scope);
        let too_far = range.is_some_and(|range| !world.within(metric, from, aim, range));
        match (&reach.range, &reach.min_range) {
            (Some(range), _) if too_far => {
                self.number("the range", (range, "reach.range"), Some(Adjusted::Range));
            }
            (_, Some(least)) => self.number("the least range", (least, "reach.min_range"), None),
            _ => {}
        }
        self.trail.add(gap, distance, None);
    }

    fn cannot_pay(&mut self) {
        let (world, cost, who) = (self.world, &self.ability.cost, self.world.name_of(self.user));
        let (rules, unit) = (&*world.rules, &world[self.user]);
        let upkeep = self.ability.channel.iter().flat_map(|channel| &channel.upkeep);
        let pools = (cost.pools.iter().map(|pool| (pool, "cost.pools", Some(Adjusted::Cost))))
            .chain(upkeep.map(|pool| (pool, "channel.upkeep", None)));
        for ((&pool, amount), table, adjusted) in pools {
            let (name, held) = (&rules.names.label(pool).bare, unit.stat(pool));
            let key = format!("{table}.{name}");
            self.number(&format!("the cost in `{name}`"), (amount, &key), adjusted);
            self.trail.add(format!("{who} has {held}"), held, None);
        }
        let equipped = &unit.detail().equipped;
        let named = cost.items.iter().map(|(&item, count)| {
            (Some(item), count, format!("cost.items.{}", rules.names.label(item).bare))
        });
        let slotted = (cost.slots.iter()).map(|(slot, count)| {
            (equipped.get(slot).copied(), count, format!("cost.slots.{slot}"))
        });
        for (item, count, key) in named.chain(slotted) {
            let Some(item) = item else {
                self.add(format!("{who} has nothing in that slot"), None, &key);
                continue;
            };
            self.number(&format!("the cost in `{}`", rules.name(item)), (count, &key), None);
            let held = Fixed::from(unit.count(item));
            let text = match () {
                () if rules[item].grants.about.disabled => "that item is disabled".into(),
                () if unit.profile.supplies.contains(&item) => format!("{who} is supplied with it"),
                () => format!("{who} has {held}"),
            };
            self.trail.add(text, held, None);
        }
    }

    fn bad_argument(&mut self) {
        let Some(name) = self.world.bad_argument(self.ability, &self.scope) else {
            return self.add("an argument names nothing that fits".into(), None, "effects");
        };
        let text = match self.world.arg(&self.scope, &name) {
            _ if !self.ability.params.contains_key(&name) => format!("it takes no `{name}`"),
            Some(_) => format!("the argument `{name}` is of the wrong type or out of bounds"),
            None => format!("the argument `{name}` is missing"),
        };
        self.add(text, None, &format!("params.{name}"));
    }

    fn invalid_state(&mut self) {
        let (world, own) = (self.world, &self.ability.about.tags);
        for &holder in &world[self.user].profile.holders {
            let blocked =
                holder.grants(&world.rules).blocks.iter().filter(|&tag| own.contains(tag));
            let (blocked, key) = (Tags::from_iter(blocked), Key::of_holder(holder, "blocks"));
            if !blocked.is_empty() {
                let (who, title) = (world.name_of(self.user), key.title(&world.rules));
                let text =
                    format!("{who}'s {title} blocks abilities tagged {}", self.list(&blocked));
                self.trail.add_at(text, None, &key);
            }
        }
    }

    fn requirement(&mut self) {
        let (world, who) = (self.world, self.world.name_of(self.user));
        let unmet = self.ability.requires.as_ref().filter(|it| !world.meets(self.user, it));
        let Some(Condition { tags, without, stats }) = unmet else {
            let text = format!("{who} does not meet the `requires` of what the order names");
            return self.add(text, None, "effects");
        };
        if let Some((text, key)) = self.tags_amiss(self.user, tags, without) {
            self.add(text, None, &format!("requires.{key}"));
        }
        let unit = &world[self.user];
        let stat = |stat| unit.stat(stat);
        for (&id, least) in stats.iter().filter(|(id, least)| stat(**id) < least.of_unit(stat)) {
            let (name, least) = (&world.rules.names.label(id).bare, least.of_unit(stat));
            let text = format!("it needs `{name}` of {least}, and {who} has {}", stat(id));
            self.add(text, Some(stat(id)), &format!("requires.stats.{name}"));
        }
    }

    fn bad_target(&self) -> (String, &'static str) {
        let (world, scope, reach) = (self.world, &self.scope, self.ability.reach.as_ref());
        let filter = reach.and_then(|reach| reach.target.as_ref());
        let own_position =
            reach.is_none_or(|it| it.own_position) && !self.ability.delivery.is_straight();
        match (scope.target, filter) {
            _ if self.target == Target::None && self.ability.auto.is_some() => {
                ("no unit in reach is a fit target".into(), "auto")
            }
            _ if self.target == Target::None => ("the order names no target".into(), "reach"),
            _ if scope.aim == scope.from && !own_position => {
                ("it cannot be aimed at its user's own position".into(), "reach")
            }
            (Some(id), _) if !world.touchable(id, &scope.cause) => {
                (format!("{} is untouchable", world.name_of(id)), "reach")
            }
            (Some(id), Some(filter)) if !world.fits(filter, &scope.cause, id) => {
                let sort = match filter.relation {
                    Relation::Enemy => "an enemy",
                    Relation::Ally => "an ally",
                    Relation::Team => "of the user's team",
                    Relation::Any | Relation::Other => "another unit",
                };
                let amiss =
                    self.tags_amiss(id, &filter.tags, &filter.without).map(|(text, _)| text);
                (amiss.unwrap_or(format!("{} is not {sort}", world.name_of(id))), "reach.target")
            }
            (None, _) if self.ability.plan.needs_unit => {
                (format!("no unit stands at {}", self.place(scope.aim)), "reach.target")
            }
            _ => ("no step leads straight there".into(), "effects"),
        }
    }

    fn no_room(&mut self) {
        let (world, scope) = (self.world, &self.scope);
        let stepped =
            || world.grid.topology().step(scope.from, world.heading(scope, u32::MAX).ok()?.0);
        let cell = stepped().filter(|_| self.ability.plan.steps).unwrap_or(scope.aim);
        let text = match world.in_the_way(self.user, cell) {
            Some(other) => {
                format!("{} is in the way at {}", world.name_of(other), self.place(cell))
            }
            None => format!("there is no way into {}", self.place(cell)),
        };
        let mut gates = self.ability.effects.values().filter(|effect| effect.gates());
        match gates.find(|it| world.check_effect(self.user, it, scope, Attempt::PLAIN).is_err()) {
            Some(it) => self.trail.add_at(text, None, &Key::of_effect(&world.rules, it.id, "type")),
            None => self.trail.add(text, None, None),
        }
    }

    /// What is wrong with a unit's tags, and the key that asks for it.
    fn tags_amiss(&self, id: UnitId, all: &Tags, none: &Tags) -> Option<(String, &'static str)> {
        let (has, who) = (&self.world[id].profile.tags, self.world.name_of(id));
        let lacking = Tags::from_iter(all.iter().filter(|&tag| !has.contains(tag)));
        let barred = Tags::from_iter(none.iter().filter(|&tag| has.contains(tag)));
        match (lacking.is_empty(), barred.is_empty()) {
            (false, _) => Some((format!("{who} is not tagged {}", self.list(&lacking)), "tags")),
            (_, false) => Some((format!("{who} is tagged {}", self.list(&barred)), "without")),
            _ => None,
        }
    }

    /// One of the ability's numbers, and the user's adjustments of it.
    fn number(&mut self, subject: &str, (value, key): (&Steady, &str), what: Option<Adjusted>) {
        let (world, key) = (self.world, Key::of(self.id, key));
        self.trail.steady(world, subject, (value.value(), &key), &self.scope);
        if let Some(what) = what {
            let base = world.steady(value, &self.scope);
            self.trail.adjust(world, self.user, (what, &self.ability.about.tags), base);
        }
    }

    fn add(&mut self, text: String, value: Option<Fixed>, key: &str) {
        self.trail.add_at(text, value, &Key::of(self.id, key));
    }

    fn list(&self, tags: &Tags) -> String {
        let names =
            tags.iter().map(|tag| format!("`{}`", self.world.rules.names.tags[tag.index()]));
        names.collect::<Vec<_>>().join(" and ")
    }

    fn place(&self, point: Point) -> String {
        let [x, y] = self.world.coordinates(point);
        format!("[{x}, {y}]")
    }
}
