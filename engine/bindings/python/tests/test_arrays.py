import math

import numpy as np
import pytest

import quarrel
from quarrel import Action

OF_UNITS = ["unit", "friend", "enemy", "hp", "x", "y", "stat:secret", "type:boxer"]


def under_way(game):
    match = quarrel.Match(game, seed=3)
    match.subscribe([])
    for _ in range(12):
        match.step()
    return match


def test_actions_are_each_ability_at_each_aim():
    actions = quarrel.Match("horde/melee-2k").actions("brawler")
    square = [(x, y) for y in range(-2, 3) for x in range(-2, 3)]
    jumps = [Action("jump", offset=(x, y)) for x, y in square if x * x + y * y <= 4]
    strikes = [Action("strike", offset=it) for it in square if max(map(abs, it)) == 1]
    assert actions == jumps + strikes


@pytest.mark.parametrize(
    ("scenario", "unit_type", "action"),
    [
        ("vehicles/duel", "rover", Action("drive", args={"throttle": 1, "turn": -1})),
        ("vehicles/duel", "rover", Action("aim", args={"bearing": 135})),
        ("frontline/duel", "tank", Action("move", offset=(8, 0))),
        ("frontline/duel", "tank", Action("attack", enemy=0)),
        ("warband/duel", "marshal", Action("end_turn")),
        ("archery/courtyard", "adventurer", Action("fire_bolt", enemy=3)),
        ("hexwar/skirmish", "hq", Action("place", offset=(1, 0), args={"type": "recon"})),
    ],
)
def test_actions_cover_what_a_game_needs(scenario, unit_type, action):
    assert action in quarrel.Match(scenario).actions(unit_type)


def test_numbers_play_as_orders_by_name():
    by_number, by_name = (quarrel.Match("horde/bolts-200", control=["red", "blue"]) for _ in "ab")
    actions, chance = by_name.actions("soldier"), np.random.default_rng(1)
    for _ in range(10):
        numbers = {}
        for team in ("blue", "red"):
            ids = by_number.ids(team)
            chosen = chance.integers(-1, len(actions), len(ids), dtype=np.int32)
            by_number.act(ids, chosen)
            numbers.update(zip(by_number.names(ids), chosen, strict=True))
        for unit in by_name.view()["units"]:
            if numbers[unit["name"]] >= 0:
                action = actions[numbers[unit["name"]]]
                by_name.order(unit["name"], action.ability, np.add(unit["at"], action.offset))
        assert by_number.step() == by_name.step()
    assert by_number.hash() == by_name.hash()


def test_a_unit_takes_several_actions(bout):
    match = quarrel.Match(bout(".. .."))
    number = match.actions("boxer").index
    match.act([0, 0], [number(Action("step", dir="S")), number(Action("jab", offset=(1, 0)))])
    assert [it["ability"] for it in match.step() if it["event"] == "used"] == ["step", "jab"]


def test_a_view_by_hand(bout):
    units = [("ash", "red", 0, 0), ("elm", "red", 0, 1), ("birch", "blue", 1, 1)]
    match = quarrel.Match(bout(".#. ...", units))
    match.order("ash", "jab", target="birch")
    match.step()
    views = match.observe("red", 1)
    assert (views.shape, views.dtype) == ((2, 3, 3, 4), np.float32)
    wall, friend, enemy, hp = views[0].transpose(2, 0, 1)
    assert wall.tolist() == [[1, 1, 1], [1, 0, 1], [1, 0, 0]]
    assert friend.tolist() == [[0, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert enemy.tolist() == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]
    np.testing.assert_allclose(hp, [[0, 0, 0], [0, 1, 0], [0, 1, 0.6]], rtol=1e-6)


def test_shots_and_sight_by_hand(bout):
    sling = """
    [ability.sling]
    innate = true
    delivery = { type = "projectile", speed = 1, range = 9 }
    effects.hurt = { type = "damage", amount = 1 }
    """
    units = [("ash", "red", 0, 0), ("birch", "blue", 3, 0)]
    match = quarrel.Match(bout(".....", units, rules="sight = 2", extra=sling))
    match.order("ash", "sling", dir="E")
    match.step()
    red, blue = (match.observe(it, 3, channels=["shot", "seen"])[0, 3].T for it in ("red", "blue"))
    assert red.tolist() == [[0, 0, 0, 0, -1, 0, 0], [0, 0, 0, 1, 1, 1, 0]]
    assert blue.tolist() == [[0, 1, 0, 0, 0, 0, 0], [0, 1, 1, 1, 1, 0, 0]]


def offset(space, start, end):
    x, y = end[0] - start[0], end[1] - start[1]
    # Odd rows of hexes are shifted right, and [0, 0] is in an even one.
    return (x - 1 if space == "hex" and start[1] % 2 and y % 2 else x), y


def test_views_and_neighbours_agree_with_the_teams_view(game):
    match = under_way(game)
    space, team, radius = match.map()["space"], match.teams[0], 5
    known = {it["name"]: it for it in match.view(team)["units"]}
    own = [known[name] for name in match.names(match.ids(team))]
    views = match.observe(team, radius, channels=["unit"])[..., 0]
    lists = match.neighbours(team, 3, channels=["unit", "dx", "dy"])

    def drawn(at):
        return (at[0] + at[1] % 2 / 2, at[1] * 0.75**0.5) if space == "hex" else at

    for unit, view, rows in list(zip(own, views, lists, strict=True))[:8]:
        expected = np.zeros_like(view)
        for other in known.values():
            for part in np.ndindex(*other.get("footprint", (1, 1))):
                cell = np.floor(other["at"]) + part
                x, y = offset(space, np.floor(unit["at"]), cell)
                if max(abs(x), abs(y)) <= radius:
                    expected[int(y) + radius, int(x) + radius] = 1
        np.testing.assert_array_equal(view, expected)

        others = [it["at"] for it in known.values() if it is not unit]
        others.sort(key=lambda at, unit=unit: round(math.dist(drawn(at), drawn(unit["at"])), 9))
        nearest = [(1, *offset(space, unit["at"], at)) for at in [unit["at"], *others[:3]]]
        np.testing.assert_allclose(rows, nearest + [(0, 0, 0)] * (4 - len(nearest)), atol=1e-3)


@pytest.mark.parametrize("space", ["square", "hex", "plane"])
def test_nothing_unseen_shows(bout, space):
    """Each pair differs only behind a wall, out of sight, or in a stat that red may not read."""
    sling = """
    [ability.sling]
    innate = true
    reach = { range = 6, target = "enemy" }
    effects.hurt = { type = "damage", amount = 1 }
    """

    def told(*enemies):
        half = 0.5 if space == "plane" else 0
        units = [
            (name, team, x + half, y + half, *keys)
            for name, team, x, y, *keys in [("ash", "red", 2, 1), *enemies]
        ]
        rules = f'space = "{space}"\nsight = 3'
        match = quarrel.Match(bout(" ".join([".#......."] * 3), units, rules=rules, extra=sling))
        match.step()
        channels = [*OF_UNITS, "wall", "seen", "shot", "area"]
        arrays = [match.observe("red", 7, channels=channels), match.mask("red")]
        for among in ("all", "enemies"):
            arrays.append(match.neighbours("red", among=among, channels=[*OF_UNITS, "dx", "dy"]))
        return [it.tobytes() for it in arrays]

    seen = ("birch", "blue", 4, 1)
    base = told(seen)
    assert told(("elm", "blue", 0, 1), seen, ("oak", "blue", 7, 1)) == base
    assert told((*seen, "stats.secret = 9")) == base
    assert all(a != b for a, b in zip(told(seen, ("oak", "blue", 5, 1)), base, strict=True))


def test_a_mask_does_not_give_the_concealed_away(bout):
    def legal(x):
        units = [("ash", "red", 0, 0), ("birch", "blue", x, 0)]
        hide = '[[patch]]\ntarget = "unit.boxer"\nset.concealed = true'
        return quarrel.Match(bout("....", units, scenario=hide)).mask("red").tolist()

    assert legal(1) == legal(3)


def test_a_mask_by_hand(bout):
    match = quarrel.Match(bout(".. .#"))
    actions, jab, south = (
        match.actions("boxer"),
        Action("jab", offset=(1, 0)),
        Action("step", dir="S"),
    )

    def legal():
        return [actions[it] for it in np.flatnonzero(match.mask("red")[0])]

    assert legal() == [south, jab]
    match.act([0], [actions.index(jab)])
    match.step()
    assert legal() == [south]
    match.step()
    assert legal() == [south, jab]


def test_a_mask_heeds_a_status_that_is_about_to_start(bout):
    winded = """
    tags = ["blow"]
    effects.tire = { type = "status", to = "source", status = "winded" }
    [status.winded]
    next_tick = true
    duration = 1
    blocks = ["blow"]
    """
    settings = {"ability.jab.cadence.cooldown": 1}
    match = quarrel.Match(quarrel.Content(bout(extra=winded), settings=settings))
    jab = match.actions("boxer").index(Action("jab", offset=(1, 0)))
    match.act([0], [jab])
    for is_legal in (True, False, True):
        assert match.mask("red")[0, jab] == is_legal
        match.step()


def test_masks_foretell_refusals(game):
    env = quarrel.parallel_env(game)
    env.reset(seed=1)
    match = env.match
    env.step({})
    while not any(match.mask(it).any() for it in match.teams):
        env.step({})
    team = next(it for it in match.teams if match.mask(it).any())
    mask = match.mask(team)
    row = mask.sum(axis=1).argmax()
    unit = match.ids(team)[row : row + 1]
    (name,), actions = match.names(unit), match.actions(*match.types(unit))
    samples = {(it.ability, mask[row, number]): number for number, it in enumerate(actions)}
    for (ability, is_legal), number in list(samples.items())[:10]:
        twin = match.fork()
        twin.subscribe(["refused", "used"])
        twin.act(unit, [number])
        told = {it["event"] for it in twin.step() if (it["unit"], it["ability"]) == (name, ability)}
        assert ("refused" if is_legal else "used") not in told, actions[number]


def test_the_callers_arrays_are_filled(bout):
    match = quarrel.Match(bout())
    for fill, shape, dtype in [
        (lambda **it: match.observe("red", 1, **it), (3, 3, 4), np.float32),
        (lambda **it: match.neighbours("red", 2, **it), (3, 6), np.float32),
        (lambda **it: match.mask("red", **it), (16,), np.bool_),
    ]:
        out = np.ones((3, *shape), dtype)
        assert np.shares_memory(fill(out=out), out)
        np.testing.assert_array_equal(out[:1], fill())
        assert out[1:].all()
    assert not match.mask("red", out=np.ones((1, 20), np.bool_))[0, 16:].any()


def test_a_team_with_no_units_has_no_rows(bout):
    match = quarrel.Match(bout())
    match.order("ash", "jab", target="birch", repeat=True)
    while not match.is_over:
        match.step()
    match.act(match.ids("blue"), [])
    assert match.observe("blue").shape == (0, 13, 13, 4)
    assert len(match.mask("blue")) == len(match.neighbours("blue")) == 0
    assert match.types([0, 1]) == ["boxer", None]
    with pytest.raises(ValueError, match="id 1 is dead"):
        match.act([1], [0])


def test_any_whole_numbers_will_do(bout):
    content = quarrel.Content(bout(".. .."))
    strided = np.array([4, 9, 4, 9], np.int32)[::2]
    for numbers in ([4, 4], np.full(2, 4, np.uint8), strided, np.broadcast_to(np.int32(4), 2)):
        match = quarrel.Match(content)
        match.act(match.ids(), numbers)
        assert [it["to"] for it in match.step() if it["event"] == "moved"] != []
        assert [it["at"] for it in match.view()["units"]] == [[0, 1], [1, 1]]


def view(rows=1, dtype=np.float32, **flags):
    out = np.zeros((rows, 3, 3, 4), dtype)
    out.setflags(**flags)
    return out


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        (lambda it: it.act([0, 1], [4]), ValueError, "2 ids, but 1 actions"),
        (lambda it: it.act([0, 1], [4, 16]), ValueError, "`birch` has no action 16"),
        (lambda it: it.act([0, 1], [4, -2]), ValueError, "no action -2"),
        (lambda it: it.act([0, 2], [4, 4]), ValueError, "no unit has the id 2"),
        (lambda it: it.act([-1], [4]), ValueError, "no unit has the id -1"),
        (lambda it: it.act([0], [2**32 + 4]), ValueError, "too large"),
        (lambda it: it.act([0], np.array([4.0])), TypeError, "whole numbers"),
        (lambda it: it.act([0], [True]), TypeError, "whole numbers"),
        (lambda it: it.act([0], None), TypeError, "whole numbers"),
        (lambda it: it.act([0], np.zeros((1, 1), np.int32)), ValueError, "one dimension"),
        (lambda it: it.actions("boxr"), ValueError, "boxr"),
        (lambda it: it.stat([0], "luck"), ValueError, "luck"),
        (lambda it: it.observe("green"), ValueError, "no team"),
        (lambda it: it.observe("red", -1), ValueError, "`radius` must be from 0 to 128"),
        (lambda it: it.observe("red", channels=["dx"]), ValueError, "no channel is named `dx`"),
        (lambda it: it.observe("red", 1, out=view(0)), ValueError, "shape"),
        (lambda it: it.observe("red", 2, out=view()), ValueError, "shape"),
        (lambda it: it.observe("red", 1, out=view(dtype=float)), TypeError, "float32"),
        (lambda it: it.observe("red", 1, out=[]), TypeError, "not list"),
        (lambda it: it.observe("red", 1, out=view(write=False)), ValueError, "read-only"),
        (lambda it: it.observe("red", 1, out=view()[:, ::-1]), ValueError, "contiguous"),
        (lambda it: it.mask("red", out=np.zeros((1, 15), bool)), ValueError, "shape"),
        (lambda it: it.neighbours("red", among="foes"), ValueError, "among"),
    ],
)
def test_a_wrong_array_is_explained_and_gives_no_order(bout, call, kind, text):
    match = quarrel.Match(bout(".. .."))
    with pytest.raises(kind, match=text):
        call(match)
    assert match.step() == []
