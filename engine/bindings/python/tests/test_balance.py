import multiprocessing
import os
import shutil
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import quarrel

DAMAGE = "ability.jab.effects.hurt.amount"


@pytest.fixture
def brawl(bout):
    units = [("ash", "red", 0, 0, 'brain = "random"'), ("birch", "blue", 1, 0, 'brain = "random"')]
    return bout("..", units)


def test_the_report_is_that_of_the_command(brawl, command):
    result = quarrel.balance(
        brawl, range(5, 25), ticks=40, settings={"rules.cut_corners": True}, vary={DAMAGE: [2, 5.5]}
    )
    flags = f"--seeds 5..25 --ticks 40 --set rules.cut_corners=true --vary {DAMAGE}=2,5.5 --json"
    assert [result.report] == command("balance", brawl, *flags.split())


def test_tables_go_straight_into_pandas(bout):
    order = '[[order]]\ntick = 1\nunit = "ash"\nuse = "jab"\ntarget = "birch"\nrepeat = true'
    result = quarrel.balance(bout(scenario=order), 4, vary={DAMAGE: [0, 10]})
    wins = pd.DataFrame(result.wins).query("team == 'red'")
    assert wins["variant"].tolist() == ["base", "0", "10"]
    assert wins["rate"].tolist() == [1, 0, 1]
    assert wins["change"].tolist()[1:] == [-1, 0]
    # 5 ticks, all 50, and 1, at 10 a second.
    assert pd.DataFrame(result.variants)["length_mean"].tolist() == [0.5, 5, 0.1]
    assert pd.DataFrame(result.kills)["kills"].tolist() == [4, 4]
    assert pd.DataFrame(result.abilities).set_index("variant").loc["base", "damage"] == 40


class Removing(ProcessPoolExecutor):
    """Its workers cannot find the pack."""

    def submit(self, *task):
        shutil.rmtree("spar", ignore_errors=True)
        return super().submit(*task)


def test_the_packs_go_with_the_work(brawl):
    single = quarrel.balance(brawl, 23, vary={DAMAGE: [9]})
    with Removing(2, multiprocessing.get_context("spawn")) as executor:
        assert quarrel.balance(brawl, 23, vary={DAMAGE: [9]}, executor=executor, shares=5) == single


def test_dask_gives_the_same_though_a_worker_dies(brawl, tmp_path):
    class Fatal(WorkerPlugin):
        """Ends the first worker that starts on its second task."""

        started = 0

        def transition(self, key, start, finish, **more):
            self.started += finish == "executing"
            if self.started == 2 and finish == "executing":
                try:
                    (tmp_path / "died").mkdir()
                except FileExistsError:
                    return
                os._exit(1)

    single = quarrel.balance(brawl, 60)
    options = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        executor = client.get_executor(pure=False)
        assert quarrel.balance(brawl, 60, executor=executor, shares=7) == single
        client.register_plugin(Fatal())
        assert quarrel.balance(brawl, 60, executor=executor, shares=12) == single
    assert (tmp_path / "died").exists()


def test_ctrl_c_stops_a_study(brawl):
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            quarrel.balance(brawl, 10**15, threads=1)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize(
    ("options", "kind", "text"),
    [
        ({"seeds": 0}, ValueError, "seeds"),
        ({"seeds": range(0, 9, 2)}, ValueError, "seeds"),
        ({"threads": 0}, ValueError, "threads"),
        ({"vary": {"a": [1], "b": [1]}}, ValueError, "one path"),
        ({"vary": {DAMAGE: range(10**9)}}, ValueError, "at most 200"),
        ({"vary": {"ability.jib.phase": [1]}}, quarrel.ContentError, "jib"),
        ({"against": "spar"}, ValueError, "anyway"),
    ],
)
def test_mistakes_are_explained(brawl, options, kind, text):
    with pytest.raises(kind, match=text):
        quarrel.balance(brawl, **options)
