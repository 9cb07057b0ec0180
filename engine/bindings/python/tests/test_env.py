import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import quarrel
from quarrel import Action

JAB = Action("jab", offset=(1, 0))
CALL = """
[ability.call]
innate = true
effects.call = { type = "spawn", unit = "boxer", within = 3 }
"""


def number(env, action):
    return 1 + env.match.actions("boxer").index(action)


def test_every_game_passes_the_tests_of_pettingzoo(game):
    content = quarrel.Content(game)
    env = quarrel.parallel_env(content, ticks=12, radius=2)
    parallel_api_test(env)
    parallel_seed_test(lambda: quarrel.parallel_env(content, ticks=12, radius=2), num_cycles=4)
    for agent, seen in env.reset(seed=1)[0].items():
        assert env.observation_space(agent).contains(seen)


def test_a_win_is_1_and_a_loss_minus_1(bout):
    env = quarrel.parallel_env(bout())
    env.reset()
    results = [env.step({"ash": number(env, JAB), "birch": 0}) for _ in range(5)]
    assert [it[1] for it in results] == [{"ash": 0, "birch": 0}] * 4 + [{"ash": 1, "birch": -1}]
    assert results[-1][2:4] == ({"ash": True, "birch": True}, {"ash": False, "birch": False})
    assert env.agents == []


def test_running_out_of_time_truncates(bout):
    env = quarrel.parallel_env(bout(), control="red", ticks=1)
    env.reset()
    assert env.step({})[1:4] == ({"ash": 0}, {"ash": False}, {"ash": True})


def test_content_gives_the_rewards(bout):
    score = 'effects.score = { type = "set_stat", to = "source", stat = "reward", add = 2.5 }'
    env = quarrel.parallel_env(bout(extra=f"{score}\n[stat.reward]\ndefault = 7"))
    env.reset()
    assert [env.step({"ash": number(env, JAB)})[1]["ash"] for _ in range(5)] == [
        2.5,
        0,
        2.5,
        0,
        2.5,
    ]
    env = quarrel.parallel_env(bout(), reward="hp")
    env.reset()
    assert env.step({"ash": number(env, JAB)})[1] == {"ash": 0, "birch": -4}


def test_units_that_join_get_agents(bout):
    env = quarrel.parallel_env(bout("... ... ...", extra=CALL), control="red", spare=1)
    seen, infos = env.reset()
    assert env.agents == env.possible_agents == ["ash", "red+1"]
    assert infos["red+1"]["unit"] is None and seen["red+1"]["action_mask"].sum() == 1
    for agents in (["ash", "red+1"], ["ash", "red+1", "red+2"]):
        seen, *_, infos = env.step({"ash": number(env, Action("call"))})
        assert env.agents == env.possible_agents == agents
        assert infos[agents[-1]]["type"] == "boxer" and seen[agents[-1]]["action_mask"].sum() > 1
    env.reset()
    assert env.agents == env.possible_agents == ["ash", "red+1"]


def test_only_packs_that_spawn_have_spare_agents(bout):
    assert quarrel.parallel_env("arena/duel").possible_agents == ["ash", "birch"]
    assert len(quarrel.parallel_env(bout(extra=CALL)).possible_agents) == 2 + 2 * 32


def test_the_turns_of_brains_are_played_through():
    env = quarrel.parallel_env("warband/duel", control="blue")
    end_turn = 1 + env.match.actions("necromancer").index(Action("end_turn"))
    seen, _ = env.reset(seed=1)
    for round_number in (1, 2):
        turn = env.match.view()["turn"]
        assert (turn["team"], turn["round"]) == ("blue", round_number)
        assert seen["necromancer"]["action_mask"][end_turn]
        seen, *_ = env.step({"necromancer": end_turn})


def test_one_seed_decides_the_later_matches_of_a_copy_too():
    env = quarrel.parallel_env("arena/duel")
    env.reset(seed=5)
    hashes = [env.match.hash()]
    for it in (pickle.loads(pickle.dumps(env)), env):
        it.reset()
        hashes.append(it.match.hash())
    assert hashes[0] != hashes[1] == hashes[2]


def test_mistakes_are_explained(bout):
    env = quarrel.parallel_env(bout())
    with pytest.raises(RuntimeError, match="reset"):
        env.step({})
    env.reset()
    with pytest.raises(ValueError, match="no agent is named 'elm'"):
        env.step({"elm": 0})
    with pytest.raises(ValueError, match="from 0 to 16"):
        env.step({"ash": 17})
    with pytest.raises(TypeError, match="whole number"):
        env.step({"ash": np.float32(1)})
    assert env.match.tick == 0


def test_the_example_learns_to_beat_random():
    example = Path(__file__).parents[4] / "examples" / "python" / "learn.py"
    printed = subprocess.check_output([sys.executable, example, "--rounds", "80"], text=True)
    before, after = map(int, re.findall(r"wins (\d+) of 32", printed))
    assert before < 8 and after > 16
