"""A slow script for docs/whatif.md. It counts the visitors in a log, while a second thread packs
the log. With --by-set, it remembers the visitors in a set and not in a list."""

import random
import sys
import threading
import zlib


def write_log() -> list[str]:
    draw = random.Random(1)
    return [f"visitor{draw.randrange(1500)} /page/{draw.random()}" for _ in range(20_000)]


def pack(lines: list[str]) -> None:
    zlib.compress("\n".join(lines).encode() * 2)


def count_visitors(lines: list[str]) -> int:
    names = [line.split()[0] for line in lines]
    if "--by-set" in sys.argv:
        return len(set(names))
    seen: list[str] = []
    for name in names:
        if name not in seen:
            seen.append(name)
    return len(seen)


log = write_log()
archive = threading.Thread(target=pack, args=[log])
archive.start()
print(count_visitors(log))
archive.join()
