//! Second ways of writing a thing, turned into the first before anything reads it.

use crate::syntax::tree::{Node, Table, Value};

fn text(text: &str, like: &Node) -> Node {
    Node { value: Value::Text(text.into()), ..like.clone() }
}

/// `remove = { abilities = ["shoot"] }`, the mirror of `append`, is `["abilities.shoot"]`.
pub fn removals(node: &Node) -> Node {
    fn gather(prefix: &str, node: &Node, paths: &mut Vec<Node>) {
        if node.table().is_some() {
            return node
                .entries()
                .for_each(|(key, inner)| gather(&format!("{prefix}{key}."), inner, paths));
        }
        for entry in node.list().unwrap_or(std::slice::from_ref(node)) {
            paths.push(
                entry.text().map_or(entry.clone(), |last| text(&format!("{prefix}{last}"), entry)),
            );
        }
    }
    let mut paths = Vec::new();
    gather("", node, &mut paths);
    Node { value: Value::List(paths.into()), ..node.clone() }
}

/// `{ "stats.hp" = 5 }` is `{ stats.hp = 5 }`. Each result holds one of the table's entries.
pub fn undotted(table: &Node) -> Vec<Node> {
    if !table.entries().any(|(key, _)| key.contains('.')) {
        return vec![table.clone()];
    }
    let wrap = |inner: Node, key: &str| {
        let (span, key_span) = (inner.span, inner.key);
        Node {
            key: key_span,
            ..Node::new(Value::Table(Table::from([(key.into(), inner)]).into()), span)
        }
    };
    // No field lies deeper, and a tree must stay shallow enough to walk.
    const DEEPEST: usize = 16;
    table.entries().map(|(key, node)| key.rsplitn(DEEPEST, '.').fold(node.clone(), wrap)).collect()
}

/// A list of rows is those rows, one to a line.
pub fn rows(node: &Node) -> Node {
    let rows =
        node.list().and_then(|list| list.iter().map(|row| row.text().map(|row| &**row)).collect());
    rows.map_or(node.clone(), |rows: Vec<_>| text(&format!("{}\n", rows.join("\n")), node))
}

/// In `pack.toml`, `depends = ["base"]` takes any version of `base`.
pub fn any_version(node: &mut Node) {
    let entry = |name: &Node| Some((name.text()?.clone(), text("*", name)));
    if let Some(table) =
        node.list().and_then(|list| list.iter().map(entry).collect::<Option<Table>>())
    {
        node.value = Value::Table(table.into());
    }
}

/// In `pack.toml`, `[conflicts]` may be written as `[depends]` is, for every version.
pub fn names(node: &mut Node) {
    if node.table().is_some()
        && node.entries().all(|(_, version)| version.text().is_some_and(|v| &**v == "*"))
    {
        let names =
            node.entries().map(|(name, version)| Node { span: version.key, ..text(name, version) });
        node.value = Value::List(names.collect::<Vec<_>>().into());
    }
}
