"""The `quarrel` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs the command that the binary would, and exits with its code."""
    # Python's own handler only sets a flag, which nothing would read until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command(["quarrel", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
