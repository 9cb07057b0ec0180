//! Writes `docs/modder/reference.md` from the JSON Schemas of the definitions, so that a key is declared
//! and described once.

use std::collections::VecDeque;
use std::path::Path;
use std::{env, fs};

use schemars::SchemaGenerator;
use serde_json::Value as Json;

use crate::*;

const INTRODUCTION: &str = "\
# Content reference

<!-- Generated from engine/rules by `QUARREL_BLESS=1 cargo test -p quarrel-rules reference`. -->

Every key that a pack's TOML can hold. [Packs](packs.md) explains the rest: `pack.toml`,
`[[patch]]`, and the keys `extends`, `remove` and `abstract`, which any definition may have.

A key in **bold** is required. One that shows no default is unset or empty, unless its meaning says
otherwise. A type such as *ability* is the name of a definition of that kind, a *function* is
`module.function`, and a *tag* is any word. A table's keys are names of your choosing, or the stats,
items or slots that its meaning mentions.
";

/// Sets of keys that several types take in, largest first. Each is listed once, and linked to.
const SHARED: [&str; 4] = ["Grants", "Outfit", "About", "Modifier"];

struct Page<'a> {
    schemas: &'a Data,
    /// The top-level tables: each one's type, and its heading.
    roots: Vec<(String, String)>,
    /// The types that have been linked to, and those among them that have no section yet.
    linked: Vec<String>,
    waiting: VecDeque<String>,
    text: String,
}

fn reference() -> String {
    let mut generator = SchemaGenerator::default();
    let mut roots = vec![(generator.subschema_for::<Game>(), "[rules]".to_owned())];
    for &kind in Kind::ALL {
        roots.push((kind.schema(&mut generator), format!("[{}.NAME]", kind.key())));
    }
    roots.push((generator.subschema_for::<Scenario>(), "A scenario".into()));
    // Nothing refers to these by name: they are flattened.
    generator.subschema_for::<(Grants, Outfit, About, Modifier)>();

    let named = roots.into_iter().map(|(schema, heading)| {
        (referent(schema.as_value()).expect("a kind is a named type").to_owned(), heading)
    });
    let page = Page {
        schemas: generator.definitions(),
        roots: named.collect(),
        linked: Vec::new(),
        waiting: VecDeque::new(),
        text: String::new(),
    };
    page.write()
}

impl Page<'_> {
    fn write(mut self) -> String {
        let roots = self.roots.clone();
        let contents: Vec<_> = roots.iter().map(|(name, _)| self.link(name)).collect();
        self.text = format!("{INTRODUCTION}\n{}\n", contents.join(" · "));
        self.waiting.clear();
        for (name, heading) in &roots {
            self.section(name, &format!("## {}", heading.replace('[', "\\[")));
        }
        self.text += "\n## Parts\n";
        while let Some(name) = self.waiting.pop_front() {
            self.section(&name, &format!("### {name}"));
        }
        self.text
    }

    fn section(&mut self, name: &str, heading: &str) {
        let schema = &self.schemas[name];
        self.text += &format!("\n{heading}\n\n{}\n", prose(schema));
        self.keys(name, schema);
        let variants = entries(&schema["oneOf"]);
        if variants.iter().any(|variant| tag(variant).is_some()) {
            for variant in variants {
                let tag = tag(variant).expect("every variant has a type");
                self.text += &format!("\n**`type = {tag}`.** {}\n", prose(variant));
                self.keys(name, variant);
            }
        } else if !variants.is_empty() {
            self.text += "\n";
            for variant in variants {
                let parts = [self.type_of(variant), prose(variant)];
                self.text += &format!("- {}\n", parts.join(": ").trim_end_matches(": "));
            }
        } else if schema.get("properties").is_none() {
            let written = self.type_of(schema);
            self.text += &format!("\nWritten as: {written}.\n");
        }
    }

    /// The table of an object's keys.
    fn keys(&mut self, owner: &str, schema: &Json) {
        let Some(mut own) = schema["properties"].as_object().cloned() else { return };
        own.retain(|key, field| key != "type" || field.get("const").is_none());
        let shared = SHARED.into_iter().filter(|&name| name != owner).find(|&name| {
            let theirs = self.schemas[name]["properties"].as_object().expect("it has keys");
            let has_all = theirs.iter().all(|(key, field)| own.get(key) == Some(field));
            own.retain(|key, _| !(has_all && theirs.contains_key(key)));
            has_all
        });
        if !own.is_empty() {
            self.text += "\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n";
        }
        for (key, field) in &own {
            let required = entries(&schema["required"]).iter().any(|name| name == key);
            let shown = if required { format!("**`{key}`**") } else { format!("`{key}`") };
            let written = match referent(&field["propertyNames"]) {
                Some(words) => {
                    let (words, value) = (self.link(words), &field["additionalProperties"]);
                    format!("{words} → {}", self.type_of(value))
                }
                None => self.type_of(field),
            };
            let (default, meaning) = (default_of(field), prose(field).replace('|', "\\|"));
            self.text += &format!("| {shown} | {written} | {default} | {meaning} |\n");
        }
        if let Some(shared) = shared {
            let link = self.link(shared);
            self.text += &format!("\nIt takes the keys of {link}.\n");
        }
    }

    /// How a value is written, in a few words.
    fn type_of(&mut self, schema: &Json) -> String {
        if let Some(name) = referent(schema) {
            return self.link(name);
        }
        if let Some(kind) = schema["x-names"].as_str() {
            return format!("*{kind}*");
        }
        if let Some(word) = schema.get("const") {
            return format!("`{word}`");
        }
        if let Some(choices) = schema["anyOf"].as_array() {
            let choices = choices.iter().filter(|choice| choice["type"] != "null");
            return choices.map(|choice| self.type_of(choice)).collect::<Vec<_>>().join(" or ");
        }
        if let Some(words) = schema["enum"].as_array() {
            return words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
        }
        // An optional key's type is `[type, "null"]`.
        match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("anything") {
            "array" => self.list(schema),
            "object" => self.table(schema),
            "string" if schema["maxLength"] == 1 => "character".into(),
            "string" => "text".into(),
            plain => plain.into(),
        }
    }

    fn list(&mut self, schema: &Json) -> String {
        let items = match (schema["prefixItems"].as_array(), schema["maxItems"].as_u64()) {
            (Some(items), _) => items.iter().collect(),
            (None, Some(length)) => vec![&schema["items"]; length as usize],
            (None, None) => return format!("list of {}", self.inner(&schema["items"])),
        };
        let items: Vec<_> = items.into_iter().map(|item| self.type_of(item)).collect();
        format!("\\[{}]", items.join(", "))
    }

    fn table(&mut self, schema: &Json) -> String {
        let values = &schema["additionalProperties"];
        match schema["properties"].as_object().and_then(|keys| keys.iter().next()) {
            Some((key, value)) => format!("{{ `{key}` = {} }}", self.type_of(value)),
            None if values.is_object() => format!("table of {}", self.inner(values)),
            None => "table".into(),
        }
    }

    /// The type of a list's or a table's entries.
    fn inner(&mut self, schema: &Json) -> String {
        let written = self.type_of(schema);
        if schema.get("anyOf").is_some() { format!("({written})") } else { written }
    }

    /// A link to a type's section, which is then due to be written.
    fn link(&mut self, name: &str) -> String {
        if !self.linked.iter().any(|linked| linked == name) {
            self.linked.push(name.into());
            self.waiting.push_back(name.into());
        }
        let root = self.roots.iter().find(|(root, _)| root == name);
        let heading = root.map_or(name, |(_, heading)| heading);
        let anchor = heading.to_lowercase().replace(' ', "-").replace(['[', ']', '.'], "");
        format!("[{}](#{anchor})", heading.replace(".NAME", "").trim_matches(['[', ']']))
    }
}

fn referent(schema: &Json) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

fn tag(variant: &Json) -> Option<&Json> {
    variant["properties"]["type"].get("const")
}

fn entries(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn prose(schema: &Json) -> String {
    let text = schema["description"].as_str().unwrap_or_default();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn default_of(field: &Json) -> String {
    match &field["default"] {
        Json::Null => String::new(),
        Json::Array(list) if list.is_empty() => String::new(),
        Json::Object(table) if table.is_empty() => String::new(),
        value => format!("`{value}`"),
    }
}

#[test]
fn the_reference_follows_the_declarations() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/modder/reference.md");
    let fresh = reference();
    if env::var("QUARREL_BLESS").is_ok_and(|bless| bless == "1") {
        fs::write(&path, &fresh).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    assert!(stored == fresh, "the reference is stale: run this test with QUARREL_BLESS=1");
}
