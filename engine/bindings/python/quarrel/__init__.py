"""A scripted modding engine for tick-based combat.

match = quarrel.Match("arena/duel", seed=1)
while not match.is_over:
    for event in match.step():
        print(event)
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._balance import Balance, balance
from ._content import Content, Names, Source
from ._errors import ContentError, Error
from ._match import Action, Match, step_all
from ._replay import Replay

if TYPE_CHECKING:
    from .env import Env

__all__ = [
    "Action",
    "Balance",
    "Content",
    "ContentError",
    "Error",
    "Match",
    "Replay",
    "balance",
    "parallel_env",
    "step_all",
]

__version__: str = _native.VERSION


def parallel_env(
    scenario: Source | Content,
    *,
    packs: Names = (),
    control: Names | None = None,
    ticks: int | None = None,
    radius: int = 6,
    reward: str | None = None,
    spare: int | None = None,
) -> Env:
    """A PettingZoo `ParallelEnv` whose agents are the units of the teams in `control`, or of all.

    `radius` is that of each agent's view. Its reward is the growth of the stat that `reward` names,
    or of one named `reward`; without either, it is 1 for a win and -1 for a loss or a death. Each
    team has `spare` more agents, for units that join it: 32 if the packs spawn or convert any.
    """
    # PettingZoo is slow to import, and the command needs none of it.
    from .env import Env

    match = Match(scenario, packs=packs, ticks=ticks)
    return Env(match, control=control, radius=radius, reward=reward, spare=spare)
