//! Writes the editor's stubs and the reference from the declarations.

use super::declare::{Access, Class, Field, Method};
use super::topics::{self, TOPICS, context, unit};

const SOURCE: &str = "Generated from engine/lua/src/api/topics by \
                      `QUARREL_BLESS=1 cargo test -p quarrel-lua generated`.";

const CONTEXT: &str = "What every function is given. It is read-only. A member that means nothing \
                       in a hook is nil there.";

const UNIT: &str = "A unit, living or dead. It is read-only, equals any other handle of the same \
                    unit, and can be a table key or be kept in state. For a unit that its team \
                    does not see, a brain gets only `name`, `type`, `team` and `visible`.";

/// The types that are not tables of known fields: name, meaning and description.
const ALIASES: [(&str, &str, &str); 4] = [
    ("Place", "Position|integer[]|Unit", "A cell, as `{ x = 1, y = 2 }`, `{ 1, 2 }` or a unit."),
    ("Direction", r#""N"|"NE"|"E"|"SE"|"S"|"SW"|"W"|"NW""#, "Hexes have no `N` or `S`."),
    ("Target", "Place|Direction", "What an ability is aimed at."),
    ("Metric", r#""chebyshev"|"manhattan"|"euclidean""#, "On hexes, each counts steps."),
];

/// The API as a definition file for lua-language-server.
pub fn stubs() -> String {
    let mut parts = vec![format!("---@meta\n{}", comment("-- ", SOURCE))];
    for (name, meaning, doc) in ALIASES {
        parts.push(format!("---{doc}\n---@alias {name} {meaning}\n"));
    }
    let class = |name: &str, doc: &str, fields: Vec<&Field>| {
        let field = |field: &&Field| {
            format!("{}---@field {}\n", comment("---", field.doc), annotation(field))
        };
        let fields: String = fields.iter().map(field).collect();
        format!("{}---@class {name}\n{fields}", comment("---", doc))
    };
    parts.extend(classes().map(|it| class(it.name, it.doc, it.fields.iter().collect())));
    parts.push(class("Unit", UNIT, unit_fields()));
    parts.push(class("Context", CONTEXT, context_fields()) + "local Context = {}\n");
    parts.extend(topics::methods().map(stub));
    parts.join("\n")
}

fn stub(method: &Method) -> String {
    let mut text = comment("---", method.doc);
    if method.access == Access::NotBrains {
        text += "---Not for brains.\n";
    }
    text.extend(method.params.iter().map(|param| format!("---@param {}\n", annotation(param))));
    text.extend((method.returns)().iter().map(|result| format!("---@return {result}\n")));
    let params = Vec::from_iter(method.params.iter().map(|param| param.name)).join(", ");
    text + &format!("function Context:{}({params}) end\n", method.name)
}

fn annotation(field: &Field) -> String {
    let lua_type = (field.lua_type)();
    match lua_type.strip_suffix('?') {
        Some(given) => format!("{}? {given}", field.name),
        None if lua_type == "any" && field.name != "..." => format!("{}? any", field.name),
        None => format!("{} {lua_type}", field.name),
    }
}

/// The API as a page of Markdown.
pub fn reference() -> String {
    let introduction = "Everything that a script can read and ask for. \
                        [Scripting](scripting.md) explains how calls work. A `?` marks what may be \
                        left out, or may be nil.";
    let mut parts = vec![format!("# Lua API\n\n<!-- {SOURCE} -->\n"), comment("", introduction)];
    parts.push(section("## Members of `ctx`", CONTEXT, context_fields()));
    parts.push(section("## Members of a unit", UNIT, unit_fields()));
    for topic in TOPICS.iter().filter(|topic| !topic.methods.is_empty()) {
        let methods: String = topic.methods.iter().map(row).collect();
        let head = "| Method | Returns | Brains | Meaning |\n|---|---|---|---|";
        parts.push(format!("## {}\n\n{head}\n{methods}", topic.title));
    }
    let alias = |(name, meaning, doc)| format!("| `{name}` | `{}` | {doc} |\n", cell(meaning));
    let aliases = ALIASES.map(alias).concat();
    parts.push(format!("## Types\n\n| Type | Is | Meaning |\n|---|---|---|\n{aliases}"));
    let table =
        |it: &Class| section(&format!("### `{}`", it.name), it.doc, Vec::from_iter(it.fields));
    parts.extend(classes().map(table));
    parts.join("\n")
}

fn row(method: &Method) -> String {
    let param = |param: &Field| format!("{}: {}", param.name, (param.lua_type)());
    let params = cell(&Vec::from_iter(method.params.iter().map(param)).join(", "));
    let returns = Vec::from_iter((method.returns)().iter().map(|it| format!("`{it}`"))).join(", ");
    let brains = if method.access == Access::Anyone { "yes" } else { "no" };
    format!("| `ctx:{}({params})` | {returns} | {brains} | {} |\n", method.name, cell(method.doc))
}

fn section(heading: &str, doc: &str, fields: Vec<&Field>) -> String {
    let row = |field: &&Field| {
        format!("| `{}` | `{}` | {} |\n", field.name, cell(&(field.lua_type)()), cell(field.doc))
    };
    let rows: String = fields.iter().map(row).collect();
    format!("{heading}\n\n{}\n| Name | Type | Meaning |\n|---|---|---|\n{rows}", comment("", doc))
}

fn classes() -> impl Iterator<Item = &'static Class> {
    TOPICS.iter().flat_map(|topic| topic.classes)
}

fn context_fields() -> Vec<&'static Field> {
    context::MEMBERS.iter().map(|member| &member.field).collect()
}

fn unit_fields() -> Vec<&'static Field> {
    unit::IDENTITY.iter().chain(unit::MEMBERS).map(|member| &member.field).collect()
}

/// Text on one line of a Markdown table.
fn cell(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").replace('|', "\\|")
}

/// Text wrapped at 100 columns, with each line begun by `prefix`.
fn comment(prefix: &str, text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < 100 => *line += &format!(" {word}"),
            _ => lines.push(format!("{prefix}{word}")),
        }
    }
    lines.join("\n") + "\n"
}
