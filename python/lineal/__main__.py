"""The lineal command."""

import os
import sys

from ._library import COMMAND


def main() -> None:
    os.execv(COMMAND, ["lineal", *sys.argv[1:]])


if __name__ == "__main__":
    main()
