//! Tiled's JSON as the tree that its XML would give.

use indexmap::IndexMap;
use quarrel_rules::Name;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::element::{Element, Problem, Result, Word};
use super::files::{Files, damaged, span_within};
use crate::diagnostics::report::Span;

/// Values stay as slices of the file until they are needed, which is how their places are known.
type Fields<'a> = IndexMap<String, &'a RawValue>;

struct Json<'a> {
    text: &'a str,
    file: u32,
    files: &'a Files<'a>,
}

pub fn parse(text: &str, file: u32, files: &Files) -> Result<Element> {
    let json = Json { text, file, files };
    let root: &RawValue = serde_json::from_str(text).map_err(|error| {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        damaged(Span::new(file, at..at), error)
    })?;
    if is_list(root) {
        let mut types = Element::new("objecttypes", json.span(root), Vec::new());
        types.children = json.each("objecttype", root, 1)?;
        return Ok(types);
    }
    let fields = json.fields(root)?;
    let name = match () {
        _ if fields.contains_key("layers") || fields.contains_key("orientation") => "map",
        _ if fields.contains_key("object") => "template",
        _ => "tileset",
    };
    json.element(name, root, fields, 1)
}

fn is_list(value: &RawValue) -> bool {
    value.get().starts_with('[')
}

fn is_table(value: &RawValue) -> bool {
    value.get().starts_with('{')
}

impl<'a> Json<'a> {
    fn span(&self, value: &RawValue) -> Span {
        span_within(self.file, self.text, value.get().as_bytes())
    }

    fn read<T: Deserialize<'a>>(&self, value: &'a RawValue, expected: &str) -> Result<T> {
        let span = self.span(value);
        self.files.spend(value.get().len() as u64, span)?;
        serde_json::from_str(value.get())
            .map_err(|_| Problem::new(span, format!("expected {expected} here")))
    }

    fn fields(&self, value: &'a RawValue) -> Result<Fields<'a>> {
        self.read(value, "an object")
    }

    fn items(&self, value: &'a RawValue) -> Result<Vec<&'a RawValue>> {
        self.read(value, "a list")
    }

    /// A string, a number or a flag, as text.
    fn word(&self, value: &'a RawValue) -> Result<Option<Word>> {
        let text: Name = match value.get().as_bytes() {
            [b'"', ..] => self.read::<String>(value, "Unicode text")?.into(),
            [b'{' | b'[' | b'n', ..] => return Ok(None),
            _ => value.get().into(),
        };
        Ok(Some(Word { text, span: self.span(value) }))
    }

    /// An element with no children, whose attributes are those of `values` that can be.
    fn leaf<'k>(
        &self,
        name: &str,
        at: &RawValue,
        values: impl IntoIterator<Item = (&'k str, &'a RawValue)>,
        mut attributes: Vec<(Name, Word)>,
    ) -> Result<Element> {
        for (key, value) in values {
            attributes.extend(self.word(value)?.map(|word| (key.into(), word)));
        }
        let element = Element::new(name, self.span(at), attributes);
        self.files.spend(element.weight(), element.span)?;
        Ok(element)
    }

    fn each(&self, name: &str, list: &'a RawValue, depth: usize) -> Result<Vec<Element>> {
        let one = |item| self.element(name, item, self.fields(item)?, depth + 1);
        self.items(list)?.into_iter().map(one).collect()
    }

    fn element(
        &self,
        name: &str,
        at: &RawValue,
        fields: Fields<'a>,
        depth: usize,
    ) -> Result<Element> {
        self.files.check_depth(depth, self.span(at))?;
        let name = match (name, fields.get("type").map(|kind| kind.get().trim_matches('"'))) {
            ("layer", Some(kind @ ("objectgroup" | "imagelayer" | "group"))) => kind,
            _ => name,
        };
        let plain = fields.iter().filter(|(key, _)| *key != "data").map(|(key, it)| (&**key, *it));
        let mut element = self.leaf(name, at, plain, Vec::new())?;
        for (key, &value) in fields.iter().filter(|(_, value)| value.get() != "null") {
            element.children.extend(self.children(key, value, &fields, depth)?);
        }
        Ok(element)
    }

    /// The elements that one of an object's `fields` stands for.
    fn children(
        &self,
        key: &str,
        value: &'a RawValue,
        fields: &Fields<'a>,
        depth: usize,
    ) -> Result<Vec<Element>> {
        let picked = |keys: &[(&'static str, &str)]| -> Vec<_> {
            keys.iter().filter_map(|(to, from)| Some((*to, *fields.get(*from)?))).collect()
        };
        let one = match key {
            "layers" | "tilesets" | "objects" | "propertyTypes" => {
                return self.each(key.trim_end_matches('s'), value, depth);
            }
            "tiles" if is_list(value) => return self.each("tile", value, depth),
            "tiles" | "tileproperties" => return self.tiles_by_id(key, value, depth),
            "properties" | "members" => return self.properties(value, depth),
            "values" | "useAs" => {
                let item = |item| self.leaf(key, item, [("value", item)], Vec::new());
                return self.items(value)?.into_iter().map(item).collect();
            }
            "tileoffset" | "tileset" | "object" => {
                self.element(key, value, self.fields(value)?, depth + 1)?
            }
            "image" => {
                let keys =
                    [("source", "image"), ("width", "imagewidth"), ("height", "imageheight")];
                self.leaf(key, value, picked(&keys), Vec::new())?
            }
            "point" | "ellipse" | "capsule" | "text" if value.get() != "false" => {
                self.leaf(key, value, [], Vec::new())?
            }
            "polygon" | "polyline" => self.outline(key, value)?,
            "data" | "chunks" => {
                let keys = [("encoding", "encoding"), ("compression", "compression")];
                let mut data = self.leaf("data", value, picked(&keys), Vec::new())?;
                match key {
                    "data" => data.text = self.cells(value)?,
                    _ => data.children = self.chunks(value)?,
                }
                data
            }
            _ => return Ok(Vec::new()),
        };
        Ok(vec![one])
    }

    /// A layer's tiles, as CSV or Base64.
    fn cells(&self, value: &'a RawValue) -> Result<String> {
        match value.get().strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
            Some(numbers) => Ok(numbers.into()),
            None => self.read(value, "a list of tiles"),
        }
    }

    fn chunks(&self, list: &'a RawValue) -> Result<Vec<Element>> {
        let chunk = |item| {
            let mut fields = self.fields(item)?;
            let cells = fields.swap_remove("data").map(|it| self.cells(it)).transpose()?;
            let plain = fields.iter().map(|(key, value)| (&**key, *value));
            let mut chunk = self.leaf("chunk", item, plain, Vec::new())?;
            chunk.text = cells.unwrap_or_default();
            Ok(chunk)
        };
        self.items(list)?.into_iter().map(chunk).collect()
    }

    fn outline(&self, name: &str, list: &'a RawValue) -> Result<Element> {
        #[derive(Deserialize)]
        struct Corner {
            x: f64,
            y: f64,
        }
        let corners: Vec<Corner> = self.read(list, "a list of points, each with `x` and `y`")?;
        let points: String = corners.iter().map(|it| format!("{:e},{:e} ", it.x, it.y)).collect();
        self.leaf(name, list, [], vec![self.attribute("points", &points, list)])
    }

    fn attribute(&self, key: &str, text: &str, at: &RawValue) -> (Name, Word) {
        (key.into(), Word { text: text.into(), span: self.span(at) })
    }

    /// Before Tiled 1.2, a tileset has its tiles, and apart from them their properties, by id.
    fn tiles_by_id(&self, key: &str, table: &'a RawValue, depth: usize) -> Result<Vec<Element>> {
        let tile = |(id, value): (String, &'a RawValue)| {
            let (own, mut attributes) =
                (self.fields(value)?, vec![self.attribute("id", &id, value)]);
            if key == "tileproperties" {
                let mut tile = self.leaf("tile", value, [], attributes)?;
                tile.children = self.properties(value, depth)?;
                return Ok(tile);
            }
            let inner = self.element("tile", value, own, depth + 1)?;
            attributes.extend(inner.class().map(|class| ("type".into(), class.clone())));
            let mut tile = self.leaf("tile", value, [], attributes)?;
            tile.children = inner.children;
            Ok(tile)
        };
        self.fields(table)?.into_iter().map(tile).collect()
    }

    /// They are a list of objects, but a table by name in a class's value and before Tiled 1.2.
    fn properties(&self, all: &'a RawValue, depth: usize) -> Result<Vec<Element>> {
        if is_list(all) {
            let one = |item| self.property(item, self.fields(item)?, None, depth);
            return self.items(all)?.into_iter().map(one).collect();
        }
        let one = |(name, value): (String, &'a RawValue)| {
            self.property(value, Fields::from([("value".into(), value)]), Some(&name), depth)
        };
        self.fields(all)?.into_iter().map(one).collect()
    }

    fn property(
        &self,
        at: &'a RawValue,
        fields: Fields<'a>,
        name: Option<&str>,
        depth: usize,
    ) -> Result<Element> {
        self.files.check_depth(depth, self.span(at))?;
        let value = fields.get("value").copied();
        let mut implied = Vec::from_iter(name.map(|name| self.attribute("name", name, at)));
        if !fields.contains_key("type") {
            let kind = match value.map(|value| value.get().as_bytes()) {
                Some([b'{', ..]) => "class",
                Some([b'[', ..]) => "list",
                Some([b't' | b'f', ..]) => "bool",
                Some([b'-' | b'0'..=b'9', ..]) => "float",
                _ => "string",
            };
            implied.push(self.attribute("type", kind, at));
        }
        // A project spells it so.
        let plain = fields.iter().map(|(key, value)| match &**key {
            "propertyType" => ("propertytype", *value),
            key => (key, *value),
        });
        let mut property = self.leaf("property", at, plain, implied)?;
        match value {
            Some(members) if is_table(members) => {
                property.children = self.properties(members, depth + 1)?;
            }
            Some(list) if is_list(list) => {
                for item in self.items(list)? {
                    let bare = || Ok(Fields::from([("value".into(), item)]));
                    let fields = if is_table(item) { self.fields(item) } else { bare() }?;
                    property.children.push(self.property(item, fields, None, depth + 1)?);
                }
            }
            _ => {}
        }
        Ok(property)
    }
}
