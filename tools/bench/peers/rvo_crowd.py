"""RVO2's side of the crowd: two halves of 10,000 bodies cross for 50 steps. It finds no paths."""

import json
import time

import pyrvo
from usage import peak_mib

SIDE, SPACING, STEPS, SPEED = 100, 1.5, 50, 2.0


def main() -> None:
    """Prints one line of JSON."""
    before = peak_mib()
    crowd = pyrvo.RVOSimulator()
    crowd.set_time_step(0.1)
    # How far it looks, at how many, the seconds ahead for bodies and for walls, radius and speed.
    crowd.set_agent_defaults(5.0, 10, 2.0, 2.0, 0.5, SPEED)
    starts = [(index % SIDE * SPACING, index // SIDE * SPACING) for index in range(SIDE * SIDE)]
    ways = [1 if index % SIDE < SIDE // 2 else -1 for index in range(SIDE * SIDE)]
    for start, way in zip(starts, ways, strict=True):
        # Without a slight drift, those that meet head on never pass.
        crowd.set_agent_pref_velocity(crowd.add_agent(start), (way * SPEED, 0.01))
    started = time.process_time()
    for _ in range(STEPS):
        crowd.do_step()
    cpu_seconds = time.process_time() - started
    gone = [ways[n] * (crowd.get_agent_position(n).x - starts[n][0]) for n in range(len(starts))]
    report = {
        "unit_steps": len(starts) * STEPS,
        "cpu_seconds": cpu_seconds,
        "engine_mib": peak_mib() - before,
        "metres": round(sum(gone) / len(gone), 2),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
