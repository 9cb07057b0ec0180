//! How an ability's effects get to their targets.

use quarrel_space::Metric;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{DeliveryHook, Filter, Hooks, Id, Status, Value};

/// How an ability's effects get to their targets.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(tag = "type")]
pub enum Delivery {
    /// They land at once.
    #[default]
    Instant,
    Projectile(Projectile),
    Homing(Homing),
    Area(Area),
    Ray(Ray),
}

/// A shot that flies straight, and hits in every cell that it crosses. The target only sets its
/// direction.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Projectile {
    /// Metres a tick on the plane, or cells along the longer axis. It flies on the tick of its launch.
    pub speed: Value,
    /// How far it flies. Without one, the ability's range; without that, until it meets a wall.
    pub range: Option<Value>,
    /// On the plane: it leaves along this mount of its user, wherever the order aims.
    pub mount: Option<crate::Name>,
    /// How often it bounces off flat walls. A corner always ends it.
    pub bounces: Option<Value>,
    /// How many units it passes through before the one that stops it. It hits each once.
    pub pierce: Option<Value>,
    /// Whom it hits: enemies, by default. It passes through the others.
    #[serde(default = "Filter::enemies")]
    pub hits: Filter,
    /// It is aimed afresh at a random place within this distance of where it was aimed.
    pub scatter: Option<Value>,
    /// It flies over everything, and hits only where it lands: at the place aimed at, unless its own `range` is less.
    #[serde(default)]
    pub lobbed: bool,
    /// It turns toward the unit aimed at by so many degrees a tick, while its team sees that unit.
    pub turn_rate: Option<crate::Steady>,
    /// What happens where it ends, on the near side of any wall. The target is the unit that stopped it, if any.
    #[serde(default)]
    pub on_end: crate::Effects,
    /// Lua to run as it flies.
    #[serde(default)]
    pub hooks: Hooks<DeliveryHook>,
}

/// A shot that crosses its whole range at once. The target only sets its direction.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ray {
    /// How far it goes. Without one, the ability's range; without that, until it meets a wall.
    pub range: Option<Value>,
    /// On the plane: it leaves along this mount of its user, wherever the order aims.
    pub mount: Option<crate::Name>,
    /// How many units it passes through before the one that stops it.
    pub pierce: Option<Value>,
    /// It is aimed afresh at a random place within this distance of where it was aimed.
    pub scatter: Option<Value>,

    /// Whom it hits: enemies, by default. It passes through the others.
    #[serde(default = "Filter::enemies")]
    pub hits: Filter,
}

impl Delivery {
    /// Whether it goes along a line, so that its target only gives it a direction.
    #[inline]
    pub fn is_straight(&self) -> bool {
        match self {
            Self::Projectile(projectile) => !projectile.lobbed,
            Self::Area(area) => area.arc.is_some(),
            Self::Ray(_) => true,
            Self::Instant | Self::Homing(_) => false,
        }
    }

    /// Whether it must be aimed away from its user.
    #[inline]
    pub fn needs_direction(&self) -> bool {
        matches!(self, Self::Projectile(_) | Self::Ray(_) | Self::Area(Area { arc: Some(_), .. }))
    }

    #[inline]
    pub fn scatter(&self) -> Option<&Value> {
        match self {
            Self::Projectile(Projectile { scatter, .. })
            | Self::Ray(Ray { scatter, .. })
            | Self::Area(Area { scatter, .. }) => scatter.as_ref(),
            Self::Instant | Self::Homing(_) => None,
        }
    }

    /// The effects where a projectile ends.
    pub fn on_end(&self) -> impl Iterator<Item = &crate::Effect> {
        let effects = match self {
            Self::Projectile(projectile) => Some(projectile.on_end.values()),
            _ => None,
        };
        effects.into_iter().flatten().map(|effect| &**effect)
    }

    /// The mount that gives it its direction instead.
    #[inline]
    pub fn mount(&self) -> Option<&crate::Name> {
        match self {
            Self::Projectile(Projectile { mount, .. }) | Self::Ray(Ray { mount, .. }) => {
                mount.as_ref()
            }
            _ => None,
        }
    }
}

/// A shot that follows its target and lands after a delay. It misses if the target dies first.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Homing {
    /// Ticks until it lands. With 0, it lands later in the same tick.
    pub delay: Value,
}

/// A patch of ground around the place aimed at, or around the user if there is no reach.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Area {
    /// How far it spreads from its centre.
    pub radius: Value,
    /// Its shape, if not that of the metric in `[rules]`: `chebyshev` is a square, `manhattan` a
    /// diamond and `euclidean` a circle.
    pub metric: Option<Metric>,
    /// Makes it a cone of so many degrees, from the user toward the place aimed at. `radius` is its length.
    pub arc: Option<crate::Fixed>,
    /// The share of each effect's `amount` that is left at its rim. It falls evenly from the centre:
    /// with 0.25, an amount of 20 is 5 at the rim.
    pub falloff: Option<crate::Fixed>,
    /// It is aimed afresh at a random place within this distance of where it was aimed.
    pub scatter: Option<Value>,
    /// Ticks until it first strikes. Without a fuse or a duration, it strikes at once and is gone.
    pub fuse: Option<Value>,
    /// Ticks between strikes after the first.
    pub interval: Option<Value>,
    /// How many ticks it lasts, counted from its first strike.
    pub duration: Option<Value>,
    /// A status that those it would hit have while they are inside.
    pub status: Option<Id<Status>>,
    /// It stays centred on the unit aimed at, and ends when that unit dies.
    #[serde(default)]
    pub follow: bool,
    /// Whether terrain that blocks shots shields the cells behind it. An area that is aimed into such
    /// terrain spreads from its near side.
    #[serde(default = "crate::yes")]
    pub shielded: bool,
    /// It hides what is in it or behind it, from when its fuse has run out. It needs a `duration`.
    #[serde(default)]
    pub blocks_sight: bool,
    /// Whom it hits: enemies, by default.
    #[serde(default = "Filter::enemies")]
    pub hits: Filter,
    /// Lua to run while it lasts.
    #[serde(default)]
    pub hooks: Hooks<DeliveryHook>,
}

impl Projectile {
    /// Whether it does nothing but fly along its line and hit.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.hooks.is_empty() && !self.lobbed && self.turn_rate.is_none() && self.on_end.is_empty()
    }
}

impl Area {
    /// Whether it stays on the map, rather than striking once as it is delivered.
    pub fn lingers(&self) -> bool {
        self.fuse.is_some() || self.duration.is_some()
    }
}
