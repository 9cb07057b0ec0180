//! Tiled's XML as a tree.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::element::{Element, Problem, Result, Word};
use super::files::{Files, damaged, span_within};
use crate::diagnostics::report::Span;

pub fn parse(text: &str, file: u32, files: &Files) -> Result<Element> {
    let mut reader = Reader::from_str(text);
    reader.expand_empty_elements(true);
    let (mut open, mut root) = (Vec::<Element>::new(), None);
    loop {
        let at = reader.buffer_position();
        let span = Span::new(file, at..at);
        match reader.read_event().map_err(|error| damaged(span, error))? {
            Event::Start(_) if root.is_some() => {
                return Err(damaged(span, "it goes on after its end"));
            }
            Event::Start(tag) => {
                open.push(start(&tag, text, span)?);
                files.check_depth(open.len(), span)?;
            }
            Event::End(_) => match (open.pop(), open.last_mut()) {
                (Some(closed), Some(parent)) => adopt(parent, closed, files)?,
                (closed, _) => root = closed,
            },
            Event::Text(written) => {
                if let Some(element) = open.last_mut() {
                    let plain = written.unescape().map_err(|error| damaged(span, error))?;
                    if !plain.trim().is_empty() {
                        element.text += &plain;
                    }
                }
            }
            Event::CData(written) => {
                open.last_mut()
                    .into_iter()
                    .for_each(|it| it.text += &String::from_utf8_lossy(&written));
            }
            Event::Eof if !open.is_empty() => return Err(damaged(span, "it ends too soon")),
            Event::Eof => {
                let message = "cannot read this file: it is not the XML that its name says";
                return root.ok_or_else(|| Problem::new(Span::new(file, 0..0), message));
            }
            _ => {}
        }
    }
}

fn start(tag: &BytesStart, text: &str, span: Span) -> Result<Element> {
    let mut attributes = Vec::new();
    // The crate's own check for repeated keys is quadratic.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| damaged(span, error))?;
        let span = span_within(span.file, text, attribute.key.0);
        let value = attribute.unescape_value().map_err(|error| damaged(span, error))?;
        let key = String::from_utf8_lossy(attribute.key.0);
        attributes.push((key.as_ref().into(), Word { text: value.as_ref().into(), span }));
    }
    let element =
        Element::new(&String::from_utf8_lossy(tag.local_name().as_ref()), span, attributes);
    match element.repeated_key() {
        Some(key) => Err(damaged(span, format!("`{key}` is given twice"))),
        None => Ok(element),
    }
}

fn adopt(parent: &mut Element, child: Element, files: &Files) -> Result<()> {
    match (&*parent.name, &*child.name) {
        (_, "properties") => parent.children.extend(child.children),
        // The oldest layer format has an element for each cell, and is kept as CSV.
        ("data" | "chunk", "tile") => {
            parent.text += child.word("gid").map_or("0", |gid| &gid.text);
            parent.text.push(',');
        }
        _ => {
            files.spend(child.weight(), child.span)?;
            parent.children.push(child);
        }
    }
    Ok(())
}
