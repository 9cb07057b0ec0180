import copy
import multiprocessing
import pickle
import sys
import threading

import numpy as np
import pytest

import quarrel


def finish(match):
    events = []
    while not match.is_over:
        events += match.step()
    return events


@pytest.mark.parametrize("scenario", ["arena/duel", "vehicles/duel", "warband/duel"])
def test_events_and_hash_are_those_of_the_command(command, scenario):
    match = quarrel.Match(scenario, seed=7, ticks=40)
    printed = command("run", scenario, "--seed", "7", "--ticks", "40", "--json")
    assert finish(match) == printed
    assert match.hash() == printed[-1]["hash"]


def test_orders_play_as_those_of_a_scenario(bout, command):
    match = quarrel.Match(bout())
    match.order("ash", "jab", target="birch", repeat=True)
    events = finish(match)
    # Three jabs of 4, two ticks apart.
    assert (match.tick, match.winner, match.alive) == (5, "red", 1)
    order = '[[order]]\ntick = 1\nunit = "ash"\nuse = "jab"\ntarget = "birch"\nrepeat = true'
    assert command("run", bout(scenario=order), "--json") == events


def test_places_may_be_arrays(bout):
    match = quarrel.Match(bout("... ...", [("ash", "red", 0, 0)]))
    match.subscribe("moved")
    match.order("ash", "step", target=np.array([1, 1]))
    assert [it["to"] for it in match.step()] == [[1, 1]]
    match.order(["ash"], "step", path=[(2, np.int64(1)), (2, 0)])
    assert [it["to"] for it in match.step() + match.step()] == [[2, 1], [2, 0]]


def test_control_stands_brains_down():
    match = quarrel.Match("horde/bolts-200", control=["red", "blue"])
    assert match.step() == []
    match.reset(3)
    assert match.step() == []
    assert quarrel.Match("horde/bolts-200", control="red").step()


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        (lambda it: it.order("ahs", "jab"), ValueError, "did you mean `ash`"),
        (lambda it: it.order("ash", "kick"), ValueError, "kick"),
        (lambda it: it.order("ash", "jab", target=(1, 2, 3)), ValueError, "`target` must be"),
        (lambda it: it.order("ash", "jab", target=(0.5, 0)), ValueError, "0.5"),
        (lambda it: it.order("ash", "step", dir="up"), ValueError, "up"),
        (lambda it: it.view("green"), ValueError, "no team is named `green`"),
        (lambda it: it.reset(-1), ValueError, "`seed` must be from 0"),
        (lambda it: it.reset(1.5), TypeError, "whole number"),
        (lambda it: it.restore(b"junk"), quarrel.Error, "snapshot"),
        (lambda it: quarrel.step_all([it, it]), ValueError, "twice"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(bout, call, kind, text):
    match = quarrel.Match(bout())
    before = match.hash()
    with pytest.raises(kind, match=text):
        call(match)
    assert (match.hash(), match.step()) == (before, [])


def test_bad_content_names_its_file_and_line(bout):
    scenario = bout(rules="tikcs = 3")
    with pytest.raises(quarrel.ContentError, match=r"rules\.toml:3") as caught:
        quarrel.Match(scenario)
    sent = pickle.loads(pickle.dumps(caught.value))
    assert (str(sent), sent.diagnostics[0]["line"]) == (str(caught.value), 3)
    with pytest.raises(quarrel.ContentError, match="nowhere"):
        quarrel.Match("nowhere/duel")


def test_a_failing_script_is_an_event(bout):
    script = 'local hooks = {}\nfunction hooks.used()\n  error("ouch")\nend\nreturn hooks\n'
    match = quarrel.Match(bout(extra='hooks.used = "hooks.used"', script=script))
    match.order("ash", "jab", target="birch")
    (fault,) = (it for it in match.step() if it["event"] == "fault")
    assert fault["line"] == 3 and "ouch" in fault["message"]


def test_reload_takes_edits_and_survives_bad_ones(bout):
    scenario = bout()
    match, rules = quarrel.Match(scenario), scenario.parent.parent / "rules.toml"
    text = rules.read_text()
    rules.write_text(text + "[")
    with pytest.raises(quarrel.ContentError):
        match.reload()
    rules.write_text(text.replace("amount = 4", "amount = 7"))
    east = match.actions("boxer").index(quarrel.Action("jab", offset=(1, 0)))
    match.act([0], [east])
    match.reload()
    events = match.step()
    assert [it["event"] for it in events[:2]] == ["reload_failed", "reloaded"]
    assert match.stat([1], "hp") == [3]
    match.reload(quarrel.Content(scenario, settings={"unit.boxer.abilities": ["step"]}))
    assert {it.ability for it in match.actions("boxer")} == {"step"}


def test_a_reset_is_a_new_match():
    content = quarrel.Content("arena/duel")
    used, fresh = (quarrel.Match(content, seed, control="red", ticks=30) for seed in (1, 2))
    finish(used)
    used.reset(2)
    used.act(used.ids("red"), [0])
    used.reset()
    assert finish(used) == finish(fresh)


def test_copies_play_on_alike():
    match = quarrel.Match("arena/duel", control="red", ticks=20)
    match.subscribe(["moved", "ended"])
    match.step()
    snapshot = match.snapshot()
    match.act(match.ids("red"), [2])
    copies = [match.fork(), copy.deepcopy(match), pickle.loads(pickle.dumps(match))]
    events = finish(match)
    assert any(it.get("unit") == "ash" for it in events)
    match.restore(snapshot)
    match.act(match.ids("red"), [2])
    assert [finish(it) for it in [*copies, match]] == [events] * 4


def test_a_recording_holds_numbered_actions(command, tmp_path):
    match = quarrel.Match("arena/duel", control="red", ticks=12)
    match.record("duel.replay")
    events, hashes = [], {}
    while not match.is_over:
        match.act(match.ids("red"), [[-1, *np.flatnonzero(match.mask("red")[0])][-1]])
        events += match.step()
        hashes[match.tick] = match.hash()
    replay = quarrel.Replay(tmp_path / "duel.replay")
    replay.verify()
    assert replay.ticks == range(13)
    assert replay.events() == events == command("replay", "duel.replay", "--json")
    assert replay.events("moved", first=3, last=4) == [
        it for it in events if it["event"] == "moved" and it["tick"] in (3, 4)
    ]
    assert replay.seek(5).hash() == hashes[5]


def test_only_replays_are_recorded_over(bout, tmp_path):
    match = quarrel.Match(bout())
    for ticks in (1, 3):
        with match.record("bout.replay"):
            match.step()
        assert quarrel.Replay("bout.replay").ticks[-1] == ticks
        match.step()
    match.save("bout.save")
    assert quarrel.Replay("bout.save").seek(4).hash() == match.hash()
    (tmp_path / "notes.txt").write_text("mine")
    for write in (match.record, match.save):
        with pytest.raises(OSError, match="notes.txt"):
            write("notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"
    with pytest.raises(quarrel.Error, match="notes.txt"):
        quarrel.Replay("notes.txt")


def step_together():
    content = quarrel.Content("horde/bolts-200")
    return quarrel.step_all(quarrel.Match(content, seed) for seed in range(3))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_matches_step_together_as_alone_and_after_a_fork():
    alone = [quarrel.Match("horde/bolts-200", seed).step() for seed in range(3)]
    assert step_together() == alone
    if sys.platform == "linux":
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(step_together).get(120) == alone


def test_other_threads_run_during_a_step():
    match, go, seen = quarrel.Match("horde/melee-2k"), threading.Event(), []
    match.subscribe([])
    other = threading.Thread(target=lambda: (go.wait(), seen.append(True)))
    other.start()
    # Python would now hand the lock over only if a step let go of it.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(200):
            if not seen:
                match.step()
        assert seen
    finally:
        sys.setswitchinterval(interval)
        other.join()
