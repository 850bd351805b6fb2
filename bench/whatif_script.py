"""Python programs for whatif.py: whatif_script.py single|locked|released [NAME].

NAME is a function, which then really does half of its work."""

import hashlib
import json
import sys
import threading
import time
from collections.abc import Callable

HALVED = sys.argv[2] if len(sys.argv) > 2 else ""
RECORD = json.dumps([{"id": number, "tags": ["a", "b"]} for number in range(50)])
BLOCK = memoryview(bytes(1 << 20))


def rounds(name: str, whole: int) -> range:
    return range(whole // 2 if name == HALVED else whole)


def parse() -> None:
    for _ in rounds("parse", 200):
        json.loads(RECORD)


def score() -> int:
    total = 0
    for number in rounds("score", 160_000):
        total += number * number % 7
    return total


def pause() -> None:
    time.sleep(len(rounds("pause", 6)) / 1000)


def digest() -> None:
    """Hashing lets go of the interpreter's lock."""
    for _ in range(10):
        hashlib.md5(BLOCK[: len(rounds("digest", len(BLOCK)))]).digest()


def beside(*steps: Callable[[], object]) -> None:
    threads = [threading.Thread(target=step) for step in steps]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


for _ in range(10):
    if sys.argv[1] == "single":
        parse()
        score()
        pause()
    elif sys.argv[1] == "locked":
        beside(score, parse)
    else:
        beside(digest, parse)
