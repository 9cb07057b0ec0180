//! Each kind of event and its fields, declared once. The comments here are also the tables of
//! `docs/events.md` and the viewer's types.

use std::borrow::Cow;

use indexmap::IndexMap;
use quarrel_rules::{Fixed, Name, Ticks};
use quarrel_space::Point;
use serde_json::{Map, Value as Json};

use super::declare::{events, words};
use super::field::{Extra, Field};
use super::named_field::{Entries, FieldValue, FinalUnit, NamedField, Shown, WhyStep};
use super::packing::{Fields, Form, Pack};
use super::schema::{DeclaredEvent, DeclaredField};
use crate::{ScriptValue, UnitId, World};

words! {
    /// How a unit came to move.
    MoveReason { Step "step", Push "push", Teleport "teleport", Drive "drive", Travel "travel" }
    /// Why a projectile is over.
    ShotEnd { Hit "hit", Wall "wall", Range "range", Script "script", Area "area" }
    /// Why an area is over.
    AreaEnd { Time "time", Dead "dead", Script "script" }
    /// Why a status is over.
    StatusEnd {
        Expired "expired", Cleansed "cleansed", Replaced "replaced", Left "left",
        GiverGone "giver_gone"
    }
    /// Why a match is over.
    EndReason { LastTeam "last_team", Time "time", Script "script", Limit "limit" }
}

events! {
    reserved {
        /// An order has passed its checks and is paid for.
        Used "used" in Orders {
            /// The user.
            unit: UnitId,
            /// What it uses.
            ability: Name,
            /// The unit aimed at.
            target: Option<UnitId>,
            /// The place aimed at.
            at: Point,
            /// The number of this use.
            r#use: u64,
            /// The order's arguments, only if it has any.
            args: Extra<ScriptValue>,
        }

        /// An order for one tick cannot be carried out. Or a standing order meets one of its
        /// `stop_on` reasons, or has gone as far as it can.
        Refused "refused" in Orders {
            /// The unit that was given the order.
            unit: UnitId,
            /// What it was to use.
            ability: Name,
            /// One of the [refusals](#refusals).
            reason: Cow<'static, str>,
            /// Only for a scenario's `equip` that the unit does not qualify for: the item.
            item: Extra<Name>,
            /// Only if it is `blocked` by terrain that also hides its target: `true`. The unit's own
            /// team does not get this field, and is told `not_visible`.
            unseen: Extra<bool>,
        } + {
            /// Only on request: [the steps](#the-field-why) that led to it.
            why: Extra<Vec<WhyStep>>,
        }

        /// A wind-up or burst ends early.
        Interrupted "interrupted" in Orders {
            /// The user.
            unit: UnitId,
            /// What it was using.
            ability: Option<Name>,
            /// `cancelled`, `equipment`, `invalid_state`, `disabled`, `changed_sides`, or
            /// `unknown_ability` if the user has lost the ability.
            reason: &'static str,
        }

        /// A channel is over.
        ChannelEnded "channel_ended" in Orders {
            /// The user.
            unit: UnitId,
            /// What it was using.
            ability: Option<Name>,
            /// The unit that it was aimed at.
            target: Option<UnitId>,
            /// It is `finished`, `cancelled` or `replaced` by another, or breaks for `equipment` or with a
            /// [refusal](#refusals) such as `moving`, `out_of_range` or `cannot_pay`.
            reason: &'static str,
        }

        /// A unit moves.
        Moved "moved" in Movement {
            /// The unit.
            unit: UnitId,
            /// Where it was.
            from: Point,
            /// Where it is now.
            to: Point,
            /// A `step`, a `push` or a `teleport`, or its body's `drive` on the
            /// [plane](modder/plane.md). A `travel` is a [whole
            /// stretch](modder/plane.md#events-of-travel) of a way, or of being pushed by other bodies.
            reason: MoveReason,
        }

        /// A move is cut short. A `drive` reports only the first tick of a contact, and may slide
        /// on.
        Stopped "stopped" in Movement {
            /// The unit that was moving.
            unit: UnitId,
            /// Where it is stopped.
            at: Point,
            /// The move was a `step`, a `push` or a `drive`, or a `travel` that met an unseen unit.
            reason: MoveReason,
            /// A `wall` or a `unit`.
            by: &'static str,
            /// The unit in the way.
            other: Option<UnitId>,
        }

        /// The shuffle gave a contested cell to one of two units.
        CoinToss "coin_toss" in Orders {
            /// The unit that got it.
            winner: UnitId,
            /// The unit that did not.
            loser: UnitId,
            /// The cell.
            at: Point,
        }

        /// A unit is dealt damage.
        Damage "damage" in Effects {
            /// The unit that dealt it.
            source: Option<UnitId>,
            /// The unit that took it.
            target: UnitId,
            /// The ability that it comes from.
            ability: Option<Name>,
            /// What the target really lost.
            amount: Fixed,
            /// What it has left.
            hp: Fixed,
            /// The use that caused it.
            r#use: u64,
            /// Whether the shot had bounced.
            ricochet: bool,
            /// Only if the source was spawned: its owner.
            owner: Extra<UnitId>,
        } + {
            /// Only on request: [the steps](#the-field-why) that led to it.
            why: Extra<Vec<WhyStep>>,
        }

        /// A unit is healed.
        Healed "healed" in Effects {
            /// The healer.
            source: Option<UnitId>,
            /// The unit that is healed.
            target: UnitId,
            /// The ability that it comes from.
            ability: Option<Name>,
            /// What it really gained.
            amount: Fixed,
            /// What it has now.
            hp: Fixed,
        }

        /// A use fails to hit.
        Missed "missed" in Delivery {
            /// The user.
            source: Option<UnitId>,
            /// The unit that it was meant for.
            target: Option<UnitId>,
            /// What was used.
            ability: Option<Name>,
            /// It failed its `roll` to hit, or a second check gave a [refusal](#refusals) such as
            /// `dead`, `out_of_range` or `not_visible`.
            reason: &'static str,
            /// The use that caused it.
            r#use: u64,
            /// Only for a `roll`: the chance that it had to hit, from 0 to 1. It is null for a seat that may not
            /// read every stat of both units.
            chance: Extra<Fixed>,
        } + {
            /// Only on request: [the steps](#the-field-why) that led to that chance.
            why: Extra<Vec<WhyStep>>,
        }

        /// A shot leaves. A ray has no `spent` to follow it.
        Launched "launched" in Delivery {
            /// The user.
            source: Option<UnitId>,
            /// The ability that it comes from.
            ability: Option<Name>,
            /// Only for a homing shot: the unit that it follows.
            target: Extra<Option<UnitId>>,
            /// Where it starts.
            from: Point,
            /// Where it is aimed, or where a ray ends. It is null for a projectile that leaves
            /// along a mount.
            to: Option<Point>,
            /// Only for a projectile: its bearing on the plane.
            bearing: Extra<Option<Fixed>>,
            /// Only for a homing shot: the tick that it lands.
            lands: Extra<Ticks>,
            /// Which shot it is. A ray has none.
            id: Extra<u64>,
            /// The use that caused it.
            r#use: u64,
        }

        /// A projectile bounces off a wall, or an area turns it away.
        Bounced "bounced" in Delivery {
            /// Its user. An area that turns it away makes its own user the source.
            source: Option<UnitId>,
            /// The ability that it comes from.
            ability: Option<Name>,
            /// Where it turns.
            at: Point,
            /// Which projectile it is.
            id: u64,
        }

        /// A projectile ends.
        Spent "spent" in Delivery {
            /// Its user.
            source: Option<UnitId>,
            /// The ability that it comes from.
            ability: Option<Name>,
            /// Where it ends, or the cell of wall that it strikes. Its `ended` hook has the near side.
            at: Point,
            /// Which projectile it is.
            id: u64,
            /// `hit`, `wall`, `range`, `script`, or an `area` has stopped it.
            reason: ShotEnd,
        }

        /// An area that lingers appears.
        AreaAdded "area_added" in Delivery {
            /// Its user.
            source: Option<UnitId>,
            /// The ability that it comes from.
            ability: Option<Name>,
            /// Where it is.
            at: Point,
            /// Which area it is.
            id: u64,
            /// The use that caused it.
            r#use: u64,
            /// Its radius.
            radius: Fixed,
            /// The tick of its first strike, or null if its fuse counts turns.
            strikes: Option<Ticks>,
            /// Its last tick, or null if that depends on turns.
            until: Option<Ticks>,
        }

        /// An area strikes.
        AreaStruck "area_struck" in Delivery {
            /// Its user.
            source: Option<UnitId>,
            /// The ability that it comes from.
            ability: Option<Name>,
            /// Where it is.
            at: Point,
            /// Which area it is, or null for one that does not linger.
            id: Option<u64>,
            /// The use that caused it.
            r#use: u64,
            /// The cells that it strikes. On the plane, it is empty.
            cells: Vec<Point>,
        }

        /// An area that lingered is over.
        AreaEnded "area_ended" in Delivery {
            /// Its user.
            source: Option<UnitId>,
            /// The ability that it comes from.
            ability: Option<Name>,
            /// Where it was.
            at: Point,
            /// Which area it is.
            id: u64,
            /// The use that caused it.
            r#use: u64,
            /// Its `time` is up, the unit that it followed is `dead`, or a `script` ended it.
            reason: AreaEnd,
        }

        /// A unit gains a status.
        StatusAdded "status_added" in Effects {
            /// The bearer.
            unit: UnitId,
            /// The status.
            status: Name,
            /// The giver.
            source: Option<UnitId>,
            /// Its last tick, or null if it has none or counts turns.
            until: Option<Ticks>,
            /// Only if it counts turns: how many it has.
            turns: Extra<u32>,
            /// Whether it prolongs one that the unit had.
            renewed: bool,
        }

        /// A unit loses a status, or one stack of it.
        StatusEnded "status_ended" in Effects {
            /// The bearer.
            unit: UnitId,
            /// The status.
            status: Name,
            /// It `expired`, was `cleansed`, was `replaced` by a newer stack, its bearer `left` the
            /// aura, the area or the channel that gave it, or its giver is gone and it has
            /// `ends_with_giver`, which is `giver_gone`.
            reason: StatusEnd,
        }

        /// A base stat changes for good.
        StatChanged "stat_changed" in Effects {
            /// The unit.
            unit: UnitId,
            /// The stat.
            stat: Name,
            /// Its new base.
            base: Fixed,
            /// What was added to it.
            change: Fixed,
        }

        /// A unit gains or loses items.
        ItemsChanged "items_changed" in Effects {
            /// The unit.
            unit: UnitId,
            /// The item.
            item: Name,
            /// How many it gained. A loss is negative.
            change: Fixed,
            /// How many it has now.
            count: u32,
            /// The ability that caused it.
            ability: Option<Name>,
        }

        /// A slot is filled.
        Equipped "equipped" in Effects {
            /// The unit.
            unit: UnitId,
            /// What it puts on.
            item: Name,
            /// The slot.
            slot: Name,
        }

        /// A slot is emptied.
        Unequipped "unequipped" in Effects {
            /// The unit.
            unit: UnitId,
            /// What it takes off.
            item: Name,
            /// The slot.
            slot: Name,
        }

        /// A unit selects a style or an ability. The event has only one of those two fields.
        Selected "selected" in Orders {
            /// The unit.
            unit: UnitId,
            /// The style, or null for none.
            style: Extra<Option<Name>>,
            /// The ability, or null for none.
            ability: Extra<Option<Name>>,
        }

        /// A unit enters during the match.
        Spawned "spawned" in Effects {
            /// The new unit.
            unit: UnitId,
            /// Its type.
            r#type: Name,
            /// Its team.
            team: Option<Name>,
            /// Where it enters.
            at: Point,
            /// The unit that spawned it.
            source: Option<UnitId>,
        }

        /// A unit dies.
        Died "died" in Effects {
            /// The unit.
            unit: UnitId,
            /// Its killer.
            source: Option<UnitId>,
            /// The ability that killed it.
            ability: Option<Name>,
        }

        /// A unit is taken out without being killed.
        Removed "removed" in Effects {
            /// The unit.
            unit: UnitId,
        }

        /// A script calls `ctx:log` or `print`.
        Log "log" in Match {
            /// The unit that the script ran for.
            unit: Option<UnitId>,
            /// What it wrote.
            message: Name,
        }

        /// A script fails, or something passes a [limit](limits.md). The match goes on, unless the
        /// limit was its budget.
        Fault "fault" in Match {
            /// The pack at fault.
            pack: Name,
            /// The file. A pack's file begins with the pack's name, wherever its folder is.
            file: Name,
            /// The line in that file.
            line: u32,
            /// What went wrong.
            message: Name,
            /// The script calls that led there.
            traceback: Name,
        }

        /// The rules were replaced between two ticks.
        Reloaded "reloaded" in Match {
            /// The hash of the new content.
            content_hash: Name,
            /// What differs, as lines of text.
            changes: Vec<Name>,
        }

        /// The rules could not be replaced, and the old ones stay.
        ReloadFailed "reload_failed" in Match {
            /// Why not.
            message: Name,
        }

        /// The match is over. This event is always last. A `result` hook may add fields.
        Ended "ended" in Match {
            /// A team or its alliance, or null.
            winner: Option<Name>,
            /// `last_team`, `time` or `script`; or `limit` if it has passed its [budget](limits.md#a-matchs-budget).
            reason: EndReason,
        } + {
            /// The hash of the final world. If the match has [secrets](#audiences), no team is told it.
            hash: Name,
            /// Maps each name, living or dead, to `{alive, type, team, at, stats, items}`, where a
            /// pool shows its current value. A long match leaves out the dead that it has
            /// [forgotten](limits.md#the-dead). A team is told only what it knows, and a server's seat nothing.
            units: Extra<IndexMap<Name, FinalUnit>>,
            /// Only with alliances or shared stats: maps each team to `{alliance, stats}`.
            teams: Extra<Box<serde_json::Value>>,
        }
        // Content may give the names from here on to events of its own.
        /// A unit becomes another type.
        Transformed "transformed" in Effects {
            /// The unit.
            unit: UnitId,
            /// The type that it was.
            from: Name,
            /// The type that it is now.
            to: Name,
        }
        /// A unit leaves the map as a passenger.
        Loaded "loaded" in Movement {
            /// The passenger.
            unit: UnitId,
            /// The unit that carries it.
            carrier: UnitId,
        }
        /// A passenger is set down.
        Unloaded "unloaded" in Movement {
            /// The passenger.
            unit: UnitId,
            /// The unit that carried it.
            carrier: UnitId,
            /// Where it stands now.
            at: Point,
        }
        /// Where sides take turns, one begins.
        TurnStarted "turn_started" in Match {
            /// Whose turn it is.
            team: Option<Name>,
            /// By initiative: the unit whose turn it is.
            unit: Option<UnitId>,
            /// The round, from 1.
            round: u32,
        }
        /// Where sides take turns, one is over.
        TurnEnded "turn_ended" in Match {
            /// Whose turn it was.
            team: Option<Name>,
            /// By initiative: the unit whose turn it was.
            unit: Option<UnitId>,
            /// The round, from 1.
            round: u32,
        }
        /// A cell becomes another terrain. Only the teams that see the cell are told.
        TerrainChanged "terrain_changed" in Effects {
            /// The cell.
            at: Point,
            /// What it was.
            from: Name,
            /// What it is now.
            to: Name,
        }
        /// A unit has got to where it was travelling to.
        Arrived "arrived" in Movement {
            /// The unit.
            unit: UnitId,
            /// The ability that it travelled with.
            ability: Name,
            /// Where it stands.
            at: Point,
        }
    }
    unreserved {
        /// An admin of a [server](admin/server.md) stepped in.
        Admin "admin" in Match {
            /// The command that was given.
            action: Name,
            /// What was done, in words.
            message: Name,
        }
    }
}
