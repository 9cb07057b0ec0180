//! Statements that hand odd values to the script API, which changed bytes would seldom spell.

use std::sync::LazyLock;

use crate::grammar::Dice;

/// Each method's name, and its parameters.
static METHODS: LazyLock<Vec<(String, Vec<String>)>> = LazyLock::new(|| {
    let stubs = quarrel_lua::stubs();
    let declared = stubs.lines().filter_map(|line| line.strip_prefix("function Context:"));
    let read = |line: &str| {
        let (name, parameters) = line.split_once(')')?.0.split_once('(')?;
        Some((name.into(), parameters.split_terminator(", ").map(String::from).collect()))
    };
    declared.filter_map(read).collect()
});

const NUMBER: &str = "<0|1|2|3|-1|0.5|1e-9|359|4096|1e6|2^31|2^32-1|-2^53|9e12|1e300|1/0|0/0>";

const ODD: &str = "<nil|true|''|'\\255\\0'|('x'):rep(2000)|{}|{ {} }|{ [a] = b }|{ 1, nil, x = 2 }\
    |ctx|ctx.state|a|a.stats|a.tags|a.at|ctx.source|ctx.target|print|table.create(300, b)\
    |setmetatable({}, { __index = ctx, __tostring = function() return ctx.tick .. a.name end })>";

/// `$` is an odd value.
const OTHERS: [&str; 7] = [
    "error($)",
    "do return $ end",
    "ctx.state[$] = $",
    "local _ = ($)[$]",
    "for _ in $ do end",
    "print(($) .. ($), $)",
    "ctx:log(<math.max|math.atan|math.random|tostring|rawlen|getmetatable|table.clone|require>($, $))",
];

/// A statement about the units `a` and `b`.
pub fn statement(dice: &mut Dice) -> String {
    let statement = if dice.one_in(5) {
        let mut statement = OTHERS[dice.below(OTHERS.len())].to_owned();
        while statement.contains('$') {
            statement = statement.replacen('$', &odd(dice), 1);
        }
        dice.expand(&statement)
    } else {
        let (name, parameters) = &METHODS[dice.below(METHODS.len())];
        let arguments: Vec<_> = parameters.iter().map(|it| argument(it, dice)).collect();
        format!("ctx:{name}({})", arguments.join(", "))
    };
    if dice.one_in(4) { statement } else { format!("pcall(function() {statement} end)") }
}

fn odd(dice: &mut Dice) -> String {
    let sort = if dice.one_in(4) { NUMBER } else { ODD };
    dice.expand(sort)
}

/// Mostly of the right type, so that the later arguments are reached.
fn argument(parameter: &str, dice: &mut Dice) -> String {
    let usual = match parameter {
        _ if dice.one_in(8) => return odd(dice),
        "unit" => "<a|b>",
        "place" | "a" | "b" | "from" | "to" | "at" | "target" => "<a|b|{ #, # }|{ x = 2, y = # }>",
        "ability" => "'<ability_name>'",
        "status" => "'<status_name>'",
        "item" => "'<item_name>'",
        "stat" | "pool" => "'<stat_name>'",
        "type" => "'<type_name>'",
        "team" | "winner" => "'<team>'",
        "dir" => "'<dir>'",
        "kind" => "'<unit|ability|status>'",
        "name" => "<<hook>|'<unit_name>'|'a0'>",
        "metric" => "<nil|'euclidean'>",
        "options" | "filter" => {
            "<nil|{ <target|from|near|within|next|path|args|team> = <#|b|{ b }> }>"
        }
        "payload" | "fields" | "value" | "args" => "<nil|#|{ n = # }>",
        _ => "#",
    };
    dice.expand(&usual.replace('#', NUMBER))
}
