"""Teaches red to beat the `random` brain, with nothing but NumPy.

All of red's units share one linear policy over their views, which learns by REINFORCE. The rewards
come from the pack in `dojo/`.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import quarrel

SCENARIO = Path(__file__).parent / "dojo" / "scenarios" / "spar.toml"
RADIUS = 3
MATCHES = 16
DISCOUNT = 0.7
RATE = 0.1

Array = NDArray[np.float64]


def play(matches: list[quarrel.Match], weights: Array, seed: int, ticks: int) -> tuple[Array, int]:
    """Plays each match from its start. Returns the way to better weights, and red's wins."""
    chance, steps = np.random.default_rng(seed), []
    for number, match in enumerate(matches):
        match.reset(seed * len(matches) + number)
    # A row for each match, and a column for each id.
    scores = np.zeros((len(matches), matches[0].alive))
    while playing := [
        (n, it) for n, it in enumerate(matches) if not it.is_over and it.tick < ticks
    ]:
        ids = [match.ids("red") for _, match in playing]
        views = np.concatenate([match.observe("red", RADIUS) for _, match in playing])
        views = views.reshape(len(views), -1)
        logits = views @ weights
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        actions = (logits + chance.gumbel(size=logits.shape)).argmax(axis=1)

        sizes = [len(own) for own in ids]
        chosen = np.split(actions, np.cumsum(sizes)[:-1])
        for (_, match), own, numbers in zip(playing, ids, chosen, strict=True):
            match.act(own, numbers)
        quarrel.step_all(match for _, match in playing)

        units = (np.repeat([n for n, _ in playing], sizes), np.concatenate(ids))
        now = np.concatenate(
            [it.stat(own, "reward") for (_, it), own in zip(playing, ids, strict=True)]
        )
        steps.append((units, views, np.eye(odds.shape[1])[actions] - odds, now - scores[units]))
        scores[units] = now

    gradient, to_come = np.zeros_like(weights), np.zeros_like(scores)
    for units, views, surprise, rewards in reversed(steps):
        to_come[units] = returns = rewards + DISCOUNT * to_come[units]
        gradient += views.T @ (surprise * (returns - returns.mean())[:, None])
    return gradient, sum(match.winner == "red" for match in matches)


def main() -> None:
    """Plays before and after learning, on seeds that it does not learn from."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=150, help="of learning (default: 150)")
    rounds = parser.parse_args().rounds

    content = quarrel.Content(SCENARIO)
    matches = [quarrel.Match(content, control=["red"]) for _ in range(MATCHES)]
    for match in matches:
        match.subscribe([])
    inputs = matches[0].observe("red", RADIUS)[0].size
    weights = np.zeros((inputs, len(matches[0].actions("brawler"))))

    def report(when: str) -> None:
        wins = sum(play(matches, weights, seed, 200)[1] for seed in range(2))
        print(f"{when}: red wins {wins} of {2 * MATCHES}", flush=True)

    report("before")
    squares = np.zeros_like(weights)
    for number in range(1, rounds + 1):
        gradient, _ = play(matches, weights, 1 + number, 30)
        squares += (gradient**2 - squares) / min(number, 20)
        weights += RATE * gradient / (np.sqrt(squares) + 1e-8)
    report("after")


if __name__ == "__main__":
    main()
