//! Numbers that content may leave to the match: stats, arguments, rolls and formulas.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Either, Fixed, Function, Id, Name, Operation, Round, Stat};

/// A number, or a table that says where to get one.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Either<Fixed, ValueTable>")]
#[schemars(with = "Either<Fixed, ValueTable>")]
pub enum Value {
    Literal(Fixed),
    Computed(Box<Computed>),
}

/// A number, or a table that reads one from a stat or an argument. It cannot be a roll or a Lua
/// formula, because previews and checks must read it without changing anything.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Value")]
pub struct Steady(Value);

/// `input * mul + add`, then rounded.
#[derive(Clone, Debug)]
pub struct Computed {
    pub input: Input,
    mul: Fixed,
    add: Fixed,
    round: Option<Round>,
}

/// Where a computed number comes from.
#[derive(Clone, Debug)]
pub enum Input {
    Stat(Id<Stat>),
    TargetStat(Id<Stat>),
    Arg(Name),
    Context(Measure),
    Roll(Value, Value),
    Lua(Id<Function>),
    /// A time that counts turns.
    Turns(Value),
}

/// A number that the engine has at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The outcome of the effect that this one follows: hp lost, cells pushed.
    Amount,
    /// From the user to where it aims.
    Distance,
    /// What the cell that a step enters costs on its user's layer.
    Terrain,
}

/// Exactly one of `stat`, `target_stat`, `arg`, `from`, `roll`, `lua` and `turns`, and any scaling.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ValueTable {
    /// A stat of the acting unit. For a pool, its current value.
    stat: Option<Id<Stat>>,
    /// A stat of the unit acted on.
    target_stat: Option<Id<Stat>>,
    /// An argument of the order, declared in the ability's `params`.
    arg: Option<Name>,
    /// A number that the engine has at hand.
    from: Option<Measure>,
    /// A whole number between two values, both included.
    roll: Option<(Value, Value)>,
    /// What a Lua function returns.
    lua: Option<Id<Function>>,
    /// Only where a time goes: so many of its owner's turns, in place of ticks.
    turns: Option<Value>,
    /// Multiplies the number.
    mul: Option<Fixed>,
    /// Is added after multiplying.
    add: Option<Fixed>,
    /// Makes the result whole.
    round: Option<Round>,
}

impl TryFrom<Either<Fixed, ValueTable>> for Value {
    type Error = &'static str;

    fn try_from(written: Either<Fixed, ValueTable>) -> Result<Self, Self::Error> {
        let table = match written {
            Either::Short(number) => return Ok(Self::Literal(number)),
            Either::Long(table) => table,
        };
        let inputs = [
            table.stat.map(Input::Stat),
            table.target_stat.map(Input::TargetStat),
            table.arg.map(Input::Arg),
            table.from.map(Input::Context),
            table.roll.map(|(low, high)| Input::Roll(low, high)),
            table.lua.map(Input::Lua),
            table.turns.map(Input::Turns),
        ];
        let mut inputs = inputs.into_iter().flatten();
        let (Some(input), None) = (inputs.next(), inputs.next()) else {
            return Err(
                "a value needs exactly one of `stat`, `target_stat`, `arg`, `from`, `roll`, `lua` and `turns`",
            );
        };
        if matches!(&input, Input::Roll(Value::Literal(low), Value::Literal(high)) if low > high) {
            return Err("a roll is [least, most]");
        }
        let (mul, add) = (table.mul.unwrap_or(Fixed::ONE), table.add.unwrap_or_default());
        Ok(Self::Computed(Box::new(Computed { input, mul, add, round: table.round })))
    }
}

impl Computed {
    #[inline]
    pub fn scale(&self, input: Fixed) -> Fixed {
        self.scale_traced(input, |_, _| {})
    }

    /// Scales a number, and tells of each step and the number after it.
    #[inline]
    pub fn scale_traced(&self, input: Fixed, mut tell: impl FnMut(Operation, Fixed)) -> Fixed {
        let product = if self.mul == Fixed::ONE { input } else { input * self.mul };
        tell(Operation::Mul(self.mul), product);
        tell(Operation::Add(self.add), product + self.add);
        let value = (product + self.add).rounded(self.round);
        self.round.inspect(|&round| tell(Operation::Round(round), value));
        value
    }
}

impl Value {
    pub fn one() -> Self {
        Self::Literal(Fixed::ONE)
    }

    #[inline]
    pub fn literal(&self) -> Option<Fixed> {
        match self {
            Self::Literal(number) => Some(*number),
            Self::Computed(_) => None,
        }
    }

    #[inline]
    pub fn input(&self) -> Option<&Input> {
        match self {
            Self::Literal(_) => None,
            Self::Computed(computed) => Some(&computed.input),
        }
    }

    /// Whether reading it needs neither chance nor a script.
    pub fn is_steady(&self) -> bool {
        match self.input() {
            Some(Input::Turns(count)) => count.is_steady(),
            input => !matches!(input, Some(Input::Roll(..) | Input::Lua(_))),
        }
    }

    /// Whether it is a time that counts turns.
    #[inline]
    pub fn is_in_turns(&self) -> bool {
        matches!(self.input(), Some(Input::Turns(_)))
    }
}

impl Steady {
    pub fn one() -> Self {
        Self(Value::one())
    }

    #[inline]
    pub fn value(&self) -> &Value {
        &self.0
    }

    /// Its number where there is only one unit, and no order, to read from.
    #[inline]
    pub fn of_unit(&self, stat: impl Fn(Id<Stat>) -> Fixed) -> Fixed {
        match &self.0 {
            Value::Literal(number) => *number,
            Value::Computed(computed) => computed.scale(match computed.input {
                Input::Stat(id) => stat(id),
                _ => Fixed::ZERO,
            }),
        }
    }
}

impl TryFrom<Value> for Steady {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value.is_steady() {
            true => Ok(Self(value)),
            false => Err(
                "this number cannot be a roll or a formula: read it from a stat, which a script can set",
            ),
        }
    }
}

/// A definition's name, or `{ arg = "name" }` to let the order choose.
pub type Pick<T> = Either<Id<T>, FromArg>;

/// A choice that the order makes.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FromArg {
    /// An argument of the order, declared in the ability's `params`.
    pub arg: Name,
}
