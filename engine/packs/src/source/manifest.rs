//! `pack.toml`.

use quarrel_rules::{Either, Id, Limits, STD, Table};
use schemars::JsonSchema;
use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::PackSource;
use crate::diagnostics::report::{Report, Span};
use crate::source::MANIFEST;
use crate::syntax::parse::parse;
use crate::syntax::spelling;
use crate::syntax::tree::Node;
use crate::typed::read::Reader;
use crate::typed::scope;

/// A pack's manifest.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fields {
    /// What other packs call it. It cannot hold `:`, `.`, `*` or a slash.
    pub name: String,
    /// A semantic version, such as `1.2.0`.
    #[schemars(with = "String")]
    #[serde(deserialize_with = "version")]
    pub version: Version,
    /// A sentence about it.
    pub description: Option<String>,
    /// Who made it.
    #[serde(rename = "authors")]
    _authors: Option<Vec<String>>,
    /// The terms on which others may use it.
    #[serde(rename = "license")]
    _license: Option<String>,
    /// The old names of definitions, as in `ability.ice_bolt = "icicle"`.
    // Read along with the definitions, since it names them.
    #[serde(rename = "renamed")]
    _renamed: Option<serde_json::Value>,
    /// Packs that must be loaded first, and whose names it may use.
    #[serde(default)]
    #[schemars(with = "Packs")]
    pub depends: Table<String, VersionReq>,
    /// Likewise, but only if something else loads them.
    #[serde(default)]
    #[schemars(with = "Packs")]
    pub optional: Table<String, VersionReq>,
    /// Packs that load first if they load at all.
    #[serde(default)]
    #[schemars(with = "Packs")]
    pub after: Vec<String>,
    /// Packs that it cannot be loaded with.
    #[serde(default)]
    #[schemars(with = "Packs")]
    pub conflicts: Vec<String>,
}

fn version<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Version, D::Error> {
    let text = String::deserialize(from)?;
    text.parse().map_err(|why| {
        serde::de::Error::custom(format!("a version is three numbers, such as \"1.2.0\": {why}"))
    })
}

/// Packs with their ranges of versions, or only their names.
type Packs = Either<Table<String, String>, Vec<String>>;

pub struct Manifest {
    pub fields: Fields,
    tree: Node,
}

impl Manifest {
    /// `None` once its errors are reported.
    pub fn read(pack: &PackSource, limits: &Limits, report: &mut Report) -> Option<Self> {
        let text = pack.files.get(MANIFEST)?;
        let file = report.files.add(Id::default(), &pack.name, &pack.shown(MANIFEST), text);
        let mut tree = parse(file, report, limits)?;
        for (key, node) in tree.table_mut().into_iter().flatten() {
            match &**key {
                "depends" | "optional" => spelling::any_version(node),
                "after" | "conflicts" => spelling::names(node),
                _ => {}
            }
        }
        let fields: Fields = Reader::without_names(report).read(&tree)?;
        let (name, span) = (&*fields.name, tree.get("name")?.span);
        if [STD, scope::SCENARIO].contains(&name) {
            report.error(span, format!("the pack name `{name}` is reserved"), None);
            return None;
        }
        if name.is_empty() || name.contains([':', '.', '*', '/', '\\']) {
            report.error(
                span,
                "a pack's name cannot be empty or hold `:`, `.`, `*` or a slash",
                None,
            );
            return None;
        }
        Some(Self { fields, tree })
    }

    /// Where it names `pack` under `key`.
    pub fn mention(&self, key: &str, pack: &str) -> Span {
        self.tree.get(key).and_then(|node| node.child(pack)).unwrap_or(&self.tree).key
    }
}

/// The name that a manifest gives, whatever else is wrong with it.
pub fn name_in(text: &str) -> Option<String> {
    // No limit has been applied yet, and parsing takes far more memory than the text.
    let start = &text[..text.floor_char_boundary(256 << 10)];
    let (table, _) = toml::de::DeTable::parse_recoverable(start);
    table.get_ref().get("name")?.get_ref().as_str().map(String::from)
}
