"""What the drivers of the peers share. Importing it first holds their libraries to one thread."""

import os
import resource
import sys

os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# A small job is over in milliseconds, so it repeats for at least this long.
LEAST_CPU_SECONDS = 0.2


def peak_mib() -> float:
    """The most memory that this process has held so far."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
