//! Templates, classes, and what properties can set.

use super::*;

fn property(name: &str, kind: &str, value: &str) -> String {
    format!("<properties><property name='{name}' type='{kind}' value='{value}'/></properties>")
}

#[test]
fn objects_that_share_a_name_gain_their_ids() {
    let instances = "<object id='1' template='m.tx' x='0' y='0'/>
        <object id='2' template='m.tx' x='16' y='0'/>
        <object id='3' template='m.tx' name='guard_1' x='32' y='0'/>
        <object type='man' x='0' y='16'/><object type='man' x='16' y='16'/>";
    let template = "<template><object name='guard' type='man' width='16' height='16'/></template>";
    assert_eq!(
        units(&square(&objects(instances)).file("maps/m.tx", template)),
        [
            "guard_1_1 - [0, 0]",
            "guard_2 - [1, 0]",
            "guard_1 - [2, 0]",
            "man_4 - [0, 1]",
            "man_5 - [1, 1]"
        ]
    );
}

#[test]
fn a_templates_tile_is_one_of_its_own_tileset() {
    let packs = square(&objects("<object id='1' template='a/m.tj' x='16' y='16'/>"))
        .file(
            "maps/a/m.tj",
            r#"{"tileset": {"firstgid": 1, "source": "t.tsj"}, "object": {"gid": 1}}"#,
        )
        .file(
            "maps/a/t.tsj",
            r#"{"tilewidth": 16, "tileheight": 16, "tiles": [{"id": 0, "class": "man"}]}"#,
        );
    assert_eq!(units(&packs), ["man_1 - [1, 0]"]);
}

const PROJECT: &str = r#"{"propertyTypes": [
  {"name": "side", "type": "enum", "storageType": "int", "values": ["red", "blue"]},
  {"name": "numbers", "type": "class", "useAs": ["property"], "members": [
    {"name": "hp", "type": "int", "value": 5}, {"name": "power", "type": "int", "value": 1}]},
  {"name": "man", "type": "class", "useAs": ["object"], "members": [
    {"name": "stats", "type": "class", "propertyType": "numbers", "value": {"hp": 99}},
    {"name": "brain", "type": "string", "value": ""},
    {"name": "team", "type": "int", "propertyType": "side", "value": 1}]},
  {"name": "moat", "type": "class", "useAs": ["layer"], "members": [
    {"name": "terrain", "type": "string", "value": "water"}]}]}"#;

#[test]
fn a_class_gives_the_defaults_of_its_project() {
    let stronger = format!(
        "<properties><property name='stats' type='class' propertytype='numbers'>{}</property>
         <property name='team' type='int' propertytype='side' value='0'/></properties>",
        property("power", "int", "7")
    );
    let men =
        format!("<object id='1' type='man'/><object id='2' class='man' x='16'>{stronger}</object>");
    let body = objects(&men) + &layer("class='moat'", "0,0,0,1,0,0");
    for path in ["game.tiled-project", "maps/game.tiled-project", "editor/game.tiled-project"] {
        let packs = square(&body).file("stats.toml", "stat.power = {}").file(path, PROJECT);
        assert_eq!(units(&packs), ["man_1 blue [0, 0]", "man_2 red [1, 0]"]);
        assert_eq!(drawn(&packs), ["...", "~.."]);
        let scenario = packs.load().scenario.unwrap();
        let stats = scenario.units.iter().flat_map(|unit| unit.outfit.stats.values());
        assert_eq!(Vec::from_iter(stats.map(ToString::to_string)), ["99", "1", "99", "7"]);
    }
    let packs = square(&body).file("a.tiled-project", PROJECT);
    packs.fails(&["a.tiled-project:4:|`power`", "m.tmx:8:|`power`"]);
    packs.file("b.tiled-project", PROJECT).fails(&["`a.tiled-project` or in `b.tiled-project`"]);
}

#[test]
fn so_does_the_list_of_types_of_an_older_tiled() {
    let types = "<objecttypes><objecttype name='man'>
        <property name='team' type='string' default='red'/></objecttype></objecttypes>";
    let packs = square(&objects("<object id='1' type='man'/>")).file("maps/objecttypes.xml", types);
    assert_eq!(units(&packs), ["man_1 red [0, 0]"]);
}

#[test]
fn a_height_raises_whatever_terrain_is_there() {
    let raised = |height, tiles| {
        layer("", tiles).replace("<data", &(property("height", "int", height) + "<data"))
    };
    let body = raised("2", "1,1,1,1,0,0") + &layer("", "0,2,0,0,0,0") + &raised("0", "0,0,1,0,0,0");
    let packs = square(&(body + &layer("class='hill'", "0,0,0,1,0,0")))
        .file("hill.toml", "terrain.hill = { symbol = '2', height = 5 }");
    let loaded = packs.load();
    let ground = &loaded.scenario.as_ref().unwrap().ground;
    let cell = |index| ground.terrain_of(index).unwrap();
    let cells = (0..5)
        .map(|it| format!("{} {}", loaded.rules.name(cell(it)), loaded.rules[cell(it)].height));
    assert_eq!(Vec::from_iter(cells), ["floor@2 2", "wall@2 2", "floor 0", "hill 5", "floor 0"]);
    assert_eq!(drawn(&packs), ["ab.", "2.."]);
    assert!(loaded.rules[cell(1)].blocks_sight && loaded.map_needs_tiled);
    square(&raised("1001", "1,1,1,1,0,0")).fails(&["m.tmx:8:|from -1000 to 1000"]);
}

#[test]
fn a_slip_in_the_name_of_a_property_is_a_warning() {
    let group =
        |name| square(&format!("<group>{}</group>", property(name, "string", "wall"))).load();
    assert_warns(&group("terain"), &["m.tmx:8:|`terain` is ignored|`terrain`"]);
    assert_warns(&group("Team"), &["`team`"]);
    assert_warns(&group("weight"), &[]);
}

#[test]
fn an_object_can_have_a_footprint_of_its_own() {
    let man = |kind, value| {
        let footprint = property("footprint", kind, value);
        square(&objects(&format!(
            "<object id='1' type='man' x='16' width='32' height='16'>{footprint}</object>"
        )))
    };
    for (kind, value) in [("string", "2x1"), ("string", "[2, 1]"), ("bool", "true")] {
        let loaded = man(kind, value).load();
        let unit = &loaded.scenario.as_ref().unwrap().units[0];
        assert_eq!(
            (unit.at.to_string(), loaded.rules[unit.outfit.kind].footprint),
            ("[1, 0]".into(), Some((2, 1)))
        );
    }
    man("string", "3x3").fails(&["m.tmx:8:|footprint covers"]);
    man("int", "9").fails(&["m.tmx:8:|from 1 to 8"]);
}

#[test]
fn the_map_sets_up_teams_beneath_the_scenario() {
    let properties = "<properties><property name='team' type='int' value='1'/>
        <property name='team.1.alliance' value='north'/>
        <property name='team.1.shares_sight' type='bool' value='false'/></properties>";
    let packs = square(&(properties.to_owned() + &objects("<object id='1' type='man'/>")));
    assert_eq!(units(&packs), ["man_1 1 [0, 0]"]);
    let scenario = packs.scenario("map = 'm'\nteam.1.alliance = 'south'").load().scenario.unwrap();
    let team = &scenario.team_setups[0];
    assert_eq!((team.alliance.as_deref(), team.shares_sight), (Some("south"), false));
}
