//! Maps from the Tiled editor. Tiles and shapes give the terrain and objects give units, by their
//! classes and properties.
//!
//! `xml` and `json` make one tree of either format. `survey` finds what is on each layer, `layout`
//! says which cell that is drawn over, and `ground`, `units` and `pictures` make the results.

mod chunks;
mod element;
mod files;
mod ground;
mod json;
mod layout;
mod objects;
mod pictures;
mod properties;
mod survey;
mod tilesets;
mod units;
mod xml;

use quarrel_rules::Ground;

use self::element::{Problem, Result};
use self::files::{File, Files};
use self::ground::{Canvas, Frame};
use self::survey::{Inherited, Paint, Survey};
use super::{Additions, MapReader};
use crate::syntax::tree::{Table, Value};

/// The map at `path` within its pack. What else it holds goes to [`MapReader::additions`].
pub fn read(maps: &MapReader, path: &str, number: u32) -> Option<Ground> {
    let file = File { path, number };
    let report = |Problem { span, message, help }| maps.scope.report.error(span, message, help);
    build(maps, &Files::new(maps, file), file).map_err(report).ok()?
}

/// `None` once an error is reported.
fn build<'a>(
    maps: &'a MapReader<'a, '_>,
    files: &'a Files<'a>,
    file: File<'a>,
) -> Result<Option<Ground>> {
    let mut map = files.parse_as(file, "map")?;
    let mut survey = Survey::new(maps, files, file, &mut map)?;
    let size = match map.flag("infinite") {
        Some(true) => None,
        _ => Some([map.required("width")?, map.required("height")?]),
    };
    let mut own = survey.types.properties(map.class(), "map", &[&map])?;
    let base = survey.paint(&own, None, true);
    let team = survey::team(&own).filter(|team| team.table().is_none());
    survey.layers(
        &map,
        &Inherited { paint: Paint::default(), team, offset: [0.0; 2], opacity: 1.0 },
    )?;

    let frame = match size {
        Some(size) => Frame::finite(size, survey.layout),
        None => Frame::infinite(&survey),
    };
    if maps.check_size(frame.size[0], frame.size[1], map.span).is_none() {
        return Ok(None);
    }
    let mut canvas = Canvas::new(&survey, &frame, size, base);
    survey.strokes.iter().try_for_each(|stroke| canvas.draw(stroke))?;
    let (ground, obstacles) = (canvas.finish(map.span)?, canvas.obstacles);
    if !own.get("tilesets").is_some_and(|it| matches!(it.value, Value::Bool(false))) {
        maps.tiles.set(pictures::read(&survey, &frame, map.span));
    }
    own.retain(|key, value| match &**key {
        "team" => value.table().is_some(),
        _ => key.starts_with("team.") && value.text().is_none_or(|text| !text.is_empty()),
    });
    let teams = units::with_properties(Table::new(), own, map.span).take("team");
    _ = maps.additions.set(Additions {
        units: units::entries(survey.units, &frame),
        obstacles,
        teams,
    });
    Ok(Some(ground))
}
