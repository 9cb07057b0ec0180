//! Tiled's JSON format says what its XML does, so it is rewritten as that.

use std::borrow::Cow;

use quick_xml::escape::escape;
use serde_json::Value;

use crate::diagnostics::report::File;
use crate::source::folder::is_json_map;

pub fn as_xml(file: &File) -> Result<Cow<'_, str>, serde_json::Error> {
    if !is_json_map(&file.path) {
        return Ok(Cow::Borrowed(&file.text));
    }
    let root: Value = serde_json::from_str(&file.text)?;
    let name = match () {
        _ if root.get("layers").is_some() => "map",
        _ if root.get("object").is_some() => "template",
        _ => "tileset",
    };
    let mut xml = String::new();
    element(name, &root, &mut xml);
    Ok(Cow::Owned(xml))
}

fn element(name: &str, value: &Value, xml: &mut String) {
    let is_layer = matches!(name, "layer" | "objectgroup" | "imagelayer" | "group");
    *xml += &format!("<{name}");
    for (key, own) in value.as_object().into_iter().flatten() {
        // Of these, `type` says which element it is.
        let is_kind = key == "type" && (is_layer || matches!(name, "map" | "tileset"));
        if !is_kind && key != "data" && key.bytes().all(|byte| byte.is_ascii_lowercase()) {
            attribute(key, own, xml);
        }
    }
    *xml += ">";
    let list = |key: &str| value[key].as_array().into_iter().flatten();
    if value["properties"].is_array() {
        *xml += "<properties>";
        list("properties").for_each(|own| property(own, xml));
        *xml += "</properties>";
    }
    if value["image"].is_string() {
        empty("image", &[("source", &value["image"])], xml);
    }
    for key in ["tileoffset", "tileset", "object"].into_iter().filter(|&it| value[it].is_object()) {
        element(key, &value[key], xml);
    }
    for (key, inner) in [("tilesets", "tileset"), ("tiles", "tile"), ("objects", "object")] {
        list(key).for_each(|own| element(inner, own, xml));
    }
    for layer in list("layers") {
        match layer["type"].as_str() {
            Some("tilelayer") => element("layer", layer, xml),
            Some(kind @ ("objectgroup" | "imagelayer" | "group")) => element(kind, layer, xml),
            _ => {}
        }
    }
    if name == "object" {
        shape(value, xml);
    }
    match &value["data"] {
        Value::Array(tiles) => {
            let numbers: Vec<_> = tiles.iter().map(Value::to_string).collect();
            *xml += &format!("<data encoding=\"csv\">{}</data>", escape(&numbers.join(",")));
        }
        Value::String(packed) => {
            *xml += "<data encoding=\"base64\"";
            attribute("compression", &value["compression"], xml);
            *xml += &format!(">{}</data>", escape(packed));
        }
        _ => {}
    }
    *xml += &format!("</{name}>");
}

fn attribute(key: &str, value: &Value, xml: &mut String) {
    let text = match value {
        Value::String(text) => escape(text).into_owned(),
        Value::Number(number) => number.to_string(),
        Value::Bool(flag) => u8::from(*flag).to_string(),
        _ => return,
    };
    *xml += &format!(" {key}=\"{text}\"");
}

fn empty(name: &str, attributes: &[(&str, &Value)], xml: &mut String) {
    *xml += &format!("<{name}");
    attributes.iter().for_each(|(key, value)| attribute(key, value, xml));
    *xml += "/>";
}

/// One whose value is a class has no use here.
fn property(own: &Value, xml: &mut String) {
    let value = match &own["value"] {
        Value::Bool(flag) => &Value::from(flag.to_string()),
        value @ (Value::String(_) | Value::Number(_)) => value,
        _ => return,
    };
    empty("property", &[("name", &own["name"]), ("type", &own["type"]), ("value", value)], xml);
}

fn shape(object: &Value, xml: &mut String) {
    for name in ["point", "ellipse"].into_iter().filter(|&name| object[name] == true) {
        empty(name, &[], xml);
    }
    for name in ["polygon", "polyline"] {
        let Some(corners) = object[name].as_array() else { continue };
        let points: Vec<_> = corners.iter().map(|it| format!("{},{}", it["x"], it["y"])).collect();
        empty(name, &[("points", &points.join(" ").into())], xml);
    }
}
