use super::*;

/// What a hook returns in a module with this top level. A second call must do just the same.
fn twice(top: &str, body: &str) -> Result<String, ScriptError> {
    let sandbox = load(&format!("{top}\nreturn {{ hook = function() {body} end }}")).unwrap();
    let [first, second] = [(); 2].map(|()| (call::<String>(&sandbox), sandbox.steps_used()));
    assert_eq!(first, second, "{body}");
    first.0
}

const TEXTBOOK: &str = "local Tank = { hp = 5 }
    function Tank:new(o) self.__index = self return setmetatable(o or {}, self) end";

#[test]
fn a_constructor_may_make_its_class_its_own_index() {
    let heavy = format!("{TEXTBOOK} local Heavy = Tank:new({{ armour = 2 }})");
    for (top, body, expected) in [
        (TEXTBOOK, "return `{rawget(Tank, '__index')} {Tank:new().hp} {Tank:new().hp}`", "nil 5 5"),
        (
            &heavy,
            "local it = Heavy:new() return `{it.hp} {it.armour} {Tank:new().armour}`",
            "5 2 nil",
        ),
    ] {
        assert_eq!(twice(top, body).unwrap(), expected);
    }
}

#[test]
fn any_other_write_to_a_class_says_where_to_put_it() {
    for write in ["Tank.__index = {}", "Tank:new() Tank.__index = nil", "Tank:new() Tank.hp = 1"] {
        let error = twice(TEXTBOOK, write).unwrap_err();
        assert!(error.message.contains("outside any function"), "{write}: {error}");
        assert_eq!(error.line, Some(3));
    }
}

#[test]
fn a_weak_table_holds_the_instances_of_one_call() {
    let top = "local old, hp = {}, setmetatable({}, { __mode = 'k' }) hp[old] = 1";
    let body = "local a, b, seen = {}, {}, '' hp[b] = 2 hp[a] = 4 hp[a] -= 1
                for _, value in pairs(hp) do seen ..= value end
                return `{seen} {hp[a]} {hp[old]} {hp[{}]}`";
    assert_eq!(twice(top, body).unwrap(), "123 3 1 nil");
    for lasting in ["hp.name = 1", "hp[old] = 2", "hp[hp] = 1", "hp[{}] = 1 hp[1] = 1"] {
        assert!(twice(top, lasting).unwrap_err().message.contains("`ctx.state`"), "{lasting}");
    }
}

#[test]
fn objects_are_keys_in_the_order_that_they_got_their_metatables() {
    let top = "local function new(name) return setmetatable({ name = name }, {}) end
               local a, b = new('a'), new('b')";
    let body = "local set, seen = {}, ''
                for i = 1, 5 do set[new(i)] = true end
                set[b], set[a], set[table.freeze({ x = 0, y = 0, name = 'at' })] = 1, 1, 1
                for key in set do seen ..= key.name end return seen";
    assert_eq!(twice(top, body).unwrap(), "atab12345");
}

#[test]
fn mixins_are_keys_in_the_order_that_they_were_included() {
    let top = "local class, mixins = {}, {}
               for _, mixin in { { b = 'b' }, { c = 'c' }, { a = 'a' } } do
                 for name, member in pairs(mixin) do class[name] = member end
                 mixins[mixin] = true
               end";
    let body = "local seen = '' for mixin in mixins do seen ..= next(mixin) end return seen";
    assert_eq!(twice(top, body).unwrap(), "bca");
}
